//! A set of worlds to browse.

use std::fmt;
use std::path::{Path, PathBuf};

use manyworlds_shot::{Goal, GoalKind};

use crate::{Error, Result, Shot, Take};

/// Worlds of one shot, known by their numbers: freshly sampled, or in a `.worlds` store. A clone is cheap.
#[derive(Clone)]
pub struct Worlds {
    pub(crate) set: manyworlds_worlds::Worlds,
    /// The store that it was read from, which no export may overwrite.
    pub(crate) path: Option<PathBuf>,
}

impl Worlds {
    /// Opens a store. Its worlds are read as they are needed.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Ok(Self { set: manyworlds_worlds::Worlds::open(path).map_err(Error::new)?, path: Some(path.into()) })
    }

    /// Writes a store that holds the worlds, the shot and its meshes, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.set.save(path.as_ref()).map_err(Error::new)
    }

    /// The shot that they are worlds of.
    pub fn shot(&self) -> Shot {
        Shot(self.set.shot().clone())
    }

    /// How many worlds there are.
    pub fn count(&self) -> u64 {
        self.set.count()
    }

    /// The numbers of the worlds that meet the shot's wants and avoids, ascending. Its keys do not filter: they
    /// are for [`Shot::solve`]. It is an error if part of the store is damaged, since the answer would be short.
    pub fn find(&self) -> Result<Vec<u64>> {
        let criteria = self.set.shot().goals.iter().filter(|goal| goal.kind != GoalKind::Key);
        self.meeting(&Vec::from_iter(criteria.cloned()))
    }

    /// The same for other criteria: the text of `[[want]]` and `[[avoid]]` tables.
    pub fn find_by(&self, criteria: &str) -> Result<Vec<u64>> {
        let goals = self.set.shot().parse_goals("criteria", criteria).map_err(Error::new)?;
        if goals.iter().any(|goal| goal.kind == GoalKind::Key) {
            return Err(Error::new(
                "a [[key]] does not filter\nhelp: write it as a [[want]], or solve for it",
            ));
        }
        self.meeting(&goals)
    }

    /// The motion of one world.
    pub fn take(&self, world: u64) -> Result<Take> {
        Take::new(self.clone(), world)
    }

    fn meeting(&self, goals: &[Goal]) -> Result<Vec<u64>> {
        let found = self.set.find(goals).matches.ids();
        self.set.damage().map_or(Ok(found), |damage| Err(Error::new(damage)))
    }
}

impl fmt::Debug for Worlds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Worlds").field("shot", &self.shot()).field("count", &self.count()).finish()
    }
}
