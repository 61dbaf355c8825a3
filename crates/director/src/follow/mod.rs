//! Following a track or a path: its marks as terms of the miss, and the fit that the search starts from.

mod fitted;
mod launch;

use std::sync::Arc;

use manyworlds_physics::{BodyState, Recording, Scene};
use manyworlds_shot::{Follow, Goal, When};
use nalgebra::Vector3;
use rayon::prelude::*;

pub use self::fitted::Fitted;
pub(crate) use self::fitted::fitted;
use crate::aim::{Aim, Assessment};
use crate::branch::best_of;
use crate::chance::Chance;
use crate::effort::Effort;
use crate::likeness::turn;
use crate::measure::{Measure, Term, size};
use crate::stages::Fitter;
use crate::steer::Steering;
use crate::task::{Task, Trial};

/// A mark slides along a motion that is faster than this, in m/s.
const LEAST_SPEED: f64 = 0.01;
/// The part of a path by which launches are compared.
const OPENING: f64 = 0.3;
/// The number of stages in each try. They part at different bounces, and so come to different worlds.
const STAGES: [usize; 4] = [6, 9, 14, 20];
/// A fit has converged once a step gains less than this part of the miss. Much of that is noise, which stays.
const GAIN: f64 = 0.005;
/// A fit that is within this part of the tolerance needs no other try.
const AMPLY: f64 = 0.5;
/// How often a world that meets all goals is drawn toward its paths, and then mended.
const ROUNDS: usize = 3;

/// The terms of all marks together are as long as the root mean square distance.
pub(crate) fn assess(aim: &Aim, follow: &Follow, scene: &Scene, recording: &Recording) -> Assessment {
    let body = aim.goal().bodies[0];
    let (state, window) = (|time| recording.state(body, time), aim.judge.lifetime(body));
    let times = follow.times(window, state);
    let fit = follow.fit(&times, state);
    let (margin, each) = (follow.margin(&fit), (times.len() as f64).recip().sqrt());
    let mut terms = Vec::new();
    for (index, (mark, &time)) in follow.marks.iter().zip(&times).enumerate() {
        let now = state(time);
        let term = |measure, weight: f64, offset: Vector3<f64>| {
            let excess = if margin < 0.0 { offset * weight } else { Vector3::zeros() };
            Term { body, time, measure, weight, excess, slack: margin.max(0.0) }
        };
        let along =
            now.velocity.try_normalize(LEAST_SPEED).filter(|_| !follow.is_timed && !window.contains(&time));
        let shift = Measure::Shift { mark: index, along: along.unwrap_or_default() };
        terms.push(term(shift, each, now.position - mark.position));
        let turned = |target| {
            term(Measure::Turn { mark: index }, each * size(scene, body), turn(&target, &now.rotation))
        };
        terms.extend(mark.rotation.map(turned));
    }
    Assessment { met: margin >= 0.0, time: fit.worst.1, terms, ..Assessment::default() }
}

/// One of the measures that [`assess`] gives.
pub(crate) fn measure(goal: &Goal, measure: Measure, state: &BodyState) -> Option<Vector3<f64>> {
    let marks = &goal.follow.as_ref()?.marks;
    match measure {
        Measure::Shift { mark, along } => {
            let offset = state.position - marks[mark].position;
            Some(offset - along * along.dot(&offset))
        }
        Measure::Turn { mark } => Some(turn(&marks[mark].rotation?, &state.rotation)),
        _ => None,
    }
}

/// The least-squares fit of a task's paths alone, from where their own first marks say that the bodies start.
pub(crate) fn fit(task: &Task, origin: &Trial, chance: &mut Chance, effort: &Effort) -> Option<Trial> {
    let opening = exactly(task, OPENING, false);
    let mut start = opening.try_world(&origin.recipe, effort)?;
    for aim in &opening.aims {
        let launched =
            launch::recipes(task, aim, &start.recipe).filter_map(|it| opening.try_world(&it, effort));
        start = best_of(launched.collect::<Vec<_>>().into_iter().chain([start]))?;
    }
    let (fitter, whole) = (fitter(task, effort), exactly(task, 1.0, false));
    let in_stages = |(count, mut chance): (usize, Chance)| {
        let stages =
            Vec::from_iter((1..=count).map(|stage| exactly(task, stage as f64 / count as f64, false)));
        whole.try_world(&fitter.in_stages(&stages, &start.recipe, &mut chance)?, effort)
    };
    let [first, others @ ..] = STAGES.map(|count| (count, chance.fork()));
    let mut best = in_stages(first);
    if best.as_ref().is_none_or(|best| best.miss > AMPLY * fitter.lost) {
        let others: Vec<Trial> = others.into_par_iter().filter_map(in_stages).collect();
        best = best_of(best.into_iter().chain(others));
    }
    task.try_world(&best?.recipe, effort)
}

/// A world that meets its goals too, and follows its paths more closely. To be within their tolerance is not yet
/// to be their best fit.
pub(crate) fn closer(task: &Task, trial: &Trial, chance: &mut Chance, effort: &Effort) -> Option<Trial> {
    let (fitter, held, alone) = (fitter(task, effort), exactly(task, 1.0, true), exactly(task, 1.0, false));
    let distance = |trial: &Trial| alone.adopt(trial.recipe.clone(), trial.simulation.clone()).miss;
    let mut best: Option<Trial> = None;
    for _ in 0..ROUNDS {
        let from = best.as_ref().unwrap_or(trial);
        let drawn = fitter.converge(&held, held.adopt(from.recipe.clone(), from.simulation.clone()));
        let mut next = task.adopt(drawn.recipe, drawn.simulation);
        let mut steering = Steering::new(task, &next, false);
        while !next.met && steering.is_live() && !effort.is_over() {
            next = steering.step(task, &next, chance, effort).unwrap_or(next);
        }
        if !next.met || distance(&next) > (1.0 - GAIN) * distance(from) {
            break;
        }
        best = Some(next);
    }
    best
}

fn fitter<'a>(task: &Task, effort: &'a Effort<'a>) -> Fitter<'a> {
    let tolerances = task.aims.iter().filter_map(|aim| Some(aim.goal().follow.as_ref()?.tolerance));
    let lost = tolerances.map(|it| it * it).sum::<f64>().sqrt();
    Fitter { close: 1e-3 * lost, lost, gain: (GAIN, f64::INFINITY), effort }
}

/// The task with a share of each path, and no tolerance for it. Its other goals are `held`, or left out.
fn exactly(task: &Task, share: f64, held: bool) -> Task {
    let aim = |aim: &Aim| {
        let Some(follow) = &aim.goal().follow else {
            return held.then(|| Aim { is_pin: true, ..aim.clone() });
        };
        let count = ((follow.marks.len() as f64 * share).ceil() as usize).max(2).min(follow.marks.len());
        let follow =
            Follow { marks: follow.marks[..count].to_vec(), tolerance: 0.0, ..Follow::clone(follow) };
        let span = When::During([0, count - 1].map(|at| follow.marks[at].time));
        let when = if follow.is_timed { span } else { aim.goal().when };
        Some(Aim::new(&task.shot, &Goal { when, follow: Some(Arc::new(follow)), ..aim.goal().clone() }))
    };
    Task::new(Arc::clone(&task.shot), task.aims.iter().filter_map(aim).collect(), task.base.clone())
}
