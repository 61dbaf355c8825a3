//! A skeleton in motion, sampled and ready to write.

use std::sync::Arc;

use nalgebra::{Isometry3, Similarity3};

use crate::{Mesh, Skeleton, UpAxis};

#[derive(Clone, Debug)]
pub struct Figure {
    pub name: String,
    pub skeleton: Arc<Skeleton>,
    /// The map from the skeleton's coordinates to the world's, which are metres with Y up.
    pub placement: Similarity3<f64>,
    /// The up axis of the skeleton's file.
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
    /// Poses of the joint's frame in the world, in metres.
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
