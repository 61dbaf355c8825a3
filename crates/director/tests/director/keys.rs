//! Keys whose answers are known in closed form.

use std::sync::Arc;

use manyworlds_shot::Shot;
use nalgebra::{UnitQuaternion, Vector3};

use crate::{G, assert_near, shot, solved, state};

/// A ball at the origin, with nothing to hit.
fn ball(fields: &str, rest: &str) -> Arc<Shot> {
    shot(&format!("duration = 2\n{rest}\n[[body]]\nname = 'ball'\nsphere = 0.1\n{fields}"))
}

#[test]
fn position_key_gives_the_ballistic_launch() {
    let shot = ball(
        "vary = { velocity = 9 }",
        "key = [{ body = 'ball', time = 1, position = [3, 1, -2], tolerance = 1e-7 }]",
    );
    assert_near(state(&shot, &solved(&shot), "ball", 0.0).velocity, [3.0, 1.0 + G / 2.0, -2.0], 1e-6);
}

#[test]
fn axes_that_a_key_leaves_out_stay_as_written() {
    let shot = ball(
        "velocity = [0, 1, 2]\nvary = { velocity = 5 }",
        "key = [{ body = 'ball', time = 2, position = { x = 4 } }]",
    );
    assert_near(state(&shot, &solved(&shot), "ball", 0.0).velocity, [2.0, 1.0, 2.0], 1e-3);
}

/// Least squares in shares: x₀/2 and v/1 are in the ratio of their effects, 2 to 1.
#[test]
fn a_change_is_shared_out_by_the_limits() {
    let shot = ball(
        "vary = { position = 2, velocity = 1 }",
        "key = [{ body = 'ball', time = 1, position = { x = 0.01 }, tolerance = 1e-6 }]",
    );
    let start = state(&shot, &solved(&shot), "ball", 0.0);
    assert!((start.position.x - 0.008).abs() < 1e-5 && (start.velocity.x - 0.002).abs() < 1e-5, "{start:?}");
}

#[test]
fn velocity_and_spin_keys_are_met() {
    let shot = ball(
        "vary = { velocity = 12, spin = 200 }",
        "key = [{ body = 'ball', time = 1, velocity = [1, 0, 0], spin = [0, 90, -30] }]",
    );
    let start = state(&shot, &solved(&shot), "ball", 0.0);
    assert_near(start.velocity, [1.0, G, 0.0], 1e-3);
    assert_near(start.spin.map(f64::to_degrees), [0.0, 90.0, -30.0], 1.0);
}

#[test]
fn rotation_key_turns_a_tumbling_box_by_a_large_angle() {
    let shot = shot(
        "duration = 1
        body = [{ name = 'box', box = [0.1, 0.2, 0.3], spin = [40, 200, 10], vary = { spin = 300 } }]
        key = [{ body = 'box', time = 1, rotation = [100, -50, 160], angle = 0.01 }]",
    );
    let [x, y, z] = [100.0, -50.0, 160.0].map(f64::to_radians);
    let found = state(&shot, &solved(&shot), "box", 1.0).rotation;
    assert!(found.angle_to(&UnitQuaternion::from_euler_angles(x, y, z)).to_degrees() <= 0.0101);
}

/// Only the forward speed may vary, so the ball is at the key's height at one moment alone: after a second.
#[test]
fn a_free_time_settles_where_the_key_can_be_met() {
    let key = format!("key = [{{ body = 'ball', during = [0.5, 1.8], position = [3, {}, 0] }}]", -G / 2.0);
    let shot = ball("velocity = [2, 0, 0]\nvary = { velocity = [2, 0, 0] }", &key);
    let solution = solved(&shot);
    assert!((solution.goals[0].verdict.time - 1.0).abs() < 1e-3);
    assert_near(state(&shot, &solution, "ball", 0.0).velocity, [3.0, 0.0, 0.0], 2e-3);
}

