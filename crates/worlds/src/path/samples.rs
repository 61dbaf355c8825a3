//! Reads a body's segments once, into the points that the two fits work from.

use manyworlds_physics::{BodyState, Segment};
use manyworlds_shot::{RESTING_SPEED, RESTING_SPIN};
use nalgebra::{Quaternion, Vector3};

use crate::geometry::{Parabola, TimeSpan, greater, signed_like};
use crate::layout::{BodyLayout, RecordLayout};
use crate::recorded::{RecordedMotion, parabola};

/// The most that a body turns from one pose to the next, in radians.
const WIDEST_TURN: f64 = 2.0;
/// The share of a tolerance that may be lost between two points of a survey.
const LEEWAY: f64 = 0.1;
/// Points are added to a segment no closer than this many seconds, however wild its spin.
const CLOSEST: f64 = 1e-4;
/// Spin is taken to change little in a segment of fewer seconds than this, in which the body turns little.
const BRIEF: f64 = 0.005;

/// The centre of mass at one time. From one node to the next it follows a parabola.
#[derive(Clone, Copy)]
pub(super) struct CenterSample {
    pub time: f64,
    pub center: Vector3<f64>,
    pub arriving: Vector3<f64>,
    pub leaving: Vector3<f64>,
    /// Whether the body rests until the next node.
    pub resting: bool,
    /// Whether the body jumps from here to the next node, which has the same time.
    pub jumps: bool,
}

/// The orientation at one time. From one pose to the next the body turns evenly, and its quaternion keeps its sign.
/// Two poses at one time are a jump.
#[derive(Clone, Copy)]
pub(super) struct TurnSample {
    pub time: f64,
    pub rotation: Quaternion<f64>,
}

#[derive(Default)]
pub(super) struct PathSamples {
    pub nodes: Vec<CenterSample>,
    pub poses: Vec<TurnSample>,
    /// In m/s.
    pub top_speed: f64,
    /// In radians a second.
    pub top_spin: f64,
    /// These two are as in the path's head.
    pub turning: f64,
    pub still: f64,
    /// The velocity with which the next node is reached, and the acceleration on the way there.
    approach: [Vector3<f64>; 2],
}

impl PathSamples {
    pub fn take(&mut self, run: &RecordedMotion, layout: &RecordLayout, body: usize) {
        self.nodes.clear();
        self.poses.clear();
        (self.top_speed, self.top_spin, self.turning) = (0.0, 0.0, 0.0);
        self.still = f64::INFINITY;
        let shape = &layout.bodies[body];
        // Stillness needs no pieces if it lasts, so it is put off until the body moves again.
        let mut pause: Option<(Segment, f64)> = None;
        let mut last = None;
        for (segment, span) in run.segments(body, [0.0, layout.end]).filter(|(_, span)| span[0] < span[1]) {
            if let Some(left) = last.replace(segment).and_then(|last| jump(last, segment, shape)) {
                if let Some((still, since)) = pause.take() {
                    self.add_keyframed(still, [since, span[0]], shape, layout.duration);
                }
                self.add_end(span[0], &left, shape, true);
            }
            if segment.is_still() && (pause.is_some() || span[0] <= layout.duration) {
                pause.get_or_insert((segment, span[0]));
                continue;
            }
            if let Some((still, since)) = pause.take() {
                self.add_keyframed(still, [since, span[0]], shape, layout.duration);
            }
            if segment.is_keyed() || segment.is_still() || segment.lever() > 0.0 {
                self.add_keyframed(segment, span, shape, layout.duration);
            } else {
                self.add_simulated(segment, span, shape, layout.duration);
            }
        }
        let (end, state) = match pause {
            Some((segment, since)) => {
                self.still = since;
                (since, segment.at(since))
            }
            None => (layout.end, run.recording_of(body).state(body, layout.end)),
        };
        self.add_end(end, &state, shape, false);
        (self.top_speed, self.top_spin) = (self.top_speed.sqrt(), self.top_spin.sqrt());
    }

    /// Ends the path, or the part of it before a jump.
    fn add_end(&mut self, time: f64, state: &BodyState, shape: &BodyLayout, jumps: bool) {
        let (center, arriving) = (center_of(state, shape), self.approach[0]);
        self.nodes.push(CenterSample { time, center, arriving, leaving: arriving, resting: false, jumps });
        self.add_pose(time, *state.rotation);
    }

    #[inline]
    fn add_simulated(&mut self, segment: Segment, span: TimeSpan, shape: &BodyLayout, duration: f64) {
        let ((rotation, spin), length) = (segment.turn(), span[1] - span[0]);
        let rate = self.add_arc(&parabola(segment), span, &spin, duration);
        self.add_pose(span[0], *rotation);
        // With no torque, spin changes no faster than its own square, so the path strays by turn² / 8 at most.
        let (turn, leeway) = (rate * length, LEEWAY * shape.tolerance.angle);
        if length > BRIEF || turn * turn > 8.0 * leeway {
            self.add_poses_within(segment, span, spin, leeway);
        }
    }

