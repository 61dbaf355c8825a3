//! The draft extensions `KHR_physics_rigid_bodies` and `KHR_implicit_shapes`.

use std::sync::{Arc, OnceLock};

use serde::Deserialize;

use super::geometry::Meshes;
use super::joint::{Joint, JointKind};
use super::schema::item;
use super::{Document, unit_quaternion};
use crate::Mesh;
use crate::error::{Fault, Faulty};
use crate::read::{Job, coordinate, text};
use crate::scene::{self, Combine, Scene};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RootExtensions {
    #[serde(rename = "KHR_implicit_shapes")]
    implicit: Shapes,
    #[serde(rename = "KHR_physics_rigid_bodies")]
    physics: Library,
}

#[derive(Default, Deserialize)]
pub struct NodeExtensions {
    #[serde(rename = "KHR_physics_rigid_bodies")]
    physics: Option<Box<NodePhysics>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Shapes {
    shapes: Vec<Shape>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Shape {
    #[serde(rename = "type")]
    kind: String,
    #[serde(rename = "plane", alias = "sphere", alias = "box", alias = "capsule", alias = "cylinder")]
    sizes: Sizes,
}

/// Those of every kind of shape.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Sizes {
    size_x: Option<f64>,
    size_z: Option<f64>,
    double_sided: bool,
    size: Option<[f64; 3]>,
    radius: Option<f64>,
    radius_bottom: Option<f64>,
    radius_top: Option<f64>,
    height: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Library {
    physics_materials: Vec<Material>,
    /// Any JSON will do here, so that a bad filter stops only what needs it.
    collision_filters: serde_json::Value,
    #[serde(skip)]
    filters: OnceLock<Vec<Option<Arc<scene::Filter>>>>,
    physics_joints: Vec<JointKind>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Material {
    static_friction: Option<f64>,
    dynamic_friction: Option<f64>,
    restitution: Option<f64>,
    friction_combine: Option<String>,
    restitution_combine: Option<String>,
}

#[derive(Deserialize)]
struct NodePhysics {
    motion: Option<Motion>,
    collider: Option<Collider>,
    joint: Option<Joint>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Motion {
    is_kinematic: bool,
    mass: Option<f64>,
    center_of_mass: Option<[f64; 3]>,
    inertia_diagonal: Option<[f64; 3]>,
    inertia_orientation: Option<[f64; 4]>,
    linear_velocity: [f64; 3],
    angular_velocity: [f64; 3],
    gravity_factor: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Collider {
    geometry: Geometry,
    /// Where early drafts had it.
    shape: Option<usize>,
    physics_material: Option<usize>,
    collision_filter: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Geometry {
    shape: Option<usize>,
    node: Option<usize>,
    mesh: Option<usize>,
    convex_hull: bool,
}

/// Gives one node its motion, collider and joint. A trigger needs no reading: it moves nothing.
pub fn read(
    document: &Document,
    index: usize,
    scene: &mut Scene,
    meshes: &mut Meshes,
    job: &mut Job,
) -> Faulty<()> {
    let Some(physics) = &document.root.nodes[index].extensions.physics else { return Ok(()) };
    let collider =
        physics.collider.as_ref().map(|collider| collider.read(document, scene, meshes, job)).transpose()?;
    let node = &mut scene.nodes[index];
    node.collider = collider;
    node.motion = physics.motion.as_ref().map(Motion::read).transpose()?;
    node.joint = physics
        .joint
        .as_ref()
        .map(|joint| joint.read(document, &document.root.extensions.physics.physics_joints))
        .transpose()?;
    Ok(())
}

pub fn not_negative(name: &str, value: f64) -> Faulty<f64> {
    if value < 0.0 {
        Err(Fault::malformed(format!("`{name}` is {value}, and cannot be negative")))
    } else {
        coordinate(value)
    }
}

fn positive(name: &str, value: f64) -> Faulty<f64> {
    if value == 0.0 {
        Err(Fault::malformed(format!("`{name}` must be above zero")))
    } else {
        not_negative(name, value)
    }
}

impl Motion {
    fn read(&self) -> Faulty<scene::Motion> {
        let vectors = [self.linear_velocity, self.angular_velocity, self.center_of_mass.unwrap_or_default()];
        vectors.as_flattened().iter().try_for_each(|&value| coordinate(value).map(drop))?;
        self.inertia_diagonal
            .iter()
            .flatten()
            .try_for_each(|&moment| not_negative("inertiaDiagonal", moment).map(drop))?;
        Ok(scene::Motion {
            kinematic: self.is_kinematic,
            mass: self.mass.map(|mass| not_negative("mass", mass)).transpose()?,
            center_of_mass: self.center_of_mass.map(Into::into),
            inertia_diagonal: self.inertia_diagonal.map(Into::into),
            inertia_orientation: unit_quaternion(self.inertia_orientation)?,
            velocity: self.linear_velocity.into(),
            spin: self.angular_velocity.into(),
            gravity_factor: coordinate(self.gravity_factor.unwrap_or(1.0))?,
        })
    }
}

impl Collider {
    fn read(
        &self,
        document: &Document,
        scene: &Scene,
        meshes: &mut Meshes,
        job: &mut Job,
    ) -> Faulty<scene::Collider> {
        let RootExtensions { implicit, physics } = &document.root.extensions;
        let Geometry { shape, node, mesh, convex_hull } = self.geometry;
        let of_mesh = |mesh: Option<usize>| {
            let mesh = mesh.ok_or_else(|| Fault::malformed("its collider has no triangles"))?;
            Ok(scene::Geometry::Mesh { mesh, convex_hull })
        };
        let geometry = match (shape.or(self.shape), mesh, node) {
            (Some(shape), ..) => {
                item(&implicit.shapes, "shape", shape)?.read().map_err(|f| f.in_item("shape", shape))
            }
            (_, Some(mesh), _) => of_mesh(meshes.load(document, mesh, job)?),
            (.., Some(node)) => of_mesh(mesh_below(document, node, scene, meshes)?),
            _ => Err(Fault::malformed("its collider names no `shape`, `mesh` or `node`")),
        }?;
        let material =
            self.physics_material.map(|index| item(&physics.physics_materials, "physics material", index));
        let (material, filter) = (material.transpose()?, physics.filter(self.collision_filter));
        Ok(scene::Collider {
            geometry,
            material: material.map(Material::read).transpose()?,
            fault: filter.clone().err().or_else(|| material?.unknown_rule()),
            filter: filter.unwrap_or_default(),
        })
    }
}

impl Library {
    fn filter(&self, index: Option<usize>) -> Result<Arc<scene::Filter>, String> {
        let Some(index) = index else { return Ok(Arc::default()) };
        let read = |json: &serde_json::Value| scene::Filter::deserialize(json).ok().map(Arc::new);
        let filters = self
            .filters
            .get_or_init(|| self.collision_filters.as_array().into_iter().flatten().map(read).collect());
        filters
            .get(index)
            .cloned()
            .flatten()
            .ok_or_else(|| format!("collision filter {index} is missing, or is not lists of names"))
    }
}

/// The meshes at and below a node, in that node's own space.
fn mesh_below(document: &Document, top: usize, scene: &Scene, meshes: &mut Meshes) -> Faulty<Option<usize>> {
    if item(&scene.nodes, "node", top)?.children.is_empty() {
        return Ok(scene.nodes[top].mesh);
    }
    let (mut merged, nodes) = (Mesh::default(), scene.subtree(top));
    document.spend(nodes.len())?;
    for node in nodes {
        let Some(mesh) = scene.nodes[node].mesh else { continue };
        meshes.count(meshes.list[mesh].triangles.len())?;
        let between = scene.ancestry(node).take_while(|&above| above != top);
        let matrix =
            between.fold(nalgebra::Matrix4::identity(), |below, n| scene.nodes[n].transform.matrix() * below);
        merged.append(&meshes.list[mesh].transformed(&matrix));
    }
    merged.vertices.iter().flatten().try_for_each(|&value| coordinate(value).map(drop))?;
    Ok(meshes.add(merged))
}

impl Shape {
    /// The defaults are the extension's.
    fn read(&self) -> Faulty<scene::Geometry> {
        let sizes = &self.sizes;
        let round = || {
            let radius =
                |name: &str, given: Option<f64>| not_negative(name, given.or(sizes.radius).unwrap_or(0.25));
            let radii =
                [radius("radiusBottom", sizes.radius_bottom)?, radius("radiusTop", sizes.radius_top)?];
            positive("radiusBottom` or `radiusTop", radii[0].max(radii[1]))?;
            Ok::<_, Fault>((radii, positive("height", sizes.height.unwrap_or(0.5))?))
        };
        Ok(match self.kind.as_str() {
            "plane" => scene::Geometry::Plane {
                size_x: sizes.size_x.map(|size| positive("sizeX", size)).transpose()?,
                size_z: sizes.size_z.map(|size| positive("sizeZ", size)).transpose()?,
                double_sided: sizes.double_sided,
            },
            "sphere" => scene::Geometry::Sphere { radius: positive("radius", sizes.radius.unwrap_or(0.5))? },
            "box" => {
                let [x, y, z] = sizes.size.unwrap_or([1.0; 3]).map(|size| positive("size", size));
                scene::Geometry::Box { size: [x?, y?, z?].into() }
            }
            "capsule" => round().map(|(radii, height)| scene::Geometry::Capsule { radii, height })?,
            "cylinder" => round().map(|(radii, height)| scene::Geometry::Cylinder { radii, height })?,
            other => {
                return Err(Fault::unsupported(format!(
                    "shapes of type {} are not read",
                    text::quoted(other)
                )));
            }
        })
    }
}

impl Material {
    /// The defaults are the extension's.
    fn read(&self) -> Faulty<scene::Material> {
        Ok(scene::Material {
            static_friction: not_negative("staticFriction", self.static_friction.unwrap_or(0.6))?,
            dynamic_friction: not_negative("dynamicFriction", self.dynamic_friction.unwrap_or(0.6))?,
            restitution: not_negative("restitution", self.restitution.unwrap_or(0.0))?,
            friction_combine: self.friction_combine.as_deref().and_then(rule),
            restitution_combine: self.restitution_combine.as_deref().and_then(rule),
        })
    }

    fn unknown_rule(&self) -> Option<String> {
        let word =
            self.friction_combine.iter().chain(&self.restitution_combine).find(|it| rule(it).is_none())?;
        Some(format!(
            "rule for combining, {}, is none of average, minimum, maximum and multiply",
            text::quoted(word)
        ))
    }
}

fn rule(word: &str) -> Option<Combine> {
    match word {
        "average" => Some(Combine::Average),
        "minimum" => Some(Combine::Minimum),
        "maximum" => Some(Combine::Maximum),
        "multiply" => Some(Combine::Multiply),
        _ => None,
    }
}
