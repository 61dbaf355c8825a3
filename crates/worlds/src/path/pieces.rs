//! A path's arcs and turns, unpacked.

use nalgebra::{Quaternion, UnitQuaternion, Vector3};

use super::format::TurnKnot;
use crate::geometry::{Aabb, Parabola, TimeSpan, greater, rotation_vector, signed_like, slerp};
use crate::sieve::Sieve;

/// An arc, unpacked.
#[derive(Clone, Copy)]
pub(super) struct PathArc {
    pub span: TimeSpan,
    /// At the start.
    pub center: Vector3<f64>,
    pub velocities: [Vector3<f64>; 2],
    pub resting: bool,
}

impl PathArc {
    pub fn still(center: Vector3<f64>, span: TimeSpan) -> Self {
        Self { span, center, velocities: [Vector3::zeros(); 2], resting: true }
    }

    /// Whether the sieve lets it through, given where it ends.
    #[inline(always)]
    pub fn might_do(&self, end: &Vector3<f64>, slack: f64, sieve: &Sieve) -> bool {
        let hull = || {
            // A parabola stays within the triangle of its ends and the point where their tangents cross.
            let corner = self.center + self.velocities[0] * (0.5 * (self.span[1] - self.span[0]));
            Aabb::of(self.center).join(Aabb::of(corner)).join(Aabb::of(*end))
        };
        let velocities = if self.resting { &[Vector3::zeros(); 2] } else { &self.velocities };
        (!sieve.limits.needs_position || sieve.admits(&hull(), slack)) && sieve.admits_velocities(velocities)
    }

    #[inline]
    pub fn parabola(&self) -> Parabola {
        let ([from, to], [velocity, last]) = (self.span, self.velocities);
        let acceleration = (last - velocity) * (1.0 / greater(to - from, f64::MIN_POSITIVE));
        Parabola { time: from, position: self.center, velocity, acceleration }
    }
}

/// The even turn from one knot to the next.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub span: TimeSpan,
    pub rotations: [Quaternion<f64>; 2],
}

impl Turn {
    /// Never ends.
    fn still(rotation: Quaternion<f64>, since: f64) -> Self {
        Self { span: [since, f64::INFINITY], rotations: [rotation; 2] }
    }

    #[inline]
    fn rate(&self) -> f64 {
        1.0 / greater(self.span[1] - self.span[0], 1e-12)
    }

    #[inline]
    pub fn spin(&self) -> Vector3<f64> {
        rotation_vector(&(self.rotations[1] * self.rotations[0].conjugate())) * self.rate()
    }

    #[inline]
    pub fn at(&self, time: f64) -> UnitQuaternion<f64> {
        slerp(&self.rotations[0], &self.rotations[1], (time - self.span[0]) * self.rate())
    }
}

/// Goes forward through the turns.
#[derive(Clone, Copy)]
pub(super) struct Turns<'a> {
    /// The knot that starts the present turn, and all after it.
    pub knots: &'a [TurnKnot],
    /// The time of that knot, in ticks.
    pub ticks: u32,
    pub tick: f64,
    /// Whether a turn that never ends follows the last knot.
    pub ends_still: bool,
}

impl Turns<'_> {
    /// The knots that end the present turn and each after it, but for the last turn's.
    #[inline]
    fn ahead(&self) -> &[TurnKnot] {
        self.knots.get(1..self.knots.len() - usize::from(!self.ends_still)).unwrap_or_default()
    }

    /// Moves on while the knot that ends the present turn is no later than a time, and passes a test.
    #[inline(always)]
    fn pass(&mut self, time: f64, mut test: impl FnMut(&TurnKnot) -> bool) {
        let (latest, mut ticks) = ((time / self.tick) as u32, self.ticks);
        let passes = |knot: &&TurnKnot| {
            let next = ticks.wrapping_add(u32::from(knot.ticks));
            let passes = next <= latest && test(knot);
            ticks = if passes { next } else { ticks };
            passes
        };
        let passed = self.ahead().iter().take_while(passes).count();
        (self.knots, self.ticks) = (&self.knots[passed..], ticks);
    }

    /// Moves on to the turn that holds a time, without unpacking those before.
    #[inline]
    pub fn seek(&mut self, time: f64) {
        self.pass(time, |_| true);
    }

    /// Moves on past the turns that a sieve rules out, up to the one that holds a time.
    #[inline]
    pub fn skim(&mut self, time: f64, sieve: &Sieve) {
        let Some(mut from) = sieve.bearing(self.knots[0].rotation.direction()) else { return };
        self.pass(time, |knot| {
            let to = sieve.bearing(knot.rotation.direction()).unwrap_or(from);
            sieve.admits_turn(&std::mem::replace(&mut from, to), &to).is_none()
        });
    }

    /// Moves on to the next turn, if there is one.
    #[inline]
    pub fn advance(&mut self) -> bool {
        let Some(knot) = self.ahead().first() else { return false };
        (self.ticks, self.knots) = (self.ticks.wrapping_add(u32::from(knot.ticks)), &self.knots[1..]);
        true
    }

    #[inline]
    pub fn present(&self) -> Turn {
        let (from, ticks) = (self.knots[0].rotation.unpack(), f64::from(self.ticks));
        self.knots.get(1).map_or(Turn::still(from, ticks * self.tick), |knot| Turn {
            span: [ticks * self.tick, (ticks + f64::from(knot.ticks)) * self.tick],
            rotations: [from, signed_like(knot.rotation.unpack(), &from)],
        })
    }
}
