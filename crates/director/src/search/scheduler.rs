//! Running searches within one budget: over all bodies together, or over subsets of them in turn.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use manyworlds_worlds::Recipe;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::options::{Ending, SolveOptions, SolveProgress};
use super::plateau::Plateau;
use crate::Error;
use crate::methods::retrace::retrace;
use crate::methods::sample::Branch;
use crate::problem::budget::Budget;
use crate::problem::frozen::Frozen;
use crate::problem::random::{Random, Redraw};
use crate::problem::{Obstacle, Problem, Score, Trial};
use crate::search::Search;
use crate::search::subsets::subsets;
use crate::tuning::schedule::*;

pub(crate) struct Scheduler<'a> {
    pub whole: &'a Problem,
    pub options: &'a SolveOptions,
    pub budget: Budget<'a>,
    pub started: Instant,
    /// How many solutions have been found.
    pub found: usize,
    /// Without one, work goes to the threads that the process shares.
    pool: Option<ThreadPool>,
    progress: &'a mut dyn FnMut(&SolveProgress),
    reported: Instant,
    shown: Option<Trial>,
    pub plateau: Plateau,
}

impl<'a> Scheduler<'a> {
    pub fn new(
        whole: &'a Problem,
        options: &'a SolveOptions,
        cancel: &'a AtomicBool,
        progress: &'a mut dyn FnMut(&SolveProgress),
    ) -> Result<Self, Error> {
        let started = Instant::now();
        let budget = Budget::until(options.time_limit.and_then(|limit| started.checked_add(limit)), cancel);
        let pool =
            (options.threads > 0).then(|| ThreadPoolBuilder::new().num_threads(options.threads).build());
        let pool = pool.transpose()?;
        let (reported, plateau) = (started, Plateau::new(0));
        Ok(Self { whole, options, budget, started, found: 0, pool, progress, reported, shown: None, plateau })
    }

    /// A random world to start from.
    pub fn elsewhere(&self, problem: &Problem, random: &mut Random) -> Option<Trial> {
        let amount = if problem.reference.is_some() { FURTHER } else { 1.0 };
        problem.try_world(
            &Redraw { parent: &problem.base, scope: &problem.scope(0.0), amount, seed: random.word() },
            &self.budget,
        )
    }

    /// Samples a few worlds to find the subsets, and hands them on to the search.
    pub fn survey(
        &self,
        as_given: Option<&Trial>,
        together: &mut Search,
        random: &mut Random,
    ) -> Vec<Vec<usize>> {
        let (problem, budget) = (self.whole, &self.budget);
        if !self.options.methods.splitting || problem.bodies().len() < 2 || together.is_barren() {
            return Vec::new();
        }
        let branch = Branch { parent: &problem.base, scope: problem.scope(0.0), amount: 1.0 };
        let attempts = self
            .on_threads(|| branch.attempts(problem, &problem.start(), SURVEY, Score::WORST, random, budget));
        let sampled: Vec<Trial> = attempts.into_iter().flatten().collect();
        let kept = as_given.filter(|_| self.options.like.is_some()).map(Trial::recording);
        let subsets = subsets(problem, &sampled.iter().map(Trial::recording).collect::<Vec<_>>(), kept);
        if self.options.like.is_none() {
            sampled.into_iter().for_each(|trial| together.offer(trial));
        }
        subsets
    }

    /// Solves each subset in turn, alone, keeping it clear of those before it. Bodies that never touch do not
    /// change a bit of each other, so the whole world is then just these parts side by side.
    pub fn solve_apart(
        &mut self,
        subsets: &mut [Vec<usize>],
        mut base: Recipe,
        plan: &Apart,
        random: &mut Random,
    ) -> Option<Trial> {
        let parts = subsets.iter().map(|subset| self.part(subset, &base, &[])).collect::<Vec<_>>();
        let met: Vec<bool> =
            parts.iter().map(|part| part.try_world(&base, &self.budget).is_some_and(|it| it.met)).collect();
        // The first subsets have the most room. That goes to those that a take should keep; else to the hard ones.
        let order = |subset: &Vec<usize>| {
            let at = parts.iter().position(|part| part.subset == *subset).unwrap_or_default();
            let is_kept =
                plan.kept.as_ref().is_some_and(|kept| subset.iter().all(|it| kept.bodies.contains(it)));
            (!is_kept, !parts[at].objectives.is_empty(), met[at] != self.options.like.is_some())
        };
        subsets.sort_by_cached_key(order);

        let mut placed: Vec<Obstacle> = Vec::new();
        for subset in subsets {
            let mut part = Problem { kept: plan.kept.clone(), ..self.part(subset, &base, &placed) };
            let mut origin = part.try_world(&base, &self.budget);
            if plan.further && !(plan.spares && origin.as_ref().is_some_and(|it| it.met)) {
                origin = self.elsewhere(&part, random);
            } else if plan.kept.is_some()
                && self.options.methods.derivatives
                && let (Some(take), Some(given), budget) = (&self.options.like, &origin, &self.budget)
                && let Some((bent, fit)) = self.on_threads(|| retrace(take, &part, given, random, budget))
            {
                (part, origin) = (bent, Some(fit));
            }
            let mut search = Search::new(part, origin, self.options.methods, random.fork());
            self.drive(&mut search, plan.allowance, plan.polishes);
            if let Some(best) = search.best() {
                base = best.recipe.clone();
                placed.push(Obstacle { bodies: subset.clone(), trial: Arc::clone(best) });
            }
        }
        self.whole.try_world(&base, &self.budget)
    }

