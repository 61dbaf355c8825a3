//! Joins parts of one run that were sampled apart.

use std::ops::Range;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use manyworlds_shot::Shot;

use super::writer::{BlockSink, OldFile, replace};
use super::{ChunkFrame, StoreFile, StoreHeader, StoreIndex, StoreWriter, WriteLock};
use crate::block::BlockBuilder;
use crate::{Error, describe_ranges, ranges};

/// Neighbouring chunks are joined up to this many bytes. Each machine of a farm writes four a second, nearly empty
/// under a filter, and whatever opens the store reads the frame of each.
const JOINED_BYTES: usize = 1 << 16;

/// What a merged store holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Merged {
    pub worlds: u64,
    /// The numbers that have been sampled, ascending and with neighbours joined.
    pub ranges: Vec<Range<u64>>,
    /// A message for each part that could be read only in part.
    pub damage: Vec<String>,
}

impl Merged {
    /// The numbers that no part covers, of those below `count`, or else below the highest.
    pub fn gaps(&self, count: Option<u64>) -> Vec<Range<u64>> {
        ranges::missing(&self.ranges, 0..count.or(self.ranges.last().map(|last| last.end)).unwrap_or(0))
    }

    fn note_faults(&mut self, store: &Path, index: &StoreIndex) {
        let faults = index.faults().into_iter();
        self.damage.extend(faults.map(|fault| format!("{} is damaged: {fault}", store.display())));
    }
}

/// Parts that have been found to belong together.
struct MergeParts<'a> {
    /// Those of the first part.
    header: StoreHeader,
    shot: Shot,
    /// The file, offset and frame of each chunk, by their first numbers.
    chunks: Vec<(&'a Path, u64, ChunkFrame)>,
    cancel: &'a AtomicBool,
}

impl<'a> MergeParts<'a> {
    fn survey(
        first: &'a Path,
        others: &[&'a Path],
        merged: &mut Merged,
        cancel: &'a AtomicBool,
    ) -> Result<Self, Error> {
        let disk = StoreFile::open(first)?;
        let model = StoreIndex::open(&disk)?;
        let (shot, mut header, mut chunks) = (model.shot(&disk, None)?, model.header, Vec::new());
        for &part in [&first].into_iter().chain(others) {
            Error::if_cancelled(cancel)?;
            let disk = StoreFile::open(part)?;
            let index = StoreIndex::open(&disk)?;
            let help = "merge only parts that were sampled alike, and into a new store or one of them";
            let own = (&index.header, &index.shot(&disk, Some(&shot))?);
            StoreHeader::check_same(own, (&header, &shot), &disk.name(), help)?;
            header.first = header.first.min(index.header.first);
            merged.note_faults(part, &index);
            chunks.extend(index.chunks.into_iter().map(|(offset, frame)| (part, offset, frame)));
        }
        chunks.sort_by_key(|(_, _, frame)| frame.tally().numbers.start);
        Ok(Self { header, shot, chunks, cancel })
    }

    /// Hands over, in blocks, those of their worlds that `merged` does not hold yet.
    fn copy(&self, merged: &mut Merged, sink: &mut BlockSink) -> Result<(), Error> {
        let (layout, mut open) = (&self.header.layout, BlockBuilder::starting_at(0));
        let mut close = |open: &mut BlockBuilder| {
            if open.tally.numbers.is_empty() { Ok(()) } else { sink(&open.finish()) }
        };
        for (part, offset, frame) in &self.chunks {
            Error::if_cancelled(self.cancel)?;
            let new = ranges::missing(&merged.ranges, frame.tally().numbers);
            if new.is_empty() {
                continue;
            }
            // Each is opened anew, since a farm may have more parts than a process may have open files.
            let Some(block) = StoreFile::open(part)?.block(*offset, frame, layout) else {
                let lost = describe_ranges(&[frame.tally().numbers]);
                merged.damage.push(format!("{} is damaged: worlds {lost} cannot be read", part.display()));
                continue;
            };
            for numbers in new {
                let joins = open.tally.numbers.end == numbers.start
                    && u32::try_from(numbers.end - open.tally.numbers.start).is_ok()
                    && open.records.len() + block.bytes.len() <= JOINED_BYTES;
                if !joins {
                    close(&mut open)?;
                    open.tally.numbers = numbers.start..numbers.start;
                }
                for row in block.rows().filter(|&row| numbers.contains(&block.id(row))) {
                    open.copy(block.id(row), block.record(row, layout));
                    merged.worlds += 1;
                }
                open.tally.numbers.end = numbers.end;
                ranges::insert(&mut merged.ranges, numbers);
            }
        }
        close(&mut open)
    }
}

/// Writes all the worlds of some stores as one, holding one chunk in memory at a time. Parts may overlap, repeat
/// and come in any order. A store that is already at `out` is one more part, so that nothing in it is lost, and
/// its copy of the shot is the one that stays. If it is cancelled, `out` stays as it was.
pub fn merge(first: &Path, others: &[&Path], out: &Path, cancel: &AtomicBool) -> Result<Merged, Error> {
    let _lock = WriteLock::take(out)?;
    let has_worlds = out.metadata().is_ok_and(|file| file.len() > 0);
    let all =
        Vec::from_iter(has_worlds.then_some(out).into_iter().chain([first]).chain(others.iter().copied()));
    let mut merged = Merged::default();
    let parts = MergeParts::survey(all[0], &all[1..], &mut merged, cancel)?;
    replace(out, OldFile::Dropped, &parts.header, &parts.shot, |sink| parts.copy(&mut merged, sink))?;
    Ok(merged)
}

/// The same, but adds to the end of the store at `out`, whose own worlds are neither read nor written. The cost is
/// then that of the parts alone, and a reader that has the store open sees it grow. If it is cancelled, what has been
/// added stays.
pub fn append(first: &Path, others: &[&Path], out: &Path, cancel: &AtomicBool) -> Result<Merged, Error> {
    let mut merged = Merged::default();
    let parts = MergeParts::survey(first, others, &mut merged, cancel)?;
    let (mut writer, index) = StoreWriter::open(out, &parts.header, &parts.shot)?;
    merged.note_faults(out, &index);
    (merged.worlds, merged.ranges) = (index.worlds(), index.ranges());
    parts.copy(&mut merged, &mut |block| writer.append(block))?;
    writer.finish()?;
    Ok(merged)
}