#[test]
fn two_keys_on_one_body_fix_its_start_and_its_velocity() {
    let shot = ball(
        "vary = { position = 3, velocity = 3 }",
        "gravity = [0, 0, 0]
        key = [{ body = 'ball', time = 1, position = [1, 1, 0] }, { body = 'ball', time = 2, position = [3, 1, 1] }]",
    );
    assert_near(state(&shot, &solved(&shot), "ball", 0.0).position, [-1.0, 1.0, -1.0], 3e-3);
}

/// Equal balls part at right angles and share the momentum, so one key on the red says where the cue ball goes.
#[test]
fn a_body_with_nothing_to_vary_is_steered_through_another() {
    let shot = shot(
        "duration = 1
        gravity = [0, 0, 0]
        body = [
          { name = 'cue', sphere = 0.1, position = [-1, 0, 0], velocity = [3, 0, 1], bounce = 1, friction = 0, vary = { velocity = [1, 0, 1.5] } },
          { name = 'red', sphere = 0.1, bounce = 1, friction = 0 },
        ]
        key = [{ body = 'red', time = 1, position = [1.5, 0, 0.8] }]",
    );
    let solution = solved(&shot);
    let [cue, red] = ["cue", "red"].map(|body| state(&shot, &solution, body, 1.0));
    assert_near(red.position, [1.5, 0.0, 0.8], 1e-3);
    assert!(cue.velocity.dot(&red.velocity).abs() < 1e-6);
}

/// A block that starts at 2 m/s stops after v²/2μg.
#[test]
fn a_varied_material_is_steered() {
    let shot = shot(
        "duration = 2
        body = [
          { name = 'floor', plane = true, friction = 0.3 },
          { name = 'block', box = [0.2, 0.05, 0.2], position = [0, 0.025, 0], velocity = [2, 0, 0], friction = 0.3, vary = { friction = 0.25 } },
        ]
        key = [{ body = 'block', time = 'end', position = { x = 0.9 } }]",
    );
    let slowing = 2.0 - state(&shot, &solved(&shot), "block", 0.5).velocity.x;
    assert!((slowing / 0.5 - 4.0 / (2.0 * 0.9)).abs() < 0.03, "{slowing}");
}

/// 2 kg, pushed for a second and coasting for another, goes 1.5·F/m.
#[test]
fn a_varied_force_is_steered() {
    let shot = ball(
        "mass = 2",
        "gravity = [0, 0, 0]
        push = [{ name = 'gust', body = 'ball', force = [1, 0, 0], during = [0, 1], vary = 4 }]
        key = [{ body = 'ball', time = 2, position = [3, 0, -0.75] }]",
    );
    assert_near(state(&shot, &solved(&shot), "ball", 2.0).velocity, [2.0, 0.0, -0.5], 2e-3);
}

#[test]
fn a_throw_is_steered_from_its_release() {
    let shot = ball(
        "animation = [{ time = 0, position = [0, 1, 0] }, { time = 1, position = [1.7, 2, 0] }]
        release = 1
        vary = { velocity = 1 }",
        "key = [{ body = 'ball', time = 1.5, position = [2.7, 1.2, 0.2] }]",
    );
    let solution = solved(&shot);
    assert_eq!(state(&shot, &solution, "ball", 0.5).position, Vector3::new(0.85, 1.5, 0.0));
    assert_near(state(&shot, &solution, "ball", 1.5).velocity, [2.0, -1.6 - G / 4.0, 0.4], 3e-3);
}

/// The moment of a hit moves with u, and the key must move with it.
#[test]
fn a_hit_is_steered_to_a_small_spot() {
    let shot = shot(
        "duration = 1
        body = [
          { name = 'floor', plane = true },
          { name = 'ball', sphere = 0.1, position = [0, 1, 0], velocity = [2, 0, 0], vary = { velocity = 1 } },
        ]
        want = [{ body = 'ball', hits = 'floor', inside = { center = [1.1, 0.1, 0.2], radius = 0.0005 } }]",
    );
    let solution = solved(&shot);
    assert!(
        solution
            .motion
            .impacts()
            .unwrap()
            .iter()
            .any(|it| (it.point - Vector3::new(1.1, 0.0, 0.2)).norm() < 6e-4)
    );
}
