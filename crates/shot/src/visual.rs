//! How bodies look.

use std::sync::Arc;

use manyworlds_formats::{Color, Mesh};
use nalgebra::{Isometry3, Vector3};

/// The side of the square that stands for a plane, in metres.
const PLANE_SIDE: f64 = 20.0;

/// One shape, placed in its body's own frame. It need not be what collides.
#[derive(Clone, Debug)]
pub struct Visual {
    pub geometry: Geometry,
    pub pose: Isometry3<f64>,
    /// As the shot gives it. Without one, a mesh has its file's colours, if any.
    pub color: Option<Color>,
}

/// In metres. Capsules and cylinders lie along Y, and a capsule's height leaves out its caps.
#[derive(Clone, Debug)]
pub enum Geometry {
    Plane,
    Sphere {
        radius: f64,
    },
    Capsule {
        radius: f64,
        height: f64,
    },
    Cylinder {
        radius: f64,
        height: f64,
    },
    Box {
        size: Vector3<f64>,
    },
    /// Wound as its file has it, so draw both sides. It is the same allocation for as long as the mesh is
    /// unchanged, so its address may key a cache.
    Mesh(Arc<Mesh>),
}

impl Geometry {
    /// Its triangles. A plane's are a 20 m square.
    pub fn mesh(&self) -> Arc<Mesh> {
        Arc::new(match *self {
            Self::Mesh(ref mesh) => return mesh.clone(),
            Self::Plane => Mesh::rectangle(PLANE_SIDE, PLANE_SIDE),
            Self::Box { size } => Mesh::cuboid(size),
            Self::Sphere { radius } => Mesh::sphere(radius),
            Self::Capsule { radius, height } => Mesh::capsule([radius; 2], height),
            Self::Cylinder { radius, height } => Mesh::cylinder([radius; 2], height),
        })
    }
}
