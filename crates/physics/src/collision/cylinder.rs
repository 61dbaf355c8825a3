//! The rims of a cylinder.

use super::feature::FeatureKind::{self, PointFace, RimFace};
use super::feature::Locus;
use crate::math::{Pose, Vec3};

/// A cap that is tilted less than this (a sine) lies flat. Its lowest point then races round the rim at the
/// least wobble, so it stands on fixed points of the rim instead.
const FLAT: f64 = 0.02;

/// A cap that is tilted less than this may soon slap down on its raised side.
const LEANING: f64 = 0.5;

const ROOT_3_HALF: f64 = 0.866_025_403_784_438_6;

/// The cosines of twelve even steps round a circle.
const COSINES: [f64; 12] =
    [1.0, ROOT_3_HALF, 0.5, 0.0, -0.5, -ROOT_3_HALF, -1.0, -ROOT_3_HALF, -0.5, 0.0, 0.5, ROOT_3_HALF];

/// Twelve points of the rim at a height, anticlockwise seen from outside that cap.
pub(super) fn outline(pose: &Pose, radius: f64, height: f64) -> impl Iterator<Item = Vec3> {
    let turned = radius.copysign(height);
    (0..12).map(move |i| pose.point(Vec3::new(radius * COSINES[i], height, turned * COSINES[(i + 3) % 12])))
}

/// Gives the loci by which a cylinder can touch a face that has this normal, each with an index of its own.
pub(super) fn rims(
    pose: &Pose,
    radius: f64,
    half_height: f64,
    normal: Vec3,
    mut give: impl FnMut(FeatureKind, Locus, u32),
) {
    let axis = pose.rotation.y;
    let raised = normal.across(axis);
    let tilt = raised.norm();
    for (height, first) in [(half_height, 0), (-half_height, 16)] {
        let center = pose.origin + axis * height;
        let is_underside = axis.dot(normal) * height < 0.0;
        let toward = |side: f64| Locus::point(center + raised * (side * radius / tilt), 0.0);
        if tilt >= FLAT {
            give(RimFace, Locus { point: center, direction: axis, radius }, first);
            if is_underside && tilt < LEANING {
                give(PointFace, toward(1.0), first + 1);
            }
        } else if is_underside {
            for (point, index) in outline(pose, radius, height).zip(first + 3..).step_by(2) {
                give(PointFace, Locus::point(point, 0.0), index);
            }
            if tilt > 0.05 * FLAT {
                give(PointFace, toward(-1.0), first + 2);
            }
        }
    }
}
