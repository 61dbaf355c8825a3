//! How far a search has come.

use std::time::{Duration, Instant};

use manyworlds_director::SolveOptions;
use manyworlds_shot::length;

use crate::browser::grouped;

/// A key's usual tolerance, in metres. A search that misses by less is nearly done.
const NEARLY: f64 = 1e-3;

#[derive(Clone)]
pub struct SearchProgress {
    task: &'static str,
    started: Instant,
    time_limit: Option<Duration>,
    simulation_limit: Option<u64>,
    simulations: u64,
    /// How many solutions it has, and how many it wants.
    found: [usize; 2],
    /// In metres: of the first world that was reported, and of the best.
    misses: Option<[f64; 2]>,
    /// While bodies are placed one by one: how many are, and of how many.
    pub placed: Option<[usize; 2]>,
}

impl SearchProgress {
    pub fn new(task: &'static str, options: &SolveOptions) -> Self {
        let SolveOptions { time_limit, simulation_limit, count, .. } = *options;
        let (started, found) = (Instant::now(), [0, count]);
        Self {
            task,
            started,
            time_limit,
            simulation_limit,
            simulations: 0,
            found,
            misses: None,
            placed: None,
        }
    }

    pub fn note(&mut self, simulations: u64, miss: f64, found: usize) {
        (self.simulations, self.found[0]) = (simulations, found);
        if miss.is_finite() {
            self.misses = Some([self.misses.map_or(miss, |misses| misses[0]), miss]);
        }
    }

    /// From 0 to 1, toward whichever will end it first: its goals, or a limit. Each tenfold fall of the miss
    /// counts alike, since each takes about as long.
    pub fn share(&self) -> f32 {
        let nearness = match (self.found, self.misses) {
            ([found, wanted], _) if wanted > 1 => found as f64 / wanted as f64,
            _ if let Some([placed, all]) = self.placed => placed as f64 / all.max(1) as f64,
            (_, Some([first, miss])) if first > NEARLY => (first / miss).ln() / (first / NEARLY).ln(),
            (_, misses) => f64::from(misses.is_some()),
        };
        let time = self.time_limit.map_or(0.0, |limit| self.started.elapsed().div_duration_f64(limit));
        let work = self.simulation_limit.map_or(0.0, |limit| self.simulations as f64 / limit as f64);
        // It is not over until it says so.
        nearness.max(time).max(work).clamp(0.0, 0.95) as f32
    }

    pub fn seconds(&self) -> u64 {
        self.started.elapsed().as_secs()
    }

    pub fn words(&self) -> String {
        let (task, simulations) = (self.task, grouped(self.simulations));
        match (self.found, self.misses) {
            ([found, wanted], _) if found > 0 && wanted > 1 => format!("{task}: {found} of {wanted} found"),
            _ if let Some([placed, all]) = self.placed => {
                format!("{task}: finding a way for each body, {placed} of {all}")
            }
            (_, Some([_, miss])) if miss > 0.0 => {
                format!("{task}: {simulations} simulations, {} to go", length(miss))
            }
            (_, Some(_)) => format!("{task}: {simulations} simulations, coming closer"),
            (_, None) => format!("{task}…"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_miss_that_falls_from_a_decimetre_to_a_centimetre_is_half_way_to_a_millimetre() {
        let mut progress = SearchProgress::new("Solving", &SolveOptions::default());
        progress.note(10, 0.1, 0);
        progress.note(1200, 0.01, 0);
        assert!((progress.share() - 0.5).abs() < 1e-6);
        assert_eq!(progress.words(), "Solving: 1,200 simulations, 10.00 mm to go");
    }

    #[test]
    fn a_crowd_is_as_far_on_as_the_share_of_it_that_is_placed() {
        let mut progress = SearchProgress::new("Solving", &SolveOptions::default());
        progress.note(10, 0.1, 0);
        progress.placed = Some([18, 72]);
        assert_eq!(
            (progress.share(), &*progress.words()),
            (0.25, "Solving: finding a way for each body, 18 of 72")
        );
    }
}
