//! Finishing: looking for a tangled world in which a body's own last bounces can take it to its goal.
//!
//! A piece of a break, or a brick of a wall, can be steered once it flies clear of the rest, and such a try costs a
//! fiftieth of a whole world. So a world that misses by less than that reach is worth more than one that is nearer,
//! with the body hemmed in.

use std::sync::Arc;

use rayon::prelude::*;

use super::mend::Mending;
use crate::methods::sample::{Branch, best_of};
use crate::problem::budget::Budget;
use crate::problem::influence::{Influence, late_enough};
use crate::problem::objective::Objective;
use crate::problem::random::Random;
use crate::problem::{Problem, Score, Trial};
use crate::search::Search;
use crate::search::allowance::Allowance;
use crate::search::scheduler::Scheduler;
use crate::tuning::finish::*;

#[derive(Default)]
pub(crate) struct Finishing {
    /// The world that was mended last. A drag goes on with it when its target moves.
    last: Option<Mending>,
    /// That of the search's best world, when it last had its turn.
    tried: Option<Score>,
    /// The effort that the search's own rounds are to have before it looks for worlds again.
    debt: u64,
}

impl Finishing {
    /// Whether a search has few goals, and each is of bodies that are in a tangle.
    pub fn suits(search: &Search) -> bool {
        let (problem, Some(world)) = (&search.problem, search.best()) else { return false };
        let is_tangled = |it: &Objective| {
            problem.is_tangled_at(world, &Vec::from_iter(it.bodies().map(|body| (body, it.window[1]))))
        };
        search.methods.splitting
            && (1..=GOALS).contains(&problem.objectives.len())
            && problem.objectives.iter().all(is_tangled)
    }

    /// Goes on until the goals are met, or that much effort has been spent.
    pub fn run(
        &mut self,
        scheduler: &mut Scheduler,
        search: &mut Search,
        allowance: u64,
        random: &mut Random,
    ) {
        let (mut allowance, first) = (Allowance::new(allowance, false), scheduler.budget.effort());
        while scheduler.limit_reached().is_none()
            && allowance.allows(search, scheduler.budget.effort() - first)
        {
            let budget = &scheduler.budget;
            scheduler.at_length(|| self.round(search, random, budget));
            search.best().inspect(|best| scheduler.note(best));
        }
    }

    /// Mends the best world of a search, unless that has had its turn. Says whether it did.
    pub fn mend_best(&mut self, search: &mut Search, random: &mut Random, budget: &Budget) -> bool {
        let Some(world) = search.best().filter(|it| self.tried != Some(it.shortfall())).cloned() else {
            return false;
        };
        self.last = match self.last.take().filter(|it| it.world.recipe == world.recipe) {
            Some(same) => Some(same.aimed_at(Arc::clone(&world))),
            None if is_free(&search.problem, &world, 0.0) => {
                Mending::new(&search.problem, Arc::clone(&world), budget)
            }
            None => None,
        };
        if let Some(mending) = &mut self.last {
            mending.round((&search.problem, search.methods), ALLOWANCE, random, budget);
            if !Arc::ptr_eq(&mending.world, &world) {
                search.offer(Trial::clone(&mending.world));
            }
        }
        self.tried = search.best().map(|it| it.shortfall());
        true
    }

    /// One round of the search, or of looking for worlds to mend. The search gets at least as much effort.
    pub fn round(&mut self, search: &mut Search, random: &mut Random, budget: &Budget) {
        if self.mend_best(search, random, budget) {
            return;
        }
        let before = budget.effort();
        if self.debt == 0 && search.best().is_some_and(|it| is_free(&search.problem, it, 0.0)) {
            Self::look(search, random, budget);
            self.debt = budget.effort() - before;
        } else {
            search.round(budget);
            self.debt = self.debt.saturating_sub(budget.effort() - before);
        }
    }

    /// Draws worlds around the best, and mends those in which the goal is within reach.
    fn look(search: &mut Search, random: &mut Random, budget: &Budget) {
        let (problem, Some(parent)) = (&search.problem, search.best()) else { return };
        let draw = |mut random: Random| {
            let amount = random.scale(AMOUNTS[0], AMOUNTS[1]);
            let branch = Branch { parent: &parent.recipe, scope: problem.scope(0.0), amount, aim: None };
            let world = branch.grow(problem, &problem.start(), 1, Score::WORST, &mut random, budget).best?;
            if world.met || !is_free(problem, &world, world.miss) {
                return Some(world);
            }
            let mut mending = Mending::new(problem, Arc::new(world), budget)?;
            mending.round((problem, search.methods), ALLOWANCE, &mut random, budget);
            Some(Arc::unwrap_or_clone(mending.world))
        };
        let forks = Vec::from_iter((0..WORLDS).map(|_| random.fork()));
        let worlds: Vec<Trial> = forks.into_par_iter().filter_map(draw).collect();
        best_of(worlds.into_iter()).into_iter().for_each(|best| search.offer(best));
    }
}

/// Whether some body that misses [is clear](comes_free) early enough to go a distance.
fn is_free(problem: &Problem, world: &Trial, distance: f64) -> bool {
    let mut misses = world.assessments.iter().filter(|it| !it.met).flat_map(|it| &it.residuals);
    misses.any(|it| comes_free(problem, world, (it.body, it.time), distance))
}

/// Whether a body is linked to few others, from when its own impacts might move it by a distance before a time. One
/// that lies on a heap never is.
pub(crate) fn comes_free(
    problem: &Problem,
    world: &Trial,
    (body, time): (usize, f64),
    distance: f64,
) -> bool {
    let (scene, recording, end) = (problem.scene(), world.recording(), problem.horizon().max(time));
    let rest = recording.still_from(body, time);
    late_enough(scene, recording, (body, rest), distance).is_some_and(|since| {
        Influence::around(scene, recording, &[(body, end)], since).bodies().count() <= COMPANY
    })
}
