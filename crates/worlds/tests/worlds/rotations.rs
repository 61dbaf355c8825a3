//! Start rotations are drawn evenly among the orientations within their limits.

use std::f64::consts::PI;

use manyworlds_physics::Simulation;
use manyworlds_worlds::Recipe;
use nalgebra::{UnitQuaternion, Vector3};

use crate::shots::shot;

/// How each world's start is turned from the written one, with limits in degrees.
fn turns(limits: [f64; 3]) -> Vec<UnitQuaternion<f64>> {
    let body = "[[body]]\nname = 'b'\nbox = [1, 1, 1]\nrotation = [20, 70, -40]";
    let shot = shot(&format!("duration = 0.01\n{body}\nvary.rotation = {limits:?}"));
    let written = shot.scene.blueprint().bodies[0].pose.rotation;
    let turn = |number| {
        let mut world = Simulation::new(&shot.scene);
        world.run_until(0.01, &Recipe::sampled(0, number)).unwrap();
        world.recording().state(0, 0.005).rotation * written.inverse()
    };
    (0..10_000).map(turn).collect()
}

/// Kolmogorov and Smirnov's test that values are even from 0 to 1. The bound fails one fair sample in a thousand.
#[track_caller]
fn assert_even(values: impl Iterator<Item = f64>) {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    let count = values.len() as f64;
    let worst = values.iter().enumerate().map(|(at, it)| (it - at as f64 / count).abs()).fold(0.0, f64::max);
    assert!(worst < 1.95 / count.sqrt(), "{worst} among {count}");
}

#[test]
fn every_axis_points_anywhere_alike_under_limits_of_half_a_turn_or_more() {
    for limits in [[180.0; 3], [270.0, 180.0, 1e6]] {
        let turns = turns(limits);
        for axis in [Vector3::x(), Vector3::y(), Vector3::z()] {
            // A sphere's area is even in height.
            assert_even(turns.iter().map(|turn| ((turn * axis).y + 1.0) / 2.0));
        }
    }
}

#[test]
fn narrower_limits_are_kept_and_filled_with_the_haar_measure() {
    let limits = [150.0_f64, 120.0, 130.0];
    let turns = turns(limits);
    let most = Vector3::from(limits).map(f64::to_radians);
    assert!(turns.iter().all(|turn| turn.scaled_axis().abs() <= most));
    // The share of all orientations that are turned by less than θ is (θ − sin θ) / π.
    let below = |angle: f64| angle - angle.sin();
    assert_even(turns.iter().map(|turn| below(turn.angle()) / below(most.min())).filter(|&it| it < 1.0));
}

#[test]
fn limits_on_two_axes_tilt_the_third_evenly_and_one_turns_evenly() {
    assert_even(turns([180.0, 0.0, 180.0]).iter().map(|turn| ((turn * Vector3::y()).y + 1.0) / 2.0));
    for (limit, most) in [(90.0, PI / 2.0), (270.0, PI)] {
        assert_even(turns([0.0, limit, 0.0]).iter().map(|turn| (turn.scaled_axis().y / most + 1.0) / 2.0));
    }
}
