//! Which worlds meet the criteria. It is the first answer to any change, and does nothing that can wait.

use manyworlds_shot::GoalKind;
use manyworlds_worlds::{Count, Selection};

use super::measure::{Brush, Ruler};

pub struct Tally {
    pub ruler: Ruler,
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

impl Tally {
    pub fn new(ruler: Ruler, brushes: &[Brush]) -> Self {
        let criteria: Vec<_> =
            ruler.goals.iter().filter(|goal| goal.kind != GoalKind::Key).cloned().collect();
        let found = ruler.worlds.find(&criteria);
        let counts =
            criteria.iter().zip(found.counts).map(|(goal, count)| (goal.kind, goal.index, count)).collect();
        let shown = brushes.iter().fold(found.matches.clone(), |kept, brush| {
            let (ids, values) = (kept.ids(), ruler.values(&kept, brush.measure));
            kept.filter(|id| ids.binary_search(&id).is_ok_and(|at| brush.holds(values[at])))
        });
        let stale = || "Another engine made these worlds. They are shown as they were stored".into();
        let failed = || format!("{} of these worlds failed, and are left out", ruler.worlds.failed());
        let caveat = ruler.worlds.damage().or((!ruler.worlds.replays()).then(stale)).or((ruler
            .worlds
            .failed()
            > 0)
        .then(failed));
        Self { caveat, total: ruler.worlds.count(), ruler, counts, matches: found.matches, shown }
    }

    pub fn count(&self, kind: GoalKind, index: usize) -> Option<Count> {
        self.counts.iter().find(|it| (it.0, it.1) == (kind, index)).map(|it| it.2)
    }
}
