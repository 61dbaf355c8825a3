//! FBX in and out. The tests in tests/pipeline trade the same things with Blender.

use std::sync::Arc;

use manyworlds_formats::{
    Animation, AnimationFormat, Conversion, Files, Mesh, SceneGraph, Skeleton, Space, Timeline, UpAxis,
    read_scene, read_skeleton, write_clips,
};
use nalgebra::{Matrix4, UnitQuaternion, Vector3};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::samples::{self, assert_near};
use crate::writing::{Z_UP_IN_CM, onto, plain};

const SET: &str = include_str!("files/set.fbx");
const PICTURE: &[u8] = include_bytes!("files/red-blue.png");
const CORNERS: [[f64; 3]; 4] = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
const TIMELINE: Timeline =
    Timeline { fps: 4.0, start_frame: 1001, frames: 5, subframes: 1, places: Vec::new() };

fn scene(bytes: impl AsRef<[u8]>) -> SceneGraph {
    samples::scene("a.fbx", bytes.as_ref()).unwrap().0
}

fn skeleton(bytes: impl AsRef<[u8]>, clip: Option<&str>) -> manyworlds_formats::Result<Skeleton> {
    read_skeleton(&mut Files::embedded([("a.fbx".into(), bytes.as_ref())]), "a.fbx", clip, &mut Vec::new())
}

fn node(scene: &SceneGraph, name: &str) -> usize {
    scene.nodes.iter().position(|node| node.name == name).unwrap()
}

/// In the file's coordinates.
fn placed(scene: &SceneGraph, name: &str, time: Option<f64>) -> Mesh {
    let node = node(scene, name);
    scene.meshes[scene.nodes[node].mesh.unwrap()].transformed(&scene.world_matrix(node, time))
}

#[track_caller]
fn assert_has_vertices(mesh: &Mesh, expected: &[Vector3<f64>], tolerance: f64) {
    assert_eq!(mesh.vertices.len(), expected.len());
    for point in expected {
        assert!(
            mesh.vertices.iter().any(|it| (it - point).norm() < tolerance),
            "{point} is not in {:?}",
            mesh.vertices
        );
    }
}

fn corners_under(matrix: Matrix4<f64>) -> [Vector3<f64>; 4] {
    CORNERS.map(|corner| matrix.transform_point(&corner.into()).coords)
}

fn shift(by: [f64; 3]) -> Matrix4<f64> {
    Matrix4::new_translation(&by.into())
}

/// In degrees, X first.
fn turn([x, y, z]: [f64; 3]) -> Matrix4<f64> {
    Matrix4::from_euler_angles(x.to_radians(), y.to_radians(), z.to_radians())
}

/// The prop's node, by the product that Autodesk's manual gives. Its order of rotation is ZXY.
fn prop_matrix(about_z: f64) -> Matrix4<f64> {
    let about = |pivot: [f64; 3], matrix: Matrix4<f64>| shift(pivot) * matrix * shift(pivot.map(|it| -it));
    let own = turn([0.0, 30.0, 0.0]) * turn([20.0, 0.0, 0.0]) * turn([0.0, 0.0, about_z]);
    let rotation = turn([10.0, 0.0, 20.0]) * own * turn([0.0, 30.0, 5.0]).transpose();
    let scaling = about([-1.0, 0.0, 2.0], Matrix4::new_nonuniform_scaling(&[2.0, 3.0, 4.0].into()));
    shift([5.5, 6.0, 7.0]) * about([1.0, 2.0, 3.0], rotation) * shift([0.0, 0.25, 0.0]) * scaling
}

fn written(clips: &[Animation], conversion: impl Into<Conversion>) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    write_clips(&folder.path().join("a.fbx"), AnimationFormat::Fbx, clips, conversion).unwrap();
    let bytes = std::fs::read(folder.path().join("a.fbx")).unwrap();
    assert!(strictly(&bytes).metadata.warnings.is_empty());
    bytes
}

