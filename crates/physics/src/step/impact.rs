//! Impacts: Newton's restitution with Coulomb friction, solved together with the joints and the resting
//! contacts of the island, and never adding energy.

use std::ops::Range;

use super::Stepper;
use super::contacts::FeatureContact;
use crate::dynamics::{Approach, draw_bounce};
use crate::math::{Real, Vec3};
use crate::world::{Inputs, WorldState, rolling_resistance};
use crate::{Impact, Scene};

/// A bounce whose impulse the solver has yet to find.
#[derive(Debug)]
pub(super) struct PendingImpact {
    impact: Impact,
    constraints: Range<usize>,
}

impl<T: Real> Stepper<T> {
    /// Before a step, changes the island's velocities at once if a pair has hit, a joint has reached a limit,
    /// or a body needs an impact. It returns false, and changes nothing, if a joint must break first.
    pub(super) fn solve_impact(&mut self, scene: &Scene, world: &mut WorldState<T>, inputs: &Inputs) -> bool {
        let mut is_needed = false;
        for &body in &self.island.bodies {
            is_needed |= std::mem::take(&mut world.bodies[body].needs_impact);
        }
        let closes = |it: &FeatureContact<T>| {
            self.strikes(it)
                && it.speed(&self.system.members) < -world.detector.pairs[it.pair].scale.rest_speed
        };
        self.system.has_impact =
            is_needed || self.contacts.iter().any(closes) || self.system.reaches_a_limit(scene, world);
        if self.system.has_impact {
            self.system.load_bodies(scene, world, |member| &member.now);
            self.bounce(scene, world, inputs);
            if scene.can_break && self.system.overloads_a_joint(scene, world) {
                self.island.bodies.iter().for_each(|&body| world.bodies[body].needs_impact = true);
                return false;
            }
            self.record_impacts(world);
            self.system
                .members
                .iter_mut()
                .zip(&self.system.solver.twists)
                .for_each(|(member, twist)| member.twist = *twist);
        }
        true
    }

    /// Whether a contact is one of those that cause the impact.
    fn strikes(&self, contact: &FeatureContact<T>) -> bool {
        Some(contact.pair) == self.hit_pair
    }

    /// Solves an impact on the solver's twists.
    fn bounce(&mut self, scene: &Scene, world: &mut WorldState<T>, inputs: &Inputs) {
        self.system.clear_constraints();
        self.impacts.clear();
        self.system.add_joints_to_impact(scene);
        let mut first = 0;
        while let Some(pair) = self.contacts.get(first).map(|contact| contact.pair) {
            let count = self.contacts[first..].iter().take_while(|contact| contact.pair == pair).count();
            self.add_pair_to_impact(scene, world, inputs, first..first + count);
            first += count;
        }
        self.before.clone_from(&self.system.solver.twists);
        self.system.solver.solve(self.convergence(scene));
    }

    /// Takes from the impact any energy that it has added, and records it.
    fn record_impacts(&mut self, world: &mut WorldState<T>) {
        let share = if self.impacts.is_empty() {
            1.0
        } else {
            self.system.solver.cap_energy(&self.before, T::zero())
        };
        for PendingImpact { impact, constraints } in self.impacts.iter().filter(|_| !T::IS_DUAL) {
            let parts = self.system.solver.contacts[constraints.clone()].iter().map(|constraint| {
                (self.contacts[constraint.source].at.point.value(), constraint.normal_impulse.value() * share)
            });
            world.recording.impacts.push(impact.of_parts(parts));
        }
    }

    /// Adds the contacts of one pair. Its fastest feature names the impact, whose parameters all of them share.
    fn add_pair_to_impact(
        &mut self,
        scene: &Scene,
        world: &mut WorldState<T>,
        inputs: &Inputs,
        range: Range<usize>,
    ) {
        let pair = &world.detector.pairs[self.contacts[range.start].pair];
        // The default resistance of a round body is there to bring it to rest, and leaves its bounces alone.
        let (bodies, threshold, resistance) =
            (pair.bodies, pair.scale.bounce_speed, rolling_resistance(scene, pair.bodies, false));
        let striking = range.clone().filter(|&index| self.strikes(&self.contacts[index]));
        let fastest = striking
            .map(|index| (index, -self.contacts[index].speed(&self.system.members)))
            .filter(|&(_, speed)| speed > threshold)
            // Rounding must not choose among the corners of a face that lands flat.
            .reduce(|a, b| if b.1 > a.1 * (1.0 + 1e-6) { b } else { a });
        let bounce = fastest.map(|(index, speed)| {
            let contact = &self.contacts[index];
            let velocity = contact.velocity(&self.system.members);
            let approach = Approach { bodies, id: contact.id, at: contact.at, velocity, speed };
            draw_bounce(scene, world, inputs, self.system.now.value(), &approach)
        });
        let first = self.system.solver.contacts.len();
        for (index, contact) in range.clone().zip(&self.contacts[range]) {
            let (strikes, rests) = (self.strikes(contact), contact.cached.is_some());
            if !strikes && !rests {
                continue;
            }
            let (mut normal, mut target) = (contact.at.normal, Vec3::zero());
            if let Some((_, restitution, tilt)) = bounce
                && strikes
                && -contact.speed(&self.system.members) > threshold
            {
                normal = (normal + tilt.across(normal)).unit();
                target = normal * -(contact.velocity(&self.system.members).dot(normal) * restitution);
            }
            let constraint = self.constraint(index, contact.at.point, normal, |member| &member.now);
            self.system.solver.contacts.push_mut(constraint).target = target;
            let resistance =
                self.system.resistance(scene, contact.slots, contact.at.normal.value(), resistance);
            self.system.solver.add_resistance(resistance, Vec3::zero());
        }
        let constraints = first..self.system.solver.contacts.len();
        self.impacts.extend(bounce.map(|(impact, ..)| PendingImpact { impact, constraints }));
    }
}
