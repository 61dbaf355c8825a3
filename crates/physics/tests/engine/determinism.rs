//! A world is a function of its scene and u, and of nothing else.

use std::sync::Arc;

use manyworlds_physics::*;
use nalgebra::{UnitQuaternion, Vector3};

use crate::build::*;

/// Every shape, with a stack, a throw and a joint, built without the platform's trigonometry.
pub fn everything() -> Blueprint {
    let mut bodies = vec![floor(), terrain(0.6, 4, |x, z| 0.05 + x * x + 0.2 * z).at(v(1.0, 0.0, 0.0))];
    for (row, z) in [("near", 0.0), ("far", 1.0)] {
        let name = |kind: &str| format!("{row} {kind}");
        let kinds = [
            cuboid(&name("box"), [0.2, 0.06, 0.15]),
            ball(&name("ball"), 0.05),
            cylinder(&name("can"), 0.04, 0.1),
            capsule(&name("pill"), 0.03, 0.08),
            octahedron(&name("gem"), [0.05, 0.06, 0.07]),
            ring(&name("ring"), 0.06, 0.02),
        ];
        bodies.extend(
            kinds
                .into_iter()
                .zip(0..)
                .map(|(body, i)| body.at(v(z, 0.25 + 0.2 * f64::from(i), 0.0)).varying(0.1, 3.0)),
        );
    }
    let first = bodies.len();
    bodies.extend((0..9).map(|i| {
        cuboid(&format!("level {i}"), [0.1; 3]).at(v(0.01 * f64::from(i), 0.05 + 0.1 * f64::from(i), 2.0))
    }));
    let key = |time, x| Keyframe { time, position: v(x, 0.15, 2.0), rotation: UnitQuaternion::identity() };
    bodies.push(Body {
        role: Role::Animated { keyframes: vec![key(0.0, -1.0), key(0.4, -0.2)], release: Some(0.4) },
        ..ball("thrown", 0.06).varying(0.2, 1.0)
    });
    bodies.push(cuboid("arm", [0.3, 0.05, 0.05]).at(v(0.15, 1.0, -2.0)).varying(0.2, 2.0));
    let arm = bodies.len() - 1;
    let joint = Joint {
        swing: Some([0.7, 0.9]),
        twist: Some([-0.2, 0.2]),
        friction: 0.01,
        ..Joint::new(JointKind::Ball, arm, None, v(0.0, 1.0, -2.0), Vector3::x())
    };
    let kind = ForceKind::Push { force: Vector3::z(), vary: Vector3::repeat(0.5), point: None, local: true };
    let forces =
        vec![Force { name: String::new(), id: "nudge".into(), body: first + 8, during: [0.1, 0.2], kind }];
    Blueprint {
        impact: ImpactLimits { tilt: 0.1, bounce: 0.1 },
        joints: vec![joint],
        forces,
        ..under_gravity(bodies)
    }
}

fn dice(names: &[&str]) -> Blueprint {
    let die = |name: &&str| {
        let lane = f64::from(name.as_bytes()[0] - b'a');
        cuboid(name, [0.06, 0.05, 0.07])
            .at(v(0.0, 0.2, 0.13 * lane))
            .moving(v(1.0, 0.0, 0.0), Vector3::zeros())
            .varying(0.2, 5.0)
    };
    Blueprint {
        impact: ImpactLimits { tilt: 0.1, bounce: 0.1 },
        ..under_gravity(Vec::from_iter([floor()].into_iter().chain(names.iter().map(die))))
    }
}

fn ends(simulation: &Simulation, bodies: usize) -> Vec<BodyState> {
    (0..bodies).map(|body| simulation.recording().state(body, simulation.time())).collect()
}

