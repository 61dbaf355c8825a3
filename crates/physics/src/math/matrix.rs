//! 3 × 3 matrices.

use std::ops::Mul;

use nalgebra::Matrix3;

use super::{Number, Real, Vec3};

/// A matrix, stored by its columns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mat3<T = f64> {
    pub x: Vec3<T>,
    pub y: Vec3<T>,
    pub z: Vec3<T>,
}

impl<T: Number> Mat3<T> {
    #[inline(always)]
    pub fn trace(&self) -> T {
        self.x.x + self.y.y + self.z.z
    }
}

impl<T: Real> Mat3<T> {
    #[inline]
    pub fn diagonal(value: T) -> Self {
        let (zero, new) = (T::zero(), Vec3::new);
        Self { x: new(value, zero, zero), y: new(zero, value, zero), z: new(zero, zero, value) }
    }

    /// The outer product a·bᵀ.
    #[inline]
    pub fn outer(a: Vec3<T>, b: Vec3<T>) -> Self {
        Self { x: a * b.x, y: a * b.y, z: a * b.z }
    }

    #[inline]
    pub fn map<U: Real>(&self, f: impl Fn(Vec3<T>) -> Vec3<U>) -> Mat3<U> {
        Mat3 { x: f(self.x), y: f(self.y), z: f(self.z) }
    }

    #[inline]
    pub fn columns(&self) -> [Vec3<T>; 3] {
        [self.x, self.y, self.z]
    }

    #[inline]
    pub fn transposed(&self) -> Self {
        let row = |i| Vec3::new(self.x[i], self.y[i], self.z[i]);
        Self { x: row(0), y: row(1), z: row(2) }
    }

    /// Times a constant vector.
    #[inline]
    pub fn of_constant(&self, v: Vec3) -> Vec3<T> {
        wide!(self.x.scaled(v.x) + self.y.scaled(v.y) + self.z.scaled(v.z))
    }

    /// The transpose times a vector: for a rotation, the turn back.
    #[inline]
    pub fn transposed_mul(&self, v: Vec3<T>) -> Vec3<T> {
        wide!(Vec3::new(self.x.dot(v), self.y.dot(v), self.z.dot(v)))
    }

    /// The inverse, if this is symmetric.
    #[inline]
    pub fn symmetric_inverse(&self) -> Self {
        wide!({
            let adjugate = Self { x: self.y.cross(self.z), y: self.z.cross(self.x), z: self.x.cross(self.y) };
            adjugate * self.x.dot(adjugate.x).recip()
        })
    }
}

impl Mat3 {
    pub const IDENTITY: Self = Self { x: Vec3::X, y: Vec3::Y, z: Vec3::Z };

    /// This constant matrix times a vector of the engine's scalar.
    #[inline]
    pub fn apply<T: Real>(&self, v: Vec3<T>) -> Vec3<T> {
        wide!(Vec3::new(
            v.x * self.x.x + v.y * self.y.x + v.z * self.z.x,
            v.x * self.x.y + v.y * self.y.y + v.z * self.z.y,
            v.x * self.x.z + v.y * self.y.z + v.z * self.z.z,
        ))
    }

    #[inline]
    pub fn abs(&self) -> Self {
        self.map(|column| column.abs())
    }
}

impl From<Matrix3<f64>> for Mat3 {
    fn from(matrix: Matrix3<f64>) -> Self {
        let [x, y, z] = matrix.data.0.map(|[x, y, z]| Vec3::new(x, y, z));
        Self { x, y, z }
    }
}

impl<T: Number> Mul<Vec3<T>> for Mat3<T> {
    type Output = Vec3<T>;

    #[inline(always)]
    fn mul(self, v: Vec3<T>) -> Vec3<T> {
        self.x * v.x + self.y * v.y + self.z * v.z
    }
}

impl<T: Real> Mul for Mat3<T> {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        wide!(Self { x: self * other.x, y: self * other.y, z: self * other.z })
    }
}

componentwise!(Mat3: x, y, z);
