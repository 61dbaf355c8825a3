//! Amounts and names as manyworlds writes them, for a front that words reports of its own.

use std::path::Path;

use indicatif::HumanCount;
pub use manyworlds_shot::length;
pub use manyworlds_worlds::describe_ranges;

/// `1 world`, `12,480 worlds`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count), if count == 1 { "" } else { "s" })
}

/// Whether a file's name ends in `.worlds`.
pub fn is_store(path: &Path) -> bool {
    has_extension(path, "worlds")
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}
