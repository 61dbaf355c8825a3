//! A set of worlds to browse.

use std::fmt;
use std::path::Path;

use crate::{Diagnostic, Error, Result, Shot, Take};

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
        Ok(Self(manyworlds_worlds::Worlds::open(path.as_ref())?))
    }

    /// Some takes of one shot, numbered from 0, to save together or to refine.
    pub fn of_takes(takes: &[&Take]) -> Result<Self> {
        let shot = &takes.first().ok_or_else(|| Error::request("there is no take"))?.shot.inner;
        if takes.iter().any(|take| take.shot.inner.motion_key != shot.motion_key) {
            return Err(Error::request("the takes are of different shots, and a set holds worlds of one"));
        }
        let is_lost = |take: &&Take| take.stored.as_ref().is_some_and(|(worlds, _)| !worlds.replays());
        Ok(Self(match takes {
            [Take { stored: Some((worlds, world)), .. }] => worlds.take(*world)?,
            _ if takes.iter().any(is_lost) => {
                return Err(Error::request("a take of another version of the engine can only be kept alone"));
            }
            _ => {
                let motions = Vec::from_iter(takes.iter().map(|take| (&take.recipe, &take.motion)));
                manyworlds_worlds::Worlds::of_motions(shot, &motions)?
            }
        }))
    }

    /// The store that they were opened from.
    pub fn path(&self) -> Option<&Path> {
        self.0.path()
    }

    /// Writes a store that holds the worlds, the shot and its meshes, whole or not at all. It is an error if the file
    /// is there already, and holds sampled worlds that these lack. A take that it replaces is kept beside it, and
    /// the warning that is returned says where.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<Diagnostic>> {
        Ok(Diagnostic::of_files(self.0.save(path.as_ref())?.as_slice()))
    }

    /// The shot that they are worlds of.
    pub fn shot(&self) -> Shot {
        let inner = self.0.shot().clone();
        Shot { file: if self.0.path().is_some() { self.name() } else { inner.source.name.clone() }, inner }
    }

    /// How many worlds there are.
    pub fn count(&self) -> u64 {
        self.0.count()
    }

    /// The number of the only world. It is an error if there are more, or none.
    pub fn only(&self) -> Result<u64> {
        Ok(self.0.only()?)
    }

    /// The motion of one world.
    pub fn take(&self, world: u64) -> Result<Take> {
        let (motion, recipe) = (self.0.motion(world)?, self.0.recipe(world)?);
        Ok(Take { shot: self.shot(), recipe, motion, stored: Some((self.0.clone(), world)) })
    }

    /// Whether this version of the engine made the worlds. If not, they are judged and exported as they were stored.
    pub fn replays(&self) -> bool {
        self.0.replays()
    }

    /// A warning, if part of the store could not be read. Damage comes to light as worlds are read, so ask last.
    pub fn damage(&self) -> Option<Diagnostic> {
        self.0.damage().map(|damage| Diagnostic::about(self.name(), damage))
    }

    /// What messages call them.
    pub(crate) fn name(&self) -> String {
        self.0.path().map_or("the set".into(), |path| path.display().to_string())
    }
}

impl fmt::Debug for Worlds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Worlds").field("shot", &self.shot()).field("count", &self.count()).finish()
    }
}
