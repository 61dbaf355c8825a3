//! What all worlds of a set share: which bodies have paths, and how closely those are kept.

use manyworlds_physics::{Role, Scene};
use manyworlds_shot::Shot;
use nalgebra::Vector3;
use serde::{Deserialize, Serialize};

/// Motion is kept this many seconds past the shot's end. At an export's own frame rate, the last frame may fall
/// up to half a frame late, and this covers rates from 10 a second up.
const OVERRUN: f64 = 0.05;

/// How far a world is simulated for export, in seconds.
pub(crate) fn horizon(shot: &Shot) -> f64 {
    shot.end_time().max(shot.duration + OVERRUN)
}

/// How far a compressed path may be from the true one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tolerance {
    /// Of the body's origin, in metres.
    pub distance: f64,
    /// Of its orientation, in radians.
    pub angle: f64,
    /// Of the velocity of its centre of mass, in m/s.
    pub speed: f64,
}

impl Tolerance {
    /// For a body within `radius` of its centre of mass, whose origin is `lever` from there.
    pub(crate) fn new(radius: f64, lever: f64) -> Self {
        /// Orientations are rounded to about a fifth of this many radians.
        const FINEST_ANGLE: f64 = 6e-4;
        /// A velocity's error would take this many seconds to add up to the distance.
        const MOMENT: f64 = 0.005;
        let distance = 1e-3_f64.max(radius / 1000.0).min(radius / 50.0);
        let angle = (distance / radius.max(2.0 * lever)).max(FINEST_ANGLE);
        Self { distance: distance.max(2.0 * lever * angle), angle, speed: distance / MOMENT }
    }
}

/// It is stored, so that paths mean the same under a version that would weigh or measure a body otherwise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RecordLayout {
    /// The shot's, in seconds.
    pub duration: f64,
    /// How far paths reach, in seconds.
    pub end: f64,
    /// How many paths each world has.
    pub paths: usize,
    pub bodies: Vec<BodyLayout>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct BodyLayout {
    /// Of mass, in the body's own frame.
    pub center: [f64; 3],
    pub tolerance: Tolerance,
    pub slot: Slot,
}

/// Where a body's motion is kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Slot {
    /// Nowhere: it stays at this position and quaternion.
    Fixed([f64; 3], [f64; 4]),
    /// In this path, since keyframes move it alike in every world.
    Shared(Vec<u8>),
    /// In each world's path of this index.
    Own(usize),
}

impl BodyLayout {
    /// A shared path is left empty. `path` is the index that its own would have.
    pub fn of(scene: &Scene, index: usize, path: usize) -> Self {
        let body = &scene.blueprint().bodies[index];
        let slot = match body.role {
            Role::Fixed => Slot::Fixed(body.pose.translation.vector.into(), body.pose.rotation.coords.into()),
            _ if scene.release(index).is_none_or(f64::is_infinite) => Slot::Shared(Vec::new()),
            _ => Slot::Own(path),
        };
        let (center, radius) = match slot {
            Slot::Fixed(..) => (Vector3::zeros(), 1.0),
            _ => (body.mass.center, scene.radius(index)),
        };
        Self { center: center.into(), tolerance: Tolerance::new(radius, center.norm()), slot }
    }

    #[inline]
    pub fn center(&self) -> Vector3<f64> {
        self.center.into()
    }
}

impl RecordLayout {
    /// Its shared paths are left empty.
    pub fn of(shot: &Shot) -> Self {
        let (scene, duration) = (&shot.scene, shot.duration);
        let mut layout = Self { duration, end: duration + OVERRUN, paths: 0, bodies: Vec::new() };
        for index in 0..shot.bodies.len() {
            let body = BodyLayout::of(scene, index, layout.paths);
            layout.paths += usize::from(matches!(body.slot, Slot::Own(_)));
            layout.bodies.push(body);
        }
        layout
    }

    /// The bodies that differ from world to world, in the order of their paths.
    pub fn simulated(&self) -> impl Iterator<Item = usize> {
        (0..self.bodies.len()).filter(|&body| matches!(self.bodies[body].slot, Slot::Own(_)))
    }
}
