//! How long a step is, and how hard the solver works at it.

use super::World;
use crate::Scene;
use crate::math::{Quat, Real};
use crate::motion::pose_about;
use crate::solver::Effort;

/// The most that a body may turn in a step, in radians. A spring may go this far round its cycle.
const TURN: f64 = 0.25;

/// The most that a body of a crowd may travel in a step, as a share of its thickness.
const CROWD_TRAVEL: f64 = 0.6;

const MAX_HALVINGS: usize = 8;

/// The solver's tolerance, as a share of the smallest body's natural speed or of an impact's.
const TOLERANCE: f64 = 1e-4;

/// In a crowd, the tolerance grows by this share of its fastest body's speed.
const CROWD_TOLERANCE: f64 = 0.01;

/// A solve relaxes about this many constraints at most, so a small island may sweep often and a large one's
/// cost stays linear; but it may always sweep `LEAST_SWEEPS` times.
const WORK: usize = 8_000;
const LEAST_SWEEPS: usize = 12;
const MOST_SWEEPS: usize = 400;

impl<T: Real> World<T> {
    /// The smallest body's step, halved until nothing changes too much in it. A step that varied smoothly
    /// would have a derivative of its own, which would tell of the error and not of the motion.
    #[inline]
    pub(super) fn pace(&self, scene: &Scene) -> f64 {
        let (mut step, mut rate) = (f64::INFINITY, 0.0_f64);
        for (body, member) in self.island.simulated() {
            let (model, twist, dynamics) = (&scene.bodies[body], member.twist.value(), &self.bodies[body]);
            step = step.min(model.scale.step);
            if !(model.is_sphere
                && model.inertia.is_even
                && model.joints.is_empty()
                && model.forces.is_empty())
            {
                rate = rate.max(twist.angular.norm().max(model.spring_rate) / TURN);
            }
            if dynamics.drag.value() > 0.0 {
                rate = rate.max(
                    dynamics.drag.value()
                        * dynamics.inverse_mass.value()
                        * (twist.linear - self.wind.value()).norm()
                        / TURN,
                );
            }
            if self.island.roster.is_batched {
                rate = rate.max(twist.linear.norm() / (CROWD_TRAVEL * model.scale.thickness));
            }
        }
        for _ in 0..MAX_HALVINGS {
            if step * rate <= 1.0 {
                break;
            }
            step *= 0.5;
        }
        step
    }

    /// Sets the step, and where each member is halfway through it.
    pub(super) fn choose_step(&mut self, scene: &Scene) {
        if !self.island.roster.is_batched {
            self.island.step = self.pace(scene);
        }
        let island = &mut *self.island;
        let wants_midway = !island.roster.is_batched && !island.contacts.is_empty();
        for member in &mut island.members {
            let Some(body) = member.body.filter(|&body| !scene.bodies[body].is_fixed) else { continue };
            if wants_midway || !(scene.bodies[body].ties.is_empty() && scene.bodies[body].forces.is_empty()) {
                let half = member.twist.scaled(0.5 * island.step);
                member.midway.center = member.now.center + half.linear;
                member.midway.pose = pose_about(
                    self.bodies[body].motion.center,
                    member.midway.center,
                    &(Quat::exp(half.angular) * member.rotation),
                );
            }
        }
    }

    /// For the constraints that the solver now holds. `speed` is that of their impact, if any.
    #[inline]
    pub(super) fn effort(&self, scene: &Scene, speed: f64) -> Effort {
        let island = &*self.island;
        let natural = island
            .roster
            .bodies
            .iter()
            .map(|&body| scene.bodies[body].scale.speed)
            .fold(f64::INFINITY, f64::min);
        let mut tolerance = TOLERANCE * natural.max(speed);
        if island.roster.is_crowd {
            let fastest = island
                .simulated()
                .map(|(_, member)| member.twist.linear.value().norm_squared())
                .fold(0.0, f64::max);
            tolerance += CROWD_TOLERANCE * fastest.sqrt().min(natural);
        }
        let constraints = island.solver.contacts.len() + island.solver.rows.len() / 3;
        Effort { tolerance, sweeps: (WORK / constraints.max(1)).clamp(LEAST_SWEEPS, MOST_SWEEPS) }
    }
}
