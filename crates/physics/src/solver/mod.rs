//! The velocity solver: projected Gauss-Seidel over contacts and rows, for impacts and for steps alike.

mod conjugate;
mod contact;
mod parting;
mod priority;
mod resistance;
mod row;

use conjugate::Conjugate;
pub(crate) use contact::ContactBlock;
pub(crate) use resistance::ResistanceBlock;
pub(crate) use row::{Bound, Jacobian, Row};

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

/// When to stop.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort {
    /// No sweep need follow one that changes no speed by more than this.
    pub tolerance: f64,
    pub sweeps: usize,
}

/// Bodies are known by their index in `twists` and `mobilities`.
#[derive(Debug)]
pub(crate) struct Solver<T> {
    pub twists: Vec<Twist<T>>,
    pub mobilities: Vec<Mobility<T>>,
    pub contacts: Vec<ContactBlock<T>>,
    /// In the order of their contacts.
    pub resistances: Vec<ResistanceBlock<T>>,
    pub rows: Vec<Row<T>>,
    /// The rate at which each body is moved out of overlaps; empty if none is.
    pub drifts: Vec<Twist<T>>,
    /// The rows that the drift keeps to: those of joints, with the rates that would close them.
    pub seams: Vec<Row<T>>,
    pushes: Vec<(T, T)>,
    conjugate: Conjugate<T>,
}

impl<T> Default for Solver<T> {
    fn default() -> Self {
        let (twists, mobilities, contacts, rows) = Default::default();
        Self {
            twists,
            mobilities,
            contacts,
            resistances: Vec::new(),
            rows,
            drifts: Vec::new(),
            seams: Vec::new(),
            pushes: Vec::new(),
            conjugate: Conjugate::default(),
        }
    }
}

impl<T: Real> Solver<T> {
    #[inline]
    pub fn clear_constraints(&mut self) {
        self.contacts.clear();
        self.resistances.clear();
        self.rows.clear();
    }

    /// Applies the impulses that the constraints start with, and then improves them.
    pub fn solve(&mut self, effort: Effort) {
        for contact in self.contacts.iter().filter(|contact| contact.pressure.value() != 0.0) {
            contact.apply(contact.impulse, &mut self.twists, &self.mobilities);
        }
        for row in &self.rows {
            row.apply(row.impulse, &mut self.twists);
        }
        for resistance in &self.resistances {
            resistance.apply(resistance.impulse, &mut self.twists, &self.mobilities);
        }
        if let ([contact], [], []) = (&mut self.contacts[..], &self.rows[..], &self.resistances[..]) {
            return contact.solve_alone(&mut self.twists, &self.mobilities, effort);
        }
        for sweep in 1..=effort.sweeps {
            if sweep == PLAIN_SWEEPS {
                self.begin_conjugate();
            }
            let change = self.sweep();
            if change.greatest < effort.tolerance * effort.tolerance || sweep == effort.sweeps {
                break;
            }
            if sweep >= PLAIN_SWEEPS {
                self.extrapolate(change.energy);
            }
        }
    }

    #[inline]
    fn sweep(&mut self) -> Change {
        let mut change = Change::default();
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
        self.contacts
            .iter()
            .fold(T::zero(), |sum, contact| sum + contact.impulse.dot(contact.velocity(twists)))
    }
}

/// What a sweep did.
#[derive(Default)]
struct Change {
    /// The square of the largest change of speed.
    greatest: f64,
    energy: f64,
}

impl Change {
    #[inline]
    fn add(&mut self, impulse_squared: f64, compliance: f64) {
        let energy = impulse_squared * compliance;
        self.energy += energy;
        if energy * compliance > self.greatest {
            self.greatest = energy * compliance;
        }
    }
}
