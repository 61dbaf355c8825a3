//! Warnings of values that are allowed, but will not do what they seem to say.

use manyworlds_physics::Body;

use crate::document::{Table, Value};
use crate::{Clock, Diagnostic};

/// If physics moves none of the bodies that a joint or a force acts on.
pub fn idle(
    table: &Table,
    bodies: &[Body],
    ends: impl IntoIterator<Item = Option<usize>>,
) -> Option<Diagnostic> {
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
