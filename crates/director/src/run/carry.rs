//! Carrying a take onto an edited shot: leave alone all that the edit does not reach, and steer the rest back.

use std::collections::BTreeMap;
use std::sync::Arc;

use nalgebra::Vector3;
use rayon::prelude::*;

use super::{Apart, FIRST_ALLOWANCE, Run, is_faithful};
use crate::Take;
use crate::cast::islands;
use crate::chance::Chance;
use crate::effort::Effort;
use crate::kept::Kept;
use crate::measure::size;
use crate::retrace::retrace;
use crate::search::Search;
use crate::steer::Steering;
use crate::task::{Task, Trial};
use crate::warp::Warp;

/// The stages of each fit to a take, and the pace of its warp. They part at different bounces, and so come to
/// different worlds. The second four are made only if the first all stray by this many radii, or miss a goal.
const TRIES: [[(usize, f64); 4]; 2] =
    [[(6, 0.6), (8, 1.0), (11, 0.35), (15, 0.8)], [(4, 0.45), (7, 0.25), (9, 0.7), (13, 0.5)]];
const ASTRAY_IN_RADII: f64 = 0.4;
/// The most steps from such a fit to the goals.
const STEPS_HOME: usize = 10;

impl Run<'_> {
    /// The best world that changes only what the edit reaches. `as_given` is the take's recipe in the edited shot.
    ///
    /// The edit reaches the bodies that now move differently, and those of the goals that are now missed. If they
    /// cannot meet the goals by themselves, the bodies that they touch may change too.
    pub(super) fn carry(&mut self, take: &Take, as_given: &Trial, chance: &mut Chance) -> Option<Trial> {
        let (whole, mut world) = (self.whole, as_given.simulation.clone());
        self.effort.run(&mut world, whole.shot.end_time(), &as_given.recipe)?;
        let recording = world.recording();
        let missed = whole.aims.iter().zip(&as_given.assessments).filter(|(_, it)| !it.met);
        let named: Vec<usize> = missed.flat_map(|(aim, _)| aim.bodies()).collect();
        let is_reached = |body: &usize| {
            named.contains(body) || !take.is_kept(&whole.shot, *body, &|time| recording.state(*body, time))
        };
        let (reached, unreached): (Vec<usize>, _) = whole.bodies().into_iter().partition(is_reached);

        let mut casts = islands(whole, take.pairs(&whole.shot), recording, &reached);
        let kept = Some(Arc::new(Kept::exactly(whole.scene(), recording, unreached)));
        let plan = Apart { allowance: FIRST_ALLOWANCE, further: false, spares: true, polishes: true, kept };
        let apart = self.solve_apart(&mut casts, whole.base.clone(), &plan, chance)?;
        if apart.met {
            return Some(apart);
        }

        let far = casts.into_iter().filter(|cast| !cast.iter().any(|body| reached.contains(body))).flatten();
        let kept = Some(Arc::new(Kept::unless_knocked(whole.scene(), recording, far.collect())));
        let task = Task { kept, ..whole.clone() };
        let mut search = Search::new(task, Some(apart.clone()), self.options.methods, chance.fork());
        self.drive(&mut search, 3 * FIRST_ALLOWANCE, true);
        Some(search.best().map_or(apart, |best| Trial::clone(best)))
    }

    /// The world that follows the take best, for a search to start from, and the task with the take bent as it was
    /// for that world. In a heap no fit outlasts the first collisions, so none is tried.
    pub(super) fn retraced(&self, part: &Task, origin: &Trial, chance: &mut Chance) -> Option<(Task, Trial)> {
        let (take, reference) = (self.options.like.as_ref()?, part.reference.as_ref()?);
        let warps: BTreeMap<usize, Warp> = part
            .cast
            .iter()
            .filter_map(|&body| Some((body, Warp::of(take, &part.shot, &part.aims, body)?)))
            .collect();
        let is_warped = !origin.met && warps.values().any(|warp| warp.size() > 0.0);
        if is_faithful(part, origin) && !is_warped || origin.is_heap || !self.options.methods.derivatives {
            return None;
        }
        let effort = &self.effort;
        let follow = |((stages, pace), mut chance): ((usize, f64), Chance)| {
            let motion = reference
                .shifted(|body, time| warps.get(&body).map_or_else(Vector3::zeros, |it| it.at(time, pace)));
            let fit = retrace(part, &motion, origin, stages, &mut chance, effort)?;
            let task = Task { reference: Some(motion), ..part.clone() };
            let [fit, origin] = [&fit, origin].map(|it| task.adopt(it.recipe.clone(), it.simulation.clone()));
            let fit = steer_home(&task, fit, &mut chance, effort);
            Some((task, if fit.beats(&origin) { fit } else { origin }))
        };
        let radius = part.cast.iter().map(|&body| size(part.scene(), body)).fold(0.0, f64::max);
        let mut fits: Vec<(Task, Trial)> = Vec::new();
        for tries in TRIES {
            if !fits.iter().any(|(_, fit)| fit.met && fit.stray < ASTRAY_IN_RADII * radius) {
                let tries = Vec::from(tries.map(|it| (it, chance.fork())));
                self.on_threads(|| fits.par_extend(tries.into_par_iter().filter_map(follow)));
            }
        }
        fits.into_iter().reduce(|best, fit| if fit.1.beats(&best.1) { fit } else { best })
    }
}

/// Toward the goals, for as long as derivatives help.
fn steer_home(task: &Task, mut trial: Trial, chance: &mut Chance, effort: &Effort) -> Trial {
    let mut steering = Steering::new(task, &trial, true);
    for _ in 0..STEPS_HOME {
        if trial.met || !steering.is_live() || effort.is_over() {
            break;
        }
        trial = steering.step(task, &trial, chance, effort).unwrap_or(trial);
    }
    trial
}
