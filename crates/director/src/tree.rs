//! Randomized path planning: a tree over impact states, grown toward the goal and into empty space.
//!
//! Branching from the best worlds stalls where the miss misleads, as it does for a ball that lies just outside
//! the wall of its crate. The tree goes by where worlds have been, not by how well they did.

use std::sync::Arc;

use manyworlds_physics::Impact;
use manyworlds_worlds::Recipe;
use nalgebra::Vector3;

use crate::branch::{BROOD, Branch, best_of};
use crate::chance::Chance;
use crate::effort::Effort;
use crate::task::{Score, Task, Trial};

/// Beyond this many nodes the oldest are forgotten, which bounds both memory and the search for the nearest.
const MOST_NODES: usize = 2048;
/// The most nodes that one world adds: its hardest impacts.
const NODES_A_WORLD: usize = 8;
/// The part of all extensions that head for the goal.
const GOAL_BIAS: f64 = 0.5;
/// A world is new if its score differs from its parent's by this part.
const NOVELTY: f64 = 0.03;

/// The state of a world just before one impact. It is kept as the recipe that leads there, which is a hundredth
/// of the size, and costs one run to restore for a whole brood.
#[derive(Clone)]
struct Node {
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

/// What an extension found.
pub(crate) struct Growth {
    /// The world that scores best.
    pub best: Option<Trial>,
    /// The nodes of the world that came nearest to the point.
    pub twig: Twig,
}

/// The nodes of one world.
#[derive(Default)]
pub(crate) struct Twig(Vec<Node>);

impl Twig {
    /// From the impacts after a time, up to the first thing that goes wrong for good.
    pub fn of(task: &Task, trial: &Trial, after: f64) -> Self {
        let limits = task.scene().blueprint().impact;
        let looseness = limits.tilt.max(limits.bounce);
        let deadline =
            task.first_fault(trial).iter().map(|it| it.1).reduce(f64::max).unwrap_or(task.horizon());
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
        Self(impacts.iter().take(NODES_A_WORLD).map(node).collect())
    }
}

impl Tree {
    pub fn graft(&mut self, twig: Twig) {
        self.nodes.extend(twig.0);
        self.nodes.drain(..self.nodes.len().saturating_sub(MOST_NODES));
    }

    /// Picks a point, and the node that is nearest to it for its reach. Each visit makes a node seem further.
    pub fn choose(&mut self, task: &Task, chance: &mut Chance) -> Option<Extension> {
        let some = self.nodes.get(chance.below(self.nodes.len()))?.point;
        let place =
            task.aims.get(chance.below(task.aims.len())).and_then(|aim| aim.place(task.scene(), &some));
        let toward = place.filter(|_| chance.fraction() < GOAL_BIAS).unwrap_or_else(|| {
            let (min, max) = self
                .nodes
                .iter()
                .fold((some, some), |(min, max), it| (min.inf(&it.point), max.sup(&it.point)));
            min + (max - min).map(|side| side * (1.2 * chance.fraction() - 0.1))
        });
        let distance =
            |node: &Node| ((node.point - toward).norm() / node.reach + 0.5) * f64::from(1 + node.visits);
        let (_, node) =
            self.nodes.iter_mut().map(|node| (distance(node), node)).min_by(|a, b| a.0.total_cmp(&b.0))?;
        node.visits += 1;
        Some(Extension { node: node.clone(), toward })
    }
}

impl Extension {
    pub fn grow(&self, task: &Task, amount: f64, chance: &mut Chance, effort: &Effort) -> Option<Growth> {
        let Node { recipe, time, score, .. } = &self.node;
        let from = task.replay(recipe, *time, effort)?;
        let branch = Branch { parent: recipe, scope: task.scope(*time), amount };
        let trials: Vec<Trial> = branch
            .attempts(task, &from, 2 * BROOD, Score::WORST, chance, effort)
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
        let nearest = trials.iter().min_by(|a, b| nearness(a).total_cmp(&nearness(b)))?;
        Some(Growth {
            twig: Twig::of(task, nearest, *time),
            best: best_of(trials.into_iter().filter(is_new)),
        })
    }
}
