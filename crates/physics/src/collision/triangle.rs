//! A mesh's triangle, as a flat polytope with two faces.

use super::convex::{Convex, Form};
use crate::math::{Pose, Vec3};
use crate::shape::{Edge, Face, Mesh, Polytope};

pub(super) struct Facet<'a> {
    mesh: &'a Mesh,
    index: usize,
    vertices: [Vec3; 3],
    faces: [Face; 2],
    /// Each side twice: the half-turn from one face's normal to the other's has no one arc.
    edges: [Edge; 6],
}

impl<'a> Facet<'a> {
    pub fn new(mesh: &'a Mesh, index: usize) -> Self {
        let triangle = &mesh.triangles[index];
        let (vertices, normal) = (mesh.points(triangle), triangle.normal);
        let offset = vertices[0].dot(normal);
        let faces = [
            Face { normal, offset, corners: [0, 3] },
            Face { normal: -normal, offset: -offset, corners: [3, 6] },
        ];
        let outward = [0, 1, 2].map(|i| (vertices[(i + 1) % 3] - vertices[i]).cross(normal).unit());
        let edge = |i: usize| Edge {
            ends: [i % 3, (i + 1) % 3].map(|end| end as u8),
            normals: [faces[i / 3].normal, outward[i % 3]],
        };
        Self { mesh, index, vertices, faces, edges: std::array::from_fn(edge) }
    }

    pub fn convex(&'a self, pose: &'a Pose, side: usize) -> Convex<'a> {
        let polytope = Polytope {
            vertices: &self.vertices,
            faces: &self.faces,
            edges: &self.edges,
            corners: &[0, 1, 2, 2, 1, 0],
        };
        Convex {
            form: Form::Polytope(polytope),
            pose,
            side,
            half_size: None,
            facet: Some((self.mesh, self.index)),
        }
    }
}
