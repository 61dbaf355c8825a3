//! Giving some contacts the last word.
//!
//! A solve that is cut short, or that has no solution, as when a keyed foot presses a box into the floor, leaves
//! its error with whichever contacts came first. Sweeping the chosen ones alone afterwards moves it to the others.

use super::{ContactBlock, Solver};
use crate::math::{Real, Twist};

/// The chosen contacts share few bodies, so this many sweeps settle them.
const SWEEPS: usize = 24;

impl<T: Real> Solver<T> {
    /// Solves the chosen contacts again, if any of them closes by `tolerance` faster than it should.
    pub fn prefer(&mut self, is_chosen: impl Fn(usize) -> bool, tolerance: f64) {
        let chosen = (0..self.contacts.len()).filter(|&index| is_chosen(index));
        for _ in 0..SWEEPS {
            let is_met = |index: usize| {
                let contact = &self.contacts[index];
                contact.speed(&self.twists) > contact.target.value().dot(contact.normal.value()) - tolerance
            };
            if chosen.clone().all(is_met) {
                break;
            }
            for index in chosen.clone() {
                self.contacts[index].relax(&mut self.twists, &self.mobilities);
            }
        }
    }

    /// The same for the drifts, if there are any.
    pub fn prefer_in_drift(&mut self, is_chosen: impl Fn(usize) -> bool, tolerance: f64) {
        let chosen = (0..self.contacts.len()).filter(|&index| is_chosen(index));
        for _ in 0..SWEEPS {
            let is_met = |index: usize| {
                self.contacts[index].speed(&self.drifts) > self.pushes[index].0.value() - tolerance
            };
            if self.drifts.is_empty() || chosen.clone().all(is_met) {
                break;
            }
            for index in chosen.clone() {
                self.push(index);
            }
        }
    }
}

impl<T: Real> ContactBlock<T> {
    /// The value of its speed along the normal, which is negative as it closes.
    #[inline]
    pub fn speed(&self, twists: &[Twist<T>]) -> f64 {
        let of = |side: usize| twists[self.bodies[side]].value().at(self.arms[side].value());
        self.normal.value().dot(if self.is_grounded { of(0) } else { of(0) - of(1) })
    }
}
