//! Writing on images in the window's own font, from the glyphs that egui makes.

use eframe::egui::{Context, Pos2, Rect, Vec2, pos2, vec2};
use image::{Pixel, RgbaImage};

use crate::palette::{Palette, tint};
use crate::theme;

/// Wider than any digit, as a share of the font's size, so that a counter's panel keeps its width.
const DIGIT: f32 = 0.66;

pub struct Lettering(Context);

impl Lettering {
    pub fn new() -> Self {
        let context = Context::default();
        theme::install(&context);
        Self(context)
    }

    /// A number in the top left corner, on a panel that keeps it legible over any plate.
    pub fn write(&self, image: &mut RgbaImage, number: &str, palette: &Palette) {
        let size = (image.height() as f32 / 30.0).max(11.0).round();
        let extent = vec2(DIGIT * number.len() as f32 + 0.7, 1.5) * size;
        let panel = Rect::from_min_size((Vec2::splat(0.5 * size)).round().to_pos2(), extent.round());
        let mut blend = |at: Pos2, color: [u8; 4]| {
            image
                .get_pixel_mut_checked(at.x as u32, at.y as u32)
                .into_iter()
                .for_each(|it| it.blend(&color.into()))
        };
        let radius = 0.3 * size;
        for (x, y) in pixels(
            [panel.left(), panel.top()].map(|it| it as u16),
            [panel.right(), panel.bottom()].map(|it| it as u16),
        ) {
            let centre = pos2(f32::from(x) + 0.5, f32::from(y) + 0.5);
            let cover = (radius + 0.5 - panel.shrink(radius).distance_to_pos(centre)).clamp(0.0, 1.0);
            blend(centre, tint(palette.panel, 0.7 * cover));
        }
        let output = self.0.run_ui(Default::default(), |ui| {
            let galley = ui.painter().layout_no_wrap(number.into(), theme::bold(size), Default::default());
            let (atlas, origin) =
                (ui.fonts(|fonts| fonts.image()), (panel.center() - galley.size() / 2.0).round());
            for glyph in galley.rows.iter().flat_map(|row| &row.glyphs) {
                let (corner, [left, top]) =
                    (origin + glyph.pos.to_vec2() + glyph.uv_rect.offset, glyph.uv_rect.min);
                for (x, y) in pixels([left, top], glyph.uv_rect.max) {
                    let cover = f32::from(atlas[(usize::from(x), usize::from(y))].a()) / 255.0;
                    blend(
                        corner + vec2(f32::from(x - left), f32::from(y - top)),
                        tint(palette.strong, cover),
                    );
                }
            }
        });
        output.drop_without_applying_deltas();
    }
}

fn pixels([left, top]: [u16; 2], [right, bottom]: [u16; 2]) -> impl Iterator<Item = (u16, u16)> {
    (left..right).flat_map(move |x| (top..bottom).map(move |y| (x, y)))
}
