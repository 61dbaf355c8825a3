//! Mending: changing the end of a tangled world, one body at a time.
//!
//! Any early change to a heap alters all of it. But shortly before a body comes to rest, it is linked to only a few
//! others. So each body that misses is searched from late on, with just those, and from earlier if that fails.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use manyworlds_shot::Goal;
use rayon::prelude::*;

use super::checkpoints::Checkpoints;
use crate::methods::sample::elsewhere;
use crate::problem::budget::Budget;
use crate::problem::changes::Changes;
use crate::problem::influence::{Influence, is_simulated};
use crate::problem::objective::Objective;
use crate::problem::part::Subproblem;
use crate::problem::random::Random;
use crate::problem::residual::size;
use crate::problem::{Problem, Score, Trial};
use crate::search::Search;
use crate::search::options::Methods;
use crate::search::scheduler::Scheduler;
use crate::tuning::mend::*;

/// One world, as it is mended.
pub(crate) struct Mending {
    pub world: Arc<Trial>,
    checkpoints: Checkpoints,
    /// For each objective, by its index, how often it has been tried in vain.
    failures: BTreeMap<usize, u32>,
}

/// An objective that is missed, for the one body that is to meet it.
struct Fault {
    index: usize,
    objective: Objective,
    miss: Score,
}

/// What mends a fault, or brings it closer, in a part of the world.
struct Patch {
    index: usize,
    changes: Changes,
    checkpoint: usize,
    /// Those that it has set moving differently.
    bodies: Vec<usize>,
    miss: Score,
}

impl Mending {
    pub fn new(scheduler: &Scheduler, world: Arc<Trial>) -> Option<Self> {
        let checkpoints = Checkpoints::of(&scheduler.whole, &world, &scheduler.budget)?;
        Some(Self { world, checkpoints, failures: BTreeMap::new() })
    }

    /// Goes on until the goals are met, or that much effort has been spent without mending one.
    pub fn run(&mut self, scheduler: &mut Scheduler, allowance: u64, random: &mut Random) {
        let (mut gained, mut share) = (scheduler.budget.effort(), 1.0);
        while !self.world.met && scheduler.stop().is_none() && scheduler.budget.effort() - gained < allowance
        {
            let (whole, budget, methods) = (&scheduler.whole, &scheduler.budget, scheduler.options.methods);
            let faults = Vec::from_iter(self.faults(whole).into_iter().map(|fault| (fault, random.fork())));
            let before = (budget.simulations(), self.world.faults());
            let patch = |(fault, random): (Fault, Random)| {
                let own = budget.aside();
                let patch = self.patch(whole, &fault, (methods, random), &own);
                budget.absorb(&own);
                patch
            };
            let patches: Vec<Patch> =
                scheduler.on_threads(|| faults.into_par_iter().filter_map(patch).collect());
            if budget.simulations() == before.0 {
                return;
            }
            trace!(
                "mend: {} patches, {} met, first {:?} at {:?}",
                patches.len(),
                patches.iter().filter(|it| it.miss.distance == 0.0).count(),
                patches.iter().map(|it| (it.checkpoint, it.bodies.len())).min(),
                scheduler.started.elapsed()
            );
            // Patches that do well alone may not together, so after a setback fewer are tried at once.
            let is_taken = self.apply(whole, patches, share, (budget, random));
            share = if is_taken { 1.0 } else { share / 2.0 };
            for (index, _) in self.world.assessments.iter().enumerate().filter(|it| !it.1.met) {
                *self.failures.entry(index).or_default() += 1;
            }
            if self.world.faults() < before.1 {
                gained = budget.effort();
            }
            trace!(
                "  taken {is_taken} faults {} miss {:.4} at {:?}",
                self.world.faults(),
                self.world.miss,
                scheduler.started.elapsed()
            );
            scheduler.note(&self.world);
        }
    }

