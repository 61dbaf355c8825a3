//! The crate's front, ahead of its parts. Every item here keeps its name and signature.
#![allow(unused_variables, dead_code)]

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use manyworlds_physics::{BodyState, Diverged, Impact, Recording, Touch};
use manyworlds_shot::{Goal, Shot};
use nalgebra::Vector3;

use crate::{Recipe, Scope, Usage};

/// Its message names the file, the cause and the way out.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A world whose numbers stopped being finite.
    #[error("the world failed: the motion of \"{body}\" is not finite at {time:.3} s")]
    Failed { body: String, time: f64 },
}

/// One world's motion, as export and playback see it. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Motion {}

/// Where a [`Motion`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fidelity {
    /// This engine has just simulated it.
    Simulated,
    /// A take's stored motion: exact at the shot's frames, and interpolated closely between them.
    Take,
    /// Compressed paths, since another engine made the world. Tell the user.
    Compressed,
}

impl Motion {
    /// Simulates a recipe to `shot.end_time()`.
    pub fn simulate(shot: &Shot, recipe: &Recipe) -> Result<Self, Error> {
        todo!()
    }

    /// Of any body, fixed ones too. Times are held to the span from 0 to `shot.end_time()`.
    pub fn state(&self, body: usize, time: f64) -> BodyState {
        todo!()
    }

    /// In order of time. Compressed paths keep none.
    pub fn impacts(&self) -> Option<&[Impact]> {
        todo!()
    }

    /// In order of their starts.
    pub fn touches(&self) -> &[Touch] {
        todo!()
    }

    pub fn fidelity(&self) -> Fidelity {
        todo!()
    }

    pub fn usage(&self) -> Usage {
        todo!()
    }

    /// Replaces `points` with the path of a body's origin, as x, y, z and time.
    pub fn polyline(&self, body: usize, points: &mut Vec<[f32; 4]>) {
        todo!()
    }
}

/// Says whether a motion meets one goal, exactly between frames. Make one for each goal, and keep it.
#[derive(Clone, Debug)]
pub struct Judge {}

/// How a motion stands to a goal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    pub met: bool,
    /// In metres, as `Goal::margin` weighs them: by how much the goal is met, or if negative, missed. For an
    /// avoid it is thus positive when the body stays clear. It is −∞ for a want whose window is yet to open.
    pub margin: f64,
    /// The body of the goal's list that decides it.
    pub body: usize,
    /// When the goal's conditions come closest to holding, or hold best.
    pub time: f64,
    pub crux: Crux,
}

/// What sets a verdict's margin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Crux {
    /// The weakest of the goal's conditions, by its index, with its margin in its own unit.
    Condition { index: usize, margin: f64 },
    /// The body never touches one that it must touch next, and passes this many metres from it.
    Apart { other: usize, clearance: f64 },
    /// The body's hits: how many it makes, or how many steps of their order.
    Hits(usize),
    /// The motion has not reached the goal's window.
    NotYet,
}

impl Judge {
    pub fn new(shot: &Shot, goal: &Goal) -> Self {
        todo!()
    }

    pub fn goal(&self) -> &Goal {
        todo!()
    }

    /// Of a recording that has run to the end of the goal's window. Much quicker than a verdict.
    pub fn meets(&self, recording: &Recording) -> bool {
        todo!()
    }

    /// Of what a recording holds up to `until`. Bodies that the goal does not name may be missing from it.
    pub fn verdict(&self, recording: &Recording, until: f64) -> Verdict {
        todo!()
    }

    /// Whether the goal is lost whatever follows `until`, given that it was not at `since` (0 will do).
    pub fn rules_out(&self, recording: &Recording, [since, until]: [f64; 2]) -> bool {
        todo!()
    }

    pub fn verdict_of(&self, motion: &Motion) -> Verdict {
        todo!()
    }

    /// A verdict in a few words: `inside misses by 3.20 mm at 1.250 s`.
    pub fn describe(&self, verdict: &Verdict) -> String {
        todo!()
    }
}

/// What the worlds of a set are, by number.
#[derive(Clone, Debug, PartialEq)]
pub enum Plan {
    /// World k is `Recipe::sampled(seed, k)`.
    Sampled { seed: u64 },
    /// World k is `parent.refined(scope, Sample { seed, number: k })`.
    Refined { parent: Recipe, scope: Scope, seed: u64 },
    /// World k is the k-th of these, and holds its motion at full precision.
    Takes(Vec<Recipe>),
}

/// Makes the worlds of a plan, on its own threads.
#[derive(Debug)]
pub struct Sampler {}

/// How far a run of sampling has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// How many worlds the run is to try: those asked for, less those already there.
    pub planned: u64,
    pub tried: u64,
    pub kept: u64,
    pub failed: u64,
}

impl Sampler {
    /// `threads` of 0 is one for each core.
    pub fn new(shot: Arc<Shot>, plan: Plan, threads: usize) -> Result<Self, Error> {
        todo!()
    }

    /// For a refinement whose worlds would all be the same, a message that says why and what to change.
    pub fn nothing_varies(&self) -> Option<String> {
        todo!()
    }

    /// The set of this plan with no worlds yet, in memory.
    pub fn empty(&self) -> Worlds {
        todo!()
    }

    /// Adds those of `numbers` that `worlds` lacks, until done or cancelled. `grown` is called on this thread
    /// up to 20 times a second: clone the set there and send it on. Make `worlds` with `empty`, or open it.
    pub fn grow(
        &self,
        worlds: &mut Worlds,
        numbers: Range<u64>,
        cancel: &AtomicBool,
        grown: &mut dyn FnMut(&Worlds, Progress),
    ) -> Result<Progress, Error> {
        todo!()
    }
}

