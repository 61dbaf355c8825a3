//! Which worlds meet the criteria. It is the first answer to any change, and does nothing that can wait.

use manyworlds_shot::GoalKind;
use manyworlds_worlds::{Count, Selection};

use super::statistic::{Brush, Measurer};

pub struct MatchTally {
    pub measurer: Measurer,
    /// For each want and avoid that is switched on: its kind, its table's index, and its count.
    pub counts: Vec<(GoalKind, usize, Count)>,
    /// Those that meet the criteria. Keys take no part: hardly any sampled world is within a millimetre of one.
    pub matches: Selection,
    /// Those of the matches that the brushes keep.
    pub shown: Selection,
    pub total: u64,
    /// What the artist should know about the store.
    pub caveat: Option<String>,
}

impl MatchTally {
    pub fn new(measurer: Measurer, brushes: &[Brush]) -> Self {
        let criteria: Vec<_> =
            measurer.goals.iter().filter(|goal| goal.kind != GoalKind::Key).cloned().collect();
        let found = measurer.worlds.find(&criteria);
        let counts =
            criteria.iter().zip(found.counts).map(|(goal, count)| (goal.kind, goal.index, count)).collect();
        let shown = brushes.iter().fold(found.matches.clone(), |kept, brush| {
            let (ids, values) = (kept.ids(), measurer.values(&kept, brush.measure));
            kept.filter(|id| ids.binary_search(&id).is_ok_and(|at| brush.holds(values[at])))
        });
        let stale = || "Another engine made these worlds. They are shown as they were stored".into();
        let failed = || format!("{} of these worlds failed, and are left out", measurer.worlds.failed());
        let caveat = measurer.worlds.damage().or((!measurer.worlds.replays()).then(stale)).or((measurer
            .worlds
            .failed()
            > 0)
        .then(failed));
        Self { caveat, total: measurer.worlds.count(), measurer, counts, matches: found.matches, shown }
    }

    pub fn count(&self, kind: GoalKind, index: usize) -> Option<Count> {
        self.counts.iter().find(|it| (it.0, it.1) == (kind, index)).map(|it| it.2)
    }
}
