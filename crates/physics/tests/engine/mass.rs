//! Mass properties, against Parry and closed forms.

use std::f64::consts::PI;

use manyworlds_physics::*;
use nalgebra::{Isometry3, Matrix3, Vector3};
use parry3d_f64::mass_properties::MassProperties as Parry;
use parry3d_f64::math::Vector;

fn assert_same(ours: MassProperties, theirs: Parry) {
    let inertia = Matrix3::from_column_slice(&theirs.reconstruct_inertia_matrix().to_cols_array());
    assert!((ours.mass / theirs.mass() - 1.0).abs() < 1e-9, "{ours:?}");
    assert!((ours.center - Vector3::from(theirs.local_com.to_array())).norm() < 1e-9, "{ours:?}");
    assert!((ours.inertia - inertia).norm() < 1e-7 * inertia.norm(), "{ours:?} is not {inertia}");
}

fn tetrahedron(corners: [[f64; 3]; 4]) -> [[Vector3<f64>; 3]; 4] {
    [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]].map(|face| face.map(|at| corners[at].into()))
}

#[test]
fn primitives_agree_with_parry() {
    assert_same(MassProperties::sphere(0.3), Parry::from_ball(1.0, 0.3));
    assert_same(MassProperties::cylinder(0.3, 0.7), Parry::from_cylinder(1.0, 0.7, 0.3));
    let (half, end) = ([0.1, 0.2, 0.5], Vector::new(0.0, 0.7, 0.0));
    assert_same(MassProperties::cuboid(half.into()), Parry::from_cuboid(1.0, half.into()));
    assert_same(MassProperties::capsule(0.3, 0.7), Parry::from_capsule(1.0, -end, end, 0.3));
}

#[test]
fn polyhedron_agrees_with_parry() {
    let corners = [[1.0, 2.0, 3.0], [2.5, 2.1, 3.0], [1.2, 4.0, 3.3], [0.9, 2.2, 3.8]];
    let faces = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
    let theirs = Parry::from_trimesh(1.0, &corners.map(Vector::from), &faces);
    assert_same(MassProperties::polyhedron(tetrahedron(corners)), theirs);
}

#[test]
fn polyhedron_far_from_its_origin_keeps_its_inertia() {
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let far = MassProperties::polyhedron(tetrahedron(corners.map(|corner| corner.map(|x| x + 1e6))));
    assert!((far.inertia.m11 - 1.0 / 80.0).abs() < 1e-12 && (far.inertia.m12 - 1.0 / 480.0).abs() < 1e-12);
}

#[test]
fn square_sheet_has_a_twelfth_about_its_edges_and_a_sixth_about_its_normal() {
    let [a, b, c, d] = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)].map(|(x, y)| Vector3::new(x, y, 0.0));
    let sheet = MassProperties::sheet([[a, b, c], [a, d, c]], 0.01).weighing(12.0);
    assert!((sheet.inertia - Matrix3::from_diagonal(&Vector3::new(1.0, 1.0, 2.0))).norm() < 1e-12);
    assert!(sheet.is_sound());
}

#[test]
fn two_turned_halves_sum_to_the_whole_box() {
    let half = MassProperties::cuboid(Vector3::new(0.2, 0.5, 0.3));
    let place = |x| half.placed(&Isometry3::new(Vector3::new(x, 0.0, 0.0), Vector3::z() * PI / 2.0));
    assert_same(
        MassProperties::sum(&[place(-0.5), place(0.5)]),
        Parry::from_cuboid(1.0, Vector::new(1.0, 0.2, 0.3)),
    );
}

#[test]
fn a_line_or_nothing_is_not_sound() {
    assert!(!MassProperties::cylinder(1e-9, 1.0).is_sound());
    assert!(!MassProperties::sum(&[]).is_sound());
}
