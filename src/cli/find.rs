//! `manyworlds find`.

use std::path::PathBuf;

use indicatif::HumanCount;
use manyworlds_shot::{Condition, Goal};
use manyworlds_worlds::{Crux, Found, Judge, Miss, Worlds};
use serde_json::{Value, json};

use super::choice::{Choice, Chosen, Listed, keys};
use super::fill::worlds as counted;
use super::{Result, Status, console};

/// How many near misses are offered, and how many failed worlds are named.
const SHOWN: usize = 5;
/// How many of the nearest are measured again, where the store cannot tell how nearly they rest.
const REPLAYED: usize = 40;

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
pub struct Find {
    /// A .worlds file
    store: PathBuf,
    #[command(flatten)]
    choice: Choice,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Find {
    pub fn run(self) -> Result<Status> {
        let worlds = Worlds::open(&self.store)?;
        let Chosen { goals, criteria, found, listed } = self.choice.among(&worlds)?;
        let report = Report::new(&worlds, &criteria, &found, &listed);
        if !worlds.replays() {
            console::note(
                "note: another version of the engine made these worlds; they are judged as they were stored",
            );
        }
        if !self.choice.ranks() && !keys(&goals).is_empty() {
            console::note("note: keys do not filter; `--rank key` lists the worlds nearest to them first");
        }
        worlds.damage().into_iter().for_each(console::warn);
        if self.json {
            console::print(report.json(self.choice.ranks()))?;
        } else {
            console::note(report.text());
            if !listed.is_empty() {
                let line =
                    |&(id, value): &Listed| value.map_or(id.to_string(), |value| format!("{id}\t{value:.4}"));
                console::print(listed.iter().map(line).collect::<Vec<_>>().join("\n"))?;
            }
        }
        Ok(if found.matches.count() == 0 { Status::Unmet } else { Status::Done })
    }
}

/// A stored path knows that a body is not at rest, but not by how little, so such a miss is measured on a replay.
fn measure_unrest(worlds: &Worlds, goal: &Goal, miss: &mut Miss) {
    if let Crux::Condition { index, .. } = miss.verdict.crux
        && goal.conditions[index] == Condition::Resting(true)
        && let Ok(motion) = worlds.motion(miss.id)
    {
        let verdict = Judge::new(worlds.shot(), goal).verdict_of(&motion);
        (miss.total, miss.verdict) = (miss.total + miss.verdict.margin - verdict.margin, verdict);
    }
}

/// Why the list is as long as it is.
struct Report<'a> {
    worlds: &'a Worlds,
    criteria: &'a [Goal],
    found: &'a Found,
    listed: &'a [Listed],
    /// If nothing matches: the worlds that come nearest, each with its worst criterion, all its misses in
    /// metres, and words for them.
    nearest: Vec<(u64, &'a Goal, f64, String)>,
    /// Each failed world, with the body, the time and the cause.
    failures: Vec<(u64, &'a str, f64, String)>,
}

impl<'a> Report<'a> {
    fn new(worlds: &'a Worlds, criteria: &'a [Goal], found: &'a Found, listed: &'a [Listed]) -> Self {
        let shot = worlds.shot();
        let mut misses =
            worlds.nearest_misses(criteria, if found.matches.count() == 0 { REPLAYED } else { 0 });
        misses.iter_mut().for_each(|miss| measure_unrest(worlds, &criteria[miss.goal], miss));
        misses.sort_by(|a, b| a.total.total_cmp(&b.total));
        let nearest = misses.iter().take(SHOWN).map(|miss| {
            let goal = &criteria[miss.goal];
            let others = if miss.missed > 1 {
                format!(", and it misses {} more", miss.missed - 1)
            } else {
                String::new()
            };
            (miss.id, goal, miss.total, Judge::new(shot, goal).describe(&miss.verdict) + &others)
        });
        let failures = worlds.failures().into_iter().filter_map(|id| {
            let failure = worlds.world(id).ok()?.failure()?;
            let (time, cause) =
                (shot.clock().screen(failure.time), failure.cause.describe(shot.bodies.len()));
            Some((id, shot.bodies[failure.body].name.as_str(), time, cause))
        });
        Self { worlds, criteria, found, listed, nearest: nearest.collect(), failures: failures.collect() }
    }

    /// For a goal that any of several bodies may meet: the one that does, in each of the first worlds that are listed.
    fn met_by(&self, goal: &Goal, most: usize) -> Option<Vec<Option<&str>>> {
        let ids: Vec<u64> = self.listed.iter().take(most).map(|listed| listed.0).collect();
        let name = |body: Option<usize>| Some(self.worlds.shot().bodies[body?].name.as_str());
        goal.has_choice().then(|| self.worlds.met_by(goal, &ids).into_iter().map(name).collect())
    }

    fn text(&self) -> String {
        let mut lines = Vec::new();
        if !self.criteria.is_empty() {
            lines.push(format!("{:>11} {:>11}", "alone", "left"));
        }
        for (goal, count) in self.criteria.iter().zip(&self.found.counts) {
            let [alone, left] = [count.alone, count.left].map(|count| HumanCount(count).to_string());
            lines.push(format!("{alone:>11} {left:>11}  {}", goal.label));
        }
        lines.push(format!(
            "{} of {} match",
            HumanCount(self.found.matches.count()),
            counted(self.worlds.count())
        ));
        for goal in self.criteria {
            let Some(names) = self.met_by(goal, SHOWN).filter(|names| !names.is_empty()) else { continue };
            lines.push(format!("which body meets {}:", goal.label));
            let worlds = self.listed.iter().zip(names);
            lines.extend(worlds.filter_map(|((id, _), name)| Some(format!("{id:>11}  {}", name?))));
            if self.listed.len() > SHOWN {
                lines.push(format!("{:>11}  --json names it in every world", "…"));
            }
        }
        if !self.nearest.is_empty() {
            lines.push("nearest misses:".into());
            lines.extend(
                self.nearest.iter().map(|(id, goal, _, how)| format!("{id:>11}  {}: {how}", goal.label)),
            );
        }
        if !self.failures.is_empty() {
            lines.push(format!("{} failed, and match nothing:", counted(self.worlds.failed())));
            let shown = self.failures.iter().take(SHOWN);
            lines.extend(
                shown.map(|(id, body, time, cause)| format!("{id:>11}  \"{body}\" {cause} at {time:.3} s")),
            );
        }
        lines.join("\n")
    }

    fn json(&self, is_ranked: bool) -> Value {
        let listed = self.listed;
        let criteria = self.criteria.iter().zip(&self.found.counts);
        let mut report = json!({
            "total": self.worlds.count(),
            "matches": self.found.matches.count(),
            "criteria": Vec::from_iter(criteria.map(|(goal, count)| {
                let mut criterion = json!({ "criterion": goal.label, "alone": count.alone, "left": count.left });
                if let Some(names) = self.met_by(goal, usize::MAX) {
                    criterion["bodies"] = names.into();
                }
                criterion
            })),
            "nearest": Vec::from_iter(self.nearest.iter().map(|(id, goal, miss, how)| {
                json!({ "world": id, "criterion": goal.label, "miss": miss, "description": how })
            })),
            "failed": Vec::from_iter(self.failures.iter().map(|(id, body, time, cause)| {
                json!({ "world": id, "body": body, "time": time, "cause": cause })
            })),
            "damaged": self.worlds.damage().is_some(),
        });
        report["worlds"] = listed.iter().map(|listed| listed.0).collect();
        if is_ranked {
            report["values"] = listed.iter().map(|listed| listed.1).collect();
        }
        report
    }
}
