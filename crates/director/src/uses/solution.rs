//! The report on a world: what it meets, what it misses, and which limits hold it back.

use manyworlds_physics::{Draw, Parameter, Parameters, Quantity};
use manyworlds_shot::{Goal, length};
use manyworlds_worlds::{Judge, Motion, Recipe, Verdict};

use crate::methods::linear::LinearModel;
use crate::plan::cast::Unreached;
use crate::problem::budget::Budget;
use crate::problem::names;
use crate::problem::random::Redraw;
use crate::problem::take::{Stray, Take};
use crate::problem::{Problem, Trial};
use crate::tuning::report::*;
use crate::uses::fit::{Fitted, fitted};

/// A world that a search has come to.
#[derive(Clone, Debug)]
pub struct Solution {
    pub recipe: Recipe,
    /// `motion.usage()` is how much of the limits it uses.
    pub motion: Motion,
    /// Whether it meets every goal.
    pub met: bool,
    /// One for each enabled goal.
    pub goals: Vec<GoalReport>,
    /// The limits that hold it back from the goals that it misses, the tightest first.
    pub pressed: Vec<ActiveLimit>,
    /// With a take, how far each body that differs from it strays.
    pub strays: Vec<Stray>,
    /// With a take, the simulated bodies that keep its motion bit for bit.
    pub kept: Vec<usize>,
    /// With a path to follow, the values that the fit has come to.
    pub fitted: Vec<Fitted>,
}

/// How a world stands to one goal.
#[derive(Clone, Debug)]
pub struct GoalReport {
    pub label: String,
    pub verdict: Verdict,
    /// Whether any of several bodies may meet it. The verdict names the one that does, or that comes closest.
    pub has_choice: bool,
    /// The verdict in a few words.
    pub description: String,
}

/// A limit that a world has reached, and would have to pass to come closer.
#[derive(Clone, Debug)]
pub struct ActiveLimit {
    pub parameter: Parameter,
    /// Such as `die.velocity.x`, or `impact.bounce` for all impacts together.
    pub name: String,
    /// The limit in the units of the screen, such as `+0.5 m/s`.
    pub limit: String,
}

impl Solution {
    /// Judges the whole motion of a recipe. The report takes a small part of the work that the search has `spent`.
    pub(crate) fn of(
        problem: &Problem,
        recipe: Recipe,
        motion: Motion,
        (like, unreached): (Option<&Take>, &[Unreached]),
        spent: &Budget,
    ) -> Self {
        let shot = &*problem.shot;
        let standing = |(index, goal): (usize, &Goal)| {
            let judge = Judge::new(shot, goal);
            let verdict = judge.verdict_of(&motion);
            let far = unreached.iter().filter(|it| it.goal == index).map(|it| {
                let place =
                    it.place.map(|axis| axis.map_or("any".into(), |it| format!("{it:.3}"))).join(", ");
                format!(
                    "{} gets no nearer than {} to [{place}]",
                    shot.bodies[it.body].name,
                    length(it.closest.miss)
                )
            });
            let description = match Vec::from_iter(far).join("; ") {
                far if far.is_empty() => judge.describe(&verdict),
                far => format!("out of reach: {far}"),
            };
            GoalReport { label: goal.label.clone(), verdict, has_choice: goal.has_choice(), description }
        };
        let goals = Vec::from_iter(shot.goals.iter().enumerate().filter(|it| it.1.enabled).map(standing));
        let met = goals.iter().all(|goal| goal.verdict.met);
        let missed = match unreached {
            [] => Vec::from_iter((!met).then_some((problem, &recipe))),
            far => far.iter().map(|it| (&it.problem, &it.closest.recipe)).collect(),
        };
        let mut pressed =
            Vec::from_iter(missed.into_iter().flat_map(|it| pressed(it.0, it.1, spent)).flatten());
        let mut named = std::collections::BTreeSet::new();
        pressed.retain(|it| named.insert(it.name.clone()));
        let strays = like.map_or_else(Vec::new, |take| take.strays(shot, &motion));
        let kept = like.map_or_else(Vec::new, |take| take.kept(shot, &motion));
        let fitted = fitted(shot, &recipe, &motion);
        Self { fitted, recipe, motion, met, goals, pressed, strays, kept }
    }
}

