//! Normals for shading.

use nalgebra::Vector3;

use super::Mesh;

/// Faces that meet at less than 40° are shaded as one smooth surface. This is its cosine.
const CREASE: f64 = 0.766;

/// A vertex with more triangles than this is shaded flat, since the work grows with the square.
const MOST_TRIANGLES_AT_A_VERTEX: usize = 256;

impl Mesh {
    /// A unit normal for each corner of each triangle: smooth across gentle edges, and sharp across creases.
    /// Only triangles that share a vertex by index are smoothed, so weld a soup first.
    pub fn corner_normals(&self) -> Vec<[Vector3<f32>; 3]> {
        let faces: Vec<(Vector3<f64>, f64)> =
            (0..self.triangles.len()).map(|t| self.normal_and_area(t)).collect();
        let mut corners: Vec<(u32, u32)> = self.triangles.as_flattened().iter().copied().zip(0..).collect();
        corners.sort_unstable();
        let mut normals = vec![[Vector3::y(); 3]; faces.len()];
        for fan in corners.chunk_by(|a, b| a.0 == b.0) {
            let smoothed = if fan.len() <= MOST_TRIANGLES_AT_A_VERTEX { fan } else { &[] };
            for &(_, corner) in fan {
                let own = faces[corner as usize / 3].0;
                let near = smoothed.iter().map(|&(_, other)| &faces[other as usize / 3]);
                let sum: Vector3<f64> =
                    near.filter(|(n, _)| n.dot(&own) > CREASE).map(|(n, area)| n * *area).sum();
                normals[corner as usize / 3][corner as usize % 3] =
                    sum.try_normalize(0.0).unwrap_or(own).cast();
            }
        }
        normals
    }

    fn normal_and_area(&self, triangle: usize) -> (Vector3<f64>, f64) {
        let [a, b, c] = self.corners(triangle);
        let cross = (b - a).cross(&(c - a));
        (cross.try_normalize(1e-150).unwrap_or_else(Vector3::y), cross.norm() / 2.0)
    }
}
