//! Poses, `animation`, and numbers that are keyed.

use manyworlds_physics::{Keyframe, pose_at};
use nalgebra::{Isometry3, UnitQuaternion, Vector3};

use crate::camera::keyframe;
use crate::document::{Result, Table, Value};
use crate::keys::EASES;
use crate::trace::{self, Precision};
use crate::{Clock, limits};

/// In degrees. It is safely less than the half turn at which the short way is the other way.
const WIDEST_TURN: f64 = 120.0;

/// No keyframe is added within this many seconds of a written one: rounding would set the velocity between them.
const APART: f64 = 1e-9;

/// Takes `position` and `rotation` from the table, where it has them.
pub fn place(table: &Table, pose: &mut Isometry3<f64>) -> Result<()> {
    table.set("position", &mut pose.translation.vector, Value::vector)?;
    table.set("rotation", &mut pose.rotation, Value::rotation)
}

/// In screen time. A keyframe that leaves out its position or rotation takes it from those around it that have one, or from
/// `rest` if none has. A body is to leave them at `release` with the spin of that very moment.
pub fn keyframes(
    value: &Value,
    rest: &Isometry3<f64>,
    clock: &Clock,
    release: Option<f64>,
) -> Result<Vec<Keyframe>> {
    let (mut written, mut placed, mut turned) = (Vec::new(), Vec::new(), Vec::new());
    let (mut last_angles, mut eases) = (None, Vec::new());
    for item in value.list(1..=limits::KEYFRAMES)? {
        let table = item.table()?;
        let (time, mut pose) = (table.need("time")?.later_than(written.last().copied(), clock)?, *rest);
        place(&table, &mut pose)?;
        written.push(time);
        eases.push((time, table.read("ease", |it| it.choice(&EASES))?.unwrap_or_default()));
        placed.extend(table.has("position").then_some(keyframe(time, &pose)));
        let Some(rotation) = table.get("rotation") else { continue };
        let angles = rotation.vector().ok().filter(|_| !value.is_first_edition()).map(|it| (time, it));
        if let (Some(from), Some(to)) = (std::mem::replace(&mut last_angles, angles), angles) {
            turned.extend(turn_between(from, to, release));
        }
        turned.push(keyframe(time, &pose));
        if turned.len() > limits::KEYFRAMES {
            return Err(
                rotation.error(format!("turns too far to follow with {} keyframes", limits::KEYFRAMES))
            );
        }
    }
    let is_apart = |time: &f64| {
        let next = written.partition_point(|it| *it < time - APART);
        written.get(next).is_none_or(|it| *it > time + APART)
    };
    let added = Vec::from_iter(turned.iter().map(|key| key.time).filter(is_apart));
    let mut times = [written, added].concat();
    times.sort_by(f64::total_cmp);
    let among = |keys: &[Keyframe], time| if keys.is_empty() { *rest } else { pose_at(keys, time) };
    let at =
        |time| Keyframe { rotation: among(&turned, time).rotation, ..keyframe(time, &among(&placed, time)) };
    let keyframes = eased(times.into_iter().map(at).collect(), &eases, release);
    keyframes
        .ok_or_else(|| value.error(format!("eases too often to follow with {} keyframes", limits::KEYFRAMES)))
}

/// The same path, at a pace that starts or ends at rest where `eases` says so for a written keyframe's time. `None`
/// if that takes too many keyframes.
fn eased(even: Vec<Keyframe>, eases: &[(f64, [bool; 2])], release: Option<f64>) -> Option<Vec<Keyframe>> {
    let mut keyframes = vec![*even.first()?];
    for (&(start, [_, leaves]), &(end, [arrives, _])) in eases.iter().zip(&eases[1..]) {
        if leaves || arrives {
            // A cubic whose slope at each end is 0 if it is eased there, and else 1.
            let [first, last] = [leaves, arrives].map(|is_eased| f64::from(!is_eased));
            let pace = |s: f64| s * s * (3.0 - 2.0 * s) + s * (1.0 - s) * (first * (1.0 - s) - last * s);
            let pose =
                |time: f64| pose_at(&even, start + (end - start) * pace((time - start) / (end - start)));
            keyframes.extend(
                &trace::trace(&trace::between(&[], [start, end], release), Precision::ANGLES, pose)[1..],
            );
        } else {
            let [from, to] = [start, end].map(|time| even.partition_point(|key| key.time <= time));
            keyframes.extend(&even[from..to]);
        }
        if keyframes.len() > limits::KEYFRAMES.max(even.len()) {
            return None;
        }
    }
    Some(keyframes)
}

/// The keyframes that must come between two, for shortest turns to follow angles that each change evenly.
fn turn_between(
    (start, from): (f64, Vector3<f64>),
    (end, to): (f64, Vector3<f64>),
    release: Option<f64>,
) -> Vec<Keyframe> {
    let (change, lapse) = (to - from, end - start);
    let parts = (change.abs().sum() / WIDEST_TURN).ceil();
    let corners = Vec::from_iter((1..parts as usize).map(|part| start + lapse * (part as f64 / parts)));
    // While only one angle changes, the spin is steady.
    let is_curved = change.iter().filter(|&&it| it != 0.0).count() > 1;
    let times = trace::between(&corners, [start, end], release.filter(|_| is_curved));
    let mut keyframes = trace::trace(&times, Precision::ANGLES, |time| {
        let angles = (from + change * ((time - start) / lapse)).map(f64::to_radians);
        Isometry3::from_parts(
            Default::default(),
            UnitQuaternion::from_euler_angles(angles.x, angles.y, angles.z),
        )
    });
    keyframes.retain(|key| start < key.time && key.time < end);
    keyframes
}

/// A number, or at most so many keyframes `{ time, <key> }`: at least one pair of a screen time and a value, in order of time.
pub fn numbers<'a, T>(
    value: &Value<'a>,
    key: &'static str,
    most: usize,
    clock: &Clock,
    read: impl Fn(&Value<'a>) -> Result<T>,
) -> Result<Vec<(f64, T)>> {
    if !value.is_list() {
        return Ok(vec![(0.0, read(value)?)]);
    }
    let mut keys = Vec::<(f64, T)>::new();
    for item in value.list(1..=most)? {
        let table = item.table()?;
        let time = table.need("time")?.later_than(keys.last().map(|key| key.0), clock)?;
        keys.push((time, read(&table.need(key)?)?));
    }
    Ok(keys)
}
