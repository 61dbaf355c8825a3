//! The pictures of a shot's textures, each decoded once.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use manyworlds_formats::{Mesh, Texture};
use rayon::prelude::*;

use crate::render::GpuImage;

/// Of all of a shot's pictures together, which then take 700 MB. Beyond it, the largest are halved.
const MOST_PIXELS: u64 = 1 << 27;
/// What a picture that cannot be decoded shows as, as in Blender.
const MAGENTA: [u8; 4] = [255, 0, 255, 255];

/// A picture's own key, and whether it keeps its opacity.
type ImageKey = (u64, bool);

pub struct TextureImages {
    images: HashMap<ImageKey, Arc<GpuImage>>,
    /// The pictures of each mesh, by its address, which the stage's shot keeps in use.
    used: HashMap<usize, Arc<[Texture]>>,
}

fn key_of(texture: &Texture) -> ImageKey {
    (texture.image.key, texture.is_cut_out)
}

impl TextureImages {
    /// Those that `earlier` has are not decoded again.
    pub fn new<'a>(meshes: impl Iterator<Item = &'a Arc<Mesh>>, earlier: Option<&Self>) -> Self {
        let mut used = HashMap::new();
        for (mesh, address) in meshes.map(|mesh| (mesh, Arc::as_ptr(mesh).addr())) {
            let known = || earlier?.used.get(&address).cloned();
            used.entry(address).or_insert_with(|| known().unwrap_or_else(|| textures_of(mesh)));
        }
        let textures =
            BTreeMap::from_iter(used.values().flat_map(|all| all.iter()).map(|it| (key_of(it), it)));
        let longest = longest_side(&Vec::from_iter(textures.values().map(|texture| texture.image.size)));
        let image = |(key, texture): (ImageKey, &Texture)| {
            let known = earlier.and_then(|earlier| earlier.images.get(&key).cloned());
            (key, known.unwrap_or_else(|| Arc::new(decode(texture, longest))))
        };
        Self { images: textures.into_par_iter().map(image).collect(), used }
    }

    /// The texture must be on one of the meshes that this was made from.
    pub fn of(&self, texture: &Texture) -> Arc<GpuImage> {
        self.images[&key_of(texture)].clone()
    }
}

fn textures_of(mesh: &Mesh) -> Arc<[Texture]> {
    let mut seen = HashSet::new();
    let textures = mesh.mappings.iter().flatten().filter_map(|mapping| mapping.material.texture.as_ref());
    textures.filter(|texture| seen.insert(key_of(texture))).cloned().collect()
}

/// The longest side at which pictures of these sizes all fit.
fn longest_side(sizes: &[[u32; 2]]) -> u32 {
    let pixels = |longest: u32| sizes.iter().map(move |size| size.map(|side| u64::from(side.min(longest))));
    let fits =
        |&longest: &u32| pixels(longest).map(|[width, height]| width * height).sum::<u64>() <= MOST_PIXELS;
    (0..=GpuImage::LONGEST_SIDE.ilog2())
        .map(|halvings| GpuImage::LONGEST_SIDE >> halvings)
        .find(fits)
        .unwrap_or(1)
}

fn decode(texture: &Texture, longest: u32) -> GpuImage {
    let Ok(mut raster) = texture.image.decode() else { return GpuImage::of_color(MAGENTA) };
    if !texture.is_cut_out {
        raster.pixels.iter_mut().for_each(|pixel| pixel[3] = u8::MAX);
    }
    GpuImage::new(raster, longest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pictures_are_halved_only_once_they_would_not_all_fit() {
        // Eight squares of 2¹² are 2²⁷ pixels.
        assert_eq!(
            [8, 9, 32, 33].map(|count| longest_side(&vec![[4096; 2]; count])),
            [4096, 2048, 2048, 1024]
        );
    }
}
