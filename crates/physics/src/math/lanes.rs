//! Several numbers that go through the same operations at once.
//!
//! Each lane gets exactly the bits that it would get alone, so no result depends on how many there are.

use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use pulp::Simd;
use pulp::bytemuck::{cast_slice, cast_slice_mut};

use super::{Number, Real, Vec3};

/// No instruction set has more lanes than this.
pub(crate) const MOST_LANES: usize = 8;

/// A vector register of `f64`, or one dual number. Any value can make others, since it proves that the processor has
/// its instructions.
pub(crate) trait Lanes: Number {
    type Scalar: Real;

    const WIDTH: usize;

    /// The same constant in every lane.
    fn splat(self, value: f64) -> Self;

    fn lane(&self, lane: usize) -> Self::Scalar;

    fn set_lane(&mut self, lane: usize, value: Self::Scalar);

    fn max(self, other: Self) -> Self;

    fn min(self, other: Self) -> Self;

    fn recip(self) -> Self;

    fn sqrt(self) -> Self;

    /// The value of the greatest lane.
    fn greatest(self) -> f64;

    /// Runs some work with its instructions enabled. That holds only for what is inlined into `work`.
    fn enable(self, work: impl FnOnce());
}

/// Work that is generic over its lanes.
pub(crate) trait WithLanes<T> {
    type Output;

    fn with_lanes<L: Lanes<Scalar = T>>(self, zero: L) -> Self::Output;
}

/// Runs work on the widest lanes of `f64` that this processor has.
pub(super) fn with_widest<W: WithLanes<f64>>(work: W) -> W::Output {
    struct Dispatch<W>(W);

    impl<W: WithLanes<f64>> pulp::WithSimd for Dispatch<W> {
        type Output = W::Output;

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) -> W::Output {
            self.0.with_lanes(Wide { simd, values: simd.splat_f64s(0.0) })
        }
    }

    pulp::Arch::new().dispatch(Dispatch(work))
}

#[derive(Clone, Copy, Debug)]
struct Wide<S: Simd> {
    simd: S,
    values: S::f64s,
}

/// One lane.
#[derive(Clone, Copy, Debug)]
pub(super) struct Single<T>(pub T);

macro_rules! operator {
    ($op:ident::$method:ident, $wide:ident $(, $assign:ident::$assign_method:ident)?) => {
        impl<S: Simd> $op for Wide<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self { values: self.simd.$wide(self.values, other.values), ..self }
            }
        }

        impl<T: Real> $op for Single<T> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        $(
            impl<S: Simd> $assign for Wide<S> {
                #[inline(always)]
                fn $assign_method(&mut self, other: Self) {
                    *self = self.$method(other);
                }
            }

            impl<T: Real> $assign for Single<T> {
                #[inline(always)]
                fn $assign_method(&mut self, other: Self) {
                    *self = self.$method(other);
                }
            }
        )?
    };
}

operator!(Add::add, add_f64s, AddAssign::add_assign);
operator!(Sub::sub, sub_f64s, SubAssign::sub_assign);
operator!(Mul::mul, mul_f64s);

impl<S: Simd> Neg for Wide<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { values: self.simd.neg_f64s(self.values), ..self }
    }
}

impl<T: Real> Neg for Single<T> {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<S: Simd> Number for Wide<S> {}

impl<T: Real> Number for Single<T> {}

impl<S: Simd> Lanes for Wide<S> {
    type Scalar = f64;

    const WIDTH: usize = S::F64_LANES;

    #[inline(always)]
    fn splat(self, value: f64) -> Self {
        Self { values: self.simd.splat_f64s(value), ..self }
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> f64 {
        cast_slice(std::slice::from_ref(&self.values))[lane]
    }

    #[inline(always)]
    fn set_lane(&mut self, lane: usize, value: f64) {
        cast_slice_mut(std::slice::from_mut(&mut self.values))[lane] = value;
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self { values: self.simd.max_f64s(self.values, other.values), ..self }
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self { values: self.simd.min_f64s(self.values, other.values), ..self }
    }

    #[inline(always)]
    fn recip(self) -> Self {
        Self { values: self.simd.div_f64s(self.simd.splat_f64s(1.0), self.values), ..self }
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self { values: self.simd.sqrt_f64s(self.values), ..self }
    }

    #[inline(always)]
    fn greatest(self) -> f64 {
        self.simd.reduce_max_f64s(self.values)
    }

    #[inline(always)]
    fn enable(self, work: impl FnOnce()) {
        self.simd.vectorize(work);
    }
}

impl<T: Real> Lanes for Single<T> {
    type Scalar = T;

    const WIDTH: usize = 1;

    #[inline]
    fn splat(self, value: f64) -> Self {
        Self(T::constant(value))
    }

    #[inline]
    fn lane(&self, _: usize) -> T {
        self.0
    }

    #[inline]
    fn set_lane(&mut self, _: usize, value: T) {
        self.0 = value;
    }

    #[inline]
    fn max(self, other: Self) -> Self {
        if self.0.value() > other.0.value() { self } else { other }
    }

    #[inline]
    fn min(self, other: Self) -> Self {
        if self.0.value() < other.0.value() { self } else { other }
    }

    #[inline]
    fn recip(self) -> Self {
        Self(self.0.recip())
    }

    #[inline]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline]
    fn greatest(self) -> f64 {
        self.0.value()
    }

    #[inline]
    fn enable(self, work: impl FnOnce()) {
        T::wide(work);
    }
}

impl<L: Lanes> Vec3<L> {
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3<L::Scalar> {
        Vec3::new(self.x.lane(lane), self.y.lane(lane), self.z.lane(lane))
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, vector: Vec3<L::Scalar>) {
        self.x.set_lane(lane, vector.x);
        self.y.set_lane(lane, vector.y);
        self.z.set_lane(lane, vector.z);
    }
}
