//! A hierarchy of nodes, with meshes, cameras, keyframes and physics, in the file's own units and axes.

pub(crate) mod choice;
mod curve;
mod physics;
pub(crate) mod source;
pub(crate) mod stage;
mod transform;

use std::sync::Arc;

use nalgebra::{Isometry3, Matrix4, Vector3};

pub use choice::{NodeChoice, VariantChoice};
pub use curve::{Curve, Interpolation, Keyframes};
pub use physics::{
    AxisDrive, AxisKind, AxisLimit, ColliderShape, CombineMode, NodeCollider, NodeFilter, NodeJoint,
    NodeMotion, PhysicsMaterial,
};
pub use transform::{Transform, split_rigid};
pub(crate) use transform::{linear, square_axes};

use crate::scene::source::GltfSource;
use crate::scene::stage::StageSource;
use crate::{Mesh, StatedSpace};

/// No scene with more is read.
pub(crate) const MAX_NODES: usize = 200_000;

/// The nodes form trees: a file with a cycle is refused.
#[derive(Clone, Debug, Default)]
pub struct SceneGraph {
    /// The nodes keep the file's own indices.
    pub nodes: Vec<SceneNode>,
    /// The tops of the trees that are shown. Other nodes belong to another of the file's scenes, or serve as
    /// the geometry of a collider.
    pub roots: Vec<usize>,
    pub meshes: Vec<Arc<Mesh>>,
    pub stated: StatedSpace,
    /// In the file's units and axes, if it says.
    pub gravity: Option<Vector3<f64>>,
    pub frames: Option<SceneFrames>,
    /// The glTF file itself, kept so that motion can be written onto it.
    pub(crate) source: Option<Arc<GltfSource>>,
    /// The same for a USD stage.
    pub(crate) stage: Option<Arc<StageSource>>,
}

/// The frames that a file is meant to play. Frame 0 is at its time 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SceneFrames {
    pub fps: f64,
    pub first: f64,
    pub last: f64,
}

#[derive(Clone, Debug, Default)]
pub struct SceneNode {
    /// Unique and not empty: a nameless node is called after its mesh or its index, and a repeated name gets
    /// `.001` and so on.
    pub name: String,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// Against its parent, when nothing is animated.
    pub transform: Transform,
    pub keyframes: Keyframes,
    /// An index into the scene's meshes. That mesh has at least one triangle.
    pub mesh: Option<usize>,
    /// The exact shape that the mesh stands for, and its pose in the node's own space.
    pub primitive: Option<(ColliderShape, Isometry3<f64>)>,
    /// Whether the file says that it and all below it are one object.
    pub is_object: bool,
    /// Whether a [`NodeChoice`] keeps it from being part of any body.
    pub is_left_out: bool,
    /// Whether the file has joints that bend the mesh. The mesh is as they hold it when nothing is animated.
    pub skinned: bool,
    /// What the joints do to the file's mesh, against this node, if they all do the same.
    pub skin_transform: Option<Transform>,
    pub camera: Option<Lens>,
    /// Replaces the angle or the height of its camera's view.
    pub zoom: Option<Arc<Curve<1>>>,
    pub motion: Option<NodeMotion>,
    /// It belongs to the nearest node at or above this one that has `motion`; if there is none, it is fixed.
    pub collider: Option<NodeCollider>,
    pub joint: Option<NodeJoint>,
    /// Nodes whose bodies its own body passes through.
    pub ignores: Vec<usize>,
}

/// A camera, which looks along its node's −Z with +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    pub projection: Projection,
    /// Width over height.
    pub aspect: Option<f64>,
    /// In millimetres, if it is known.
    pub sensor_width: Option<f64>,
    pub near: f64,
    pub far: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// The whole vertical angle of view, in radians.
    Perspective { fov: f64 },
    /// The whole height of the view.
    Orthographic { height: f64 },
}

impl Projection {
    /// The same kind of view, with another angle or height. A curve may overshoot, so it is held to what a lens can be.
    pub fn zoomed(self, to: f64) -> Self {
        match self {
            Self::Perspective { .. } => {
                Self::Perspective { fov: to.clamp(1e-6, std::f64::consts::PI - 1e-6) }
            }
            Self::Orthographic { .. } => Self::Orthographic { height: to.max(1e-9) },
        }
    }