#[test]
fn stopping_branching_restarting_and_dual_numbers_change_no_bit() {
    let (u, count) = (drawn(7), everything().bodies.len());
    let world = play_with(everything(), 1.0, &u);
    let expected = ends(&world.simulation, count);
    let (mut stopped, mut branch) = (Simulation::new(&world.scene), world.simulation.clone());
    for time in world.times(37) {
        stopped.run_until(time, &u).unwrap();
        if time < 0.5 {
            branch.clone_from(&stopped);
        }
    }
    assert_eq!(ends(&stopped, count), expected);
    let parameters = Vec::from_iter(world.scene.varied().iter().step_by(8).map(|draw| draw.parameter));
    let probes = Vec::from_iter((0..count).map(|body| (body, 1.0)));
    let dual = Simulation::new(&world.scene).differentiate(&u, &parameters, &probes).unwrap();
    assert_eq!(Vec::from_iter(dual.iter().map(|found| found.state)), expected);
    for _ in 0..2 {
        branch.run_until(1.0, &u).unwrap();
        assert_eq!(ends(&branch, count), expected);
        branch.restart();
    }
}

#[test]
fn neither_names_nor_the_order_of_the_lists_change_a_bit() {
    let mut written = everything();
    let link = |i: u8| cuboid(&format!("link {i}"), [0.2, 0.04, 0.04]).at(v(0.2 * f64::from(i), 1.0, -4.0));
    let first = written.bodies.len();
    written.bodies.extend((0..3).map(link));
    written.joints.extend((0..3).map(|i| {
        let (base, anchor) = ((i > 0).then(|| first + i - 1), v(0.2 * i as f64 - 0.1, 1.0, -4.0));
        Joint::new(JointKind::Ball, first + i, base, anchor, Vector3::x())
    }));
    let backward = |count: usize| Vec::from_iter((0..count).rev());
    let count = written.bodies.len();
    let (joints, forces) = (backward(written.joints.len()), backward(written.forces.len()));
    let mut other =
        written.listed_in(&SolveOrder { bodies: backward(count), ranks: backward(count), joints, forces });
    let end = |blueprint: &Blueprint, u: &dyn Fn(&Draw) -> f64| {
        ends(&play_with(blueprint.clone(), 1.0, &u).simulation, count)
    };
    let u = drawn(7);
    assert!(end(&written, &|draw| u.share(draw)).iter().eq(end(&other, &|draw| u.share(draw)).iter().rev()));
    other.bodies.iter_mut().for_each(|body| body.id.push('!'));
    assert!(end(&written, &|_| 0.0).iter().eq(end(&other, &|_| 0.0).iter().rev()));
}

#[test]
fn neighbour_that_is_never_touched_changes_no_bit_and_one_that_is_gets_foreseen() {
    let (mut apart, mut together) = (0, 0);
    let both = Arc::new(Scene::new(dice(&["b", "a"])));
    for seed in 0..150 {
        let run = |keep: &dyn Fn(usize) -> bool| {
            let mut simulation = Simulation::new(&both);
            simulation.isolate(keep);
            simulation.run_until(2.0, &drawn(seed)).unwrap();
            simulation
        };
        let (whole, first, second) = (run(&|_| true), run(&|body| body == 1), run(&|body| body == 2));
        let touch = whole
            .recording()
            .touches()
            .iter()
            .find(|touch| !touch.bodies.contains(&0))
            .map(|touch| touch.start);
        let foreseen = both.first_touch((1, first.recording()), (2, second.recording()), [0.0, 2.0]);
        let until = touch.unwrap_or(2.0);
        assert!(foreseen.unwrap_or(2.0) <= until, "seed {seed}");
        assert_eq!(whole.recording().state(1, until), first.recording().state(1, until), "seed {seed}");
        assert_eq!(
            whole.recording().state(2, until),
            play_with(dice(&["a"]), 2.0, &drawn(seed)).at(1, until),
            "seed {seed}"
        );
        apart += usize::from(foreseen.is_none());
        together += usize::from(touch.is_some());
    }
    assert!(apart > 20 && together > 20 && apart + together > 145, "{apart} apart, {together} together");
}
