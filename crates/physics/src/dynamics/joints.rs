//! Joints, as rows of the solver.
//!
//! Each row keeps its place in its joint's cache from step to step: first the limits, and then the rest in order.

use std::ops::Range;

use super::body::PlacementOf;
use super::joint_frame::{JointFrame, JointValue};
use super::{Integrator, SETTLING, System};
use crate::math::{Real, time_to_close};
use crate::solver::ConstraintRow;
use crate::solver::ImpulseBound::{Limit, Locked, Within};
use crate::world::WorldState;
use crate::{JointSpring, Scene};

/// A limit is nearly reached within this many slops: 3° for an angle.
pub(super) const NEAR: f64 = 25.0;

impl<T: Real> System<T> {
    /// Lists the joints that hold now, and makes members of all that the bodies are connected to.
    #[inline]
    pub fn find_joints(&mut self, scene: &Scene, world: &mut WorldState<T>) {
        let now = self.now.value();
        for at in 0..self.bodies.len() {
            let body = self.bodies[at];
            let (model, dynamics) = (&scene.bodies[body], &mut world.bodies[body]);
            self.joints.extend(model.joints.iter().filter(|&&it| scene.blueprint().joints[it].holds_at(now)));
            // A joint that takes hold does so with an impact, and one that lets go leaves no tension.
            if now > 0.0 && model.connections.iter().any(|it| it.during.contains(&now)) {
                (dynamics.needs_impact, dynamics.tension) = (true, 0.0);
                world.detector.proxies[body].near_limits = 0;
            }
            for connection in model.connections_at(now) {
                self.add_member(scene, world, connection.other);
            }
        }
        self.joints.sort_unstable_by_key(|&joint| scene.joints[joint].rank);
        self.joints.dedup();
    }

