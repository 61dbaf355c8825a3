//! Running one world against a problem.

use std::sync::Arc;

use manyworlds_physics::{Draw, Parameters, Recording, Relabelling, Simulation};
use manyworlds_worlds::Recipe;

use crate::problem::budget::Budget;
use crate::problem::frozen::Frozen;
use crate::problem::objective::{Assessment, Objective};
use crate::problem::relabel::Unlabelled;
use crate::problem::residual::size;
use crate::problem::{Problem, Score, Trial};
use crate::tuning::score::*;

impl Problem {
    /// A whole world, however poor. There is none if it fails.
    pub fn try_world(&self, u: &dyn Parameters, budget: &Budget) -> Option<Trial> {
        self.attempt(self.start(), u, Score::WORST, budget).ok()
    }

    /// Runs a world on from where `simulation` stands, which `u` must agree with. A world that does not beat
    /// `bar` and is not met gives only its score, which is the worst if it was dropped before its end.
    pub fn attempt(
        &self,
        mut simulation: Simulation,
        u: &dyn Parameters,
        bar: Score,
        budget: &Budget,
    ) -> Result<Trial, Score> {
        budget.count_simulation();
        let u = &Held { problem: self, u };
        let mut assessments: Vec<Assessment> = Vec::with_capacity(self.objectives.len());
        let relabels =
            self.relabels && self.reference.is_none() && self.kept.is_none() && self.locked.is_none();
        let mut unlabelled = relabels.then(|| Unlabelled::new(self.scene(), &self.objectives));
        for (index, objective) in self.objectives.iter().enumerate() {
            let until = objective.window[1];
            if simulation.time() < until
                && assessments.iter().any(|it| !it.met)
                && score_of(&assessments) >= bar
            {
                return Err(Score::WORST);
            }
            self.advance(&mut simulation, until, u, &self.objectives[index..], bar, budget)
                .ok_or(Score::WORST)?;
            if let Some(unlabelled) = &mut unlabelled {
                unlabelled.label(self.scene(), objective, &mut simulation, u);
            }
            assessments.push(objective.assess(self.scene(), simulation.recording(), until));
        }
        let score = score_of(&assessments);
        if score >= bar && assessments.iter().any(|it| !it.met) {
            return Err(score);
        }
        self.advance(&mut simulation, self.horizon(), u, &[], bar, budget).ok_or(Score::WORST)?;

        let recipe = self.recipe_of(simulation.recording(), u);
        let trial = self.conclude(recipe, simulation, assessments);
        if trial.met || trial.score < bar { Ok(trial) } else { Err(trial.score) }
    }

    /// Judges a world that has already run at least as far as this one's horizon.
    pub fn adopt(&self, recipe: Recipe, simulation: Simulation) -> Trial {
        let assess = |objective: &Objective| {
            objective.assess(self.scene(), simulation.recording(), objective.window[1])
        };
        let assessments = self.objectives.iter().map(assess).collect();
        self.conclude(recipe, simulation, assessments)
    }

    /// Gives up on a world that fails, or that has gone so far into what it must avoid that it cannot beat `bar`.
    fn advance(
        &self,
        simulation: &mut Simulation,
        until: f64,
        u: &dyn Parameters,
        open: &[Objective],
        bar: Score,
        budget: &Budget,
    ) -> Option<()> {
        let avoids = || open.iter().filter(|objective| objective.is_avoid() && bar.lacking == 0);
        let stride = self.shot.duration / AVOID_CHECKS as f64;
        while avoids().next().is_some() && simulation.time() + stride < until {
            let span = [simulation.time(), simulation.time() + stride];
            budget.run(simulation, span[1], u)?;
            let recording = simulation.recording();
            let mut lost = avoids().filter(|objective| objective.judge.rules_out(recording, span));
            if lost.any(|objective| score_of(&[objective.assess(self.scene(), recording, span[1])]) >= bar) {
                return None;
            }
        }
        if simulation.time() <= until { budget.run(simulation, until, u) } else { Some(()) }
    }

    fn conclude(&self, recipe: Recipe, simulation: Simulation, assessments: Vec<Assessment>) -> Trial {
        let (scene, recording) = (self.scene(), simulation.recording());
        let intrusions = match &self.obstacles {
            Some(obstacles) => obstacles.assess(recording, &self.subset, [self.since(), self.horizon()]),
            None => Assessment { met: true, ..Assessment::default() },
        };
        let Score { mut lacking, distance: mut miss } = score_of(assessments.iter().chain([&intrusions]));
        let unlocked = self.disturbance(&self.locked, recording);
        let clash = self.disturbance(&self.kept, recording).or(unlocked);
        if let Some((body, time)) = clash {
            // The later it comes, the less has to change to avoid it.
            miss += size(scene, body) * (1.0 - time / self.horizon());
            lacking += 1;
        }
        let stray = self.reference.as_ref().map_or(0.0, |reference| reference.distance(scene, recording));
        Trial {
            cost: simulation.work() - self.from.as_ref().map_or(0, |from| from.work()),
            met: clash.is_none() && intrusions.met && assessments.iter().all(|it| it.met),
            // An excerpt cannot tell what a body would do to a locked one that it runs into.
            holds: unlocked.is_none()
                && (intrusions.met || self.locked.is_none())
                && self
                    .objectives
                    .iter()
                    .zip(&assessments)
                    .all(|(objective, it)| it.met || !objective.is_pin),
            score: Score { lacking, distance: miss + STRAY_WEIGHT * stray },
            recipe,
            simulation,
            assessments,
            intrusions,
            clash,
            miss,
            stray,
        }
    }

    fn disturbance(&self, of: &Option<Arc<Frozen>>, recording: &Recording) -> Option<(usize, f64)> {
        of.as_ref()?.disturbance(recording, &self.bodies(), self.horizon())
    }
}

fn score_of<'a>(assessments: impl IntoIterator<Item = &'a Assessment>) -> Score {
    let add = |(lacking, squares), it: &Assessment| (lacking + it.lacking, squares + it.squared_miss());
    let (lacking, squares): (u32, f64) = assessments.into_iter().fold((0, 0.0), add);
    Score { lacking, distance: squares.sqrt() }
}

/// Some u, but for the entries that a problem keeps.
struct Held<'a> {
    problem: &'a Problem,
    u: &'a dyn Parameters,
}

impl Parameters for Held<'_> {
    fn share(&self, draw: &Draw) -> f64 {
        if self.problem.keeps(draw) { self.problem.base.share(draw) } else { self.u.share(draw) }
    }

    fn relabelling(&self, body: u64) -> Relabelling {
        self.u.relabelling(body)
    }
}
