//! Bodies that physics does not move for a time: they follow keyframes, wait to be born, or are held.

use super::release::release_time;
use super::{Inputs, WorldState};
use crate::continuous::{BodyMode, Event};
use crate::math::Real;
use crate::motion::{Trajectory, keyed_motion};
use crate::recording::StepKind::Kinematic;
use crate::{Diverged, Role, Scene};

impl<T: Real> WorldState<T> {
    /// The next event before `until`, and its time. Holds that are due begin first, so no island steps past one.
    pub fn next_event(
        &mut self,
        scene: &Scene,
        until: f64,
        inputs: &Inputs,
    ) -> Result<Option<(f64, Event)>, Diverged> {
        loop {
            let next = self.detector.next_event().filter(|&(time, _)| time < until);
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
        if !self.detector.proxies[body].is_simulated() {
            return Ok(());
        }
        self.wake_dependents(scene, body, now);
        if matches!(scene.blueprint().bodies[body].role, Role::Animated { .. }) {
            // It leaves what it lay on, and no step will come to end those contacts.
            for at in 0..self.detector.proxies[body].pairs.len() {
                let pair = self.detector.proxies[body].pairs[at].1;
                self.detector.pairs[pair].linked = false;
                self.detector.pairs[pair].active.clear();
                self.contact_cache.get_mut(pair).into_iter().for_each(Vec::clear);
                self.end_touch(pair, now);
            }
        }
        let proxy = &mut self.detector.proxies[body];
        (proxy.mode, proxy.expiry, self.bodies[body].is_dormant) = (BodyMode::Keyed, now, false);
        proxy.heap = None;
        self.follow_keys(scene, body, inputs)
    }

    /// Moves a body that physics does not have on to its next keyframe, or hands it over if that is due.
    pub fn follow_keys(&mut self, scene: &Scene, body: usize, inputs: &Inputs) -> Result<(), Diverged> {
        let (written, proxy) = (&scene.blueprint().bodies[body], &self.detector.proxies[body]);
        let (now, was_still) = (proxy.expiry, proxy.bounds.is_still);
        // A body's mass is drawn at its first release.
        let was_released = self.bodies[body].inverse_mass.value() > 0.0;
        let due = if was_released { T::constant(now) } else { release_time(scene, body, now, inputs) };
        let release = due.at_least(written.unheld_from(due.value().max(now)));
        if now >= release.value() {
            return match scene.bodies[body].cohort {
                _ if was_released => self.resume(scene, body, now),
                Some(cohort) => self.try_birth(scene, cohort, now, inputs),
                None => self.release(scene, body, release, inputs),
            };
        }
        let (motion, next_key) = if let Role::Animated { keyframes, .. } = &written.role {
            let (motion, next_key) = keyed_motion(keyframes, now);
            (motion.map(T::constant), next_key)
        } else {
            let (motion, now) = (&self.bodies[body].motion, T::constant(now));
            let (position, rotation) = motion.place(now);
            (Trajectory::still(now, motion.center, position, rotation), f64::INFINITY)
        };
        if now < written.born {
            // It has no box in the broad phase until it is first predicted, and so no pairs.
            return self.set_motion(scene, body, &motion, Kinematic, T::constant(next_key.min(written.born)));
        }
        self.set_motion(scene, body, &motion, Kinematic, release.clamped(0.0, next_key))?;
        let is_still = self.detector.proxies[body].bounds.is_still;
        if !(was_still && is_still) {
            self.wake_dependents(scene, body, now);
        }
        self.detector.predict(scene, &[body], now);
        if !is_still {
            self.wake_dormant(scene, &[body], T::constant(now));
        }
        Ok(())
    }
}
