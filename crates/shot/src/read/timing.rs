//! `duration`, `fps`, `start_frame` and `speed`.

use super::animation;
use crate::document::{Result, Table, Value};
use crate::{Clock, FrameRate, Speed, limits};

/// The shot's clock, and its duration on screen.
pub fn timing(top: &Table) -> Result<(Clock, f64)> {
    let mut clock = Clock {
        fps: top.read("fps", rate)?.unwrap_or(FrameRate { frames: 24, seconds: 1 }),
        start_frame: top.amount("start_frame")? as i32,
        speed: Speed::default(),
    };
    clock.speed = top.read("speed", |it| speed(it, &clock))?.unwrap_or_default();

    let value = top.need("duration")?;
    let (least, most) = limits::DURATION.into_inner();
    let duration = match value.as_text() {
        None => value.amount()?,
        Some(_) => value.screen_time(&clock)?,
    };
    if !limits::DURATION.contains(&duration) {
        let help = format!("a frame here is the last one's number, and the first is {}", clock.start_frame);
        let cause = format!("comes to {} s, and must be from {least} to {most} s", duration as f32);
        return Err(value.error(cause).help(help));
    }
    match (clock.fps.frame_at(duration), clock.physical(duration)) {
        (frames, _) if frames > limits::FRAMES => Err(value
            .error(format!("comes to {frames} frames at this `fps`, and the limit is {}", limits::FRAMES))),
        (_, physical) if !limits::DURATION.contains(&physical) => Err(value.error(format!(
            "comes to {} physical seconds at this `speed`, and must come to {least} to {most}",
            physical as f32
        ))),
        _ => Ok((clock, duration)),
    }
}

fn rate(value: &Value) -> Result<FrameRate> {
    let rate = value.as_text().map_or_else(|| FrameRate::nearest(value.number().ok()?), FrameRate::parse);
    rate.ok_or_else(|| {
        value.expected(format!("from 0.001 to {}, or a ratio such as \"24000/1001\"", FrameRate::MOST))
    })
}

fn speed(value: &Value, clock: &Clock) -> Result<Speed> {
    let keys = animation::numbers(value, "speed", limits::TABLES, clock, Value::amount)?;
    Ok(Speed::keyed(&keys))
}
