//! Finds a store's chunks by stepping from frame to frame, without reading its worlds.

use std::io;
use std::ops::Range;

use manyworlds_shot::{Shot, Source};

use super::frame::{Frame, HEADER, SHOT, WORLDS};
use super::{Disk, Header, MAGIC, VERSION, source, writer};
use crate::Error;

/// What a store holds, and where.
#[derive(Debug)]
pub(crate) struct Index {
    pub header: Header,
    /// The latest that it was given.
    pub source: Source,
    /// The offset and frame of each chunk of worlds, by ascending numbers. None overlap.
    pub chunks: Vec<(u64, Frame)>,
    /// The bytes that are not part of any chunk that can be used.
    pub gaps: Vec<Range<u64>>,
    /// Where a last chunk starts that was never finished.
    pub unfinished: Option<u64>,
}

impl Index {
    /// For a reader: a chunk that another process is still writing is not damage.
    pub fn open(disk: &Disk) -> Result<Self, Error> {
        let mut index = Self::read(disk)?;
        if index.unfinished.is_some() {
            index.unfinished = if writer::is_locked(&disk.path) { None } else { return Self::read(disk) };
        }
        Ok(index)
    }

    pub fn read(disk: &Disk) -> Result<Self, Error> {
        let reading = Error::reading(&disk.path);
        let length = disk.length().map_err(&reading)?;
        let mut offset = check_version(disk)?;
        let mut required = |tag| {
            let frame =
                Frame::read(&disk.read(offset, Frame::SIZE).ok()?).filter(|frame| frame.tag == tag)?;
            let start = offset;
            offset = start + Frame::SIZE as u64 + u64::from(frame.length);
            if offset <= length { disk.contents(start, &frame) } else { None }
        };
        let damaged =
            |what: &str| Error::Damaged { store: disk.name(), what: format!("its {what} cannot be read") };
        let header =
            required(HEADER).and_then(|bytes| Header::decode(&bytes)).ok_or_else(|| damaged("header"))?;
        let source = required(SHOT).and_then(|bytes| source::decode(&bytes, &Source::default()));
        let source = source.ok_or_else(|| damaged("shot"))?;
        let mut index = Self { header, source, chunks: Vec::new(), gaps: Vec::new(), unfinished: None };
        index.find_chunks(disk, offset..length).map_err(reading)?;
        index.order_chunks();
        Ok(index)
    }

    fn find_chunks(
        &mut self,
        disk: &Disk,
        Range { start: mut offset, end: length }: Range<u64>,
    ) -> io::Result<()> {
        while offset < length {
            let Some((start, frame)) = disk.next_frame(offset)?.filter(|&(start, _)| start < length) else {
                match length - offset < Frame::SIZE as u64 {
                    true => self.unfinished = Some(offset),
                    false => self.gaps.push(offset..length),
                }
                break;
            };
            self.gaps.extend((offset < start).then_some(offset..start));
            offset = start + Frame::SIZE as u64 + u64::from(frame.length);
            match frame.tag {
                _ if offset > length => self.unfinished = Some(start),
                WORLDS => self.chunks.push((start, frame)),
                SHOT => {
                    match disk.contents(start, &frame).and_then(|bytes| source::decode(&bytes, &self.source))
                    {
                        Some(source) => self.source = source,
                        None => self.gaps.push(start..offset),
                    }
                }
                // A later version may add chunks that this one can do without.
                _ => {}
            }
        }
        Ok(())
    }

    /// No writer repeats a number, so a chunk that does is foreign to the file.
    fn order_chunks(&mut self) {
        self.chunks.sort_by_key(|(_, frame)| frame.tally().numbers.start);
        let mut next = 0;
        self.chunks.retain(|(offset, frame)| {
            let numbers = frame.tally().numbers;
            let fits = numbers.start >= next && !numbers.is_empty();
            match fits {
                true => next = numbers.end,
                false => self.gaps.push(*offset..offset + Frame::SIZE as u64 + u64::from(frame.length)),
            }
            fits
        });
    }

    /// The numbers that its chunks cover.
    pub fn ranges(&self) -> Vec<Range<u64>> {
        crate::spans::joined(self.chunks.iter().map(|(_, frame)| frame.tally().numbers))
    }

    /// How many worlds its chunks say that they hold.
    pub fn worlds(&self) -> u64 {
        self.chunks.iter().map(|(_, frame)| u64::from(frame.tally().count)).sum()
    }

    /// Builds the store's shot, unless `known` is that very shot.
    pub fn shot(&self, disk: &Disk, known: Option<&Shot>) -> Result<Shot, Error> {
        let shot = match known.filter(|known| source::is_same(&known.source, &self.source)) {
            Some(known) => known.clone(),
            None => Shot::build_stored(&self.source).map_err(|mut diagnostic| {
                diagnostic.file = format!("{} in {}", diagnostic.file, disk.name());
                diagnostic
            })?,
        };
        let damaged =
            || Error::Damaged { store: disk.name(), what: "its header is not that of its shot".into() };
        self.header.suits(&shot).then_some(shot).ok_or_else(damaged)
    }

    /// What is wrong with the file's structure, a phrase for each fault.
    pub fn faults(&self) -> Vec<String> {
        let gaps =
            self.gaps.iter().map(|gap| format!("bytes {} to {} cannot be read", gap.start, gap.end - 1));
        gaps.chain(self.unfinished.map(|_| "it stops in the middle of a chunk".into())).collect()
    }
}

/// Returns the offset of the first chunk.
fn check_version(disk: &Disk) -> Result<u64, Error> {
    let start = disk.read(0, MAGIC.len() + 4).map_err(Error::reading(&disk.path))?;
    match start
        .strip_prefix(&MAGIC)
        .and_then(|rest| rest.first_chunk())
        .map(|bytes| u32::from_le_bytes(*bytes))
    {
        None | Some(0) => Err(Error::NotAStore { store: disk.name() }),
        Some(version) if version > VERSION => Err(Error::Newer { store: disk.name(), version }),
        Some(_) => Ok(start.len() as u64),
    }
}
