//! The report on a world that a search has come to.

use manyworlds_director::{Fitted, GoalReport as Judged};
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::{Shot, Take};

/// A world that [`Shot::solve`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Solution {
    /// Whether the take meets every goal.
    #[serde(skip)]
    pub met: bool,
    /// A world within the shot's limits: one that meets the goals, or else the closest.
    #[serde(skip)]
    pub take: Take,
    /// Each goal that it misses and by how much, in words.
    #[serde(skip)]
    pub misses: Vec<String>,
    /// In a search for a score, its own, if it meets the goals.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// One for each goal that is switched on.
    pub goals: Vec<GoalReport>,
    /// How much of the limits it uses.
    pub usage: Usage,
    /// With a path to follow, the values that the fit has come to.
    #[serde(serialize_with = "by_name")]
    pub fitted: Vec<Fitted>,
    /// The limits that hold it back from the goals that it misses, the tightest first.
    pub pressed: Vec<ActiveLimit>,
    /// With a take to stay close to, each body that moves differently.
    pub strays: Vec<Stray>,
    /// With such a take, the names of the simulated bodies that keep its motion bit for bit.
    pub kept: Vec<String>,
}

/// How a world stands to one goal.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GoalReport {
    /// Its name, or else its conditions in words.
    pub goal: String,
    /// Whether the world meets it.
    pub met: bool,
    /// By how much it is missed, in metres; 0 if it is met.
    pub miss: f64,
    /// The body that meets it, or that comes closest.
    pub body: String,
    /// Whether any of several bodies may meet it.
    #[serde(skip)]
    pub has_choice: bool,
    /// When it holds best, in physical seconds.
    pub time: f64,
    /// The verdict in a few words.
    pub description: String,
    /// For a path to follow, how closely it is followed.
    pub fit: Option<Fit>,
}

/// How closely a body follows a path.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Fit {
    /// The root mean square of the distance, in metres.
    pub distance: f64,
    /// The greatest distance.
    pub worst: f64,
    /// The root mean square of the turn, in degrees, if the path has rotations.
    pub angle: Option<f64>,
}

/// The shares of their limits by which parameters differ from the shot as written, from 0 to 1.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// Their root mean square. That of a sampled world is about 0.58.
    pub typical: f64,
    /// The largest.
    pub most: f64,
}

/// A limit that a world has reached, and would have to pass to come closer.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ActiveLimit {
    /// Such as `die.velocity.x`, or `impact.bounce` for all impacts together.
    pub parameter: String,
    /// Such as `+0.5 m/s`.
    pub limit: String,
}

/// How far a body is from where a take has it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Stray {
    /// Its name.
    pub body: String,
    /// The greatest distance at any frame, in metres.
    pub distance: f64,
    /// The greatest turn at any frame, in degrees.
    pub angle: f64,
    /// The number of the first frame that differs.
    pub frame: i64,
}

impl Solution {
    pub(crate) fn of(shot: &Shot, found: manyworlds_director::Solution) -> Self {
        let name = |body: usize| shot.inner.bodies[body].name.clone();
        let report = |Judged { label, verdict, has_choice, description }| GoalReport {
            goal: label,
            met: verdict.met,
            miss: if verdict.met { 0.0 } else { verdict.margin.abs() },
            body: name(verdict.body),
            has_choice,
            time: verdict.time,
            description,
            fit: verdict.fit().map(|it| Fit {
                distance: it.distance,
                worst: it.worst.0,
                angle: it.angle.map(f64::to_degrees),
            }),
        };
        let strays = found.strays.iter().map(|it| Stray {
            body: name(it.body),
            distance: it.distance,
            angle: it.angle.to_degrees(),
            frame: i64::from(shot.inner.start_frame) + it.from_frame as i64,
        });
        let pressed = found.pressed.into_iter().map(|it| ActiveLimit { parameter: it.name, limit: it.limit });
        let (goals, usage) = (Vec::from_iter(found.goals.into_iter().map(report)), found.motion.usage());
        Self {
            met: found.met,
            take: Take { shot: shot.clone(), recipe: found.recipe, motion: found.motion, stored: None },
            misses: goals
                .iter()
                .filter(|it| !it.met)
                .map(|it| format!("{}: {}", it.goal, it.description))
                .collect(),
            score: None,
            goals,
            usage: Usage { typical: usage.typical, most: usage.most },
            fitted: found.fitted,
            pressed: pressed.collect(),
            strays: strays.collect(),
            kept: found.kept.into_iter().map(name).collect(),
        }
    }
}

/// Each value as a shot writes it: a number, or a list of three.
fn by_name<S: Serializer>(fitted: &[Fitted], to: S) -> Result<S::Ok, S::Error> {
    let value =
        |it: &Fitted| if let [only] = it.values[..] { Value::from(only) } else { it.values.clone().into() };
    to.collect_map(fitted.iter().map(|it| (&it.name, value(it))))
}
