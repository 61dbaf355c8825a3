//! How far a position, a direction or a rotation is from its target.

use nalgebra::{UnitQuaternion, Vector3};

/// From a target to a value, along the axes that the target gives.
pub fn offset(target: &[Option<f64>; 3], value: &Vector3<f64>) -> Vector3<f64> {
    Vector3::from_fn(|axis, _| target[axis].map_or(0.0, |target| value[axis] - target))
}

/// The shortest rotation vector from one direction to another.
pub(super) fn swing(from: &Vector3<f64>, to: &Vector3<f64>) -> Vector3<f64> {
    let angle = angle_between(from, to);
    // Opposite directions have no one axis, and rounding would pick a different one for each nearby state.
    from.cross(to).try_normalize(if angle < 1.0 { 0.0 } else { 1e-3 }).unwrap_or_else(Vector3::x) * angle
}

/// The shortest rotation vector, about the world's axes, that takes one rotation to another.
pub fn turn(from: &UnitQuaternion<f64>, to: &UnitQuaternion<f64>) -> Vector3<f64> {
    let between = to * from.inverse();
    let sine = between.imag().norm();
    if sine == 0.0 {
        return Vector3::zeros();
    }
    between.imag() * (2.0 * libm::atan2(sine, between.w.abs()) / sine).copysign(between.w)
}

pub(super) fn angle_between(a: &Vector3<f64>, b: &Vector3<f64>) -> f64 {
    libm::atan2(a.cross(b).norm(), a.dot(b))
}

/// The angle of the shortest turn from one to the other.
pub(super) fn turn_between(a: &UnitQuaternion<f64>, b: &UnitQuaternion<f64>) -> f64 {
    let turn = a.inverse() * b;
    2.0 * libm::atan2(turn.imag().norm(), turn.w.abs())
}
