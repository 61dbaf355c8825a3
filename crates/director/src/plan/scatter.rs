//! Scattering: choosing how something breaks, so that its pieces can then be placed as a crowd is.
//!
//! Pieces have no starts of their own, and any change to the break changes them all. So one break is chosen, and
//! planning begins at the moment when they fly apart. From then on each piece is steered by its own bounces.

use std::collections::BTreeSet;
use std::sync::Arc;

use manyworlds_physics::{Recording, Scene, Simulation};
use rayon::prelude::*;

use super::subsets::{divide, members};
use crate::methods::sample::elsewhere;
use crate::problem::budget::Budget;
use crate::problem::influence::is_mutual;
use crate::problem::random::Random;
use crate::problem::{Problem, Trial};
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
        let (time, freedom) = freest(scene, world.recording(), &pieces, end)?;
        Some(((world.met, freedom), time, world.recipe))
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

/// The moment at which pieces can be steered most, and the sum then of the speeds at which the free ones will land.
/// A piece is free if it flies alone, and its next impact is with something that it cannot move.
fn freest(scene: &Scene, recording: &Recording, pieces: &[usize], end: f64) -> Option<(f64, f64)> {
    let first = recording.breaks().first()?.time;
    let freedom = |time: f64| {
        let mut next = vec![None; scene.blueprint().bodies.len()];
        for impact in recording.impacts().iter().rev().take_while(|it| it.time >= time) {
            let is_alone = impact.bodies.iter().any(|&body| scene.release(body).is_none());
            impact.bodies.into_iter().for_each(|body| next[body] = is_alone.then_some(impact.speed));
        }
        let flies = |&&body: &&usize| {
            recording.segments(body).leading_to(time).is_some_and(|it| it.is_free() && it.lever() == 0.0)
        };
        pieces.iter().filter(flies).filter_map(|&body| next[body]).sum::<f64>()
    };
    // Pieces land soon after a break, so the moments are closest together there.
    let times =
        (1..=MOMENTS).map(|at| f64::from(at) / f64::from(MOMENTS)).map(|it| first + (end - first) * it * it);
    times
        .map(|time| (time, freedom(time)))
        .filter(|it| it.1 > 0.0)
        .reduce(|a, b| if b.1 > a.1 { b } else { a })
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
