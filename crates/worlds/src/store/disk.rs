//! Reads the chunks of an open store, from any thread.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::Frame;
use crate::Error;
use crate::block::Block;
use crate::layout::Layout;

/// How many bytes of blocks a store keeps in memory. Any more are read again for each query.
const MOST_RESIDENT: usize = 720_000_000;

/// An open store.
#[derive(Debug)]
pub(crate) struct Disk {
    pub path: PathBuf,
    file: Mutex<File>,
    resident: AtomicUsize,
}

impl Disk {
    pub fn open(path: &Path) -> Result<Self, Error> {
        // Opening a pipe would wait for ever.
        let file = std::fs::metadata(path).and_then(|metadata| match metadata.is_file() {
            true => File::open(path),
            false => Err(io::Error::other("it is not an ordinary file")),
        });
        Ok(Self::new(path, file.map_err(Error::reading(path))?))
    }

    pub(super) fn new(path: &Path, file: File) -> Self {
        Self { path: path.into(), file: Mutex::new(file), resident: AtomicUsize::new(0) }
    }

    pub fn name(&self) -> String {
        self.path.display().to_string()
    }

    /// In bytes, now.
    pub(super) fn length(&self) -> io::Result<u64> {
        Ok(self.file.lock().unwrap_or_else(PoisonError::into_inner).metadata()?.len())
    }

    /// Up to `length` bytes, which is never more than a chunk that the file was seen to hold.
    pub(super) fn read(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(length);
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset))?;
        (&mut *file).take(length as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The bytes of the chunk whose frame is at an offset; `None` if they are damaged or cannot be read.
    pub(super) fn contents(&self, offset: u64, frame: &Frame) -> Option<Vec<u8>> {
        let bytes = self.read(offset + Frame::SIZE as u64, frame.length as usize).ok();
        bytes.filter(|bytes| frame.vouches_for(bytes))
    }

    pub fn block(&self, offset: u64, frame: &Frame, layout: &Layout) -> Option<Block> {
        Block::read(frame.tally(), self.contents(offset, frame)?, layout)
    }

    /// Whether so many more bytes may stay in memory.
    pub fn has_room(&self, bytes: usize) -> bool {
        let claim = |resident: usize| Some(resident + bytes).filter(|&total| total <= MOST_RESIDENT);
        self.resident.fetch_update(Ordering::Relaxed, Ordering::Relaxed, claim).is_ok()
    }

    /// The first sound frame at or after an offset.
    pub(super) fn next_frame(&self, mut offset: u64) -> io::Result<Option<(u64, Frame)>> {
        // A frame is nearly always right there, so the first look is a short one.
        let mut length = Frame::SIZE;
        loop {
            let bytes = self.read(offset, length)?;
            let found =
                (0..bytes.len()).find_map(|at| Some((offset + at as u64, Frame::read(&bytes[at..])?)));
            if found.is_some() || bytes.len() < length {
                return Ok(found);
            }
            (offset, length) = (offset + (length + 1 - Frame::SIZE) as u64, 1 << 16);
        }
    }
}
