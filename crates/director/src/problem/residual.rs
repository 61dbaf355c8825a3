//! The quantities that a miss is made of, and the metres that each counts as.

use manyworlds_physics::{BodyState, Scene};
use manyworlds_shot::Condition;
use nalgebra::Vector3;

use crate::problem::poses::turn;
use crate::tuning::score::*;

/// One quantity of one body that must change, or that should be kept as it is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Residual {
    pub body: usize,
    pub time: f64,
    pub measure: Measure,
    /// The metres that one unit of the measure counts as.
    pub weight: f64,
    /// By how much it must fall, in metres; zero when it holds.
    pub excess: Vector3<f64>,
    /// By how much it may change and still hold, in metres.
    pub slack: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Measure {
    /// How far a condition, by its index, is from holding.
    Error(usize),
    /// How well a condition holds that must not.
    Margin(usize),
    /// The distance to this other body.
    Clearance(usize),
    /// Of a body that should be coming to rest.
    Velocity,
    Spin,
    /// From a mark of a path, by its index, but for what lies `along` a unit vector, where the mark may slide.
    Shift {
        mark: usize,
        along: Vector3<f64>,
    },
    Turn {
        mark: usize,
    },
    /// The seconds until it strikes another body, if it goes on closing at this many m/s.
    UntilHit {
        other: usize,
        rate: f64,
    },
    /// The seconds until it rests, if it goes on slowing at this many m/s².
    UntilRest {
        rate: f64,
    },
}

impl Residual {
    /// From 0 to 1. A residual that holds is kept as it is, the more firmly the less room it has beside the miss.
    pub fn firmness(&self, miss: f64) -> f64 {
        if self.slack > miss { (miss / self.slack).powi(2) } else { 1.0 }
    }

    /// Those whose states its measure depends on.
    pub fn bodies(&self) -> impl Iterator<Item = usize> {
        let other = match self.measure {
            Measure::Clearance(other) | Measure::UntilHit { other, .. } => Some(other),
            _ => None,
        };
        [self.body].into_iter().chain(other)
    }
}

/// A body's radius, in metres. A goal may name a plane, which has none.
pub(crate) fn size(scene: &Scene, body: usize) -> f64 {
    Some(scene.radius(body)).filter(|radius| radius.is_finite()).unwrap_or(0.1)
}

/// Whether a condition names one value, and how far from it will do.
pub(crate) fn is_sharp(condition: &Condition) -> bool {
    use Condition::*;
    !matches!(condition, Inside(_) | Outside(_) | Speed { .. } | Resting(_))
}

pub(crate) fn weight(condition: &Condition, radius: f64) -> f64 {
    match condition {
        Condition::Rotation { .. } | Condition::Up { .. } | Condition::Facing { .. } => {
            ANGLE_IN_RADII * radius
        }
        _ => condition.weight(),
    }
}

/// For a sharp condition, the vector whose length its tolerance bounds: unlike that length, it is smooth at
/// the target. Turns are rotation vectors. For any other, its margin with the sign turned.
pub(crate) fn error(condition: &Condition, state: &BodyState, time: f64) -> Vector3<f64> {
    match condition {
        Condition::Position { target, .. } => offset(target, &state.position),
        Condition::Screen(spot) => spot.offset(&state.position, time).0.push(0.0),
        Condition::Velocity { target, .. } => offset(target, &state.velocity),
        Condition::Spin { target, .. } => offset(target, &state.spin),
        Condition::Rotation { target, .. } => turn(target, &state.rotation),
        Condition::Up { axis, .. } => swing(&Vector3::y(), &(state.rotation * axis)),
        Condition::Facing { axis, toward, .. } => {
            swing(&(toward.position(time) - state.position), &(state.rotation * axis))
        }
        _ => Vector3::x() * -condition.margin(state, time),
    }
}

/// From a target to a value, along the axes that the target gives.
pub(crate) fn offset(target: &[Option<f64>; 3], value: &Vector3<f64>) -> Vector3<f64> {
    Vector3::from_fn(|axis, _| target[axis].map_or(0.0, |target| value[axis] - target))
}

/// The shortest rotation vector from one direction to another.
pub(crate) fn swing(from: &Vector3<f64>, to: &Vector3<f64>) -> Vector3<f64> {
    let across = from.cross(to);
    let angle = libm::atan2(across.norm(), from.dot(to));
    // Opposite directions have no one axis, and rounding would pick a different one for each nearby state.
    across.try_normalize(if angle < 1.0 { 0.0 } else { 1e-3 }).unwrap_or_else(Vector3::x) * angle
}