/// The limits beyond which the miss would fall.
fn pressed(problem: &Problem, recipe: &Recipe, spent: &Budget) -> Option<Vec<ActiveLimit>> {
    let (scene, budget) = (problem.scene(), &spent.for_report());
    let trial = problem.try_world(recipe, budget)?;
    let missed = problem.objectives.iter().zip(&trial.assessments).filter(|(_, it)| !it.met);
    let subjects: Vec<_> = missed
        .flat_map(|(objective, _)| objective.bodies().map(|body| (body, objective.window[1])))
        .collect();
    let draws = problem.draws(&trial, Some(&subjects));

    let mut pressed: Vec<ActiveLimit> = Vec::new();
    // A tangle's derivatives are costly, and say nothing of a step as large as a wider limit.
    let sloping = if problem.is_tangled_at(&trial, &subjects) {
        None
    } else {
        by_slope(problem, &trial, &draws, budget)
    };
    let samples = (trial.affords(spent.effort() as usize / 8) as u64).min(MOST_SAMPLED);
    let trending = by_trend(problem, recipe, &draws, samples, budget);
    for draw in trending.into_iter().chain(sloping.unwrap_or_default()) {
        let (name, sign) = match draw.parameter.quantity {
            Quantity::ImpactTilt => ("impact.normal".into(), ""),
            Quantity::ImpactBounce => ("impact.bounce".into(), ""),
            _ => (
                names::of(scene, trial.recording(), &draw),
                if recipe.share(&draw) > 0.0 { "+" } else { "-" },
            ),
        };
        if pressed.iter().all(|it| it.name != name) {
            let limit = format!("{sign}{}", names::limit(scene, draw.parameter));
            pressed.push(ActiveLimit { parameter: draw.parameter, name, limit });
        }
    }
    Some(pressed)
}

/// The starts, forces and materials with which the miss falls over many sampled worlds, the clearest first.
/// A harder throw goes further on the whole, though the derivative of any one tumble may say the opposite.
fn by_trend(problem: &Problem, recipe: &Recipe, draws: &[Draw], samples: u64, budget: &Budget) -> Vec<Draw> {
    let scope = problem.scope(0.0);
    let world = |seed| Redraw { parent: recipe, scope: &scope, amount: 1.0, aim: None, seed };
    let miss = |seed| Some((seed, problem.try_world(&world(seed), budget)?.miss));
    let misses: Vec<(u64, f64)> =
        (0..samples).take_while(|_| !budget.is_stopped()).filter_map(miss).collect();
    let mean = misses.iter().map(|it| it.1).sum::<f64>() / misses.len() as f64;
    // An even share has a variance of a third.
    let standard_error = (misses.iter().map(|it| (it.1 - mean).powi(2)).sum::<f64>() / 3.0).sqrt();

    let candidates = draws.iter().filter(|draw| problem.scene().varied().contains(draw));
    let trend = |draw: &Draw| {
        let share = recipe.share(draw);
        let fall: f64 = misses.iter().map(|&(seed, miss)| (mean - miss) * world(seed).share(draw)).sum();
        let clarity = fall * share.signum() / standard_error;
        (share.abs() >= WELL_ALONG && clarity >= SIGNIFICANCE).then_some((*draw, clarity))
    };
    greatest_first(candidates.filter_map(trend).collect())
}

/// The entries that lie at a limit, and whose derivative points beyond it, the steepest first.
fn by_slope(problem: &Problem, trial: &Trial, draws: &[Draw], budget: &Budget) -> Option<Vec<Draw>> {
    let near = draws.iter().copied().filter(|draw| trial.recipe.share(draw).abs() >= NEAR_LIMIT);
    let model = LinearModel::over(problem, trial, near.take(MOST_TESTED).collect(), Some(&[]), budget)?;
    let slopes = model.slopes.tr_mul(&model.excess);
    let falls = model.draws.iter().zip(model.shares.iter().zip(&slopes));
    let falls = falls.map(|(draw, (share, slope))| (*draw, -share * slope));
    Some(greatest_first(falls.filter(|it| it.1 > 0.0).collect()))
}

fn greatest_first(mut entries: Vec<(Draw, f64)>) -> Vec<Draw> {
    entries.sort_by(|a, b| b.1.total_cmp(&a.1));
    entries.into_iter().map(|it| it.0).collect()
}
