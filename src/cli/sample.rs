//! `manyworlds sample`.

use std::path::PathBuf;

use manyworlds::Sampler;

use super::fill::Fill;
use super::{Result, Status, load_shot};

/// Fill a store with worlds drawn within the shot's limits. Run again, it goes on from what is there.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  manyworlds sample die.toml -n 10000 -o die.worlds
  manyworlds sample dice.toml -n 1000000 --only-matches -o sixes.worlds
  manyworlds sample heap.toml --range 2000..3000 -o part3.worlds
  manyworlds sample heap.toml --empty -o job.worlds")]
pub struct SampleArgs {
    /// A .toml shot, or a glTF scene that carries physics
    shot: PathBuf,
    #[command(flatten)]
    fill: Fill,
}

impl SampleArgs {
    pub fn run(self) -> Result<Status> {
        self.fill.run(&Sampler::new(&load_shot(&self.shot)?, &self.fill.options())?)
    }
}
