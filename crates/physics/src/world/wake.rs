//! Waking a body because something near it has changed.
//!
//! A body that starts asleep is called dormant. It has never had a contact, so it is in no island, and its
//! neighbours must look for it.

use super::WorldState;
use crate::Scene;
use crate::math::Real;

/// A dormant body is woken by a body that moves within this many slops of it.
const TOUCHING: f64 = 10.0;

impl<T: Real> WorldState<T> {
    /// Ends a simulated body's motion now, and has its next step begin with an impact.
    pub(super) fn wake(&mut self, body: usize, now: T) {
        if self.detector.proxies[body].is_simulated() {
            (self.bodies[body].needs_impact, self.bodies[body].expiry) = (true, now);
            self.detector.schedule_renewal(body, now.value());
        }
    }

    /// Wakes all that rests on a body or hangs from it, since its velocity has jumped.
    pub(super) fn wake_dependents(&mut self, scene: &Scene, body: usize, now: f64) {
        for at in 0..self.detector.proxies[body].pairs.len() {
            let pair = &self.detector.pairs[self.detector.proxies[body].pairs[at].1];
            if pair.is_in_contact() {
                self.wake(pair.other(body), T::constant(now));
            }
        }
        for other in scene.bodies[body].connections_at(now).filter_map(|it| it.other) {
            self.wake(other, T::constant(now));
        }
    }

    /// Wakes the dormant bodies that touch these, which have just moved. Otherwise a stack would hang in the air
    /// once its lowest body was knocked away.
    pub fn wake_dormant(&mut self, scene: &Scene, moved: &[usize], now: T) {
        if !scene.has_sleepers {
            return;
        }
        moved.iter().for_each(|&body| self.bodies[body].is_dormant = false);
        for &body in moved {
            for at in 0..self.detector.proxies[body].pairs.len() {
                let index = self.detector.proxies[body].pairs[at].1;
                let other = self.detector.pairs[index].other(body);
                if !self.bodies[other].is_dormant || !self.detector.update_manifold(scene, index, now.value())
                {
                    continue;
                }
                let pair = &self.detector.pairs[index];
                if pair.manifold.distance < TOUCHING * pair.scale.slop {
                    // Callers learn from the touches which body can affect which.
                    let point = pair.nearest_point();
                    self.begin_touch(scene, index, now.value(), |_| point);
                    self.end_touch(index, now.value());
                    self.wake(other, now);
                }
            }
        }
    }
}
