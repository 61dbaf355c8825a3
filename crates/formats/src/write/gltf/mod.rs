//! glTF and GLB: a node for each body, and one animation with a key on every frame.

mod buffer;
mod original;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use self::buffer::File;
use super::rig::{Rig, RigNode};
use crate::error::Faulty;
use crate::read::gltf::Source;
use crate::{Animation, Camera, Mesh, Projection, color_to_linear};

pub fn build(animation: &Animation, rig: &Rig) -> Faulty<File> {
    let original =
        animation.original.as_ref().and_then(|original| Some((original, original.scene.source.as_deref()?)));
    let mut file = match original {
        Some((_, source)) => original::carry_over(source)?,
        None => File::new(json!({ "asset": { "version": "2.0" } })),
    };
    file.json["asset"]["generator"] = concat!("manyworlds ", env!("CARGO_PKG_VERSION")).into();
    let carried = original.map_or(&[][..], |_| &rig.holders);
    // Nodes that take over the contents of an original one get them from the original's JSON.
    let mut holds_original = vec![false; rig.nodes.len()];
    carried.iter().for_each(|&holder| holds_original[holder] = true);
    let mut meshes = FxHashMap::default();
    for (index, node) in rig.nodes.iter().enumerate().skip(carried.len()) {
        let mut json = json!({ "name": node.name });
        original::set_transform(&mut json, &node.keys[0]);
        if !node.children.is_empty() {
            json["children"] = json!(node.children);
        }
        if let Some(mesh) = node.mesh.as_ref().filter(|_| !holds_original[index]) {
            let added =
                *meshes.entry(Arc::as_ptr(mesh)).or_insert_with(|| add_mesh(&mut file, &node.name, mesh));
            added.into_iter().for_each(|mesh| json["mesh"] = mesh.into());
        }
        if let Some(camera) = node.camera.as_ref().filter(|_| !holds_original[index]) {
            json["camera"] = file.push("cameras", camera_json(&node.name, camera)).into();
        }
        file.push("nodes", json);
    }
    if let Some((original, _)) = original {
        original::update_nodes(&mut file, &original.scene, rig);
    }
    show(&mut file, &animation.name, &rig.roots);
    add_animation(&mut file, animation, rig, original.map(|(original, source)| (original.start, source)));
    Ok(file)
}

fn show(file: &mut File, name: &str, roots: &[usize]) {
    let shown = file.json["scene"].as_u64().unwrap_or(0) as usize;
    let shown = if file.json["scenes"][shown].is_object() {
        shown
    } else {
        file.push("scenes", json!({ "name": name }))
    };
    file.json["scene"] = shown.into();
    if !roots.is_empty() {
        file.json["scenes"][shown]["nodes"] = json!(roots);
    }
}

/// `None` if no triangle has any size.
fn add_mesh(file: &mut File, name: &str, mesh: &Mesh) -> Option<usize> {
    let mesh = Some(mesh.welded()).filter(|mesh| !mesh.triangles.is_empty())?;
    let only_color = mesh.only_color().or(mesh.colors.is_empty().then_some(Mesh::GREY));
    // Corners that agree in everything become one vertex.
    let mut known = FxHashMap::default();
    let (mut positions, mut normals, mut colors, mut indices) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let corner_normals = mesh.corner_normals();
    for (corner, (&vertex, normal)) in
        mesh.triangles.as_flattened().iter().zip(corner_normals.as_flattened()).enumerate()
    {
        let color = only_color.is_none().then(|| mesh.colors.as_flattened()[corner]);
        indices.push(*known.entry((vertex, normal.map(f32::to_bits), color)).or_insert_with(|| {
            positions.push(mesh.vertices[vertex as usize].cast::<f32>().into());
            normals.push((*normal).into());
            colors.extend(color.map(color_to_linear));
            positions.len() as u32 - 1
        }));
    }
    let mut attributes =
        json!({ "POSITION": file.attribute(&positions), "NORMAL": file.attribute(&normals) });
    if !colors.is_empty() {
        attributes["COLOR_0"] = file.attribute(&colors).into();
    }
    let [r, g, b] = only_color.map_or([1.0; 3], color_to_linear);
    let pbr = json!({ "baseColorFactor": [r, g, b, 1.0], "metallicFactor": 0.0, "roughnessFactor": 0.6 });
    let material =
        file.push("materials", json!({ "name": name, "pbrMetallicRoughness": pbr, "doubleSided": true }));
    let primitive =
        json!({ "attributes": attributes, "indices": file.indices(&indices), "material": material });
    Some(file.push("meshes", json!({ "name": name, "primitives": [primitive] })))
}

