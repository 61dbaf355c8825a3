//! `ride`, and releases whose time varies.

use std::f64::consts::FRAC_PI_2;

use manyworlds_physics::{BodyState, Draw, Quantity, Simulation};
use manyworlds_shot::Shot;
use nalgebra::Vector3;

use crate::{assert_close, build, try_build, warnings};

/// It turns about Z by a right angle in each second, for two.
pub const ARM: &str = "[[body]]\nname = 'arm'\nsphere = 0.1\nposition = [0, 1, 0]\n\
    animation = [{ time = 0, rotation = [0, 0, 0] }, { time = 1, rotation = [0, 0, 90] }, { time = 2, rotation = [0, 0, 180] }]\n";
/// The same turn in centimetres, with a hand 1 m out.
pub const BVH: &str = "HIERARCHY\nROOT Shoulder\n{\nOFFSET 0 100 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n\
    JOINT Hand\n{\nOFFSET 100 0 0\nCHANNELS 3 Zrotation Xrotation Yrotation\nEnd Site\n{\nOFFSET 10 0 0\n}\n}\n}\n\
    MOTION\nFrames: 3\nFrame Time: 1\n0 0 0 0 0 0\n90 0 0 0 0 0\n180 0 0 0 0 0\n";
/// The same as a node with no mesh.
const GLTF: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
    "nodes": [{"name": "Shoulder", "translation": [0, 1, 0], "children": [1]}, {"name": "Hand", "translation": [1, 0, 0]}],
    "animations": [{"channels": [{"sampler": 0, "target": {"node": 0, "path": "rotation"}}], "samplers": [{"input": 0, "output": 1}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "SCALAR", "min": [0], "max": [2]},
        {"bufferView": 0, "byteOffset": 12, "componentType": 5126, "count": 3, "type": "VEC4"}],
    "bufferViews": [{"buffer": 0, "byteLength": 60}], "buffers": [{"byteLength": 60,
    "uri": "data:application/octet-stream;base64,AAAAAAAAgD8AAABAAAAAAAAAAAAAAAAAAACAPwAAAAAAAAAA8wQ1P/MENT8AAAAAAAAAAAAAgD8AAAAA"}]}"#;
const FILES: [(&str, &str); 2] = [("arm.bvh", BVH), ("arm.gltf", GLTF)];
const BALL: &str = "[[body]]\nname = 'ball'\nsphere = 0.05\n";

/// In a world whose release is this share of its limit late.
fn ball(shot: &Shot, late: f64, time: f64) -> BodyState {
    let share = |draw: &Draw| if draw.parameter.quantity == Quantity::Release { late } else { 0.0 };
    let mut simulation = Simulation::new(&shot.scene);
    simulation.run_until(time + 0.01, &share).unwrap();
    simulation.recording().state(shot.body("ball").unwrap(), time)
}

/// A point 1 m along the arm, and its velocity.
fn tip(time: f64) -> [Vector3<f64>; 2] {
    let (sin, cos) = (libm::sin(FRAC_PI_2 * time), libm::cos(FRAC_PI_2 * time));
    [Vector3::new(cos, 1.0 + sin, 0.0), Vector3::new(-sin, cos, 0.0) * FRAC_PI_2]
}

#[test]
fn a_rider_follows_the_arc_of_a_body_a_node_or_a_bone_and_leaves_on_its_tangent() {
    let rides = [
        format!("{ARM}{BALL}ride = {{ on = 'arm', position = [1, 0, 0] }}"),
        format!("{BALL}ride = 'arm'\nposition = [1, 1, 0]\nRELEASE{ARM}"),
        format!(
            "{ARM}[[body]]\nname = 'glove'\nsphere = 0.01\nride = {{ on = 'arm', position = [0.5, 0, 0] }}\n{BALL}ride = {{ on = 'glove', position = [0.5, 0, 0] }}"
        ),
        format!("import = 'arm.gltf'\n{BALL}ride = 'Hand'"),
        format!("{BALL}ride = {{ on = 'Hand', skeleton = {{ file = 'arm.bvh', units = 'cm' }} }}"),
    ];
    for ride in rides {
        let text = if ride.contains("RELEASE") { ride.clone() } else { format!("{ride}\nRELEASE") };
        let shot =
            build(&format!("gravity = [0, 0, 0]\n{}", text.replace("RELEASE", "release = 0.7\n")), &FILES);
        assert_eq!(warnings(&shot), "", "{ride}");
        for time in [0.0, 0.123, 0.5, 0.69] {
            assert!((ball(&shot, 0.0, time).position - tip(time)[0]).norm() < 5e-5, "{ride} at {time}");
        }
        let (flying, [from, velocity]) = (ball(&shot, 0.0, 1.7), tip(0.7));
        // A carrier that rides is itself traced by straight lines.
        let tolerance = if ride.contains("glove") { 5e-3 } else { 1e-5 };
        assert!((flying.position - from - velocity).norm() < tolerance, "{ride}: {flying:?}");
        assert_close(flying.spin.z, FRAC_PI_2);
    }
}

