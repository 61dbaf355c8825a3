//! The crate's front, ahead of its parts. Every item here keeps its name and signature.
#![allow(unused_variables, dead_code)]

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use manyworlds_physics::Parameter;
use manyworlds_shot::{Goal, Shot};
use manyworlds_worlds::{Motion, Recipe, Verdict};
use nalgebra::{UnitQuaternion, Vector3};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the shot has no goals: add a [[key]], a [[want]] or an [[avoid]]")]
    NoGoals,
    #[error("\"{0}\" is not simulated at that time, so nothing can steer it")]
    NotSimulated(String),
    #[error(transparent)]
    Worlds(#[from] manyworlds_worlds::Error),
}

/// What to search for, and for how long. The default finds one solution with seed 0, on every core.
#[derive(Clone, Debug)]
pub struct Options {
    pub seed: u64,
    /// The result is a function of the seed unless this, or cancelling, stops the search first.
    pub time_limit: Option<Duration>,
    /// Unlike the time limit, this stops the search at the same world on every machine.
    pub simulation_limit: Option<u64>,
    /// 0 is one for each core.
    pub threads: usize,
    /// How many solutions that look different.
    pub count: usize,
    /// A world to start from, and to stay close to.
    pub like: Option<Take>,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 0, time_limit: None, simulation_limit: Some(500_000), threads: 0, count: 1, like: None }
    }
}

/// A chosen world. Its shot may be an earlier version of the one that is solved: bodies go by name.
#[derive(Clone, Debug)]
pub struct Take {
    pub shot: Arc<Shot>,
    pub recipe: Recipe,
    pub motion: Motion,
}

/// How a search stands.
#[derive(Clone, Debug)]
pub struct Progress {
    pub simulations: u64,
    pub elapsed: Duration,
    /// How many solutions it has.
    pub found: usize,
    /// How far the best world so far is from meeting the goals, in metres.
    pub miss: f64,
    /// The best world, when it has changed since the last report.
    pub best: Option<Recipe>,
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It found as many solutions as were asked for.
    Solved,
    /// Further solutions all look like those that it has.
    NoOthers,
    /// Nothing that may vary has any effect.
    NothingVaries,
    OutOfTime,
    OutOfSimulations,
    Cancelled,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    /// At least one. Either all meet the goals, or the only one is the closest world that was found.
    pub solutions: Vec<Solution>,
    pub ending: Ending,
    /// Every run counts as one: a whole world, a branch, or a pass of derivatives.
    pub simulations: u64,
    pub elapsed: Duration,
}

/// A world, as a fresh simulation of its recipe shows it.
#[derive(Clone, Debug)]
pub struct Solution {
    pub recipe: Recipe,
    /// `motion.usage()` is how much of the limits it uses.
    pub motion: Motion,
    /// Whether it meets every goal.
    pub met: bool,
    /// One for each enabled goal.
    pub goals: Vec<Standing>,
    /// The limits that hold it back from the goals that it misses, the tightest first.
    pub pressed: Vec<Pressed>,
    /// With a take, how far each body that differs from it strays.
    pub strays: Vec<Stray>,
}

/// How a world stands to one goal.
#[derive(Clone, Debug)]
pub struct Standing {
    pub label: String,
    pub verdict: Verdict,
    /// The verdict in a few words.
    pub description: String,
}

/// A limit that a world has reached, and would have to pass to come closer.
#[derive(Clone, Debug)]
pub struct Pressed {
    pub parameter: Parameter,
    /// Such as `die.velocity.x`, or `impact.bounce` for all impacts together.
    pub name: String,
    /// The limit in the units of the screen, such as `+0.5 m/s`.
    pub limit: String,
}

/// How far a body is from where a take has it.
#[derive(Clone, Copy, Debug)]
pub struct Stray {
    pub body: usize,
    /// The greatest distance at any frame, in metres.
    pub distance: f64,
    /// The first frame that differs.
    pub from_frame: usize,
}

/// Searches and steers until the shot's enabled goals are met. `progress` is called on this thread, up to 20
/// times a second. Once `cancel` is set it returns the best so far within a few simulations.
pub fn solve(
    shot: &Arc<Shot>,
    options: &Options,
    cancel: &AtomicBool,
    progress: &mut dyn FnMut(&Progress),
) -> Result<Outcome, Error> {
    todo!()
}

/// Where a dragged body should be. What is left out is free.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// Of the body's origin; met within 1 mm.
    pub position: Option<Vector3<f64>>,
    /// Met within 1°.
    pub rotation: Option<UnitQuaternion<f64>>,
}

/// What is left between a dragged body and its target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gap {
    /// In metres.
    pub distance: f64,
    /// In radians.
    pub angle: f64,
    /// Whether the target is met, with every pin held.
    pub met: bool,
    /// Whether small changes have stopped helping, so that it is time for [`Drag::search`].
    pub stuck: bool,
}

/// One grab of one body at one moment. It is `Send`: keep it on a worker thread.
pub struct Drag {}

impl Drag {
    /// Grabs a body of any world. Those of `pins` that are enabled and that the world meets stay met; pass the
    /// shot's other keys.
    pub fn begin(
        shot: Arc<Shot>,
        world: &Recipe,
        body: usize,
        time: f64,
        pins: &[Goal],
    ) -> Result<Self, Error> {
        todo!()
    }

    pub fn set_target(&mut self, target: Pose) {
        todo!()
    }

    /// Works toward the target for about this long at most. Call it again while the gap is not met.
    pub fn update(&mut self, budget: Duration) -> Gap {
        todo!()
    }

    /// Searches further afield, until the target is met, `limit` has passed or `cancel` is set. The motion may
    /// change more than with `update`. `improved` is called on this thread when the world has come closer.
    pub fn search(&mut self, limit: Duration, cancel: &AtomicBool, improved: &mut dyn FnMut(&Self)) -> Gap {
        todo!()
    }

    pub fn gap(&self) -> Gap {
        todo!()
    }

    /// The best world so far. `Motion::simulate` plays it.
    pub fn recipe(&self) -> Recipe {
        todo!()
    }
}
