//! The constraint solver: projected Gauss-Seidel over contacts and rows, for impacts and for steps alike.

mod conjugate;
mod contact;
mod position;
mod priority;
mod rolling_resistance;
mod row;

use std::ops::Range;

use conjugate::Conjugate;
pub(crate) use contact::ContactConstraint;
pub(crate) use priority::Level;
use rolling_resistance::RollingResistance;
pub(crate) use row::{ConstraintRow, ImpulseBound, Jacobian};

use crate::math::{Mat3, Real, Twist, Vec3};

/// Plain sweeps, which are all that a warm start needs, before conjugate directions join in.
const PLAIN_SWEEPS: usize = 4;

/// How a body answers an impulse. Both parts are zero for one that is not simulated.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mobility<T> {
    pub inverse_mass: T,
    /// Along the world's axes.
    pub inverse_inertia: Mat3<T>,
}

impl<T: Real> Mobility<T> {
    #[inline]
    pub fn none() -> Self {
        Self { inverse_mass: T::zero(), inverse_inertia: Mat3::diagonal(T::zero()) }
    }

    #[inline]
    pub fn response(&self, impulse: &Twist<T>) -> Twist<T> {
        Twist { linear: impulse.linear * self.inverse_mass, angular: self.inverse_inertia * impulse.angular }
    }

    #[inline]
    fn response_at(&self, arm: Vec3<T>, impulse: Vec3<T>) -> Twist<T> {
        self.response(&Twist { linear: impulse, angular: arm.cross(impulse) })
    }
}

/// When the solver stops.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Convergence {
    /// It stops after a sweep that changes no speed by more than this.
    pub tolerance: f64,
    /// It stops after this many in any case.
    pub sweeps: usize,
}

/// Bodies are known by their index in `twists` and `mobilities`.
#[derive(Debug)]
pub(crate) struct Solver<T> {
    pub twists: Vec<Twist<T>>,
    pub mobilities: Vec<Mobility<T>>,
    pub contacts: Vec<ContactConstraint<T>>,
    /// In the order of their contacts.
    resistances: Vec<RollingResistance<T>>,
    pub rows: Vec<ConstraintRow<T>>,
    /// The result of position correction: the rate at which each body is moved. It is empty if there was none.
    pub corrections: Vec<Twist<T>>,
    /// The joints' rows for position correction, with the speeds that would close them.
    pub correction_rows: Vec<ConstraintRow<T>>,
    /// For each contact in position correction: the speed at which it should part, which is negative where there is
    /// room to spare, and its impulse so far.
    pub pushes: Vec<(T, T)>,
    conjugate: Conjugate<T>,
}

impl_default! { Solver<T>:
    twists, mobilities, contacts, resistances, rows, corrections, correction_rows, pushes, conjugate
}

impl<T: Real> Solver<T> {
    #[inline]
    pub fn clear_constraints(&mut self) {
        self.contacts.clear();
        self.resistances.clear();
        self.rows.clear();
    }

    /// Adds a row, made independent of the `locked` rows of its joint.
    pub fn add_row(&mut self, row: ConstraintRow<T>, locked: Range<usize>) {
        self.rows.push(row.prepared(&self.mobilities, &self.rows[locked]));
    }

    /// Adds rolling and spinning friction of these lengths to the latest contact, starting from an impulse.
    #[inline]
    pub fn add_resistance(&mut self, lengths: [f64; 2], warm: Vec3<T>) {
        if lengths != [0.0; 2] {
            self.resistances.extend(RollingResistance::new(&self.contacts, lengths, warm, &self.mobilities));
        }
    }

    /// The impulse of a contact, and that of its rolling and spinning friction.
    #[inline]
    pub fn contact_impulse(&self, contact: usize) -> Twist<T> {
        let found = self.resistances.binary_search_by_key(&contact, |it| it.contact);
        let angular = found.map_or(Vec3::zero(), |at| self.resistances[at].impulse);
        Twist { linear: self.contacts[contact].impulse, angular }
    }

    /// Applies the impulses that the constraints start with, and then improves them.
    pub fn solve(&mut self, convergence: Convergence) {
        for contact in self.contacts.iter().filter(|contact| contact.normal_impulse.value() != 0.0) {
            contact.apply(contact.impulse, &mut self.twists, &self.mobilities);
        }
        for row in &self.rows {
            row.apply(row.impulse, &mut self.twists);
        }
        for resistance in &self.resistances {
            resistance.apply(resistance.impulse, &mut self.twists, &self.mobilities);
        }
        if let ([contact], [], []) = (&mut self.contacts[..], &self.rows[..], &self.resistances[..]) {
            return contact.solve_alone(&mut self.twists, &self.mobilities, convergence);
        }
        for sweep in 1..=convergence.sweeps {
            if sweep == PLAIN_SWEEPS {
                self.begin_conjugate();
            }
            let change = self.sweep();
            if change.greatest < convergence.tolerance * convergence.tolerance || sweep == convergence.sweeps
            {
                break;
            }
            if sweep >= PLAIN_SWEEPS {
                self.extrapolate(change.energy);
            }
        }
    }

    #[inline]
    fn sweep(&mut self) -> SweepChange {
        let mut change = SweepChange::default();
        for row in &mut self.rows {
            change.add(row.relax(&mut self.twists), row.compliance);
        }
        for block in &mut self.resistances {
            change.add(block.relax(&mut self.twists, &self.mobilities, &self.contacts), block.compliance);
        }
        for contact in &mut self.contacts {
            change.add(contact.relax(&mut self.twists, &self.mobilities), contact.compliance);
        }
        change
    }

    /// Σ impulse · relative velocity over the contacts, for some velocities.
    pub fn power(&self, twists: &[Twist<T>]) -> T {
        self.contacts.iter().fold(T::zero(), |sum, it| sum + it.impulse.dot(it.velocity(twists)))
    }
}

/// What a sweep did.
#[derive(Default)]
struct SweepChange {
    /// The square of the largest change of speed.
    greatest: f64,
    energy: f64,
}

impl SweepChange {
    #[inline]
    fn add(&mut self, impulse_squared: f64, compliance: f64) {
        let energy = impulse_squared * compliance;
        self.energy += energy;
        if energy * compliance > self.greatest {
            self.greatest = energy * compliance;
        }
    }
}
