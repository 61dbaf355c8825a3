//! Choosing the features that the solver gets, and turning them into its blocks.

use super::island::{Island, Member, Placement};
use super::{World, material, reduce};
use crate::Scene;
use crate::collision::{Anchored, Proximity};
use crate::math::{Real, Twist, Vec3};
use crate::solver::{ContactBlock, ResistanceBlock};

/// A feature that bore a load stays in the solver until it is this many slops open.
const HOLD_OPEN: f64 = 10.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Contact<T> {
    pub pair: usize,
    pub id: u64,
    pub slots: [usize; 2],
    /// Whether the second body is fixed.
    pub is_grounded: bool,
    pub feature: Anchored,
    /// At the start of the step.
    pub at: Proximity<T>,
    /// Its index among the pair's loads, if it bore one in the last step.
    pub load: Option<usize>,
    pub friction: T,
    /// The lengths of rolling and of spinning friction.
    pub resistance: [f64; 2],
    /// Whether the step's solver has it.
    pub is_held: bool,
    /// In a batched step, the impulse that stopped it, if it came in from afar or fast enough to bounce.
    pub landing: Option<f64>,
}

impl<T: Real> Contact<T> {
    /// The first body's velocity against the second's, at the start of the step.
    #[inline]
    pub fn velocity(&self, members: &[Member<T>]) -> Vec3<T> {
        let of = |slot: usize| members[slot].twist.at(self.at.point - members[slot].now.center);
        if self.is_grounded { of(self.slots[0]) } else { of(self.slots[0]) - of(self.slots[1]) }
    }

    /// The value of its speed along the normal, which is negative as it closes.
    #[inline]
    pub fn speed(&self, members: &[Member<T>]) -> f64 {
        let point = self.at.point.value();
        let of = |slot: usize| members[slot].twist.value().at(point - members[slot].now.center.value());
        self.at.normal.value().dot(if self.is_grounded {
            of(self.slots[0])
        } else {
            of(self.slots[0]) - of(self.slots[1])
        })
    }
}

impl<T: Real> World<T> {
    /// Lists the features that touch. A batched step lists those that could touch before it ends, too.
    pub(super) fn gather_contacts(&mut self, scene: &Scene) {
        self.island.contacts.clear();
        self.island.spares.clear();
        if self.loads.len() < self.tracker.pairs.len() {
            self.loads.resize_with(self.tracker.pairs.len(), Vec::new);
        }
        let (now, is_batched) = (self.island.now.value(), self.island.roster.is_batched);
        if is_batched {
            self.island.step = self.pace(scene);
        }
        for at in 0..self.island.roster.pairs.len() {
            let pair = self.island.roster.pairs[at];
            let is_near = if is_batched {
                self.tracker.look_ahead(scene, pair, now, self.island.step)
            } else {
                self.tracker.look(scene, pair, now)
            };
            if is_near && !self.tracker.pairs[pair].manifold.features.is_empty() {
                self.gather_pair(scene, pair);
            }
        }
    }

    #[inline]
    fn gather_pair(&mut self, scene: &Scene, index: usize) {
        let bodies = self.tracker.pairs[index].bodies;
        let slots = [self.slot(scene, Some(bodies[0])), self.slot(scene, Some(bodies[1]))];
        let (friction, static_friction) = self.friction(scene, bodies);
        // Nothing stops a ball on a surface with no friction.
        let of_round =
            if friction.value() > 0.0 { material::resistance_of_round(scene, bodies) } else { 0.0 };
        let resistance = material::resistance(scene, bodies, of_round);
        let (island, pair, loads) = (&mut *self.island, &self.tracker.pairs[index], &self.loads[index]);
        let (features, members) = (&pair.manifold.features, slots.map(|slot| &island.members[slot]));
        let load_of = |id: u64| loads.iter().position(|load| load.id == id);
        // How far a point could close in a batched step, if whatever the other body rides on stopped it dead.
        let travel = |at: &Proximity| {
            let speed = |member: &Member<T>| {
                member.twist.value().at(at.point - member.now.center.value()).dot(at.normal)
            };
            island.step
                * ((-speed(members[0])).max(0.0) + speed(members[1]).max(0.0) + pair.scale.bounce_speed)
        };
        island.candidates.clear();
        for (at, feature) in features.iter().enumerate() {
            let gap = feature.proximity.gap;
            if gap < pair.scale.slop
                || (gap < HOLD_OPEN * pair.scale.slop && load_of(feature.id).is_some())
                || (island.roster.is_batched && gap < travel(&feature.proximity))
            {
                island.candidates.push((at, 0.0));
            }
        }
        let kept = reduce::choose(&mut island.candidates, features, &pair.scale, |id| load_of(id).is_some());
        island.spares.extend(island.candidates[kept..].iter().map(|&(at, _)| (index, features[at].id)));

        let is_grounded = scene.bodies[bodies[1]].is_fixed;
        for found in island.candidates[..kept].iter().map(|&(at, _)| &features[at]) {
            let feature = found.anchored(pair.manifold.poses());
            // The probe has the values already. A dual run only adds their derivatives.
            let at = if T::IS_DUAL {
                feature.proximity([&members[0].now.pose, &members[1].now.pose]).with_value(&found.proximity)
            } else {
                found.proximity.lift()
            };
            let (id, load) = (found.id, load_of(found.id));
            let contact = island.contacts.push_mut(Contact {
                pair: index,
                id,
                slots,
                is_grounded,
                feature,
                at,
                load,
                friction,
                resistance,
                is_held: false,
                landing: None,
            });
            if let Some(sticking) = static_friction
                && contact.velocity(&island.members).across(at.normal).value().norm() < pair.scale.creep
            {
                contact.friction = sticking;
            }
        }
    }
}

impl<T: Real> Island<T> {
    /// Gives the solver a contact, acting at a point and along a normal on bodies that stand at `placement`.
    #[inline(always)]
    pub fn add_block(
        &mut self,
        index: usize,
        point: Vec3<T>,
        normal: Vec3<T>,
        placement: fn(&Member<T>) -> &Placement<T>,
    ) -> &mut ContactBlock<T> {
        let contact = &self.contacts[index];
        let arm = |side: usize| point - placement(&self.members[contact.slots[side]]).center;
        let arms = [arm(0), if contact.is_grounded { Vec3::zero() } else { arm(1) }];
        self.blocks.push(index);
        self.solver.contacts.push_mut(ContactBlock::new(
            contact.slots,
            contact.is_grounded,
            arms,
            normal,
            contact.friction,
            &self.solver.mobilities,
        ))
    }

    /// Adds rolling and spinning friction of these lengths to the latest block, starting from an impulse.
    #[inline]
    pub fn add_resistance(&mut self, lengths: [f64; 2], warm: Vec3<T>) {
        if lengths != [0.0; 2] {
            let solver = &mut self.solver;
            solver.resistances.extend(ResistanceBlock::new(
                &solver.contacts,
                lengths,
                warm,
                &solver.mobilities,
            ));
        }
    }

    /// What a block, and its rolling and spinning friction, have borne over the step.
    #[inline]
    pub fn wrench(&self, block: usize) -> Twist<T> {
        let resistances = &self.solver.resistances;
        let found = resistances.binary_search_by_key(&block, |it| it.contact);
        let angular = found.map_or(Vec3::zero(), |at| resistances[at].impulse);
        Twist { linear: self.solver.contacts[block].impulse, angular }.scaled(1.0 / self.step)
    }
}
