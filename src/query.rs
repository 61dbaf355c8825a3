//! Choosing worlds: those that meet some criteria, in some order.

use std::path::PathBuf;
use std::str::FromStr;

use manyworlds_shot::{Goal, GoalKind, Shot};
use manyworlds_worlds::{Found, Metric, Selection};
use serde::Serialize;

use crate::{Diagnostic, Error, ErrorKind, Result, Worlds};

/// Where the `[[want]]` and `[[avoid]]` tables that worlds are to meet come from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Criteria {
    /// The shot's own.
    #[default]
    Shot,
    /// A TOML file.
    File(PathBuf),
    /// TOML text.
    Text(String),
}

/// Which worlds to list. The default is all that meet the shot's own criteria, by ascending number.
///
/// ```
/// use manyworlds::{Query, Rank, Shot};
///
/// let worlds = Shot::load("examples/die.toml")?.sample(50, 0)?;
/// let nearest = worlds.choose(&Query { rank: Some(Rank::Key), limit: Some(3), ..Query::default() })?;
/// assert!(nearest.worlds.len() == 3 && nearest.values.unwrap().is_sorted());
/// # Ok::<(), manyworlds::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    /// What a world must meet. Keys among them do not filter.
    pub criteria: Criteria,
    /// Puts the best first.
    pub rank: Option<Rank>,
    /// Lists them in the opposite order.
    pub reverse: bool,
    /// Of the matches, picks this many that look as unlike each other as possible.
    pub diverse: Option<usize>,
    /// The bodies or groups to rank and compare by; none stands for all that are simulated.
    pub bodies: Vec<String>,
    /// Lists at most this many.
    pub limit: Option<usize>,
}

/// A figure to rank worlds by. `parse` reads it as `find --rank` does.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Rank {
    /// Degrees turned through, most first.
    Spin,
    /// The count of impacts, most first.
    Impacts,
    /// Seconds until all is at rest, soonest first.
    Rest,
    /// Metres reached, highest first.
    Height,
    /// Metres from this point at the end, nearest first.
    Distance([f64; 3]),
    /// Metres from meeting the keys of the criteria, or else of the shot, nearest first.
    Key,
    /// Metres from the world of this number, nearest first.
    LikeWorld(u64),
    /// Metres from the take in this store, nearest first.
    LikeTake(PathBuf),
    /// The share of the limits that is used, least first.
    Natural,
}

/// The answer to a [`Query`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Chosen {
    /// Whether part of the store could not be read, so that matches may be missing.
    pub damaged: bool,
    /// Their numbers.
    pub worlds: Vec<u64>,
    /// If they are ranked, the figure of each.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<Vec<f64>>,
    /// Whether the criteria have keys, which neither filtered nor ranked the worlds.
    #[serde(skip)]
    pub ignores_keys: bool,
    /// The files that the query read, for [`ExportOptions::inputs`](crate::ExportOptions::inputs).
    #[serde(skip)]
    pub inputs: Vec<PathBuf>,
    /// Where something in the criteria was guessed or ignored.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

impl Criteria {
    pub(crate) fn goals(&self, shot: &Shot) -> Result<Vec<Goal>> {
        Ok(match self {
            Self::Shot => shot.goals.clone(),
            Self::File(path) => shot.load_goals(path)?,
            Self::Text(text) => shot.parse_goals("criteria", text)?,
        })
    }
}

impl FromStr for Rank {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let (word, rest) = text.split_once([':', '=']).unwrap_or((text, ""));
        Ok(match (word.trim().to_lowercase().as_str(), rest.trim()) {
            ("spin", "") => Self::Spin,
            ("impacts", "") => Self::Impacts,
            ("rest", "") => Self::Rest,
            ("height", "") => Self::Height,
            ("natural", "") => Self::Natural,
            ("key", "") => Self::Key,
            ("like", "") => return Err("name the world, as in like:7 or like:take.worlds".into()),
            ("like", world) => world.parse().map_or_else(|_| Self::LikeTake(world.into()), Self::LikeWorld),
            ("distance", point) => {
                let numbers =
                    point.split(',').map(|it| it.trim().parse().ok().filter(|it: &f64| it.is_finite()));
                let point = numbers.collect::<Option<Vec<_>>>().and_then(|it| it.try_into().ok());
                Self::Distance(point.ok_or("give a point, as in distance:1,0.05,0.1")?)
            }
            _ => {
                let metrics = "spin, impacts, rest, height, distance:X,Y,Z, key, like:ID and natural";
                return Err(format!("the metrics are {metrics}"));
            }
        })
    }
}

