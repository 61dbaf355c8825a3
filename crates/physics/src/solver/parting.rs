//! Taking out overlaps, and the slack in joints.
//!
//! It is solved apart from the velocities, as a drift that moves bodies and is then forgotten. Fed into the
//! velocities it would throw overlapping bodies apart, and keep heaps from ever lying still.

use super::{Effort, Solver};
use crate::math::{Real, Twist};

impl<T: Real> Solver<T> {
    /// Fills `drifts`. `parting` gives the speed at which the contact at an index should part; it is negative
    /// where there is room to spare.
    pub fn part(&mut self, parting: impl Fn(&Self, usize) -> T, effort: Effort) {
        self.pushes.clear();
        for index in 0..self.contacts.len() {
            self.pushes.push((parting(self, index), T::zero()));
        }
        self.solve_drifts(effort);
    }

    /// Solves the drifts again without pushing the chosen contacts apart, if one of them is stuck, and says whether
    /// it was. Pushing a body that has nowhere to go would only shake it sideways.
    pub fn excuse(&mut self, is_chosen: impl Fn(usize) -> bool, effort: Effort) -> bool {
        let is_stuck = |index: usize| {
            let target = self.pushes[index].0.value();
            is_chosen(index) && target > 0.0 && self.contacts[index].speed(&self.drifts) < 0.5 * target
        };
        if !self.seams.is_empty() || !(0..self.contacts.len()).any(is_stuck) {
            return false;
        }
        for (index, (target, push)) in self.pushes.iter_mut().enumerate() {
            *push = T::zero();
            if is_chosen(index) {
                *target = target.clamped(f64::NEG_INFINITY, 0.0);
            }
        }
        self.drifts.clear();
        self.solve_drifts(effort);
        true
    }

    fn solve_drifts(&mut self, effort: Effort) {
        self.drifts.resize(self.twists.len(), Twist::zero());
        for _ in 0..effort.sweeps {
            let mut greatest: f64 = 0.0;
            for row in &mut self.seams {
                greatest = greatest.max(row.relax(&mut self.drifts).sqrt() * row.compliance);
            }
            for index in 0..self.contacts.len() {
                greatest = greatest.max(self.push(index));
            }
            if greatest < effort.tolerance {
                break;
            }
        }
    }

    /// Improves the drift at one contact, and returns the change of its speed.
    #[inline]
    pub(super) fn push(&mut self, index: usize) -> f64 {
        let (contact, (target, push)) = (&self.contacts[index], &mut self.pushes[index]);
        let short = *target - contact.velocity(&self.drifts).dot(contact.normal);
        if short.value() <= 0.0 && push.value() <= 0.0 {
            return 0.0;
        }
        let change = (*push + short * contact.normal_mass).clamped(0.0, f64::INFINITY) - *push;
        *push += change;
        contact.apply(contact.normal * change, &mut self.drifts, &self.mobilities);
        change.value().abs() * contact.compliance
    }
}
