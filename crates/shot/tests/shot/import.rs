use std::collections::BTreeMap;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use manyworlds_formats::{Mesh, Projection};
use manyworlds_physics::{Body, Role, Shape};
use manyworlds_shot::{Diagnostic, Shot, Source};
use nalgebra::Vector3;
use serde_json::{Value, json};

use crate::{assert_close, assert_near, warnings};

const QUARTER_TURN_ABOUT_Z: [f64; 4] = [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2];

/// A glTF scene and its buffer. Mesh 0 is a cube of side 2, and shapes 0 and 1 are a box and a sphere as wide.
/// Sampler 0 slides 4 along X from 1 to 3 s, and sampler 1 makes a quarter turn about Z meanwhile. Samplers 2 and 3
/// take one number from 1 to 3, and from 0 to 4.
pub fn scene(nodes: Value, channels: Value, joints: Value) -> BTreeMap<String, std::sync::Arc<[u8]>> {
    let cube = Mesh::cuboid(Vector3::repeat(2.0));
    let mut floats: Vec<f64> =
        (0..12).flat_map(|triangle| cube.corners(triangle)).flat_map(<[f64; 3]>::from).collect();
    floats.extend(
        [1.0, 3.0, 0.0, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0].into_iter().chain(QUARTER_TURN_ABOUT_Z),
    );
    let buffer: Vec<u8> = floats.iter().flat_map(|&it| (it as f32).to_le_bytes()).collect();
    let accessor = |float: usize, count: usize, kind: &str| json!({ "bufferView": 0, "byteOffset": 4 * float, "componentType": 5126, "count": count, "type": kind });
    let list = nodes.as_array().unwrap();
    let is_root = |node: &usize| {
        !list.iter().any(|it| it["children"].as_array().is_some_and(|it| it.contains(&json!(node))))
    };
    let samplers = json!([{ "input": 1, "output": 2 }, { "input": 1, "output": 3 }, { "input": 1, "output": 1 }, { "input": 1, "output": 4 }]);
    let shapes = json!([{ "type": "box", "box": { "size": [2, 2, 2] } }, { "type": "sphere", "sphere": { "radius": 1 } }]);
    let materials = json!([{ "staticFriction": 0.7, "dynamicFriction": 0.7, "restitution": 0.2 }]);
    let root = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": Vec::from_iter((0..list.len()).filter(is_root)) }],
        "nodes": nodes,
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": 0.5, "znear": 0.1, "aspectRatio": 1.5 } }],
        "animations": [{ "samplers": samplers, "channels": channels }],
        "accessors": [accessor(0, 36, "VEC3"), accessor(108, 2, "SCALAR"), accessor(110, 2, "VEC3"), accessor(116, 2, "VEC4"), accessor(112, 2, "SCALAR")],
        "bufferViews": [{ "buffer": 0, "byteLength": buffer.len() }],
        "buffers": [{ "uri": "set.bin", "byteLength": buffer.len() }],
        "extensions": {
            "KHR_implicit_shapes": { "shapes": shapes },
            "KHR_physics_rigid_bodies": { "physicsMaterials": materials, "physicsJoints": joints },
        },
    });
    [("set.gltf".into(), root.to_string().into_bytes().into()), ("set.bin".into(), buffer.into())].into()
}

pub fn try_import(nodes: Value, channels: Value, joints: Value, text: &str) -> Result<Shot, Diagnostic> {
    let text = format!("duration = 4\nimport.file = 'set.gltf'\n{text}");
    Shot::build(&Source { files: scene(nodes, channels, joints), ..Source::new("shot.toml", text) }, None)
}

fn import(nodes: Value, text: &str) -> Shot {
    try_import(nodes, json!([]), json!([]), text).unwrap()
}

pub fn physics(what: Value) -> Value {
    json!({ "KHR_physics_rigid_bodies": what })
}

fn body<'a>(shot: &'a Shot, name: &str) -> &'a Body {
    &shot.scene.blueprint().bodies[shot.body(name).unwrap()]
}

fn names(shot: &Shot) -> Vec<&str> {
    shot.bodies.iter().map(|body| body.name.as_str()).collect()
}

