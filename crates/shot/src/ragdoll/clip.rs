//! A skeleton's clip, placed in the shot.

use std::sync::Arc;

use manyworlds_formats::{Skeleton, UpAxis};
use nalgebra::{Isometry3, Point3, Similarity3, UnitQuaternion};

/// It plays in physical time, so slow motion slows it as it does the fall.
#[derive(Clone, Debug)]
pub struct PlacedClip {
    pub skeleton: Arc<Skeleton>,
    /// From the skeleton's coordinates to the world's.
    pub placement: Similarity3<f64>,
    /// Of the skeleton's file.
    pub up: UpAxis,
    /// The clip's own time at the start of the shot.
    pub start: f64,
    /// For each joint, what the shot's `pose` turns it by, in its own axes and after the clip.
    pub turns: Vec<UnitQuaternion<f64>>,
}

impl PlacedClip {
    /// Each joint against its parent, in the skeleton's units.
    pub fn local(&self, time: f64) -> Vec<Isometry3<f64>> {
        let local = self.skeleton.to_local(&self.skeleton.pose_at(self.start + time));
        local.iter().zip(&self.turns).map(|(pose, turn)| pose * turn).collect()
    }

    /// Each joint in the world, in metres.
    pub fn world(&self, time: f64) -> Vec<Isometry3<f64>> {
        let place = |pose: &Isometry3<f64>| {
            let position = self.placement * Point3::from(pose.translation.vector);
            Isometry3::from_parts(position.into(), self.placement.isometry.rotation * pose.rotation)
        };
        self.skeleton.to_world(&self.local(time)).iter().map(place).collect()
    }

    /// When the shot comes to the clip's last frame.
    pub fn end(&self) -> f64 {
        (self.skeleton.duration() - self.start).max(0.0)
    }
}

/// Where a clip's motion begins. Captured clips often lead with a frame of the rest pose, out of which every limb
/// would leap in one frame.
pub fn first_motion(skeleton: &Skeleton) -> f64 {
    /// A leap is a turn of this many radians, and of this many times the next frame's.
    const LEAP: [f64; 2] = [0.5, 5.0];
    let poses = [0.0, 1.0, 2.0].map(|frame| skeleton.pose_at(frame * skeleton.frame_time));
    let [first, second] = [0, 1].map(|frame| {
        let turns = poses[frame].iter().zip(&poses[frame + 1]).map(|(a, b)| a.rotation.angle_to(&b.rotation));
        turns.fold(0.0, f64::max)
    });
    if skeleton.frames > 2 && first > LEAP[0].max(LEAP[1] * second) { skeleton.frame_time } else { 0.0 }
}
