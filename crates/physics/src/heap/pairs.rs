//! Keeping a contact for each pair of the broad phase that the heap is concerned with.
//!
//! The forces of a pair that no heap holds are in the world's cache, which is where sparse islands keep theirs. So
//! freezing, waking and changing between the two kinds of step all hand them over in the same way.

use super::colouring::Backing;
use super::contact::{Contact, Point};
use super::state::Heaps;
use super::{HeapStepper, Surroundings};
use crate::continuous::{BodyMode, Holder};
use crate::math::Real;
use crate::stats::Stage;
use crate::world::{CachedContact, WorldState};

/// Ends a contact, and leaves its forces in the world's cache.
pub(super) fn release_contact<T: Real>(
    world: &mut WorldState<T>,
    heaps: &mut Heaps<T>,
    contact: &mut Contact<T>,
    now: f64,
) {
    if let Some(index) = contact.pair {
        world.detector.holders[index] = None;
        let modes = contact.bodies.map(|body| world.detector.proxies[body].mode);
        let cache = &mut world.contact_cache[index];
        if !contact.flags.is_new {
            let pressed = contact.points.iter().filter(|point| point.is_pressed());
            cache.extend(pressed.map(|point| CachedContact { id: point.id, wrench: point.wrench }));
        }
        if !contact.bodies.iter().any(|&body| world.detector.proxies[body].is_simulated()) {
            cache.clear();
        }
        for point in contact.points.iter().filter(|point| contact.scale.has_sunk(point.at.gap.value())) {
            let poses = contact.bodies.map(|body| world.detector.proxies[body].frame(now).pose);
            world.detector.pairs[index].pin_sunk(point.id, point.feature, poses.each_ref());
        }
        let is_linked = !cache.is_empty() || (contact.flags.is_touching && modes.contains(&BodyMode::Frozen));
        world.detector.pairs[index].linked = is_linked;
        if contact.flags.is_touching && !is_linked {
            world.end_touch(index, now);
        }
    }
    heaps.recycle(contact);
}

impl<T: Real> HeapStepper<T> {
    /// Ends the contacts, of any heap, whose pairs the broad phase has dropped.
    #[inline]
    pub(super) fn drop_orphans(&mut self, cx: &mut Surroundings<T>) {
        while let Some(holder) = cx.world.detector.orphans.pop() {
            if holder.heap() == self.id {
                cx.heaps.recycle(&mut self.heap.contacts[holder.contact()]);
            } else {
                cx.heaps.with_contact(holder, Heaps::recycle);
            }
        }
    }

    /// Finds a contact's slots, or ends it if it is no longer the heap's concern.
    #[inline]
    pub(super) fn check_contact(&mut self, cx: &mut Surroundings<T>, index: usize) {
        let Contact { pair: Some(pair), bodies, .. } = self.heap.contacts[index] else { return };
        let slots = [self.slot_of(cx, Some(bodies[0])), self.slot_of(cx, Some(bodies[1]))];
        self.heap.contacts[index].slots = slots;
        if slots.iter().any(|&slot| self.slots[slot].backing != Backing::Still) {
            // Keyframes may have turned its body from the course that the last step took it to be on.
            self.heap.contacts[index].clear = 0.0;
        }
        let is_backed = |side: usize| !cx.world.detector.proxies[bodies[side]].is_loose();
        let belongs = match slots.map(|slot| self.slots[slot].is_moved) {
            [true, true] => true,
            [true, false] => is_backed(1),
            [false, true] => is_backed(0),
            [false, false] => false,
        };
        if !belongs {
            release_contact(cx.world, cx.heaps, &mut self.heap.contacts[index], self.system.now.value());
        } else if self.heap.contacts[index].flags.is_watched {
            self.watch(cx, index, pair);
        }
    }

