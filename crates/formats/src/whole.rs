//! Writing a file whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::files::{folder_of, same_file};
use crate::{Error, ErrorKind, Result};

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
    draft.as_file().sync_data()?;
    let is_loss =
        keeps && fs::metadata(&target).is_ok_and(|old| old.len() > 0) && !is_copy(&target, draft.path());
    let kept = is_loss.then(|| keep_beside(&target)).transpose()?;
    draft.persist(&target).map_err(|failure| failure.error)?;
    sync_folder(&target).map(|()| kept)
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
        copy.as_file().sync_data()?;
        copy.persist_noclobber(&kept).map_err(|failure| failure.error)?;
    }
    sync_folder(&kept).map(|()| kept)
}

fn is_copy(a: &Path, b: &Path) -> bool {
    matches!([a, b].map(fs::metadata), [Ok(a), Ok(b)] if a.len() == b.len())
        && matches!([a, b].map(fs::read), [Ok(a), Ok(b)] if a == b)
}

/// Until its folder is on the disk, a power cut can undo a rename. Windows cannot open a folder, and some network
/// file systems cannot sync one.
fn sync_folder(file: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match fs::File::open(folder_of(file)).and_then(|folder| folder.sync_all()) {
        Err(error) if [InvalidInput, PermissionDenied, Unsupported].contains(&error.kind()) => Ok(()),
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
    let draft = tempfile::Builder::new().prefix(".manyworlds-").make_in(folder_of(&target), create)?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    Ok((draft, target))
}
