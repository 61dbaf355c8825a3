//! The bodies that wait for room to be born.

use super::BodyModel;
use crate::{Blueprint, Role};

/// A cohort that finds its place taken tries again after about this many of its steps. A body that is let go from
/// rest falls its own width in 22.
const RETRY_STEPS: f64 = 4.0;

/// Loose bodies that appear together, once there is room for all: one body, or several that are tied to each other.
#[derive(Clone, Debug)]
pub(crate) struct Cohort {
    pub bodies: Vec<usize>,
    /// The seconds between its tries.
    interval: f64,
}

impl Cohort {
    /// Tries fall on multiples of the interval, so that copies which wait for one place all try at the same moments.
    pub fn next_try(&self, now: f64) -> f64 {
        (((now / self.interval).round() + 1.0) * self.interval).max(now.next_up())
    }
}

/// The scene's cohorts, in the order in which they are due. Each body is told which it is in.
///
/// A body keeps its time if it is ever held, or if it is tied to a moving body that is not born with it, which
/// would hang from thin air for as long as it waited.
pub(super) fn cohorts(blueprint: &Blueprint, models: &mut [BodyModel]) -> Vec<Cohort> {
    let written = &blueprint.bodies;
    models.iter_mut().for_each(|model| model.cohort = None);
    let can_wait = |body: usize| {
        matches!(written[body].role, Role::Loose) && written[body].born > 0.0 && written[body].held.is_empty()
    };
    let mut due = Vec::from_iter((0..written.len()).filter(|&body| can_wait(body)));
    due.sort_by(|&a, &b| {
        written[a].born.total_cmp(&written[b].born).then(models[a].rank.cmp(&models[b].rank))
    });
    let (mut cohorts, mut seen) = (Vec::new(), Vec::from_iter(models.iter().map(|model| model.is_fixed)));
    for first in due {
        if std::mem::replace(&mut seen[first], true) {
            continue;
        }
        let (mut bodies, mut followed) = (vec![first], 0);
        while let Some(&body) = bodies.get(followed) {
            let tied = models[body].connections.iter().filter_map(|connection| connection.other);
            bodies.extend(tied.filter(|&other| !std::mem::replace(&mut seen[other], true)));
            followed += 1;
        }
        if bodies.iter().all(|&body| can_wait(body) && written[body].born == written[first].born) {
            bodies.sort_by_key(|&body| models[body].rank);
            bodies.iter().for_each(|&body| models[body].cohort = Some(cohorts.len()));
            let step = bodies.iter().map(|&body| models[body].scale.step).fold(f64::INFINITY, f64::min);
            cohorts.push(Cohort { bodies, interval: RETRY_STEPS * step });
        }
    }
    cohorts
}
