//! Nonsmooth nonlinear conjugate gradients (Silcowitz-Hansen, Niebe and Erleben, 2010).
//!
//! Gauss-Seidel passes a load through a light body under a heavy one, or along a chain, only a little each
//! sweep. Taking each sweep's change as a gradient cuts the sweeps to about their square root. Shock
//! propagation would stiffen stacks too, but by freezing the lower body, which loses weight and momentum.

use super::Solver;
use crate::math::{Real, Twist, Vec3};

/// The direction's weight is rounded down to one of this many. It then has no derivative, so a dual run's
/// derivatives are exactly those of the plain run, and not swamped by the weight's own wild ones.
const WEIGHTS: f64 = 64.0;

/// For each unknown: its value before the sweep, and the search direction. Twists follow the impulses
/// linearly, so they are carried along in the same way, which saves applying the impulses again.
#[derive(Debug)]
pub(super) struct Conjugate<T> {
    contacts: Vec<[Vec3<T>; 2]>,
    resistances: Vec<[Vec3<T>; 2]>,
    rows: Vec<[T; 2]>,
    twists: Vec<[Twist<T>; 2]>,
}

impl_default! { Conjugate<T>: contacts, resistances, rows, twists }

/// How far to go on along the search direction, after two sweeps that made changes of these energies.
#[inline]
pub(crate) fn conjugate_weight(before: f64, energy: f64) -> f64 {
    // A sweep that changed more than the last one shows that the direction has gone stale.
    f64::from(if energy < before { (energy / before * WEIGHTS) as u32 } else { 0 }) / WEIGHTS
}

impl<T: Real> Solver<T> {
    pub fn begin_conjugate(&mut self) {
        let Conjugate { contacts, resistances, rows, twists } = &mut self.conjugate;
        contacts.clear();
        contacts.extend(self.contacts.iter().map(|contact| [contact.impulse, Vec3::zero()]));
        resistances.clear();
        resistances.extend(self.resistances.iter().map(|block| [block.impulse, Vec3::zero()]));
        rows.clear();
        rows.extend(self.rows.iter().map(|row| [row.impulse, T::zero()]));
        twists.clear();
        twists.extend(self.twists.iter().map(|&twist| [twist, Twist::zero()]));
    }

    /// Goes on along the search direction, by a [`conjugate_weight`].
    pub fn extrapolate(&mut self, weight: f64) {
        wide!({
            for (contact, [last, direction]) in self.contacts.iter_mut().zip(&mut self.conjugate.contacts) {
                contact.impulse += direction.scaled(weight);
                contact.normal_impulse = contact.impulse.dot(contact.normal);
                (*direction, *last) = (contact.impulse - *last, contact.impulse);
            }
            for (block, [last, direction]) in self.resistances.iter_mut().zip(&mut self.conjugate.resistances)
            {
                block.impulse += direction.scaled(weight);
                (*direction, *last) = (block.impulse - *last, block.impulse);
            }
            for (row, [last, direction]) in self.rows.iter_mut().zip(&mut self.conjugate.rows) {
                row.impulse += *direction * weight;
                (*direction, *last) = (row.impulse - *last, row.impulse);
            }
            for (twist, [last, direction]) in self.twists.iter_mut().zip(&mut self.conjugate.twists) {
                *twist += direction.scaled(weight);
                (*direction, *last) = (*twist - *last, *twist);
            }
        })
    }
}
