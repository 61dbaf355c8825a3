//! Subsets: sets of bodies that can be solved apart from each other.

use std::collections::{BTreeMap, BTreeSet};

use manyworlds_physics::Recording;
use manyworlds_worlds::Linked;

use crate::problem::influence::{is_mutual, is_simulated, pairs, simulated, ties};
use crate::problem::{Problem, Trial};
use crate::tuning::schedule::*;
use crate::tuning::tangle::PARTNERS;

/// Divides the simulated bodies, given some sampled worlds and perhaps one that should be kept as it is.
///
/// Two bodies go together if they are tied, or share a goal, or nearly always touch. So do two that ever touch
/// if one has no start of its own to vary, since it can only be directed through the other, or if one is in a
/// tangle, where each touches different ones in every world. Bodies with no goal among them make the first subset.
/// There are none if most of the bodies are in one tangle that has a goal.
pub(crate) fn subsets(problem: &Problem, sampled: &[Trial], kept: Option<&Recording>) -> Vec<Vec<usize>> {
    let (scene, members) = (problem.scene(), members(problem));
    let mut counts: BTreeMap<[usize; 2], usize> = BTreeMap::new();
    for pair in sampled.iter().flat_map(|trial| pairs(scene, trial.recording())) {
        *counts.entry(pair).or_default() += 1;
    }
    let active: BTreeSet<usize> = scene.varied().iter().flat_map(|draw| draw.bodies).flatten().collect();
    let marked = problem.objectives.iter().filter(|it| it.has_mark());
    let marked = marked.filter_map(|it| Some(it.goal().bodies[0]).filter(|_| it.goal().bodies.len() == 1));
    // Bodies that each have a place to go to must be kept apart, however much they touch when left to chance.
    let aimed: BTreeSet<usize> =
        marked.chain(members.iter().copied()).filter(|it| active.contains(it)).collect();
    let are_aimed = |pair: &[usize; 2]| pair.iter().all(|body| aimed.contains(body));

    let is_tangled = sampled.iter().any(|trial| problem.is_tangled(trial));
    let mut partners = vec![0; scene.blueprint().bodies.len()];
    counts.keys().flatten().for_each(|&body| partners[body] += 1);
    counts.retain(|pair, count| match are_aimed(pair) {
        true => aimed.len() == 2 && members.is_empty() && *count as f64 >= INSEPARABLE * sampled.len() as f64,
        false => {
            *count as f64 >= INSEPARABLE * sampled.len() as f64
                || pair.iter().any(|body| !active.contains(body) || is_tangled && partners[*body] > PARTNERS)
        }
    });
    let kept = kept.into_iter().flat_map(|recording| pairs(scene, recording)).filter(|pair| !are_aimed(pair));
    let subsets = divide(problem, counts.into_keys().chain(kept), members);
    let named: BTreeSet<usize> = problem.objectives.iter().flat_map(|it| it.bodies()).collect();
    let count = simulated(scene).count();
    let is_most =
        |subset: &Vec<usize>| 2 * subset.len() > count && subset.iter().any(|it| named.contains(it));
    if is_tangled && subsets.iter().any(is_most) { Vec::new() } else { subsets }
}

/// The bodies of all formations. Those that get no place must still be kept out of the others' way.
pub(crate) fn members(problem: &Problem) -> Vec<usize> {
    let formations = problem.shot.goals.iter().filter(|goal| goal.enabled && goal.formation.is_some());
    formations.flat_map(|goal| goal.bodies.iter().copied()).collect()
}

/// Divides them for carrying a take: two go together if they touch in it, or in the recording. Those that are not
/// linked to a goal or to a body that the edit has `reached` make the first subset.
pub(crate) fn islands(
    problem: &Problem,
    in_take: Vec<[usize; 2]>,
    recording: &Recording,
    reached: &[usize],
) -> Vec<Vec<usize>> {
    let scene = problem.scene();
    let in_take = in_take.into_iter().filter(|pair| pair.iter().all(|&body| is_simulated(scene, body)));
    divide(problem, pairs(scene, recording).into_iter().chain(in_take), reached.to_vec())
}

/// Joins these pairs, tied bodies, and those of one goal. `directed` bodies need a subset as those of goals do.
pub(super) fn divide(
    problem: &Problem,
    pairs: impl Iterator<Item = [usize; 2]>,
    mut directed: Vec<usize>,
) -> Vec<Vec<usize>> {
    let (scene, mut linked) = (problem.scene(), Linked::new(problem.scene()));
    // What is glued, or in one heap, when the problem's worlds begin cannot be simulated apart.
    let start = problem.start();
    let held = start.recording().influences().filter(|it| it.end >= start.time() && is_mutual(scene, it));
    let heaps = start.heaps().flat_map(|heap| heap.iter().map(|&body| [heap[0], body]));
    for pair in pairs.chain(heaps).chain(ties(scene).chain(held.copied()).map(|tie| tie.bodies)) {
        linked.join(pair);
    }
    for objective in &problem.objectives {
        let bodies: Vec<usize> = objective.bodies().filter(|&body| is_simulated(scene, body)).collect();
        for &pair in bodies.array_windows() {
            linked.join(pair);
        }
        directed.extend(bodies);
    }
    let directed: BTreeSet<usize> = directed.into_iter().map(|body| linked.lowest(body)).collect();
    let mut subsets: BTreeMap<Option<usize>, Vec<usize>> = BTreeMap::new();
    for body in simulated(scene) {
        subsets.entry(Some(linked.lowest(body)).filter(|it| directed.contains(it))).or_default().push(body);
    }
    subsets.into_values().collect()
}
