//! Curved motion as the engine's keyframes, which have straight lines and shortest turns between them.

use manyworlds_physics::{Keyframe, pose_at};
use nalgebra::Isometry3;

use crate::camera::keyframe;
use crate::{Clock, limits};

#[derive(Clone, Copy)]
pub struct Precision {
    /// How far the keyframes may stray from the motion, in metres and in radians.
    tolerance: f64,
    /// The shortest span that is split, in seconds. A step in a curve becomes a dash over half of this or more.
    finest: f64,
}

impl Precision {
    /// For the curves of another program, which it keeps in single precision.
    pub const IMPORTED: Self = Self { tolerance: 2e-5, finest: 1e-3 };
    /// For a turn about several axes at once, and for a motion that is eased.
    pub const ANGLES: Self = Self { tolerance: 2e-5, finest: 1e-4 };
    /// For the bend that a change of speed puts in a straight line.
    const RETIMED: Self = Self { tolerance: 1e-6, finest: 1e-6 };
}

/// A released body keeps the velocity of its last span, which is made this short, in seconds on screen, so
/// that it is the velocity of that moment.
const LAST_SPAN: f64 = 1e-6;

/// Seconds that are kept beyond either end of the shot, for a release at 0 and for a last frame past the end.
pub const MARGIN: f64 = 1.0;

/// Keyframes at these rising times, and wherever between them the motion bends.
pub fn trace(times: &[f64], precision: Precision, pose: impl Fn(f64) -> Isometry3<f64>) -> Vec<Keyframe> {
    let at = |time: f64| keyframe(time, &pose(time));
    let mut waiting: Vec<Keyframe> = times.iter().rev().copied().map(at).collect();
    let mut done = Vec::from_iter(waiting.pop());
    while let (Some(&from), Some(&to)) = (done.last(), waiting.last()) {
        let between = |share: f64| from.time + (to.time - from.time) * share;
        let strays = |share: f64| {
            let (real, straight) = (pose(between(share)), pose_at(&[from, to], between(share)));
            let turn = (straight.rotation.inverse() * real.rotation).imag().norm() * 2.0;
            turn.max((real.translation.vector - straight.translation.vector).norm()) > precision.tolerance
        };
        if to.time - from.time > precision.finest
            && done.len() < limits::KEYFRAMES
            && [0.5, 0.21, 0.83].into_iter().any(strays)
        {
            waiting.push(at(between(0.5)));
        } else {
            done.extend(waiting.pop());
        }
    }
    done
}

/// From screen time to physical time. Where the speed changes, what is straight on screen is curved in physical
/// time, and gets more keyframes. They do not depend on the frame rate, since the motion must not.
pub fn to_physical(keyframes: &[Keyframe], clock: &Clock, release: Option<f64>) -> Vec<Keyframe> {
    if clock.speed.is_steady() {
        return keyframes.iter().map(|key| Keyframe { time: clock.physical(key.time), ..*key }).collect();
    }
    let marks = release.into_iter().flat_map(|time| [time - LAST_SPAN, time]);
    let times = with_corners(keyframes.iter().map(|key| key.time), clock.speed.corners().chain(marks));
    let mut times: Vec<f64> = times.into_iter().map(|time| clock.physical(time)).collect();
    times.dedup();
    trace(&times, Precision::RETIMED, |time| pose_at(keyframes, clock.screen(time)))
}

/// The other way.
pub fn to_screen(keyframes: &[Keyframe], clock: &Clock) -> Vec<Keyframe> {
    if clock.speed.is_steady() {
        return keyframes.iter().map(|key| Keyframe { time: clock.screen(key.time), ..*key }).collect();
    }
    let times = with_corners(keyframes.iter().map(|key| clock.screen(key.time)), clock.speed.corners());
    trace(&times, Precision::RETIMED, |time| pose_at(keyframes, clock.physical(time)))
}

/// The times at which to trace a motion that has these corners, from one time to another.
pub fn between(corners: &[f64], [from, to]: [f64; 2], release: Option<f64>) -> Vec<f64> {
    let marks = release.into_iter().flat_map(|time| [time - LAST_SPAN, time]);
    // A corner that rounding has put a hair from the release would leave a span too short to have a velocity.
    let is_clear = |time: &f64| release.is_none_or(|release| (time - release).abs() > LAST_SPAN);
    with_corners([from, to.max(from)].into_iter(), corners.iter().copied().filter(is_clear).chain(marks))
}

/// Rising times, with those of the corners that fall among them.
fn with_corners(times: impl Iterator<Item = f64>, corners: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut times = Vec::from_iter(times);
    if let [first, .., last] = times[..] {
        times.extend(corners.filter(|time| (first..last).contains(time)));
    }
    times.sort_by(f64::total_cmp);
    times.dedup();
    times
}
