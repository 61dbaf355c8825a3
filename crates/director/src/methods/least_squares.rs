//! A least-squares fit of a world to a motion, be it a take's or a path's.
//!
//! A fit to a whole tumble fails, since what follows a wrong bounce says nothing of how to mend it. So the fit starts
//! with the first moments, and takes in more each time that those agree.

use manyworlds_worlds::Recipe;
use nalgebra::DVector;

use crate::methods::linear::entries::strongest;
use crate::methods::linear::{LinearModel, offsets};
use crate::methods::sample::Branch;
use crate::problem::budget::Budget;
use crate::problem::random::Random;
use crate::problem::{Problem, Score, Trial};
use crate::tuning::climb::BRANCHES;
use crate::tuning::fit::*;

/// How exactly to fit. What is fitted is a problem's reference if it has one, and else its objectives.
#[derive(Clone, Copy)]
pub(crate) struct LeastSquares<'a> {
    /// A stage that is within this many metres is done, and one that is not within the second has lost its way.
    pub close: f64,
    pub lost: f64,
    /// A step is the last of its stage if it gains less than this part of the distance, and less than these metres.
    pub gain: (f64, f64),
    pub budget: &'a Budget<'a>,
}

impl LeastSquares<'_> {
    /// Fits each problem in turn, from where the last one ended. Each has more of the motion than the one before.
    pub fn in_stages(&self, stages: &[Problem], origin: &Recipe, random: &mut Random) -> Option<Recipe> {
        let (mut recipe, mut reached) = (origin.clone(), [0.0; 2]);
        for (number, problem) in stages.iter().enumerate() {
            let (start, steps) = (
                problem.try_world(&recipe, self.budget)?,
                STAGE_STEPS[usize::from(number + 1 == stages.len())],
            );
            let trial = self.stage(problem, start, reached[0], steps, random);
            let probes = problem.reference.iter().flat_map(|it| &it.probes).map(|probe| probe.1);
            let residuals =
                trial.assessments.iter().flat_map(|it| &it.residuals).map(|residual| residual.time);
            (reached, recipe) = ([reached[1], probes.chain(residuals).fold(0.0, f64::max)], trial.recipe);
        }
        Some(recipe)
    }

    /// The fit of one problem, by derivatives alone.
    pub fn converge(&self, problem: &Problem, trial: Trial) -> Trial {
        let mut caution = CAUTION;
        self.descend(problem, trial, STAGE_STEPS[1], &mut caution)
    }

    /// Where derivatives do not find the way, the impacts since `settled` are sampled for a better start.
    fn stage(
        &self,
        problem: &Problem,
        trial: Trial,
        settled: f64,
        steps: usize,
        random: &mut Random,
    ) -> Trial {
        let mut caution = CAUTION;
        let trial = self.descend(problem, trial, steps, &mut caution);
        if distance(&trial) < self.lost {
            return trial;
        }
        let branch = Branch {
            parent: &trial.recipe,
            scope: problem.scope(settled),
            amount: random.scale(0.3, 1.5),
            aim: None,
        };
        let from = problem.replay(&trial.recipe, settled, self.budget);
        let batch =
            from.map(|from| branch.grow(problem, &from, 2 * BRANCHES, Score::WORST, random, self.budget));
        let other =
            batch.and_then(|batch| batch.best).map(|other| self.descend(problem, other, steps, &mut caution));
        other.filter(|other| other.score < trial.score).unwrap_or(trial)
    }

    fn descend(&self, problem: &Problem, mut trial: Trial, steps: usize, caution: &mut f64) -> Trial {
        for _ in 0..steps {
            if distance(&trial) < self.close || self.budget.is_over() {
                break;
            }
            let Some(next) = self.step(problem, &trial, caution) else { break };
            let before = distance(&std::mem::replace(&mut trial, next));
            if before - distance(&trial) < (self.gain.0 * before).min(self.gain.1) {
                break;
            }
        }
        trial
    }

    fn step(&self, problem: &Problem, trial: &Trial, caution: &mut f64) -> Option<Trial> {
        let model = match problem.reference.as_ref().map(|it| &it.probes[..]) {
            Some(probes) => LinearModel::over(
                problem,
                trial,
                strongest(problem, trial, probes, PASSES),
                Some(probes),
                self.budget,
            ),
            None => LinearModel::of(problem, trial, None, true, self.budget),
        }?;
        let offsets = problem.reference.as_ref().map(|it| offsets(it, problem.scene(), trial.recording()));
        for part in [1.0, 0.7, 0.4, 0.15] {
            let step = match &offsets {
                Some(offsets) => model.fit(offsets, *caution),
                None => model.step(&DVector::zeros(model.draws.len()), &model.excess, None, *caution),
            };
            match problem.attempt(
                model.from.clone(),
                &model.recipe_after(&(step * part)),
                Score::WORST,
                self.budget,
            ) {
                Ok(next) if next.score < trial.score => {
                    *caution /= 5.0;
                    return Some(next);
                }
                _ => *caution = (*caution * 5.0).min(100.0),
            }
        }
        None
    }
}

/// In metres. A problem has a reference or objectives here, and so one of the two is 0.
fn distance(trial: &Trial) -> f64 {
    trial.stray + trial.miss
}
