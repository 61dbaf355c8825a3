//! Reading the bodies and colliders of `KHR_physics_rigid_bodies` and `KHR_implicit_shapes`.

use std::sync::Arc;

use serde::Deserialize;

use super::geometry::MeshLoader;
use super::khr::{KhrCollider, KhrGeometry, KhrMaterial, KhrMotion, KhrShape, Library, RootExtensions};
use super::schema::item;
use super::{Gltf, not_negative, unit_quaternion};
use crate::Mesh;
use crate::error::{Fault, Faulty, Locate};
use crate::read::{ReadContext, check_coordinates, coordinate, text};
use crate::scene::{self, CombineMode, SceneGraph};

/// Gives one node its motion, collider and joint. A trigger needs no reading: it moves nothing.
pub fn read(
    gltf: &Gltf,
    index: usize,
    scene: &mut SceneGraph,
    meshes: &mut MeshLoader,
    cx: &mut ReadContext,
) -> Faulty<()> {
    let Some(physics) = &gltf.root.nodes[index].extensions.physics else { return Ok(()) };
    let collider =
        physics.collider.as_ref().map(|collider| collider.read(gltf, scene, meshes, cx)).transpose()?;
    let node = &mut scene.nodes[index];
    node.collider = collider;
    node.motion = physics.motion.as_ref().map(KhrMotion::read).transpose()?;
    let kinds = &gltf.root.extensions.physics.physics_joints;
    node.joint = physics.joint.as_ref().map(|joint| joint.read(gltf, kinds)).transpose()?;
    Ok(())
}

fn positive(name: &str, value: f64) -> Faulty<f64> {
    ensure!(value != 0.0, "`{name}` must be above zero");
    not_negative(name, value)
}

impl KhrMotion {
    fn read(&self) -> Faulty<scene::NodeMotion> {
        let vectors = [self.linear_velocity, self.angular_velocity, self.center_of_mass.unwrap_or_default()];
        check_coordinates(vectors.as_flattened().iter())?;
        for &moment in self.inertia_diagonal.iter().flatten() {
            not_negative("inertiaDiagonal", moment)?;
        }
        Ok(scene::NodeMotion {
            kinematic: self.is_kinematic,
            mass: self.mass.map(|mass| not_negative("mass", mass)).transpose()?,
            density: None,
            center_of_mass: self.center_of_mass.map(Into::into),
            inertia_diagonal: self.inertia_diagonal.map(Into::into),
            inertia_orientation: unit_quaternion(self.inertia_orientation)?,
            velocity: self.linear_velocity.into(),
            spin: self.angular_velocity.into(),
            gravity_factor: coordinate(self.gravity_factor.unwrap_or(1.0))?,
            starts_asleep: false,
        })
    }
}

impl KhrCollider {
    fn read(
        &self,
        gltf: &Gltf,
        scene: &SceneGraph,
        meshes: &mut MeshLoader,
        cx: &mut ReadContext,
    ) -> Faulty<scene::NodeCollider> {
        let RootExtensions { implicit, physics } = &gltf.root.extensions;
        let KhrGeometry { shape, node, mesh, convex_hull } = self.geometry;
        let of_mesh = |mesh: Option<usize>| {
            let mesh = mesh.ok_or_else(|| Fault::malformed("its collider has no triangles"))?;
            Ok(scene::ColliderShape::Mesh { mesh, convex_hull })
        };
        let geometry = match (shape.or(self.shape), mesh, node) {
            (Some(shape), ..) => item(&implicit.shapes, "shape", shape)?.read().in_item("shape", shape),
            (_, Some(mesh), _) => of_mesh(meshes.load(gltf, mesh, cx)?),
            (.., Some(node)) => of_mesh(mesh_below(gltf, node, scene, meshes)?),
            _ => Err(Fault::malformed("its collider names no `shape`, `mesh` or `node`")),
        }?;
        let material =
            self.physics_material.map(|index| item(&physics.physics_materials, "physics material", index));
        let (material, filter) = (material.transpose()?, physics.filter(self.collision_filter));
        Ok(scene::NodeCollider {
            geometry,
            pose: Default::default(),
            material: material.map(KhrMaterial::read).transpose()?,
            fault: filter.clone().err().or_else(|| material?.unknown_rule()),
            filter: filter.unwrap_or_default(),
        })
    }
}

impl Library {
    fn filter(&self, index: Option<usize>) -> Result<Arc<scene::NodeFilter>, String> {
        let Some(index) = index else { return Ok(Arc::default()) };
        let read = |json: &serde_json::Value| scene::NodeFilter::deserialize(json).ok().map(Arc::new);
        let all = || self.collision_filters.as_array().into_iter().flatten().map(read).collect();
        let filter = self.filters.get_or_init(all).get(index).cloned().flatten();
        filter.ok_or_else(|| format!("collision filter {index} is missing, or is not lists of names"))
    }
}

/// The meshes at and below a node, in that node's own space.
fn mesh_below(gltf: &Gltf, top: usize, scene: &SceneGraph, meshes: &mut MeshLoader) -> Faulty<Option<usize>> {
    if item(&scene.nodes, "node", top)?.children.is_empty() {
        return Ok(scene.nodes[top].mesh);
    }
    let (mut merged, nodes) = (Mesh::default(), scene.subtree(top));
    gltf.spend(nodes.len())?;
    for node in nodes {
        let Some(mesh) = scene.nodes[node].mesh else { continue };
        meshes.count(meshes.list[mesh].triangles.len())?;
        let between = scene.ancestry(node).take_while(|&above| above != top);
        let matrix =
            between.fold(nalgebra::Matrix4::identity(), |below, n| scene.nodes[n].transform.matrix() * below);
        merged.append(&meshes.list[mesh].transformed(&matrix));
    }
    check_coordinates(merged.vertices.iter().flatten())?;
    Ok(meshes.add(merged))
}

impl KhrShape {
    /// The defaults are the extension's.
    fn read(&self) -> Faulty<scene::ColliderShape> {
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
            "plane" => scene::ColliderShape::Plane {
                size_x: sizes.size_x.map(|size| positive("sizeX", size)).transpose()?,
                size_z: sizes.size_z.map(|size| positive("sizeZ", size)).transpose()?,
                double_sided: sizes.double_sided,
            },
            "sphere" => {
                scene::ColliderShape::Sphere { radius: positive("radius", sizes.radius.unwrap_or(0.5))? }
            }
            "box" => {
                let [x, y, z] = sizes.size.unwrap_or([1.0; 3]).map(|size| positive("size", size));
                scene::ColliderShape::Box { size: [x?, y?, z?].into() }
            }
            "capsule" => round().map(|(radii, height)| scene::ColliderShape::Capsule { radii, height })?,
            "cylinder" => round().map(|(radii, height)| scene::ColliderShape::Cylinder { radii, height })?,
            other => {
                let kind = text::quoted(other);
                return Err(Fault::unsupported(format!("shapes of type {kind} are not read")));
            }
        })
    }
}

impl KhrMaterial {
    /// The defaults are the extension's.
    fn read(&self) -> Faulty<scene::PhysicsMaterial> {
        Ok(scene::PhysicsMaterial {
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
        let word = text::quoted(word);
        Some(format!("rule for combining, {word}, is none of average, minimum, maximum and multiply"))
    }
}

fn rule(word: &str) -> Option<CombineMode> {
    match word {
        "average" => Some(CombineMode::Average),
        "minimum" => Some(CombineMode::Minimum),
        "maximum" => Some(CombineMode::Maximum),
        "multiply" => Some(CombineMode::Multiply),
        _ => None,
    }
}
