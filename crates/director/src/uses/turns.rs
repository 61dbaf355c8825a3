//! One search for one solution, in which placing, mending and a search over whole worlds take turns.

use std::sync::Arc;

use super::carry::carry;
use super::fit;
use crate::methods::sample::{Branch, elsewhere};
use crate::plan::finish::Finishing;
use crate::plan::mend::Mending;
use crate::plan::place::{Pass, Placing};
use crate::plan::scatter::unavoidable_subsets;
use crate::plan::subsets::{members, subsets};
use crate::problem::random::Random;
use crate::problem::{Problem, Score, Trial};
use crate::search::Search;
use crate::search::allowance::Allowance;
use crate::search::options::Ending;
use crate::search::scheduler::Scheduler;
use crate::tuning::schedule::*;

/// The best world that one search finds, judged with all its bodies, and why it ended. A `further` one
/// starts from a random world, so that it comes to another solution.
pub(super) fn solve_once(
    scheduler: &mut Scheduler,
    further: bool,
    mut random: Random,
) -> (Option<Arc<Trial>>, Ending) {
    scheduler.plateau.restart(scheduler.budget.effort());
    let (whole, options) = (scheduler.whole.clone(), scheduler.options);
    // Relabelling would often turn the shot as written into a solution, which would be the same for every seed.
    let given = Problem { relabels: false, ..whole.clone() };
    // Without one whole world there would be nothing to show, so the first may outlast the time limit.
    let as_given = match further {
        true => given.try_world(&whole.base, &scheduler.budget),
        false => scheduler.budget.untimed(|budget| given.try_world(&whole.base, budget)),
    };
    as_given.iter().filter(|it| !it.met).for_each(|it| scheduler.note(it));
    // Bodies that meet their goals in a take stay as they are, unless nothing else is left to differ.
    let spares = options.like.is_some() && as_given.as_ref().is_none_or(|it| !it.met);
    let has_formation = !members(&whole).is_empty();
    let carried = match (&options.like, &as_given) {
        (Some(take), Some(given)) if !further && !has_formation => {
            carry(scheduler, take, given, &mut random).map(Arc::new)
        }
        _ => None,
    };
    if carried.as_ref().is_some_and(|it| it.met) {
        return (carried, Ending::Solved);
    }
    let origin = if further { elsewhere(&whole, &mut random, &scheduler.budget) } else { as_given.clone() };
    let fitted = origin.as_ref().and_then(|origin| fit::start(scheduler, origin, &mut random));
    let mut together = Search::new(whole.clone(), fitted.clone().or(origin), options.methods, random.fork());
    let is_done =
        together.best().is_some_and(|best| best.met && (further || has_formation || whole.is_faithful(best)));
    if is_done {
        return (together.best().cloned(), Ending::Solved);
    }
    let subsets = survey(scheduler, as_given.as_ref(), &mut together, &mut random);
    if subsets.len() <= 1 && Finishing::suits(&together) {
        carried.into_iter().for_each(|it| together.offer(Arc::unwrap_or_clone(it)));
        Finishing::default().run(scheduler, &mut together, u64::MAX, &mut random);
        let ending = if together.is_met() { Some(Ending::Solved) } else { scheduler.limit_reached() };
        return (together.best().cloned(), ending.unwrap_or(Ending::NothingVaries));
    }
    let placing = (subsets.len() > 1).then(|| Placing::new(&whole, subsets, None));
    let pass = Pass { allowance: FIRST_ALLOWANCE, further, spares, polishes: !further };
    Turns {
        together,
        placing,
        mending: None,
        mended_from: None,
        planned: carried.or(fitted.map(Arc::new)),
        pass,
        random,
    }
    .take(scheduler)
}

/// Samples a few worlds to find the subsets, and hands them on to the search.
fn survey(
    scheduler: &Scheduler,
    as_given: Option<&Trial>,
    together: &mut Search,
    random: &mut Random,
) -> Vec<Vec<usize>> {
    let (problem, budget, options) = (&scheduler.whole, &scheduler.budget, scheduler.options);
    if !options.methods.splitting || problem.bodies().len() < 2 || together.is_barren() {
        return Vec::new();
    }
    // With a take, the samples would serve for nothing else.
    if options.like.is_some() && Finishing::suits(together) {
        return Vec::new();
    }
    if let Some(from) = &problem.from {
        return unavoidable_subsets(problem, from, budget);
    }
    let count = as_given.map_or(SURVEY, |it| it.affords(2 * SURVEY).min(SURVEY));
    let branch = Branch { parent: &problem.base, scope: problem.scope(0.0), amount: 1.0, aim: None };
    let (mut sampled, first) = (Vec::<Trial>::new(), budget.effort());
    while budget.effort() - first < TANGLE_SURVEY && !budget.is_over() && !sampled.iter().any(|it| it.met) {
        if sampled.len() >= SURVEY && !problem.is_tangled(&sampled[0]) {
            break;
        }
        let draw = || branch.attempts(problem, &problem.start(), count, Score::WORST, random, budget);
        sampled.extend(scheduler.on_threads(draw).into_iter().flatten());
    }
    let subsets = subsets(
        problem,
        &sampled[..sampled.len().min(SURVEY)],
        as_given.filter(|_| options.like.is_some()).map(Trial::recording),
    );
    if options.like.is_none() {
        sampled.into_iter().for_each(|trial| together.offer(trial));
    }
    subsets
}

