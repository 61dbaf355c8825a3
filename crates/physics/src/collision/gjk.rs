//! The point of a convex set that is nearest the origin (Gilbert, Johnson and Keerthi, 1988).

use arrayvec::ArrayVec;

use crate::math::Vec3;

/// Flat sides end the search exactly; curved ones gain a fixed share each time.
const MAX_ITERATIONS: usize = 48;

/// The search ends when the distance is known to this share of itself.
const PRECISION: f64 = 1e-9;

/// `furthest` gives the set's furthest point along a direction. `None` if the set holds the origin.
/// The search stops early once the set is known to be more than `enough` away along the answer.
pub(super) fn nearest(guess: Vec3, enough: f64, furthest: impl Fn(Vec3) -> Vec3) -> Option<Vec3> {
    let mut nearest = furthest(-guess);
    let mut simplex: ArrayVec<Vec3, 3> = [nearest].into_iter().collect();
    let negligible = 1e-20 * nearest.norm_squared();
    for _ in 0..MAX_ITERATIONS {
        let (squared, next) = (nearest.norm_squared(), furthest(-nearest));
        if squared <= negligible {
            return None;
        }
        let proven = next.dot(nearest);
        if squared - proven <= PRECISION * squared || proven > enough * squared.sqrt() {
            break;
        }
        if matches!(simplex[..], [a, b, c] if encloses_origin([a, b, c, next])) {
            return None;
        }
        let (closer, support) = nearest_with(next, &simplex);
        if closer.norm_squared() >= squared {
            break;
        }
        (nearest, simplex) = (closer, support);
    }
    Some(nearest)
}

fn encloses_origin([a, b, c, d]: [Vec3; 4]) -> bool {
    let volumes = [b.cross(c).dot(d), -a.cross(c).dot(d), a.cross(b).dot(d), -a.cross(b).dot(c)];
    volumes.iter().all(|&volume| volume > 0.0) || volumes.iter().all(|&volume| volume < 0.0)
}

/// The nearest point of any vertex, edge or triangle that has `newest` for a corner, and its corners.
fn nearest_with(newest: Vec3, others: &[Vec3]) -> (Vec3, ArrayVec<Vec3, 3>) {
    let mut best = (newest, [newest].into_iter().collect::<ArrayVec<_, 3>>());
    let mut consider = |point: Vec3, corners: &[Vec3]| {
        if point.norm_squared() < best.0.norm_squared() {
            best = (point, corners.iter().copied().collect());
        }
    };
    for (i, &b) in others.iter().enumerate() {
        let share = -newest.dot(b - newest) / (b - newest).norm_squared();
        if share > 0.0 && share < 1.0 {
            consider(newest + (b - newest) * share, &[newest, b]);
        }
        for &c in &others[..i] {
            let normal = (b - newest).cross(c - newest);
            if [newest.cross(b), b.cross(c), c.cross(newest)].iter().all(|area| area.dot(normal) > 0.0) {
                consider(normal * (newest.dot(normal) / normal.norm_squared()), &[newest, b, c]);
            }
        }
    }
    best
}
