//! How long a step is.

use super::World;
use super::contacts::Contact;
use super::step::SETTLED;
use crate::Scene;
use crate::math::Real;
use crate::recording::Regime;

/// The most that a body may turn in a step, in radians. A spring may go this far round its cycle.
pub(super) const TURN: f64 = 0.25;

/// The most that a body of a crowd may travel in a step, as a share of its thickness.
const CROWD_TRAVEL: f64 = 0.6;

const MAX_HALVINGS: usize = 8;

/// The most that a joint may gape in the middle of a batched step, as a share of the island's largest radius.
pub(super) const SAG: f64 = 0.002;

/// The most that a body may go round the cycle of its sway under the pull of its joints, in radians. Each
/// link of a taut chain is a stiff pendulum, and the step gains energy beyond 2.
const SWAY: f64 = 0.5;

/// The same in a crowd, whose step loses energy anyway; and the most that a joint may slide round its cone there.
const CROWD_TURN: f64 = 1.0;

/// A sphere that rolls on planes and does not slip takes steps this many times as long. Its acceleration is
/// constant, so any length is exact.
const ROLLING_STEPS: f64 = 16.0;

impl<T: Real> World<T> {
    /// The smallest body's step, halved until nothing changes too much in it. A step that varied smoothly
    /// would have a derivative of its own, which would tell of the error and not of the motion.
    #[inline]
    pub(super) fn pace(&self, scene: &Scene) -> f64 {
        let is_crowd = self.island.roster.regime == Regime::Crowded;
        let [sway, round] = if is_crowd { [CROWD_TURN; 2] } else { [SWAY, TURN] };
        let [_, wind] = self.surroundings(scene, 0.0);
        let (mut step, mut rate, mut spin) = (f64::INFINITY, 0.0_f64, 0.0_f64);
        for (body, member) in self.island.simulated() {
            let (model, twist, dynamics) = (&scene.bodies[body], member.twist.value(), &self.bodies[body]);
            step = step.min(model.scale.step);
            if !model.is_plain_sphere() {
                // A gyroscope's precession is off by about half the square of its turn.
                let is_exact = !(model.inertia.is_even || model.joints.is_empty() || is_crowd);
                let turn = if is_exact { 0.5 * TURN } else { TURN };
                rate = rate.max(twist.angular.norm().max(model.spring_rate) / turn);
                spin = spin.max(twist.angular.norm());
            }
            if dynamics.tension > 0.0 {
                rate = rate.max((dynamics.tension * dynamics.inverse_mass.value()).sqrt() / sway);
            }
            rate = rate.max(model.damping.rate() / TURN);
            if dynamics.drag.value() > 0.0 {
                rate = rate.max(
                    dynamics.drag.value()
                        * dynamics.inverse_mass.value()
                        * (twist.linear - wind.value()).norm()
                        / TURN,
                );
            }
            if self.island.roster.is_batched {
                rate = rate.max(twist.linear.norm() / (CROWD_TRAVEL * model.scale.thickness));
            }
        }
        rate = rate.max(self.cone_rate(scene) / round);
        if self.island.roster.is_batched && !self.island.joints.is_empty() {
            rate = rate.max(self.sag_rate(scene));
        }
        for contact in &self.island.contacts {
            let [a, b] = contact.slots.map(|slot| &self.island.members[slot]);
            if let Some((axis, tilt)) = contact.feature.rim([&a.now.pose, &b.now.pose]) {
                // The point of contact runs round the rim this fast.
                rate =
                    rate.max((a.twist.angular - b.twist.angular).value().cross(axis).norm() / (tilt * TURN));
            }
        }
        if self.island.roster.is_batched && !is_crowd {
            // A batched step is of first order. For a few bodies, it is cheap to make it shorter.
            rate *= 4.0;
        }
        for _ in 0..MAX_HALVINGS {
            if step * rate <= 1.0 {
                break;
            }
            step *= 0.5;
        }
        // All else is stable at any step, but the series of a turn is not.
        while step * spin > 2.0 * TURN {
            step *= 0.5;
        }
        step
    }

    /// One over the longest batched step in which no joint gapes too far. Each body
    /// turns about its own centre, so the two ends of a joint go by different arcs between the step's two ends.
    fn sag_rate(&self, scene: &Scene) -> f64 {
        let island = &*self.island;
        let rate = |&index: &usize| {
            let joint = &scene.blueprint().joints[index];
            let [a, b] = [(Some(joint.body), 0), (joint.base, 1)].map(|(body, end)| {
                let (slot, anchor) = (island.slot(body), scene.joints[index].frames[end].origin);
                let (now, spin) = (&island.members[slot].now, island.members[slot].twist.angular.value());
                spin.cross(spin.cross(now.pose.point(anchor).value() - now.center.value()))
            });
            (a - b).norm()
        };
        (island.joints.iter().map(rate).fold(0.0, f64::max) / (8.0 * SAG * island.largest_radius(scene)))
            .sqrt()
    }

    /// Sets the step, and where each member is halfway through it.
    pub(super) fn choose_step(&mut self, scene: &Scene) {
        if !self.island.roster.is_batched {
            let is_steady = !self.island.contacts.is_empty() && self.rolls_steadily(scene);
            self.island.step = self.pace(scene) * if is_steady { ROLLING_STEPS } else { 1.0 };
        }
        let island = &mut *self.island;
        let wants_midway = !island.roster.is_batched && island.contacts.iter().any(|contact| contact.is_held);
        for member in &mut island.members {
            let Some(body) = member.body.filter(|&body| !scene.bodies[body].is_fixed) else { continue };
            if wants_midway || !(scene.bodies[body].ties.is_empty() && scene.bodies[body].forces.is_empty()) {
                member.midway =
                    member.moved(self.bodies[body].motion.center, &member.twist.scaled(0.5 * island.step));
            }
        }
    }

    /// Whether the island is one sphere that only rolls on planes.
    #[inline]
    fn rolls_steadily(&self, scene: &Scene) -> bool {
        let island = &*self.island;
        let [body] = island.roster.bodies[..] else { return false };
        let rolls = |contact: &Contact<T>| {
            let pair = &self.tracker.pairs[contact.pair];
            // Rolling friction is constant only while the roll neither stops nor turns.
            let holds_course = || {
                let roll = island.members[0].twist.angular.across(contact.at.normal).value().norm();
                let change =
                    self.bodies[body].motion.spin[1].value().norm() * ROLLING_STEPS * pair.scale.step;
                change < TURN * roll
            };
            scene.colliders[pair.colliders[1]].plane().is_some()
                && (contact.resistance == [0.0; 2] || holds_course())
                && contact.velocity(&island.members).value().norm() < 1e-3 * pair.scale.creep
                && contact.load.is_some()
                && contact.at.gap.value() < SETTLED * pair.scale.slop
        };
        scene.bodies[body].is_plain_sphere()
            && self.bodies[body].drag.value() == 0.0
            && scene.bodies[body].damping.rate() == 0.0
            && self.bodies[body].calm == 0
            && island.contacts.iter().all(rolls)
    }
}
