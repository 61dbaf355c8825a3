//! Bodies that follow keyframes.

use super::{Inputs, World};
use crate::math::Real;
use crate::recording::{Regime, State};
use crate::scene::keyed_motion;
use crate::{Diverged, Role, Scene};

impl<T: Real> World<T> {
    /// Takes a keyed body on to its next keyframe, or releases it.
    pub(super) fn follow_keys(
        &mut self,
        scene: &Scene,
        body: usize,
        inputs: &Inputs,
    ) -> Result<(), Diverged> {
        let (model, track) = (&scene.bodies[body], &self.tracker.tracks[body]);
        let (now, was_still) = (track.expiry, track.bounds.is_still);
        let Role::Animated { keyframes, .. } = &scene.blueprint().bodies[body].role else { return Ok(()) };
        let (motion, next_key) = keyed_motion(keyframes, now);
        if now >= model.release {
            let state = State::new(if now > 0.0 { &track.motion } else { &motion }, model.center, now);
            return self.release(scene, body, (state.position, state.rotation), &state.twist, inputs);
        }
        self.bodies[body].motion = motion.map(T::constant);
        self.publish(scene, body, Regime::Given, T::constant(next_key.min(model.release)))?;
        if !(was_still && motion.is_still()) {
            // Its velocity has jumped, under all that rests on it or hangs from it.
            for at in 0..self.tracker.tracks[body].pairs.len() {
                let pair = &self.tracker.pairs[self.tracker.tracks[body].pairs[at].1];
                if pair.linked || !pair.held.is_empty() {
                    self.jolt(pair.other(body), now);
                }
            }
            model.ties.iter().flatten().for_each(|&other| self.jolt(other, now));
        }
        self.tracker.predict(scene, &[body], now);
        Ok(())
    }

    fn jolt(&mut self, body: usize, now: f64) {
        if self.tracker.tracks[body].is_simulated() {
            (self.bodies[body].is_jolted, self.bodies[body].expiry) = (true, T::constant(now));
            self.tracker.schedule_renewal(body, now);
        }
    }
}
