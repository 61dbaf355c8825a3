//! Glue, wholes and joints that break.

use std::sync::Arc;

use manyworlds_physics::*;
use nalgebra::{UnitQuaternion, Vector3};

use crate::build::*;

/// Adds a box as a whole of smaller boxes, each bonded to those beside it, and returns those.
pub fn add_diced(blueprint: &mut Blueprint, body: Body, counts: [usize; 3], breaks_at: f64) -> Vec<usize> {
    let Shape::Cuboid { half_size } = body.parts[0].shape else { panic!("it is a box") };
    let (first, total) = (blueprint.bodies.len(), counts.iter().product::<usize>());
    let size = Vector3::from_fn(|axis, _| 2.0 * half_size[axis] / counts[axis] as f64);
    let strides = [1, counts[0], counts[0] * counts[1]];
    for index in 0..total {
        let cell = [0, 1, 2].map(|axis| index / strides[axis] % counts[axis]);
        let place = Vector3::from_fn(|axis, _| (cell[axis] as f64 + 0.5) * size[axis] - half_size[axis]);
        let piece = cuboid(&format!("{}.{}", body.name, index + 1), size.into());
        let pose = body.start() * nalgebra::Translation3::from(place);
        blueprint.bodies.push(Body { pose, ..piece.weighing(body.mass.mass / total as f64) });
        for axis in (0..3).filter(|&axis| cell[axis] > 0) {
            blueprint.bonds.push(Bond { bodies: [first + index, first + index - strides[axis]], breaks_at });
        }
    }
    let pieces = Vec::from_iter(first..first + total);
    blueprint.wholes.push(Whole { pieces: pieces.clone(), body });
    pieces
}

/// A cube of 27 pieces that breaks at 3 m/s, and lands flat at a speed.
fn dropped(speed: f64) -> Blueprint {
    let mut blueprint = under_gravity([floor()]);
    let cube = cuboid("cube", [0.3; 3]).at(v(0.0, 0.15 + speed * speed / (2.0 * G), 0.0));
    add_diced(&mut blueprint, cube, [3; 3], 3.0);
    blueprint
}

/// A weightless cube, and a ball that strikes it off its centre.
fn shot_at(speed: f64) -> Blueprint {
    let ball = ball("ball", 0.04).weighing(3.0).at(v(-0.5, 0.07, 0.02)).moving(v(speed, 0.0, 0.0), STILL);
    let mut blueprint = weightless([ball.varying(0.1, 0.0)]);
    add_diced(&mut blueprint, cuboid("cube", [0.3; 3]).moving(STILL, v(0.3, 0.5, 0.1)), [3; 3], 3.0);
    blueprint
}

/// A post, and an arm of ten bricks that is glued to it. The tip is body 11.
fn arm() -> Blueprint {
    let post = cuboid("post", [0.4, 3.0, 0.4]).at(v(-0.2, 1.5, 0.0)).fixed();
    let brick =
        |at: u32| cuboid(&format!("b{at}"), [0.2, 0.1, 0.1]).at(v(0.1 + 0.2 * f64::from(at), 2.0, 0.0));
    let bonds = (1..11).map(|at| Bond { bodies: [at, at + 1], breaks_at: 10.0 }).collect();
    Blueprint {
        bonds,
        ..under_gravity(Vec::from_iter([floor(), post].into_iter().chain((0..10).map(brick))))
    }
}

fn breaks(world: &Played) -> &[Break] {
    world.simulation.recording().breaks()
}

#[test]
fn unbroken_whole_moves_as_the_plain_body() {
    let slab = cuboid("slab", [0.4, 0.1, 0.3]).at(v(0.0, 0.3, 0.0)).turned(v(0.3, 0.2, 0.5));
    let slab = slab.moving(v(1.0, 0.0, 0.0), v(2.0, 5.0, 1.0)).varying(0.3, 1.0);
    let mut blueprint = under_gravity([floor()]);
    let pieces = add_diced(&mut blueprint, slab.clone(), [4, 2, 3], 10.0);
    let [plain, diced] = [under_gravity([floor(), slab]), blueprint].map(|it| play_with(it, 2.0, &drawn(1)));
    for (piece, time) in pieces.iter().flat_map(|&piece| plain.times(40).map(move |time| (piece, time))) {
        let offset = plain.at(1, 0.0).pose().inv_mul(&diced.at(piece, 0.0).pose());
        let (whole, found) = (plain.at(1, time), diced.at(piece, time));
        let expected = whole.pose() * offset;
        assert!((expected.to_homogeneous() - found.pose().to_homogeneous()).amax() < 1e-12);
        let velocity = whole.velocity + whole.spin.cross(&(found.position - whole.position));
        assert!((velocity - found.velocity).norm() < 1e-10 && (whole.spin - found.spin).norm() < 1e-10);
    }
}

