//! glTF materials, as primitives wear them. A fault in a texture costs only that texture.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;

use super::schema::{GltfMaterial, Primitive, Root, item};
use crate::error::Faulty;
use crate::read::{ReadContext, Wanted};
use crate::scene::source::Bytes;
use crate::{Mapping, Mesh, MeshMaterial, Texture, TextureImage, Wrap};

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

/// How a primitive looks, apart from its vertices' own colours and normals.
pub struct PrimitiveLook {
    pub tint: Option<[f64; 3]>,
    material: Option<Arc<MeshMaterial>>,
    /// The name of the attribute that places the material.
    pub uv_set: String,
}

/// The value of an attribute at a vertex, with zeros for any components that it lacks.
pub type VertexAttribute<'a> = Box<dyn Fn(usize) -> [f64; 3] + 'a>;

impl PrimitiveLook {
    /// `used` has the index in the attributes of each of the mesh's vertices.
    pub fn dress(
        &self,
        mesh: &mut Mesh,
        used: &[u32],
        normals: Option<VertexAttribute>,
        uvs: Option<VertexAttribute>,
    ) {
        if let Some(normals) = normals {
            let normals =
                Vec::from_iter(used.iter().map(|&it| Mesh::unit_normal(normals(it as usize).into())));
            mesh.normals =
                mesh.triangles.iter().map(|triangle| triangle.map(|it| normals[it as usize])).collect();
        }
        if let Some(material) = self.material.as_ref().filter(|material| material.has_uvs == uvs.is_some()) {
            let uv = |vertex: u32| {
                let [u, v, _] = uvs.as_ref().map_or([0.0; 3], |uvs| uvs(used[vertex as usize] as usize));
                [u as f32, v as f32].map(|it| if it.is_finite() { it } else { 0.0 })
            };
            let mapping =
                |triangle: &[u32; 3]| Some(Mapping { material: material.clone(), uvs: triangle.map(uv) });
            mesh.mappings = mesh.triangles.iter().map(mapping).collect();
        }
    }
}

/// Those that primitives have needed so far. Each goes by the file's index, whether it is written back by that, and
/// whether its primitives have texture coordinates.
#[derive(Default)]
pub struct SharedMaterials(BTreeMap<(usize, bool, bool), Arc<MeshMaterial>>);

impl SharedMaterials {
    pub fn look(
        &mut self,
        root: &Root,
        textures: &[BaseTexture],
        primitive: &Primitive,
        cx: &ReadContext,
    ) -> Faulty<PrimitiveLook> {
        let Some(index) = primitive.material else {
            return Ok(PrimitiveLook { tint: None, material: None, uv_set: String::new() });
        };
        let factor = item(&root.materials, "material", index)?.pbr_metallic_roughness.base_color_factor;
        let base = textures.get(index).and_then(Option::as_ref);
        let (uv_set, has) = (format!("TEXCOORD_{}", base.map_or(0, |base| base.1)), |name: &str| {
            primitive.attributes.contains_key(name)
        });
        let (has_uvs, is_imported) =
            (has(&uv_set), cx.wanted == Wanted::Scene && !has("COLOR_0") && !has("TEXCOORD_1"));
        let texture = base.filter(|_| has_uvs).map(|base| base.0.clone());
        let tint = factor.map(|[r, g, b, _]| [r, g, b]).or(texture.as_ref().map(|_| [1.0; 3]));
        let material = (is_imported || texture.is_some()).then(|| {
            let new = || {
                Arc::new(MeshMaterial {
                    name: String::new(),
                    texture,
                    imported: is_imported.then_some(index),
                    has_uvs,
                })
            };
            self.0.entry((index, is_imported, has_uvs)).or_insert_with(new).clone()
        });
        Ok(PrimitiveLook { tint, material, uv_set })
    }
}
