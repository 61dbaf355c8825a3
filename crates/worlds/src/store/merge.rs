//! Joins parts of one run that were sampled apart.

use std::collections::VecDeque;
use std::ops::Range;
use std::path::Path;
use std::slice;
use std::sync::Arc;

use manyworlds_shot::Shot;

use super::writer::{Old, lock, replace};
use super::{Disk, Frame, Header, Index, Writer};
use crate::block::{Block, Builder};
use crate::layout::Layout;
use crate::{Error, describe_ranges, spans};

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
        spans::missing(&self.ranges, 0..count.or(self.ranges.last().map(|last| last.end)).unwrap_or(0))
    }

    fn note_faults(&mut self, store: &Path, index: &Index) {
        let faults = index.faults().into_iter();
        self.damage.extend(faults.map(|fault| format!("{} is damaged: {fault}", store.display())));
    }
}

/// Where a chunk of worlds lies.
struct Place<'a> {
    part: &'a Path,
    offset: u64,
    frame: Frame,
}

/// Parts that have been found to belong together.
struct Parts<'a> {
    /// Those of the first part.
    header: Header,
    shot: Shot,
    /// By their first numbers.
    chunks: Vec<Place<'a>>,
}

impl<'a> Parts<'a> {
    fn survey(first: &'a Path, others: &[&'a Path], merged: &mut Merged) -> Result<Self, Error> {
        let disk = Disk::open(first)?;
        let model = Index::open(&disk)?;
        let (shot, mut header, mut chunks) = (model.shot(&disk, None)?, model.header, Vec::new());
        for &part in [&first].into_iter().chain(others) {
            let disk = Disk::open(part)?;
            let index = Index::open(&disk)?;
            let help = "merge only parts that were sampled alike, and into a new store or one of them";
            let own = (&index.header, &index.shot(&disk, Some(&shot))?);
            Header::check_same(own, (&header, &shot), &disk.name(), help)?;
            header.first = header.first.min(index.header.first);
            merged.note_faults(part, &index);
            chunks.extend(index.chunks.into_iter().map(|(offset, frame)| Place { part, offset, frame }));
        }
        chunks.sort_by_key(|chunk| chunk.frame.tally().numbers.start);
        Ok(Self { header, shot, chunks })
    }
}

/// Reads the worlds of some chunks that are not held yet, and gives them in blocks.
struct Stream<'a> {
    chunks: slice::Iter<'a, Place<'a>>,
    layout: &'a Layout,
    merged: &'a mut Merged,
    open: Builder,
    closed: VecDeque<Block>,
}

impl<'a> Stream<'a> {
    fn new(parts: &'a Parts, merged: &'a mut Merged) -> Self {
        let (chunks, layout) = (parts.chunks.iter(), &parts.header.layout);
        Self { chunks, layout, merged, open: Builder::starting_at(0), closed: VecDeque::new() }
    }

    fn take(&mut self, chunk: &Place) -> Result<(), Error> {
        let numbers = chunk.frame.tally().numbers;
        let new = spans::missing(&self.merged.ranges, numbers.clone());
        if new.is_empty() {
            return Ok(());
        }
        // Each is opened anew, since a farm may have more parts than a process may have open files.
        let Some(block) = Disk::open(chunk.part)?.block(chunk.offset, &chunk.frame, self.layout) else {
            let (part, lost) = (chunk.part.display(), describe_ranges(&[numbers]));
            self.merged.damage.push(format!("{part} is damaged: worlds {lost} cannot be read"));
            return Ok(());
        };
        for numbers in new {
            let open = &self.open.tally.numbers;
            let joins = open.end == numbers.start
                && u32::try_from(numbers.end - open.start).is_ok()
                && self.open.records.len() + block.bytes.len() <= JOINED_BYTES;
            if !joins {
                self.close();
                self.open.tally.numbers = numbers.start..numbers.start;
            }
            for row in block.rows().filter(|&row| numbers.contains(&block.id(row))) {
                self.open.copy(block.id(row), block.record(row, self.layout));
                self.merged.worlds += 1;
            }
            self.open.tally.numbers.end = numbers.end;
            spans::insert(&mut self.merged.ranges, numbers);
        }
        Ok(())
    }

    fn close(&mut self) {
        self.closed.extend(Some(self.open.finish()).filter(|block| !block.tally.numbers.is_empty()));
    }
}

impl Iterator for Stream<'_> {
    type Item = Result<Block, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.closed.is_empty() {
            let Some(chunk) = self.chunks.next() else {
                self.close();
                break;
            };
            if let Err(error) = self.take(chunk) {
                return Some(Err(error));
            }
        }
        self.closed.pop_front().map(Ok)
    }
}

/// Writes all the worlds of some stores as one, holding one chunk in memory at a time. Parts may overlap, repeat
/// and come in any order. A store that is already at `out` is one more part, so that nothing in it is lost, and
/// its copy of the shot is the one that stays.
pub fn merge(first: &Path, others: &[&Path], out: &Path) -> Result<Merged, Error> {
    let held = out.exists().then(|| lock(out)).transpose()?;
    let has_worlds = held.as_ref().is_some_and(|file| file.metadata().is_ok_and(|file| file.len() > 0));
    let all =
        Vec::from_iter(has_worlds.then_some(out).into_iter().chain([first]).chain(others.iter().copied()));
    let mut merged = Merged::default();
    let parts = Parts::survey(all[0], &all[1..], &mut merged)?;
    let blocks = Stream::new(&parts, &mut merged).map(|block| block.map(Arc::new));
    replace(out, Old::Dropped, &parts.header, &parts.shot, blocks)?;
    Ok(merged)
}

/// The same, but adds to the end of the store at `out`, whose own worlds are neither read nor written. The cost is
/// then that of the parts alone, and a reader that has the store open sees it grow.
pub fn append(first: &Path, others: &[&Path], out: &Path) -> Result<Merged, Error> {
    let mut merged = Merged::default();
    let parts = Parts::survey(first, others, &mut merged)?;
    let (mut writer, index) = Writer::open(out, &parts.header, &parts.shot)?;
    merged.note_faults(out, &index);
    (merged.worlds, merged.ranges) = (index.worlds(), index.ranges());
    Stream::new(&parts, &mut merged).try_for_each(|block| writer.append(&block?))?;
    writer.finish()?;
    Ok(merged)
}
