//! Mending: changing the end of a tangled world, one body at a time.
//!
//! Any early change to a heap alters all of it. But shortly before a body comes to rest, it is linked to only a few
//! others. So each body that misses gets a patch, which is found with just those, and then tried in the whole world.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::checkpoints::Checkpoints;
use super::patch::{Fault, Patch, Patching, for_one};
use crate::problem::budget::Budget;
use crate::problem::influence::is_simulated;
use crate::problem::random::Random;
use crate::problem::{Problem, Score, Trial};
use crate::search::options::Methods;
use crate::search::scheduler::Scheduler;
use crate::tuning::mend::*;

/// One world, as it is mended.
pub(crate) struct Mending {
    pub world: Arc<Trial>,
    checkpoints: Checkpoints,
    /// For each objective, by its index, how often it has been tried in vain.
    failures: BTreeMap<usize, u32>,
    /// Of the patches, the part that is tried at once.
    share: f64,
}

impl Mending {
    pub fn new(whole: &Problem, world: Arc<Trial>, budget: &Budget) -> Option<Self> {
        let checkpoints = Checkpoints::of(whole, &world, budget)?;
        Some(Self { world, checkpoints, failures: BTreeMap::new(), share: 1.0 })
    }

    /// The same world, judged for other goals.
    pub fn aimed_at(self, world: Arc<Trial>) -> Self {
        Self { world, failures: BTreeMap::new(), share: 1.0, ..self }
    }

    /// Goes on until the goals are met, or that much effort has been spent without a gain.
    pub fn run(&mut self, scheduler: &mut Scheduler, allowance: u64, random: &mut Random) {
        let (mut gained, mut level) = (scheduler.budget.effort(), (self.world.faults(), self.world.miss));
        while !self.world.met && scheduler.stop().is_none() && scheduler.budget.effort() - gained < allowance
        {
            let (whole, budget, methods) = (&scheduler.whole, &scheduler.budget, scheduler.options.methods);
            if !scheduler.at_length(|| self.round((whole, methods), allowance, random, budget)) {
                return;
            }
            if self.world.faults() < level.0 || self.world.miss < GAIN * level.1 {
                (gained, level) = (budget.effort(), (self.world.faults(), self.world.miss));
            }
            scheduler.note(&self.world);
        }
    }

    /// Searches for a patch of each fault, and tries them in the whole world. Says whether there may be more to try.
    pub fn round(
        &mut self,
        (whole, methods): (&Problem, Methods),
        allowance: u64,
        random: &mut Random,
        budget: &Budget,
    ) -> bool {
        let (faults, before) = (self.faults(whole), budget.simulations());
        let each = allowance / faults.len().max(1) as u64;
        let patch = |(fault, mut random): (Fault, Random)| {
            let (failures, own) = (self.failures(fault.index), budget.aside());
            let (world, checkpoints, has_company) = (&*self.world, &self.checkpoints, failures % 2 == 1);
            let allowance = each.max(LEAST_ALLOWANCE << failures.min(DOUBLINGS));
            let patching = Patching { whole, world, checkpoints, fault, methods, has_company, allowance };
            let patch = patching.run(&mut random, &own);
            budget.absorb(&own);
            patch
        };
        let faults = Vec::from_iter(faults.into_iter().map(|fault| (fault, random.fork())));
        let indices = BTreeSet::from_iter(faults.iter().map(|it| it.0.index));
        let patches: Vec<Patch> = faults.into_par_iter().filter_map(patch).collect();
        if budget.simulations() == before && indices.iter().all(|&it| self.failures(it) >= DOUBLINGS) {
            return false;
        }
        // Patches that do well alone may not together, so after a setback fewer are tried at once.
        let is_taken = self.apply(whole, patches, (budget, random));
        self.share = if is_taken { 1.0 } else { self.share / 2.0 };
        indices.into_iter().for_each(|index| *self.failures.entry(index).or_default() += 1);
        true
    }

    fn failures(&self, index: usize) -> u32 {
        self.failures.get(&index).copied().unwrap_or(0)
    }

    /// Those to try next, of the ones that have been tried least. Of a goal that any of several bodies may meet, the
    /// closest is tried, and one of its rivals.
    fn faults(&self, whole: &Problem) -> Vec<Fault> {
        let mut missed =
            Vec::from_iter((0..whole.objectives.len()).filter(|&it| !self.world.assessments[it].met));
        missed.sort_by_key(|&index| self.failures(index));
        let faults = |index: usize| {
            let fault = |&body: &usize| {
                let objective = for_one(whole, &whole.objectives[index], body);
                let it = objective.assess(whole.scene(), self.world.recording(), objective.window[1]);
                let miss = Score { lacking: it.lacking, distance: it.squared_miss().sqrt() };
                (!it.met && is_simulated(whole.scene(), body)).then_some(Fault { index, objective, miss })
            };
            let mut each = Vec::from_iter(whole.objectives[index].goal().bodies.iter().filter_map(fault));
            each.sort_by(|a, b| a.miss.partial_cmp(&b.miss).unwrap_or(Ordering::Equal));
            let rival = 1 + self.failures(index) as usize % RIVALS;
            [0, rival].into_iter().filter_map(move |rank| each.get(rank).cloned())
        };
        missed.into_iter().take(AT_ONCE).flat_map(faults).collect()
    }

    /// Tries about a share of the patches that do not overlap, in a run of the whole. Says whether that was better.
    fn apply(
        &mut self,
        whole: &Problem,
        mut patches: Vec<Patch>,
        (budget, random): (&Budget, &mut Random),
    ) -> bool {
        patches.sort_by(|a, b| a.miss.partial_cmp(&b.miss).unwrap_or(Ordering::Equal));
        let (mut recipe, mut first) = (self.world.recipe.clone(), None::<usize>);
        let (mut bodies, mut objectives) = (BTreeSet::new(), BTreeSet::new());
        for patch in patches {
            let is_drawn = first.is_none() || random.fraction() < self.share;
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
