//! A camera's plate, made ready to draw.

use std::path::Path;
use std::sync::Arc;

use manyworlds_formats::{self as formats, MAX_FILE_BYTES, decode_raster, read_file};
use manyworlds_shot::Camera;

use crate::render::{Backdrop, GpuImage};

/// One frame of a plate, for an image whose longer side has this many pixels.
pub fn read_plate(path: &Path, longest: u32) -> Result<Arc<GpuImage>, formats::Error> {
    let bytes =
        read_file(path, MAX_FILE_BYTES).map_err(|cause| formats::Error::new(path.display(), cause))?;
    Ok(Arc::new(GpuImage::new(decode_raster(&path.display().to_string(), &bytes)?, 2 * longest)))
}

/// It is stretched over the camera's picture, which fills this share of the image's height.
pub fn backdrop(image: Arc<GpuImage>, camera: &Camera, height: f64) -> Backdrop {
    Backdrop { image, height, aspect: camera.aspect }
}
