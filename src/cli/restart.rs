//! `manyworlds restart`.

use std::path::PathBuf;

use manyworlds_shot::{Time, rests};
use manyworlds_worlds::{Motion, Recipe, Worlds};

use super::values::is_store;
use super::{Result, Status, console, load_shot};

/// Write a new shot that starts from a frame of one world, such as that of a heap that has settled.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  manyworlds restart heap.toml -o settled.toml
  manyworlds restart heap.worlds --world 7 --at 1086f -o settled.toml")]
pub struct Restart {
    /// A .worlds file, or a shot to play as it is written
    file: PathBuf,
    /// The world's number, as `find` lists it. A store of one world needs none
    #[arg(long, value_name = "ID")]
    world: Option<u64>,
    /// A frame, as in 1086f, or seconds, of which the nearest frame is taken [default: the last frame]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    at: Option<Time>,
    /// Where to write the shot. Any files that it names are written beside it, unless they are there
    #[arg(short, long, value_name = "SHOT")]
    output: PathBuf,
}

impl Restart {
    pub fn run(self) -> Result<Status> {
        let (shot, motion) = if is_store(&self.file) {
            let worlds = Worlds::open(&self.file)?;
            let motion = self.world.map_or_else(|| worlds.only(), Ok).and_then(|id| worlds.motion(id));
            worlds.damage().into_iter().for_each(console::warn);
            (worlds.shot().clone(), motion?)
        } else if self.world.is_some() {
            return Err(format!("--world needs a store, and {} is not one", self.file.display()).into());
        } else {
            let shot = load_shot(&self.file)?;
            let motion = Motion::simulate(&shot, &Recipe::as_written())?;
            (shot, motion)
        };
        let (clock, asked) = (shot.clock(), self.at.map(|time| shot.time(time)).transpose()?);
        let frame = asked.map_or(shot.last_frame(), |time| clock.frame_at(time).min(shot.last_frame()));
        shot.restarted(frame, |body, time| motion.state(body, time))?.write_new(&self.output)?;

        let time = clock.time_of(frame);
        let free =
            (0..shot.bodies.len()).filter(|&body| shot.scene.release(body).is_some_and(|it| it <= time));
        let moving = free.filter(|&body| !rests(&motion.state(body, time))).count();
        console::note(format_args!(
            "wrote {}, from frame {}",
            self.output.display(),
            clock.frame_number(time)
        ));
        if moving > 0 {
            console::note(format_args!(
                "note: not all has settled then, so {moving} of its bodies start moving"
            ));
        }
        if !shot.goals.is_empty() {
            console::note("note: the goals are left out");
        }
        Ok(Status::Done)
    }
}
