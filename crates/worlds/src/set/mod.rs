//! A set of worlds, on disk or in memory, and all that can be asked of it.

mod chunk;
mod find;
mod rank;
mod refresh;
mod replay;
mod save;
mod selection;
mod similarity;
mod states;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use manyworlds_shot::Shot;
use rayon::prelude::*;

use crate::block::Block;
use crate::layout::RecordLayout;
use crate::record::Record;
use crate::store::{REPAIR, StoreFile, StoreHeader, StoreIndex, damage_message};
use crate::{Error, Plan, Recipe, StoredWorld, Tolerance, WorldFilter, describe_ranges, ranges};
use chunk::Chunk;
pub use find::{Count, Found, Miss};
pub use rank::Metric;
pub use save::check_output;
pub(crate) use save::spare_samples;
pub use selection::Selection;

/// A set of worlds, in a store or in memory. It never changes behind your back; a clone is cheap, is `Send` and
/// `Sync`, and shares its chunks and its cached answers with all that it grew from. Worlds are known by number.
#[derive(Clone, Debug)]
pub struct Worlds {
    shot: Arc<Shot>,
    header: Arc<StoreHeader>,
    /// By ascending numbers. None overlap.
    chunks: Vec<Arc<Chunk>>,
    /// The store that it was opened from.
    disk: Option<Arc<StoreFile>>,
    /// What was wrong with that store's structure.
    faults: Vec<String>,
}

impl Worlds {
    pub(crate) fn new(shot: Arc<Shot>, header: Arc<StoreHeader>) -> Self {
        Self { shot, header, chunks: Vec::new(), disk: None, faults: Vec::new() }
    }

