//! Taking the meshes of one glTF document into another.

use serde_json::Value;

use super::buffer::File;

const LISTS: [&str; 7] =
    ["bufferViews", "accessors", "images", "samplers", "textures", "materials", "meshes"];

/// Where those lists hold indices, and into which list. `*` is every item or member.
const REFERENCES: [(&str, &str); 12] = [
    ("accessors/*/bufferView", "bufferViews"),
    ("accessors/*/sparse/indices/bufferView", "bufferViews"),
    ("accessors/*/sparse/values/bufferView", "bufferViews"),
    ("images/*/bufferView", "bufferViews"),
    ("textures/*/sampler", "samplers"),
    ("textures/*/source", "images"),
    ("textures/*/extensions/*/source", "images"),
    ("meshes/*/primitives/*/attributes/*", "accessors"),
    ("meshes/*/primitives/*/targets/*/*", "accessors"),
    ("meshes/*/primitives/*/indices", "accessors"),
    ("meshes/*/primitives/*/material", "materials"),
    ("meshes/*/primitives/*/extensions/KHR_draco_mesh_compression/bufferView", "bufferViews"),
];

/// Adds the other's meshes, and all that they use, to the ends of the file's lists. Returns the rest of it.
pub fn absorb(file: &mut File, other: File) -> Value {
    let (mut json, first_byte) = file.append_buffer(other);
    shift(&mut json, "bufferViews/*/byteOffset", first_byte);
    REFERENCES.into_iter().for_each(|(path, list)| shift(&mut json, path, file.count(list)));
    visit(&mut json, "materials/*", &mut |material| shift_textures(material, file.count("textures")));
    // The list of variants belongs to the whole document, and stays behind.
    visit(&mut json, "meshes/*/primitives/*/extensions", &mut |extensions| {
        extensions.as_object_mut().and_then(|all| all.shift_remove("KHR_materials_variants"));
    });
    for list in LISTS {
        visit(&mut json, &format!("{list}/*"), &mut |item| _ = file.push(list, item.take()));
    }
    for list in ["extensionsUsed", "extensionsRequired"] {
        for name in json[list].as_array().into_iter().flatten() {
            file.declare(list, name.clone());
        }
    }
    json
}

fn shift(value: &mut Value, path: &str, by: usize) {
    visit(value, path, &mut |index| {
        index.as_u64().into_iter().for_each(|old| *index = old.saturating_add(by as u64).into());
    });
}

/// Materials and their extensions end the name of every reference to a texture alike.
fn shift_textures(value: &mut Value, by: usize) {
    for (key, member) in value.as_object_mut().into_iter().flatten().filter(|(key, _)| *key != "extras") {
        if key.ends_with("Texture") { shift(member, "index", by) } else { shift_textures(member, by) }
    }
}

fn visit(value: &mut Value, path: &str, act: &mut dyn FnMut(&mut Value)) {
    match (path.split_once('/').unwrap_or((path, "")), value) {
        (("", _), value) => act(value),
        (("*", rest), Value::Array(items)) => items.iter_mut().for_each(|item| visit(item, rest, act)),
        (("*", rest), Value::Object(members)) => members.values_mut().for_each(|item| visit(item, rest, act)),
        ((key, rest), value) => value.get_mut(key).into_iter().for_each(|member| visit(member, rest, act)),
    }
}
