//! Sets of worlds' numbers, as ascending ranges that do not overlap.

use std::ops::Range;

/// The same numbers, ascending and with neighbouring ranges joined.
pub(crate) fn joined(ranges: impl Iterator<Item = Range<u64>>) -> Vec<Range<u64>> {
    let mut joined = Vec::new();
    ranges.for_each(|range| insert(&mut joined, range));
    joined
}

/// Adds numbers, joined to their neighbours.
pub(crate) fn insert(held: &mut Vec<Range<u64>>, new: Range<u64>) {
    let from = held.partition_point(|range| range.end < new.start);
    let to = held.partition_point(|range| range.start <= new.end);
    let whole = held[from..to].iter().fold(new, |all, it| all.start.min(it.start)..all.end.max(it.end));
    held.splice(from..to, [whole]);
}

/// The parts of `wanted` that are not held.
pub(crate) fn missing(held: &[Range<u64>], wanted: Range<u64>) -> Vec<Range<u64>> {
    let held = &held[held.partition_point(|range| range.end <= wanted.start)..];
    let starts = [0].into_iter().chain(held.iter().map(|range| range.end));
    let ends = held.iter().map(|range| range.start).chain([u64::MAX]);
    let gaps = starts.zip(ends).map(|(start, end)| start.max(wanted.start)..end.min(wanted.end));
    gaps.filter(|gap| !gap.is_empty()).collect()
}

/// As messages show them: `0 to 119, 200, 300 to 399`. A long list is cut short.
pub fn describe_ranges(ranges: &[Range<u64>]) -> String {
    const MOST: usize = 6;
    let describe = |range: &Range<u64>| match range.end - range.start {
        1 => range.start.to_string(),
        _ => format!("{} to {}", range.start, range.end - 1),
    };
    let shown: Vec<String> = ranges.iter().take(MOST).map(describe).collect();
    match ranges.len().saturating_sub(MOST) {
        0 => shown.join(", "),
        more => format!("{} and {more} more spans", shown.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_are_what_the_held_ranges_leave() {
        let held = joined([2..4, 4..6, 7..8, 20..30].into_iter());
        assert_eq!(describe_ranges(&held), "2 to 5, 7, 20 to 29");
        assert_eq!(missing(&held, 0..25), [0..2, 6..7, 8..20]);
        assert!(missing(&held, 3..6).is_empty());
    }

    #[test]
    fn a_range_that_fills_a_gap_joins_both_its_neighbours() {
        let mut held = Vec::new();
        [20..30, 2..4, 7..8, 4..7, 19..20].into_iter().for_each(|range| insert(&mut held, range));
        assert_eq!(held, [2..8, 19..30]);
    }
}
