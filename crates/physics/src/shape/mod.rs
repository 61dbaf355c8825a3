//! Collision shapes, and the hierarchies over them.

mod aabb;
mod bvh;
mod collider;
mod hull;
mod mesh;

use std::sync::Arc;

use nalgebra::Vector3;

pub(crate) use aabb::Aabb;
pub(crate) use bvh::Bvh;
pub(crate) use collider::{Collider, Piece, Solid};
pub(crate) use hull::{Edge, Face, Hull, MAX_VERTICES, Polytope};
pub use mesh::Mesh;

/// A collision shape, in its part's frame.
#[derive(Clone, Debug)]
pub enum Shape {
    /// The solid half-space below y = 0.
    Plane,
    Sphere {
        radius: f64,
    },
    /// Along Y; the height leaves out the caps.
    Capsule {
        radius: f64,
        half_height: f64,
    },
    /// Along Y.
    Cylinder {
        radius: f64,
        half_height: f64,
    },
    Cuboid {
        half_size: Vector3<f64>,
    },
    Mesh(Arc<Mesh>),
}
