//! Writing motion. The tests in tests/pipeline hold the same files to other programs.

use std::sync::Arc;

use manyworlds_formats::{
    Animation, AnimationFormat, AnimationTrack, Binding, BodySample, Conversion, Files, Mesh, Original,
    SceneGraph, Space, Timeline, Unit, UpAxis, Warning, read_scene, split_rigid, write_animation,
};
use nalgebra::{Isometry3, Matrix4, UnitQuaternion, Vector3};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::samples::{self, Gltf, assert_near};
use crate::skeletons::skinned_gltf;

const TIMELINE: Timeline = Timeline { fps: 4.0, start_frame: 0, frames: 5, subframes: 1, places: Vec::new() };
pub const Z_UP_IN_CM: Space = Space { unit: Unit::Centimetres, up: UpAxis::Z };

/// It moves and tumbles steadily, 2.5 radians a frame, with every other quaternion negated.
fn tumbling(name: &str, start: Isometry3<f64>, timeline: &Timeline) -> AnimationTrack {
    let (velocity, spin) = (Vector3::new(1.0, 2.0, 3.0), Vector3::new(0.0, 6.0, 8.0));
    let state = |key: usize| {
        let time = timeline.time(key);
        let turn = (UnitQuaternion::new(spin * time) * start.rotation).into_inner()
            * if key.is_multiple_of(2) { 1.0 } else { -1.0 };
        let pose = Isometry3::from_parts(
            (start.translation.vector + velocity * time).into(),
            UnitQuaternion::new_unchecked(turn),
        );
        BodySample { pose, velocity, spin }
    };
    let mesh = Arc::new(Mesh::cuboid(Vector3::new(1.0, 2.0, 3.0)));
    AnimationTrack {
        first_key: 0,
        name: name.into(),
        fixed: false,
        states: (0..timeline.keys()).map(state).collect(),
        mesh,
        binding: None,
        paint: None,
    }
}

pub fn plain(names: &[&str], timeline: Timeline) -> Animation {
    let tracks = names.iter().map(|name| tumbling(name, Isometry3::identity(), &timeline)).collect();
    Animation {
        name: "take".into(),
        timeline,
        tracks,
        wholes: Vec::new(),
        figures: Vec::new(),
        views: Vec::new(),
        original: None,
    }
}

/// Those nodes tumble away from where the scene has them.
pub fn onto(scene: SceneGraph, nodes: &[usize]) -> Animation {
    let track = |&node: &usize| {
        let (pose, stretch) = split_rigid(&scene.world_matrix(node, Some(0.0)));
        AnimationTrack {
            first_key: 0,
            binding: Some(Binding { node, to_body: stretch.to_homogeneous() }),
            ..tumbling(&scene.nodes[node].name, pose, &TIMELINE)
        }
    };
    let tracks = nodes.iter().map(track).collect();
    let original = Some(Original { scene: Arc::new(scene), to_world: Matrix4::identity(), start: 0.0 });
    Animation { tracks, original, ..plain(&[], TIMELINE) }
}

pub fn written(
    animation: &Animation,
    format: AnimationFormat,
    space: impl Into<Conversion>,
) -> (Vec<u8>, Vec<Warning>) {
    let (folder, mut warnings) = (tempfile::tempdir().unwrap(), Vec::new());
    write_animation(&folder.path().join("out"), format, animation, space, &mut warnings).unwrap();
    (std::fs::read(folder.path().join("out")).unwrap(), warnings)
}

fn read_back(animation: &Animation, space: Space) -> SceneGraph {
    samples::scene("a.glb", &written(animation, AnimationFormat::Glb, space).0).unwrap().0
}

fn csv(animation: &Animation, space: Space) -> String {
    String::from_utf8(written(animation, AnimationFormat::Csv, space).0).unwrap()
}

