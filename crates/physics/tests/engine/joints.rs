//! Joints, with their limits, friction, springs and motors.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use manyworlds_physics::*;
use nalgebra::{UnitQuaternion, Vector3};

use crate::build::*;

fn to_world(kind: JointKind, axis: Vector3<f64>) -> Joint {
    Joint::new(kind, 0, None, Vector3::zeros(), axis)
}

fn joined(blueprint: Blueprint, joint: Joint) -> Blueprint {
    Blueprint { joints: vec![joint], ..blueprint }
}

#[test]
fn pendulum_keeps_its_period_its_length_and_its_energy() {
    let (amplitude, radius) = (1.0_f64, 0.05);
    let start = v(amplitude.sin(), -amplitude.cos(), 0.0);
    // The elliptic integral, by the arithmetic-geometric mean.
    let mean = (0..6)
        .fold((1.0, (amplitude / 2.0).cos()), |(a, b): (f64, f64), _| ((a + b) / 2.0, (a * b).sqrt()))
        .0;
    let period = TAU * ((1.0 + 0.4 * radius * radius) / G).sqrt() / mean;
    let world = play(
        joined(under_gravity([ball("bob", radius).at(start)]), to_world(JointKind::Hinge, Vector3::z())),
        10.25 * period,
    );
    assert_near(world.end(0).position.x, 0.0, 0.01);
    assert_near(world.energy(10.25 * period) / world.energy(0.0), 1.0, 2e-3);
    world.times(500).for_each(|time| assert_near(world.at(0, time).position.norm(), 1.0, 5e-5));
}

#[test]
fn gyroscope_precesses_at_its_weights_torque_over_its_momentum() {
    let (arm, spin) = (0.1, 150.0);
    let wheel = cylinder("wheel", 0.1, 0.02).turned(v(0.0, 0.0, FRAC_PI_2));
    let rate = G * arm * wheel.mass.mass / (wheel.mass.inertia.m22 * spin);
    let wheel = wheel.at(v(arm, 0.0, 0.0)).moving(v(0.0, 0.0, -rate * arm), v(spin, rate, 0.0));
    let world = play(joined(under_gravity([wheel]), to_world(JointKind::Ball, Vector3::x())), 2.0);
    let turned = UnitQuaternion::new(Vector3::y() * (2.0 * rate));
    assert_near((world.end(0).position - turned * v(arm, 0.0, 0.0)).norm() / arm, 0.0, 0.03);
}

#[test]
fn friction_stops_a_roll_after_the_turn_that_its_energy_pays_for() {
    let roll = cylinder("roll", 0.06, 0.1).weighing(0.2).moving(STILL, v(0.0, 5.0, 0.0));
    let turn = roll.mass.inertia.m22 * 12.5 / 0.002;
    let world = play(
        joined(under_gravity([roll]), Joint { friction: 0.002, ..to_world(JointKind::Hinge, Vector3::y()) }),
        2.0,
    );
    assert_near(world.end(0).rotation.scaled_axis().y, turn, 1e-3);
    assert!(world.is_asleep(0));
}

#[test]
fn limb_reaches_its_elliptic_cone_and_its_twist_limits_and_goes_no_further() {
    let (cone, twist) = ([0.3, 0.7], [-0.3, 0.8]);
    for spin in [v(4.0, -9.0, 8.0), v(-7.0, 9.0, 1.0), v(0.5, 5.0, -9.0)] {
        let limb = cuboid("limb", [0.08, 0.4, 0.06])
            .at(v(0.0, -0.2, 0.0))
            .moving(spin.cross(&v(0.0, -0.2, 0.0)), spin);
        let joint = Joint {
            swing: Some(cone),
            twist: Some(twist),
            side: Vector3::x(),
            ..to_world(JointKind::Ball, -Vector3::y())
        };
        let world = play(joined(under_gravity([limb]), joint), 2.0);
        let (mut widest, mut furthest) = (0.0_f64, f64::NEG_INFINITY);
        for rotation in world.times(1000).map(|time| world.at(0, time).rotation) {
            let swing = UnitQuaternion::rotation_between(&Vector3::y(), &(rotation * Vector3::y())).unwrap();
            let twisted = -(swing.inverse() * rotation).scaled_axis().y;
            widest = widest.max((swing.scaled_axis().x / cone[0]).hypot(swing.scaled_axis().z / cone[1]));
            furthest = furthest.max((twisted - twist[1]).max(twist[0] - twisted));
        }
        assert_near(widest, 1.0, 0.02);
        assert_near(furthest, 0.0, 0.01);
        assert_near(world.energy_gain(400) * world.energy(0.0).abs(), 0.0, 0.01);
    }
}

