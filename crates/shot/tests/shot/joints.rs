//! Joints of tables and of glTF scenes, judged by how their bodies move.

use manyworlds_physics::BodyState;
use manyworlds_shot::Shot;
use nalgebra::UnitQuaternion;
use serde_json::{Value, json};

use crate::import::{physics, try_import};
use crate::restart::play;
use crate::{build, warnings};

const G: f64 = 9.81;

/// Of the first body.
fn at(shot: &Shot, time: f64) -> BodyState {
    assert_eq!(warnings(shot), "");
    play(shot).state(0, time)
}

#[track_caller]
fn assert_within(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}

/// A ball of 2 kg, 1 m above the floor.
fn joined(joint: &str) -> Shot {
    let bodies = "body = [{ name = 'bob', sphere = 0.1, mass = 2, position = [0, 1, 0], bounce = 0 }, \
                  { name = 'floor', plane = true, bounce = 0 }]";
    build(&format!("{bodies}\n[[joint]]\n{joint}"), &[])
}

#[test]
fn a_rope_takes_its_anchors_in_the_order_of_its_bodies_and_lets_them_collide() {
    let height = |keys: &str| at(&joined(&format!("kind = 'rope'\n{keys}")), 2.0).position.y;
    assert_within(height("bodies = ['bob']\nanchors = [[0, 1.1, 0], [0, 2, 0]]\nlength = 1.2"), 0.7, 1e-3);
    let from_the_floor = "bodies = ['floor', 'bob']\nanchors = [[0, 2, 0], [0, 1.1, 0]]";
    assert_within(height(from_the_floor), 1.0, 1e-3);
    assert_within(height(&format!("{from_the_floor}\nlength = 5")), 0.1, 1e-3);
    let bungee = format!("{from_the_floor}\nsoft = {{ stiffness = 200, damping = 40 }}");
    assert_within(height(&bungee), 1.0 - 2.0 * G / 200.0, 1e-3);
    assert_within(height("bodies = ['bob']\nanchors = [[0, 1, 0], [0, 0, 0]]\nlength = [0.5, 3]"), 0.5, 1e-3);
}

#[test]
fn a_generic_joint_has_the_axes_of_the_world_and_takes_degrees() {
    let shot = joined(
        "kind = 'generic'\nbodies = ['bob']\nlinear = { x = 'locked', y.spring = { stiffness = 200, damping = 40 } }\n\
         angular.z = { limits = [-10, 50], motor = { speed = 40 , strength = 1 } }",
    );
    assert_within(at(&shot, 2.0).position.y, 1.0 - 2.0 * G / 200.0, 1e-3);
    assert_within(at(&shot, 1.0).rotation.scaled_axis().z.to_degrees(), 40.0, 0.3);
    assert_within(at(&shot, 2.0).rotation.scaled_axis().z.to_degrees(), 50.0, 0.2);
}

#[test]
fn a_joint_lets_go_on_its_frame() {
    let shot = joined("kind = 'fixed'\nbodies = ['floor', 'bob']\nduring = [0, 1]");
    assert_within(at(&shot, 1.2).position.y, 1.0 - 0.02 * G, 1e-6);
    assert_within(at(&shot, 2.0).position.y, 0.1, 1e-3);
}

/// A cube of 2 m and 3 kg at the origin, whose moment is 2 kg·m², and a frame on the world. The joint is on `from`.
fn imported(limits: Value, drives: Value, world: Value, from: usize) -> Shot {
    let cube = physics(json!({ "motion": { "mass": 3 }, "collider": { "geometry": { "shape": 0 } } }));
    let mut nodes = json!([{ "name": "cube", "children": [1], "extensions": cube }, {}, world]);
    nodes[from]["extensions"] = physics(json!({ "joint": { "connectedNode": 3 - from, "joint": 0 } }));
    try_import(nodes, json!([]), json!([{ "limits": limits, "drives": drives }]), "").unwrap()
}

fn lock(kind: &str, axes: &[u8]) -> Value {
    json!({ kind: axes, "min": 0, "max": 0 })
}

#[test]
fn a_gltf_drive_is_a_spring_and_a_damper_with_a_greatest_force() {
    let spin = |mut drive: Value, from| {
        (drive["type"], drive["axis"]) = (json!("angular"), json!(2));
        let hinge = json!([lock("linearAxes", &[0, 1, 2]), lock("angularAxes", &[0, 1])]);
        at(&imported(hinge, json!([drive]), json!({}), from), 1.0).spin.z
    };
    let motor = |mode: &str| json!({ "mode": mode, "velocityTarget": 2, "damping": 1 });
    assert_within(spin(motor("force"), 2), 2.0 * (1.0 - (-0.5_f64).exp()), 1e-3);
    assert_within(spin(motor("force"), 1), -2.0 * (1.0 - (-0.5_f64).exp()), 1e-3);
    assert_within(spin(motor("acceleration"), 2), 2.0 * (1.0 - (-1.0_f64).exp()), 1e-3);
    let servo = |most: f64| json!({ "mode": "force", "positionTarget": 1, "stiffness": 2, "maxForce": most });
    assert_within(spin(servo(f32::MAX.into()), 2), 1.0_f64.sin(), 1e-3);
    assert_within(spin(servo(0.1), 2), 0.05, 1e-6);
}

#[test]
fn gltf_limits_are_between_the_two_frames_and_along_the_axes_of_the_first() {
    let above = || json!({ "translation": [0, 0.5, 0] });
    let height = |limit: Value, from| at(&imported(json!([limit]), json!([]), above(), from), 2.0).position.y;
    assert_within(height(json!({ "linearAxes": [1], "min": -2, "max": 3 }), 2), -1.5, 2e-3);
    assert_within(height(json!({ "linearAxes": [1], "min": -2, "max": 3 }), 1), -2.5, 2e-3);
    assert_within(height(json!({ "linearAxes": [0, 1, 2], "max": 1 }), 2), -0.5, 2e-3);
    assert_within(height(json!({ "linearAxes": [0, 2], "max": 1 }), 2), -2.0 * G, 2e-3);
    assert_within(height(lock("linearAxes", &[0, 1, 2]), 2), 0.5, 2e-3);
    let soft = json!({ "linearAxes": [1], "min": -0.5, "stiffness": 300, "damping": 60 });
    assert_within(height(soft, 2), -3.0 * G / 300.0, 2e-3);

    // The cube starts 0.4 off the cone's middle, and is driven on to its rim.
    let tilted = json!({ "rotation": [0, 0, -(0.2_f64.sin()), 0.2_f64.cos()] });
    let cone = json!([lock("linearAxes", &[0, 1, 2]), { "angularAxes": [0, 2], "max": 0.5 }]);
    let motor = json!([{ "type": "angular", "mode": "force", "axis": 2, "velocityTarget": 1, "damping": 5 }]);
    let end = at(&imported(cone, motor, tilted, 2), 2.0).rotation;
    assert_within(end.angle_to(&UnitQuaternion::from_euler_angles(0.0, 0.0, 0.1)), 0.0, 3e-3);
}
