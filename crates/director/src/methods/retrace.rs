//! Finding the world whose motion is nearest to a take's.

use std::collections::BTreeMap;

use nalgebra::Vector3;
use rayon::prelude::*;

use super::warp::Warp;
use crate::methods::least_squares::LeastSquares;
use crate::methods::steer::steer_to_goals;
use crate::problem::budget::Budget;
use crate::problem::poses::PoseSamples;
use crate::problem::random::Random;
use crate::problem::residual::size;
use crate::problem::take::Take;
use crate::problem::{Problem, Trial};
use crate::tuning::carry::*;

/// The world that follows the take best, for a search to start from, and the problem with the take bent as it was
/// for that world. In a tangle no fit outlasts the first collisions, so none is tried.
pub(crate) fn retrace(
    take: &Take,
    part: &Problem,
    origin: &Trial,
    random: &mut Random,
    budget: &Budget,
) -> Option<(Problem, Trial)> {
    let reference = part.reference.as_ref()?;
    let warp = |&body: &usize| Some((body, Warp::of(take, &part.shot, &part.objectives, body)?));
    let warps: BTreeMap<usize, Warp> = part.subset.iter().filter_map(warp).collect();
    let is_warped = !origin.met && warps.values().any(|warp| warp.size() > 0.0);
    if part.is_faithful(origin) && !is_warped || part.is_tangled(origin) {
        return None;
    }
    let follow = |((stages, pace), mut random): ((usize, f64), Random)| {
        let motion = reference
            .shifted(|body, time| warps.get(&body).map_or_else(Vector3::zeros, |it| it.at(time, pace)));
        let fit = fit_in_stages(part, &motion, origin, stages, &mut random, budget)?;
        let problem = Problem { reference: Some(motion), ..part.clone() };
        let [fit, origin] = [&fit, origin].map(|it| problem.adopt(it.recipe.clone(), it.simulation.clone()));
        let fit = steer_to_goals(&problem, fit, (true, STEPS_HOME), budget);
        Some((problem, if fit.beats(&origin) { fit } else { origin }))
    };
    let mut fits: Vec<(Problem, Trial)> = Vec::new();
    for tries in FITS {
        if !fits.iter().any(|(_, fit)| fit.met && fit.stray < ASTRAY_IN_RADII * part.radius()) {
            let tries = Vec::from(tries.map(|it| (it, random.fork())));
            fits.par_extend(tries.into_par_iter().filter_map(follow));
        }
    }
    fits.into_iter().reduce(|best, fit| if fit.1.beats(&best.1) { fit } else { best })
}

/// The world, from `origin` on, that comes nearest to a motion. The problem's goals are left aside.
fn fit_in_stages(
    problem: &Problem,
    motion: &PoseSamples,
    origin: &Trial,
    stages: usize,
    random: &mut Random,
    budget: &Budget,
) -> Option<Trial> {
    let mut times: Vec<f64> = motion.probes.iter().map(|probe| probe.1).collect();
    times.sort_by(f64::total_cmp);
    let part = |stage: usize| {
        let until = *times.get((times.len() * stage).div_ceil(stages).checked_sub(1)?)?;
        Some(Problem {
            objectives: Vec::new(),
            obstacles: None,
            reference: Some(motion.until(until)),
            ..problem.clone()
        })
    };
    let parts = (1..=stages).map(part).collect::<Option<Vec<_>>>()?;
    let radius = motion.probes.iter().map(|probe| size(problem.scene(), probe.0)).fold(0.0, f64::max);
    let (close, lost) = (CLOSE_IN_RADII * radius, LOST_IN_RADII * radius);
    let fitter = LeastSquares { close, lost, gain: (GAIN, GAIN_IN_RADII * radius), budget };
    problem.try_world(&fitter.in_stages(&parts, &origin.recipe, random)?, budget)
}
