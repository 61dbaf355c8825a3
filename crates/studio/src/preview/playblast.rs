//! One world's frames, as files that are written whole or not at all.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::Write;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use image::RgbaImage;
use manyworlds_formats::{ErrorKind, folder_of, numbered, sync_file, write_whole};
use manyworlds_worlds::{Motion, Playable, check_output};
use tempfile::TempDir;

use super::colors::ColorCensus;
use super::film::{FILM_EXTENSIONS, Film};
use super::gif::GifWriter;
use super::{Previewer, Setting, png, write_png};
use crate::Error;
use crate::document::project::has_extension;

/// Players slow down a GIF whose frames are shorter than 2 hundredths of a second.
const FASTEST_GIF: f64 = 50.0;
/// Of the frames from which a GIF's colours are chosen. They take 270 MB, and are 12 seconds at the usual size.
const KEPT_PIXELS: usize = 1 << 26;
/// The most cells in a row of a filmstrip.
const STRIP_ROW: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlayblastFormat {
    Gif,
    /// By ffmpeg.
    Film,
    /// A PNG for each frame, whose number replaces a run of `#` in the name.
    Frames,
    /// One PNG: of the last frame, or with more cells, a filmstrip.
    Cells,
}

impl PlayblastFormat {
    /// What a file's name asks for.
    pub fn of(path: &Path) -> Option<Self> {
        let png = if numbered(path, 0).is_some() { Self::Frames } else { Self::Cells };
        let formats = [(&["gif"][..], Self::Gif), (&FILM_EXTENSIONS, Self::Film), (&["png"], png)];
        formats.into_iter().find(|(extensions, _)| has_extension(path, extensions)).map(|it| it.1)
    }
}

/// What to write.
#[derive(Clone, Debug)]
pub struct Playblast {
    pub path: PathBuf,
    pub format: PlayblastFormat,
    /// Counted from 0. There is at least one.
    pub frames: RangeInclusive<usize>,
    /// How many of them one PNG shows.
    pub cells: usize,
    /// The seconds for which a GIF or a film stays on its last frame.
    pub hold: f64,
    /// Files beside the shot's own that must not be overwritten.
    pub inputs: Vec<PathBuf>,
}

impl Playblast {
    /// In seconds.
    pub const LONGEST_HOLD: f64 = 60.0;
}

/// Is told how many frames have been drawn, and how many there are. It says whether to go on.
type Watcher<'a> = &'a mut dyn FnMut(usize, usize) -> bool;

/// A playblast under way.
struct Run<'a> {
    job: &'a Playblast,
    motion: &'a Motion,
    setting: Setting,
    /// Those to draw, and how many have been.
    frames: Vec<usize>,
    drawn: usize,
    watch: Watcher<'a>,
}

impl Run<'_> {
    fn report(&mut self) -> Result<(), Error> {
        let goes_on = (self.watch)(self.drawn, self.frames.len());
        goes_on.then_some(()).ok_or(manyworlds_worlds::Error::Cancelled.into())
    }

    fn draw(&mut self, previewer: &mut Previewer, place: usize) -> Result<RgbaImage, Error> {
        let image = previewer.frame(self.motion, &self.setting, self.frames[place])?;
        self.drawn += 1;
        self.report().map(|()| image)
    }
}

impl Previewer {
    /// If it fails or is cancelled, no file has been written or changed.
    pub fn playblast(&mut self, motion: &Motion, job: &Playblast, watch: Watcher) -> Result<(), Error> {
        let frames = self.frames_of(motion, job);
        let outputs = match job.format {
            PlayblastFormat::Frames => {
                frames.iter().filter_map(|&it| numbered(&job.path, self.number(it))).collect()
            }
            _ => vec![job.path.clone()],
        };
        outputs.iter().try_for_each(|path| check_output(path, &self.stage.shot, &job.inputs))?;
        self.spare_plates(&outputs)?;
        self.check_plate(frames.iter().copied())?;
        let run = &mut Run { job, motion, setting: self.setting(&[motion]), frames, drawn: 0, watch };
        match job.format {
            PlayblastFormat::Gif => self.write_gif(run),
            PlayblastFormat::Film => self.write_film(run),
            PlayblastFormat::Frames => self.write_frames(run, &outputs),
            PlayblastFormat::Cells if job.cells == 1 => write_png(&run.draw(self, 0)?, &job.path),
            PlayblastFormat::Cells => {
                let count = run.frames.len();
                let columns = count.div_ceil(count.div_ceil(STRIP_ROW));
                write_png(
                    &self.cells(count, columns, |previewer, cell| run.draw(previewer, cell))?,
                    &job.path,
                )
            }
        }
    }

