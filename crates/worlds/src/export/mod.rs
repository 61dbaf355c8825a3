//! Writing one world to a file: the one path that every command, and the studio, takes.

mod animation;
mod clips;
mod impacts;
mod spin;
mod usd;
mod wholes;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use manyworlds_formats::{
    self as formats, AnimationFormat, Conversion, ErrorKind, Space, Timeline, Warning, same_name,
};
use manyworlds_shot::{FrameRate, Shot};

use crate::layout::horizon;
use crate::{Error, Fidelity, Motion, Recipe, Worlds, set};
pub use clips::{ClipNames, ExportedClip, MAX_CLIPS, export_clips};
pub use impacts::impact_rows;

/// The extensions that can be written, without the dot.
pub const EXTENSIONS: [&str; 9] = ["glb", "gltf", "usda", "usdc", "usd", "fbx", "bvh", "csv", "worlds"];

/// The most keys to a frame.
pub const MAX_SUBFRAMES: usize = 1000;

/// The world to write.
#[derive(Clone, Copy, Debug)]
pub enum ExportSource<'a> {
    /// To be simulated now.
    Recipe(&'a Arc<Shot>, &'a Recipe),
    /// With the motion that the recipe has just given, so that it is not simulated again.
    Simulated(&'a Arc<Shot>, &'a Recipe, &'a Motion),
    /// By its number, with the motion that [`Worlds::motion`] gives.
    Stored(&'a Worlds, u64),
}

/// By default, the shot's own frames, in metres with Y up. FBX is in centimetres.
#[derive(Clone, Debug)]
pub struct ExportOptions {
    pub fps: Option<FrameRate>,
    pub start_frame: Option<i32>,
    /// Keys for each frame, from 1 to [`MAX_SUBFRAMES`].
    pub subframes: usize,
    pub conversion: Conversion,
    /// The ragdoll that a BVH file holds, where the shot has several.
    pub figure: Option<String>,
    /// Whether to end at the first frame from which all that physics moves is at rest.
    pub trim: bool,
    /// Whether, in USD, the moving bodies of each shape are one PointInstancer.
    pub instancer: bool,
    /// A CSV file for the list of impacts.
    pub impacts: Option<PathBuf>,
    /// Files that must not be overwritten, beside the shot's own: the store that was read, say.
    pub inputs: Vec<PathBuf>,
    /// Stops the export, unless its file is already being written.
    pub cancel: Arc<AtomicBool>,
}

impl Default for ExportOptions {
    fn default() -> Self {
        Self {
            fps: None,
            start_frame: None,
            subframes: 1,
            conversion: Conversion::default(),
            figure: None,
            trim: false,
            instancer: false,
            impacts: None,
            inputs: Vec::new(),
            cancel: Arc::default(),
        }
    }
}

/// Writes a world in the format that the extension names, whole or not at all.
pub fn export(path: &Path, subject: ExportSource, options: &ExportOptions) -> Result<Vec<Warning>, Error> {
    let shot = subject.shot();
    let format = options.check(path, shot)?;
    let SampledMotion { motion, timeline, doubts } = subject.play(path, options, 1)?;
    let mut warnings = Vec::from_iter(doubts.into_iter().map(|it| Warning::new(path.display(), it)));
    let no_impacts = |file: &Path| {
        refuse(file, "another version of the engine made this world, and its impacts were not stored")
    };
    let impacts = options
        .impacts
        .as_ref()
        .map(|file| motion.impacts().map(|all| (file, all)).ok_or_else(|| no_impacts(file)))
        .transpose()?;

    match (format, subject) {
        (Some(format), _) => {
            let mut animation = animation::sample(path, shot, &motion, timeline.clone());
            animation.figures.retain(|figure| options.holds(&figure.name));
            Error::if_cancelled(&options.cancel)?;
            if format.is_usd() {
                let usd = usd::options(shot, &options.inputs, options.instancer, &mut animation);
                formats::write_usd(path, format, &animation, options.conversion, &usd, &mut warnings)?;
            } else {
                formats::write_animation(path, format, &animation, options.conversion, &mut warnings)?;
            }
        }
        (None, ExportSource::Recipe(_, recipe) | ExportSource::Simulated(_, recipe, _)) => {
            warnings.extend(Worlds::of_motions(shot, &[(recipe, &motion)])?.save(path)?)
        }
        (None, ExportSource::Stored(worlds, id)) => warnings.extend(worlds.take(id)?.save(path)?),
    }
    if let Some((file, impacts)) = impacts {
        formats::write_impacts(
            file,
            &impact_rows(shot, &motion, impacts, &timeline),
            &timeline,
            options.conversion.space(),
        )?;
    }
    Ok(warnings)
}

/// A world's motion, and the keys at which it is to be read.
struct SampledMotion {
    motion: Motion,
    timeline: Timeline,
    /// What to warn of.
    doubts: Vec<String>,
}

impl ExportSource<'_> {
    /// For a file that is to hold this many worlds.
    fn play(&self, path: &Path, options: &ExportOptions, worlds: usize) -> Result<SampledMotion, Error> {
        let (shot, mut doubts) = (self.shot(), Vec::new());
        let (clock, mut timeline) = (shot.clock(), options.timeline(shot));
        let (motion, end) = self.motion(options.fps.unwrap_or(shot.fps))?;
        Error::if_cancelled(&options.cancel)?;
        if motion.fidelity() == Fidelity::Compressed {
            doubts.push(
                "another version of the engine made this world, so its stored, compressed paths were written"
                    .into(),
            );
        }
        let birth = |body: usize| motion.birth(body);
        doubts.extend(shot.born_inside(birth, |body, time| motion.state(body, time)));
        doubts.extend(shot.never_born(birth));
        if options.trim {
            let mut simulated = (0..shot.bodies.len())
                .filter(|&body| shot.scene.release(body).is_some() || shot.bodies[body].layer.is_some());
            // One that is born at rest has been still all along, but has yet to appear.
            let births = (0..shot.bodies.len()).map(birth);
            let last_birth = births.filter(|&born| born <= shot.duration).fold(0.0, f64::max);
            match simulated.try_fold(last_birth, |last, body| Some(last.max(motion.settles(body)?))) {
                // A player needs two keys to give a clip any length.
                Some(rest) => {
                    timeline.frames =
                        timeline.frames.min(((clock.screen(rest) * timeline.fps).ceil() as usize).max(1) + 1)
                }
                None => doubts
                    .push("the world does not come to rest within the shot, so it is not trimmed".into()),
            }
        }
        let last = clock.physical(timeline.time(timeline.keys() - 1));
        if last > end * (1.0 + 1e-12) && animation::moves_at(shot, &motion, end) {
            timeline.frames = (timeline.frames - 1).max(1);
            doubts.push(
                "at this rate the last frame falls after the stored motion ends, so it is left out".into(),
            );
        }
        let spins = spin::Spins { shot, motion: &motion, clock };
        match AnimationFormat::of(path) {
            None | Some(AnimationFormat::Csv) => {}
            Some(AnimationFormat::Bvh) => doubts.extend(spins.raise_rate(&mut timeline, options)),
            Some(format) => spins.add_keys(&mut timeline, format, worlds).map_err(|it| refuse(path, &it))?,
        }
        Ok(SampledMotion { motion, timeline, doubts })
    }

    fn shot(&self) -> &Arc<Shot> {
        match self {
            Self::Recipe(shot, _) | Self::Simulated(shot, ..) => shot,
            Self::Stored(worlds, _) => worlds.shot(),
        }
    }

    /// The motion, and when it ends. The last frame at another rate may fall later than the shot's own, so
    /// where the world can be simulated, it is simulated that far.
    fn motion(&self, fps: FrameRate) -> Result<(Motion, f64), Error> {
        let shot = self.shot();
        let retimed = (fps != shot.fps).then(|| Shot { fps, ..Shot::clone(shot) });
        let longer = retimed.as_ref().filter(|retimed| retimed.end_time() > shot.end_time());
        let simulate = |shot: &Shot, recipe: &Recipe| Ok((Motion::simulate(shot, recipe)?, horizon(shot)));
        match (*self, longer) {
            (Self::Recipe(_, recipe), _) => simulate(longer.unwrap_or(shot), recipe),
            (Self::Simulated(_, recipe, motion), _) => match longer.zip(motion.simulation()) {
                Some((longer, so_far)) => {
                    Ok((Motion::continued(longer, so_far.clone(), recipe)?, horizon(longer)))
                }
                None => Ok((motion.clone(), horizon(shot))),
            },
            (Self::Stored(worlds, id), Some(longer)) if worlds.replay(id)?.is_some() => {
                simulate(longer, &worlds.recipe(id)?)
            }
            (Self::Stored(worlds, id), _) => Ok((worlds.motion(id)?, horizon(shot))),
        }
    }
}

