//! Joints, as rows of the solver.

use super::World;
use super::island::{Island, Placement};
use super::joint_frame::{JointFrame, Measure};
use super::step::{Purpose, SETTLING};
use crate::Scene;
use crate::math::{Real, Vec3, time_to_close};
use crate::solver::{Bound, Row};

/// Where each kind of row is kept among a joint's loads, after the six that may be locked.
const LIMITS: usize = 6;
const CONE: usize = 8;
const FRICTION: usize = 9;
const SPRINGS: usize = 12;
const MOTOR: usize = 15;
pub(super) const ROWS: usize = 16;

/// The slop of an angle, in radians: a tenth of a degree.
const ANGULAR_SLOP: f64 = 0.002;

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
    slop: f64,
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
        let slots = [self.slot(Some(joint.body)), self.slot(joint.base)];
        Standing {
            index,
            slots,
            frame: JointFrame::new(joint, model, slots.map(placement)),
            slop: model.slop,
        }
    }

    /// How fast a measure changes at the members' present twists.
    fn rate(&self, joint: &Standing<T>, measure: &Measure<T>) -> T {
        measure.rate.of(joint.slots.map(|slot| &self.members[slot].twist))
    }

    fn add_joint_row(&mut self, joint: usize, load: usize, row: Row<T>, locked: std::ops::Range<usize>) {
        let row = row.prepared(&self.solver.mobilities, &self.solver.rows[locked]);
        self.solver.rows.push(row);
        self.purposes.push(Purpose::Joint(joint, load));
    }
}

impl<T> Standing<'_, T> {
    pub fn slop_of(&self, measure: &Measure<T>) -> f64 {
        if measure.is_length { self.slop } else { ANGULAR_SLOP }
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
        for (load, measure) in joint.frame.locked().iter().enumerate() {
            island.add_joint_row(
                joint.index,
                load,
                Row::new(joint.slots, measure.rate, Bound::Locked, T::zero()),
                first..first + load,
            );
        }
        let locked = first..island.solver.rows.len();
        for (limit, load) in joint.frame.limits().iter().zip(LIMITS..) {
            if let Some(limit) = limit.filter(|limit| limit.value.value() < joint.slop_of(limit)) {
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
        let (written, loads) = (&scene.blueprint().joints[joint.index], &self.joint_loads[joint.index]);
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

        for (load, (now, midway)) in joint.frame.locked().iter().zip(&midway.locked()).enumerate() {
            add(island, load, rigid(island, now, midway, Bound::Locked), load);
        }
        let locked = island.solver.rows.len() - first;
        let spin =
            island.members[joint.slots[0]].twist.angular - island.members[joint.slots[1]].twist.angular;
        if written.friction > 0.0 {
            for (free, load) in midway.free(spin).into_iter().zip(FRICTION..) {
                add(
                    island,
                    load,
                    Row::new(joint.slots, free, Bound::Within(written.friction * step), T::zero()),
                    locked,
                );
            }
        }
        if let Some(spring) = written.spring {
            let measures = |frame: &JointFrame<T>| {
                [
                    frame.axial(spring.rest),
                    frame.swings().map(|swings| swings[0]),
                    frame.swings().map(|swings| swings[1]),
                ]
            };
            for (measure, load) in measures(&midway).into_iter().zip(SPRINGS..) {
                let Some(midway) = measure else { continue };
                let stretch = midway.value - island.rate(joint, &midway) * (0.5 * step);
                if let Some(row) = island.spring_row(
                    joint.slots,
                    midway.rate,
                    stretch,
                    T::constant(spring.stiffness),
                    spring.damping,
                ) {
                    add(island, load, row, locked);
                }
            }
        }
        if let (Some(motor), Some(axial)) = (written.motor, midway.axial(0.0)) {
            add(
                island,
                MOTOR,
                Row::new(
                    joint.slots,
                    axial.rate,
                    Bound::Within(motor.strength * step),
                    T::constant(motor.speed),
                ),
                locked,
            );
        }
        for ((now, midway), load) in joint.frame.limits().into_iter().zip(midway.limits()).zip(LIMITS..) {
            let (Some(now), Some(midway)) = (now, midway) else { continue };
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
            let joint = &scene.blueprint().joints[index];
            let [a, b] = joint.swing.filter(|_| self.joint_loads[index][CONE].value() > 0.0)?;
            let [spin, base] = [Some(joint.body), joint.base]
                .map(|end| island.members[island.slot(end)].twist.angular.value());
            let sharpest = (a.min(b) * a.min(b) / a.max(b)).max(0.05);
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
        let has_limits = |&&index: &&usize| scene.blueprint().joints[index].has_limits();
        !self.island.roster.is_batched
            && self.island.joints.iter().filter(has_limits).any(|&index| {
                let joint = self.island.standing(scene, index, |slot| &self.island.members[slot].now);
                joint
                    .frame
                    .limits()
                    .iter()
                    .zip(LIMITS..)
                    .any(|(limit, load)| limit.is_some_and(|limit| test(&joint, &limit, load)))
            })
    }
}
