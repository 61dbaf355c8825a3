//! Differential control: measure the miss, solve for δu through ∂S/∂u within the limits, step, and repeat.

use manyworlds_physics::Impact;
use nalgebra::DVector;
use rayon::prelude::*;

use crate::aim::size;
use crate::branch::{Branch, Brood, best_of};
use crate::chance::Chance;
use crate::effort::Effort;
use crate::model::{Model, offsets};
use crate::task::{Score, Task, Trial};
use crate::tune;

/// How many times a step may be shortened before the model is given up.
const TRIES: usize = 3;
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
        Self { trust: (tune("trust", 0.7) * radius).max(0.5 * trial.miss), is_patient, slow: 0 }
    }

    /// Whether another step is worth its cost.
    pub fn is_live(&self) -> bool {
        self.slow < if self.is_patient { 4 } else { tune("slow", 2.0) as u32 }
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
        if !self.is_patient && trial.assessments.iter().any(|it| it.is_toppled) {
            return self.give_up();
        }
        let Some(model) = Model::of(task, trial, None, effort) else { return self.give_up() };
        let excess = model.excess.norm();
        let damping = (tune("damp", 0.02) * (excess / self.trust).powi(2)).clamp(1e-9, tune("dampmax", 0.02));
        let full = model.step(&DVector::zeros(model.draws.len()), &model.excess, None, damping);
        let left = model.predict(&full);
        let closes_a_gap = model.gaps.iter().any(|&row| left[row] < 0.7 * model.excess[row]);
        let enough = if self.is_patient { 0.9999 } else { tune("gate", 0.6) };
        if left.norm() >= enough * excess && !closes_a_gap {
            return self.give_up();
        }

        let length = model.length(&full);
        let mut overshot = None;
        for attempt in 0..TRIES { let part = (self.trust / length).min(1.0);
            let step = &full * part;
            let promised = excess * excess - model.predict(&step).norm_squared();
            let kept = |next: &Trial| (trial.miss * trial.miss - next.miss * next.miss) / promised;
            let next = take(task, &model, trial, &step, damping, &|next| kept(next) > 0.7, effort);
            if tune("trace", 0.0) > 1.0 {
                eprintln!(
                    "      cols {} t0 {:.2} miss {:.4} left {:.4} len {:.3} part {:.2} -> {:?}",
                    model.draws.len(),
                    model.draws[0].time,
                    trial.miss,
                    left.norm(),
                    length,
                    part,
                    next.as_ref().map(|n| n.miss as f32)
                );
            }
            match next {
                Some(next) if next.met || next.shortfall() < trial.shortfall() => {
                    let is_good = kept(&next) > 0.6 || next.score.lacking < trial.score.lacking;
                    self.trust =
                        if is_good { self.trust.max(2.0 * part * length) } else { 0.7 * part * length };
                    let gains = next.miss < tune("gain", 0.85) * trial.miss
                        || is_good && (self.is_patient || closes_a_gap);
                    self.slow = if gains { 0 } else { self.slow + 1 };
                    return Some(next);
                }
                next => overshot = overshot.or(next),
}
if attempt < tune("dtries", 2.0) as usize && let Some(next) = detour(task, &model, trial, part, damping, chance, effort) {
self.slow = if next.miss < tune("gain", 0.85) * trial.miss { 0 } else { self.slow + 1 };
return Some(next);
}
            self.trust = tune("shrink", 0.3) * part * length;
        }
        let across = overshot.and_then(|overshot| cross(task, trial, &overshot, chance, effort));
        self.trust /= tune("shrink", 0.3).powi(2);
        if across.is_none() {
            self.give_up()
        } else {
            self.slow += 1;
            across
        }
    }
}

/// A step has run into a change in the order of impacts. There are far more entries of u than goals, so many other
/// steps promise as much, and some of them lead away from the change. Tries a few.
fn detour(task: &Task, model: &Model, trial: &Trial, part: f64, damping: f64, chance: &mut Chance, effort: &Effort) -> Option<Trial> {
let chances: Vec<Chance> = (0..tune("detours", 4.0) as usize).map(|_| chance.fork()).collect();
let attempt = |mut chance: Chance| {
if effort.is_stopped() { return None; }
let step = model.detour(&(&model.excess * part * chance.scale(0.4, 1.0)), damping, &mut chance);
task.attempt(model.from.clone(), &model.recipe_after(&step), trial.score, effort).ok()
};
let trials: Vec<Trial> = chances.into_par_iter().filter_map(attempt).collect();
best_of(trials.into_iter().filter(|next| next.met || next.shortfall() < trial.shortfall()))
}

/// Takes a step. If the result is not good, takes out its second-order error with the same model: bending the
/// motion back to the predicted one costs a plain run, where new derivatives cost twenty.
fn take(
    task: &Task,
    model: &Model,
    trial: &Trial,
    step: &DVector<f64>,
    damping: f64,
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
    for _ in 0..tune("chord", 2.0) as usize {
        if best.met || is_good(&best) || surprise.norm() > tune("wild", 2.0) * model.length(step) {
            break;
        }
        let unforeseen = change_of_terms(task, trial, &best) - &model.slopes * step;
        taken += model.step(&taken, &unforeseen, Some(&surprise), damping.max(tune("cd", 0.3)));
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
                aim.measure(task.scene(), term, assessment.time, &|body| {
                    trial.recording().state(body, assessment.time)
                })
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
    let Brood { best, .. } =
        branch.grow(task, &from, tune("cross", CROSSINGS as f64) as usize, trial.score, chance, effort);
    best
}

/// Moves a world that meets its goals closer to the task's reference, while it goes on meeting them.
pub(crate) fn draw_closer(task: &Task, trial: &Trial, chance: &mut Chance, effort: &Effort) -> Option<Trial> {
    /// Small, so that the goals hold while the motion moves.
    const DAMPING: f64 = 1e-4;
    let reference = task.reference.as_ref()?;
    let model = Model::of(task, trial, Some(&reference.probes), effort)?;
    let offsets = offsets(reference, task.scene(), trial.recording());
    let mut step = model.step(&DVector::zeros(model.draws.len()), &model.excess, Some(&offsets), DAMPING);
    for _ in 0..TRIES {
        if model.length(&step) < 0.05 * trial.stray || effort.is_over() {
            break;
        }
        let mut next = take(task, &model, trial, &step, DAMPING, &|_| false, effort)?;
        let mut steering = Steering::new(task, &next, false);
        while !next.met && next.stray < trial.stray && steering.is_live() && !effort.is_over() {
            next = steering.step(task, &next, chance, effort).unwrap_or(next);
        }
        if next.met && next.stray < trial.stray {
            return Some(next);
        }
        step *= 0.3;
    }
    None
}
