//! Conditions on a body at one moment. All that the judge, the director and the studio know of one is here.
//!
//! A new condition needs a variant, a [`margin`](Condition::margin) and a [`word`](Condition::word), and its
//! [`camera`](Condition::camera) if it has one. Every other method has a default: an arm there makes queries or
//! solves quicker, or shows more in the studio.

use manyworlds_physics::BodyState;
use nalgebra::{UnitQuaternion, Vector3};

use super::offset::{angle_between, offset, swing, turn, turn_between};
use super::{FacingTarget, Hoop, Observable, Region, Spot, StateBounds};
use crate::Camera;

/// A body rests while its centre of mass is slower than this, in m/s, and it spins slower than [`RESTING_SPIN`].
pub const RESTING_SPEED: f64 = 0.002;
/// One degree a second, in radians a second.
pub const RESTING_SPIN: f64 = std::f64::consts::PI / 180.0;

pub fn rests(state: &BodyState) -> bool {
    state.velocity.norm() <= RESTING_SPEED && state.spin.norm() <= RESTING_SPIN
}

/// Angles are in radians, and axes are unit vectors in the body's own frame.
#[derive(Clone, Debug, PartialEq)]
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
    /// The axis, which was up at the start, is within `angle` of up; or, if the body is knocked down, beyond that.
    Standing {
        axis: Vector3<f64>,
        angle: f64,
        stands: bool,
    },
    /// The body's origin is in the opening. With `Crossing`, it passes through.
    InHoop(Hoop),
    /// The centre of mass moves along this unit vector of the world, or either way along it.
    Crossing {
        axis: Vector3<f64>,
        is_one_way: bool,
    },
}

/// What a condition asks of a body's pose, for a tool that shows or drags it.
#[derive(Clone, Copy, Debug, Default)]
pub struct PoseTarget<'a> {
    pub position: Option<[Option<f64>; 3]>,
    pub spot: Option<&'a Spot>,
    pub rotation: Option<UnitQuaternion<f64>>,
    /// The body's own axis that must point up.
    pub up: Option<Vector3<f64>>,
}

impl Condition {
    /// By how much the condition holds, in its own unit: metres, radians, or either a second. It is negative
    /// when the condition fails. `time` matters only with a keyframed camera.
    ///
    /// The judge finds the best moment between frames from a few samples. For that, a margin must change no faster
    /// than its [`observable`](Self::observable) does, and each of its [`parts`](Self::parts) must be convex or concave.
    pub fn margin(&self, state: &BodyState, time: f64) -> f64 {
        match self {
            Self::Inside(region) => region.margin(&state.position, time),
            Self::Outside(region) => -region.margin(&state.position, time),
            Self::Position { target, tolerance } => tolerance - offset(target, &state.position).norm(),
            Self::Screen(spot) => spot.margin(&state.position, time),
            Self::Rotation { target, angle } => angle - turn_between(target, &state.rotation),
            Self::Up { axis, angle } => angle - angle_between(&(state.rotation * axis), &Vector3::y()),
            Self::Facing { axis, toward, angle } => {
                angle - angle_between(&(state.rotation * axis), &(toward.position(time) - state.position))
            }
            Self::Velocity { target, tolerance } => tolerance - offset(target, &state.velocity).norm(),
            Self::Spin { target, tolerance } => tolerance - offset(target, &state.spin).norm(),
            Self::Speed { min, max } => {
                let speed = state.velocity.norm();
                (speed - min).min(max - speed)
            }
            Self::Resting(resting) => {
                let motion = state.velocity.norm().max(state.spin.norm() * (RESTING_SPEED / RESTING_SPIN));
                if *resting { RESTING_SPEED - motion } else { motion - RESTING_SPEED }
            }
            Self::Standing { axis, angle, stands } => {
                let tilt = angle_between(&(state.rotation * axis), &Vector3::y());
                if *stands { angle - tilt } else { tilt - angle }
            }
            Self::InHoop(hoop) => hoop.margin(&state.position),
            Self::Crossing { axis, is_one_way } => {
                let speed = state.velocity.dot(axis);
                (if *is_one_way { speed } else { speed.abs() }) - RESTING_SPEED
            }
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
            Self::Standing { stands: true, .. } => "standing",
            Self::Standing { stands: false, .. } => "knocked down",
            Self::InHoop(_) | Self::Crossing { .. } => "through",
        }
    }

    /// Its word, or a few that tell more. `side` names one of the body's own axes.
    pub fn phrase(&self, side: impl Fn(&Vector3<f64>) -> String) -> String {
        match self {
            Self::Inside(Region::Box { .. }) => "in box".into(),
            Self::Inside(Region::Sphere { .. }) => "in sphere".into(),
            Self::Inside(Region::Frustum { .. }) => "in rectangle".into(),
            Self::Screen(_) => "on screen".into(),
            Self::InHoop(_) | Self::Crossing { .. } => "through a hoop".into(),
            Self::Up { axis, .. } => format!("{} up", side(axis)),
            Self::Facing { axis, toward: FacingTarget::Camera(_), .. } => format!("{} to camera", side(axis)),
            _ => self.word().into(),
        }
    }

