//! Which worlds a run keeps.

use manyworlds_shot::Shot;

use crate::{Error, Judge};

/// Which worlds are kept.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum WorldFilter {
    #[default]
    All,
    /// Those that meet the shot's wants and avoids.
    Shot,
    /// Those that meet the wants and avoids of a criteria file with this text.
    Criteria(String),
}

impl WorldFilter {
    pub(crate) fn judges(&self, shot: &Shot) -> Result<Vec<Judge>, Error> {
        let goals = match self {
            Self::All => Vec::new(),
            Self::Shot => shot.goals.clone(),
            Self::Criteria(text) => shot.parse_goals("the store's criteria", text)?,
        };
        let criteria = goals.iter().filter(|goal| goal.is_criterion());
        Ok(criteria.map(|goal| Judge::new(shot, goal)).collect())
    }

    /// The same for filters that keep the same worlds.
    pub(crate) fn keys(&self, shot: &Shot) -> Result<Vec<(u64, bool)>, Error> {
        let mut keys: Vec<_> =
            self.judges(shot)?.iter().map(|judge| (judge.key(), judge.is_avoid())).collect();
        keys.sort_unstable();
        Ok(keys)
    }
}
