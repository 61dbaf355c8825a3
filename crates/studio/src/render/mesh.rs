//! Triangles as they are drawn.

use bytemuck::{Pod, Zeroable};

use super::Rgba;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub color: Rgba,
}

/// Three vertices for each triangle.
#[derive(Debug, Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
}

impl Mesh {
    /// White where it has no colours of its own.
    pub fn shaded(mesh: &manyworlds_formats::Mesh) -> Self {
        let mut vertices = Vec::with_capacity(3 * mesh.triangles.len());
        for (triangle, normals) in mesh.corner_normals().into_iter().enumerate() {
            let colors = mesh.colors.get(triangle).copied().unwrap_or([[u8::MAX; 3]; 3]);
            for ((position, normal), [r, g, b]) in mesh.corners(triangle).into_iter().zip(normals).zip(colors)
            {
                vertices.push(Vertex {
                    position: position.cast().into(),
                    normal: normal.into(),
                    color: [r, g, b, u8::MAX],
                });
            }
        }
        Self { vertices }
    }
}
