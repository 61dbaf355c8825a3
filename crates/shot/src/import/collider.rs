//! A node's collider, under whatever scale the nodes above it give it.

use manyworlds_formats::{self as formats, Mesh, split_rigid};
use nalgebra::{Matrix3, Matrix4};

use super::Importer;
use crate::mesh::SharedMesh;
use crate::shape::{DraftShape, ShapeSource};
use crate::{VisualShape, cache, limits};

/// Scales within this share of each other are equal. Files hold single precision.
const EVEN: f64 = 1e-5;

impl Importer<'_> {
    /// `to_body` takes the node's coordinates to its body's own frame.
    pub(super) fn collider(
        &self,
        geometry: formats::ColliderShape,
        to_body: &Matrix4<f64>,
        name: String,
        is_fixed: bool,
    ) -> DraftShape {
        let (pose, stretch) = split_rigid(to_body);
        if let Some(primitive) = primitive(geometry, &stretch, is_fixed) {
            return DraftShape { pose, ..DraftShape::new(ShapeSource::Primitive(primitive)) };
        }
        let model = match geometry {
            formats::ColliderShape::Mesh { mesh, convex_hull: false } => self.models[mesh].clone(),
            formats::ColliderShape::Mesh { mesh, convex_hull: true } => {
                SharedMesh::hull(self.models[mesh].key, || Mesh::clone(&self.models[mesh].mesh))
            }
            _ => SharedMesh::shared(cache::hash_encoded(geometry), || geometry.mesh().unwrap_or_default()),
        };
        DraftShape::new(ShapeSource::Mesh(model.transformed(to_body), name))
    }
}

/// The true shape, if it is still one after the stretch, and of a size that is allowed.
fn primitive(
    geometry: formats::ColliderShape,
    stretch: &Matrix3<f64>,
    is_fixed: bool,
) -> Option<VisualShape> {
    let scale = stretch.diagonal().abs();
    if (stretch - Matrix3::from_diagonal(&stretch.diagonal())).amax() > EVEN * scale.max() {
        return None;
    }
    let equal = |a: f64, b: f64| (a - b).abs() <= EVEN * a.max(b);
    let (round, even) = (equal(scale.x, scale.z), equal(scale.min(), scale.max()));
    let sized = |size: f64| limits::SIZE.contains(&size).then_some(size);
    Some(match geometry {
        formats::ColliderShape::Plane { size_x: None, size_z: None, double_sided: false } if is_fixed => {
            VisualShape::Plane
        }
        formats::ColliderShape::Box { size } => {
            let size = size.component_mul(&scale);
            sized(size.min()).and(sized(size.max())).map(|_| VisualShape::Box { size })?
        }
        formats::ColliderShape::Sphere { radius } if even => {
            VisualShape::Sphere { radius: sized(radius * scale.x)? }
        }
        formats::ColliderShape::Capsule { radii: [bottom, top], height } if even && equal(bottom, top) => {
            VisualShape::Capsule { radius: sized(top * scale.x)?, height: sized(height * scale.y)? }
        }
        formats::ColliderShape::Cylinder { radii: [bottom, top], height } if round && equal(bottom, top) => {
            VisualShape::Cylinder { radius: sized(top * scale.x)?, height: sized(height * scale.y)? }
        }
        _ => return None,
    })
}
