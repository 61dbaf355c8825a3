//! One step of an island under its forces, contacts and joints.
//!
//! The solver finds the twist that each body ends the step with. A smooth step gets there by a constant
//! acceleration, with the constraints acting where they will be halfway: the midpoint rule, which keeps a
//! pendulum's energy and makes sliding and rolling exact. A batched step moves at the final twist throughout,
//! so that features which are still apart land exactly; it is only of first order, and loses energy.

use super::drift::{Slack, is_overlap};
use super::joints::Pass;
use super::{Inputs, Load, World};
use crate::math::{Real, Vec3};
use crate::motion::Motion;
use crate::recording::Regime;
use crate::solver::Effort;
use crate::tracker::Phase;
use crate::{Diverged, Scene};

/// The share of a touching feature's gap that a smooth step closes. It is the critical damping of the midpoint rule.
pub(super) const SETTLING: f64 = 1.0 / 3.0;

/// A gap of this many slops is left as it is.
pub(super) const SETTLED: f64 = 0.5;

/// A free body's motion lasts this many steps at most, to keep its box small.
const FLIGHT: f64 = 32.0;

/// A tumbling body's motion lasts until it has turned this far, in radians.
const TUMBLE: f64 = 0.16;

/// How often a step may be halved and solved again.
const RETRIES: usize = 3;

/// What a row of the solver is for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Purpose {
    /// A joint, and the row's index among its loads.
    Joint(usize, usize),
    Spring,
}

impl<T: Real> World<T> {
    pub(super) fn solve_step(&mut self, scene: &Scene, inputs: &Inputs) {
        self.island.solver.drifts.clear();
        self.choose_contacts();
        for retries in (0..=RETRIES).rev() {
            self.island.clear_constraints();
            self.choose_step(scene);
            self.apply_forces(scene, inputs);
            if self.island.members.iter().all(|member| member.is_free) {
                break;
            }
            self.load_solver(scene, |member| &member.midway);
            self.damp_mobilities(scene);
            self.add_joints(scene, Pass::Step);
            self.add_springs(scene, inputs);
            self.add_contacts();
            let effort = self.effort(scene);
            self.solve_constraints(scene, effort);
            let slack = self.slack(scene);
            if slack != Slack::Wrenched || retries == 0 {
                self.find_drifts(scene, slack, effort);
                break;
            }
            self.island.step *= 0.5;
        }
        self.remember_loads();
        self.pin_features();
        if !self.island.joints.is_empty() {
            self.remember_joint_loads(scene);
        }
    }

    /// A smooth step holds the contacts that are steady. Those that part, or close, are left to later hits.
    #[inline]
    fn choose_contacts(&mut self) {
        let island = &mut *self.island;
        for contact in &mut island.contacts {
            let scale = &self.tracker.pairs[contact.pair].scale;
            contact.is_held = island.roster.is_batched
                || contact.at.gap.value() < -2.0 * scale.slop
                || (contact.load.is_some() && !island.has_impact)
                || contact.speed(&island.members).abs() <= scale.creep;
            if contact.is_held {
                contact.slots.into_iter().for_each(|slot| island.members[slot].is_free = false);
            }
        }
    }

    #[inline]
    fn add_contacts(&mut self) {
        let island = &mut *self.island;
        let (step, is_batched) = (island.step, island.roster.is_batched);
        for index in 0..island.contacts.len() {
            let contact = &island.contacts[index];
            if !contact.is_held {
                continue;
            }
            let (scale, at, slots) = (&self.tracker.pairs[contact.pair].scale, contact.at, contact.slots);
            let warm = contact.load.map(|load| self.loads[contact.pair][load].wrench.scaled(step));
            let open =
                (at.gap - if is_batched { 0.0 } else { SETTLED * scale.slop }).clamped(0.0, f64::INFINITY);
            let resistance = contact.resistance;
            let block = if is_batched {
                let block = island.add_block(index, at.point, at.normal, |member| &member.now);
                block.target = at.normal * (open * (-1.0 / step));
                block
            } else {
                // The velocity that counts is that at the end of the step. Turning changes it over the
                // second half as it does over the first.
                let midway = contact.feature.proximity([
                    &island.members[slots[0]].midway.pose,
                    &island.members[slots[1]].midway.pose,
                ]);
                let start = contact.velocity(&island.members);
                let closing = start.dot(at.normal);
                island.add_block(index, midway.point, midway.normal, |member| &member.midway);
                let block = &mut island.solver.contacts[island.blocks.len() - 1];
                let turned = block.velocity(&island.solver.twists);
                block.target = (start - turned).across(midway.normal)
                    + midway.normal * (closing - turned.dot(midway.normal) - open * (SETTLING / step));
                block
            };
            if let Some(warm) = warm {
                block.warm(warm.linear);
            }
            island.add_resistance(resistance, warm.map_or(Vec3::zero(), |warm| warm.angular));
        }
    }

    #[inline]
    fn solve_constraints(&mut self, scene: &Scene, effort: Effort) {
        let island = &mut *self.island;
        let step = island.step;
        for ((&body, member), twist) in
            island.roster.bodies.iter().zip(&mut island.members).zip(&mut island.solver.twists)
        {
            let inertia = &scene.bodies[body].inertia;
            member.unhindered = member.twist + member.acceleration.scaled(step);
            if !inertia.is_even && (!member.is_free || island.roster.is_batched) {
                member.unhindered.angular +=
                    inertia.wobble(&member.now.pose.rotation, member.twist.angular, step);
            }
            *twist = member.unhindered;
        }
        if island.roster.is_batched {
            island.before.clone_from(&island.solver.twists);
        }
        island.solver.solve(effort);
        island.prefer_the_set(scene, |solver, is_chosen, tolerance| solver.prefer(is_chosen, tolerance));
    }

