//! Differential control: measure the miss, solve for δu through ∂S/∂u within the limits, step, and repeat.

use nalgebra::DVector;

use crate::methods::linear::{LinearModel, offsets};
use crate::problem::budget::Budget;
use crate::problem::residual::size;
use crate::problem::{Problem, Score, Trial};
use crate::tuning::steer::*;

/// The steering of one world. It can be paused between steps.
#[derive(Clone, Debug)]
pub(crate) struct Steering {
    /// The length of step that the linear model is trusted for, in metres.
    trust: f64,
    /// Whether to go on where the model promises only a small gain.
    is_patient: bool,
    /// Steps in a row that gained little.
    slow: u32,
}

impl Steering {
    pub fn new(problem: &Problem, trial: &Trial, is_patient: bool) -> Self {
        let residuals = problem.terms(trial).flat_map(|(_, it)| &it.residuals);
        let radius = residuals.map(|residual| size(problem.scene(), residual.body)).fold(0.0, f64::max);
        // Most of a path's miss may be there to stay, so that no step promises much.
        let is_patient = is_patient
            || problem
                .objectives
                .iter()
                .zip(&trial.assessments)
                .any(|(objective, it)| objective.goal().follow().is_some() && !it.met);
        Self { trust: (FIRST_TRUST * radius).max(0.5 * trial.miss), is_patient, slow: 0 }
    }

    /// Whether another step is worth its cost.
    pub fn is_live(&self) -> bool {
        self.slow < if self.is_patient { 4 } else { 2 }
    }

    fn give_up(&mut self) -> Option<Trial> {
        self.slow = u32::MAX;
        None
    }

    /// One Gauss-Newton step with a trust region: a world that misses by less, if it finds one.
    pub fn step(&mut self, problem: &Problem, trial: &Trial, budget: &Budget) -> Option<Trial> {
        let is_toppled = trial.assessments.iter().any(|it| it.is_toppled);
        // In a tangle a pass costs as much as a dozen worlds, and seldom finds a step.
        if !self.is_patient && (is_toppled || problem.is_tangled_at(trial, &problem.first_fault(trial))) {
            return self.give_up();
        }
        let Some(model) = LinearModel::of(problem, trial, None, self.is_patient || self.slow > 0, budget)
        else {
            return self.give_up();
        };
        let excess = model.excess.norm();
        let damping = DAMPING * (excess / self.trust).powi(2).clamp(1e-7, 1.0);
        let full = model.step(&DVector::zeros(model.draws.len()), &model.excess, None, damping);
        let left = model.predict(&full);
        let closes_a_gap = model.gaps.iter().any(|&row| left[row] < 0.7 * model.excess[row]);
        let enough = if self.is_patient { 0.9999 } else { PROMISE };
        if left.norm() >= enough * excess && !closes_a_gap {
            return self.give_up();
        }

        let length = model.length(&full);
        for _ in 0..TRIES {
            let part = (self.trust / length).min(1.0);
            let step = &full * part;
            let promised = excess * excess - model.predict(&step).norm_squared();
            let kept = |next: &Trial| (trial.miss * trial.miss - next.miss * next.miss) / promised;
            let next = take(problem, &model, trial, &step, &|next| kept(next) > 0.7, budget);
            if let Some(next) = next.filter(|next| next.met || next.shortfall() < trial.shortfall()) {
                let is_good = kept(&next) > 0.6 || next.score.lacking < trial.score.lacking;
                self.trust = if is_good { self.trust.max(2.0 * part * length) } else { 0.7 * part * length };
                let gains = next.miss < GAIN * trial.miss || is_good && (self.is_patient || closes_a_gap);
                self.slow = if gains { 0 } else { self.slow + 1 };
                return Some(next);
            }
            self.trust = SHRINK * part * length;
        }
        self.give_up()
    }
}

/// Takes a step. If the result is not good, takes out its second-order error with the same model: bending the
/// motion back to the predicted one costs a plain run, where new derivatives cost twenty.
fn take(
    problem: &Problem,
    model: &LinearModel,
    trial: &Trial,
    step: &DVector<f64>,
    is_good: &dyn Fn(&Trial) -> bool,
    budget: &Budget,
) -> Option<Trial> {
    let run = |step: &DVector<f64>| {
        let attempt =
            || problem.attempt(model.from.clone(), &model.recipe_after(step), Score::WORST, budget).ok();
        if budget.is_stopped() { None } else { attempt() }
    };
    let mut best = run(step)?;
    let mut surprise = model.surprise(problem.scene(), best.recording(), step);
    let mut taken = step.clone();
    for _ in 0..CORRECTIONS {
        if best.met || is_good(&best) || surprise.norm() > 2.0 * model.length(step) {
            break;
        }
        let unforeseen = change_of_residuals(problem, trial, &best) - &model.slopes * step;
        taken += model.step(&taken, &unforeseen, Some(&surprise), CORRECTION_DAMPING);
        let Some(next) = run(&taken).filter(|next| next.met || next.shortfall() < best.shortfall()) else {
            break;
        };
        surprise = model.surprise(problem.scene(), next.recording(), step);
        best = next;
    }
    Some(best)
}

/// How each residual that `from` must change, or keep firmly, differs in another world at the same moment.
fn change_of_residuals(problem: &Problem, from: &Trial, to: &Trial) -> DVector<f64> {
    let mut changes = Vec::new();
    for (term, assessment) in problem.terms(from) {
        for residual in &assessment.residuals {
            let measure = |trial: &Trial| {
                term.measure(problem.scene(), residual, residual.time, &|body| {
                    trial.recording().state(body, residual.time)
                })
            };
            changes.extend(&((measure(to) - measure(from)) * residual.firmness(from.score.distance)));
        }
    }
    DVector::from_vec(changes)
}

/// Moves a world that meets its goals closer to the problem's reference, while it goes on meeting them.
pub(crate) fn draw_closer(problem: &Problem, trial: &Trial, budget: &Budget) -> Option<Trial> {
    let reference = problem.reference.as_ref().filter(|it| !problem.is_tangled_at(trial, &it.probes))?;
    let model = LinearModel::of(problem, trial, Some(&reference.probes), true, budget)?;
    let offsets = offsets(reference, problem.scene(), trial.recording());
    let mut step = model.step(&DVector::zeros(model.draws.len()), &model.excess, Some(&offsets), PULL);
    for _ in 0..TRIES {
        if model.length(&step) < 0.05 * trial.stray || budget.is_over() {
            break;
        }
        let mut next = take(problem, &model, trial, &step, &|_| false, budget)?;
        let mut steering = Steering::new(problem, &next, false);
        while !next.met && next.stray < trial.stray && steering.is_live() && !budget.is_over() {
            next = steering.step(problem, &next, budget).unwrap_or(next);
        }
        if next.met && next.stray < trial.stray {
            return Some(next);
        }
        step *= SHRINK;
    }
    None
}

/// Steers toward the goals for as long as derivatives help, and for at most this many steps.
pub(crate) fn steer_to_goals(
    problem: &Problem,
    mut trial: Trial,
    (is_patient, steps): (bool, usize),
    budget: &Budget,
) -> Trial {
    let mut steering = Steering::new(problem, &trial, is_patient);
    for _ in 0..steps {
        if trial.met || !steering.is_live() || budget.is_over() {
            break;
        }
        trial = steering.step(problem, &trial, budget).unwrap_or(trial);
    }
    trial
}
