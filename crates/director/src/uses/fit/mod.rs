//! Fitting a world to the paths that it must follow: once before the search, and more closely after it.

mod fitted;
mod launch;

use std::sync::Arc;

use manyworlds_shot::{Follow, Goal, When};
use rayon::prelude::*;

pub use self::fitted::Fitted;
pub(crate) use self::fitted::fitted;
use crate::methods::least_squares::LeastSquares;
use crate::methods::sample::best_of;
use crate::methods::steer::steer_to_goals;
use crate::problem::budget::Budget;
use crate::problem::objective::Objective;
use crate::problem::random::Random;
use crate::problem::{Problem, Trial};
use crate::search::scheduler::Scheduler;
use crate::tuning::fit::*;

/// The world near `origin` that follows the paths best, if there are any.
pub(super) fn start(scheduler: &Scheduler, origin: &Trial, random: &mut Random) -> Option<Trial> {
    let (problem, budget) = (&scheduler.whole, &scheduler.budget);
    let can_fit = applies(scheduler) && !problem.draws(origin, None).is_empty();
    can_fit.then(|| scheduler.at_length(|| fit(problem, origin, random, budget)))?
}

/// A world that meets the goals as this one does, and follows the paths as closely as they allow.
pub(super) fn finish(scheduler: &Scheduler, trial: Arc<Trial>) -> Arc<Trial> {
    let (problem, budget) = (&scheduler.whole, &scheduler.budget);
    let closer = || scheduler.at_length(|| closer(problem, &trial, budget));
    (trial.met && applies(scheduler)).then(closer).flatten().map_or(trial, Arc::new)
}

/// A take is to be kept as far as it can be, so its paths are then only goals like any other.
fn applies(scheduler: &Scheduler) -> bool {
    let has_path = scheduler.whole.objectives.iter().any(|objective| objective.goal().follow().is_some());
    has_path && scheduler.options.like.is_none() && scheduler.options.methods.derivatives
}

/// The least-squares fit of a problem's paths alone, from where their own first marks say that the bodies start.
fn fit(problem: &Problem, origin: &Trial, random: &mut Random, budget: &Budget) -> Option<Trial> {
    let opening = exactly(problem, OPENING, false);
    let mut start = opening.try_world(&origin.recipe, budget)?;
    for objective in &opening.objectives {
        let launched = launch::recipes(problem, objective, &start.recipe)
            .filter_map(|it| opening.try_world(&it, budget));
        start = best_of(launched.collect::<Vec<_>>().into_iter().chain([start]))?;
    }
    let (fitter, whole) = (fitter(problem, budget), exactly(problem, 1.0, false));
    let in_stages = |(count, mut random): (usize, Random)| {
        let stages =
            Vec::from_iter((1..=count).map(|stage| exactly(problem, stage as f64 / count as f64, false)));
        whole.try_world(&fitter.in_stages(&stages, &start.recipe, &mut random)?, budget)
    };
    let [first, others @ ..] = STAGES.map(|count| (count, random.fork()));
    let mut best = in_stages(first);
    if best.as_ref().is_none_or(|best| best.miss > AMPLY * fitter.lost) {
        let others: Vec<Trial> = others.into_par_iter().filter_map(in_stages).collect();
        best = best_of(best.into_iter().chain(others));
    }
    problem.try_world(&best?.recipe, budget)
}

/// A world that meets its goals too, and follows its paths more closely. To be within their tolerance is not yet
/// to be their best fit.
fn closer(problem: &Problem, trial: &Trial, budget: &Budget) -> Option<Trial> {
    let (fitter, held, alone) =
        (fitter(problem, budget), exactly(problem, 1.0, true), exactly(problem, 1.0, false));
    let distance = |trial: &Trial| alone.adopt(trial.recipe.clone(), trial.simulation.clone()).miss;
    let mut best: Option<Trial> = None;
    for _ in 0..ROUNDS {
        let from = best.as_ref().unwrap_or(trial);
        let drawn = fitter.converge(&held, held.adopt(from.recipe.clone(), from.simulation.clone()));
        let next = problem.adopt(drawn.recipe, drawn.simulation);
        let next = steer_to_goals(problem, next, (false, usize::MAX), budget);
        if !next.met || distance(&next) > (1.0 - GAIN) * distance(from) {
            break;
        }
        best = Some(next);
    }
    best
}

fn fitter<'a>(problem: &Problem, budget: &'a Budget<'a>) -> LeastSquares<'a> {
    let tolerances =
        problem.objectives.iter().filter_map(|objective| Some(objective.goal().follow()?.tolerance));
    let lost = tolerances.map(|it| it * it).sum::<f64>().sqrt();
    LeastSquares { close: 1e-3 * lost, lost, gain: (GAIN, f64::INFINITY), budget }
}

/// The problem with a share of each path, and no tolerance for it. Its other goals are `held`, or left out.
fn exactly(problem: &Problem, share: f64, held: bool) -> Problem {
    let objective = |objective: &Objective| {
        let Some(follow) = objective.goal().follow() else {
            return held.then(|| Objective { is_pin: true, ..objective.clone() });
        };
        let count = ((follow.marks.len() as f64 * share).ceil() as usize).max(2).min(follow.marks.len());
        let follow =
            Follow { marks: follow.marks[..count].to_vec(), tolerance: 0.0, ..Follow::clone(follow) };
        let span = When::During([0, count - 1].map(|at| follow.marks[at].time));
        let when = if follow.is_timed { span } else { objective.goal().when };
        Some(Objective::new(
            &problem.shot,
            &Goal { when, motion: Some(Arc::new(follow)), ..objective.goal().clone() },
        ))
    };
    let objectives = problem.objectives.iter().filter_map(objective).collect();
    let locked = problem.locked.clone();
    Problem { locked, ..Problem::new(Arc::clone(&problem.shot), objectives, problem.base.clone()) }
}
