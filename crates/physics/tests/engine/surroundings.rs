//! Keyed gravity and wind, and fields.

use manyworlds_physics::*;
use nalgebra::Vector3;

use crate::build::*;

fn in_field(body: Body, flow: Flow, falloff: f64, reach: [f64; 2]) -> Blueprint {
    let kind = ForceKind::Field(Field { center: STILL, flow, falloff, reach });
    let forces =
        vec![Force { name: "field".into(), id: "field".into(), body: 0, during: [0.0, f64::INFINITY], kind }];
    Blueprint { forces, ..weightless([body.weighing(2.0)]) }
}

#[test]
fn body_falls_by_the_integral_of_keyed_gravity() {
    let gravity_keys = vec![(0.5, STILL), (0.8, v(0.0, -G, 0.0))];
    let world = play(Blueprint { gravity_keys, ..under_gravity([ball("b", 0.1)]) }, 1.8);
    assert_eq!(world.at(0, 0.5).position, STILL);
    assert_near(world.end(0).velocity.y, -G * 1.15, 1e-9);
    assert_near(world.end(0).position.y, -G * (0.3 * 0.3 / 6.0 + 0.15 + 0.5), 1e-4);
}

#[test]
fn sleeping_box_lifts_off_when_gravity_has_slowly_turned_over() {
    let gravity_keys = vec![(1.0, v(0.0, -G, 0.0)), (3.0, v(0.0, G, 0.0))];
    let bodies = [floor(), cuboid("b", [0.1; 3]).at(v(0.0, 0.05, 0.0))];
    let world = play(Blueprint { gravity_keys, ..under_gravity(bodies) }, 3.0);
    assert!(world.simulation.recording().segments(1).iter().any(|it| it.is_still() && it.start() > 0.0));
    assert_near(world.end(1).position.y, 0.05 + G / 6.0, 2e-3);
}

#[test]
fn gust_wakes_a_sleeping_box_and_drives_it_to_where_drag_balances_friction() {
    let slab = cuboid("b", [0.3, 0.02, 0.3]).at(v(0.0, 0.01, 0.0)).weighing(0.1);
    let slab = Body { material: Material { drag: 0.1, ..slab.material }, ..slab };
    let wind_keys = vec![(1.0, STILL), (1.5, v(6.0, 0.0, 0.0))];
    let world =
        play(Blueprint { wind_keys, ..under_gravity([floor(), slab].map(|it| it.made_of(0.4, 0.0))) }, 4.0);
    assert_near(world.at(1, 1.1).position.x, 0.0, 1e-5);
    assert_near(world.end(1).velocity.x, 6.0 - (0.4 * G).sqrt(), 0.02);
}

#[test]
fn radial_field_does_the_work_of_its_falloff_and_none_beyond_its_reach() {
    let world = play(in_field(ball("b", 0.02).at(v(0.3, 0.4, 0.0)), Flow::Radial(8.0), 2.0, [1.0, 4.0]), 3.0);
    let work = 8.0 * (0.5 + 1.0 - 1.0 / 4.0);
    assert_near((world.end(0).velocity - v(0.6, 0.8, 0.0) * f64::sqrt(work)).norm(), 0.0, 2e-3);
}

#[test]
fn vortex_draws_a_body_in_like_a_spring_and_drives_it_anticlockwise() {
    let vortex = |around, inward| {
        let flow = Flow::Vortex { axis: Vector3::y(), around, inward };
        play(in_field(ball("b", 0.05).at(v(1.0, 3.0, 0.0)), flow, 0.0, [0.0, f64::INFINITY]), 1.0)
            .end(0)
            .position
    };
    assert_near((vortex(0.0, 8.0) - v(2.0_f64.cos(), 3.0, 0.0)).norm(), 0.0, 1e-4);
    // With w = x − iz, w″ = 2i · w, so w = cosh((1 + i) t).
    let turned = v(1.0_f64.cosh() * 1.0_f64.cos(), 3.0, -1.0_f64.sinh() * 1.0_f64.sin());
    assert_near((vortex(4.0, 0.0) - turned).norm(), 0.0, 1e-4);
}
