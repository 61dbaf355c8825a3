//! Bodies that start deep inside each other part, and those in a cavity stay there.

use std::f64::consts::PI;

use manyworlds_physics::*;
use nalgebra::Vector3;

use crate::build::*;
use crate::sheets::{CARD, grounds, keyed_sheet};

/// A closed ball about Y, with a waist if it is a peanut. It has a pinhole from pole to pole.
fn globe(radius: f64, waist: f64) -> (Vec<Vector3<f64>>, Vec<[u32; 3]>) {
    let point = |i: u32| {
        let (sin, cos) = libm::sincos(PI * f64::from(i) / 12.0);
        (radius * (sin * (1.0 - waist * libm::pow(sin, 8.0))).max(1e-3), -radius * cos * (1.0 + 2.0 * waist))
    };
    lathed(&Vec::from_iter((0..=12).map(point)), 12)
}

pub fn closed(name: &str, radius: f64, waist: f64) -> Body {
    let (vertices, triangles) = globe(radius, waist);
    mesh(name, vertices, triangles, true)
}

/// A fixed closed mesh with walls 20 cm thick, round the space within a metre of the origin along each axis.
fn room() -> Body {
    let corner = |i: u32| Vector3::from_fn(|axis, _| if i >> axis & 1 == 1 { 1.0 } else { -1.0 });
    let faces = [[1, 3, 7, 5], [0, 4, 6, 2], [2, 6, 7, 3], [0, 1, 5, 4], [4, 5, 7, 6], [0, 2, 3, 1]];
    let outer = faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    let triangles = outer.flat_map(|[a, b, c]| [[a, b, c], [a + 8, c + 8, b + 8]]);
    let vertices = (0..16).map(|i| corner(i) * if i < 8 { 1.2 } else { 1.0 });
    mesh("room", vertices.collect(), triangles.collect(), true).fixed()
}

/// Neither holds the other's centre, nor are their surfaces in each other.
#[track_caller]
fn assert_parted(world: &Played, [a, b]: [usize; 2]) {
    let time = world.simulation.time();
    for [outer, inner] in [[a, b], [b, a]] {
        let center = world.center(inner, time) + v(0.003, 0.0, 0.003);
        assert!(!world.scene.encloses(outer, &world.end(outer).pose(), center));
    }
    assert_near(world.overlap(time), 0.0, 5e-4);
    assert_eq!(world.scene.penetration_depth((a, &world.end(a)), (b, &world.end(b))), None);
}

#[test]
fn closed_mesh_and_its_nudged_duplicate_part_without_being_thrown() {
    for (waist, shift) in [(0.0, 0.0), (0.0, 0.03), (0.0, 0.08), (0.0, 0.15), (0.4, 0.0), (0.4, 0.08)] {
        let lying = |name, x| closed(name, 0.1, waist).turned(v(0.5 * PI, 0.0, 0.0)).at(v(x, 0.1, 0.0));
        let world = play(under_gravity([floor(), lying("a", 0.0), lying("b", shift)]), 2.0);
        assert_parted(&world, [1, 2]);
        assert!(world.times(120).all(|time| world.loose().all(|body| world.center(body, time).y < 0.35)));
    }
}

#[test]
fn any_shape_that_is_born_wholly_inside_a_closed_mesh_comes_out_by_the_nearest_side() {
    for prop in [ball("b", 0.03), cuboid("b", [0.05; 3]), capsule("b", 0.02, 0.04), closed("b", 0.03, 0.0)] {
        let prop = Body { born: 0.2, ..prop.at(v(0.1, 0.0, 0.0)) };
        let world = play(weightless([closed("host", 0.2, 0.0).fixed(), prop]), 2.0);
        assert_parted(&world, [0, 1]);
        assert_near((world.end(1).position - v(0.23, 0.0, 0.0)).norm(), 0.0, 0.06);
    }
}

#[test]
fn body_comes_out_of_a_mesh_when_it_stops_ignoring_it() {
    let ignores = vec![Ignore { other: 0, during: [0.0, 0.5] }];
    let prop = Body { ignores, ..ball("b", 0.03).at(v(0.1, 0.0, 0.0)) };
    let world = play(weightless([closed("host", 0.2, 0.0).fixed(), prop]), 2.0);
    assert_eq!(world.at(1, 0.49).position, v(0.1, 0.0, 0.0));
    assert_parted(&world, [0, 1]);
}

