//! Randomized path planning: a tree over impact states, grown toward the goal and into empty space.
//!
//! Branching from the best worlds stalls where the miss misleads, as it does for a ball that lies just outside
//! the wall of its crate. The tree goes by where worlds have been, not by how well they did.

use std::sync::Arc;

use manyworlds_physics::Impact;
use manyworlds_worlds::Recipe;
use nalgebra::Vector3;

use super::{Findings, Job};
use crate::methods::sample::{Branch, best_of};
use crate::problem::budget::Budget;
use crate::problem::random::Random;
use crate::problem::{Problem, Score, Trial};
use crate::tuning::climb::BRANCHES;
use crate::tuning::tree::*;

/// The state of a world just before one impact. It is kept as the recipe that leads there, which is a hundredth
/// of the size, and costs one run to restore for a whole batch.
#[derive(Clone)]
pub(crate) struct Node {
    recipe: Arc<Recipe>,
    time: f64,
    point: Vector3<f64>,
    /// About how far the impact's parameters can move what follows, in metres.
    reach: f64,
    visits: u32,
    /// Of the world that it is part of.
    score: Score,
}

#[derive(Default)]
pub(crate) struct Tree {
    nodes: std::collections::VecDeque<Node>,
}

/// A node to grow from, and the point to grow toward.
pub(crate) struct Extension {
    node: Node,
    toward: Vector3<f64>,
}

impl Node {
    /// One for each hard impact of a world after a time, up to the first thing that goes wrong for good.
    pub fn all_of(problem: &Problem, trial: &Trial, after: f64) -> Vec<Self> {
        let limits = problem.scene().blueprint().impact;
        let looseness = limits.tilt.max(limits.bounce);
        let deadline =
            problem.first_fault(trial).iter().map(|it| it.1).reduce(f64::max).unwrap_or(problem.horizon());
        let impacts = trial
            .recording()
            .impacts()
            .iter()
            .filter(|it| looseness > 0.0 && it.time > after && it.time < deadline);
        let mut impacts: Vec<&Impact> = impacts.collect();
        impacts.sort_by(|a, b| b.speed.total_cmp(&a.speed));
        let recipe = Arc::new(trial.recipe.clone());
        let node = |impact: &&Impact| Node {
            recipe: Arc::clone(&recipe),
            time: impact.time,
            point: impact.point,
            reach: impact.speed * looseness * (deadline - impact.time),
            visits: 0,
            score: trial.score,
        };
        impacts.iter().take(NODES_A_WORLD).map(node).collect()
    }
}

impl Tree {
    pub fn add(&mut self, nodes: Vec<Node>) {
        self.nodes.extend(nodes);
        self.nodes.drain(..self.nodes.len().saturating_sub(MOST_NODES));
    }

    /// Picks a point, and the node that is nearest to it for its reach. Each visit makes a node seem further.
    pub fn choose(&mut self, problem: &Problem, random: &mut Random) -> Option<Extension> {
        let some = self.nodes.get(random.below(self.nodes.len()))?.point;
        let place = problem
            .objectives
            .get(random.below(problem.objectives.len()))
            .and_then(|objective| objective.place(problem.scene(), &some));
        let toward = place.filter(|_| random.fraction() < GOAL_BIAS).unwrap_or_else(|| {
            let (min, max) = self
                .nodes
                .iter()
                .fold((some, some), |(min, max), it| (min.inf(&it.point), max.sup(&it.point)));
            min + (max - min).map(|side| side * (1.2 * random.fraction() - 0.1))
        });
        let distance =
            |node: &Node| ((node.point - toward).norm() / node.reach + 0.5) * f64::from(1 + node.visits);
        let (_, node) =
            self.nodes.iter_mut().map(|node| (distance(node), node)).min_by(|a, b| a.0.total_cmp(&b.0))?;
        node.visits += 1;
        Some(Extension { node: node.clone(), toward })
    }
}

impl Job for Extension {
    /// Finds the world that scores best, and the nodes of the one that comes nearest to the point.
    fn work(
        self: Box<Self>,
        problem: &Problem,
        amount: f64,
        random: &mut Random,
        budget: &Budget,
    ) -> Findings {
        let Node { recipe, time, score, .. } = &self.node;
        let Some(from) = problem.replay(recipe, *time, budget) else { return Findings::default() };
        let branch = Branch { parent: &**recipe, scope: problem.scope(*time), amount, aim: None };
        let trials: Vec<Trial> = branch
            .attempts(problem, &from, 2 * BRANCHES, Score::WORST, random, budget)
            .into_iter()
            .flatten()
            .collect();
        let nearness = |trial: &Trial| {
            let later = trial.recording().impacts().iter().filter(|impact| impact.time > *time);
            later.map(|impact| (impact.point - self.toward).norm()).fold(f64::INFINITY, f64::min)
        };
        // A branch after the moment that decides a miss is its parent over again.
        let is_new = |trial: &Trial| {
            trial.met
                || trial.score.lacking != score.lacking
                || (trial.score.distance / score.distance - 1.0).abs() > NOVELTY
        };
        let nearest = trials.iter().min_by(|a, b| nearness(a).total_cmp(&nearness(b)));
        let nodes = nearest.map_or_else(Vec::new, |nearest| Node::all_of(problem, nearest, *time));
        Findings { candidate: None, newcomer: best_of(trials.into_iter().filter(is_new)), nodes }
    }
}
