//! `manyworlds solve`: search and steer until every goal is met.

mod report;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use indicatif::HumanCount;
use manyworlds_director::{Ending, Error, SolveOptions, SolveOutcome, SolveProgress, Take, solve};
use manyworlds_shot::{Shot, length};
use manyworlds_worlds::Worlds;
use manyworlds_worlds::export::ExportSource;

use super::output::Output;
use super::work::{self, Threads};
use super::{Result, Status, console, load_shot_or_store};

const EXAMPLES: &str = "\
Examples:
  manyworlds solve die.toml -o take.glb
  manyworlds solve die.toml -n 8 -o choices.worlds          eight solutions that look different
  manyworlds solve edited.toml --like take.worlds -o new.glb

If the goals cannot be met it writes its closest world, says what is missed, and exits with 1.
Ctrl-C does the same with the best world so far.";

/// Search and steer until every goal of a shot is met
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Solve {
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
    #[command(flatten)]
    threads: Threads,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    output: Output,
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0);
    seconds.and_then(|it| Duration::try_from_secs_f64(it).ok()).ok_or("expected a number of seconds above 0")
}

impl Solve {
    pub fn run(self) -> Result<Status> {
        let shot = load_shot_or_store(&self.shot)?;
        shot.may_simulate()?;
        let inputs: Vec<&Path> = [self.shot.as_path()].into_iter().chain(self.like.as_deref()).collect();
        self.output.check(&shot, &inputs)?;
        if self.count > 1 && !self.output.is_plain_store() {
            return Err("several solutions need a store\nhelp: write `-o NAME.worlds`, with no --impacts, then `export` the one that you choose".into());
        }
        let defaults = SolveOptions::default();
        let options = SolveOptions {
            seed: self.seed,
            time_limit: self.seconds,
            simulation_limit: defaults.simulation_limit.filter(|_| self.seconds.is_none()),
            threads: self.threads.count(),
            count: self.count.into(),
            like: self.like.as_deref().map(|store| self.take(store)).transpose()?,
            ..defaults
        };

        let spinner = work::progress(None);
        let mut logged = Duration::ZERO;
        let mut show = |progress: &SolveProgress| {
            spinner.set_message(self.describe(progress));
            // A log, or a program that runs this one, gets a line now and then instead.
            if spinner.is_hidden() && progress.elapsed >= logged + Duration::from_secs(1) {
                logged = progress.elapsed;
                console::note(self.describe(progress));
            }
        };
        let outcome =
            solve(&shot, &options, work::interruption(), &mut show).map_err(|error| match error {
                Error::NoGoals => format!("{}: {error}", self.shot.display()).into(),
                error => Box::<dyn std::error::Error>::from(error),
            })?;
        drop(spinner);

        match &outcome.solutions[..] {
            [only] => self.output.write(ExportSource::Recipe(&shot, &only.recipe), &inputs)?,
            several => {
                let recipes = several.iter().map(|solution| solution.recipe.clone()).collect();
                Worlds::takes(Arc::clone(&shot), recipes)?
                    .save(&self.output.path)?
                    .inspect(|kept| console::warn(kept));
            }
        }
        if self.json {
            console::print(report::as_json(&shot, &outcome))?;
        } else {
            console::print(report::as_text(&shot, &outcome))?;
        }
        let is_met = outcome.solutions.iter().all(|solution| solution.met);
        self.advise(&shot, &outcome, is_met);
        Ok(if is_met { Status::Done } else { Status::Unmet })
    }

    fn take(&self, store: &Path) -> Result<Take> {
        let worlds = Worlds::open(store)?;
        worlds.damage().inspect(|damage| console::warn(damage));
        let id = self.world.map_or_else(|| worlds.only(), Ok)?;
        if !worlds.replays() {
            console::note(format_args!(
                "note: another version of the engine made {}; its stored motion is followed as closely as this one can",
                store.display()
            ));
        }
        Ok(Take { shot: Arc::clone(worlds.shot()), recipe: worlds.recipe(id)?, motion: worlds.motion(id)? })
    }

    fn describe(&self, progress: &SolveProgress) -> String {
        let standing = match progress.found {
            0 if progress.miss.is_finite() => format!("the closest misses by {}", length(progress.miss)),
            found => format!("{found} of {} found", self.count),
        };
        format!("{} simulations; {standing}", HumanCount(progress.simulations))
    }

    /// Says on standard error why there is less than was asked for, and what to try.
    fn advise(&self, shot: &Shot, outcome: &SolveOutcome, is_met: bool) {
        let why = match outcome.ending {
            Ending::Solved if is_met => return,
            Ending::Solved => "a fresh simulation does not bear the search out",
            Ending::NoOthers => "the others look the same; wider limits or looser goals give more",
            Ending::NothingVaries => "nothing that may vary has any effect",
            Ending::Stalled => "the miss has stopped falling; widen the limits, or search on with --seconds",
            Ending::OutOfTime => "time ran out; allow more with --seconds, or widen the limits",
            Ending::OutOfSimulations => "the search gave up; allow more with --seconds, or widen the limits",
            Ending::Cancelled => "the search was interrupted",
        };
        if is_met {
            console::warn(format_args!(
                "found {} of {} solutions: {why}",
                outcome.solutions.len(),
                self.count
            ));
        } else {
            console::note(format_args!("wrote the closest world, which does not meet the goals: {why}"));
            shot.nothing_varies().inspect(|advice| console::warn(advice));
        }
    }
}
