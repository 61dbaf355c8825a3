//! Rotations, as unit quaternions.

use std::ops::Mul;

use nalgebra::{Quaternion, UnitQuaternion};

use super::{Mat3, Real, Vec3};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Quat<T = f64> {
    pub v: Vec3<T>,
    pub w: T,
}

/// cos(x) and sin(x) / x in powers of x². They are exact to the last bit for x up to 1/4.
const COS: [f64; 6] = [1.0, -1.0 / 2.0, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0, -1.0 / 3_628_800.0];
const SINC: [f64; 6] = [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5_040.0, 1.0 / 362_880.0, -1.0 / 39_916_800.0];

#[inline(always)]
fn series<T: Real>(c: &[f64; 6], at: T) -> T {
    let (x, x2) = (at.value(), at.value() * at.value());
    let slope = (((5.0 * c[5] * x + 4.0 * c[4]) * x + 3.0 * c[3]) * x + 2.0 * c[2]) * x + c[1];
    at.chain(((x * c[5] + c[4]) * x2 + (x * c[3] + c[2])) * x2 + (x * c[1] + c[0]), slope)
}

impl<T: Real> Quat<T> {
    /// The turn by a rotation vector. Small turns use a series in the squared angle, which is quicker, and
    /// has the right derivative at zero, where the angle itself has none.
    #[inline]
    pub fn exp(turn: Vec3<T>) -> Self {
        wide!({
            let half = turn.scaled(0.5);
            let x2 = half.norm_squared();
            if x2.value() <= 1.0 / 16.0 {
                Self { v: half * series(&SINC, x2), w: series(&COS, x2) }
            } else {
                let x = x2.sqrt();
                let (sin, cos) = x.sin_cos();
                Self { v: half * (sin * x.recip()), w: cos }
            }
        })
    }

    #[inline]
    pub fn inverse(&self) -> Self {
        Self { v: -self.v, w: self.w }
    }

    /// Takes out the rounding that products leave in the length.
    #[inline]
    pub fn renormalized(&self) -> Self {
        wide!({
            let scale = (self.v.norm_squared() + self.w * self.w) * -0.5 + 1.5;
            Self { v: self.v * scale, w: self.w * scale }
        })
    }

    #[inline]
    pub fn rotate(&self, p: Vec3<T>) -> Vec3<T> {
        wide!({
            let t = self.v.cross(p).scaled(2.0);
            p + t * self.w + self.v.cross(t)
        })
    }

    #[inline]
    pub fn matrix(&self) -> Mat3<T> {
        wide!({
            let (v, d) = (self.v, self.v.scaled(2.0));
            let (xx, yy, zz) = (v.x * d.x, v.y * d.y, v.z * d.z);
            let (xy, xz, yz) = (v.x * d.y, v.x * d.z, v.y * d.z);
            let w = d * self.w;
            Mat3 {
                x: Vec3::new(-(yy + zz) + 1.0, xy + w.z, xz - w.y),
                y: Vec3::new(xy - w.z, -(xx + zz) + 1.0, yz + w.x),
                z: Vec3::new(xz + w.y, yz - w.x, -(xx + yy) + 1.0),
            }
        })
    }

    #[inline]
    pub fn map<U: Real>(&self, f: impl Fn(T) -> U) -> Quat<U> {
        Quat { v: self.v.map(&f), w: f(self.w) }
    }
}

impl Quat {
    pub const IDENTITY: Self = Self { v: Vec3::ZERO, w: 1.0 };

    #[inline]
    pub fn lift<T: Real>(&self) -> Quat<T> {
        self.map(T::constant)
    }

    /// The rotation vector of the shortest turn.
    pub fn log(&self) -> Vec3 {
        let sin = self.v.norm();
        if sin == 0.0 {
            Vec3::ZERO
        } else {
            self.v * (2.0 * libm::atan2(sin, self.w.abs()) / sin).copysign(self.w)
        }
    }
}

impl From<UnitQuaternion<f64>> for Quat {
    fn from(q: UnitQuaternion<f64>) -> Self {
        Self { v: q.imag().into(), w: q.w }
    }
}

impl From<Quat> for UnitQuaternion<f64> {
    #[inline]
    fn from(q: Quat) -> Self {
        Self::new_unchecked(Quaternion::new(q.w, q.v.x, q.v.y, q.v.z))
    }
}

impl<T: Real> Mul for Quat<T> {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        wide!(Self {
            v: other.v * self.w + self.v * other.w + self.v.cross(other.v),
            w: self.w * other.w - self.v.dot(other.v),
        })
    }
}