#[test]
fn body_breaks_just_above_its_speed_and_not_below() {
    assert_eq!(breaks(&play(dropped(2.97), 1.0)), []);
    let world = play(dropped(3.03), 1.0);
    assert_near(breaks(&world)[0].time, 3.03 / G, 1e-4);
}

#[test]
fn blow_frees_the_mass_that_its_energy_pays_for() {
    // ½M(v² − b²) frees M(v²/b² − 1): a third of the cube, from the bottom up.
    let world = play(dropped(3.0 * (4.0_f64 / 3.0).sqrt()), 0.5);
    let first = Vec::from_iter(breaks(&world).iter().filter(|it| it.time == breaks(&world)[0].time));
    assert_eq!(first.len(), 9);
    let height = |body: usize| world.at(body, 0.0).position.y - world.at(1, 0.0).position.y;
    assert!(first.iter().all(|it| height(it.body) < 0.15));
}

#[test]
fn break_keeps_momentum_and_adds_no_energy() {
    let world = play(shot_at(12.0), 0.3);
    assert!(breaks(&world).len() > 10);
    let [before, after] = [0.0, 0.3].map(|time| world.momentum(time));
    assert!((after[0] - before[0]).norm() < 1e-9 * before[0].norm());
    assert!((after[1] - before[1]).norm() < 0.05 * before[1].norm(), "{before:?} {after:?}");
    assert!(world.times(300).all(|time| world.energy(time) <= world.energy(0.0) * (1.0 + 1e-9)));
}

#[test]
fn glued_arm_holds_level_and_falls_when_its_root_is_shot() {
    let held = play(arm(), 1.0);
    assert_eq!(held.end(11), held.at(11, 0.0));
    let mut blueprint = arm();
    blueprint
        .bodies
        .push(ball("ball", 0.04).weighing(1.0).at(v(0.3, 2.0, -1.0)).moving(v(0.0, 0.0, 25.0), STILL));
    let shot = play(blueprint, 0.5);
    assert!(shot.end(11).position.y < 1.5);
    let span = |time| (shot.at(11, time).position - shot.at(7, time).position).norm();
    assert_near(span(0.5), span(0.0), 1e-12);
}

#[test]
fn keyframed_ball_breaks_what_is_anchored_only_if_it_is_fast_enough() {
    let swung = |speed: f64| {
        let key = |time, z| Keyframe { time, position: v(1.9, 2.0, z), rotation: UnitQuaternion::identity() };
        let role = Role::Animated { keyframes: vec![key(0.0, -0.5), key(1.0 / speed, 0.5)], release: None };
        let mut blueprint = arm();
        blueprint.bodies.push(Body { role, ..ball("ball", 0.05) });
        play(blueprint, 0.2)
    };
    assert_eq!(breaks(&swung(8.0)), []);
    assert!(swung(12.0).end(11).position.z > 1.0);
}

#[test]
fn body_that_is_glued_to_a_keyframed_one_goes_with_it() {
    let key = |time, x, turn| Keyframe {
        time,
        position: v(x, 1.0, 0.0),
        rotation: UnitQuaternion::new(v(0.0, 0.0, turn)),
    };
    let role = Role::Animated { keyframes: vec![key(0.0, 0.0, 0.0), key(1.0, 2.0, 1.0)], release: None };
    let bodies =
        [Body { role, ..cuboid("tray", [1.0, 0.1, 1.0]) }, cuboid("cup", [0.1; 3]).at(v(0.4, 1.1, 0.0))];
    let world = play(
        Blueprint { bonds: vec![Bond { bodies: [0, 1], breaks_at: 1.0 }], ..under_gravity(bodies) },
        1.0,
    );
    let expected = v(2.0, 1.0, 0.0) + UnitQuaternion::new(v(0.0, 0.0, 1.0)) * v(0.4, 0.1, 0.0);
    assert!((world.end(1).position - expected).norm() < 1e-9);
}

#[test]
fn touch_of_a_cluster_is_that_of_the_body_which_touches() {
    let bodies = [
        floor(),
        cuboid("head", [0.2; 3]).at(v(0.0, 0.6, 0.0)),
        cuboid("foot", [0.1; 3]).at(v(0.0, 0.45, 0.0)),
    ];
    let world = play(
        Blueprint { bonds: vec![Bond { bodies: [1, 2], breaks_at: 9.0 }], ..under_gravity(bodies) },
        0.3,
    );
    assert_eq!(world.simulation.recording().touches()[0].bodies, [2, 0]);
}

