//! The linear model of one world: how its miss and its motion change with the entries of u.

pub mod derivatives;
mod downhill;
pub mod entries;
mod rows;

use std::collections::BTreeSet;

use manyworlds_ik::minimise_in_box;
use manyworlds_physics::{Draw, Parameters, Recording, Scene, Simulation};
use manyworlds_worlds::Recipe;
use nalgebra::{DMatrix, DVector};

use crate::methods::linear::entries::strongest;
use crate::methods::linear::rows::{Rows, moment};
use crate::problem::residual::{Residual, size};

use crate::methods::linear::derivatives::{Column, differentiate};
use crate::problem::budget::Budget;
use crate::problem::influence::{Influence, is_simulated};
use crate::problem::poses::{PoseSamples, arm};
use crate::problem::{Problem, Trial};
use crate::tuning::linear::*;

/// All is in metres for each share of a limit.
pub(crate) struct LinearModel {
    /// In order of time.
    pub draws: Vec<Draw>,
    /// The world, stopped before the first draw.
    pub from: Simulation,
    recipe: Recipe,
    pub shares: DVector<f64>,
    /// Three rows for each residual of each objective.
    pub excess: DVector<f64>,
    pub slopes: DMatrix<f64>,
    /// The rows of bodies that must touch and do not.
    pub gaps: Vec<usize>,
    /// The world's own motion, and six rows for each of its probes.
    pub motion: PoseSamples,
    sway: DMatrix<f64>,
    /// What a metre of shift counts as in those rows.
    shift: f64,
    /// δᵀ·metric·δ is the square of a step's length: how far it moves the motion, and how far it moves u.
    metric: DMatrix<f64>,
    squares: DMatrix<f64>,
}

impl LinearModel {
    /// In the entries that can do most for a trial; in more of them if it `is_thorough`. There is none if nothing
    /// can be steered. With `probes`, those stand for the motion.
    pub fn of(
        problem: &Problem,
        trial: &Trial,
        probes: Option<&[(usize, f64)]>,
        is_thorough: bool,
        budget: &Budget,
    ) -> Option<Self> {
        let mut subjects = subjects(problem, trial);
        let bodies = distinct(subjects.iter().map(|subject| subject.0)).len();
        let passes = subjects.len().min(MOMENTS * bodies).max(1) * if is_thorough { 4 } else { 2 };
        subjects.extend(probes.unwrap_or_default());
        Self::over(problem, trial, strongest(problem, trial, &subjects, passes), probes, budget)
    }

    /// In these entries, which are in order of time.
    pub fn over(
        problem: &Problem,
        trial: &Trial,
        draws: Vec<Draw>,
        probes: Option<&[(usize, f64)]>,
        budget: &Budget,
    ) -> Option<Self> {
        let (scene, recording) = (problem.scene(), trial.recording());
        let subjects = subjects(problem, trial);
        let first = draws.first()?.time;
        let probes = probes.map_or_else(|| own_probes(recording, &subjects, first), <[_]>::to_vec);
        let motion = PoseSamples::of(probes, |body, time| Some(recording.state(body, time)));
        let probes = [&motion.probes[..], &subjects].concat();

        let from = problem.replay(&trial.recipe, first, budget)?;
        let island = Influence::around(scene, recording, &probes, first);
        let mut alone = from.clone();
        alone.isolate(&|body| island.reaches(body));
        let mut columns = differentiate(alone, &trial.recipe, &draws, &probes, budget).ok()?;
        budget
            .count_work(PASS_COST * trial.cost * draws.len().div_ceil(Simulation::PARAMETERS_A_PASS) as u64);
        for (at, draw) in draws.iter().enumerate() {
            // A derivative that is not finite belongs to a graze, where no step could be trusted anyway.
            let is_finite = columns.iter().all(|it| it[at].iter().all(|entry| entry.abs() < 1e100));
            let limit = scene.limit(draw.parameter);
            columns
                .iter_mut()
                .for_each(|it| it[at] = if is_finite { it[at] * limit } else { Column::zeros() });
        }

        // With no motion to stay close to, only turns count: they are what changes the order of impacts. Where
        // they do not, as for a ball, a step is then simply the least change of u.
        let shift = f64::from(problem.reference.is_some());
        let (of_motion, of_subjects) = columns.split_at(motion.probes.len());
        let sway = DMatrix::from_fn(6 * of_motion.len(), draws.len(), |row, at| {
            let lever = if row % 6 < 3 { shift } else { arm(scene, motion.probes[row / 6].0) };
            of_motion[row / 6][at][row % 6] * lever * motion.weight()
        });
        let columns = |probe| subjects.iter().position(|it| *it == probe).map(|at| &of_subjects[at][..]);
        let rows = Rows::of(problem, trial, draws.len(), &columns);
        let radius = subjects.iter().chain(&motion.probes).map(|it| size(scene, it.0)).fold(0.0, f64::max);
        Some(Self {
            shares: DVector::from_iterator(draws.len(), draws.iter().map(|draw| trial.recipe.share(draw))),
            recipe: trial.recipe.clone(),
            metric: metric(&sway, radius),
            squares: rows.slopes.tr_mul(&rows.slopes),
            excess: rows.excess,
            slopes: rows.slopes,
            gaps: rows.gaps,
            draws,
            from,
            motion,
            sway,
            shift,
        })
    }

