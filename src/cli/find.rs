//! `manyworlds find`.

use std::path::{Path, PathBuf};

use indicatif::HumanCount;
use manyworlds_shot::{Condition, Goal, GoalKind};
use manyworlds_worlds::{Crux, Found, Judge, Metric, Miss, Motion, Selection, Worlds};
use serde_json::{Value, json};

use super::fill::{is_criterion, worlds as counted};
use super::{Result, Status, console};

/// How many near misses are offered, and how many failed worlds are named.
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
pub struct Find {
    /// A .worlds file
    store: PathBuf,
    /// A TOML file of [[want]] and [[avoid]] tables, in place of the shot's own
    #[arg(long, value_name = "FILE")]
    criteria: Option<PathBuf>,
    /// List the best first, by one of the metrics below
    #[arg(long, value_name = "METRIC", value_parser = Rank::parse)]
    rank: Option<Rank>,
    /// List the worst first
    #[arg(long, requires = "rank")]
    reverse: bool,
    /// Of the matches, pick this many that look as unlike each other as possible
    #[arg(long, value_name = "K")]
    diverse: Option<usize>,
    /// Rank and compare by this body, and any others that are named [default: all that are simulated]
    #[arg(long = "body", value_name = "NAME")]
    bodies: Vec<String>,
    /// List at most this many
    #[arg(long, value_name = "K")]
    limit: Option<usize>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// A metric as it was typed.
#[derive(Clone)]
enum Rank {
    Plain(Metric),
    Key,
    Like(String),
}

impl Rank {
    fn parse(text: &str) -> std::result::Result<Self, String> {
        let (word, rest) = text.split_once([':', '=']).unwrap_or((text, ""));
        Ok(match (word.trim().to_lowercase().as_str(), rest.trim()) {
            ("spin", "") => Self::Plain(Metric::Spin),
            ("impacts", "") => Self::Plain(Metric::Impacts),
            ("rest", "") => Self::Plain(Metric::Rest),
            ("height", "") => Self::Plain(Metric::Height),
            ("natural", "") => Self::Plain(Metric::Usage),
            ("key", "") => Self::Key,
            ("like", "") => return Err("name the world, as in like:7 or like:take.worlds".into()),
            ("like", world) => Self::Like(world.into()),
            ("distance", point) => {
                let numbers = point
                    .split(',')
                    .map(|number| number.trim().parse().ok().filter(|it: &f64| it.is_finite()));
                let point = numbers
                    .collect::<Option<Vec<_>>>()
                    .and_then(|numbers| <[f64; 3]>::try_from(numbers).ok());
                Self::Plain(Metric::Distance(point.ok_or("give a point, as in distance:1,0.05,0.1")?.into()))
            }
            _ => {
                return Err(
                    "the metrics are spin, impacts, rest, height, distance:X,Y,Z, key, like:ID and natural"
                        .into(),
                );
            }
        })
    }

