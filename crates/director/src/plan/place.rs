//! Placing: solving subsets one after another, each alone and clear of those before it.
//!
//! Bodies that never touch do not change each other, so the whole world is these parts side by side, and the cost
//! grows with the number of subsets instead of with its exponent.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Arc;

use manyworlds_worlds::Recipe;
use nalgebra::Vector3;
use rayon::prelude::*;

use super::liveliness::is_dull;
use super::scatter::approach;
use super::subsets::members;
use crate::methods::retrace::retrace;
use crate::methods::sample::elsewhere;
use crate::problem::budget::Budget;
use crate::problem::frozen::Frozen;
use crate::problem::obstacles::{Obstacles, Trail};
use crate::problem::part::Subproblem;
use crate::problem::random::Random;
use crate::problem::{Problem, Trial};
use crate::search::Search;
use crate::search::allowance::Allowance;
use crate::search::scheduler::Scheduler;
use crate::tuning::place::*;
use crate::tuning::schedule::FEW_GOALS;

/// How to place the subsets in one pass.
pub(crate) struct Pass {
    /// The effort for each.
    pub allowance: u64,
    /// Whether each starts from a random world,
    pub further: bool,
    /// other than those that meet their goals as they are.
    pub spares: bool,
    pub polishes: bool,
}

/// The subsets, and the world that they make so far.
pub(crate) struct Placing {
    /// With what a take that is being carried keeps. The other bodies are first steered back onto that take.
    whole: Problem,
    subsets: Vec<Subset>,
    recipe: Recipe,
    /// How many passes it has finished.
    passes: u32,
}

struct Subset {
    bodies: Vec<usize>,
    /// Whether a formation has given it its goal, or has left it without one.
    is_member: bool,
    /// The passes in which it has found no way past the others. The next pass gives it more room.
    failures: u32,
    /// Whether it met its goals alone, and yet not in the whole world.
    is_upset: bool,
    /// Once it is placed: whether it meets its goals, and its motion.
    placed: Option<(bool, Vec<Arc<Trail>>)>,
    /// Until then, the part of its motion that nothing can change.
    approach: Vec<Arc<Trail>>,
}

/// The order in which subsets are placed, by each field in turn. The first have the most room.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Precedence {
    /// Whether it may differ from the take that is being carried.
    is_free: bool,
    /// Whether it has to be searched for: it has a goal, or must be kept out of a formation's way.
    is_needy: bool,
    /// Whether it misses its goals in that take.
    strays: bool,
    failures: Reverse<u32>,
    is_upset: bool,
    /// Whether a formation has no place for it.
    is_spare: bool,
    /// The bits of the time of its first impact.
    landing: u64,
}

/// The search for one subset. A few go on at once.
struct Placement {
    subset: usize,
    part: Subproblem,
    search: Search,
    allowance: Allowance,
    spent: u64,
    /// How often it may yet look for a livelier throw, and the last that it has set aside for one.
    retakes: u32,
    dull: Option<Arc<Trial>>,
    /// Where it is bound for, and the radius round that which it keeps to itself.
    ground: (Vector3<f64>, f64),
}

impl Placing {
    pub fn new(whole: &Problem, subsets: Vec<Vec<usize>>, kept: Option<Arc<Frozen>>) -> Self {
        let members = members(whole);
        let subset = |bodies: Vec<usize>| {
            let is_member = members.contains(&bodies[0]);
            let approach = if whole.from.is_some() { approach(whole, &bodies) } else { Vec::new() };
            Subset { bodies, is_member, failures: 0, is_upset: false, placed: None, approach }
        };
        let subsets = subsets.into_iter().map(subset).collect();
        Self { whole: Problem { kept, ..whole.clone() }, subsets, recipe: whole.base.clone(), passes: 0 }
    }

    /// Places every subset again, keeping those that still fit as they are. It gives the whole world, run afresh.
    pub fn pass(&mut self, scheduler: &mut Scheduler, pass: &Pass, random: &mut Random) -> Option<Trial> {
        let (mut queue, mut active) = (self.queue(scheduler), Vec::<Placement>::new());
        self.subsets.iter_mut().for_each(|subset| subset.placed = None);
        let (mut placed, count) = (0, self.subsets.iter().map(|subset| subset.bodies.len()).sum());
        while scheduler.stop().is_none() && !(queue.is_empty() && active.is_empty()) {
            // Two that are bound for the same ground would only find that they are in each other's way.
            let is_free = |(_, (at, radius)): &(usize, (Vector3<f64>, f64))| {
                active.iter().all(|it| (it.ground.0 - at).norm() > it.ground.1 + radius)
            };
            let next = queue.iter().take(LOOKAHEAD).position(is_free).filter(|_| active.len() < AT_ONCE);
            if let Some((subset, ground)) = next.and_then(|at| queue.remove(at)) {
                active.push(self.begin(scheduler, (subset, ground), pass, random));
            } else {
                let budget = &scheduler.budget;
                scheduler.on_threads(|| active.par_iter_mut().for_each(|it| it.round(budget)));
            }
            active.retain_mut(|it| {
                let goes_on =
                    it.allowance.allows(&it.search, it.spent) || !self.settle(scheduler, it, pass, random);
                placed += if goes_on { 0 } else { self.subsets[it.subset].bodies.len() };
                goes_on
            });
            // Of a few subsets, the miss says more than a count.
            scheduler.report((self.subsets.len() > FEW_SUBSETS).then_some([placed, count]));
        }
        for Placement { part, search, dull, .. } in &active {
            dull.as_ref()
                .or(search.best())
                .inspect(|best| part.changes(best, &self.recipe).apply(&mut self.recipe));
        }
        self.passes += 1;
        self.judge(scheduler)
    }

