//! Which bodies are round, and on what radius they roll.

use std::iter::successors;

use manyworlds_physics::Body;
use nalgebra::{Matrix3, Point3, Vector2};

use crate::draft::Draft;
use crate::shape::DraftShape;
use crate::{VisualShape, cache};

/// An outline is looked at from this many directions, 30° apart.
const DIRECTIONS: usize = 12;
const SIN_COS_30: [f64; 2] = [0.5, 0.866_025_403_784_438_6];
/// The chord of a unit circle between two of them.
const CHORD: f64 = 0.517_638_090_205_041_5;
/// An outline that curves more tightly than this share of its size has only bevelled corners.
const BEVEL: f64 = 0.25;

struct RollingRadius(Option<f64>);

/// Gives each round body that physics moves its rolling radius. `shapes` has a hash of what each collides by.
///
/// A ragdoll's limbs get none, since the friction of their joints stops them.
pub fn set_rolling_radii(drafts: &[Draft], shapes: &[u64], bodies: &mut [Body]) {
    for ((draft, shape), body) in drafts.iter().zip(shapes).zip(bodies) {
        if draft.mover.is_simulated() && (draft.table.is_some() || draft.binding.is_some()) {
            let inertia = &body.mass.inertia;
            // It looks at every vertex, which is too slow to do again at each edit.
            let key = cache::hash_encoded((shape, inertia));
            let find = || cache::put(key, 1, RollingRadius(rolling_radius(draft.colliding(), inertia)));
            body.material.rolling_radius = cache::get(key).unwrap_or_else(find).0;
        }
    }
}

/// The largest of any round primitive, and of the outlines of the other pieces along the body's principal axes.
fn rolling_radius(pieces: &[DraftShape], inertia: &Matrix3<f64>) -> Option<f64> {
    let (mut radii, mut points) = (Vec::new(), Vec::new());
    for piece in pieces {
        match piece.visual().geometry {
            VisualShape::Sphere { radius }
            | VisualShape::Capsule { radius, .. }
            | VisualShape::Cylinder { radius, .. } => radii.push(radius),
            other => {
                points.extend(other.mesh().vertices.iter().map(|&it| (piece.pose * Point3::from(it)).coords))
            }
        }
    }
    let axes = inertia.symmetric_eigen().eigenvectors;
    for [x, y] in [[0, 1], [1, 2], [2, 0]] {
        let seen = points.iter().map(|it| Vector2::new(axes.column(x).dot(it), axes.column(y).dot(it)));
        radii.extend(radius_of_outline(&Vec::from_iter(seen)));
    }
    radii.into_iter().reduce(f64::max)
}

/// The median radius of curvature of the points' convex outline. As the direction turns, the outermost point
/// moves evenly along an arc, and mostly stays put on a polygon of up to six corners.
fn radius_of_outline(points: &[Vector2<f64>]) -> Option<f64> {
    let [sin, cos] = SIN_COS_30;
    let turned = |it: &Vector2<f64>| Some(Vector2::new(cos * it.x - sin * it.y, sin * it.x + cos * it.y));
    // The first is askew, so that none is square to a side of a box, where all of that side would be outermost.
    let directions = successors(Some(Vector2::new(1.0, 0.1)), turned).take(DIRECTIONS);
    let outermost = |way: Vector2<f64>| points.iter().max_by(|a, b| a.dot(&way).total_cmp(&b.dot(&way)));
    let outline: Vec<_> = directions.map(outermost).collect::<Option<_>>()?;
    let apart = |at: usize, steps: usize| (outline[at] - outline[(at + steps) % DIRECTIONS]).norm();
    let mut chords = Vec::from_iter((0..DIRECTIONS).map(|at| apart(at, 1)));
    chords.sort_by(f64::total_cmp);
    let size = (0..DIRECTIONS).map(|at| apart(at, DIRECTIONS / 2) / 2.0).fold(0.0, f64::max);
    Some(size.min(chords[(DIRECTIONS - 1) / 2] / CHORD)).filter(|&radius| radius > BEVEL * size)
}