    /// Keeps what each contact bore, to start the next step from, and links the pairs that bore anything.
    #[inline]
    fn remember_loads(&mut self) {
        let island = &mut *self.island;

        let (mut block, mut spare) = (0, 0);
        for at in 0..island.roster.pairs.len() {
            let index = island.roster.pairs[at];
            let (pair, loads) = (&mut self.tracker.pairs[index], &mut self.loads[index]);
            let (mut touches, mut overlaps, mut lands) = (false, false, false);
            pair.held.clear();
            loads.clear();
            while island.blocks.get(block).is_some_and(|&contact| island.contacts[contact].pair == index) {
                let (contact, pressure) =
                    (&island.contacts[island.blocks[block]], island.solver.contacts[block].pressure.value());
                pair.held.push(contact.id);
                touches |= pressure > 0.0 || contact.at.gap.value() < pair.scale.slop;
                overlaps |= is_overlap(contact.at.gap.value(), pair.scale.slop);
                if pressure > 0.0 {
                    // One that lands slowly must be stopped too, if a smooth step may follow.
                    let is_slow_landing =
                        island.roster.regime != Regime::Crowded && contact.at.gap.value() > pair.scale.slop;
                    if island.roster.is_batched
                        && (is_slow_landing || contact.speed(&island.members) < -pair.scale.bounce_speed)
                    {
                        // What stopped it is no guide to what will hold it.
                        island.contacts[island.blocks[block]].landing = Some(pressure);
                        lands = true;
                    } else {
                        loads.push(Load { id: contact.id, wrench: island.wrench(block) });
                    }
                }
                block += 1;
            }
            let spares = island.spares[spare..].iter().take_while(|spare| spare.0 == index).count();
            if !pair.held.is_empty() {
                pair.held.extend(island.spares[spare..spare + spares].iter().map(|spare| spare.1));
                pair.held.sort_unstable();
            }
            spare += spares;
            // A crowd keeps a body that is about to touch it again. Letting it go would cost a hit.
            pair.linked = overlaps
                || !loads.is_empty()
                || lands
                || (island.roster.regime.gathers() && !pair.held.is_empty());
            if !T::IS_DUAL {
                let now = island.now.value();
                if touches || island.struck == Some(index) {
                    self.recording.note_touch(&mut pair.touch, pair.bodies, now, true);
                }
                if !(touches && pair.linked) {
                    self.recording.note_touch(&mut pair.touch, pair.bodies, now, false);
                }
            }
        }
    }

    /// Gives each body of the island its new motion.
    pub(super) fn move_on(&mut self, scene: &Scene) -> Result<(), Diverged> {
        let (now, step, roster) = (self.island.now, self.island.step, &self.island.roster);
        let (is_batched, stepped) = (roster.is_batched, roster.regime);
        let end =
            self.earliest_change(scene, self.time_to_a_limit(scene).map_or(now + step, |wait| now + wait));
        let is_solved =
            !(self.island.blocks.is_empty() && self.island.members.iter().all(|member| member.is_free));
        for slot in 0..self.island.roster.bodies.len() {
            let island = &*self.island;
            let (body, member) = (island.roster.bodies[slot], &island.members[slot]);
            let (model, is_free) = (&scene.bodies[body], member.is_free && !(is_batched && is_solved));
            let mut motion = Motion::still(now, model.center, member.now.center, member.rotation);
            let mut acceleration = member.acceleration;
            if is_batched && !is_free {
                let ending = (island.solver.twists[slot] - member.twist).scaled(1.0 / step);
                motion = motion.accelerating(&member.twist, &ending).gliding(&member.unhindered);
            } else {
                if !is_free {
                    acceleration =
                        acceleration + (island.solver.twists[slot] - member.unhindered).scaled(1.0 / step);
                }
                motion = motion.accelerating(&member.twist, &acceleration);
                if !model.inertia.is_even {
                    let (spin, forced) = (
                        member.now.pose.own_direction(member.twist.angular),
                        member.midway.pose.own_direction(acceleration.angular),
                    );
                    motion = motion.tumbling(&model.inertia, spin, forced);
                }
            }
            if let Some(drift) = island.solver.drifts.get(slot) {
                motion = motion.drifting(drift);
            }
            let (regime, expiry) = if is_free {
                let tumble = if model.inertia.is_even {
                    f64::INFINITY
                } else {
                    TUMBLE / member.twist.angular.value().norm()
                };
                let span = (FLIGHT * model.scale.step).min(model.damping.longest_flight(model.scale.step));
                let expiry = self.earliest_change(scene, now + tumble.min(span));
                if model.damping.rate() > 0.0 {
                    model.damping.prolong(&mut motion, step, (expiry - now).value());
                }
                (Regime::Free, expiry)
            } else {
                (stepped, end)
            };
            self.bodies[body].motion = motion;
            self.tracker.tracks[body].phase = Phase::Awake;
            self.publish(scene, body, regime, expiry)?;
        }
        Ok(())
    }
}