fn strictly(bytes: &[u8]) -> ufbx::SceneRoot {
    let index_error_handling = ufbx::IndexErrorHandling::AbortLoading;
    let options =
        ufbx::LoadOpts { strict: true, disable_quirks: true, index_error_handling, ..Default::default() };
    ufbx::load_memory(bytes, options).unwrap()
}

#[test]
fn pivots_and_rotations_move_a_nodes_children_and_its_geometric_transform_does_not() {
    let scene = scene(SET);
    let geometric = shift([0.0, 0.0, 4.0])
        * turn([90.0, 0.0, 0.0])
        * Matrix4::new_nonuniform_scaling(&[1.0, 1.0, -2.0].into());
    // Its one curve turns it by 400° between two keys.
    for (time, angle) in
        [(None, 40.0), (Some(0.0), 0.0), (Some(1.3), 120.0), (Some(1.75), 300.0), (Some(3.0), 400.0)]
    {
        let prop = placed(&scene, "prop", time);
        assert_has_vertices(&prop, &corners_under(prop_matrix(angle) * geometric), 1e-6);
        assert_has_vertices(
            &placed(&scene, "lid", time),
            &corners_under(prop_matrix(angle) * shift([1.0, 0.0, 0.0])),
            1e-6,
        );
        // The mirror leaves it facing out.
        let volume = |[a, b, c]: [Vector3<f64>; 3]| a.dot(&b.cross(&c)) / 6.0;
        assert!(((0..4).map(|it| volume(prop.corners(it))).sum::<f64>() - 8.0).abs() < 1e-6);
    }
    assert_eq!(scene.stated.up, Some(UpAxis::Z));
    assert_near(scene.stated.to_standard() * Vector3::new(1.0, 2.0, 3.0), [0.0254, 0.0762, -0.0508], 1e-12);
}

#[test]
fn a_cycle_goes_on_to_the_end_of_its_take() {
    let scene = scene(SET.replace("Type: C", "Type: R"));
    assert_has_vertices(
        &placed(&scene, "lid", Some(2.5)),
        &corners_under(prop_matrix(200.0) * shift([1.0, 0.0, 0.0])),
        1e-6,
    );
}

#[test]
fn a_skeleton_rests_as_it_was_bound_and_its_clip_starts_with_its_take() {
    let arm = skeleton(SET, None).unwrap();
    assert_eq!((arm.frames, arm.frame_time, &arm.clips[..]), (61, 1.0 / 30.0, &["wave".to_owned()][..]));
    assert_eq!(Vec::from_iter(arm.joints.iter().map(|bone| &bone.name)), ["shoulder", "elbow"]);
    assert!(arm.joints[1].rest.rotation.angle() < 1e-9);
    assert_near(
        arm.pose_at(0.225)[1].transform_point(&[10.0, 0.0, 0.0].into()).coords,
        [10.0, 10.0, 0.0],
        1e-6,
    );
    assert_eq!(
        Vec::from_iter(arm.flesh().map(|(joint, vertex)| (joint, vertex.x.round()))),
        [(0, 0.0), (1, 20.0), (1, 20.0)]
    );
    assert!(skeleton(SET, Some("walk")).unwrap_err().to_string().contains("no clip `walk`: it has `wave`"));
    // As a body, the sleeve is as its joints hold it.
    let bent = [[0.0; 3], [10.0, 10.0, 0.0], [8.0, 10.0, 0.0]].map(Vector3::from);
    assert_has_vertices(&placed(&scene(SET), "sleeve", None), &bent, 1e-9);
}

