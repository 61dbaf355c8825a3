//! `manyworlds restart`.

use std::path::PathBuf;

use manyworlds::text::is_store;
use manyworlds::{Error, Time};

use super::{Result, Status, console, load_shot, take_of, with_store};

/// Write a new shot that starts from a frame of one world, such as that of a heap that has settled.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  manyworlds restart heap.toml -o settled.toml
  manyworlds restart heap.worlds --world 7 --at 1086f -o settled.toml")]
pub struct RestartArgs {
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

impl RestartArgs {
    pub fn run(self) -> Result<Status> {
        let take = if is_store(&self.file) {
            with_store(&self.file, |worlds| take_of(worlds, self.world))?
        } else if self.world.is_some() {
            return Err(Error::request(format!(
                "--world needs a store, and {} is not one",
                self.file.display()
            )));
        } else {
            load_shot(&self.file)?.simulate()?
        };
        let restarted = take.restart(self.at, &self.output)?;
        console::note(format_args!("wrote {}, from frame {}", self.output.display(), restarted.frame));
        if let moving @ 1.. = restarted.moving {
            console::note(format_args!(
                "note: not all has settled then, so {moving} of its bodies start moving"
            ));
        }
        if restarted.goals_left_out > 0 {
            console::note("note: the goals are left out");
        }
        console::report(&restarted, [])?;
        Ok(Status::Done)
    }
}
