//! Generic joints, ropes, and joints that hold for a time.

use manyworlds_physics::*;
use nalgebra::{Isometry3, UnitQuaternion, Vector3};

use crate::build::*;
use Coordinate::*;

const FOR_EVER: f64 = f64::INFINITY;

fn limited(coordinate: Coordinate, limits: [f64; 2]) -> Freedom {
    Freedom { limits: Some(limits), ..Freedom::new(coordinate) }
}

fn locked(coordinate: Coordinate) -> Freedom {
    limited(coordinate, [0.0; 2])
}

fn sprung(coordinate: Coordinate, spring: JointSpring) -> Freedom {
    Freedom { spring: Some(spring), ..Freedom::new(coordinate) }
}

/// At the origin, with the world's axes.
fn generic(freedoms: impl Into<Vec<Freedom>>) -> Joint {
    let joint = Joint::new(JointKind::Generic, 0, None, STILL, Vector3::x());
    Joint { side: Vector3::y(), freedoms: freedoms.into(), ..joint }
}

/// From the origin to the body's own.
fn rope(length: f64) -> Joint {
    Joint {
        frames: Some([Isometry3::identity(); 2]),
        ..generic([limited(Distance([true; 3]), [0.0, length])])
    }
}

fn play_joined(blueprint: Blueprint, joint: Joint, duration: f64) -> Played {
    play(Blueprint { joints: vec![joint], ..blueprint }, duration)
}

#[test]
fn slack_rope_lets_a_ball_fall_and_then_leaves_it_only_its_speed_across() {
    let world = play_joined(under_gravity([ball("bob", 0.1).at(v(0.6, 0.0, 0.0))]), rope(1.0), 3.0);
    assert_near(world.at(0, 0.4).position.y, -0.5 * G * 0.16, 1e-9);
    // It is caught 0.8 m down, with 0.36 of its energy left to rise by.
    let later = world.times(600).filter(|&time| time > 0.6).map(|time| world.at(0, time).position);
    assert_near(later.clone().map(|at| at.y).fold(-1.0, f64::max), -0.8 + 0.36 * 0.8, 2e-3);
    later.for_each(|at| assert_near(at.norm(), 1.0, 2e-4));
}

#[test]
fn string_of_beads_hangs_at_its_length_and_gains_no_energy() {
    let bead = |i: usize| ball(&format!("bead{i}"), 0.02).at(v(0.08, -0.06, 0.0) * (i + 1) as f64);
    let mut blueprint = under_gravity(Vec::from_iter((0..5).map(bead)));
    blueprint.joints.extend((0..5).map(|body| Joint { body, base: body.checked_sub(1), ..rope(0.1) }));
    let world = play(blueprint, 2.0);
    assert_near(world.energy_gain(200) * world.energy(0.0).abs(), 0.0, 1e-3);
    assert_near(
        world.times(400).map(|time| world.at(4, time).position.norm()).fold(0.0, f64::max),
        0.5,
        5e-4,
    );
}

#[test]
fn piston_falls_along_its_axis_and_spins_about_it_whichever_axis_that_is() {
    for axis in 0..3 {
        let (along, off) = (Vector3::ith(axis, 1.0), Vector3::ith((axis + 1) % 3, 1.0));
        let joint = generic([locked(Distance([0, 1, 2].map(|it| it != axis))), locked(Tilt(axis))]);
        let body = cuboid("b", [0.2; 3]).moving(v(0.3, 0.3, 0.3), along * 7.0 + off * 2.0);
        let world = play_joined(Blueprint { gravity: v(-1.0, -1.0, -1.0), ..weightless([body]) }, joint, 1.0);
        assert_near((world.end(0).position + along * 0.2).norm(), 0.0, 1e-6);
        assert_near(world.end(0).rotation.angle_to(&UnitQuaternion::new(along * 7.0)), 0.0, 1e-4);
    }
}

#[test]
fn lopsided_limits_bound_euler_angles_about_x_then_y_then_z() {
    let ranges = [[-0.2, 0.9], [-0.7, 0.1], [-0.3, 0.6]];
    for side in 0..2 {
        let motor = Some(Motor { speed: [-2.0, 2.0][side], strength: 0.5 });
        let joint = generic([0, 1, 2].map(|axis| Freedom { motor, ..limited(Turn(axis), ranges[axis]) }));
        let world = play_joined(weightless([cuboid("b", [0.2, 0.1, 0.15])]), joint, 1.0);
        let [x, y, z] = ranges.map(|range| range[side]);
        assert_near(world.end(0).rotation.angle_to(&UnitQuaternion::from_euler_angles(x, y, z)), 0.0, 5e-3);
    }
}

#[test]
fn wheel_that_spins_about_any_axis_is_steered_to_its_limit() {
    for (spin, steer) in [(0, 1), (0, 2), (1, 2)] {
        let driven = |freedom| Freedom { motor: Some(Motor { speed: 6.0, strength: 50.0 }), ..freedom };
        let joint = generic([
            locked(Turn(3 - spin - steer)),
            driven(limited(Turn(steer), [-0.1, 0.5])),
            driven(Freedom::new(Turn(spin))),
        ]);
        let world = play_joined(weightless([ball("wheel", 0.1)]), joint, 2.0);
        let axle = UnitQuaternion::new(Vector3::ith(steer, 0.5)) * Vector3::ith(spin, 1.0);
        assert_near((world.end(0).rotation * Vector3::ith(spin, 1.0) - axle).norm(), 0.0, 5e-3);
        assert_near((world.end(0).spin - axle * 6.0).norm(), 0.0, 0.05);
    }
}

