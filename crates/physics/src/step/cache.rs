//! What a step leaves for the next: forces to warm start from, the links of its island, and who touches whom.

use std::ops::Range;

use super::Stepper;
use super::position_correction::is_overlap;
use crate::Scene;
use crate::math::Real;
use crate::world::{CachedContact, WorldState};

impl<T: Real> Stepper<T> {
    pub(super) fn cache_contacts(&mut self, scene: &Scene, world: &mut WorldState<T>) {
        let is_squeezed =
            !self.system.joints.is_empty() || self.contacts.iter().any(|contact| !contact.is_grounded);
        // Constraints and dropped features are both grouped by pair, in the island's order.
        let (mut constraints, mut dropped) = (0..0, 0..0);
        for at in 0..self.island.pairs.len() {
            let index = self.island.pairs[at];
            let rest = self.system.solver.contacts[constraints.end..].iter();
            let count = rest.take_while(|it| self.contacts[it.source].pair == index).count();
            constraints = constraints.end..constraints.end + count;
            let count = self.dropped[dropped.end..].iter().take_while(|it| it.0 == index).count();
            dropped = dropped.end..dropped.end + count;
            self.cache_pair(scene, world, index, constraints.clone(), dropped.clone());

            let (pair, solver) = (&mut world.detector.pairs[index], &self.system.solver);
            if is_squeezed || !pair.pins.is_empty() || pair.scale.is_thin() {
                pair.pin(solver.contacts[constraints.clone()].iter().map(|it| {
                    let correction =
                        if solver.corrections.is_empty() { 0.0 } else { it.speed(&solver.corrections) };
                    let contact = &self.contacts[it.source];
                    (
                        contact.id,
                        contact.at.gap.value() + self.system.step * (it.speed(&solver.twists) + correction),
                    )
                }));
            }
        }
    }

    /// Keeps the forces of one pair's constraints, and links its bodies if they press on each other.
    fn cache_pair(
        &mut self,
        scene: &Scene,
        world: &mut WorldState<T>,
        index: usize,
        constraints: Range<usize>,
        dropped: Range<usize>,
    ) {
        let (pair, cache) = (&mut world.detector.pairs[index], &mut world.contact_cache[index]);
        let (mut touches, mut presses) = (false, false);
        pair.active.clear();
        cache.clear();
        for at in constraints {
            let constraint = &self.system.solver.contacts[at];
            let (contact, impulse) = (&self.contacts[constraint.source], constraint.normal_impulse.value());
            let (gap, scale) = (contact.at.gap.value(), &pair.scale);
            pair.active.push(contact.id);
            touches |= impulse > 0.0 || gap < scale.slop;
            presses |= impulse > 0.0 || is_overlap(gap, scale.slop);
            if impulse > 0.0 {
                let wrench = self.system.solver.contact_impulse(at).scaled(1.0 / self.system.step);
                cache.push(CachedContact { id: contact.id, wrench });
            }
        }
        if !pair.active.is_empty() {
            pair.active.extend(self.dropped[dropped].iter().map(|&(_, id)| id));
            pair.active.sort_unstable();
        }
        pair.linked = presses;
        let keeps_touching = touches && pair.linked;
        if touches || self.hit_pair == Some(index) {
            world.begin_touch(scene, index, self.system.now.value(), |it| {
                it.detector.pairs[index].nearest_point()
            });
        }
        if !keeps_touching {
            world.end_touch(index, self.system.now.value());
        }
    }
}
