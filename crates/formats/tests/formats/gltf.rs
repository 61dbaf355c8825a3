//! Reading glTF.

use std::f64::consts::FRAC_PI_2;

use manyworlds_formats::{AxisKind, ColliderShape, Projection, Surface, split_rigid};
use nalgebra::{Matrix4, Vector3};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::json;

use crate::samples::{self, Gltf, assert_near};

#[test]
fn uneven_and_negative_scales_compose_down_the_hierarchy() {
    let half = 0.5f64.sqrt();
    let nodes = json!([
        { "children": [1], "scale": [-2, 1, 1], "translation": [10, 0, 0] },
        { "mesh": 0, "rotation": [0, 0, half, half], "scale": [1, 1, 3] },
    ]);
    let mesh = Gltf::of_the_l().with("nodes", nodes).scene().flattened();
    let measures = mesh.measure();
    assert!((measures.volume.unwrap() - 36.0).abs() < 1e-9);
    assert_near(measures.center_of_mass.unwrap(), [10.0 + 10.0 / 6.0, 5.0 / 6.0, 3.0], 1e-9);
    assert_eq!(Surface::new(&mesh).turned_over, 0, "a mirror keeps outside out");
}

#[test]
fn any_matrix_is_a_rigid_pose_after_a_stretch() {
    let mut random = StdRng::seed_from_u64(3);
    for _ in 0..500 {
        let mut matrix = Matrix4::identity();
        matrix
            .view_mut((0, 0), (3, 4))
            .iter_mut()
            .for_each(|entry| *entry = f64::from(random.random_range(-1..2)));
        let (pose, stretch) = split_rigid(&matrix);
        assert!((pose.to_homogeneous() * stretch.to_homogeneous() - matrix).amax() < 1e-12, "{matrix}");
    }
}

#[test]
fn strips_fans_and_interleaved_sparse_and_quantized_positions_are_read() {
    let mut gltf = Gltf::empty().with("nodes", json!([{ "mesh": 0 }]));
    let strip = gltf.floats("VEC3", &[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]]);
    // A square of side 2 whose corners are 8 bytes apart, after 2 bytes of something else. Its third is replaced.
    let shorts = |values: &[i16]| Vec::from_iter(values.iter().flat_map(|value| value.to_le_bytes()));
    let most = i16::MAX;
    let view = gltf.view(&shorts(&[9, -most, -most, 0, 9, most, -most, 0, 9, 5, 5, 5, 9, -most, most, 0]));
    gltf.0["bufferViews"][view]["byteStride"] = 8.into();
    let (at, values) = (gltf.view(&[2]), gltf.view(&shorts(&[most, most, 0])));
    let sparse = json!({ "count": 1, "indices": { "bufferView": at, "componentType": 5121 }, "values": { "bufferView": values } });
    let fan = json!({ "bufferView": view, "byteOffset": 2, "componentType": 5122, "normalized": true, "count": 4, "type": "VEC3", "sparse": sparse });
    let fan = gltf.push("accessors", fan);
    let primitives = [(strip, 5), (fan, 6), (strip, 1)]
        .map(|(positions, mode)| json!({ "attributes": { "POSITION": positions }, "mode": mode }));
    let mesh = gltf.with("meshes", json!([{ "primitives": primitives }])).scene().flattened();
    assert_eq!((mesh.triangles.len(), mesh.measure().area), (4, 5.0));
    assert!(mesh.corner_normals().as_flattened().iter().all(|normal| normal.z == 1.0));
}

#[test]
fn draco_and_meshopt_give_the_block_and_its_motion() {
    for bytes in [samples::DRACO, samples::MESHOPT] {
        let (scene, warnings) = samples::scene("a.glb", bytes).unwrap();
        let mesh = scene.flattened();
        assert_eq!((mesh.triangles.len(), mesh.only_color(), warnings), (12, Some([255, 0, 0]), vec![]));
        assert_near(mesh.bounds().unwrap().size(), [3.0, 1.0, 2.0], 1e-3);
        let block = scene.nodes.iter().find(|node| node.name == "block").unwrap().transform_at(Some(1.0));
        assert_near(block.translation, [4.0, 0.0, 0.0], 1e-3);
        assert_near(block.rotation.scaled_axis(), [0.0, FRAC_PI_2, 0.0], 1e-3);
    }
}

