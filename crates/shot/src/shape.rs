//! The shapes that a body is made of, before they are split into what is shown and what collides.

use std::sync::Arc;

use manyworlds_formats::{Bounds, Color, Mesh};
use manyworlds_physics::{MassProperties, Shape};
use nalgebra::{Isometry3, Point3, Vector3};

use crate::mesh::SharedMesh;
use crate::{Visual, VisualShape, cache};

#[derive(Clone)]
pub struct DraftShape {
    pub form: ShapeSource,
    pub pose: Isometry3<f64>,
    pub color: Option<Color>,
}

#[derive(Clone)]
pub enum ShapeSource {
    /// Never a mesh.
    Primitive(VisualShape),
    /// With what messages call it.
    Mesh(Arc<SharedMesh>, String),
}

impl DraftShape {
    pub fn new(form: ShapeSource) -> Self {
        Self { form, pose: Isometry3::identity(), color: None }
    }

    /// The convex hull of several pieces, none of them a plane.
    pub fn hull(pieces: &[Self]) -> Self {
        let merged = || {
            let mut whole = Mesh::default();
            for Visual { geometry, pose, .. } in pieces.iter().map(Self::visual) {
                whole.append(&geometry.mesh().transformed(&pose.to_homogeneous()));
            }
            whole
        };
        let key = cache::hash(Vec::from_iter(pieces.iter().map(Self::key)));
        Self::new(ShapeSource::Mesh(SharedMesh::hull(key, merged), "the hull".into()))
    }

    /// A hash of its form and its place.
    pub fn key(&self) -> u64 {
        match &self.form {
            ShapeSource::Primitive(geometry) => cache::hash_encoded((geometry, self.pose)),
            ShapeSource::Mesh(model, _) => cache::hash_encoded((model.key, self.pose)),
        }
    }

    pub fn is_plane(&self) -> bool {
        matches!(self.form, ShapeSource::Primitive(VisualShape::Plane))
    }

    /// Its least box along the world's axes, on a body that has this pose. `None` for a plane.
    pub fn bounds(&self, body: &Isometry3<f64>) -> Option<Bounds> {
        let pose = body * self.pose;
        let axis = (pose * Vector3::y()).abs();
        let half = match &self.form {
            ShapeSource::Mesh(model, _) => {
                return Bounds::of(model.mesh.vertices.iter().map(|&it| (pose * Point3::from(it)).coords));
            }
            ShapeSource::Primitive(shape) => match *shape {
                VisualShape::Sphere { radius } => Vector3::repeat(radius),
                VisualShape::Box { size } => pose.rotation.to_rotation_matrix().matrix().abs() * size / 2.0,
                VisualShape::Capsule { radius, height } => (axis * height / 2.0).add_scalar(radius),
                VisualShape::Cylinder { radius, height } => {
                    let across = Vector3::new(axis.yz().norm(), axis.xz().norm(), axis.xy().norm());
                    axis * height / 2.0 + across * radius
                }
                _ => return None,
            },
        };
        Some(Bounds { min: pose.translation.vector - half, max: pose.translation.vector + half })
    }

    pub fn visual(&self) -> Visual {
        let geometry = match &self.form {
            ShapeSource::Primitive(geometry) => geometry.clone(),
            ShapeSource::Mesh(model, _) => VisualShape::Mesh(model.mesh.clone()),
        };
        Visual { geometry, pose: self.pose, color: self.color }
    }

    /// What collides, and its mass in its own frame at a density of 1. A plane has none. `None` for a mesh
    /// with no area.
    pub fn solid(&self, is_prop: bool) -> Option<(Shape, MassProperties)> {
        Some(match &self.form {
            ShapeSource::Mesh(model, _) => {
                model.prepared(is_prop).map(|it| (Shape::Mesh(it.collider.clone()), it.mass))?
            }
            &ShapeSource::Primitive(VisualShape::Sphere { radius }) => {
                (Shape::Sphere { radius }, MassProperties::sphere(radius))
            }
            &ShapeSource::Primitive(VisualShape::Box { size }) => {
                (Shape::Cuboid { half_size: size / 2.0 }, MassProperties::cuboid(size / 2.0))
            }
            &ShapeSource::Primitive(VisualShape::Capsule { radius, height }) => (
                Shape::Capsule { radius, half_height: height / 2.0 },
                MassProperties::capsule(radius, height / 2.0),
            ),
            &ShapeSource::Primitive(VisualShape::Cylinder { radius, height }) => (
                Shape::Cylinder { radius, half_height: height / 2.0 },
                MassProperties::cylinder(radius, height / 2.0),
            ),
            ShapeSource::Primitive(_) => (Shape::Plane, MassProperties::sum(&[])),
        })
    }
}
