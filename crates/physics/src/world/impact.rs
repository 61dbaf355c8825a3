//! Impacts: Newton's restitution with Coulomb friction, solved together with the joints and the resting
//! contacts of the island, and never adding energy.

use std::ops::Range;

use super::contacts::Contact;
use super::island::{Member, Placement};
use super::joints::Pass;
use super::{Inputs, World, material};
use crate::math::{Real, Vec3};
use crate::solver::Mobility;
use crate::{Impact, Quantity, Scene, mix};

/// A tilt may use this share of what would keep the bodies from parting along their true normal.
const TILT_SAFETY: f64 = 0.5;

/// A bounce that the solver is working on.
#[derive(Debug)]
pub(super) struct Strike {
    impact: Impact,
    blocks: Range<usize>,
}

impl<T: Real> World<T> {
    /// Changes the island's velocities at once, if a pair has hit or a joint was jolted.
    pub(super) fn resolve_impact(&mut self, scene: &Scene, inputs: &Inputs) {
        let island = &mut *self.island;
        let mut is_jolted = false;
        for &body in &island.roster.bodies {
            is_jolted |= std::mem::take(&mut self.bodies[body].is_jolted);
        }
        let creep = island.struck.map_or(0.0, |pair| self.tracker.pairs[pair].scale.creep);
        let closes = |contact: &Contact<T>| {
            Some(contact.pair) == island.struck && contact.speed(&island.members) < -creep
        };
        island.has_impact = !island.roster.is_batched && (is_jolted || island.contacts.iter().any(closes));
        if !island.roster.is_batched && !self.island.has_impact {
            self.island.has_impact = self.reaches_a_limit(scene);
        }
        if !self.island.has_impact {
            return;
        }
        self.load_solver(scene, |member| &member.now);
        let struck = self.island.struck;
        self.strike(scene, inputs, T::zero(), |contact| {
            (Some(contact.pair) == struck, contact.load.is_some())
        });
        let island = &mut *self.island;
        for (member, twist) in island.members.iter_mut().zip(&island.solver.twists) {
            member.twist = *twist;
        }
    }

    /// After a batched step has stopped the features that came in fast, gives them their bounce. It goes
    /// into the velocity that the step ends with, so they bounce from where they landed.
    pub(super) fn rebound(&mut self, scene: &Scene, inputs: &Inputs) {
        let island = &mut *self.island;
        if !island.roster.is_batched {
            return;
        }
        let has_landings = island.contacts.iter().any(|contact| contact.landing.is_some());
        let work = if has_landings {
            (island.solver.power(&island.before) + island.solver.power(&island.solver.twists)) * 0.5
        } else {
            T::zero()
        };
        for (member, twist) in island.members.iter_mut().zip(&island.solver.twists) {
            member.unhindered = *twist;
        }
        if has_landings {
            self.strike(scene, inputs, -work.clamped(f64::NEG_INFINITY, 0.0), |contact| {
                (contact.landing.is_some(), false)
            });
        }
    }

    /// Gives the solver the members' twists, and their mobilities as they stand at a placement.
    #[inline]
    pub(super) fn load_solver(&mut self, scene: &Scene, placement: fn(&Member<T>) -> &Placement<T>) {
        let island = &mut *self.island;
        let solver = &mut island.solver;
        solver.twists.clear();
        solver.twists.extend(island.members.iter().map(|member| member.twist));
        solver.mobilities.clear();
        solver.mobilities.extend(island.roster.bodies.iter().zip(&island.members).map(|(&body, member)| {
            let inverse_mass = self.bodies[body].inverse_mass;
            Mobility {
                inverse_mass,
                inverse_inertia: scene.bodies[body]
                    .inertia
                    .inverse_in_world(&placement(member).pose.rotation, inverse_mass),
            }
        }));
        solver.mobilities.resize(island.members.len(), Mobility::none());
    }

    /// Solves an impact on the solver's twists. `role` says whether a contact strikes, and whether it rests.
    /// The kinetic energy may rise by `credit` at most.
    fn strike(
        &mut self,
        scene: &Scene,
        inputs: &Inputs,
        credit: T,
        role: impl Fn(&Contact<T>) -> (bool, bool),
    ) {
        self.island.clear_constraints();
        self.island.strikes.clear();
        self.add_joints(scene, Pass::Impact);
        let mut first = 0;
        while let Some(pair) = self.island.contacts.get(first).map(|contact| contact.pair) {
            let of_pair = first
                ..first
                    + self.island.contacts[first..].iter().take_while(|contact| contact.pair == pair).count();
            first = of_pair.end;
            self.add_struck_pair(scene, inputs, of_pair, &role);
        }
        let island = &mut *self.island;
        island.before.clone_from(&island.solver.twists);
        let effort = self.effort(scene);
        self.island.solver.solve(effort);
        let share = self.cap_energy(credit);
        if !T::IS_DUAL {
            let island = &*self.island;
            for Strike { impact, blocks } in &island.strikes {
                let pressure = |block: usize| {
                    island.solver.contacts[block].pressure.value() * share
                        + island.contacts[island.blocks[block]].landing.unwrap_or(0.0)
                };
                let impulse: f64 = blocks.clone().map(pressure).sum();
                // Where several features strike together, the impact is at their centre of pressure.
                let aside = |block: usize| {
                    (island.contacts[island.blocks[block]].at.point.value() - impact.point.into())
                        * (pressure(block) / impulse.max(f64::MIN_POSITIVE))
                };
                let point =
                    blocks.clone().fold(Vec3::from(impact.point), |point, block| point + aside(block));
                self.recording.impacts.push(Impact { impulse, point: point.into(), ..*impact });
            }
        }
    }

