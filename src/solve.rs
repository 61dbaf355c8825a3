//! Searching and steering until a shot's goals are met.

use std::cell::Cell;
use std::path::Path;
use std::time::Duration;

use manyworlds_director::{self as director, SolveProgress};
use manyworlds_worlds::{Motion, Recipe};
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
        let mut report = |so_far: &SolveProgress| monitor.report(options.progress(so_far));
        let outcome =
            match director::solve(&self.inner, &self.asked(options)?, &monitor.cancelled, &mut report) {
                Err(error @ director::Error::NoGoals) => {
                    return Err(Error::new(ErrorKind::Shot, Diagnostic::in_file(&self.file, error)));
                }
                outcome => outcome?,
            };
        Ok(self.solved(outcome, options.count))
    }

    /// Meets the goals, if there are any, and then searches among the worlds that do for the least `score`. It ends
    /// once that is down to `enough`, at the time limit, or with none, when the score has stopped falling.
    ///
    /// The score is asked on this thread, and only of takes that meet the goals. NaN is the worst of scores. An error
    /// ends the search, and is returned.
    ///
    /// ```
    /// use manyworlds::{Monitor, Shot, SolveOptions, Take};
    ///
    /// let shot: Shot = "duration = 1\nbody = [{ name = 'ball', sphere = 0.1, vary.velocity = 1 }]".parse()?;
    /// let off_circle = |take: &Take| {
    ///     let [x, _, z] = take.state("ball", 1.0)?.position;
    ///     Ok((x.hypot(z) - 0.5).abs())
    /// };
    /// let solved = shot.solve_scored(&SolveOptions::default(), 1e-6, &Monitor::default(), off_circle)?;
    /// assert!(off_circle(&solved.worlds[0].take)? <= 1e-6);
    /// # Ok::<(), manyworlds::Error>(())
    /// ```
    pub fn solve_scored(
        &self,
        options: &SolveOptions,
        enough: f64,
        monitor: &Monitor,
        mut score: impl FnMut(&Take) -> Result<f64>,
    ) -> Result<Solved> {
        if enough.is_nan() {
            return Err(Error::request("the score that is enough is not a number"));
        }
        let (least, mut failure) = (Cell::new(None), None);
        let mut ask = |recipe: &Recipe, motion: &Motion| {
            let take =
                Take { shot: self.clone(), recipe: recipe.clone(), motion: motion.clone(), stored: None };
            let score = score(&take).map_err(|error| failure = Some(error)).ok()?;
            least.set(Some(score.min(least.get().unwrap_or(f64::INFINITY))));
            Some(score)
        };
        let mut report = |so_far: &SolveProgress| {
            let scoring = |score| Progress::Scoring { simulations: so_far.simulations, score };
            monitor.report(least.get().map_or(options.progress(so_far), scoring))
        };
        let (asked, scoring) = (self.asked(options)?, director::Scoring { score: &mut ask, enough });
        let found = director::solve_scored(&self.inner, &asked, scoring, &monitor.cancelled, &mut report);
        let (outcome, scores) = failure.map_or(Ok(found), Err)??;
        let mut solved = self.solved(outcome, options.count);
        solved.worlds.iter_mut().zip(scores).for_each(|(solution, score)| solution.score = Some(score));
        Ok(solved)
    }

    fn asked(&self, options: &SolveOptions) -> Result<director::SolveOptions> {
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
        Ok(director::SolveOptions {
            seed,
            time_limit,
            simulation_limit,
            threads,
            count,
            like,
            locks,
            ..defaults
        })
    }

    fn solved(&self, outcome: director::SolveOutcome, count: usize) -> Solved {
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
        let is_short = solved.worlds.len() < count && solved.met;
        let warning = match solved.ending {
            _ if is_short => solved.advice().map(fewer),
            Ending::Solved if solved.met => None,
            _ => self.nothing_varies(),
        };
        solved.warnings = Vec::from_iter(warning);
        solved
    }
}

impl SolveOptions {
    fn progress(&self, &SolveProgress { simulations, found, miss, placed, .. }: &SolveProgress) -> Progress {
        match placed {
            Some([done, total]) => Progress::Placing { simulations, done, total },
            None => Progress::Solving { simulations, found, wanted: self.count, miss },
        }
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
                Worlds::of_takes(&Vec::from_iter(several.iter().map(|it| &it.take)))?.save(path)
            }
        }
    }
}
