//! Writes stores, so that neither a crash, a full disk nor a second writer can spoil what is there.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use manyworlds_formats::{sync_file, write_whole_keeping, write_whole_with};
use manyworlds_shot::Shot;

use super::frame::{ChunkFrame, SHOT, Tag, WORLDS, write_chunk};
use super::{StoreFile, StoreHeader, StoreIndex, WriteLock, preamble, source};
use crate::Error;
use crate::block::{Block, BlockTally};

/// Takes the blocks of a store that is being written.
pub(crate) type BlockSink<'a> = dyn FnMut(&Block) -> Result<(), Error> + 'a;

/// What becomes of a file that a store replaces.
#[derive(Clone, Copy)]
pub(crate) enum OldFile {
    Dropped,
    KeptBeside,
}

/// Puts a new store at a path whose [`WriteLock`] the caller has. It appears whole or not at all.
/// `fill` hands over its blocks in order. Returns where the old file is kept, if it is.
pub(crate) fn replace(
    path: &Path,
    old: OldFile,
    header: &StoreHeader,
    shot: &Shot,
    fill: impl FnOnce(&mut BlockSink) -> Result<(), Error>,
) -> Result<Option<PathBuf>, Error> {
    let (preamble, mut failure) = (preamble::encode(header, shot)?, None);
    let write = |out: &mut dyn Write| {
        out.write_all(&preamble)?;
        let mut sink = |block: &Block| {
            write_chunk(out, WORLDS, &block.tally, &block.bytes).map_err(Error::appending(path))
        };
        fill(&mut sink).map_err(|error| match error {
            // The file's own fault is reported by the writer of whole files, in its words.
            Error::Append { cause, .. } => cause,
            other => {
                failure = Some(other);
                io::ErrorKind::Other.into()
            }
        })
    };
    let written = match old {
        OldFile::Dropped => write_whole_with(path, write).map(|()| None),
        OldFile::KeptBeside => write_whole_keeping(path, write),
    };
    written.map_err(|error| failure.unwrap_or(error.into()))
}

/// The bytes of a whole store of these blocks.
pub(crate) fn encode(header: &StoreHeader, shot: &Shot, blocks: &[Arc<Block>]) -> Result<Vec<u8>, Error> {
    let mut bytes = preamble::encode(header, shot)?;
    for block in blocks {
        write_chunk(&mut bytes, WORLDS, &block.tally, &block.bytes)
            .map_err(|_| Error::TooLarge { what: "one world" })?;
    }
    Ok(bytes)
}

/// Appends to a store.
pub(crate) struct StoreWriter {
    path: PathBuf,
    file: File,
    /// Of the last whole chunk.
    end: u64,
    _lock: WriteLock,
}

impl StoreWriter {
    /// Opens a store of such worlds, or makes one. One of other worlds is refused, and left as it is.
    pub fn open(path: &Path, header: &StoreHeader, shot: &Shot) -> Result<(Self, StoreIndex), Error> {
        let appending = Error::appending(path);
        let lock = WriteLock::take(path)?;
        let mut file = open_or_create(path, header, shot)?;
        let disk = StoreFile::new(path, file.try_clone().map_err(&appending)?);
        let mut index = StoreIndex::read(&disk)?;
        let stored = (&index.header, &index.shot(&disk, Some(shot))?);
        StoreHeader::check_same(
            stored,
            (header, shot),
            &disk.name(),
            "write to another store, or delete this one",
        )?;
        if let Some(start) = index.unfinished.take() {
            file.set_len(start).map_err(&appending)?;
        }
        let end = file.seek(SeekFrom::End(0)).map_err(&appending)?;
        Ok((Self { path: path.into(), file, end, _lock: lock }, index))
    }

    /// Gives the store an edit of its shot that changes no motion, such as one of its goals.
    pub fn update_shot(&mut self, index: &StoreIndex, shot: &Shot) -> Result<(), Error> {
        if source::is_same(&index.source, &shot.source) {
            return Ok(());
        }
        self.append_chunk(SHOT, &BlockTally::default(), &source::encode(&shot.source, &index.source)?)
    }

    pub fn append(&mut self, block: &Block) -> Result<(), Error> {
        self.append_chunk(WORLDS, &block.tally, &block.bytes)
    }

    fn append_chunk(&mut self, tag: Tag, tally: &BlockTally, bytes: &[u8]) -> Result<(), Error> {
        // The lock goes by the store's name, so it misses a writer that has come by a hard link, or after a renaming.
        if self.file.metadata().is_ok_and(|file| file.len() > self.end) {
            return Err(Error::Busy { store: self.path.display().to_string() });
        }
        if let Err(cause) = write_chunk(&mut self.file, tag, tally, bytes) {
            // Should this fail too, the next writer finds the unfinished chunk and cuts it off.
            let _ = self.file.set_len(self.end);
            return Err(Error::appending(&self.path)(cause));
        }
        self.end += (ChunkFrame::SIZE + bytes.len()) as u64;
        Ok(())
    }

    /// Waits until all is on the disk itself.
    pub fn finish(self) -> Result<(), Error> {
        sync_file(&self.file).map_err(Error::appending(&self.path))
    }
}

/// A new store's header is written beside it, so that a store never exists with half of one.
fn open_or_create(path: &Path, header: &StoreHeader, shot: &Shot) -> Result<File, Error> {
    if !path.metadata().is_ok_and(|file| file.len() > 0) {
        replace(path, OldFile::Dropped, header, shot, |_| Ok(()))?;
    }
    let file = File::options().read(true).write(true).open(path);
    file.map_err(|cause| Error::Open { store: path.display().to_string(), cause })
}
