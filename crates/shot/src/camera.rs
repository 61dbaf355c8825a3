//! Cameras, still or keyframed.

use std::path::{Path, PathBuf};

use manyworlds_formats::{Curve, Lens, Projection, numbered};
use manyworlds_physics::{Keyframe, pose_at};
use nalgebra::{Isometry3, Point3, Vector3};

use crate::Speed;

/// A camera looks along its own −Z, with +Y up, as in glTF.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    /// Empty for one that is written out inside a goal.
    pub name: String,
    /// At least one, in order of physical time.
    pub keyframes: Vec<Keyframe>,
    pub(crate) projection: Projection,
    pub(crate) zoom: Option<Zoom>,
    /// The picture's width over its height.
    pub aspect: f64,
    /// In millimetres, if the shot gives it, or a focal length.
    pub sensor_width: Option<f64>,
    pub plate: Option<Plate>,
}

/// What is shown behind the scene. It may be a long sequence, so a shot neither reads it nor carries it into a store.
#[derive(Clone, Debug, PartialEq)]
pub struct Plate {
    /// As the shot gives it. A run of `#` in its name stands for a frame's number.
    pub file: String,
    /// What is added to the number of one of the shot's frames to give that of the plate's.
    pub offset: i32,
}

impl Plate {
    /// The file for the shot's frame of this number. `folder` is the shot's.
    pub fn path(&self, folder: &Path, number: i64) -> PathBuf {
        let path = folder.join(self.file.replace('\\', "/"));
        numbered(&path, number + i64::from(self.offset)).unwrap_or(path)
    }
}

/// The angle or the height of a view, over time.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Zoom {
    /// Over seconds on screen.
    pub curve: Curve<1>,
    /// The curve's time at the start of the shot.
    pub start: f64,
    pub speed: Speed,
    /// If the curve is of focal lengths instead, the height of the sensor in their unit.
    pub sensor_height: Option<f64>,
}

/// The vertical angle of view of a lens, in radians.
pub(crate) fn angle_of_view(sensor_height: f64, focal_length: f64) -> f64 {
    2.0 * libm::atan(sensor_height / 2.0 / focal_length)
}

impl Camera {
    pub const USUAL_ASPECT: f64 = 16.0 / 9.0;

    pub fn pose(&self, time: f64) -> Isometry3<f64> {
        pose_at(&self.keyframes, time)
    }

    /// In radians and metres.
    pub fn projection(&self, time: f64) -> Projection {
        let Some(zoom) = &self.zoom else { return self.projection };
        let value = zoom.curve.value(zoom.start + zoom.speed.screen(time));
        self.projection.zoomed(zoom.sensor_height.map_or(value, |height| angle_of_view(height, value)))
    }

    /// In millimetres. An orthographic camera has none.
    pub fn focal_length(&self, time: f64) -> Option<f64> {
        let (projection, width) =
            (self.projection(time), self.sensor_width.unwrap_or(Lens::usual_sensor_width(self.aspect)));
        matches!(projection, Projection::Perspective { .. })
            .then(|| projection.focal_length(width / self.aspect))
    }

    /// The same in a shot that starts so many physical seconds later. Its plate stays behind, since that is named from
    /// the folder of the shot that it leaves.
    pub(crate) fn starting_at(&self, start: f64) -> Self {
        let mut camera = Self { plate: None, ..self.clone() };
        camera.keyframes.iter_mut().for_each(|key| key.time -= start);
        camera.zoom.iter_mut().for_each(|zoom| zoom.start += zoom.speed.screen(start));
        camera
    }

    pub fn moves(&self) -> bool {
        self.keyframes.len() > 1
    }

    pub fn zooms(&self) -> bool {
        self.zoom.is_some()
    }

    pub fn is_still(&self) -> bool {
        !self.moves() && !self.zooms()
    }

    /// The times at which its move or its zoom may change abruptly, in no order.
    pub fn corners(&self) -> impl Iterator<Item = f64> {
        let zoom = self
            .zoom
            .iter()
            .flat_map(|zoom| zoom.curve.times.iter().map(|time| zoom.speed.physical(time - zoom.start)));
        self.keyframes.iter().map(|keyframe| keyframe.time).chain(zoom)
    }

    /// A point in the camera's own frame, and the height of the picture at its depth, in metres.
    pub fn view_of(&self, point: &Point3<f64>, time: f64) -> (Point3<f64>, f64) {
        let local = self.pose(time).inverse_transform_point(point);
        (local, self.projection(time).height_at(-local.z))
    }

    /// The four sides of what a rectangle of the picture shows, each as an inward unit normal `n` and an
    /// offset `d`: a point `p` is on the inner side when `n · p + d ≥ 0`. The rectangle is
    /// `[left, top, right, bottom]`, with 0 at the picture's left and top, and 1 at its right and bottom.
    pub fn sides(&self, [left, top, right, bottom]: [f64; 4], time: f64) -> [(Vector3<f64>, f64); 4] {
        let (pose, projection) = (self.pose(time), self.projection(time));
        let (x, y) = (Vector3::x(), Vector3::y());
        // For each side: the inward direction across the picture, and its edge along that, in half-heights.
        let edges = [
            (x, (2.0 * left - 1.0) * self.aspect),
            (-x, (1.0 - 2.0 * right) * self.aspect),
            (y, 1.0 - 2.0 * bottom),
            (-y, 2.0 * top - 1.0),
        ];
        edges.map(|(inward, edge)| {
            let (normal, offset) = match projection {
                Projection::Perspective { fov } => {
                    ((inward + Vector3::z() * edge * libm::tan(fov / 2.0)).normalize(), 0.0)
                }
                Projection::Orthographic { height } => (inward, -edge * height / 2.0),
            };
            let normal = pose.rotation * normal;
            (normal, offset - normal.dot(&pose.translation.vector))
        })
    }
}

pub(crate) fn keyframe(time: f64, pose: &Isometry3<f64>) -> Keyframe {
    Keyframe { time, position: pose.translation.vector, rotation: pose.rotation }
}
