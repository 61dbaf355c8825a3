//! Each material's base colour and texture. A fault in a texture costs only that texture.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::error::{Fault, Faulty, within_limit};
use crate::files::without_folders;
use crate::read::{ReadContext, text};
use crate::scene::source::Bytes;
use crate::{Color, ErrorKind, Mesh, MeshMaterial, Texture, TextureImage, Wrap, color_from_linear, raster};

/// More than any model has. It bounds the reading of files.
const MOST_IMAGES: usize = 4096;

/// What a material gives to the faces of one mesh.
pub struct FaceLook<'a> {
    pub color: Color,
    pub material: Arc<MeshMaterial>,
    /// The set that places its texture.
    pub uvs: &'a ufbx::VertexVec2,
}

impl FaceLook<'_> {
    pub fn is_textured(&self) -> bool {
        self.material.texture.is_some()
    }
}

#[derive(Default)]
pub struct MaterialReader {
    /// By the file's index, and by whether the mesh has UVs.
    materials: BTreeMap<(Option<u32>, bool), Arc<MeshMaterial>>,
    /// By the index of the texture's file.
    images: BTreeMap<u32, Option<Arc<TextureImage>>>,
}

impl MaterialReader {
    /// For faces with no material.
    pub fn bare<'a>(&mut self, mesh: &'a ufbx::Mesh) -> FaceLook<'a> {
        let key = (None, mesh.vertex_uv.exists);
        let material =
            self.materials.entry(key).or_insert_with(|| MeshMaterial::named("", None, key.1)).clone();
        FaceLook { color: Mesh::GREY, material, uvs: &mesh.vertex_uv }
    }

    pub fn look<'a>(
        &mut self,
        own: &ufbx::Material,
        mesh: &'a ufbx::Mesh,
        cx: &mut ReadContext,
    ) -> FaceLook<'a> {
        let maps = [&own.pbr.base_color, &own.fbx.diffuse_color];
        let (key, base) = (
            (Some(own.element.typed_id), mesh.vertex_uv.exists),
            maps.into_iter().find_map(picture).filter(|_| mesh.vertex_uv.exists),
        );
        if !self.materials.contains_key(&key) {
            let texture = base.and_then(|base| Some(texture(own, base, self.image(base, cx)?)));
            self.materials.insert(key, MeshMaterial::named(&own.element.name, texture, key.1));
        }
        let set = base.and_then(|base| mesh.uv_sets.iter().find(|set| *set.name == *base.uv_set));
        let color = maps.into_iter().find(|map| map.has_value).map(|map| map.value_vec4);
        let mut look = FaceLook {
            color: color.map_or(Mesh::GREY, |it| color_from_linear([it.x, it.y, it.z])),
            material: self.materials[&key].clone(),
            uvs: set.map_or(&mesh.vertex_uv, |set| &set.vertex_uv),
        };
        // A texture takes the place of its material's colour.
        if look.is_textured() {
            look.color = [u8::MAX; 3];
        }
        look
    }

    fn image(&mut self, texture: &ufbx::Texture, cx: &mut ReadContext) -> Option<Arc<TextureImage>> {
        let is_allowed = within_limit(self.images.len() + 1, MOST_IMAGES, "textures");
        let read = || {
            let image = is_allowed.and_then(|()| read_image(texture, cx));
            let name = text::quoted(file_name(texture));
            let note =
                |fault: Fault| cx.note(format!("the texture {name} was left out: {}", fault.into_cause()));
            image.map_err(note).ok().map(Arc::new)
        };
        self.images.entry(texture.file_index).or_insert_with(read).clone()
    }
}

/// Of a layered texture or a shader's network, the first that is a file.
fn picture(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    map.texture.as_deref()?.file_textures.into_iter().find(|texture| texture.has_file)
}

fn texture(material: &ufbx::Material, own: &ufbx::Texture, image: Arc<TextureImage>) -> Texture {
    let (fbx, m) = (&material.fbx, &own.texture_to_uv);
    let mut masks = [&material.pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor].into_iter();
    Texture {
        wrap: [own.wrap_u, own.wrap_v]
            .map(|it| if it == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat }),
        is_cut_out: masks.any(|map| picture(map).is_some_and(|mask| mask.file_index == own.file_index)),
        transform: Texture::transform_from_bottom([[m.m00, m.m01, m.m03], [m.m10, m.m11, m.m13]]),
        ..Texture::new(image)
    }
}

/// Without its folders.
fn file_name(texture: &ufbx::Texture) -> &str {
    let path = if texture.relative_filename.is_empty() {
        &texture.absolute_filename
    } else {
        &texture.relative_filename
    };
    without_folders(path)
}

/// The paths are those of the author's machine, so a picture that is not embedded is looked for where it is usually
/// put. Maya unpacks pictures into a folder that is named for the file.
fn read_image(texture: &ufbx::Texture, cx: &mut ReadContext) -> Faulty<TextureImage> {
    if !texture.content.is_empty() {
        return TextureImage::new(Bytes::new(&*texture.content));
    }
    let (name, file) = (file_name(texture), without_folders(cx.path));
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let nearby = [name.into(), format!("{stem}.fbm/{name}"), format!("textures/{name}")];
    let paths = [texture.relative_filename.to_string()].into_iter().chain(nearby);
    let mut first = None;
    for path in paths.chain([texture.absolute_filename.to_string()]).filter(|path| !path.is_empty()) {
        match cx.files.read_referred(cx.path, &path, raster::is_png_or_jpeg).map_err(|error| error.cause) {
            Ok(bytes) => return TextureImage::new(Bytes::new(bytes)),
            Err(ErrorKind::Malformed(_)) => return Err(raster::other_kind()),
            Err(cause) => _ = first.get_or_insert(cause),
        }
    }
    Err(first.unwrap_or(ErrorKind::Missing).into())
}
