//! Keeping up with a store that another process is filling.

use std::path::Path;
use std::sync::Arc;

use bytemuck::bytes_of;

use super::Worlds;
use super::chunk::Chunk;
use crate::Error;
use crate::store::{ChunkFrame, StoreFile, StoreHeader, StoreIndex};

impl Worlds {
    /// The store that the set was opened from.
    pub fn path(&self) -> Option<&Path> {
        self.disk.as_ref().map(|disk| disk.path.as_path())
    }

    /// The set with all that its store holds now, or `None` if that is now a store of other worlds. Chunks that
    /// it had keep their cached answers, and those in memory stay unless the store has their numbers too.
    pub fn refreshed(&self) -> Result<Option<Self>, Error> {
        let Some(old) = &self.disk else { return Ok(Some(self.clone())) };
        let fresh = StoreFile::open(&old.path)?;
        let index = StoreIndex::open(&fresh)?;
        if (StoreHeader { first: self.header.first, ..index.header.clone() }) != *self.header
            || index.shot(&fresh, Some(&self.shot))?.motion_key != self.shot.motion_key
        {
            return Ok(None);
        }
        // A merge or a repair puts a new file in the store's place. Otherwise the old handle is kept, since each
        // handle stays open as long as its chunks do, and has an allowance of memory of its own.
        let last = index.chunks.iter().max_by_key(|(offset, _)| *offset);
        let is_same_file =
            last.is_none_or(|(offset, frame)| old.block(*offset, frame, self.layout()).is_some());
        let disk = if is_same_file { Arc::clone(old) } else { Arc::new(fresh) };

        let chunk = |&(offset, frame): &(u64, ChunkFrame)| {
            let is_it = |known: &&Arc<Chunk>| {
                let is_here =
                    |(at, own): (u64, &ChunkFrame)| at == offset && bytes_of(own) == bytes_of(&frame);
                is_same_file && !known.is_damaged() && known.place().is_some_and(is_here)
            };
            let known = self.chunk_from(frame.tally().numbers.start).filter(is_it).cloned();
            known.unwrap_or_else(|| Arc::new(Chunk::on_disk(Arc::clone(&disk), offset, frame)))
        };
        let mut chunks: Vec<_> = index.chunks.iter().map(chunk).collect();
        let stored = index.ranges();
        let is_own = |chunk: &&Arc<Chunk>| {
            let own = &chunk.tally.numbers;
            chunk.place().is_none() && stored.iter().all(|it| it.end <= own.start || own.end <= it.start)
        };
        chunks.extend(self.chunks.iter().filter(is_own).cloned());
        chunks.sort_by_key(|chunk| chunk.tally.numbers.start);
        let (shot, header) = (Arc::clone(&self.shot), Arc::clone(&self.header));
        Ok(Some(Self { shot, header, chunks, disk: Some(disk), faults: index.faults() }))
    }
}
