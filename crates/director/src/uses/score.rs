//! Bringing down a score that the caller gives, among the worlds that meet the goals.
//!
//! A few worlds are worked on at a time. Each descends for as long as that gains, and is then branched from, until it
//! goes stale and makes room for a fresh one. Worlds are simulated on all threads, and scored in order on the caller's.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use manyworlds_shot::Shot;
use manyworlds_worlds::{Motion, Recipe, Scope};
use rayon::prelude::*;

use super::fit;
use super::solve::{Gathered, SolveOutcome, look_of, looks_like, solve_by};
use super::turns::solve_once;
use crate::Error;
use crate::methods::descent::Descent;
use crate::methods::sample::{Branch, elsewhere};
use crate::methods::steer::steer_to_goals;
use crate::problem::random::Random;
use crate::problem::{Problem, Score, Trial};
use crate::search::Search;
use crate::search::allowance::Allowance;
use crate::search::options::{Ending, SolveOptions, SolveProgress};
use crate::search::scheduler::Scheduler;
use crate::tuning::limits::PATIENCE;
use crate::tuning::schedule::{FIRST_ALLOWANCE, FURTHER};
use crate::tuning::scoring::*;

/// A number to bring down.
pub struct Scoring<'a> {
    /// It is asked on the caller's thread, and only of worlds that meet the goals. NaN is the worst of scores, and
    /// `None` ends the search.
    pub score: &'a mut dyn FnMut(&Recipe, &Motion) -> Option<f64>,
    /// The search ends once the score is this low.
    pub enough: f64,
}

/// As [`solve`](crate::solve), and then on, for the solutions of the least score. Their scores come with them, the
/// least first. The shot needs no goals.
pub fn solve_scored(
    shot: &Arc<Shot>,
    options: &SolveOptions,
    scoring: Scoring,
    cancel: &AtomicBool,
    progress: &mut dyn FnMut(&SolveProgress),
) -> Result<(SolveOutcome, Vec<f64>), Error> {
    let mut scores = Vec::new();
    let mut outcome = solve_by(shot, options, cancel, progress, |problem, options, scheduler| -> Gathered {
        let mut random = Random::new(options.seed);
        let (first, ending) = solve_once(scheduler, false, random.fork());
        let first = match first.map(|first| fit::finish(scheduler, first)) {
            Some(first) if first.met => first,
            closest => return (Vec::new(), closest, ending),
        };
        let problem = Problem { lasts: shot.end_time(), ..problem.clone() };
        let (lineages, finished) = (Vec::new(), Vec::new());
        let scoring = Scoring { score: &mut *scoring.score, enough: scoring.enough };
        let search = ScoreSearch { problem, scheduler, scoring, random, lineages, finished, has_quit: false };
        let (best, ending) = search.run(&first.recipe);
        scores = Vec::from_iter(best.iter().map(|it| (it.trial.recipe.clone(), it.score)));
        let recipes = Vec::from_iter(scores.iter().map(|it| it.0.clone()));
        (if recipes.is_empty() { vec![first.recipe.clone()] } else { recipes }, None, ending)
    })?;
    outcome.solutions.sort_by_key(|solution| scores.iter().position(|it| it.0 == solution.recipe));
    Ok((outcome, scores.into_iter().map(|it| it.1).collect()))
}

/// A world that meets the goals.
#[derive(Clone)]
struct Scored {
    trial: Arc<Trial>,
    score: f64,
}

/// The best of one fresh world and all that came from it.
struct Lineage {
    best: Scored,
    /// The score that it began with.
    first: f64,
    descent: Descent,
    /// Its jobs since it last gained.
    fatigue: u32,
}

struct ScoreSearch<'a, 'b, 'c> {
    /// Its worlds run to the end of the shot, since a score may read any of it.
    problem: Problem,
    scheduler: &'a mut Scheduler<'b>,
    scoring: Scoring<'c>,
    random: Random,
    lineages: Vec<Lineage>,
    /// The best of those that are no longer worked on.
    finished: Vec<Scored>,
    has_quit: bool,
}

