//! `manyworlds merge`.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use manyworlds_worlds::{append, describe_ranges, merge};
use serde_json::json;

use super::fill::worlds;
use super::values::{count, is_store, store_path};
use super::{Result, Status, console};

/// Join parts that were sampled with --range. They may overlap, repeat and come in any order.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  manyworlds merge part1.worlds part2.worlds -o heap.worlds
  manyworlds merge parts -n 10000 -o heap.worlds          every store in a folder, and no world may be missing
  manyworlds merge part3.worlds --append -o heap.worlds")]
pub struct Merge {
    /// The .worlds files, all of one shot, seed and engine, or folders of them
    #[arg(required = true, value_name = "STORE")]
    stores: Vec<PathBuf>,
    /// How many worlds the run has. It is then an error if any is missing, even the last
    #[arg(short = 'n', long, value_name = "N", value_parser = count)]
    count: Option<u64>,
    /// Add to the end of the output instead of writing it anew: quick, however large it has grown
    #[arg(long)]
    append: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// The .worlds file to write. If it exists, its own worlds are one more part
    #[arg(short, long, value_name = "STORE", value_parser = store_path)]
    output: PathBuf,
}

impl Merge {
    pub fn run(self) -> Result<Status> {
        let parts = self.stores.iter().map(|path| stores_at(path)).collect::<Result<Vec<_>>>()?;
        let parts: Vec<&Path> = parts.iter().flatten().map(PathBuf::as_path).collect();
        let (first, others) = parts.split_first().ok_or("name the stores to merge")?;
        let join = if self.append { append } else { merge };
        let merged = join(first, others, &self.output)?;

        let gaps = merged.gaps(self.count);
        merged.damage.iter().for_each(console::warn);
        console::note(format_args!("{} holds {}", self.output.display(), worlds(merged.worlds)));
        if self.json {
            let listed = |ranges: &[Range<u64>]| Vec::from_iter(ranges.iter().map(|it| format!("{it:?}")));
            console::print(json!({
                "worlds": merged.worlds,
                "ranges": listed(&merged.ranges),
                "gaps": listed(&gaps),
                "damaged": !merged.damage.is_empty(),
            }))?;
        }
        if let Some(gap) = gaps.first() {
            let gaps = describe_ranges(&gaps);
            let message =
                format!("there are gaps: worlds {gaps} are missing\nhelp: `--range {gap:?}` makes the first");
            if self.count.is_some() {
                return Err(message.into());
            }
            console::warn(message);
        }
        Ok(Status::Done)
    }
}

/// A file, or the stores in a folder. Not every shell expands `*`, and none takes a million names.
fn stores_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let listed = fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut stores: Vec<PathBuf> =
        listed.map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
    stores.retain(|path| is_store(path));
    stores.sort();
    if stores.is_empty() {
        Err(format!("{} has no .worlds files", path.display()).into())
    } else {
        Ok(stores)
    }
}
