//! An open store: reading its chunks from any thread.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::{ChunkFrame, WriteLock};
use crate::Error;
use crate::block::Block;
use crate::layout::RecordLayout;

/// How many bytes of blocks a store keeps in memory. Any more are read again for each query.
const MOST_RESIDENT: usize = 720_000_000;

/// An open store.
#[derive(Debug)]
pub(crate) struct StoreFile {
    pub path: PathBuf,
    bytes: StoreBytes,
    resident: AtomicUsize,
}

#[derive(Debug)]
enum StoreBytes {
    OnDisk(Mutex<File>),
    /// Those of a layer's take, which its shot carries.
    InMemory(Arc<[u8]>),
}

impl StoreFile {
    pub fn open(path: &Path) -> Result<Self, Error> {
        // Opening a pipe would wait for ever.
        let file = fs::metadata(path).and_then(|metadata| match metadata.is_file() {
            true => File::open(path),
            false => Err(io::Error::other("it is not an ordinary file")),
        });
        Ok(Self::new(path, file.map_err(Error::reading(path))?))
    }

    pub(super) fn new(path: &Path, file: File) -> Self {
        Self { path: path.into(), bytes: StoreBytes::OnDisk(Mutex::new(file)), resident: AtomicUsize::new(0) }
    }

    /// `path` is only what messages call it.
    pub fn in_memory(path: &Path, bytes: Arc<[u8]>) -> Self {
        Self { path: path.into(), bytes: StoreBytes::InMemory(bytes), resident: AtomicUsize::new(0) }
    }

    /// Whether some writer is at work on it.
    pub(super) fn is_being_written(&self) -> bool {
        matches!(self.bytes, StoreBytes::OnDisk(_)) && WriteLock::is_taken(&self.path)
    }

    pub fn name(&self) -> String {
        self.path.display().to_string()
    }

    /// In bytes, now.
    pub(super) fn length(&self) -> io::Result<u64> {
        Ok(match &self.bytes {
            StoreBytes::OnDisk(file) => file.lock().unwrap_or_else(PoisonError::into_inner).metadata()?.len(),
            StoreBytes::InMemory(all) => all.len() as u64,
        })
    }

    /// Up to `length` bytes, which is never more than a chunk that the file was seen to hold.
    pub(super) fn read(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(length);
        match &self.bytes {
            StoreBytes::OnDisk(file) => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(offset))?;
                (&mut *file).take(length as u64).read_to_end(&mut bytes)?
            }
            StoreBytes::InMemory(all) => {
                all.get(offset as usize..).unwrap_or_default().take(length as u64).read_to_end(&mut bytes)?
            }
        };
        Ok(bytes)
    }

    /// The bytes of the chunk whose frame is at an offset; `None` if they are damaged or cannot be read.
    pub(super) fn contents(&self, offset: u64, frame: &ChunkFrame) -> Option<Vec<u8>> {
        let bytes = self.read(offset + ChunkFrame::SIZE as u64, frame.length as usize).ok();
        bytes.filter(|bytes| frame.vouches_for(bytes))
    }

    pub fn block(&self, offset: u64, frame: &ChunkFrame, layout: &RecordLayout) -> Option<Block> {
        Block::read(frame.tally(), self.contents(offset, frame)?, layout)
    }

    /// Whether so many more bytes may stay in memory.
    pub fn has_room(&self, bytes: usize) -> bool {
        let claim = |resident: usize| Some(resident + bytes).filter(|&total| total <= MOST_RESIDENT);
        self.resident.fetch_update(Ordering::Relaxed, Ordering::Relaxed, claim).is_ok()
    }

    /// The first sound frame at or after an offset.
    pub(super) fn next_frame(&self, mut offset: u64) -> io::Result<Option<(u64, ChunkFrame)>> {
        // A frame is nearly always right there, so the first look is a short one.
        let mut length = ChunkFrame::SIZE;
        loop {
            let bytes = self.read(offset, length)?;
            let found =
                (0..bytes.len()).find_map(|at| Some((offset + at as u64, ChunkFrame::read(&bytes[at..])?)));
            if found.is_some() || bytes.len() < length {
                return Ok(found);
            }
            (offset, length) = (offset + (length + 1 - ChunkFrame::SIZE) as u64, 1 << 16);
        }
    }
}
