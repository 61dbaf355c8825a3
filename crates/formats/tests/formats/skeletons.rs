//! Reading skeletons, and their forward kinematics.

use std::f32::consts::FRAC_1_SQRT_2;

use manyworlds_formats::{Files, Result, Skeleton, read_skeleton};
use nalgebra::Vector3;
use serde_json::json;

use crate::samples::{CORNERS, Gltf, assert_near};

pub const ORDERS: [&str; 6] = ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"];

/// An arm along X, with bones of 2 and 1. In its second frame, the shoulder has moved up by 5 and turned by a
/// right angle about the first two of its axes, and the elbow about Z.
pub fn arm(order: &str) -> String {
    let turns = String::from_iter(order.chars().map(|axis| format!(" {axis}rotation")));
    format!(
        "HIERARCHY\nROOT shoulder\n{{\n\tOFFSET 0 0 0\n\tCHANNELS 6 Xposition Yposition Zposition{turns}\n\
         \tJOINT elbow\n\t{{\n\t\tOFFSET 2 0 0\n\t\tCHANNELS 1 Zrotation\n\
         \t\tEnd Site\n\t\t{{\n\t\t\tOFFSET 1 0 0\n\t\t}}\n\t}}\n}}\n\
         MOTION\nFrames: 2\nFrame Time: 0.5\n0 0 0 0 0 0 0\n0 5 0 90 90 0 90\n"
    )
}

/// The L, whose upper half follows the second of two joints. They lie under a node that doubles their size.
pub fn skinned_gltf() -> Gltf {
    let mut gltf = Gltf::of_the_l()
        .with(
            "nodes",
            json!([
                { "name": "rig", "children": [1], "scale": [2, 2, 2] },
                { "name": "hip", "children": [2] },
                { "name": "knee", "translation": [0, 0.5, 0] },
                { "name": "L", "mesh": 0, "skin": 0 },
            ]),
        )
        .with("scenes", json!([{ "nodes": [0, 3] }]));
    let inverse = |y: f32| [0.5, 0., 0., 0., 0., 0.5, 0., 0., 0., 0., 0.5, 0., 0., -y, 0., 1.];
    let matrices = gltf.floats("MAT4", &[inverse(0.0), inverse(0.5)]);
    let view = gltf.view(CORNERS.map(|[_, y, _]| [u8::from(y > 1.5), 0, 0, 0]).as_flattened());
    let joints = json!({ "bufferView": view, "componentType": 5121, "count": 12, "type": "VEC4" });
    let (joints, weights) = (gltf.push("accessors", joints), gltf.floats("VEC4", &[[1., 0., 0., 0.]; 12]));
    let attributes = &mut gltf.0["meshes"][0]["primitives"][0]["attributes"];
    (attributes["JOINTS_0"], attributes["WEIGHTS_0"]) = (joints.into(), weights.into());
    let quarter = [0., 0., FRAC_1_SQRT_2, FRAC_1_SQRT_2];
    gltf.animate(1, "rotation", "LINEAR", &[0.0, 0.1], &[[0., 0., 0., 1.], quarter]);
    gltf.with("skins", json!([{ "joints": [1, 2], "inverseBindMatrices": matrices }]))
}

pub fn skeleton(name: &str, bytes: impl AsRef<[u8]>) -> Result<Skeleton> {
    read_skeleton(&mut Files::embedded([(name.to_owned(), bytes.as_ref())]), name, None, &mut Vec::new())
}

fn place(skeleton: &Skeleton, joint: usize, time: f64) -> Vector3<f64> {
    skeleton.pose_at(time)[joint].translation.vector
}

#[test]
fn each_rotation_channel_turns_about_an_axis_that_those_before_it_have_turned() {
    let elbows = [[0., 7., 0.], [0., 5., 2.], [0., 5., -2.], [0., 7., 0.], [0., 7., 0.], [0., 5., -2.]];
    for (order, elbow) in ORDERS.into_iter().zip(elbows) {
        assert_near(place(&skeleton("a.bvh", arm(order)).unwrap(), 1, 0.5), elbow, 1e-12);
    }
}

