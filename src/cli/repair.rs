//! `manyworlds repair`.

use std::path::PathBuf;

use manyworlds::repair;
use manyworlds::text::describe_ranges;

use super::work::{Threads, interruption, watch};
use super::{Result, Status, console};

/// Check every byte of a store, and sample its damaged worlds again from their recipes.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  manyworlds repair die.worlds")]
pub struct RepairArgs {
    /// A .worlds file
    store: PathBuf,
    #[command(flatten)]
    threads: Threads,
}

impl RepairArgs {
    pub fn run(self) -> Result<Status> {
        let repaired = repair(&self.store, self.threads.count(), &watch(interruption(), Some(0)))?;
        let what = match &repaired.resampled[..] {
            _ if !repaired.was_damaged => "is whole".into(),
            [] => "is repaired".into(),
            numbers => format!("is repaired: worlds {} were sampled again", describe_ranges(numbers)),
        };
        console::note(format_args!("{} {what}", self.store.display()));
        if !repaired.ranges.is_empty() {
            console::note(format_args!("its numbers are {}", describe_ranges(&repaired.ranges)));
        }
        console::warn(&repaired.warnings);
        console::report(&repaired, [])?;
        Ok(Status::Done)
    }
}
