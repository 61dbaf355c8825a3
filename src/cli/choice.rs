//! The flags that choose worlds from a store, for `find` to list and `export` to write.

use std::path::{Path, PathBuf};

use manyworlds_shot::{Goal, GoalKind};
use manyworlds_worlds::{Found, Metric, Motion, Selection, Worlds};

use super::{Result, console};

#[derive(clap::Args)]
pub struct Choice {
    /// A TOML file of [[want]] and [[avoid]] tables, in place of the shot's own
    #[arg(long, value_name = "FILE")]
    criteria: Option<PathBuf>,
    /// Put the best first, by one of the metrics that `find --help` lists
    #[arg(long, value_name = "METRIC", value_parser = Rank::parse)]
    rank: Option<Rank>,
    /// Put the worst first
    #[arg(long, requires = "rank")]
    reverse: bool,
    /// Of the matches, pick this many that look as unlike each other as possible
    #[arg(long, value_name = "K")]
    diverse: Option<usize>,
    /// Rank and compare by this body or group, and any others that are named [default: all that are simulated]
    #[arg(long = "body", value_name = "NAME")]
    bodies: Vec<String>,
    /// Take at most this many
    #[arg(long, value_name = "K")]
    limit: Option<usize>,
}

pub struct Chosen {
    pub goals: Vec<Goal>,
    /// Those of the goals that filter.
    pub criteria: Vec<Goal>,
    pub found: Found,
    pub listed: Vec<Listed>,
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

pub fn keys(goals: &[Goal]) -> Vec<Goal> {
    goals.iter().filter(|goal| goal.enabled && goal.kind == GoalKind::Key).cloned().collect()
}

/// The motion of a take that has the same bodies as these worlds.
fn take(path: &Path, worlds: &Worlds) -> Result<Motion> {
    let take = Worlds::open(path)?;
    let (own, other) = (worlds.shot(), take.shot());
    let counterparts = (0..other.bodies.len()).map(|body| own.counterpart(other, body));
    if !counterparts.eq((0..own.bodies.len()).map(Some)) {
        return Err(format!(
            "{} has other bodies than these worlds, so they cannot be compared",
            path.display()
        )
        .into());
    }
    Ok(take.motion(take.only()?)?)
}

/// A world to list, with its value by the metric.
pub type Listed = (u64, Option<f64>);

impl Choice {
    pub fn among(&self, worlds: &Worlds) -> Result<Chosen> {
        let shot = worlds.shot();
        let goals = match &self.criteria {
            Some(path) => shot.load_goals(path)?,
            None => shot.goals.clone(),
        };
        if self.criteria.is_some() {
            goals.iter().flat_map(|goal| &goal.warnings).for_each(console::warn);
        }
        let criteria: Vec<Goal> = goals.iter().filter(|goal| goal.is_criterion()).cloned().collect();
        let metric = self.rank.as_ref().map(|rank| rank.metric(worlds, &goals)).transpose()?;
        let bodies = self.bodies(worlds)?;
        let found = worlds.find(&criteria);
        let listed = self.list(worlds, &found.matches, metric.as_ref(), &bodies);
        Ok(Chosen { goals, criteria, found, listed })
    }

    /// The files that it reads.
    pub fn inputs(&self, worlds: &Worlds) -> Result<Vec<PathBuf>> {
        let criteria = self.criteria.as_ref().map(|path| worlds.shot().inputs_of_goals(path)).transpose()?;
        let take = if let Some(Rank::Like(take)) = &self.rank { Some(take.into()) } else { None };
        Ok(criteria.into_iter().flatten().chain(take).collect())
    }

    pub fn ranks(&self) -> bool {
        self.rank.is_some()
    }

    /// How many worlds are asked for, if a number is given.
    pub fn most(&self) -> Option<usize> {
        self.limit.into_iter().chain(self.diverse).min()
    }

    pub fn is_given(&self) -> bool {
        self.criteria.is_some() || self.ranks() || self.most().is_some() || !self.bodies.is_empty()
    }

    fn bodies(&self, worlds: &Worlds) -> Result<Vec<usize>> {
        let uses_bodies =
            self.rank.as_ref().is_some_and(|rank| !matches!(rank, Rank::Key | Rank::Plain(Metric::Usage)));
        if !self.bodies.is_empty() && !uses_bodies && self.diverse.is_none() {
            return Err("--body needs --diverse, or a --rank other than key and natural".into());
        }
        Ok(worlds.shot().all_named(&self.bodies)?)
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
