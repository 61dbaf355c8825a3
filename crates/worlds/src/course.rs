//! What the judge and the drawing of paths need of a motion, however it is kept.

use std::ops::ControlFlow;

use manyworlds_physics::{BodyState, Touch};

use crate::geometry::Span;
use crate::judge::Sieve;

/// A world's motion: the engine's recording, a take, or compressed paths.
pub(crate) trait Course {
    /// Margins that differ by less than this many metres are not told apart.
    const PRECISION: f64 = 1e-7;

    /// At an impact, the state just before it. Compressed paths may give either.
    fn state(&self, body: usize, time: f64) -> BodyState;

    /// The same, but it may leave out the parts that the sieve does not need.
    fn glance(&self, body: usize, time: f64, _sieve: &Sieve) -> BodyState {
        self.state(body, time)
    }

    /// In order of their starts. A course that has to unpack them does so into `buffer`.
    fn touches<'a>(&'a self, buffer: &'a mut Vec<Touch>) -> &'a [Touch];

    /// By how many seconds a touch may be out of step with this body's path.
    fn blur(&self, _body: usize) -> f64 {
        0.0
    }

    /// Shows the visitor, in order, each stretch of the window in which the body moves smoothly. It may leave
    /// out what the visitor's sieve rules out, and the parts of a state that the sieve does not need.
    fn scan(&self, body: usize, window: Span, visitor: &mut impl Visitor) -> ControlFlow<()>;
}

pub(crate) trait Visitor {
    fn sieve(&self) -> &Sieve<'_>;

    /// `at` gives the state at any time of the span, its ends included. `hint` is the likeliest time in it.
    fn visit(&mut self, span: Span, hint: Option<f64>, at: &impl Fn(f64) -> BodyState) -> ControlFlow<()>;
}
