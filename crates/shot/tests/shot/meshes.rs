use std::fmt::Write;

use manyworlds_formats::Mesh;
use manyworlds_physics::{AsWritten, MassProperties, Simulation};
use manyworlds_shot::StandIn;
use nalgebra::{Matrix4, Vector3};

use crate::{assert_close, assert_near, build, try_build, warnings};

pub fn obj(mesh: &Mesh) -> String {
    let mut text = String::new();
    mesh.vertices.iter().for_each(|it| writeln!(text, "v {} {} {}", it.x, it.y, it.z).unwrap());
    mesh.triangles.iter().for_each(|[a, b, c]| writeln!(text, "f {} {} {}", a + 1, b + 1, c + 1).unwrap());
    text
}

/// At a density of 1, with the warnings.
fn weigh(mesh: &Mesh, options: &str) -> (MassProperties, String) {
    let shot = build(
        &format!("[[body]]\nname = 'a'\nmesh = 'a.obj'\ndensity = 1\n{options}"),
        &[("a.obj", &obj(mesh))],
    );
    let mass = shot.scene.blueprint().bodies[0].mass;
    assert!(mass.is_sound());
    (mass, warnings(&shot))
}

fn cuboid(size: [f64; 3], center: [f64; 3]) -> Mesh {
    Mesh::cuboid(size.into()).transformed(&Matrix4::new_translation(&center.into()))
}

fn turned_over(mut mesh: Mesh, which: impl Fn(usize) -> bool) -> Mesh {
    mesh.triangles
        .iter_mut()
        .enumerate()
        .filter(|(index, _)| which(*index))
        .for_each(|(_, it)| it.swap(0, 1));
    mesh
}

fn without_top(mut mesh: Mesh) -> Mesh {
    let top = mesh.bounds().unwrap().max.y;
    mesh.triangles.retain(|corners| corners.iter().any(|&it| mesh.vertices[it as usize].y < top));
    mesh
}

fn joined(mut first: Mesh, second: Mesh) -> Mesh {
    first.append(&second);
    first
}

#[test]
fn a_box_weighs_the_same_however_it_is_wound_or_doubled() {
    let sound = cuboid([1.0, 2.0, 3.0], [5.0, 0.0, 0.0]);
    let cases = [
        (sound.clone(), ""),
        (turned_over(sound.clone(), |_| true), "12 triangles inside out"),
        (turned_over(sound.clone(), |index| index % 3 == 0), "4 triangles inside out"),
        (joined(sound.clone(), sound.clone()), ""),
        (joined(sound.clone(), turned_over(sound.clone(), |_| true)), ""),
    ];
    for (mesh, warning) in cases {
        let (mass, said) = weigh(&mesh, "");
        assert_close(mass.mass, 6.0);
        assert_near(mass.center, [5.0, 0.0, 0.0]);
        assert_near(mass.inertia.diagonal(), [6.5, 5.0, 2.5]);
        assert!(said.contains(warning) && said.is_empty() == warning.is_empty(), "{said}");
    }
}

#[test]
fn loose_shells_add_up_and_a_cavity_is_taken_away() {
    let (whole, inverted) =
        (cuboid([2.0; 3], [0.0; 3]), |center| turned_over(cuboid([1.0; 3], center), |_| true));
    assert_close(weigh(&joined(whole.clone(), inverted([3.0, 0.0, 0.0])), "").0.mass, 9.0);
    assert_close(weigh(&joined(whole, inverted([0.0; 3])), "").0.mass, 7.0);
}

#[test]
fn a_post_with_a_small_open_end_is_solid_either_way_round() {
    let post = without_top(cuboid([0.1, 1.0, 0.1], [0.0; 3]));
    for mesh in [post.clone(), turned_over(post, |_| true)] {
        let (mass, said) = weigh(&mesh, "");
        assert_close(mass.mass, 0.01);
        assert!(said.contains("a.obj is open, but nearly closed"), "{said}");
    }
}

#[test]
fn an_open_box_is_a_sheet_unless_another_shell_covers_its_mouth() {
    let open = without_top(cuboid([1.0; 3], [0.0; 3]));
    let (mass, said) = weigh(&open, "");
    assert_near(mass.center, [0.0, -0.1, 0.0]);
    assert!(said.contains("taken as a sheet"), "{said}");
    assert_close(weigh(&joined(open, cuboid([2.0, 0.5, 2.0], [0.0, 0.75, 0.0])), "").0.mass, 3.0);
}

#[test]
fn a_cup_of_two_skins_with_no_rim_stays_open() {
    let inner = turned_over(without_top(cuboid([0.9; 3], [0.0, 0.05, 0.0])), |_| true);
    let (_, said) = weigh(&joined(without_top(cuboid([1.0; 3], [0.0; 3])), inner), "");
    assert!(said.contains("is open in 2 of its 2 shells: taken as a sheet"), "{said}");
}

