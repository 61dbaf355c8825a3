//! `manyworlds find`.

use std::path::PathBuf;

use indicatif::HumanCount;
use manyworlds::text::counted;
use manyworlds::{Explanation, Worlds};

use super::choice::Choice;
use super::{Result, Status, console};

/// How many failed worlds are named, and in how many worlds the body that meets a criterion is.
const SHOWN: usize = 5;

/// List the worlds that meet some criteria, and say how many each criterion leaves.
#[derive(clap::Args)]
#[command(after_help = "\
Metrics, each with its best first:
  spin              degrees turned through, most first
  impacts           most first
  rest              seconds until all is at rest, soonest first
  height            metres reached, highest first
  distance:X,Y,Z    metres from that point at the end, nearest first
  key               metres from meeting the keys, nearest first
  like:ID           metres from that world, or from a take (like:take.worlds), nearest first
  natural           share of the limits used, least first

Examples:
  manyworlds find chair.worlds
  manyworlds find die.worlds --criteria six.toml --rank spin --limit 10
  manyworlds find die.worlds --rank key --limit 1
  manyworlds find chair.worlds --diverse 12 --json")]
pub struct FindArgs {
    /// A .worlds file
    store: PathBuf,
    #[command(flatten)]
    choice: Choice,
}

impl FindArgs {
    pub fn run(self) -> Result<Status> {
        let worlds = Worlds::open(&self.store)?;
        let found =
            worlds.explain(&self.choice.query(), if console::is_json() { usize::MAX } else { SHOWN })?;
        let chosen = &found.chosen;
        console::warn(&chosen.warnings);
        if !worlds.replays() {
            console::note(
                "note: another version of the engine made these worlds; they are judged as they were stored",
            );
        }
        if chosen.ignores_keys {
            console::note("note: keys do not filter; `--rank key` lists the worlds nearest to them first");
        }
        console::warn(worlds.damage());
        if !console::is_json() {
            console::note(reasons(&found));
        }
        let lines = chosen.worlds.iter().enumerate().map(|(at, world)| match &chosen.values {
            Some(values) => format!("{world}\t{:.4}", values[at]),
            None => world.to_string(),
        });
        console::report(&found, lines)?;
        Ok(Status::of(found.matches > 0))
    }
}

/// Why the list is as long as it is.
fn reasons(found: &Explanation) -> String {
    let mut lines = Vec::new();
    if !found.criteria.is_empty() {
        lines.push(format!("{:>11} {:>11}", "alone", "left"));
    }
    for it in &found.criteria {
        let [alone, left] = [it.alone, it.left].map(|count| HumanCount(count).to_string());
        lines.push(format!("{alone:>11} {left:>11}  {}", it.criterion));
    }
    lines.push(format!("{} of {} match", HumanCount(found.matches), counted(found.total, "world")));
    for it in &found.criteria {
        let Some(names) = it.bodies.as_ref().filter(|names| !names.is_empty()) else { continue };
        lines.push(format!("which body meets {}:", it.criterion));
        let worlds = found.chosen.worlds.iter().zip(names);
        lines.extend(worlds.filter_map(|(world, name)| Some(format!("{world:>11}  {}", name.as_ref()?))));
        if found.chosen.worlds.len() > SHOWN {
            lines.push(format!("{:>11}  --json names it in every world", "…"));
        }
    }
    if !found.nearest.is_empty() {
        lines.push("nearest misses:".into());
        lines.extend(
            found.nearest.iter().map(|it| format!("{:>11}  {}: {}", it.world, it.criterion, it.description)),
        );
    }
    if !found.failed.is_empty() {
        lines.push(format!("{} failed, and match nothing:", counted(found.failed.len() as u64, "world")));
        let shown = found.failed.iter().take(SHOWN);
        lines.extend(
            shown.map(|it| format!("{:>11}  \"{}\" {} at {:.3} s", it.world, it.body, it.cause, it.time)),
        );
    }
    lines.join("\n")
}
