//! Reads the input as the format that it starts like, or else as each.
//! Whatever is read must be safe to measure and to write out again.
#![no_main]

use std::sync::Arc;

use manyworlds_formats::{
    Animation, AnimationFormat, Binding, Files, Original, Scene, Space, State, Timeline, Track, read_scene,
    split_rigid, write_animation,
};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let names: &[&str] = match bytes {
        [b'g', b'l', ..] | [b'{', ..] => &["a.glb"],
        [b'p', b'l', ..] => &["a.ply"],
        [b's', b'o', ..] | [b'C', b'O', ..] => &["a.stl"],
        _ => &["a.obj", "a.ply", "a.stl", "a.glb"],
    };
    for &name in names {
        // The input serves as its own material library too.
        let mut files = Files::embedded([name, "a.mtl"].map(|name| (name.to_owned(), bytes)));
        let Ok(scene) = read_scene(&mut files, name, &mut Vec::new()) else { continue };
        assert!(scene.flattened().measure().area.is_finite());
        if name == "a.glb" {
            write_onto(scene);
        }
    }
});

/// Every node drops by one unit.
fn write_onto(scene: Scene) {
    let track = |node: usize| {
        let (pose, stretch) = split_rigid(&scene.world_matrix(node, Some(0.0)));
        let mut states = vec![State { pose, velocity: Default::default(), spin: Default::default() }; 2];
        states[1].pose.translation.y -= 1.0;
        let binding = Some(Binding { node, to_body: stretch.to_homogeneous() });
        Track { name: scene.nodes[node].name.clone(), fixed: false, states, mesh: Arc::default(), binding }
    };
    let tracks = scene.shown().into_iter().map(track).collect();
    let to_world = Space::default().to_standard().to_homogeneous();
    let original = Some(Original { scene: Arc::new(scene), to_world, start: 0.0 });
    let timeline = Timeline { fps: 1.0, start_frame: 0, frames: 2, subframes: 1 };
    let animation = Animation { name: "take".into(), timeline, tracks, views: Vec::new(), original };
    // There is no such folder, so the file is built in memory and then refused.
    let refusal = write_animation(
        "absent/a.glb".as_ref(),
        AnimationFormat::Glb,
        &animation,
        Space::default(),
        &mut Vec::new(),
    );
    assert!(refusal.is_err());
}
