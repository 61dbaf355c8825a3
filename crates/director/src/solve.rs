//! Solving a shot: what is asked, and what comes back.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use manyworlds_shot::Shot;
use manyworlds_worlds::{Motion, Recipe, Worlds};

use crate::aim::Aim;
use crate::chance::Chance;
use crate::likeness::Likeness;
use crate::measure::size;
use crate::run::Run;
use crate::task::{Task, Trial};
use crate::{Error, Methods, Solution, Take};

/// For several solutions, this many times as many are found, and the most unlike are kept.
const CANDIDATES: usize = 2;
/// Two solutions look the same if they stay within this many radii of each other, in the root mean square.
const SAME_IN_RADII: f64 = 0.5;
/// After this many solutions in a row that look like earlier ones, there are taken to be no others.
const MOST_REPEATS: usize = 12;

/// What to search for, and for how long. The default finds one solution with seed 0, on every core.
#[derive(Clone, Debug)]
pub struct Options {
    pub seed: u64,
    /// The result is a function of the seed unless this, or cancelling, stops the search first. Without it, the
    /// search gives up once the miss has stopped falling.
    pub time_limit: Option<Duration>,
    /// Unlike the time limit, this stops the search at the same world on every machine.
    pub simulation_limit: Option<u64>,
    /// 0 is one for each core.
    pub threads: usize,
    /// How many solutions that look different.
    pub count: usize,
    /// A world to start from, and to stay close to.
    pub like: Option<Take>,
    /// All of them, unless they are being measured.
    pub methods: Methods,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            seed: 0,
            time_limit: None,
            simulation_limit: Some(500_000),
            threads: 0,
            count: 1,
            like: None,
            methods: Methods::ALL,
        }
    }
}

/// How a search stands.
#[derive(Clone, Debug)]
pub struct Progress {
    pub simulations: u64,
    pub elapsed: Duration,
    /// How many solutions it has.
    pub found: usize,
    /// How far the best world so far is from meeting the goals, in metres.
    pub miss: f64,
    /// The best world, when it has changed since the last report.
    pub best: Option<Recipe>,
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It found as many solutions as were asked for.
    Solved,
    /// Further solutions all look like those that it has.
    NoOthers,
    /// Nothing that may vary has any effect.
    NothingVaries,
    /// The miss has stopped falling.
    Stalled,
    OutOfTime,
    OutOfSimulations,
    Cancelled,
}

#[derive(Clone, Debug)]
pub struct Outcome {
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
    options: &Options,
    cancel: &AtomicBool,
    progress: &mut dyn FnMut(&Progress),
) -> Result<Outcome, Error> {
    let aims = Aim::of_goals(shot, &shot.goals);
    if aims.is_empty() && options.like.is_none() {
        return Err(Error::NoGoals);
    }
    let base = options.like.as_ref().map_or_else(Recipe::as_written, |take| take.recipe_for(shot));
    let mut task = Task::new(Arc::clone(shot), aims, base);
    task.reference = options.like.as_ref().map(|take| take.likeness(shot, &task.bodies()));
    let mut run = Run::new(&task, options, cancel, progress)?;

    let (found, closest, ending) = gather(&task, options, &mut run);
    let worlds = match closest {
        _ if !found.is_empty() => most_unlike(shot, found, options.count)?,
        // A miss needs no fresh run to bear it out.
        Some(closest) => {
            let Trial { recipe, simulation, .. } = Arc::unwrap_or_clone(closest);
            vec![(Motion::continued(shot, simulation, &recipe)?, recipe)]
        }
        None if ending == Ending::Cancelled => return Err(Error::Interrupted),
        None => vec![(Motion::simulate(shot, &task.base)?, task.base.clone())],
    };
    let ending = if run.found >= options.count.max(1) { Ending::Solved } else { ending };
    let solution = |(motion, recipe)| Solution::of(&task, recipe, motion, options.like.as_ref(), &run.effort);
    let mut solutions = Vec::from_iter(worlds.into_iter().map(solution));
    if options.like.is_none() {
        solutions.sort_by(|a, b| a.motion.usage().typical.total_cmp(&b.motion.usage().typical));
    }
    let (simulations, passes) = (run.effort.simulations(), run.effort.passes());
    Ok(Outcome { solutions, ending, simulations, passes, elapsed: run.started.elapsed() })
}

/// Solutions that look different, the closest world in case there are none, and why there are no more.
fn gather(task: &Task, options: &Options, run: &mut Run) -> (Vec<Recipe>, Option<Arc<Trial>>, Ending) {
    let wanted = if options.count > 1 { options.count.saturating_mul(CANDIDATES) } else { 1 };
    let mut chance = Chance::new(options.seed);
    let mut found: Vec<(Recipe, Likeness)> = Vec::new();
    let (mut closest, mut repeats) = (None, 0);
    let ending = loop {
        let (best, ending) = run.solve_once(!found.is_empty(), chance.fork());
        let best = best.map(|best| run.closer(best, &mut chance));
        match best {
            Some(best) if best.met && found.iter().any(|(_, look)| looks_like(task, &best, look)) => {
                repeats += 1
            }
            Some(best) if best.met => {
                let probes = Likeness::probes(&task.bodies(), [0.0, task.horizon()], 24).collect::<Vec<_>>();
                let look = Likeness::of(probes, |body, time| Some(best.recording().state(body, time)));
                found.push((best.recipe.clone(), look));
                (run.found, repeats) = (found.len(), 0);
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

fn looks_like(task: &Task, trial: &Trial, look: &Likeness) -> bool {
    let (scene, bodies) = (task.scene(), task.bodies());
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
