//! Keeps a store's writers apart, by a lock on an empty file beside it.
//!
//! The store itself is never locked. On Windows, and on any system's SMB shares, that would keep its readers out too,
//! and a writer would have to hold open the very file that it replaces.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use same_file::Handle;

use crate::Error;

/// A reader may hold the lock for an instant, so a writer tries this often, with this pause between.
const TRIES: u32 = 20;
const PAUSE: Duration = Duration::from_millis(10);

/// The most bytes of the store's name that the lock's has, so that it fits where that does.
const LONGEST_NAME: usize = 240;

/// The right to write one store, until it is dropped or this process dies. A file that a crash leaves behind is not
/// locked, so the next writer takes it over.
#[derive(Debug)]
pub(crate) struct WriteLock {
    path: PathBuf,
    _file: Handle,
}

impl WriteLock {
    /// The store need not exist yet.
    pub fn take(store: &Path) -> Result<Self, Error> {
        let name = || store.display().to_string();
        if fs::metadata(store).is_ok_and(|it| !it.is_file()) {
            return Err(Error::Open { store: name(), cause: io::Error::other("it is not an ordinary file") });
        }
        let (path, mut refusal) = (path_of(store), None);
        for _ in 0..TRIES {
            refusal = match try_lock(&path) {
                Ok(Some(file)) => return Ok(Self { path, _file: file }),
                Ok(None) => None,
                // So Windows answers while the last writer's file is being deleted.
                Err(cause) if cause.kind() == ErrorKind::PermissionDenied => Some(cause),
                Err(cause) if cause.kind() == ErrorKind::NotFound => {
                    let cause = io::Error::new(ErrorKind::NotFound, "its folder does not exist");
                    return Err(Error::Open { store: name(), cause });
                }
                Err(cause) => return Err(Error::Open { store: name(), cause }),
            };
            std::thread::sleep(PAUSE);
        }
        Err(refusal
            .map_or_else(|| Error::Busy { store: name() }, |cause| Error::Open { store: name(), cause }))
    }

    /// Whether some writer has it. This changes nothing on the disk.
    pub fn is_taken(store: &Path) -> bool {
        let is_locked = |file: File| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        File::open(path_of(store)).is_ok_and(is_locked)
    }
}

impl Drop for WriteLock {
    /// The file goes while it is still locked, so that it cannot be another writer's by then.
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Through a link, it is beside the target.
fn path_of(store: &Path) -> PathBuf {
    let store = fs::canonicalize(store).unwrap_or_else(|_| store.to_owned());
    let name = store.file_name().unwrap_or_default().to_string_lossy();
    store.with_file_name(format!(".{}.lock", &name[..name.floor_char_boundary(LONGEST_NAME)]))
}

fn try_lock(path: &Path) -> io::Result<Option<Handle>> {
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
    // One that another user has left behind may only be readable.
    let file = file.or_else(|cause| File::open(path).map_err(|_| cause))?;
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => return Ok(None),
        Err(TryLockError::Error(cause)) => return Err(cause),
    }
    // The last writer may have deleted it since it was opened, and a third may have made another.
    let file = Handle::from_file(file)?;
    Ok(Handle::from_path(path).is_ok_and(|named| named == file).then_some(file))
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};

    use super::*;

    #[test]
    fn writers_that_race_never_hold_it_together_and_leave_no_file() {
        let folder = tempfile::tempdir().unwrap();
        let (store, is_held, turns) =
            (folder.path().join("a.worlds"), AtomicBool::new(false), AtomicU32::new(0));
        // Without the pauses of `take`, so that many tries fall between a deletion and the next file.
        let race = || {
            while turns.load(SeqCst) < 2000 {
                let path = path_of(&store);
                let Ok(Some(file)) = try_lock(&path) else { continue };
                let _lock = WriteLock { path, _file: file };
                let was_held = is_held.swap(true, SeqCst);
                turns.fetch_add(1, SeqCst);
                assert!(!was_held && WriteLock::is_taken(&store));
                is_held.store(false, SeqCst);
            }
        };
        std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(race))));
        drop(WriteLock::take(&store).unwrap());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
