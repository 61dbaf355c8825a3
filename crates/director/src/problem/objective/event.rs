//! The part of a miss that no pose measures: bounces, turns, the time of an event, and being seen.
//!
//! The engine gives no derivative of the time of a bounce, or of rest. But just before either, the time that is left
//! is a distance over a speed, or a speed over a deceleration, and those have derivatives.

use std::f64::consts::TAU;

use manyworlds_physics::{BodyState, Recording, Scene};
use manyworlds_shot::{Turns, When};
use manyworlds_worlds::{Judge, Verdict};
use nalgebra::Vector3;

use crate::problem::objective::Assessment;
use crate::problem::residual::{Measure, Residual, size};
use crate::tuning::events::*;

/// Adds these parts to the assessment of a want or a key.
pub(crate) fn assess(
    judge: &Judge,
    scene: &Scene,
    recording: &Recording,
    verdict: &Verdict,
    into: &mut Assessment,
) {
    let (goal, body) = (judge.goal(), verdict.body);
    let radius = size(scene, body);
    if goal.events.counts_bounces() {
        let bounces = judge.bounces(recording, body);
        let lacking = judge.bounces_lacking(&bounces).min(1 << 16) as u32;
        into.lacking += lacking;
        into.rough += radius * f64::from(lacking);
        let timed = goal.events.bounce.filter(|_| goal.when != When::Anytime);
        if let Some(bounce) = timed.and_then(|number| bounces.get(number - 1)) {
            time_impact(scene, recording, ([body, bounce.other], bounce.time), judge.window(), into);
        }
    }
    if let Some(turns) = &goal.events.turns {
        into.residuals.push(count_turns(judge, turns, scene, recording, verdict));
    }
    if goal.events.settles {
        time_rest(judge, scene, recording, body, into);
    }
    if let Some((sight, seen)) = goal.sight.as_ref().zip(judge.seen(recording, body, verdict.time)) {
        // The share comes in steps, so the least miss must not be nothing.
        let margin = sight.margin(seen);
        into.rough += if margin < 0.0 { HIDDEN_IN_RADII * radius * (0.02 - margin) } else { 0.0 };
    }
}

/// A body that has landed turns as far as it did whatever changes, until it topples another way. So the count is
/// mended at the end of its longest flight, where it does most of its turning and a small change of spin shows.
fn count_turns(
    judge: &Judge,
    turns: &Turns,
    scene: &Scene,
    recording: &Recording,
    verdict: &Verdict,
) -> Residual {
    let (body, [least, most]) = (verdict.body, turns.range);
    let ([from, to], turning) = judge.turning(recording, body, verdict.time);
    let impacts =
        recording.impacts().iter().filter(|it| it.bodies.contains(&body) && from < it.time && it.time < to);
    let flights =
        impacts.map(|it| it.time).scan(from, |last, time| Some((time - std::mem::replace(last, time), time)));
    let time = flights.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(to, |(_, end)| (end - INSTANT).max(from));

    let (count, room) = (turns.count(&turning), Turns::LEEWAY.min((most - least) / 2.0));
    let (margin, weight) = (turns.margin(count), GYRATION * size(scene, body));
    let over = if margin >= 0.0 { 0.0 } else { count - count.max(least + room).min(most - room) };
    Residual {
        body,
        time,
        measure: Measure::Turn(recording.state(body, time).rotation),
        weight,
        excess: turns.axis(&turning) * (over * TAU * weight),
        slack: margin.max(0.0) * TAU * weight,
    }
}

/// For two bodies that meet at a time, and should within a window.
pub(super) fn time_impact(
    scene: &Scene,
    recording: &Recording,
    ([body, other], meets): ([usize; 2], f64),
    window: [f64; 2],
    into: &mut Assessment,
) {
    let (time, radius) = (meets - INSTANT, size(scene, body));
    let gap = |time| {
        scene.clearance((body, &recording.state(body, time)), (other, &recording.state(other, time)), radius)
    };
    let rate = (gap(time - INSTANT) - gap(time)) / INSTANT;
    let measure = (rate > 0.0).then_some(Measure::UntilHit { other, rate });
    add_timing(window, radius, meets, measure.map(|it| (body, time, it)), into);
}

fn time_rest(judge: &Judge, scene: &Scene, recording: &Recording, body: usize, into: &mut Assessment) {
    let (radius, rest) = (size(scene, body), judge.rest(recording, body));
    let (last, stretch) = (rest.min(judge.horizon()), LAST_STRETCH * (2.0 * radius / GRAVITY).sqrt());
    let [before, after] =
        [last - stretch, last].map(|time| unrest(scene, body, &recording.state(body, time.max(0.0))));
    let rate = (before - after) / stretch;
    if rest.is_finite() {
        let measure =
            (rate > 0.0 && last > stretch).then_some((body, last - stretch, Measure::UntilRest { rate }));
        if judge.goal().when != When::Anytime {
            add_timing(judge.window(), radius, rest, measure, into);
        }
    } else {
        // It would take at least as long again as friction needs to stop it.
        add_timing(judge.window(), radius, last + stretch + 2.0 * after / GRAVITY, None, into);
    }
}

/// For an event that comes at `time`, and perhaps what foretells it: a measure of a body at an earlier time.
fn add_timing(
    [from, to]: [f64; 2],
    radius: f64,
    time: f64,
    sign: Option<(usize, f64, Measure)>,
    into: &mut Assessment,
) {
    let (spare, edge) = ((time - from).min(to - time), EDGE * (to - from).min((radius / GRAVITY).sqrt()));
    // A second counts as the way that a prop goes at half the speed at which it topples.
    let weight = 0.5 * (GRAVITY * radius).sqrt();
    let late = if spare >= 0.0 { 0.0 } else { time - time.clamp(from + edge, to - edge) };
    match sign {
        Some((body, time, measure)) => {
            let (excess, slack) = (Vector3::x() * late * weight, spare.max(0.0) * weight);
            into.residuals.push(Residual { body, time, measure, weight, excess, slack });
        }
        None => into.rough += late.abs() * weight,
    }
}

/// About how fast a body's mass moves, in m/s.
pub(crate) fn unrest(scene: &Scene, body: usize, state: &BodyState) -> f64 {
    libm::hypot(state.velocity.norm(), GYRATION * size(scene, body) * state.spin.norm())
}
