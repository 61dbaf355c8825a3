//! Gravity, the air, pushes, torques, springs and fields.

use super::step::Purpose;
use super::surroundings::is_changing;
use super::{Inputs, World};
use crate::math::{Real, Twist, Vec3};
use crate::solver::{Bound, Jacobian, Row};
use crate::{Force, ForceKind, JointSpring, Quantity, Scene};

fn acts(force: &Force, time: f64) -> bool {
    (force.during[0]..force.during[1]).contains(&time)
}

impl<T: Real> World<T> {
    /// Sets each member's acceleration, from the forces as they are halfway through the step.
    #[inline]
    pub(super) fn apply_forces(&mut self, scene: &Scene, inputs: &Inputs) {
        let [gravity, wind] = self.surroundings(scene, self.island.step);
        let island = &mut *self.island;
        let is_steady = !is_changing(&scene.blueprint().gravity_keys, island.now.value());
        for (&body, member) in island.roster.bodies.iter().zip(&mut island.members) {
            let (model, dynamics) = (&scene.bodies[body], &self.bodies[body]);
            let gravity = gravity.scaled(model.gravity_factor);
            member.acceleration = Twist { linear: gravity, angular: Vec3::zero() };
            member.is_free &= is_steady && model.ties_at(island.now.value()).next().is_none();
            if dynamics.drag.value() > 0.0 {
                let pull = |velocity: Vec3<T>| {
                    (wind - velocity) * ((wind - velocity).norm() * dynamics.drag * dynamics.inverse_mass)
                };
                let midway =
                    member.twist.linear + (gravity + pull(member.twist.linear)).scaled(0.5 * island.step);
                member.acceleration.linear += pull(midway);
                member.is_free = false;
            }
            for &index in model
                .forces
                .iter()
                .filter(|&&index| acts(&scene.blueprint().forces[index], island.now.value()))
            {
                let (force, pose) = (&scene.blueprint().forces[index], &member.midway.pose);
                let own = inputs.of(scene.force_keys[index], force.during[0], [Some(body), None]);
                let strength = |written, vary, local: bool| {
                    let strength = own.vector(Quantity::Strength, written, vary);
                    if local { pose.rotation * strength } else { strength }
                };
                let (push, torque) = match force.kind {
                    ForceKind::Push { force, vary, point, local } => {
                        let push = strength(force, vary, local);
                        (
                            push,
                            point.map_or(Vec3::zero(), |point| {
                                (pose.point(point.into()) - member.midway.center).cross(push)
                            }),
                        )
                    }
                    ForceKind::Torque { torque, vary, local } => {
                        (Vec3::zero(), strength(torque, vary, local))
                    }
                    ForceKind::Field(field) => (field.force_at(member.midway.center), Vec3::zero()),
                    ForceKind::Spring(_) => continue,
                };
                let angular = pose.rotation * model.inertia.spin(pose.own_direction(torque));
                member.acceleration =
                    member.acceleration + Twist { linear: push, angular } * dynamics.inverse_mass;
                member.is_free = false;
            }
            if model.damping.rate() > 0.0 {
                member.acceleration = model.damping.over(island.step, &member.twist, &member.acceleration);
            }
        }
    }

    /// Springs are soft rows of the solver, and so stable however stiff.
    #[inline]
    pub(super) fn add_springs(&mut self, scene: &Scene, inputs: &Inputs) {
        let island = &mut *self.island;
        for at in 0..island.roster.bodies.len() {
            let body = island.roster.bodies[at];
            for &index in &scene.bodies[body].forces {
                let force = &scene.blueprint().forces[index];
                let ForceKind::Spring(spring) = &force.kind else { continue };
                let slots = [island.slot(Some(force.body)), island.slot(spring.other)];
                if !acts(force, island.now.value()) || at != slots[0].min(slots[1]) {
                    continue;
                }
                let own =
                    inputs.of(scene.force_keys[index], force.during[0], [Some(force.body), spring.other]);
                let [a, b] = slots.map(|slot| &island.members[slot]);
                let [p, q] = spring.points.map(Vec3::from);
                let stretch = (a.now.pose.point(p) - b.now.pose.point(q)).norm()
                    - own.scalar::<T>(Quantity::Length, spring.length, spring.vary_length);
                let (p, q) = (a.midway.pose.point(p), b.midway.pose.point(q));
                let jacobian = Jacobian::along((p - q).unit(), [p - a.midway.center, q - b.midway.center]);
                let stiffness = own.scalar(Quantity::Stiffness, spring.stiffness, spring.vary_stiffness);
                let row = Row::new(slots, jacobian, Bound::Within(f64::INFINITY), T::zero());
                let written = JointSpring::new(spring.stiffness, spring.damping, spring.length);
                if let Some(row) = island.spring_row(row, &written, stiffness, stretch, 0..0) {
                    island.solver.rows.push(row.prepared(&island.solver.mobilities, &[]));
                    island.purposes.push(Purpose::Spring);
                }
            }
        }
    }

    /// The time itself, or an earlier one at which a force or a joint on the island starts or stops, gravity or the wind
    /// has a key, or one of its bodies begins to ignore another.
    #[inline]
    pub(super) fn earliest_change(&self, scene: &Scene, time: T) -> T {
        let now = self.island.now.value();
        let changes = self.island.roster.bodies.iter().map(|&body| &scene.bodies[body]).flat_map(|model| {
            let forces = model.forces.iter().flat_map(|&force| scene.blueprint().forces[force].during);
            let forces = forces.chain(model.ties.iter().flat_map(|tie| tie.during));
            forces.chain(model.ignores.iter().map(|ignore| ignore.during[0]))
        });
        let changes = changes.chain(self.next_keys(scene));
        time.clamped(0.0, changes.filter(|&change| change > now).fold(f64::INFINITY, f64::min))
    }
}
