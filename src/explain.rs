//! Why a query leaves as many worlds as it does.

use manyworlds_shot::{Condition, Goal};
use manyworlds_worlds::{Count, Crux, Judge, Miss};
use serde::Serialize;

use crate::{Chosen, Query, Result, Worlds};

/// How many near misses are offered.
const NEAREST: usize = 5;
/// How many of the nearest are measured again, where the store cannot tell how nearly they rest.
const REPLAYED: usize = 40;

/// The answer to a [`Query`], with its reasons.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// How many worlds there are.
    pub total: u64,
    /// How many meet the criteria.
    pub matches: u64,
    /// One for each want and avoid.
    pub criteria: Vec<CriterionReport>,
    /// If nothing matches, the few worlds that come nearest.
    pub nearest: Vec<NearMiss>,
    /// The worlds that could not be simulated to the end. They match nothing.
    pub failed: Vec<FailedWorld>,
    /// The worlds that were asked for.
    #[serde(flatten)]
    pub chosen: Chosen,
}

/// How many worlds meet one criterion.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CriterionReport {
    /// Its name, or else its conditions in words.
    pub criterion: String,
    /// How many meet it.
    pub alone: u64,
    /// How many meet it and all before it.
    pub left: u64,
    /// If any of several bodies may meet it, the one that does in each of the first chosen worlds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bodies: Option<Vec<Option<String>>>,
}

/// A world that comes near to meeting the criteria.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NearMiss {
    /// Its number.
    pub world: u64,
    /// The criterion that it misses by most.
    pub criterion: String,
    /// The sum of its misses, in metres.
    pub miss: f64,
    /// How it misses, in words.
    pub description: String,
}

/// A world that could not be simulated to the end.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FailedWorld {
    /// Its number.
    pub world: u64,
    /// The body at fault.
    pub body: String,
    /// When, in seconds on screen.
    pub time: f64,
    /// What happened to the body, in words.
    pub cause: String,
}

impl Worlds {
    /// Answers a query as [`Self::choose`] does, and says how many worlds each criterion leaves. Finding which body
    /// meets a criterion takes time, so that is done for the first `named` of the chosen worlds.
    pub fn explain(&self, query: &Query, named: usize) -> Result<Explanation> {
        let ((chosen, criteria, found), shot) = (self.answer(query)?, self.0.shot());
        let (name, first) =
            (|body: usize| shot.bodies[body].name.clone(), &chosen.worlds[..named.min(chosen.worlds.len())]);
        let report = |(goal, count): (&Goal, &Count)| CriterionReport {
            criterion: goal.label.clone(),
            alone: count.alone,
            left: count.left,
            bodies: goal
                .has_choice()
                .then(|| self.0.met_by(goal, first).into_iter().map(|it| it.map(name)).collect()),
        };
        let failed = self.0.failures().into_iter().filter_map(|world| {
            let failure = self.0.world(world).ok()?.failure()?;
            let (time, cause) =
                (shot.clock().screen(failure.time), failure.cause.describe(shot.bodies.len()));
            Some(FailedWorld { world, body: name(failure.body), time, cause })
        });
        Ok(Explanation {
            total: self.count(),
            matches: found.matches.count(),
            criteria: criteria.iter().zip(&found.counts).map(report).collect(),
            nearest: if found.matches.count() == 0 { self.nearest(&criteria) } else { Vec::new() },
            failed: failed.collect(),
            chosen,
        })
    }

    fn nearest(&self, criteria: &[Goal]) -> Vec<NearMiss> {
        let mut misses = self.0.nearest_misses(criteria, REPLAYED);
        misses.iter_mut().for_each(|miss| self.measure_unrest(&criteria[miss.goal], miss));
        misses.sort_by(|a, b| a.total.total_cmp(&b.total));
        let report = |miss: &Miss| {
            let goal = &criteria[miss.goal];
            let mut description = Judge::new(self.0.shot(), goal).describe(&miss.verdict);
            if miss.missed > 1 {
                description += &format!(", and it misses {} more", miss.missed - 1);
            }
            NearMiss { world: miss.id, criterion: goal.label.clone(), miss: miss.total, description }
        };
        misses.iter().take(NEAREST).map(report).collect()
    }

    /// A stored path knows that a body is not at rest, but not by how little, so such a miss is measured on a replay.
    fn measure_unrest(&self, goal: &Goal, miss: &mut Miss) {
        if let Crux::Condition { index, .. } = miss.verdict.crux
            && goal.conditions[index] == Condition::Resting(true)
            && let Ok(motion) = self.0.motion(miss.id)
        {
            let verdict = Judge::new(self.0.shot(), goal).verdict_of(&motion);
            (miss.total, miss.verdict) = (miss.total + miss.verdict.margin - verdict.margin, verdict);
        }
    }
}
