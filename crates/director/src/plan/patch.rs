//! Patches: the search for one body of a tangled world, from late on and with only the bodies that are linked to it.

use std::collections::BTreeSet;
use std::sync::Arc;

use manyworlds_shot::Goal;

use super::checkpoints::Checkpoints;
use crate::methods::sample::{Branch, best_of};
use crate::problem::budget::Budget;
use crate::problem::changes::Changes;
use crate::problem::influence::{Influence, is_simulated, late_enough};
use crate::problem::objective::Objective;
use crate::problem::obstacles::{Obstacles, Trail};
use crate::problem::part::{Company, Subproblem};
use crate::problem::random::Random;
use crate::problem::residual::size;
use crate::problem::{Problem, Score, Trial};
use crate::search::Search;
use crate::search::options::Methods;
use crate::tuning::limits::STEPS_AN_EFFORT;
use crate::tuning::mend::*;

/// An objective that a world misses, for the one body that is to meet it.
#[derive(Clone)]
pub(super) struct Fault {
    /// Among the problem's objectives.
    pub index: usize,
    pub objective: Objective,
    pub miss: Score,
}

/// What mends a fault, or brings it closer, in a part of the world.
pub(super) struct Patch {
    pub index: usize,
    pub changes: Changes,
    pub checkpoint: usize,
    /// Those that end elsewhere for it.
    pub bodies: Vec<usize>,
    pub miss: Score,
}

/// The search for one patch.
pub(super) struct Patching<'a> {
    pub whole: &'a Problem,
    pub world: &'a Trial,
    pub checkpoints: &'a Checkpoints,
    pub fault: Fault,
    pub methods: Methods,
    /// Whether the bodies near the fault's own are simulated too, and those that touch it steered. If not, they are
    /// obstacles, which is far cheaper.
    pub has_company: bool,
    pub allowance: u64,
}

/// A checkpoint to search from, and the steps of bodies in a world from there.
struct Opening {
    checkpoint: usize,
    company: Company,
    obstacles: Vec<usize>,
    cost: u64,
}

/// An objective for one of the bodies that may meet it.
pub(super) fn for_one(whole: &Problem, objective: &Objective, body: usize) -> Objective {
    let goal = objective.goal();
    match goal.bodies[..] {
        [_] => objective.clone(),
        _ => Objective::new(
            &whole.shot,
            &Goal { bodies: vec![body], kind: goal.kind, ..goal.of_body(body).clone() },
        ),
    }
}