    /// What its margin depends on, which also gives its unit and its weight.
    #[inline]
    pub fn observable(&self) -> Observable<'_> {
        match self {
            Self::Inside(_) | Self::Outside(_) | Self::Position { .. } | Self::InHoop(_) => {
                Observable::Position
            }
            Self::Screen(spot) => Observable::Picture(spot),
            Self::Rotation { .. } | Self::Up { .. } | Self::Standing { .. } => Observable::Rotation,
            Self::Facing { toward, .. } => Observable::Bearing(toward),
            Self::Velocity { .. } | Self::Speed { .. } | Self::Crossing { .. } => Observable::Velocity,
            Self::Spin { .. } => Observable::Spin,
            Self::Resting(_) => Observable::Activity,
            #[allow(unreachable_patterns, reason = "the default for a new condition")]
            _ => Observable::State,
        }
    }

    /// The camera that its margin depends on.
    #[inline]
    pub fn camera(&self) -> Option<&Camera> {
        match self {
            Self::Inside(Region::Frustum { camera, .. })
            | Self::Outside(Region::Frustum { camera, .. })
            | Self::Screen(Spot { camera, .. })
            | Self::Facing { toward: FacingTarget::Camera(camera), .. } => Some(camera),
            _ => None,
        }
    }

    /// Conditions that together say the same, each with a margin that is convex or concave.
    pub fn parts(&self) -> Vec<Self> {
        match *self {
            Self::Speed { min, max } if min.is_finite() && max.is_finite() => {
                vec![Self::Speed { min, max: f64::INFINITY }, Self::Speed { min: f64::NEG_INFINITY, max }]
            }
            _ => vec![self.clone()],
        }
    }

    /// Narrows the bounds by which a query passes over most of a path unread.
    pub(super) fn confine(&self, bounds: &mut StateBounds) {
        match self {
            _ if self.camera().is_some_and(|camera| !camera.is_still()) => {}
            Self::Inside(region) => bounds.keep_inside(region),
            Self::Outside(region) => bounds.keep_outside(region),
            Self::Position { target, tolerance } => {
                let edge =
                    |side: f64| target.map(|at| at.map_or(side * f64::INFINITY, |at| at + side * tolerance));
                bounds.keep_between(edge(-1.0).into(), edge(1.0).into());
            }
            Self::Rotation { target, angle } => bounds.keep_turned(target, *angle),
            Self::Up { axis, angle } | Self::Standing { axis, angle, stands: true } => {
                bounds.keep_upright(axis, *angle)
            }
            Self::InHoop(hoop) => bounds.keep_inside(&hoop.surroundings()),
            Self::Speed { min, max } => bounds.speed = Some([*min, *max]),
            Self::Resting(true) => {
                (bounds.speed, bounds.needs_rest) = (Some([f64::NEG_INFINITY, RESTING_SPEED]), true);
            }
            _ => {}
        }
    }

    /// For a condition that names one value and a tolerance: the vector from that value to the body's, whose length
    /// the tolerance bounds. Unlike the margin it is smooth at the target, so the director can aim there. Turns are
    /// rotation vectors. Whether there is one must not depend on the state.
    pub fn error(&self, state: &BodyState, time: f64) -> Option<Vector3<f64>> {
        Some(match self {
            Self::Position { target, .. } => offset(target, &state.position),
            Self::Screen(spot) => spot.offset(&state.position, time).0.push(0.0),
            Self::Rotation { target, .. } => turn(target, &state.rotation),
            Self::Up { axis, .. } | Self::Standing { axis, stands: true, .. } => {
                swing(&Vector3::y(), &(state.rotation * axis))
            }
            Self::InHoop(hoop) => state.position - hoop.center,
            Self::Facing { axis, toward, .. } => {
                swing(&(toward.position(time) - state.position), &(state.rotation * axis))
            }
            Self::Velocity { target, .. } => offset(target, &state.velocity),
            Self::Spin { target, .. } => offset(target, &state.spin),
            _ => return None,
        })
    }

    /// Whether it names one value, and so has an [`error`](Self::error).
    pub fn has_target(&self) -> bool {
        let (position, rotation, velocity, spin) = Default::default();
        self.error(&BodyState { position, rotation, velocity, spin }, 0.0).is_some()
    }

    /// The point nearest to `from` at which it wants the body's origin, if it names a place.
    pub fn nearest_point(&self, from: &Vector3<f64>, time: f64) -> Option<Vector3<f64>> {
        Some(match self {
            Self::Position { target, .. } => from - offset(target, from),
            Self::Screen(spot) => {
                from - spot.camera.pose(time).rotation * spot.offset(from, time).0.push(0.0)
            }
            Self::InHoop(hoop) => hoop.center,
            Self::Inside(Region::Box { min, max }) => from.sup(min).inf(max),
            Self::Inside(Region::Sphere { center, radius }) => {
                center + (from - center).cap_magnitude(*radius)
            }
            _ => return None,
        })
    }

    /// Whether the side that it wants up is farther from up than it may be, by more than this many radians.
    pub fn is_toppled(&self, state: &BodyState, beyond: f64) -> bool {
        match *self {
            Self::Up { .. } | Self::Standing { stands: true, .. } => self.margin(state, 0.0) < -beyond,
            Self::Rotation { target, angle } => {
                swing(&Vector3::y(), &(state.rotation * target.inverse() * Vector3::y())).norm()
                    > angle + beyond
            }
            _ => false,
        }
    }

    /// The region that the studio draws for it, and whether the body must be inside.
    pub fn region(&self) -> Option<(&Region, bool)> {
        match self {
            Self::Inside(region) => Some((region, true)),
            Self::Outside(region) => Some((region, false)),
            _ => None,
        }
    }

    pub fn pose(&self) -> PoseTarget<'_> {
        let free = PoseTarget::default();
        match self {
            Self::Position { target, .. } => PoseTarget { position: Some(*target), ..free },
            Self::Screen(spot) => PoseTarget { spot: Some(spot), ..free },
            Self::Rotation { target, .. } => PoseTarget { rotation: Some(*target), ..free },
            Self::Up { axis, .. } => PoseTarget { up: Some(*axis), ..free },
            _ => free,
        }
    }
}