    /// Adds the blocks of one pair. Its fastest feature names the impact, whose parameters all of them share.
    #[inline]
    fn add_struck_pair(
        &mut self,
        scene: &Scene,
        inputs: &Inputs,
        contacts: Range<usize>,
        role: impl Fn(&Contact<T>) -> (bool, bool),
    ) {
        let island = &*self.island;
        let pair = &self.tracker.pairs[island.contacts[contacts.start].pair];
        // What a body has only for being round is there to bring it to rest, and leaves its bounces alone.
        let (threshold, resistance) =
            (pair.scale.bounce_speed, material::resistance(scene, pair.bodies, 0.0));
        let approach = |index: usize| (index, -island.contacts[index].speed(&island.members));
        let striking = contacts.clone().filter(|&index| role(&island.contacts[index]).0).map(approach);
        // Rounding must not choose among the corners of a face that lands flat.
        let fastest = striking
            .filter(|&(_, speed)| speed > threshold)
            .reduce(|a, b| if b.1 > a.1 * (1.0 + 1e-6) { b } else { a });
        let bounce = fastest.map(|(index, speed)| self.draw_bounce(scene, inputs, index, speed));
        let island = &mut *self.island;
        for index in contacts {
            let contact = &island.contacts[index];
            let (strikes, rests) = role(contact);
            if !strikes && !rests {
                continue;
            }
            let (point, mut normal, mut target) = (contact.at.point, contact.at.normal, Vec3::zero());
            if let Some((restitution, tilt)) = bounce
                && strikes
                && -contact.speed(&island.members) > threshold
            {
                normal = (normal + tilt.across(normal)).unit();
                target = normal * -(contact.velocity(&island.members).dot(normal) * restitution);
            }
            island.add_block(index, point, normal, |member| &member.now).target = target;
            island.add_resistance(resistance, Vec3::zero());
        }
        if let Some(strike) = island.strikes.last_mut().filter(|_| bounce.is_some()) {
            strike.blocks.end = island.blocks.len();
        }
    }

    /// Begins a strike at a contact, and returns its restitution and what is added to its normal.
    #[inline]
    fn draw_bounce(&mut self, scene: &Scene, inputs: &Inputs, index: usize, speed: f64) -> (T, Vec3<T>) {
        let bodies = self.tracker.pairs[self.island.contacts[index].pair].bodies;
        let (written, island) = (self.bounce(scene, bodies), &mut *self.island);
        let contact = &island.contacts[index];
        let (time, normal) = (island.now.value(), contact.at.normal);
        let feature = mix(mix(scene.bodies[bodies[0]].key, scene.bodies[bodies[1]].key), contact.id);
        let at = self.bounces.binary_search_by_key(&feature, |count| count.0).unwrap_or_else(|at| {
            self.bounces.insert(at, (feature, 0));
            at
        });
        self.bounces[at].1 += 1;
        let key = mix(feature, self.bounces[at].1);
        let impact = Impact {
            time,
            bodies,
            key,
            point: contact.at.point.value().into(),
            normal: normal.value().into(),
            speed,
            impulse: 0.0,
        };
        island.strikes.push(Strike { impact, blocks: island.blocks.len()..island.blocks.len() });

        let (own, limits) = (inputs.of(key, time, bodies.map(Some)), scene.blueprint().impact);
        let restitution =
            (written * own.scalar::<T>(Quantity::ImpactBounce, 1.0, limits.bounce)).clamped(0.0, 1.0);
        if limits.tilt == 0.0 {
            return (restitution, Vec3::zero());
        }
        // The two shares fill a square, which is pressed into the disc of the limit.
        let [a, b] = [0, 1].map(|component| own.offset::<T>(Quantity::ImpactTilt, component, limits.tilt));
        let press = |other: T| (other * other * (-0.5 / (limits.tilt * limits.tilt)) + 1.0).sqrt();
        let across = normal.perpendicular();
        let tilt = across * (a * press(b)) + normal.cross(across) * (b * press(a));
        // At a graze, the sideways speed along a tilted normal would outweigh the bounce.
        let velocity = contact.velocity(&island.members);
        let parting = velocity.dot(normal) * restitution * -TILT_SAFETY;
        let sideways = (restitution + 1.0) * limits.tilt;
        let spread = parting * parting + velocity.across(normal).norm_squared() * sideways * sideways;
        (
            restitution,
            if spread.value() > 0.0 { tilt * (parting * spread.sqrt().recip()) } else { Vec3::zero() },
        )
    }

    /// Scales the solve back until it adds no more energy than `credit`, and returns the share that is left.
    /// Newton's restitution with friction can add some, on slender bodies above all.
    #[inline]
    fn cap_energy(&mut self, credit: T) -> f64 {
        let island = &mut *self.island;
        // A share s of the impulses does the work s·before + s²·(after − before)/2.
        let (before, after) =
            (island.solver.power(&island.before), island.solver.power(&island.solver.twists));
        let curvature = after - before;
        if island.strikes.is_empty()
            || ((before + after) * 0.5 - credit).value() <= 1e-12 * curvature.value().abs()
            || curvature.value() <= 0.0
        {
            return 1.0;
        }
        let share = ((before * before + curvature * credit * 2.0).sqrt() - before) * curvature.recip();
        for (twist, old) in island.solver.twists.iter_mut().zip(&island.before) {
            *twist = *old + (*twist - *old) * share;
        }
        share.value()
    }
}