#[test]
fn csv_numbers_are_converted_and_frames_count_from_the_start_frame() {
    let text = csv(&plain(&["a"], Timeline { start_frame: 1001, subframes: 2, ..TIMELINE }), Z_UP_IN_CM);
    let row: Vec<f64> =
        text.lines().nth(2).unwrap().split(',').filter_map(|cell| cell.parse().ok()).collect();
    let (sin, cos) = 0.625f64.sin_cos();
    let spin = [0.0, -8f64.to_degrees(), 6f64.to_degrees()];
    let expected = [
        &[1001.5, 0.125, 12.5, -37.5, 25.0][..],
        &[0.0, -0.8 * sin, 0.6 * sin, cos],
        &[100.0, -300.0, 200.0],
        &spin,
    ]
    .concat();
    assert!(row.len() == 15 && row.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-12), "{row:?}");
    assert!(text.lines().count() == 10 && text.lines().last().unwrap().starts_with("1005,1.0,a,"));
}

#[test]
fn csv_names_stay_text() {
    let text = csv(
        &plain(&["=1+1", "a,\"b\"", "'-x", "it's"], Timeline { frames: 1, ..TIMELINE }),
        Space::default(),
    );
    for cell in [",'=1+1,", ",\"a,\"\"b\"\"\",", ",''-x,", ",it's,"] {
        assert!(text.contains(cell), "{text}");
    }
}

#[test]
fn gltf_keys_never_flip_sign_and_its_mesh_is_converted() {
    let scene = read_back(&plain(&["a"], TIMELINE), Z_UP_IN_CM);
    let turns = &scene.nodes[0].keyframes.rotation.as_ref().unwrap().values;
    assert!(turns.len() == 5 && turns.windows(2).all(|pair| pair[0].dot(&pair[1]) > 0.0));
    assert_near(scene.meshes[0].bounds().unwrap().size(), [100.0, 300.0, 200.0], 0.0);
}

#[test]
fn keys_that_were_added_are_written_only_for_what_turns_far() {
    let places = vec![0.0, 0.5, 1.0, 2.0];
    let mut animation = plain(&["top", "still"], Timeline { frames: 3, places, ..TIMELINE });
    let turning = animation.tracks[1].states.clone();
    let unturned = move |key| BodySample { pose: turning.at(key).pose.translation.into(), ..turning.at(key) };
    animation.tracks[1].states = manyworlds_formats::BodySamples::new(unturned);
    let scene = read_back(&animation, Space::default());
    assert_eq!([0, 1].map(|node| scene.key_times(node)), [&[0.0, 0.125, 0.25, 0.5][..], &[0.0, 0.25, 0.5]]);
    let usd = String::from_utf8(written(&animation, AnimationFormat::Usda, Space::default()).0).unwrap();
    assert_eq!([" 0.5: ", " 1: "].map(|time| usd.matches(time).count()), [2, 4]);
}

/// A scene in centimetres, with a camera of each kind. The first has a 50 mm lens on a 36 mm sensor.
fn with_cameras() -> Animation {
    let (yfov, aspect) = (2.0 * (36.0 * 9.0 / 16.0 / 2.0 / 50f64).atan(), 16.0 / 9.0);
    let cameras = json!([
        { "type": "perspective", "perspective": { "yfov": yfov, "aspectRatio": aspect, "znear": 10 } },
        { "type": "orthographic", "orthographic": { "xmag": 200, "ymag": 100, "znear": 10, "zfar": 500 } },
    ]);
    let mut gltf =
        Gltf::empty().with("nodes", json!([{ "camera": 0 }, { "camera": 1 }])).with("cameras", cameras);
    gltf.animate(0, "", "LINEAR", &[0.0, 1.0], &[[100.0], [300.0]]);
    gltf.point(0, "/cameras/1/orthographic/ymag");
    let mut animation = onto(gltf.scene(), &[]);
    animation.original.as_mut().unwrap().to_world = Matrix4::new_scaling(0.01);
    animation
}

