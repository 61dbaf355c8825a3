//! The working memory of one event: its island, brought to the event's time.

use super::World;
use super::contacts::Contact;
use super::impact::Strike;
use super::step::Purpose;
use crate::Scene;
use crate::math::{Pose, Quat, Real, Twist, Vec3};
use crate::motion::pose_about;
use crate::recording::Regime;
use crate::solver::Solver;
use crate::tracker::{Blow, Event, Roster};

/// A body hardly moves if no point of it is faster than this share of its natural speed.
const RATTLE: f64 = 0.08;

#[derive(Debug)]
pub(super) struct Island<T> {
    pub now: T,
    pub roster: Roster,
    /// The pair whose hit this is.
    pub struck: Option<usize>,
    /// The bodies of the roster, in its order, and then guests: the fixed and keyed bodies that they touch or
    /// are tied to. The solver knows each by its index here, its slot.
    pub members: Vec<Member<T>>,
    /// Each body's slot, where that member is this body.
    slots: Vec<usize>,
    /// Those that hold now.
    pub joints: Vec<usize>,
    /// Grouped by pair, in the roster's order.
    pub contacts: Vec<Contact<T>>,
    /// The pair and id of each touching feature that was left out of `contacts` as one too many.
    pub spares: Vec<(usize, u64)>,
    /// The features of one pair that are being chosen from, each with a score.
    pub candidates: Vec<(usize, f64)>,
    pub has_impact: bool,
    pub step: f64,
    pub solver: Solver<T>,
    /// The contact of each of the solver's blocks, and the purpose of each of its rows.
    pub blocks: Vec<usize>,
    pub purposes: Vec<Purpose>,
    pub strikes: Vec<Strike>,
    /// The solver's twists before the latest solve.
    pub before: Vec<Twist<T>>,
    /// Where a batched step leaves each member, if the island has joints.
    pub ends: Vec<Placement<T>>,
}

