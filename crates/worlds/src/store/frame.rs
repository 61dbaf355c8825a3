//! The 40 bytes before each chunk, which say what it is and guard it with checksums.

use std::io::{self, Write};

use bytemuck::{Pod, Zeroable, bytes_of};

use super::correction;
use crate::Error;
use crate::block::BlockTally;
use crate::encoding::MOST_BYTES;

pub(super) type Tag = [u8; 4];
pub(super) const HEADER: Tag = *b"HEAD";
pub(super) const SHOT: Tag = *b"SHOT";
pub(super) const PARITY: Tag = *b"MEND";
pub(super) const CAST: Tag = *b"CAST";
pub(super) const WORLDS: Tag = *b"WRLD";

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ChunkFrame {
    pub(super) tag: Tag,
    pub length: u32,
    /// These four are a block's tally, and zero in other chunks.
    first: u64,
    end: u64,
    count: u32,
    failed: u32,
    /// CRC-32 of the chunk's bytes.
    checksum: u32,
    /// CRC-32 of the fields above.
    seal: u32,
}

impl ChunkFrame {
    pub const SIZE: usize = size_of::<Self>();

    /// There are at most [`MOST_BYTES`].
    fn new(tag: Tag, tally: &BlockTally, bytes: &[u8]) -> Self {
        let BlockTally { ref numbers, count, failed } = *tally;
        let (length, checksum) = (bytes.len() as u32, crc32fast::hash(bytes));
        let frame =
            Self { tag, length, first: numbers.start, end: numbers.end, count, failed, checksum, seal: 0 };
        Self { seal: frame.true_seal(), ..frame }
    }

    /// The frame that the bytes start with, if they do.
    pub(super) fn read(bytes: &[u8]) -> Option<Self> {
        let bytes = bytes.get(..Self::SIZE).filter(|bytes| bytes[..4].iter().all(u8::is_ascii_uppercase))?;
        let frame: Self = bytemuck::pod_read_unaligned(bytes);
        let span = frame.end.checked_sub(frame.first).and_then(|span| u32::try_from(span).ok())?;
        let adds_up = frame.failed <= frame.count && frame.count <= span.min(frame.length / 8);
        (adds_up && frame.length as usize <= MOST_BYTES && frame.seal == frame.true_seal()).then_some(frame)
    }

    /// The frame that these bytes were, if just one of them has changed.
    pub(super) fn mended(mut bytes: Vec<u8>) -> Option<Self> {
        let (fields, seal) = bytes.split_last_chunk_mut::<4>()?;
        let checksum = crc32fast::hash(fields).to_le_bytes();
        match checksum.iter().zip(&*seal).filter(|(a, b)| a != b).count() {
            1 => *seal = checksum,
            _ => _ = correction::correct(fields, u32::from_le_bytes(*seal)),
        }
        Self::read(&bytes)
    }

    /// Its chunk's true bytes, and whether one of these had to be put right. This is not for worlds, which can be
    /// sampled again with no doubt at all.
    pub(super) fn mend(&self, mut bytes: Vec<u8>) -> Option<(Vec<u8>, bool)> {
        let has_changed = !self.vouches_for(&bytes);
        (!has_changed || correction::correct(&mut bytes, self.checksum)).then_some((bytes, has_changed))
    }

    /// Where its chunk ends, if the frame is at this offset.
    pub fn end(&self, offset: u64) -> u64 {
        offset + Self::SIZE as u64 + u64::from(self.length)
    }

    fn true_seal(&self) -> u32 {
        crc32fast::hash(&bytes_of(self)[..Self::SIZE - 4])
    }

    pub fn vouches_for(&self, bytes: &[u8]) -> bool {
        crc32fast::hash(bytes) == self.checksum
    }

    pub fn tally(&self) -> BlockTally {
        BlockTally { numbers: self.first..self.end, count: self.count, failed: self.failed }
    }
}

pub(super) fn write_chunk(out: &mut dyn Write, tag: Tag, tally: &BlockTally, bytes: &[u8]) -> io::Result<()> {
    if bytes.len() > MOST_BYTES {
        return Err(io::Error::other(Error::TooLarge { what: "one world" }));
    }
    out.write_all(bytes_of(&ChunkFrame::new(tag, tally, bytes)))?;
    out.write_all(bytes)
}
