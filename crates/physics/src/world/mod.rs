//! One world's changing state, and what happens to its bodies outside a step: their start, keyframes and waking.
//!
//! From here on, the engine is generic over its scalar.

mod birth;
mod blow;
mod budget;
mod fragments;
mod inputs;
mod kinematic;
mod material;
mod release;
mod start;
mod wake;

pub(crate) use blow::Blow;
use blow::Stresses;
pub(crate) use inputs::Inputs;
pub(crate) use material::rolling_resistance;

use rustc_hash::FxHashMap;

use crate::continuous::{Detector, Pair};
use crate::math::{Mat3, Pose, Real, Twist, Vec3};
use crate::motion::Trajectory;
use crate::recording::{RigidState, StepKind};
use crate::reuse::Scratch;
use crate::solver::Mobility;
use crate::{Cause, Diverged, Recording, Scene};

#[derive(Debug)]
pub(crate) struct WorldState<T> {
    /// It stays empty in a dual run.
    pub recording: Recording,
    pub detector: Detector,
    pub has_started: bool,
    /// How many of the scene's `holds` have begun.
    holds_begun: usize,
    pub gravity: Vec3<T>,
    pub wind: Vec3<T>,
    pub bodies: Vec<Dynamics<T>>,
    /// For warm starting: the features of each pair that carried a force in the last step.
    pub contact_cache: Vec<Vec<CachedContact<T>>>,
    /// For warm starting: the force on each row of each joint in the last step. After the rows comes its whole pull.
    pub joint_cache: Vec<Vec<T>>,
    /// How often each feature of each pair has bounced, by a key made of both. It is never iterated.
    bounces: FxHashMap<u64, u64>,
    pub stresses: Scratch<Stresses>,
}

clone_in_place! { WorldState<T>:
    recording, detector, has_started, holds_begun, gravity, wind, bodies, contact_cache, joint_cache, bounces, stresses
}

/// The part of a body's state that carries derivatives, or that only the step needs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dynamics<T> {
    pub motion: Trajectory<T>,
    /// When `motion` must be renewed.
    pub expiry: T,
    pub inverse_mass: T,
    friction: T,
    bounce: T,
    /// The coefficient of air drag.
    pub drag: T,
    /// Whether its velocity may break its joints and contacts, so that an impact must be solved before its next step.
    pub needs_impact: bool,
    /// The sum, over its joints, of the force in the last step times the joint's leverage.
    pub tension: f64,
    /// For how many steps it has been slow enough to sleep.
    pub sleep_timer: u32,
    /// Whether it started asleep, and nothing has woken it yet.
    pub is_dormant: bool,
    /// When a blow last tried its bonds.
    pub struck_at: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct CachedContact<T> {
    pub id: u64,
    /// The force on the pair's first body, and the torque of rolling resistance as the solver scales it.
    pub wrench: Twist<T>,
}

impl<T: Real> WorldState<T> {
    /// Gives a body its next motion, and tells collision detection and the recording of it.
    #[inline]
    pub fn set_motion(
        &mut self,
        scene: &Scene,
        body: usize,
        motion: &Trajectory<T>,
        step_kind: StepKind,
        expiry: T,
    ) -> Result<(), Diverged> {
        let plain = motion.map(T::value);
        if !plain.is_finite() {
            return Err(Diverged { body, time: plain.start, cause: Cause::NotFinite });
        }
        // However fast a body spins, time must pass.
        let lasts = expiry.value() > plain.start || step_kind == StepKind::Kinematic;
        let expiry = if lasts { expiry } else { expiry.with_value(plain.start.next_up()) };
        (self.bodies[body].motion, self.bodies[body].expiry) = (*motion, expiry);
        self.detector.proxies[body].follow(&scene.bodies[body], &plain, step_kind, expiry.value());
        if step_kind == StepKind::Heap {
            self.detector.cancel_renewal(body);
        } else {
            self.detector.schedule_renewal(body, expiry.value());
        }
        let model = &scene.bodies[body];
        if !T::IS_DUAL && model.playback.is_none() {
            self.recording.begin(body, &plain, step_kind, model.cluster.as_ref().map(|_| model.seat()));
        }
        Ok(())
    }