    /// Adds poses inside a span, so that the body turns evenly and not too far from each to the next.
    fn add_poses_within(&mut self, segment: Segment, span: TimeSpan, mut spin: Vector3<f64>, leeway: f64) {
        for [from, to] in parts(span, spin.norm() * (span[1] - span[0]) / WIDEST_TURN) {
            let last = segment.spin_at(to);
            let stray = (last - spin).norm() * (to - from) / 8.0;
            // Over a wide turn the spin may have swung out and back, so the two ends tell too little.
            let wide = if stray > 1e-3 * leeway { spin.norm() * (to - from) / 0.5 } else { 0.0 };
            for [time, _] in parts([from, to], greater((2.0 * stray / leeway).sqrt(), wide)).skip(1) {
                self.add_pose(time, *segment.rotation_at(time));
            }
            if to < span[1] {
                self.add_pose(to, *segment.rotation_at(to));
            }
            spin = last;
        }
    }

    /// A keyframed body turns evenly about its origin, and a piece about the centre of its cluster. That swings
    /// its centre of mass off any one parabola.
    fn add_keyframed(&mut self, segment: Segment, span: TimeSpan, shape: &BodyLayout, duration: f64) {
        let mut first = segment.at(span[0]);
        // Joining the two velocities of a circle's arc misses its far end by radius · angle³ / 12.
        let widest = libm::cbrt(12.0 * LEEWAY * shape.tolerance.distance / segment.lever()).min(WIDEST_TURN);
        for [from, to] in parts(span, first.spin.norm() * (span[1] - span[0]) / widest) {
            let last = segment.at(to);
            let (position, acceleration) =
                (center_of(&first, shape), (last.velocity - first.velocity) / (to - from));
            let mut arc = Parabola { time: from, position, velocity: first.velocity, acceleration };
            if !segment.is_keyed() && !segment.is_still() && to - from > CLOSEST {
                // In a heap, or while an overlap is pushed out, a cluster's velocity is not the slope of its path.
                let [half, whole] =
                    [segment.at(from.midpoint(to)), last].map(|it| center_of(&it, shape) - position);
                let rate = 1.0 / (to - from);
                (arc.velocity, arc.acceleration) =
                    ((half * 4.0 - whole) * rate, (whole - half * 2.0) * (4.0 * rate * rate));
            }
            self.add_arc(&arc, [from, to], &first.spin, duration);
            self.add_pose(from, *first.rotation);
            first = last;
        }
    }

    /// Returns the rate of spin.
    #[inline]
    fn add_arc(&mut self, arc: &Parabola, [from, to]: TimeSpan, spin: &Vector3<f64>, duration: f64) -> f64 {
        let (leaving, next) = (arc.velocity, arc.velocity_at(to));
        let (speed, spin) = (greater(leaving.norm_squared(), next.norm_squared()), spin.norm_squared());
        let resting = speed <= RESTING_SPEED * RESTING_SPEED && spin <= RESTING_SPIN * RESTING_SPIN;
        let [arriving, acceleration] = std::mem::replace(&mut self.approach, [next, arc.acceleration]);
        let goes_on = |last: &CenterSample| {
            acceleration == arc.acceleration
                && last.resting == resting
                && !last.jumps
                && (leaving - arriving).norm_squared() < 1e-20
        };
        if !self.nodes.last().is_some_and(goes_on) {
            self.nodes.push(CenterSample {
                time: from,
                center: arc.position,
                arriving,
                leaving,
                resting,
                jumps: false,
            });
        }
        // Both are squares until the survey ends.
        (self.top_speed, self.top_spin) = (greater(self.top_speed, speed), greater(self.top_spin, spin));
        let rate = spin.sqrt();
        if from < duration {
            self.turning += rate * (to.min(duration) - from);
        }
        rate
    }

    #[inline]
    fn add_pose(&mut self, time: f64, rotation: Quaternion<f64>) {
        let rotation = self.poses.last().map_or(rotation, |last| signed_like(rotation, &last.rotation));
        self.poses.push(TurnSample { time, rotation });
    }
}

/// The state that a body leaves, if it is somewhere else as its next segment starts. That happens when a hold puts
/// it back on its keyframes, or its place is varied at its release.
#[inline]
fn jump(last: Segment, next: Segment, shape: &BodyLayout) -> Option<BodyState> {
    let is_given = |segment: Segment| segment.is_keyed() || segment.is_still();
    let [from, to] =
        (is_given(last) || is_given(next)).then(|| [last, next].map(|it| it.at(next.start())))?;
    let turn = 2.0 * (from.rotation.inverse() * to.rotation).imag().norm();
    let share = greater(
        (to.position - from.position).norm() / shape.tolerance.distance,
        turn / shape.tolerance.angle,
    );
    (share > LEEWAY).then_some(from)
}

pub(super) fn center_of(state: &BodyState, shape: &BodyLayout) -> Vector3<f64> {
    state.position + state.rotation * shape.center()
}

/// A span cut evenly into more than `count` parts.
fn parts([from, to]: TimeSpan, count: f64) -> impl Iterator<Item = TimeSpan> {
    let count = count.min((to - from) / CLOSEST) as u32 + 1;
    let time = move |part: u32| {
        if part == count { to } else { from + (to - from) * f64::from(part) / f64::from(count) }
    };
    (0..count).map(move |part| [time(part), time(part + 1)])
}
