//! A tree of joints with its clip, in the file's own units and axes.

use std::path::Path;

use nalgebra::{Isometry3, Matrix4, Vector3};

use crate::{Bounds, Mesh, SceneGraph, StatedSpace, composed, find_name, split_rigid};

/// No skeleton with more is read.
pub const MAX_JOINTS: usize = 4096;

/// Read from a BVH file, or from the joints and skins of a glTF or FBX file.
///
/// A *pose* is a rigid transform for each joint. Scale in the file moves the joints, and is then left out.
#[derive(Clone, Debug)]
pub struct Skeleton {
    /// Depth first, so parents come before their children. The first is the only root.
    pub joints: Vec<Bone>,
    /// The number of frames in the clip; 0 if there is no clip.
    pub frames: usize,
    /// In seconds.
    pub frame_time: f64,
    /// The names of a glTF or FBX file's animations.
    pub clips: Vec<String>,
    /// The nodes that hold the clip. A BVH file gives a node for each joint.
    pub(crate) scene: SceneGraph,
    pub(crate) skin: Option<Skin>,
}

/// A joint, and the bone that it carries.
#[derive(Clone, Debug)]
pub struct Bone {
    /// Unique and not empty.
    pub name: String,
    pub parent: Option<usize>,
    /// Its pose in the world with every channel of a BVH file at rest, or as a skin was bound.
    pub rest: Isometry3<f64>,
    /// Where the bone ends, in its own frame: a BVH file's End Site, or as far as the skin of a last joint reaches.
    pub end: Option<Vector3<f64>>,
    /// Its node in the skeleton's scene.
    pub(crate) node: usize,
    /// Its channels, as a BVH file lists them. `None` in any other.
    pub(crate) channels: Option<Vec<BvhChannel>>,
}

/// A column of a BVH file, with its axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BvhChannel {
    Position(usize),
    Rotation(usize),
}

impl BvhChannel {
    pub fn name(self) -> &'static str {
        match self {
            Self::Position(axis) => ["Xposition", "Yposition", "Zposition"][axis],
            Self::Rotation(axis) => ["Xrotation", "Yrotation", "Zrotation"][axis],
        }
    }
}

/// All that the joints carry, as one mesh in the rest pose.
#[derive(Clone, Debug, Default)]
pub(crate) struct Skin {
    pub mesh: Mesh,
    /// One for each vertex.
    pub influences: Vec<SkinWeights>,
    /// The nodes of the scene that show a skinned mesh.
    pub nodes: Vec<usize>,
}

/// The joints that move a vertex. The weights add up to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SkinWeights {
    pub joints: [u16; 4],
    pub weights: [f32; 4],
}

impl Skin {
    /// Adds a mesh that follows one joint.
    pub fn attach(&mut self, joint: usize, mesh: &Mesh) {
        self.mesh.append(mesh);
        let rigid = SkinWeights { joints: [joint as u16, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] };
        self.influences.resize(self.mesh.vertices.len(), rigid);
    }
}

impl Skeleton {
    /// In lower case, without the dot.
    pub const EXTENSIONS: [&str; 4] = ["bvh", "fbx", "glb", "gltf"];

    /// Whether the extension is `bvh`, in any letter case.
    pub fn is_bvh(path: impl AsRef<Path>) -> bool {
        path.as_ref().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("bvh"))
    }

    /// What its file says of its units and axes.
    pub fn stated(&self) -> StatedSpace {
        self.scene.stated
    }

    /// The joint with this name, or else the only one that has it in another letter case.
    pub fn find(&self, name: &str) -> Option<usize> {
        let (names, folded) = (self.joints.iter().map(|bone| &bone.name), composed(&name.to_lowercase()));
        let mut alike = names.clone().zip(0..).filter(|(it, _)| composed(&it.to_lowercase()) == folded);
        find_name(names, name).or_else(|| Some(alike.next().filter(|_| alike.next().is_none())?.1))
    }

    pub fn children(&self, joint: usize) -> impl Iterator<Item = usize> {
        (joint + 1..self.joints.len()).filter(move |&child| self.joints[child].parent == Some(joint))
    }

    /// A joint, its parent, and so on up to the root.
    pub fn ancestry(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |&joint| self.joints[joint].parent)
    }

    /// The time of the clip's last frame, in seconds. The first is at 0.
    pub fn duration(&self) -> f64 {
        self.frames.saturating_sub(1) as f64 * self.frame_time
    }

    /// The longest side of the box around the joints and ends of the rest pose.
    pub fn size(&self) -> f64 {
        let places = self.joints.iter().flat_map(|bone| {
            let place = bone.rest.translation.vector;
            [place, place + bone.rest.rotation * bone.end.unwrap_or_default()]
        });
        Bounds::of(places).map_or(0.0, |bounds| bounds.size().max())
    }

    /// Each vertex of the skin in the rest pose, after the joint that moves it most.
    pub fn flesh(&self) -> impl Iterator<Item = (usize, Vector3<f64>)> {
        let strongest = |SkinWeights { joints, weights }: &SkinWeights| {
            usize::from(joints[(0..4).max_by(|&a, &b| weights[a].total_cmp(&weights[b])).unwrap_or(0)])
        };
        self.skin.iter().flat_map(move |skin| {
            skin.influences.iter().map(strongest).zip(skin.mesh.vertices.iter().copied())
        })
    }

    /// The rest pose, in the world.
    pub fn rest(&self) -> Vec<Isometry3<f64>> {
        self.joints.iter().map(|bone| bone.rest).collect()
    }

    /// The clip's pose in the world, at a time in seconds. It is still before the first frame and after the last.
    pub fn pose_at(&self, time: f64) -> Vec<Isometry3<f64>> {
        self.matrices_at(time).iter().map(|matrix| split_rigid(matrix).0).collect()
    }

    /// The map from one joint's own coordinates to the file's, scale included.
    pub fn matrix_at(&self, joint: usize, time: f64) -> Matrix4<f64> {
        self.scene.world_matrix(self.joints[joint].node, Some(time))
    }

    /// The maps from each joint's own coordinates to the file's, scale included.
    pub(crate) fn matrices_at(&self, time: f64) -> Vec<Matrix4<f64>> {
        let mut matrices: Vec<Matrix4<f64>> = Vec::with_capacity(self.joints.len());
        for bone in &self.joints {
            matrices.push(match bone.parent {
                Some(parent) => {
                    matrices[parent] * self.scene.nodes[bone.node].transform_at(Some(time)).matrix()
                }
                None => self.scene.world_matrix(bone.node, Some(time)),
            });
        }
        matrices
    }

    /// Each joint against its parent, from a pose in the world.
    pub fn to_local(&self, world: &[Isometry3<f64>]) -> Vec<Isometry3<f64>> {
        let local = |(bone, pose): (&Bone, &Isometry3<f64>)| {
            bone.parent.map_or(*pose, |parent| world[parent].inv_mul(pose))
        };
        self.joints.iter().zip(world).map(local).collect()
    }

    /// Forward kinematics: the inverse of [`Self::to_local`].
    pub fn to_world(&self, local: &[Isometry3<f64>]) -> Vec<Isometry3<f64>> {
        let mut world: Vec<Isometry3<f64>> = Vec::with_capacity(local.len());
        for (bone, pose) in self.joints.iter().zip(local) {
            world.push(bone.parent.map_or(*pose, |parent| world[parent] * pose));
        }
        world
    }
}