    /// Of a goal that any of several bodies may meet, the closest few are tried. One fault alone is tried as often.
    fn faults(&self, whole: &Problem) -> Vec<Fault> {
        let (mut faults, width) = (Vec::new(), (AT_ONCE / self.world.faults().max(1)).max(1));
        for (index, objective) in
            whole.objectives.iter().enumerate().filter(|it| !self.world.assessments[it.0].met)
        {
            let fault = |&body: &usize| {
                let objective = for_one(whole, objective, body);
                let it = objective.assess(whole.scene(), self.world.recording(), objective.window[1]);
                let miss = Score { lacking: it.lacking, distance: it.squared_miss().sqrt() };
                (!it.met && is_simulated(whole.scene(), body)).then_some(Fault { index, objective, miss })
            };
            let mut each = Vec::from_iter(objective.goal().bodies.iter().filter_map(fault));
            each.sort_by(|a, b| a.miss.partial_cmp(&b.miss).unwrap_or(std::cmp::Ordering::Equal));
            // The closest is always tried, beside others in turn.
            let turn = self.failures.get(&index).map_or(0, |&it| it as usize);
            let ranks =
                (0..width).map(|at| if at == 0 { 0 } else { (at + turn) % RIVALS.min(each.len().max(1)) });
            faults.extend(
                ranks
                    .filter_map(|rank| each.get(rank))
                    .map(|it| Fault { objective: it.objective.clone(), ..*it }),
            );
        }
        faults
    }

    /// The checkpoints to search from, the latest first: from where the body's own impacts might cover its miss, back
    /// to its start.
    fn openings(&self, whole: &Problem, fault: &Fault) -> Vec<usize> {
        let (scene, recording, body) =
            (whole.scene(), self.world.recording(), fault.objective.goal().bodies[0]);
        let (limits, deadline) = (scene.blueprint().impact, fault.objective.window[1]);
        let rest = fault.objective.judge.rest(recording, body).min(deadline);
        let own =
            recording.impacts().iter().rev().filter(|it| it.bodies.contains(&body) && it.time < deadline);
        let mut reach = 0.0;
        let enough = own
            .map(|it| (it.time, it.speed * (limits.tilt + limits.bounce) * (rest - it.time).max(0.0)))
            .find(|it| {
                reach += it.1;
                reach >= REACH * fault.miss.distance
            });
        let first = self.checkpoints.before(scene.release(body).unwrap_or(0.0));
        let last = enough.map_or(first, |it| self.checkpoints.before(it.0));
        let steps = (0..).map(|doubling| (1_usize << doubling) - 1).take_while(|&back| first + back < last);
        steps.map(|back| last - back).chain((first > 0).then_some(first)).collect()
    }

    fn patch(
        &self,
        whole: &Problem,
        fault: &Fault,
        (methods, mut random): (Methods, Random),
        budget: &Budget,
    ) -> Option<Patch> {
        let failures = self.failures.get(&fault.index).copied().unwrap_or(0);
        let (allowance, openings) = (FIRST_ALLOWANCE << failures.min(DOUBLINGS), self.openings(whole, fault));
        let mut best: Option<Patch> = None;
        for (at, &checkpoint) in openings.iter().enumerate() {
            if budget.effort() >= allowance || budget.is_over() {
                break;
            }
            let until =
                budget.effort() + (allowance - budget.effort()) / (openings.len() - at).min(OPENINGS) as u64;
            let from = self.checkpoints.get(checkpoint);
            let company = self.company(whole, fault, from.time());
            let part = Subproblem::later(whole, company, (&self.world.recipe, from.clone()), budget);
            let mut search = Search::new(part.problem.clone(), part.origin(budget), methods, random.fork());
            // Without the rest of its heap a body may end well by chance, which would not last.
            if search.is_met() {
                let origin = elsewhere(&part.problem, &mut random, budget);
                search = Search::new(part.problem.clone(), origin, methods, random.fork());
            }
            while !search.is_met() && !search.is_barren() && budget.effort() < until && !budget.is_over() {
                search.round(budget);
            }
            trace!(
                "    fault {} body {} miss {:.4} from {:.3} company {} cost {:?} -> {:?} effort {}",
                fault.index,
                fault.objective.goal().bodies[0],
                fault.miss.distance,
                from.time(),
                part.problem.subset.len(),
                search.best().map(|it| it.cost),
                search.best().map(|it| it.miss),
                budget.effort()
            );
            let bar = best.as_ref().map_or(fault.miss, |best| best.miss);
            if let Some(found) = search.best().filter(|it| it.met || it.holds && it.shortfall() < bar) {
                let (changes, miss) = (part.changes(found, &self.world.recipe), found.shortfall());
                let end = part.problem.horizon();
                let has_moved = |&body: &usize| {
                    found.recording().state(body, end) != self.world.recording().state(body, end)
                };
                let bodies = part.problem.subset.iter().copied().filter(has_moved).collect();
                best = Some(Patch { index: fault.index, changes, checkpoint, bodies, miss });
                if found.met {
                    break;
                }
            }
        }
        best.filter(|patch| !patch.changes.is_empty())
    }