struct Turns {
    /// Only this can find a solution in which bodies that could be kept apart touch.
    together: Search,
    placing: Option<Placing>,
    mending: Option<Mending>,
    /// The score of the best of `together`, when mending last began.
    mended_from: Option<Score>,
    /// The best world that does not come from `together`.
    planned: Option<Arc<Trial>>,
    pass: Pass,
    random: Random,
}

impl Turns {
    fn take(mut self, scheduler: &mut Scheduler) -> (Option<Arc<Trial>>, Ending) {
        loop {
            let is_gaining = self.place(scheduler);
            if !is_gaining && !self.is_met() {
                self.mend(scheduler);
            }
            if self.planned.as_ref().is_some_and(|it| it.met) {
                return (self.planned, Ending::Solved);
            }
            if !is_gaining {
                let allowance = match (&self.mending, &self.placing) {
                    (Some(_), _) => self.allowance(scheduler) / TANGLE_SHARES[1],
                    (None, Some(_)) => self.allowance(scheduler),
                    (None, None) => u64::MAX,
                };
                scheduler.drive(&mut self.together, Allowance::new(allowance, self.pass.polishes));
                self.pass.allowance = self.pass.allowance.saturating_mul(GROWTH);
            }
            let ending =
                if self.together.is_met() { Some(Ending::Solved) } else { scheduler.limit_reached() };
            if let Some(ending) = ending.or(self.together.is_barren().then_some(Ending::NothingVaries)) {
                // A world that changes fewer bodies is worth a slightly greater miss.
                let is_near = |it: &Arc<Trial>| {
                    let eased = Score { distance: 0.9 * it.score.distance, ..it.score };
                    it.holds
                        && self.together.best().is_none_or(|best| {
                            !best.met && (it.faults() < best.faults() || eased <= best.score)
                        })
                };
                return (self.planned.filter(is_near).or_else(|| self.together.best().cloned()), ending);
            }
        }
    }

    /// Of a turn on whole worlds. The more bodies are being placed, the dearer those are, and the less likely to help.
    fn allowance(&self, scheduler: &Scheduler) -> u64 {
        let goals = self.placing.as_ref().map_or(0, |_| scheduler.whole.objectives.len()) as u64;
        self.pass.allowance / (goals * goals / (FEW_GOALS * FEW_GOALS) as u64).max(1)
    }

    fn is_met(&self) -> bool {
        self.together.is_met() || self.planned.as_ref().is_some_and(|it| it.met)
    }

    fn keep(&mut self, world: Arc<Trial>) {
        if self.planned.as_ref().is_none_or(|best| {
            (!world.holds, world.faults(), world.score) < (!best.holds, best.faults(), best.score)
        }) {
            self.planned = Some(Arc::clone(&world));
        }
    }

    /// Says whether another pass like this one is likely to do better.
    fn place(&mut self, scheduler: &mut Scheduler) -> bool {
        let Some(placing) =
            self.placing.as_mut().filter(|_| !self.together.is_met() || scheduler.options.like.is_some())
        else {
            return false;
        };
        let world = placing.pass(scheduler, &self.pass, &mut self.random);
        let (is_stable, before) =
            (placing.is_stable(), self.planned.as_ref().map_or(usize::MAX, |it| it.faults()));
        self.pass.further = false;
        let Some(world) = world else { return false };
        let is_crowd = scheduler.whole.objectives.len() > FEW_GOALS;
        let is_gaining = world.faults() < before && (is_crowd || !is_stable);
        self.together.offer(world.clone());
        self.keep(Arc::new(world));
        is_gaining
    }

    /// Mends the best world so far, if it is tangled.
    fn mend(&mut self, scheduler: &mut Scheduler) {
        let worlds = self.planned.iter().chain(self.together.best());
        let Some(best) =
            worlds.reduce(|a, b| if (b.faults(), b.score) < (a.faults(), a.score) { b } else { a }).cloned()
        else {
            return;
        };
        let allowance = self.allowance(scheduler) / TANGLE_SHARES[0];
        if !scheduler.options.methods.splitting
            || allowance == 0
            || scheduler.stop().is_some()
            || !scheduler.whole.is_tangled(&best)
        {
            return;
        }
        let mended = self.mending.as_ref().map(|it| it.world.score);
        if mended.is_some() && best.faults() <= RESTART_FAULTS && scheduler.options.like.is_none() {
            // The body may have nowhere to go in that world.
            let fresh = self.together.best().filter(|it| Some(it.score) != self.mended_from).cloned();
            let drawn = || elsewhere(&scheduler.whole, &mut self.random, &scheduler.budget).map(Arc::new);
            self.mending = fresh
                .or_else(drawn)
                .and_then(|world| Mending::new(&scheduler.whole, world, &scheduler.budget));
        } else if mended != Some(best.score) {
            self.mending = Mending::new(&scheduler.whole, best, &scheduler.budget);
        }
        self.mended_from = self.together.best().map(|it| it.score);
        if let Some(mending) = &mut self.mending {
            mending.run(scheduler, allowance, &mut self.random);
            let world = Arc::clone(&mending.world);
            self.keep(world);
        }
    }
}
