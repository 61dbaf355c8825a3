//! Shapes that are not convex.

use std::f64::consts::FRAC_PI_2;

use nalgebra::{UnitQuaternion, Vector3};

use crate::build::*;

#[test]
fn loose_cup_holds_any_shape_on_its_inner_floor() {
    let things = [
        (ball("b", 0.02), 0.02),
        (cuboid("b", [0.03; 3]), 0.015),
        (cylinder("b", 0.02, 0.01), 0.005),
        (ring("b", 0.02, 0.005), 0.005),
    ];
    for (thing, height) in things {
        let world = play(
            under_gravity([
                floor(),
                cup("cup", 0.05, 0.1, 0.004),
                thing.at(v(0.012, 0.2, 0.003)).turned(v(0.1, 0.0, 0.1)),
            ]),
            2.0,
        );
        assert_near(world.center(2, 2.0).y, 0.004 + height, 2e-4);
    }
}

#[test]
fn linked_rings_hang_from_each_other() {
    let pitch = 2.0 * (0.1 - 0.02);
    let link = |i: u32| {
        let turn = UnitQuaternion::new(v(0.0, FRAC_PI_2 * f64::from(i % 2), 0.0))
            * UnitQuaternion::new(v(FRAC_PI_2, 0.0, 0.0));
        ring(&format!("r{i}"), 0.1, 0.02)
            .at(v(0.0, -f64::from(i) * (pitch - 0.01), 0.0))
            .turned(turn.scaled_axis())
    };
    let world = play(
        under_gravity([
            link(0).fixed(),
            link(1),
            link(2),
            link(3).moving(v(0.5, 0.0, 0.3), Vector3::zeros()),
        ]),
        3.0,
    );
    assert!(world.times(60).all(|time| world.overlap(time) < 1e-3));
    assert_near(world.end(3).position.norm() / (3.0 * pitch), 1.0, 0.04);
}

#[test]
fn small_cube_rests_on_a_desk_of_two_triangles() {
    let cube = cuboid("cube", [0.01; 3]).at(v(0.001, 0.2, 0.0)).turned(v(0.3, 0.5, 0.7));
    let world = play(under_gravity([terrain(2.0, 1, |_, _| 0.0), cube]), 2.0);
    assert_near(world.end(1).position.y, 0.005, 1e-5);
    assert!(world.is_asleep(1));
}

#[test]
fn ball_rolls_across_a_flat_mesh_as_across_a_plane() {
    let rolling = ball("b", 0.05).at(v(-2.0, 0.05, -1.0)).moving(v(2.0, 0.0, 1.0), v(20.0, 0.0, -40.0));
    let world = play(under_gravity([terrain(5.0, 60, |_, _| 0.0), rolling]), 2.0);
    assert_near((world.end(1).position - v(2.0, 0.05, 1.0)).norm(), 0.0, 1e-3);
}

#[test]
fn open_bowl_of_one_sheet_holds_a_sheet_that_is_dropped_into_it() {
    let corners = vec![v(-0.05, 0.0, -0.05), v(0.05, 0.0, -0.05), v(0.05, 0.0, 0.05), v(-0.05, 0.0, 0.05)];
    let card = mesh("card", corners, vec![[0, 1, 2], [0, 2, 3]], false)
        .at(v(0.1, 0.5, 0.05))
        .turned(v(0.5, 0.2, 0.3));
    let world = play(under_gravity([terrain(1.0, 12, |x, z| x * x + z * z), card]), 3.0);
    let end = world.end(1).position;
    assert!((0.0..0.02).contains(&(end.y - end.x * end.x - end.z * end.z)), "{end}");
    assert!(world.is_asleep(1));
}

#[test]
fn heap_of_rings_and_cups_comes_to_rest_without_overlap() {
    let prop =
        |i: u32| {
            let prop = if i.is_multiple_of(2) {
                ring(&format!("p{i}"), 0.06, 0.015)
            } else {
                cup(&format!("p{i}"), 0.04, 0.05, 0.008)
            };
            prop.at(v(0.02 * f64::from(i % 3), 0.1 + 0.16 * f64::from(i), 0.015 * f64::from(i % 4)))
                .turned(v(0.3 * f64::from(i), 1.0, 0.2))
        };
    let walls = [
        ([0.05, 2.0, 0.4], [0.15, 1.0, 0.0]),
        ([0.05, 2.0, 0.4], [-0.13, 1.0, 0.0]),
        ([0.4, 2.0, 0.05], [0.0, 1.0, 0.15]),
        ([0.4, 2.0, 0.05], [0.0, 1.0, -0.13]),
    ];
    let world = play(
        under_gravity(Vec::from_iter(
            [floor(), compound("bin", &walls).fixed()].into_iter().chain((0..10).map(prop)),
        )),
        4.0,
    );
    assert_near(world.overlap(4.0), 0.0, 2e-4);
    assert!(world.loose().all(|body| world.is_asleep(body)));
}

#[test]
fn mug_that_lands_on_its_many_sided_base_stops_rattling() {
    let (vertices, triangles) = lathed(&[(0.001, 0.0), (0.04, 0.0), (0.04, 0.1), (0.001, 0.1)], 48);
    let mug = mesh("mug", vertices, triangles, true)
        .at(v(0.0, 0.03, 0.0))
        .turned(v(0.1, 0.0, 0.05))
        .varying(0.2, 1.5);
    for seed in 0..12 {
        assert!(
            play_with(under_gravity([floor(), mug.clone()]), 4.0, &drawn(seed)).is_asleep(1),
            "seed {seed}"
        );
    }
}
