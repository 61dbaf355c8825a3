//! Which entries of u are worth working on.

use std::collections::BTreeMap;

use manyworlds_physics::{Draw, Quantity, Simulation};

use crate::problem::{Problem, Trial};
use crate::tuning::linear::*;

/// The speed of the impact that each draw belongs to, if it belongs to one.
fn speeds(trial: &Trial) -> impl Fn(&Draw) -> Option<f64> {
    let speeds: BTreeMap<u64, f64> =
        trial.recording().impacts().iter().map(|it| (it.key, it.speed)).collect();
    move |draw| match draw.parameter.quantity {
        Quantity::ImpactTilt | Quantity::ImpactBounce => speeds.get(&draw.parameter.owner).copied(),
        _ => None,
    }
}

/// Leaves out the impacts that are too gentle to do anything about a trial's miss.
pub(crate) fn worth_changing(problem: &Problem, trial: &Trial, mut draws: Vec<Draw>) -> Vec<Draw> {
    let (speed, limits) = (speeds(trial), problem.scene().blueprint().impact);
    let needed = trial.score.distance / (limits.tilt.max(limits.bounce) * AMPLE_TIME);
    let least = needed.min(HARD * draws.iter().filter_map(&speed).fold(0.0, f64::max));
    draws.retain(|draw| speed(draw).is_none_or(|speed| speed >= least));
    draws
}

/// The entries that can do most for some bodies at some times, in order of time: starts, forces and materials,
/// and as many of the hardest impacts as fill about `passes` passes of derivatives.
///
/// Taking the latest impacts instead, which are the tamest, took twice the work on a bouncy die: without its start
/// a step cannot move a tumble and yet keep its shape.
pub(crate) fn strongest(
    problem: &Problem,
    trial: &Trial,
    subjects: &[(usize, f64)],
    passes: usize,
) -> Vec<Draw> {
    const PASS: usize = Simulation::PARAMETERS_A_PASS;
    let (speed, mut draws) =
        (speeds(trial), worth_changing(problem, trial, problem.draws(trial, Some(subjects))));
    // In a tangle only a body's own last impacts are tame enough to steer by.
    if problem.is_tangled_at(trial, subjects) {
        draws.retain(|draw| subjects.iter().any(|subject| draw.bodies.contains(&Some(subject.0))));
        return draws.split_off(draws.len().saturating_sub(PASS));
    }
    let starts = draws.iter().filter(|draw| speed(draw).is_none()).count();
    let strength = |draw: &Draw| {
        let is_own = subjects.iter().any(|subject| draw.bodies.contains(&Some(subject.0)));
        match speed(draw) {
            Some(speed) => {
                if is_own {
                    3.0 * speed
                } else {
                    speed
                }
            }
            None if is_own || starts <= CROWD => f64::INFINITY,
            None => 0.0,
        }
    };
    draws.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
    let affordable = (MODEL_STEPS / trial.cost.max(1)).max(2) as usize;
    draws.truncate(PASS * passes.max(starts.min(CROWD).div_ceil(PASS) + 1).min(affordable));
    draws.sort_by(|a, b| a.time.total_cmp(&b.time));
    draws
}
