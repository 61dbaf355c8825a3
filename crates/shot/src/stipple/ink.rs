//! The pixels that a text or a picture covers.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use manyworlds_formats::Raster;

/// The height of a line of text, in pixels. A thin stroke is then about ten wide.
const LINE: f32 = 160.0;
/// The room that is added between letters, as a share of that, since dots run together more easily than strokes.
const TRACKING: f32 = 0.07;
/// A pixel belongs to a picture's subject if a channel differs from the background's by more than this, of 255.
const CONTRAST: u8 = 96;
/// An outline is this share of the picture's longer side wide.
const OUTLINE: f64 = 0.003;

/// At least one pixel, each across and down.
#[derive(Debug, Hash)]
pub struct Ink(Vec<[i32; 2]>);

impl Ink {
    /// Centred lines, in a TrueType or OpenType font, or in Ubuntu Light.
    pub fn of_text(text: &str, font: Option<&[u8]>) -> Result<Self, String> {
        let font = FontRef::try_from_slice(font.unwrap_or(epaint_default_fonts::UBUNTU_LIGHT));
        let font = font
            .map_err(|_| "cannot be set: its `font` is not a TrueType or OpenType file")?
            .into_scaled(LINE);
        let mut pixels = Vec::new();
        for (row, line) in text.lines().enumerate() {
            let (first, mut across, mut before) = (pixels.len(), 0.0, None);
            for letter in line.trim().chars().map(|it| if it.is_whitespace() { ' ' } else { it }) {
                let mut glyph = font.scaled_glyph(letter);
                if glyph.id.0 == 0 && letter != ' ' {
                    return Err(format!("has {letter:?}, which the font lacks: name another with `font`"));
                }
                across += before.replace(glyph.id).map_or(0.0, |before| font.kern(before, glyph.id));
                glyph.position = point(across, row as f32 * LINE);
                across += font.h_advance(glyph.id) + TRACKING * LINE;
                let Some(outline) = font.outline_glyph(glyph) else { continue };
                let bounds = outline.px_bounds();
                if bounds.width().max(bounds.height()) > 8.0 * LINE {
                    return Err(format!("has {letter:?}, which is damaged in the font"));
                }
                outline.draw(|x, y, cover| {
                    pixels.extend(
                        (cover > 0.5)
                            .then_some([bounds.min.x as i32 + x as i32, bounds.min.y as i32 + y as i32]),
                    )
                });
            }
            pixels[first..].iter_mut().for_each(|pixel| pixel[0] -= (across / 2.0) as i32);
        }
        Self::of(pixels).ok_or_else(|| "has no letters".into())
    }

    /// What is opaque, if any of the picture is clear. Otherwise, what differs from its top left corner.
    pub fn of_picture(picture: &Raster, is_outline: bool) -> Option<Self> {
        let (width, height) = (picture.width as i32, picture.height as i32);
        let is_cut_out = picture.pixels.iter().any(|pixel| pixel[3] < 128);
        let is_inked = |x: i32, y: i32| {
            (0..width).contains(&x) && (0..height).contains(&y) && {
                let (pixel, background) = (picture.pixels[(y * width + x) as usize], picture.pixels[0]);
                let differs = |channel: usize| pixel[channel].abs_diff(background[channel]) > CONTRAST;
                if is_cut_out { pixel[3] >= 128 } else { (0..3).any(differs) }
            }
        };
        let rim = (OUTLINE * f64::from(width.max(height))).ceil() as i32;
        let is_on_rim =
            |x, y| [(rim, 0), (-rim, 0), (0, rim), (0, -rim)].iter().any(|it| !is_inked(x + it.0, y + it.1));
        let all = (0..height).flat_map(|y| (0..width).map(move |x| [x, y]));
        Self::of(all.filter(|&[x, y]| is_inked(x, y) && (!is_outline || is_on_rim(x, y))).collect())
    }

    fn of(pixels: Vec<[i32; 2]>) -> Option<Self> {
        (!pixels.is_empty()).then_some(Self(pixels))
    }

    /// Points that stand for it evenly: at least this many, and at most four times as many. Each is the centroid of
    /// the ink in one square of a grid, so that no thin line falls between them.
    pub(super) fn pixels(&self, least: usize) -> Vec<[f64; 2]> {
        let fine = ((least as f64 / self.0.len() as f64).sqrt().ceil() as i32).max(1);
        if fine > 1 {
            let part = |whole: i32, part: i32| f64::from(whole) + f64::from(part) / f64::from(fine);
            let split =
                |&[x, y]: &[i32; 2]| (0..fine * fine).map(move |it| [part(x, it % fine), part(y, it / fine)]);
            return self.0.iter().flat_map(split).collect();
        }
        let side = (self.0.len() as f64 / least as f64).sqrt() as i32;
        let square = |&[x, y]: &[i32; 2]| [y.div_euclid(side), x.div_euclid(side)];
        let mut pixels = self.0.clone();
        pixels.sort_by_key(square);
        // A square counts when the ink so far fills one more, so that a stroke's edge weighs no more than it should.
        let (mut points, mut owed) = (Vec::new(), 0);
        for ink in pixels.chunk_by(|a, b| square(a) == square(b)) {
            owed += ink.len() as i32;
            if owed >= side * side {
                owed -= side * side;
                points
                    .push([0, 1].map(|axis| {
                        ink.iter().map(|it| f64::from(it[axis])).sum::<f64>() / ink.len() as f64
                    }));
            }
        }
        points
    }
}
