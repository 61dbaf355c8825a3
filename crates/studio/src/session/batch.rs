//! How many worlds suit a shot, so that one press of Sample takes about as long for a wall as for a die.

use manyworlds_worlds::Motion;

use super::Session;

/// The choices, of which the first that fits [`BUDGET`] is taken.
const BATCHES: [u64; 7] = [5_000, 2_000, 500, 200, 100, 50, 20];
/// The steps of single bodies that one press should cost. That is about a minute of one core. They are counted,
/// and not timed, so that a shot gets the same number on any machine.
const BUDGET: u64 = 10_000_000;
/// A guess at the steps that one body takes in a second, until a world has been simulated.
const USUAL_RATE: f64 = 100.0;

/// The steps that all bodies took, unless the motion is a stored one.
pub fn steps_of(motion: &Motion, bodies: usize) -> Option<u64> {
    let recording = motion.simulation()?.recording();
    Some((0..bodies).map(|body| recording.segments(body).len() as u64).sum())
}

impl Session {
    pub(super) fn suited_batch(&self) -> u64 {
        let known = self
            .playing()
            .filter(|it| it.stage.shot.motion_key == self.shot().motion_key)
            .and_then(|it| it.steps);
        let guess = || (self.stage.leading().len() as f64 * self.shot().duration * USUAL_RATE) as u64;
        let steps = known.unwrap_or_else(guess);
        BATCHES
            .into_iter()
            .find(|batch| batch.saturating_mul(steps) <= BUDGET)
            .unwrap_or(BATCHES[BATCHES.len() - 1])
    }
}
