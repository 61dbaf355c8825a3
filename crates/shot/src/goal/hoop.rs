//! A round opening to pass through.

use manyworlds_formats::Mesh;
use nalgebra::{Isometry3, Matrix3, Point3, Vector2, Vector3};

use super::Region;

/// A point is in the opening while it is this near to its plane, as a share of the radius.
const THICKNESS: f64 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hoop {
    pub center: Vector3<f64>,
    /// A unit vector at right angles to the opening.
    pub axis: Vector3<f64>,
    pub radius: f64,
}

impl Hoop {
    /// How deep in the opening a point is, in metres; negative outside.
    pub fn margin(&self, point: &Vector3<f64>) -> f64 {
        let offset = point - self.center;
        let along = offset.dot(&self.axis);
        let beyond = Vector2::new(
            (offset - self.axis * along).norm() - self.radius,
            along.abs() - THICKNESS * self.radius,
        );
        if beyond.max() <= 0.0 { -beyond.max() } else { -beyond.sup(&Vector2::zeros()).norm() }
    }

    /// A ball that holds the opening.
    pub(super) fn surroundings(&self) -> Region {
        Region::Sphere { center: self.center, radius: (1.0 + THICKNESS) * self.radius }
    }

    /// The widest circle about the middle of a ring or a frame that is clear of it, seen along the direction in which
    /// it is thinnest. `None` if its middle is not open.
    pub fn of(mesh: &Mesh, pose: &Isometry3<f64>) -> Option<Self> {
        let points = Vec::from_iter(mesh.vertices.iter().map(|&it| (pose * Point3::from(it)).coords));
        let mean = points.iter().sum::<Vector3<f64>>() / points.len().max(1) as f64;
        let spread: Matrix3<f64> = points.iter().map(|it| (it - mean) * (it - mean).transpose()).sum();
        let spread = spread.try_symmetric_eigen(f64::EPSILON, 256)?;
        let thinnest = spread.eigenvalues.imin();
        let axes = [1, 2, 0].map(|step| spread.eigenvectors.column((thinnest + step) % 3).into_owned());
        let middle = |axis: &Vector3<f64>| {
            let along = points.iter().map(|point| point.dot(axis));
            axis * 0.5
                * (along.clone().fold(f64::INFINITY, f64::min) + along.fold(f64::NEG_INFINITY, f64::max))
        };
        let center: Vector3<f64> = axes.iter().map(middle).sum();
        let flat = |vertex: u32| Vector2::from_fn(|at, _| (points[vertex as usize] - center).dot(&axes[at]));
        let radius = mesh.triangles.iter().map(|corners| distance_to(corners.map(flat))).reduce(f64::min)?;
        // A middle that falls on an edge is covered, whichever way it is rounded.
        let size = (spread.eigenvalues.max() / points.len() as f64).sqrt();
        (radius > 1e-6 * size).then_some(Self { center, axis: axes[2], radius })
    }
}

/// From the origin to a triangle of the plane.
fn distance_to([a, b, c]: [Vector2<f64>; 3]) -> f64 {
    let edges = [(a, b), (b, c), (c, a)];
    let sides = edges.map(|(from, to)| from.perp(&to));
    if sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0) {
        return 0.0;
    }
    let to_edge = |(from, to): (Vector2<f64>, Vector2<f64>)| {
        let share = -from.dot(&(to - from)) / (to - from).norm_squared().max(f64::MIN_POSITIVE);
        from.lerp(&to, share.clamp(0.0, 1.0)).norm()
    };
    edges.into_iter().map(to_edge).fold(f64::INFINITY, f64::min)
}