    /// How a simulated body answers an impulse, at a rotation.
    #[inline]
    pub fn mobility(&self, scene: &Scene, body: usize, rotation: &Mat3<T>) -> Mobility<T> {
        let inverse_mass = self.bodies[body].inverse_mass;
        Mobility {
            inverse_mass,
            inverse_inertia: scene.bodies[body].inertia.inverse_in_world(rotation, inverse_mass),
        }
    }

    /// The time of a pair's hit, with the derivative that keeps the gap of its feature at zero.
    #[inline]
    pub fn time_of_hit(&self, pair: usize) -> T {
        let pair = &self.detector.pairs[pair];
        let [a, b] = pair.bodies.map(|body| &self.bodies[body].motion);
        let latest = if a.start.value() >= b.start.value() { a.start } else { b.start };
        let Some(hit) = &pair.hit else { return latest };
        let Some(feature) = hit.feature.as_ref().filter(|_| T::IS_DUAL) else {
            return latest.with_value(hit.time);
        };
        let pose = |motion: &Trajectory<T>| {
            let (center, rotation) = motion.place(T::constant(hit.time));
            Pose::about(motion.center, center, &rotation)
        };
        (feature.proximity([&pose(a), &pose(b)]).gap * (1.0 / hit.speed)).with_value(hit.time)
    }

    /// Records that the bodies of a pair touch from now on, at about this point.
    #[inline]
    pub fn begin_touch(&mut self, scene: &Scene, pair: usize, now: f64, point: impl FnOnce(&Self) -> Vec3) {
        let Pair { bodies, touch, .. } = self.detector.pairs[pair];
        if !T::IS_DUAL && !self.recording.prolong_touch(touch, now, f64::INFINITY) {
            let bodies =
                if scene.can_break { self.touchers(scene, bodies, now, point(self)) } else { bodies };
            self.detector.pairs[pair].touch = Some(self.recording.begin_touch(bodies, now));
        }
    }

    /// Records that they no longer do.
    #[inline]
    pub fn end_touch(&mut self, pair: usize, now: f64) {
        if !T::IS_DUAL {
            self.recording.prolong_touch(self.detector.pairs[pair].touch, now, now);
        }
    }

    /// Counts a bounce of the feature that has this key, and returns how many it has had.
    pub fn count_bounce(&mut self, feature: u64) -> u64 {
        *self.bounces.entry(feature).and_modify(|count| *count += 1).or_insert(1)
    }

    /// A body's state at a time that the world has been run to.
    pub fn state(&self, scene: &Scene, body: usize, time: f64) -> RigidState<T> {
        let played = scene.bodies[body].playback.as_ref().and_then(|it| it.segments().leading_to(time));
        let motion = played.map_or(self.bodies[body].motion, |segment| segment.motion().map(T::constant));
        RigidState::new(&motion, scene.bodies[body].center, T::constant(time))
    }
}

impl WorldState<f64> {
    /// The same world in another scalar, with no derivatives so far.
    pub fn lifted<T: Real>(&self) -> WorldState<T> {
        let lift = T::constant;
        let body = |body: &Dynamics<f64>| Dynamics {
            motion: body.motion.map(lift),
            expiry: lift(body.expiry),
            inverse_mass: lift(body.inverse_mass),
            friction: lift(body.friction),
            bounce: lift(body.bounce),
            drag: lift(body.drag),
            needs_impact: body.needs_impact,
            tension: body.tension,
            sleep_timer: body.sleep_timer,
            is_dormant: body.is_dormant,
            struck_at: body.struck_at,
        };
        let contact = |it: &CachedContact<f64>| CachedContact { id: it.id, wrench: it.wrench.lift() };
        WorldState {
            recording: Recording::default(),
            detector: self.detector.clone(),
            has_started: self.has_started,
            holds_begun: self.holds_begun,
            gravity: self.gravity.lift(),
            wind: self.wind.lift(),
            bodies: self.bodies.iter().map(body).collect(),
            contact_cache: self.contact_cache.iter().map(|pair| pair.iter().map(contact).collect()).collect(),
            joint_cache: self.joint_cache.iter().map(|it| it.iter().copied().map(lift).collect()).collect(),
            bounces: self.bounces.clone(),
            stresses: Scratch::default(),
        }
    }
}
