//! The base colour of a material: that of its UsdPreviewSurface, with any texture.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::asset::AssetPlace;
use super::layer::Name;
use super::prim::Prim;
use super::stage::UsdStage;
use crate::error::{Fault, Faulty};
use crate::read::text::quoted;
use crate::{Color, MeshMaterial, Texture, TextureImage, Wrap, color_from_linear, raster};

/// Of connections, through the inputs and outputs of node graphs.
const LONGEST_CHAIN: usize = 32;

#[derive(Hash)]
pub struct PreviewLook {
    /// Without one, the mesh's own colours show.
    pub color: Option<Color>,
    /// The names of the mesh's primvars for those, and for places in the texture.
    pub color_primvar: Name,
    pub uv_primvar: Name,
    pub material: Arc<MeshMaterial>,
}

impl Default for PreviewLook {
    fn default() -> Self {
        let material = MeshMaterial::named("", None, true);
        Self { color: None, color_primvar: "displayColor".into(), uv_primvar: "st".into(), material }
    }
}

/// The material that is bound at a prim or above it.
#[derive(Clone, Default)]
pub struct MaterialBinding {
    pub path: Option<Name>,
    /// Whether it overrides those that are bound further down.
    is_strong: bool,
}

impl MaterialBinding {
    /// The same at a prim just below. `names` are the relationships that may bind, the most fitting first.
    pub fn at(&self, prim: &Prim, names: &[&str]) -> Faulty<Self> {
        for name in names.iter().filter(|_| !self.is_strong) {
            if let Some(path) = prim.targets(name)?.into_iter().next() {
                let strength = prim.note_on(name, "bindMaterialAs")?;
                return Ok(Self {
                    path: Some(path),
                    is_strong: strength.as_deref() == Some("strongerThanDescendants"),
                });
            }
        }
        Ok(self.clone())
    }

    pub const OF_LOOKS: [&str; 3] = ["material:binding:preview", "material:binding", "material:binding:full"];
    pub const OF_PHYSICS: [&str; 2] = ["material:binding:physics", "material:binding"];
}

/// Materials that look alike, as those of every reference to one asset do, are one here.
#[derive(Default)]
pub struct PreviewLooks {
    by_path: FxHashMap<Option<Name>, Rc<PreviewLook>>,
    by_hash: FxHashMap<u64, Rc<PreviewLook>>,
    images: FxHashMap<AssetPlace, Option<Arc<TextureImage>>>,
}

/// An attribute of a shader or of a material.
struct Socket {
    prim: Rc<Prim>,
    name: String,
}

impl Socket {
    /// Where an input's value comes from: a shader's output, or an input that is connected to nothing.
    fn source(stage: &mut UsdStage, prim: &Rc<Prim>, name: &str) -> Faulty<Self> {
        let mut socket = Self { prim: prim.clone(), name: name.into() };
        for _ in 0..LONGEST_CHAIN {
            let targets = socket.prim.targets(&socket.name)?;
            let Some((path, name)) = targets.first().and_then(|it| it.split_once('.')) else {
                return Ok(socket);
            };
            socket = Self { prim: stage.prim(path)?, name: name.into() };
        }
        Err(prim.blame(malformed!("the connections of {} are circular", quoted(name))))
    }

    /// The shader, if this is an output of one whose id starts so.
    fn shader(&self, id: &str) -> Faulty<Option<&Rc<Prim>>> {
        let is_one = self.name.starts_with("outputs:")
            && self.prim.word("info:id")?.is_some_and(|it| it.starts_with(id));
        Ok(is_one.then_some(&self.prim))
    }
}

fn numbers(stage: &mut UsdStage, shader: &Rc<Prim>, name: &str) -> Faulty<Vec<f64>> {
    let socket = Socket::source(stage, shader, name)?;
    Ok(socket.prim.value(&socket.name)?.map(|it| it.numbers().to_vec()).unwrap_or_default())
}

fn word(stage: &mut UsdStage, shader: &Rc<Prim>, name: &str) -> Faulty<Option<Name>> {
    let socket = Socket::source(stage, shader, name)?;
    socket.prim.word(&socket.name)
}

fn color(numbers: &[f64]) -> Option<Color> {
    numbers.first_chunk().copied().map(color_from_linear)
}

impl PreviewLooks {
    pub fn of(&mut self, stage: &mut UsdStage, binding: &MaterialBinding) -> Faulty<Rc<PreviewLook>> {
        if let Some(look) = self.by_path.get(&binding.path) {
            return Ok(look.clone());
        }
        let look = binding.path.as_ref().map(|path| self.read(stage, path)).transpose()?.unwrap_or_default();
        let mut hasher = DefaultHasher::new();
        look.hash(&mut hasher);
        let look = self.by_hash.entry(hasher.finish()).or_insert_with(|| Rc::new(look)).clone();
        self.by_path.insert(binding.path.clone(), look.clone());
        Ok(look)
    }