#[test]
fn body_in_a_room_stays_there_even_if_it_starts_in_the_floor_or_a_wall() {
    for prop in [ball("b", 0.1), cuboid("b", [0.2; 3]), closed("b", 0.1, 0.0)] {
        for start in [v(0.3, 0.0, 0.0), v(0.3, -1.02, 0.0), v(1.02, -0.9, 0.0)] {
            let world = play(under_gravity([room(), prop.clone().at(start).made_of(0.5, 0.0)]), 2.0);
            let end = world.end(1).position;
            assert_near(end.y, -0.9, 0.005);
            assert_near(end.x, start.x.min(0.9), 0.05);
        }
    }
}

#[test]
fn box_that_starts_on_the_seam_of_two_parts_comes_out_of_both() {
    let bars = [-0.03, 0.03].map(|x| ([0.06, 0.2, 0.2], [x, 0.0, 0.0]));
    let world = play(weightless([compound("a", &bars), cuboid("b", [0.04; 3]).at(v(0.005, 0.0, 0.0))]), 2.0);
    assert_parted(&world, [0, 1]);
}

/// A closed mesh of a cube, which collides by its triangles.
fn cube_mesh(size: f64) -> Body {
    let (half, corner) = (0.5 * size, size * 0.5_f64.sqrt());
    let (vertices, triangles) = lathed(&[(1e-4, -half), (corner, -half), (corner, half), (1e-4, half)], 4);
    mesh("mesh", vertices, triangles, true).turned(v(0.0, 0.25 * PI, 0.0))
}

#[test]
fn prop_that_starts_in_a_fixed_block_leaves_sideways_and_stays_on_the_ground() {
    let props = [
        (cuboid("book", [0.3, 0.03, 0.2]), v(0.3, 0.015, 0.0), 0.15),
        (cuboid("card", CARD), v(0.21, 0.5 * CARD[1], 0.0), 0.5 * CARD[0]),
        (cylinder("coin", 0.012, 0.002), v(0.2, 0.001, 0.0), 0.012),
        (cuboid("box", [0.1; 3]), v(0.1, 0.05, 0.0), 0.05),
        (cube_mesh(0.1), v(0.1, 0.05, 0.0), 0.05),
    ];
    for ground in grounds().into_iter().chain([keyed_sheet()]) {
        for block in [cuboid("block", [0.4; 3]), cube_mesh(0.4)] {
            for (prop, start, half) in &props {
                let bodies =
                    [ground.clone(), block.clone().at(v(0.0, 0.2, 0.0)).fixed(), prop.clone().at(*start)];
                let world = play(under_gravity(bodies), 2.0);
                let (end, case) = (world.end(2).position, [&prop.name, &block.name, &ground.name]);
                assert!(
                    world.times(200).all(|time| world.at(2, time).position.y > 0.5 * start.y),
                    "{case:?}: {end}"
                );
                let beside = v(0.2 + half, start.y, 0.0);
                assert!((end - beside).norm() < 0.03 && end.x > beside.x - 1e-3, "{case:?}: {end}");
            }
        }
    }
}

#[test]
fn book_that_pokes_through_a_wall_of_one_sheet_comes_back_on_its_own_side() {
    let wall = terrain(1.0, 1, |_, _| 0.0).turned(v(0.0, 0.0, 0.5 * PI)).at(v(0.0, 0.5, 0.0));
    let book = cuboid("book", [0.3, 0.03, 0.2]).at(v(0.1, 0.015, 0.0));
    let world = play(under_gravity([terrain(4.0, 1, |_, _| 0.0), wall, book]), 2.0);
    assert_near((world.end(2).position - v(0.15, 0.015, 0.0)).norm(), 0.0, 0.005);
}

#[test]
fn box_with_no_way_out_stays_where_it_is() {
    let lid = cuboid("lid", [3.0, 0.5, 3.0]).at(v(0.0, -0.68, 0.0)).fixed();
    let world = play(under_gravity([room(), lid, cuboid("b", [0.1; 3]).at(v(0.0, -0.95, 0.0))]), 2.0);
    assert_near((world.end(2).position - v(0.0, -0.95, 0.0)).norm(), 0.0, 1e-3);
}
