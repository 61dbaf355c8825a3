//! Samples a store's damaged chunks again from their recipes.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::store::{ChunkFrame, OldFile, StoreFile, StoreIndex, WriteLock, replace};
use crate::{Error, Plan, Progress, Sampler, WorldFilter, Worlds, ranges};

/// What a repair did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Repaired {
    /// If not, the store was left alone.
    pub was_damaged: bool,
    /// The numbers that were to be sampled again.
    pub numbers: Vec<Range<u64>>,
    /// Whether the numbers of some lost worlds were lost with them, as when the end of the file is.
    pub is_short: bool,
    /// If it was cut short, the store is as it was.
    pub progress: Progress,
    /// The numbers that the store covers afterwards.
    pub ranges: Vec<Range<u64>>,
}

/// Reads a whole store, drops what is damaged, and samples those worlds again. `threads` of 0 is one for each core.
///
/// The damaged chunks are all that says which worlds are lost, so the store is replaced only once those are made.
pub fn repair(
    path: &Path,
    threads: usize,
    cancel: &AtomicBool,
    report: &mut dyn FnMut(Progress),
) -> Result<Repaired, Error> {
    let _lock = WriteLock::take(path)?;
    let disk = StoreFile::open(path)?;
    let index = StoreIndex::read(&disk)?;
    let (shot, header) = (Arc::new(index.shot(&disk, None)?), &index.header);
    let store = disk.name();
    let read = move |(offset, frame): &(u64, ChunkFrame)| disk.block(*offset, frame, &header.layout);
    let (sound, damaged): (Vec<_>, Vec<_>) = index.chunks.iter().partition(|chunk| read(chunk).is_some());
    if damaged.is_empty() && index.faults().is_empty() {
        return Ok(Repaired { ranges: index.ranges(), ..Repaired::default() });
    }

    let mut lost: Vec<Range<u64>> = damaged.iter().map(|(_, frame)| frame.tally().numbers).collect();
    let mut is_short = false;
    if let Plan::Takes(recipes) = &header.plan {
        lost.extend(ranges::missing(&index.ranges(), 0..recipes.len() as u64));
    } else {
        let guesses: Vec<_> = index.gaps.iter().map(|gap| numbers_lost_in(gap, &index)).collect();
        // Where parts were appended as they came, a chunk's neighbours say nothing of its numbers.
        let is_shuffled = !index.chunks.is_sorted_by_key(|(offset, _)| offset);
        is_short =
            index.unfinished.is_some() || guesses.contains(&None) || (is_shuffled && !guesses.is_empty());
        lost.extend(guesses.into_iter().flatten().flatten());
        lost.extend(ranges::missing(&index.ranges(), index.cut_off.clone()));
    }
    let numbers = ranges::joined(lost.into_iter().filter(|it| !it.is_empty()));

    let mut made = Worlds::new(Arc::clone(&shot), Arc::new(header.clone()));
    if !made.replays() && (is_short || !numbers.is_empty()) {
        return Err(Error::Mismatch {
            store,
            difference: "of another version of the engine, so this one cannot sample them again".into(),
            help: "repair it with the version that made it, or `merge` it into a new store to keep what is whole",
        });
    }
    let progress = sample(&mut made, &numbers, threads, cancel, report)?;
    if progress.tried == progress.planned {
        let unreadable =
            || Error::Damaged { store: store.clone(), what: "it changed while it was being repaired".into() };
        // In order of their numbers, as a run writes them.
        let (mut old, mut new) = (sound.into_iter().peekable(), made.blocks().peekable());
        let mut blocks = std::iter::from_fn(move || {
            let next =
                new.peek().and_then(|it| it.as_ref().ok()).map_or(u64::MAX, |it| it.tally.numbers.start);
            let earlier = old.next_if(|(_, frame)| frame.tally().numbers.start < next);
            earlier.map(|chunk| read(&chunk).map(Arc::new).ok_or_else(unreadable)).or_else(|| new.next())
        });
        // The closure owns the old file, which is thus closed before the new one takes its place.
        replace(path, OldFile::Dropped, header, &shot, move |sink| {
            blocks.try_for_each(|block| sink(&*block?))
        })?;
    }
    let ranges = ranges::joined(index.ranges().into_iter().chain(numbers.iter().cloned()));
    Ok(Repaired { was_damaged: true, numbers, is_short, progress, ranges })
}

fn sample(
    made: &mut Worlds,
    numbers: &[Range<u64>],
    threads: usize,
    cancel: &AtomicBool,
    report: &mut dyn FnMut(Progress),
) -> Result<Progress, Error> {
    let mut done =
        Progress { planned: numbers.iter().map(|it| it.end - it.start).sum(), ..Progress::default() };
    if done.planned > 0 {
        let sampler = Sampler::of_store(Arc::clone(made.shot()), made.header().clone(), threads, &|| false)?;
        for numbers in numbers {
            let in_all = move |more: Progress| Progress {
                tried: done.tried + more.tried,
                kept: done.kept + more.kept,
                failed: done.failed + more.failed,
                ..done
            };
            done = in_all(sampler.grow(made, numbers.clone(), cancel, &mut |_, more| report(in_all(more)))?);
        }
    }
    Ok(done)
}

/// Damaged bytes do not say which worlds they held. A run writes its chunks in order, so those are the missing
/// numbers between the chunks on either side. `None` if there is no such pair, or the numbers could not have fitted.
fn numbers_lost_in(gap: &Range<u64>, index: &StoreIndex) -> Option<Vec<Range<u64>>> {
    /// The fewest bytes that a world takes.
    const SMALLEST: u64 = 20;
    let before =
        index.chunks.iter().filter(|(offset, _)| *offset < gap.start).max_by_key(|(offset, _)| *offset);
    let after =
        index.chunks.iter().filter(|(offset, _)| *offset >= gap.end).min_by_key(|(offset, _)| *offset);
    let first = before.map_or(index.header.first, |(_, frame)| frame.tally().numbers.end);
    let end = after?.1.tally().numbers.start;
    let fits = index.header.filter != WorldFilter::All
        || end.saturating_sub(first) <= (gap.end - gap.start) / SMALLEST;
    (first <= end && fits).then(|| ranges::missing(&index.ranges(), first..end))
}
