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

/// It goes along X at 3 m/s, and is let go between 0.3 and 0.7 s.
fn thrown() -> Body {
    let keys = [0.0, 0.4, 1.0].map(|time| (time, v(3.0 * time, 5.0, 0.0), Vector3::zeros()));
    Body { vary: Vary { release: 0.2, ..Vary::default() }, ..keyed(ball("b", 0.1), keys, Some(0.5)) }
}

#[test]
fn body_falls_from_the_release_that_its_world_draws_and_is_keyed_until_then() {
    for share in [-1.0, -0.5, 0.0, 0.3, 1.0] {
        let (world, release) =
            (play_with(under_gravity([thrown()]), 1.0, &|_: &Draw| share), 0.5 + 0.2 * share);
        for time in world.times(50) {
            let fallen = 0.5 * G * f64::max(time - release, 0.0).powi(2);
            assert_near((world.at(0, time).position - v(3.0 * time, 5.0 - fallen, 0.0)).norm(), 0.0, 1e-12);
        }
    }
}

#[test]
fn later_release_leaves_a_body_higher_by_its_falling_speed() {
    let scene = std::sync::Arc::new(Scene::new(under_gravity([thrown()])));
    let found = Simulation::new(&scene)
        .differentiate(&AsWritten, &[scene.varied()[0].parameter], &[(0, 1.0)])
        .unwrap();
    assert_near((found[0].columns[0].fixed_rows::<3>(0) - v(0.0, G * 0.5, 0.0)).norm(), 0.0, 1e-9);
}

#[test]
fn joined_bodies_are_released_together_with_their_leaders_offsets() {
    let link = |name, x| keyed(ball(name, 0.1), [(0.0, v(x, 0.0, 0.0), Vector3::zeros())], Some(0.5));
    let vary = Vary { velocity: v(0.0, 0.0, 1.0), spin: v(0.0, 0.0, 2.0), release: 0.1, ..Vary::default() };
    let mut blueprint =
        weightless([Body { vary, ..link("a", 0.0) }, Body { leader: Some(0), ..link("b", 1.0) }]);
    blueprint.joints.push(Joint::new(JointKind::Ball, 1, Some(0), v(0.5, 0.0, 0.0), Vector3::x()));
    let world = play_with(blueprint, 0.7, &|_: &Draw| 1.0);
    assert_eq!(world.at(1, 0.599).velocity, Vector3::zeros());
    assert_near((world.at(0, 0.6 + 1e-9).velocity - v(0.0, 0.0, 1.0)).norm(), 0.0, 1e-6);
    assert_near((world.at(1, 0.6 + 1e-9).velocity - v(0.0, 2.0, 1.0)).norm(), 0.0, 1e-6);
}

#[test]
fn unborn_body_waits_and_is_passed_through() {
    let late = Body { born: 1.0, ..ball("late", 0.1).at(v(0.0, 1.0, 0.0)) };
    let early = Body { velocity: v(2.0, 0.0, 0.0), ..ball("early", 0.1).at(v(-1.0, 1.0 + G / 8.0, 0.0)) };
    let world = play(under_gravity([late, early]), 1.5);
    assert_eq!(world.at(0, 1.0).position, v(0.0, 1.0, 0.0));
    assert_near(world.end(0).position.y, 1.0 - G / 8.0, 1e-12);
    assert_eq!(world.end(1).velocity.x, 2.0);
}

#[test]
fn sleeping_box_drops_through_the_shelf_that_it_ignores_and_lands_on_the_next() {
    let shelf = |name, y| Body { role: Role::Fixed, ..cuboid(name, [1.0, 0.02, 1.0]).at(v(0.0, y, 0.0)) };
    let ignores = [(0, [1.0, 3.0]), (1, [0.0, 1.3])].map(|(other, during)| Ignore { other, during }).into();
    let dropped = Body { ignores, ..cuboid("b", [0.1; 3]).at(v(0.0, 1.06, 0.0)) };
    let world = play(under_gravity([shelf("upper", 1.0), shelf("lower", 0.0), dropped]), 3.0);
    assert_near(world.at(2, 1.0).position.y, 1.06, 1e-4);
    assert_near(world.at(2, 1.4).position.y, 1.06 - 0.08 * G, 1e-4);
    assert_near(world.end(2).position.y, 0.06, 1e-4);
}
