//! Pictures with no window.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use manyworlds_formats::same_name;
use manyworlds_shot::{Camera, Shot};
use manyworlds_studio::preview::{Look, Previewer, numbered, write_png};
use manyworlds_worlds::check_output;
use serde::Serialize;

use crate::text::has_extension;
use crate::{Diagnostic, Error, ErrorKind, Monitor, Progress, Query, Result, Take, Worlds};

const MOST_SHEET_PIXELS: u64 = 200_000_000;

/// How pictures look.
#[derive(Clone, Debug, Default)]
pub struct PreviewOptions {
    /// In pixels, of a frame or of one cell of a sheet. By default 960 by 540, for a GIF 640 by 360, and for a cell
    /// 320 by 200.
    pub size: Option<[u32; 2]>,
    /// The name of one of the shot's cameras. Without one, the view holds all the motion.
    pub camera: Option<String>,
    /// Draws each body's path, as a contact sheet always does.
    pub paths: bool,
    /// Uses the light theme.
    pub light: bool,
}

/// What a preview's name asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PreviewFormat {
    /// A `.gif` of every frame.
    Gif,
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
    /// It is an error if the name ends in neither `.png` nor `.gif`.
    pub fn of(path: &Path) -> Result<Self> {
        if has_extension(path, "gif") {
            Ok(Self::Gif)
        } else if has_extension(path, "png") {
            Ok(if numbered(path, 0).is_some() { Self::Frames } else { Self::Still })
        } else {
            let cause = "a preview's name ends in .png or .gif";
            Err(Error::new(ErrorKind::Format, Diagnostic::in_file(path.display(), cause)))
        }
    }
}

impl PreviewOptions {
    /// The least and the most pixels that a side may have. Every GPU can draw that much.
    pub const SIDES: [u32; 2] = [16, 8192];

    fn previewer(&self, shot: &Arc<Shot>, [width, height]: [u32; 2]) -> Result<Previewer> {
        let named = |name: &String| {
            let names = Vec::from_iter(shot.cameras.iter().map(|camera| camera.name.as_str())).join(", ");
            let names = if names.is_empty() { "none" } else { &names };
            let camera = shot.cameras.iter().find(|camera| same_name(&camera.name, name)).cloned();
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
        Ok(Previewer::new(shot.clone(), Look { size, light: self.light, camera, paths: self.paths })?)
    }
}

impl Take {
    /// Draws the motion as its [`PreviewFormat`] asks. A still is of the last frame, unless `frame` gives another's
    /// number.
    pub fn preview(
        &self,
        path: impl AsRef<Path>,
        frame: Option<i64>,
        options: &PreviewOptions,
        monitor: &Monitor,
    ) -> Result<()> {
        let (path, shot) = (path.as_ref(), &self.shot.inner);
        let (first, last, format) =
            (i64::from(shot.start_frame), shot.last_frame(), PreviewFormat::of(path)?);
        let is_gif = format == PreviewFormat::Gif;
        let frames = match frame.map(|number| usize::try_from(number.saturating_sub(first))) {
            Some(_) if is_gif => return Err(Error::request("--frame needs a .png: a GIF has every frame")),
            Some(Ok(frame)) if frame <= last => frame..=frame,
            Some(_) => {
                return Err(Error::request(format!(
                    "the shot's frames run from {first} to {}",
                    first + last as i64
                )));
            }
            None if format == PreviewFormat::Still => last..=last,
            None => 0..=last,
        };
        let path_of =
            |frame: usize| numbered(path, first + frame as i64).filter(|_| !is_gif).unwrap_or(path.into());
        let inputs = Vec::from_iter(self.store().map(PathBuf::from));
        frames.clone().try_for_each(|frame| check_output(&path_of(frame), shot, &inputs))?;

        let mut previewer = options.previewer(shot, if is_gif { [640, 360] } else { [960, 540] })?;
        let total = frames.clone().count() as u64;
        let drawn = |done: usize| {
            monitor.report(Progress::Drawing { done: done as u64, total });
            monitor.check()
        };
        if is_gif {
            let written =
                previewer.write_gif(&self.motion, path, |done| drawn(done).map_err(io::Error::other));
            return written.map_err(|error| monitor.check().err().unwrap_or(error.into()));
        }
        (1..).zip(frames).try_for_each(|(done, frame)| {
            write_png(&previewer.frame(&self.motion, frame)?, &path_of(frame))?;
            drawn(done)
        })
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
        check_output(path, shot, &Vec::from_iter(self.0.path().map(PathBuf::from)))?;
        let [width, height] = options.size.unwrap_or([320, 200]).map(u64::from);
        if (width * height).saturating_mul(count as u64) > MOST_SHEET_PIXELS {
            return Err(Error::request("the sheet would be over 200 megapixels: lower --size or --count"));
        }
        let (chosen, criteria, _) = self.answer(&Query { diverse: Some(count), ..Query::default() })?;
        let met = !chosen.worlds.is_empty();
        let worlds = match met {
            true => chosen.worlds,
            false => self.0.nearest_misses(&criteria, count).iter().map(|miss| miss.id).collect(),
        };
        if worlds.is_empty() {
            return Err(Error::request(format_args!("{} holds no world to draw", self.name())));
        }
        write_png(&options.previewer(shot, [320, 200])?.sheet(&self.0, &worlds)?, path)?;
        Ok(ContactSheet { worlds, met })
    }
}
