//! Impacts: Newton's restitution with Coulomb friction, solved together with the joints and the resting
//! contacts of the island, and never adding energy.

use std::ops::Range;

use super::Stepper;
use super::contacts::Contact;
use crate::math::{Real, Vec3};
use crate::world::{Inputs, WorldState, rolling_resistance};
use crate::{Impact, Quantity, Scene, mix};

/// A tilt may use this share of what would keep the bodies from parting along their true normal.
const TILT_SAFETY: f64 = 0.5;

/// A bounce whose impulse the solver has yet to find.
#[derive(Debug)]
pub(super) struct PendingImpact {
    impact: Impact,
    constraints: Range<usize>,
}

impl<T: Real> Stepper<T> {
    /// Before a smooth step, changes the island's velocities at once if a pair has hit, a joint has reached a limit,
    /// or a body needs an impact.
    pub(super) fn solve_impact(&mut self, scene: &Scene, world: &mut WorldState<T>, inputs: &Inputs) {
        let mut is_needed = false;
        for &body in &self.island.bodies {
            is_needed |= std::mem::take(&mut world.bodies[body].needs_impact);
        }
        let closes = |it: &Contact<T>| {
            self.strikes(it) && it.speed(&self.members) < -world.detector.pairs[it.pair].scale.rest_speed
        };
        self.has_impact = !self.island.is_batched
            && (is_needed || self.contacts.iter().any(closes) || self.reaches_a_limit(scene, world));
        if self.has_impact {
            self.load_bodies(scene, world, |member| &member.now);
            self.bounce(scene, world, inputs, T::zero());
            self.members
                .iter_mut()
                .zip(&self.solver.twists)
                .for_each(|(member, twist)| member.twist = *twist);
        }
    }

    /// After a batched step has stopped the features that came in fast, gives them their bounce. It goes
    /// into the velocity that the step ends with, so they bounce from where they landed.
    pub(super) fn apply_restitution(&mut self, scene: &Scene, world: &mut WorldState<T>, inputs: &Inputs) {
        if !self.island.is_batched {
            return;
        }
        self.members
            .iter_mut()
            .zip(&self.solver.twists)
            .for_each(|(member, twist)| member.predicted = *twist);
        if self.contacts.iter().any(|contact| self.strikes(contact)) {
            let work = (self.solver.power(&self.before) + self.solver.power(&self.solver.twists)) * 0.5;
            self.bounce(scene, world, inputs, -work.at_most(0.0));
        }
    }

    /// Whether a contact is one of those that cause the impact.
    fn strikes(&self, contact: &Contact<T>) -> bool {
        if self.island.is_batched { contact.landing.is_some() } else { Some(contact.pair) == self.hit_pair }
    }

