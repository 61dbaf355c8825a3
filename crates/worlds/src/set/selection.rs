//! Some of a set's worlds, as a bit for each.

use std::sync::Arc;

/// A bit for each world of a chunk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Bits(Arc<[u64]>);

impl Bits {
    pub fn from_fn(rows: usize, mut holds: impl FnMut(usize) -> bool) -> Self {
        let word = |first: usize| {
            (first..rows.min(first + 64)).fold(0, |word, row| word | u64::from(holds(row)) << (row % 64))
        };
        Self((0..rows).step_by(64).map(word).collect())
    }

    #[inline]
    pub fn has(&self, row: usize) -> bool {
        self.0.get(row / 64).is_some_and(|word| word >> (row % 64) & 1 == 1)
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    /// Those of its bits that are set in the other, or that are not.
    pub fn and(&self, other: &Self, set: bool) -> Self {
        let flip = if set { 0 } else { u64::MAX };
        Self(
            self.0
                .iter()
                .zip(other.0.iter().chain(std::iter::repeat(&0)))
                .map(|(a, b)| a & (b ^ flip))
                .collect(),
        )
    }

    /// Of the bits that are set, ascending.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            let rests = std::iter::successors(Some(word), |&rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| 64 * index + rest.trailing_zeros() as usize)
        })
    }
}

/// Some of the worlds of one chunk.
#[derive(Clone, Debug)]
pub(super) struct ChunkSelection {
    /// The start of the chunk's span of numbers.
    pub first: u64,
    /// Each of its worlds' numbers, less `first`. Ascending.
    pub offsets: Arc<[u32]>,
    pub bits: Bits,
}

impl ChunkSelection {
    pub fn with(&self, bits: Bits) -> Self {
        Self { bits, ..self.clone() }
    }

    /// Whether the world is selected or not.
    pub fn row(&self, id: u64) -> Option<usize> {
        self.offsets.binary_search(&id.checked_sub(self.first)?.try_into().ok()?).ok()
    }

    pub fn id(&self, row: usize) -> u64 {
        self.first + u64::from(self.offsets[row])
    }
}

/// Some of the worlds of a set.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// By ascending numbers.
    pub(super) parts: Vec<ChunkSelection>,
}

impl Selection {
    pub fn count(&self) -> u64 {
        self.parts.iter().map(|part| part.bits.count()).sum()
    }

    pub fn contains(&self, id: u64) -> bool {
        let part = self.parts[..self.parts.partition_point(|part| part.first <= id)].last();
        part.is_some_and(|part| part.row(id).is_some_and(|row| part.bits.has(row)))
    }

    /// Ascending.
    pub fn ids(&self) -> Vec<u64> {
        self.parts.iter().flat_map(|part| part.bits.rows().map(|row| part.id(row))).collect()
    }

    /// Those whose numbers pass a test.
    pub fn filter(&self, mut keep: impl FnMut(u64) -> bool) -> Self {
        let kept = |part: &ChunkSelection| {
            part.with(Bits::from_fn(part.offsets.len(), |row| part.bits.has(row) && keep(part.id(row))))
        };
        Self { parts: self.parts.iter().map(kept).collect() }
    }
}
