//! A family: the best of one sampled world and its descendants. Keeping one of each keeps the pool varied.

use std::sync::Arc;

use crate::branch::Climb;
use crate::chance::Chance;
use crate::effort::Effort;
use crate::steer::{Steering, draw_closer};
use crate::task::{Score, Task, Trial};

/// What each job without gain adds to a family's rank, which is the logarithm of its miss: after three, it gives
/// way to one that misses by twice as much.
pub(crate) const TIRING: f64 = 0.25;
/// What each missing hit adds to the rank.
const LACK: f64 = 2.5;
/// The jobs that are forgiven when the miss falls by a factor of e.
const REFRESHMENT: f64 = 5.0;
/// After this many jobs without gain, the goal may be out of reach.
const TIRED: f64 = 4.0;
/// How many steps of steering, or broods, make one job.
const STEPS: usize = 3;

#[derive(Clone)]
pub(crate) struct Family {
    pub trial: Arc<Trial>,
    /// The work that it has had without gain, in jobs.
    fatigue: f64,
    climb: Climb,
    uses_derivatives: bool,
    /// Present until derivatives have done what they can for this world.
    steering: Option<Steering>,
}

fn logarithm(score: Score) -> f64 {
    libm::log(score.distance + 1e-9)
}

impl Family {
    pub fn new(task: &Task, trial: Arc<Trial>, uses_derivatives: bool, is_patient: bool) -> Self {
        let steering = uses_derivatives.then(|| Steering::new(task, &trial, is_patient));
        Self { climb: Climb::new(&trial), trial, fatigue: 0.0, uses_derivatives, steering }
    }

    /// Less goes first.
    pub fn rank(&self) -> f64 {
        logarithm(self.trial.score) + LACK * f64::from(self.trial.score.lacking) + TIRING * self.fatigue
    }

    pub fn awaits_steering(&self) -> bool {
        self.steering.is_some()
    }

    /// After one job of steering: toward the goals, or if they are met, toward the task's reference.
    pub fn steered(mut self, task: &Task, chance: &mut Chance, effort: &Effort) -> Self {
        let Some(mut steering) = self.steering.take() else { return self };
        if self.trial.met {
            if let Some(closer) = draw_closer(task, &self.trial, chance, effort) {
                self.steering = (closer.stray < 0.95 * self.trial.stray).then_some(steering);
                self.trial = Arc::new(closer);
            }
            return self;
        }
        for _ in 0..STEPS {
            if let Some(next) = steering.step(task, &self.trial, chance, effort) {
                self.trial = Arc::new(next);
            }
            if self.trial.met || !steering.is_live() || effort.is_over() {
                break;
            }
        }
        self.steering = (self.trial.met || steering.is_live()).then_some(steering);
        self
    }

    /// After one job of branching, in which no share moves by more than `loosest` at a time.
    pub fn climbed(mut self, task: &Task, loosest: f64, chance: &mut Chance, effort: &Effort) -> Self {
        let before = self.trial.score;
        for _ in 0..STEPS {
            let next = self.climb.step(task, &self.trial, loosest, chance, effort);
            if let Some(next) =
                next.filter(|next| next.met && !self.trial.met || next.score < self.trial.score)
            {
                self.trial = Arc::new(next);
            }
            if self.trial.met || effort.is_over() {
                break;
            }
        }
        // Once branching has tired, even a small gain is worth derivatives, so that the closest world of a goal
        // that is out of reach is as close as it can be.
        let is_tired = self.fatigue >= TIRED;
        let is_new = self.trial.score < before || is_tired && chance.fraction() < 0.1;
        self.steering = (is_new && self.uses_derivatives).then(|| Steering::new(task, &self.trial, is_tired));
        self
    }

    /// Takes in the result of a job. Several jobs of one round may have started from the score `before`.
    pub fn merge(&mut self, before: Score, worked: Self) {
        let (old, new) = (self.trial.score, worked.trial.score);
        let gain = if new.lacking < old.lacking {
            f64::INFINITY
        } else {
            (logarithm(old) - logarithm(new)).max(0.0)
        };
        let fatigue = (self.fatigue + 1.0 - REFRESHMENT * gain).max(0.0);
        // Steering may stray more than it gains, and is yet on its way to the goals.
        let is_first_to_report = old == before;
        if new < old || is_first_to_report && worked.trial.miss <= self.trial.miss {
            *self = worked;
        }
        self.fatigue = fatigue;
    }
}
