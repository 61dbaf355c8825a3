//! A GIF with one table of colours, in which each frame holds only what has changed.

use std::io;

use gif::{Encoder, Frame, Repeat};
use image::RgbaImage;

use super::colors::{ColorTable, MOST_COLORS};

/// The index of a pixel that stays as it was.
const KEPT: u8 = MOST_COLORS as u8;

pub struct GifWriter {
    encoder: Encoder<Vec<u8>>,
    table: ColorTable,
    width: usize,
    /// The last image, and the index that each of its pixels shows as.
    last: Vec<[u8; 4]>,
    shown: Vec<u8>,
    /// A frame is written once the next differs, since only then is it known how long it lasts.
    waiting: Option<Frame<'static>>,
    /// When the waiting frame begins and ends, in hundredths of a second. Rounding these, and not each frame's
    /// length, keeps the sum true.
    span: [u64; 2],
}

impl GifWriter {
    pub fn new([width, height]: [u32; 2], table: ColorTable) -> io::Result<Self> {
        let mut colors = table.colors.clone();
        colors.resize(MOST_COLORS + 1, [0; 3]);
        let encoder = Encoder::new(Vec::new(), width as u16, height as u16, colors.as_flattened());
        let mut encoder = encoder.map_err(io::Error::other)?;
        encoder.set_repeat(Repeat::Infinite).map_err(io::Error::other)?;
        let (width, pixels) = (width as usize, width as usize * height as usize);
        // No image has a clear pixel, so all of the first one counts as changed.
        let (last, shown) = (vec![[0; 4]; pixels], vec![KEPT; pixels]);
        Ok(Self { encoder, table, width, last, shown, waiting: None, span: [0; 2] })
    }

    /// It shows until this many seconds from the start.
    pub fn add(&mut self, image: &RgbaImage, until: f64) -> io::Result<()> {
        if let Some(frame) = self.changes(image.as_chunks().0) {
            self.flush()?;
            self.waiting = Some(frame);
        }
        self.span[1] = (100.0 * until).round() as u64;
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<Vec<u8>> {
        self.flush()?;
        self.encoder.into_inner().map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        let Some(frame) = self.waiting.take() else { return Ok(()) };
        let delay = u16::try_from(self.span[1] - self.span[0]).unwrap_or(u16::MAX);
        self.span[0] = self.span[1];
        self.encoder.write_frame(&Frame { delay, ..frame }).map_err(io::Error::other)
    }

    /// The smallest rectangle that holds every pixel which shows otherwise than before, if any does.
    fn changes(&mut self, pixels: &[[u8; 4]]) -> Option<Frame<'static>> {
        let width = self.width;
        let mut changed = vec![false; pixels.len()];
        let ([mut left, mut top], [mut right, mut bottom]) = ([usize::MAX; 2], [0; 2]);
        let rows = pixels.chunks(width).zip(self.last.chunks(width)).enumerate();
        for (y, (row, before)) in rows.filter(|(_, (row, before))| row != before) {
            for x in (0..width).filter(|&x| row[x] != before[x]) {
                let index = self.table.mix([row[x][0], row[x][1], row[x][2]]).at(x, y);
                if std::mem::replace(&mut self.shown[y * width + x], index) != index {
                    changed[y * width + x] = true;
                    (left, top, right, bottom) = (left.min(x), top.min(y), right.max(x + 1), y + 1);
                }
            }
        }
        self.last.copy_from_slice(pixels);
        let (mut buffer, mut previous) = (Vec::new(), KEPT);
        for at in (top..bottom).flat_map(|y| y * width + left..y * width + right) {
            // An unchanged pixel may be given again, if that lengthens a run.
            if changed[at] || self.shown[at] != previous {
                previous = if changed[at] { self.shown[at] } else { KEPT };
            }
            buffer.push(previous);
        }
        (!buffer.is_empty()).then(|| {
            let [left, top, width, height] = [left, top, right - left, bottom - top].map(|it| it as u16);
            Frame {
                left,
                top,
                width,
                height,
                transparent: Some(KEPT),
                buffer: buffer.into(),
                ..Frame::default()
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use image::codecs::gif::GifDecoder;
    use image::{AnimationDecoder, Rgba};

    use super::super::colors::ColorCensus;
    use super::*;

    /// A square crosses a sweep of 4,096 colours.
    fn image(step: u32) -> RgbaImage {
        RgbaImage::from_fn(64, 64, |x, y| match (x / 8, y / 8) == (step, 3) {
            true => Rgba([255, 255, 255, 255]),
            false => Rgba([3 * x as u8, 3 * y as u8, 60, 255]),
        })
    }

    fn written(steps: &[u32]) -> Vec<u8> {
        let mut gif = GifWriter::new([64, 64], ColorCensus::of(&[&image(0), &image(1)]).choose()).unwrap();
        (1..).zip(steps).for_each(|(frames, &step)| gif.add(&image(step), f64::from(frames) / 24.0).unwrap());
        gif.finish().unwrap()
    }

    #[test]
    fn a_player_sees_each_image_for_as_long_as_it_lasts() {
        let decoder = GifDecoder::new(io::Cursor::new(written(&[0, 1, 1, 1, 5, 6]))).unwrap();
        let frames = decoder.into_frames().collect_frames().unwrap();
        // At 24 a second, frames 1, 4, 5 and 6 begin after 42, 167, 208 and 250 ms.
        assert_eq!(
            Vec::from_iter(frames.iter().map(|frame| frame.delay().numer_denom_ms().0)),
            [40, 130, 40, 40]
        );
        for (frame, step) in frames.iter().zip([0, 1, 5, 6]) {
            let errors =
                Vec::from_iter(frame.buffer().iter().zip(image(step).iter()).map(|(a, b)| a.abs_diff(*b)));
            // 255 colours are 12 apart on a square of side 192.
            let mean = errors.iter().map(|&error| f64::from(error)).sum::<f64>() / (2.0 * 64.0 * 64.0);
            assert!(mean < 4.5 && errors.iter().all(|&error| error < 24), "{step}: {mean}");
        }
    }

    #[test]
    fn what_stays_still_is_stored_once() {
        // Each further frame changes 128 pixels, at a byte or so each.
        assert!(written(&[0, 1, 2, 3, 4]).len() < written(&[0]).len() + 4 * 160);
    }
}
