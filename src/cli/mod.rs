//! The commands, one to a file, and what they share: exit statuses, messages, progress and Ctrl-C.

mod choice;
mod completions;
mod console;
mod examples;
mod export;
mod extend;
mod fill;
mod find;
#[cfg(test)]
mod help;
mod inspect;
mod jacobian;
mod merge;
mod new;
mod outline;
mod output;
mod pose;
#[cfg(feature = "studio")]
mod preview;
mod refine;
mod repair;
mod restart;
mod sample;
mod schema;
mod simulate;
mod solve;
mod studio;
mod track;
mod values;
mod work;

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Parser, Subcommand};
use manyworlds_shot::Shot;
use manyworlds_worlds::Worlds;

/// Any error whose message names the cause. It is printed, and the exit status is 2.
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// How a command that ran has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Done = 0,
    /// Nothing meets the goals.
    Unmet = 1,
}

const FAILED: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  manyworlds                                       open the studio
  manyworlds new die                               write die.toml, to start from
  manyworlds sample die.toml -n 10000 -o die.worlds
  manyworlds find die.worlds --rank key --limit 5  list the worlds nearest to its key
  manyworlds export die.worlds --world 7 -o take.glb
  manyworlds solve die.toml -o take.glb            search and steer until the goals are met

Exit status: 0 done; 1 nothing meets the goals; 2 bad input or another failure.";

/// Direct rigid-body animation by browsing and steering thousands of plausible worlds.
#[derive(Parser)]
#[command(name = "manyworlds", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Studio(studio::Studio),
    New(new::New),
    Sample(sample::Sample),
    Find(find::Find),
    Refine(refine::Refine),
    Extend(extend::Extend),
    Merge(merge::Merge),
    Repair(repair::Repair),
    Solve(solve::Solve),
    Jacobian(jacobian::Jacobian),
    Pose(pose::Pose),
    Track(track::Track),
    Simulate(simulate::Simulate),
    Export(export::Export),
    Restart(restart::Restart),
    #[cfg(feature = "studio")]
    Preview(preview::Preview),
    Inspect(inspect::Inspect),
    Schema(schema::SchemaArgs),
    Completions(completions::Completions),
}

impl Arguments {
    fn run(self) -> Result<Status> {
        match self.command {
            Some(Command::New(command)) => command.run(),
            Some(Command::Sample(command)) => command.run(),
            Some(Command::Find(command)) => command.run(),
            Some(Command::Refine(command)) => command.run(),
            Some(Command::Extend(command)) => command.run(),
            Some(Command::Merge(command)) => command.run(),
            Some(Command::Repair(command)) => command.run(),
            Some(Command::Solve(command)) => command.run(),
            Some(Command::Jacobian(command)) => command.run(),
            Some(Command::Pose(command)) => command.run(),
            Some(Command::Track(command)) => command.run(),
            Some(Command::Simulate(command)) => command.run(),
            Some(Command::Export(command)) => command.run(),
            Some(Command::Restart(command)) => command.run(),
            Some(Command::Inspect(command)) => command.run(),
            #[cfg(feature = "studio")]
            Some(Command::Preview(command)) => command.run(),
            Some(Command::Schema(command)) => command.run(),
            Some(Command::Completions(command)) => command.run(),
            Some(Command::Studio(command)) => command.run(),
            None => studio::Studio::default().run(),
        }
    }
}

pub fn run() -> ExitCode {
    // A panic has printed its own message, and would otherwise leave a status that scripts do not expect.
    ExitCode::from(match std::panic::catch_unwind(|| Arguments::parse().run()) {
        Ok(Ok(status)) => status as u8,
        Ok(Err(error)) => {
            console::error(error);
            FAILED
        }
        Err(_) => FAILED,
    })
}

/// The shot that a store carries, or else that of a shot's own file.
fn load_shot_or_store(path: &Path) -> Result<Arc<Shot>> {
    if values::is_store(path) { Ok(Arc::clone(Worlds::open(path)?.shot())) } else { load_shot(path) }
}

/// Reads a shot, and prints its warnings.
fn load_shot(path: &Path) -> Result<Arc<Shot>> {
    let shot = Shot::load(path)?;
    shot.warnings.iter().for_each(console::warn);
    Ok(Arc::new(shot))
}
