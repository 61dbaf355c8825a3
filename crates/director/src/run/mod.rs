//! One run of the solver: which searches to make, in what order, and for how long.

mod carry;
mod fit;
mod plateau;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use manyworlds_worlds::Recipe;
use rayon::{ThreadPool, ThreadPoolBuilder};

use self::plateau::Plateau;
use crate::branch::Branch;
use crate::cast::casts;
use crate::chance::{Chance, Redraw};
use crate::effort::Effort;
use crate::kept::Kept;
use crate::measure::size;
use crate::search::Search;
use crate::task::{Placed, Score, Task, Trial};
use crate::{Ending, Error, Options, Progress};

/// How many worlds are sampled to see which bodies touch.
const SURVEY: usize = 8;
/// The simulations that each cast gets at first. They triple for each further try.
const FIRST_ALLOWANCE: u64 = 3000;
/// Once goals are met, the least number of simulations to spend on coming closer to a take.
const POLISH: u64 = 300;
/// The same for a heap.
const HEAP_POLISH: u64 = 16;
/// A motion that strays less than this many radii is the take's own, as closely as a store keeps it.
const FAITHFUL_IN_RADII: f64 = 0.02;
/// The most that a share moves from a take's to start the search for a further solution.
const FURTHER: f64 = 0.5;
const REPORT_INTERVAL: Duration = Duration::from_millis(50);

pub(crate) struct Run<'a> {
    whole: &'a Task,
    options: &'a Options,
    pub effort: Effort<'a>,
    pub started: Instant,
    /// How many solutions have been found.
    pub found: usize,
    /// Without one, work goes to the threads that the process shares.
    pool: Option<ThreadPool>,
    progress: &'a mut dyn FnMut(&Progress),
    reported: Instant,
    shown: Option<Trial>,
    plateau: Plateau,
}

impl<'a> Run<'a> {
    pub fn new(
        whole: &'a Task,
        options: &'a Options,
        cancel: &'a AtomicBool,
        progress: &'a mut dyn FnMut(&Progress),
    ) -> Result<Self, Error> {
        let started = Instant::now();
        let effort = Effort::until(options.time_limit.and_then(|limit| started.checked_add(limit)), cancel);
        let pool =
            (options.threads > 0).then(|| ThreadPoolBuilder::new().num_threads(options.threads).build());
        let pool = pool.transpose()?;
        let (reported, plateau) = (started, Plateau::new(0));
        Ok(Self { whole, options, effort, started, found: 0, pool, progress, reported, shown: None, plateau })
    }

    /// The best world that one search finds, judged with all its bodies, and why it ended. A `further` one
    /// starts from a random world, so that it comes to another solution.
    ///
    /// Where bodies can be solved apart, that takes turns with a search over all of them together, since only
    /// the second can find a solution in which they touch.
    pub fn solve_once(&mut self, further: bool, mut chance: Chance) -> (Option<Arc<Trial>>, Ending) {
        self.plateau = Plateau::new(self.effort.simulations());
        // Without one whole world there would be nothing to show, so the first may outlast the time limit.
        let as_given = match further {
            true => self.whole.try_world(&self.whole.base, &self.effort),
            false => self.effort.untimed(|effort| self.whole.try_world(&self.whole.base, effort)),
        };
        let carried = match (&self.options.like, &as_given) {
            (Some(take), Some(given)) if !further => self.carry(take, given, &mut chance).map(Arc::new),
            _ => None,
        };
        if carried.as_ref().is_some_and(|it| it.met) {
            return (carried, Ending::Solved);
        }
        // Bodies that meet their goals in a take stay as they are, unless nothing else is left to differ.
        let spares = self.options.like.is_some() && as_given.as_ref().is_none_or(|it| !it.met);
        let origin = if further { self.elsewhere(self.whole, &mut chance) } else { as_given.clone() };
        let fitted = origin.as_ref().and_then(|origin| self.fitted(origin, &mut chance));
        let origin = fitted.clone().or(origin);
        let mut together = Search::new(self.whole.clone(), origin, self.options.methods, chance.fork());
        let is_done =
            together.best().is_some_and(|best| best.met && (further || is_faithful(self.whole, best)));
        let mut casts =
            if is_done { Vec::new() } else { self.survey(as_given.as_ref(), &mut together, &mut chance) };

        let mut allowance = if casts.len() > 1 { FIRST_ALLOWANCE } else { u64::MAX };
        let mut apart = carried.or(fitted.map(Arc::new));
        loop {
            if casts.len() > 1 {
                let so_far = apart.as_ref().filter(|_| self.options.like.is_none()).map(|it| &it.recipe);
                let base = so_far.unwrap_or(&self.whole.base).clone();
                let plan = Apart {
                    allowance,
                    further: further && apart.is_none(),
                    spares,
                    polishes: !further,
                    kept: None,
                };
                if let Some(trial) = self.solve_apart(&mut casts, base, &plan, &mut chance) {
                    self.plateau.note(&trial, self.effort.simulations());
                    together.offer(trial.clone());
                    apart = apart.filter(|best| !trial.beats(best)).or_else(|| Some(Arc::new(trial)));
                }
                if apart.as_ref().is_some_and(|it| it.met) {
                    return (apart, Ending::Solved);
                }
            }
            self.drive(&mut together, allowance, !further);
            let ending = if together.is_met() { Some(Ending::Solved) } else { self.limit_reached(&together) };
            if let Some(ending) = ending.or(together.is_barren().then_some(Ending::NothingVaries)) {
                // A world that changes fewer bodies is worth a slightly greater miss.
                let is_near = |it: &Arc<Trial>| {
                    let eased = Score { distance: 0.9 * it.score.distance, ..it.score };
                    together.best().is_none_or(|best| !best.met && eased <= best.score)
                };
                return (apart.filter(is_near).or_else(|| together.best().cloned()), ending);
            }
            allowance = allowance.saturating_mul(3);
        }
    }

