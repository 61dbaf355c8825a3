//! A body's inertia tensor, and Euler's equations.

use nalgebra::Matrix3;

use crate::math::{Mat3, Real, Vec3};

/// For each kilogram, in the body's own frame.
#[derive(Debug)]
pub(crate) struct Inertia {
    pub tensor: Mat3,
    pub inverse: Mat3,
    /// Whether it is the same about every axis, as a ball's or a cube's is. Such a body's spin changes
    /// only under a torque.
    pub is_even: bool,
}

impl Inertia {
    pub fn new(tensor: Matrix3<f64>) -> Self {
        let is_even = (tensor - Matrix3::identity() * tensor.m11).amax() < 1e-12 * tensor.m11;
        let tensor = Mat3::from(tensor);
        Self { tensor, inverse: tensor.symmetric_inverse(), is_even }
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
        if self.is_even {
            return Mat3::diagonal(inverse_mass * self.inverse.x.x);
        }
        *rotation * rotation.transposed().map(|row| self.spin(row) * inverse_mass)
    }

    /// How much the spin changes, along the world's axes, in some time without torque; by the midpoint rule.
    #[inline]
    pub fn wobble<T: Real>(&self, rotation: &Mat3<T>, spin: Vec3<T>, time: f64) -> Vec3<T> {
        let rate = |own: Vec3<T>| self.spin(self.momentum(own).cross(own));
        let own = rotation.transposed_mul(spin);
        let change = rate(own + rate(own).scaled(0.5 * time)).scaled(time);
        *rotation * (change + own.cross(change).scaled(0.5 * time))
    }
}