    /// Asks whether a contact's bodies ignore each other now, and follows up a deep overlap.
    #[cold]
    fn watch(&mut self, cx: &mut Surroundings<T>, index: usize, pair: usize) {
        let (contact, now) = (&mut self.heap.contacts[index], self.system.now.value());
        let poses = contact.slots.map(|slot| self.system.members[slot].now.value().pose);
        let pair = &mut cx.world.detector.pairs[pair];
        pair.take_pins(poses.each_ref(), |id, feature| {
            contact.points.push(Point::new(id, feature, feature.proximity(poses.each_ref()).lift()))
        });
        contact.flags.is_ignored = pair.collides_from(cx.scene, now) > now;
        if contact.flags.is_ignored {
            pair.forget_penetration(cx.scene);
        } else if pair.may_be_deep {
            pair.update_exit_path(cx.scene, poses.each_ref(), now);
            pair.may_be_deep = pair.exit_path.is_some();
        }
        if pair.exit_path.is_some() || contact.probe.exit_path.is_some() {
            contact.probe.exit_path = pair.exit_path.map(Box::new);
            contact.probe.forget();
        }
        contact.clear = 0.0;
        contact.flags.is_watched = pair.may_be_deep || !cx.scene.bodies[pair.bodies[0]].ignores.is_empty();
    }

    /// Looks through the pairs of the heap's bodies from `first` on, and of all that those bring with them. Returns
    /// how many bodies there then are.
    pub(super) fn find_pairs(&mut self, cx: &mut Surroundings<T>, first: usize) -> usize {
        let (mut at, now) = (first, self.system.now.value());
        while let Some(&body) = self.heap.bodies.get(at) {
            for connection in cx.scene.bodies[body].connections_at(now) {
                connection.other.into_iter().for_each(|other| self.take_in(cx, other));
                self.slot_of(cx, connection.other);
            }
            self.find_pairs_of(cx, body, true);
            at += 1;
        }
        cx.stats.lap(Stage::Pairs);
        at
    }

    /// Gives a contact to each pair of a body that lacks one, or notes that it is on the border.
    #[inline]
    pub(super) fn find_pairs_of(&mut self, cx: &mut Surroundings<T>, body: usize, may_take_in: bool) {
        for at in 0..cx.world.detector.proxies[body].pairs.len() {
            let detector = &cx.world.detector;
            let index = detector.proxies[body].pairs[at].1;
            if detector.holders[index].is_some_and(|holder| holder.heap() == self.id) {
                continue;
            }
            let (pair, other) = (&detector.pairs[index], detector.pairs[index].other(body));
            if detector.proxies[other].heap == Some(self.id) || !detector.proxies[other].is_loose() {
                self.add_contact(cx, index);
            } else if may_take_in && pair.linked {
                // Its own turn will come, and give the pair a contact.
                self.take_in(cx, other);
            } else if may_take_in {
                self.border.push((index, body));
            }
        }
    }

    fn add_contact(&mut self, cx: &mut Surroundings<T>, pair: usize) {
        let world = &mut *cx.world;
        if world.contact_cache.len() <= pair {
            world.contact_cache.resize_with(world.detector.pairs.len(), Vec::new);
        }
        if let Some(holder) = world.detector.holders[pair] {
            // Another heap had it, while one of its bodies was frozen.
            let now = self.system.now.value();
            cx.heaps.with_contact(holder, |heaps, contact| release_contact(world, heaps, contact, now));
        }
        let points = cx.heaps.spare_points.0.get_mut(pair).map(std::mem::take).unwrap_or_default();
        let index = self.heap.contacts.len();
        self.heap.contacts.push(Contact::new(cx.scene, world, pair, points));
        world.detector.holders[pair] = Some(Holder::new(self.id, index));
        world.detector.pairs[pair].cancel_hit();
        world.detector.pairs[pair].active.clear();
        self.check_contact(cx, index);
    }

    /// Finds the next hit of each pair that has no contact, since its other body is not the heap's. So it does for
    /// a frozen body's pair with a keyed one, which has no more steps to look after it.
    pub(super) fn predict_border(&mut self, cx: &mut Surroundings<T>) {
        let (detector, now) = (&mut cx.world.detector, self.system.now.value());
        for &body in &self.system.bodies {
            let is_frozen = detector.proxies[body].mode == BodyMode::Frozen;
            for at in 0..detector.proxies[body].pairs.len() {
                let index = detector.proxies[body].pairs[at].1;
                let is_held = detector.holders[index].is_some_and(|holder| holder.heap() == self.id);
                if !is_held
                    || (is_frozen
                        && detector.proxies[detector.pairs[index].other(body)].mode == BodyMode::Keyed)
                {
                    detector.predict_pair(cx.scene, index, body, now);
                }
            }
        }
    }
}
