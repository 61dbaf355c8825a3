//! A skeleton as ordinary bodies and joints, and those bodies' motion as the skeleton's again.

mod clip;
mod keyframes;
mod rig;
mod strain;

use std::ops::Range;
use std::sync::Arc;

use manyworlds_anatomy::Anatomy;
use manyworlds_formats::{Figure, JointMotion};
use nalgebra::{Isometry3, UnitQuaternion};

pub use clip::PlacedClip;
pub(crate) use clip::first_motion;
pub(crate) use rig::RagdollRig;
pub use strain::Strain;

use crate::ShotBody;

#[derive(Clone, Debug)]
pub struct Ragdoll {
    /// Its first body has this name too.
    pub name: String,
    /// Its place among the file's `[[ragdoll]]` tables. For one that a layer plays, that is the take's file.
    pub table: usize,
    pub clip: PlacedClip,
    /// With the shot's edits.
    pub anatomy: Anatomy,
    /// One for each of the anatomy's segments. A body's origin is at its joint, and in the rest pose its axes are
    /// the anatomy's.
    pub bodies: Range<usize>,
    /// The earliest and the latest that a world releases it. From the first on, joints that carry no body are still.
    pub release: [f64; 2],
}

impl Ragdoll {
    /// What the body of a segment is called.
    pub fn body_name(&self, segment: usize) -> String {
        match (segment, &self.clip.skeleton.joints[self.anatomy.segments[segment].joint].name) {
            (0, _) => self.name.clone(),
            (_, joint) => format!("{}.{joint}", self.name),
        }
    }

    /// The same in a shot where each body has another place, if all of its own have one and are still in a row.
    pub(crate) fn renumbered(&self, places: &[Option<usize>]) -> Option<Self> {
        let bodies = places[self.bodies.start].map(|first| first..first + self.bodies.len())?;
        let is_whole = bodies.clone().map(Some).eq(places[self.bodies.clone()].iter().copied());
        is_whole.then(|| Self { bodies, ..self.clone() })
    }

    /// The axes of a segment's body, in those of its joint.
    pub fn body_axes(&self, segment: usize) -> UnitQuaternion<f64> {
        self.clip.skeleton.joints[self.anatomy.segments[segment].joint].rest.rotation.inverse()
            * self.anatomy.axes
    }

    /// Its skeleton at some times of a world, in which `pose` gives a body's pose at a time.
    pub fn figure(
        &self,
        bodies: &[ShotBody],
        times: &[f64],
        pose: impl Fn(usize, f64) -> Isometry3<f64>,
    ) -> Figure {
        let keyed = times.len().min(1 + times.partition_point(|&time| time < self.release[0]));
        let locals =
            Vec::from_iter(times[..keyed].iter().map(|time| self.clip.local(time.min(self.release[0]))));
        let of_clip = |joint: usize| JointMotion::Local(locals.iter().map(|pose| pose[joint]).collect());
        let mut joints = Vec::from_iter((0..self.clip.turns.len()).map(of_clip));
        let mut shapes = Vec::new();
        for ((index, segment), body) in self.anatomy.segments.iter().enumerate().zip(self.bodies.clone()) {
            let axes = self.body_axes(index);
            let driven = times.iter().map(|&time| pose(body, time) * axes.inverse());
            joints[segment.joint] = JointMotion::Driven(driven.collect());
            shapes.push((segment.joint, Arc::new(bodies[body].mesh().transformed(&axes.to_homogeneous()))));
        }
        let PlacedClip { skeleton, placement, up, .. } = self.clip.clone();
        Figure {
            name: self.name.clone(),
            skeleton,
            placement,
            up,
            joints,
            shapes,
            tracks: self.bodies.clone().collect(),
        }
    }
}