    fn frames_of(&self, motion: &Motion, job: &Playblast) -> Vec<usize> {
        let (shot, (first, last)) = (&self.stage.shot, job.frames.clone().into_inner());
        match job.format {
            PlayblastFormat::Gif => {
                let step = (shot.fps.per_second() / FASTEST_GIF).ceil() as usize;
                (first..=last).step_by(step).collect()
            }
            PlayblastFormat::Film | PlayblastFormat::Frames => (first..=last).collect(),
            PlayblastFormat::Cells if job.cells == 1 => vec![last],
            PlayblastFormat::Cells => {
                let rest = if last == shot.last_frame() {
                    self.first_still_frame(motion, first, last)
                } else {
                    last
                };
                evenly(first, rest.max(first + job.cells - 1).min(last), job.cells)
            }
        }
    }

    /// The frame from which no body moves or appears.
    fn first_still_frame(&self, motion: &Motion, first: usize, last: usize) -> usize {
        let (shot, clock) = (&self.stage.shot, self.stage.shot.clock());
        let state = |body: usize, frame: usize| {
            (motion.pose(body, clock.time_of(frame)), motion.is_born(&shot.scene, body, clock.time_of(frame)))
        };
        let differs =
            |&frame: &usize| self.stage.moving().any(|body| state(body, frame) != state(body, last));
        (first..last).rfind(differs).map_or(last, |frame| frame + 1)
    }

    /// Refuses to write over any frame of a plate.
    pub(super) fn spare_plates(&self, outputs: &[PathBuf]) -> Result<(), Error> {
        let (shot, folder) = (&self.stage.shot, &self.look.folder);
        let taken =
            HashSet::<PathBuf>::from_iter(outputs.iter().filter_map(|path| fs::canonicalize(path).ok()));
        let plates =
            shot.cameras.iter().filter_map(|camera| camera.plate.as_ref()).filter(|_| !taken.is_empty());
        let mut files =
            plates.flat_map(|plate| (0..=shot.last_frame()).map(|it| plate.path(folder, self.number(it))));
        let clash = files.find(|file| fs::canonicalize(file).is_ok_and(|file| taken.contains(&file)));
        clash.map_or(Ok(()), |file| {
            Err(manyworlds_formats::Error::new(file.display(), ErrorKind::OverwritesInput).into())
        })
    }

    /// Its colours are chosen from all the frames, or from as many as can be kept until they are encoded.
    fn write_gif(&mut self, run: &mut Run) -> Result<(), Error> {
        let (count, job, fps, size) = (run.frames.len(), run.job, self.stage.shot.fps, self.look.size);
        let mut kept = BTreeMap::new();
        for place in evenly(0, count - 1, (KEPT_PIXELS / (size[0] * size[1]) as usize).max(2)) {
            kept.insert(place, run.draw(self, place)?);
        }
        let table = ColorCensus::of(&Vec::from_iter(kept.values())).choose();
        let mut gif = GifWriter::new(size, table).map_err(Error::io(&job.path))?;
        let step = run.frames.get(1).map_or(1, |second| second - run.frames[0]);
        for place in 0..count {
            let image = kept.remove(&place).map_or_else(|| run.draw(self, place), Ok)?;
            let until = fps.time_of((place + 1) * step) + if place + 1 == count { job.hold } else { 0.0 };
            gif.add(&image, until).map_err(Error::io(&job.path))?;
            run.report()?;
        }
        Ok(write_whole(&job.path, &gif.finish().map_err(Error::io(&job.path))?)?)
    }

    fn write_film(&mut self, run: &mut Run) -> Result<(), Error> {
        let (count, fps) = (run.frames.len(), self.stage.shot.fps);
        let mut film = Film::start(&run.job.path, scratch_beside(&run.job.path)?, self.look.size, fps)?;
        for place in 0..count {
            let (image, held) =
                (run.draw(self, place)?, if place + 1 == count { fps.frame_at(run.job.hold) } else { 0 });
            (0..=held).try_for_each(|_| film.add(&image).and_then(|()| run.report()))?;
        }
        film.finish(|| run.report())
    }

    /// All are drawn before any takes its place.
    fn write_frames(&mut self, run: &mut Run, outputs: &[PathBuf]) -> Result<(), Error> {
        let scratch = scratch_beside(&run.job.path)?;
        let draft = |place: usize| scratch.path().join(place.to_string());
        for (place, output) in outputs.iter().enumerate() {
            let bytes = png(&run.draw(self, place)?, output)?;
            let write = |mut file: fs::File| file.write_all(&bytes).and_then(|()| sync_file(&file));
            fs::File::create(draft(place)).and_then(write).map_err(Error::io(output))?;
        }
        (0..)
            .zip(outputs)
            .try_for_each(|(place, output)| fs::rename(draft(place), output).map_err(Error::io(output)))
    }
}

/// A folder that goes away when it is dropped.
fn scratch_beside(path: &Path) -> Result<TempDir, Error> {
    tempfile::Builder::new().prefix(".manyworlds-").tempdir_in(folder_of(path)).map_err(Error::io(path))
}

/// Up to `count` different numbers, the first and the last among them.
fn evenly(first: usize, last: usize, count: usize) -> Vec<usize> {
    let steps = (count - 1).min(last - first);
    (0..=steps).map(|step| first + (step * (last - first) + steps / 2) / steps.max(1)).collect()
}
