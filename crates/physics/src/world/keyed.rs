//! Bodies that follow keyframes, or wait to be born.

use super::{Inputs, World};
use crate::math::Real;
use crate::recording::Regime;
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
        let (written, release) =
            (&scene.blueprint().bodies[body], Self::release_time(scene, body, now, inputs));
        let keyframes = match &written.role {
            Role::Animated { keyframes, .. } if now < release.value() => keyframes,
            _ => return self.release(scene, body, release, inputs),
        };
        let (motion, next_key) = keyed_motion(keyframes, now);
        self.bodies[body].motion = motion.map(T::constant);
        if now < written.born {
            // It has no box in the broad phase until it is first predicted, and so no pairs.
            return self.publish(scene, body, Regime::Given, T::constant(next_key.min(written.born)));
        }
        self.publish(scene, body, Regime::Given, release.clamped(0.0, next_key))?;
        if !(was_still && motion.is_still()) {
            // Its velocity has jumped, under all that rests on it or hangs from it.
            for at in 0..self.tracker.tracks[body].pairs.len() {
                let pair = &self.tracker.pairs[self.tracker.tracks[body].pairs[at].1];
                if pair.linked || !pair.held.is_empty() {
                    self.jolt(pair.other(body), now);
                }
            }
            model.ties_at(now).filter_map(|tie| tie.other).for_each(|other| self.jolt(other, now));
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