impl ExportOptions {
    /// Finds whatever would stop an export and can be known beforehand, so that a long search is not wasted.
    /// Returns the format, or `None` for a store.
    pub fn check(&self, path: &Path, shot: &Shot) -> Result<Option<AnimationFormat>, formats::Error> {
        let format = AnimationFormat::of(path);
        match format {
            Some(format) => self
                .check_timeline(format, shot)
                .map_err(|cause| formats::Error::new(path.display(), cause))?,
            None if !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("worlds")) => {
                return Err(refuse(
                    path,
                    "the extension picks the format: use .glb, .gltf, .usda, .usdc, .fbx, .bvh, .csv or .worlds",
                ));
            }
            None if self.changes_frames_or_space() => {
                return Err(refuse(
                    path,
                    "a store has no frames, units or up axis of its own: choose them when you export from it",
                ));
            }
            None => {}
        }
        if self.instancer && !format.is_some_and(AnimationFormat::is_usd) {
            return Err(refuse(path, "only USD has a PointInstancer: write .usdc or .usda"));
        }
        self.check_figure(format, shot).map_err(|reason| refuse(path, &reason))?;
        if let Some(impacts) = &self.impacts {
            if AnimationFormat::of(impacts) != Some(AnimationFormat::Csv) {
                return Err(refuse(impacts, "the list of impacts is a .csv file"));
            }
            if formats::same_file(path, impacts) {
                return Err(refuse(impacts, "the motion and the impacts need a file each"));
            }
        }
        for output in self.impacts.as_deref().into_iter().chain([path]) {
            set::check_output(output, shot, &self.inputs)?;
        }
        if format.is_none() {
            set::spare_samples(path)?;
        }
        Ok(format)
    }

    fn changes_frames_or_space(&self) -> bool {
        let Self {
            fps,
            start_frame,
            subframes,
            conversion,
            figure,
            trim,
            instancer: _,
            impacts: _,
            inputs: _,
            cancel: _,
        } = self;
        let is_retimed = fps.is_some() || start_frame.is_some() || *subframes != 1 || *trim;
        is_retimed || figure.is_some() || conversion.space() != Space::default()
    }

    /// Whether a ragdoll is written.
    fn holds(&self, figure: &str) -> bool {
        self.figure.as_ref().is_none_or(|name| same_name(name, figure))
    }

    fn check_figure(&self, format: Option<AnimationFormat>, shot: &Shot) -> Result<(), String> {
        let names = Vec::from_iter(shot.ragdolls.iter().map(|ragdoll| ragdoll.name.as_str()));
        match (format == Some(AnimationFormat::Bvh), self.figure.as_deref()) {
            (false, None) => Ok(()),
            (false, Some(_)) => {
                Err("a figure is chosen only for a .bvh file: other formats hold them all".into())
            }
            _ if names.is_empty() => {
                Err("a BVH file holds a ragdoll, and the shot has none: write .glb or .usda".into())
            }
            _ if names.iter().filter(|name| self.holds(name)).count() == 1 => Ok(()),
            _ => {
                Err(format!("a BVH file holds one ragdoll: choose with --figure among {}", names.join(", ")))
            }
        }
    }

    fn check_timeline(&self, format: AnimationFormat, shot: &Shot) -> Result<(), ErrorKind> {
        if !(1..=MAX_SUBFRAMES).contains(&self.subframes) {
            return Err(ErrorKind::Unsupported(format!("there can be from 1 to {MAX_SUBFRAMES} subframes")));
        }
        self.check_keys(shot, 1)?;
        format.refuses(&self.timeline(shot)).map_or(Ok(()), |reason| Err(ErrorKind::Unsupported(reason)))
    }

    fn check_keys(&self, shot: &Shot, worlds: usize) -> Result<(), ErrorKind> {
        if self.timeline(shot).keys() > most_keys(shot, worlds) {
            return Err(ErrorKind::TooLarge {
                limit: formats::MAX_KEYS,
                what: "keys, of all moving bodies together",
            });
        }
        Ok(())
    }

    fn timeline(&self, shot: &Shot) -> Timeline {
        let fps = self.fps.unwrap_or(shot.fps);
        Timeline {
            fps: fps.per_second(),
            start_frame: self.start_frame.unwrap_or(shot.start_frame),
            frames: fps.frame_at(shot.screen_duration) + 1,
            subframes: self.subframes,
            places: Vec::new(),
        }
    }
}

/// How many keys a timeline may have, in a file of this many worlds.
fn most_keys(shot: &Shot, worlds: usize) -> usize {
    let moving = (0..shot.bodies.len()).filter(|&body| !animation::is_fixed(shot, body)).count();
    formats::MAX_KEYS / (moving + shot.cameras.len()).max(1) / worlds
}

fn refuse(path: &Path, reason: &str) -> formats::Error {
    formats::Error::new(path.display(), ErrorKind::Unsupported(reason.into()))
}
