//! The report on a world: what it meets, what it misses, and which limits hold it back.

use manyworlds_physics::{Draw, Parameter, Parameters, Quantity};
use manyworlds_shot::Goal;
use manyworlds_worlds::{Judge, Motion, Recipe, Verdict};

use crate::effort::Effort;
use crate::model::Model;
use crate::task::Task;
use crate::{Error, Stray, Take, names};

/// A share from here up is close enough to its limit to be held back by it.
const NEAR_LIMIT: f64 = 0.9;
/// The most entries to test, the earliest first. It bounds the cost of the report for a heap.
const MOST_TESTED: usize = 96;

/// A world, as a fresh simulation of its recipe shows it.
#[derive(Clone, Debug)]
pub struct Solution {
    pub recipe: Recipe,
    /// `motion.usage()` is how much of the limits it uses.
    pub motion: Motion,
    /// Whether it meets every goal.
    pub met: bool,
    /// One for each enabled goal.
    pub goals: Vec<Standing>,
    /// The limits that hold it back from the goals that it misses, the tightest first.
    pub pressed: Vec<Pressed>,
    /// With a take, how far each body that differs from it strays.
    pub strays: Vec<Stray>,
}

/// How a world stands to one goal.
#[derive(Clone, Debug)]
pub struct Standing {
    pub label: String,
    pub verdict: Verdict,
    /// The verdict in a few words.
    pub description: String,
}

/// A limit that a world has reached, and would have to pass to come closer.
#[derive(Clone, Debug)]
pub struct Pressed {
    pub parameter: Parameter,
    /// Such as `die.velocity.x`, or `impact.bounce` for all impacts together.
    pub name: String,
    /// The limit in the units of the screen, such as `+0.5 m/s`.
    pub limit: String,
}

impl Solution {
    /// Nothing of the search is trusted here: the recipe is simulated again, with all bodies, and judged.
    pub(crate) fn of(task: &Task, recipe: Recipe, like: Option<&Take>) -> Result<Self, Error> {
        let shot = &*task.shot;
        let motion = Motion::simulate(shot, &recipe)?;
        let standing = |goal: &Goal| {
            let judge = Judge::new(shot, goal);
            let verdict = judge.verdict_of(&motion);
            Standing { label: goal.label.clone(), description: judge.describe(&verdict), verdict }
        };
        let goals: Vec<Standing> = shot.goals.iter().filter(|goal| goal.enabled).map(standing).collect();
        let met = goals.iter().all(|goal| goal.verdict.met);
        let pressed = if met { Vec::new() } else { pressed(task, &recipe).unwrap_or_default() };
        let strays = like.map_or_else(Vec::new, |take| take.strays(shot, &motion));
        Ok(Self { recipe, motion, met, goals, pressed, strays })
    }
}

/// The entries that lie at a limit, and beyond which the miss would fall.
fn pressed(task: &Task, recipe: &Recipe) -> Option<Vec<Pressed>> {
    let (scene, effort) = (task.scene(), Effort::default());
    let trial = task.try_world(recipe, &effort)?;
    let missed = task.aims.iter().zip(&trial.assessments).filter(|(_, it)| !it.met);
    let subjects: Vec<_> =
        missed.flat_map(|(aim, _)| aim.bodies().map(|body| (body, aim.window[1]))).collect();
    let draws = task.draws(&trial, Some(&subjects)).into_iter();
    let draws = draws.filter(|draw| recipe.share(draw).abs() >= NEAR_LIMIT).take(MOST_TESTED).collect();
    let model = Model::over(task, &trial, draws, Some(&[]), &effort)?;

    let slopes = model.slopes.tr_mul(&model.excess);
    let entries = model.draws.iter().zip(model.shares.iter().zip(&slopes));
    // After many impacts the sign of a derivative says little. An entry that the search has left exactly on
    // its limit was pushed there, whatever the sign.
    let entries = entries
        .filter(|(_, (share, slope))| *share * *slope < 0.0 || share.abs() == 1.0 && slope.abs() > 0.0);
    let mut entries: Vec<(&Draw, f64, f64)> =
        entries.map(|(draw, (share, slope))| (draw, *share, slope.abs())).collect();
    entries.sort_by(|a, b| b.2.total_cmp(&a.2));

    let mut pressed: Vec<Pressed> = Vec::new();
    for (draw, share, _) in entries {
        let (name, sign) = match draw.parameter.quantity {
            Quantity::ImpactTilt => ("impact.normal".into(), ""),
            Quantity::ImpactBounce => ("impact.bounce".into(), ""),
            _ => (names::of(scene, trial.recording(), draw), if share > 0.0 { "+" } else { "-" }),
        };
        if pressed.iter().all(|it| it.name != name) {
            let limit = format!("{sign}{}", names::limit(scene, draw.parameter));
            pressed.push(Pressed { parameter: draw.parameter, name, limit });
        }
    }
    Some(pressed)
}
