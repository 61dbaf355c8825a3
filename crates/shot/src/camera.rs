//! Cameras, still or keyframed.

use manyworlds_physics::{Keyframe, pose_at};
use nalgebra::{Isometry3, Vector3};

/// A camera looks along its own −Z, with +Y up, as in glTF.
#[derive(Clone, Debug)]
pub struct Camera {
    /// Empty for one that is written out inside a goal.
    pub name: String,
    /// At least one, in order of physical time.
    pub keyframes: Vec<Keyframe>,
    pub lens: Lens,
    /// The picture's width over its height.
    pub aspect: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    /// `fov` is the angle from the bottom of the picture to its top, in radians.
    Perspective { fov: f64 },
    /// `height` is that of the picture, in metres.
    Orthographic { height: f64 },
}

impl Camera {
    pub const USUAL_ASPECT: f64 = 16.0 / 9.0;

    pub fn pose(&self, time: f64) -> Isometry3<f64> {
        pose_at(&self.keyframes, time)
    }

    pub fn is_still(&self) -> bool {
        self.keyframes.len() == 1
    }

    /// The four sides of what a rectangle of the picture shows, each as an inward unit normal `n` and an
    /// offset `d`: a point `p` is on the inner side when `n · p + d ≥ 0`. The rectangle is
    /// `[left, top, right, bottom]`, with 0 at the picture's left and top, and 1 at its right and bottom.
    pub fn sides(&self, [left, top, right, bottom]: [f64; 4], time: f64) -> [(Vector3<f64>, f64); 4] {
        let pose = self.pose(time);
        let (x, y) = (Vector3::x(), Vector3::y());
        // For each side: the inward direction across the picture, and its edge along that, in half-heights.
        let edges = [
            (x, (2.0 * left - 1.0) * self.aspect),
            (-x, (1.0 - 2.0 * right) * self.aspect),
            (y, 1.0 - 2.0 * bottom),
            (-y, 2.0 * top - 1.0),
        ];
        edges.map(|(inward, edge)| {
            let (normal, offset) = match self.lens {
                Lens::Perspective { fov } => {
                    ((inward + Vector3::z() * edge * libm::tan(fov / 2.0)).normalize(), 0.0)
                }
                Lens::Orthographic { height } => (inward, -edge * height / 2.0),
            };
            let normal = pose.rotation * normal;
            (normal, offset - normal.dot(&pose.translation.vector))
        })
    }
}

pub(crate) fn keyframe(time: f64, pose: &Isometry3<f64>) -> Keyframe {
    Keyframe { time, position: pose.translation.vector, rotation: pose.rotation }
}
