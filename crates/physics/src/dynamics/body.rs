//! A body as a step sees it, and handing the bodies to the solver.

use super::System;
use crate::Scene;
use crate::math::{Placement, Pose, Quat, Real, Twist, Vec3};
use crate::recording::StepKind;
use crate::solver::Mobility;
use crate::world::WorldState;

/// A disc is on its edge while the sine of its lean is under this. A share that followed the lean smoothly would
/// have a derivative of its own.
const ON_EDGE: f64 = 0.7;

#[derive(Clone, Copy, Debug)]
pub(crate) struct SolverBody<T> {
    /// `None` is the world, as the base of a joint or a spring.
    pub body: Option<usize>,
    pub rotation: Quat<T>,
    pub now: Placement<T>,
    /// Where its present twist takes it in half a step. In a heap, where the substeps have taken it so far.
    pub midway: Placement<T>,
    pub twist: Twist<T>,
    /// From gravity, forces and damping.
    pub acceleration: Twist<T>,
    /// The twist that it would end the step with if no constraint acted. In a heap, once it is solved, the twist that
    /// it does end with.
    pub predicted: Twist<T>,
    /// Whether only steady gravity and damping act on it in this step.
    pub is_ballistic: bool,
}

/// Picks one of a body's placements.
pub(crate) type PlacementOf<T> = fn(&SolverBody<T>) -> &Placement<T>;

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

    /// The velocity of its point that is at a place in the world.
    #[inline]
    pub fn velocity_at(&self, point: Vec3<T>) -> Vec3<T> {
        wide!(self.twist.at(point - self.now.center))
    }

    /// The same without derivatives.
    #[inline]
    pub fn plain_velocity_at(&self, point: Vec3) -> Vec3 {
        self.twist.value().at(point - self.now.center.value())
    }
}

impl<T: Real> System<T> {
    /// Makes a body a member, unless it is one, and returns its slot.
    #[inline]
    pub fn add_member(&mut self, scene: &Scene, world: &WorldState<T>, body: Option<usize>) -> usize {
        if self.members.get(self.slot(body)).is_none_or(|member| member.body != body) {
            self.slots[body.map_or(0, |body| body + 1)] = self.members.len();
            self.members.push(SolverBody::new(scene, world, body, self.now));
        }
        self.slot(body)
    }

    /// Finds where each member is halfway through the step, if any constraint or force will ask.
    #[inline(never)]
    pub fn find_midpoints(&mut self, scene: &Scene, world: &WorldState<T>, has_contacts: bool) {
        for member in &mut self.members {
            let Some(model) = member.body.map(|it| &scene.bodies[it]).filter(|it| !it.is_fixed) else {
                continue;
            };
            if has_contacts || !(model.connections.is_empty() && model.forces.is_empty()) {
                member.midway = member.moved(scene, world, &member.twist, 0.5 * self.step);
            }
        }
    }

    /// A contact's rolling and spinning friction, given those of its pair. The lever of spinning friction is the size of the
    /// contact patch, which on the edge of a disc is as small as the disc is thin. In full, it would resist the turn
    /// by which a rolling coin falls into its spiral, and so steer the coin upright.
    #[inline]
    pub fn resistance(
        &self,
        scene: &Scene,
        slots: [usize; 2],
        normal: Vec3,
        [rolling, spinning]: [f64; 2],
    ) -> [f64; 2] {
        let share_on_edge = |member: &SolverBody<T>| {
            let (axis, share) = scene.bodies[member.body?].disc?;
            let axis = member.now.pose.rotation.of_constant(axis).value();
            (axis.dot(normal).abs() < ON_EDGE).then_some(share)
        };
        let shares =
            slots.iter().filter(|_| spinning > 0.0).filter_map(|&slot| share_on_edge(&self.members[slot]));
        [rolling, spinning * shares.fold(1.0, f64::min)]
    }

    /// Gives the solver the members' twists, and their mobilities at a placement.
    #[inline]
    pub fn load_bodies(&mut self, scene: &Scene, world: &WorldState<T>, placement: PlacementOf<T>) {
        let solver = &mut self.solver;
        solver.twists.clear();
        solver.twists.extend(self.members.iter().map(|member| member.twist));
        solver.mobilities.clear();
        solver.mobilities.resize(self.members.len(), Mobility::none());
        for &body in &self.bodies {
            let slot = self.slots[body + 1];
            solver.mobilities[slot] =
                world.mobility(scene, body, &placement(&self.members[slot]).pose.rotation);
        }
    }

    /// Damping takes the same share of what contacts and joints add over a step as it does of other forces.
    /// Otherwise a damped body would weigh less on a spring.
    #[inline(never)]
    pub fn damp_mobilities(&mut self, scene: &Scene) {
        for &body in &self.bodies {
            let damping = scene.bodies[body].damping;
            if damping.rate() > 0.0 {
                let mobility = &mut self.solver.mobilities[self.slots[body + 1]];
                let [linear, angular] = damping.mean_shares(self.step);
                mobility.inverse_inertia = mobility.inverse_inertia.map(|column| column.scaled(angular));
                mobility.inverse_mass = mobility.inverse_mass * linear;
            }
        }
    }
}
