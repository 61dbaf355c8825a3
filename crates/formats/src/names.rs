//! Making names unique.

use rustc_hash::FxHashMap;

/// The names that are taken.
pub(crate) struct Names {
    separator: char,
    /// For each, the last number that was tried after it.
    taken: FxHashMap<String, usize>,
}

impl Names {
    pub fn new(separator: char) -> Self {
        Self { separator, taken: FxHashMap::default() }
    }

    /// Takes a name if it is free, and says whether it was.
    pub fn claim(&mut self, name: &str) -> bool {
        !self.taken.contains_key(name) && self.taken.insert(name.into(), 0).is_none()
    }

    /// Takes `wanted`, or failing that `wanted.001`, and so on.
    pub fn unique(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while !self.claim(&name) {
            let number = self.taken.entry(wanted.into()).or_default();
            *number += 1;
            name = format!("{wanted}{}{number:03}", self.separator);
        }
        name
    }
}
