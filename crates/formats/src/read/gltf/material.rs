//! The base colour textures of glTF materials. A fault in one costs only the texture.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;

use super::schema::{GltfMaterial, Root};
use crate::read::ReadContext;
use crate::scene::source::Bytes;
use crate::{Texture, TextureImage, Wrap};

const TRANSFORM: &str = "KHR_texture_transform";

/// A material's texture, and which of a primitive's sets of coordinates places it.
pub type BaseTexture = Option<(Texture, u64)>;

fn index(value: &Value) -> Option<usize> {
    usize::try_from(value.as_u64()?).ok()
}

fn texture_of<'a>(root: &'a Root, material: &GltfMaterial) -> Option<&'a Value> {
    root.textures.get(index(&material.pbr_metallic_roughness.base_color_texture["index"])?)
}

/// A picture of another kind is named by an extension, in place of a PNG or a JPEG or beside one.
fn image_of(texture: &Value) -> Option<usize> {
    let others = texture["extensions"].as_object().into_iter().flat_map(|all| all.values());
    [texture].into_iter().chain(others).find_map(|it| index(&it["source"]))
}

/// The images that [`read`] needs.
pub fn base_images(root: &Root) -> BTreeSet<usize> {
    root.materials.iter().filter_map(|material| image_of(texture_of(root, material)?)).collect()
}

/// One for each material. `files` has the images that are not in buffer views.
pub fn read(
    root: &Root,
    views: &[Bytes],
    files: &[Option<(&str, Bytes)>],
    cx: &mut ReadContext,
) -> Vec<BaseTexture> {
    // By where their bytes are, since many images may name one large view.
    let mut known = BTreeMap::new();
    let mut image = |image: usize| {
        let in_view = || views.get(index(&root.images.get(image)?.buffer_view)?);
        let bytes = files.get(image)?.as_ref().map(|(_, bytes)| bytes).or_else(in_view)?;
        let check = || match TextureImage::new(bytes.clone()) {
            Ok(image) => Some(Arc::new(image)),
            Err(fault) => {
                cx.note(format!("image {image} is not drawn: {}", fault.into_cause()));
                None
            }
        };
        known.entry((bytes.as_ptr().addr(), bytes.len())).or_insert_with(check).clone()
    };
    let base = |material: &GltfMaterial| {
        let (texture, info) =
            (texture_of(root, material)?, &material.pbr_metallic_roughness.base_color_texture);
        let sampler = index(&texture["sampler"]).map_or(&Value::Null, |sampler| &root.samplers[sampler]);
        let wrap =
            |key| Wrap::IN_GLTF.into_iter().find(|it| sampler[key] == it.1).map_or(Wrap::Repeat, |it| it.0);
        let moved = &info["extensions"][TRANSFORM];
        let texture = Texture {
            image: image(image_of(texture)?)?,
            wrap: ["wrapS", "wrapT"].map(wrap),
            is_pixelated: sampler["magFilter"] == Texture::NEAREST_IN_GLTF,
            is_cut_out: material.alpha_mode == "MASK" || material.alpha_mode == "BLEND",
            transform: transform(moved),
        };
        Some((texture, moved["texCoord"].as_u64().or(info["texCoord"].as_u64()).unwrap_or(0)))
    };
    root.materials.iter().map(base).collect()
}

/// It scales, then turns anticlockwise as the picture is seen, and then shifts.
fn transform(json: &Value) -> [[f32; 3]; 2] {
    let pair = |key: &str, default: f64| [0, 1].map(|axis| json[key][axis].as_f64().unwrap_or(default));
    let ([right, down], [wide, tall]) = (pair("offset", 0.0), pair("scale", 1.0));
    let (sin, cos) = libm::sincos(json["rotation"].as_f64().unwrap_or(0.0));
    [[cos * wide, sin * tall, right], [-sin * wide, cos * tall, down]].map(|row| row.map(|it| it as f32))
}
