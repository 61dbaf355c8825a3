//! Warnings of values that are allowed, but will not do what they seem to say.

use manyworlds_physics::Body;

use crate::document::{Table, Value};
use crate::{Clock, Diagnostic, limits};

/// If physics moves none of the bodies that a joint or a force acts on.
pub fn idle(table: &Table, bodies: &[Body], ends: [Option<usize>; 2]) -> Option<Diagnostic> {
    let is_simulated = |body: usize| bodies[body].role.is_simulated();
    (!ends.into_iter().flatten().any(is_simulated))
        .then(|| table.error("has no effect: physics moves none of its bodies"))
}

/// If a time, or the start of a window, comes after the shot, as a frame number typed for it would.
pub fn late(value: &Value, clock: &Clock, duration: f64) -> Option<Diagnostic> {
    let time = value.one_or_more(2).ok()?.first()?.time(clock).ok()?;
    let cause = format!("has no effect: it comes after the shot's {} s", clock.screen(duration) as f32);
    (time > duration).then(|| value.error(cause).help("a number is in seconds: write a frame as \"1086f\""))
}

/// If a birth, or the last of a span of them, comes after the shot.
pub fn unborn(value: &Value, clock: &Clock, duration: f64) -> Option<Diagnostic> {
    let time = value.one_or_more(2).ok()?.last()?.time(clock).ok()?;
    let cause =
        format!("comes after the shot's {} s, so a body never appears", clock.screen(duration) as f32);
    (time > duration).then(|| value.error(cause).help("a number is in seconds: write a frame as \"1086f\""))
}

/// If two keyframes count whole turns, as 0° and 360° do, which the shortest turn between them drops. A step
/// from 170° to −170° counts none: it is how the short way is written.
pub fn lost_turns(animation: &Value) -> Option<Diagnostic> {
    let keyframes = animation.list(1..=limits::KEYFRAMES).ok()?;
    let rotations =
        keyframes.iter().filter_map(|it| it.table(&[super::animation::KEYS]).ok()?.get("rotation"));
    let angles = Vec::from_iter(rotations.filter_map(|value| Some((value.vector().ok()?, value))));
    let counts_turns = |from: &f64, to: &f64| (to - from).abs() > 180.0 && from.abs().max(to.abs()) > 180.0;
    let [_, (_, value)] = angles
        .array_windows()
        .find(|[(from, _), (to, _)]| from.iter().zip(to).any(|(from, to)| counts_turns(from, to)))?;
    let warning = value.error("is over 180° from the one before, and the body takes the shortest turn");
    Some(warning.help("add keyframes, so that it turns less than 180° between two"))
}
