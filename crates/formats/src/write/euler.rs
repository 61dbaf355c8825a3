//! Euler angles that go on from frame to frame.

use std::f64::consts::{PI, TAU};

use nalgebra::{Rotation3, UnitQuaternion, Vector3};

/// Nearer than this to gimbal lock, in radians, rounding would decide how the outer angles share their turn.
const LOCKED: f64 = 1e-5;

/// How much more a change counts in an angle that the file has no channel for.
const UNWANTED: f64 = 1000.0;

/// The angles, in radians, of turns about three different axes, each of which those before it have turned.
/// Of the many that give a rotation, each key gets the nearest to the key before. Those after the first `wanted`
/// stay at zero if they can.
pub fn curves(
    rotations: impl Iterator<Item = UnitQuaternion<f64>>,
    axes: [usize; 3],
    wanted: usize,
) -> Vec<[f64; 3]> {
    let mut last = [0.0; 3];
    let next = |rotation: UnitQuaternion<f64>| {
        last = nearest(&rotation, axes, wanted, last);
        last
    };
    rotations.map(next).collect()
}

/// The angles about the fixed X, Y and Z axes, in radians, that give a rotation and are nearest to `near`.
pub fn angles_near(rotation: &UnitQuaternion<f64>, near: Vector3<f64>) -> Vector3<f64> {
    let [z, y, x] = nearest(rotation, [2, 1, 0], 3, [near.z, near.y, near.x]);
    Vector3::new(x, y, z)
}

fn nearest(rotation: &UnitQuaternion<f64>, axes: [usize; 3], wanted: usize, last: [f64; 3]) -> [f64; 3] {
    let [a, b, c] = split(&rotation.to_rotation_matrix(), axes, last[2]);
    let [one, other] = [[a, b, c], [a + PI, PI - b, c + PI]]
        .map(|angles| [0, 1, 2].map(|n| angles[n] + TAU * ((last[n] - angles[n]) / TAU).round()));
    let change = |angles: &[f64; 3]| -> f64 {
        (0..3).map(|n| (angles[n] - last[n]).abs() * if n < wanted { 1.0 } else { UNWANTED }).sum()
    };
    if change(&one) <= change(&other) { one } else { other }
}

/// ZXY, as most programs write BVH; or, where that passes so near to gimbal lock that an angle races, the order in
/// which the angles change least. A figure that falls flat has turned by a right angle about X.
pub fn calm_order(rotations: &[UnitQuaternion<f64>]) -> [usize; 3] {
    const ORDERS: [[usize; 3]; 6] = [[2, 0, 1], [2, 1, 0], [0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0]];
    /// An angle races if it changes this many times as fast as the rotation ever does.
    const RACING: f64 = 2.0;
    let fastest = |order: &[usize; 3]| {
        let curves = curves(rotations.iter().copied(), *order, 3);
        let steps = curves.windows(2).flat_map(|pair| (0..3).map(|n| (pair[1][n] - pair[0][n]).abs()));
        steps.fold(0.0, f64::max)
    };
    let pace = rotations.windows(2).map(|pair| pair[0].angle_to(&pair[1])).fold(LOCKED, f64::max);
    if fastest(&ORDERS[0]) <= RACING * pace {
        return ORDERS[0];
    }
    ORDERS.into_iter().min_by(|a, b| fastest(a).total_cmp(&fastest(b))).unwrap_or(ORDERS[0])
}

/// The angles of a rotation about three axes. In gimbal lock, the third angle is `locked`.
fn split(rotation: &Rotation3<f64>, [i, j, k]: [usize; 3], locked: f64) -> [f64; 3] {
    let sign = if (i + 1) % 3 == j { 1.0 } else { -1.0 };
    let cosine = libm::hypot(rotation[(i, i)], rotation[(i, j)]);
    let third =
        if cosine < LOCKED { locked } else { libm::atan2(-sign * rotation[(i, j)], rotation[(i, i)]) };
    // With the third turn undone, only the first has moved the middle axis.
    let middle = rotation * Rotation3::from_axis_angle(&Vector3::ith_axis(k), -third) * Vector3::ith(j, 1.0);
    [libm::atan2(sign * middle[k], middle[j]), libm::atan2(sign * rotation[(i, k)], cosine), third]
}
