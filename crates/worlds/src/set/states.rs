//! One body's states in many worlds at once, from their compressed paths.

use rayon::prelude::*;

use super::Worlds;
use crate::motion_source::MotionSource;
use crate::record::Record;
use crate::{Error, StateColumns};

impl Worlds {
    /// The number of every world, failed ones too, ascending.
    pub fn numbers(&self) -> Result<Vec<u64>, Error> {
        let of_chunk = |chunk: &std::sync::Arc<super::Chunk>| match chunk.sound(self.layout()) {
            Some(part) => Ok((0..part.offsets.len()).map(|row| part.id(row)).collect()),
            None => self.block(chunk).map(|_| Vec::new()),
        };
        Ok(self.chunks.par_iter().map(of_chunk).collect::<Result<Vec<Vec<u64>>, Error>>()?.concat())
    }

    /// For each of these worlds in turn, a row for each time. Those of a failed world are NaN.
    pub fn states(&self, worlds: &[u64], body: usize, times: &[f64]) -> Result<StateColumns, Error> {
        // A run of numbers from one chunk reads it once, even where the store is too large to keep in memory.
        let (mut runs, mut rest) = (Vec::new(), worlds);
        while let Some(&first) = rest.first() {
            let chunk = self.chunk_from(first).filter(|chunk| chunk.tally.numbers.contains(&first));
            let chunk = chunk.ok_or_else(|| self.lacks(first))?;
            let length = rest.iter().take_while(|id| chunk.tally.numbers.contains(id)).count();
            runs.push((chunk, &rest[..length]));
            rest = &rest[length..];
        }
        let parts = runs.into_par_iter().map(|(chunk, ids)| {
            let (block, mut states) =
                (self.block(chunk)?, StateColumns::with_capacity(ids.len() * times.len()));
            let (part, mut next) = (chunk.sound(self.layout()), 0);
            for &id in ids {
                let follows = block.rows().contains(&next) && block.id(next) == id;
                let row = if follows { Some(next) } else { part.and_then(|part| part.row(id)) };
                let row = row.ok_or_else(|| self.lacks(id))?;
                self.push_states(block.record(row, self.layout()), body, times, &mut states);
                next = row + 1;
            }
            Ok(states)
        });
        Ok(StateColumns::joined(&parts.collect::<Result<Vec<_>, Error>>()?))
    }

    fn push_states(&self, record: Record, body: usize, times: &[f64], states: &mut StateColumns) {
        match record.failure() {
            Some(_) => states.push_unknown(times.len()),
            None => {
                states.push_path(times, record.birth(&self.shot.scene, body), |it| record.state(body, it))
            }
        }
    }
}
