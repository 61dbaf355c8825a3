//! Reads the values of flags: counts, ranges and names of files.

use std::ops::Range;
use std::path::{Path, PathBuf};

use indicatif::HumanCount;
use manyworlds::text::is_store;

/// Numbers stay below this, which is where JSON readers start to round them.
const MOST_WORLDS: u64 = 1 << 53;

pub fn store_path(text: &str) -> Result<PathBuf, String> {
    is_store(Path::new(text))
        .then(|| text.into())
        .ok_or_else(|| "a store's name ends in .worlds; `export` writes other formats".into())
}

/// A whole number, perhaps with its thousands marked, as the messages here print them.
fn number(text: &str) -> Result<u64, String> {
    let mut groups = text.trim().split([',', '_']);
    let digits =
        groups.next().into_iter().chain(groups.map(|group| if group.len() == 3 { group } else { "?" }));
    let number = digits.collect::<String>().parse().map_err(|_| format!("`{text}` is not a whole number"))?;
    (number <= MOST_WORLDS)
        .then_some(number)
        .ok_or_else(|| format!("the most is {}", HumanCount(MOST_WORLDS)))
}

pub fn count(text: &str) -> Result<u64, String> {
    Some(number(text)?).filter(|&count| count > 0).ok_or_else(|| "the least is 1".into())
}

pub fn range(text: &str) -> Result<Range<u64>, String> {
    let (first, end) = text.split_once("..").ok_or("write it as A..B, such as 1000..2000")?;
    let range = number(first)?..number(end)?;
    if range.is_empty() { Err("it is empty: B is one more than the last world".into()) } else { Ok(range) }
}
