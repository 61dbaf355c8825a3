//! One world's motion.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use manyworlds_shot::Time;
use manyworlds_worlds::export::{ExportOptions, ExportSource, export};
use manyworlds_worlds::{Motion, Recipe, Worlds};

use crate::{Error, Result};

/// The motion of one chosen world. A clone is cheap.
///
/// ```
/// let shot: manyworlds::Shot = "duration = 2\nbody = [{ name = 'ball', sphere = 0.1 }]".parse()?;
/// let take = shot.simulate()?;
/// let [_, y, _] = take.state("ball", 1.0)?.position;
/// assert!((y + 9.81 / 2.0).abs() < 1e-9);
/// # let folder = tempfile::tempdir().unwrap();
/// # let folder = folder.path();
///
/// for warning in take.export(folder.join("fall.glb"))? {
///     eprintln!("{warning}");
/// }
/// # Ok::<(), manyworlds::Error>(())
/// ```
#[derive(Clone)]
pub struct Take {
    shot: Arc<manyworlds_shot::Shot>,
    origin: Origin,
    motion: Motion,
}

#[derive(Clone)]
enum Origin {
    Recipe(Recipe),
    Stored(Worlds, u64),
}

/// A body at one moment, as in an exported CSV file.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct State {
    /// Of the body's origin as modelled, in metres.
    pub position: [f64; 3],
    /// A unit quaternion: x, y, z, w.
    pub rotation: [f64; 4],
    /// Of its centre of mass, in metres a second.
    pub velocity: [f64; 3],
    /// About the world's axes, in degrees a second.
    pub spin: [f64; 3],
}

impl Take {
    pub(crate) fn simulated(shot: &Arc<manyworlds_shot::Shot>, recipe: Recipe) -> Result<Self> {
        let motion = Motion::simulate(shot, &recipe).map_err(Error::new)?;
        Ok(Self { shot: shot.clone(), origin: Origin::Recipe(recipe), motion })
    }

    pub(crate) fn stored(worlds: &Worlds, world: u64) -> Result<Self> {
        let motion = worlds.motion(world).map_err(Error::new)?;
        Ok(Self { shot: worlds.shot().clone(), origin: Origin::Stored(worlds.clone(), world), motion })
    }

    /// The state of a body at any time from 0 to the shot's end, in seconds on screen, between frames too.
    pub fn state(&self, body: &str, time: f64) -> Result<State> {
        let time = self.shot.time(Time::Seconds(time)).map_err(Error::new)?;
        let state = self.motion.state(self.shot.body(body).map_err(Error::new)?, time);
        Ok(State {
            position: state.position.into(),
            rotation: state.rotation.coords.into(),
            velocity: state.velocity.into(),
            spin: state.spin.map(f64::to_degrees).into(),
        })
    }

    /// Writes the motion, whole or not at all, and returns any warnings. The extension picks the format:
    /// `.glb`, `.gltf`, `.usda`, `.bvh`, `.csv` or `.worlds`. A take that it replaces is kept beside it.
    pub fn export(&self, path: impl AsRef<Path>) -> Result<Vec<String>> {
        let (subject, inputs): (_, Vec<PathBuf>) = match &self.origin {
            Origin::Recipe(recipe) => (ExportSource::Recipe(&self.shot, recipe), Vec::new()),
            Origin::Stored(worlds, world) => {
                (ExportSource::Stored(worlds, *world), Vec::from_iter(worlds.path().map(PathBuf::from)))
            }
        };
        let warnings = export(path.as_ref(), subject, &ExportOptions { inputs, ..ExportOptions::default() });
        Ok(warnings.map_err(Error::new)?.iter().map(ToString::to_string).collect())
    }
}

impl fmt::Debug for Take {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Take").field("shot", &self.shot.source.name).finish_non_exhaustive()
    }
}
