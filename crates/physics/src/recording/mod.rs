//! What a simulation leaves behind.

mod playback;
mod segment;
mod segments;

use nalgebra::{Isometry3, UnitQuaternion, Vector3};

pub use playback::Playback;
pub use segment::Segment;
pub use segments::Segments;

use crate::Relabelling;
use crate::math::{Pose, Quat, Real, Twist, Vec3};
use crate::motion::{Seat, Trajectory};

/// A body at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyState {
    /// The position of the origin of the body's own frame.
    pub position: Vector3<f64>,
    pub rotation: UnitQuaternion<f64>,
    /// The velocity of the centre of mass.
    pub velocity: Vector3<f64>,
    /// The angular velocity, about the world's axes.
    pub spin: Vector3<f64>,
}

impl BodyState {
    pub fn pose(&self) -> Isometry3<f64> {
        Isometry3::from_parts(self.position.into(), self.rotation)
    }
}

/// [`BodyState`] in the engine's scalar.
pub(crate) struct RigidState<T> {
    pub position: Vec3<T>,
    pub rotation: Quat<T>,
    pub twist: Twist<T>,
}

impl<T: Real> RigidState<T> {
    #[inline]
    pub fn new(motion: &Trajectory<T>, center_of_mass: Vec3, time: T) -> Self {
        let (center, rotation) = motion.place(time);
        let pose = Pose::about(motion.center, center, &rotation);
        let mut twist = motion.twist(time, &pose.rotation);
        if center_of_mass != motion.center {
            twist.linear = twist.at(pose.point(center_of_mass) - center);
        }
        Self { position: pose.origin, rotation, twist }
    }

    #[inline]
    pub fn value(&self) -> BodyState {
        let twist = self.twist.value();
        let (position, rotation) = (self.position.value().into(), self.rotation.map(T::value).into());
        BodyState { position, rotation, velocity: twist.linear.into(), spin: twist.angular.into() }
    }
}

/// The kind of step that made a segment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum StepKind {
    /// Fixed, keyed or asleep.
    Kinematic,
    /// Under steady gravity and damping alone.
    Ballistic,
    /// One smooth step under contacts, joints or forces.
    #[default]
    Smooth,
    /// One step of a heap: a straight glide.
    Heap,
}

/// Two bodies striking each other fast enough to bounce.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impact {
    pub time: f64,
    pub bodies: [usize; 2],
    /// The owner of its parameters: two of `ImpactTilt`, and one of `ImpactBounce`.
    pub key: u64,
    pub point: Vector3<f64>,
    /// From the second body to the first.
    pub normal: Vector3<f64>,
    /// The speed of approach, along the normal.
    pub speed: f64,
    /// The impulse along the normal, in N·s.
    pub impulse: f64,
}

/// A span of time in which two bodies touch. That of a bounce starts and ends at once. Each part of a fixed
/// body has spans of its own, which may overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Touch {
    pub bodies: [usize; 2],
    pub start: f64,
    /// Infinite while they still touch.
    pub end: f64,
}

/// A body comes away from what held it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Break {
    pub time: f64,
    pub body: usize,
    pub cause: BreakCause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BreakCause {
    /// The impact that has this key. The bodies that leave at one time with the same `chunk` go on together. What is
    /// anchored does not leave, and otherwise the heaviest part does not.
    Blow { impact: u64, chunk: usize },
    /// The force on a joint of which it is the body.
    Overload { joint: usize },
}

/// All that has happened in a world so far, at full precision. A clone shares the segments.
#[derive(Debug, Default)]
pub struct Recording {
    pub(crate) segments: Vec<Segments>,
    pub(crate) impacts: Vec<Impact>,
    pub(crate) touches: Vec<Touch>,
    pub(crate) births: Vec<f64>,
    pub(crate) breaks: Vec<Break>,
    waits: Vec<Touch>,
    /// The blueprint's `glue`, each ending when it broke.
    ties: Vec<Touch>,
}

clone_in_place! { Recording: segments, impacts, touches, births, breaks, waits, ties }

impl Recording {
    /// A body's segments in order of time, from 0. A fixed body has one. A body that was left out from the start has none.
    #[inline]
    pub fn segments(&self, body: usize) -> &Segments {
        &self.segments[body]
    }

    /// When a body comes to lie still for good, or `end` if that is sooner or it never does.
    pub fn still_from(&self, body: usize, end: f64) -> f64 {
        self.segments(body).last().filter(|it| it.is_still()).map_or(end, |it| it.start().min(end))
    }

