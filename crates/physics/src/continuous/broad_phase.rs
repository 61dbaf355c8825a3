//! The broad phase: sweep and prune among bodies that move, and a hierarchy over the rest.
//!
//! Bodies renew their motion at different times, so the sweep's order is kept up one body at a time. Each
//! has a box with room to spare, and looks for new neighbours only when its motion leaves that box.

use super::{Detector, Pair};
use crate::Scene;
use crate::math::Pose;
use crate::reuse::Scratch;
use crate::shape::Aabb;

/// The room around a body's motion, as a share of its radius.
const ROOM: f64 = 0.15;

/// A box whose diagonal is this many times what the motion needs is fitted again.
const TOO_LOOSE: f64 = 1.5;

#[derive(Debug, Default)]
pub(super) struct BroadPhase {
    /// The boxes of the bodies that move, in order of their low ends along the scene's sweep axis.
    order: Vec<(Aabb, usize)>,
    /// Each body's place in `order`.
    ranks: Vec<usize>,
    /// No box is longer along the axis, so none that starts further back can overlap.
    longest: f64,
    found: Scratch<Vec<usize>>,
}

clone_in_place! { BroadPhase: order, ranks, longest, found }

impl BroadPhase {
    pub fn reset(&mut self, scene: &Scene) {
        self.order.clear();
        self.ranks.clear();
        for (body, model) in scene.bodies.iter().enumerate() {
            self.ranks.push(self.order.len());
            if !model.is_fixed {
                self.order.push((Aabb::EMPTY, body));
            }
        }
        self.longest = 0.0;
    }

    /// Moves a body's box to its place in the order.
    fn place(&mut self, axis: usize, body: usize, bounds: Aabb) {
        let mut rank = self.ranks[body];
        loop {
            let next = if rank > 0 && self.order[rank - 1].0.min[axis] > bounds.min[axis] {
                rank - 1
            } else if self.order.get(rank + 1).is_some_and(|next| next.0.min[axis] < bounds.min[axis]) {
                rank + 1
            } else {
                break;
            };
            self.order[rank] = self.order[next];
            self.ranks[self.order[rank].1] = rank;
            rank = next;
        }
        (self.order[rank], self.ranks[body]) = ((bounds, body), rank);
        self.longest = self.longest.max(bounds.max[axis] - bounds.min[axis]);
    }

    /// Lists the colliders that a body's box overlaps, in rising order.
    fn find(&mut self, scene: &Scene, body: usize) {
        let found = &mut self.found.0;
        let (axis, rank, model) = (scene.sweep_axis, self.ranks[body], &scene.bodies[body]);
        let bounds = self.order[rank].0;
        found.clear();
        let first = bounds.min[axis] - self.longest;
        let before = self.order[..rank].iter().rev().take_while(|other| other.0.min[axis] >= first);
        let after = self.order[rank + 1..].iter().take_while(|other| other.0.min[axis] <= bounds.max[axis]);
        let moving = before.chain(after).filter(|other| other.0.overlaps(&bounds));
        found.extend(moving.map(|other| scene.bodies[other.1].colliders.start));
        if model.release.is_finite() {
            let (scenery, tree) = &scene.scenery;
            tree.overlapping(&bounds, |index| found.push(scenery[index]));
            let cuts = |plane: &Pose| bounds.lowest(plane.rotation.y) <= plane.origin.dot(plane.rotation.y);
            found.extend(scene.planes.iter().filter(|(_, plane)| cuts(plane)).map(|(collider, _)| collider));
        }
        let can_collide = |other: usize| {
            model.filter.meets(&scene.bodies[other].filter) && !model.never_meets.contains(&other)
        };
        found.retain(|&collider| can_collide(scene.colliders[collider].body));
        found.sort_unstable();
    }
}

impl Detector {
    /// Brings a body's pairs up to date with its motion.
    pub(super) fn refit(&mut self, scene: &Scene, body: usize) {
        let model = &scene.bodies[body];
        let own = scene.colliders[model.colliders.start].tree.bounds();
        let swept = self.proxies[body].swept(&own).grown(12.0 * model.scale.slop);
        let (old, new) =
            (self.broad_phase.order[self.broad_phase.ranks[body]].0, swept.grown(ROOM * model.radius));
        if old.contains(&swept)
            && old.half_size().norm_squared() < TOO_LOOSE * TOO_LOOSE * new.half_size().norm_squared()
        {
            return;
        }
        self.broad_phase.place(scene.sweep_axis, body, new);
        self.broad_phase.find(scene, body);
        for at in (0..self.proxies[body].pairs.len()).rev() {
            let (collider, pair) = self.proxies[body].pairs[at];
            if !self.pairs[pair].linked && self.broad_phase.found.0.binary_search(&collider).is_err() {
                self.unpair(pair);
            }
        }
        for at in 0..self.broad_phase.found.0.len() {
            let collider = self.broad_phase.found.0[at];
            if self.proxies[body].pairs.binary_search_by_key(&collider, |pair| pair.0).is_err() {
                self.pair(scene, [model.colliders.start, collider]);
            }
        }
    }

    pub(super) fn remove_from_broad_phase(&mut self, body: usize) {
        let rank = self.broad_phase.ranks[body];
        // It keeps its low end, and so its place in the order.
        self.broad_phase.order[rank].0.max = Aabb::EMPTY.max;
        while let Some(&(_, pair)) = self.proxies[body].pairs.last() {
            self.unpair(pair);
        }
    }

    fn pair(&mut self, scene: &Scene, colliders: [usize; 2]) {
        let index = self.spare.pop().unwrap_or(self.pairs.len());
        match self.pairs.get_mut(index) {
            Some(pair) => pair.reuse(scene, colliders),
            None => self.pairs.push(Pair::new(scene, colliders)),
        }
        for [mine, theirs] in [colliders, [colliders[1], colliders[0]]] {
            let body = scene.colliders[mine].body;
            if !scene.bodies[body].is_fixed {
                let pairs = &mut self.proxies[body].pairs;
                pairs.insert(pairs.partition_point(|pair| pair.0 < theirs), (theirs, index));
            }
        }
    }

    fn unpair(&mut self, index: usize) {
        self.pairs[index].epoch += 1;
        for body in self.pairs[index].bodies {
            self.proxies[body].pairs.retain(|pair| pair.1 != index);
        }
        self.spare.push(index);
    }
}
