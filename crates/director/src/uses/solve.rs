//! Solving a shot: what is asked, and what comes back.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use manyworlds_shot::Shot;
use manyworlds_worlds::{Motion, Recipe, Worlds};

use super::fit;
use super::solution::Solution;
use super::turns::solve_once;
use crate::Error;
use crate::plan::cast::{Cast, Unreached, cast};
use crate::plan::scatter::scattered;
use crate::problem::budget::Budget;
use crate::problem::objective::Objective;
use crate::problem::poses::PoseSamples;
use crate::problem::random::Random;
use crate::problem::residual::size;
use crate::problem::{Problem, Trial};
use crate::search::options::{Ending, SolveOptions, SolveProgress};
use crate::search::scheduler::Scheduler;
use crate::tuning::scatter::BREAKS;
use crate::tuning::schedule::*;

#[derive(Clone, Debug)]
pub struct SolveOutcome {
    /// At least one. Either all meet the goals, or the only one is the closest world that was found.
    pub solutions: Vec<Solution>,
    pub ending: Ending,
    /// Every run counts as one: a whole world, a branch, or a pass of derivatives.
    pub simulations: u64,
    /// How many of those were passes of derivatives.
    pub passes: u64,
    pub elapsed: Duration,
}

/// Searches and steers until the shot's enabled goals are met. `progress` is called on this thread, up to 20
/// times a second. Once `cancel` is set it returns the best so far within a moment.
pub fn solve(
    shot: &Arc<Shot>,
    options: &SolveOptions,
    cancel: &AtomicBool,
    progress: &mut dyn FnMut(&SolveProgress),
) -> Result<SolveOutcome, Error> {
    if options.like.is_none() && !shot.goals.iter().any(|goal| goal.enabled) {
        return Err(Error::NoGoals);
    }
    solve_by(shot, options, cancel, progress, gather)
}

/// Solutions that look different, the closest world in case there are none, and why there are no more.
pub(super) type Gathered = (Vec<Recipe>, Option<Arc<Trial>>, Ending);

/// Sets the problem up, has it searched, and reports on what is found.
pub(super) fn solve_by(
    shot: &Arc<Shot>,
    options: &SolveOptions,
    cancel: &AtomicBool,
    progress: &mut dyn FnMut(&SolveProgress),
    gather: impl FnMut(&Problem, &SolveOptions, &mut Scheduler) -> Gathered,
) -> Result<SolveOutcome, Error> {
    let base = options.like.as_ref().map_or_else(Recipe::as_written, |take| take.recipe_for(shot));
    let mut problem = Problem::new(Arc::clone(shot), Objective::of_goals(shot, &shot.goals), base);
    problem.reference = options.like.as_ref().map(|take| take.pose_samples(shot, &problem.bodies()));
    problem.relabels = true;
    problem.lock_for_search(&options.locks, options.like.as_ref(), &Budget::until(None, cancel))?;
    let mut scheduler = Scheduler::new(problem, options, cancel, progress)?;

    let Attempt { problem, unreached, gathered: (found, closest, ending), .. } =
        best_attempt(&mut scheduler, gather);
    let worlds = match closest.filter(|closest| closest.holds) {
        _ if !found.is_empty() => most_unlike(shot, found, options.count)?,
        // A miss needs no fresh run to bear it out.
        Some(closest) => {
            let Trial { recipe, simulation, .. } = Arc::unwrap_or_clone(closest);
            vec![(Motion::continued(shot, simulation, &recipe)?, recipe)]
        }
        None if ending == Ending::Cancelled => return Err(Error::Interrupted),
        None => vec![(Motion::simulate(shot, &problem.base)?, problem.base.clone())],
    };
    let ending = if scheduler.found >= options.count.max(1) { Ending::Solved } else { ending };
    let solution = |(motion, recipe)| {
        Solution::of(&problem, recipe, motion, (options.like.as_ref(), &unreached), &scheduler.budget)
    };
    let mut solutions = Vec::from_iter(worlds.into_iter().map(solution));
    if options.like.is_none() {
        solutions.sort_by(|a, b| a.motion.usage().typical.total_cmp(&b.motion.usage().typical));
    }
    let (simulations, passes) = (scheduler.budget.simulations(), scheduler.budget.passes());
    Ok(SolveOutcome { solutions, ending, simulations, passes, elapsed: scheduler.started.elapsed() })
}

/// One casting of the formations, and the search that follows it.
struct Attempt {
    problem: Problem,
    unreached: Vec<Unreached>,
    gathered: Gathered,
    /// Whether it chose a break, and so could have chosen another.
    has_choice: bool,
}

