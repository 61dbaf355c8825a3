//! The colours, normals and pictures of pieces.

use std::collections::BTreeMap;
use std::sync::Arc;

use manyworlds_formats::{Color, Mapping, Mesh, MeshMaterial};
use nalgebra::{Matrix3, Vector3};
use rayon::prelude::*;

use crate::polyhedron::{across, doubled_area};
use crate::solid::FaceOrigin;
use crate::{Fractured, Point, Shard};

/// How cut faces look.
pub struct InnerLook {
    /// Without one, they have the whole's colour if it has just one, and are otherwise grey.
    pub color: Option<Color>,
    pub material: Arc<MeshMaterial>,
    /// The side of the square that a picture covers, in the mesh's units.
    pub tile: f64,
}

/// Gives pieces the look of the mesh that they were cut from.
pub struct ShardLooks<'a> {
    whole: &'a Mesh,
    /// Worked out on the whole, so that no crack shows in the shading.
    normals: Vec<[Vector3<f32>; 3]>,
    inner: InnerLook,
}

impl<'a> ShardLooks<'a> {
    pub fn new(whole: &'a Mesh, inner: InnerLook) -> Self {
        // The colours of a textured mesh only tint its picture.
        let is_textured = whole.mappings.iter().flatten().any(|it| it.material.texture.is_some());
        let own = whole.only_color().filter(|_| !is_textured);
        let color = inner.color.or(own).or((!whole.colors.is_empty()).then_some(Mesh::GREY));
        Self { whole, normals: whole.corner_normals(), inner: InnerLook { color, ..inner } }
    }

    /// Each has its origin at its own centre of mass.
    pub fn meshes(&self, fractured: &Fractured) -> Vec<Mesh> {
        fractured.pieces.par_iter().map(|shard| self.mesh(shard)).collect()
    }

    fn mesh(&self, shard: &Shard) -> Mesh {
        let cut = &shard.mesh;
        let mut mesh =
            Mesh::bare(cut.vertices.iter().map(|it| it - shard.mass.center).collect(), cut.triangles.clone());
        // A rough face is mapped as a whole, along its mean normal.
        let mut facing = BTreeMap::<FaceOrigin, Point>::new();
        for (corners, &origin) in cut.all_corners().zip(&cut.origins) {
            if matches!(origin, FaceOrigin::Inner(_)) {
                *facing.entry(origin).or_default() += doubled_area(corners);
            }
        }
        for (corners, origin) in cut.all_corners().zip(&cut.origins) {
            match *origin {
                FaceOrigin::Outer(triangle) => self.add_outer(&mut mesh, corners, triangle as usize),
                FaceOrigin::Inner(_) => self.add_inner(&mut mesh, corners, &facing[origin]),
            }
        }
        mesh
    }

    fn add_outer(&self, mesh: &mut Mesh, corners: [Point; 3], source: usize) {
        let weights = corners.map(|corner| barycentric(self.whole.corners(source), corner).cast::<f32>());
        let normals = Matrix3::from_columns(&self.normals[source]);
        mesh.normals
            .push(weights.map(|it| (normals * it).try_normalize(1e-9).unwrap_or(self.normals[source][0])));
        if self.inner.color.is_some() {
            let own = self.whole.colors.get(source).copied().unwrap_or([Mesh::GREY; 3]);
            let colors = Matrix3::from(own.map(|color| color.map(f32::from)));
            mesh.colors.push(weights.map(|it| (colors * it).map(|channel| channel.round() as u8).into()));
        }
        mesh.mappings.push(self.whole.mapping(source).map(|Mapping { material, uvs }| Mapping {
            material: material.clone(),
            uvs: weights.map(|it| [0, 1].map(|axis| it.dot(&Vector3::from(uvs.map(|uv| uv[axis]))))),
        }));
    }

    fn add_inner(&self, mesh: &mut Mesh, corners: [Point; 3], facing: &Point) {
        let facing = facing.try_normalize(0.0).unwrap_or_else(Point::y);
        mesh.normals.push([doubled_area(corners).try_normalize(0.0).unwrap_or(facing).cast(); 3]);
        mesh.colors.extend(self.inner.color.map(|color| [color; 3]));
        // The two sides of a cut show the same part of the picture, as those of a real one would.
        let axes = across(&(facing * facing.dot(&Point::new(0.3, 0.5, 0.7)).signum()));
        let uvs = corners.map(|corner| axes.map(|axis| (axis.dot(&corner) / self.inner.tile) as f32));
        mesh.mappings.push(Some(Mapping { material: self.inner.material.clone(), uvs }));
    }
}

/// The weights of a triangle's corners at a point on it.
fn barycentric([a, b, c]: [Point; 3], point: Point) -> Point {
    let areas = [[point, b, c], [a, point, c], [a, b, point]].map(|part| doubled_area(part).norm());
    let sum: f64 = areas.iter().sum();
    if sum > 0.0 { Point::from(areas) / sum } else { Point::x() }
}
