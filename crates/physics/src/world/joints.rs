//! Joints, as rows of the solver.
//!
//! Each row keeps its place among its joint's loads from step to step: first the stops, and then the rest in order.

use std::ops::Range;

use super::World;
use super::island::{Island, Placement};
use super::joint_frame::{JointFrame, Measure};
use super::step::{Purpose, SETTLING};
use crate::math::{Real, Vec3, time_to_close};
use crate::scene::ANGULAR_SLOP;
use crate::solver::{Bound, Row};
use crate::{JointSpring, Scene};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pass {
    Impact,
    Step,
}

/// One joint of the island, as it stands at some moment of the step.
pub(super) struct Standing<'a, T> {
    index: usize,
    pub slots: [usize; 2],
    pub frame: JointFrame<'a, T>,
}

impl<T: Real> Island<T> {
    /// With the members at the placements of their slots.
    pub fn standing<'a, 'b>(
        &self,
        scene: &'a Scene,
        index: usize,
        placement: impl Fn(usize) -> &'b Placement<T>,
    ) -> Standing<'a, T>
    where
        T: 'b,
    {
        let (joint, model) = (&scene.blueprint().joints[index], &scene.joints[index]);
        let ends =
            if joint.reversed { [joint.base, Some(joint.body)] } else { [Some(joint.body), joint.base] };
        let slots = ends.map(|end| self.slot(end));
        Standing { index, slots, frame: JointFrame::new(joint, model, slots.map(placement)) }
    }

    /// How fast a measure changes at the members' present twists.
    fn rate(&self, joint: &Standing<T>, measure: &Measure<T>) -> T {
        measure.rate.of(joint.slots.map(|slot| &self.members[slot].twist))
    }

    fn add_joint_row(&mut self, joint: usize, load: usize, row: Row<T>, locked: Range<usize>) {
        let row = row.prepared(&self.solver.mobilities, &self.solver.rows[locked]);
        self.solver.rows.push(row);
        self.purposes.push(Purpose::Joint(joint, load));
    }
}

impl<T: Real> Island<T> {
    /// Visits the rows of a joint's friction, springs, soft limits and motors, with `None` for one that is idle.
    fn drive(
        &mut self,
        joint: &Standing<T>,
        midway: &JointFrame<T>,
        locked: Range<usize>,
        mut add: impl FnMut(&mut Self, Option<Row<T>>),
    ) {
        let (written, rules, step) = (midway.joint, &midway.model.rules, self.step);
        let row = |rate, bound, speed: f64| Row::new(joint.slots, rate, bound, T::constant(speed));
        let within = |strength: f64| Bound::Within(strength * step);
        let sprung = |island: &Self, measure: Measure<T>, spring: &JointSpring, bound| {
            let stretch = measure.value - island.rate(joint, &measure) * (0.5 * step);
            let stiffness = T::constant(spring.stiffness);
            island.spring_row(row(measure.rate, bound, 0.0), spring, stiffness, stretch, locked.clone())
        };
        if written.friction > 0.0 {
            let [spin, base] = joint.slots.map(|slot| self.members[slot].twist.angular);
            for free in midway.free(spin - base) {
                add(self, Some(row(free, within(written.friction), 0.0)));
            }
        }
        let swings = written.spring.iter().filter_map(|spring| Some(midway.swings()?.map(|it| (it, spring))));
        let springs = rules.springs.iter().map(|(at, spring)| (midway.measure(*at, spring.rest), spring));
        for (measure, spring) in springs.chain(swings.flatten()) {
            let row = sprung(self, measure, spring, within(spring.strength));
            add(self, row);
        }
        for &(coordinate, range, spring) in &rules.soft_limits {
            for room in midway.rooms(coordinate, range) {
                let damping = if room.value.value() < 0.0 { spring.damping } else { 0.0 };
                let row = sprung(self, room, &JointSpring { damping, ..spring }, Bound::Limit);
                add(self, row);
            }
        }
        for &(coordinate, motor) in &rules.motors {
            add(self, Some(row(midway.measure(coordinate, 0.0).rate, within(motor.strength), motor.speed)));
        }
    }
}

