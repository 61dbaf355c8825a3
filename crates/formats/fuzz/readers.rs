//! Reads the input as the format that it starts like, or else as each.
//! Whatever is read must be safe to measure and to write out again.
#![no_main]

use std::sync::Arc;

use manyworlds_formats::{
    Animation, AnimationFormat, AnimationTrack, Binding, BodySample, Figure, Files, JointMotion, Original,
    SceneGraph, Skeleton, Space, Timeline, read_scene, read_skeleton, split_rigid, write_animation,
};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    read_as_track(bytes);
    let names: &[&str] = match bytes {
        [b'g', b'l', ..] | [b'{', ..] => &["a.glb"],
        [b'p', b'l', ..] => &["a.ply"],
        [b's', b'o', ..] | [b'C', b'O', ..] => &["a.stl"],
        [b'K', b'a', ..] | [b';', b' ', ..] => &["a.fbx"],
        [b'H', b'I', ..] => &["a.bvh"],
        [b'#', b'u', ..] | [b'P', b'X' | b'K', ..] => &["a.usd"],
        _ => &["a.obj", "a.ply", "a.stl", "a.glb", "a.bvh"],
    };
    for &name in names {
        // The input serves as its own material library too.
        let mut files = Files::embedded([name, "a.mtl"].map(|name| (name.to_owned(), bytes)));
        if let Ok(skeleton) = read_skeleton(&mut files, name, None, &mut Vec::new()) {
            write_figure(skeleton);
        }
        let Ok(scene) = read_scene(&mut files, name, &mut Vec::new()) else { continue };
        assert!(scene.flattened().measure().area.is_finite());
        if ["a.fbx", "a.glb", "a.usd"].contains(&name) {
            write_onto(scene);
        }
    }
});

fn read_as_track(bytes: &[u8]) {
    let options = manyworlds_formats::TrackOptions { fps: Some(24.0), ..Default::default() };
    let mut files = Files::embedded([("a.csv".to_owned(), bytes)]);
    if let Ok(track) = manyworlds_formats::read_track(&mut files, "a.csv", &options, &mut Vec::new()) {
        assert!(track.rows.array_windows().all(|[before, after]| before.time < after.time));
        assert!(track.rows.iter().filter_map(|row| row.position).all(|it| it.norm().is_finite()));
    }
}

/// Every node drops by one unit.
fn write_onto(scene: SceneGraph) {
    let track = |node: usize| {
        let (pose, stretch) = split_rigid(&scene.world_matrix(node, Some(0.0)));
        let mut states = [BodySample { pose, velocity: Default::default(), spin: Default::default() }; 2];
        states[1].pose.translation.y -= 1.0;
        let binding = Some(Binding { node, to_body: stretch.to_homogeneous() });
        AnimationTrack {
            name: scene.nodes[node].name.clone(),
            fixed: false,
            states: states.into_iter().collect(),
            first_key: 0,
            mesh: Arc::default(),
            binding,
            paint: None,
        }
    };
    let tracks = scene.shown().into_iter().map(track).collect();
    let to_world = Space::default().to_standard().to_homogeneous();
    let original = Some(Original { scene: Arc::new(scene), to_world, start: 0.0 });
    let animation = Animation { tracks, original, ..empty() };
    for format in [AnimationFormat::Glb, AnimationFormat::Fbx, AnimationFormat::Usda, AnimationFormat::Usdc] {
        write(format, &animation);
    }
}

/// It goes from its rest pose to the middle of its clip.
fn write_figure(skeleton: Skeleton) {
    let poses =
        [skeleton.rest(), skeleton.pose_at(skeleton.duration() / 2.0)].map(|it| skeleton.to_local(&it));
    let motion = |joint: usize| JointMotion::Local(poses.iter().map(|pose| pose[joint]).collect());
    let figure = Figure {
        name: "figure".into(),
        joints: (0..skeleton.joints.len()).map(motion).collect(),
        skeleton: Arc::new(skeleton),
        placement: Default::default(),
        up: Default::default(),
        shapes: Vec::new(),
        tracks: Vec::new(),
    };
    let animation = Animation { figures: vec![figure], ..empty() };
    write(AnimationFormat::Bvh, &animation);
    write(AnimationFormat::Fbx, &animation);
    write(AnimationFormat::Glb, &animation);
}

fn empty() -> Animation {
    Animation {
        name: "take".into(),
        timeline: Timeline { fps: 1.0, start_frame: 0, frames: 2, subframes: 1, places: Vec::new() },
        tracks: Vec::new(),
        wholes: Vec::new(),
        figures: Vec::new(),
        views: Vec::new(),
        original: None,
    }
}

/// It may be refused, as long as nothing panics.
fn write(format: AnimationFormat, animation: &Animation) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    _ = write_animation(&folder.path().join("a"), format, animation, Space::default(), &mut Vec::new());
}
