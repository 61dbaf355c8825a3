//! Which worlds meet the criteria. It is the first answer to any change, and does nothing that can wait.

use manyworlds_shot::GoalKind;
use manyworlds_worlds::{Count, Selection};

use super::statistic::{Brush, Measurer};

const STALE: &str = "Another engine made these worlds. They are shown as they were stored";

pub struct MatchTally {
    pub measurer: Measurer,
    /// For each want and avoid that is switched on: its kind, its table's index, and its count.
    pub counts: Vec<(GoalKind, usize, Count)>,
    /// The worlds that meet the criteria. Keys take no part: hardly any sampled world is within a millimetre of one.
    pub matches: Selection,
    /// The matches that the brushes keep.
    pub shown: Selection,
    pub total: u64,
    /// What the artist should know about the store.
    pub caveat: Option<String>,
}

impl MatchTally {
    pub fn new(measurer: Measurer, brushes: &[Brush]) -> Self {
        let criteria: Vec<_> = measurer.goals.iter().filter(|goal| goal.is_criterion()).cloned().collect();
        let found = measurer.worlds.find(&criteria);
        let counts =
            criteria.iter().zip(found.counts).map(|(goal, count)| (goal.kind, goal.index, count)).collect();
        let shown = brushes.iter().fold(found.matches.clone(), |kept, brush| {
            let (ids, values) = (kept.ids(), measurer.values(&kept, brush.measure));
            kept.filter(|id| ids.binary_search(&id).is_ok_and(|at| brush.holds(values[at])))
        });
        let caveat = measurer.worlds.damage().or_else(|| match measurer.worlds.failed() {
            _ if !measurer.worlds.replays() => Some(STALE.into()),
            0 => None,
            failed => Some(format!("{failed} of these worlds failed, and are left out")),
        });
        Self { caveat, total: measurer.worlds.count(), measurer, counts, matches: found.matches, shown }
    }
}