impl<T> Standing<'_, T> {
    pub fn slop_of(&self, measure: &Measure<T>) -> f64 {
        if measure.is_length { self.frame.model.slop } else { ANGULAR_SLOP }
    }
}

impl<T: Real> World<T> {
    #[inline]
    pub(super) fn add_joints(&mut self, scene: &Scene, pass: Pass) {
        for at in 0..self.island.joints.len() {
            let joint =
                self.island.standing(scene, self.island.joints[at], |slot| &self.island.members[slot].now);
            match pass {
                Pass::Impact => self.add_struck_joint(&joint),
                Pass::Step => self.add_stepped_joint(scene, &joint),
            }
        }
    }

    /// Only what is rigid takes part in an impact. Limits do not bounce.
    fn add_struck_joint(&mut self, joint: &Standing<T>) {
        let island = &mut *self.island;
        let first = island.solver.rows.len();
        for (at, measure) in joint.frame.locked().enumerate() {
            island.add_joint_row(
                joint.index,
                joint.frame.model.stops + at,
                Row::new(joint.slots, measure.rate, Bound::Locked, T::zero()),
                first..first + at,
            );
        }
        let locked = first..island.solver.rows.len();
        for (load, limit) in joint.frame.limits().enumerate() {
            if limit.value.value() < joint.slop_of(&limit) {
                island.add_joint_row(
                    joint.index,
                    load,
                    Row::new(joint.slots, limit.rate, Bound::Limit, T::zero()),
                    locked.clone(),
                );
            }
        }
    }

    fn add_stepped_joint(&mut self, scene: &Scene, joint: &Standing<T>) {
        let island = &mut *self.island;
        let (stops, loads) = (joint.frame.model.stops, &self.joint_loads[joint.index]);
        let midway = island.standing(scene, joint.index, |slot| &island.members[slot].midway).frame;
        let (step, is_batched, first) = (island.step, island.roster.is_batched, island.solver.rows.len());
        let rigid = |island: &Island<T>, now: &Measure<T>, midway: &Measure<T>, bound| {
            // As for a contact, the speed that counts in a smooth step is that at its end.
            let turning =
                if is_batched { T::zero() } else { island.rate(joint, now) - island.rate(joint, midway) };
            Row::new(joint.slots, midway.rate, bound, turning)
        };
        let add = |island: &mut Island<T>, load: usize, mut row: Row<T>, locked: usize| {
            row.impulse = loads[load] * step;
            island.add_joint_row(joint.index, load, row, first..first + locked);
        };

        for (at, (now, midway)) in joint.frame.locked().zip(midway.locked()).enumerate() {
            add(island, stops + at, rigid(island, &now, &midway, Bound::Locked), at);
        }
        let locked = island.solver.rows.len() - first;
        let mut load = stops + locked;
        island.drive(joint, &midway, first..first + locked, |island, row| {
            row.into_iter().for_each(|row| add(island, load, row, locked));
            load += 1;
        });
        for (load, (now, midway)) in joint.frame.limits().zip(midway.limits()).enumerate() {
            let (room, slop) = (now.value.value(), joint.slop_of(&now));
            let is_held = loads[load].value() > 0.0 && !island.has_impact && room < 10.0 * slop;
            if is_batched || is_held || (room < slop && island.rate(joint, &now).value() < slop / step) {
                let mut row = rigid(island, &now, &midway, Bound::Limit);
                row.target -=
                    now.value.clamped(0.0, f64::INFINITY) * (if is_batched { 1.0 } else { SETTLING } / step);
                add(island, load, row, locked);
            }
        }
    }

