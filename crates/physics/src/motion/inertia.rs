//! A body's inertia tensor, and Euler's equations.

use nalgebra::{Matrix3, Vector3};

use crate::math::{Mat3, Real, Vec3};

/// The share of its freedom to turn that a body keeps about a locked axis. With none at all, a joint that holds
/// the same axis would have no impulse to settle on.
const LOCKED: f64 = 1e-9;

/// The inertia of one kilogram of a body, in its own frame.
#[derive(Clone, Debug)]
pub(crate) struct Inertia {
    pub tensor: Mat3,
    pub inverse: Mat3,
    /// Whether the body's spin changes only under a torque: it is isotropic, or its locks bear the gyroscopic torque.
    pub has_steady_spin: bool,
    /// Whether it is the same about every axis, as a ball's or a cube's is.
    pub is_isotropic: bool,
}

impl Inertia {
    pub fn new(tensor: Matrix3<f64>, locked_axes: &[Vector3<f64>]) -> Self {
        let is_isotropic = (tensor - Matrix3::identity() * tensor.m11).amax() < 1e-12 * tensor.m11;
        let tensor = Mat3::from(tensor);
        let mut inverse = tensor.symmetric_inverse();
        for axis in locked_axes.iter().copied().map(Vec3::from) {
            // The Sherman-Morrison formula, for a moment about the axis that grows without bound.
            let turn = inverse * axis;
            let share = (1.0 - LOCKED) / turn.dot(axis);
            inverse += Mat3::outer(turn, turn) * -share;
        }
        let is_locked = !locked_axes.is_empty();
        Self {
            tensor,
            inverse,
            has_steady_spin: is_isotropic || is_locked,
            is_isotropic: is_isotropic && !is_locked,
        }
    }

    #[inline]
    pub fn momentum<T: Real>(&self, spin: Vec3<T>) -> Vec3<T> {
        self.tensor.apply(spin)
    }

    #[inline]
    pub fn spin<T: Real>(&self, momentum: Vec3<T>) -> Vec3<T> {
        self.inverse.apply(momentum)
    }

    /// The inverse along the world's axes, for a body of this rotation and inverse mass.
    #[inline]
    pub fn inverse_in_world<T: Real>(&self, rotation: &Mat3<T>, inverse_mass: T) -> Mat3<T> {
        if self.is_isotropic {
            return Mat3::diagonal(inverse_mass * self.inverse.x.x);
        }
        *rotation * rotation.transposed().map(|row| self.spin(row) * inverse_mass)
    }

    /// How much the spin changes, along the world's axes, in some time without torque; by the midpoint rule.
    #[inline]
    pub fn gyroscopic_change<T: Real>(&self, rotation: &Mat3<T>, spin: Vec3<T>, time: f64) -> Vec3<T> {
        let rate = |own: Vec3<T>| self.spin(self.momentum(own).cross(own));
        let own = rotation.transposed_mul(spin);
        let change = rate(own + rate(own).scaled(0.5 * time)).scaled(time);
        *rotation * (change + own.cross(change).scaled(0.5 * time))
    }
}
