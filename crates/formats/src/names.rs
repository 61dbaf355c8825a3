//! Comparing names, and making them unique.
//!
//! An accented letter can be one character or two, and macOS saves it as two. Names are compared as if it were
//! one, but are kept as they were written: other programs know them that way, and worlds are drawn by them.

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

/// The one spelling of all that are the same name.
pub fn composed(name: &str) -> String {
    name.nfc().collect()
}

pub fn same_name(a: &str, b: &str) -> bool {
    a == b || !(a.is_ascii() && b.is_ascii()) && a.nfc().eq(b.nfc())
}

/// The place of a name among others. One that is spelled exactly as it is comes first.
pub fn find_name<'a>(mut names: impl Iterator<Item = &'a String> + Clone, name: &str) -> Option<usize> {
    names.clone().position(|it| it == name).or_else(|| names.position(|it| same_name(it, name)))
}

/// The names that are taken.
pub(crate) struct UniqueNames {
    separator: char,
    /// Each name, and the last number that was tried after it.
    taken: FxHashMap<String, usize>,
}

impl UniqueNames {
    pub fn new(separator: char) -> Self {
        Self { separator, taken: FxHashMap::default() }
    }

    /// Takes a name if it is free, and says whether it was.
    fn claim(&mut self, name: &str) -> bool {
        !self.taken.contains_key(name) && self.taken.insert(name.into(), 0).is_none()
    }

    /// Gives out many names at once. Each comes with whether it may stay as it is, and the first such to want
    /// a name gets it, whatever is made up for the others.
    pub fn assign(&mut self, wanted: impl Iterator<Item = (bool, String)>) -> Vec<String> {
        let claimed: Vec<_> = wanted.map(|(stays, name)| (stays && self.claim(&name), name)).collect();
        claimed.into_iter().map(|(has_it, name)| if has_it { name } else { self.unique(&name) }).collect()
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

/// Whether a name fits a pattern, in which `*` stands for any part of it.
pub fn fits_name(pattern: &str, name: &str) -> bool {
    fn glob(pattern: &str, name: &str) -> bool {
        let Some((first, others)) = pattern.split_once('*') else { return pattern == name };
        let (middle, last) = others.rsplit_once('*').unwrap_or(("", others));
        let inner = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
        let find = |rest| middle.split('*').try_fold(rest, |rest: &str, part| Some(rest.split_once(part)?.1));
        inner.and_then(find).is_some()
    }
    glob(pattern, name)
        || !(pattern.is_ascii() && name.is_ascii()) && glob(&composed(pattern), &composed(name))
}