impl Patching<'_> {
    /// It tries the latest openings first, since they are the cheapest. It passes over one if the next costs little
    /// more, since a search from there can branch later too.
    pub fn run(&self, random: &mut Random, budget: &Budget) -> Option<Patch> {
        let affordable = self.allowance * STEPS_AN_EFFORT / LEAST_WORLDS;
        let opening = |checkpoint| self.opening(checkpoint).filter(|it| it.cost <= affordable);
        let mut openings = self.checkpoints(|it| opening(it).is_some()).map_while(opening).peekable();
        let (mut passed, mut best) = (Vec::new(), None::<Patch>);
        while let Some(opening) =
            openings.next().filter(|_| budget.effort() < self.allowance && !budget.is_over())
        {
            let next = openings.peek().map(|next| next.cost as f64 / opening.cost.max(1) as f64);
            passed.push(opening);
            if next.is_some_and(|dearer| dearer < DEARER) {
                continue;
            }
            let faithful =
                passed.drain(..).rev().find_map(|it| Some((it.checkpoint, self.part(it, budget)?)));
            let Some((checkpoint, (part, origin))) = faithful else { continue };
            let until =
                if next.is_none() { self.allowance } else { budget.effort().midpoint(self.allowance) };
            let Some(found) = self.search(&part.problem, origin, (until, next.is_none()), random, budget)
            else {
                continue;
            };
            if found.met
                || found.holds && found.shortfall() < best.as_ref().map_or(self.fault.miss, |it| it.miss)
            {
                let (recordings, end) = ([&found, self.world].map(Trial::recording), part.problem.horizon());
                let has_moved =
                    |&body: &usize| recordings[0].state(body, end) != recordings[1].state(body, end);
                let bodies = part.problem.subset.iter().copied().filter(has_moved).collect();
                let (changes, miss) = (part.changes(&found, &self.world.recipe), found.shortfall());
                best = Some(Patch { index: self.fault.index, changes, checkpoint, bodies, miss });
            }
            if found.met {
                break;
            }
        }
        best.filter(|patch| !patch.changes.is_empty())
    }

    fn body(&self) -> usize {
        self.fault.objective.goal().bodies[0]
    }

    /// From where the body's own impacts might cover its miss, back in doubling steps to the first that `is_open`.
    fn checkpoints(&self, is_open: impl Fn(usize) -> bool) -> impl Iterator<Item = usize> {
        let (scene, recording, body) = (self.whole.scene(), self.world.recording(), self.body());
        let rest = self.fault.objective.judge.rest(recording, body).min(self.fault.objective.window[1]);
        // From time 0 it would be the search over whole worlds.
        let release = self.checkpoints.before(scene.release(body).unwrap_or(0.0)).max(1);
        let moving = Vec::from_iter(release..=self.checkpoints.before(rest));
        let open = &moving[moving.partition_point(|&it| !is_open(it))..];
        let enough = late_enough(scene, recording, (body, rest), self.fault.miss.distance);
        let back_to = move |first: usize| {
            let last = enough.map_or(first, |time| self.checkpoints.before(time));
            let steps = (0..).map(|doubling| (1_usize << doubling) - 1);
            steps.take_while(move |&back| first + back < last).map(move |back| last - back).chain([first])
        };
        Vec::from_iter(open.first().copied().into_iter().flat_map(back_to)).into_iter()
    }

    /// The bodies to simulate must meet the fault's own objective, and all that they meet already. There is none
    /// if they are most of the world, which the search over whole worlds then serves as well.
    fn opening(&self, checkpoint: usize) -> Option<Opening> {
        let (whole, recording, body) = (self.whole, self.world.recording(), self.body());
        let (scene, since, end) = (whole.scene(), self.checkpoints.get(checkpoint).time(), whole.horizon());
        // It may come to touch those that lie near where it goes.
        let places =
            |body| [since, since.midpoint(end), end].map(|time| recording.state(body, time).position);
        let (own, reach) = (places(body), NEAR_IN_RADII * size(scene, body) + self.fault.miss.distance);
        let is_near = |&other: &usize| {
            places(other).iter().zip(own).any(|(a, b)| (a - b).norm() < reach + size(scene, other))
        };
        let (all, objective) = (whole.bodies(), &self.fault.objective);
        let mut near = Vec::from_iter(all.iter().copied().filter(is_near));
        let seeds =
            near.iter().copied().filter(|_| self.has_company).chain(objective.bodies()).map(|it| (it, end));
        let bodies =
            Vec::from_iter(Influence::around(scene, recording, &Vec::from_iter(seeds), since).bodies());
        // Any body may hide another from a camera.
        (2 * bodies.len() <= all.len() && objective.goal().sight.is_none()).then_some(())?;
        let is_here = |body: usize| bodies.binary_search(&body).is_ok();
        let met = whole.objectives.iter().zip(&self.world.assessments).filter(|it| it.1.met).filter_map(
            |(it, _)| {
                let decider = match it.goal().bodies[..] {
                    [only] => only,
                    _ => it.judge.verdict(recording, it.window[1]).body,
                };
                let it = is_here(decider).then(|| for_one(whole, it, decider))?;
                let is_whole = it.bodies().all(|body| is_here(body) || !is_simulated(scene, body));
                is_whole.then_some(it)
            },
        );
        let objectives = met.chain([objective.clone()]).collect();
        let touches = recording
            .touches()
            .iter()
            .filter(|it| self.has_company && it.end >= since && it.bodies.contains(&body));
        let steered = touches.flat_map(|it| it.bodies).chain([body]).filter(|&it| is_here(it));
        let steps =
            |&body: &usize| recording.segments(body).len() - recording.segments(body).count_before(since);
        let (cost, steered) =
            (bodies.iter().map(steps).sum::<usize>() as u64, Vec::from_iter(BTreeSet::from_iter(steered)));
        near.retain(|&it| !is_here(it));
        Some(Opening { checkpoint, company: Company { bodies, steered, objectives }, obstacles: near, cost })
    }

    /// There is none if its bodies end otherwise without the rest, as when they were in one heap with them.
    fn part(&self, opening: Opening, budget: &Budget) -> Option<(Subproblem, Trial)> {
        let from = self.checkpoints.get(opening.checkpoint).clone();
        let (scene, span) = (&self.whole.shot.scene, [from.time(), self.whole.horizon()]);
        let mut part = Subproblem::later(self.whole, opening.company, (&self.world.recipe, from), budget);
        let trail = |body: usize| Arc::new(Trail::of(scene, body, (self.world.recording(), body), span));
        let trails = opening.obstacles.into_iter().map(trail).collect();
        part.problem.obstacles =
            Some(Obstacles { scene: Arc::clone(scene), indices: Arc::clone(&part.indices), trails });
        let origin = part.origin(budget).filter(|origin| !origin.met && !self.differs(origin))?;
        Some((part, origin))
    }

    fn differs(&self, trial: &Trial) -> bool {
        let Score { lacking, distance } = self.fault.miss;
        trial.score.lacking != lacking || (trial.miss - distance).abs() > SCATTER * distance
    }

    /// Unless this is the last opening, a few worlds must first show that it is early enough to matter.
    fn search(
        &self,
        problem: &Problem,
        origin: Trial,
        (until, is_last): (u64, bool),
        random: &mut Random,
        budget: &Budget,
    ) -> Option<Trial> {
        let branch = Branch { parent: &problem.base, scope: problem.scope(0.0), amount: 1.0, aim: None };
        let probes = branch.attempts(problem, &problem.start(), PROBES, Score::WORST, random, budget);
        let probes = Vec::from_iter(probes.into_iter().flatten());
        (is_last || probes.iter().any(|it| self.differs(it))).then_some(())?;
        // Alone, a body soon shows whether its place is within reach.
        let patience = if self.has_company { until } else { PATIENCE * self.world.cost / origin.cost.max(1) };
        let (mut gained, mut level) = (budget.effort(), origin.miss);
        let mut search = Search::new(problem.clone(), Some(origin), self.methods, random.fork());
        best_of(probes.into_iter()).into_iter().for_each(|probe| search.offer(probe));
        while !search.is_met()
            && !search.is_barren()
            && budget.effort() < until.min(gained + patience)
            && !budget.is_over()
        {
            search.round(budget);
            if let Some(best) = search.best().filter(|best| best.miss < GAIN * level) {
                (gained, level) = (budget.effort(), best.miss);
            }
        }
        search.best().map(|best| Trial::clone(best))
    }
}
