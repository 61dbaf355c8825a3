//! Vectors.

use std::ops::{Index, Neg};

use nalgebra::Vector3;

use super::{Number, Real};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Vec3<T = f64> {
    pub x: T,
    pub y: T,
    pub z: T,
}

impl<T: Copy> Vec3<T> {
    #[inline]
    pub const fn new(x: T, y: T, z: T) -> Self {
        Self { x, y, z }
    }

    #[inline]
    pub const fn splat(value: T) -> Self {
        Self::new(value, value, value)
    }

    #[inline]
    pub fn from_fn(mut component: impl FnMut(usize) -> T) -> Self {
        Self::new(component(0), component(1), component(2))
    }

    #[inline]
    pub fn map<U: Copy>(&self, f: impl Fn(T) -> U) -> Vec3<U> {
        Vec3::new(f(self.x), f(self.y), f(self.z))
    }
}

impl<T: Number> Vec3<T> {
    #[inline(always)]
    pub fn dot(&self, other: Self) -> T {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn cross(&self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    #[inline(always)]
    pub fn norm_squared(&self) -> T {
        self.dot(*self)
    }

    /// What is left without the part along a unit vector.
    #[inline(always)]
    pub fn across(&self, unit: Self) -> Self {
        *self - unit * self.dot(unit)
    }
}

impl<T: Real> Vec3<T> {
    #[inline(always)]
    pub const fn zero() -> Self {
        const { Self::splat(T::ZERO) }
    }

    #[inline]
    pub fn constant(vector: Vector3<f64>) -> Self {
        Vec3::from(vector).lift()
    }

    #[inline]
    pub fn value(&self) -> Vec3 {
        self.map(T::value)
    }

    /// The same derivatives on other values.
    #[inline]
    pub fn with_value(&self, value: Vec3) -> Self {
        Self::from_fn(|i| self[i].with_value(value[i]))
    }

    /// Times a constant.
    #[inline(always)]
    pub fn scaled(&self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }

    #[inline]
    pub fn norm(&self) -> T {
        self.norm_squared().sqrt()
    }

    /// The unit vector along this one, or Y if this one has no direction.
    #[inline]
    pub fn unit(&self) -> Self {
        let norm = self.norm();
        if norm.value() > 1e-150 { *self * norm.recip() } else { Vec3::Y.lift() }
    }

    /// Some unit vector at right angles to this unit vector.
    pub fn perpendicular(&self) -> Self {
        let other = if self.x.value().abs() < 0.6 { Vec3::X } else { Vec3::Y };
        other.lift().across(*self).unit()
    }
}

impl Vec3 {
    pub const ZERO: Self = Self::splat(0.0);
    pub const X: Self = Self::new(1.0, 0.0, 0.0);
    pub const Y: Self = Self::new(0.0, 1.0, 0.0);
    pub const Z: Self = Self::new(0.0, 0.0, 1.0);
    pub const AXES: [Self; 3] = [Self::X, Self::Y, Self::Z];

    /// As a constant of the engine's scalar.
    #[inline(always)]
    pub fn lift<T: Real>(&self) -> Vec3<T> {
        Vec3::new(T::constant(self.x), T::constant(self.y), T::constant(self.z))
    }

    #[inline]
    pub fn abs(&self) -> Self {
        self.map(f64::abs)
    }

    #[inline]
    pub fn min(&self, other: Self) -> Self {
        Self::from_fn(|i| if self[i] < other[i] { self[i] } else { other[i] })
    }

    #[inline]
    pub fn max(&self, other: Self) -> Self {
        Self::from_fn(|i| if self[i] > other[i] { self[i] } else { other[i] })
    }

    /// The axis of the greatest component.
    #[inline]
    pub fn greatest(&self) -> usize {
        let first = usize::from(self.y > self.x);
        if self.z > self[first] { 2 } else { first }
    }

    /// This or its opposite, whichever does not point against `direction`.
    #[inline]
    pub fn toward(&self, direction: Self) -> Self {
        if self.dot(direction) < 0.0 { -*self } else { *self }
    }
}

impl From<Vector3<f64>> for Vec3 {
    #[inline]
    fn from(v: Vector3<f64>) -> Self {
        let [[x, y, z]] = v.data.0;
        Self::new(x, y, z)
    }
}

impl From<Vec3> for Vector3<f64> {
    #[inline]
    fn from(v: Vec3) -> Self {
        Self::new(v.x, v.y, v.z)
    }
}

impl<T> Index<usize> for Vec3<T> {
    type Output = T;

    #[inline]
    fn index(&self, axis: usize) -> &T {
        [&self.x, &self.y, &self.z][axis]
    }
}

componentwise!(Vec3: x, y, z);

impl<T: Number> Neg for Vec3<T> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}
