//! Materials of one colour, and the painted bodies that get them.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::buffer::File;
use crate::write::rig::ExportRig;
use crate::{Color, color_to_hex, color_to_linear};

pub fn add_material(file: &mut File, name: &str, color: Color) -> usize {
    let [r, g, b] = color_to_linear(color);
    let pbr = json!({ "baseColorFactor": [r, g, b, 1.0], "metallicFactor": 0.0, "roughnessFactor": 0.6 });
    file.push("materials", json!({ "name": name, "pbrMetallicRoughness": pbr, "doubleSided": true }))
}

/// Gives each painted node a mesh of its colour. In glTF a material belongs to a mesh, so there is one for each
/// colour of a shape, and they all share that shape's vertices.
pub fn apply(file: &mut File, rig: &ExportRig) {
    let (mut materials, mut meshes) = (FxHashMap::default(), FxHashMap::default());
    for (index, node) in rig.nodes.iter().enumerate() {
        let Some((color, mesh)) = node.paint.zip(file.json["nodes"][index]["mesh"].as_u64()) else {
            continue;
        };
        let name = || format!("paint {}", color_to_hex(color));
        let material = *materials.entry(color).or_insert_with(|| add_material(file, &name(), color));
        let painted = *meshes.entry((mesh, color)).or_insert_with(|| copy(file, mesh as usize, material));
        file.json["nodes"][index]["mesh"] = painted.into();
    }
}

/// With one material, and none of the colours of its vertices, which would tint that.
fn copy(file: &mut File, mesh: usize, material: usize) -> usize {
    let mut copy = file.json["meshes"][mesh].clone();
    for primitive in copy.get_mut("primitives").and_then(Value::as_array_mut).into_iter().flatten() {
        for list in ["/attributes", "/extensions/KHR_draco_mesh_compression/attributes"] {
            if let Some(Value::Object(attributes)) = primitive.pointer_mut(list) {
                attributes.retain(|name, _| !name.starts_with("COLOR_"));
            }
        }
        if let Value::Object(primitive) = primitive {
            primitive.insert("material".into(), material.into());
        }
    }
    file.push("meshes", copy)
}
