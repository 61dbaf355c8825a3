//! Conditions on a body at one moment, and the one definition of how well each holds.

use std::sync::Arc;

use manyworlds_physics::BodyState;
use nalgebra::{UnitQuaternion, Vector3};

use crate::{Camera, Region, Spot};

/// A body rests while its centre of mass is slower than this, in m/s, and it spins slower than [`RESTING_SPIN`].
pub const RESTING_SPEED: f64 = 0.002;
/// One degree a second, in radians a second.
pub const RESTING_SPIN: f64 = std::f64::consts::PI / 180.0;

pub fn rests(state: &BodyState) -> bool {
    state.velocity.norm() <= RESTING_SPEED && state.spin.norm() <= RESTING_SPIN
}

/// Angles are in radians, and axes are unit vectors in the body's own frame.
#[derive(Clone, Debug)]
pub enum Condition {
    /// The body's origin is in the region.
    Inside(Region),
    Outside(Region),
    /// The body's origin is within `tolerance` of the target, measured along the axes that are given.
    Position {
        target: [Option<f64>; 3],
        tolerance: f64,
    },
    /// The body's origin is at this place in a picture.
    Screen(Spot),
    Rotation {
        target: UnitQuaternion<f64>,
        angle: f64,
    },
    /// The axis points along the world's +Y.
    Up {
        axis: Vector3<f64>,
        angle: f64,
    },
    /// The axis points from the body's origin at the target.
    Facing {
        axis: Vector3<f64>,
        toward: FacingTarget,
        angle: f64,
    },
    /// `tolerance` is in m/s.
    Velocity {
        target: [Option<f64>; 3],
        tolerance: f64,
    },
    /// `tolerance` is in radians a second.
    Spin {
        target: [Option<f64>; 3],
        tolerance: f64,
    },
    /// Of the centre of mass. A bound that was left out is infinite.
    Speed {
        min: f64,
        max: f64,
    },
    /// With `false`, the body must be moving.
    Resting(bool),
}

/// What an axis may face.
#[derive(Clone, Debug)]
pub enum FacingTarget {
    Point(Vector3<f64>),
    Camera(Arc<Camera>),
}

impl FacingTarget {
    pub fn position(&self, time: f64) -> Vector3<f64> {
        match self {
            Self::Point(point) => *point,
            Self::Camera(camera) => camera.pose(time).translation.vector,
        }
    }
}

impl Condition {
    /// By how much the condition holds, in its own unit: metres, radians, or either a second. It is negative
    /// when the condition fails, and is continuous. `time` matters only with a keyframed camera.
    pub fn margin(&self, state: &BodyState, time: f64) -> f64 {
        match self {
            Self::Inside(region) => region.margin(&state.position, time),
            Self::Outside(region) => -region.margin(&state.position, time),
            Self::Position { target, tolerance } => tolerance - distance(target, &state.position),
            Self::Screen(spot) => spot.margin(&state.position, time),
            Self::Rotation { target, angle } => angle - turn_between(target, &state.rotation),
            Self::Up { axis, angle } => angle - between(&(state.rotation * axis), &Vector3::y()),
            Self::Facing { axis, toward, angle } => {
                angle - between(&(state.rotation * axis), &(toward.position(time) - state.position))
            }
            Self::Velocity { target, tolerance } => tolerance - distance(target, &state.velocity),
            Self::Spin { target, tolerance } => tolerance - distance(target, &state.spin),
            Self::Speed { min, max } => {
                let speed = state.velocity.norm();
                (speed - min).min(max - speed)
            }
            Self::Resting(resting) => {
                let motion = state.velocity.norm().max(state.spin.norm() * (RESTING_SPEED / RESTING_SPIN));
                if *resting { RESTING_SPEED - motion } else { motion - RESTING_SPEED }
            }
        }
    }

    /// The metres that one unit of its margin counts as, where misses of different kinds are compared: a
    /// radian is the arc on a hand-sized prop, and a speed is what it covers in a tenth of a second.
    pub fn weight(&self) -> f64 {
        match self {
            Self::Inside(_) | Self::Outside(_) | Self::Position { .. } | Self::Screen(_) => 1.0,
            Self::Rotation { .. } | Self::Up { .. } | Self::Facing { .. } => 0.1,
            Self::Velocity { .. } | Self::Speed { .. } | Self::Resting(_) => 0.1,
            Self::Spin { .. } => 0.01,
        }
    }

    /// Its key in a file.
    pub fn word(&self) -> &'static str {
        match self {
            Self::Inside(_) => "inside",
            Self::Outside(_) => "outside",
            Self::Position { .. } => "position",
            Self::Screen(_) => "screen",
            Self::Rotation { .. } => "rotation",
            Self::Up { .. } => "up",
            Self::Facing { .. } => "facing",
            Self::Velocity { .. } => "velocity",
            Self::Spin { .. } => "spin",
            Self::Speed { .. } => "speed",
            Self::Resting(true) => "resting",
            Self::Resting(false) => "moving",
        }
    }

    /// The size of a margin, in the units of the screen: `3.20 mm`, `12.0°`.
    pub fn amount(&self, margin: f64) -> String {
        let size = margin.abs();
        match self {
            Self::Inside(_) | Self::Outside(_) | Self::Position { .. } | Self::Screen(_) => {
                crate::length(size)
            }
            Self::Rotation { .. } | Self::Up { .. } | Self::Facing { .. } => {
                format!("{:.1}°", size.to_degrees())
            }
            Self::Velocity { .. } | Self::Speed { .. } | Self::Resting(_) => crate::length(size) + "/s",
            Self::Spin { .. } => format!("{:.1}°/s", size.to_degrees()),
        }
    }
}

fn distance(target: &[Option<f64>; 3], value: &Vector3<f64>) -> f64 {
    Vector3::from_fn(|axis, _| target[axis].map_or(0.0, |target| value[axis] - target)).norm()
}

fn between(a: &Vector3<f64>, b: &Vector3<f64>) -> f64 {
    libm::atan2(a.cross(b).norm(), a.dot(b))
}

/// The angle of the shortest turn from one to the other.
pub(super) fn turn_between(a: &UnitQuaternion<f64>, b: &UnitQuaternion<f64>) -> f64 {
    let turn = a.inverse() * b;
    2.0 * libm::atan2(turn.imag().norm(), turn.w.abs())
}