#[test]
fn a_fixed_room_holds_a_ball_whether_it_faces_inward_or_has_a_hole() {
    let room = cuboid([1.0, 8.0, 1.0], [0.0, 4.0, 0.0]);
    let text = "[[body]]\nname = 'room'\nmesh = 'room.obj'\nfixed = true\n\
                [[body]]\nname = 'ball'\nsphere = 0.1\nposition = [0, 0.5, 0]";
    for mesh in [turned_over(room.clone(), |_| true), without_top(room)] {
        let shot = build(text, &[("room.obj", &obj(&mesh))]);
        let mut simulation = Simulation::new(&shot.scene);
        simulation.run_until(2.0, &AsWritten).unwrap();
        assert!((simulation.recording().state(1, 2.0).position.y - 0.1).abs() < 1e-3);
        assert_eq!(warnings(&shot), "");
    }
}

#[test]
fn a_flat_mesh_has_the_inertia_of_a_plate_even_as_its_hull() {
    for options in ["", "collider = 'hull'"] {
        let (mass, _) = weigh(&Mesh::rectangle(1.0, 2.0), options);
        assert_near(mass.inertia.diagonal() / mass.mass * 12.0, [4.0, 5.0, 1.0]);
    }
}

#[test]
fn any_soup_of_triangles_has_sound_inertia() {
    for seed in 0..200 {
        let random = |a: u64, b: u64, below: u64| manyworlds_physics::mix(seed * 1000 + a, b) % below;
        let vertices = (0..7)
            .map(|it| Vector3::from_fn(|axis, _| random(it, axis as u64, 1000) as f64 / 500.0))
            .collect();
        let corners = |it| {
            [0, 1 + random(it, 4, 3), 4 + random(it, 5, 3)].map(|step| ((random(it, 6, 7) + step) % 7) as u32)
        };
        weigh(&Mesh::bare(vertices, (0..2 + seed % 30).map(corners).collect()), "");
    }
}

#[test]
fn a_dense_prop_or_its_hull_weighs_as_the_real_mesh_and_rests_where_it_is_put() {
    // A pyramid, 1 high, on a polygon in an ellipse whose half axes are 1 and 0.5.
    let (sides, step) = (400, std::f64::consts::TAU / 400.0);
    let rim = (0..sides).map(|at| f64::from(at) * step).map(|it| Vector3::new(it.cos(), 0.0, 0.5 * it.sin()));
    let faces = |at| [[at, sides, (at + 1) % sides], [at, (at + 1) % sides, sides + 1]];
    let mesh = Mesh {
        vertices: rim.chain([Vector3::y(), Vector3::zeros()]).collect(),
        triangles: (0..sides).flat_map(faces).collect(),
        ..Mesh::default()
    };
    for options in ["", "collider = 'hull'"] {
        let floor = "[[body]]\nname = 'floor'\nplane = true";
        let text = format!("[[body]]\nname = 'a'\nmesh = 'a.obj'\ndensity = 1\n{options}\n{floor}");
        let shot = build(&text, &[("a.obj", &obj(&mesh))]);
        let [StandIn::Simplified { triangles, error }] = shot.bodies[0].stand_ins[..] else {
            panic!("{:?}", shot.bodies[0].stand_ins)
        };
        assert!(triangles < 200 && error <= 1e-3 * 6f64.sqrt(), "{triangles} within {error}");
        assert_close(shot.scene.blueprint().bodies[0].mass.mass, 400.0 * 0.5 * step.sin() / 2.0 / 3.0);
        assert_eq!(warnings(&shot), "");
        let mut simulation = Simulation::new(&shot.scene);
        simulation.run_until(1.0, &AsWritten).unwrap();
        let moved = simulation.recording().state(0, 1.0).position.norm();
        assert!(moved < 2e-4, "{moved}");
    }
}

#[test]
fn a_round_mesh_collides_as_what_it_depicts_and_weighs_as_its_facets() {
    let shapes = [
        (Mesh::sphere(0.1), "sphere"),
        (Mesh::cylinder([0.1; 2], 0.3), "cylinder"),
        (Mesh::capsule([0.1, 0.05], 0.3), "surface of revolution"),
    ];
    for (mesh, name) in shapes {
        let shot = build("[[body]]\nname = 'a'\nmesh = 'a.obj'\ndensity = 1", &[("a.obj", &obj(&mesh))]);
        let stand_in = shot.bodies[0].stand_ins[0];
        assert_eq!(stand_in.kind(), name);
        assert!(0.0 < stand_in.error() && stand_in.error() < 1e-3, "{stand_in}");
        assert_close(shot.scene.blueprint().bodies[0].mass.mass, mesh.measure().volume.unwrap());
    }
}

#[test]
fn a_mesh_with_no_area_is_refused() {
    let error =
        try_build("[[body]]\nname = 'a'\nmesh = 'a.obj'", &[("a.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3")]);
    assert!(error.unwrap_err().message.contains("no triangle has any area"));
}

#[test]
fn units_and_z_up_are_converted_and_a_suspect_size_is_warned_of() {
    let mug = cuboid([80.0, 80.0, 120.0], [0.0, 10.0, 60.0]);
    assert!(weigh(&mug, "").1.contains("`units = \"mm\"` makes it 0.120 m"));
    let (mass, said) = weigh(&mug, "units = 'MM'\nup = 'Z'\nscale = [1, 2, 1]");
    assert_near(mass.center, [0.0, 0.12, -0.01]);
    assert_eq!(said, "");
}
