//! One world's motion.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use manyworlds_physics::{Simulation, Stats};
use manyworlds_worlds::{Motion, Playable, Recipe, Worlds};

use crate::{Monitor, Progress, Result, Shot, Time};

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
    pub(crate) shot: Shot,
    pub(crate) recipe: Recipe,
    pub(crate) motion: Motion,
    /// The set that it was taken from, and its number there.
    pub(crate) stored: Option<(Worlds, u64)>,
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
    /// Whether it has been born. A body whose place is taken is born later than the shot says.
    pub visible: bool,
}

/// How [`Shot::simulate_with`] runs. None of it changes the motion.
#[derive(Clone, Debug, Default)]
pub struct SimulateOptions {
    /// How many threads a large heap may use. 0 is one for each core.
    pub threads: usize,
    /// Whether to time the engine's stages for [`Take::stats`].
    pub times_stages: bool,
    /// It hears how far a long run has come, and can cancel it.
    pub monitor: Monitor,
}

impl Shot {
    /// Plays the shot as written, with nothing varied.
    pub fn simulate(&self) -> Result<Take> {
        self.simulate_with(&SimulateOptions::default())
    }

    /// The same, with options.
    pub fn simulate_with(&self, options: &SimulateOptions) -> Result<Take> {
        let SimulateOptions { threads, times_stages, ref monitor } = *options;
        let (shot, recipe) = (&self.inner, Recipe::as_written());
        let (clock, total) = (shot.clock(), shot.last_frame() as u64);
        let mut watch = |so_far: &Simulation| {
            monitor.report(Progress::Simulating {
                done: total.min(clock.frame_at(so_far.time()) as u64),
                total,
            });
            !monitor.is_cancelled()
        };
        let mut simulation = Simulation::new(&shot.scene);
        if times_stages {
            simulation.time_stages();
        }
        let motion = Motion::watched(shot, simulation, &recipe, threads, &mut watch)?;
        monitor.check()?;
        Ok(Take { shot: self.clone(), motion, recipe, stored: None })
    }
}

impl Take {
    /// The shot that it is a world of.
    pub fn shot(&self) -> &Shot {
        &self.shot
    }

    /// What the engine did to simulate it. `None` if its motion was read from a store.
    pub fn stats(&self) -> Option<&Stats> {
        self.motion.simulation().map(Simulation::stats)
    }

    /// The state of a body at any time from 0 to the shot's end, in seconds on screen, between frames too.
    pub fn state(&self, body: &str, time: f64) -> Result<State> {
        let states = self.states(body, &[Time::Seconds(time)])?;
        Ok(State {
            position: states.position[0],
            rotation: states.rotation[0],
            velocity: states.velocity[0],
            spin: states.spin[0],
            visible: states.visible[0],
        })
    }

    /// The paint on each body that has any in this world, by name: red, green and blue, in sRGB.
    pub fn paint(&self) -> BTreeMap<&str, [u8; 3]> {
        let painted = self.shot.inner.bodies.iter().zip(self.motion.paint(&self.shot.inner));
        painted.filter_map(|(body, color)| Some((body.name.as_str(), color?))).collect()
    }

    /// The file that it was read from.
    pub(crate) fn store(&self) -> Option<&Path> {
        self.stored.as_ref()?.0.path()
    }
}

impl fmt::Debug for Take {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Take").field("shot", &self.shot.inner.source.name).finish_non_exhaustive()
    }
}
