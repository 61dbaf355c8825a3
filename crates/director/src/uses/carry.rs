//! Carrying a take onto an edited shot: leave alone all that the edit does not reach, and steer the rest back.

use std::sync::Arc;

use crate::plan::finish::Finishing;
use crate::plan::place::{Pass, Placing};
use crate::plan::subsets::islands;
use crate::problem::frozen::Frozen;
use crate::problem::random::Random;
use crate::problem::take::Take;
use crate::problem::{Problem, Trial};
use crate::search::Search;
use crate::search::allowance::Allowance;
use crate::search::scheduler::Scheduler;
use crate::tuning::schedule::*;

/// The best world that changes only what the edit reaches. `as_given` is the take's recipe in the edited shot.
///
/// The edit reaches the bodies that now move differently, and those of the goals that are now missed. If they
/// cannot meet the goals by themselves, the bodies that they touch may change too.
pub(super) fn carry(
    scheduler: &mut Scheduler,
    take: &Take,
    as_given: &Trial,
    random: &mut Random,
) -> Option<Trial> {
    let (whole, mut world) = (&scheduler.whole.clone(), as_given.simulation.clone());
    scheduler.budget.run(&mut world, whole.shot.end_time(), &as_given.recipe)?;
    let recording = world.recording();
    let missed = whole.objectives.iter().zip(&as_given.assessments).filter(|(_, it)| !it.met);
    let named: Vec<usize> = missed.flat_map(|(objective, _)| objective.bodies()).collect();
    let is_reached = |body: &usize| {
        named.contains(body) || !take.is_kept(&whole.shot, *body, &|time| recording.state(*body, time))
    };
    let (reached, unreached): (Vec<usize>, _) = whole.bodies().into_iter().partition(is_reached);

    let subsets = islands(whole, take.pairs(&whole.shot), recording, &reached);
    let kept = Some(Arc::new(Frozen::exactly(whole.scene(), recording, unreached)));
    let pass = Pass { allowance: FIRST_ALLOWANCE, further: false, spares: true, polishes: true };
    let apart = Placing::new(whole, subsets.clone(), kept).pass(scheduler, &pass, random)?;
    if apart.met {
        return Some(apart);
    }

    let far =
        subsets.into_iter().filter(|subset| !subset.iter().any(|body| reached.contains(body))).flatten();
    let kept = Some(Arc::new(Frozen::unless_knocked(whole.scene(), recording, far.collect())));
    let problem = Problem { kept, ..whole.clone() };
    let mut search = Search::new(problem, Some(apart.clone()), scheduler.options.methods, random.fork());
    match Finishing::suits(&search) {
        true => Finishing::default().run(scheduler, &mut search, 3 * FIRST_ALLOWANCE, random),
        false => scheduler.drive(&mut search, Allowance::new(3 * FIRST_ALLOWANCE, true)),
    }
    Some(search.best().map_or(apart, |best| Trial::clone(best)))
}
