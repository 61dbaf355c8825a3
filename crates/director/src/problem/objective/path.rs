//! The residuals of a `[[follow]]`: one for each mark of its path.

use manyworlds_physics::{BodyState, Recording, Scene};
use manyworlds_shot::{Follow, Goal};
use nalgebra::Vector3;

use super::{Assessment, Objective};
use crate::problem::poses::turn;
use crate::problem::residual::{Measure, Residual, size};
use crate::tuning::fit::*;

/// The residuals of all marks together are as long as the root mean square distance.
pub(crate) fn assess(
    objective: &Objective,
    follow: &Follow,
    scene: &Scene,
    recording: &Recording,
) -> Assessment {
    let body = objective.goal().bodies[0];
    let (state, window) = (|time| recording.state(body, time), objective.judge.lifetime(body));
    let times = follow.times(window, state);
    let fit = follow.fit(&times, state);
    let (margin, each) = (follow.margin(&fit), (times.len() as f64).recip().sqrt());
    let mut residuals = Vec::new();
    for (index, (mark, &time)) in follow.marks.iter().zip(&times).enumerate() {
        let now = state(time);
        let residual = |measure, weight: f64, offset: Vector3<f64>| {
            let excess = if margin < 0.0 { offset * weight } else { Vector3::zeros() };
            Residual { body, time, measure, weight, excess, slack: margin.max(0.0) }
        };
        let along =
            now.velocity.try_normalize(LEAST_SPEED).filter(|_| !follow.is_timed && !window.contains(&time));
        let shift = Measure::Shift { mark: index, along: along.unwrap_or_default() };
        residuals.push(residual(shift, each, now.position - mark.position));
        let turned = |target| {
            residual(Measure::Turn { mark: index }, each * size(scene, body), turn(&target, &now.rotation))
        };
        residuals.extend(mark.rotation.map(turned));
    }
    Assessment { met: margin >= 0.0, time: fit.worst.1, residuals, ..Assessment::default() }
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
