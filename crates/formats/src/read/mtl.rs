//! The material files of Wavefront OBJ: each material's diffuse colour, and its texture.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::ReadContext;
use super::text::{self, split_keyword, words};
use crate::error::Faulty;
use crate::files::without_folders;
use crate::scene::source::Bytes;
use crate::{Color, MeshMaterial, Texture, TextureImage, Wrap, color_from_linear, composed, raster};

/// More than any model has. They bound the reading of files.
const MOST_LIBRARIES: usize = 64;
const MOST_IMAGES: usize = 4096;

/// The options that may come before a map's file, and the most values that each takes.
const OPTIONS: [(&str, usize); 13] = [
    ("-blendu", 1),
    ("-blendv", 1),
    ("-bm", 1),
    ("-boost", 1),
    ("-cc", 1),
    ("-clamp", 1),
    ("-colorspace", 1),
    ("-imfchan", 1),
    ("-mm", 2),
    ("-o", 3),
    ("-s", 3),
    ("-t", 3),
    ("-texres", 1),
];

/// What `usemtl` gives to the faces after it.
#[derive(Clone, Default)]
pub struct FaceMaterial {
    pub color: Option<Color>,
    pub textured: Option<Arc<MeshMaterial>>,
}

#[derive(Default)]
struct Definition {
    material: FaceMaterial,
    /// Its library, and what follows `map_Kd`. The picture is read once a face uses the material.
    map: Option<(String, String)>,
    is_cut_out: bool,
}

#[derive(Default)]
pub struct Libraries {
    names: Vec<String>,
    definitions: BTreeMap<String, Definition>,
    images: BTreeMap<String, Option<Arc<TextureImage>>>,
}

impl Libraries {
    /// The format parts several names with spaces, but most programs write one name, spaces and all.
    pub fn read(&mut self, rest: &str, cx: &mut ReadContext) {
        let is_list = rest.split_whitespace().all(|name| name.to_ascii_lowercase().ends_with(".mtl"));
        let names = if is_list { rest.split_whitespace().collect() } else { vec![rest.trim_matches('"')] };
        for name in names {
            if self.names.len() >= MOST_LIBRARIES || self.names.iter().any(|seen| seen == name) {
                continue;
            }
            self.names.push(name.into());
            let has_materials = |bytes: &[u8]| text::decode(bytes).0.to_ascii_lowercase().contains("newmtl");
            match cx.files.read_referred(cx.path, name, has_materials) {
                Ok(bytes) => self.define(name, &text::decode(&bytes).0),
                Err(error) => {
                    cx.note(format!("the colours of {} were left out: {}", text::quoted(name), error.cause))
                }
            }
        }
    }

    fn define(&mut self, library: &str, contents: &str) {
        let mut name = String::new();
        for (keyword, rest) in text::lines(contents).map(|(_, line)| split_keyword(line)) {
            if keyword == "newmtl" {
                name = composed(rest);
            }
            let definition = self.definitions.entry(name.clone()).or_default();
            match &*keyword {
                "kd" => match Vec::from_iter(words(rest).map_while(|word| text::number(word).ok()))[..] {
                    [r, g, b, ..] => definition.material.color = Some(color_from_linear([r, g, b])),
                    [grey] => definition.material.color = Some(color_from_linear([grey; 3])),
                    _ => {}
                },
                "map_kd" => definition.map = Some((library.into(), rest.into())),
                "map_d" => definition.is_cut_out = true,
                _ => {}
            }
        }
    }

    pub fn material(&mut self, name: &str, cx: &mut ReadContext) -> FaceMaterial {
        let Some(definition) = self.definitions.get_mut(&composed(name)) else {
            return FaceMaterial::default();
        };
        if let Some((library, map)) = definition.map.take() {
            let (options, file) = split_options(&map);
            let key = format!("{library}\n{file}");
            if self.images.len() < MOST_IMAGES && !self.images.contains_key(&key) {
                let image = read_image(&library, file, cx).map_err(|fault| {
                    cx.note(format!(
                        "the texture {} was left out: {}",
                        text::quoted(file),
                        fault.into_cause()
                    ))
                });
                self.images.insert(key.clone(), image.ok().map(Arc::new));
            }
            definition.material.textured = self.images.get(&key).cloned().flatten().map(|image| {
                let texture = Texture { is_cut_out: definition.is_cut_out, ..texture(image, &options) };
                MeshMaterial::named(name, Some(texture), true)
            });
        }
        definition.material.clone()
    }
}

/// Each option with its values, and the file's name, which may have spaces.
fn split_options(map: &str) -> (BTreeMap<&str, Vec<&str>>, &str) {
    let (mut options, mut rest) = (BTreeMap::new(), map);
    while let Some((option, after)) = rest.split_once(char::is_whitespace)
        && let Some(&(_, most)) = OPTIONS.iter().find(|known| known.0 == option)
    {
        let mut values = Vec::new();
        rest = after.trim_start();
        while let Some((value, after)) = rest.split_once(char::is_whitespace)
            && values.len() < most
            && (values.is_empty() || text::number(value).is_ok())
        {
            values.push(value);
            rest = after.trim_start();
        }
        options.insert(option, values);
    }
    (options, rest.trim_matches('"'))
}

fn texture(image: Arc<TextureImage>, options: &BTreeMap<&str, Vec<&str>>) -> Texture {
    let pair = |option: &str, default: f32| {
        let value = |axis: usize| Some(text::number(options.get(option)?.get(axis)?).ok()? as f32);
        [0, 1].map(|axis| value(axis).unwrap_or(default))
    };
    let ([right, up], [wide, tall]) = (pair("-o", 0.0), pair("-s", 1.0));
    let is_clamped = options.get("-clamp").is_some_and(|values| values == &["on"]);
    Texture {
        wrap: [if is_clamped { Wrap::Clamp } else { Wrap::Repeat }; 2],
        // The options count up from the bottom of the picture.
        transform: [[wide, 0.0, right], [0.0, tall, 1.0 - tall - up]],
        ..Texture::new(image)
    }
}

/// Many exporters write the path that the picture had on their own machine, and then copy it beside the library.
fn read_image(library: &str, file: &str, cx: &mut ReadContext) -> Faulty<TextureImage> {
    let library = crate::files::referred_path(cx.path, library);
    let mut read = |name: &str| cx.files.read_referred(&library, name, raster::is_png_or_jpeg);
    let bytes = read(file).or_else(|error| read(without_folders(file)).map_err(|_| error));
    TextureImage::referred(bytes.map(Bytes::new))
}
