//! Several pictures as the cells of one.

use std::path::Path;

use image::RgbaImage;
use manyworlds_worlds::{Playable, Worlds};

use super::{Previewer, write_png};
use crate::Error;
use crate::palette::tint;
use crate::stage::still;

/// Between the cells, in pixels.
const GUTTER: u32 = 4;
const MOST_PIXELS: u64 = 200_000_000;

impl Previewer {
    /// The worlds in rows, all from one view, each with its bodies where they end and its number in the corner.
    pub fn contact_sheet(&mut self, worlds: &Worlds, ids: &[u64], path: &Path) -> Result<(), Error> {
        let (last, end) = (self.stage.shot.last_frame(), self.stage.shot.duration);
        self.check_plate(last..=last)?;
        self.spare_plates(&[path.into()])?;
        let stored = ids.iter().map(|&id| worlds.world(id)).collect::<Result<Vec<_>, _>>()?;
        let setting = self.setting(&Vec::from_iter(stored.iter().map(|world| world as &dyn Playable)));
        let view = self.view_at(&setting, end);
        let columns = (ids.len() as f64).sqrt().ceil() as usize;
        let sheet = self.cells(ids.len(), columns, |previewer, cell| {
            let picture =
                still(&previewer.stage, &stored[cell], Some(view), previewer.aspect(), previewer.palette());
            previewer.image(picture, last, Some(ids[cell].to_string()))
        })?;
        write_png(&sheet, path)
    }

    /// `draw` is given each cell's place, row by row.
    pub(super) fn cells(
        &mut self,
        count: usize,
        columns: usize,
        mut draw: impl FnMut(&mut Self, usize) -> Result<RgbaImage, Error>,
    ) -> Result<RgbaImage, Error> {
        let [across, down] = self.look.size.map(|side| side + GUTTER);
        if (u64::from(across) * u64::from(down)).saturating_mul(count as u64) > MOST_PIXELS {
            return Err(Error::Refused(
                "the picture would be over 200 megapixels: ask for fewer or smaller cells".into(),
            ));
        }
        let (columns, rows) = (columns.max(1) as u32, count.div_ceil(columns.max(1)) as u32);
        let background = tint(self.palette().panel, 1.0).into();
        let mut whole = RgbaImage::from_pixel(columns * across + GUTTER, rows * down + GUTTER, background);
        for place in 0..count as u32 {
            let [x, y] = [place % columns * across, place / columns * down].map(|at| i64::from(at + GUTTER));
            image::imageops::replace(&mut whole, &draw(self, place as usize)?, x, y);
        }
        Ok(whole)
    }
}
