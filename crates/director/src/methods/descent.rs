//! Lowering a score that can only be asked, by its differences over u.
//!
//! The score is anyone's function of the motion, so its gradient comes from nudging each entry. The engine's own
//! derivatives then say which way down keeps the goals and the tumble, as they do for steering.

use manyworlds_physics::Parameter;
use nalgebra::DVector;
use rayon::prelude::*;

use crate::methods::linear::LinearModel;
use crate::methods::linear::entries::strongest;
use crate::methods::steer::steer_to_goals;
use crate::problem::budget::Budget;
use crate::problem::poses::PoseSamples;
use crate::problem::random::Random;
use crate::problem::{Problem, Score, Trial};
use crate::tuning::scoring::*;
use crate::tuning::{linear, steer};

/// The descent of one world that meets its goals. A step is [`Self::model`], [`Self::nudged`], [`Self::steps`] and
/// [`Self::learn`], between which the caller scores the worlds.
#[derive(Clone, Debug)]
pub(crate) struct Descent {
    /// The length of step that is trusted, in metres.
    trust: f64,
    /// The slope of the last step, in metres for each share.
    last: Vec<(Parameter, f64)>,
}

impl Descent {
    pub fn new(problem: &Problem) -> Self {
        Self { trust: steer::FIRST_TRUST * problem.radius(), last: Vec::new() }
    }

    /// Nothing says which bodies a score reads, so of many, a few are taken at random. There is none in a tangle.
    pub fn model(
        &self,
        problem: &Problem,
        trial: &Trial,
        random: &mut Random,
        budget: &Budget,
    ) -> Option<LinearModel> {
        let (mut bodies, end) = (problem.bodies(), problem.horizon());
        while bodies.len() > BODIES {
            bodies.remove(random.below(bodies.len()));
        }
        let subjects = Vec::from_iter(bodies.iter().map(|&body| (body, end)));
        if problem.is_tangled_at(trial, &subjects) {
            return None;
        }
        let probes = |&body: &usize| {
            let still = trial.recording().still_from(body, end);
            Vec::from_iter(PoseSamples::probes(&[body], [0.0, still], linear::PROBES / bodies.len()))
        };
        // As if it missed by the trusted step: a goal with less room than that is then held firmly.
        let trial = Trial { score: Score { lacking: 0, distance: self.trust }, ..trial.clone() };
        let draws = strongest(problem, &trial, &subjects, PASSES * bodies.len());
        LinearModel::over(
            problem,
            &trial,
            draws,
            Some(&Vec::from_iter(bodies.iter().flat_map(probes))),
            budget,
        )
    }

    /// For each entry, the world with a little less of it and that with a little more, if they meet the goals.
    pub fn nudged(&self, problem: &Problem, model: &LinearModel, budget: &Budget) -> Vec<Option<Trial>> {
        let world = |index: usize| {
            let (entry, by) = (index / 2, [-1.0, 1.0][index % 2] * self.nudge(model, index / 2));
            let mut step = DVector::zeros(model.draws.len());
            step[entry] = by;
            ((model.shares[entry] + by).abs() <= 1.0).then(|| run(problem, model, &step, budget))?
        };
        (0..2 * model.draws.len()).into_par_iter().map(|index| world(index).filter(|it| it.met)).collect()
    }

    /// The change of share that moves the motion by a small part of the trusted step.
    fn nudge(&self, model: &LinearModel, entry: usize) -> f64 {
        let whole = model.length(&DVector::from_fn(model.draws.len(), |at, _| f64::from(at == entry)));
        (NUDGE * self.trust / whole).clamp(NUDGES[0], NUDGES[1])
    }

    /// From the score of the world, and those of its [nudged](Self::nudged) ones.
    pub fn gradient(&self, model: &LinearModel, score: f64, nudged: &[f64]) -> DVector<f64> {
        DVector::from_fn(model.draws.len(), |entry, _| {
            let changes = [score - nudged[2 * entry], nudged[2 * entry + 1] - score];
            // Where one side has a jump, as when an impact comes or goes, the other is the true slope.
            let least =
                changes.into_iter().filter(|it| it.is_finite()).min_by(|a, b| a.abs().total_cmp(&b.abs()));
            least.unwrap_or(0.0) / self.nudge(model, entry)
        })
    }

    /// The worlds after steps of several lengths that meet the goals, each with its length. `excess` is by how much
    /// the score is still to fall.
    pub fn steps(
        &mut self,
        problem: &Problem,
        model: &LinearModel,
        (gradient, excess): (&DVector<f64>, f64),
        budget: &Budget,
    ) -> Vec<(f64, Trial)> {
        let Some(fall) = model.fall(gradient) else { return Vec::new() };
        let slope = gradient / fall;
        let before = |entry: usize, _| {
            self.last.iter().find(|it| it.0 == model.draws[entry].parameter).map_or(0.0, |it| it.1)
        };
        // Steepest descent zigzags down a valley, so steps that do not undo the last one are tried too.
        let last = (!self.last.is_empty()).then(|| DVector::from_fn(slope.len(), before));
        let ways = [None].into_iter().chain(last.as_ref().map(Some));
        let length = self.trust.min(excess / fall);
        let tries = Vec::from_iter(ways.flat_map(|kept| LENGTHS.map(|part| (part * length, kept))));
        self.last = model.draws.iter().zip(&slope).map(|(draw, &slope)| (draw.parameter, slope)).collect();
        self.trust = length;
        let world = |(metres, kept)| {
            let trial = corrected(problem, model, &model.downhill(&slope, metres, kept), &slope, budget)?;
            Some((metres, steer_to_goals(problem, trial, (false, REPAIRS), budget))).filter(|it| it.1.met)
        };
        tries.into_par_iter().filter_map(world).collect()
    }

    /// Takes note of the length of the step that did best, if any gained.
    pub fn learn(&mut self, taken: Option<f64>) {
        match taken {
            Some(length) => self.trust = 2.0 * length,
            None => *self = Self { trust: self.trust * SHRINK, last: Vec::new() },
        }
    }
}

fn run(problem: &Problem, model: &LinearModel, step: &DVector<f64>, budget: &Budget) -> Option<Trial> {
    let attempt =
        || problem.attempt(model.from.clone(), &model.recipe_after(step), Score::WORST, budget).ok();
    if budget.is_stopped() { None } else { attempt() }
}

/// Takes a step, and bends its tumble back to the one that the model foretold, without moving along the slope.
fn corrected(
    problem: &Problem,
    model: &LinearModel,
    step: &DVector<f64>,
    slope: &DVector<f64>,
    budget: &Budget,
) -> Option<Trial> {
    let surprise = |trial: &Trial| model.surprise(problem.scene(), trial.recording(), step);
    let (mut best, mut taken, length) =
        (run(problem, model, step, budget)?, step.clone(), model.length(step));
    for _ in 0..steer::CORRECTIONS {
        let off = surprise(&best);
        if !(FORESEEN * length..2.0 * length).contains(&off.norm()) {
            break;
        }
        taken += model.bend(&taken, &off, slope);
        match run(problem, model, &taken, budget) {
            Some(next) if surprise(&next).norm() < off.norm() => best = next,
            _ => break,
        }
    }
    Some(best)
}
