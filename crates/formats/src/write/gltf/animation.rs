//! One of a glTF file's animations.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::buffer::File;
use crate::scene::source::{pointer, zoom_pointer};
use crate::write::rig::{ExportRig, RigNode, scale_changes};
use crate::{Animation, Projection, Timeline, Transform};

const POINTER: &str = "KHR_animation_pointer";

/// `joints` gives the node and the keys of each joint of its figures.
pub fn add(file: &mut File, animation: &Animation, rig: &ExportRig, joints: &[(usize, Vec<Transform>)]) {
    let timeline = &animation.timeline;
    let (mut channels, mut samplers) = (Vec::new(), Vec::new());
    let mut add = |target: Value, input: usize, output: usize, interpolation: &str| {
        channels.push(json!({ "sampler": samplers.len(), "target": target }));
        samplers.push(json!({ "input": input, "output": output, "interpolation": interpolation }));
    };
    let nodes = rig.nodes.iter().enumerate().filter(|(_, node)| node.animated);
    let nodes = nodes.map(|(index, node)| {
        let node = node.sampled(timeline);
        let keys = rig.keys_of(&node, timeline);
        (index, Vec::from_iter(keys.iter().map(|&key| node.keys[key])), keys, !node.is_ever_hidden())
    });
    let (mut inputs, every_key) = (BTreeMap::new(), Vec::from_iter(0..timeline.keys()));
    let mut input_of = |file: &mut File, keys: Vec<usize>| {
        let add =
            |keys: &Vec<usize>| file.keys(&Vec::from_iter(keys.iter().map(|&key| time(timeline, key, key))));
        *inputs.entry(keys).or_insert_with_key(add)
    };
    let joints = joints.iter().map(|(node, transforms)| (*node, transforms.clone(), every_key.clone(), true));
    for (index, transforms, keys, may_scale) in nodes.chain(joints) {
        let input = input_of(file, keys);
        for (path, output) in add_keys(file, &transforms, may_scale) {
            add(json!({ "node": index, "path": path }), input, output, "LINEAR");
        }
    }
    for (index, node) in rig.nodes.iter().enumerate().filter(|(_, node)| node.is_ever_hidden()) {
        let (times, scales) = appearance(node, timeline);
        add(json!({ "node": index, "path": "scale" }), file.keys(&times), file.keys(&scales), "STEP");
    }
    let zooms = zooms(file, rig);
    for (path, values) in &zooms {
        let target = json!({ "path": "pointer", "extensions": { POINTER: { "pointer": path } } });
        add(target, input_of(file, every_key.clone()), file.keys(values), "LINEAR");
        file.declare("extensionsUsed", POINTER.into());
    }
    if let Some((start, source)) =
        animation.original.as_ref().and_then(|it| Some((it.start, it.scene.source.as_ref()?)))
    {
        let shift = timeline.frame(0) / timeline.fps - start;
        // glTF has no time before 0, so a channel that would start there is left out.
        for channel in source.other_channels.iter().filter(|channel| channel.times[0] + shift >= 0.0) {
            // Keys of a camera's other lengths would still be in the original's unit.
            let is_length = |path: &str| ["/xmag", "/znear", "/zfar"].iter().any(|it| path.ends_with(it));
            let is_stale = |path: &str| zooms.contains_key(path) || rig.unit_scale != 1.0 && is_length(path);
            if pointer(&channel.target).is_some_and(is_stale) {
                continue;
            }
            let times: Vec<_> = channel.times.iter().map(|time| [(time + shift) as f32]).collect();
            let mut target = channel.target.clone();
            if let Some(&holder) = target["node"].as_u64().and_then(|node| rig.holders.get(node as usize)) {
                target["node"] = holder.into();
            }
            let interpolation = channel.interpolation.as_deref().unwrap_or("LINEAR");
            add(target, file.keys(&times), channel.output, interpolation);
        }
    }
    if !channels.is_empty() {
        // glTF has no field for these, so they are left where a pipeline's scripts can find them.
        let extras =
            json!({ "fps": timeline.fps, "startFrame": timeline.start_frame, "frames": timeline.frames });
        let mut clip = json!({ "name": animation.name });
        (clip["channels"], clip["samplers"], clip["extras"]) = (channels.into(), samplers.into(), extras);
        file.push("animations", clip);
    }
}

/// The keys of each property of a camera that zooms, by its pointer. Several nodes may share one camera.
fn zooms(file: &File, rig: &ExportRig) -> BTreeMap<String, Vec<[f32; 1]>> {
    let mut zooms = BTreeMap::new();
    for (node, json) in rig.nodes.iter().zip(file.json["nodes"].as_array().into_iter().flatten()) {
        let (Some(camera), [first, _, ..]) = (json["camera"].as_u64(), &node.lenses[..]) else { continue };
        let keys = |scale: f64| {
            let value = |projection| match projection {
                Projection::Perspective { fov } => fov,
                Projection::Orthographic { height } => height / 2.0,
            };
            node.lenses.iter().map(|lens| [(value(lens.projection) * scale) as f32]).collect()
        };
        let path = zoom_pointer(camera as usize, first.projection);
        if let Some(lens) = path.strip_suffix("ymag") {
            zooms.insert(format!("{lens}xmag"), keys(first.aspect.unwrap_or(1.0)));
        }
        zooms.insert(path, keys(1.0));
    }
    zooms
}

/// Midway between two keys, which may be the same.
fn time(timeline: &Timeline, before: usize, after: usize) -> [f32; 1] {
    [(timeline.frame(before).midpoint(timeline.frame(after)) / timeline.fps) as f32]
}

/// The accessor for each path.
fn add_keys(file: &mut File, keys: &[Transform], may_scale: bool) -> Vec<(&'static str, usize)> {
    let translations: Vec<[f32; 3]> = keys.iter().map(|key| key.translation.cast().into()).collect();
    let rotations: Vec<[f32; 4]> = keys.iter().map(|key| key.rotation.coords.cast().into()).collect();
    let mut paths = vec![("translation", file.keys(&translations)), ("rotation", file.keys(&rotations))];
    if may_scale && scale_changes(keys) {
        let scales: Vec<[f32; 3]> = keys.iter().map(|key| key.scale.cast().into()).collect();
        paths.push(("scale", file.keys(&scales)));
    }
    paths
}

/// The times and scales of a node that is hidden for a time. Core glTF can hide one only by scaling it to nothing.
/// Each step comes half a key early, so that no rounding of a time can make it a frame late.
fn appearance(node: &RigNode, timeline: &Timeline) -> (Vec<[f32; 1]>, Vec<[f32; 3]>) {
    let keys = match node.scale_changes() {
        true => Vec::from_iter(1..timeline.keys()),
        false => node.switches(timeline),
    };
    let step = |key: usize| {
        let scale = node.keys[key.min(node.keys.len() - 1)].scale.cast::<f32>().into();
        (time(timeline, key.saturating_sub(1), key), if node.is_shown(key) { scale } else { [0.0; 3] })
    };
    [0].into_iter().chain(keys).map(step).unzip()
}