#[test]
fn a_bvh_file_reads_the_same_however_it_was_saved() {
    let clean = arm("ZXY");
    let saved = [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}\n\n"),
        clean.to_lowercase(),
        clean.replace("\n{", "{").replace("0.5", "0,5").replace("Frames: ", "Frames :\t"),
    ];
    for text in saved {
        let skeleton = skeleton("A.BVH", text).unwrap();
        assert_eq!((skeleton.frames, skeleton.frame_time, skeleton.find("Elbow")), (2, 0.5, Some(1)));
        assert_near(place(&skeleton, 1, 0.5), [0.0, 7.0, 0.0], 1e-12);
        assert_near(skeleton.joints[1].end.unwrap(), [1.0, 0.0, 0.0], 0.0);
    }
}

#[test]
fn a_damaged_bvh_file_is_refused_with_its_line() {
    let cases = [
        ("Zrotation\n", "Wrotation\n", "a.bvh:9: `Wrotation` is not a channel"),
        ("OFFSET 2 0 0", "OFFSET 2 0", "a.bvh:9: `CHANNELS` is not a number"),
        ("90 90 0 90", "90 90 0", "a.bvh:20: a frame has 6 values, and the joints have 7 channels"),
        ("0 5 0", "0 nan 0", "a.bvh:20: a coordinate is NaN"),
        ("Frames: 2", "Frames: 3", "it promises 3 frames, and holds 2"),
        ("Frames: 2", "Frames: 4000000000", "the limit is"),
        ("0.5", "-1", "a.bvh:18: the frame time must be"),
        ("MOTION", "ROOT other", "a.bvh:16: it has a second ROOT"),
    ];
    for (clean, damaged, cause) in cases {
        let message = skeleton("a.bvh", arm("ZXY").replacen(clean, damaged, 1)).unwrap_err().to_string();
        assert!(message.contains(cause), "`{message}` does not say `{cause}`");
    }
    let deep = format!("HIERARCHY ROOT a {{ OFFSET 0 0 0 {}", "JOINT a { OFFSET 0 0 0 ".repeat(10_000));
    assert!(skeleton("a.bvh", deep).unwrap_err().to_string().contains("256 levels"));
}

#[test]
fn a_skin_gives_its_joints_where_the_nodes_above_them_put_them() {
    let skeleton = skeleton("a.gltf", skinned_gltf().bytes()).unwrap();
    assert_eq!(Vec::from_iter(skeleton.joints.iter().map(|bone| bone.name.as_str())), ["hip", "knee"]);
    assert_eq!((skeleton.frames, skeleton.frame_time, skeleton.flesh().next().is_some()), (2, 0.1, true));
    assert_near(skeleton.joints[1].rest.translation.vector, [0.0, 1.0, 0.0], 1e-7);
    assert_near(place(&skeleton, 1, 0.05), [-f64::from(FRAC_1_SQRT_2), FRAC_1_SQRT_2.into(), 0.0], 1e-6);
    let pose = skeleton.pose_at(0.1);
    assert_near(skeleton.to_world(&skeleton.to_local(&pose))[1].translation.vector, [-1.0, 0.0, 0.0], 1e-6);
}

#[test]
fn a_scene_with_no_skin_has_no_skeleton() {
    let message = skeleton("a.gltf", Gltf::of_the_l().bytes()).unwrap_err().to_string();
    assert!(message.contains("it has no skin"), "{message}");
}

#[test]
fn a_stale_count_loses_no_frames() {
    let skeleton = skeleton("a.bvh", arm("ZXY").replace("Frames: 2", "Frames: 1")).unwrap();
    assert_eq!(skeleton.frames, 2);
    assert_near(place(&skeleton, 1, 0.5), [0.0, 7.0, 0.0], 1e-12);
}