impl Rank {
    fn metric(&self, worlds: &Worlds, goals: &[Goal]) -> Result<Metric> {
        let own = worlds.0.shot();
        Ok(match self {
            Self::Spin => Metric::Spin,
            Self::Impacts => Metric::Impacts,
            Self::Rest => Metric::Rest,
            Self::Height => Metric::Height,
            Self::Natural => Metric::Usage,
            Self::Distance(point) => Metric::Distance((*point).into()),
            Self::Key => {
                let keys = [goals, &own.goals].map(keys).into_iter().find(|keys| !keys.is_empty());
                let none = || Error::request("--rank key needs a [[key]], in the shot or in the criteria");
                Metric::Miss(keys.ok_or_else(none)?)
            }
            Self::LikeWorld(world) => Metric::Like(worlds.0.motion(*world)?),
            Self::LikeTake(path) => {
                let (take, name) = (Worlds::open(path)?, path.display());
                let other = take.0.shot();
                let counterparts = (0..other.bodies.len()).map(|body| own.counterpart(other, body));
                if !counterparts.eq((0..own.bodies.len()).map(Some)) {
                    let text =
                        format!("{name} has other bodies than these worlds, so they cannot be compared");
                    return Err(Error::new(ErrorKind::Mismatch, Diagnostic::about(name, text)));
                }
                Metric::Like(take.0.motion(take.only()?)?)
            }
        })
    }
}

fn keys(goals: &[Goal]) -> Vec<Goal> {
    goals.iter().filter(|goal| goal.enabled && goal.kind == GoalKind::Key).cloned().collect()
}

impl Worlds {
    /// The numbers of the worlds that meet the shot's wants and avoids, ascending. Its keys do not filter: they are
    /// for [`Shot::solve`](crate::Shot::solve). It is an error if part of the store is damaged, since the answer
    /// would be short.
    pub fn find(&self) -> Result<Vec<u64>> {
        self.whole(self.choose(&Query::default())?)
    }

    /// The same for other criteria: the text of `[[want]]` and `[[avoid]]` tables.
    pub fn find_by(&self, criteria: &str) -> Result<Vec<u64>> {
        let chosen = self.choose(&Query { criteria: Criteria::Text(criteria.into()), ..Query::default() })?;
        if chosen.ignores_keys {
            return Err(Error::request(
                "a [[key]] does not filter\nhelp: write it as a [[want]], or solve for it",
            ));
        }
        self.whole(chosen)
    }

    fn whole(&self, chosen: Chosen) -> Result<Vec<u64>> {
        self.damage().map_or(Ok(chosen.worlds), |damage| Err(Error::new(ErrorKind::Damaged, damage)))
    }

    /// Lists the worlds that a query asks for, of those that can be read. [`Self::explain`] also says why.
    pub fn choose(&self, query: &Query) -> Result<Chosen> {
        Ok(self.answer(query)?.0)
    }

    /// The chosen worlds, the goals that filtered them, and what each of those left.
    pub(crate) fn answer(&self, query: &Query) -> Result<(Chosen, Vec<Goal>, Found)> {
        let shot = self.0.shot();
        let goals = query.criteria.goals(shot)?;
        let metric = query.rank.as_ref().map(|rank| rank.metric(self, &goals)).transpose()?;
        let uses_bodies =
            !matches!(query.rank, None | Some(Rank::Key | Rank::Natural)) || query.diverse.is_some();
        if !query.bodies.is_empty() && !uses_bodies {
            return Err(Error::request("--body needs --diverse, or a --rank other than key and natural"));
        }
        let bodies = self.shot().all_named(&query.bodies)?;
        let criteria = Vec::from_iter(goals.iter().filter(|goal| goal.is_criterion()).cloned());
        let found = self.0.find(&criteria);
        let (worlds, values) = self.list(query, &found.matches, metric.as_ref(), &bodies).into_iter().unzip();

        let mut inputs =
            if let Criteria::File(path) = &query.criteria { shot.inputs_of_goals(path)? } else { Vec::new() };
        if let Some(Rank::LikeTake(path)) = &query.rank {
            inputs.push(path.clone());
        }
        // The shot's own goals were warned of when it was loaded.
        let warnings =
            goals.iter().filter(|_| query.criteria != Criteria::Shot).flat_map(|goal| &goal.warnings);
        let chosen = Chosen {
            damaged: self.damage().is_some(),
            worlds,
            values: metric.is_some().then_some(values),
            ignores_keys: metric.is_none() && !keys(&goals).is_empty(),
            inputs,
            warnings: warnings.map(Diagnostic::of_shot).collect(),
        };
        Ok((chosen, criteria, found))
    }

    /// Each world with its figure, which is 0 if there is no metric.
    fn list(
        &self,
        query: &Query,
        matches: &Selection,
        metric: Option<&Metric>,
        bodies: &[usize],
    ) -> Vec<(u64, f64)> {
        let picks = query.diverse.map(|most| self.0.diverse(matches, most, bodies));
        let mut listed = match (metric, picks) {
            (None, picks) => picks.unwrap_or_else(|| matches.ids()).into_iter().map(|id| (id, 0.0)).collect(),
            (Some(metric), None) => self.0.rank(matches, metric, bodies),
            (Some(metric), Some(picks)) => {
                self.0.rank(&matches.filter(|id| picks.contains(&id)), metric, bodies)
            }
        };
        if query.rank == Some(Rank::Spin) {
            listed.iter_mut().for_each(|(_, turn)| *turn = turn.to_degrees());
        }
        if query.reverse {
            listed.reverse();
        }
        listed.truncate(query.limit.unwrap_or(usize::MAX));
        listed
    }
}