#[test]
fn keyframes_step_turn_evenly_and_follow_their_slopes() {
    let mut gltf = Gltf::of_the_l();
    gltf.animate(0, "scale", "STEP", &[0.0, 1.0 / 3.0], &[[1.0; 3], [2.0; 3]]);
    // The far quaternion has the other sign: the turn is still the short one.
    gltf.animate(
        0,
        "rotation",
        "LINEAR",
        &[0.0, 2.0],
        &[[0.0, 0.0, 0.0, 1.0], [0.0, -1f32.sin(), 0.0, -1f32.cos()]],
    );
    // x = t³, and y = t.
    let cubic = [[0.0; 3], [0.0; 3], [0.0, 1.0, 0.0], [12.0, 1.0, 0.0], [8.0, 2.0, 0.0], [0.0; 3]];
    gltf.animate(0, "translation", "CUBICSPLINE", &[0.0, 2.0], &cubic);
    gltf.animate(0, "scale", "STEP", &[0.0], &[[9.0; 3]]);
    let (scene, warnings) = samples::scene("a.gltf", &gltf.bytes()).unwrap();
    assert!(warnings[0].message.contains("animation 3"), "{warnings:?}");
    for (time, scale) in [(-1.0, 1.0), (0.25, 1.0), (1.0 / 3.0, 2.0), (1.5, 2.0), (9.0, 2.0)] {
        let (transform, t) = (scene.nodes[0].transform_at(Some(time)), time.clamp(0.0, 2.0));
        assert_eq!(transform.scale.x, scale);
        assert_near(transform.rotation.scaled_axis(), [0.0, t, 0.0], 1e-6);
        assert_near(transform.translation, [t * t * t, t, 0.0], 1e-12);
    }
}

#[test]
fn physics_and_cameras_arrive_with_the_extensions_defaults() {
    let scene = samples::busy_gltf().scene();
    let [body, pivot, eye, wall] = &scene.nodes[..] else { panic!() };
    let (motion, collider) = (body.motion.as_ref().unwrap(), body.collider.as_ref().unwrap());
    assert_eq!(
        (motion.mass, motion.velocity, motion.gravity_factor),
        (Some(2.0), Vector3::new(1.0, 2.0, 3.0), 1.0)
    );
    assert_eq!(collider.geometry, ColliderShape::Capsule { radii: [0.25, 0.5], height: 2.0 });
    assert_eq!(collider.material.map(|it| (it.static_friction, it.dynamic_friction)), Some((0.6, 0.2)));
    let joint = pivot.joint.as_ref().unwrap();
    assert_eq!(
        (joint.limits[1].freedom, joint.limits[1].axes, joint.limits[1].min),
        (AxisKind::Angular, [false, true, false], Some(-1.0))
    );
    assert_eq!((joint.connected_node, joint.drives[0].velocity_target), (2, Some(3.0)));
    assert_eq!(eye.camera.unwrap().projection, Projection::Perspective { fov: 0.5 });
    // A node's geometry has its children's too, and not its own scale.
    let ColliderShape::Mesh { mesh, convex_hull: true } = eye.collider.as_ref().unwrap().geometry else {
        panic!()
    };
    assert_near(scene.meshes[mesh].bounds().unwrap().max, [7.0, 2.0, 2.0], 0.0);
    assert_eq!(wall.collider.as_ref().unwrap().geometry, ColliderShape::Mesh { mesh: 0, convex_hull: false });
    assert!((wall.transform.matrix().row(0) - nalgebra::RowVector4::new(0.0, 1.0, 0.0, 7.0)).amax() < 1e-12);
    assert!(
        wall.collider.as_ref().unwrap().fault.as_ref().unwrap().contains("collision filter 0 is missing")
    );
}