fn camera_json(name: &str, camera: &Camera) -> Value {
    match camera.projection {
        Projection::Perspective { fov } => {
            let mut lens = json!({ "yfov": fov, "znear": camera.near });
            camera.aspect.into_iter().for_each(|aspect| lens["aspectRatio"] = aspect.into());
            camera.far.into_iter().for_each(|far| lens["zfar"] = far.into());
            json!({ "name": name, "type": "perspective", "perspective": lens })
        }
        Projection::Orthographic { height } => {
            let (xmag, ymag) = (height / 2.0 * camera.aspect.unwrap_or(1.0), height / 2.0);
            let lens =
                json!({ "xmag": xmag, "ymag": ymag, "znear": camera.near, "zfar": camera.finite_far() });
            json!({ "name": name, "type": "orthographic", "orthographic": lens })
        }
    }
}

/// `original` is the time of the original at the start, and its source.
fn add_animation(file: &mut File, animation: &Animation, rig: &Rig, original: Option<(f64, &Source)>) {
    let timeline = &animation.timeline;
    let (mut channels, mut samplers) = (Vec::new(), Vec::new());
    let mut add = |target: Value, input: usize, output: usize, interpolation: &str| {
        channels.push(json!({ "sampler": samplers.len(), "target": target }));
        samplers.push(json!({ "input": input, "output": output, "interpolation": interpolation }));
    };
    let mut input = None;
    for (index, node) in rig.nodes.iter().enumerate().filter(|(_, node)| node.animated) {
        let times = || {
            (0..timeline.keys()).map(|key| [(timeline.frame(key) / timeline.fps) as f32]).collect::<Vec<_>>()
        };
        let input = *input.get_or_insert_with(|| file.keys(&times()));
        for (path, output) in add_keys(file, node) {
            add(json!({ "node": index, "path": path }), input, output, "LINEAR");
        }
    }
    if let Some((start, source)) = original {
        let shift = timeline.frame(0) / timeline.fps - start;
        // glTF has no time before 0, so a channel that would start there is left out.
        for channel in source.other_channels.iter().filter(|channel| channel.times[0] + shift >= 0.0) {
            let times: Vec<_> = channel.times.iter().map(|time| [(time + shift) as f32]).collect();
            let mut target = channel.target.clone();
            if let Some(&holder) = target["node"].as_u64().and_then(|node| rig.holders.get(node as usize)) {
                target["node"] = holder.into();
            }
            add(
                target,
                file.keys(&times),
                channel.output,
                channel.interpolation.as_deref().unwrap_or("LINEAR"),
            );
        }
    }
    if !channels.is_empty() {
        // glTF has no field for these, so they are left where a pipeline's scripts can find them.
        let extras =
            json!({ "fps": timeline.fps, "startFrame": timeline.start_frame, "frames": timeline.frames });
        file.push(
            "animations",
            json!({ "name": animation.name, "channels": channels, "samplers": samplers, "extras": extras }),
        );
    }
}

/// The accessor for each path.
fn add_keys(file: &mut File, node: &RigNode) -> Vec<(&'static str, usize)> {
    let translations: Vec<[f32; 3]> = node.keys.iter().map(|key| key.translation.cast().into()).collect();
    let rotations: Vec<[f32; 4]> = node.keys.iter().map(|key| key.rotation.coords.cast().into()).collect();
    let mut paths = vec![("translation", file.keys(&translations)), ("rotation", file.keys(&rotations))];
    if node.scale_changes() {
        let scales: Vec<[f32; 3]> = node.keys.iter().map(|key| key.scale.cast().into()).collect();
        paths.push(("scale", file.keys(&scales)));
    }
    paths
}