    /// The bodies to simulate from a time on, and what they must meet: the fault's own objective, and all that they
    /// meet already.
    fn company(&self, whole: &Problem, fault: &Fault, since: f64) -> (Vec<usize>, Vec<Objective>) {
        let (scene, recording, end) = (whole.scene(), self.world.recording(), whole.horizon());
        let body = fault.objective.goal().bodies[0];
        // It may come to touch those that lie near where it goes.
        let places =
            |body| [since, 0.5 * (since + end), end].map(|time| recording.state(body, time).position);
        let (own, reach) = (places(body), NEAR_IN_RADII * size(scene, body) + fault.miss.distance);
        let is_near = |&other: &usize| {
            let reach = reach + size(scene, other);
            fault.objective.goal().sight.is_some()
                || places(other).iter().zip(own).any(|(a, b)| (a - b).norm() < reach)
        };
        let seeds = whole.bodies().into_iter().filter(is_near).chain(fault.objective.bodies());
        let island = Influence::around(scene, recording, &Vec::from_iter(seeds.map(|it| (it, end))), since);
        let is_here = |body: usize| island.reaches(body) || !is_simulated(scene, body);
        let met = whole.objectives.iter().zip(&self.world.assessments).filter(|it| it.1.met).filter_map(
            |(it, _)| {
                let goal = it.goal();
                let decides = |_| it.judge.verdict(recording, it.window[1]).body;
                let it = if goal.bodies.len() > 1 {
                    for_one(whole, it, decides(()))
                } else {
                    Objective::clone(it)
                };
                (island.reaches(it.goal().bodies[0]) && it.bodies().all(is_here)).then_some(it)
            },
        );
        (island.bodies().collect(), met.chain([fault.objective.clone()]).collect())
    }

    /// Tries about a share of the patches that do not overlap, in a run of the whole. Says whether that was better.
    fn apply(
        &mut self,
        whole: &Problem,
        mut patches: Vec<Patch>,
        share: f64,
        (budget, random): (&Budget, &mut Random),
    ) -> bool {
        patches.sort_by(|a, b| a.miss.partial_cmp(&b.miss).unwrap_or(std::cmp::Ordering::Equal));
        let (mut recipe, mut first) = (self.world.recipe.clone(), None::<usize>);
        let (mut bodies, mut objectives) = (BTreeSet::new(), BTreeSet::new());
        for patch in patches {
            let is_drawn = first.is_none() || random.fraction() < share;
            if is_drawn
                && patch.bodies.iter().all(|it| !bodies.contains(it))
                && objectives.insert(patch.index)
            {
                patch.changes.apply(&mut recipe);
                bodies.extend(patch.bodies);
                first = Some(first.map_or(patch.checkpoint, |first| first.min(patch.checkpoint)));
            }
        }
        let Some(first) = first else { return false };
        let old = &self.world;
        let is_better =
            |new: &Trial| new.holds && (new.faults(), new.shortfall()) < (old.faults(), old.shortfall());
        let problem = Problem { base: recipe, ..whole.clone() };
        let world = self.checkpoints.try_world((&problem, first, &problem.base), is_better, budget);
        world.map(|world| self.world = Arc::new(world)).is_some()
    }
}

fn for_one(whole: &Problem, objective: &Objective, body: usize) -> Objective {
    match objective.goal().bodies[..] {
        [_] => objective.clone(),
        _ => Objective::new(&whole.shot, &Goal { bodies: vec![body], ..objective.goal().clone() }),
    }
}
