//! The JSON of the draft extensions `KHR_physics_rigid_bodies` and `KHR_implicit_shapes`.

use std::sync::{Arc, OnceLock};

use serde::Deserialize;

use crate::NodeFilter;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RootExtensions {
    #[serde(rename = "KHR_implicit_shapes")]
    pub implicit: KhrShapes,
    #[serde(rename = "KHR_physics_rigid_bodies")]
    pub physics: Library,
}

#[derive(Default, Deserialize)]
pub struct NodeExtensions {
    #[serde(rename = "KHR_physics_rigid_bodies")]
    pub physics: Option<Box<NodePhysics>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct KhrShapes {
    pub shapes: Vec<KhrShape>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct KhrShape {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(rename = "plane", alias = "sphere", alias = "box", alias = "capsule", alias = "cylinder")]
    pub sizes: Sizes,
}

/// The sizes that any kind of shape may have.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Sizes {
    pub size_x: Option<f64>,
    pub size_z: Option<f64>,
    pub double_sided: bool,
    pub size: Option<[f64; 3]>,
    pub radius: Option<f64>,
    pub radius_bottom: Option<f64>,
    pub radius_top: Option<f64>,
    pub height: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Library {
    pub physics_materials: Vec<KhrMaterial>,
    /// Any JSON will do here, so that a bad filter stops only what needs it.
    pub collision_filters: serde_json::Value,
    #[serde(skip)]
    pub filters: OnceLock<Vec<Option<Arc<NodeFilter>>>>,
    pub physics_joints: Vec<KhrJointKind>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KhrMaterial {
    pub static_friction: Option<f64>,
    pub dynamic_friction: Option<f64>,
    pub restitution: Option<f64>,
    pub friction_combine: Option<String>,
    pub restitution_combine: Option<String>,
}

#[derive(Deserialize)]
pub struct NodePhysics {
    pub motion: Option<KhrMotion>,
    pub collider: Option<KhrCollider>,
    pub joint: Option<KhrJoint>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct KhrMotion {
    pub is_kinematic: bool,
    pub mass: Option<f64>,
    pub center_of_mass: Option<[f64; 3]>,
    pub inertia_diagonal: Option<[f64; 3]>,
    pub inertia_orientation: Option<[f64; 4]>,
    pub linear_velocity: [f64; 3],
    pub angular_velocity: [f64; 3],
    pub gravity_factor: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct KhrCollider {
    pub geometry: KhrGeometry,
    /// Where early drafts had it.
    pub shape: Option<usize>,
    pub physics_material: Option<usize>,
    pub collision_filter: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct KhrGeometry {
    pub shape: Option<usize>,
    pub node: Option<usize>,
    pub mesh: Option<usize>,
    pub convex_hull: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KhrJoint {
    pub connected_node: usize,
    pub joint: usize,
    #[serde(default)]
    pub enable_collision: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct KhrJointKind {
    pub limits: Vec<KhrLimit>,
    pub drives: Vec<KhrDrive>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct KhrLimit {
    pub linear_axes: Vec<usize>,
    pub angular_axes: Vec<usize>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub stiffness: Option<f64>,
    pub damping: f64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct KhrDrive {
    #[serde(rename = "type")]
    pub kind: String,
    pub mode: String,
    pub axis: usize,
    pub max_force: Option<f64>,
    pub position_target: Option<f64>,
    pub velocity_target: Option<f64>,
    pub stiffness: f64,
    pub damping: f64,
}
