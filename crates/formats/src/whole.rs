//! Writing a file whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::files::{folder_of, same_file};
use crate::{Error, ErrorKind, Result};

/// On Windows, a virus scanner or an indexer holds each new file for a moment, and it cannot be renamed meanwhile.
/// So a rename is tried this often, with this pause between.
const TRIES: u32 = if cfg!(windows) { 20 } else { 1 };
const PAUSE: Duration = Duration::from_millis(50);

const DRAFT_PREFIX: &str = ".manyworlds-";

/// Replaces the file at `path` with `bytes`. After any failure, or a crash, what was there is still there.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    write_whole_with(path, |out| out.write_all(bytes))
}

/// Like [`write_whole`], for contents that are streamed. The writer is buffered.
pub fn write_whole_with(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace(path, false, write).map(drop).map_err(|error| Error::new(path.display(), ErrorKind::Io(error)))
}

/// The same, but a file that it replaces is kept beside it, with the first free number after its name, and that
/// path is returned. No such copy is ever replaced. None is made of bytes that stay as they are, or are kept already.
pub fn write_whole_keeping(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<Option<PathBuf>> {
    replace(path, true, write).map_err(|error| Error::new(path.display(), ErrorKind::Io(error)))
}

/// Refuses a path that leads to one of the inputs, or to which writing would fail. It changes nothing.
pub fn check_output<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    if inputs.into_iter().any(|input| same_file(input, path)) {
        return Err(Error::new(path.display(), ErrorKind::OverwritesInput));
    }
    draft(path).map(drop).map_err(|error| Error::new(path.display(), ErrorKind::Io(error)))
}

fn replace(
    path: &Path,
    keeps: bool,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<Option<PathBuf>> {
    let (mut draft, target) = draft(path)?;
    let mut out = BufWriter::with_capacity(1 << 16, draft.as_file_mut());
    write(&mut out)?;
    out.flush()?;
    drop(out);
    sync_file(draft.as_file())?;
    let draft = draft.into_temp_path();
    let is_loss = keeps && fs::metadata(&target).is_ok_and(|old| old.len() > 0) && !is_copy(&target, &draft);
    let kept = is_loss.then(|| keep_beside(&target)).transpose()?;
    let put = || put_in_place(&draft, &target, &|from, to| fs::rename(from, to));
    (1..TRIES).fold(put(), |tried, _| {
        tried.or_else(|_| {
            std::thread::sleep(PAUSE);
            put()
        })
    })?;
    sync_folder(&target).map(|()| kept)
}

/// On Windows, `fs::rename` replaces a file that a reader has open only on a local NTFS disk, and `tempfile`'s
/// `persist` never does. Such a file can still be renamed, so where replacing is refused, it steps aside first.
fn put_in_place(
    draft: &Path,
    target: &Path,
    rename: &dyn Fn(&Path, &Path) -> io::Result<()>,
) -> io::Result<()> {
    let refusal = match rename(draft, target) {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => error,
        renamed => return renamed,
    };
    let aside = draft.with_added_extension("old");
    rename(target, &aside).map_err(|_| refusal)?;
    if let Err(error) = rename(draft, target) {
        return rename(&aside, target).and(Err(error));
    }
    // It goes once its last reader has closed it.
    let _ = fs::remove_file(aside);
    Ok(())
}

fn keep_beside(file: &Path) -> io::Result<PathBuf> {
    let numbered = |number: u64| {
        let mut name = file.as_os_str().to_owned();
        name.push(number.to_string());
        PathBuf::from(name)
    };
    let is_free = |path: &Path| path.symlink_metadata().is_err();
    let kept = (1..u64::MAX).map(numbered).find(|it| is_free(it) || is_copy(file, it)).unwrap_or_default();
    // Not every file system has links.
    if is_free(&kept) && fs::hard_link(file, &kept).is_err() {
        let (mut copy, _) = draft(&kept)?;
        io::copy(&mut fs::File::open(file)?, &mut copy)?;
        sync_file(copy.as_file())?;
        copy.persist_noclobber(&kept).map_err(|failure| failure.error)?;
    }
    sync_folder(&kept).map(|()| kept)
}

fn is_copy(a: &Path, b: &Path) -> bool {
    matches!([a, b].map(fs::metadata), [Ok(a), Ok(b)] if a.len() == b.len())
        && matches!([a, b].map(fs::read), [Ok(a), Ok(b)] if a == b)
}

/// Waits until a file is on the disk itself, where its file system can tell. Some on a network cannot.
pub fn sync_file(file: &fs::File) -> io::Result<()> {
    /// macOS's answer on an SMB share, for which `io::ErrorKind` has no name.
    const ENOTSUP: i32 = 45;
    let is_unable = |error: &io::Error| {
        matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported)
            || (cfg!(target_os = "macos") && error.raw_os_error() == Some(ENOTSUP))
    };
    file.sync_data().or_else(|error| if is_unable(&error) { Ok(()) } else { Err(error) })
}

/// Until its folder is on the disk, a power cut can undo a rename. Windows cannot open a folder.
fn sync_folder(file: &Path) -> io::Result<()> {
    match fs::File::open(folder_of(file)).and_then(|folder| sync_file(&folder)) {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(()),
        synced => synced,
    }
}

/// An empty file, which goes away if it is dropped, and the path that it is to take.
fn draft(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    // Through a link, it is the target that is replaced.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let old = fs::metadata(&target).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("it exists, and is not an ordinary file"));
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    if !folder_of(&target).is_dir() {
        return Err(io::Error::new(io::ErrorKind::NotFound, "its folder does not exist"));
    }
    // Opened here so that it gets the usual permissions: a temporary file's own are private to the user.
    let create = |path: &Path| fs::File::create_new(path);
    let draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder_of(&target), create)?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    Ok((draft, target))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is in a folder after `draft` was to replace `target`, on a disk where no file can be renamed over
    /// another, and `stuck` cannot be renamed at all.
    fn after_replacing(stuck: &str) -> (bool, Vec<String>) {
        let folder = tempfile::tempdir().unwrap();
        let [draft, target] = ["draft", "target"].map(|name| folder.path().join(name));
        fs::write(&draft, "new").and_then(|()| fs::write(&target, "old")).unwrap();
        let rename = |from: &Path, to: &Path| match to.exists() || from.ends_with(stuck) {
            true => Err(io::ErrorKind::PermissionDenied.into()),
            false => fs::rename(from, to),
        };
        let is_done = put_in_place(&draft, &target, &rename).is_ok();
        let describe = |entry: fs::DirEntry| {
            format!("{}: {}", entry.file_name().display(), fs::read_to_string(entry.path()).unwrap())
        };
        let mut files = Vec::from_iter(fs::read_dir(folder.path()).unwrap().flatten().map(describe));
        files.sort();
        (is_done, files)
    }

    #[test]
    fn a_file_that_cannot_be_renamed_over_steps_aside_or_stays_as_it_was() {
        assert_eq!(after_replacing("neither"), (true, vec!["target: new".into()]));
        for stuck in ["draft", "target"] {
            assert_eq!(after_replacing(stuck), (false, vec!["draft: new".into(), "target: old".into()]));
        }
    }
}
