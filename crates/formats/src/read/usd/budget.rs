//! Bounds on the work of reading one stage. References multiply what they refer to, so a small file can ask for much.

use std::cell::Cell;

use crate::error::{Faulty, within_limit};

/// Enough for the points, normals, colours and UVs of the largest scene.
const MOST_VALUES: usize = 30 * crate::MAX_TRIANGLES;

/// Prims, each counted once for every reference, variant and layer that it is composed from.
const MOST_SITES: usize = 10_000_000;

const MOST_KEYS: usize = 5_000_000;

#[derive(Default)]
pub struct ReadBudget {
    values: Cell<usize>,
    sites: Cell<usize>,
    keys: Cell<usize>,
}

impl ReadBudget {
    pub fn spend_values(&self, count: usize) -> Faulty<()> {
        spend(&self.values, count, MOST_VALUES, "values, counting each use")
    }

    pub fn spend_sites(&self, count: usize) -> Faulty<()> {
        spend(&self.sites, count, MOST_SITES, "prims, counting each reference, variant and layer of each")
    }

    pub fn spend_keys(&self, count: usize) -> Faulty<()> {
        spend(&self.keys, count, MOST_KEYS, "keyframes, of all prims together")
    }
}

fn spend(spent: &Cell<usize>, count: usize, limit: usize, what: &'static str) -> Faulty<()> {
    spent.set(spent.get().saturating_add(count));
    within_limit(spent.get(), limit, what)
}