    /// Keeps what each row bore, to start the next step from, and how taut each body is pulled.
    pub(super) fn remember_joint_loads(&mut self, scene: &Scene) {
        let island = &*self.island;
        island.joints.iter().for_each(|&joint| self.joint_loads[joint].fill(T::zero()));
        island.roster.bodies.iter().for_each(|&body| self.bodies[body].tension = 0.0);
        let mut rows = island.solver.rows.iter().zip(&island.purposes).peekable();
        for &index in &island.joints {
            let mut force = Vec3::ZERO;
            while let Some((row, &Purpose::Joint(_, load))) =
                rows.next_if(|(_, purpose)| matches!(purpose, Purpose::Joint(joint, _) if *joint == index))
            {
                self.joint_loads[index][load] = row.impulse * (1.0 / island.step);
                force += row.jacobian.0[0].linear.value() * self.joint_loads[index][load].value();
            }
            let joint = &scene.blueprint().joints[index];
            for (body, leverage) in
                [Some(joint.body), joint.base].into_iter().zip(scene.joints[index].leverage)
            {
                body.into_iter().for_each(|body| self.bodies[body].tension += force.norm() * leverage);
            }
        }
    }

    /// How fast the normal of any cone may be turning, as a joint slides round it, in radians a second.
    pub(super) fn cone_rate(&self, scene: &Scene) -> f64 {
        let island = &*self.island;
        let rate = |&index: &usize| {
            let (joint, model) = (&scene.blueprint().joints[index], &scene.joints[index]);
            let first = if joint.swing.is_some() { model.stops - 1 } else { 0 };
            let loads = &self.joint_loads[index][first..model.stops];
            let sharpest = model.sharpest.filter(|_| loads.iter().any(|load| load.value() > 0.0))?;
            let [spin, base] = [Some(joint.body), joint.base]
                .map(|end| island.members[island.slot(end)].twist.angular.value());
            Some((spin - base).norm() / sharpest)
        };
        island.joints.iter().filter_map(rate).fold(0.0, f64::max)
    }

    /// Whether some joint is running into a limit, which is an impact.
    #[inline]
    pub(super) fn reaches_a_limit(&self, scene: &Scene) -> bool {
        self.any_limit(scene, |joint, limit, load| {
            let slop = joint.slop_of(limit);
            let step = scene.bodies[self.island.roster.bodies[0]].scale.step;
            limit.value.value() < slop
                && self.joint_loads[joint.index][load].value() == 0.0
                && self.island.rate(joint, limit).value() < -slop / step
        })
    }

    /// How soon a joint reaches a limit that the solver does not hold, if it does so within the step.
    #[inline]
    pub(super) fn time_to_a_limit(&self, scene: &Scene) -> Option<T> {
        let island = &*self.island;
        let mut soonest: Option<T> = None;
        self.any_limit(scene, |joint, limit, load| {
            let is_held = island.purposes.iter().any(|purpose| matches!(*purpose, Purpose::Joint(index, row) if (index, row) == (joint.index, load)));
            let speed = island.rate(joint, limit);
            let acceleration = (limit.rate.of(joint.slots.map(|slot| &island.solver.twists[slot])) - speed) * (1.0 / island.step);
            let room = limit.value.clamped(0.0, f64::INFINITY);
            let wait = time_to_close(room.value(), speed.value(), acceleration.value());
            if !is_held && wait < soonest.map_or(island.step, T::value) {
                let room = room + (speed + acceleration * (0.5 * wait)) * wait;
                let arrival = (speed + acceleration * wait).value().min(-1e-9);
                soonest = Some((room * (-1.0 / arrival)).with_value(wait).clamped(island.step / 64.0, island.step));
            }
            false
        });
        soonest
    }

    #[inline]
    fn any_limit(
        &self,
        scene: &Scene,
        mut test: impl FnMut(&Standing<T>, &Measure<T>, usize) -> bool,
    ) -> bool {
        let has_limits = |&&index: &&usize| scene.joints[index].stops > 0;
        !self.island.roster.is_batched
            && self.island.joints.iter().filter(has_limits).any(|&index| {
                let joint = self.island.standing(scene, index, |slot| &self.island.members[slot].now);
                joint.frame.limits().enumerate().any(|(load, limit)| test(&joint, &limit, load))
            })
    }
}
