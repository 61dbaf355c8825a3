//! The quantities that a miss is made of, and the metres that each counts as.

use manyworlds_physics::{BodyState, Scene};
use manyworlds_shot::Condition;
use nalgebra::{UnitQuaternion, Vector3};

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
    /// How far a relation to another body, by its index, is from holding.
    Related {
        index: usize,
        other: usize,
    },
    /// The distance to this other body.
    Clearance(usize),
    /// How deep it is in the obstacle that has this index.
    Intrusion(usize),
    /// Of a body that should be coming to rest.
    Velocity,
    Spin,
    /// From a point, but for what lies `along` a unit vector, where the point may slide.
    Shift {
        target: Vector3<f64>,
        along: Vector3<f64>,
    },
    Turn(UnitQuaternion<f64>),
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

/// What has residuals: an objective, or the obstacles.
pub(crate) trait Term {
    /// A residual's measure, in metres, with the bodies in any states.
    fn measure(
        &self,
        scene: &Scene,
        residual: &Residual,
        time: f64,
        state: &dyn Fn(usize) -> BodyState,
    ) -> Vector3<f64>;

    /// Whether a moment is an end of the time in which it may be met, beyond which that cannot slide.
    fn ends_at(&self, time: f64) -> bool;
}

impl Residual {
    /// From 0 to 1. A residual that holds is kept as it is, the more firmly the less room it has beside the miss.
    pub fn firmness(&self, miss: f64) -> f64 {
        if self.slack > miss { (miss / self.slack).powi(2) } else { 1.0 }
    }

    /// Those whose states its measure depends on.
    pub fn bodies(&self) -> impl Iterator<Item = usize> {
        let other = match self.measure {
            Measure::Clearance(other) | Measure::UntilHit { other, .. } | Measure::Related { other, .. } => {
                Some(other)
            }
            _ => None,
        };
        [self.body].into_iter().chain(other)
    }
}

/// A body's radius, in metres. A goal may name a plane, which has none.
pub(crate) fn size(scene: &Scene, body: usize) -> f64 {
    Some(scene.radius(body)).filter(|radius| radius.is_finite()).unwrap_or(0.1)
}

/// The metres that one unit of a condition's margin counts as, for a body of this radius.
pub(crate) fn weight(condition: &Condition, radius: f64) -> f64 {
    let observable = condition.observable();
    if observable.is_angle() { ANGLE_IN_RADII * radius } else { observable.weight() }
}

/// A condition's error vector, or if it has none, its margin with the sign turned.
pub(crate) fn error(condition: &Condition, state: &BodyState, time: f64) -> Vector3<f64> {
    condition.error(state, time).unwrap_or_else(|| Vector3::x() * -condition.margin(state, time))
}

/// How far a measure must fall for a margin to hold with some room, in metres. With an `error` from one target, that
/// is most of the way into the tolerance.
pub(crate) fn excess(margin: f64, error: Option<Vector3<f64>>, radius: f64) -> Vector3<f64> {
    match error.filter(|error| error.norm() > 0.0) {
        _ if margin >= 0.0 => Vector3::zeros(),
        Some(error) => {
            let tolerance = error.norm() + margin;
            error * (1.0 - 0.7 * (tolerance - ROOM * radius).max(0.0) / error.norm())
        }
        None => Vector3::x() * (ROOM * radius - margin),
    }
}
