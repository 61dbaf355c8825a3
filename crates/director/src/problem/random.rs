//! Random choices that follow from the seed alone.

use manyworlds_physics::{Draw, Parameters, Quantity, Relabelling, fraction_of, mix};
use manyworlds_worlds::{Recipe, Scope};

/// A counter-based stream. Each job forks its own, so that no choice depends on which thread runs first.
#[derive(Clone, Debug)]
pub(crate) struct Random {
    key: u64,
    count: u64,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self { key: mix(0, seed), count: 0 }
    }

    pub fn word(&mut self) -> u64 {
        self.count += 1;
        mix(self.key, self.count)
    }

    pub fn fork(&mut self) -> Self {
        Self::new(self.word())
    }

    /// Even from 0 to just under 1.
    pub fn fraction(&mut self) -> f64 {
        fraction_of(self.word())
    }

    /// Even in its logarithm.
    pub fn scale(&mut self, least: f64, most: f64) -> f64 {
        least * libm::pow(most / least, self.fraction())
    }

    /// Even from 0 to `count` − 1.
    pub fn below(&mut self, count: usize) -> usize {
        (self.fraction() * count as f64) as usize
    }
}

/// A parent's u with the entries of a scope changed at random.
pub(crate) struct Redraw<'a> {
    pub parent: &'a (dyn Parameters + Sync),
    pub scope: &'a Scope,
    /// The most that a share moves. From 1 up it is drawn afresh, evenly within its limits.
    pub amount: f64,
    /// The same for start positions and velocities, if they move less.
    pub aim: Option<f64>,
    pub seed: u64,
}

impl Parameters for Redraw<'_> {
    fn share(&self, draw: &Draw) -> f64 {
        if !self.scope.covers(draw) {
            return self.parent.share(draw);
        }
        let noise = Recipe::sampled(self.seed, 0).share(draw);
        let aims = matches!(draw.parameter.quantity, Quantity::Position | Quantity::Velocity);
        let amount = self.aim.filter(|_| aims).unwrap_or(self.amount);
        // Clamping, unlike reflecting, lets a search come to lie exactly on a limit that holds it back.
        if amount >= 1.0 { noise } else { (self.parent.share(draw) + amount * noise).clamp(-1.0, 1.0) }
    }

    fn relabelling(&self, body: u64) -> Relabelling {
        self.parent.relabelling(body)
    }
}
