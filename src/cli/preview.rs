//! `manyworlds preview`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use manyworlds_formats::same_name;
use manyworlds_shot::{Camera, Shot};
use manyworlds_studio::preview::{Look, Previewer, numbered, write_png};
use manyworlds_worlds::{Motion, Recipe, Worlds};

use super::values::{has_extension, is_store};
use super::{Result, Status, console, load_shot, work};

/// In pixels. Every GPU can draw this much.
const LARGEST_SIDE: u32 = 8192;
const MOST_SHEET_PIXELS: u64 = 200_000_000;

/// Draw a world as a GIF or as PNG frames, or a store as a contact sheet, with no window.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  manyworlds preview die.toml -o die.gif                  the shot as written
  manyworlds preview take.worlds -o 'take.####.png'       a file for each frame
  manyworlds preview die.worlds --world 7 --frame 30 -o still.png
  manyworlds preview die.worlds -o sheet.png              the matches that differ most")]
pub struct Preview {
    /// A store, or a shot to play as written
    file: PathBuf,
    /// A .gif or a .png. A run of # in a PNG's name stands for the frame's number
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The world's number. A store of one world needs none; of any other, a contact sheet is drawn
    #[arg(long, value_name = "ID")]
    world: Option<u64>,
    /// The frame of a single PNG [default: the last]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    frame: Option<i64>,
    /// How many worlds a contact sheet shows [default: 16]
    #[arg(short = 'n', long, value_name = "K", value_parser = clap::value_parser!(u16).range(1..=1024))]
    count: Option<u16>,
    /// In pixels, of a frame or of one cell of a sheet [default: 960x540; a GIF 640x360; a cell 320x200]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
    /// Look through one of the shot's cameras [default: a view that holds all the motion]
    #[arg(long, value_name = "NAME")]
    camera: Option<String>,
    /// Draw each body's path, as a contact sheet always does
    #[arg(long)]
    paths: bool,
    /// Use the light theme
    #[arg(long)]
    light: bool,
}

fn size(text: &str) -> std::result::Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (16..=LARGEST_SIDE).contains(side));
    let sides =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("give a width and a height, each from 16 to {LARGEST_SIDE}, as in 1280x720"))
}

impl Preview {
    pub fn run(self) -> Result<Status> {
        if !has_extension(&self.output, "png") && !has_extension(&self.output, "gif") {
            return Err(format!("{}: a preview's name ends in .png or .gif", self.output.display()).into());
        }
        if !is_store(&self.file) {
            if self.world.is_some() {
                return Err("--world needs a store: a shot is played as written".into());
            }
            let shot = load_shot(&self.file)?;
            return self.play(&shot, &Motion::simulate(&shot, &Recipe::as_written())?);
        }
        let worlds = Worlds::open(&self.file)?;
        let is_moving = has_extension(&self.output, "gif") || numbered(&self.output, 0).is_some();
        let status = match self.world {
            None if worlds.count() != 1 && !is_moving && self.frame.is_none() => self.sheet(&worlds),
            world => self.play(worlds.shot(), &worlds.motion(world.map_or_else(|| worlds.only(), Ok)?)?),
        };
        if !worlds.replays() {
            console::note(
                "note: another version of the engine made these worlds; they are drawn as they were stored",
            );
        }
        worlds.damage().into_iter().for_each(console::warn);
        status
    }

    fn check(&self, path: &Path, shot: &Shot) -> Result<()> {
        Ok(manyworlds_worlds::check_output(path, shot, std::slice::from_ref(&self.file))?)
    }

    fn previewer(&self, shot: &Arc<Shot>, usual_size: [u32; 2]) -> Result<Previewer> {
        let named = |name: &String| -> Result<Arc<Camera>> {
            let names = Vec::from_iter(shot.cameras.iter().map(|camera| camera.name.as_str())).join(", ");
            let help =
                if names.is_empty() { "the shot has none".into() } else { format!("the shot has {names}") };
            let camera = shot.cameras.iter().find(|camera| same_name(&camera.name, name));
            Ok(camera.ok_or_else(|| format!("no camera is named {name:?}: {help}"))?.clone())
        };
        let camera = self.camera.as_ref().map(named).transpose()?;
        let height = |camera: &Arc<Camera>| (f64::from(usual_size[0]) / camera.aspect).round() as u32;
        let size = self.size.unwrap_or([
            usual_size[0],
            camera.as_ref().map_or(usual_size[1], height).clamp(16, LARGEST_SIDE),
        ]);
        Ok(Previewer::new(shot.clone(), Look { size, light: self.light, camera, paths: self.paths })?)
    }

    fn play(&self, shot: &Arc<Shot>, motion: &Motion) -> Result<Status> {
        let (first, last, is_gif) =
            (i64::from(shot.start_frame), shot.last_frame(), has_extension(&self.output, "gif"));
        if self.count.is_some() {
            return Err("--count is for a contact sheet, and this is one world".into());
        } else if is_gif && self.frame.is_some() {
            return Err("--frame needs a .png: a GIF has every frame".into());
        }
        let frames = match self.frame.map(|number| usize::try_from(number.saturating_sub(first))) {
            Some(Ok(frame)) if frame <= last => frame..=frame,
            Some(_) => {
                return Err(format!("the shot's frames run from {first} to {}", first + last as i64).into());
            }
            None if is_gif || numbered(&self.output, 0).is_some() => 0..=last,
            None => last..=last,
        };
        let path_of = |frame: usize| {
            let numbered = numbered(&self.output, first + frame as i64).filter(|_| !is_gif);
            numbered.unwrap_or_else(|| self.output.clone())
        };
        frames.clone().try_for_each(|frame| self.check(&path_of(frame), shot))?;
        let mut previewer = self.previewer(shot, if is_gif { [640, 360] } else { [960, 540] })?;
        let bar = work::progress(Some(frames.clone().count() as u64));
        if is_gif {
            previewer.write_gif(motion, &self.output, |done| bar.set_position(done as u64))?;
        } else {
            for frame in frames {
                write_png(&previewer.frame(motion, frame)?, &path_of(frame))?;
                bar.inc(1);
            }
        }
        drop(bar);
        console::note(format_args!("wrote {}", self.output.display()));
        Ok(Status::Done)
    }

    /// If nothing matches, the sheet has the nearest misses.
    fn sheet(&self, worlds: &Worlds) -> Result<Status> {
        self.check(&self.output, worlds.shot())?;
        let count = usize::from(self.count.unwrap_or(16));
        if self
            .size
            .is_some_and(|[width, height]| u64::from(width * height) * count as u64 > MOST_SHEET_PIXELS)
        {
            return Err("the sheet would be over 200 megapixels: lower --size or --count".into());
        }
        let criteria: Vec<_> =
            worlds.shot().goals.iter().filter(|goal| goal.is_criterion()).cloned().collect();
        let matches = worlds.find(&criteria).matches;
        let (ids, status) = match matches.count() {
            0 => {
                (worlds.nearest_misses(&criteria, count).iter().map(|miss| miss.id).collect(), Status::Unmet)
            }
            _ => (worlds.diverse(&matches, count, &[]), Status::Done),
        };
        if ids.is_empty() {
            return Err(format!("{} holds no world to draw", self.file.display()).into());
        }
        write_png(&self.previewer(worlds.shot(), [320, 200])?.sheet(worlds, &ids)?, &self.output)?;
        let which =
            if status == Status::Done { "that differ most" } else { "that come nearest, since none matches" };
        console::note(format_args!("wrote {}: the {} worlds {which}", self.output.display(), ids.len()));
        Ok(status)
    }
}
