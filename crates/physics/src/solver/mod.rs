//! The constraint solver: projected Gauss-Seidel over contacts and rows, for impacts and for steps alike.
//! The locked rows of trees of joints are one block of the sweep, which is solved exactly.

mod conjugate;
mod contact;
mod position;
mod priority;
mod rolling_resistance;
mod row;
mod tree;

use std::ops::Range;

use conjugate::Conjugate;
pub(crate) use conjugate::conjugate_weight;
pub(crate) use contact::ContactConstraint;
pub(crate) use priority::Level;
use rolling_resistance::RollingResistance;
pub(crate) use row::{ConstraintRow, ImpulseBound, RowJacobian};
pub(crate) use tree::JointTree;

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

    #[inline(always)]
    pub fn response(&self, impulse: &Twist<T>) -> Twist<T> {
        Twist { linear: impulse.linear * self.inverse_mass, angular: self.inverse_inertia * impulse.angular }
    }

    /// Adds to its inertia, and returns the share of any change of spin that is left: (I + added)⁻¹ I.
    pub fn add_inertia(&mut self, added: Mat3<T>) -> Mat3<T> {
        // Of a matrix that is not symmetric, this gives the transpose of the inverse.
        let share = (Mat3::diagonal(T::constant(1.0)) + added * self.inverse_inertia).symmetric_inverse();
        self.inverse_inertia = share * self.inverse_inertia;
        share
    }

    #[inline(always)]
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
    /// The joints among `rows`, and then, in position correction, those among `correction_rows`.
    pub tree: JointTree<T>,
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
    twists, mobilities, contacts, resistances, rows, tree, corrections, correction_rows, pushes, conjugate
}

impl<T: Real> Solver<T> {
    #[inline]
    pub fn clear_constraints(&mut self) {
        self.contacts.clear();
        self.resistances.clear();
        self.rows.clear();
        self.tree.clear();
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

    /// How many contacts and rows the tree leaves to the sweeps.
    #[inline]
    pub fn iterated(&self) -> usize {
        self.contacts.len() + self.rows.len() - self.tree.size()
    }

    /// Whether there is a tree, and it holds every locked row.
    #[inline]
    pub fn is_tree(&self) -> bool {
        self.tree.size() > 0
            && self.tree.size() == self.rows.iter().filter(|row| row.bound == ImpulseBound::Locked).count()
    }

    /// Applies the impulses that the constraints start with, and then improves them. The tree is factored already.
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
        if self.tree.size() > 0 && self.iterated() == 0 {
            self.tree.solve(&mut self.rows, &self.mobilities, &mut self.twists);
            return;
        }
        let mut energy = 0.0;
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
                self.extrapolate(conjugate_weight(
                    std::mem::replace(&mut energy, change.energy),
                    change.energy,
                ));
            }
        }
        if self.tree.size() > 0 {
            // The joints hold exactly, whatever the sweeps have left.
            self.tree.solve(&mut self.rows, &self.mobilities, &mut self.twists);
        }
    }

    #[inline]
    pub fn sweep(&mut self) -> SweepChange {
        let mut change = relax_rows(&mut self.tree, &mut self.rows, &self.mobilities, &mut self.twists);
        for block in &mut self.resistances {
            change.add(block.relax(&mut self.twists, &self.mobilities, &self.contacts), block.compliance);
        }
        for contact in &mut self.contacts {
            change.add(contact.relax(&mut self.twists, &self.mobilities), contact.compliance);
        }
        change
    }

    /// Scales a solve from the twists `start` back until it adds no more energy than `credit`, and returns the share that is left.
    /// Newton's restitution with friction can add some, on slender bodies above all.
    pub fn cap_energy(&mut self, start: &[Twist<T>], credit: T) -> f64 {
        // A share s of the impulses does the work s·before + s²·(after − before)/2.
        let (before, after) = (self.power(start), self.power(&self.twists));
        let curvature = after - before;
        if ((before + after) * 0.5 - credit).value() <= 1e-12 * curvature.value().abs()
            || curvature.value() <= 0.0
        {
            return 1.0;
        }
        let share = ((before * before + curvature * credit * 2.0).sqrt() - before) * curvature.recip();
        for (twist, old) in self.twists.iter_mut().zip(start) {
            *twist = *old + (*twist - *old) * share;
        }
        share.value()
    }

    /// Σ impulse · relative velocity over the contacts, for some velocities.
    fn power(&self, twists: &[Twist<T>]) -> T {
        self.contacts.iter().fold(T::zero(), |sum, it| sum + it.impulse.dot(it.velocity(twists)))
    }
}

/// Improves each row once: the tree's together, and then the others one by one.
#[inline]
fn relax_rows<T: Real>(
    tree: &mut JointTree<T>,
    rows: &mut [ConstraintRow<T>],
    mobilities: &[Mobility<T>],
    twists: &mut [Twist<T>],
) -> SweepChange {
    let mut change =
        if tree.size() > 0 { tree.solve(rows, mobilities, twists) } else { SweepChange::default() };
    for (_, row) in rows.iter_mut().enumerate().filter(|&(index, _)| !tree.holds(index)) {
        change.add(row.relax(twists), row.compliance);
    }
    change
}

/// What a sweep did.
#[derive(Default)]
pub(crate) struct SweepChange {
    /// The square of the largest change of speed.
    pub greatest: f64,
    pub energy: f64,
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
