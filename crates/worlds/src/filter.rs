//! Which worlds a run keeps.

use manyworlds_shot::Shot;

use crate::judge::JudgeKey;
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

    /// Its criteria, each with whether it is an avoid.
    fn keys(&self, shot: &Shot) -> Result<Vec<(JudgeKey, bool)>, Error> {
        Ok(self.judges(shot)?.iter().map(|judge| (judge.key(), judge.is_avoid())).collect())
    }

    /// Whether the two have the same criteria in any order, each in its own shot.
    pub(crate) fn keeps_same(&self, shot: &Shot, other: &Self, other_shot: &Shot) -> Result<bool, Error> {
        let (own, mut others) = (self.keys(shot)?, other.keys(other_shot)?);
        let is_matched = |key| others.iter().position(|it| it == key).map(|at| others.remove(at)).is_some();
        Ok(own.iter().all(is_matched) && others.is_empty())
    }
}
