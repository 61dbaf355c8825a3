//! The broad phase: a dynamic tree over the bodies that move, and a fixed hierarchy over the rest.
//!
//! Bodies renew their motion at different times, so the tree is kept up one body at a time. Each has a box with
//! room to spare, and looks for new neighbours only when its motion leaves that box. Neighbours are sorted, so
//! the shape of the tree has no bearing on any motion.

use super::dynamic_tree::DynamicTree;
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
    /// Each body's box. It is empty for one that is fixed, or not in the world.
    boxes: Vec<Aabb>,
    tree: DynamicTree,
    found: Scratch<Vec<usize>>,
}

clone_in_place! { BroadPhase: boxes, tree, found }

impl BroadPhase {
    pub fn reset(&mut self, scene: &Scene) {
        self.boxes.clear();
        self.boxes.resize(scene.bodies.len(), Aabb::EMPTY);
        self.tree.reset(scene.bodies.len());
    }

    /// Lets `near` find a body that has no box yet. It makes no pairs.
    pub fn announce(&mut self, body: usize, bounds: &Aabb) {
        self.tree.place(body, bounds);
    }

    /// Visits each body that is not fixed and may reach into a box, in no set order.
    pub fn near(&mut self, bounds: &Aabb, visit: impl FnMut(usize)) {
        self.tree.overlapping(bounds, visit);
    }

    /// Lists the colliders in a box that a body can collide with, in rising order.
    fn find(&mut self, scene: &Scene, body: usize, bounds: Aabb) {
        let (found, model) = (&mut self.found.0, &scene.bodies[body]);
        found.clear();
        self.tree.overlapping(&bounds, |other| {
            // Two bodies that only ever follow keyframes have nothing to do with each other, unless one can break.
            let can_meet =
                || [model, &scene.bodies[other]].iter().any(|it| it.release.min(it.breaks_at).is_finite());
            if other != body && self.boxes[other].overlaps(&bounds) && can_meet() {
                found.push(scene.bodies[other].colliders.start);
            }
        });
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
    pub fn refit(&mut self, scene: &Scene, body: usize) {
        let model = &scene.bodies[body];
        let own = scene.colliders[model.colliders.start].tree.bounds();
        let swept = self.proxies[body].swept(&own).grown(12.0 * model.scale.slop);
        self.fit(scene, body, swept, swept.grown(ROOM * model.radius));
    }

    /// Replaces a body's box with `roomy`, unless it holds `needed` and is not much larger than `roomy`. Says whether
    /// it did, in which case the body's pairs may have changed.
    #[inline]
    pub fn fit(&mut self, scene: &Scene, body: usize, needed: Aabb, roomy: Aabb) -> bool {
        let size = |bounds: &Aabb| bounds.half_size().norm_squared();
        let suits = self.broad_phase.boxes[body].contains(&needed)
            && size(&self.broad_phase.boxes[body]) < TOO_LOOSE * TOO_LOOSE * size(&roomy);
        if !suits {
            self.replace_box(scene, body, roomy);
        }
        !suits
    }

    /// For a body that can now collide with others than before.
    pub fn find_neighbours_again(&mut self, scene: &Scene, body: usize) {
        self.replace_box(scene, body, self.broad_phase.boxes[body]);
    }

    fn replace_box(&mut self, scene: &Scene, body: usize, bounds: Aabb) {
        self.broad_phase.boxes[body] = bounds;
        self.broad_phase.tree.place(body, &bounds);
        self.broad_phase.find(scene, body, bounds);
        for at in (0..self.proxies[body].pairs.len()).rev() {
            let (collider, pair) = self.proxies[body].pairs[at];
            if !self.pairs[pair].linked && self.broad_phase.found.0.binary_search(&collider).is_err() {
                self.unpair(pair);
            }
        }
        for at in 0..self.broad_phase.found.0.len() {
            let collider = self.broad_phase.found.0[at];
            if self.proxies[body].pairs.binary_search_by_key(&collider, |pair| pair.0).is_err() {
                self.pair(scene, [scene.bodies[body].colliders.start, collider]);
            }
        }
    }

    pub(super) fn remove_from_broad_phase(&mut self, body: usize) {
        self.broad_phase.boxes[body] = Aabb::EMPTY;
        self.broad_phase.tree.remove(body);
        while let Some(&(_, pair)) = self.proxies[body].pairs.last() {
            self.unpair(pair);
        }
    }

    fn pair(&mut self, scene: &Scene, colliders: [usize; 2]) {
        let index = self.spare.pop().unwrap_or(self.pairs.len());
        match self.pairs.get_mut(index) {
            Some(pair) => pair.reuse(scene, colliders),
            None => {
                self.pairs.push(Pair::new(scene, colliders));
                self.holders.push(None);
            }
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
        self.pairs[index].cancel_hit();
        self.orphans.extend(self.holders[index].take());
        for body in self.pairs[index].bodies {
            self.proxies[body].pairs.retain(|pair| pair.1 != index);
        }
        self.spare.push(index);
    }
}
