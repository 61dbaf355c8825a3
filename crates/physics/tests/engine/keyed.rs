//! Bodies that follow keyframes.

use manyworlds_physics::*;
use nalgebra::{UnitQuaternion, Vector3};

use crate::build::*;

/// Each key is a time, a position and a rotation vector.
fn keyed(
    body: Body,
    keys: impl IntoIterator<Item = (f64, Vector3<f64>, Vector3<f64>)>,
    release: Option<f64>,
) -> Body {
    let keyframe = |(time, position, turn)| Keyframe { time, position, rotation: UnitQuaternion::new(turn) };
    Body { role: Role::Animated { keyframes: keys.into_iter().map(keyframe).collect(), release }, ..body }
}

#[test]
fn turntable_wakes_and_carries_a_box_that_had_fallen_asleep() {
    let eased = (0..=48)
        .map(|i| f64::from(i) / 48.0)
        .map(|s| (1.0 + 2.0 * s, v(0.0, -0.05, 0.0), v(0.0, 1.5 * s * s * (3.0 - 2.0 * s), 0.0)));
    let world = play(
        under_gravity([
            keyed(cylinder("table", 0.5, 0.1), eased, None),
            cuboid("b", [0.05; 3]).at(v(0.2, 0.025, 0.0)),
        ]),
        4.0,
    );
    assert_eq!(world.at(1, 0.9).velocity, Vector3::zeros());
    assert_near(
        (world.end(1).position - v(0.2 * 1.5_f64.cos(), 0.025, -0.2 * 1.5_f64.sin())).norm(),
        0.0,
        1e-3,
    );
    assert!(world.is_asleep(1));
}

#[test]
fn bat_sends_a_still_ball_off_at_its_own_speed_times_one_plus_the_bounce() {
    let keys = [(0.0, v(-5.0, 0.0, 0.0), Vector3::zeros()), (0.2, v(1.0, 0.0, 0.0), Vector3::zeros())];
    let world = play(weightless([keyed(cuboid("bat", [0.01, 1.0, 1.0]), keys, None), ball("b", 0.03)]), 0.5);
    assert_near(world.end(1).velocity.x, 30.0 * 1.3, 1e-9);
    assert_eq!(world.end(0).position, v(1.0, 0.0, 0.0));
}

#[test]
fn box_falls_freely_when_its_shelf_is_snatched_from_under_it() {
    let keys = [(1.0, v(0.0, -0.05, 0.0), Vector3::zeros()), (1.1, v(0.0, -10.0, 0.0), Vector3::zeros())];
    let world = play(
        under_gravity([
            keyed(cuboid("shelf", [1.0, 0.1, 1.0]), keys, None),
            cuboid("b", [0.1; 3]).at(v(0.0, 0.05, 0.0)),
        ]),
        1.5,
    );
    assert_near(world.end(1).position.y, 0.05 - G / 8.0, 1e-4);
}

#[test]
fn released_body_goes_on_with_the_twist_that_its_centre_of_mass_had() {
    let keys = [0.0, 1.0].map(|time| (time, v(3.0 * time, 5.0, 0.0), v(0.0, 0.0, 2.0 * time)));
    let body = keyed(compound("b", &[([0.1; 3], [0.5, 0.0, 0.0])]), keys, Some(1.0));
    let world = play(under_gravity([body]), 1.5);
    let arm = 0.5 * v(2.0_f64.cos(), 2.0_f64.sin(), 0.0);
    let velocity = v(3.0, 0.0, 0.0) + v(0.0, 0.0, 2.0).cross(&arm);
    assert_near(
        (world.center(0, 1.5) - (v(3.0, 5.0 - G / 8.0, 0.0) + arm + 0.5 * velocity)).norm(),
        0.0,
        1e-12,
    );
    assert_near((world.end(0).spin - v(0.0, 0.0, 2.0)).norm(), 0.0, 1e-12);
}

#[test]
fn body_hung_from_a_keyed_one_goes_with_it() {
    let keys = [(0.5, Vector3::zeros(), Vector3::zeros()), (1.5, v(0.0, 1.0, 0.0), Vector3::zeros())];
    let mut blueprint =
        under_gravity([keyed(ball("hook", 0.01), keys, None), ball("load", 0.1).at(v(0.0, -0.5, 0.0))]);
    blueprint.joints.push(Joint::new(JointKind::Ball, 1, Some(0), Vector3::zeros(), Vector3::y()));
    let world = play(blueprint, 2.0);
    world
        .times(40)
        .for_each(|time| assert_near(world.at(1, time).position.y, (time - 0.5).clamp(0.0, 1.0) - 0.5, 1e-6));
}
