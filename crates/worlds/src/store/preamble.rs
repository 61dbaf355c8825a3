//! The start of a store: its format, its header and its shot. No world can be read without them, so they are guarded.

use std::io;

use manyworlds_shot::{Shot, Source};

use super::frame::{CAST, ChunkFrame, HEADER, PARITY, SHOT, WORLDS, write_chunk};
use super::{StoreFile, StoreHeader, bodies, correction, source};
use crate::Error;
use crate::block::BlockTally;

/// The high first byte and the line ending show a transfer that treated the file as text.
const MAGIC: [u8; 8] = *b"\x89WORLDS\n";
/// The format that this version writes, and the newest that it reads.
const VERSION: u32 = 1;
/// The offset of the first chunk.
const FIRST: usize = MAGIC.len() + 4;

pub(super) struct Preamble {
    pub header: StoreHeader,
    pub source: Source,
    /// The offset that follows the shot.
    pub end: u64,
    /// Whether any of its bytes had to be put right.
    pub is_mended: bool,
}

/// All that comes before a new store's worlds.
pub(super) fn encode(header: &StoreHeader, shot: &Shot) -> Result<Vec<u8>, Error> {
    let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
    let add = |bytes: &mut Vec<u8>, tag, contents: Vec<u8>| {
        let written = write_chunk(bytes, tag, &BlockTally::default(), &contents);
        written.map_err(|_| Error::TooLarge { what: "the shot and its meshes" })
    };
    add(&mut bytes, HEADER, header.encode()?)?;
    add(&mut bytes, SHOT, source::encode(&shot.source, &Source::default())?)?;
    let parity = correction::parity(&bytes);
    add(&mut bytes, PARITY, parity)?;
    add(&mut bytes, CAST, bodies::encode(shot)?)?;
    Ok(bytes)
}

impl Preamble {
    /// `length` is the file's.
    pub fn read(disk: &StoreFile, length: u64) -> Result<Self, Error> {
        let reading = Error::reading(&disk.path);
        let mut version = format_of(&disk.read(0, FIRST).map_err(&reading)?);
        let mut found =
            Self::parse(&|at, size| (at + size as u64 <= length).then(|| disk.read(at, size).ok())?);
        match found {
            Ok(whole) if version == Some(VERSION) && !whole.is_mended => return Ok(whole),
            _ => {}
        }
        let parity = find_parity(disk).map_err(&reading)?;
        let restore = |(at, frame): (u64, ChunkFrame)| {
            correction::restore(disk.read(0, at as usize).ok()?, &disk.contents(at, &frame)?)
        };
        if let Some(bytes) = parity.and_then(restore) {
            version = format_of(&bytes);
            found = Self::parse(&|at, size| Some(bytes.get(at as usize..)?.get(..size)?.to_vec()));
        }
        match (found, version) {
            // Only format 1 has ever been written without parity, so any other number there is damage.
            (found, Some(version)) if version > VERSION && (parity.is_some() || found.is_err()) => {
                Err(Error::Newer { store: disk.name(), version, newest: VERSION })
            }
            (Ok(found), _) => Ok(Self { is_mended: true, ..found }),
            (Err(_), None) => Err(Error::NotAStore { store: disk.name() }),
            (Err(part), _) => {
                Err(Error::Damaged { store: disk.name(), what: format!("its {part} cannot be read") })
            }
        }
    }

    /// `read` gives so many bytes from an offset. The error is the part that cannot be read.
    fn parse(read: &dyn Fn(u64, usize) -> Option<Vec<u8>>) -> Result<Self, &'static str> {
        let (mut end, mut is_mended) = (FIRST as u64, false);
        let mut chunk = |tag| {
            let bytes = read(end, ChunkFrame::SIZE)?;
            let sound = ChunkFrame::read(&bytes);
            let frame = sound.or_else(|| ChunkFrame::mended(bytes)).filter(|frame| frame.tag == tag)?;
            let (contents, has_changed) =
                frame.mend(read(end + ChunkFrame::SIZE as u64, frame.length as usize)?)?;
            is_mended |= sound.is_none() || has_changed;
            end += (ChunkFrame::SIZE + contents.len()) as u64;
            Some(contents)
        };
        let header = chunk(HEADER).and_then(|bytes| StoreHeader::decode(&bytes)).ok_or("header")?;
        let source =
            chunk(SHOT).and_then(|bytes| source::decode(&bytes, &Source::default())).ok_or("shot")?;
        Ok(Self { header, source, end, is_mended })
    }
}

fn format_of(bytes: &[u8]) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.strip_prefix(&MAGIC)?.first_chunk()?))
}

fn find_parity(disk: &StoreFile) -> io::Result<Option<(u64, ChunkFrame)>> {
    let mut offset = FIRST as u64;
    while let Some((at, frame)) = disk.next_frame(offset)?.filter(|(_, frame)| frame.tag != WORLDS) {
        if frame.tag == PARITY {
            return Ok(
                Some((at, frame)).filter(|_| disk.length().is_ok_and(|length| frame.end(at) <= length))
            );
        }
        offset = frame.end(at);
    }
    Ok(None)
}
