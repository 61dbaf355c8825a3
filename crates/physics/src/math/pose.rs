//! Where a rigid frame is, and how fast it moves.

use std::ops::Mul;

use nalgebra::Isometry3;

use super::{Mat3, Number, Quat, Real, Vec3};

/// Takes a frame's own coordinates to its parent's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pose<T = f64> {
    pub origin: Vec3<T>,
    pub rotation: Mat3<T>,
}

/// A body's pose, and the point that its twist is about.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement<T> {
    pub pose: Pose<T>,
    pub center: Vec3<T>,
}

impl<T: Real> Placement<T> {
    #[inline(always)]
    pub fn value(&self) -> Placement<f64> {
        let pose =
            Pose { origin: self.pose.origin.value(), rotation: self.pose.rotation.map(|it| it.value()) };
        Placement { pose, center: self.center.value() }
    }
}

impl<T: Real> Pose<T> {
    /// The pose of a frame whose own point `center` is at `position`.
    #[inline]
    pub fn about(center: Vec3, position: Vec3<T>, rotation: &Quat<T>) -> Self {
        let rotation = rotation.matrix();
        let origin = if center == Vec3::ZERO { position } else { position - rotation.of_constant(center) };
        Self { origin, rotation }
    }

    #[inline]
    pub fn point(&self, own: Vec3) -> Vec3<T> {
        wide!(self.origin + self.rotation.of_constant(own))
    }

    #[inline]
    pub fn own_point(&self, point: Vec3<T>) -> Vec3<T> {
        self.rotation.transposed_mul(point - self.origin)
    }

    #[inline]
    pub fn own_direction(&self, direction: Vec3<T>) -> Vec3<T> {
        self.rotation.transposed_mul(direction)
    }
}

impl Pose {
    pub const IDENTITY: Self = Self { origin: Vec3::ZERO, rotation: Mat3::IDENTITY };

    #[inline]
    pub fn lift<T: Real>(&self) -> Pose<T> {
        Pose { origin: self.origin.lift(), rotation: self.rotation.map(|column| column.lift()) }
    }

    #[inline]
    pub fn inverse(&self) -> Self {
        Self { origin: -self.own_direction(self.origin), rotation: self.rotation.transposed() }
    }

    /// Another pose of the same parent, in this one's own coordinates.
    #[inline]
    pub fn own_pose(&self, other: &Self) -> Self {
        let rotation = other.rotation.map(|axis| self.own_direction(axis));
        Self { origin: self.own_point(other.origin), rotation }
    }
}

impl Default for Pose {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Mul for &Pose {
    type Output = Pose;

    #[inline]
    fn mul(self, child: &Pose) -> Pose {
        Pose { origin: self.point(child.origin), rotation: self.rotation * child.rotation }
    }
}

impl From<Isometry3<f64>> for Pose {
    fn from(pose: Isometry3<f64>) -> Self {
        Self { origin: pose.translation.vector.into(), rotation: Quat::from(pose.rotation).matrix() }
    }
}

/// A linear and an angular part along the world's axes: a velocity and a spin, or a force and a torque.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Twist<T = f64> {
    pub linear: Vec3<T>,
    pub angular: Vec3<T>,
}

impl<T: Number> Twist<T> {
    /// The velocity of the point at `arm` from the centre.
    #[inline(always)]
    pub fn at(&self, arm: Vec3<T>) -> Vec3<T> {
        self.linear + self.angular.cross(arm)
    }
}

impl<T: Real> Twist<T> {
    #[inline(always)]
    pub fn zero() -> Self {
        const { Self { linear: Vec3::zero(), angular: Vec3::zero() } }
    }

    #[inline]
    pub fn dot(&self, other: &Self) -> T {
        self.linear.dot(other.linear) + self.angular.dot(other.angular)
    }

    #[inline(always)]
    pub fn scaled(&self, factor: f64) -> Self {
        Self { linear: self.linear.scaled(factor), angular: self.angular.scaled(factor) }
    }

    #[inline]
    pub fn value(&self) -> Twist {
        Twist { linear: self.linear.value(), angular: self.angular.value() }
    }
}

impl Twist {
    #[inline]
    pub fn lift<T: Real>(&self) -> Twist<T> {
        Twist { linear: self.linear.lift(), angular: self.angular.lift() }
    }

    /// The most that a point within `radius` of the centre can be moving.
    #[inline]
    pub fn top_speed(&self, radius: f64) -> f64 {
        self.linear.norm() + self.angular.norm() * radius
    }
}

componentwise!(Twist: linear, angular);