#[test]
fn a_cameras_lengths_and_zoom_change_units_with_its_scene() {
    let scene = read_back(&with_cameras(), Space::default());
    let [round, flat] = [0, 1].map(|node| scene.nodes[node].camera.unwrap());
    assert_near(
        Vector3::new(round.near, flat.far.unwrap(), flat.projection.height_at(1.0)),
        [0.1, 5.0, 2.0],
        1e-9,
    );
    assert!((scene.nodes[1].zoom.as_ref().unwrap().value(1.0) - 6.0).abs() < 1e-6);
}

#[test]
fn a_50_mm_lens_is_50_mm_in_usd() {
    let usd = String::from_utf8(written(&with_cameras(), AnimationFormat::Usda, Z_UP_IN_CM).0).unwrap();
    assert!(usd.contains("focalLength = 50.0\n") && usd.contains("horizontalAperture = 36.0\n"), "{usd}");
    assert!(usd.contains("clippingRange = (10.0, 500.0)"), "{usd}");
}

#[test]
fn a_skinned_mesh_that_is_a_body_is_written_with_the_shape_that_its_joints_gave_it() {
    for knee in [0.5, 1.0] {
        let mut gltf = skinned_gltf().with("animations", json!([]));
        gltf.0["nodes"][2]["translation"][1] = knee.into();
        gltf.0["nodes"][3]["scale"] = json!([0.01, 0.01, 0.01]);
        let scene = read_back(&onto(gltf.scene(), &[3]), Space::default());
        assert_near(scene.flattened().bounds().unwrap().max, [2.0, 1.0 + 2.0 * knee, 2.0], 1e-5);
        assert!(!scene.nodes[3].skinned && scene.is_animated(3));
    }
}

#[test]
fn an_even_parent_needs_no_new_node_and_the_node_keeps_its_scale_and_extras() {
    let nodes = json!([{ "children": [1], "scale": [2, 2, 2] }, { "mesh": 0, "scale": [1, -2, 3], "extras": { "id": 7 } }]);
    let gltf = Gltf::of_the_l().with("nodes", nodes).with("materials", json!([{ "name": "oak" }]));
    let (bytes, _) = written(&onto(gltf.scene(), &[1]), AnimationFormat::Gltf, Space::default());
    let out: Value = serde_json::from_slice(&bytes).unwrap();
    assert_eq!(
        (&out["nodes"][0], &out["materials"], &out["meshes"]),
        (&gltf.0["nodes"][0], &gltf.0["materials"], &gltf.0["meshes"])
    );
    assert_eq!(
        (&out["nodes"][1]["scale"], &out["nodes"][1]["extras"]["id"]),
        (&json!([1.0, -2.0, 3.0]), &json!(7))
    );
    assert_eq!(
        (out["nodes"].as_array().unwrap().len(), out["animations"][0]["channels"].as_array().unwrap().len()),
        (2, 2)
    );
}

#[test]
fn an_uneven_parent_gets_one_node_that_undoes_its_scale() {
    let nodes = json!([{ "children": [1], "scale": [2, 0.2, 0.2] }, { "name": "plank", "mesh": 0 }]);
    let scene = read_back(&onto(Gltf::of_the_l().with("nodes", nodes).scene(), &[1]), Space::default());
    assert_eq!((scene.nodes.len(), Vec::from_iter(scene.ancestry(1))), (3, vec![1, 2, 0]));
    assert_near(scene.nodes[2].transform.scale, [0.5, 5.0, 5.0], 1e-6);
}