#[test]
fn a_texture_is_found_where_it_is_usually_put_and_a_missing_one_is_named() {
    for path in
        ["props/../maps/grain.png", "props/grain.png", "props/a.fbm/grain.png", "props/textures/grain.png"]
    {
        let mut files = Files::embedded([("props/a.fbx".into(), SET.as_bytes()), (path.into(), PICTURE)]);
        let prop = placed(&read_scene(&mut files, "props/a.fbx", &mut Vec::new()).unwrap(), "prop", None);
        let mapping = prop.mapping(0).unwrap();
        let places = mapping.uvs.map(|uv| mapping.material.texture.as_ref().unwrap().place(uv));
        // Its UVs are doubled, and count up from the bottom.
        assert!([[0.0, 1.0], [1.0, 1.0], [0.0, 0.5]].iter().all(|uv| places.contains(uv)), "{places:?}");
        assert_eq!(prop.only_color(), Some([255; 3]));
    }
    for (text, cause) in
        [(SET.into(), "no such file"), (SET.replace(r"..\maps", r"\\server\maps"), "only local files")]
    {
        let (scene, warnings) = samples::scene("a.fbx", text.as_bytes()).unwrap();
        assert!(warnings[0].message.contains(&format!("`grain.png` was left out: {cause}")), "{warnings:?}");
        assert_eq!(placed(&scene, "prop", None).only_color(), Some([255, 0, 0]));
    }
}

#[test]
fn a_damaged_file_is_refused_with_its_cause() {
    let cases = [
        (SET.replace("a: 0,1,-3", "a: 0,9,-3"), "a.fbx: it is damaged"),
        (SET.replace("a: 0,0,0,1,", "a: 0,0,1e99,1,"), "a.fbx, node `prop`: a coordinate is"),
        (
            SET.replace("\"OO\",1,10", "\"OO\",7,10"),
            "a.fbx, node `prop`: it refers to a mesh that the file does not have",
        ),
        (SET.replace(",2.54", ",0"), "a.fbx: its `UnitScaleFactor` is 0"),
        (SET.replace("\"OO\",10,0", "\"OO\",10,11"), "cycle"),
        (
            SET.replace(
                "\t\tKeyTime: *2 {\n\t\t\ta: 46186158000,92372316000",
                "\t\tKeyTime: *1 {\n\t\t\ta: 0",
            ),
            "damaged",
        ),
        (SET[..SET.find("Connections").unwrap()].into(), "cut short"),
        (samples::obj(), "a.fbx: it is not an FBX file"),
    ];
    for (text, cause) in cases {
        let message = samples::scene("a.fbx", text.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(cause), "`{message}` does not say `{cause}`");
    }
    let whole = written(&[plain(&["box"], TIMELINE)], Space::default());
    let takes = whole.windows(5).position(|it| it == b"Takes").unwrap();
    assert!((1..takes).step_by(37).all(|length| samples::scene("a.fbx", &whole[..length]).is_err()));
    assert!(
        (1..SET.len() - 2)
            .step_by(13)
            .all(|length| samples::scene("a.fbx", &SET.as_bytes()[..length]).is_err())
    );
}

#[test]
fn no_change_of_a_few_bytes_causes_a_panic() {
    let (mut random, binary) =
        (StdRng::seed_from_u64(1), written(&[onto(scene(SET), &[0])], Space::default()));
    for whole in [SET.as_bytes(), &binary].into_iter().cycle().take(200) {
        let mut bytes = whole.to_vec();
        for _ in 0..3 {
            bytes[random.random_range(0..whole.len())] = b"0123456789-e\0\xff"[random.random_range(0..14)];
        }
        drop(skeleton(&bytes, None));
        if let Ok((scene, _)) = samples::scene("a.fbx", &bytes) {
            assert!(scene.flattened().measure().area.is_finite());
        }
    }
}

