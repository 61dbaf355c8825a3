//! Differential control: measure the miss, solve for δu through ∂S/∂u within the limits, step, and repeat.

use manyworlds_physics::Impact;
use nalgebra::DVector;

use crate::branch::{Branch, Brood};
use crate::chance::Chance;
use crate::effort::Effort;
use crate::measure::size;
use crate::model::{Model, offsets};
use crate::task::{Score, Task, Trial};

/// The length of step that is trusted at first, in radii of the body.
const FIRST_TRUST: f64 = 0.7;
/// What a metre of step costs beside a metre of miss, squared, for a miss as long as the trusted step. It falls
/// with the miss, so that the last steps converge quadratically.
const DAMPING: f64 = 0.02;
/// A model is followed if it promises to leave at most this part of the miss.
const PROMISE: f64 = 0.6;
/// A step gains little if it leaves more than this part of the miss.
const GAIN: f64 = 0.85;
/// How many times a step is tried before the model is given up, and by what factor it is shortened each time.
const TRIES: usize = 3;
const SHRINK: f64 = 0.3;
/// How many second-order corrections a step may get. They weigh the motion nearly as much as the goals.
const CORRECTIONS: usize = 2;
const CORRECTION_DAMPING: f64 = 0.1;
/// How many worlds are sampled to get across a change in the order of impacts.
const CROSSINGS: usize = 4;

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
    pub fn new(task: &Task, trial: &Trial, is_patient: bool) -> Self {
        let terms = trial.assessments.iter().flat_map(|it| &it.terms);
        let radius = terms.map(|term| size(task.scene(), term.body)).fold(0.0, f64::max);
        // Most of a path's miss may be there to stay, so that no step promises much.
        let is_patient = is_patient
            || task
                .aims
                .iter()
                .zip(&trial.assessments)
                .any(|(aim, it)| aim.goal().follow.is_some() && !it.met);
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
    pub fn step(
        &mut self,
        task: &Task,
        trial: &Trial,
        chance: &mut Chance,
        effort: &Effort,
    ) -> Option<Trial> {
        let is_toppled = trial.assessments.iter().any(|it| it.is_toppled);
        // In a heap a pass costs as much as a dozen worlds, and seldom finds a step.
        if !self.is_patient && (is_toppled || task.is_in_heap(trial, &task.first_fault(trial))) {
            return self.give_up();
        }
        let Some(model) = Model::of(task, trial, None, self.is_patient || self.slow > 0, effort) else {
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
        let mut overshot = None;
        for _ in 0..TRIES {
            let part = (self.trust / length).min(1.0);
            let step = &full * part;
            let promised = excess * excess - model.predict(&step).norm_squared();
            let kept = |next: &Trial| (trial.miss * trial.miss - next.miss * next.miss) / promised;
            let next = take(task, &model, trial, &step, &|next| kept(next) > 0.7, effort);
            match next {
                Some(next) if next.met || next.shortfall() < trial.shortfall() => {
                    let is_good = kept(&next) > 0.6 || next.score.lacking < trial.score.lacking;
                    self.trust =
                        if is_good { self.trust.max(2.0 * part * length) } else { 0.7 * part * length };
                    let gains = next.miss < GAIN * trial.miss || is_good && (self.is_patient || closes_a_gap);
                    self.slow = if gains { 0 } else { self.slow + 1 };
                    return Some(next);
                }
                next => overshot = overshot.or(next),
            }

            self.trust = SHRINK * part * length;
        }
        let across = overshot.and_then(|overshot| cross(task, trial, &overshot, chance, effort));
        self.trust /= SHRINK * SHRINK;
        if across.is_none() {
            self.give_up()
        } else {
            self.slow += 1;
            across
        }
    }
}

/// Takes a step. If the result is not good, takes out its second-order error with the same model: bending the
/// motion back to the predicted one costs a plain run, where new derivatives cost twenty.
fn take(
    task: &Task,
    model: &Model,
    trial: &Trial,
    step: &DVector<f64>,
    is_good: &dyn Fn(&Trial) -> bool,
    effort: &Effort,
) -> Option<Trial> {
    let run = |step: &DVector<f64>| {
        let attempt =
            || task.attempt(model.from.clone(), &model.recipe_after(step), Score::WORST, effort).ok();
        if effort.is_stopped() { None } else { attempt() }
    };
    let mut best = run(step)?;
    let mut surprise = model.surprise(task.scene(), best.recording(), step);
    let mut taken = step.clone();
    for _ in 0..CORRECTIONS {
        if best.met || is_good(&best) || surprise.norm() > 2.0 * model.length(step) {
            break;
        }
        let unforeseen = change_of_terms(task, trial, &best) - &model.slopes * step;
        taken += model.step(&taken, &unforeseen, Some(&surprise), CORRECTION_DAMPING);
        let Some(next) = run(&taken).filter(|next| next.met || next.shortfall() < best.shortfall()) else {
            break;
        };
        surprise = model.surprise(task.scene(), next.recording(), step);
        best = next;
    }
    Some(best)
}

/// How each term that `from` must change, or keep firmly, differs in another world at the same moment.
fn change_of_terms(task: &Task, from: &Trial, to: &Trial) -> DVector<f64> {
    let mut changes = Vec::new();
    for (aim, assessment) in task.aims.iter().zip(&from.assessments) {
        for term in &assessment.terms {
            let measure = |trial: &Trial| {
                aim.measure(task.scene(), term, term.time, &|body| trial.recording().state(body, term.time))
            };
            changes.extend(&((measure(to) - measure(from)) * term.firmness(from.score.distance)));
        }
    }
    DVector::from_vec(changes)
}

/// A step has changed the order of impacts, and the derivatives know nothing of what follows the change.
/// Samples that part of the motion again.
fn cross(
    task: &Task,
    trial: &Trial,
    overshot: &Trial,
    chance: &mut Chance,
    effort: &Effort,
) -> Option<Trial> {
    let (before, after) = (trial.recording().impacts(), overshot.recording().impacts());
    let same = before.iter().zip(after).take_while(|(a, b)| a.key == b.key).count();
    let changed: &Impact =
        after.get(same).or(after.last()).filter(|_| same < before.len().max(after.len()))?;
    let branch = Branch { parent: &overshot.recipe, scope: task.scope(changed.time), amount: 1.0 };
    let from = task.replay(&overshot.recipe, changed.time, effort)?;
    let Brood { best, .. } = branch.grow(task, &from, CROSSINGS, trial.score, chance, effort);
    best
}

/// Moves a world that meets its goals closer to the task's reference, while it goes on meeting them.
pub(crate) fn draw_closer(task: &Task, trial: &Trial, chance: &mut Chance, effort: &Effort) -> Option<Trial> {
    /// Small, so that the goals hold while the motion moves.
    const PULL: f64 = 1e-4;
    let reference = task.reference.as_ref().filter(|it| !task.is_in_heap(trial, &it.probes))?;
    let model = Model::of(task, trial, Some(&reference.probes), true, effort)?;
    let offsets = offsets(reference, task.scene(), trial.recording());
    let mut step = model.step(&DVector::zeros(model.draws.len()), &model.excess, Some(&offsets), PULL);
    for _ in 0..TRIES {
        if model.length(&step) < 0.05 * trial.stray || effort.is_over() {
            break;
        }
        let mut next = take(task, &model, trial, &step, &|_| false, effort)?;
        let mut steering = Steering::new(task, &next, false);
        while !next.met && next.stray < trial.stray && steering.is_live() && !effort.is_over() {
            next = steering.step(task, &next, chance, effort).unwrap_or(next);
        }
        if next.met && next.stray < trial.stray {
            return Some(next);
        }
        step *= SHRINK;
    }
    None
}
