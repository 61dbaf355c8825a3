//! Pictures with no window.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use manyworlds_formats::same_name;
use manyworlds_shot::Camera;
use manyworlds_studio::preview::{Look, Playblast, PlayblastFormat, Previewer};
use manyworlds_worlds::check_output;
use serde::Serialize;

use crate::{Diagnostic, Error, ErrorKind, Monitor, Progress, Query, Result, Shot, Take, Worlds};

/// The size of a cell of a sheet or a strip, in pixels, unless another is asked for.
const CELL: [u32; 2] = [320, 200];

/// How pictures look.
#[derive(Clone, Debug)]
pub struct PreviewOptions {
    /// In pixels, of a frame or of one cell of a sheet or a strip. By default 960 by 540, for a GIF 640 by 360, and for
    /// a cell 320 by 200.
    pub size: Option<[u32; 2]>,
    /// The name of one of the shot's cameras. Without one, the view holds all the motion.
    pub camera: Option<String>,
    /// Draws each body's path, as a contact sheet always does.
    pub paths: bool,
    /// Uses the light theme.
    pub light: bool,
    /// Draws the grid on the floor.
    pub grid: bool,
    /// Writes each frame's number in its corner. It is on by default.
    pub numbers: bool,
    /// Shows the camera's plate, if it has one. It is on by default.
    pub plate: bool,
    /// The number of the first frame to draw, if not the shot's first.
    pub from: Option<i64>,
    /// The number of the last frame to draw, if not the shot's last.
    pub to: Option<i64>,
    /// The seconds for which a GIF or a film stays on its last frame, up to 60.
    pub hold: f64,
}

impl Default for PreviewOptions {
    fn default() -> Self {
        Self {
            size: None,
            camera: None,
            paths: false,
            light: false,
            grid: false,
            numbers: true,
            plate: true,
            from: None,
            to: None,
            hold: 0.0,
        }
    }
}

/// What a preview's name asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PreviewFormat {
    /// A `.gif` of every frame.
    Gif,
    /// An `.mp4`, a `.mov` or a `.webm`. It needs the program ffmpeg, on the `PATH` or named by `MANYWORLDS_FFMPEG`.
    Film,
    /// A `.png` for each frame, whose number replaces a run of `#` in the name.
    Frames,
    /// One `.png`.
    Still,
}

/// What a contact sheet shows.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ContactSheet {
    /// The numbers of its worlds, row by row.
    pub worlds: Vec<u64>,
    /// Whether they meet the shot's criteria. If no world does, they are those that come nearest.
    pub met: bool,
}

impl PreviewFormat {
    /// It is an error if the name has none of their endings.
    pub fn of(path: &Path) -> Result<Self> {
        Ok(match format_of(path)? {
            PlayblastFormat::Gif => Self::Gif,
            PlayblastFormat::Film => Self::Film,
            PlayblastFormat::Frames => Self::Frames,
            PlayblastFormat::Cells => Self::Still,
        })
    }
}

fn format_of(path: &Path) -> Result<PlayblastFormat> {
    let cause = "a preview's name ends in .png or .gif, or for a film in .mp4, .mov or .webm";
    PlayblastFormat::of(path)
        .ok_or_else(|| Error::new(ErrorKind::Format, Diagnostic::in_file(path.display(), cause)))
}

impl PreviewOptions {
    /// The least and the most pixels that a side may have. Every GPU can draw that much.
    pub const SIDES: [u32; 2] = [16, 8192];

    fn previewer(&self, shot: &Shot, [width, height]: [u32; 2]) -> Result<Previewer> {
        let cameras = &shot.inner.cameras;
        let named = |name: &String| {
            let names = Vec::from_iter(cameras.iter().map(|camera| camera.name.as_str())).join(", ");
            let names = if names.is_empty() { "none" } else { &names };
            let camera = cameras.iter().find(|camera| same_name(&camera.name, name)).cloned();
            camera.ok_or_else(|| {
                Error::request(format_args!("no camera is named {name:?}: the shot has {names}"))
            })
        };
        let (camera, [least, most]) = (self.camera.as_ref().map(named).transpose()?, Self::SIDES);
        let fitting = |camera: &Arc<Camera>| (f64::from(width) / camera.aspect).round() as u32;
        let size = self.size.unwrap_or([width, camera.as_ref().map_or(height, fitting).clamp(least, most)]);
        if !size.iter().all(|side| (least..=most).contains(side)) {
            return Err(Error::request(format_args!("a picture's sides run from {least} to {most} pixels")));
        }
        let Self { light, plate, paths, grid, numbers, .. } = *self;
        let look = Look { size, light, camera, plate, folder: plate_folder(shot), paths, grid, numbers };
        Ok(Previewer::new(shot.inner.clone(), look)?)
    }
}

/// That of the shot's file. A store does not carry plates, so its shot is taken to lie beside it, or beside the folder
/// of takes that it is in.
fn plate_folder(shot: &Shot) -> PathBuf {
    let folder = shot.folder();
    folder.parent().filter(|_| crate::text::has_extension(folder, "takes")).unwrap_or(folder).into()
}

