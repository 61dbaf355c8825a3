//! Three-dimensional maths over the engine's scalar.
//!
//! nalgebra's `normalize`, `try_inverse` and rotations divide, and call the platform's trigonometry, and
//! either makes a dual number's value differ from the plain one in its last bit. These few types can do
//! neither, because [`Real`] offers neither. nalgebra's types are what the crate's interface uses.

/// The operators of a struct that act on each of its fields alike.
macro_rules! componentwise {
    ($name:ident: $($field:ident),*) => {
        componentwise!(@binary $name, Add::add, AddAssign::add_assign: $($field),*);
        componentwise!(@binary $name, Sub::sub, SubAssign::sub_assign: $($field),*);

        impl<T: Number> std::ops::Mul<T> for $name<T> {
            type Output = Self;

            #[inline(always)]
            fn mul(self, factor: T) -> Self {
                Self { $($field: self.$field * factor),* }
            }
        }
    };
    (@binary $name:ident, $op:ident::$method:ident, $assign:ident::$assign_method:ident: $($field:ident),*) => {
        impl<T: Number> std::ops::$op for $name<T> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self { $($field: std::ops::$op::$method(self.$field, other.$field)),* }
            }
        }

        impl<T: Number> std::ops::$assign for $name<T> {
            #[inline(always)]
            fn $assign_method(&mut self, other: Self) {
                *self = std::ops::$op::$method(*self, other);
            }
        }
    };
}

/// Evaluates an expression in the scalar `T` by [`Real::wide`].
macro_rules! wide {
    ($work:expr) => {
        T::wide(
            #[inline(always)]
            || $work,
        )
    };
}

mod dual;
mod hash;
mod lanes;
mod matrix;
mod pose;
mod quaternion;
mod real;
mod shared;
mod vector;

pub(crate) use dual::{DIRECTIONS, Dual};
pub use hash::{fraction_of, key_of, mix};
pub(crate) use lanes::{Lanes, MOST_LANES, WithLanes};
pub(crate) use matrix::Mat3;
pub(crate) use pose::{Placement, Pose, Twist};
pub(crate) use quaternion::Quat;
pub(crate) use real::{Number, Real};
pub(crate) use shared::SharedTwist;
pub(crate) use vector::Vec3;

/// When `gap + speed·t + acceleration·t²/2` first falls to zero, for a gap that is not negative.
/// Infinite if it never does.
#[inline]
pub(crate) fn time_to_close(gap: f64, speed: f64, acceleration: f64) -> f64 {
    let discriminant = speed * speed - 2.0 * acceleration * gap;
    if discriminant < 0.0 {
        f64::INFINITY
    } else if speed < 0.0 {
        2.0 * gap / (discriminant.sqrt() - speed)
    } else if acceleration < 0.0 {
        -(discriminant.sqrt() + speed) / acceleration
    } else {
        f64::INFINITY
    }
}
