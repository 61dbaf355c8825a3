//! Writes stores, so that neither a crash, a full disk nor a second writer can spoil what is there.

use std::fs::{self, File, TryLockError};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use bytemuck::bytes_of;
use manyworlds_formats::{write_whole_keeping, write_whole_with};
use manyworlds_shot::Shot;

use super::frame::{Frame, SHOT, Tag, WORLDS};
use super::{Disk, Header, Index, MOST_BYTES, preamble, source};
use crate::Error;
use crate::block::{Block, Tally};

/// A reader may hold the lock for an instant, so a writer tries this often, with this pause between.
const TRIES: u32 = 20;
const PAUSE: Duration = Duration::from_millis(10);

/// Whether some writer holds the file.
pub(super) fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Opens a file for writing, and holds it against other writers until it is closed or this process dies.
pub(super) fn lock(path: &Path) -> Result<File, Error> {
    let cannot = |cause| Error::Open { store: path.display().to_string(), cause };
    if !fs::metadata(path).map_err(cannot)?.is_file() {
        return Err(cannot(io::Error::other("it is not an ordinary file")));
    }
    for _ in 0..TRIES {
        let file = File::options().read(true).write(true).open(path).map_err(cannot)?;
        match file.try_lock() {
            // If the path is not locked now, another file has just been put in this one's place.
            Ok(()) if is_locked(path) => return Ok(file),
            Ok(()) | Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
            Err(TryLockError::Error(cause)) => return Err(cannot(cause)),
        }
    }
    Err(Error::Busy { store: path.display().to_string() })
}

pub(super) fn write_chunk(out: &mut dyn Write, tag: Tag, tally: &Tally, bytes: &[u8]) -> io::Result<()> {
    if bytes.len() > MOST_BYTES {
        return Err(io::Error::other(Error::TooLarge { what: "one world" }));
    }
    out.write_all(bytes_of(&Frame::new(tag, tally, bytes)))?;
    out.write_all(bytes)
}

/// What becomes of a file that a store replaces.
#[derive(Clone, Copy)]
pub(crate) enum Old {
    Dropped,
    KeptBeside,
}

/// Puts a new store in the place of a file that the caller has locked, or of none. It appears whole or not at all.
/// Returns where the old file is kept, if it is.
pub(crate) fn replace(
    path: &Path,
    old: Old,
    header: &Header,
    shot: &Shot,
    blocks: impl Iterator<Item = Result<Arc<Block>, Error>>,
) -> Result<Option<PathBuf>, Error> {
    let (preamble, mut failure) = (preamble::encode(header, shot)?, None);
    let write = |out: &mut dyn Write| {
        out.write_all(&preamble)?;
        for block in blocks {
            let block = block.map_err(|error| failure = Some(error)).map_err(|()| io::ErrorKind::Other)?;
            write_chunk(out, WORLDS, &block.tally, &block.bytes)?;
        }
        Ok(())
    };
    let written = match old {
        Old::Dropped => write_whole_with(path, write).map(|()| None),
        Old::KeptBeside => write_whole_keeping(path, write),
    };
    written.map_err(|error| failure.unwrap_or(error.into()))
}

/// Appends to a store.
pub(crate) struct Writer {
    path: PathBuf,
    file: File,
    /// Of the last whole chunk.
    end: u64,
}

impl Writer {
    /// Opens a store of such worlds, or makes one. One of other worlds is refused, and left as it is.
    pub fn open(path: &Path, header: &Header, shot: &Shot) -> Result<(Self, Index), Error> {
        let appending = Error::appending(path);
        let mut file = create_and_lock(path, header, shot)?;
        let disk = Disk::new(path, file.try_clone().map_err(&appending)?);
        let mut index = Index::read(&disk)?;
        let stored = (&index.header, &index.shot(&disk, Some(shot))?);
        Header::check_same(
            stored,
            (header, shot),
            &disk.name(),
            "write to another store, or delete this one",
        )?;
        if let Some(start) = index.unfinished.take() {
            file.set_len(start).map_err(&appending)?;
        }
        let end = file.seek(SeekFrom::End(0)).map_err(&appending)?;
        Ok((Self { path: path.into(), file, end }, index))
    }

    /// Gives the store an edit of its shot that changes no motion, such as one of its goals.
    pub fn update_shot(&mut self, index: &Index, shot: &Shot) -> Result<(), Error> {
        if source::is_same(&index.source, &shot.source) {
            return Ok(());
        }
        self.append_chunk(SHOT, &Tally::default(), &source::encode(&shot.source, &index.source)?)
    }

    pub fn append(&mut self, block: &Block) -> Result<(), Error> {
        self.append_chunk(WORLDS, &block.tally, &block.bytes)
    }

    fn append_chunk(&mut self, tag: Tag, tally: &Tally, bytes: &[u8]) -> Result<(), Error> {
        if let Err(cause) = write_chunk(&mut self.file, tag, tally, bytes) {
            // Should this fail too, the next writer finds the unfinished chunk and cuts it off.
            let _ = self.file.set_len(self.end);
            return Err(Error::appending(&self.path)(cause));
        }
        self.end += (Frame::SIZE + bytes.len()) as u64;
        Ok(())
    }

    /// Waits until all is on the disk itself.
    pub fn finish(self) -> Result<(), Error> {
        self.file.sync_data().map_err(Error::appending(&self.path))
    }
}

/// An empty file holds the name and the lock while the header is written beside it, so that a store never
/// exists with half a header, and two writers never both make one.
fn create_and_lock(path: &Path, header: &Header, shot: &Shot) -> Result<File, Error> {
    let is_new = match File::create_new(path) {
        Err(cause) if cause.kind() != io::ErrorKind::AlreadyExists => {
            return Err(Error::Open { store: path.display().to_string(), cause });
        }
        created => created.is_ok(),
    };
    let file = lock(path)?;
    if file.metadata().map_err(Error::reading(path))?.len() > 0 {
        return Ok(file);
    }
    let written = replace(path, Old::Dropped, header, shot, std::iter::empty());
    if written.is_err() && is_new {
        let _ = fs::remove_file(path);
    }
    written.and_then(|_| lock(path))
}
