//! The part of a miss that is about breaking. Only the time of a break has a derivative.

use manyworlds_physics::{BreakCause, Impact, Recording, Scene};
use manyworlds_worlds::{Crux, Judge};

use super::event::time_impact;
use crate::problem::objective::Assessment;
use crate::problem::residual::size;
use crate::tuning::score::APPROACH_TIME;

/// Adds it to the assessment of a goal. That of an avoid is what it takes for the breaking not to be as it says.
pub(crate) fn assess(
    judge: &Judge,
    is_avoid: bool,
    scene: &Scene,
    recording: &Recording,
    into: &mut Assessment,
) {
    let Some((margin, crux)) = judge.break_margin(recording) else { return };
    let (goal, is_met) = (judge.goal(), (margin >= 0.0) != is_avoid);
    let is_own = |impact: &&Impact| impact.bodies.iter().any(|body| goal.bodies.contains(body));
    let radius = size(scene, goal.bodies[0]);
    match (crux, goal.events.breakage.during.filter(|_| !is_avoid)) {
        (Crux::FirstBreak(time), Some(window)) if time.is_finite() => match blow_at(recording, time) {
            Some(blow) => time_impact(scene, recording, (blow.bodies, time), window, into),
            None => into.rough += (-margin).max(0.0),
        },
        _ if is_met => {}
        (Crux::FirstBreak(time), _) => {
            // A blow that only just breaks it is nearly a miss, and the hardest that does not is nearly a break.
            let hardest = recording.impacts().iter().filter(is_own).map(|it| it.speed).fold(0.0, f64::max);
            let gentle = radius / (1.0 + hardest);
            into.lacking += 1;
            into.rough += if time.is_finite() { hardest * APPROACH_TIME } else { gentle };
        }
        _ => {
            into.lacking += 1;
            into.rough += margin.abs();
        }
    }
}

fn blow_at(recording: &Recording, time: f64) -> Option<&Impact> {
    let BreakCause::Blow { impact, .. } = recording.breaks().iter().find(|it| it.time == time)?.cause else {
        return None;
    };
    recording.impacts().iter().find(|it| it.key == impact)
}