    fn metric(&self, worlds: &Worlds, goals: &[Goal]) -> Result<Metric> {
        match self {
            Self::Plain(metric) => Ok(metric.clone()),
            Self::Like(world) => match world.parse() {
                Ok(id) => Ok(Metric::Like(worlds.motion(id)?)),
                Err(_) => Ok(Metric::Like(take(Path::new(world), worlds)?)),
            },
            Self::Key => {
                let keys = [goals, &worlds.shot().goals].map(keys).into_iter().find(|keys| !keys.is_empty());
                Ok(Metric::Miss(keys.ok_or("--rank key needs a [[key]], in the shot or in the criteria")?))
            }
        }
    }
}

fn keys(goals: &[Goal]) -> Vec<Goal> {
    goals.iter().filter(|goal| goal.enabled && goal.kind == GoalKind::Key).cloned().collect()
}

/// The motion of a take that has the same bodies as these worlds.
fn take(path: &Path, worlds: &Worlds) -> Result<Motion> {
    let take = Worlds::open(path)?;
    let [own, other] = [worlds, &take].map(|set| set.shot().bodies.iter().map(|body| &body.name));
    if !own.eq(other) {
        return Err(format!(
            "{} has other bodies than these worlds, so they cannot be compared",
            path.display()
        )
        .into());
    }
    Ok(take.motion(take.only()?)?)
}

/// A world to list, with its value by the metric.
type Listed = (u64, Option<f64>);

impl Find {
    pub fn run(self) -> Result<Status> {
        let worlds = Worlds::open(&self.store)?;
        let shot = worlds.shot();
        let goals =
            self.criteria.as_ref().map_or_else(|| Ok(shot.goals.clone()), |path| shot.load_goals(path))?;
        let criteria: Vec<Goal> = goals.iter().filter(|goal| is_criterion(goal)).cloned().collect();
        let metric = self.rank.as_ref().map(|rank| rank.metric(&worlds, &goals)).transpose()?;
        let bodies = self.bodies(&worlds)?;

        let found = worlds.find(&criteria);
        let listed = self.list(&worlds, &found.matches, metric.as_ref(), &bodies);
        let report = Report::new(&worlds, &criteria, &found);
        if !worlds.replays() {
            console::note(
                "note: another version of the engine made these worlds; they are judged as they were stored",
            );
        }
        if self.rank.is_none() && !keys(&goals).is_empty() {
            console::note("note: keys do not filter; `--rank key` lists the worlds nearest to them first");
        }
        worlds.damage().into_iter().for_each(console::warn);
        if self.json {
            console::print(report.json(&listed, metric.is_some()))?;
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

    fn bodies(&self, worlds: &Worlds) -> Result<Vec<usize>> {
        let uses_bodies =
            self.rank.as_ref().is_some_and(|rank| !matches!(rank, Rank::Key | Rank::Plain(Metric::Usage)));
        if !self.bodies.is_empty() && !uses_bodies && self.diverse.is_none() {
            return Err("--body needs --diverse, or a --rank other than key and natural".into());
        }
        let mut bodies =
            self.bodies.iter().map(|name| Ok(worlds.shot().body(name)?)).collect::<Result<Vec<_>>>()?;
        bodies.sort_unstable();
        bodies.dedup();
        Ok(bodies)
    }

    fn list(
        &self,
        worlds: &Worlds,
        matches: &Selection,
        metric: Option<&Metric>,
        bodies: &[usize],
    ) -> Vec<Listed> {
        let picks = self.diverse.map(|most| worlds.diverse(matches, most, bodies));
        let mut listed: Vec<Listed> = match metric {
            None => picks.unwrap_or_else(|| matches.ids()).into_iter().map(|id| (id, None)).collect(),
            Some(metric) => {
                let among =
                    picks.map_or_else(|| matches.clone(), |picks| matches.filter(|id| picks.contains(&id)));
                let shown =
                    |value: f64| if matches!(metric, Metric::Spin) { value.to_degrees() } else { value };
                worlds
                    .rank(&among, metric, bodies)
                    .into_iter()
                    .map(|(id, value)| (id, Some(shown(value))))
                    .collect()
            }
        };
        if self.reverse {
            listed.reverse();
        }
        listed.truncate(self.limit.unwrap_or(usize::MAX));
        listed
    }
}

/// A stored path knows that a body is not at rest, but not by how little, so such a miss is measured on a replay.
fn measure_unrest(worlds: &Worlds, goal: &Goal, miss: &mut Miss) {
    if let Crux::Condition { index, .. } = miss.verdict.crux
        && matches!(goal.conditions[index], Condition::Resting(true))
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
    /// If nothing matches: the worlds that come nearest, each with its worst criterion, all its misses in
    /// metres, and words for them.
    nearest: Vec<(u64, &'a Goal, f64, String)>,
    /// Each failed world, with the body and the time.
    failures: Vec<(u64, &'a str, f64)>,
}

impl<'a> Report<'a> {
    fn new(worlds: &'a Worlds, criteria: &'a [Goal], found: &'a Found) -> Self {
        let shot = worlds.shot();
        let mut misses = worlds.nearest_misses(criteria, if found.matches.count() == 0 { SHOWN } else { 0 });
        misses.iter_mut().for_each(|miss| measure_unrest(worlds, &criteria[miss.goal], miss));
        misses.sort_by(|a, b| a.total.total_cmp(&b.total));
        let nearest = misses.iter().map(|miss| {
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
            Some((id, shot.bodies[failure.body].name.as_str(), failure.time))
        });
        Self { worlds, criteria, found, nearest: nearest.collect(), failures: failures.collect() }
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
                shown.map(|(id, body, time)| format!("{id:>11}  \"{body}\" is not finite at {time:.3} s")),
            );
        }
        lines.join("\n")
    }

    fn json(&self, listed: &[Listed], is_ranked: bool) -> Value {
        let criteria = self.criteria.iter().zip(&self.found.counts);
        let mut report = json!({
            "total": self.worlds.count(),
            "matches": self.found.matches.count(),
            "criteria": Vec::from_iter(criteria.map(|(goal, count)| {
                json!({ "criterion": goal.label, "alone": count.alone, "left": count.left })
            })),
            "nearest": Vec::from_iter(self.nearest.iter().map(|(id, goal, miss, how)| {
                json!({ "world": id, "criterion": goal.label, "miss": miss, "description": how })
            })),
            "failed": Vec::from_iter(self.failures.iter().map(|(id, body, time)| {
                json!({ "world": id, "body": body, "time": time })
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