    /// A body's state at any time that the simulation has reached. At the moment of an impact, it is the state just before.
    ///
    /// # Panics
    /// If the body was left out from the start.
    #[inline]
    pub fn state(&self, body: usize, time: f64) -> BodyState {
        self.segments(body).leading_to(time).expect("the body is in this run").at(time)
    }

    /// It has already been applied to the body's states.
    pub fn relabelling(&self, body: usize) -> Relabelling {
        self.segments[body].relabelling
    }

    /// In order of time.
    pub fn impacts(&self) -> &[Impact] {
        &self.impacts
    }

    /// In order of their starts.
    pub fn touches(&self) -> &[Touch] {
        &self.touches
    }

    /// In order of time.
    pub fn breaks(&self) -> &[Break] {
        &self.breaks
    }

    /// When a body appears: when it is due, unless it finds its place taken. That is infinite for as long as it waits.
    #[inline]
    pub fn birth(&self, body: usize) -> f64 {
        self.births[body]
    }

    /// The spans in which the first body tried to be born and the second was in its place, in order of their starts.
    pub fn waits(&self) -> &[Touch] {
        &self.waits
    }

    /// The bonds that have broken, each as a touch that lasted until then.
    pub fn broken_bonds(&self) -> impl Iterator<Item = &Touch> {
        self.ties.iter().filter(|tie| tie.end.is_finite())
    }

    /// The touches, the waits and the glue. Apart from joints and springs, they are all the ways in which one body affects another.
    pub fn influences(&self) -> impl DoubleEndedIterator<Item = &Touch> {
        self.ties.iter().chain(&self.touches).chain(&self.waits)
    }

    /// Empties it, for bodies that have these seats, are due at these times and are glued so. One that has a
    /// playback starts with all of that.
    pub(crate) fn clear<'a>(
        &mut self,
        bodies: impl ExactSizeIterator<Item = (Seat, f64, Option<&'a Playback>)>,
        glue: impl Iterator<Item = [usize; 2]>,
    ) {
        self.segments.resize_with(bodies.len(), Segments::default);
        self.births.clear();
        for (segments, (seat, due, playback)) in self.segments.iter_mut().zip(bodies) {
            match playback {
                Some(playback) => segments.clone_from(playback.segments()),
                None => segments.reset(seat),
            }
            self.births.push(due);
        }
        self.waits.clear();
        self.impacts.clear();
        self.touches.clear();
        self.breaks.clear();
        self.ties.clear();
        self.ties.extend(glue.map(|bodies| Touch { bodies, start: 0.0, end: f64::INFINITY }));
    }

    /// A segment that has had no time to run gives way to the new one. A carrier gives the seat of its cluster.
    #[inline]
    pub(crate) fn begin(
        &mut self,
        body: usize,
        motion: &Trajectory,
        step_kind: StepKind,
        cluster: Option<Seat>,
    ) {
        self.segments[body].begin(motion, step_kind, cluster);
    }

    /// Brings the bodies of a cluster up to date. They have never been apart, so they share all of their carrier's motion.
    pub(crate) fn carry(&mut self, carrier: usize, bodies: &[usize]) {
        for &body in bodies {
            if let Ok([own, shared]) = self.segments.get_disjoint_mut([body, carrier]) {
                own.share(shared);
                self.births[body] = self.births[carrier];
            }
        }
    }

    /// Ends one of the blueprint's `glue`. The recording of a dual run has none.
    pub(crate) fn end_tie(&mut self, tie: usize, time: f64) {
        self.ties.get_mut(tie).into_iter().for_each(|tie| tie.end = time);
    }

    /// Notes a failed try to be born, and returns the index of its wait. `latest` is that of the try before.
    pub(crate) fn note_wait(&mut self, latest: Option<usize>, bodies: [usize; 2], time: f64) -> usize {
        let index = latest.filter(|&index| self.waits[index].bodies == bodies).unwrap_or_else(|| {
            self.waits.push(Touch { bodies, start: time, end: time });
            self.waits.len() - 1
        });
        self.waits[index].end = time;
        index
    }

    /// Has a pair's latest span, if that has not ended before a time, go on until `end`. It says whether there is one.
    #[inline]
    pub(crate) fn prolong_touch(&mut self, latest: Option<usize>, time: f64, end: f64) -> bool {
        let span = latest.and_then(|index| self.touches.get_mut(index)).filter(|span| span.end >= time);
        span.map(|span| span.end = end).is_some()
    }

    /// Returns the index of the new span.
    #[inline]
    pub(crate) fn begin_touch(&mut self, bodies: [usize; 2], time: f64) -> usize {
        self.touches.push(Touch { bodies, start: time, end: f64::INFINITY });
        self.touches.len() - 1
    }
}