    /// Each subset in order of [`Precedence`], with its ground.
    fn queue(&self, scheduler: &Scheduler) -> VecDeque<(usize, (Vector3<f64>, f64))> {
        let (budget, has_take) = (&scheduler.budget, scheduler.options.like.is_some());
        let rank = |(index, subset): (usize, &Subset)| {
            let part = Subproblem::alone(&self.whole, &subset.bodies, &self.recipe, budget);
            let (problem, origin) = (&part.problem, part.origin(budget));
            let is_met = origin.as_ref().is_some_and(|it| it.met);
            let landing = origin.and_then(|it| problem.landing(&it)).unwrap_or(0.0);
            let is_kept = problem.kept.as_ref().is_some_and(|kept| kept.bodies.len() == subset.bodies.len());
            let is_spare = subset.is_member && problem.objectives.is_empty();
            let is_needy = !problem.objectives.is_empty() || is_spare;
            let precedence = Precedence {
                is_free: !is_kept,
                is_needy,
                strays: has_take && !is_met,
                failures: Reverse(subset.failures),
                is_upset: subset.is_upset,
                is_spare,
                landing: landing.to_bits(),
            };
            let start = self.whole.scene().blueprint().bodies[subset.bodies[0]].pose.translation.vector;
            let mark = problem.objectives.iter().find_map(|it| it.mark(&start, it.window[1]));
            let level = Vector3::new(1.0, 0.0, 1.0);
            let ground = (mark.unwrap_or(start).component_mul(&level), GROUND_IN_RADII * problem.radius());
            (precedence, (index, ground))
        };
        let mut ranked: Vec<_> =
            scheduler.on_threads(|| self.subsets.par_iter().enumerate().map(rank).collect());
        ranked.sort_by_key(|it| it.0);
        ranked.into_iter().map(|it| it.1).collect()
    }

    fn trails(&self) -> impl Iterator<Item = (usize, &Arc<Trail>)> {
        let placed =
            self.subsets.iter().enumerate().filter_map(|(at, it)| Some((at, &it.placed.as_ref()?.1)));
        placed.flat_map(|(at, trails)| trails.iter().map(move |trail| (at, trail)))
    }

    fn obstacles(&self, subset: usize, part: &Subproblem) -> Option<Obstacles> {
        let waiting = self.subsets.iter().enumerate().filter(|(at, it)| *at != subset && it.placed.is_none());
        let trails =
            self.trails().map(|it| it.1).chain(waiting.flat_map(|it| &it.1.approach)).cloned().collect();
        let (scene, indices) = (Arc::clone(&self.whole.shot.scene), Arc::clone(&part.indices));
        Some(Obstacles { scene, indices, trails })
    }

    fn begin(
        &self,
        scheduler: &Scheduler,
        (index, ground): (usize, (Vector3<f64>, f64)),
        pass: &Pass,
        random: &mut Random,
    ) -> Placement {
        let (subset, options, budget) = (&self.subsets[index], scheduler.options, &scheduler.budget);
        let mut part = Subproblem::alone(&self.whole, &subset.bodies, &self.recipe, budget);
        part.problem.obstacles = self.obstacles(index, &part);
        // A body that a formation sends to another place has nothing of its old motion to keep.
        let take = options.like.as_ref().filter(|_| !subset.is_member && subset.failures == 0);
        part.problem.reference = take.map(|take| take.pose_samples(&part.problem.shot, &part.problem.subset));
        let mut origin = part.origin(budget);
        // No change brings a tangle back onto a take, so it is left as it falls. Any goal that it misses is met later.
        let is_lost =
            self.whole.kept.is_some() && origin.as_ref().is_some_and(|it| part.problem.is_tangled(it));
        if subset.is_upset || pass.further && !(pass.spares && origin.as_ref().is_some_and(|it| it.met)) {
            origin = elsewhere(&part.problem, random, budget);
        } else if self.whole.kept.is_some()
            && options.methods.derivatives
            && !is_lost
            && let (Some(take), Some(given)) = (take, &origin)
            && let Some((bent, fit)) =
                scheduler.at_length(|| retrace(take, &part.problem, given, random, budget))
        {
            (part.problem, origin) = (bent, Some(fit));
        }
        let search = Search::new(part.problem.clone(), origin, options.methods, random.fork());
        let allowance =
            if is_lost { Allowance::new(0, false) } else { Allowance::new(pass.allowance, pass.polishes) };
        // Only a crowd shows a bias, and after the first pass it is enough to find any way.
        let is_picky =
            self.passes == 0 && self.subsets.len() > FEW_GOALS && take.is_none() && !search.is_met();
        let retakes = if is_picky { RETAKES } else { 0 };
        Placement { subset: index, part, search, allowance, spent: 0, retakes, dull: None, ground }
    }