fn hung(share: f64) -> Blueprint {
    let joint = Joint::new(JointKind::Ball, 0, None, v(0.0, 1.0, 0.0), Vector3::x());
    let joints = vec![Joint { breaks_under: Some(share * 7.0 * G), ..joint }];
    Blueprint { joints, ..under_gravity([ball("weight", 0.1).weighing(7.0)]) }
}

#[test]
fn joint_lets_go_under_more_than_its_force() {
    assert_near(play(hung(0.99), 1.0).end(0).position.y, -G / 2.0, 1e-9);
    assert_near(play(hung(1.01), 1.0).end(0).position.y, 0.0, 1e-6);
}

#[test]
fn pendulum_breaks_where_its_tension_passes_the_limit() {
    // From level, the tension is 3mg·sin θ.
    let mut blueprint = hung(1.5);
    blueprint.bodies[0] = ball("weight", 0.01).weighing(7.0).at(v(1.0, 1.0, 0.0));
    let world = play(blueprint, 1.0);
    assert_near(world.at(0, breaks(&world)[0].time).position.y, 0.5, 0.01);
}

#[test]
fn blow_that_breaks_a_joint_is_not_held_by_it() {
    let mut blueprint = Blueprint { gravity: STILL, ..hung(1.0) };
    let hammer = ball("hammer", 0.1).weighing(7.0).at(v(0.0, -0.5, 0.0)).moving(v(0.0, 5.0, 0.0), STILL);
    blueprint.bodies.push(hammer);
    let world = play(blueprint, 0.1);
    assert_near(world.end(0).velocity.y, 5.0 * (1.0 + Material::DEFAULT.bounce) / 2.0, 1e-6);
}

#[test]
fn stops_branches_and_restarts_change_no_bit_of_a_break() {
    let blueprint = Blueprint { impact: ImpactLimits { tilt: 0.1, bounce: 0.2 }, ..shot_at(8.0) };
    let whole = play_with(blueprint.clone(), 0.3, &drawn(2));
    let mut simulation = Simulation::new(&Arc::new(Scene::new(blueprint)));
    simulation.run_until(0.2, &drawn(3)).unwrap();
    simulation.restart();
    for time in whole.times(17) {
        simulation.run_until(time, &drawn(2)).unwrap();
        simulation = simulation.clone();
    }
    for (body, time) in whole.loose().flat_map(|body| whole.times(7).map(move |time| (body, time))) {
        assert_eq!(simulation.recording().state(body, time), whole.at(body, time));
    }
    assert_eq!(simulation.recording().breaks(), breaks(&whole));
}

#[test]
fn derivatives_pass_through_a_break() {
    let mut blueprint = under_gravity([floor()]);
    let bar = cuboid("bar", [0.6, 0.1, 0.1]).at(v(0.0, 1.0, 0.0)).turned(v(0.1, 0.0, 0.6)).varying(0.1, 0.0);
    add_diced(&mut blueprint, bar, [3, 1, 1], 3.5);
    let (scene, time) = (Arc::new(Scene::new(blueprint.clone())), 0.45);
    let parameter = scene.varied()[1].parameter;
    let at = |share: f64| {
        play_with(blueprint.clone(), time, &|it: &Draw| if it.parameter == parameter { share } else { 0.0 })
    };
    let (low, middle, high) = (at(-1e-6), at(0.0), at(1e-6));
    assert!(!breaks(&middle).is_empty());
    let probes = Vec::from_iter((1..4).map(|piece| (piece, time)));
    for (piece, found) in
        (1..).zip(Simulation::new(&scene).differentiate(&AsWritten, &[parameter], &probes).unwrap())
    {
        assert_eq!(found.state, middle.end(piece));
        let expected = (high.end(piece).position - low.end(piece).position) / (2e-6 * 0.1);
        assert!(
            (found.columns[0].fixed_rows::<3>(0) - expected).norm() < 0.05 * expected.norm(),
            "{expected} {found:?}"
        );
    }
}

#[test]
fn fragment_does_not_jump_back_to_an_anchor_that_it_was_carried_from() {
    let key = |time, x| Keyframe { time, position: v(x, 2.0, 0.0), rotation: UnitQuaternion::identity() };
    let role = Role::Animated { keyframes: vec![key(0.0, 2.1), key(0.1, 5.1)], release: None };
    let mut blueprint = arm();
    blueprint.bodies.push(Body { role, ..cuboid("hand", [0.2; 3]) });
    blueprint.bonds.push(Bond { bodies: [11, 12], breaks_at: 10.0 });
    let shot = ball("ball", 0.04).weighing(1.0).at(v(4.1, 2.2, -5.0)).moving(v(0.0, 0.0, 25.0), STILL);
    blueprint.bodies.push(shot);
    let world = play(blueprint, 0.3);
    assert!(!breaks(&world).is_empty());
    assert_near(world.end(2).position.x, 3.1, 0.1);
}