    /// A joint, with its bodies at a placement.
    pub fn joint<'a>(&self, scene: &'a Scene, index: usize, placement: PlacementOf<T>) -> JointFrame<'a, T> {
        JointFrame::new(scene, index, |body| self.slot(body), |slot| placement(&self.members[slot]))
    }

    /// How fast a value of a joint changes at the members' present twists.
    fn rate(&self, joint: &JointFrame<T>, value: &JointValue<T>) -> T {
        value.jacobian.of(joint.slots.map(|slot| &self.members[slot].twist))
    }

    /// The speed at which a joint would leave a limit that it met now, if that is a bounce.
    fn rebound(&self, joint: &JointFrame<T>, limit: &JointValue<T>) -> Option<T> {
        let approach = (joint.joint.bounce > 0.0).then(|| -self.rate(joint, limit))?;
        let least = joint.model.bounce_speeds[usize::from(!limit.is_length)];
        (approach.value() > least).then(|| approach * joint.joint.bounce)
    }

    /// Only what is rigid takes part in an impact.
    pub fn add_joints_to_impact(&mut self, scene: &Scene) {
        for &index in &self.joints {
            let (joint, first) = (self.joint(scene, index, |member| &member.now), self.solver.rows.len());
            for (at, lock) in joint.locks().enumerate() {
                self.solver.add_row(joint.row(&lock, Locked, T::zero()), first..first + at);
            }
            let locked = first..self.solver.rows.len();
            self.solver.tree.add_joint(locked.clone());
            for limit in joint.limits().filter(|limit| limit.value.value() < joint.slop_of(limit)) {
                let rebound = self.rebound(&joint, &limit).unwrap_or_else(T::zero);
                self.solver.add_row(joint.row(&limit, Limit, rebound), locked.clone());
            }
            self.joint_rows.resize(self.solver.rows.len(), (index, 0));
        }
        self.solver.tree.factor(&self.solver.rows, &self.solver.mobilities);
    }

    /// Gives the solver every row of the joints, warm started from the last step.
    #[inline(never)]
    pub fn add_joints(&mut self, scene: &Scene, world: &WorldState<T>) {
        self.near_limits.clear();
        for at in 0..self.joints.len() {
            self.add_joint(scene, self.joints[at], &world.joint_cache[self.joints[at]]);
        }
        self.solver.tree.factor(&self.solver.rows, &self.solver.mobilities);
    }

    fn add_joint(&mut self, scene: &Scene, index: usize, cache: &[T]) {
        let joint = self.joint(scene, index, self.start());
        let midway = self.joint(scene, index, |member| &member.midway);
        let (step, is_euler, first) =
            (self.step, self.integrator == Integrator::BackwardEuler, self.solver.rows.len());
        let rigid = |this: &Self, now: &JointValue<T>, midway: &JointValue<T>, bound| {
            // As for a contact, the speed that counts under the midpoint rule is that at its end.
            let turning =
                if is_euler { T::zero() } else { this.rate(&joint, now) - this.rate(&joint, midway) };
            joint.row(midway, bound, turning)
        };
        let add = |this: &mut Self, place: usize, mut row: ConstraintRow<T>, locks: usize| {
            row.impulse = cache[place] * step;
            this.solver.add_row(row, first..first + locks);
            this.joint_rows.push((index, place));
        };

        for (at, (now, midway)) in joint.locks().zip(midway.locks()).enumerate() {
            add(self, joint.model.stops + at, rigid(self, &now, &midway, Locked), at);
        }
        let locks = self.solver.rows.len() - first;
        self.solver.tree.add_joint(first..first + locks);
        let mut place = joint.model.stops + locks;
        self.visit_drives(&midway, first..first + locks, |this, row| {
            row.into_iter().for_each(|row| add(this, place, row, locks));
            place += 1;
        });
        // Most limits are far off, and need not be measured again.
        let mut ahead = midway.limits().enumerate();
        for (place, now) in joint.limits().enumerate() {
            let (room, slop) = (now.value.value(), joint.slop_of(&now));
            if room < NEAR * slop && self.near_limits.last() != Some(&index) {
                self.near_limits.push(index);
            }
            let was_pressed = cache[place].value() > 0.0 && !self.has_impact && room < 10.0 * slop;
            if (is_euler || was_pressed || (room < slop && self.rate(&joint, &now).value() < slop / step))
                && let Some((_, midway)) = ahead.find(|&(at, _)| at == place)
            {
                let mut row = rigid(self, &now, &midway, Limit);
                row.target -= now.value.at_least(0.0) * (if is_euler { 1.0 } else { SETTLING } / step);
                // A heap has no exact impacts, so there a limit bounces in the substep that would reach it.
                if is_euler
                    && let Some(rebound) = self.rebound(&joint, &now)
                    && room < -self.rate(&joint, &now).value() * step
                {
                    row.target = rebound;
                }
                add(self, place, row, locks);
            }
        }
    }

    /// Visits the rows of a joint's friction, springs, soft limits and motors, with `None` for one that is idle.
    fn visit_drives(
        &mut self,
        midway: &JointFrame<T>,
        locked: Range<usize>,
        mut visit: impl FnMut(&mut Self, Option<ConstraintRow<T>>),
    ) {
        let (written, rules, step) = (midway.joint, &midway.model.rules, self.step);
        let ahead = if self.integrator == Integrator::Midpoint { 0.5 * step } else { 0.0 };
        let sprung = |this: &Self, at: JointValue<T>, spring: &JointSpring, bound| {
            let (row, stretch) =
                (midway.row(&at, bound, T::zero()), at.value - this.rate(midway, &at) * ahead);
            this.spring_row(row, spring, T::constant(spring.stiffness), stretch, locked.clone())
        };
        if written.friction > 0.0 {
            let [spin, base] = midway.slots.map(|slot| self.members[slot].twist.angular);
            for free in midway.free(spin - base) {
                let bound = Within(written.friction * step);
                visit(self, Some(ConstraintRow::new(midway.slots, free, bound, T::zero())));
            }
        }
        let swings = written.spring.iter().filter_map(|spring| Some(midway.swings()?.map(|it| (it, spring))));
        let springs = rules.springs.iter().map(|(at, spring)| (midway.measure(*at, spring.rest), spring));
        for (at, spring) in springs.chain(swings.flatten()) {
            let row = sprung(self, at, spring, Within(spring.strength * step));
            visit(self, row);
        }
        for &(coordinate, range, spring) in &rules.soft_limits {
            for room in midway.rooms(coordinate, range) {
                let damping = if room.value.value() < 0.0 { spring.damping } else { 0.0 };
                let row = sprung(self, room, &JointSpring { damping, ..spring }, Limit);
                visit(self, row);
            }
        }
        for &(coordinate, motor) in &rules.motors {
            let (at, speed) = (midway.measure(coordinate, 0.0), T::constant(motor.speed));
            visit(self, Some(midway.row(&at, Within(motor.strength * step), speed)));
        }
    }

    /// The joints that have limits. The midpoint rule meets those at their exact time.
    fn limited_joints<'a>(&self, scene: &'a Scene) -> impl Iterator<Item = (usize, JointFrame<'a, T>)> {
        let limited = self.joints.iter().filter(|&&it| scene.joints[it].stops > 0);
        limited.map(|&index| (index, self.joint(scene, index, |member| &member.now)))
    }

    /// Whether some joint is running into a limit, which is an impact.
    pub fn reaches_a_limit(&self, scene: &Scene, world: &WorldState<T>) -> bool {
        self.limited_joints(scene).any(|(index, joint)| {
            let step = scene.bodies[self.bodies[0]].scale.step;
            joint.limits().zip(&world.joint_cache[index]).any(|(limit, force)| {
                let slop = joint.slop_of(&limit);
                limit.value.value() < slop
                    && force.value() == 0.0
                    && self.rate(&joint, &limit).value() < -slop / step
            })
        })
    }

    /// How soon a joint reaches a limit that the solver has no row for, if it does so within the step.
    pub fn time_to_a_limit(&self, scene: &Scene) -> Option<T> {
        let (step, mut soonest) = (self.step, None);
        for (index, joint) in self.limited_joints(scene) {
            for (place, limit) in joint.limits().enumerate() {
                let (room, speed) = (limit.value.at_least(0.0), self.rate(&joint, &limit));
                let final_speed = limit.jacobian.of(joint.slots.map(|slot| &self.solver.twists[slot]));
                let acceleration = (final_speed - speed) * (1.0 / step);
                let wait = time_to_close(room.value(), speed.value(), acceleration.value());
                if wait < soonest.map_or(step, T::value) && !self.joint_rows.contains(&(index, place)) {
                    // The time gets the derivative that keeps the room at zero.
                    let room = room + (speed + acceleration * (0.5 * wait)) * wait;
                    let arrival = (speed + acceleration * wait).value().min(-1e-9);
                    soonest = Some((room * (-1.0 / arrival)).with_value(wait).clamped(step / 64.0, step));
                }
            }
        }
        soonest
    }
}