impl<T: Real> Default for Island<T> {
    fn default() -> Self {
        let (roster, struck, members, slots, joints, contacts, spares, candidates) = Default::default();
        let (has_impact, step, solver, blocks, purposes, strikes, before, ends) = Default::default();
        Self {
            now: T::zero(),
            roster,
            struck,
            members,
            slots,
            joints,
            contacts,
            spares,
            candidates,
            has_impact,
            step,
            solver,
            blocks,
            purposes,
            strikes,
            before,
            ends,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Member<T> {
    /// `None` is the world, as the base of a joint.
    pub body: Option<usize>,
    pub rotation: Quat<T>,
    pub now: Placement<T>,
    /// Where its present twist takes it in half a step.
    pub midway: Placement<T>,
    pub twist: Twist<T>,
    /// From gravity and forces.
    pub acceleration: Twist<T>,
    /// The twist that it would end the step with, if no constraint acted.
    pub unhindered: Twist<T>,
    /// Whether nothing but gravity has a say in this step.
    pub is_free: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Placement<T> {
    pub pose: Pose<T>,
    /// The point that its twist is about.
    pub center: Vec3<T>,
}

impl<T: Real> Member<T> {
    /// Where a shift and a turn take it. `center` is in its own frame.
    #[inline]
    pub fn moved(&self, center: Vec3, by: &Twist<T>) -> Placement<T> {
        let place = self.now.center + by.linear;
        Placement { pose: pose_about(center, place, &(Quat::exp(by.angular) * self.rotation)), center: place }
    }
}

impl<T: Real> World<T> {
    pub(super) fn gather_island(&mut self, scene: &Scene, event: Event) {
        let now = match event {
            Event::Renew(body) => self.bodies[body].expiry,
            Event::Hit(pair) => self.begin_hit(scene, pair),
        };
        let island = &mut *self.island;
        island.now = now;
        island.struck = if let Event::Hit(pair) = event { Some(pair) } else { None };
        self.tracker.gather(scene, event, now.value(), &mut island.roster);
        island.slots.resize(scene.bodies.len() + 1, 0);
        island.members.clear();
        island.joints.clear();
        for &body in &island.roster.bodies {
            let (model, dynamics) = (&scene.bodies[body], &mut self.bodies[body]);
            let holds = |&&joint: &&usize| scene.blueprint().joints[joint].holds_at(now.value());
            island.joints.extend(model.joints.iter().filter(holds));
            // A joint that takes hold does so with a jolt, and one that lets go leaves no tension.
            if now.value() > 0.0 && model.ties.iter().any(|tie| tie.during.contains(&now.value())) {
                (dynamics.is_jolted, dynamics.tension) = (true, 0.0);
            }
        }
        island.joints.sort_unstable_by_key(|&joint| scene.joint_ranks[joint]);
        island.joints.dedup();
        for at in 0..self.island.roster.bodies.len() {
            self.slot(scene, Some(self.island.roster.bodies[at]));
        }
        for at in 0..self.island.roster.bodies.len() {
            for tie in scene.bodies[self.island.roster.bodies[at]].ties_at(now.value()) {
                self.slot(scene, tie.other);
            }
        }
    }

    /// Counts a hit, and returns its time with the derivative that keeps its gap at zero.
    fn begin_hit(&mut self, scene: &Scene, index: usize) -> T {
        let pair = &self.tracker.pairs[index];
        let [a, b] = pair.bodies.map(|body| &self.bodies[body].motion);
        let latest = if a.start.value() >= b.start.value() { a.start } else { b.start };
        let Some(hit) = &pair.hit else { return latest };
        let time = match &hit.feature {
            Some(feature) if T::IS_DUAL => {
                let pose = |motion: &crate::motion::Motion<T>| {
                    let (center, rotation) = motion.place(T::constant(hit.time));
                    motion.pose(center, &rotation)
                };
                feature.proximity([&pose(a), &pose(b)]).gap * (1.0 / hit.speed)
            }
            _ => latest,
        }
        .with_value(hit.time);
        let hardly_moves = |&body: &usize| {
            let (track, model) = (&self.tracker.tracks[body], &scene.bodies[body]);
            track.bounds.is_still
                || track.frame(hit.time).rate.top_speed(model.radius) < RATTLE * model.scale.speed
        };
        let blow = if self.bounces_at(index) {
            Blow::Bounce
        } else if hit.speed > pair.scale.creep && pair.bodies.iter().all(hardly_moves) {
            Blow::Rattle
        } else {
            Blow::Landing
        };
        for body in pair.bodies {
            if self.tracker.tracks[body].is_simulated() {
                self.tracker.tracks[body].note_hit(time.value(), scene.bodies[body].scale.step, blow);
            }
        }
        time
    }

    /// A body's slot. If it has none yet, it becomes a member.
    #[inline]
    pub(super) fn slot(&mut self, scene: &Scene, body: Option<usize>) -> usize {
        let slot = self.island.slot(body);
        if self.island.members.get(slot).is_some_and(|member| member.body == body) {
            return slot;
        }
        let member = self.member(scene, body);
        let island = &mut *self.island;
        island.slots[body.map_or(0, |body| body + 1)] = island.members.len();
        island.members.push(member);
        island.members.len() - 1
    }

    #[inline(always)]
    fn member(&self, scene: &Scene, body: Option<usize>) -> Member<T> {
        let zero = Twist::zero();
        let placed = |rotation, pose, center, twist| {
            let now = Placement { pose, center };
            Member {
                body,
                rotation,
                now,
                midway: now,
                twist,
                acceleration: zero,
                unhindered: twist,
                is_free: true,
            }
        };
        let Some(body) = body.filter(|&body| !scene.bodies[body].is_fixed) else {
            let pose = body.map_or(&Pose::IDENTITY, |body| &scene.bodies[body].start);
            return placed(Quat::IDENTITY.lift(), pose.lift(), pose.origin.lift(), zero);
        };
        let (motion, now) = (&self.bodies[body].motion, self.island.now);
        let (center, rotation) = motion.place(now);
        let rotation = rotation.renormalized();
        let pose = motion.pose(center, &rotation);
        let mut twist = motion.twist(now, &pose.rotation);
        if motion.tumbles && self.tracker.tracks[body].regime == Regime::Free {
            // The series is not exact, but the angular momentum can be.
            let (inertia, damping) = (&scene.bodies[body].inertia, &scene.bodies[body].damping);
            let mut momentum = motion.rotation.rotate(inertia.momentum(motion.spin[0]));
            if damping.angular > 0.0 {
                momentum = momentum * damping.spin_left(now - motion.start);
            }
            twist.angular = pose.rotation * inertia.spin(pose.own_direction(momentum));
        }
        placed(rotation, pose, center, twist)
    }
}

impl<T: Real> Island<T> {
    /// The slot of a body that is a member.
    #[inline]
    pub fn slot(&self, body: Option<usize>) -> usize {
        self.slots[body.map_or(0, |body| body + 1)]
    }

    pub fn largest_radius(&self, scene: &Scene) -> f64 {
        self.roster.bodies.iter().map(|&body| scene.bodies[body].radius).fold(0.0, f64::max)
    }

    /// The simulated members, with their bodies.
    #[inline]
    pub fn simulated(&self) -> impl Iterator<Item = (usize, &Member<T>)> {
        self.roster.bodies.iter().copied().zip(&self.members)
    }

    #[inline]
    pub fn clear_constraints(&mut self) {
        self.solver.clear_constraints();
        self.blocks.clear();
        self.purposes.clear();
    }
}