#[test]
fn a_cube_under_an_unevenly_scaled_or_mirrored_parent_is_the_box_that_is_seen() {
    let collider = physics(json!({ "motion": {}, "collider": { "geometry": { "shape": 0 } } }));
    for (cube, x) in [
        (json!({ "name": "cube", "mesh": 0 }), -2.0),
        (json!({ "name": "cube", "extensions": collider }), 2.0),
    ] {
        let shot =
            import(json!([{ "scale": [x, 0.2, 0.2], "translation": [0, 5, 0], "children": [1] }, cube]), "");
        let body = body(&shot, "cube");
        assert_close(body.mass.mass, 640.0);
        assert_near(body.mass.inertia.diagonal() / 640.0 * 12.0, [0.32, 16.16, 16.16]);
        assert_near(body.pose.translation.vector, [0.0, 5.0, 0.0]);
        assert_eq!(matches!(body.parts[0].shape, Shape::Cuboid { .. }), x > 0.0);
        assert_eq!(warnings(&shot), "");
    }
}

#[test]
fn colliders_belong_to_the_motion_above_them_and_are_otherwise_fixed() {
    let motion = json!({ "motion": { "mass": 3, "linearVelocity": [2, 0, 0], "gravityFactor": 0.5 } });
    let ball = physics(json!({ "collider": { "geometry": { "shape": 1 }, "physicsMaterial": 0 } }));
    let nodes = json!([
        { "name": "prop", "rotation": QUARTER_TURN_ABOUT_Z, "children": [1, 2], "extensions": physics(motion) },
        { "name": "knob", "translation": [1, 0, 0], "extensions": ball },
        { "name": "skin", "mesh": 0 },
        { "name": "egg", "translation": [9, 0, 0], "scale": [1, 2, 1], "extensions": ball },
        { "name": "backdrop", "mesh": 0, "translation": [0, 0, -9] },
    ]);
    let shot = import(nodes.clone(), "");
    assert_eq!(names(&shot), ["prop", "egg"]);
    let (prop, egg) = (body(&shot, "prop"), body(&shot, "egg"));
    assert_eq!((prop.mass.mass, prop.material.friction, prop.material.bounce), (3.0, 0.7, 0.2));
    assert_near(prop.mass.center, [1.0, 0.0, 0.0]);
    assert_near(prop.velocity, [0.0, 2.0, 0.0]);
    assert!(matches!((&prop.role, &prop.parts[0].shape), (Role::Loose, Shape::Sphere { .. })));
    assert!(matches!((&egg.role, &egg.parts[0].shape), (Role::Fixed, Shape::Mesh(_))));
    assert_eq!(prop.gravity_factor, 0.5);
    assert!(warnings(&shot).contains("nothing collides with \"backdrop\""));

    let shot = import(nodes, "[[body]]\nname = 'backdrop'\nfixed = true\n[[body]]\nname = 'prop'\nmass = 7");
    assert_eq!((names(&shot), warnings(&shot)), (vec!["prop", "egg", "backdrop"], String::new()));
    assert_eq!((body(&shot, "prop").mass.mass, body(&shot, "prop").material.friction), (7.0, 0.7));
}

#[test]
fn without_physics_each_mesh_is_a_body_unless_its_group_is_named() {
    let nodes = json!([
        { "name": "mug", "children": [1, 2] },
        { "name": "cup", "mesh": 0 },
        { "name": "handle", "mesh": 0, "translation": [3, 0, 0] },
        { "name": "desk", "mesh": 0, "translation": [0, -5, 0], "scale": [3, 0, 3] },
    ]);
    let fixed = |shot: &Shot| {
        Vec::from_iter(shot.scene.blueprint().bodies.iter().map(|it| matches!(it.role, Role::Fixed)))
    };
    assert_eq!(fixed(&import(nodes.clone(), "")), [false, false, true]);
    assert_eq!(
        fixed(&import(nodes.clone(), "import.fixed = true\n[[body]]\nname = 'cup'\nfixed = false")),
        [false, true, true]
    );
    let shot = import(nodes.clone(), "[[body]]\nname = 'mug'");
    assert_eq!(names(&shot), ["mug", "desk"]);
    assert_near(body(&shot, "mug").mass.center, [1.5, 0.0, 0.0]);
    let error = try_import(nodes, json!([]), json!([]), "[[body]]\nname = 'Handel'").unwrap_err();
    assert_eq!(error.help.unwrap(), "did you mean `handle`?");
}

