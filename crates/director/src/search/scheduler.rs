//! Running searches within one budget, and reporting on them.

use std::cell::RefCell;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Instant;

use manyworlds_worlds::Recipe;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::allowance::Allowance;
use super::options::{Ending, SolveOptions, SolveProgress};
use super::plateau::Plateau;
use crate::Error;
use crate::problem::budget::Budget;
use crate::problem::{Problem, Score, Trial};
use crate::search::Search;
use crate::tuning::limits::GOALS_A_LIMIT;
use crate::tuning::schedule::*;

pub(crate) struct Scheduler<'a> {
    pub whole: Problem,
    pub options: &'a SolveOptions,
    pub budget: Budget<'a>,
    pub started: Instant,
    /// How many solutions have been found.
    pub found: usize,
    /// Without one, work goes to the threads that the process shares.
    pool: Option<ThreadPool>,
    reporter: RefCell<Reporter<'a>>,
    pub plateau: Plateau,
}

struct Reporter<'a> {
    progress: &'a mut dyn FnMut(&SolveProgress),
    reported: Instant,
    /// The score and the miss of the best world that has been noted, and its recipe until that is reported.
    shown: (Score, f64, Option<Recipe>),
}

impl<'a> Scheduler<'a> {
    pub fn new(
        whole: Problem,
        options: &'a SolveOptions,
        cancel: &'a AtomicBool,
        progress: &'a mut dyn FnMut(&SolveProgress),
    ) -> Result<Self, Error> {
        let started = Instant::now();
        let budget = Budget::until(options.time_limit.and_then(|limit| started.checked_add(limit)), cancel);
        let pool =
            (options.threads > 0).then(|| ThreadPoolBuilder::new().num_threads(options.threads).build());
        let pool = pool.transpose()?;
        let shown = (Score::WORST, f64::INFINITY, None);
        let reporter = RefCell::new(Reporter { progress, reported: started, shown });
        Ok(Self { whole, options, budget, started, found: 0, pool, reporter, plateau: Plateau::new(0) })
    }

    /// Runs rounds of a search over whole worlds, for as long as it is allowed.
    pub fn drive(&mut self, search: &mut Search, mut allowance: Allowance) {
        let first = self.budget.effort();
        while self.limit_reached().is_none() && allowance.allows(search, self.budget.effort() - first) {
            let budget = &self.budget;
            self.on_threads(|| search.round(budget));
            if let Some(best) = search.best() {
                self.note(best);
            }
        }
    }

    pub fn on_threads<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        install(self.pool.as_ref(), work)
    }

    /// The same for work that may be long. This thread reports while it waits.
    pub fn at_length<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let (pool, (alive, waiting)) = (self.pool.as_ref(), channel::<()>());
        std::thread::scope(|scope| {
            let worker = scope.spawn(move || {
                let _alive = alive;
                install(pool, work)
            });
            while waiting.recv_timeout(REPORT_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                self.report(None);
            }
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    /// Why it must end whatever it is doing.
    pub fn stop(&self) -> Option<Ending> {
        let shares = (self.whole.objectives.len() / GOALS_A_LIMIT).max(1) as u64;
        let limit = self.options.simulation_limit.map(|limit| limit.saturating_mul(shares));
        let limits = [
            (self.budget.is_cancelled(), Ending::Cancelled),
            (self.budget.is_stopped(), Ending::OutOfTime),
            (limit.is_some_and(|limit| self.budget.simulations() >= limit), Ending::OutOfSimulations),
        ];
        limits.into_iter().find_map(|(is_reached, ending)| is_reached.then_some(ending))
    }

    /// The same, or that whole worlds have stopped coming closer.
    pub fn limit_reached(&self) -> Option<Ending> {
        let has_stalled = self.options.time_limit.is_none() && self.plateau.is_reached(self.budget.effort());
        self.stop().or(has_stalled.then_some(Ending::Stalled))
    }

    /// Takes note of a whole world, and reports it if it is the best so far.
    pub fn note(&mut self, trial: &Trial) {
        self.plateau.note(trial, self.budget.effort());
        let shown = &mut self.reporter.get_mut().shown;
        if trial.holds && trial.score < shown.0 {
            *shown = (trial.score, trial.miss, Some(trial.recipe.clone()));
        }
        if !trial.met {
            self.report(None);
        }
    }

    /// Reports, if it is time to.
    pub fn report(&self, placed: Option<[usize; 2]>) {
        let Reporter { progress, reported, shown } = &mut *self.reporter.borrow_mut();
        if reported.elapsed() >= REPORT_INTERVAL {
            progress(&SolveProgress {
                simulations: self.budget.simulations(),
                elapsed: self.started.elapsed(),
                found: self.found.min(self.options.count),
                placed,
                miss: shown.1,
                best: shown.2.take(),
            });
            *reported = Instant::now();
        }
    }
}

fn install<T: Send>(pool: Option<&ThreadPool>, work: impl FnOnce() -> T + Send) -> T {
    match pool {
        Some(pool) => pool.install(work),
        None => rayon::scope(|_| work()),
    }
}
