//! Rolling and spinning friction at one contact.
//!
//! They share one limit, an ellipsoid of torques, as the two directions of sliding share a cone. So a coin that
//! rolls fast meets hardly any torque as it leans and turns. With a limit for each axis, spinning friction would
//! act in full on the least turn, and steer the coin upright.

use super::{ContactConstraint, Mobility};
use crate::math::{Mat3, Real, Twist, Vec3};

/// This share of the response is added about every axis, so that it has an inverse where a length is zero or a
/// body cannot turn.
const REGULARIZATION: f64 = 1e-6;

/// The length of a projected gradient step, over the trace of the response. Below 2 it always converges.
const STEP: f64 = 1.5;

#[derive(Clone, Copy, Debug)]
pub(crate) struct RollingResistance<T> {
    /// The index of the contact whose normal impulse limits it.
    pub contact: usize,
    /// The angular impulse on the first body, with each part divided by its length. The ellipsoid is then a ball
    /// whose radius is the normal impulse.
    pub impulse: Vec3<T>,
    pub(super) compliance: f64,
    bodies: [usize; 2],
    /// Multiplies by the length of rolling friction across the normal, and by that of spinning friction along it.
    lengths: Mat3<T>,
    /// The inverse of the change of `lengths` times the relative spin, for a unit of `impulse`.
    mass: Mat3<T>,
    slip_mass: T,
}

impl<T: Real> RollingResistance<T> {
    /// For the last of some contacts. `None` if nothing there could turn against it.
    pub fn new(
        contacts: &[ContactConstraint<T>],
        [rolling, spinning]: [f64; 2],
        impulse: Vec3<T>,
        mobilities: &[Mobility<T>],
    ) -> Option<Self> {
        let &ContactConstraint { bodies, normal, .. } = contacts.last()?;
        let lengths =
            Mat3::diagonal(T::constant(rolling)) + Mat3::outer(normal.scaled(spinning - rolling), normal);
        let [a, b] = bodies.map(|body| mobilities[body].inverse_inertia);
        let response = lengths * (a + b) * lengths;
        let compliance = response.trace();
        (compliance.value() > 0.0).then(|| {
            // Scaled to a trace of 1, its determinant cannot underflow.
            let scale = compliance.recip();
            let unit = response * scale + Mat3::diagonal(T::constant(REGULARIZATION));
            Self {
                contact: contacts.len() - 1,
                impulse,
                compliance: compliance.value(),
                bodies,
                lengths,
                mass: unit.symmetric_inverse() * scale,
                slip_mass: scale * STEP,
            }
        })
    }

    #[inline]
    pub(super) fn apply(&self, impulse: Vec3<T>, twists: &mut [Twist<T>], mobilities: &[Mobility<T>]) {
        wide!({
            let ([a, b], angular) = (self.bodies, self.lengths * impulse);
            twists[a].angular += mobilities[a].inverse_inertia * angular;
            twists[b].angular += mobilities[b].inverse_inertia * -angular;
        })
    }

    /// Improves the impulse, and returns the square of its change.
    #[inline]
    pub(super) fn relax(
        &mut self,
        twists: &mut [Twist<T>],
        mobilities: &[Mobility<T>],
        contacts: &[ContactConstraint<T>],
    ) -> f64 {
        wide!({
            let most = contacts[self.contact].normal_impulse.at_least(0.0);
            let is_within = |impulse: Vec3<T>| impulse.value().norm_squared() <= most.value() * most.value();
            let error = self.lengths * (twists[self.bodies[0]].angular - twists[self.bodies[1]].angular);
            let mut impulse = self.impulse - self.mass * error;
            if !is_within(impulse) {
                impulse = self.impulse - error * self.slip_mass;
                if !is_within(impulse) {
                    impulse = impulse * (most * impulse.norm().recip());
                }
            }
            let change = impulse - std::mem::replace(&mut self.impulse, impulse);
            self.apply(change, twists, mobilities);
            change.value().norm_squared()
        })
    }
}
