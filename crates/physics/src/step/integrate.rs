//! Integration: the velocities that the solver starts from, and the motions that come of its result.

use super::Stepper;
use crate::continuous::BodyMode;
use crate::math::Real;
use crate::motion::Trajectory;
use crate::recording::StepKind;
use crate::world::WorldState;
use crate::{Diverged, Scene};

/// A ballistic motion lasts this many steps at most, to keep its box in the broad phase small.
const FLIGHT: f64 = 32.0;

/// A tumbling body's ballistic motion lasts until it has turned this far, in radians.
const TUMBLE: f64 = 0.16;

impl<T: Real> Stepper<T> {
    /// Gives the solver the twists that the bodies would end the step with if no constraint acted.
    #[inline(never)]
    pub(super) fn integrate_velocities(&mut self, scene: &Scene) {
        for ((&body, member), twist) in
            self.island.bodies.iter().zip(&mut self.system.members).zip(&mut self.system.solver.twists)
        {
            let (inertia, rotation) = (&scene.bodies[body].inertia, &member.now.pose.rotation);
            member.predicted = member.twist + member.acceleration.scaled(self.system.step);
            if !inertia.has_steady_spin && !member.is_ballistic {
                member.predicted.angular +=
                    inertia.gyroscopic_change(rotation, member.twist.angular, self.system.step);
            }
            *twist = member.predicted;
        }
    }

    /// Gives each body of the island its new motion.
    pub(super) fn integrate(&self, scene: &Scene, world: &mut WorldState<T>) -> Result<(), Diverged> {
        let (now, step) = (self.system.now, self.system.step);
        let change = world.next_change(scene, &self.island.bodies, now.value());
        let end =
            self.system.time_to_a_limit(scene).map_or(now + step, |wait| now + wait).clamped(0.0, change);
        for (slot, (body, member)) in self.system.simulated().enumerate() {
            let (model, is_ballistic) = (&scene.bodies[body], member.is_ballistic);
            let mut motion = Trajectory::still(now, model.center, member.now.center, member.rotation);
            let mut acceleration = member.acceleration;
            if !is_ballistic {
                acceleration += (self.system.solver.twists[slot] - member.predicted).scaled(1.0 / step);
            }
            motion.accelerate(&member.twist, &acceleration);
            if !model.inertia.has_steady_spin {
                let spin = member.now.pose.own_direction(member.twist.angular);
                let forced = member.midway.pose.own_direction(acceleration.angular);
                motion.tumble(&model.inertia, spin, forced);
            }
            if let Some(correction) = self.system.solver.corrections.get(slot) {
                motion.correct(correction);
            }
            let (step_kind, expiry) = if is_ballistic {
                let mut span =
                    (FLIGHT * model.scale.step).min(model.damping.longest_flight(model.scale.step));
                if !model.inertia.has_steady_spin {
                    span = span.min(TUMBLE / member.twist.angular.value().norm());
                }
                let expiry = (now + span).clamped(0.0, change);
                if model.damping.rate() > 0.0 {
                    model.damping.prolong(&mut motion, step, (expiry - now).value());
                }
                (StepKind::Ballistic, expiry)
            } else {
                (StepKind::Smooth, end)
            };
            world.detector.proxies[body].mode = BodyMode::Awake;
            world.set_motion(scene, body, &motion, step_kind, expiry)?;
        }
        Ok(())
    }
}
