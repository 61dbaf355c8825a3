//! Poses, `animation`, and numbers that are keyed.

use manyworlds_physics::{Keyframe, pose_at};
use nalgebra::Isometry3;

use crate::camera::keyframe;
use crate::document::{Result, Table, Value};
use crate::{Clock, limits};

/// Of one keyframe.
pub const KEYS: &[&str] = &["time", "position", "rotation"];

/// Takes `position` and `rotation` from the table, where it has them.
pub fn place(table: &Table, pose: &mut Isometry3<f64>) -> Result<()> {
    table.set("position", &mut pose.translation.vector, Value::vector)?;
    table.set("rotation", &mut pose.rotation, Value::rotation)
}

/// In screen time. A keyframe that leaves out its position or rotation takes it from those around it that have one, or from
/// `rest` if none has.
pub fn keyframes(value: &Value, rest: &Isometry3<f64>, clock: &Clock) -> Result<Vec<Keyframe>> {
    let (mut all, mut placed, mut turned) = (Vec::<Keyframe>::new(), Vec::new(), Vec::new());
    for item in value.list(1..=limits::KEYFRAMES)? {
        let table = item.table(&[KEYS])?;
        let (time, mut pose) = (table.need("time")?, *rest);
        place(&table, &mut pose)?;
        let keyframe = keyframe(time.later_than(all.last().map(|last| last.time), clock)?, &pose);
        all.push(keyframe);
        placed.extend(table.has("position").then_some(keyframe));
        turned.extend(table.has("rotation").then_some(keyframe));
    }
    let partial = |given: &[Keyframe]| (1..all.len()).contains(&given.len());
    let (fill_position, fill_rotation) = (partial(&placed), partial(&turned));
    for keyframe in &mut all {
        if fill_position {
            keyframe.position = pose_at(&placed, keyframe.time).translation.vector;
        }
        if fill_rotation {
            keyframe.rotation = pose_at(&turned, keyframe.time).rotation;
        }
    }
    Ok(all)
}

/// A number, or at most so many keyframes `{ time, <key> }`: at least one pair of a screen time and a value, in order of time.
pub fn numbers(
    value: &Value,
    key: &'static str,
    most: usize,
    clock: &Clock,
    read: impl Fn(&Value) -> Result<f64>,
) -> Result<Vec<(f64, f64)>> {
    if !value.is_list() {
        return Ok(vec![(0.0, read(value)?)]);
    }
    let mut keys = Vec::<(f64, f64)>::new();
    for item in value.list(1..=most)? {
        let table = item.table(&[&["time", key]])?;
        let time = table.need("time")?.later_than(keys.last().map(|key| key.0), clock)?;
        keys.push((time, read(&table.need(key)?)?));
    }
    Ok(keys)
}
