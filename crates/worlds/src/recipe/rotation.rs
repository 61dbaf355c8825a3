//! Drawing a start rotation evenly among the orientations within its limits.
//!
//! The limits bound a rotation vector, and long vectors crowd onto few orientations: drawn axis by axis, a body
//! starts upside down twice as often as upright. So a draw is kept only with the density that an even one has
//! there. The engine still turns by each share times its limit, so derivatives and limits are untouched.

use std::f64::consts::PI;

use nalgebra::Vector3;

/// The shares of three limits. `random` gives the numbered entries of each attempt, each even from −1 to 1.
pub(crate) fn even_shares(limits: [f64; 3], random: impl Fn(u64, u8) -> f64) -> Vector3<f64> {
    let axes = limits.iter().filter(|&&limit| limit > 0.0).count();
    // A turn of more than half a circle is also a shorter turn the other way.
    let reach = Vector3::from(limits).map(|limit| (PI / limit).min(1.0));
    let attempt = |attempt| {
        let shares = Vector3::from_fn(|axis, _| reach[axis] * random(attempt, axis as u8));
        let angle = shares.component_mul(&Vector3::from(limits)).norm();
        (angle <= PI && random(attempt, 3).abs() <= density(axes, angle)).then_some(shares)
    };
    // At the widest limits, one attempt in π is kept.
    (0..).find_map(attempt).unwrap_or_default()
}

/// Of rotation vectors of this length, with 1 at no turn.
fn density(axes: usize, angle: f64) -> f64 {
    let sinc = |x: f64| if x > 0.0 { libm::sin(x) / x } else { 1.0 };
    match axes {
        // The Haar measure.
        3 => sinc(angle / 2.0) * sinc(angle / 2.0),
        // Turns about two axes tilt the third, which then points evenly over the sphere.
        2 => sinc(angle),
        _ => 1.0,
    }
}
