//! Showing that two colliders stay apart, from their boxes at the two ends of a span of time.
//!
//! Each point keeps near the chord of its path. Along any fixed axis, the gap between two boxes therefore stays above
//! the line between its two ends, less a parabola. That bound knows which way each part is going, as one speed for a
//! whole body does not, and it needs no features.

use super::separating_axis;
use crate::math::{Pose, Vec3, time_to_close};
use crate::shape::{Aabb, Collider};

/// The motion of one body in the frame of another, over a span of time.
pub(crate) struct Chord {
    /// Its poses at the start and at the end.
    pub ends: [Pose; 2],
    /// The furthest that any of its points is from the middle of its own chord, halfway through.
    pub bow: f64,
}

impl Chord {
    /// The share of the span for which the first collider is sure to stay over `margin` from the second.
    pub fn clear_share(&self, [a, b]: [&Collider; 2], margin: f64) -> f64 {
        let mut share = 1.0_f64;
        if let Some(plane) = b.plane() {
            let plane = plane.placed(&Pose::IDENTITY);
            let gaps = self.heights(plane.rotation.y, plane.origin.dot(plane.rotation.y) + margin);
            a.tree
                .search_boxes(|own| !self.clears(gaps(own)), |own| share = share.min(self.share(gaps(own))));
            return share;
        }
        let (other, [start, end]) = (b.tree.bounds(), &self.ends);
        let near = other.grown(margin + self.bow);
        let visit = |own: &Aabb| {
            if share > 0.0 {
                let within = Pose { origin: start.point(own.center()) - other.center(), ..*start };
                let axis = separating_axis::of_boxes(own.half_size(), other.half_size(), &within);
                share = share.min(self.share(self.heights(axis, margin - other.lowest(-axis))(own)));
            }
        };
        a.tree.search_boxes(|own| own.placed(start).union(&own.placed(end)).overlaps(&near), visit);
        share
    }

    /// How far a box of the body is above a level along an axis, at both ends.
    #[inline]
    fn heights(&self, axis: Vec3, level: f64) -> impl Fn(&Aabb) -> [f64; 2] {
        let [start, end] =
            self.ends.each_ref().map(|it| (it.own_direction(axis), it.origin.dot(axis) - level));
        move |own| [own.lowest(start.0) + start.1, own.lowest(end.0) + end.1]
    }

    #[inline]
    fn clears(&self, [first, last]: [f64; 2]) -> bool {
        first > self.bow && last > self.bow
    }

    #[inline]
    fn share(&self, [first, last]: [f64; 2]) -> f64 {
        if first > 0.0 { time_to_close(first, last - first - 4.0 * self.bow, 8.0 * self.bow) } else { 0.0 }
    }
}
