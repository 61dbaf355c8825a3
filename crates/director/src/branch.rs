//! Sampling that branches: keep the impacts so far, and draw the later ones again from a saved state.

use manyworlds_physics::Simulation;
use manyworlds_worlds::{Recipe, Scope};
use rayon::prelude::*;

use crate::chance::{Chance, Redraw};
use crate::effort::Effort;
use crate::entries::telling;
use crate::influence::Influence;
use crate::task::{Score, Task, Trial};

/// How many worlds are drawn from one saved state.
pub(crate) const BROOD: usize = 6;
/// The part of all broods that move shares a little instead of drawing them afresh.
const NUDGES: f64 = 0.33;
/// The least and the most that a brood should scatter, as parts of its parent's miss.
const SCATTER: [f64; 2] = [0.25, 1.0];

/// A way to draw worlds around a parent.
pub(crate) struct Branch<'a> {
    pub parent: &'a Recipe,
    pub scope: Scope,
    /// As in [`Redraw`].
    pub amount: f64,
}

/// The worlds that one branch gave.
pub(crate) struct Brood {
    /// The best, if it beats the bar.
    pub best: Option<Trial>,
    pub scores: Vec<Score>,
}

impl Branch<'_> {
    /// `from` is the parent, stopped no later than where the scope starts.
    pub fn attempts(
        &self,
        task: &Task,
        from: &Simulation,
        count: usize,
        bar: Score,
        chance: &mut Chance,
        effort: &Effort,
    ) -> Vec<Result<Trial, Score>> {
        let seeds: Vec<u64> = (0..count).map(|_| chance.word()).collect();
        let attempt = |seed| {
            let u = Redraw { parent: self.parent, scope: &self.scope, amount: self.amount, seed };
            if effort.is_stopped() { Err(Score::WORST) } else { task.attempt(from.clone(), &u, bar, effort) }
        };
        seeds.into_par_iter().map(attempt).collect()
    }

    /// The same, keeping only the best world.
    pub fn grow(
        &self,
        task: &Task,
        from: &Simulation,
        count: usize,
        bar: Score,
        chance: &mut Chance,
        effort: &Effort,
    ) -> Brood {
        let attempts = self.attempts(task, from, count, bar, chance, effort);
        let scores =
            attempts.iter().map(|it| it.as_ref().map_or_else(|score| *score, |trial| trial.score)).collect();
        Brood { best: best_of(attempts.into_iter().flatten()), scores }
    }
}

/// The one that is met, or else that has the least score; the first of equals.
pub(crate) fn best_of(trials: impl Iterator<Item = Trial>) -> Option<Trial> {
    trials.reduce(|best, it| if (!it.met, it.score) < (!best.met, best.score) { it } else { best })
}

/// The improvement of one world by branching.
///
/// A branch helps most when its worlds scatter about as far as the parent misses. So the branch point moves
/// later when they scatter further, and earlier when they scatter less: early impacts are spent on getting
/// near, and late ones on getting exact.
#[derive(Clone, Debug)]
pub(crate) struct Climb {
    /// Where it branches, from 0 at the first of a world's moments to 1 at the last.
    depth: f64,
    /// The most that a share moves in a nudge.
    nudge: f64,
}

impl Climb {
    /// A heap that is drawn again from early on keeps nothing of its parent, so there it starts late.
    pub fn new(trial: &Trial) -> Self {
        Self { depth: if trial.is_heap { 0.85 } else { 0.2 }, nudge: 0.2 }
    }

    /// One brood: a better world, if it has one. No share moves by more than `loosest`.
    pub fn step(
        &mut self,
        task: &Task,
        trial: &Trial,
        loosest: f64,
        chance: &mut Chance,
        effort: &Effort,
    ) -> Option<Trial> {
        let (moments, bodies) = openings(task, trial, chance);
        // Where there are few impacts, or the motion is tame, small changes to all of it do better.
        let nudges = moments.len() < 3 || chance.fraction() < NUDGES;
        // A heap is not tame from any earlier moment, however small the change.
        let at = if nudges && !trial.is_heap {
            chance.below((moments.len() as f64 * self.depth) as usize)
        } else {
            ((self.depth * moments.len() as f64 + chance.fraction() - 0.5) as usize).min(moments.len() - 1)
        };
        let after = *moments.get(at)?;
        let amount = if nudges { self.nudge * chance.scale(0.5, 2.0) } else { 1.0 };
        let branch =
            Branch { parent: &trial.recipe, scope: Scope { after, bodies }, amount: amount.min(loosest) };
        let from = task.replay(&trial.recipe, after, effort)?;
        let brood = branch.grow(task, &from, BROOD, trial.score, chance, effort);

        let widen = widening(trial.score, &brood.scores);
        if nudges {
            self.nudge = (self.nudge * libm::exp2(widen)).clamp(1e-5, 1.0);
        }
        if !nudges || trial.is_heap {
            self.depth = (self.depth - widen * (1.0 / moments.len() as f64).max(0.04)).clamp(0.0, 1.0);
        }
        brood.best
    }
}

/// The times at which a trial can branch to mend its first fault, and the bodies to draw again there.
fn openings(task: &Task, trial: &Trial, chance: &mut Chance) -> (Vec<f64>, Vec<usize>) {
    let fault = task.first_fault(trial);
    let mut draws = task.draws(trial, Some(&fault));
    let influence = Influence::on(task.scene(), trial.recording(), &fault);
    let mut bodies: Vec<usize> = influence.bodies().collect();
    // What is wrong may be that some other body does not touch these.
    if draws.is_empty()
        || bodies.is_empty()
        || bodies.len() == task.bodies().len()
        || chance.fraction() < 0.25
    {
        let deadline = fault.iter().map(|it| it.1).reduce(f64::max).unwrap_or(f64::INFINITY);
        draws = task.draws(trial, None).into_iter().filter(|draw| draw.time <= deadline).collect();
        bodies = task.cast.clone();
    }
    let mut moments: Vec<f64> = telling(task, trial, draws).iter().map(|draw| draw.time).collect();
    moments.dedup();
    (moments, bodies)
}

/// 1 if a brood scatters too little around its parent's score, −1 if too much, and else 0.
fn widening(parent: Score, brood: &[Score]) -> f64 {
    let change = |it: &Score| {
        if it.lacking == parent.lacking { (it.distance - parent.distance).abs() } else { f64::INFINITY }
    };
    let mut changes: Vec<f64> = brood.iter().map(change).collect();
    changes.sort_by(f64::total_cmp);
    match changes[changes.len() / 3] / parent.distance {
        change if change > SCATTER[1] => -1.0,
        change if change >= SCATTER[0] => 0.0,
        _ => 1.0,
    }
}