#[test]
fn units_and_z_up_convert_the_whole_scene_and_a_suspect_size_is_warned_of() {
    let nodes =
        json!([{ "name": "a", "mesh": 0, "translation": [0, 30, 100], "scale": [5, 5, 5] }, { "camera": 0 }]);
    assert!(warnings(&import(nodes.clone(), "")).contains("`units = \"cm\"` makes it 0.100 m"));
    let shot = import(nodes, "import.units = 'cm'\nimport.up = 'z'");
    assert_near(body(&shot, "a").pose.translation.vector, [0.0, 1.0, -0.3]);
    assert_close(body(&shot, "a").mass.mass, 1.0);
    assert_near(shot.cameras[0].pose(0.0) * -Vector3::z(), [0.0, -1.0, 0.0]);
    assert_eq!(
        (shot.cameras[0].projection(0.0), shot.cameras[0].aspect),
        (Projection::Perspective { fov: 0.5 }, 1.5)
    );
}

#[test]
fn an_imported_zoom_plays_from_the_start_frame_and_one_that_no_lens_has_is_refused() {
    let zoom = |sampler: usize| {
        let pointer = json!({ "KHR_animation_pointer": { "pointer": "/cameras/0/perspective/yfov" } });
        let channels =
            json!([{ "sampler": sampler, "target": { "path": "pointer", "extensions": pointer } }]);
        try_import(json!([{ "mesh": 0 }, { "camera": 0 }]), channels, json!([]), "start_frame = 36")
    };
    let shot = zoom(2).unwrap();
    assert_eq!(warnings(&shot), "");
    for (time, fov) in [(0.0, 1.5), (1.0, 2.5), (2.0, 3.0)] {
        assert_eq!(shot.cameras[0].projection(time), Projection::Perspective { fov });
    }
    assert!(zoom(3).unwrap_err().to_string().contains("each `yfov` between 0 and π"));
}

#[test]
fn a_child_of_a_turning_node_follows_the_arc_from_the_start_frame() {
    let nodes = json!([{ "children": [1, 2] }, { "name": "hand", "mesh": 0, "translation": [3, 0, 0] }, { "camera": 0, "translation": [3, 0, 0] }]);
    let channels = json!([{ "sampler": 1, "target": { "node": 0, "path": "rotation" } }]);
    let text = "start_frame = 24\n[[body]]\nname = 'hand'\nrelease = 1.5";
    let shot = try_import(nodes.clone(), channels.clone(), json!([]), text).unwrap();
    let Role::Animated { keyframes, release: Some(1.5) } = &body(&shot, "hand").role else { panic!() };
    assert_eq!((keyframes[0].time, keyframes.len()), (0.0, shot.cameras[0].keyframes.len()));
    for time in [0.0, 0.37, 1.0, 1.61, 2.0, 3.0] {
        let angle = f64::min(time / 2.0, 1.0) * FRAC_PI_2;
        let on_the_arc = Vector3::new(angle.cos(), angle.sin(), 0.0) * 3.0;
        assert!((shot.cameras[0].pose(time).translation.vector - on_the_arc).norm() < 3e-5, "at {time} s");
    }
    let late = try_import(nodes, channels, json!([]), "start_frame = 1001").unwrap();
    assert!(warnings(&late).contains("is keyed from 1 to 3 s"), "{}", warnings(&late));
}

#[test]
fn a_scene_opens_as_a_shot_only_if_it_carries_physics() {
    let open = |node: Value| {
        let folder = tempfile::tempdir().unwrap();
        for (name, bytes) in scene(json!([node]), json!([]), json!([])) {
            std::fs::write(folder.path().join(name.replace("set.gltf", "it's \"set\".gltf")), bytes).unwrap();
        }
        Shot::load(&folder.path().join("it's \"set\".gltf"))
    };
    assert!(open(json!({ "mesh": 0 })).unwrap_err().message.contains("carries no physics"));
    let shot = open(json!({ "mesh": 0, "extensions": physics(json!({ "motion": {} })) })).unwrap();
    assert_eq!(Shot::build(&shot.source, None).unwrap().motion_key, shot.motion_key);
    assert!(warnings(&shot).contains("has no collider, so it touches nothing"));
    assert_eq!(shot.warnings[0].place, None);
    assert_eq!(shot.nothing_varies(), None);
}

