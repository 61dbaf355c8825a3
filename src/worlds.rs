//! A set of worlds to browse.

use std::fmt;
use std::path::Path;

use manyworlds_shot::{Goal, GoalKind};

use crate::{Error, Result, Shot, Take};

/// Worlds of one shot, known by their numbers: freshly sampled, or in a `.worlds` store. A clone is cheap.
///
/// ```
/// use manyworlds::{Shot, Worlds};
///
/// let shot: Shot = r#"
///     duration = 1
///     body = [{ name = "ball", sphere = 0.1, vary = { velocity = 1 } }]
/// "#
/// .parse()?;
/// # let folder = tempfile::tempdir().unwrap();
/// # let store = folder.path().join("ball.worlds");
/// shot.sample(100, 0)?.save(&store)?;
///
/// let worlds = Worlds::open(&store)?;
/// let to_the_right = worlds.find_by(r#"
///     [[want]]
///     body = "ball"
///     at = "end"
///     inside = { min = [0.5, -9, -9], max = [9, 9, 9] }
/// "#)?;
/// for world in to_the_right {
///     assert!(worlds.take(world)?.state("ball", 1.0)?.position[0] > 0.499);
/// }
/// # Ok::<(), manyworlds::Error>(())
/// ```
#[derive(Clone)]
pub struct Worlds(pub(crate) manyworlds_worlds::Worlds);

impl Worlds {
    /// Opens a store. Its worlds are read as they are needed.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        manyworlds_worlds::Worlds::open(path.as_ref()).map(Self).map_err(Error::new)
    }

    /// Writes a store that holds the worlds, the shot and its meshes, whole or not at all. It is an error if the file
    /// is there already, and holds sampled worlds that these lack. A take that it replaces is kept beside it, and
    /// the warning that is returned says where.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<String>> {
        Ok(self.0.save(path.as_ref()).map_err(Error::new)?.iter().map(ToString::to_string).collect())
    }

    /// The shot that they are worlds of.
    pub fn shot(&self) -> Shot {
        Shot(self.0.shot().clone())
    }

    /// How many worlds there are.
    pub fn count(&self) -> u64 {
        self.0.count()
    }

    /// The numbers of the worlds that meet the shot's wants and avoids, ascending. Its keys do not filter: they
    /// are for [`Shot::solve`]. It is an error if part of the store is damaged, since the answer would be short.
    pub fn find(&self) -> Result<Vec<u64>> {
        let criteria = self.0.shot().goals.iter().filter(|goal| goal.is_criterion());
        self.meeting(&Vec::from_iter(criteria.cloned()))
    }

    /// The same for other criteria: the text of `[[want]]` and `[[avoid]]` tables.
    pub fn find_by(&self, criteria: &str) -> Result<Vec<u64>> {
        let goals = self.0.shot().parse_goals("criteria", criteria).map_err(Error::new)?;
        if goals.iter().any(|goal| goal.kind == GoalKind::Key) {
            return Err(Error::new(
                "a [[key]] does not filter\nhelp: write it as a [[want]], or solve for it",
            ));
        }
        self.meeting(&goals)
    }

    /// The motion of one world.
    pub fn take(&self, world: u64) -> Result<Take> {
        Take::stored(&self.0, world)
    }

    fn meeting(&self, goals: &[Goal]) -> Result<Vec<u64>> {
        let found = self.0.find(goals).matches.ids();
        self.0.damage().map_or(Ok(found), |damage| Err(Error::new(damage)))
    }
}

impl fmt::Debug for Worlds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Worlds").field("shot", &self.shot()).field("count", &self.count()).finish()
    }
}
