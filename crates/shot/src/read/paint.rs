//! `[[paint]]`.

use super::{ShotReader, goal};
use crate::document::{Result, Table};
use crate::{Ragdoll, ShotBody, ShotPaint, VisualShape};

/// A picture is visibly stretched if its shape differs from the frame's by more than this factor.
const STRETCHED: f64 = 1.05;

impl ShotReader<'_> {
    pub fn paints(
        &mut self,
        top: &Table,
        shot: &goal::Context,
        bodies: &[ShotBody],
        ragdolls: &[Ragdoll],
    ) -> Result<Vec<ShotPaint>> {
        top.sections("paint")?.iter().map(|table| self.paint(table, shot, bodies, ragdolls)).collect()
    }

    fn paint(
        &mut self,
        table: &Table,
        shot: &goal::Context,
        all: &[ShotBody],
        ragdolls: &[Ragdoll],
    ) -> Result<ShotPaint> {
        let (named, file) = (table.need("body")?, table.need("picture")?);
        let bodies = shot.names.set(&named)?;
        for &body in &bodies {
            let what = if all[body].visuals.iter().any(|it| matches!(it.geometry, VisualShape::Plane)) {
                "a plane, which is not at any one place in the picture"
            } else if ragdolls.iter().any(|it| it.bodies.contains(&body)) {
                "part of a ragdoll, which keeps the look of its skeleton's file"
            } else {
                continue;
            };
            return Err(named.error(format!("names {:?}, {what}", all[body].name)).help("leave it out"));
        }
        let camera = shot.camera(&table.need("camera")?)?;
        let time = table.read("time", |it| shot.time(it))?.unwrap_or(shot.duration);
        let loaded = self.assets.raster(file.text()?);
        let picture = self.opened(loaded, &file)?.content.clone();
        let aspect = f64::from(picture.width) / f64::from(picture.height);
        if !(1.0 / STRETCHED..=STRETCHED).contains(&(aspect / camera.aspect)) {
            let cause = format!(
                "is {} by {} pixels, and is stretched to fill the frame",
                picture.width, picture.height
            );
            let help = format!("crop it to the frame's shape, or give the camera `aspect = {aspect:.3}`");
            self.warnings.push(file.error(cause).help(help));
        }
        Ok(ShotPaint { bodies, picture, camera, time })
    }
}
