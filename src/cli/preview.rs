//! `manyworlds preview`.

use std::path::PathBuf;

use manyworlds::text::is_store;
use manyworlds::{Error, PreviewFormat, PreviewOptions, Take, Worlds};
use serde_json::json;

use super::work::{interruption, watch};
use super::{Result, Status, console, load_shot, take_of, with_store};

/// Draw a world as a GIF, a film, frames or a filmstrip, or a store as a contact sheet.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  manyworlds preview die.toml -o die.gif                  the shot as written
  manyworlds preview take.worlds -o 'take.####.png'       a file for each frame
  manyworlds preview take.worlds -o take.mp4              a film, where ffmpeg is installed
  manyworlds preview take.worlds --strip 6 -o strip.png   six of its frames, side by side
  manyworlds preview die.worlds --world 7 --frame 30 -o still.png
  manyworlds preview die.worlds -o sheet.png              the matches that differ most")]
pub struct PreviewArgs {
    /// A store, or a shot to play as written
    file: PathBuf,
    /// A .gif, .png, .mp4, .mov or .webm. A run of # in a PNG's name stands for the frame's number
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The world's number. A store of one world needs none; of any other, a contact sheet is drawn
    #[arg(long, value_name = "ID")]
    world: Option<u64>,
    /// The frame of a single PNG [default: the last]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    frame: Option<i64>,
    /// The first frame to draw [default: the shot's first]
    #[arg(long, value_name = "N", allow_negative_numbers = true, conflicts_with = "frame")]
    from: Option<i64>,
    /// The last frame to draw [default: the shot's last]
    #[arg(long, value_name = "N", allow_negative_numbers = true, conflicts_with = "frame")]
    to: Option<i64>,
    /// Draw a filmstrip: this many frames of one world, side by side in one PNG
    #[arg(long, value_name = "K", conflicts_with = "frame", value_parser = clap::value_parser!(u16).range(2..=1024))]
    strip: Option<u16>,
    /// Stay on the last frame of a GIF or a film for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0)]
    hold: f64,
    /// How many worlds a contact sheet shows [default: 16]
    #[arg(short = 'n', long, value_name = "K", value_parser = clap::value_parser!(u16).range(1..=1024))]
    count: Option<u16>,
    /// In pixels, of a frame or of one cell [default: 960x540; a GIF 640x360; a cell 320x200]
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
    /// Draw the grid on the floor
    #[arg(long)]
    grid: bool,
    /// Leave out the frame's number
    #[arg(long)]
    no_numbers: bool,
    /// Leave out the camera's plate
    #[arg(long)]
    no_plate: bool,
}

fn size(text: &str) -> std::result::Result<[u32; 2], String> {
    let [least, most] = PreviewOptions::SIDES;
    let side = |text: &str| text.trim().parse().ok().filter(|side| (least..=most).contains(side));
    let sides =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("give a width and a height, each from {least} to {most}, as in 1280x720"))
}

impl PreviewArgs {
    pub fn run(self) -> Result<Status> {
        let is_still = PreviewFormat::of(&self.output)? == PreviewFormat::Still;
        if !is_store(&self.file) {
            if self.world.is_some() {
                return Err(Error::request("--world needs a store: a shot is played as written"));
            }
            return self.play(&load_shot(&self.file)?.simulate()?);
        }
        with_store(&self.file, |worlds| {
            let status = match self.world {
                None if worlds.count() != 1 && is_still && self.frame.is_none() && self.strip.is_none() => {
                    self.sheet(worlds)
                }
                world => self.play(&take_of(worlds, world)?),
            };
            if !worlds.replays() {
                console::note(
                    "note: another version of the engine made these worlds; they are drawn as they were stored",
                );
            }
            status
        })
    }

    fn options(&self) -> PreviewOptions {
        let Self { size, paths, light, grid, from, to, hold, .. } = *self;
        let (camera, numbers, plate) = (self.camera.clone(), !self.no_numbers, !self.no_plate);
        PreviewOptions { size, camera, paths, light, grid, numbers, plate, from, to, hold }
    }

    fn play(&self, take: &Take) -> Result<Status> {
        if self.count.is_some() {
            return Err(Error::request("--count is for a contact sheet, and this is one world"));
        }
        let (options, monitor) = (self.options(), watch(interruption(), Some(0)));
        match self.strip {
            Some(count) => take.filmstrip(&self.output, count.into(), &options, &monitor)?,
            None => take.preview(&self.output, self.frame, &options, &monitor)?,
        }
        drop(monitor);
        console::note(format_args!("wrote {}", self.output.display()));
        console::report(&json!({}), [])?;
        Ok(Status::Done)
    }

    fn sheet(&self, worlds: &Worlds) -> Result<Status> {
        let sheet = worlds.contact_sheet(&self.output, self.count.unwrap_or(16).into(), &self.options())?;
        let which = match (sheet.worlds.len(), sheet.met) {
            (1, true) => "one match".to_owned(),
            (1, false) => "the nearest world, since none matches".to_owned(),
            (count, true) => format!("the {count} worlds that differ most"),
            (count, false) => format!("the {count} worlds that come nearest, since none matches"),
        };
        console::note(format_args!("wrote {}: {which}", self.output.display()));
        console::report(&sheet, [])?;
        Ok(Status::of(sheet.met))
    }
}