impl Take {
    /// Draws the motion as its [`PreviewFormat`] asks. A still is of the last frame, unless `frame` gives another's
    /// number. If it fails or is cancelled, no file is written or changed.
    pub fn preview(
        &self,
        path: impl AsRef<Path>,
        frame: Option<i64>,
        options: &PreviewOptions,
        monitor: &Monitor,
    ) -> Result<()> {
        let (path, format) = (path.as_ref(), format_of(path.as_ref())?);
        if frame.is_some() && matches!(format, PlayblastFormat::Gif | PlayblastFormat::Film) {
            return Err(Error::request("--frame needs a .png: a GIF or a film has every frame"));
        }
        let options =
            PreviewOptions { from: frame.or(options.from), to: frame.or(options.to), ..options.clone() };
        let size = if format == PlayblastFormat::Gif { [640, 360] } else { [960, 540] };
        self.playblast(path, 1, size, &options, monitor)
    }

    /// Draws `count` evenly spaced frames side by side, as one PNG. Unless the options end it sooner, it ends where all
    /// has come to rest.
    pub fn filmstrip(
        &self,
        path: impl AsRef<Path>,
        count: usize,
        options: &PreviewOptions,
        monitor: &Monitor,
    ) -> Result<()> {
        if format_of(path.as_ref())? != PlayblastFormat::Cells || !(2..=1024).contains(&count) {
            return Err(Error::request("a filmstrip is one .png, of 2 to 1,024 frames"));
        }
        self.playblast(path.as_ref(), count, CELL, options, monitor)
    }

    fn playblast(
        &self,
        path: &Path,
        cells: usize,
        size: [u32; 2],
        options: &PreviewOptions,
        monitor: &Monitor,
    ) -> Result<()> {
        let (shot, format, hold) = (&self.shot.inner, format_of(path)?, options.hold);
        let (first, last) =
            (i64::from(shot.start_frame), i64::from(shot.start_frame) + shot.last_frame() as i64);
        let (from, to) = (options.from.unwrap_or(first), options.to.unwrap_or(last));
        if [from, to].iter().any(|number| !(first..=last).contains(number)) {
            return Err(Error::request(format_args!("the shot's frames run from {first} to {last}")));
        }
        if from > to {
            return Err(Error::request(format_args!("the first frame, {from}, comes after the last, {to}")));
        }
        let longest = Playblast::LONGEST_HOLD;
        let moves = matches!(format, PlayblastFormat::Gif | PlayblastFormat::Film);
        if !(0.0..=if moves { longest } else { 0.0 }).contains(&hold) {
            return Err(Error::request(format_args!(
                "--hold is for a GIF or a film, and from 0 to {longest} seconds"
            )));
        }
        let (frames, inputs) =
            ((from - first) as usize..=(to - first) as usize, self.store().map(PathBuf::from));
        let job =
            Playblast { path: path.into(), format, frames, cells, hold, inputs: Vec::from_iter(inputs) };
        let mut reported = None;
        let made = options.previewer(&self.shot, size)?.playblast(&self.motion, &job, &mut |done, total| {
            if reported.replace(done) != Some(done) {
                monitor.report(Progress::Drawing { done: done as u64, total: total as u64 });
            }
            !monitor.is_cancelled()
        });
        // Ctrl-C reaches ffmpeg too, which then seems to have failed.
        made.map_err(|error| monitor.check().err().unwrap_or(error.into()))
    }
}

impl Worlds {
    /// Draws, as one PNG, up to `count` of the matches that differ most, or else the nearest misses.
    pub fn contact_sheet(
        &self,
        path: impl AsRef<Path>,
        count: usize,
        options: &PreviewOptions,
    ) -> Result<ContactSheet> {
        let (path, shot) = (path.as_ref(), self.0.shot());
        if PreviewFormat::of(path)? != PreviewFormat::Still {
            return Err(Error::request("a contact sheet is one .png"));
        }
        if options.from.is_some() || options.to.is_some() || options.hold != 0.0 {
            return Err(Error::request("--from, --to and --hold are for one world: choose it with --world"));
        }
        check_output(path, shot, &Vec::from_iter(self.0.path().map(PathBuf::from)))?;
        let (chosen, criteria, _) = self.answer(&Query { diverse: Some(count), ..Query::default() })?;
        let met = !chosen.worlds.is_empty();
        let worlds = match met {
            true => chosen.worlds,
            false => self.0.nearest_misses(&criteria, count).iter().map(|miss| miss.id).collect(),
        };
        if worlds.is_empty() {
            return Err(Error::request(format_args!("{} holds no world to draw", self.name())));
        }
        options.previewer(&self.shot(), CELL)?.contact_sheet(&self.0, &worlds, path)?;
        Ok(ContactSheet { worlds, met })
    }
}
