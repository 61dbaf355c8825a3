//! How far a body turns, with whole turns counted.

use std::ops::ControlFlow;

use manyworlds_physics::BodyState;
use manyworlds_shot::offset::turn;
use manyworlds_shot::{Observable, StateBounds};
use nalgebra::Vector3;

use crate::geometry::TimeSpan;
use crate::motion_source::{MotionSource, SpanVisitor};
use crate::sieve::Sieve;

/// The turn from one look at the body to the next, in radians. It is far from the half turn at which the way is lost.
const STRIDE: f64 = 0.25;
/// Of one smooth stretch.
const MOST_LOOKS: f64 = 1e5;

/// The body's spin, summed over a span of time, in radians about the world's axes.
pub(super) fn turning(motion: &impl MotionSource, body: usize, span: TimeSpan) -> Vector3<f64> {
    let rotations = StateBounds::reading([Observable::Rotation]);
    let mut sum = TurnSum { total: Vector3::zeros(), sieve: Sieve::new(&rotations, f64::NEG_INFINITY) };
    if span[0] < span[1] {
        let _ = motion.scan(body, span, &mut sum);
    }
    sum.total
}

struct TurnSum<'a> {
    total: Vector3<f64>,
    sieve: Sieve<'a>,
}

impl SpanVisitor for TurnSum<'_> {
    fn sieve(&self) -> &Sieve<'_> {
        &self.sieve
    }

    fn visit(
        &mut self,
        [from, to]: TimeSpan,
        _: Option<f64>,
        at: &impl Fn(f64) -> BodyState,
    ) -> ControlFlow<()> {
        let (mut last, end) = (at(from), at(to));
        let looks = (last.spin.norm().max(end.spin.norm()) * (to - from) / STRIDE).min(MOST_LOOKS).ceil();
        for next in
            (1..looks as u32).map(|look| at(from + (to - from) * f64::from(look) / looks)).chain([end])
        {
            self.total += turn(&last.rotation, &next.rotation);
            last = next;
        }
        ControlFlow::Continue(())
    }
}
