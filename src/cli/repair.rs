//! `manyworlds repair`.

use std::path::PathBuf;

use manyworlds_worlds::{describe_ranges, repair};

use super::fill::show;
use super::work::{Threads, interruption, progress};
use super::{Result, Status, console};

/// Check every byte of a store, and sample its damaged worlds again from their recipes.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  manyworlds repair die.worlds")]
pub struct Repair {
    /// A .worlds file
    store: PathBuf,
    #[command(flatten)]
    threads: Threads,
}

impl Repair {
    pub fn run(self) -> Result<Status> {
        let bar = progress(Some(0));
        let repaired =
            repair(&self.store, self.threads.count(), interruption(), &mut |done| show(&bar, done))?;
        drop(bar);
        let store = self.store.display();
        if repaired.progress.tried < repaired.progress.planned {
            return Err(format!("interrupted, and {store} is as it was\nhelp: repair it again").into());
        }
        let what = match &repaired.numbers[..] {
            _ if !repaired.was_damaged => "is whole".into(),
            [] => "is repaired".into(),
            numbers => format!("is repaired: worlds {} were sampled again", describe_ranges(numbers)),
        };
        console::note(format_args!("{store} {what}"));
        if !repaired.ranges.is_empty() {
            console::note(format_args!("its numbers are {}", describe_ranges(&repaired.ranges)));
        }
        if repaired.is_short {
            console::warn(
                "it may still lack worlds whose numbers were lost\nhelp: the command that made it samples all that are missing",
            );
        }
        Ok(Status::Done)
    }
}
