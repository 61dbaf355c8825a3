//! The commands, one to a file. Each parses its flags, calls the library and prints.

mod choice;
mod completions;
mod console;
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

use std::ffi::OsString;
use std::panic::PanicHookInfo;
use std::path::Path;

use clap::{Parser, Subcommand};
use manyworlds::{Diagnostic, Error, ErrorKind, Result, Shot, Take, Worlds};

/// How a command that ran has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Done = 0,
    /// Nothing meets the goals.
    Unmet = 1,
}

impl Status {
    fn of(is_met: bool) -> Self {
        if is_met { Self::Done } else { Self::Unmet }
    }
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
    /// Print the result as one JSON object, and each message on standard error as a line of JSON
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    Studio(studio::StudioArgs),
    New(new::NewArgs),
    Sample(sample::SampleArgs),
    Find(find::FindArgs),
    Refine(refine::RefineArgs),
    Extend(extend::ExtendArgs),
    Merge(merge::MergeArgs),
    Repair(repair::RepairArgs),
    Solve(solve::SolveArgs),
    Jacobian(jacobian::JacobianArgs),
    Pose(pose::PoseArgs),
    Track(track::TrackArgs),
    Simulate(simulate::SimulateArgs),
    Export(export::ExportArgs),
    Restart(restart::RestartArgs),
    #[cfg(feature = "studio")]
    Preview(preview::PreviewArgs),
    Inspect(inspect::InspectArgs),
    Schema(schema::SchemaArgs),
    Completions(completions::CompletionsArgs),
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
            None => studio::StudioArgs::default().run(),
        }
    }
}

/// Runs the `manyworlds` program, and gives its exit status. The first word is the program's name.
///
/// It is for a `main`: it prints, takes over Ctrl-C, and may end the process.
pub fn run_command(words: Vec<OsString>) -> u8 {
    // A panic has printed its own message, and would otherwise leave a status that scripts do not expect.
    match std::panic::catch_unwind(|| parse(&words)?.run()) {
        Ok(Ok(status)) => status as u8,
        Ok(Err(error)) => {
            console::error(&error);
            FAILED
        }
        Err(_) => FAILED,
    }
}

/// Under `--json`, even a mistake in the flags and a panic are reported as JSON.
fn parse(words: &[OsString]) -> Result<Arguments> {
    let parsed = Arguments::try_parse_from(words);
    let is_given = || words.iter().take_while(|word| *word != "--").any(|word| word == "--json");
    console::set_json(parsed.as_ref().map_or_else(|_| is_given(), |arguments| arguments.json));
    if console::is_json() {
        let report =
            |panic: &PanicHookInfo| console::error(&Error::new(ErrorKind::Internal, Diagnostic::new(panic)));
        std::panic::set_hook(Box::new(report));
    }
    parsed.map_err(|error| match error.use_stderr() && console::is_json() {
        true => Error::request(error.to_string().trim_start_matches("error: ").trim_end()),
        false => error.exit(),
    })
}

/// Reads a shot, and prints its warnings.
fn load_shot(path: &Path) -> Result<Shot> {
    Shot::load(path).inspect(|shot| console::warn(shot.warnings()))
}

/// Opens a store and works on it, and then warns of any damage that came to light, even if the work failed.
fn with_store<T>(path: &Path, work: impl FnOnce(&Worlds) -> Result<T>) -> Result<T> {
    let worlds = Worlds::open(path)?;
    let result = work(&worlds);
    console::warn(worlds.damage());
    result
}

/// The world that `--world` names, or else the only one.
fn take_of(worlds: &Worlds, world: Option<u64>) -> Result<Take> {
    worlds.take(world.map_or_else(|| worlds.only(), Ok)?)
}
