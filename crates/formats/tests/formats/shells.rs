//! Welding, winding and measuring.

use std::f64::consts::PI;

use manyworlds_formats::{Mesh, Surface};
use nalgebra::{Matrix4, Vector3};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::samples::assert_near;

fn cube(side: f64, at: [f64; 3]) -> Mesh {
    Mesh::cuboid(Vector3::repeat(side)).transformed(&Matrix4::new_translation(&at.into()))
}

fn inside_out(mut mesh: Mesh) -> Mesh {
    mesh.triangles.iter_mut().for_each(|triangle| triangle.reverse());
    mesh
}

fn joined(mut a: Mesh, b: &Mesh) -> Mesh {
    a.append(b);
    a
}

fn volumes(mesh: &Mesh) -> Vec<f64> {
    Surface::new(mesh).shells.iter().map(|shell| (shell.volume * 1e9).round() / 1e9).collect()
}

#[test]
fn primitives_are_closed_wound_outwards_and_near_their_true_volume() {
    let solids = [
        (Mesh::cuboid(Vector3::new(1.0, 2.0, 3.0)), 6.0),
        (Mesh::sphere(2.0), 32.0 * PI / 3.0),
        (Mesh::cylinder([1.0, 1.0], 3.0), 3.0 * PI),
        (Mesh::cylinder([1.0, 0.0], 3.0), PI),
        (Mesh::capsule([1.0, 1.0], 3.0), 3.0 * PI + 4.0 * PI / 3.0),
        // The hull of a sphere and a point at twice its radius.
        (Mesh::capsule([1.0, 0.0], 2.0), 1.5 * PI),
    ];
    for (mesh, volume) in solids {
        let surface = Surface::new(&mesh);
        assert!(surface.closed && surface.turned_over == 0);
        assert!(
            (surface.shells[0].volume / volume - 1.0).abs() < 0.01,
            "{} is not {volume}",
            surface.shells[0].volume
        );
    }
}

#[test]
fn a_soup_with_rounding_noise_and_mixed_winding_becomes_one_solid() {
    let (mut random, ball) = (StdRng::seed_from_u64(2), Mesh::sphere(1.0));
    let mut soup = Mesh::default();
    let mut turned = 0;
    for triangle in 0..ball.triangles.len() {
        let noisy = ball.corners(triangle).map(|corner| corner.map(|x| x + random.random_range(-1e-7..1e-7)));
        let is_turned = random.random_bool(0.6);
        turned += usize::from(is_turned);
        let triangles = vec![if is_turned { [2, 1, 0] } else { [0, 1, 2] }];
        soup.append(&Mesh::bare(noisy.into(), triangles));
    }
    let surface = Surface::new(&soup);
    assert_eq!(
        (surface.closed, surface.mesh.vertices.len(), surface.turned_over),
        (true, ball.vertices.len(), turned)
    );
    let faces_out = |[a, b, c]: [Vector3<f64>; 3]| a.dot(&b.cross(&c)) > 0.0;
    assert!((0..ball.triangles.len()).all(|triangle| faces_out(surface.mesh.corners(triangle))));
}

#[test]
fn a_cavity_stays_a_cavity_and_a_mirrored_neighbour_is_a_solid() {
    let hollow = joined(cube(3.0, [0.0; 3]), &inside_out(cube(1.0, [0.5, 0.0, 0.0])));
    assert_eq!(volumes(&hollow), [27.0, -1.0]);
    assert_eq!(volumes(&inside_out(hollow)), [27.0, -1.0]);
    assert_eq!(volumes(&joined(cube(3.0, [0.0; 3]), &inside_out(cube(1.0, [5.0, 0.0, 0.0])))), [27.0, 1.0]);
}

#[test]
fn solids_that_share_an_edge_or_a_face_are_still_solid() {
    assert_eq!(volumes(&joined(cube(1.0, [0.0; 3]), &cube(1.0, [1.0, 1.0, 0.0]))), [1.0, 1.0]);
    let stacked = Surface::new(&joined(cube(1.0, [0.0; 3]), &cube(1.0, [0.0, 1.0, 0.0])));
    assert!(!stacked.closed && stacked.solid().iter().all(|&solid| solid));
    assert!((stacked.shells.iter().map(|shell| shell.volume).sum::<f64>() - 2.0).abs() < 1e-12);
}

#[test]
fn open_and_two_skinned_sheets_are_not_solid() {
    let mut lidless = cube(1.0, [0.0; 3]);
    lidless.triangles.pop();
    let sheet = Mesh::rectangle(1.0, 1.0);
    for mesh in [lidless, joined(sheet.clone(), &inside_out(sheet))] {
        assert!(!Surface::new(&mesh).solid().contains(&true));
        assert_eq!(mesh.measure().center_of_mass, None);
    }
}

#[test]
fn a_small_solid_far_from_the_origin_keeps_its_digits() {
    let measures = cube(0.01, [1e4, -2e4, 3e4]).measure();
    assert!((measures.volume.unwrap() / 1e-6 - 1.0).abs() < 1e-8);
    assert_near(measures.center_of_mass.unwrap(), [1e4, -2e4, 3e4], 1e-10);
}

#[test]
fn boxes_are_shaded_flat_and_spheres_smooth() {
    assert!(cube(1.0, [0.0; 3]).corner_normals().as_flattened().iter().all(|normal| normal.amax() == 1.0));
    let ball = Mesh::sphere(1.0);
    for (normal, &vertex) in ball.corner_normals().as_flattened().iter().zip(ball.triangles.as_flattened()) {
        assert_near(normal.cast(), ball.vertices[vertex as usize].into(), 0.06);
    }
}