#[test]
fn slider_falls_along_its_axis_alone_and_stops_at_the_end_of_its_travel() {
    let axis = v(0.6, -0.8, 0.0);
    let joint = Joint { travel: Some([-1.0, 1.5]), ..to_world(JointKind::Slider, axis) };
    let world = play(joined(under_gravity([cuboid("b", [0.2, 0.1, 0.3]).at(v(0.0, 0.0, 0.2))]), joint), 2.0);
    assert_near((world.at(0, 0.5).position - v(0.0, 0.0, 0.2) - axis * (0.8 * G / 8.0)).norm(), 0.0, 1e-6);
    assert_near(
        (world.end(0).position - v(0.0, 0.0, 0.2) - axis * 1.5).norm() + world.end(0).rotation.angle(),
        0.0,
        5e-4,
    );
}

#[test]
fn slider_that_falls_on_a_bouncing_limit_rises_by_the_square_of_its_restitution_and_comes_to_rest() {
    let joint = Joint { travel: Some([-1.0, 1.0]), bounce: 0.6, ..to_world(JointKind::Slider, Vector3::y()) };
    let world = play(joined(under_gravity([cuboid("b", [0.2, 0.1, 0.3])]), joint), 3.0);
    let fall = (2.0 / G).sqrt();
    assert_near(world.at(0, 1.6 * fall).position.y, 0.36 - 1.0, 2e-3);
    assert_near(world.end(0).position.y, -1.0, 1e-3);
    assert!(world.is_asleep(0));
}

#[test]
fn door_leaves_each_stop_with_its_restitutions_share_of_its_spin() {
    let mut door = cuboid("door", [0.8, 2.0, 0.04]).at(v(0.4, 0.0, 0.0));
    (door.spin, door.velocity) = (v(0.0, 2.0, 0.0), v(0.0, 0.0, -0.8));
    let joint = Joint { twist: Some([0.0, 1.0]), bounce: 0.7, ..to_world(JointKind::Hinge, Vector3::y()) };
    let world = play(joined(under_gravity([door]), joint), 1.6);
    for (time, spin) in [(0.4, 2.0), (0.8, -1.4), (1.5, 0.98)] {
        assert_near(world.at(0, time).spin.y, spin, 2e-3);
    }
}

#[test]
fn limit_bounces_in_a_heap_too() {
    // Couplings that are all near their limits make the train a heap.
    let wagon = |at: usize| {
        let mut body = ball(&format!("w{at}"), 0.05).at(v(-0.2 * at as f64, 0.0, 0.0));
        body.velocity = v(1.0, 0.0, 0.0);
        body.weighing(if at == 0 { 100.0 } else { 1.0 })
    };
    let coupling = |at: usize| Joint {
        twist: Some([-0.02, 0.02]),
        ..Joint::new(JointKind::Hinge, at, Some(at - 1), v(0.1 - 0.2 * at as f64, 0.0, 0.0), Vector3::z())
    };
    let buffer =
        Joint { travel: Some([-1.0, 0.2]), bounce: 0.5, ..to_world(JointKind::Slider, Vector3::x()) };
    let joints = (1..30).map(coupling).chain([buffer]).collect();
    let train =
        Blueprint { joints, gravity: Vector3::zeros(), ..under_gravity(Vec::from_iter((0..30).map(wagon))) };
    let world = play(train, 0.4);
    assert!(world.simulation.stats().counts().any(|it| it.0 == "steps of heaps" && it.1 > 0));
    assert_near(world.end(0).velocity.x, -0.5, 0.01);
    assert_near(world.end(0).position.x, 0.1, 0.01);
}

