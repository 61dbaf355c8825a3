//! Telling when the miss has stopped falling.

use crate::problem::{Score, Trial};
use crate::tuning::limits::*;

/// The last gain of a search. Times are counts of effort, so it ends alike on every machine.
pub(crate) struct Plateau {
    began: u64,
    gained: u64,
    level: Score,
}

impl Plateau {
    pub fn new(now: u64) -> Self {
        Self { began: now, gained: now, level: Score::WORST }
    }

    /// Forgets what earlier searches have gained.
    pub fn restart(&mut self, now: u64) {
        *self = Self::new(now);
    }

    pub fn note(&mut self, best: &Trial, now: u64) {
        if best.met
            || best.shortfall() < (Score { distance: (1.0 - LEAST_GAIN) * self.level.distance, ..self.level })
        {
            (self.gained, self.level) = (now, best.shortfall());
        }
    }

    /// A search that took long to make its last gain gets as long again for the next.
    pub fn is_reached(&self, now: u64) -> bool {
        now - self.gained > PATIENCE.max(self.gained - self.began)
    }
}
