//! A skeleton in motion, sampled and ready to write.

use std::sync::Arc;

use nalgebra::{Isometry3, Similarity3};

use crate::{Animation, Mesh, Skeleton, State, Timeline, Track, UpAxis};

/// For a pose with no clip, in frames a second.
const USUAL_RATE: f64 = 24.0;

#[derive(Clone, Debug)]
pub struct Figure {
    pub name: String,
    pub skeleton: Arc<Skeleton>,
    /// From the skeleton's coordinates to the world's, which are metres with Y up.
    pub placement: Similarity3<f64>,
    /// Of the skeleton's file.
    pub up: UpAxis,
    /// One for each of the skeleton's joints.
    pub joints: Vec<JointMotion>,
    /// The skin of a skeleton that has none: meshes in metres, each in the frame of a joint. If there are
    /// none of these either, the bones are drawn.
    pub shapes: Vec<(usize, Arc<Mesh>)>,
    /// The animation's tracks that this figure stands for. Only a CSV file has them.
    pub tracks: Vec<usize>,
}

/// A pose for each key, or one for all.
#[derive(Clone, Debug)]
pub enum JointMotion {
    /// Of the joint's frame in the world, in metres.
    Driven(Vec<Isometry3<f64>>),
    /// Against its parent, in the skeleton's units, as [`Skeleton::to_local`] gives them.
    Local(Vec<Isometry3<f64>>),
}

impl Figure {
    /// Every joint at a key, in the skeleton's coordinates.
    pub fn pose(&self, key: usize) -> Vec<Isometry3<f64>> {
        let at = |poses: &[Isometry3<f64>]| poses.get(key).or(poses.last()).copied().unwrap_or_default();
        let mut pose: Vec<Isometry3<f64>> = Vec::with_capacity(self.joints.len());
        for (bone, motion) in self.skeleton.joints.iter().zip(&self.joints) {
            pose.push(match motion {
                JointMotion::Local(poses) => bone.parent.map_or(at(poses), |parent| pose[parent] * at(poses)),
                JointMotion::Driven(poses) => {
                    let mut placed = self.placement.isometry.inv_mul(&at(poses));
                    placed.translation.vector /= self.placement.scaling();
                    placed
                }
            });
        }
        pose
    }
}

impl Animation {
    /// A skeleton alone, in its own units and axes and at its clip's rate. `poses` has at least one frame, of each
    /// joint against its parent. In a CSV file each joint is a body.
    pub fn of_skeleton(name: &str, skeleton: Arc<Skeleton>, poses: &[Vec<Isometry3<f64>>]) -> Self {
        let fps = if skeleton.frame_time > 0.0 { skeleton.frame_time.recip() } else { USUAL_RATE };
        let world = Vec::from_iter(poses.iter().map(|pose| skeleton.to_world(pose)));
        let state = |joint: usize, frame: usize| {
            let [before, after] = [frame.saturating_sub(1), (frame + 1).min(world.len() - 1)];
            let (from, to, rate) =
                (world[before][joint], world[after][joint], fps / (after - before).max(1) as f64);
            let (shift, turn) =
                (to.translation.vector - from.translation.vector, to.rotation / from.rotation);
            State { pose: world[frame][joint], velocity: shift * rate, spin: turn.scaled_axis() * rate }
        };
        let track = |joint: usize| Track {
            name: skeleton.joints[joint].name.clone(),
            fixed: false,
            states: (0..world.len()).map(|frame| state(joint, frame)).collect(),
            first_key: 0,
            mesh: Arc::default(),
            binding: None,
        };
        let joints = 0..skeleton.joints.len();
        let figure = Figure {
            name: name.into(),
            skeleton: skeleton.clone(),
            placement: Similarity3::identity(),
            up: UpAxis::Y,
            joints: joints
                .clone()
                .map(|joint| JointMotion::Local(poses.iter().map(|pose| pose[joint]).collect()))
                .collect(),
            shapes: Vec::new(),
            tracks: joints.clone().collect(),
        };
        Self {
            name: name.into(),
            timeline: Timeline { fps, start_frame: 0, frames: poses.len(), subframes: 1, places: Vec::new() },
            tracks: joints.map(track).collect(),
            figures: vec![figure],
            views: Vec::new(),
            original: None,
        }
    }
}