#[test]
fn universal_joint_turns_its_output_shaft_by_cardans_law() {
    let bend = 0.5_f64;
    let output = v(bend.cos(), bend.sin(), 0.0);
    let mut blueprint = weightless([ball("input", 0.1).at(-Vector3::x()), ball("output", 0.1).at(output)]);
    let motor = Some(Motor { speed: 1.0, strength: f64::INFINITY });
    blueprint.joints = vec![
        Joint { motor, ..Joint::new(JointKind::Hinge, 0, None, -Vector3::x(), Vector3::x()) },
        Joint::new(JointKind::Hinge, 1, None, output, output),
        // The input's pin is Y, and the output's is Z.
        Joint {
            side: Vector3::y(),
            ..Joint::new(JointKind::Universal, 1, Some(0), Vector3::zeros(), Vector3::x())
        },
    ];
    let world = play(blueprint, 1.2);
    let [driving, driven] = [0, 1].map(|body| world.end(body).rotation.angle());
    assert_near(driving, 1.2, 0.01);
    assert_near(driven.tan(), driving.tan() / bend.cos(), 0.01);
}

#[test]
fn fixed_joint_makes_two_bodies_tumble_as_one() {
    let halves = [([0.3, 0.1, 0.1], [-0.15, 0.0, 0.0]), ([0.1, 0.4, 0.2], [0.05, 0.1, 0.0])];
    let (whole, spin) = (compound("whole", &halves), v(1.0, 2.0, 0.5));
    let part = |i: usize| {
        let part = compound(&format!("part{i}"), &halves[i..=i]);
        let velocity = spin.cross(&(part.mass.center - whole.mass.center));
        part.moving(velocity, spin)
    };
    let parts = joined(
        weightless([part(0), part(1)]),
        Joint { base: Some(1), ..to_world(JointKind::Fixed, Vector3::x()) },
    );
    let (parts, whole) = (play(parts, 2.0), play(weightless([whole.moving(STILL, spin)]), 2.0));
    for part in 0..2 {
        assert_near(parts.end(part).rotation.angle_to(&whole.end(0).rotation), 0.0, 5e-3);
        assert_near((parts.end(part).position - whole.end(0).position).norm(), 0.0, 1e-3);
    }
}

#[test]
fn sprung_hinge_swings_to_twice_its_rest_angle_in_half_its_period() {
    let wheel = cylinder("wheel", 0.1, 0.05);
    let half_period = PI * (wheel.mass.inertia.m22 / 0.2).sqrt();
    let spring = Some(JointSpring::new(0.2, 0.0, 0.5));
    let world = play(
        joined(weightless([wheel]), Joint { spring, ..to_world(JointKind::Hinge, Vector3::y()) }),
        5.0 * half_period,
    );
    assert_near(world.at(0, 0.5 * half_period).rotation.scaled_axis().y, 0.5, 1e-3);
    assert_near(world.end(0).rotation.scaled_axis().y, 1.0, 1e-3);
}

#[test]
fn motor_speeds_a_wheel_up_at_its_strength_and_then_holds_its_speed() {
    let wheel = cylinder("wheel", 0.1, 0.05);
    let motor = Some(Motor { speed: 8.0, strength: 4.0 * wheel.mass.inertia.m22 });
    let world = play(
        joined(under_gravity([wheel]), Joint { motor, ..to_world(JointKind::Hinge, Vector3::y()) }),
        3.0,
    );
    assert_near(world.at(0, 1.0).spin.y, 4.0, 1e-6);
    assert_near(world.end(0).spin.y, 8.0, 1e-6);
}

#[test]
fn taut_chain_with_a_heavy_end_neither_gains_energy_nor_parts() {
    let link = |i: usize| {
        let link = capsule(&format!("link{i}"), 0.012, 0.056).turned(v(0.0, 0.0, FRAC_PI_2)).at(v(
            0.04 + 0.08 * i as f64,
            1.0,
            0.0,
        ));
        if i == 9 { link.weighing(1.0) } else { link }
    };
    let mut blueprint = under_gravity(Vec::from_iter((0..10).map(link)));
    let joint = |i: usize| Joint {
        swing: (i > 0).then_some([1.2; 2]),
        ..Joint::new(JointKind::Ball, i, i.checked_sub(1), v(0.08 * i as f64, 1.0, 0.0), Vector3::x())
    };
    blueprint.joints.extend((0..10).map(joint));
    let world = play(blueprint, 2.0);
    assert_near(world.energy_gain(200), 0.0, 3e-3);
    let end = |body: usize, time: f64, y: f64| {
        world.at(body, time).position + world.at(body, time).rotation * v(0.0, y, 0.0)
    };
    for (time, body) in world.times(100).flat_map(|time| (1..10).map(move |body| (time, body))) {
        assert_near((end(body, time, 0.04) - end(body - 1, time, -0.04)).norm(), 0.0, 2e-4);
    }
}
