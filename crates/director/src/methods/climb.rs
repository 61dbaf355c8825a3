//! Hill climbing: keep a world up to one impact, draw the rest again, and go on from the best.

use std::sync::Arc;

use manyworlds_physics::Simulation;
use manyworlds_worlds::Scope;

use super::linear::entries::worth_changing;
use super::sample::Branch;
use crate::problem::budget::Budget;
use crate::problem::random::Random;
use crate::problem::{Problem, Score, Trial};
use crate::tuning::climb::*;

/// The improvement of one world by branching.
///
/// A branch helps most when its worlds scatter about as far as the parent misses. So the branch point moves
/// later when they scatter further, and earlier when they scatter less: early impacts are spent on getting
/// near, and late ones on getting exact.
#[derive(Clone, Debug)]
pub(crate) struct HillClimb {
    /// Where it branches, from 0 at the first of a world's moments to 1 at the last.
    depth: f64,
    /// The most that a share moves in a nudge.
    nudge: f64,
    /// The world before its first moment, if that is not its start. It saves a heap from falling again for each batch.
    saved: Option<Arc<Simulation>>,
}

impl HillClimb {
    pub fn new() -> Self {
        Self { depth: 0.2, nudge: 0.2, saved: None }
    }

    /// For when the world has been changed in another way.
    pub fn forget(&mut self) {
        self.saved = None;
    }

    /// One batch: a better world, if it has one. No share moves by more than `loosest`.
    pub fn step(
        &mut self,
        problem: &Problem,
        trial: &Trial,
        loosest: f64,
        random: &mut Random,
        budget: &Budget,
    ) -> Option<Trial> {
        let (moments, bodies) = openings(problem, trial, random);
        // Where there are few impacts, or the motion is tame, small changes to all of it do better.
        let nudges = moments.len() < 3 || random.fraction() < NUDGES;
        let at = if nudges {
            random.below((moments.len() as f64 * self.depth) as usize)
        } else {
            ((self.depth * moments.len() as f64 + random.fraction() - 0.5) as usize).min(moments.len() - 1)
        };
        let after = *moments.get(at)?;
        let amount = if nudges { self.nudge * random.scale(0.5, 2.0) } else { 1.0 };
        let branch = Branch {
            parent: &trial.recipe,
            scope: Scope { after, bodies },
            amount: amount.min(loosest),
            aim: None,
        };
        if self.saved.as_ref().is_none_or(|saved| saved.time() > after) {
            let is_late = moments[0] > problem.since();
            self.saved =
                is_late.then(|| problem.replay(&trial.recipe, moments[0], budget)).flatten().map(Arc::new);
        }
        let from = match &self.saved {
            Some(saved) => Problem::run_on(Simulation::clone(saved), &trial.recipe, after, budget)?,
            None => problem.replay(&trial.recipe, after, budget)?,
        };
        let batch = branch.grow(problem, &from, BRANCHES, trial.score, random, budget);

        let widen = widening(trial.score, &batch.scores);
        if nudges {
            self.nudge = (self.nudge * libm::exp2(widen)).clamp(1e-5, 1.0);
        }
        if !nudges {
            self.depth = (self.depth - widen * (1.0 / moments.len() as f64).max(0.04)).clamp(0.0, 1.0);
        }
        batch.best
    }
}

/// The times at which a trial can branch to mend its first fault, and the bodies to draw again there.
fn openings(problem: &Problem, trial: &Trial, random: &mut Random) -> (Vec<f64>, Vec<usize>) {
    let fault = problem.first_fault(trial);
    if let Some(own) = own_openings(problem, trial, &fault, random) {
        return own;
    }
    let mut draws = problem.draws(trial, Some(&fault));
    let influence = problem.influence(trial, &fault);
    let mut bodies: Vec<usize> = influence.bodies().collect();
    // What is wrong may be that some other body does not touch these.
    if draws.is_empty()
        || problem.steered.len() < problem.subset.len()
        || bodies.is_empty()
        || bodies.len() == problem.bodies().len()
        || random.fraction() < OTHERS
    {
        let deadline = fault.iter().map(|it| it.1).reduce(f64::max).unwrap_or(f64::INFINITY);
        draws = problem.draws(trial, None).into_iter().filter(|draw| draw.time <= deadline).collect();
        bodies = problem.steered.clone();
    }
    let mut moments: Vec<f64> = worth_changing(problem, trial, draws).iter().map(|draw| draw.time).collect();
    moments.dedup();
    (moments, bodies)
}

/// In a tangle, a change to any other body keeps nothing of the world. So only the moments of those that miss count.
fn own_openings(
    problem: &Problem,
    trial: &Trial,
    fault: &[(usize, f64)],
    random: &mut Random,
) -> Option<(Vec<f64>, Vec<usize>)> {
    problem.is_tangled_at(trial, fault).then_some(())?;
    let missed = problem.terms(trial).filter(|(_, it)| !it.met).flat_map(|(_, it)| &it.residuals);
    let body = missed.map(|it| it.body).find(|&body| fault.iter().any(|it| it.0 == body))?;
    let mut draws = problem.draws(trial, Some(fault));
    draws.retain(|draw| draw.bodies.contains(&Some(body)));
    let mut moments = Vec::from_iter(worth_changing(problem, trial, draws).iter().map(|draw| draw.time));
    moments.dedup();
    let bodies = if random.fraction() < OTHERS { problem.steered.clone() } else { vec![body] };
    (!moments.is_empty()).then_some((moments, bodies))
}

/// 1 if a batch scatters too little around its parent's score, −1 if too much, and else 0.
fn widening(parent: Score, batch: &[Score]) -> f64 {
    let change = |it: &Score| {
        if it.lacking == parent.lacking { (it.distance - parent.distance).abs() } else { f64::INFINITY }
    };
    let mut changes: Vec<f64> = batch.iter().map(change).collect();
    changes.sort_by(f64::total_cmp);
    match changes[changes.len() / 3] / parent.distance {
        change if change > SCATTER[1] => -1.0,
        change if change >= SCATTER[0] => 0.0,
        _ => 1.0,
    }
}
