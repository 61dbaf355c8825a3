//! `manyworlds refine`.

use std::path::PathBuf;
use std::sync::Arc;

use manyworlds_shot::Time;
use manyworlds_worlds::{Plan, Scope, Worlds};

use super::fill::Fill;
use super::{Result, Status, console};

/// Sample around one world: keep what is right in it, and draw the rest again.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  manyworlds refine die.worlds --world 7 --after 0.5 -n 1000 -o later.worlds
  manyworlds refine dice.worlds --world 7 --body die2 --body die3 -n 1000 -o two.worlds
  manyworlds refine heap.worlds --world 7 --after 2 --range 2000..3000 -o part3.worlds")]
pub struct Refine {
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

impl Refine {
    pub fn run(self) -> Result<Status> {
        let worlds = Worlds::open(&self.store)?;
        let (shot, store) = (Arc::clone(worlds.shot()), self.store.display());
        let after = self.after.map_or(Ok(0.0), |time| shot.time(time))?;
        let bodies = shot.all_named(&self.bodies)?;
        let id = self.world.map_or_else(|| worlds.only(), Ok)?;
        let parent = worlds.recipe(id)?;
        worlds.damage().into_iter().for_each(console::warn);
        if !self.resimulate && worlds.replay(id)?.is_none() {
            return Err(format!(
                "another version of the engine made {store}, so the world may not play as it did, even before --after\n\
                 help: add --resimulate to refine it all the same; {store} stays as it is"
            )
            .into());
        }
        self.fill.run(shot, Plan::Refined { parent, scope: Scope { after, bodies }, seed: self.fill.seed })
    }
}
