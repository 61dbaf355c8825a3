//! Telling when the miss has stopped falling.

use crate::task::{Score, Trial};

/// A world is a gain if it takes this part off the miss.
const GAIN: f64 = 0.02;
/// The least number of simulations without gain that ends a search. The hardest example needs under 3,000 in all.
const PATIENCE: u64 = 20_000;
/// The same for a heap, whose worlds cost a thousand times as much.
const HEAP_PATIENCE: u64 = 1000;

/// The last gain of a search. Times are counts of simulations, so it ends alike on every machine.
pub(super) struct Plateau {
    began: u64,
    gained: u64,
    level: Score,
    patience: u64,
}

impl Plateau {
    pub fn new(now: u64) -> Self {
        Self { began: now, gained: now, level: Score::WORST, patience: PATIENCE }
    }

    pub fn note(&mut self, best: &Trial, now: u64) {
        if best.met
            || best.shortfall() < (Score { distance: (1.0 - GAIN) * self.level.distance, ..self.level })
        {
            (self.gained, self.level) = (now, best.shortfall());
            self.patience = if best.is_heap { HEAP_PATIENCE } else { PATIENCE };
        }
    }

    /// A search that took long to make its last gain gets as long again for the next.
    pub fn is_reached(&self, now: u64) -> bool {
        now - self.gained > self.patience.max(self.gained - self.began)
    }
}
