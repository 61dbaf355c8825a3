//! Dual numbers, for forward-mode automatic differentiation.
//!
//! Every number carries all of its derivatives, even if they are zero. A flag for those of a constant would put a
//! branch into each operation, and keep a chain of them from staying in vector registers.

use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

/// How many derivatives a [`Dual`] carries: one body's start position, rotation, velocity and spin.
pub(crate) const DIRECTIONS: usize = 12;

#[derive(Clone, Copy, Debug)]
#[repr(C, align(16))]
pub(crate) struct Dual {
    pub slopes: [f64; DIRECTIONS],
    pub value: f64,
}

impl Dual {
    /// Written out, since the compiler takes far longer to unroll a loop in each of thousands of operations.
    #[inline(always)]
    pub fn new(value: f64, slope: impl Fn(usize) -> f64) -> Self {
        let s = slope;
        Self { slopes: [s(0), s(1), s(2), s(3), s(4), s(5), s(6), s(7), s(8), s(9), s(10), s(11)], value }
    }
}

/// An operator, by its value and its derivative in the direction `i`.
macro_rules! rule {
    ($op:ident::$method:ident, |$a:ident, $b:ident: $other:ty| $value:expr, |$i:ident| $slope:expr) => {
        impl $op<$other> for Dual {
            type Output = Self;

            #[inline(always)]
            #[allow(clippy::suspicious_arithmetic_impl, reason = "the product rule adds")]
            fn $method(self, $b: $other) -> Self {
                let $a = self;
                Self::new(
                    $value,
                    #[inline(always)]
                    |$i| $slope,
                )
            }
        }
    };
}

rule!(Add::add, |a, b: Dual| a.value + b.value, |i| a.slopes[i] + b.slopes[i]);
rule!(Sub::sub, |a, b: Dual| a.value - b.value, |i| a.slopes[i] - b.slopes[i]);
rule!(Mul::mul, |a, b: Dual| a.value * b.value, |i| a.slopes[i] * b.value + b.slopes[i] * a.value);
rule!(Add::add, |a, b: f64| a.value + b, |i| a.slopes[i]);
rule!(Sub::sub, |a, b: f64| a.value - b, |i| a.slopes[i]);
rule!(Mul::mul, |a, b: f64| a.value * b, |i| a.slopes[i] * b);

impl Neg for Dual {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.value, |i| -self.slopes[i])
    }
}

impl AddAssign for Dual {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Dual {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// Runs work with AVX2, if the processor has it. That fuses no operations, so it changes no bit.
#[inline(always)]
pub(super) fn with_avx<R>(work: impl FnOnce() -> R) -> R {
    #[inline(never)]
    fn without<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    #[cfg(target_arch = "x86_64")]
    if let Some(avx) = pulp::x86::V3::try_new() {
        return avx.vectorize(work);
    }
    without(work)
}

#[cfg(test)]
mod tests {
    use num_dual::{DualNum, DualSVec64};

    use super::*;
    use crate::math::Real;

    macro_rules! formula {
        ($inputs:ident) => {
            $inputs
                .into_iter()
                .fold($inputs[0], |sum, x| (sum * x * 0.3 - (-x + 2.0).sqrt() + x - 0.1).recip())
        };
    }

    #[test]
    fn derivatives_are_those_of_num_dual_and_have_the_same_bits_with_avx() {
        let value = |i: usize| 0.9 - 0.37 * i as f64;
        let ours: [Dual; DIRECTIONS] = std::array::from_fn(|i| Dual::variable(value(i), i));
        let theirs: [_; DIRECTIONS] =
            std::array::from_fn(|i| DualSVec64::<DIRECTIONS>::from_re(value(i)).derivative(i));
        let (narrow, expected) = (formula!(ours), formula!(theirs));
        let wide = with_avx(
            #[inline(always)]
            || formula!(ours),
        );
        assert_eq!((wide.value, wide.slopes), (narrow.value, narrow.slopes));
        let slopes = expected.eps.0.unwrap();
        assert!((0..DIRECTIONS).all(|i| (narrow.slopes[i] / slopes[i] - 1.0).abs() < 1e-10), "{narrow:?}");
    }
}
