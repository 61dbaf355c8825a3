//! A shot, and the three ways to get motion from it.

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use manyworlds_director::SolveOptions;
use manyworlds_shot::Source;
use manyworlds_worlds::{Plan, Recipe, Sampler};

use crate::{Error, Result, Take, Worlds};

/// Bodies, joints, what may vary, and goals, checked and ready to simulate. A clone is cheap.
///
/// Load one from a file, or `parse` its text, in which case paths are relative to the current folder.
///
/// ```
/// use manyworlds::Shot;
///
/// let shot = Shot::load("examples/die.toml")?;
/// assert!(shot.bodies().contains(&"die"));
///
/// let error = "duraton = 1".parse::<Shot>().unwrap_err();
/// assert!(error.to_string().contains("did you mean `duration`?"));
/// # Ok::<(), manyworlds::Error>(())
/// ```
#[derive(Clone)]
pub struct Shot(pub(crate) Arc<manyworlds_shot::Shot>);

/// What [`Shot::solve`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution {
    /// Whether the take meets every goal.
    pub met: bool,
    /// A world within the shot's limits: one that meets the goals, or else the closest.
    pub take: Take,
    /// Each goal that it misses and by how much, in words.
    pub misses: Vec<String>,
}

impl Shot {
    /// Reads a `.toml` shot with the files that it names, or a glTF scene that carries physics.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        manyworlds_shot::Shot::load(path.as_ref()).map(|shot| Self(Arc::new(shot))).map_err(Error::new)
    }

    /// In seconds on screen.
    #[expect(
        clippy::misnamed_getters,
        reason = "users see screen time, and the inner shot keeps physical time"
    )]
    pub fn duration(&self) -> f64 {
        self.0.screen_duration
    }

    /// Frames a second.
    pub fn fps(&self) -> f64 {
        self.0.fps.per_second()
    }

    /// The name of each body, fixed ones too.
    pub fn bodies(&self) -> Vec<&str> {
        self.0.bodies.iter().map(|body| body.name.as_str()).collect()
    }

    /// Where something in the shot was guessed or ignored, in words.
    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings.iter().map(ToString::to_string).collect()
    }

    /// Plays the shot as written, with nothing varied.
    pub fn simulate(&self) -> Result<Take> {
        Take::simulated(&self.0, Recipe::as_written())
    }

    /// Makes worlds 0 to `count − 1`, in memory and on every core. World k of a shot and seed is the same on
    /// every machine. It is an error if nothing in the shot varies.
    pub fn sample(&self, count: u64, seed: u64) -> Result<Worlds> {
        if let Some(advice) = self.0.nothing_varies() {
            return Err(Error::new(advice));
        }
        let sampler = Sampler::new(self.0.clone(), Plan::Sampled { seed }, 0).map_err(Error::new)?;
        let mut worlds = sampler.empty();
        sampler.grow(&mut worlds, 0..count, &AtomicBool::new(false), &mut |_, _| {}).map_err(Error::new)?;
        Ok(Worlds(worlds))
    }

    /// Searches and steers, on every core, until the goals are met or it gives up. The result depends on the
    /// seed alone, unless `time_limit` ends the search first.
    pub fn solve(&self, seed: u64, time_limit: Option<Duration>) -> Result<Solution> {
        self.0.may_simulate().map_err(Error::new)?;
        let options = SolveOptions { seed, time_limit, ..SolveOptions::default() };
        let outcome = manyworlds_director::solve(&self.0, &options, &AtomicBool::new(false), &mut |_| {});
        let best = outcome.map_err(Error::new)?.solutions.swap_remove(0);
        let missed = best.goals.iter().filter(|goal| !goal.verdict.met);
        let misses = missed.map(|goal| format!("{}: {}", goal.label, goal.description)).collect();
        Ok(Solution { met: best.met, take: Take::simulated(&self.0, best.recipe)?, misses })
    }
}

impl FromStr for Shot {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let shot = manyworlds_shot::Shot::build(&Source::new("shot", text), Some(Path::new("")));
        shot.map(|shot| Self(Arc::new(shot))).map_err(Error::new)
    }
}

impl fmt::Debug for Shot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Shot").field(&self.0.source.name).finish()
    }
}
