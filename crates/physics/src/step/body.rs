//! A body as a step sees it, and handing the bodies to the solver.

use super::Stepper;
use crate::Scene;
use crate::math::{Placement, Pose, Quat, Real, Twist, Vec3};
use crate::recording::StepKind;
use crate::solver::Mobility;
use crate::world::WorldState;

#[derive(Clone, Copy, Debug)]
pub(super) struct SolverBody<T> {
    /// `None` is the world, as the base of a joint or a spring.
    pub body: Option<usize>,
    pub rotation: Quat<T>,
    pub now: Placement<T>,
    /// Where its present twist takes it in half a step.
    pub midway: Placement<T>,
    pub twist: Twist<T>,
    /// From gravity, forces and damping.
    pub acceleration: Twist<T>,
    /// The twist that it would end the step with if no constraint acted. After a batched step's solve, the twist
    /// that it moves at.
    pub predicted: Twist<T>,
    /// Whether only steady gravity and damping act on it in this step.
    pub is_ballistic: bool,
}

/// Picks one of a body's placements.
pub(super) type PlacementOf<T> = fn(&SolverBody<T>) -> &Placement<T>;

impl<T: Real> SolverBody<T> {
    #[inline(always)]
    fn new(scene: &Scene, world: &WorldState<T>, body: Option<usize>, time: T) -> Self {
        let placed = |rotation, pose, center, twist| {
            let (now, acceleration) = (Placement { pose, center }, Twist::zero());
            Self {
                body,
                rotation,
                now,
                midway: now,
                twist,
                acceleration,
                predicted: twist,
                is_ballistic: true,
            }
        };
        let Some(body) = body.filter(|&body| !scene.bodies[body].is_fixed) else {
            let pose = body.map_or(&Pose::IDENTITY, |body| &scene.bodies[body].start);
            return placed(Quat::IDENTITY.lift(), pose.lift(), pose.origin.lift(), Twist::zero());
        };
        let motion = &world.bodies[body].motion;
        let (center, rotation) = motion.place(time);
        let rotation = rotation.renormalized();
        let pose = Pose::about(motion.center, center, &rotation);
        let mut twist = motion.twist(time, &pose.rotation);
        if motion.tumbles && world.detector.proxies[body].step_kind == StepKind::Ballistic {
            // The series of the spin is not exact, but the angular momentum is known exactly.
            let (inertia, damping) = (&scene.bodies[body].inertia, &scene.bodies[body].damping);
            let mut momentum = motion.rotation.rotate(inertia.momentum(motion.spin[0]));
            if damping.angular > 0.0 {
                momentum = momentum * damping.spin_left(time - motion.start);
            }
            twist.angular = pose.rotation * inertia.spin(pose.own_direction(momentum));
        }
        placed(rotation, pose, center, twist)
    }

    /// Where a twist takes it in some time.
    #[inline]
    pub fn moved(&self, scene: &Scene, world: &WorldState<T>, twist: &Twist<T>, time: f64) -> Placement<T> {
        let Some(body) = self.body.filter(|&body| !scene.bodies[body].is_fixed) else { return self.now };
        let center = self.now.center + twist.linear.scaled(time);
        let rotation = Quat::exp(twist.angular.scaled(time)) * self.rotation;
        Placement { pose: Pose::about(world.bodies[body].motion.center, center, &rotation), center }
    }

    /// The velocity of its point that is at a place in the world, without derivatives.
    #[inline]
    pub fn plain_velocity_at(&self, point: Vec3) -> Vec3 {
        self.twist.value().at(point - self.now.center.value())
    }
}

impl<T: Real> Stepper<T> {
    /// Makes a body a member, unless it is one, and returns its slot.
    pub(super) fn add_member(&mut self, scene: &Scene, world: &WorldState<T>, body: Option<usize>) -> usize {
        if self.members.get(self.slot(body)).is_none_or(|member| member.body != body) {
            self.slots[body.map_or(0, |body| body + 1)] = self.members.len();
            self.members.push(SolverBody::new(scene, world, body, self.now));
        }
        self.slot(body)
    }

    /// Gives the solver the members' twists, and their mobilities at a placement.
    #[inline]
    pub(super) fn load_bodies(&mut self, scene: &Scene, world: &WorldState<T>, placement: PlacementOf<T>) {
        let solver = &mut self.solver;
        solver.twists.clear();
        solver.twists.extend(self.members.iter().map(|member| member.twist));
        solver.mobilities.clear();
        solver.mobilities.extend(self.island.bodies.iter().zip(&self.members).map(|(&body, member)| {
            let (inverse_mass, rotation) =
                (world.bodies[body].inverse_mass, &placement(member).pose.rotation);
            let inverse_inertia = scene.bodies[body].inertia.inverse_in_world(rotation, inverse_mass);
            Mobility { inverse_mass, inverse_inertia }
        }));
        solver.mobilities.resize(self.members.len(), Mobility::none());
    }

    /// Damping takes the same share of what contacts and joints add over a step as it does of other forces.
    /// Otherwise a damped body would weigh less on a spring.
    #[inline(never)]
    pub(super) fn damp_mobilities(&mut self, scene: &Scene) {
        for (&body, mobility) in self.island.bodies.iter().zip(&mut self.solver.mobilities) {
            let damping = scene.bodies[body].damping;
            if damping.rate() > 0.0 {
                let [linear, angular] = damping.mean_shares(self.step);
                mobility.inverse_inertia = mobility.inverse_inertia.map(|column| column.scaled(angular));
                mobility.inverse_mass = mobility.inverse_mass * linear;
            }
        }
    }
}
