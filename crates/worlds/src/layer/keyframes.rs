//! The keyframes that stand in for a played motion, where other bodies meet it.
//!
//! A body in a heap changes course at every step, if only by a little, and each change would wake all that lies on it.

use manyworlds_physics::{Keyframe, Segment, Segments, pose_at};
use nalgebra::{Point3, Vector3};

/// How far any point of the body may stray from its motion, as a share of its radius. It is half the gap that the
/// engine counts as touching.
const STRAY: f64 = 2e-4;
/// The share of that which is spent on the straight lines through a curved segment, before they are thinned out.
const TRACING: f64 = 0.25;
/// A jump, as when a hold puts a body back on its keyframes, takes at most this many seconds.
const JUMP: f64 = 1e-4;

/// For a body that has this centre of mass and radius, and whose last segment is still. While the body is exactly
/// still, so are its keyframes.
pub(super) fn of(segments: &Segments, center: &Vector3<f64>, radius: f64) -> Vec<Keyframe> {
    let body = Tracer { center: Point3::from(*center), radius };
    let (mut keyframes, mut moving) = (Vec::new(), Vec::new());
    for (segment, next) in segments.iter().zip(segments.iter().skip(1).map(Some).chain([None])) {
        moving.push(key(segment, segment.start()));
        if segment.is_still() {
            body.thin_out(&moving, &mut keyframes);
            moving.clear();
        }
        if let Some(next) = next {
            body.trace(segment, next, &mut moving);
        }
    }
    keyframes
}

fn key(segment: Segment, time: f64) -> Keyframe {
    let state = segment.at(time);
    Keyframe { time, position: state.position, rotation: state.rotation }
}

struct Tracer {
    center: Point3<f64>,
    radius: f64,
}

impl Tracer {
    /// How far a keyframe is off the way between two others, as a share of how far it may be.
    fn stray(&self, ends: [Keyframe; 2], key: &Keyframe) -> f64 {
        let straight = pose_at(&ends, key.time);
        let shift = (key.rotation * self.center + key.position - straight * self.center).norm();
        let turn = 2.0 * (straight.rotation.inverse() * key.rotation).imag().norm();
        (shift / self.radius + turn) / STRAY
    }

    /// Adds keyframes after a segment's start, and before the next's.
    fn trace(&self, segment: Segment, next: Segment, out: &mut Vec<Keyframe>) {
        /// A damaged take could claim any bend.
        const MOST_PARTS: f64 = 1e4;
        let (from, to) = (segment.start(), next.start());
        let (ends, lapse) = ([from, to].map(|time| key(segment, time)), to - from);
        // The stray falls with the square of the span.
        let parts = (self.stray(ends, &key(segment, from + 0.5 * lapse)) / TRACING)
            .sqrt()
            .min(MOST_PARTS)
            .ceil()
            .max(1.0);
        out.extend((1..parts as u32).map(|part| key(segment, from + lapse * f64::from(part) / parts)));
        if self.stray(ends, &key(next, to)) > TRACING {
            out.push(key(segment, to - JUMP.min(0.5 * lapse / parts)));
        } else if segment.is_still() && !next.is_still() {
            // The next segment's own first pose may differ by rounding, which would set the whole pause in motion.
            out.push(ends[1]);
        }
    }

    /// Adds the first and the last, and between them as few as will do, by Douglas and Peucker's method.
    fn thin_out(&self, all: &[Keyframe], out: &mut Vec<Keyframe>) {
        let (mut from, mut waiting) = (0, vec![all.len() - 1]);
        let mut add =
            |key: Keyframe| out.extend(out.last().is_none_or(|last| last.time < key.time).then_some(key));
        add(all[0]);
        while let Some(&to) = waiting.last() {
            let strays = (from + 1..to).map(|at| (at, self.stray([all[from], all[to]], &all[at])));
            match strays.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|worst| worst.1 > 1.0 - TRACING) {
                // Never next to an end, or a long and steady spin would cost the square of its length.
                Some((worst, _)) => waiting.push(worst.clamp(from + (to - from) / 8, to - (to - from) / 8)),
                None => {
                    add(all[to]);
                    from = to;
                    waiting.pop();
                }
            }
        }
    }
}
