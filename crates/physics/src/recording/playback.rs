//! A motion that is known beforehand, as the segments of a recording.

use super::{BodyState, Segments, StepKind};
use crate::math::{Quat, Twist, Vec3};
use crate::motion::{Seat, Trajectory};

/// A path that bends less than this, in metres, and a turn that does in radians, are taken as straight, which halves
/// their memory. It is the rounding of the states that they are fitted to.
const STRAIGHT: [f64; 2] = [1e-12, 1e-10];

/// One body's whole motion, which all worlds of a [`Scene`](crate::Scene) share.
#[derive(Debug)]
pub struct Playback {
    segments: Segments,
    center: Vec3,
}

impl Playback {
    /// With no motion yet, for a body that has this centre of mass.
    pub fn new(center: nalgebra::Vector3<f64>) -> Self {
        let mut segments = Segments::default();
        segments.reset(Seat { center: center.into(), ..Seat::default() });
        Self { segments, center: center.into() }
    }

    pub fn segments(&self) -> &Segments {
        &self.segments
    }

    /// Adds a span in which the body moves smoothly, and turns by a small angle. `state` takes a share of the span.
    /// The ends are kept exactly, and between them a parabola of the centre of mass and a cubic turn.
    pub fn push(&mut self, [from, to]: [f64; 2], state: &dyn Fn(f64) -> BodyState) {
        let (first, last, rate) = (state(0.0), state(1.0), 1.0 / (to - from));
        if first == last && Vec3::from(first.velocity).abs() + Vec3::from(first.spin).abs() == Vec3::ZERO {
            return self.hold(from, &first);
        }
        let twist = |it: &BodyState| Twist { linear: it.velocity.into(), angular: it.spin.into() };
        let mut motion = self.still(from, &first);
        motion.accelerate(&twist(&first), &((twist(&last) - twist(&first)) * rate));

        let [half, whole] = [state(0.5), last].map(|it| self.center_of(&it) - motion.path[0]);
        let bend = (whole - half * 2.0) * 2.0;
        let bend = if bend.norm() < STRAIGHT[0] { Vec3::ZERO } else { bend };
        (motion.path[1], motion.path[2]) = ((whole - bend) * rate, bend * (rate * rate));

        let [a, b, c] = [state(1.0 / 3.0), state(2.0 / 3.0), last]
            .map(|it| (Quat::from(it.rotation) * motion.rotation.inverse()).log());
        let (square, cube) = (b * 18.0 - a * 22.5 - c * 4.5, (a - b) * 13.5 + c * 4.5);
        let is_even = square.norm() + cube.norm() < STRAIGHT[1];
        let [square, cube] = if is_even { [Vec3::ZERO; 2] } else { [square, cube] };
        motion.turn =
            [(c - square - cube) * rate, square * (rate * rate), cube * (rate * rate * rate), Vec3::ZERO];
        self.segments.begin(&motion, StepKind::Smooth, None);
    }

    /// From a time on, the body is still in the pose of a state.
    pub fn hold(&mut self, from: f64, state: &BodyState) {
        let still = self.still(from, state);
        let is_there =
            |last: Trajectory| last.path[0] == still.path[0] && last.rotation.v == still.rotation.v;
        if !self.segments.last().is_some_and(|last| last.is_still() && is_there(last.motion())) {
            self.segments.begin(&still, StepKind::Kinematic, None);
        }
    }

    fn still(&self, from: f64, state: &BodyState) -> Trajectory {
        Trajectory::still(from, self.center, self.center_of(state), state.rotation.into())
    }

    fn center_of(&self, state: &BodyState) -> Vec3 {
        Vec3::from(state.position) + Quat::from(state.rotation).rotate(self.center)
    }
}