/// A chain of four nodes, some bodies and some keyframed, with turns and with even, uneven and negative scales.
#[test]
fn bound_meshes_follow_their_bodies_under_any_hierarchy() {
    let mut random = StdRng::seed_from_u64(5);
    for round in 0..150 {
        let scales = [[1.0, 1.0, 1.0], [2.0, 2.0, 2.0], [2.0, 0.5, 1.0], [-1.0, 1.0, 1.0], [1.0, -3.0, 0.7]];
        let mut node = |index: usize| {
            let turn = UnitQuaternion::new(Vector3::from_fn(|_, _| f64::from(random.random_range(-1..2))));
            let (scale, children) =
                (scales.choose(&mut random), Vec::from_iter((index < 3).then_some(index + 1)));
            json!({ "mesh": 0, "children": children, "translation": [1, 2, 3], "rotation": turn.coords.as_slice(), "scale": scale })
        };
        let mut gltf = Gltf::of_the_l().with("nodes", (0..4).map(&mut node).collect());
        gltf.animate(
            random.random_range(0..4),
            "rotation",
            "LINEAR",
            &[0.0, 1.0],
            &[[0.0, 0.0, 0.0, 1.0], [0.6, 0.0, 0.0, 0.8]],
        );
        let bodies: Vec<usize> = (0..4).filter(|_| random.random_bool(0.6)).collect();
        let mut animation = onto(gltf.scene(), &bodies);
        for track in animation.tracks.iter_mut().filter(|_| random.random_bool(0.3)) {
            track.fixed = true;
        }
        let space = if round % 2 == 0 { Space::default() } else { Z_UP_IN_CM };
        let scene = read_back(&animation, space);
        for (track, key) in animation.tracks.iter().flat_map(|track| (0..5).map(move |key| (track, key))) {
            let (binding, pose) =
                (track.binding.unwrap(), track.states.at(if track.fixed { 0 } else { key }).pose);
            let holder = scene
                .subtree(binding.node)
                .into_iter()
                .find(|&node| scene.nodes[node].mesh.is_some())
                .unwrap();
            let seen =
                space.to_standard().to_homogeneous() * scene.world_matrix(holder, Some(TIMELINE.time(key)));
            let wanted = pose.to_homogeneous() * binding.to_body;
            assert!(
                (seen - wanted).amax() < 2e-5 * wanted.amax(),
                "round {round}, node {}, key {key}: {seen} {wanted}",
                binding.node
            );
        }
    }
}

#[test]
fn the_originals_own_animation_and_compression_survive() {
    for bytes in [samples::DRACO, samples::MESHOPT] {
        let scene = read_back(&onto(samples::scene("a.glb", bytes).unwrap().0, &[]), Space::default());
        let block = scene.nodes.iter().find(|node| node.name == "block").unwrap();
        assert_near(block.transform_at(Some(1.0)).translation, [4.0, 0.0, 0.0], 1e-3);
        assert_near(scene.flattened().bounds().unwrap().size(), [3.0, 1.0, 2.0], 1e-3);
    }
    let (bytes, _) =
        written(&onto(samples::busy_gltf().scene(), &[0]), AnimationFormat::Gltf, Space::default());
    let text = String::from_utf8(bytes).unwrap();
    assert!(text.contains("\"weights\"") && !text.contains("KHR_physics_rigid_bodies"));
}

#[test]
fn positions_that_meshopt_has_rounded_are_written_with_their_true_bounds() {
    let mut bytes = samples::MESHOPT.to_vec();
    let stated = bytes.windows(10).position(|text| text == b"\"max\":[1.5").unwrap();
    bytes[stated + 9] = b'4';
    let animation = onto(samples::scene("a.glb", &bytes).unwrap().0, &[]);
    let out: Value =
        serde_json::from_slice(&written(&animation, AnimationFormat::Gltf, Space::default()).0).unwrap();
    let positions = out["meshes"][0]["primitives"][0]["attributes"]["POSITION"].as_u64().unwrap();
    assert_eq!(out["accessors"][positions as usize]["max"], json!([1.5, 0.5, 1.0]));
}

#[test]
fn a_layer_whose_folder_is_missing_is_refused_and_leaves_no_copy_of_its_set() {
    let stage = b"#usda 1.0\n(metersPerUnit = 1)\ndef Cube \"A\" {\n}\n";
    let mut files = Files::embedded([("set.usda".to_owned(), &stage[..])]);
    let animation = onto(read_scene(&mut files, "set.usda", &mut Vec::new()).unwrap(), &[0]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("absent/take.usda");
    write_animation(&path, AnimationFormat::Usda, &animation, Space::default(), &mut Vec::new()).unwrap_err();
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}