    /// Solves an impact on the solver's twists, and records it. The kinetic energy may rise by `credit` at most.
    fn bounce(&mut self, scene: &Scene, world: &mut WorldState<T>, inputs: &Inputs, credit: T) {
        self.clear_constraints();
        self.impacts.clear();
        self.add_joints_to_impact(scene);
        let mut first = 0;
        while let Some(pair) = self.contacts.get(first).map(|contact| contact.pair) {
            let count = self.contacts[first..].iter().take_while(|contact| contact.pair == pair).count();
            self.add_pair_to_impact(scene, world, inputs, first..first + count);
            first += count;
        }
        self.before.clone_from(&self.solver.twists);
        self.solver.solve(self.convergence(scene));
        let share = self.cap_energy(credit);
        for PendingImpact { impact, constraints } in self.impacts.iter().filter(|_| !T::IS_DUAL) {
            let parts = self.solver.contacts[constraints.clone()].iter().map(|constraint| {
                let contact = &self.contacts[constraint.source];
                (
                    contact.at.point.value(),
                    constraint.normal_impulse.value() * share + contact.landing.unwrap_or(0.0),
                )
            });
            let (impulse, first): (f64, Vec3) = (parts.clone().map(|part| part.1).sum(), impact.point.into());
            // Where several features strike together, the impact is at their centre of pressure.
            let whole = impulse.max(f64::MIN_POSITIVE);
            let point = parts.fold(first, |sum, (point, part)| sum + (point - first) * (part / whole));
            world.recording.impacts.push(Impact { impulse, point: point.into(), ..*impact });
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
        let (threshold, resistance) =
            (pair.scale.bounce_speed, rolling_resistance(scene, pair.bodies, false));
        let striking = range.clone().filter(|&index| self.strikes(&self.contacts[index]));
        let fastest = striking
            .map(|index| (index, -self.contacts[index].speed(&self.members)))
            .filter(|&(_, speed)| speed > threshold)
            // Rounding must not choose among the corners of a face that lands flat.
            .reduce(|a, b| if b.1 > a.1 * (1.0 + 1e-6) { b } else { a });
        let bounce = fastest.map(|(index, speed)| self.draw_bounce(scene, world, inputs, index, speed));
        let first = self.solver.contacts.len();
        for (index, contact) in range.clone().zip(&self.contacts[range]) {
            let (strikes, rests) =
                (self.strikes(contact), contact.cached.is_some() && !self.island.is_batched);
            if !strikes && !rests {
                continue;
            }
            let (mut normal, mut target) = (contact.at.normal, Vec3::zero());
            if let Some((_, restitution, tilt)) = bounce
                && strikes
                && -contact.speed(&self.members) > threshold
            {
                normal = (normal + tilt.across(normal)).unit();
                target = normal * -(contact.velocity(&self.members).dot(normal) * restitution);
            }
            let constraint = self.constraint(index, contact.at.point, normal, |member| &member.now);
            self.solver.contacts.push_mut(constraint).target = target;
            self.solver.add_resistance(contact.resistance_of(scene, &self.members, resistance), Vec3::zero());
        }
        let constraints = first..self.solver.contacts.len();
        self.impacts.extend(bounce.map(|(impact, ..)| PendingImpact { impact, constraints }));
    }

    /// The impact at a contact, its restitution, and what is added to its normal.
    fn draw_bounce(
        &self,
        scene: &Scene,
        world: &mut WorldState<T>,
        inputs: &Inputs,
        index: usize,
        speed: f64,
    ) -> (Impact, T, Vec3<T>) {
        let contact = &self.contacts[index];
        let (bodies, time, normal) =
            (world.detector.pairs[contact.pair].bodies, self.now.value(), contact.at.normal);
        let feature = mix(mix(scene.bodies[bodies[0]].key, scene.bodies[bodies[1]].key), contact.id);
        let (key, point) = (mix(feature, world.count_bounce(feature)), contact.at.point.value().into());
        let impact = Impact { time, bodies, key, point, normal: normal.value().into(), speed, impulse: 0.0 };

        let (own, limits) = (inputs.of(key, time, bodies.map(Some)), scene.blueprint().impact);
        let factor: T = own.scalar(Quantity::ImpactBounce, 1.0, limits.bounce);
        let restitution = (world.restitution(scene, bodies) * factor).clamped(0.0, 1.0);
        if limits.tilt == 0.0 {
            return (impact, restitution, Vec3::zero());
        }
        // The two shares fill a square, which is pressed into the disc of the limit.
        let [a, b] = [0, 1].map(|component| own.offset::<T>(Quantity::ImpactTilt, component, limits.tilt));
        let press = |other: T| (other * other * (-0.5 / (limits.tilt * limits.tilt)) + 1.0).sqrt();
        let across = normal.perpendicular();
        let tilt = across * (a * press(b)) + normal.cross(across) * (b * press(a));
        // At a graze, the sideways speed along a tilted normal would outweigh the bounce.
        let velocity = contact.velocity(&self.members);
        let rebound = velocity.dot(normal) * restitution * -TILT_SAFETY;
        let sideways = (restitution + 1.0) * limits.tilt;
        let spread = rebound * rebound + velocity.across(normal).norm_squared() * sideways * sideways;
        let tilt = if spread.value() > 0.0 { tilt * (rebound * spread.sqrt().recip()) } else { Vec3::zero() };
        (impact, restitution, tilt)
    }

    /// Scales the solve back until it adds no more energy than `credit`, and returns the share that is left.
    /// Newton's restitution with friction can add some, on slender bodies above all.
    fn cap_energy(&mut self, credit: T) -> f64 {
        // A share s of the impulses does the work s·before + s²·(after − before)/2.
        let (before, after) = (self.solver.power(&self.before), self.solver.power(&self.solver.twists));
        let curvature = after - before;
        if self.impacts.is_empty()
            || ((before + after) * 0.5 - credit).value() <= 1e-12 * curvature.value().abs()
            || curvature.value() <= 0.0
        {
            return 1.0;
        }
        let share = ((before * before + curvature * credit * 2.0).sqrt() - before) * curvature.recip();
        for (twist, old) in self.solver.twists.iter_mut().zip(&self.before) {
            *twist = *old + (*twist - *old) * share;
        }
        share.value()
    }
}