#[test]
fn a_body_lies_where_it_is_put_until_it_is_picked_up() {
    let shot = build(&format!("{ARM}{BALL}position = [0, 2, 0]\nride = {{ on = 'arm', from = '24f' }}"), &[]);
    for (time, along) in [(0.0, 1.0), (0.9, 1.0), (1.5, 1.5)] {
        assert!((ball(&shot, 0.0, time).position - tip(along)[0]).norm() < 5e-5, "at {time}");
    }
}

#[test]
fn slow_motion_slows_a_skeletons_clip_along_with_the_physics() {
    let skeleton = "{ file = 'arm.bvh', units = 'cm', start = '1f', position = [0, 0, 3] }";
    let shot = build(&format!("speed = 0.25\n{BALL}ride = {{ on = 'Hand', skeleton = {skeleton} }}"), &FILES);
    assert!((ball(&shot, 0.0, 0.4).position - tip(1.4)[0] - Vector3::z() * 3.0).norm() < 5e-5);
}

#[test]
fn a_release_that_varies_changes_nothing_before_its_earliest_time() {
    let ride = "ride = { on = 'arm', position = [1, 0, 0] }\nrelease = 0.5\nvary.release = '6f'";
    let shot = build(&format!("start_frame = 1001\ngravity = [0, 0, 0]\n{ARM}{BALL}{ride}"), &[]);
    for (late, time) in [(-1.0, 0.25), (0.4, 0.6), (1.0, 0.75)] {
        assert_eq!(ball(&shot, late, 0.249).position, ball(&shot, 0.0, 0.249).position);
        let [from, velocity] = tip(time);
        // It leaves along one of the arc's chords, which are about 0.01 radians long.
        assert!((ball(&shot, late, time + 1.0).position - from - velocity).norm() < 0.012, "{late}");
    }
    let slow = build(&format!("speed = 0.1\n{ARM}{BALL}{ride}"), &[]);
    assert_close(slow.scene.blueprint().bodies[1].vary.release, 0.025);
}

#[test]
fn a_rider_let_go_inside_the_hand_is_warned_of_unless_it_ignores_it() {
    let with = |more: &str| warnings(&build(&format!("{ARM}{BALL}ride = 'arm'\nrelease = 1\n{more}"), &[]));
    assert!(with("").contains("add `ignore = \"arm\"`"), "{}", with(""));
    assert_eq!(with("ignore = { bodies = 'arm', during = [0, 1.5] }"), "");
    let late = format!("{ARM}release = 2\nvary.release = 0.1");
    assert!(warnings(&build(&late, &[])).contains("after the last keyframe"));
}

#[test]
fn slips_in_a_ride_are_refused() {
    let faults = [
        (format!("{ARM}{BALL}ride = 'arn'"), "did you mean `arm`?"),
        (format!("{BALL}ride = 'ball'"), "goes in a circle"),
        (format!("{BALL}ride = 'b'\n[[body]]\nname = 'b'\nsphere = 1\nride = 'ball'"), "goes in a circle"),
        (format!("{BALL}ride = 'b'\n[[body]]\nname = 'b'\nsphere = 1"), "not animated"),
        (format!("{ARM}release = 1\n{BALL}ride = 'arm'\nrelease = 1.5"), "released before its rider"),
        (format!("{ARM}ride = 'ball'"), "cannot go with `animation`"),
        (
            format!("{ARM}{BALL}position = [1, 0, 0]\nride = {{ on = 'arm', position = [1, 0, 0] }}"),
            "an offset",
        ),
        (format!("{BALL}ride = {{ on = 'Hnad', skeleton = 'arm.bvh' }}"), "did you mean `Hand`?"),
        (format!("{BALL}ride = {{ on = 'Hand', skeleton = 'leg.bvh' }}"), "cannot be read"),
        (format!("{BALL}vary.release = 0.1"), "the body has none"),
        (format!("{ARM}release = 0.1\nvary.release = 0.2"), "before the shot starts"),
    ];
    for (text, cause) in faults {
        let error = try_build(&text, &FILES).expect_err(&text).to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn a_skeleton_that_seems_not_to_be_in_metres_is_warned_of() {
    let shot = build(&format!("{BALL}ride = {{ on = 'Hand', skeleton = 'arm.bvh' }}"), &FILES);
    assert!(warnings(&shot).contains("not in metres"), "{}", warnings(&shot));
}
