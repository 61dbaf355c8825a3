//! Joins parts of one run that were sampled apart.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::writer::{lock, replace};
use super::{Disk, Frame, Header, Index};
use crate::{Error, describe_ranges, spans};

/// What a merged store holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Merged {
    pub worlds: u64,
    /// The numbers below the highest that no part covers.
    pub gaps: Vec<Range<u64>>,
    /// A message for each part that could be read only in part.
    pub damage: Vec<String>,
}

/// Writes all the worlds of some stores as one, holding one chunk in memory at a time. Parts may overlap, repeat
/// and come in any order. A store that is already at `out` is one more part, so that nothing in it is lost.
pub fn merge(first: &Path, others: &[&Path], out: &Path) -> Result<Merged, Error> {
    let held = out.exists().then(|| lock(out)).transpose()?;
    let has_worlds = held.as_ref().is_some_and(|file| file.metadata().is_ok_and(|file| file.len() > 0));
    let parts: Vec<&Path> =
        [first].into_iter().chain(others.iter().copied()).chain(has_worlds.then_some(out)).collect();

    let disk = Disk::open(first)?;
    let model = Index::open(&disk)?;
    let (shot, mut header) = (model.shot(&disk, None)?, model.header);
    let (mut chunks, mut merged) = (Vec::<(usize, u64, Frame)>::new(), Merged::default());
    for (part, path) in parts.iter().enumerate() {
        let disk = Disk::open(path)?;
        let index = Index::open(&disk)?;
        let help = "merge only parts that were sampled alike, and into a new store or one of them";
        Header::check_same(
            (&index.header, &index.shot(&disk, Some(&shot))?),
            (&header, &shot),
            &disk.name(),
            help,
        )?;
        header.first = header.first.min(index.header.first);
        merged
            .damage
            .extend(index.faults().iter().map(|fault| format!("{} is damaged: {fault}", disk.name())));
        chunks.extend(index.chunks.into_iter().map(|(offset, frame)| (part, offset, frame)));
    }
    chunks.sort_by_key(|(_, _, frame)| frame.tally().numbers.start);

    let mut covered: Vec<Range<u64>> = Vec::new();
    let next_block = |(part, offset, frame): (usize, u64, Frame)| {
        let (numbers, next) = (frame.tally().numbers, covered.last().map_or(0, |last| last.end));
        if numbers.end <= next {
            return None;
        }
        // Each is opened anew, since a farm may have more parts than a process may have open files.
        let block =
            Disk::open(parts[part]).map(|disk| disk.block(offset, &frame, &header.layout)).transpose();
        if block.is_none() {
            let lost = describe_ranges(&[numbers]);
            merged.damage.push(format!("{} is damaged: worlds {lost} cannot be read", parts[part].display()));
        }
        block.map(|block| {
            let block = block?;
            let block =
                if block.tally.numbers.start < next { block.onward(next, &header.layout) } else { block };
            merged.worlds += u64::from(block.tally.count);
            covered.push(block.tally.numbers.clone());
            Ok(Arc::new(block))
        })
    };
    replace(out, &header, &shot.source, chunks.into_iter().filter_map(next_block))?;
    merged.gaps = spans::missing(&covered, 0..covered.last().map_or(0, |last| last.end));
    Ok(merged)
}
