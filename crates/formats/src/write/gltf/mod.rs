//! glTF and GLB: a node for each body, a skin for each figure, and animations with a key on every frame.

mod animation;
mod buffer;
mod figure;
mod merge;
mod mesh;
mod original;
mod paint;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use self::buffer::File;
use self::mesh::add_mesh_of;
use super::rig::ExportRig;
use crate::error::Faulty;
use crate::{Animation, Lens, Projection, Space, Transform};

/// The node and the keys of each joint of the figures.
type Joints = Vec<(usize, Vec<Transform>)>;

/// Each clip is an animation of the same nodes, which stand as the first starts.
pub fn build(first: &Animation, others: &[Animation], space: Space) -> Faulty<File> {
    let rig = ExportRig::new(first, space)?;
    let (mut file, joints) = stage(first, &rig, space)?;
    animation::add(&mut file, first, &rig, &joints);
    for clip in others {
        let own = ExportRig::new(clip, space)?;
        rig.check_same_nodes(&own, &clip.name)?;
        let joints = if clip.figures.is_empty() { Vec::new() } else { stage(clip, &own, space)?.1 };
        animation::add(&mut file, clip, &own, &joints);
    }
    Ok(file)
}

/// All but the animation.
fn stage(animation: &Animation, rig: &ExportRig, space: Space) -> Faulty<(File, Joints)> {
    let original =
        animation.original.as_ref().and_then(|original| Some((original, original.scene.source.as_deref()?)));
    let mut file = match original {
        Some((_, source)) => original::carry_over(source)?,
        None => File::new(json!({ "asset": { "version": "2.0" } })),
    };
    file.imported_materials = file.count("materials");
    file.json["asset"]["generator"] = concat!("manyworlds ", env!("CARGO_PKG_VERSION")).into();
    let carried = original.map_or(&[][..], |_| &rig.holders);
    // Nodes that take over the contents of an original one get them from the original's JSON.
    let mut holds_original = vec![false; rig.nodes.len()];
    carried.iter().for_each(|&holder| holds_original[holder] = true);
    let mut meshes = FxHashMap::default();
    for (index, node) in rig.nodes.iter().enumerate().skip(carried.len()) {
        let mut json = original::node(&node.name, &node.keys[0], node.children.iter().copied());
        if let Some(mesh) = node.mesh.as_ref().filter(|_| !holds_original[index]) {
            let added = *meshes
                .entry(Arc::as_ptr(mesh))
                .or_insert_with(|| add_mesh_of(&mut file, node, &mesh.welded()));
            added.into_iter().for_each(|mesh| json["mesh"] = mesh.into());
        }
        if let Some(camera) = node.lenses.first().filter(|_| !holds_original[index]) {
            json["camera"] = file.push("cameras", camera_json(&node.name, camera)).into();
        }
        file.push("nodes", json);
    }
    if let Some((original, _)) = original {
        original::update_nodes(&mut file, &original.scene, rig);
        original::convert_lengths(&mut file, rig.unit_scale);
    }
    paint::apply(&mut file, rig);
    let add = |figure| figure::add(&mut file, figure, &animation.timeline, space);
    let figures: Vec<figure::Added> = animation.figures.iter().map(add).collect::<Faulty<_>>()?;
    let roots = rig.roots.iter().chain(figures.iter().flat_map(|figure| &figure.roots));
    show(&mut file, &animation.name, &Vec::from_iter(roots.copied()));
    Ok((file, figures.into_iter().flat_map(|figure| figure.joints).collect()))
}

fn show(file: &mut File, name: &str, roots: &[usize]) {
    let shown = file.json["scene"].as_u64().unwrap_or(0) as usize;
    let exists = file.json["scenes"][shown].is_object();
    let shown = if exists { shown } else { file.push("scenes", json!({ "name": name })) };
    file.json["scene"] = shown.into();
    if !roots.is_empty() {
        file.json["scenes"][shown]["nodes"] = json!(roots);
    }
}

fn camera_json(name: &str, camera: &Lens) -> Value {
    match camera.projection {
        Projection::Perspective { fov } => {
            let mut lens = json!({ "yfov": fov, "znear": camera.near });
            camera.aspect.into_iter().for_each(|aspect| lens["aspectRatio"] = aspect.into());
            camera.far.into_iter().for_each(|far| lens["zfar"] = far.into());
            let mut json = json!({ "name": name, "type": "perspective", "perspective": lens });
            // glTF itself has only the angle.
            if let Some(width) = camera.sensor_width {
                let focal_length = camera.projection.focal_length(width / camera.aspect.unwrap_or(1.0));
                json["extras"] = json!({ "focal_length": focal_length as f32, "sensor_width": width });
            }
            json
        }
        Projection::Orthographic { height } => {
            let (xmag, ymag) = (height / 2.0 * camera.aspect.unwrap_or(1.0), height / 2.0);
            let lens =
                json!({ "xmag": xmag, "ymag": ymag, "znear": camera.near, "zfar": camera.finite_far() });
            json!({ "name": name, "type": "orthographic", "orthographic": lens })
        }
    }
}
