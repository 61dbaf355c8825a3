//! A mesh with no holes, which can be cut. It is the solid that the mesh is weighed as.

use manyworlds_formats::{Mapping, Mesh, Shell, Surface};
use manyworlds_physics::MassProperties;
use nalgebra::Vector3;

use super::holes::{Mender, holes, rims, triangles};
use super::prepare::{SHEET_THICKNESS, surface_of};

/// A sheet that would hold less than this share of the cube of its diagonal is flat.
const FLAT: f64 = 1e-6;

/// Holes get lids, and sheets get a `thickness`, or else that at which they are weighed. The result is welded.
pub fn closed(mesh: &Mesh, thickness: Option<f64>) -> Mesh {
    let mut surface = surface_of(mesh);
    // A rim must not round off the shading of the faces beside it.
    surface.mesh.normals = surface.mesh.corner_normals();
    if surface.shells.iter().all(|shell| shell.closed) {
        return surface.mesh;
    }
    let diagonal = surface.mesh.bounds().map_or(0.0, |bounds| bounds.size().norm());
    let (mut whole, mut mender) = (Mesh::default(), Mender::new(&surface));
    for shell in &surface.shells {
        let mut part = surface.mesh.part(shell.triangles.iter().map(|&it| it as usize));
        if !shell.closed {
            let lids = holes(&surface, shell).concat();
            let held =
                MassProperties::polyhedron(triangles(&surface, shell).chain(lids.iter().copied())).mass;
            if mender.solid(shell).is_some() {
                add_faces(&mut part, &lids);
            } else {
                // A cup grows inward, so that it still stands where it did. A pane grows to both sides.
                let depth = thickness.unwrap_or(SHEET_THICKNESS * diagonal).copysign(held);
                let is_flat = held.abs() < FLAT * diagonal * diagonal * diagonal;
                let depths = if is_flat { [-depth / 2.0, depth / 2.0] } else { [0.0, depth] };
                part = thickened(&surface, shell, &part, depths);
            }
            if held.is_sign_negative() {
                (0..part.triangles.len()).for_each(|triangle| part.turn_over(triangle));
            }
        }
        whole.append(&part);
    }
    whole.welded()
}

/// Two skins at these depths behind a sheet, and a rim between them. `sheet` is the shell as a mesh of its own.
fn thickened(surface: &Surface, shell: &Shell, sheet: &Mesh, depths: [f64; 2]) -> Mesh {
    let steps = unit_steps(sheet);
    let [mut front, mut back] = depths.map(|depth| {
        let vertices = sheet.vertices.iter().zip(&steps).map(|(vertex, step)| vertex - step * depth);
        Mesh { vertices: vertices.collect(), ..sheet.clone() }
    });
    (0..back.triangles.len()).for_each(|triangle| back.turn_over(triangle));
    let inner = if depths[1] < 0.0 { &mut front } else { &mut back };
    inner.normals.as_flattened_mut().iter_mut().for_each(|normal| *normal = -*normal);
    // The sheet has the shell's vertices in rising order.
    let corners = shell.triangles.iter().flat_map(|&it| surface.mesh.triangles[it as usize]);
    let used = Vec::from_iter(std::collections::BTreeSet::from_iter(corners));
    let band = |side: [u32; 2]| {
        let [from, to] = side.map(|vertex| used.partition_point(|&it| it < vertex));
        let [a, b, c, d] = [front.vertices[from], front.vertices[to], back.vertices[to], back.vertices[from]];
        [[a, b, c], [a, c, d]]
    };
    let rim = Vec::from_iter(rims(surface, shell).concat().into_iter().flat_map(band));
    front.append(&back);
    add_faces(&mut front, &rim);
    front
}

/// For each vertex, the move that lifts the faces around it by about 1.
fn unit_steps(sheet: &Mesh) -> Vec<Vector3<f64>> {
    let mut sums = vec![(Vector3::zeros(), 0.0); sheet.vertices.len()];
    for (triangle, corners) in sheet.triangles.iter().enumerate() {
        let points = sheet.corners(triangle);
        for (at, &vertex) in corners.iter().enumerate() {
            let [next, last] = [1, 2].map(|more| points[(at + more) % 3] - points[at]);
            let (normal, sum) = (next.cross(&last), &mut sums[vertex as usize]);
            let angle = libm::atan2(normal.norm(), next.dot(&last));
            if let Some(normal) = normal.try_normalize(0.0) {
                *sum = (sum.0 + normal * angle, sum.1 + angle);
            }
        }
    }
    // The mean of the normals is short at a crease, by just as much as the step there must be long.
    let step = |(sum, angles): (Vector3<f64>, f64)| {
        sum.try_normalize(0.0).unwrap_or_default() / (sum.norm() / angles).max(0.5)
    };
    sums.into_iter().map(step).collect()
}

/// They look as the mesh's first corner does.
fn add_faces(mesh: &mut Mesh, faces: &[[Vector3<f64>; 3]]) {
    let triangles = (0..faces.len() as u32).map(|face| [0, 1, 2].map(|corner| 3 * face + corner));
    let mut added = Mesh::bare(faces.as_flattened().to_vec(), triangles.collect());
    if let Some(&[color, ..]) = mesh.colors.first() {
        added.paint(color);
    }
    if let Some(Mapping { material, uvs }) = mesh.mapping(0) {
        added.mappings = vec![Some(Mapping { material: material.clone(), uvs: [uvs[0]; 3] }); faces.len()];
    }
    mesh.append(&added);
}
