//! A least-squares fit of a world to a motion, be it a take's or a path's.
//!
//! A fit to a whole tumble fails, since what follows a wrong bounce says nothing of how to mend it. So the fit starts
//! with the first moments, and takes in more each time that those agree.

use manyworlds_worlds::Recipe;
use nalgebra::DVector;

use crate::branch::{BROOD, Branch};
use crate::chance::Chance;
use crate::effort::Effort;
use crate::entries::strongest;
use crate::model::{Model, offsets};
use crate::task::{Score, Task, Trial};

/// The most steps in a stage, and in the last one.
const STEPS: [usize; 2] = [3, 10];
/// The passes of derivatives in a step toward a reference.
const PASSES: usize = 4;
/// The damping of Levenberg and Marquardt, as each stage starts.
const CAUTION: f64 = 0.3;

/// How exactly to fit. What is fitted is a task's reference if it has one, and else its aims.
#[derive(Clone, Copy)]
pub(crate) struct Fitter<'a> {
    /// A stage that is within this many metres is done, and one that is not within the second has lost its way.
    pub close: f64,
    pub lost: f64,
    /// A step is the last of its stage if it gains less than this part of the distance, and less than these metres.
    pub gain: (f64, f64),
    pub effort: &'a Effort<'a>,
}

impl Fitter<'_> {
    /// Fits each task in turn, from where the last one ended. Each has more of the motion than the one before.
    pub fn in_stages(&self, stages: &[Task], origin: &Recipe, chance: &mut Chance) -> Option<Recipe> {
        let (mut recipe, mut reached) = (origin.clone(), [0.0; 2]);
        for (number, task) in stages.iter().enumerate() {
            let (start, steps) =
                (task.try_world(&recipe, self.effort)?, STEPS[usize::from(number + 1 == stages.len())]);
            let trial = self.stage(task, start, reached[0], steps, chance);
            let probes = task.reference.iter().flat_map(|it| &it.probes).map(|probe| probe.1);
            let terms = trial.assessments.iter().flat_map(|it| &it.terms).map(|term| term.time);
            (reached, recipe) = ([reached[1], probes.chain(terms).fold(0.0, f64::max)], trial.recipe);
        }
        Some(recipe)
    }

    /// The fit of one task, by derivatives alone.
    pub fn converge(&self, task: &Task, trial: Trial) -> Trial {
        let mut caution = CAUTION;
        self.descend(task, trial, STEPS[1], &mut caution)
    }

    /// Where derivatives do not find the way, the impacts since `settled` are sampled for a better start.
    fn stage(&self, task: &Task, trial: Trial, settled: f64, steps: usize, chance: &mut Chance) -> Trial {
        let mut caution = CAUTION;
        let trial = self.descend(task, trial, steps, &mut caution);
        if distance(&trial) < self.lost {
            return trial;
        }
        let branch =
            Branch { parent: &trial.recipe, scope: task.scope(settled), amount: chance.scale(0.3, 1.5) };
        let from = task.replay(&trial.recipe, settled, self.effort);
        let brood = from.map(|from| branch.grow(task, &from, 2 * BROOD, Score::WORST, chance, self.effort));
        let other =
            brood.and_then(|brood| brood.best).map(|other| self.descend(task, other, steps, &mut caution));
        other.filter(|other| other.score < trial.score).unwrap_or(trial)
    }

    fn descend(&self, task: &Task, mut trial: Trial, steps: usize, caution: &mut f64) -> Trial {
        for _ in 0..steps {
            if distance(&trial) < self.close || self.effort.is_over() {
                break;
            }
            let Some(next) = self.step(task, &trial, caution) else { break };
            let before = distance(&std::mem::replace(&mut trial, next));
            if before - distance(&trial) < (self.gain.0 * before).min(self.gain.1) {
                break;
            }
        }
        trial
    }

    fn step(&self, task: &Task, trial: &Trial, caution: &mut f64) -> Option<Trial> {
        let model = match task.reference.as_ref().map(|it| &it.probes[..]) {
            Some(probes) => {
                Model::over(task, trial, strongest(task, trial, probes, PASSES), Some(probes), self.effort)
            }
            None => Model::of(task, trial, None, true, self.effort),
        }?;
        let offsets = task.reference.as_ref().map(|it| offsets(it, task.scene(), trial.recording()));
        for part in [1.0, 0.7, 0.4, 0.15] {
            let step = match &offsets {
                Some(offsets) => model.fit(offsets, *caution),
                None => model.step(&DVector::zeros(model.draws.len()), &model.excess, None, *caution),
            };
            match task.attempt(
                model.from.clone(),
                &model.recipe_after(&(step * part)),
                Score::WORST,
                self.effort,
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

/// In metres. A task has a reference or aims here, and so one of the two is 0.
fn distance(trial: &Trial) -> f64 {
    trial.stray + trial.miss
}
