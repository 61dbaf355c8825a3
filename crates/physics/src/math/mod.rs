//! Three-dimensional maths over the engine's scalar.
//!
//! nalgebra's `normalize`, `try_inverse` and rotations divide, and call the platform's trigonometry, and
//! either makes a dual number's value differ from the plain one in its last bit. These few types can do
//! neither, because [`Real`] offers neither. nalgebra's types are what the crate's interface uses.

mod matrix;
mod pose;
mod quadratic;
mod quaternion;
mod real;
mod vector;

pub(crate) use matrix::Mat3;
pub(crate) use pose::{Pose, Twist};
pub use quadratic::minimise_in_box;
pub(crate) use quaternion::Quat;
pub(crate) use real::{DIRECTIONS, Dual, Real};
pub(crate) use vector::Vec3;

/// When `gap + speed·t + acceleration·t²/2` first falls to zero, for a gap that is not negative.
/// Infinite if it never does.
#[inline]
pub(crate) fn time_to_close(gap: f64, speed: f64, acceleration: f64) -> f64 {
    let discriminant = speed * speed - 2.0 * acceleration * gap;
    if discriminant < 0.0 {
        f64::INFINITY
    } else if speed < 0.0 {
        2.0 * gap / (discriminant.sqrt() - speed)
    } else if acceleration < 0.0 {
        -(discriminant.sqrt() + speed) / acceleration
    } else {
        f64::INFINITY
    }
}
