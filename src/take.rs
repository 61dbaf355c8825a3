//! One world's motion.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use manyworlds_worlds::export::{ExportOptions, Subject, export};
use manyworlds_worlds::{Motion, Recipe};

use crate::{Error, Result, Worlds};

/// The motion of one chosen world. A clone is cheap.
#[derive(Clone)]
pub struct Take {
    shot: Arc<manyworlds_shot::Shot>,
    origin: Origin,
    motion: Motion,
}

#[derive(Clone)]
enum Origin {
    Recipe(Recipe),
    Set(Worlds, u64),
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

    pub(crate) fn new(worlds: Worlds, world: u64) -> Result<Self> {
        let motion = worlds.set.motion(world).map_err(Error::new)?;
        Ok(Self { shot: worlds.set.shot().clone(), origin: Origin::Set(worlds, world), motion })
    }

    /// The state of a body at any time from 0 to the shot's end, in seconds, between frames too.
    pub fn state(&self, body: &str, time: f64) -> Result<State> {
        if !(0.0..=self.shot.end_time() + 1e-9).contains(&time) {
            return Err(Error::new(format!(
                "the time {time} s is outside the shot's {} s",
                self.shot.duration
            )));
        }
        let state = self.motion.state(self.shot.body(body).map_err(Error::new)?, time);
        Ok(State {
            position: state.position.into(),
            rotation: state.rotation.coords.into(),
            velocity: state.velocity.into(),
            spin: state.spin.map(f64::to_degrees).into(),
        })
    }

    /// Writes the motion, whole or not at all, and returns any warnings. The extension picks the format:
    /// `.glb`, `.gltf`, `.usda`, `.csv` or `.worlds`.
    pub fn export(&self, path: impl AsRef<Path>) -> Result<Vec<String>> {
        let (subject, inputs): (_, Vec<PathBuf>) = match &self.origin {
            Origin::Recipe(recipe) => (Subject::Recipe(&self.shot, recipe), Vec::new()),
            Origin::Set(worlds, world) => {
                (Subject::Stored(&worlds.set, *world), Vec::from_iter(worlds.path.clone()))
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
