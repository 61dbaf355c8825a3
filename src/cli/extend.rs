//! `manyworlds extend`.

use std::path::PathBuf;

use manyworlds::{Sampler, Worlds};

use super::fill::Numbers;
use super::values::store_path;
use super::{Result, Status};

/// Make more worlds of a store, with its own shot, seed, filter and refinement. It needs no other file.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  manyworlds extend die.worlds -n 20000
  manyworlds extend job.worlds --range 2000..3000 -o part3.worlds")]
pub struct ExtendArgs {
    /// A .worlds file that `sample` or `refine` made, perhaps with --empty
    store: PathBuf,
    #[command(flatten)]
    numbers: Numbers,
    /// The .worlds file to put them in [default: STORE itself]
    #[arg(short, long, value_name = "PART", value_parser = store_path)]
    output: Option<PathBuf>,
}

impl ExtendArgs {
    pub fn run(self) -> Result<Status> {
        let sampler = Sampler::extending(&Worlds::open(&self.store)?, self.numbers.threads())?;
        self.numbers.fill(&sampler, self.output.as_ref().unwrap_or(&self.store))
    }
}