impl Attempt {
    fn new(
        given: &Problem,
        scheduler: &mut Scheduler,
        random: &mut Random,
        gather: &mut impl FnMut(&Problem, &SolveOptions, &mut Scheduler) -> Gathered,
    ) -> Self {
        let (budget, options) = (&scheduler.budget, scheduler.options);
        let keeps_break = options.like.is_some();
        let later = scheduler.at_length(|| scattered(given, keeps_break, random, budget));
        let has_choice = later.is_some() && !keeps_break;
        let mut problem = later.unwrap_or_else(|| given.clone());
        let Cast { keys, unreached } = scheduler.at_length(|| cast(&problem, random, budget));
        problem.aim_at(Objective::of_goals(&given.shot, &[&given.shot.goals[..], &keys].concat()));
        scheduler.whole = problem.clone();
        let gathered = match unreached.is_empty() {
            true => gather(&problem, options, scheduler),
            false => (Vec::new(), None, Ending::OutOfReach),
        };
        Self { problem, unreached, gathered, has_choice }
    }

    fn wants_another_break(&self) -> bool {
        let (found, _, ending) = &self.gathered;
        self.has_choice && found.is_empty() && matches!(ending, Ending::OutOfReach | Ending::Stalled)
    }

    /// The lower, the better.
    fn rank(&self) -> (bool, usize) {
        let (found, closest, _) = &self.gathered;
        (found.is_empty(), closest.as_ref().map_or(usize::MAX, |it| it.faults()))
    }
}

/// There is only one attempt unless pieces cannot be placed, which may be the fault of the break that was chosen.
fn best_attempt(
    scheduler: &mut Scheduler,
    mut gather: impl FnMut(&Problem, &SolveOptions, &mut Scheduler) -> Gathered,
) -> Attempt {
    let (given, mut random) = (scheduler.whole.clone(), Random::new(!scheduler.options.seed));
    let mut best = Attempt::new(&given, scheduler, &mut random, &mut gather);
    let mut goes_on = best.wants_another_break();
    for _ in 1..BREAKS {
        if !goes_on || scheduler.stop().is_some() {
            break;
        }
        let next = Attempt::new(&given, scheduler, &mut random, &mut gather);
        goes_on = next.wants_another_break();
        if next.rank() < best.rank() {
            best = next;
        } else if let Some(ending) = scheduler.stop() {
            best.gathered.2 = ending;
        }
    }
    best
}

fn gather(problem: &Problem, options: &SolveOptions, scheduler: &mut Scheduler) -> Gathered {
    let wanted = if options.count > 1 { options.count.saturating_mul(CANDIDATES) } else { 1 };
    let mut random = Random::new(options.seed);
    let mut found: Vec<(Recipe, PoseSamples)> = Vec::new();
    let (mut closest, mut repeats) = (None, 0);
    let ending = loop {
        let (best, ending) = solve_once(scheduler, !found.is_empty(), random.fork());
        let best = best.map(|best| fit::finish(scheduler, best));
        match best {
            Some(best) if best.met && found.iter().any(|(_, look)| looks_like(problem, &best, look)) => {
                repeats += 1
            }
            Some(best) if best.met => {
                found.push((best.recipe.clone(), look_of(problem, &best)));
                (scheduler.found, repeats) = (found.len(), 0);
            }
            best => closest = best,
        }
        match ending {
            _ if found.len() == wanted => break Ending::Solved,
            Ending::Solved if repeats == MOST_REPEATS => break Ending::NoOthers,
            Ending::Solved => {}
            ending => break ending,
        }
    };
    (found.into_iter().map(|(recipe, _)| recipe).collect(), closest, ending)
}

pub(super) fn look_of(problem: &Problem, trial: &Trial) -> PoseSamples {
    let probes = PoseSamples::probes(&problem.bodies(), [0.0, problem.horizon()], 24).collect::<Vec<_>>();
    PoseSamples::of(probes, |body, time| Some(trial.recording().state(body, time)))
}

pub(super) fn looks_like(problem: &Problem, trial: &Trial, look: &PoseSamples) -> bool {
    let (scene, bodies) = (problem.scene(), problem.bodies());
    let radius = bodies.iter().map(|&body| size(scene, body)).fold(f64::INFINITY, f64::min);
    // One body that differs is enough, however many others lie still.
    look.distance(scene, trial.recording()) * (bodies.len() as f64).sqrt() <= SAME_IN_RADII * radius
}

/// Each is simulated afresh, since nothing of the search is trusted for a world that is to be called met.
fn most_unlike(
    shot: &Arc<Shot>,
    mut recipes: Vec<Recipe>,
    count: usize,
) -> Result<Vec<(Motion, Recipe)>, Error> {
    if recipes.len() > count.max(1) {
        let worlds = Worlds::takes(Arc::clone(shot), recipes)?;
        let chosen = worlds.diverse(&worlds.all(), count, &[]);
        recipes = chosen.into_iter().map(|id| worlds.recipe(id)).collect::<Result<_, _>>()?;
    }
    recipes.into_iter().map(|recipe| Ok((Motion::simulate(shot, &recipe)?, recipe))).collect()
}
