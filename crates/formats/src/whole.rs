//! Writing a file whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::files::folder_of;
use crate::{Cause, Error, Result};

/// Replaces the file at `path` with `bytes`. After any failure, or a crash, what was there is still there.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    write_whole_with(path, |out| out.write_all(bytes))
}

/// Like [`write_whole`], for contents that are streamed. The writer is buffered.
pub fn write_whole_with(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace(path, write).map_err(|error| Error::new(path.display(), Cause::Io(error)))
}

/// Fails as writing would for a missing folder or a lack of permission, and changes nothing.
pub fn check_writable(path: &Path) -> Result<()> {
    draft(path).map(drop).map_err(|error| Error::new(path.display(), Cause::Io(error)))
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let (mut draft, target) = draft(path)?;
    let mut out = BufWriter::with_capacity(1 << 16, draft.as_file_mut());
    write(&mut out)?;
    out.flush()?;
    drop(out);
    draft.as_file().sync_data()?;
    draft.persist(target).map(drop).map_err(|failure| failure.error)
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