    /// A random world to start from.
    fn elsewhere(&self, task: &Task, chance: &mut Chance) -> Option<Trial> {
        let amount = if task.reference.is_some() { FURTHER } else { 1.0 };
        task.try_world(
            &Redraw { parent: &task.base, scope: &task.scope(0.0), amount, seed: chance.word() },
            &self.effort,
        )
    }

    /// Samples a few worlds to find the casts, and hands them on to the search.
    fn survey(
        &self,
        as_given: Option<&Trial>,
        together: &mut Search,
        chance: &mut Chance,
    ) -> Vec<Vec<usize>> {
        let (task, effort) = (self.whole, &self.effort);
        if !self.options.methods.splitting || task.bodies().len() < 2 || together.is_barren() {
            return Vec::new();
        }
        let branch = Branch { parent: &task.base, scope: task.scope(0.0), amount: 1.0 };
        let attempts =
            self.on_threads(|| branch.attempts(task, &task.start(), SURVEY, Score::WORST, chance, effort));
        let sampled: Vec<Trial> = attempts.into_iter().flatten().collect();
        let kept = as_given.filter(|_| self.options.like.is_some()).map(Trial::recording);
        let casts = casts(task, &sampled.iter().map(Trial::recording).collect::<Vec<_>>(), kept);
        if self.options.like.is_none() {
            sampled.into_iter().for_each(|trial| together.offer(trial));
        }
        casts
    }

    /// Solves each cast in turn, alone, keeping it clear of those before it. Bodies that never touch do not
    /// change a bit of each other, so the whole world is then just these parts side by side.
    fn solve_apart(
        &mut self,
        casts: &mut [Vec<usize>],
        mut base: Recipe,
        plan: &Apart,
        chance: &mut Chance,
    ) -> Option<Trial> {
        let parts = casts.iter().map(|cast| self.part(cast, &base, &[])).collect::<Vec<_>>();
        let met: Vec<bool> =
            parts.iter().map(|part| part.try_world(&base, &self.effort).is_some_and(|it| it.met)).collect();
        // The first casts have the most room. That goes to those that a take should keep; else to the hard ones.
        let order = |cast: &Vec<usize>| {
            let at = parts.iter().position(|part| part.cast == *cast).unwrap_or_default();
            let is_kept =
                plan.kept.as_ref().is_some_and(|kept| cast.iter().all(|it| kept.bodies.contains(it)));
            (!is_kept, !parts[at].aims.is_empty(), met[at] != self.options.like.is_some())
        };
        casts.sort_by_cached_key(order);

        let mut placed: Vec<Placed> = Vec::new();
        for cast in casts {
            let mut part = Task { kept: plan.kept.clone(), ..self.part(cast, &base, &placed) };
            let mut origin = part.try_world(&base, &self.effort);
            if plan.further && !(plan.spares && origin.as_ref().is_some_and(|it| it.met)) {
                origin = self.elsewhere(&part, chance);
            } else if plan.kept.is_some()
                && let Some((bent, fit)) = origin.as_ref().and_then(|it| self.retraced(&part, it, chance))
            {
                (part, origin) = (bent, Some(fit));
            }
            let mut search = Search::new(part, origin, self.options.methods, chance.fork());
            self.drive(&mut search, plan.allowance, plan.polishes);
            if let Some(best) = search.best() {
                base = best.recipe.clone();
                placed.push(Placed { bodies: cast.clone(), trial: Arc::clone(best) });
            }
        }
        self.whole.try_world(&base, &self.effort)
    }