/// A set of worlds, in a store or in memory. It never changes behind your back; a clone is cheap, is `Send` and
/// `Sync`, and shares its chunks and its cached answers with all that it grew from. Worlds are known by number.
#[derive(Clone, Debug)]
pub struct Worlds {}

/// Some of the worlds of a set.
#[derive(Clone, Debug)]
pub struct Selection {}

impl Selection {
    pub fn count(&self) -> u64 {
        todo!()
    }

    pub fn contains(&self, id: u64) -> bool {
        todo!()
    }

    /// Ascending.
    pub fn ids(&self) -> Vec<u64> {
        todo!()
    }

    pub fn and(&self, other: &Self) -> Self {
        todo!()
    }

    pub fn and_not(&self, other: &Self) -> Self {
        todo!()
    }
}

/// The worlds that meet a list of goals.
#[derive(Clone, Debug)]
pub struct Found {
    pub matches: Selection,
    /// One for each goal.
    pub counts: Vec<Count>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count {
    /// How many worlds meet this goal.
    pub alone: u64,
    /// How many meet it and all before it.
    pub left: u64,
}

/// A world that misses some goals.
#[derive(Clone, Debug)]
pub struct Miss {
    pub id: u64,
    /// The index of the goal that it misses by most.
    pub goal: usize,
    pub verdict: Verdict,
}

/// A figure to rank or colour worlds by.
#[derive(Clone, Debug)]
pub enum Metric {
    /// All that the bodies turn through, in radians. Most is best.
    Spin,
    /// How many impacts the bodies have. Most is best.
    Impacts,
    /// When the last body comes to rest for good; infinite if one never does. Least is best.
    Rest,
    /// The greatest height of a body's origin. Most is best.
    Height,
    /// From this point to the nearest body's origin at the end. Least is best.
    Distance(Vector3<f64>),
    /// The worst miss of these goals, as a verdict's margin with its sign turned. Least is best.
    Miss(Vec<Goal>),
    /// How far the bodies stray from those of this motion, in metres. Least is best.
    Like(Motion),
    /// [`Usage::typical`]. Least is best.
    Usage,
}

/// One world as it is stored, to look at without simulating. Cheap to make and to clone.
#[derive(Clone, Debug)]
pub struct World {}

impl World {
    /// A failed world has no motion: its bodies stay where they start.
    pub fn failure(&self) -> Option<Diverged> {
        todo!()
    }

    /// From its compressed path.
    pub fn state(&self, body: usize, time: f64) -> BodyState {
        todo!()
    }

    /// Replaces `points` with the path of a body's origin, as x, y, z and time.
    pub fn polyline(&self, body: usize, points: &mut Vec<[f32; 4]>) {
        todo!()
    }
}

impl Worlds {
    /// Reads a store's header and the heads of its chunks. The rest is read when it is needed.
    pub fn open(path: &Path) -> Result<Self, Error> {
        todo!()
    }

    /// Simulates each recipe and keeps its motion at full precision. A take is such a set of one.
    pub fn takes(shot: Arc<Shot>, recipes: Vec<Recipe>) -> Result<Self, Error> {
        todo!()
    }

    /// One world of this set as a set of one, numbered 0, with the motion that `motion` gives.
    pub fn take(&self, id: u64) -> Result<Self, Error> {
        todo!()
    }

    /// Writes the set as a store, whole or not at all.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        todo!()
    }

    pub fn shot(&self) -> &Arc<Shot> {
        todo!()
    }

    /// The same worlds under an edit of the shot that changes no motion; `None` if it does.
    pub fn with_shot(&self, shot: Arc<Shot>) -> Option<Self> {
        todo!()
    }

    pub fn plan(&self) -> &Plan {
        todo!()
    }

    /// Whether this engine made the worlds, so that their recipes replay. If not, ask before simulating one.
    pub fn replays(&self) -> bool {
        todo!()
    }

    /// Failed worlds included.
    pub fn count(&self) -> u64 {
        todo!()
    }

    pub fn failed(&self) -> u64 {
        todo!()
    }

    /// The spans of numbers that have been sampled, ascending and with neighbours joined.
    pub fn ranges(&self) -> Vec<Range<u64>> {
        todo!()
    }

    /// A message with the word "damaged" if part of the store could not be read. Ask after a query too.
    pub fn damage(&self) -> Option<String> {
        todo!()
    }

    pub fn world(&self, id: u64) -> Result<World, Error> {
        todo!()
    }

    pub fn recipe(&self, id: u64) -> Result<Recipe, Error> {
        todo!()
    }

    /// A take's own motion; else replayed if the engine is the same; else the compressed paths.
    pub fn motion(&self, id: u64) -> Result<Motion, Error> {
        todo!()
    }

    /// Every world that has not failed.
    pub fn all(&self) -> Selection {
        todo!()
    }

    /// The worlds that meet every enabled goal. Each goal's answer is cached for each chunk.
    pub fn find(&self, goals: &[Goal]) -> Found {
        todo!()
    }

    /// Of the worlds that miss a goal, those whose worst miss is least, nearest first.
    pub fn nearest_misses(&self, goals: &[Goal], most: usize) -> Vec<Miss> {
        todo!()
    }

    /// Each selected world's id and value, by ascending id. No `bodies` stands for all that move.
    pub fn measure(&self, among: &Selection, metric: &Metric, bodies: &[usize]) -> Vec<(u64, f64)> {
        todo!()
    }

    /// The same, best first.
    pub fn rank(&self, among: &Selection, metric: &Metric, bodies: &[usize]) -> Vec<(u64, f64)> {
        todo!()
    }

    /// Worlds that look as unlike each other as possible, each the farthest from those before it.
    pub fn diverse(&self, among: &Selection, most: usize, bodies: &[usize]) -> Vec<u64> {
        todo!()
    }
}
