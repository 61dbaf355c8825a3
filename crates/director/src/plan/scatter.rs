//! Scattering: choosing how something breaks, so that its pieces can then be placed as a crowd is.
//!
//! Pieces have no starts of their own, and any change to the break changes them all. So one break is chosen, and
//! planning begins at the moment when they fly apart. From then on each piece is steered by its own bounces.

use std::collections::BTreeSet;
use std::sync::Arc;

use manyworlds_physics::{Impact, Recording, Scene, Simulation};
use manyworlds_shot::Goal;
use manyworlds_shot::offset::offset;
use pathfinding::kuhn_munkres::kuhn_munkres_min;
use pathfinding::matrix::Matrix;
use rayon::prelude::*;

use super::subsets::{divide, members};
use crate::methods::sample::elsewhere;
use crate::problem::budget::Budget;
use crate::problem::influence::is_mutual;
use crate::problem::obstacles::Trail;
use crate::problem::part::Subproblem;
use crate::problem::random::Random;
use crate::problem::residual::size;
use crate::problem::{Problem, Trial};
use crate::tuning::cast::UNIT;
use crate::tuning::events::GRAVITY;
use crate::tuning::scatter::*;

/// If a formation is made of pieces: the same problem, from when they are apart in a world that suits it. With
/// `keeps_break`, that is the problem's own world.
pub(crate) fn scattered(
    whole: &Problem,
    keeps_break: bool,
    random: &mut Random,
    budget: &Budget,
) -> Option<Problem> {
    let (scene, end) = (whole.scene(), whole.shot.duration);
    let pieces = Vec::from_iter(members(whole).into_iter().filter(|&body| scene.is_glued(body)));
    pieces.first()?;
    // Goals about the break itself cannot be mended once it is chosen.
    let about_breaks = whole.objectives.iter().filter(|it| !it.goal().events.breakage.is_empty());
    let bare =
        Problem { objectives: about_breaks.cloned().collect(), reference: None, lasts: end, ..whole.clone() };
    let rate = |world: Trial| {
        let time = freest(scene, world.recording(), &pieces, end)?;
        Some(((world.met, -strain(whole, world.recording(), time)), time, world.recipe))
    };
    let given = bare.try_world(&bare.base, budget);
    let count = given.as_ref().map_or(WORLDS, |it| it.affords(WORLDS * AFFORDED).min(WORLDS));
    let given = given.and_then(rate);
    let forks =
        Vec::from_iter((0..if keeps_break && given.is_some() { 0 } else { count }).map(|_| random.fork()));
    let sampled: Vec<_> =
        forks.into_par_iter().filter_map(|mut it| rate(elsewhere(&bare, &mut it, budget)?)).collect();
    let (_, time, base) = given.into_iter().chain(sampled).reduce(|a, b| if b.0 > a.0 { b } else { a })?;
    let from = Some(Arc::new(bare.replay(&base, time, budget)?));
    Some(Problem { base, from, ..whole.clone() })
}

/// For each body that is free at a time, its next impact. It is free if it flies alone, and next strikes something
/// that it cannot move.
fn landings<'a>(scene: &Scene, recording: &'a Recording, time: f64) -> Vec<Option<&'a Impact>> {
    let mut next = vec![None; scene.blueprint().bodies.len()];
    for impact in recording.impacts().iter().rev().take_while(|it| it.time >= time) {
        let is_alone = impact.bodies.iter().any(|&body| scene.release(body).is_none());
        impact.bodies.into_iter().for_each(|body| next[body] = is_alone.then_some(impact));
    }
    let flies = |body: usize| {
        recording.segments(body).leading_to(time).is_some_and(|it| it.is_free() && it.lever() == 0.0)
    };
    next.into_iter().enumerate().map(|(body, impact)| impact.filter(|_| flies(body))).collect()
}

/// The moment at which pieces can be steered most, by the speeds at which the free ones will land.
fn freest(scene: &Scene, recording: &Recording, pieces: &[usize], end: f64) -> Option<f64> {
    let first = recording.breaks().first()?.time;
    let freedom = |time: f64| {
        let landings = landings(scene, recording, time);
        pieces.iter().filter_map(|&body| landings[body]).map(|impact| impact.speed).sum::<f64>()
    };
    // Pieces land soon after a break, so the moments are closest together there.
    let shares = (1..=MOMENTS).map(|at| f64::from(at) / f64::from(MOMENTS));
    let times = shares.map(|share| first + (end - first) * share * share).map(|time| (time, freedom(time)));
    times.filter(|it| it.1 > 0.0).reduce(|a, b| if b.1 > a.1 { b } else { a }).map(|it| it.0)
}

/// How badly the pieces that fly apart at a time suit the formations: the least sum of the squares of the shares of
/// their reach that it takes to fill the places. It is judged from their landings, with no simulation.
fn strain(whole: &Problem, recording: &Recording, time: f64) -> f64 {
    let (scene, landings) = (whole.scene(), landings(whole.scene(), recording, time));
    let course = |&body: &usize| match landings[body] {
        Some(&Impact { time, normal, speed, .. }) => {
            let (state, hop) = (recording.state(body, time), speed / GRAVITY);
            let glide = state.velocity - normal * normal.dot(&state.velocity);
            (
                state.position + glide * (GLIDE * hop),
                size(scene, body) + scene.blueprint().impact.tilt * speed * hop,
            )
        }
        None => (recording.state(body, whole.shot.duration).position, size(scene, body)),
    };
    let of_goal = |goal: &Goal| {
        let (places, courses) =
            (&goal.formation.as_ref()?.places, Vec::from_iter(goal.bodies.iter().map(course)));
        let costs = Matrix::from_fn(places.len(), courses.len(), |(place, body)| {
            let share = offset(&places[place], &courses[body].0).norm() / courses[body].1;
            ((share * share).min(HOPELESS) * UNIT) as i64
        });
        Some(kuhn_munkres_min(&costs).0 as f64 / UNIT)
    };
    whole.shot.goals.iter().filter(|goal| goal.enabled).filter_map(of_goal).sum()
}

/// The subsets of a problem that has been [`scattered`]. Bodies go together if they touch before either of them has
/// had an impact with which it could be steered clear.
pub(crate) fn unavoidable_subsets(problem: &Problem, from: &Simulation, budget: &Budget) -> Vec<Vec<usize>> {
    let (scene, since) = (problem.scene(), from.time());
    let world = Problem::run_on(from.clone(), &problem.base, problem.shot.duration, budget);
    let (mut landed, mut pairs) = (BTreeSet::new(), Vec::new());
    for touch in world.iter().flat_map(|it| it.recording().touches()).filter(|it| it.end >= since) {
        if !is_mutual(scene, touch) {
            landed.extend(touch.bodies.iter().copied().filter(|_| touch.start > since));
        } else if !touch.bodies.iter().any(|body| landed.contains(body)) {
            pairs.push(touch.bodies);
        }
    }
    divide(problem, pairs.into_iter(), members(problem))
}

/// The way of some bodies of a problem that has been [`scattered`], up to the first impact at which they can be steered.
pub(super) fn approach(problem: &Problem, bodies: &[usize]) -> Vec<Arc<Trail>> {
    let budget = Budget::default();
    let part = Subproblem::alone(problem, bodies, &problem.base, &budget);
    let Some(origin) = part.origin(&budget) else { return Vec::new() };
    let span = [problem.since(), part.problem.landing(&origin).unwrap_or(problem.horizon())];
    bodies
        .iter()
        .map(|&body| Arc::new(Trail::of(problem.scene(), body, (origin.recording(), body), span)))
        .collect()
}
