//! `manyworlds merge`.

use std::path::{Path, PathBuf};

use manyworlds_worlds::{describe_ranges, merge};

use super::fill::{store_path, worlds};
use super::{Result, Status, console};

/// Join parts that were sampled with --range. They may overlap, repeat and come in any order.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  manyworlds merge part*.worlds -o heap.worlds")]
pub struct Merge {
    /// The .worlds files, all of one shot, seed and engine
    #[arg(required = true, value_name = "STORE")]
    stores: Vec<PathBuf>,
    /// The .worlds file to write. If it exists, its own worlds are one more part
    #[arg(short, long, value_name = "STORE", value_parser = store_path)]
    output: PathBuf,
}

impl Merge {
    pub fn run(self) -> Result<Status> {
        let parts: Vec<&Path> = self.stores.iter().map(PathBuf::as_path).collect();
        let (first, others) = parts.split_first().ok_or("name the stores to merge")?;
        let merged = merge(first, others, &self.output)?;
        merged.damage.iter().for_each(console::warn);
        if let Some(gap) = merged.gaps.first() {
            let gaps = describe_ranges(&merged.gaps);
            console::warn(format_args!(
                "there are gaps: worlds {gaps} are missing\nhelp: `--range {gap:?}` makes the first"
            ));
        }
        console::note(format_args!("{} holds {}", self.output.display(), worlds(merged.worlds)));
        Ok(Status::Done)
    }
}