    fn part(&self, cast: &[usize], base: &Recipe, obstacles: &[Placed]) -> Task {
        let aims = self.whole.aims.iter().filter(|aim| aim.bodies().any(|body| cast.contains(&body)));
        Task {
            shot: Arc::clone(&self.whole.shot),
            aims: aims.cloned().collect(),
            base: base.clone(),
            cast: cast.to_vec(),
            obstacles: obstacles.to_vec(),
            reference: self.options.like.as_ref().map(|take| take.likeness(&self.whole.shot, cast)),
            kept: None,
        }
    }

    /// Runs rounds until the goals are met or the allowance is spent. With a take, and if it `polishes`, it
    /// then spends as much again on coming closer to it.
    fn drive(&mut self, search: &mut Search, allowance: u64, polishes: bool) {
        let first = self.effort.simulations();
        let mut last = first.saturating_add(allowance);
        let mut is_polishing = false;
        while !search.is_barren() && self.limit_reached(search).is_none() {
            let now = self.effort.simulations();
            if let Some(best) = search.best().filter(|best| best.met) {
                if !polishes || is_faithful(&search.task, best) {
                    break;
                }
                if !std::mem::replace(&mut is_polishing, true) {
                    last = now + (now - first).max(if best.is_heap { HEAP_POLISH } else { POLISH });
                }
            }
            if now >= last {
                break;
            }
            let effort = &self.effort;
            self.on_threads(|| search.round(effort));
            if let Some(best) = search.best().filter(|_| search.task.cast.is_empty()) {
                self.plateau.note(best, effort.simulations());
            }
            self.report(search);
        }
    }

    fn on_threads<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.pool {
            Some(pool) => pool.install(work),
            None => rayon::scope(|_| work()),
        }
    }

    fn limit_reached(&self, search: &Search) -> Option<Ending> {
        let (now, limit) = (self.effort.simulations(), self.options.simulation_limit);
        // The plateau is that of whole worlds, and says nothing of one cast.
        let may_stall = self.options.time_limit.is_none() && search.task.cast.is_empty();
        let limits = [
            (self.effort.is_cancelled(), Ending::Cancelled),
            (self.effort.is_stopped(), Ending::OutOfTime),
            (limit.is_some_and(|limit| now >= limit), Ending::OutOfSimulations),
            (may_stall && self.plateau.is_reached(now), Ending::Stalled),
        ];
        limits.into_iter().find_map(|(is_reached, ending)| is_reached.then_some(ending))
    }

    fn report(&mut self, search: &Search) {
        let is_done = search.is_met() && search.task.cast.is_empty();
        if is_done || self.reported.elapsed() < REPORT_INTERVAL {
            return;
        }
        // When reports are made depends on the clock, so their work must not count toward any limit.
        let best = search.best().and_then(|best| match search.task.cast.is_empty() {
            true => Some(Trial::clone(best)),
            false => self.whole.try_world(&best.recipe, &self.effort.aside()),
        });
        let best = best.filter(|best| self.shown.as_ref().is_none_or(|shown| best.beats(shown)));
        let recipe = best.as_ref().map(|best| best.recipe.clone());
        self.shown = best.or(self.shown.take());
        (self.progress)(&Progress {
            simulations: self.effort.simulations(),
            elapsed: self.started.elapsed(),
            found: self.found.min(self.options.count),
            miss: self.shown.as_ref().map_or(f64::INFINITY, |shown| shown.miss),
            best: recipe,
        });
        self.reported = Instant::now();
    }
}

/// How to solve casts apart.
struct Apart {
    /// Simulations for each cast.
    allowance: u64,
    /// Whether each starts from a random world,
    further: bool,
    /// other than those that meet their goals as they are.
    spares: bool,
    polishes: bool,
    /// Of a take that is being carried. The other bodies are first steered back onto it.
    kept: Option<Arc<Kept>>,
}

/// It is so of any world if there is no take.
fn is_faithful(task: &Task, trial: &Trial) -> bool {
    let radius = task.bodies().into_iter().map(|body| size(task.scene(), body)).fold(0.0, f64::max);
    trial.stray <= FAITHFUL_IN_RADII * radius
}
