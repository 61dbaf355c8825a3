//! Solving a shot: what is asked, and what comes back.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use manyworlds_shot::Shot;
use manyworlds_worlds::{Motion, Recipe, Worlds};

use super::carry::carry;
use super::fit;
use super::solution::Solution;
use crate::Error;
use crate::problem::budget::Budget;
use crate::problem::objective::Objective;
use crate::problem::poses::PoseSamples;
use crate::problem::random::Random;
use crate::problem::residual::size;
use crate::problem::{Problem, Score, Trial};
use crate::search::Search;
use crate::search::options::{Ending, SolveOptions, SolveProgress};
use crate::search::scheduler::{Apart, Scheduler};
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
    let objectives = Objective::of_goals(shot, &shot.goals);
    if objectives.is_empty() && options.like.is_none() {
        return Err(Error::NoGoals);
    }
    let base = options.like.as_ref().map_or_else(Recipe::as_written, |take| take.recipe_for(shot));
    let mut problem = Problem::new(Arc::clone(shot), objectives, base);
    problem.reference = options.like.as_ref().map(|take| take.pose_samples(shot, &problem.bodies()));
    problem.lock_for_search(&options.locks, options.like.as_ref(), &Budget::until(None, cancel))?;
    let mut scheduler = Scheduler::new(&problem, options, cancel, progress)?;

    let (found, closest, ending) = gather(&problem, options, &mut scheduler);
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
    let solution =
        |(motion, recipe)| Solution::of(&problem, recipe, motion, options.like.as_ref(), &scheduler.budget);
    let mut solutions = Vec::from_iter(worlds.into_iter().map(solution));
    if options.like.is_none() {
        solutions.sort_by(|a, b| a.motion.usage().typical.total_cmp(&b.motion.usage().typical));
    }
    let (simulations, passes) = (scheduler.budget.simulations(), scheduler.budget.passes());
    Ok(SolveOutcome { solutions, ending, simulations, passes, elapsed: scheduler.started.elapsed() })
}

/// Solutions that look different, the closest world in case there are none, and why there are no more.
fn gather(
    problem: &Problem,
    options: &SolveOptions,
    scheduler: &mut Scheduler,
) -> (Vec<Recipe>, Option<Arc<Trial>>, Ending) {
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
                let probes =
                    PoseSamples::probes(&problem.bodies(), [0.0, problem.horizon()], 24).collect::<Vec<_>>();
                let look = PoseSamples::of(probes, |body, time| Some(best.recording().state(body, time)));
                found.push((best.recipe.clone(), look));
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

/// The best world that one search finds, judged with all its bodies, and why it ended. A `further` one
/// starts from a random world, so that it comes to another solution.
///
/// Where bodies can be solved apart, that takes turns with a search over all of them together, since only
/// the second can find a solution in which they touch.
fn solve_once(scheduler: &mut Scheduler, further: bool, mut random: Random) -> (Option<Arc<Trial>>, Ending) {
    scheduler.plateau.restart(scheduler.budget.simulations());
    // Without one whole world there would be nothing to show, so the first may outlast the time limit.
    let as_given = match further {
        true => scheduler.whole.try_world(&scheduler.whole.base, &scheduler.budget),
        false => scheduler.budget.untimed(|budget| scheduler.whole.try_world(&scheduler.whole.base, budget)),
    };
    let carried = match (&scheduler.options.like, &as_given) {
        (Some(take), Some(given)) if !further => carry(scheduler, take, given, &mut random).map(Arc::new),
        _ => None,
    };
    if carried.as_ref().is_some_and(|it| it.met) {
        return (carried, Ending::Solved);
    }
    // Bodies that meet their goals in a take stay as they are, unless nothing else is left to differ.
    let spares = scheduler.options.like.is_some() && as_given.as_ref().is_none_or(|it| !it.met);
    let origin = if further { scheduler.elsewhere(scheduler.whole, &mut random) } else { as_given.clone() };
    let fitted = origin.as_ref().and_then(|origin| fit::start(scheduler, origin, &mut random));
    let origin = fitted.clone().or(origin);
    let mut together = Search::new(scheduler.whole.clone(), origin, scheduler.options.methods, random.fork());
    let is_done =
        together.best().is_some_and(|best| best.met && (further || scheduler.whole.is_faithful(best)));
    let mut subsets =
        if is_done { Vec::new() } else { scheduler.survey(as_given.as_ref(), &mut together, &mut random) };

    let mut allowance = if subsets.len() > 1 { FIRST_ALLOWANCE } else { u64::MAX };
    let mut apart = carried.or(fitted.map(Arc::new));
    loop {
        if subsets.len() > 1 {
            let so_far = apart.as_ref().filter(|_| scheduler.options.like.is_none()).map(|it| &it.recipe);
            let base = so_far.unwrap_or(&scheduler.whole.base).clone();
            let plan = Apart {
                allowance,
                further: further && apart.is_none(),
                spares,
                polishes: !further,
                kept: None,
            };
            if let Some(trial) = scheduler.solve_apart(&mut subsets, base, &plan, &mut random) {
                scheduler.plateau.note(&trial, scheduler.budget.simulations());
                together.offer(trial.clone());
                apart = apart.filter(|best| !trial.beats(best)).or_else(|| Some(Arc::new(trial)));
            }
            if apart.as_ref().is_some_and(|it| it.met) {
                return (apart, Ending::Solved);
            }
        }
        scheduler.drive(&mut together, allowance, !further);
        let ending =
            if together.is_met() { Some(Ending::Solved) } else { scheduler.limit_reached(&together) };
        if let Some(ending) = ending.or(together.is_barren().then_some(Ending::NothingVaries)) {
            // A world that changes fewer bodies is worth a slightly greater miss.
            let is_near = |it: &Arc<Trial>| {
                let eased = Score { distance: 0.9 * it.score.distance, ..it.score };
                it.holds && together.best().is_none_or(|best| !best.met && eased <= best.score)
            };
            return (apart.filter(is_near).or_else(|| together.best().cloned()), ending);
        }
        allowance = allowance.saturating_mul(3);
    }
}

fn looks_like(problem: &Problem, trial: &Trial, look: &PoseSamples) -> bool {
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
