//! Meshes of the simple shapes, centred on the origin and along Y.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use nalgebra::Vector3;

use super::Mesh;

/// Around the axis of a round shape. The facets then lie within 0.25% of the radius.
const SEGMENTS: u32 = 48;

impl Mesh {
    /// `size` is the full size.
    pub fn cuboid(size: Vector3<f64>) -> Self {
        let corner = |bits: u32| Vector3::from_fn(|axis, _| size[axis] * (f64::from(bits >> axis & 1) - 0.5));
        let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let triangles = faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
        Self::bare((0..8).map(corner).collect(), triangles)
    }

    /// At y = 0, facing up.
    pub fn rectangle(size_x: f64, size_z: f64) -> Self {
        let corners = [(-0.5, -0.5), (-0.5, 0.5), (0.5, 0.5), (0.5, -0.5)];
        let vertices = corners.map(|(x, z)| Vector3::new(x * size_x, 0.0, z * size_z)).to_vec();
        Self::bare(vertices, vec![[0, 1, 2], [0, 2, 3]])
    }

    pub fn sphere(radius: f64) -> Self {
        Self::lathe(&arc(radius, 0.0, -FRAC_PI_2, FRAC_PI_2))
    }

    /// `radii` are those of the bottom and the top, and one may be zero. `height` leaves out the caps.
    pub fn capsule(radii: [f64; 2], height: f64) -> Self {
        let [bottom, top] = radii;
        // The latitude at which the side leaves both spheres.
        let tangent = if height > 0.0 { libm::asin(((bottom - top) / height).clamp(-1.0, 1.0)) } else { 0.0 };
        let caps =
            [arc(bottom, -height / 2.0, -FRAC_PI_2, tangent), arc(top, height / 2.0, tangent, FRAC_PI_2)];
        Self::lathe(&caps.concat())
    }

    /// `radii` are those of the bottom and the top, and one may be zero.
    pub fn cylinder(radii: [f64; 2], height: f64) -> Self {
        let y = height / 2.0;
        Self::lathe(&[(0.0, -y), (radii[0], -y), (radii[1], y), (0.0, y)])
    }

    /// Turns a profile of (radius, y), from the bottom of the axis to its top.
    fn lathe(profile: &[(f64, f64)]) -> Self {
        let mut mesh = Self::default();
        for &(radius, y) in profile {
            let around = (0..SEGMENTS).map(|step| libm::sincos(TAU * f64::from(step) / f64::from(SEGMENTS)));
            mesh.vertices.extend(around.map(|(sin, cos)| Vector3::new(radius * sin, y, radius * cos)));
        }
        for ring in (0..profile.len() as u32 - 1).map(|ring| ring * SEGMENTS) {
            for step in 0..SEGMENTS {
                let (a, b) = (ring + step, ring + (step + 1) % SEGMENTS);
                mesh.triangles.extend([[a, b, b + SEGMENTS], [a, b + SEGMENTS, a + SEGMENTS]]);
            }
        }
        // Rings on the axis collapse to a point.
        mesh.welded()
    }
}

/// The profile of a sphere at height `y`, between two latitudes.
fn arc(radius: f64, y: f64, from: f64, to: f64) -> Vec<(f64, f64)> {
    let steps = ((to - from) / PI * f64::from(SEGMENTS / 2)).round().max(1.0);
    let latitudes = (0..=steps as u32).map(|step| libm::sincos(from + (to - from) * f64::from(step) / steps));
    latitudes.map(|(sin, cos)| (if cos < 1e-12 { 0.0 } else { radius * cos }, y + radius * sin)).collect()
}
