//! What covers a mesh's triangles, beside their colours.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHasher;

use crate::error::Faulty;
use crate::raster::{self, Orientation};
use crate::scene::source::Bytes;
use crate::{Error, ErrorKind, Raster, Result};

/// A triangle's material, and where its corners lie in that material's pictures.
#[derive(Clone, Debug, PartialEq)]
pub struct Mapping {
    pub material: Arc<MeshMaterial>,
    /// As in glTF: from 0 at a picture's left and top to 1 at its right and bottom.
    pub uvs: [[f32; 2]; 3],
}

#[derive(Debug, PartialEq, Hash)]
pub struct MeshMaterial {
    /// Empty if it is not kept.
    pub(crate) name: String,
    /// It multiplies the mesh's colours.
    pub texture: Option<Texture>,
    /// Its index in the imported glTF scene, if the mapping is all that it needs. An export onto that scene then
    /// refers to it, and so keeps what is not read here, such as a normal map.
    pub(crate) imported: Option<usize>,
    /// Whether the file gives the corners any place in a picture.
    pub(crate) has_uvs: bool,
}

impl Mapping {
    /// Where its corners lie in its texture, counting up from the picture's bottom as FBX and USD do.
    pub(crate) fn places_from_bottom(&self) -> [[f32; 2]; 3] {
        let placed = self.uvs.map(|uv| self.material.texture.as_ref().map_or(uv, |it| it.place(uv)));
        placed.map(|[right, down]| [right, 1.0 - down])
    }
}

impl MeshMaterial {
    /// The name of that of the faces along which a body was cut, as it is in Houdini.
    pub(crate) const INNER: &str = "inside";

    /// For cut faces, with a picture that repeats.
    pub fn inner(picture: Option<Arc<TextureImage>>) -> Self {
        Self { name: Self::INNER.into(), texture: picture.map(Texture::new), imported: None, has_uvs: true }
    }

    /// It is written as a material of its own, with its coordinates, so that another program can dress those faces.
    pub(crate) fn is_inner(&self) -> bool {
        self.name == Self::INNER
    }

    pub(crate) fn named(name: &str, texture: Option<Texture>, has_uvs: bool) -> Arc<Self> {
        Arc::new(Self { name: name.into(), texture, imported: None, has_uvs })
    }
}

/// A picture of a surface's base colour, and how it is laid on.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub image: Arc<TextureImage>,
    /// Across, and down.
    pub wrap: [Wrap; 2],
    /// Whether its pixels are to show as squares.
    pub is_pixelated: bool,
    /// Whether the surface has holes where the picture is clear.
    pub is_cut_out: bool,
    /// The rows of the affine map from a mapping's coordinates to the picture's.
    pub(crate) transform: [[f32; 3]; 2],
}

/// What lies beyond a picture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

/// A PNG or a JPEG as its file has it. Only what draws it needs to decode it.
#[derive(Debug)]
pub struct TextureImage {
    /// A hash of its bytes.
    pub key: u64,
    /// In pixels.
    pub size: [u32; 2],
    pub(crate) media_type: &'static str,
    pub(crate) bytes: Bytes,
}

impl Wrap {
    /// The numbers by which glTF's samplers name them.
    pub(crate) const IN_GLTF: [(Self, u64); 3] =
        [(Self::Repeat, 10497), (Self::Mirror, 33648), (Self::Clamp, 33071)];
}

impl Texture {
    /// The number by which a glTF sampler asks for square pixels.
    pub(crate) const NEAREST_IN_GLTF: u64 = 9728;

    pub(crate) fn new(image: Arc<TextureImage>) -> Self {
        let transform = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
        Self { image, wrap: [Wrap::Repeat; 2], is_pixelated: false, is_cut_out: false, transform }
    }

    /// A `transform`, from the same map for coordinates that count up from a picture's bottom.
    pub(crate) fn transform_from_bottom([[a, b, right], [c, d, up]]: [[f64; 3]; 2]) -> [[f32; 3]; 2] {
        [[a, -b, b + right], [-c, d, 1.0 - d - up]].map(|row| row.map(|it| it as f32))
    }

    /// Where in the picture one of a mapping's corners is.
    pub fn place(&self, [u, v]: [f32; 2]) -> [f32; 2] {
        self.transform.map(|[a, b, c]| a * u + b * v + c).map(|it| if it.is_finite() { it } else { 0.0 })
    }
}

impl TextureImage {
    pub(crate) fn new(bytes: Bytes) -> Faulty<Self> {
        let (media_type, size) = raster::inspect(&bytes)?;
        let mut hasher = FxHasher::default();
        hasher.write(&bytes);
        Ok(Self { key: hasher.finish(), size, media_type, bytes })
    }

    /// Of a file that a model names, and that was read only if it [is a picture](raster::is_png_or_jpeg).
    pub(crate) fn referred(read: Result<Bytes>) -> Faulty<Self> {
        match read {
            Ok(bytes) => Self::new(bytes),
            Err(Error { cause: ErrorKind::Malformed(_), .. }) => Err(raster::other_kind()),
            Err(error) => Err(error.cause.into()),
        }
    }

    /// It goes by the bytes, so that two pictures which are written or unpacked into one folder never share a name.
    pub(crate) fn file_name(&self) -> String {
        format!("{:016x}.{}", self.key, if self.media_type == "image/png" { "png" } else { "jpg" })
    }

    /// Of the contents of a PNG or a JPEG file.
    pub fn of_file(path: &str, bytes: Arc<[u8]>) -> Result<Self> {
        Self::new(Bytes::new(bytes)).map_err(|fault| fault.in_file(path))
    }

    pub fn decode(&self) -> Result<Raster> {
        raster::decode(&self.bytes, Orientation::AsStored).map_err(|fault| fault.in_file("a texture"))
    }
}

impl PartialEq for TextureImage {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Hash for Texture {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let transform = self.transform.map(|row| row.map(f32::to_bits));
        (self.image.key, self.wrap, self.is_pixelated, self.is_cut_out, transform).hash(hasher);
    }
}

impl Hash for Mapping {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.material, self.uvs.map(|uv| uv.map(f32::to_bits))).hash(hasher);
    }
}
