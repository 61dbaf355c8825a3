//! A candidate is the best of one sampled world and all that came from it. Keeping only the best keeps the pool varied.
//!
//! Sampling makes candidates, and steering and climbing improve them.

use std::sync::Arc;

use manyworlds_worlds::Recipe;

use super::climb::HillClimb;
use super::tree::Node;
use super::{Findings, Job};
use crate::methods::sample::Branch;
use crate::methods::steer::{Steering, draw_closer};
use crate::problem::budget::Budget;
use crate::problem::random::{Random, Redraw};
use crate::problem::{Problem, Score, Trial};
use crate::tuning::pool::*;

#[derive(Clone)]
pub(crate) struct Candidate {
    pub trial: Arc<Trial>,
    /// The work that it has had without gain, in jobs.
    fatigue: f64,
    climb: HillClimb,
    uses_derivatives: bool,
    /// Present until derivatives have done what they can for this world.
    steering: Option<Steering>,
}

fn logarithm(score: Score) -> f64 {
    libm::log(score.distance + 1e-9)
}

impl Candidate {
    pub fn new(problem: &Problem, trial: Arc<Trial>, uses_derivatives: bool, is_patient: bool) -> Self {
        let uses_derivatives =
            uses_derivatives && (is_patient || !problem.is_tangled_at(&trial, &problem.first_fault(&trial)));
        let steering = uses_derivatives.then(|| Steering::new(problem, &trial, is_patient));
        Self { climb: HillClimb::new(), trial, fatigue: 0.0, uses_derivatives, steering }
    }

    /// Less goes first.
    pub fn rank(&self) -> f64 {
        logarithm(self.trial.score) + LACK * f64::from(self.trial.score.lacking) + TIRING * self.fatigue
    }

    pub fn awaits_steering(&self) -> bool {
        self.steering.is_some()
    }

    /// After one job of steering: toward the goals, or if they are met, toward the problem's reference.
    fn steered(mut self, problem: &Problem, budget: &Budget) -> Self {
        let Some(mut steering) = self.steering.take() else { return self };
        if self.trial.met {
            if let Some(closer) = draw_closer(problem, &self.trial, budget) {
                self.steering = (closer.stray < 0.95 * self.trial.stray).then_some(steering);
                self.trial = Arc::new(closer);
                self.climb.forget();
            }
            return self;
        }
        for _ in 0..STEPS {
            if let Some(next) = steering.step(problem, &self.trial, budget) {
                self.trial = Arc::new(next);
                self.climb.forget();
            }
            if self.trial.met || !steering.is_live() || budget.is_over() {
                break;
            }
        }
        self.steering = (self.trial.met || steering.is_live()).then_some(steering);
        self
    }

    /// After one job of branching, in which no share moves by more than `loosest` at a time.
    fn climbed(mut self, problem: &Problem, loosest: f64, random: &mut Random, budget: &Budget) -> Self {
        let before = self.trial.score;
        for _ in 0..STEPS {
            let next = self.climb.step(problem, &self.trial, loosest, random, budget);
            if let Some(next) =
                next.filter(|next| next.met && !self.trial.met || next.score < self.trial.score)
            {
                self.trial = Arc::new(next);
            }
            if self.trial.met || budget.is_over() {
                break;
            }
        }
        // Once branching has tired, even a small gain is worth derivatives, so that the closest world of a goal
        // that is out of reach is as close as it can be.
        let is_tired = self.fatigue >= TIRED;
        let is_new = self.trial.score < before || is_tired && random.fraction() < 0.1;
        self.steering =
            (is_new && self.uses_derivatives).then(|| Steering::new(problem, &self.trial, is_tired));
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

/// Draws a batch of whole worlds around a parent, and keeps the best.
pub(crate) struct SampleJob {
    pub parent: Recipe,
    pub count: usize,
    /// Whether they keep about the parent's aim, and draw only its tumble afresh.
    pub keeps_aim: bool,
    pub is_tangled: bool,
    pub feeds_tree: bool,
}

/// Follows the derivatives of the candidate at this place in the pool.
pub(crate) struct SteerJob(pub usize, pub Candidate);

/// Branches from the candidate at this place in the pool.
pub(crate) struct ClimbJob(pub usize, pub Candidate);

impl Job for SampleJob {
    fn work(
        self: Box<Self>,
        problem: &Problem,
        looseness: f64,
        random: &mut Random,
        budget: &Budget,
    ) -> Findings {
        let amount = if problem.reference.is_some() { looseness * random.scale(0.05, 1.5) } else { 1.0 };
        let aim = self.keeps_aim.then(|| random.scale(AIM[0], AIM[1]));
        let branch = Branch { parent: &self.parent, scope: problem.scope(0.0), amount, aim };
        // Where the bodies of the goals come late to a tangle, several throws share one beginning.
        let releases =
            problem.objectives.iter().flat_map(|it| it.bodies()).filter_map(|it| problem.scene().release(it));
        let newcomer = match releases
            .reduce(f64::min)
            .filter(|&first| self.is_tangled && first > problem.since())
        {
            Some(first) => {
                let parent = Redraw {
                    parent: &self.parent,
                    scope: &branch.scope,
                    amount,
                    aim: aim.map(|_| 0.0),
                    seed: random.word(),
                };
                let throws = Branch { parent: &parent, scope: problem.scope(first), amount, aim };
                let from = Problem::run_on(problem.start(), &parent, first, budget);
                from.and_then(|from| throws.grow(problem, &from, THROWS, Score::WORST, random, budget).best)
            }
            None => branch.grow(problem, &problem.start(), self.count, Score::WORST, random, budget).best,
        };
        let nodes = newcomer
            .as_ref()
            .filter(|_| self.feeds_tree && !self.is_tangled)
            .map(|trial| Node::all_of(problem, trial, 0.0));
        Findings { candidate: None, newcomer, nodes: nodes.unwrap_or_default() }
    }
}

impl Job for SteerJob {
    fn work(self: Box<Self>, problem: &Problem, _: f64, _: &mut Random, budget: &Budget) -> Findings {
        Findings { candidate: Some((self.0, self.1.steered(problem, budget))), ..Findings::default() }
    }
}

impl Job for ClimbJob {
    fn work(
        self: Box<Self>,
        problem: &Problem,
        looseness: f64,
        random: &mut Random,
        budget: &Budget,
    ) -> Findings {
        Findings {
            candidate: Some((self.0, self.1.climbed(problem, looseness, random, budget))),
            ..Findings::default()
        }
    }
}