impl ScoreSearch<'_, '_, '_> {
    /// The best worlds that look different, and why it ended.
    fn run(mut self, first: &Recipe) -> (Vec<Scored>, Ending) {
        let (problem, budget) = (&self.problem, &self.scheduler.budget);
        let Some(first) = budget.untimed(|budget| problem.try_world(first, budget)) else {
            return (Vec::new(), Ending::Cancelled);
        };
        let is_barren = problem.draws(&first, None).is_empty();
        // Even when time is up, the one world that there is to show gets its score.
        let motion = Motion::continued(&problem.shot, first.simulation.clone(), &first.recipe).ok();
        let start = self.ask(&first.recipe, motion.as_ref());
        self.welcome(Scored { trial: Arc::new(first), score: start });

        let (began, count) = (self.effort(), self.scheduler.options.count.max(1));
        let (mut explored, mut gained, mut level) = (0, began, start);
        loop {
            let (best, now) = (self.best(count), self.effort());
            // Until there are as many as were asked for, any further one is a gain.
            let last = best.get(count - 1).map_or(f64::INFINITY, |it| it.score);
            if self.is_gain(start, level, last) || last > level {
                (gained, level) = (now, last);
            }
            let has_stalled = now - gained > PATIENCE.max(gained - began);
            let endings = [
                (last <= self.scoring.enough).then_some(Ending::Solved),
                self.has_quit.then_some(Ending::Cancelled),
                self.scheduler.stop(),
                is_barren.then_some(Ending::NothingVaries),
                (has_stalled && self.scheduler.options.time_limit.is_none()).then_some(Ending::Stalled),
            ];
            if let Some(ending) = endings.into_iter().flatten().next() {
                return (best, ending);
            }
            if self.lineages.is_empty() || explored as f64 <= EXPLORING * (now - began) as f64 {
                self.explore();
                explored += self.effort() - now;
            } else {
                self.improve();
            }
            // A job that can do nothing must still bring the end nearer.
            if self.effort() == now {
                self.scheduler.budget.count_simulation();
            }
        }
    }

    fn effort(&self) -> u64 {
        self.scheduler.budget.effort()
    }

    /// Whether a fall of the score is worth more work, for one that began at `first`. No unit of score is assumed.
    fn is_gain(&self, first: f64, before: f64, after: f64) -> bool {
        let scale = (before - self.scoring.enough).min(first - after);
        after < before && (!scale.is_finite() || before - after > GAIN * scale)
    }

    fn best(&self, count: usize) -> Vec<Scored> {
        let mut all = Vec::from_iter(self.finished.iter().chain(self.lineages.iter().map(|it| &it.best)));
        all.sort_by(|a, b| a.score.total_cmp(&b.score));
        let (mut best, mut looks) = (Vec::new(), Vec::new());
        for world in all {
            if best.len() < count && !looks.iter().any(|look| looks_like(&self.problem, &world.trial, look)) {
                looks.push(look_of(&self.problem, &world.trial));
                best.push(world.clone());
            }
        }
        best
    }

    fn ask(&mut self, recipe: &Recipe, motion: Option<&Motion>) -> f64 {
        let Some(motion) = motion.filter(|_| !self.has_quit) else { return f64::INFINITY };
        let score = (self.scoring.score)(recipe, motion);
        self.has_quit = score.is_none();
        self.scheduler.report(None);
        score.filter(|score| !score.is_nan()).unwrap_or(f64::INFINITY)
    }

    /// Infinite for a world that is missing, and for those that there is no time for.
    fn scores(&mut self, trials: &[Option<&Trial>]) -> Vec<f64> {
        let (shot, budget) = (&self.problem.shot, &self.scheduler.budget);
        let motion = |trial: &Option<&Trial>| {
            let trial = trial.filter(|_| !budget.is_stopped())?;
            Motion::continued(shot, trial.simulation.clone(), &trial.recipe).ok()
        };
        let motions: Vec<_> = self.scheduler.on_threads(|| trials.par_iter().map(motion).collect());
        let score = |(trial, motion): (&Option<&Trial>, Option<Motion>)| match trial {
            Some(trial) if !self.scheduler.budget.is_stopped() => self.ask(&trial.recipe, motion.as_ref()),
            _ => f64::INFINITY,
        };
        trials.iter().zip(motions).map(score).collect()
    }

    /// The one of the least score, with its place among them.
    fn least(&mut self, mut trials: Vec<Trial>) -> Option<(usize, Scored)> {
        let scores = self.scores(&Vec::from_iter(trials.iter().map(Some)));
        let (at, score) = scores.into_iter().enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?;
        (score < f64::INFINITY).then(|| (at, Scored { trial: Arc::new(trials.swap_remove(at)), score }))
    }

    /// Works on a fresh world from now on, if there is room or it beats the worst.
    fn welcome(&mut self, world: Scored) {
        let descent = Descent::new(&self.problem);
        self.lineages.push(Lineage { first: world.score, best: world, descent, fatigue: 0 });
        self.retire();
    }

    fn retire(&mut self) {
        self.lineages.sort_by(|a, b| a.best.score.total_cmp(&b.best.score));
        let (enough, count) = (self.scoring.enough, self.scheduler.options.count.max(1));
        let is_done = |it: &mut Lineage| it.fatigue >= STALE || it.best.score <= enough;
        self.finished.extend(self.lineages.extract_if(.., is_done).map(|it| it.best));
        self.finished.extend(self.lineages.drain(LINEAGES.min(self.lineages.len())..).map(|it| it.best));
        self.finished.sort_by(|a, b| a.score.total_cmp(&b.score));
        // Some of them may look alike.
        self.finished.truncate(count.saturating_mul(LINEAGES));
    }

    /// Draws fresh worlds. If none meets the goals, a short search finds one.
    fn explore(&mut self) {
        let amount =
            if self.problem.reference.is_some() { FURTHER * self.random.scale(0.05, 1.0) } else { 1.0 };
        let known = self.best(1).pop().map(|it| it.trial);
        let count = known.map_or(BATCH, |it| it.affords(BATCH));
        let mut met = self.branches(&self.problem.base.clone(), self.problem.scope(0.0), amount, count);
        if met.is_empty() {
            let origin = elsewhere(&self.problem, &mut self.random, &self.scheduler.budget);
            let methods = self.scheduler.options.methods;
            let mut search = Search::new(self.problem.clone(), origin, methods, self.random.fork());
            self.scheduler.plateau.restart(self.effort());
            self.scheduler.drive(&mut search, Allowance::new(FIRST_ALLOWANCE, false));
            met.extend(search.best().filter(|it| it.met).map(|it| Trial::clone(it)));
        }
        if let Some((_, world)) = self.least(met) {
            self.welcome(world);
        }
    }

    /// Gives one job to the world whose turn it is: the best, unless that is much more tired than another.
    fn improve(&mut self) {
        let turn = |at: &usize| self.lineages[*at].fatigue + *at as u32 * FAILURES;
        let Some(at) = (0..self.lineages.len()).min_by_key(turn) else { return };
        let mut lineage = self.lineages.remove(at);
        let descends = lineage.fatigue < FAILURES && self.scheduler.options.methods.derivatives;
        let found = match descends {
            true => self.descend(&lineage.best, &mut lineage.descent),
            false => self.branch(&lineage.best.trial),
        };
        lineage.fatigue += 1;
        if let Some(better) = found.filter(|it| it.score < lineage.best.score) {
            if self.is_gain(lineage.first, lineage.best.score, better.score) {
                lineage.fatigue = 0;
            }
            if !descends {
                lineage.descent = Descent::new(&self.problem);
            }
            lineage.best = better;
        }
        self.lineages.push(lineage);
        self.retire();
    }

    fn descend(&mut self, from: &Scored, descent: &mut Descent) -> Option<Scored> {
        let (problem, budget, random) = (&self.problem, &self.scheduler.budget, &mut self.random);
        let model = self.scheduler.on_threads(|| descent.model(problem, &from.trial, random, budget))?;
        let nudged = self.scheduler.on_threads(|| descent.nudged(problem, &model, budget));
        let scores = self.scores(&Vec::from_iter(nudged.iter().map(Option::as_ref)));
        let slope = (&descent.gradient(&model, from.score, &scores), from.score - self.scoring.enough);

        let (problem, budget) = (&self.problem, &self.scheduler.budget);
        let steps = self.scheduler.on_threads(|| descent.steps(problem, &model, slope, budget));
        let (lengths, trials): (Vec<f64>, _) = steps.into_iter().unzip();
        let best = self.least(trials).filter(|(_, it)| it.score < from.score);
        descent.learn(best.as_ref().map(|(at, _)| lengths[*at]));
        best.map(|(_, world)| world)
    }

    /// Keeps a world up to a random moment, and draws again what follows: all of it, or one body's part.
    fn branch(&mut self, from: &Trial) -> Option<Scored> {
        let draws = self.problem.draws(from, None);
        // Early entries can do more, and are fewer.
        let draw = draws.get((self.random.fraction().powi(2) * draws.len() as f64) as usize)?;
        let mut scope = self.problem.scope(draw.time);
        if self.random.fraction() < 0.5 {
            let bodies = self.problem.bodies();
            scope.bodies = draw.bodies.into_iter().flatten().filter(|it| bodies.contains(it)).collect();
        }
        let most = if self.problem.reference.is_some() { FURTHER } else { AMOUNTS[1] };
        let amount = self.random.scale(AMOUNTS[0], most);
        let met = self.branches(&from.recipe, scope, amount, from.affords(BATCH));
        self.least(met).map(|(_, world)| world)
    }

    /// Those worlds around a parent that meet the goals. If none does, the nearest are steered to them.
    fn branches(&mut self, parent: &Recipe, scope: Scope, amount: f64, count: usize) -> Vec<Trial> {
        let (problem, budget, random) = (&self.problem, &self.scheduler.budget, &mut self.random);
        let steers = self.scheduler.options.methods.derivatives;
        self.scheduler.at_length(|| {
            let Some(from) = problem.replay(parent, scope.after, budget) else { return Vec::new() };
            let branch = Branch { parent, scope, amount, aim: None };
            let attempts = branch.attempts(problem, &from, count, Score::WORST, random, budget);
            let (met, mut missed): (Vec<_>, Vec<_>) = attempts.into_iter().flatten().partition(|it| it.met);
            if !met.is_empty() || !steers {
                return met;
            }
            missed.sort_by(|a, b| a.score.lacking.cmp(&b.score.lacking).then(a.miss.total_cmp(&b.miss)));
            missed.truncate(MENDED);
            let mend = |trial| steer_to_goals(problem, trial, (false, REPAIRS), budget);
            missed.into_par_iter().map(mend).filter(|it| it.met).collect()
        })
    }
}
