//! Things sorted by where they stand on the floor, so that what is under one of 10,000 is quickly found.

use std::collections::{BTreeSet, HashMap};

use crate::view::Bounds;

/// A thing that covers more columns than this is not sorted into them.
const MOST_COLUMNS: f64 = 256.0;

pub struct Columns<T> {
    /// In metres.
    width: f64,
    things: Vec<T>,
    columns: HashMap<[i64; 2], Vec<usize>>,
    wide: Vec<usize>,
}

impl<T> Columns<T> {
    /// Columns are best about as wide as most things.
    pub fn new(width: f64) -> Self {
        Self { width, things: Vec::new(), columns: HashMap::new(), wide: Vec::new() }
    }

    fn covered(&self, bounds: &Bounds) -> Option<impl Iterator<Item = [i64; 2]> + use<T>> {
        let [min, max] = [bounds.min, bounds.max].map(|it| (it.coords.xz() / self.width).map(f64::floor));
        let row = move |x| (min.y as i64..=max.y as i64).map(move |z| [x, z]);
        ((max - min).add_scalar(1.0).product() <= MOST_COLUMNS)
            .then(|| (min.x as i64..=max.x as i64).flat_map(row))
    }

    pub fn add(&mut self, bounds: Bounds, thing: T) {
        let index = self.things.len();
        self.things.push(thing);
        match self.covered(&bounds) {
            Some(columns) => columns.for_each(|column| self.columns.entry(column).or_default().push(index)),
            None => self.wide.push(index),
        }
    }

    /// All that are above or below a box, and some others, in the order in which they were added.
    pub fn near(&self, bounds: &Bounds) -> impl Iterator<Item = &T> + use<'_, T> {
        let found: BTreeSet<usize> = match self.covered(bounds) {
            Some(columns) => {
                columns.filter_map(|it| self.columns.get(&it)).flatten().chain(&self.wide).copied().collect()
            }
            None => (0..self.things.len()).collect(),
        };
        found.into_iter().map(|index| &self.things[index])
    }
}
