//! Sampling around a world: keep the impacts so far, and draw the later ones again from a saved state.

use manyworlds_physics::{Parameters, Simulation};
use manyworlds_worlds::Scope;
use rayon::prelude::*;

use crate::problem::budget::Budget;
use crate::problem::random::{Random, Redraw};
use crate::problem::{Problem, Score, Trial};
use crate::tuning::schedule::FURTHER;

/// A way to draw worlds around a parent.
pub(crate) struct Branch<'a> {
    pub parent: &'a (dyn Parameters + Sync),
    pub scope: Scope,
    /// As in [`Redraw`].
    pub amount: f64,
    pub aim: Option<f64>,
}

/// The worlds that one branch gave.
pub(crate) struct Batch {
    /// The best, if it beats the bar.
    pub best: Option<Trial>,
    pub scores: Vec<Score>,
}

impl Branch<'_> {
    /// `from` is the parent, stopped no later than where the scope starts.
    pub fn attempts(
        &self,
        problem: &Problem,
        from: &Simulation,
        count: usize,
        bar: Score,
        random: &mut Random,
        budget: &Budget,
    ) -> Vec<Result<Trial, Score>> {
        let seeds: Vec<u64> = (0..count).map(|_| random.word()).collect();
        let attempt = |seed| {
            let u =
                Redraw { parent: self.parent, scope: &self.scope, amount: self.amount, aim: self.aim, seed };
            if budget.is_stopped() {
                Err(Score::WORST)
            } else {
                problem.attempt(from.clone(), &u, bar, budget)
            }
        };
        seeds.into_par_iter().map(attempt).collect()
    }

    /// The same, keeping only the best world.
    pub fn grow(
        &self,
        problem: &Problem,
        from: &Simulation,
        count: usize,
        bar: Score,
        random: &mut Random,
        budget: &Budget,
    ) -> Batch {
        let attempts = self.attempts(problem, from, count, bar, random, budget);
        let scores =
            attempts.iter().map(|it| it.as_ref().map_or_else(|score| *score, |trial| trial.score)).collect();
        Batch { best: best_of(attempts.into_iter().flatten()), scores }
    }
}

/// The one that is met, or else that has the least score; the first of equals.
pub(crate) fn best_of(trials: impl Iterator<Item = Trial>) -> Option<Trial> {
    trials.reduce(|best, it| if (!it.met, it.score) < (!best.met, best.score) { it } else { best })
}

/// A random world to start a search from.
pub(crate) fn elsewhere(problem: &Problem, random: &mut Random, budget: &Budget) -> Option<Trial> {
    let (amount, seed) = (if problem.reference.is_some() { FURTHER } else { 1.0 }, random.word());
    problem.try_world(
        &Redraw { parent: &problem.base, scope: &problem.scope(0.0), amount, aim: None, seed },
        budget,
    )
}
