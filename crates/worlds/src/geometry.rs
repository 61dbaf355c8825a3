//! The curves that motion is made of, and boxes around them.

use nalgebra::{Quaternion, UnitQuaternion, Vector3};

/// The first and last moment of a stretch of time, in seconds. Both belong to it.
pub(crate) type TimeSpan = [f64; 2];

/// What two spans share, if anything.
pub(crate) fn overlap(a: TimeSpan, b: TimeSpan) -> Option<TimeSpan> {
    let span = [greater(a[0], b[0]), lesser(a[1], b[1])];
    (span[0] <= span[1]).then_some(span)
}

/// `f64::min` without its care for NaN, which costs three more instructions in the loops of a query.
#[inline(always)]
pub(crate) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(crate) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// A box along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aabb {
    pub min: Vector3<f64>,
    pub max: Vector3<f64>,
}

impl Aabb {
    pub const EVERYWHERE: Self = Self {
        min: Vector3::new(f64::NEG_INFINITY, f64::NEG_INFINITY, f64::NEG_INFINITY),
        max: Vector3::new(f64::INFINITY, f64::INFINITY, f64::INFINITY),
    };
    pub const NOWHERE: Self = Self { min: Self::EVERYWHERE.max, max: Self::EVERYWHERE.min };

    #[inline]
    pub fn of(point: Vector3<f64>) -> Self {
        Self { min: point, max: point }
    }

    #[inline]
    pub fn join(self, other: Self) -> Self {
        let (a, b) = (self, other);
        Self {
            min: Vector3::new(lesser(a.min.x, b.min.x), lesser(a.min.y, b.min.y), lesser(a.min.z, b.min.z)),
            max: Vector3::new(
                greater(a.max.x, b.max.x),
                greater(a.max.y, b.max.y),
                greater(a.max.z, b.max.z),
            ),
        }
    }

    #[inline]
    pub fn meet(self, other: Self) -> Self {
        let Self { min: max, max: min } =
            Self { min: self.max, max: self.min }.join(Self { min: other.max, max: other.min });
        Self { min, max }
    }

    /// The widest gap between the two along an axis; negative when they overlap.
    #[inline]
    pub fn gap(&self, other: &Self) -> f64 {
        let along = |axis: usize| greater(self.min[axis] - other.max[axis], other.min[axis] - self.max[axis]);
        greater(along(0), greater(along(1), along(2)))
    }
}

/// A point under constant acceleration.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parabola {
    /// When it has this position and velocity.
    pub time: f64,
    pub position: Vector3<f64>,
    pub velocity: Vector3<f64>,
    pub acceleration: Vector3<f64>,
}

impl Parabola {
    #[inline]
    pub fn position_at(&self, time: f64) -> Vector3<f64> {
        let dt = time - self.time;
        self.position + (self.velocity + self.acceleration * (0.5 * dt)) * dt
    }

    #[inline]
    pub fn velocity_at(&self, time: f64) -> Vector3<f64> {
        self.velocity + self.acceleration * (time - self.time)
    }

    /// The least box that holds it during a span.
    pub fn bounds(&self, [from, to]: TimeSpan) -> Aabb {
        let (start, first, last) = (self.position_at(from), self.velocity_at(from), self.velocity_at(to));
        let turning_point = Vector3::from_fn(|axis, _| match first[axis] * last[axis] < 0.0 {
            true => start[axis] - 0.5 * first[axis] * first[axis] / self.acceleration[axis],
            false => start[axis],
        });
        Aabb::of(start).join(Aabb::of(self.position_at(to))).join(Aabb::of(turning_point))
    }
}

/// A rotation's axis times its angle, for a unit quaternion with `w ≥ 0`. A Padé form stands in for the arc
/// tangent: it is off by under 0.1% at 126°, and that falls with the sixth power of the angle.
#[inline]
pub(crate) fn rotation_vector(turn: &Quaternion<f64>) -> Vector3<f64> {
    Vector3::new(turn.i, turn.j, turn.k) * ((28.0 + 2.0 * turn.w) / (9.0 + 6.0 * turn.w))
}

/// Even turning between two unit quaternions that are at most 126° apart and of like sign. It sums the series
/// for sin(sθ)/sin θ in cos θ − 1 (Eberly, "A fast and accurate algorithm for computing SLERP"), which needs no
/// trigonometry and so gives the same bits everywhere.
#[inline]
pub(crate) fn slerp(from: &Quaternion<f64>, to: &Quaternion<f64>, share: f64) -> UnitQuaternion<f64> {
    let versine = from.dot(to) - 1.0;
    let weight = |share: f64| {
        let term = |sum: f64, i: f64| {
            1.0 + sum * ((share * share - i * i) * (versine * (1.0 / (i * (2.0 * i + 1.0)))))
        };
        share * [6.0, 5.0, 4.0, 3.0, 2.0, 1.0].into_iter().fold(1.0, term)
    };
    let blend = from * weight(1.0 - share) + to * weight(share);
    UnitQuaternion::new_unchecked(blend * (1.0 / blend.norm()))
}

/// `rotation`, or its negative if that is nearer to `near`. Both stand for one orientation.
#[inline]
pub(crate) fn signed_like(rotation: Quaternion<f64>, near: &Quaternion<f64>) -> Quaternion<f64> {
    rotation * 1.0_f64.copysign(rotation.dot(near))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slerp_turns_evenly_through_the_widest_turn() {
        let axis = Vector3::new(2.0, -1.0, 2.0) / 3.0;
        let turned = |angle: f64| UnitQuaternion::from_scaled_axis(axis * angle);
        for share in [0.0, 0.2, 0.5, 0.85, 1.0] {
            let between = slerp(&turned(0.3), &turned(2.5), share);
            assert!(between.angle_to(&turned(0.3 + 2.2 * share)) < 5e-5, "at {share}");
        }
        assert!((rotation_vector(&turned(2.2)) - axis * 2.2).norm() < 2.2e-3);
    }

    #[test]
    fn bounds_of_a_throw_reach_its_apex() {
        let (velocity, acceleration) = (Vector3::new(1.0, 4.0, 0.0), Vector3::new(0.0, -10.0, 0.0));
        let bounds =
            Parabola { time: 2.0, position: Vector3::zeros(), velocity, acceleration }.bounds([2.0, 3.0]);
        assert_eq!(bounds, Aabb { min: Vector3::new(0.0, -1.0, 0.0), max: Vector3::new(1.0, 0.8, 0.0) });
    }
}
