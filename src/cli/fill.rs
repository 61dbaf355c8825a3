//! What the commands that write worlds share: which worlds to make, where to put them, and how to report it.

use std::ops::Range;
use std::path::{Path, PathBuf};

use indicatif::HumanCount;
use manyworlds::text::counted;
use manyworlds::{Criteria, SampleOptions, Sampler};

use super::values::{count, range, store_path};
use super::work::{Threads, interruption, watch};
use super::{Result, Status, console};

/// Which worlds to make, and on how many threads.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("amount").required(true))]
pub struct Numbers {
    /// Fill the store up to this many worlds, numbered from 0
    #[arg(short = 'n', long, value_name = "N", value_parser = count, group = "amount")]
    count: Option<u64>,
    /// Make only worlds A to B - 1, as a part for `merge`
    #[arg(long, value_name = "A..B", value_parser = range, group = "amount")]
    range: Option<Range<u64>>,
    /// Make no worlds yet: the store is then all that another machine needs to `extend` it
    #[arg(long, group = "amount")]
    empty: bool,
    #[command(flatten)]
    threads: Threads,
}

#[derive(clap::Args)]
pub struct Fill {
    #[command(flatten)]
    numbers: Numbers,
    /// Another seed gives other worlds
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Keep only the worlds that meet the criteria, and drop each of the others as soon as it cannot
    #[arg(long)]
    only_matches: bool,
    /// The criteria for --only-matches, in place of the shot's own
    #[arg(long, value_name = "FILE", requires = "only_matches")]
    criteria: Option<PathBuf>,
    /// The .worlds file to make, or to go on with
    #[arg(short, long, value_name = "STORE", value_parser = store_path)]
    output: PathBuf,
}

impl Numbers {
    pub fn threads(&self) -> usize {
        self.threads.count()
    }

    /// Adds them to a store, and reports on it.
    pub fn fill(&self, sampler: &Sampler, store: &Path) -> Result<Status> {
        console::warn(&sampler.warnings);
        let numbers = self.range.clone().unwrap_or(0..self.count.unwrap_or_default());
        let length = numbers.end - numbers.start;
        let filled = sampler.fill(store, numbers, &watch(interruption(), Some(length)))?;

        let (tried, held) = (counted(filled.tried, "world"), counted(filled.worlds, "world"));
        let kept = filled.kept.map_or(String::new(), |kept| format!(" and kept {}", HumanCount(kept)));
        console::note(format_args!(
            "sampled {tried}{kept} in {:.2} s; {} holds {held}",
            filled.seconds,
            store.display()
        ));
        console::warn(&filled.warnings);
        console::report(&filled, [])?;
        filled.check_finished()?;
        Ok(Status::of(filled.worlds > 0 || self.empty))
    }
}

impl Fill {
    pub fn options(&self) -> SampleOptions {
        let criteria = self.criteria.clone().map_or(Criteria::Shot, Criteria::File);
        SampleOptions {
            seed: self.seed,
            only_matches: self.only_matches.then_some(criteria),
            threads: self.numbers.threads(),
        }
    }

    pub fn run(&self, sampler: &Sampler) -> Result<Status> {
        self.numbers.fill(sampler, &self.output)
    }
}