    /// The focal length that gives a perspective view on a sensor of this height, in that height's unit.
    pub fn focal_length(self, sensor_height: f64) -> f64 {
        sensor_height / self.height_at(1.0)
    }

    /// The height of the picture, this far in front of the camera. Behind a perspective camera it is negative.
    pub fn height_at(self, depth: f64) -> f64 {
        match self {
            Self::Perspective { fov } => 2.0 * depth * libm::tan(fov / 2.0),
            Self::Orthographic { height } => height,
        }
    }
}

impl Lens {
    /// The width of a sensor that is not known, in millimetres: 36 on the longer side of a picture of this aspect, as
    /// in Blender, Maya and a full-frame camera.
    pub fn usual_sensor_width(aspect: f64) -> f64 {
        36.0 * aspect.min(1.0)
    }

    /// A copy with its lengths multiplied.
    pub(crate) fn scaled(self, scale: f64) -> Self {
        let projection = match self.projection {
            Projection::Orthographic { height } => Projection::Orthographic { height: height * scale },
            perspective => perspective,
        };
        Self { projection, near: self.near * scale, far: self.far.map(|far| far * scale), ..self }
    }

    /// A far plane for formats that have no endless view. The ratio is that of USD's defaults.
    pub(crate) fn finite_far(&self) -> f64 {
        self.far.unwrap_or(1e6 * self.near)
    }
}

impl SceneGraph {
    /// The nodes that are shown, parents before their children.
    pub fn shown(&self) -> Vec<usize> {
        self.roots.iter().flat_map(|&root| self.subtree(root)).collect()
    }

    /// A node and all below it, parents before their children.
    pub fn subtree(&self, node: usize) -> Vec<usize> {
        let (mut order, mut stack) = (Vec::new(), vec![node]);
        while let Some(node) = stack.pop() {
            order.push(node);
            stack.extend(self.nodes[node].children.iter().rev());
        }
        order
    }

    /// A node, its parent, and so on up to its root.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// The map from a node's own coordinates to the file's: at a time in seconds, or with `None`, not animated.
    pub fn world_matrix(&self, node: usize, time: Option<f64>) -> Matrix4<f64> {
        let local = |node: usize| self.nodes[node].transform_at(time).matrix();
        self.ancestry(node).fold(Matrix4::identity(), |below, node| local(node) * below)
    }

    /// Whether keyframes move a node, or any above it.
    pub fn is_animated(&self, node: usize) -> bool {
        self.ancestry(node).any(|node| self.nodes[node].keyframes.change())
    }

    /// The time of every keyframe of a node and of those above it, rising.
    pub fn key_times(&self, node: usize) -> Vec<f64> {
        let mut times: Vec<f64> = self.ancestry(node).flat_map(|n| self.nodes[n].keyframes.times()).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        times
    }

    /// Whether it is a USD stage, over which a take is written as a layer.
    pub fn is_stage(&self) -> bool {
        self.stage.is_some()
    }

    pub fn has_physics(&self) -> bool {
        self.nodes.iter().any(|node| node.motion.is_some() || node.collider.is_some())
    }

    /// All that is shown, as one mesh in the file's coordinates, with no animation.
    pub fn flattened(&self) -> Mesh {
        let mut whole = Mesh::default();
        for node in self.shown() {
            if let Some(mesh) = self.nodes[node].mesh {
                whole.append(&self.meshes[mesh].transformed(&self.world_matrix(node, None)));
            }
        }
        whole
    }
}

impl SceneNode {
    /// Against its parent: at a time in seconds, or with `None`, not animated.
    pub fn transform_at(&self, time: Option<f64>) -> Transform {
        time.map_or(self.transform, |time| self.keyframes.at(time, &self.transform))
    }

    pub(crate) fn camera_at(&self, time: f64) -> Option<Lens> {
        let (camera, zoom) = (self.camera?, self.zoom.as_ref());
        let projection = zoom.map_or(camera.projection, |zoom| camera.projection.zoomed(zoom.value(time)));
        Some(Lens { projection, ..camera })
    }
}
