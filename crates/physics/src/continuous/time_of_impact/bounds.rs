//! Passing over the time in which a pair's bounding volumes are apart, where no probe is needed: first its spheres,
//! and then the boxes of its pieces.

use super::ImpactSearch;
use crate::collision::Chord;
use crate::continuous::Pair;
use crate::math::time_to_close;
use crate::shape::Collider;

/// Spheres are followed until they are this share of the smaller radius apart.
const SPHERES_NEAR: f64 = 0.1;

/// Boxes are followed until they are this many slops apart.
const BOXES_NEAR: f64 = 2.0;

/// They are followed along chords in which the two bodies turn this far between them, in radians.
const CHORD_TURN: f64 = 0.5;

/// After this many chords a probe takes over, so that the search stays bounded however fast a body spins.
const MOST_CHORDS: usize = 8;

impl ImpactSearch<'_> {
    /// The first time at which the bounding spheres are near, if there is one.
    #[inline]
    pub(super) fn skip_while_spheres_are_apart(&self, pair: &Pair, mut time: f64) -> Option<f64> {
        let [a, b] = self.proxies;
        loop {
            let (gap, direction) = pair.coarse_gap(self.scene, self.proxies, time);
            let gap = gap + self.window.overlap.min(0.0);
            if gap <= 2.0 * pair.scale.slop {
                return Some(time);
            }
            let speed = (a.motion.slope(time) - b.motion.slope(time)).dot(direction);
            let next = time + time_to_close(gap, speed, self.acceleration.dot(direction));
            if next > self.until.min(self.window.cutoff) {
                return None;
            }
            if gap < SPHERES_NEAR * pair.scale.radius || self.is_plane || next == time {
                return Some(next);
            }
            time = next;
        }
    }

    /// The first time at which the box of any piece may be near, if there is one.
    #[inline]
    pub(super) fn skip_while_boxes_are_apart(&self, pair: &Pair, mut time: f64) -> Option<f64> {
        let margin = BOXES_NEAR * pair.scale.slop - self.window.overlap.min(0.0);
        let is_touching = !pair.active.is_empty()
            || !pair.pins.is_empty()
            || (pair.probed == time && pair.manifold.distance < margin);
        if is_touching || self.is_cheap_to_probe(pair) {
            return Some(time);
        }
        let colliders = Collider::as_they_meet(pair.colliders(self.scene), pair.scale.slop);
        let (spin, memory) = (self.proxies[0].bounds.spin + self.proxies[1].bounds.spin, &mut [None, None]);
        let mut within = |time: f64| {
            let [a, b] = self.frames(time, memory);
            b.pose.own_pose(&a.pose)
        };
        let mut start = within(time);
        for _ in 0..MOST_CHORDS {
            let end = self.until.min(time + CHORD_TURN / spin);
            let span = end - time;
            let chord = Chord { ends: [start, within(end)], bow: self.bend(time, span) * span * span / 8.0 };
            let share = chord.clear_share(colliders, margin);
            (time, start) = (if share < 1.0 { time + share * span } else { end }, chord.ends[1]);
            if time >= self.until || time > self.window.cutoff {
                return None;
            }
            if share < 1.0 {
                break;
            }
        }
        Some(time)
    }

    /// A probe of a sphere, or of one convex piece over a plane, costs no more than a chord and tells more.
    #[inline]
    fn is_cheap_to_probe(&self, pair: &Pair) -> bool {
        (self.is_plane && pair.colliders(self.scene)[0].is_convex())
            || pair.bodies.iter().any(|&body| self.scene.bodies[body].is_sphere)
    }

    /// The most that a point of the first body accelerates in the frame of the second, over a span of time.
    #[inline]
    fn bend(&self, time: f64, span: f64) -> f64 {
        let ([a, b], acceleration) = (self.proxies, self.acceleration.norm());
        let own = acceleration + a.bounds.rim_acceleration;
        if b.bounds.rim_acceleration == 0.0 {
            return own;
        }
        // A frame that turns adds the accelerations of Coriolis and Euler, and the centripetal one.
        let speed = (a.motion.slope(time) - b.motion.slope(time)).norm() + acceleration * span;
        let arm = (a.motion.position(time) - b.motion.position(time)).norm() + speed * span + a.bounds.radius;
        own + 2.0 * b.bounds.spin * (speed + a.bounds.rim_speed)
            + b.bounds.rim_acceleration * arm / b.bounds.radius
    }
}
