//! Pictures with no window: one world as a playblast or a filmstrip, and a store as a contact sheet.

mod colors;
mod film;
mod gif;
mod lettering;
mod playblast;
mod sheet;

use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::{ImageFormat, RgbaImage};
use manyworlds_formats::{Color, ErrorKind, write_whole};
use manyworlds_shot::{Camera, Plate, Shot};
use manyworlds_worlds::{Motion, Playable};
use nalgebra::Vector3;

pub use film::{FILM_EXTENSIONS, find_ffmpeg};
pub use playblast::{Playblast, PlayblastFormat};

use crate::Error;
use crate::palette::{Palette, tint};
use crate::render::{GpuImage, Lines, Offscreen, Picture};
use crate::stage::{Paint, Stage, add_cords, backdrop, read_plate};
use crate::view::{Bounds, Viewpoint};
use lettering::Lettering;

/// How the pictures look.
#[derive(Clone, Debug)]
pub struct Look {
    /// In pixels: of a frame, or of one cell of a sheet or a strip.
    pub size: [u32; 2],
    pub light: bool,
    /// Without one, the view holds all of the motion.
    pub camera: Option<Arc<Camera>>,
    /// Whether the camera's plate is shown, if it has one.
    pub plate: bool,
    /// The folder that the shot names its plates from.
    pub folder: PathBuf,
    pub paths: bool,
    pub grid: bool,
    /// Whether each frame has its number in its corner.
    pub numbers: bool,
}

/// Draws the worlds of one shot.
pub struct Previewer {
    offscreen: Offscreen,
    stage: Arc<Stage>,
    look: Look,
    /// The view if there is no camera, in place of one that holds the motion.
    pub(crate) view: Option<Viewpoint>,
    /// For each body, or for none, whether it is left out.
    pub(crate) hidden: Vec<bool>,
    lettering: Lettering,
    /// The frame of the plate that was read last.
    plate: Option<(PathBuf, Arc<GpuImage>)>,
}

/// What all the frames of some worlds share.
struct Setting {
    view: Viewpoint,
    /// All that ever casts a shadow. Fitted to each frame, the shadows' edges would crawl.
    lit: Bounds,
    paths: Option<Lines>,
    paint: Vec<Option<Color>>,
}

impl Previewer {
    pub fn new(shot: Arc<Shot>, look: Look) -> Result<Self, Error> {
        Self::on_stage(Arc::new(Stage::new(shot, None)), look)
    }

    pub(crate) fn on_stage(stage: Arc<Stage>, look: Look) -> Result<Self, Error> {
        let (offscreen, lettering) = (Offscreen::open()?, Lettering::new());
        Ok(Self { offscreen, stage, look, view: None, hidden: Vec::new(), lettering, plate: None })
    }

    fn aspect(&self) -> f64 {
        f64::from(self.look.size[0]) / f64::from(self.look.size[1])
    }

    fn palette(&self) -> &'static Palette {
        Palette::of(!self.look.light)
    }

    /// The artist's own number for a frame that is counted from 0.
    fn number(&self, frame: usize) -> i64 {
        i64::from(self.stage.shot.start_frame) + frame as i64
    }

    fn is_shown(&self, body: usize) -> bool {
        self.hidden.get(body) != Some(&true)
    }

    fn setting(&self, worlds: &[&dyn Playable]) -> Setting {
        let stage = &self.stage;
        let points = Vec::from_iter(worlds.iter().flat_map(|world| stage.extent(*world)));
        let sizes = stage.moving().filter_map(|body| stage.props[body].bounds);
        let reach = sizes.map(|own| own.centre().coords.norm() + own.radius()).fold(0.0, f64::max);
        let grown = |all: Bounds| Bounds::around(all.centre(), all.half_size() + Vector3::repeat(reach));
        let paths = |world: &&dyn Playable| {
            let bodies = Vec::from_iter(stage.leading().iter().copied().filter(|&body| self.is_shown(body)));
            stage.path_lines(*world, &bodies, 1.5, tint(self.palette().ramp(0.0), 0.9))
        };
        Setting {
            view: self.view.unwrap_or_else(|| Viewpoint::around(&points, self.aspect())),
            lit: Bounds::of(points).map_or(stage.bounds, |all| grown(all).union(stage.bounds)),
            paths: worlds.first().filter(|_| self.look.paths).map(paths),
            paint: worlds.first().map(|world| world.paint(&stage.shot)).unwrap_or_default(),
        }
    }

    fn view_at(&self, setting: &Setting, time: f64) -> Viewpoint {
        self.look.camera.as_ref().map_or(setting.view, |camera| self.stage.view_through(camera, time))
    }

    /// The plate that is shown, and the folder that it is named from.
    fn shown_plate(&self) -> Option<(&Plate, &Path)> {
        self.look.camera.as_ref()?.plate.as_ref().zip(self.look.plate.then_some(&*self.look.folder))
    }

    /// Refuses frames whose plate is not there, before any is drawn.
    fn check_plate(&self, mut frames: impl Iterator<Item = usize>) -> Result<(), Error> {
        let Some((plate, folder)) = self.shown_plate() else { return Ok(()) };
        let lost =
            frames.find_map(|it| Some(plate.path(folder, self.number(it))).filter(|path| !path.exists()));
        lost.map_or(Ok(()), |path| {
            let cause = manyworlds_formats::Error::new(path.display(), ErrorKind::Missing);
            Err(Error::Refused(format!(
                "{cause}\nhelp: it is the camera's plate: correct its path, keep to its frames, or draw without it"
            )))
        })
    }

    /// Gives a picture of a frame its plate, and draws it with some text in its corner.
    fn image(
        &mut self,
        mut picture: Picture,
        frame: usize,
        label: Option<String>,
    ) -> Result<RgbaImage, Error> {
        let Look { size, grid, .. } = self.look;
        if let Some(path) = self.shown_plate().map(|(plate, folder)| plate.path(folder, self.number(frame))) {
            let image = match self.plate.take().filter(|(known, _)| *known == path) {
                Some((_, image)) => image,
                None => read_plate(&path, size[0].max(size[1]))?,
            };
            picture.backdrop = self.look.camera.as_ref().map(|camera| backdrop(image.clone(), camera, 1.0));
            self.plate = Some((path, image));
        }
        picture.has_grid = grid;
        let mut image = self.offscreen.image(&picture, size, (size[1] as f32 / 540.0).max(1.0))?;
        label.into_iter().for_each(|label| self.lettering.write(&mut image, &label, self.palette()));
        Ok(image)
    }

    /// One frame, counted from 0.
    fn frame(&mut self, motion: &Motion, setting: &Setting, frame: usize) -> Result<RgbaImage, Error> {
        let time = self.stage.shot.clock().time_of(frame);
        let mut picture = self.stage.picture(
            self.view_at(setting, time),
            self.palette(),
            &setting.paint,
            |body| self.is_shown(body) && motion.is_born(&self.stage.shot.scene, body, time),
            |body| (motion.pose(body, time), Paint::Own),
        );
        add_cords(&mut picture, &self.stage.shot, self.palette(), time, motion.breaks(), |body| {
            motion.pose(body, time)
        });
        picture.lit = setting.lit;
        picture.lines.extend(setting.paths.clone());
        self.image(picture, frame, self.look.numbers.then(|| self.number(frame).to_string()))
    }
}

fn png(image: &RgbaImage, path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png).map_err(|error| Error::io(path)(io::Error::other(error)))?;
    Ok(bytes.into_inner())
}

fn write_png(image: &RgbaImage, path: &Path) -> Result<(), Error> {
    Ok(write_whole(path, &png(image, path)?)?)
}