#[test]
fn a_fast_tumble_keeps_its_frames_and_its_arc_between_them_and_no_angle_jumps() {
    let animation = plain(&["a", "b"], TIMELINE);
    let bytes = written(&[animation], Conversion::default());
    let (scene, file) = (scene(&bytes), strictly(&bytes));
    assert_eq!(
        (scene.stated.metres, file.settings.frames_per_second, file.meshes.count),
        (Some(0.01), 4.0, 1)
    );
    for step in 0..=40 {
        let time = f64::from(step) / 40.0;
        let seen = scene.nodes[node(&scene, "b")].transform_at(Some(1001.0 / 4.0 + time));
        assert_near(seen.translation, [100.0, 200.0, 300.0].map(|it| it * time), 1e-3);
        let stray = seen.rotation.angle_to(&UnitQuaternion::new(Vector3::new(0.0, 6.0, 8.0) * time));
        assert!(stray < if step % 10 == 0 { 1e-5 } else { 0.03 }, "{stray} at {time} s");
    }
    let turns = file.anim_layers[0].anim_props.iter().filter(|it| it.prop_name == "Lcl Rotation");
    let mut curves = turns.flat_map(|it| it.anim_value.curves.iter().flatten());
    assert!(
        curves.all(|curve| curve.keyframes.windows(2).all(|it| (it[1].value - it[0].value).abs() < 90.0))
    );
}

#[test]
fn each_clip_is_a_stack_in_which_a_body_is_hidden_until_it_is_born() {
    let clip = |name: &str, first_key: usize| {
        let mut clip = Animation { name: name.into(), ..plain(&["box"], TIMELINE) };
        clip.tracks[0].first_key = first_key;
        clip
    };
    let file = strictly(&written(&[clip("early", 1), clip("late", 3)], Z_UP_IN_CM));
    assert_eq!(file.settings.axes.up, ufbx::CoordinateAxis::PositiveZ);
    for (stack, (name, born)) in file.anim_stacks.iter().zip([("early", 1), ("late", 3)]) {
        assert_eq!(
            (&*stack.element.name, stack.time_begin * 4.0, stack.time_end * 4.0),
            (name, 1001.0, 1005.0)
        );
        for key in 0..5 {
            let (time, shown) = (f64::from(1001 + key) / 4.0, f64::from(key >= born));
            let visibility =
                ufbx::evaluate_prop(&stack.anim, &file.nodes[1].element, "Visibility", time).value_vec4.x;
            assert_eq!(
                [visibility, ufbx::evaluate_transform(&stack.anim, &file.nodes[1], time).scale.y],
                [shown; 2]
            );
        }
    }
}

#[test]
fn a_take_of_an_imported_file_keeps_its_hierarchy_and_a_figure_its_skin() {
    let before = scene(SET);
    let take = onto(before.clone(), &[node(&before, "prop")]);
    let after = scene(written(std::slice::from_ref(&take), Space::default()));
    let parent = |name: &str| after.nodes[node(&after, name)].parent.map(|it| after.nodes[it].name.as_str());
    assert_eq!(["prop", "lid", "elbow"].map(parent), [None, Some("prop"), Some("shoulder")]);
    let start = placed(&before, "prop", Some(0.0)).transformed(&take.original.as_ref().unwrap().to_world);
    let states = &take.tracks[0].states;
    let expected = start.transformed(&(states.at(4).pose * states.at(0).pose.inverse()).to_homogeneous());
    assert_has_vertices(&placed(&after, "prop", Some(1.0)), &expected.vertices, 1e-4);

    let arm = Arc::new(skeleton(SET, None).unwrap());
    let poses = [0.0, 0.1, 0.2].map(|time| arm.to_local(&arm.pose_at(time)));
    let copy =
        skeleton(written(&[Animation::of_skeleton("wave", arm.clone(), &poses)], Space::default()), None)
            .unwrap();
    assert!(copy.pose_at(copy.duration())[1].rotation.angle_to(&arm.pose_at(0.2)[1].rotation) < 1e-6);
    assert!(
        copy.flesh().zip(arm.flesh()).filter(|(a, b)| a.0 == b.0 && (a.1 - b.1).norm() < 1e-9).count() == 3
    );
}

#[test]
fn text_reads_the_same_however_its_lines_end() {
    for ending in ["\r\n", "\r"] {
        assert_eq!(scene(SET.replace('\n', ending)).flattened().vertices, scene(SET).flattened().vertices);
    }
}
