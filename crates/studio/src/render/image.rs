//! Pictures that are laid on meshes, or shown behind them.

use std::sync::Arc;

use manyworlds_formats::{Raster, Wrap};

/// A picture, and then each half as large as the last, so that it does not shimmer from afar.
#[derive(Debug)]
pub struct GpuImage {
    pub(super) levels: Vec<Raster>,
}

impl GpuImage {
    /// Every GPU can hold a picture with sides of this many pixels.
    pub const LONGEST_SIDE: u32 = 4096;

    /// A picture with a side longer than `longest` is halved until it fits.
    pub fn new(raster: Raster, longest: u32) -> Self {
        let side = |level: &Raster| level.width.max(level.height);
        let levels = std::iter::successors(Some(raster), |last| (side(last) > 1).then(|| halved(last)));
        Self { levels: levels.filter(|level| side(level) <= longest.clamp(1, Self::LONGEST_SIDE)).collect() }
    }

    pub fn of_color(color: [u8; 4]) -> Self {
        Self::new(Raster { width: 1, height: 1, pixels: vec![color] }, 1)
    }
}

fn halved(raster: &Raster) -> Raster {
    let [width, height] = [raster.width, raster.height].map(|side| (side / 2).max(1));
    let (across, down) = (raster.width as usize, raster.height as usize);
    let mut pixels = Vec::with_capacity((width * height) as usize);
    // An odd side loses a pixel in its middle, so that both of its edges stay where they are.
    let first = |half: usize, whole: usize| 2 * half + usize::from(whole % 2 == 1 && 4 * half >= whole);
    for y in 0..height as usize {
        let [upper, lower] =
            [0, 1].map(|step| &raster.pixels[(first(y, down) + step).min(down - 1) * across..]);
        for x in 0..width as usize {
            let left = first(x, across);
            let right = (left + 1).min(across - 1);
            // Two channels at a time, each with room to spare above it.
            let (mut even, mut odd) = (0x2_0002, 0x2_0002);
            for pixel in [upper[left], upper[right], lower[left], lower[right]] {
                let pixel = u32::from_le_bytes(pixel);
                even += pixel & 0xff_00ff;
                odd += pixel >> 8 & 0xff_00ff;
            }
            pixels.push((even >> 2 & 0xff_00ff | (odd >> 2 & 0xff_00ff) << 8).to_le_bytes());
        }
    }
    Raster { width, height, pixels }
}

/// A picture on a mesh. It multiplies the mesh's colours, and cuts holes where it is clear.
#[derive(Debug)]
pub struct GpuTexture {
    pub image: Arc<GpuImage>,
    /// One for each of the mesh's vertices.
    pub uvs: Vec<[f32; 2]>,
    pub wrap: [Wrap; 2],
    pub is_pixelated: bool,
}

/// A picture behind the scene, in the middle of the image. Grounds show only their shadows on it.
#[derive(Clone)]
pub struct Backdrop {
    pub image: Arc<GpuImage>,
    /// The share of the image's height that it fills.
    pub height: f64,
    /// Its width over its height, as it is shown.
    pub aspect: f64,
}

impl PartialEq for Backdrop {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.image, &other.image) && (self.height, self.aspect) == (other.height, other.aspect)
    }
}
