//! Stores on disk, taken apart as `docs/internals/store-format.md` describes them.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use manyworlds_worlds::{Error, Filled, Sampler, Worlds};
use tempfile::TempDir;

use crate::shots::NEVER;

pub const FRAME: usize = 40;

pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name).with_extension("worlds")
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> PathBuf {
        // Some file systems wait for the disk when a file is written over, but not when it is new.
        let _ = fs::remove_file(self.path(name));
        fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    /// A store with a chunk, or more, for each step of worlds.
    pub fn store(&self, name: &str, sampler: &Sampler, count: u64, step: usize) -> PathBuf {
        for end in (0..=count).step_by(step).skip(1) {
            fill(sampler, &self.path(name), 0..end).unwrap();
        }
        self.path(name)
    }

    pub fn bytes_of(&self, worlds: &Worlds) -> Vec<u8> {
        let _ = fs::remove_file(self.path("saved"));
        worlds.save(&self.path("saved")).unwrap();
        fs::read(self.path("saved")).unwrap()
    }
}

pub fn fill(sampler: &Sampler, path: &Path, numbers: Range<u64>) -> Result<Filled, Error> {
    sampler.fill(path, &[numbers], &NEVER, &mut |_| {})
}

fn word(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize
}

/// The bytes of each chunk with its frame, and how many worlds it holds. The first four are the header, the shot,
/// their parity and the list of bodies.
pub fn chunks(bytes: &[u8]) -> Vec<(Range<usize>, u64)> {
    let chunk = |start: usize| {
        (start < bytes.len())
            .then(|| (start..start + FRAME + word(bytes, start + 4), word(bytes, start + 24) as u64))
    };
    std::iter::successors(chunk(12), |last| chunk(last.0.end)).collect()
}

/// The store as it would be with neither parity nor a list of bodies, which format 1 has not always had.
pub fn unguarded(mut bytes: Vec<u8>) -> Vec<u8> {
    let chunks = chunks(&bytes);
    bytes.drain(chunks[2].0.start..chunks[3].0.end);
    bytes
}

/// Makes a chunk's checksums agree with whatever it now holds.
pub fn seal(chunk: &mut [u8]) {
    let checksum = crc32fast::hash(&chunk[FRAME..]);
    chunk[32..36].copy_from_slice(&checksum.to_le_bytes());
    let seal = crc32fast::hash(&chunk[..36]);
    chunk[36..40].copy_from_slice(&seal.to_le_bytes());
}

/// The store as an engine of another fingerprint would have written it. The fingerprint starts the header, as
/// one of bincode's variable-length numbers, whose last byte is part of its value whatever its length.
pub fn of_another_engine(mut bytes: Vec<u8>) -> Vec<u8> {
    let header = chunks(&bytes)[0].0.clone();
    let last =
        header.start + FRAME + [0, 2, 4, 8][usize::from(bytes[header.start + FRAME].saturating_sub(250))];
    bytes[last] ^= 1;
    seal(&mut bytes[header]);
    bytes
}
