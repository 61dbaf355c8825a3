//! `manyworlds refine`.

use std::path::PathBuf;

use manyworlds::{RefineOptions, Sampler, Time};

use super::fill::Fill;
use super::{Result, Status, with_store};

/// Sample around one world: keep what is right in it, and draw the rest again.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  manyworlds refine die.worlds --world 7 --after 0.5 -n 1000 -o later.worlds
  manyworlds refine dice.worlds --world 7 --body die2 --body die3 -n 1000 -o two.worlds
  manyworlds refine heap.worlds --world 7 --after 2 --range 2000..3000 -o part3.worlds")]
pub struct RefineArgs {
    /// A .worlds file
    store: PathBuf,
    /// The world's number, as `find` lists it. A store of one world needs none
    #[arg(long, value_name = "ID")]
    world: Option<u64>,
    /// Draw again only for this body, and any others that are named. The rest stay as they are until a changed
    /// body touches them [default: all]
    #[arg(long = "body", value_name = "NAME")]
    bodies: Vec<String>,
    /// Keep all that happens before this time: seconds, or a frame such as 1086f [default: the start]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    after: Option<Time>,
    /// Go ahead even if another version of the engine made the world, so that it may not play as it did
    #[arg(long)]
    resimulate: bool,
    #[command(flatten)]
    fill: Fill,
}

impl RefineArgs {
    pub fn run(self) -> Result<Status> {
        let refinement =
            RefineOptions { bodies: self.bodies, after: self.after, resimulate: self.resimulate };
        let sampler = with_store(&self.store, |worlds| {
            let world = self.world.map_or_else(|| worlds.only(), Ok)?;
            Sampler::refining(worlds, world, &refinement, &self.fill.options())
        })?;
        self.fill.run(&sampler)
    }
}
