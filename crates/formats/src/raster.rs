//! PNG and JPEG pictures, as pixels.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use crate::Result;
use crate::error::{Fault, Faulty, within_limit};

/// No picture with more is decoded. It is a square of 8,192, which takes 268 MB.
pub const MAX_PIXELS: usize = 1 << 26;

/// A picture of at least one pixel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Raster {
    pub width: u32,
    pub height: u32,
    /// Row by row from the top left: red, green and blue in sRGB, then opacity, which does not multiply them.
    pub pixels: Vec<[u8; 4]>,
}

/// Decodes a PNG or a JPEG, told apart by content, and turns it upright if it says how. Errors name `file`.
pub fn decode_raster(file: &str, bytes: &[u8]) -> Result<Raster> {
    decode(bytes, Orientation::Upright).map_err(|fault| fault.in_file(file))
}

/// Whether to heed a camera's note of how it was held. Programs that lay a picture on a mesh do not.
#[derive(PartialEq, Eq)]
pub(crate) enum Orientation {
    Upright,
    AsStored,
}

pub(crate) fn decode(bytes: &[u8], orientation: Orientation) -> Faulty<Raster> {
    let mut decoder = open(bytes)?;
    let turn = (orientation == Orientation::Upright).then(|| decoder.orientation().ok()).flatten();
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    turn.into_iter().for_each(|turn| image.apply_orientation(turn));
    let image = image.into_rgba8();
    Ok(Raster { width: image.width(), height: image.height(), pixels: image.as_chunks().0.to_vec() })
}

/// Its media type, width and height, and any fault that can be found without decoding it.
pub(crate) fn inspect(bytes: &[u8]) -> Faulty<(&'static str, [u32; 2])> {
    Ok((format_of(bytes)?.to_mime_type(), open(bytes)?.dimensions().into()))
}

pub(crate) fn is_png_or_jpeg(bytes: &[u8]) -> bool {
    format_of(bytes).is_ok()
}

pub(crate) fn other_kind() -> Fault {
    Fault::unsupported("it is not a PNG or JPEG picture: save it as one")
}

fn format_of(bytes: &[u8]) -> Faulty<ImageFormat> {
    let format = image::guess_format(bytes).ok();
    format.filter(|format| matches!(format, ImageFormat::Png | ImageFormat::Jpeg)).ok_or_else(other_kind)
}

fn open(bytes: &[u8]) -> Faulty<impl ImageDecoder> {
    let format = format_of(bytes)?;
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    within_limit((width as usize).saturating_mul(height as usize), MAX_PIXELS, "pixels")?;
    ensure!(width > 0 && height > 0, "the picture has no pixels");
    let is_whole = match format {
        ImageFormat::Jpeg => is_whole_jpeg(bytes),
        _ => bytes.windows(4).rev().any(|tag| tag == b"IEND"),
    };
    ensure!(is_whole, "the picture is damaged: it is cut short");
    Ok(decoder)
}

fn damaged(error: ImageError) -> Fault {
    malformed!("the picture is damaged: {}", error.to_string().trim_end())
}

/// Whether an end marker follows the first scan. The decoder would fill in what is missing with grey.
fn is_whole_jpeg(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    // Segments are skipped by their lengths, since one may hold a thumbnail with markers of its own.
    let mut at = 2;
    while let Some(&[first, marker, high, low]) = bytes.get(at..at + 4) {
        match (first, marker) {
            (0xff, START_OF_SCAN) => return bytes[at..].windows(2).rev().any(|pair| pair == END_OF_IMAGE),
            (0xff, 1..=0xfe) => at += 2 + usize::from(u16::from_be_bytes([high, low])),
            _ => at += 1,
        }
    }
    false
}
