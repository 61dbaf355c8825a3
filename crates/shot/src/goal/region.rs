//! Regions of space.

use std::sync::Arc;

use nalgebra::Vector3;

use crate::Camera;

/// A convex region.
#[derive(Clone, Debug, PartialEq)]
pub enum Region {
    Box {
        min: Vector3<f64>,
        max: Vector3<f64>,
    },
    Sphere {
        center: Vector3<f64>,
        radius: f64,
    },
    /// All that a rectangle of a camera's picture shows, as in [`Camera::sides`]. The whole view is
    /// `[0, 0, 1, 1]`. An orthographic camera's reaches behind it too.
    Frustum {
        camera: Arc<Camera>,
        rect: [f64; 4],
    },
}

impl Region {
    /// How deep inside a point is, in metres; negative outside. It changes no faster than the point moves,
    /// so a whole sphere of radius r about the point is inside if it is above r, and outside if below −r.
    pub fn margin(&self, point: &Vector3<f64>, time: f64) -> f64 {
        match self {
            Self::Box { min, max } => {
                let beyond = (min - point).sup(&(point - max));
                let deepest = beyond.max();
                if deepest <= 0.0 { -deepest } else { -beyond.sup(&Vector3::zeros()).norm() }
            }
            Self::Sphere { center, radius } => radius - (point - center).norm(),
            Self::Frustum { camera, rect } => {
                let depths = camera.sides(*rect, time).map(|(normal, offset)| normal.dot(point) + offset);
                depths.into_iter().fold(f64::INFINITY, f64::min)
            }
        }
    }
}
