//! Searching and steering until a shot's goals are met.

use std::path::Path;
use std::time::Duration;

use manyworlds_director::{self as director, SolveProgress};
use serde::Serialize;

use crate::{
    Diagnostic, Ending, Error, ErrorKind, ExportOptions, Monitor, Progress, Result, Shot, Solution, Take,
    Time, Worlds,
};

/// What to search for, and for how long. The default finds one solution with seed 0, on every core.
#[derive(Clone, Debug)]
pub struct SolveOptions {
    /// Another seed finds another solution.
    pub seed: u64,
    /// Without one, the search gives up once the miss has stopped falling.
    pub time_limit: Option<Duration>,
    /// How many solutions that look different.
    pub count: usize,
    /// A world to start from, and to stay as close to as the goals allow. Its shot may be an earlier version.
    pub like: Option<Take>,
    /// What must move exactly as in that world, or without one, as in the shot as written.
    pub lock: LockedMotion,
    /// 0 is one for each core.
    pub threads: usize,
}

/// Motion that a search keeps bit for bit, even at the cost of a goal. The default locks nothing.
#[derive(Clone, Debug, Default)]
pub struct LockedMotion {
    /// The names of bodies and groups. Any other body is locked too, until it last touches one of them.
    pub bodies: Vec<String>,
    /// Every body is locked up to this time.
    pub before: Option<Time>,
}

impl Default for SolveOptions {
    fn default() -> Self {
        Self { seed: 0, time_limit: None, count: 1, like: None, lock: LockedMotion::default(), threads: 0 }
    }
}

/// What [`Shot::solve_with`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Solved {
    /// Whether the worlds meet every goal.
    pub met: bool,
    /// How many runs the search made: whole worlds, branches and passes of derivatives.
    pub simulations: u64,
    /// How long it took.
    pub seconds: f64,
    /// Why it ended.
    pub ending: Ending,
    /// At least one. Either all meet the goals, or the only one is the closest that was found.
    pub worlds: Vec<Solution>,
    /// Of fewer solutions than were asked for, or of a shot in which nothing varies.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

impl Shot {
    /// Searches and steers, on every core, until the goals are met or it gives up. The result depends on the
    /// seed alone, unless `time_limit` ends the search first.
    pub fn solve(&self, seed: u64, time_limit: Option<Duration>) -> Result<Solution> {
        let options = SolveOptions { seed, time_limit, ..SolveOptions::default() };
        Ok(self.solve_with(&options, &Monitor::default())?.worlds.swap_remove(0))
    }

    /// The same with every choice. If it is cancelled, it returns the best so far.
    pub fn solve_with(&self, options: &SolveOptions, monitor: &Monitor) -> Result<Solved> {
        self.inner.may_simulate()?;
        let SolveOptions { seed, time_limit, count, threads, .. } = *options;
        let like = options.like.clone().map(|it| director::Take {
            shot: it.shot.inner,
            recipe: it.recipe,
            motion: it.motion,
        });
        let locks = director::Locks {
            bodies: self.inner.all_named(&options.lock.bodies)?,
            before: options.lock.before.map_or(Ok(0.0), |time| self.inner.time(time))?,
        };
        let defaults = director::SolveOptions::default();
        let simulation_limit = defaults.simulation_limit.filter(|_| time_limit.is_none());
        let options = director::SolveOptions {
            seed,
            time_limit,
            simulation_limit,
            threads,
            count,
            like,
            locks,
            ..defaults
        };
        let mut report = |&SolveProgress { simulations, found, miss, placed, .. }: &SolveProgress| {
            monitor.report(match placed {
                Some([done, total]) => Progress::Placing { simulations, done, total },
                None => Progress::Solving { simulations, found, wanted: count, miss },
            })
        };
        let outcome = match director::solve(&self.inner, &options, &monitor.cancelled, &mut report) {
            Err(error @ director::Error::NoGoals) => {
                return Err(Error::new(ErrorKind::Shot, Diagnostic::in_file(&self.file, error)));
            }
            outcome => outcome?,
        };
        let mut solved = Solved {
            met: outcome.solutions.iter().all(|solution| solution.met),
            simulations: outcome.simulations,
            seconds: outcome.elapsed.as_secs_f64(),
            ending: outcome.ending,
            worlds: outcome.solutions.into_iter().map(|solution| Solution::of(self, solution)).collect(),
            warnings: Vec::new(),
        };
        let fewer =
            |why| Diagnostic::new(format_args!("found {} of {count} solutions: {why}", solved.worlds.len()));
        solved.warnings =
            Vec::from_iter(if solved.met { solved.advice().map(fewer) } else { self.nothing_varies() });
        Ok(solved)
    }
}

impl Solved {
    /// If there is less than was asked for: why, and what to try.
    pub fn advice(&self) -> Option<&'static str> {
        Some(match self.ending {
            Ending::Solved if self.met => return None,
            Ending::Solved => "a fresh simulation does not bear the search out",
            Ending::NoOthers => "the others look the same; wider limits or looser goals give more",
            Ending::NothingVaries => "nothing that may vary has any effect",
            Ending::OutOfReach => "a place is out of reach; move the bodies nearer, or widen their limits",
            Ending::Stalled => "the miss has stopped falling; widen the limits, or search on with --seconds",
            Ending::OutOfTime => "time ran out; allow more with --seconds, or widen the limits",
            Ending::OutOfSimulations => "the search gave up; allow more with --seconds, or widen the limits",
            Ending::Cancelled => "the search was interrupted",
        })
    }

    /// Writes one solution as [`Take::export_with`] does, or several as a `.worlds` store, and returns any warnings.
    pub fn export(&self, path: impl AsRef<Path>, options: &ExportOptions) -> Result<Vec<Diagnostic>> {
        match &self.worlds[..] {
            [] => Err(Error::request("there is no solution to write")),
            [only] => only.take.export_with(path, options),
            several @ [first, ..] => {
                options.check(&path, &first.take.shot, several.len())?;
                options.monitor.check()?;
                let motions = Vec::from_iter(several.iter().map(|it| (&it.take.recipe, &it.take.motion)));
                Worlds(manyworlds_worlds::Worlds::of_motions(&first.take.shot.inner, &motions)?).save(path)
            }
        }
    }
}
