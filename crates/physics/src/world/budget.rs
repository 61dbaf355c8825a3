//! Ending a world whose cost has run away, and finding the body to blame.

use super::WorldState;
use crate::failure::{MOST_OVERLAPS, MOST_PAIRS, step_limit};
use crate::math::Real;
use crate::scene::MOST_TURN;
use crate::{Cause, Diverged, Scene};

impl<T: Real> WorldState<T> {
    /// Counts the step that these bodies have just taken, and fails if the world has passed one of its limits.
    pub fn count_step(&mut self, scene: &Scene, bodies: &[usize], time: f64) -> Result<(), Diverged> {
        let detector = &mut self.detector;
        for &body in bodies {
            detector.steps += 1;
            detector.proxies[body].steps += 1;
            let neighbours = detector.proxies[body].pairs.len();
            if neighbours > MOST_OVERLAPS && detector.overlaps(scene, body, time) > MOST_OVERLAPS {
                return Err(Diverged { body, time, cause: Cause::Overlaps });
            }
        }
        let proxies = &detector.proxies;
        if detector.pair_count() > MOST_PAIRS {
            let body = (0..proxies.len()).max_by_key(|&body| proxies[body].pairs.len()).unwrap_or(0);
            return Err(Diverged { body, time, cause: Cause::Pairs });
        }
        if detector.steps <= step_limit(scene.bodies.len()) {
            return Ok(());
        }
        // The bodies of an island step together, so the one that keeps the steps short is among the busiest.
        let most = proxies.iter().map(|proxy| proxy.steps).max().unwrap_or(0);
        let rates = (0..proxies.len()).filter(|&body| 2 * proxies[body].steps >= most).flat_map(|body| {
            let model = &scene.bodies[body];
            let spin = if model.is_plain_sphere() { 0.0 } else { proxies[body].motion.spin[0].norm() };
            let own = MOST_TURN / model.scale.step;
            [
                (body, Cause::Duration, own),
                (body, Cause::Stiffness, model.spring_rate),
                (body, Cause::Spin, spin),
            ]
        });
        let (body, cause, _) = rates.max_by(|a, b| a.2.total_cmp(&b.2)).unwrap_or((0, Cause::Duration, 0.0));
        Err(Diverged { body, time, cause })
    }
}
