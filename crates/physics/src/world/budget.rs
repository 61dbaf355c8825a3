//! Ending a world whose cost has run away, and finding the body to blame.

use super::World;
use super::pace::TURN;
use crate::failure::{MOST_OVERLAPS, MOST_PAIRS, step_limit};
use crate::math::Real;
use crate::{Cause, Diverged, Scene};

impl<T: Real> World<T> {
    /// Counts the step that the island has just taken.
    #[inline]
    pub(super) fn charge(&mut self, scene: &Scene) -> Result<(), Diverged> {
        let (tracker, time) = (&mut self.tracker, self.island.now.value());
        for &body in &self.island.roster.bodies {
            tracker.steps += 1;
            tracker.tracks[body].steps += 1;
            if tracker.tracks[body].pairs.len() > MOST_OVERLAPS
                && tracker.overlaps(scene, body, time) > MOST_OVERLAPS
            {
                return Err(Diverged { body, time, cause: Cause::Overlaps });
            }
        }
        if tracker.steps > step_limit(scene.bodies.len()) || tracker.pair_count() > MOST_PAIRS {
            return Err(self.blame(scene, time));
        }
        Ok(())
    }

    #[cold]
    fn blame(&self, scene: &Scene, time: f64) -> Diverged {
        let tracks = &self.tracker.tracks;
        if self.tracker.pair_count() > MOST_PAIRS {
            let body = (0..tracks.len()).max_by_key(|&body| tracks[body].pairs.len()).unwrap_or(0);
            return Diverged { body, time, cause: Cause::Pairs };
        }
        // The bodies of an island step together, so the one that sets their pace is among the busiest.
        let most = tracks.iter().map(|track| track.steps).max().unwrap_or(0);
        let rates = (0..tracks.len()).filter(|&body| 2 * tracks[body].steps >= most).flat_map(|body| {
            let model = &scene.bodies[body];
            let spin = if model.is_plain_sphere() { 0.0 } else { tracks[body].motion.spin[0].norm() };
            [
                (body, Cause::Duration, TURN / model.scale.step),
                (body, Cause::Stiffness, model.spring_rate),
                (body, Cause::Spin, spin),
            ]
        });
        let (body, cause, _) = rates.max_by(|a, b| a.2.total_cmp(&b.2)).unwrap_or((0, Cause::Duration, 0.0));
        Diverged { body, time, cause }
    }
}
