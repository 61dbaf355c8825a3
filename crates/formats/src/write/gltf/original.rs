//! Carrying an imported glTF file over into the output.

use nalgebra::Matrix4;
use serde_json::{Value, json};

use super::buffer::File;
use super::mesh::add_mesh;
use crate::MAX_FILE_BYTES;
use crate::error::{Fault, Faulty, within_limit};
use crate::scene::source::GltfSource;
use crate::write::rig::ExportRig;
use crate::{SceneGraph, SceneNode, Transform};

/// The views are written unpacked, and a player must not simulate what is already baked.
const DROPPED: [&str; 4] =
    ["EXT_meshopt_compression", "KHR_meshopt_compression", "KHR_implicit_shapes", "KHR_physics_rigid_bodies"];

/// Everything but its animations, with its buffers and textures gathered into one buffer.
pub fn carry_over(source: &GltfSource) -> Faulty<File> {
    let mut json: Value =
        serde_json::from_str(&source.json).map_err(|error| Fault::malformed(error.to_string()))?;
    let are_objects = |list: &str| json[list].as_array().into_iter().flatten().all(Value::is_object);
    if !json["asset"].is_object()
        || !["nodes", "scenes", "images", "accessors", "bufferViews"].into_iter().all(are_objects)
    {
        bail!("the imported scene has a list where glTF has an object");
    }
    let images = source.images.iter().flatten().map(|(_, bytes)| bytes);
    within_limit(source.views.iter().chain(images).map(|bytes| bytes.len()).sum(), MAX_FILE_BYTES, "bytes")?;
    drop_extensions(&mut json);
    json["nodes"].as_array_mut().into_iter().flatten().for_each(drop_extensions);
    let [views, ..] = ["bufferViews", "buffers", "animations"].map(|key| take(&mut json, key));
    let mut file = File::new(json);
    for (view, bytes) in views.iter().filter_map(Value::as_array).flatten().zip(&source.views) {
        let mut view = view.clone();
        drop_extensions(&mut view);
        file.store(bytes, view);
    }
    for (index, image) in source.images.iter().enumerate() {
        let Some((media_type, bytes)) = image else { continue };
        let view = file.store(bytes, json!({}));
        let image = &mut file.json["images"][index];
        take(image, "uri");
        (image["bufferView"], image["mimeType"]) = (view.into(), (*media_type).into());
    }
    for (index, bounds) in &source.bounds {
        let accessor = &mut file.json["accessors"][index];
        (accessor["min"], accessor["max"]) = (bounds.min.as_slice().into(), bounds.max.as_slice().into());
    }
    Ok(file)
}

/// Brings the original's nodes up to date, and adds those that the rig has put between them.
pub fn update_nodes(file: &mut File, scene: &SceneGraph, rig: &ExportRig) {
    for (index, (before, node)) in scene.nodes.iter().zip(&rig.nodes).enumerate() {
        // A skinned mesh follows only its joints, so if they stay behind it must become the rigid mesh that was simulated.
        let is_driven =
            |node: usize| node < rig.nodes.len() && rig.ancestry(Some(node)).any(|node| node.driven);
        let skin = file.json["nodes"][index]["skin"]
            .as_u64()
            .map(|skin| &file.json["skins"][skin as usize]["joints"]);
        let mut joints = skin.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_u64);
        let loses_skin = is_driven(index) && joints.any(|joint| !is_driven(joint as usize));
        let json = &mut file.json["nodes"][index];
        if node.driven {
            json["name"] = node.name.as_str().into();
        }
        if node.animated || node.keys[0] != before.transform {
            set_transform(json, &node.keys[0]);
        }
        if node.children != before.children {
            json["children"] = json!(node.children);
        }
        let holder = rig.holders[index];
        for key in ["mesh", "camera", "skin", "weights"].into_iter().filter(|_| holder != index) {
            if let Some(value) = take(&mut file.json["nodes"][index], key) {
                file.json["nodes"][holder][key] = value;
            }
        }
        if loses_skin {
            make_rigid(file, holder, before, scene);
        }
    }
}

