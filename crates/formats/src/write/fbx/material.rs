//! Materials, each of one colour or one embedded texture.

use rustc_hash::FxHashMap;

use super::document::{FbxDocument, ObjectId, qualified};
use super::property::{choice, flag, keyable, properties, text};
use crate::{Color, Texture, Wrap, color_to_hex, color_to_linear};

/// As in Maya.
pub const UV_SET: &str = "map1";

/// What a material is made from.
#[derive(Clone, Copy)]
pub struct Finish<'a> {
    /// Empty if one is to be made up.
    pub name: &'a str,
    pub color: Color,
    pub texture: Option<&'a Texture>,
}

/// All of a texture that a material holds. Its transform goes into the mesh's UVs.
type TextureKey = (u64, [Wrap; 2], bool);

impl Finish<'_> {
    /// All but its name.
    pub fn key(&self) -> (Color, Option<TextureKey>) {
        (self.color, self.texture.map(|it| (it.image.key, it.wrap, it.is_cut_out)))
    }
}

/// Those that the file has so far.
#[derive(Default)]
pub struct MaterialShelf {
    materials: FxHashMap<(String, (Color, Option<TextureKey>)), ObjectId>,
    pictures: FxHashMap<u64, ObjectId>,
}

impl MaterialShelf {
    /// `owner` names a textured material that is new, and has no name.
    pub fn material(&mut self, file: &mut FbxDocument, owner: &str, finish: &Finish) -> ObjectId {
        let key = (finish.name.to_owned(), finish.key());
        if let Some(&known) = self.materials.get(&key) {
            return known;
        }
        let name = match finish.texture {
            _ if !finish.name.is_empty() => finish.name.into(),
            Some(_) => format!("{owner}_material"),
            None => format!("color_{}", &color_to_hex(finish.color)[1..]),
        };
        let own = properties([
            keyable("DiffuseColor", "Color", &color_to_linear(finish.color).map(f64::from)),
            keyable("DiffuseFactor", "Number", &[1.0]),
            keyable("AmbientColor", "Color", &[0.0; 3]),
        ]);
        let children =
            [record!("Version", 102), record!("ShadingModel", "lambert"), record!("MultiLayer", 0), own];
        let material = file.add(["Material", "Material", ""], &name, children);
        if let Some(own) = finish.texture {
            let texture = self.texture(file, &format!("{owner}_texture"), own);
            file.feed(texture, material, "DiffuseColor");
            if own.is_cut_out {
                file.feed(texture, material, "TransparentColor");
            }
        }
        self.materials.insert(key, material);
        material
    }

    fn texture(&mut self, file: &mut FbxDocument, name: &str, texture: &Texture) -> ObjectId {
        let (path, [across, down]) = (
            format!("texture_{}", texture.image.file_name()),
            texture.wrap.map(|it| i32::from(it == Wrap::Clamp)),
        );
        let picture = *self.pictures.entry(texture.image.key).or_insert_with(|| {
            let children = [
                record!("Type", "Clip"),
                properties([record!("P", "Path", "KString", "XRefUrl", "", path.as_str())]),
                record!("UseMipMap", 0),
                record!("Filename", path.as_str()),
                record!("RelativeFilename", path.as_str()),
                record!("Content", &texture.image.bytes[..]),
            ];
            file.add(["Video", "Video", "Clip"], &path, children)
        });
        let own = [
            text("UVSet", UV_SET),
            flag("UseMaterial", true),
            choice("WrapModeU", across),
            choice("WrapModeV", down),
        ];
        let children = [
            record!("Type", "TextureVideoClip"),
            record!("Version", 202),
            record!("TextureName", qualified(name, "Texture")),
            properties(own),
            record!("Media", qualified(&path, "Video")),
            record!("FileName", path.as_str()),
            record!("RelativeFilename", path.as_str()),
        ];
        let texture = file.add(["Texture", "Texture", ""], name, children);
        file.connect(picture, texture);
        texture
    }
}
