//! A node's polygons as triangles, with their normals, colours and places in textures.

use nalgebra::{Matrix4, Vector3};

use super::convert::vector;
use super::material::{FaceLook, MaterialReader};
use crate::error::{Faulty, within_limit};
use crate::read::{ReadContext, check_coordinates};
use crate::{Color, MAX_TRIANGLES, Mapping, Mesh};

/// A node's index in the scene, the node, and its mesh.
pub type Shown<'a> = (usize, &'a ufbx::Node, &'a ufbx::Mesh);

/// A mesh that still knows the file's vertices, by which skins name them.
#[derive(Default)]
pub struct MeshPart {
    pub mesh: Mesh,
    /// The file's index of each vertex.
    pub sources: Vec<usize>,
}

#[derive(Default)]
pub struct MeshReader {
    materials: MaterialReader,
    /// Of all meshes so far.
    triangles: usize,
}

impl MeshReader {
    /// In the geometry's own coordinates, moved by its blend shapes' default weights.
    pub fn read(&mut self, node: &ufbx::Node, own: &ufbx::Mesh, cx: &mut ReadContext) -> Faulty<MeshPart> {
        self.triangles += own.num_triangles;
        within_limit(self.triangles, MAX_TRIANGLES, "triangles")?;
        if own.num_point_faces + own.num_line_faces > 0 {
            cx.note("points and lines were ignored");
        }
        let looks = Vec::from_iter(node.materials.iter().map(|it| self.materials.look(it, own, cx)));
        let bare = self.materials.bare(own);
        let white = |color: &ufbx::Vec4| color.x.min(color.y).min(color.z) >= 1.0;
        // Game engines write white for a mesh that was never painted.
        let colors = Some(&own.vertex_color).filter(|it| it.exists && !it.values.iter().all(white));
        let is_colored = colors.is_some() || !looks.is_empty();
        let is_mapped = own.vertex_uv.exists || !looks.is_empty();

        let (mut part, mut renumbered) = (MeshPart::default(), vec![None; own.vertices.count]);
        let mut cuts = vec![0; 3 * own.max_face_triangles];
        for (index, &face) in own.faces.iter().enumerate() {
            let slot = own.face_material.get(index).map_or(0, |&slot| slot as usize);
            let look = looks.get(slot).unwrap_or(&bare);
            let count = own.triangulate_face(&mut cuts, face) as usize;
            for corners in &cuts.as_chunks::<3>().0[..count] {
                let [a, b, c] = corners.map(|corner| part.vertex(own, corner, &mut renumbered));
                let (Some(a), Some(b), Some(c)) = (a, b, c) else {
                    bail!("face {index} has a vertex that its mesh does not have");
                };
                let mesh = &mut part.mesh;
                mesh.triangles.push([a, b, c]);
                mesh.normals.extend(own.vertex_normal.exists.then(|| corners.map(|it| normal(own, it))));
                mesh.colors.extend(is_colored.then(|| corners.map(|it| color(look, colors, it))));
                mesh.mappings.extend(is_mapped.then(|| mapping(look, corners)));
            }
        }
        Ok(part)
    }
}

impl MeshPart {
    fn vertex(&mut self, own: &ufbx::Mesh, corner: u32, renumbered: &mut [Option<u32>]) -> Option<u32> {
        let source = *own.vertex_indices.get(corner as usize)? as usize;
        Some(*renumbered.get_mut(source)?.get_or_insert_with(|| {
            let offsets =
                own.blend_deformers.iter().map(|it| vector(ufbx::get_blend_vertex_offset(it, source)));
            self.mesh.vertices.push(vector(own.vertices[source]) + offsets.sum::<Vector3<f64>>());
            self.sources.push(source);
            self.sources.len() as u32 - 1
        }))
    }

    /// Moves each vertex and its normals by a matrix, which `of` gives for the file's index of the vertex.
    pub fn deform(&mut self, of: impl FnMut(usize) -> Matrix4<f64>) -> Faulty<()> {
        let (mesh, matrices) = (&mut self.mesh, Vec::from_iter(self.sources.iter().copied().map(of)));
        if matrices.iter().any(|matrix| *matrix != Matrix4::identity()) {
            for (vertex, matrix) in mesh.vertices.iter_mut().zip(&matrices) {
                *vertex = (matrix * vertex.push(1.0)).xyz();
            }
            let linear = |matrix: &Matrix4<f64>| matrix.fixed_view::<3, 3>(0, 0).into_owned();
            let inverses =
                Vec::from_iter(matrices.iter().map(|it| linear(it).try_inverse().unwrap_or_default()));
            for (normal, &vertex) in
                mesh.normals.as_flattened_mut().iter_mut().zip(mesh.triangles.as_flattened())
            {
                *normal = Mesh::unit_normal(inverses[vertex as usize].tr_mul(&normal.cast()));
            }
            // A mirror would leave the triangles inside out.
            if linear(&matrices[0]).determinant() < 0.0 {
                (0..mesh.triangles.len()).for_each(|triangle| mesh.turn_over(triangle));
            }
        }
        check_coordinates(mesh.vertices.iter().flatten())
    }
}

/// An attribute at one of all the faces' corners. An index that is out of range counts as none.
fn at<T: Copy>(values: &[T], indices: &[u32], corner: u32) -> Option<T> {
    values.get(*indices.get(corner as usize)? as usize).copied()
}

fn normal(own: &ufbx::Mesh, corner: u32) -> Vector3<f32> {
    let ufbx::VertexVec3 { values, indices, .. } = &own.vertex_normal;
    at(values, indices, corner).map(|it| Mesh::unit_normal(vector(it))).unwrap_or_default()
}

/// Under a texture, a vertex's colour is most often a mask for a shader, and is left out. It is in sRGB.
fn color(look: &FaceLook, colors: Option<&ufbx::VertexVec4>, corner: u32) -> Color {
    let own = colors.filter(|_| !look.is_textured()).and_then(|it| at(&it.values, &it.indices, corner));
    own.map_or(look.color, |it| [it.x, it.y, it.z].map(|part| (part * 255.0).round() as u8))
}

fn mapping(look: &FaceLook, corners: &[u32; 3]) -> Option<Mapping> {
    let uv = |corner: u32| {
        let ufbx::Vec2 { x, y } = at(&look.uvs.values, &look.uvs.indices, corner).unwrap_or_default();
        // FBX counts up from the bottom of a picture.
        [x as f32, (1.0 - y) as f32].map(|it| if it.is_finite() { it } else { 0.0 })
    };
    Some(Mapping { material: look.material.clone(), uvs: corners.map(uv) })
}
