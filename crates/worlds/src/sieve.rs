//! Quick tests that rule out whole pieces of a path. They never rule a piece in: the search does that.

use manyworlds_shot::{ExcludedVolume, Observable, RotationCone, StateBounds};
use nalgebra::{Quaternion, Vector3};

use crate::geometry::{Aabb, Parabola, TimeSpan, greater, lesser};

/// The most that a point of a box reaches along a direction.
#[inline]
fn reach(bounds: &Aabb, direction: &Vector3<f64>) -> f64 {
    let along = |axis: usize| greater(direction[axis] * bounds.min[axis], direction[axis] * bounds.max[axis]);
    along(0) + along(1) + along(2)
}

/// Lets through all that might have a margin of `floor` or more.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sieve<'a> {
    pub limits: &'a StateBounds,
    floor: f64,
    /// The least squared projection on the cone's span.
    projection: f64,
}

impl<'a> Sieve<'a> {
    #[inline]
    pub fn new(limits: &'a StateBounds, floor: f64) -> Self {
        let projection = limits.cone.as_ref().map_or(0.0, |cone| {
            // The Taylor series of cos² of half the angle, cut where it errs low, and so lets more through.
            let squared = greater(cone.angle - floor / Observable::Rotation.weight(), 0.0).powi(2);
            greater(1.0 - squared / 4.0 * (1.0 - squared / 12.0 * (1.0 - squared / 30.0)), 0.0)
        });
        Self { limits, floor, projection }
    }

    pub fn floor(&self) -> f64 {
        self.floor
    }

    pub fn raise(&mut self, floor: f64) {
        *self = Self::new(self.limits, floor);
    }

    /// Whether only a body at rest will do.
    pub fn needs_rest(&self) -> bool {
        self.limits.needs_rest && self.floor >= 0.0
    }

    /// Whether an origin that stays within `slack` metres of a box might do.
    #[inline(always)]
    pub fn admits(&self, bounds: &Aabb, slack: f64) -> bool {
        let (limits, depth) = (self.limits, self.floor - slack);
        let is_swallowed = |hole: &ExcludedVolume| match hole {
            // Outside, the nearest point may be a corner, which is farther than any one side says.
            ExcludedVolume::Convex(sides) => {
                sides.iter().all(|(normal, offset)| reach(bounds, &-normal) - offset < lesser(depth, 0.0))
            }
            ExcludedVolume::Ball(center, radius) => {
                (bounds.max - center).sup(&(center - bounds.min)).norm() - radius < depth
            }
        };
        Aabb { min: limits.min, max: limits.max }.gap(bounds) <= -depth
            && limits.sides.iter().all(|(normal, offset)| reach(bounds, normal) + offset >= depth)
            && !limits.holes.iter().any(is_swallowed)
    }

    /// Whether a velocity that changes evenly from one of these to the other might do.
    #[inline(always)]
    pub fn admits_velocities(&self, [first, last]: &[Vector3<f64>; 2]) -> bool {
        let Some([least, most]) = self.limits.speed else { return true };
        let per_metre = 1.0 / Observable::Velocity.weight();
        let (least, most) = (greater(least + self.floor * per_metre, 0.0), most - self.floor * per_metre);
        let fastest = || greater(first.norm_squared(), last.norm_squared());
        Aabb::of(*first).join(Aabb::of(*last)).gap(&Aabb::of(Vector3::zeros())) <= most
            && fastest() >= least * least
    }

    /// The span, less the ends at which an origin within `slack` metres of the parabola cannot do.
    pub fn trim(&self, parabola: &Parabola, [mut from, mut to]: TimeSpan, slack: f64) -> Option<TimeSpan> {
        if !self.limits.needs_position || self.floor == f64::NEG_INFINITY {
            return Some([from, to]);
        }
        // How long a depth below zero takes to reach zero, at this rate and acceleration.
        let wait = |depth: f64, rate: f64, acceleration: f64| {
            let divisor = rate + (rate * rate - 2.0 * acceleration * depth).sqrt();
            (divisor > 0.0).then(|| -2.0 * depth / divisor)
        };
        // Each side is met with the parabola's own depth, rate and acceleration across it.
        let mut cut = |depth: f64, rate: f64, acceleration: f64| {
            let at = |time: f64| {
                let dt = time - parabola.time;
                (depth + slack - self.floor + (rate + 0.5 * acceleration * dt) * dt, rate + acceleration * dt)
            };
            if let (depth @ ..0.0, rate) = at(from) {
                from += wait(depth, rate, acceleration)?;
            }
            if let (depth @ ..0.0, rate) = at(to) {
                to -= wait(depth, -rate, acceleration)?;
            }
            (from <= to).then_some(())
        };
        let Parabola { position, velocity, acceleration, .. } = parabola;
        let StateBounds { min, max, .. } = self.limits;
        for axis in 0..3 {
            cut(position[axis] - min[axis], velocity[axis], acceleration[axis])?;
            cut(max[axis] - position[axis], -velocity[axis], -acceleration[axis])?;
        }
        for (normal, offset) in &self.limits.sides {
            cut(normal.dot(position) + offset, normal.dot(velocity), normal.dot(acceleration))?;
        }
        Some([from, to])
    }

    /// How a rotation stands to the cone, if there is one. Its quaternion may have any length and sign.
    #[inline(always)]
    pub fn bearing(&self, [x, y, z, w]: [f64; 4]) -> Option<Bearing> {
        let dot = |with: &Quaternion<f64>| with.i * x + with.j * y + with.k * z + with.w * w;
        let RotationCone { span: [u, v], .. } = self.limits.cone.as_ref()?;
        let (rotation, projected) = ([x, y, z, w], [dot(u), dot(v)]);
        let excess = projected[0] * projected[0] + projected[1] * projected[1]
            - self.projection * (x * x + y * y + z * z + w * w);
        Some(Bearing { rotation, projected, excess })
    }

    /// Whether a rotation on the shortest turn between two might do. If so, for unit quaternions, about how far
    /// along the likeliest is.
    #[inline(always)]
    pub fn admits_turn(&self, from: &Bearing, to: &Bearing) -> Option<f64> {
        // Along the chord, the excess is a quadratic with these Bézier coefficients.
        let (a, b) = (from.rotation, to.rotation);
        let dot = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
        let across = from.projected[0] * to.projected[0] + from.projected[1] * to.projected[1];
        let (first, middle, last) =
            (from.excess, (across - self.projection * dot) * 1.0_f64.copysign(dot), to.excess);
        ((first >= 0.0) | (last >= 0.0) | (middle * middle.abs() >= first * last)).then(|| {
            if middle > greater(first, last) {
                (middle - first) / (2.0 * middle - first - last)
            } else {
                f64::from(first <= last)
            }
        })
    }
}

/// A quaternion, its projection on a cone's span, and by how much the square of that is more than it must be.
#[derive(Clone, Copy)]
pub(crate) struct Bearing {
    rotation: [f64; 4],
    projected: [f64; 2],
    excess: f64,
}
