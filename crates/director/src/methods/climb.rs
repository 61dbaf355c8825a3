//! Hill climbing: keep a world up to one impact, draw the rest again, and go on from the best.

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
    is_tangled: bool,
}

impl HillClimb {
    /// A tangle that is drawn again from early on keeps nothing of its parent, so there it starts late.
    pub fn new(problem: &Problem, trial: &Trial) -> Self {
        let is_tangled = problem.is_tangled(trial);
        Self { depth: if is_tangled { 0.85 } else { 0.2 }, nudge: 0.2, is_tangled }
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
        // A tangle is not tame from any earlier moment, however small the change.
        let at = if nudges && !self.is_tangled {
            random.below((moments.len() as f64 * self.depth) as usize)
        } else {
            ((self.depth * moments.len() as f64 + random.fraction() - 0.5) as usize).min(moments.len() - 1)
        };
        let after = *moments.get(at)?;
        let amount = if nudges { self.nudge * random.scale(0.5, 2.0) } else { 1.0 };
        let branch =
            Branch { parent: &trial.recipe, scope: Scope { after, bodies }, amount: amount.min(loosest) };
        let from = problem.replay(&trial.recipe, after, budget)?;
        let batch = branch.grow(problem, &from, BRANCHES, trial.score, random, budget);

        let widen = widening(trial.score, &batch.scores);
        if nudges {
            self.nudge = (self.nudge * libm::exp2(widen)).clamp(1e-5, 1.0);
        }
        if !nudges || self.is_tangled {
            self.depth = (self.depth - widen * (1.0 / moments.len() as f64).max(0.04)).clamp(0.0, 1.0);
        }
        batch.best
    }
}

/// The times at which a trial can branch to mend its first fault, and the bodies to draw again there.
fn openings(problem: &Problem, trial: &Trial, random: &mut Random) -> (Vec<f64>, Vec<usize>) {
    let fault = problem.first_fault(trial);
    let mut draws = problem.draws(trial, Some(&fault));
    let influence = problem.influence(trial, &fault);
    let mut bodies: Vec<usize> = influence.bodies().collect();
    // What is wrong may be that some other body does not touch these.
    if draws.is_empty()
        || bodies.is_empty()
        || bodies.len() == problem.bodies().len()
        || random.fraction() < 0.25
    {
        let deadline = fault.iter().map(|it| it.1).reduce(f64::max).unwrap_or(f64::INFINITY);
        draws = problem.draws(trial, None).into_iter().filter(|draw| draw.time <= deadline).collect();
        bodies = problem.subset.clone();
    }
    let mut moments: Vec<f64> = worth_changing(problem, trial, draws).iter().map(|draw| draw.time).collect();
    moments.dedup();
    (moments, bodies)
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
