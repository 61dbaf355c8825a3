//! `manyworlds export`.

use std::path::PathBuf;

use manyworlds_worlds::Worlds;
use manyworlds_worlds::export::Subject;

use super::output::Output;
use super::{Result, Status, console};

/// Write one world of a store as animation, or as a take.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  manyworlds export die.worlds --world 7 -o take.glb
  manyworlds export die.worlds --world 7 -o take.worlds
  manyworlds export take.worlds -o take.usda --fps 23.976 --start-frame 1001 --units cm
  manyworlds export take.worlds -o take.csv --impacts hits.csv")]
pub struct Export {
    /// A .worlds file
    store: PathBuf,
    /// The world's number, as `find` lists it. A store of one world needs none
    #[arg(long, value_name = "ID")]
    world: Option<u64>,
    #[command(flatten)]
    output: Output,
}

impl Export {
    pub fn run(self) -> Result<Status> {
        let worlds = Worlds::open(&self.store)?;
        let id = self.world.map_or_else(|| worlds.only(), Ok).map_err(Into::into);
        let written = id.and_then(|id| self.output.write(Subject::Stored(&worlds, id), &[&self.store]));
        worlds.damage().into_iter().for_each(console::warn);
        written.map(|()| Status::Done)
    }
}