    fn read(&mut self, stage: &mut UsdStage, path: &str) -> Faulty<PreviewLook> {
        let (material, mut look) = (stage.prim(path)?, PreviewLook::default());
        let output = Socket::source(stage, &material, "outputs:surface")?;
        let Some(surface) = output.shader("UsdPreviewSurface")? else { return Ok(look) };
        let diffuse = Socket::source(stage, surface, "inputs:diffuseColor")?;
        if let Some(reader) = diffuse.shader("UsdPrimvarReader")? {
            look.color_primvar = word(stage, reader, "inputs:varname")?.unwrap_or(look.color_primvar);
        } else if let Some(sampler) = diffuse.shader("UsdUVTexture")? {
            let Some(image) = self.image(stage, sampler)? else { return Ok(look) };
            let mut wrap = |name: &str| {
                word(stage, sampler, name).map(|it| match it.as_deref() {
                    Some("mirror") => Wrap::Mirror,
                    Some("clamp" | "black") => Wrap::Clamp,
                    _ => Wrap::Repeat,
                })
            };
            let mut texture =
                Texture { wrap: [wrap("inputs:wrapS")?, wrap("inputs:wrapT")?], ..Texture::new(image) };
            texture.is_cut_out =
                Socket::source(stage, surface, "inputs:opacity")?.shader("UsdUVTexture")?.is_some();
            let mut places = Socket::source(stage, sampler, "inputs:st")?;
            if let Some(shader) = places.shader("UsdTransform2d")?.cloned() {
                texture.transform = placement(stage, &shader)?;
                places = Socket::source(stage, &shader, "inputs:in")?;
            }
            if let Some(reader) = places.shader("UsdPrimvarReader")? {
                look.uv_primvar = word(stage, reader, "inputs:varname")?.unwrap_or(look.uv_primvar);
            }
            look.color = color(&numbers(stage, sampler, "inputs:scale")?).or(Some([u8::MAX; 3]));
            look.material = MeshMaterial::named("", Some(texture), true);
        } else {
            look.color = color(&numbers(stage, surface, "inputs:diffuseColor")?);
        }
        Ok(look)
    }

    /// One that cannot be read is a warning, since it moves nothing.
    fn image(&mut self, stage: &mut UsdStage, sampler: &Rc<Prim>) -> Faulty<Option<Arc<TextureImage>>> {
        let socket = Socket::source(stage, sampler, "inputs:file")?;
        let Some(attribute) = socket.prim.attribute(&socket.name)? else { return Ok(None) };
        let Some(asset) = attribute.value()?.words().first().filter(|it| !it.is_empty()).cloned() else {
            return Ok(None);
        };
        let place = attribute.layer.place.resolve(&asset);
        if let Some(image) = place.as_ref().ok().and_then(|place| self.images.get(place)) {
            return Ok(image.clone());
        }
        let known = place.as_ref().ok().cloned();
        let image = if asset.contains("<UDIM>") {
            Err(Fault::unsupported("UDIM tiles are not drawn"))
        } else {
            let opened = place.and_then(|place| stage.composer.library.open(&place, raster::is_png_or_jpeg));
            TextureImage::referred(opened.map(|(_, bytes)| bytes))
        };
        let left_out =
            |fault: Fault| format!("the texture {} was left out: {}", quoted(&asset), fault.into_cause());
        let image = image.map_err(|fault| stage.note(left_out(fault))).ok().map(Arc::new);
        self.images.extend(known.map(|place| (place, image.clone())));
        Ok(image)
    }
}

/// A UsdTransform2d, as a texture's transform.
fn placement(stage: &mut UsdStage, shader: &Rc<Prim>) -> Faulty<[[f32; 3]; 2]> {
    let mut pair = |name: &str, default: f64| {
        numbers(stage, shader, name).map(|it| [0, 1].map(|axis| it.get(axis).copied().unwrap_or(default)))
    };
    let ([wide, tall], [right, up]) = (pair("inputs:scale", 1.0)?, pair("inputs:translation", 0.0)?);
    let (sin, cos) = libm::sincos(pair("inputs:rotation", 0.0)?[0].to_radians());
    Ok(Texture::transform_from_bottom([[cos * wide, -sin * tall, right], [sin * wide, cos * tall, up]]))
}
