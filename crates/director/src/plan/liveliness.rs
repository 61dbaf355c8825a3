//! Whether a body tumbles as much as sampled ones do.
//!
//! A body that drops dead flat is the easiest to aim and to keep clear of others, so a search favours it. One such
//! body is plausible, but a crowd of them is not.

use crate::methods::sample::Branch;
use crate::problem::budget::Budget;
use crate::problem::random::Random;
use crate::problem::{Problem, Score, Trial};
use crate::tuning::place::*;

/// Whether most throws with the same aim turn more, once they have landed.
pub(super) fn is_dull(problem: &Problem, trial: &Trial, random: &mut Random, budget: &Budget) -> bool {
    let problem = Problem { objectives: Vec::new(), obstacles: None, ..problem.clone() };
    let branch = Branch { parent: &trial.recipe, scope: problem.scope(0.0), amount: 1.0, aim: Some(0.0) };
    let others = branch.attempts(&problem, &problem.start(), COMPARED, Score::WORST, random, budget);
    let own = turning(&problem, trial);
    2 * others.iter().flatten().filter(|other| turning(&problem, other) > own).count() > COMPARED
}

/// In radians, from the first impact on.
fn turning(problem: &Problem, trial: &Trial) -> f64 {
    let recording = trial.recording();
    let landing = problem.landing(trial).unwrap_or(f64::INFINITY);
    let of_body = |&body: &usize| {
        let segments = recording.segments(body);
        let spans = segments.iter().zip(segments.iter().skip(1)).filter(|it| it.0.start() >= landing);
        spans.map(|(it, next)| it.turn().1.norm() * (next.start() - it.start())).sum::<f64>()
    };
    problem.subset.iter().map(of_body).sum()
}
