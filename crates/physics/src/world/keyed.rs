//! Bodies that physics does not move for a time: they follow keyframes, wait to be born, or are held.

use super::{Inputs, World};
use crate::math::{Real, Twist};
use crate::motion::Motion;
use crate::recording::Regime;
use crate::scene::keyed_motion;
use crate::tracker::{Event, Phase};
use crate::{Diverged, Role, Scene};

impl<T: Real> World<T> {
    /// The next event before `until`, and its time. Any hold that is due by then begins first, so that no island steps past it.
    #[inline]
    pub(super) fn next_event(
        &mut self,
        scene: &Scene,
        until: f64,
        inputs: &Inputs,
    ) -> Result<Option<(f64, Event)>, Diverged> {
        loop {
            let next = self.tracker.next_event().filter(|&(time, _)| time < until);
            match scene.holds.get(self.holds_begun) {
                Some(&(from, body)) if from < until && next.is_none_or(|(time, _)| from <= time) => {
                    self.holds_begun += 1;
                    self.hold(scene, body, from, inputs)?;
                }
                _ => return Ok(next),
            }
        }
    }

    /// Takes a body from physics.
    fn hold(&mut self, scene: &Scene, body: usize, now: f64, inputs: &Inputs) -> Result<(), Diverged> {
        if !self.tracker.tracks[body].is_simulated() {
            return Ok(());
        }
        self.jolt_dependents(scene, body, now);
        if matches!(scene.blueprint().bodies[body].role, Role::Animated { .. }) {
            // It leaves what it lay on, and no step will come to find that out.
            for &(_, index) in &self.tracker.tracks[body].pairs {
                let pair = &mut self.tracker.pairs[index];
                pair.linked = false;
                pair.held.clear();
                self.loads.get_mut(index).into_iter().for_each(Vec::clear);
                if !T::IS_DUAL {
                    self.recording.note_touch(&mut pair.touch, pair.bodies, now, false);
                }
            }
        }
        let track = &mut self.tracker.tracks[body];
        (track.phase, track.expiry, self.bodies[body].is_dormant) = (Phase::Keyed, now, false);
        self.follow_keys(scene, body, inputs)
    }

    /// Takes a body that physics does not have on to its next keyframe, or hands it over.
    pub(super) fn follow_keys(
        &mut self,
        scene: &Scene,
        body: usize,
        inputs: &Inputs,
    ) -> Result<(), Diverged> {
        let (written, track) = (&scene.blueprint().bodies[body], &self.tracker.tracks[body]);
        let (now, was_still) = (track.expiry, track.bounds.is_still);
        // A body's mass is drawn at its first release.
        let was_released = self.bodies[body].inverse_mass.value() > 0.0;
        let due = if was_released { T::constant(now) } else { Self::release_time(scene, body, now, inputs) };
        let release = due.clamped(written.unheld_from(due.value().max(now)), f64::INFINITY);
        if now >= release.value() {
            return if was_released {
                self.resume(scene, body, now)
            } else {
                self.release(scene, body, release, inputs)
            };
        }
        let (motion, next_key) = if let Role::Animated { keyframes, .. } = &written.role {
            let (motion, next_key) = keyed_motion(keyframes, now);
            (motion.map(T::constant), next_key)
        } else {
            let (motion, now) = (&self.bodies[body].motion, T::constant(now));
            let (position, rotation) = motion.place(now);
            (Motion::still(now, motion.center, position, rotation), f64::INFINITY)
        };
        self.bodies[body].motion = motion;
        if now < written.born {
            // It has no box in the broad phase until it is first predicted, and so no pairs.
            return self.publish(scene, body, Regime::Given, T::constant(next_key.min(written.born)));
        }
        self.publish(scene, body, Regime::Given, release.clamped(0.0, next_key))?;
        let is_still = self.tracker.tracks[body].bounds.is_still;
        if !(was_still && is_still) {
            self.jolt_dependents(scene, body, now);
        }
        self.tracker.predict(scene, &[body], now);
        if !is_still && scene.has_sleepers {
            self.wake_touching(scene, body, T::constant(now));
        }
        Ok(())
    }

    /// Gives a held body back to physics, with the velocity and spin that it has.
    fn resume(&mut self, scene: &Scene, body: usize, now: f64) -> Result<(), Diverged> {
        let (model, state, now) = (&scene.bodies[body], self.state(scene, body, now), T::constant(now));
        let center = state.position + state.rotation.matrix().of_constant(model.center);
        self.bodies[body].motion = Motion::still(now, model.center, center, state.rotation)
            .accelerating(&state.twist, &Twist::zero());
        self.bodies[body].is_jolted = !model.joints.is_empty();
        self.tracker.tracks[body].phase = Phase::Awake;
        self.publish(scene, body, Regime::Given, now)
    }

    /// A body's velocity has jumped, under all that rests on it or hangs from it.
    fn jolt_dependents(&mut self, scene: &Scene, body: usize, now: f64) {
        for at in 0..self.tracker.tracks[body].pairs.len() {
            let pair = &self.tracker.pairs[self.tracker.tracks[body].pairs[at].1];
            if pair.linked || !pair.held.is_empty() {
                self.jolt(pair.other(body), T::constant(now));
            }
        }
        scene.bodies[body]
            .ties_at(now)
            .filter_map(|tie| tie.other)
            .for_each(|other| self.jolt(other, T::constant(now)));
    }

    pub(super) fn jolt(&mut self, body: usize, now: T) {
        if self.tracker.tracks[body].is_simulated() {
            (self.bodies[body].is_jolted, self.bodies[body].expiry) = (true, now);
            self.tracker.schedule_renewal(body, now.value());
        }
    }
}
