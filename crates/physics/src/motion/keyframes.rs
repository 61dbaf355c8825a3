//! The motion of a body that follows keyframes.

use nalgebra::Isometry3;

use super::Trajectory;
use crate::Keyframe;
use crate::math::{Quat, Twist, Vec3};

/// The motion of the body's origin from a time on, and the time of the next keyframe.
pub(crate) fn keyed_motion(keyframes: &[Keyframe], time: f64) -> (Trajectory, f64) {
    let passed = keyframes.partition_point(|key| key.time <= time);
    let from = &keyframes[passed.saturating_sub(1)];
    let (position, rotation) = (Vec3::from(from.position), Quat::from(from.rotation));
    let Some(to) = keyframes.get(passed) else {
        return (Trajectory::still(time, Vec3::ZERO, position, rotation), f64::INFINITY);
    };
    let turn = (Quat::from(to.rotation) * rotation.inverse()).log();
    let change = Twist { linear: Vec3::from(to.position) - position, angular: turn };
    let twist = if passed == 0 { Twist::zero() } else { change * (1.0 / (to.time - from.time)) };
    let done = twist * (time - from.time);
    let start =
        Trajectory::still(time, Vec3::ZERO, position + done.linear, Quat::exp(done.angular) * rotation);
    (start.moving(&twist), to.time)
}

/// The motion by which the body arrives at a time. At 0, it is the one that it leaves by.
pub(crate) fn keyed_motion_before(keyframes: &[Keyframe], time: f64) -> Trajectory {
    let last = keyframes[..keyframes.partition_point(|key| key.time < time)].last();
    keyed_motion(keyframes, last.map_or(0.0, |key| key.time.max(0.0))).0
}

/// Where keyframes put a body or a camera: by straight lines and shortest turns between them, and still before the
/// first and after the last. There must be at least one, and their times must rise.
pub fn pose_at(keyframes: &[Keyframe], time: f64) -> Isometry3<f64> {
    let (motion, _) = keyed_motion(keyframes, time);
    Isometry3::from_parts(nalgebra::Vector3::from(motion.path[0]).into(), motion.rotation.into())
}
