//! Normals for shading.

use nalgebra::{Matrix3, Vector3};

use super::Mesh;

/// Faces that meet at less than 40° are shaded as one smooth surface. This is its cosine.
const CREASE: f64 = 0.766;

/// A vertex with more triangles than this is shaded flat, since the work grows with the square.
const MOST_TRIANGLES_AT_A_VERTEX: usize = 256;

impl Mesh {
    /// A unit normal for each corner of each triangle: the file's own, or else one that is worked out.
    pub fn corner_normals(&self) -> Vec<[Vector3<f32>; 3]> {
        let is_given = |normal: &Vector3<f32>| *normal != Vector3::zeros();
        if !self.normals.is_empty() && self.normals.as_flattened().iter().all(is_given) {
            return self.normals.clone();
        }
        let mut normals = self.smoothed_normals();
        let pairs = normals.as_flattened_mut().iter_mut().zip(self.normals.as_flattened());
        pairs.filter(|(_, own)| is_given(own)).for_each(|(normal, own)| *normal = *own);
        normals
    }

    /// What a mesh keeps of a normal that a file gives.
    pub(crate) fn unit_normal(normal: Vector3<f64>) -> Vector3<f32> {
        normal.try_normalize(1e-150).filter(|_| normal.norm().is_finite()).unwrap_or_default().cast()
    }

    /// The file's own normals, once the vertices have been through a linear map.
    pub(super) fn normals_under(&self, linear: &Matrix3<f64>) -> Vec<[Vector3<f32>; 3]> {
        let Some(map) = linear.try_inverse().map(|inverse| inverse.transpose()) else { return Vec::new() };
        self.normals
            .iter()
            .map(|corners| corners.map(|normal| Self::unit_normal(map * normal.cast())))
            .collect()
    }

    /// Smooth across gentle edges, and sharp across creases. Only triangles that share a vertex by index are
    /// smoothed, so weld a soup first.
    fn smoothed_normals(&self) -> Vec<[Vector3<f32>; 3]> {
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
