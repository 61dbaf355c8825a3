//! Small vector helpers.

use nalgebra::Vector3;

pub fn perpendicular(n: &Vector3<f64>) -> Vector3<f64> {
    let other = if n.x.abs() < 0.7 { Vector3::x() } else { Vector3::y() };
    (other - n * n.dot(&other)).normalize()
}