    /// The step from `taken` on, within the limits, that best removes `excess` and `offsets` of the motion.
    /// `damping` is what a metre of step costs beside a metre of excess, squared.
    pub fn step(
        &self,
        taken: &DVector<f64>,
        excess: &DVector<f64>,
        offsets: Option<&DVector<f64>>,
        damping: f64,
    ) -> DVector<f64> {
        let mut gradient = self.slopes.tr_mul(excess);
        if let Some(offsets) = offsets {
            gradient += self.sway.tr_mul(offsets) * damping;
        }
        self.least(&(&self.squares + &self.metric * damping), &gradient, taken)
    }

    /// The step that best removes `offsets` of the motion, whatever the goals. `caution` scales what a step costs
    /// beyond the motion that it makes.
    pub fn fit(&self, offsets: &DVector<f64>, caution: f64) -> DVector<f64> {
        let hessian = self.sway.tr_mul(&self.sway) * (1.0 - caution) + &self.metric * caution;
        self.least(&hessian, &self.sway.tr_mul(offsets), &DVector::zeros(self.draws.len()))
    }

    /// Of a quadratic in the step from `taken` on, within the limits.
    fn least(&self, hessian: &DMatrix<f64>, gradient: &DVector<f64>, taken: &DVector<f64>) -> DVector<f64> {
        let shares = &self.shares + taken;
        let (least, most) = (shares.map(|it| (-1.0 - it).min(0.0)), shares.map(|it| (1.0 - it).max(0.0)));
        let step = minimise_in_box(hessian, gradient, &least, &most);
        step.map(|it| if it.is_finite() { it } else { 0.0 })
    }

    /// In metres.
    pub fn length(&self, step: &DVector<f64>) -> f64 {
        step.dot(&(&self.metric * step)).max(0.0).sqrt()
    }

    /// The excess that it predicts after a step.
    pub fn predict(&self, step: &DVector<f64>) -> DVector<f64> {
        &self.excess + &self.slopes * step
    }

    /// How the motion of a recording differs from what the model predicts after a step.
    pub fn surprise(&self, scene: &Scene, recording: &Recording, step: &DVector<f64>) -> DVector<f64> {
        let mut offsets = offsets(&self.motion, scene, recording);
        offsets
            .as_mut_slice()
            .chunks_mut(6)
            .flat_map(|probe| &mut probe[..3])
            .for_each(|it| *it *= self.shift);
        offsets - &self.sway * step
    }

    pub fn recipe_after(&self, step: &DVector<f64>) -> Recipe {
        let mut recipe = self.recipe.clone();
        recipe.steer(
            self.draws.iter().zip(&(&self.shares + step)).map(|(draw, &share)| (draw.parameter, share)),
        );
        recipe
    }
}

/// The offsets of a recording from a motion, as one vector.
pub(crate) fn offsets(motion: &PoseSamples, scene: &Scene, recording: &Recording) -> DVector<f64> {
    let offsets = motion.offsets(scene, recording).flat_map(<[f64; 6]>::from);
    DVector::from_iterator(6 * motion.probes.len(), offsets)
}

/// A step is trusted as far as it leaves the motion alone, for that is what keeps the order of impacts. The
/// diagonal adds two things. A share costs something in itself, so that steps take the least change of u. And
/// a step's second-order error is amplified as much as its own effect is, even where several effects cancel.
fn metric(sway: &DMatrix<f64>, radius: f64) -> DMatrix<f64> {
    let mut metric = sway.tr_mul(sway);
    for at in 0..metric.nrows() {
        let effect = metric[(at, at)].sqrt();
        metric[(at, at)] +=
            (SHARE_IN_RADII * radius).powi(2) + (AMPLIFIED_IN_RADII * radius + UNCANCELLED * effect) * effect;
    }
    metric
}

/// The simulated bodies, and the times, that the residuals of a trial depend on.
fn subjects(problem: &Problem, trial: &Trial) -> Vec<(usize, f64)> {
    let mut subjects = Vec::new();
    for (_, assessment) in problem.terms(trial) {
        let of_residual = |residual: &Residual| {
            Vec::from_iter(residual.bodies().map(|body| (body, moment(assessment, residual))))
        };
        for subject in assessment.residuals.iter().flat_map(of_residual) {
            if is_simulated(problem.scene(), subject.0) && !subjects.contains(&subject) {
                subjects.push(subject);
            }
        }
    }
    subjects
}

fn distinct(bodies: impl Iterator<Item = usize>) -> Vec<usize> {
    bodies.collect::<BTreeSet<_>>().into_iter().collect()
}

/// From the first draw until each subject has reached its time, or has come to rest.
fn own_probes(recording: &Recording, subjects: &[(usize, f64)], first: f64) -> Vec<(usize, f64)> {
    let bodies = distinct(subjects.iter().map(|subject| subject.0));
    let probes = |&body: &usize| {
        let last = subjects.iter().filter(|it| it.0 == body).map(|it| it.1).fold(first, f64::max);
        let still = recording.still_from(body, last);
        PoseSamples::probes(&[body], [first, still.max(first)], PROBES / bodies.len()).collect::<Vec<_>>()
    };
    bodies.iter().flat_map(probes).collect()
}