#[test]
fn an_animated_character_is_no_body_and_a_prop_keeps_its_place_in_its_hand() {
    let nodes = json!([
        { "name": "skin", "mesh": 0, "skin": 0 },
        { "name": "hand" },
        { "name": "cup", "mesh": 0, "translation": [0, 5, 0] },
    ]);
    let slide = json!([{ "sampler": 0, "target": { "node": 1, "path": "translation" } }]);
    let shot = try_import(nodes, slide, json!([]), "[[body]]\nname = 'cup'\nride = 'hand'").unwrap();
    assert_eq!(names(&shot), ["cup"]);
    let Role::Animated { keyframes, .. } = &body(&shot, "cup").role else { panic!("not animated") };
    assert_near(manyworlds_physics::pose_at(keyframes, 2.0).translation.vector, [2.0, 5.0, 0.0]);
}

#[test]
fn the_first_copy_of_a_node_is_the_node_itself() {
    let text = "[[body]]\nname = 'cup'\ncount = 3\nscatter = { center = [0, 0, 0], radius = 20 }";
    let shot = import(json!([{ "name": "cup", "mesh": 0 }, { "name": "saucer", "mesh": 0 }]), text);
    assert_eq!(names(&shot), ["cup.1", "saucer", "cup.2", "cup.3"]);
    assert_eq!(Vec::from_iter(shot.bodies.iter().map(|it| it.binding.is_some())), [true, true, false, false]);
    assert_close(body(&shot, "cup.3").mass.mass, 8000.0);
}

#[test]
fn only_and_without_choose_nodes_by_their_names_and_paths() {
    let cube = |name: &str, x: f64| json!({ "name": name, "mesh": 0, "translation": [x, 0, 0] });
    let room = json!({ "name": "room", "children": [1, 2] });
    let nodes = json!([room, cube("chair 1", 0.0), cube("chair 2", 3.0), cube("tree", 6.0)]);
    assert_eq!(names(&import(nodes.clone(), "import.only = ['/room']")), ["chair 1", "chair 2"]);
    assert_eq!(names(&import(nodes.clone(), "import.without = ['room/*2']")), ["chair 1", "tree"]);
    assert_eq!(names(&import(nodes.clone(), "import.only = ['c*r*']\nimport.without = ['*1']")), ["chair 2"]);
    let refusal = try_import(nodes, json!([]), json!([]), "import.only = ['/chair 1']").unwrap_err();
    assert!(refusal.message.contains("nothing in it fits"), "{refusal}");
}

#[test]
fn loose_frees_the_bodies_that_it_names_and_those_below_them() {
    let cube = |name: &str, x: f64| json!({ "name": name, "mesh": 0, "translation": [x, 0, 0] });
    let room = json!({ "name": "room", "children": [1, 2] });
    let nodes = json!([room, cube("chair 1", 0.0), cube("chair 2", 3.0), cube("tree", 6.0)]);
    let text = |more: &str| format!("import.fixed = true\nimport.loose = {more}");
    let moving = |more: &str| {
        let shot = import(nodes.clone(), &text(more));
        ["chair 1", "chair 2", "tree"].map(|name| !matches!(body(&shot, name).role, Role::Fixed))
    };
    assert_eq!(moving("['/room']"), [true, true, false]);
    assert_eq!(moving("['*2', 'tree']"), [false, true, true]);
    assert_eq!(moving("['chair*']\n[[body]]\nname = 'chair 1'\nfixed = true"), [false, true, false]);
    let refusal = try_import(nodes.clone(), json!([]), json!([]), &text("['table']")).unwrap_err();
    assert!(refusal.message.contains("fits no body"), "{refusal}");
}
