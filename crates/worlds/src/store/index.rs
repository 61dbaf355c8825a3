//! Finds a store's chunks by stepping from frame to frame, without reading its worlds.

use std::io;
use std::ops::Range;

use manyworlds_shot::{Shot, Source};

use super::frame::{CAST, ChunkFrame, PARITY, SHOT, Tag, WORLDS};
use super::preamble::Preamble;
use super::{StoreFile, StoreHeader, bodies, source};
use crate::Error;

/// What a store holds, and where.
#[derive(Debug)]
pub(crate) struct StoreIndex {
    pub header: StoreHeader,
    /// The latest that it was given.
    pub source: Source,
    /// Of the layout's bodies. Empty if the store does not list them.
    ids: Vec<String>,
    /// The offset and frame of each chunk of worlds, by ascending numbers. None overlap.
    pub chunks: Vec<(u64, ChunkFrame)>,
    /// The bytes that are not part of any chunk that can be used.
    pub gaps: Vec<Range<u64>>,
    /// Where a last chunk starts that was never finished.
    pub unfinished: Option<u64>,
    /// The numbers of that chunk's worlds, if its frame is there.
    pub cut_off: Range<u64>,
    /// Whether bytes have changed that could be put right, or done without.
    is_mended: bool,
}

impl StoreIndex {
    /// For a reader: a chunk that another process is still writing is not damage.
    pub fn open(disk: &StoreFile) -> Result<Self, Error> {
        let mut index = Self::read(disk)?;
        if index.unfinished.is_some() {
            index.unfinished = if disk.is_being_written() { None } else { return Self::read(disk) };
        }
        Ok(index)
    }

    pub fn read(disk: &StoreFile) -> Result<Self, Error> {
        let reading = Error::reading(&disk.path);
        let length = disk.length().map_err(&reading)?;
        let Preamble { header, source, end, is_mended } = Preamble::read(disk, length)?;
        let (ids, chunks, gaps) = Default::default();
        let mut index =
            Self { header, source, ids, chunks, gaps, unfinished: None, cut_off: 0..0, is_mended };
        index.find_chunks(disk, end..length).map_err(reading)?;
        index.order_chunks();
        Ok(index)
    }

    fn find_chunks(
        &mut self,
        disk: &StoreFile,
        Range { start: mut offset, end: length }: Range<u64>,
    ) -> io::Result<()> {
        while offset < length {
            let mut next = disk.next_frame(offset)?.filter(|&(start, _)| start < length);
            if next.is_none_or(|(start, _)| start > offset)
                && let Some(frame) = ChunkFrame::mended(disk.read(offset, ChunkFrame::SIZE)?)
            {
                (next, self.is_mended) = (Some((offset, frame)), true);
            }
            let Some((start, frame)) = next else {
                match length - offset < ChunkFrame::SIZE as u64 {
                    true => self.unfinished = Some(offset),
                    false => self.gaps.push(offset..length),
                }
                break;
            };
            self.gaps.extend((offset < start).then_some(offset..start));
            offset = frame.end(start);
            match frame.tag {
                _ if offset > length => {
                    (self.unfinished, self.cut_off) = (Some(start), frame.tally().numbers)
                }
                WORLDS => self.chunks.push((start, frame)),
                PARITY => self.is_mended |= disk.contents(start, &frame).is_none(),
                SHOT | CAST => {
                    let bytes =
                        frame.mend(disk.read(start + ChunkFrame::SIZE as u64, frame.length as usize)?);
                    match bytes.filter(|(bytes, _)| self.take_in(frame.tag, bytes)) {
                        Some((_, has_changed)) => self.is_mended |= has_changed,
                        None => self.gaps.push(start..offset),
                    }
                }
                // A later version may add chunks that this one can do without.
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads an edit of the shot, or the list of bodies, and says whether it could.
    fn take_in(&mut self, tag: Tag, bytes: &[u8]) -> bool {
        match tag {
            SHOT => source::decode(bytes, &self.source).map(|source| self.source = source).is_some(),
            _ => bodies::decode(bytes).map(|ids| self.ids = ids).is_some(),
        }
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
                false => self.gaps.push(*offset..frame.end(*offset)),
            }
            fits
        });
    }

    /// The numbers that its chunks cover.
    pub fn ranges(&self) -> Vec<Range<u64>> {
        crate::ranges::joined(self.chunks.iter().map(|(_, frame)| frame.tally().numbers))
    }

    /// How many worlds its chunks say that they hold.
    pub fn worlds(&self) -> u64 {
        self.chunks.iter().map(|(_, frame)| u64::from(frame.tally().count)).sum()
    }

    /// Builds the store's shot, unless `known` is that very shot.
    pub fn shot(&self, disk: &StoreFile, known: Option<&Shot>) -> Result<Shot, Error> {
        let shot = match known.filter(|known| source::is_same(&known.source, &self.source)) {
            Some(known) => known.clone(),
            None => Shot::build_stored(&self.source, crate::layer::read_take).map_err(|mut diagnostic| {
                diagnostic.file = format!("{} in {}", diagnostic.file, disk.name());
                diagnostic
            })?,
        };
        let damaged =
            || Error::Damaged { store: disk.name(), what: "its header is not that of its shot".into() };
        let shot = bodies::conform(shot, &self.header.layout, &self.ids);
        shot.filter(|shot| self.header.suits(shot)).ok_or_else(damaged)
    }

    /// What is wrong with the file's structure, a phrase for each fault.
    pub fn faults(&self) -> Vec<String> {
        let gaps =
            self.gaps.iter().map(|gap| format!("bytes {} to {} cannot be read", gap.start, gap.end - 1));
        let mended = self.is_mended.then(|| "some bytes have changed, at no cost to any world".into());
        gaps.chain(self.unfinished.map(|_| "it stops in the middle of a chunk".into()))
            .chain(mended)
            .collect()
    }
}

pub(crate) const REPAIR: &str = "help: `manyworlds repair` mends it, and samples any lost worlds again";

/// `None` if there are no faults.
pub(crate) fn damage_message(store: &str, faults: &[String]) -> Option<String> {
    const MOST: usize = 4;
    let more = if faults.len() > MOST { "; and more" } else { "" };
    let shown = faults[..faults.len().min(MOST)].join("; ");
    (!faults.is_empty()).then(|| format!("{store} is damaged: {shown}{more}\n{REPAIR}"))
}