    /// Takes the best that a search has come to. If that proves not to fit, it starts the search again, and says no.
    fn settle(
        &mut self,
        scheduler: &Scheduler,
        it: &mut Placement,
        pass: &Pass,
        random: &mut Random,
    ) -> bool {
        let dull = it.dull.take().filter(|_| !it.search.is_met());
        let Some(found) = dull.or_else(|| it.search.best().cloned()) else { return true };
        if it.retakes > 0
            && it.search.is_met()
            && is_dull(&it.part.problem, &found, random, &scheduler.budget)
        {
            let origin = elsewhere(&it.part.problem, random, &scheduler.budget);
            it.search =
                Search::new(it.part.problem.clone(), origin, scheduler.options.methods, random.fork());
            (it.retakes, it.dull) = (it.retakes - 1, Some(found));
            (it.allowance, it.spent) = (Allowance::new(RETAKE_ALLOWANCE, false), 0);
            return false;
        }
        // Others may have been placed since it began.
        it.part.problem.obstacles = self.obstacles(it.subset, &it.part);
        let (problem, scene) = (&it.part.problem, self.whole.scene());
        let best = problem.adopt(found.recipe.clone(), found.simulation.clone());
        let trail = |&own: &usize| {
            Arc::new(Trail::of(
                scene,
                it.part.indices[own],
                (best.recording(), own),
                [problem.since(), problem.horizon()],
            ))
        };
        let (trails, changes) =
            (Vec::from_iter(problem.subset.iter().map(trail)), it.part.changes(&best, &self.recipe));
        changes.apply(&mut self.recipe);
        let fits = best.faults() == 0 && self.fits(it.subset, &trails, &scheduler.budget);
        if found.met && !fits && it.spent < pass.allowance && !it.search.is_barren() {
            let origin = if best.met { elsewhere(problem, random, &scheduler.budget) } else { Some(best) };
            it.search = Search::new(problem.clone(), origin, scheduler.options.methods, random.fork());
            (it.allowance, it.spent) = (Allowance::new(pass.allowance, pass.polishes), it.spent + RESTART);
            return false;
        }
        let subset = &mut self.subsets[it.subset];
        (subset.placed, subset.failures) = (Some((fits, trails)), subset.failures + u32::from(!fits));
        true
    }

    /// Whether a subset and those that it comes near still meet their goals when they are simulated together. A heap
    /// heeds near misses, and a light touch may do no harm, so only a run can tell.
    fn fits(&self, subset: usize, trails: &[Arc<Trail>], budget: &Budget) -> bool {
        let scene = self.whole.scene();
        let is_near = |other: &Trail| trails.iter().any(|own| own.nearest(other, scene, HEEDED).is_some());
        let mut near = Vec::from_iter(self.trails().filter(|it| is_near(it.1)).map(|it| it.0));
        near.dedup();
        near.retain(|&it| self.subsets[it].placed.as_ref().is_some_and(|placed| placed.0));
        near.is_empty() || {
            let mut bodies =
                Vec::from_iter(near.iter().chain([&subset]).flat_map(|&it| self.subsets[it].bodies.clone()));
            bodies.sort_unstable();
            let mut company = Subproblem::alone(&self.whole, &bodies, &self.recipe, budget);
            company.problem.relabels = false;
            company.origin(budget).is_some_and(|it| it.met)
        }
    }

    fn judge(&mut self, scheduler: &mut Scheduler) -> Option<Trial> {
        // What has been placed would be lost without this run, so nothing stops it.
        let is_changed = self.recipe != self.whole.base;
        let budget = if is_changed { Budget::default() } else { scheduler.budget.aside() };
        let world = scheduler.whole.try_world(&self.recipe, &budget);
        scheduler.budget.absorb(&budget);
        let world = world?;
        let mut misses = vec![false; self.whole.scene().blueprint().bodies.len()];
        for (objective, _) in self.whole.objectives.iter().zip(&world.assessments).filter(|it| !it.1.met) {
            objective.bodies().for_each(|body| misses[body] = true);
        }
        for subset in &mut self.subsets {
            let fitted = subset.placed.as_ref().is_some_and(|placed| placed.0);
            subset.is_upset = fitted && subset.bodies.iter().any(|&body| misses[body]);
        }
        scheduler.note(&world);
        Some(world)
    }

    /// Whether the last pass has left only bodies that missed alone too, so that another would change little.
    pub fn is_stable(&self) -> bool {
        self.subsets.iter().all(|subset| !subset.is_upset)
    }
}

impl Placement {
    fn round(&mut self, budget: &Budget) {
        let own = budget.aside();
        self.search.round(&own);
        self.spent += own.effort();
        budget.absorb(&own);
    }
}
