//! The scalar that the engine is generic over.

use std::fmt::Debug;
use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};
use std::sync::Mutex;

use super::dual::with_avx;
use super::lanes::{Single, with_widest};
use super::shared::AtomicTwist;
use super::{Dual, SharedTwist, Twist, WithLanes};

/// What vectors and matrices need of their entries: a [`Real`], or several in [`Lanes`](super::Lanes).
pub(crate) trait Number:
    Copy
    + Debug
    + Send
    + Sync
    + 'static
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
{
}

impl Number for f64 {}

impl Number for Dual {}

/// `f64`, or a dual number whose value goes through exactly the same operations.
///
/// There is no division, which a dual number would need for each derivative: both scalars multiply by `recip`.
/// There is no ordering either: every choice is made on [`Real::value`].
pub(crate) trait Real:
    Number + Add<f64, Output = Self> + Sub<f64, Output = Self> + Mul<f64, Output = Self>
{
    /// How threads share a twist of it.
    type Shared: SharedTwist<Self>;

    /// Whether there are derivatives. Work that changes nothing else may be skipped without them.
    const IS_DUAL: bool;

    const ZERO: Self;

    fn constant(value: f64) -> Self;

    /// A value whose derivative is 1 in one direction.
    fn variable(value: f64, direction: usize) -> Self;

    fn value(self) -> f64;

    /// Runs work on as many of it at once as the processor can take.
    fn with_lanes<W: WithLanes<Self>>(work: W) -> W::Output;

    /// Runs arithmetic with the instructions that suit it. They hold only for what is inlined into `work`.
    #[inline(always)]
    fn wide<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    /// `f(self)`, from the value of `f` and its slope there.
    fn chain(self, value: f64, slope: f64) -> Self;

    #[inline]
    fn zero() -> Self {
        Self::ZERO
    }

    /// The same derivatives on another value.
    #[inline]
    fn with_value(self, value: f64) -> Self {
        self.chain(value, 1.0)
    }

    #[inline]
    fn recip(self) -> Self {
        let recip = 1.0 / self.value();
        self.chain(recip, -recip * recip)
    }

    /// At zero, where the slope is infinite, it is taken as zero.
    #[inline]
    fn sqrt(self) -> Self {
        let root = self.value().sqrt();
        self.chain(root, if root > 0.0 { 0.5 / root } else { 0.0 })
    }

    #[inline]
    fn sin_cos(self) -> (Self, Self) {
        let (sin, cos) = libm::sincos(self.value());
        (self.chain(sin, cos), self.chain(cos, -sin))
    }

    fn atan2(self, x: Self) -> Self {
        let (sin, cos) = (self.value(), x.value());
        let scale = 1.0 / (sin * sin + cos * cos).max(f64::MIN_POSITIVE);
        (self * (cos * scale) - x * (sin * scale)).with_value(libm::atan2(sin, cos))
    }

    #[inline]
    fn at_least(self, low: f64) -> Self {
        if self.value() < low { Self::constant(low) } else { self }
    }

    #[inline]
    fn at_most(self, high: f64) -> Self {
        if self.value() > high { Self::constant(high) } else { self }
    }

    #[inline]
    fn clamped(self, low: f64, high: f64) -> Self {
        if self.value() < low { Self::constant(low) } else { self.at_most(high) }
    }
}

impl Real for f64 {
    type Shared = AtomicTwist;

    const IS_DUAL: bool = false;

    const ZERO: Self = 0.0;

    fn with_lanes<W: WithLanes<Self>>(work: W) -> W::Output {
        with_widest(work)
    }

    #[inline]
    fn constant(value: f64) -> Self {
        value
    }

    #[inline]
    fn variable(value: f64, _: usize) -> Self {
        value
    }

    #[inline]
    fn value(self) -> f64 {
        self
    }

    #[inline]
    fn chain(self, value: f64, _: f64) -> Self {
        value
    }
}

impl Real for Dual {
    type Shared = Mutex<Twist<Self>>;

    const IS_DUAL: bool = true;

    const ZERO: Self = Self { slopes: [0.0; _], value: 0.0 };

    fn with_lanes<W: WithLanes<Self>>(work: W) -> W::Output {
        work.with_lanes(Single(Self::zero()))
    }

    #[inline(always)]
    fn wide<R>(work: impl FnOnce() -> R) -> R {
        with_avx(work)
    }

    #[inline]
    fn constant(value: f64) -> Self {
        Self::new(value, |_| 0.0)
    }

    fn variable(value: f64, direction: usize) -> Self {
        Self::new(value, |i| f64::from(i == direction))
    }

    #[inline]
    fn value(self) -> f64 {
        self.value
    }

    #[inline(always)]
    fn chain(self, value: f64, slope: f64) -> Self {
        Self::new(value, |i| self.slopes[i] * slope)
    }
}
