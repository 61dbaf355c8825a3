//! A smooth distance to ending the right way up.
//!
//! Where a prop ends says nothing of how nearly it stayed on its feet: every chair on its side is 90° off. But a
//! chair that stood for a moment, and only just toppled, is near to a solution. So a body that ends the wrong
//! way up is measured at the moment when it came closest to being at rest the right way up.

use crate::tuning::events::*;
use manyworlds_physics::{BodyState, Recording, Scene};

/// The metres that 1 m/s of velocity and 1 rad/s of spin count as: twice how far they carry the body in
/// the time that it takes to topple. Without gravity nothing settles.
pub(crate) fn weights(scene: &Scene, radius: f64) -> Option<[f64; 2]> {
    let gravity = scene.blueprint().gravity.norm();
    let time = 2.0 * (radius / gravity).sqrt();
    (gravity > 0.0).then_some([time, time * radius * GYRATION])
}

/// The time of least cost, from the body's first hard impact until it lies still or `end` comes. Before that impact
/// it may be upright and slow merely because it starts so.
pub(crate) fn closest_moment(
    recording: &Recording,
    body: usize,
    end: f64,
    cost: &dyn Fn(&BodyState, f64) -> f64,
) -> Option<f64> {
    let mut impacts = recording.impacts().iter().filter(|impact| impact.bodies.contains(&body));
    let hardest = impacts.clone().map(|impact| impact.speed).fold(0.0, f64::max);
    let from = impacts.find(|impact| impact.speed >= HARD_IMPACT * hardest)?.time;
    let to = recording.still_from(body, end);
    if from >= to {
        return None;
    }
    let least = |times: &mut dyn Iterator<Item = f64>| {
        let costs = times
            .map(|time| time.clamp(from, to))
            .map(|time| (cost(&recording.state(body, time), time), time));
        costs.min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
    };
    let mut interval = (to - from) / f64::from(GLANCES);
    let mut best = least(&mut (1..=GLANCES).map(|glance| from + interval * f64::from(glance)))?;
    for _ in 0..HALVINGS {
        interval /= 2.0;
        best = least(&mut [best, best - interval, best + interval].into_iter())?;
    }
    Some(best)
}