    /// Reads a store's header and the frames of its chunks. The rest is read when it is needed.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::read(StoreFile::open(path)?)
    }

    pub(crate) fn read(disk: StoreFile) -> Result<Self, Error> {
        let disk = Arc::new(disk);
        let index = StoreIndex::open(&disk)?;
        let chunk = |&(offset, frame): &_| Arc::new(Chunk::on_disk(Arc::clone(&disk), offset, frame));
        let (shot, chunks) = (Arc::new(index.shot(&disk, None)?), index.chunks.iter().map(chunk).collect());
        Ok(Self { shot, chunks, faults: index.faults(), header: Arc::new(index.header), disk: Some(disk) })
    }

    pub fn shot(&self) -> &Arc<Shot> {
        &self.shot
    }

    /// The same worlds under an edit of the shot that changes no motion; `None` if it does.
    pub fn with_shot(&self, shot: Arc<Shot>) -> Option<Self> {
        (shot.motion_key == self.shot.motion_key).then(|| Self { shot, ..self.clone() })
    }

    pub fn plan(&self) -> &Plan {
        &self.header.plan
    }

    pub fn filter(&self) -> &WorldFilter {
        &self.header.filter
    }

    /// How closely a body's paths are kept.
    pub fn tolerance(&self, body: usize) -> Tolerance {
        self.layout().bodies[body].tolerance
    }

    /// Whether this engine made the worlds, so that their recipes replay. If not, ask before simulating one.
    pub fn replays(&self) -> bool {
        self.header.engine == self.shot.scene.fingerprint() && self.shot.refusal().is_none()
    }

    /// Failed worlds included.
    pub fn count(&self) -> u64 {
        self.readable().map(|chunk| u64::from(chunk.tally.count)).sum()
    }

    pub fn failed(&self) -> u64 {
        self.readable().map(|chunk| u64::from(chunk.tally.failed)).sum()
    }

    /// The numbers of the worlds that failed, ascending.
    pub fn failures(&self) -> Vec<u64> {
        let chunks = self.chunks.iter().filter(|chunk| chunk.tally.failed > 0);
        let mut failures = Vec::new();
        for part in chunks.filter_map(|chunk| chunk.sound(self.layout())) {
            failures
                .extend((0..part.offsets.len()).filter(|&row| !part.bits.has(row)).map(|row| part.id(row)));
        }
        failures
    }

    /// The spans of numbers that have been sampled, ascending and with neighbours joined.
    pub fn ranges(&self) -> Vec<Range<u64>> {
        ranges::joined(self.chunks.iter().map(|chunk| chunk.tally.numbers.clone()))
    }

    /// A message with the word "damaged" if part of the store could not be read. Ask after a query too.
    pub fn damage(&self) -> Option<String> {
        let damaged = self.chunks.iter().filter(|chunk| chunk.is_damaged());
        let lost = ranges::joined(damaged.map(|chunk| chunk.tally.numbers.clone()));
        let lost = (!lost.is_empty()).then(|| format!("worlds {} cannot be read", describe_ranges(&lost)));
        damage_message(&self.name(), &lost.into_iter().chain(self.faults.iter().cloned()).collect::<Vec<_>>())
    }

    pub fn world(&self, id: u64) -> Result<StoredWorld, Error> {
        let chunk = self
            .chunk_from(id)
            .filter(|chunk| chunk.tally.numbers.contains(&id))
            .ok_or_else(|| self.lacks(id))?;
        let block = self.block(chunk)?;
        let row = chunk.sound(self.layout()).and_then(|part| part.row(id)).ok_or_else(|| self.lacks(id))?;
        Ok(StoredWorld { layout: Arc::clone(&self.header.layout), block, row })
    }

    /// The number of its one world, for a command that was given none.
    pub fn only(&self) -> Result<u64, Error> {
        let mut filled = self.chunks.iter().filter(|chunk| chunk.tally.count > 0);
        match (filled.next(), filled.next()) {
            (Some(chunk), None) if chunk.tally.count == 1 => Ok(self.block(chunk)?.id(0)),
            _ => Err(Error::NotOne { store: self.name(), count: self.count() }),
        }
    }

    pub fn recipe(&self, id: u64) -> Result<Recipe, Error> {
        self.world(id)?;
        self.plan().recipe(id).ok_or_else(|| self.lacks(id))
    }

    /// Every world that has not failed.
    pub fn all(&self) -> Selection {
        Selection {
            parts: self.chunks.par_iter().filter_map(|chunk| chunk.sound(self.layout()).cloned()).collect(),
        }
    }

    pub(crate) fn header(&self) -> &StoreHeader {
        &self.header
    }

    /// What messages call it.
    pub(crate) fn name(&self) -> String {
        self.disk.as_ref().map_or_else(|| "the set".into(), |disk| disk.name())
    }

    /// Its numbers are not yet in the set.
    pub(crate) fn insert(&mut self, block: Block) {
        let place =
            self.chunks.partition_point(|chunk| chunk.tally.numbers.start < block.tally.numbers.start);
        self.chunks.insert(place, Arc::new(Chunk::in_memory(block)));
    }

    /// By ascending numbers.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = Result<Arc<Block>, Error>> {
        self.chunks.iter().map(|chunk| self.block(chunk))
    }

    fn layout(&self) -> &RecordLayout {
        &self.header.layout
    }

    fn readable(&self) -> impl Iterator<Item = &Arc<Chunk>> {
        self.chunks.iter().filter(|chunk| !chunk.is_damaged())
    }

    /// The last chunk that starts at or before a number.
    fn chunk_from(&self, id: u64) -> Option<&Arc<Chunk>> {
        self.chunks[..self.chunks.partition_point(|chunk| chunk.tally.numbers.start <= id)].last()
    }

    fn block(&self, chunk: &Chunk) -> Result<Arc<Block>, Error> {
        chunk.block(self.layout()).ok_or_else(|| {
            let numbers = describe_ranges(std::slice::from_ref(&chunk.tally.numbers));
            Error::Damaged { store: self.name(), what: format!("worlds {numbers} cannot be read\n{REPAIR}") }
        })
    }

    fn lacks(&self, id: u64) -> Error {
        let ranges = self.ranges();
        let mut held = match ranges.iter().any(|range| range.contains(&id)) {
            true => "it was dropped, as it did not meet the criteria".into(),
            false if ranges.is_empty() => "it is empty".into(),
            false if matches!(&ranges[..], [only] if only.end - only.start == 1) => {
                format!("its only world is number {}", ranges[0].start)
            }
            false => format!("its numbers are {}", describe_ranges(&ranges)),
        };
        if !self.faults.is_empty() {
            held += &format!(", and it is damaged\n{REPAIR}");
        }
        Error::NoSuchWorld { store: self.name(), id, held }
    }

    /// Something of each selected world, by ascending number. Chunks are shared among the threads.
    fn map<T: Send>(&self, among: &Selection, of: impl Fn(u64, Record) -> T + Sync) -> Vec<T> {
        let of_part = |part: &selection::ChunkSelection| {
            let chunk = self.chunk_from(part.first).filter(|_| part.bits.count() > 0)?;
            let block = chunk.block(self.layout()).filter(|block| block.tally.numbers.start == part.first)?;
            let rows = part.bits.rows().take_while(|row| block.rows().contains(row));
            Some(rows.map(|row| of(block.id(row), block.record(row, self.layout()))).collect::<Vec<T>>())
        };
        let parts: Vec<Vec<T>> = among.parts.par_iter().filter_map(of_part).collect();
        parts.into_iter().flatten().collect()
    }
}
