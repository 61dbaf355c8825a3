//! What a search is told, and what it tells.

use std::time::Duration;

use manyworlds_worlds::Recipe;

use crate::problem::locks::Locks;
use crate::problem::take::Take;

/// What to search for, and for how long. The default finds one solution with seed 0, on every core.
#[derive(Clone, Debug)]
pub struct SolveOptions {
    pub seed: u64,
    /// The result is a function of the seed unless this, or cancelling, stops the search first. Without it, the
    /// search gives up once the miss has stopped falling.
    pub time_limit: Option<Duration>,
    /// Unlike the time limit, this stops the search at the same world on every machine. A shot of many goals gets
    /// this many for each ten.
    pub simulation_limit: Option<u64>,
    /// 0 is one for each core.
    pub threads: usize,
    /// How many solutions that look different.
    pub count: usize,
    /// A world to start from, and to stay close to.
    pub like: Option<Take>,
    /// What must move exactly as in that world, or without one, as in the shot as written.
    pub locks: Locks,
    /// All of them, unless they are being measured.
    pub methods: Methods,
}

impl Default for SolveOptions {
    fn default() -> Self {
        Self {
            seed: 0,
            time_limit: None,
            simulation_limit: Some(500_000),
            threads: 0,
            count: 1,
            like: None,
            locks: Locks::default(),
            methods: Methods::ALL,
        }
    }
}

/// Which methods a search uses. It always draws plain samples, which the others start from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Methods {
    /// Drawing the later impacts of the best worlds again.
    pub branching: bool,
    /// Growing a tree over impact states.
    pub tree: bool,
    /// Following ∂S/∂u.
    pub derivatives: bool,
    /// Working on a few bodies at a time: alone, or from late in a world.
    pub splitting: bool,
}

impl Methods {
    pub const ALL: Self = Self { branching: true, tree: true, derivatives: true, splitting: true };
    /// Plain sampling.
    pub const NONE: Self = Self { branching: false, tree: false, derivatives: false, splitting: false };
}

/// How a search stands.
#[derive(Clone, Debug)]
pub struct SolveProgress {
    pub simulations: u64,
    pub elapsed: Duration,
    /// How many solutions it has.
    pub found: usize,
    /// While bodies are being placed one by one: how many are, and of how many.
    pub placed: Option<[usize; 2]>,
    /// How far the best world so far is from meeting the goals, in metres.
    pub miss: f64,
    /// The best world, when it has changed since the last report.
    pub best: Option<Recipe>,
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// It found as many solutions as were asked for.
    Solved,
    /// Further solutions all look like those that it has.
    NoOthers,
    /// Nothing that may vary has any effect.
    NothingVaries,
    /// A formation has a place that none of its bodies can get to.
    OutOfReach,
    /// The miss has stopped falling.
    Stalled,
    OutOfTime,
    OutOfSimulations,
    #[serde(rename = "interrupted")]
    Cancelled,
}