    fn part(&self, subset: &[usize], base: &Recipe, obstacles: &[Obstacle]) -> Problem {
        let objectives = self
            .whole
            .objectives
            .iter()
            .filter(|objective| objective.bodies().any(|body| subset.contains(&body)));
        Problem {
            shot: Arc::clone(&self.whole.shot),
            objectives: objectives.cloned().collect(),
            base: base.clone(),
            subset: subset.to_vec(),
            obstacles: obstacles.to_vec(),
            reference: self.options.like.as_ref().map(|take| take.pose_samples(&self.whole.shot, subset)),
            kept: None,
            locked: self.whole.locked.clone(),
        }
    }

    /// Runs rounds until the goals are met or the allowance is spent. With a take, and if it `polishes`, it
    /// then spends as much again on coming closer to it.
    pub fn drive(&mut self, search: &mut Search, allowance: u64, polishes: bool) {
        let first = self.budget.simulations();
        let mut last = first.saturating_add(allowance);
        let mut is_polishing = false;
        while !search.is_barren() && self.limit_reached(search).is_none() {
            let now = self.budget.simulations();
            if let Some(best) = search.best().filter(|best| best.met) {
                if !polishes || search.problem.is_faithful(best) {
                    break;
                }
                if !std::mem::replace(&mut is_polishing, true) {
                    last = now + (now - first).max(if best.is_heap { HEAP_POLISH } else { POLISH });
                }
            }
            if now >= last {
                break;
            }
            let budget = &self.budget;
            self.on_threads(|| search.round(budget));
            if let Some(best) = search.best().filter(|_| search.problem.subset.is_empty()) {
                self.plateau.note(best, budget.simulations());
            }
            self.report(search);
        }
    }

    pub fn on_threads<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.pool {
            Some(pool) => pool.install(work),
            None => rayon::scope(|_| work()),
        }
    }

    pub fn limit_reached(&self, search: &Search) -> Option<Ending> {
        let (now, limit) = (self.budget.simulations(), self.options.simulation_limit);
        // The plateau is that of whole worlds, and says nothing of one subset.
        let may_stall = self.options.time_limit.is_none() && search.problem.subset.is_empty();
        let limits = [
            (self.budget.is_cancelled(), Ending::Cancelled),
            (self.budget.is_stopped(), Ending::OutOfTime),
            (limit.is_some_and(|limit| now >= limit), Ending::OutOfSimulations),
            (may_stall && self.plateau.is_reached(now), Ending::Stalled),
        ];
        limits.into_iter().find_map(|(is_reached, ending)| is_reached.then_some(ending))
    }

    fn report(&mut self, search: &Search) {
        let is_done = search.is_met() && search.problem.subset.is_empty();
        if is_done || self.reported.elapsed() < REPORT_INTERVAL {
            return;
        }
        // When reports are made depends on the clock, so their work must not count toward any limit.
        let best = search.best().and_then(|best| match search.problem.subset.is_empty() {
            true => Some(Trial::clone(best)),
            false => self.whole.try_world(&best.recipe, &self.budget.aside()),
        });
        let best = best.filter(|best| self.shown.as_ref().is_none_or(|shown| best.beats(shown)));
        let recipe = best.as_ref().map(|best| best.recipe.clone());
        self.shown = best.or(self.shown.take());
        (self.progress)(&SolveProgress {
            simulations: self.budget.simulations(),
            elapsed: self.started.elapsed(),
            found: self.found.min(self.options.count),
            miss: self.shown.as_ref().map_or(f64::INFINITY, |shown| shown.miss),
            best: recipe,
        });
        self.reported = Instant::now();
    }
}

/// How to solve subsets apart.
pub(crate) struct Apart {
    /// Simulations for each subset.
    pub allowance: u64,
    /// Whether each starts from a random world,
    pub further: bool,
    /// other than those that meet their goals as they are.
    pub spares: bool,
    pub polishes: bool,
    /// Of a take that is being carried. The other bodies are first steered back onto it.
    pub kept: Option<Arc<Frozen>>,
}