#[test]
fn names_are_unique_and_one_that_the_file_gives_is_kept() {
    let nodes = json!([{ "name": "a" }, { "name": "a" }, { "name": "a.001" }, {}, { "name": "node3" }]);
    let names =
        Vec::from_iter(Gltf::empty().with("nodes", nodes).scene().nodes.into_iter().map(|node| node.name));
    assert_eq!(names, ["a", "a.002", "a.001", "node3.001", "node3"]);
}

#[test]
fn only_the_default_scene_is_shown() {
    let gltf = Gltf::of_the_l()
        .with("nodes", json!([{ "mesh": 0 }, { "mesh": 0 }]))
        .with("scenes", json!([{ "nodes": [0] }, { "nodes": [1, 1] }]))
        .with("scene", 1.into());
    assert_eq!(gltf.scene().shown(), [1]);
}

#[test]
fn a_missing_or_remote_texture_is_only_a_warning() {
    let gltf = Gltf::of_the_l()
        .with("images", json!([{ "uri": "wood.png" }, { "uri": "https://example.invalid/a.png" }]));
    let (_, warnings) = samples::scene("a.gltf", &gltf.bytes()).unwrap();
    assert!(
        warnings[0].message.contains("only local files") && warnings[1].message.contains("wood.png"),
        "{warnings:?}"
    );
}

#[test]
fn a_skinned_mesh_is_where_its_joints_put_it_whatever_its_own_node_says() {
    let mut gltf = crate::skeletons::skinned_gltf();
    gltf.0["nodes"][3] =
        json!({ "mesh": 0, "skin": 0, "scale": [0.01, 0.01, 0.01], "translation": [7, 0, 0] });
    samples::assert_is_the_l(&gltf.scene().flattened());
    // The knee carries the top of the L, and rises by 0.5 under a scale of 2.
    gltf.0["nodes"][2]["translation"][1] = 1.into();
    assert_near(gltf.scene().flattened().bounds().unwrap().max, [2.0, 3.0, 2.0], 1e-9);
}

#[test]
fn morph_targets_have_the_weights_of_the_node_or_else_of_the_mesh() {
    let mut gltf = Gltf::of_the_l().with("nodes", json!([{ "mesh": 0 }, { "mesh": 0, "weights": [0, 2] }]));
    let up = gltf.floats("VEC3", &[[0.0, 1.0, 0.0]; 12]);
    gltf.0["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": 0 }, { "POSITION": up }]);
    gltf.0["meshes"][0]["weights"] = json!([0.5, 0]);
    let scene = gltf.scene();
    for (node, top) in scene.nodes.iter().zip([[3.0; 3], [2.0, 4.0, 2.0]]) {
        assert_near(scene.meshes[node.mesh.unwrap()].bounds().unwrap().max, top, 0.0);
    }
}

#[test]
fn keyframes_by_pointer_move_their_node() {
    let mut gltf = Gltf::of_the_l();
    gltf.animate(0, "", "LINEAR", &[0.0, 2.0], &[[0.0; 3], [2.0, 4.0, 6.0]]);
    gltf.point(0, "/nodes/0/translation");
    assert_near(gltf.scene().nodes[0].transform_at(Some(1.0)).translation, [1.0, 2.0, 3.0], 0.0);
    gltf.point(0, "/nodes/0/extensions/KHR_physics_rigid_bodies/motion/linearVelocity");
    assert!(samples::refusal("a.gltf", gltf.bytes()).contains("`linearVelocity`"));
}

#[test]
fn shears_and_instances_that_would_be_lost_are_refused() {
    let sheared = json!([{ "mesh": 0, "matrix": [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1] }]);
    let message = samples::refusal("a.gltf", Gltf::of_the_l().with("nodes", sheared).bytes());
    assert!(message.starts_with("a.gltf, node 0: its matrix shears"), "{message}");
    let instanced = Gltf::of_the_l().with("extensionsUsed", json!(["EXT_mesh_gpu_instancing"]));
    assert!(samples::refusal("a.gltf", instanced.bytes()).contains("export them as nodes"));
}
