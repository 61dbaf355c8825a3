//! Conditions through a camera: where a body is in the picture, what it faces, and how much of it shows.

use std::sync::Arc;

use manyworlds_formats::Projection;
use nalgebra::{Point3, Vector2, Vector3};

use crate::Camera;

/// A place in a camera's picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Spot {
    pub camera: Arc<Camera>,
    /// From 0 at the picture's left and top to 1 at its right and bottom. One that is left out is free.
    pub at: [Option<f64>; 2],
    /// How far from there will do, in heights of the picture.
    pub within: f64,
}

impl Spot {
    /// How far a point is to the right of the spot and above it, and how far would do: all in metres, across the
    /// picture at the point's own depth. Behind the camera, the last is negative.
    pub fn offset(&self, point: &Vector3<f64>, time: f64) -> (Vector2<f64>, f64) {
        let (local, height) = self.camera.view_of(&Point3::from(*point), time);
        let right = self.at[0].map_or(0.0, |x| local.x - (x - 0.5) * self.camera.aspect * height);
        let above = self.at[1].map_or(0.0, |y| local.y - (0.5 - y) * height);
        (Vector2::new(right, above), self.within * height)
    }

    /// In metres; negative when the point is too far from the spot.
    pub fn margin(&self, point: &Vector3<f64>, time: f64) -> f64 {
        let (offset, allowed) = self.offset(point, time);
        allowed - offset.norm()
    }

    /// The most that the margin changes for each metre that the point moves.
    pub fn steepness(&self, time: f64) -> f64 {
        let Projection::Perspective { fov } = self.camera.projection(time) else { return 1.0 };
        let [x, y] = self.at.map(|at| at.map_or(0.0, |at| (at - 0.5).abs()));
        1.0 + 2.0 * libm::tan(fov / 2.0) * (x * self.camera.aspect + y + self.within)
    }
}

/// What an axis may face.
#[derive(Clone, Debug, PartialEq)]
pub enum FacingTarget {
    Point(Vector3<f64>),
    Camera(Arc<Camera>),
}

impl FacingTarget {
    pub fn position(&self, time: f64) -> Vector3<f64> {
        match self {
            Self::Point(point) => *point,
            Self::Camera(camera) => camera.pose(time).translation.vector,
        }
    }
}

/// How much of a body a camera must see. Unlike a [`Condition`](crate::Condition), it depends on every other body.
#[derive(Clone, Debug, PartialEq)]
pub struct Sight {
    pub camera: Arc<Camera>,
    /// Of the body: the least that must be in the picture with nothing before it, from 0 to 1.
    pub share: f64,
    /// Whether less than that must show instead.
    pub is_hidden: bool,
    /// Bodies that hide nothing, as glass does not.
    pub through: Vec<usize>,
}

impl Sight {
    /// Its key in a file.
    pub fn word(&self) -> &'static str {
        if self.is_hidden { "hidden" } else { "visible" }
    }

    /// By what share of the body it holds, when this share is seen; negative when it fails.
    pub fn margin(&self, seen: f64) -> f64 {
        if self.is_hidden { self.share.next_down() - seen } else { seen - self.share }
    }
}