/// Shows a skinned mesh as its joints held it. If they held it whole, that is the file's own mesh, with its
/// textures, under one more transform.
fn make_rigid(file: &mut File, holder: usize, node: &SceneNode, scene: &SceneGraph) {
    take(&mut file.json["nodes"][holder], "skin");
    // Other nodes may still need the joints of the vertices, so it is a copy that loses them.
    if let Some(mesh) = file.json["nodes"][holder]["mesh"].as_u64() {
        let mut copy = file.json["meshes"][mesh as usize].clone();
        for primitive in copy.get_mut("primitives").and_then(Value::as_array_mut).into_iter().flatten() {
            for list in ["/attributes", "/extensions/KHR_draco_mesh_compression/attributes"] {
                if let Some(Value::Object(attributes)) = primitive.pointer_mut(list) {
                    attributes
                        .retain(|name, _| !name.starts_with("JOINTS_") && !name.starts_with("WEIGHTS_"));
                }
            }
        }
        file.json["nodes"][holder]["mesh"] = file.push("meshes", copy).into();
    }
    let is_unmoved = |it: &Transform| (it.matrix() - Matrix4::identity()).amax() < 1e-5;
    let Some(mesh) = node.mesh.filter(|_| !node.skin_transform.as_ref().is_some_and(is_unmoved)) else {
        return;
    };
    let mut shape = json!({ "name": format!("{}_skin", node.name) });
    let own = ["mesh", "weights"].map(|key| Some((key, take(&mut file.json["nodes"][holder], key)?)));
    match &node.skin_transform {
        Some(transform) => {
            own.into_iter().flatten().for_each(|(key, value)| shape[key] = value);
            set_transform(&mut shape, transform);
        }
        None => shape["mesh"] = add_mesh(file, &node.name, &scene.meshes[mesh].welded(), &[]).into(),
    }
    let shape = file.push("nodes", shape);
    let holder = &mut file.json["nodes"][holder];
    holder["children"] =
        holder["children"].as_array().into_iter().flatten().cloned().chain([shape.into()]).collect();
}

/// The lengths of cameras and lights, which no scale of a node reaches.
pub fn convert_lengths(file: &mut File, scale: f64) {
    let lists = [
        ("/cameras", &["/perspective/znear", "/perspective/zfar"][..]),
        (
            "/cameras",
            &["/orthographic/xmag", "/orthographic/ymag", "/orthographic/znear", "/orthographic/zfar"],
        ),
        ("/extensions/KHR_lights_punctual/lights", &["/range"]),
    ];
    for (list, lengths) in lists.into_iter().filter(|_| scale != 1.0) {
        for item in file.json.pointer_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
            for length in lengths {
                item.pointer_mut(length)
                    .into_iter()
                    .for_each(|it| *it = it.as_f64().map(|it| it * scale).into());
            }
        }
    }
}

pub fn set_transform(node: &mut Value, transform: &Transform) {
    let still = Transform::default();
    take(node, "matrix");
    let parts = [
        ("translation", transform.translation.as_slice(), still.translation.as_slice()),
        ("rotation", transform.rotation.coords.as_slice(), still.rotation.coords.as_slice()),
        ("scale", transform.scale.as_slice(), still.scale.as_slice()),
    ];
    for (key, values, default) in parts {
        // Rounded as the keys are, which also clears the noise of taking a matrix apart.
        let values: Vec<f64> = values.iter().map(|&value| f64::from(value as f32)).collect();
        take(node, key);
        if values != default {
            node[key] = json!(values);
        }
    }
}

fn take(object: &mut Value, key: &str) -> Option<Value> {
    object.as_object_mut()?.shift_remove(key)
}

/// glTF forbids an empty list, so one that this empties goes too.
fn drop_extensions(object: &mut Value) {
    for key in ["extensions", "extensionsUsed", "extensionsRequired"] {
        let is_empty = match object.get_mut(key) {
            Some(Value::Object(extensions)) => {
                extensions.retain(|name, _| !DROPPED.contains(&name.as_str()));
                extensions.is_empty()
            }
            Some(Value::Array(names)) => {
                names.retain(|name| !DROPPED.iter().any(|dropped| name == dropped));
                names.is_empty()
            }
            _ => false,
        };
        if is_empty {
            take(object, key);
        }
    }
}

pub fn node(name: &str, transform: &Transform, children: impl IntoIterator<Item = usize>) -> Value {
    let mut json = json!({ "name": name });
    set_transform(&mut json, transform);
    let children = Vec::from_iter(children);
    if !children.is_empty() {
        json["children"] = json!(children);
    }
    json
}
