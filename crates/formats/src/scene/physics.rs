//! What a scene says of a node's physics, in the terms of `KHR_physics_rigid_bodies`. Angles are in radians.

use std::sync::Arc;

use nalgebra::{Isometry3, UnitQuaternion, Vector3};
use serde::Deserialize;

use crate::Mesh;

/// Makes a node a rigid body. Vectors are in the node's own space.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeMotion {
    /// Nothing pushes it: it follows its keyframes, or keeps its velocity.
    pub kinematic: bool,
    /// In kilograms. Zero stands for infinite.
    pub mass: Option<f64>,
    /// In kilograms for each cubic unit. It counts where there is no mass.
    pub density: Option<f64>,
    pub center_of_mass: Option<Vector3<f64>>,
    /// The principal moments. Zero stands for infinite.
    pub inertia_diagonal: Option<Vector3<f64>>,
    /// The turn from the principal axes to the node's.
    pub inertia_orientation: UnitQuaternion<f64>,
    pub velocity: Vector3<f64>,
    pub spin: Vector3<f64>,
    pub gravity_factor: f64,
    pub starts_asleep: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NodeCollider {
    /// The shape is in the node's own space, so the node's scale applies.
    pub geometry: ColliderShape,
    /// Where the shape lies in that space.
    pub pose: Isometry3<f64>,
    pub material: Option<PhysicsMaterial>,
    pub filter: Arc<NodeFilter>,
    /// What is wrong with its filter or its rules for combining. Only a simulation needs to refuse it for that.
    pub fault: Option<String>,
}

/// Which colliders meet. The default meets all.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeFilter {
    collision_systems: Vec<String>,
    collide_with_systems: Option<Vec<String>>,
    not_collide_with_systems: Vec<String>,
    /// USD's collision groups: those that it is in, and those whose members it passes through.
    #[serde(skip)]
    groups: [Vec<usize>; 2],
}

impl NodeFilter {
    pub fn of_groups(own: Vec<usize>, passed_through: Vec<usize>) -> Self {
        Self { groups: [own, passed_through], ..Self::default() }
    }

    pub fn meets(&self, other: &Self) -> bool {
        let passes = |a: &Self, b: &Self| b.groups[0].iter().any(|group| a.groups[1].contains(group));
        self.admits(&other.collision_systems)
            && other.admits(&self.collision_systems)
            && !(passes(self, other) || passes(other, self))
    }

    /// The extension asks whether the other's systems are a subset of each list. One that is in none meets all.
    fn admits(&self, systems: &[String]) -> bool {
        let has_all = |list: &Vec<String>| systems.iter().all(|system| list.contains(system));
        systems.is_empty()
            || (self.collide_with_systems.as_ref().is_none_or(has_all)
                && !has_all(&self.not_collide_with_systems))
    }
}

/// Shapes are centred, and lie along Y. Sizes are whole sizes, and above zero.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub enum ColliderShape {
    /// Facing +Y. It is endless along an axis with no size.
    Plane {
        size_x: Option<f64>,
        size_z: Option<f64>,
        double_sided: bool,
    },
    Sphere {
        radius: f64,
    },
    Box {
        size: Vector3<f64>,
    },
    /// The radii of the bottom and the top, of which one may be zero. The height leaves out the caps.
    Capsule {
        radii: [f64; 2],
        height: f64,
    },
    /// The radii of the bottom and the top, of which one may be zero.
    Cylinder {
        radii: [f64; 2],
        height: f64,
    },
    /// An index into the scene's meshes; it has at least one triangle. Geometry that the file gives as a node
    /// arrives here too, with the meshes below that node merged in.
    Mesh {
        mesh: usize,
        convex_hull: bool,
    },
}

impl ColliderShape {
    /// As triangles, unless it is a mesh already.
    pub fn mesh(self) -> Option<Mesh> {
        /// The side that an endless plane is cut to, in its node's units.
        const WIDE: f64 = 1000.0;
        Some(match self {
            Self::Plane { size_x, size_z, .. } => {
                Mesh::rectangle(size_x.unwrap_or(WIDE), size_z.unwrap_or(WIDE))
            }
            Self::Sphere { radius } => Mesh::sphere(radius),
            Self::Box { size } => Mesh::cuboid(size),
            Self::Capsule { radii, height } => Mesh::capsule(radii, height),
            Self::Cylinder { radii, height } => Mesh::cylinder(radii, height),
            Self::Mesh { .. } => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PhysicsMaterial {
    pub static_friction: f64,
    pub dynamic_friction: f64,
    pub restitution: f64,
    pub friction_combine: Option<CombineMode>,
    pub restitution_combine: Option<CombineMode>,
}

/// How a touching pair makes one coefficient of its two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CombineMode {
    Average,
    Minimum,
    Maximum,
    Multiply,
}

/// Ties the frame of its node to that of another. Each frame belongs to the nearest body at or above its node,
/// or else to the world. What no limit names is free.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeJoint {
    pub connected_node: usize,
    /// Where the two frames lie on its own node and on that one, if not at their origins. A node's scale moves a
    /// frame, and does not turn it.
    pub offsets: Option<[Isometry3<f64>; 2]>,
    pub enable_collision: bool,
    /// The force above which it lets go for good.
    pub breaks_under: Option<f64>,
    pub limits: Vec<AxisLimit>,
    pub drives: Vec<AxisDrive>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AxisKind {
    Linear,
    Angular,
}

/// Bounds the connected node's offset or turn in the joint node's frame: along one axis as a signed value, and
/// along several as a distance or the half-angle of a cone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AxisLimit {
    pub freedom: AxisKind,
    /// Which of X, Y and Z.
    pub axes: [bool; 3],
    /// A bound that the file leaves out does not limit.
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// `None` is a hard limit.
    pub stiffness: Option<f64>,
    pub damping: f64,
}

/// Pushes the connected node along one axis, with
/// `stiffness · (position_target − position) + damping · (velocity_target − velocity)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AxisDrive {
    pub freedom: AxisKind,
    /// 0, 1 or 2.
    pub axis: usize,
    /// The push is an acceleration, to be scaled by the mass that it moves.
    pub acceleration: bool,
    pub max_force: Option<f64>,
    pub position_target: Option<f64>,
    pub velocity_target: Option<f64>,
    pub stiffness: f64,
    pub damping: f64,
}
