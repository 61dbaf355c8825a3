//! `manyworlds solve`: search and steer until every goal is met.

mod report;

use std::path::{Path, PathBuf};
use std::time::Duration;

use manyworlds::text::is_store;
use manyworlds::{ExportOptions, LockedMotion, SolveOptions, Take, Time, Worlds};

use super::output::Output;
use super::work::{Threads, interruption, watch};
use super::{Result, Status, console, load_shot, take_of, with_store};

const EXAMPLES: &str = "\
Examples:
  manyworlds solve die.toml -o take.glb
  manyworlds solve die.toml -n 8 -o choices.worlds          eight solutions that look different
  manyworlds solve edited.toml --like take.worlds -o new.glb
  manyworlds solve edited.toml --like take.worlds --lock ball --lock-before 12f -o new.glb

If the goals cannot be met it writes its closest world, says what is missed, and exits with 1.
Ctrl-C does the same with the best world so far.";

/// Search and steer until every goal of a shot is met
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct SolveArgs {
    /// A .toml shot, a glTF scene that carries physics, or a store, whose shot is solved
    shot: PathBuf,
    /// Another seed finds another solution
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Give up after this long [default: once the miss has stopped falling]
    #[arg(long, value_name = "T", value_parser = seconds, allow_negative_numbers = true)]
    seconds: Option<Duration>,
    /// Find this many solutions that look different; OUT must then be a .worlds store
    #[arg(short = 'n', value_name = "K", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1000))]
    count: u16,
    /// Start from a world of this store, and stay as close to it as the goals allow
    #[arg(long, value_name = "STORE")]
    like: Option<PathBuf>,
    /// Which world of that store, if it holds several
    #[arg(long, value_name = "ID", requires = "like")]
    world: Option<u64>,
    /// Keep the motion of this body or group bit for bit, even if a goal is then missed. May be repeated
    #[arg(long, value_name = "NAME", requires = "like")]
    lock: Vec<String>,
    /// Keep all motion up to this time bit for bit: seconds, or a frame such as 1086f
    #[arg(long, value_name = "T", requires = "like", allow_hyphen_values = true)]
    lock_before: Option<Time>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0);
    seconds.and_then(|it| Duration::try_from_secs_f64(it).ok()).ok_or("expected a number of seconds above 0")
}

impl SolveArgs {
    pub fn run(self) -> Result<Status> {
        let shot =
            if is_store(&self.shot) { Worlds::open(&self.shot)?.shot() } else { load_shot(&self.shot)? };
        let inputs = [&self.shot].into_iter().chain(&self.like).cloned().collect();
        let export = ExportOptions { inputs, ..self.output.options() };
        export.check(&self.output.path, &shot, self.count.into())?;
        let options = SolveOptions {
            seed: self.seed,
            time_limit: self.seconds,
            count: self.count.into(),
            like: self.like.as_deref().map(|store| self.take(store)).transpose()?,
            lock: LockedMotion { bodies: self.lock.clone(), before: self.lock_before },
            threads: self.threads.count(),
        };
        let solved = shot.solve_with(&options, &watch(interruption(), None))?;

        console::warn(solved.export(&self.output.path, &export)?);
        console::report(&solved, report::lines(&solved))?;
        if let Some(why) = solved.advice().filter(|_| !solved.met) {
            console::note(format_args!("wrote the closest world, which does not meet the goals: {why}"));
        }
        console::warn(&solved.warnings);
        Ok(Status::of(solved.met))
    }

    fn take(&self, store: &Path) -> Result<Take> {
        let (take, replays) =
            with_store(store, |worlds| Ok((take_of(worlds, self.world)?, worlds.replays())))?;
        if !replays {
            console::note(format_args!(
                "note: another version of the engine made {}; its stored motion is followed as closely as this one can",
                store.display()
            ));
        }
        Ok(take)
    }
}
