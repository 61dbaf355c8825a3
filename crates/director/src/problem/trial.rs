//! One world, and its score.

use manyworlds_physics::{Recording, Simulation};
use manyworlds_worlds::Recipe;

use crate::problem::objective::Assessment;
use crate::tuning::limits::STEPS_AN_EFFORT;

/// Less is better, and the first field decides.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct Score {
    /// Hits that are missing or unwanted.
    pub lacking: u32,
    /// The miss and a part of the stray, in metres.
    pub distance: f64,
}

impl Score {
    pub const WORST: Self = Self { lacking: u32::MAX, distance: f64::INFINITY };
}

/// One world, and how it stands to a problem.
#[derive(Clone)]
pub(crate) struct Trial {
    pub recipe: Recipe,
    /// Run as far as the problem's horizon.
    pub simulation: Simulation,
    /// One for each objective.
    pub assessments: Vec<Assessment>,
    /// Of the obstacles.
    pub intrusions: Assessment,
    /// The first kept body to be disturbed, and when.
    pub clash: Option<(usize, f64)>,
    /// From the goals, in metres.
    pub miss: f64,
    /// From the reference, in metres.
    pub stray: f64,
    pub score: Score,
    pub met: bool,
    /// Whether every pin is met, and all that is locked is kept.
    pub holds: bool,
    /// The engine's steps of bodies in one such world.
    pub cost: u64,
}

impl Trial {
    pub fn recording(&self) -> &Recording {
        self.simulation.recording()
    }

    /// How many worlds like it take the effort of `count` cheap ones. It is at least two.
    pub fn affords(&self, count: usize) -> usize {
        (count / (1 + self.cost / STEPS_AN_EFFORT) as usize).max(2)
    }

    /// How many objectives it misses.
    pub fn faults(&self) -> usize {
        self.assessments.iter().filter(|it| !it.met).count()
    }

    /// Its score without the stray.
    pub fn shortfall(&self) -> Score {
        Score { lacking: self.score.lacking, distance: self.miss }
    }

    /// Whether it is the better one to show.
    pub fn beats(&self, other: &Self) -> bool {
        (!self.met, !self.holds, self.score) < (!other.met, !other.holds, other.score)
    }
}