#[test]
fn cone_and_whole_angle_are_reached_and_not_passed() {
    let tilt: fn(UnitQuaternion<f64>) -> f64 = |turn| (turn * Vector3::z()).angle(&Vector3::z());
    for (coordinate, angle) in [(Tilt(2), tilt), (Angle, |turn| turn.angle())] {
        let body = cuboid("b", [0.2, 0.1, 0.15]).moving(STILL, v(3.0, -2.0, 4.0));
        let world = play_joined(weightless([body]), generic([limited(coordinate, [0.0, 0.5])]), 1.0);
        assert_near(
            world.times(300).map(|time| angle(world.at(0, time).rotation)).fold(0.0, f64::max),
            0.5,
            5e-3,
        );
    }
}

#[test]
fn spring_sags_by_the_weight_over_its_stiffness_unless_it_lacks_the_strength() {
    let sag = |spring| {
        let body = ball("b", 0.1).weighing(2.0);
        -play_joined(under_gravity([body]), generic([sprung(Travel(1), spring)]), 2.0).end(0).position.y
    };
    let spring = JointSpring::new(200.0, 40.0, 0.0);
    assert_near(sag(spring), 2.0 * G / 200.0, 1e-3);
    assert_near(sag(JointSpring { per_mass: true, ..spring }), G / 200.0, 1e-3);
    assert_near(sag(JointSpring { strength: G, damping: 1e4, ..spring }), G, 1e-6);
}

#[test]
fn damper_brings_a_body_to_its_speed_exponentially_and_a_strong_one_does_not_overshoot() {
    for damping in [4.0, 1e6] {
        let spring = JointSpring { speed: 3.0, ..JointSpring::new(0.0, damping, 0.0) };
        let world = play_joined(
            weightless([ball("b", 0.1).weighing(2.0)]),
            generic([sprung(Travel(0), spring)]),
            1.0,
        );
        for time in world.times(20).filter(|&time| time > 0.0) {
            assert_near(world.at(0, time).velocity.x, 3.0 * (1.0 - (-damping * time / 2.0).exp()), 1e-3);
        }
    }
}

#[test]
fn soft_limit_stores_the_energy_of_a_fall_and_never_adds_to_it() {
    for stiffness in [100.0, 1e3, 1e4, 1e6, 1e9] {
        let softness = Some(Softness { stiffness, damping: 0.0 });
        let joint = generic([Freedom { softness, ..limited(Travel(1), [-0.5, FOR_EVER]) }]);
        let world = play_joined(under_gravity([ball("b", 0.1).weighing(1.0)]), joint, 3.0);
        let heights = world.times(1500).map(|time| world.at(0, time).position.y);
        assert_near(heights.clone().fold(0.0, f64::max), 0.0, 0.02);
        // ½ k x² = g (0.5 + x)
        let stretch = (G + (G * G + stiffness * G).sqrt()) / stiffness;
        assert_near(heights.fold(0.0, f64::min), -0.5 - stretch, 0.012);
    }
}

#[test]
fn sleeping_body_falls_when_its_joint_ends_and_lands_on_what_it_was_joined_to() {
    let joint = Joint { base: Some(1), during: vec![[0.0, 1.0]], kind: JointKind::Fixed, ..generic([]) };
    let world = play_joined(under_gravity([cuboid("b", [0.2; 3]).at(v(0.0, 1.0, 0.0)), floor()]), joint, 3.0);
    assert_near(world.at(0, 1.3).position.y, 1.0 - 0.5 * G * 0.09, 1e-6);
    assert_near(world.end(0).position.y, 0.1, 1e-3);
    assert!(world.is_asleep(0));
}

#[test]
fn joint_that_begins_late_stops_its_body_and_brings_it_back() {
    let joint = Joint { during: vec![[0.5, FOR_EVER]], kind: JointKind::Fixed, ..generic([]) };
    let world = play_joined(under_gravity([cuboid("b", [0.2; 3])]), joint, 1.0);
    assert_near(world.at(0, 0.5).position.y, -0.125 * G, 1e-9);
    assert_near(world.end(0).position.norm() + world.end(0).velocity.norm(), 0.0, 1e-4);
}

#[test]
fn joined_bodies_collide_if_they_are_told_to() {
    for (collide, height) in [(true, 0.1), (false, -0.5)] {
        let joint = Joint { base: Some(1), collide, ..generic([limited(Travel(1), [-1.0, 0.0])]) };
        let world =
            play_joined(under_gravity([cuboid("b", [0.2; 3]).at(v(0.0, 0.5, 0.0)), floor()]), joint, 2.0);
        assert_near(world.end(0).position.y, height, 1e-3);
    }
}

#[test]
fn motor_on_a_locked_coordinate_moves_nothing() {
    let motor = Some(Motor { speed: 1.0, strength: FOR_EVER });
    let joint =
        generic([locked(Distance([true; 3])), locked(Angle), Freedom { motor, ..Freedom::new(Turn(1)) }]);
    let body = cuboid("b", [0.2, 0.1, 0.3]).at(v(0.3, 0.1, 0.2)).turned(v(0.3, 0.5, 0.7));
    let world = play_joined(under_gravity([body]), joint, 1.0);
    assert_near(world.end(0).rotation.angle_to(&world.at(0, 0.0).rotation), 0.0, 1e-6);
}
