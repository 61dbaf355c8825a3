//! What the judge and the drawing of paths need of a motion, however it is kept.

use std::borrow::Cow;
use std::ops::ControlFlow;

use manyworlds_physics::{BodyState, Break, Scene, Touch};
use manyworlds_shot::{Condition, Observable, StateBounds};

use crate::geometry::TimeSpan;
use crate::sieve::Sieve;

/// A world's motion: the engine's recording, a take, or compressed paths.
pub(crate) trait MotionSource {
    /// Margins that differ by less than this many metres are not told apart.
    const PRECISION: f64 = 1e-7;

    /// At an impact, the state just before it. Compressed paths may give either.
    fn state(&self, body: usize, time: f64) -> BodyState;

    /// The same, but it may leave out the parts that the sieve does not need.
    fn glance(&self, body: usize, time: f64, _sieve: &Sieve) -> BodyState {
        self.state(body, time)
    }

    /// In order of their starts. A source that has to unpack them does so into `buffer`.
    fn touches<'a>(&'a self, buffer: &'a mut Vec<Touch>) -> &'a [Touch];

    /// In order of time.
    fn breaks(&self) -> Cow<'_, [Break]>;

    /// When a body appears. It is infinite for one that is still waiting for room.
    fn birth(&self, scene: &Scene, body: usize) -> f64;

    /// By how many seconds a touch may be out of step with this body's path.
    fn blur(&self, _body: usize) -> f64 {
        0.0
    }

    /// Whether it has the motion of a body. A recording of some bodies alone lacks the others.
    fn holds(&self, _body: usize) -> bool {
        true
    }

    /// From when the body rests until `end`; infinite if it moves then.
    fn rest(&self, body: usize, end: f64) -> f64;

    /// Shows the visitor, in order, each stretch of the window in which the body moves smoothly. It may leave
    /// out what the visitor's sieve rules out, and the parts of a state that the sieve does not need.
    fn scan(&self, body: usize, window: TimeSpan, visitor: &mut impl SpanVisitor) -> ControlFlow<()>;
}

/// As [`MotionSource::rest`], from a body's smooth stretches with their first and last states, the latest first.
pub(crate) fn rest_after(stretches: impl Iterator<Item = (TimeSpan, [BodyState; 2])>) -> f64 {
    let mut rest = f64::INFINITY;
    for ([from, to], states) in stretches {
        let [first, last] = states.map(|state| Condition::Resting(true).margin(&state, from));
        if last < 0.0 {
            break;
        }
        if first < 0.0 {
            return from + (to - from) * first / (first - last);
        }
        rest = from;
    }
    rest
}

pub(crate) trait SpanVisitor {
    fn sieve(&self) -> &Sieve<'_>;

    /// `at` gives the state at any time of the span, its ends included. `hint` is the likeliest time in it.
    fn visit(&mut self, span: TimeSpan, hint: Option<f64>, at: &impl Fn(f64) -> BodyState)
    -> ControlFlow<()>;
}

/// When each of a body's smooth stretches in a window starts.
pub(crate) fn starts(motion: &impl MotionSource, body: usize, window: TimeSpan) -> Vec<f64> {
    struct Starts<'a>(Vec<f64>, Sieve<'a>);

    impl SpanVisitor for Starts<'_> {
        fn sieve(&self) -> &Sieve<'_> {
            &self.1
        }

        fn visit(
            &mut self,
            span: TimeSpan,
            _: Option<f64>,
            _: &impl Fn(f64) -> BodyState,
        ) -> ControlFlow<()> {
            self.0.push(span[0]);
            ControlFlow::Continue(())
        }
    }

    let anywhere = StateBounds::reading([Observable::Position]);
    let mut starts = Starts(Vec::new(), Sieve::new(&anywhere, f64::NEG_INFINITY));
    let _ = motion.scan(body, window, &mut starts);
    starts.0
}
