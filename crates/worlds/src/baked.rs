//! A take's motion at full precision, in a form that owes nothing to the engine.
//!
//! Each body has its exact state at every frame, on both sides of every change of course, and often enough
//! besides that quadratic curves through those states stay within a millionth of a radian.

use std::borrow::Cow;
use std::ops::ControlFlow;

use manyworlds_physics::{BodyState, Break, Impact, Scene, Segment, Touch};
use manyworlds_shot::Shot;
use nalgebra::{Quaternion, UnitQuaternion, Vector3, Vector4};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::encoding::{MOST_BYTES, decode, encode};
use crate::geometry::{TimeSpan, overlap, signed_like};
use crate::layout::{RecordLayout, horizon};
use crate::motion_source::{MotionSource, SpanVisitor, rest_after};
use crate::record::Record;
use crate::recorded::RecordedMotion;

/// The most that a body turns from one key to the next, in radians.
const WIDEST_TURN: f64 = 0.05;

/// A body's exact state at one time.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct BakedKey {
    time: f64,
    position: [f64; 3],
    rotation: [f64; 4],
    velocity: [f64; 3],
    spin: [f64; 3],
    /// How far the centre of mass and the quaternion are off the straight line from the key before, midway.
    /// Velocities would not tell, since the engine parts overlapping bodies without giving them speed.
    bulge: ([f32; 3], [f32; 4]),
}

impl BakedKey {
    fn new(time: f64, state: &BodyState) -> Self {
        let (position, rotation) = (state.position.into(), state.rotation.coords.into());
        let (velocity, spin) = (state.velocity.into(), state.spin.into());
        Self { time, position, rotation, velocity, spin, bulge: Default::default() }
    }

    /// The key that follows this one within a segment.
    fn next(&self, segment: Segment, time: f64, center: &Vector3<f64>) -> Self {
        let (middle, last) = (segment.at(0.5 * (self.time + time)), segment.at(time));
        let first = self.state();
        let [a, m, b] = [first, middle, last].map(|state| curves(&state, center, &first));
        let bulge = ((m.0 - (a.0 + b.0) * 0.5).cast().into(), (m.1 - (a.1 + b.1) * 0.5).cast().into());
        Self { bulge, ..Self::new(time, &last) }
    }

    fn state(&self) -> BodyState {
        BodyState {
            position: self.position.into(),
            rotation: UnitQuaternion::new_unchecked(Quaternion::from(self.rotation)),
            velocity: self.velocity.into(),
            spin: self.spin.into(),
        }
    }

    /// Whether the two states differ by no more than rounding.
    fn is_like(&self, other: &Self) -> bool {
        let (a, b) = (self.state(), other.state());
        let turn = (a.rotation.inverse() * b.rotation).imag();
        let changes = [turn, a.position - b.position, a.velocity - b.velocity, a.spin - b.spin];
        changes.iter().all(|change| change.norm() < 1e-10)
    }
}

/// What is interpolated: the centre of mass, and the quaternion with the sign of that of a state nearby.
fn curves(state: &BodyState, center: &Vector3<f64>, near: &BodyState) -> (Vector3<f64>, Vector4<f64>) {
    (state.position + state.rotation * center, signed_like(*state.rotation, &near.rotation).coords)
}

/// Time, bodies, key, point, normal, speed and impulse.
type StoredImpact = (f64, [usize; 2], u64, [f64; 3], [f64; 3], f64, f64);
/// Each body's keys, the impacts, and each touch's bodies, start and end.
type StoredMotion = (Vec<Vec<BakedKey>>, Vec<StoredImpact>, Vec<([usize; 2], f64, f64)>);

#[derive(Debug)]
pub(crate) struct BakedMotion {
    /// For each body, at least one, in order of time. Two at one time are the states before and after it.
    keys: Vec<Vec<BakedKey>>,
    /// Each body's centre of mass, in its own frame.
    centers: Vec<Vector3<f64>>,
    pub impacts: Vec<Impact>,
    pub touches: Vec<Touch>,
    pub breaks: Vec<Break>,
    /// Of each body that had to wait.
    late_births: Vec<Option<f64>>,
}

/// Appends the motion of a run that has reached the shot's horizon.
pub(crate) fn write(
    run: &RecordedMotion,
    shot: &Shot,
    layout: &RecordLayout,
    out: &mut Vec<u8>,
) -> Result<(), Error> {
    const WHAT: &str = "the motion of a take";
    // The bytes are those of a `StoredMotion`, written a body at a time so that all keys are never held twice.
    let (start, mut room) = (out.len(), MOST_BYTES / size_of::<BakedKey>());
    out.append(&mut encode(&layout.bodies.len(), WHAT)?);
    for (body, shape) in layout.bodies.iter().enumerate() {
        let keys = keys(run, shot, body, &shape.center(), &mut room).ok_or(Error::TooLarge { what: WHAT })?;
        out.append(&mut encode(&keys, WHAT)?);
    }
    let impact =
        |it: &Impact| (it.time, it.bodies, it.key, it.point.into(), it.normal.into(), it.speed, it.impulse);
    let touches = run.touches.iter().map(|touch| (touch.bodies, touch.start, touch.end));
    let events = (Vec::<StoredImpact>::from_iter(run.impacts.iter().map(impact)), Vec::from_iter(touches));
    out.append(&mut encode(&events, WHAT)?);
    if out.len() - start > MOST_BYTES { Err(Error::TooLarge { what: WHAT }) } else { Ok(()) }
}

/// `None` if there would be more than `room`, which is lessened by as many as there are.
fn keys(
    run: &RecordedMotion,
    shot: &Shot,
    body: usize,
    center: &Vector3<f64>,
    room: &mut usize,
) -> Option<Vec<BakedKey>> {
    let (mut keys, mut times, clock) = (Vec::<BakedKey>::new(), Vec::new(), shot.clock());
    for (segment, [from, to]) in
        run.segments(body, [0.0, horizon(shot)]).filter(|(_, span)| span[0] < span[1])
    {
        let mut key = BakedKey::new(from, &segment.at(from));
        if segment.is_still() || !keys.last().is_some_and(|last| last.is_like(&key)) {
            keys.push(key);
        }
        let parts = (key.state().spin.norm() * (to - from) / WIDEST_TURN) as usize;
        let frames = if segment.is_still() { 0..0 } else { clock.frame_at(from)..clock.frame_at(to) + 1 };
        *room = room.checked_sub(parts)?.checked_sub(frames.len() + 2)?;
        times.clear();
        times.extend(frames.map(|frame| clock.time_of(frame)));
        times.extend((1..=parts).map(|part| from + (to - from) * part as f64 / (parts + 1) as f64));
        times.push(shot.duration);
        times.retain(|&time| from < time && time < to);
        times.sort_by(f64::total_cmp);
        times.dedup();
        for &time in times.iter().chain([&to]) {
            key = key.next(segment, time, center);
            keys.push(key);
        }
    }
    Some(keys)
}

impl BakedMotion {
    /// `None` if the record is not a take of its layout.
    pub fn read(record: Record) -> Option<Self> {
        let (bytes, layout) = (record.baked().filter(|bytes| !bytes.is_empty())?, record.layout);
        let (keys, impacts, touches): StoredMotion = decode(bytes)?;
        let impact = |(time, bodies, key, point, normal, speed, impulse): StoredImpact| Impact {
            time,
            bodies,
            key,
            point: point.into(),
            normal: normal.into(),
            speed,
            impulse,
        };
        let take = Self {
            keys,
            breaks: record.breaks().into_owned(),
            centers: layout.bodies.iter().map(|body| body.center()).collect(),
            late_births: (0..layout.bodies.len()).map(|body| record.late_birth(body)).collect(),
            impacts: impacts.into_iter().map(impact).collect(),
            touches: touches.into_iter().map(|(bodies, start, end)| Touch { bodies, start, end }).collect(),
        };
        let pairs = take.impacts.iter().map(|it| it.bodies).chain(take.touches.iter().map(|it| it.bodies));
        let is_sound = take.keys.len() == take.centers.len()
            && pairs.flatten().all(|body| body < take.keys.len())
            && take.keys.iter().all(|keys| !keys.is_empty() && keys.is_sorted_by(|a, b| a.time <= b.time));
        is_sound.then_some(take)
    }

    /// Quadratic curves for the centre of mass and the quaternion, which are exact for a parabola.
    fn between(&self, body: usize, [first, last]: [&BakedKey; 2], time: f64) -> BodyState {
        let (a, b) = (first.state(), last.state());
        if time >= last.time {
            return b;
        }
        if time <= first.time || a == b && last.bulge == Default::default() {
            return a;
        }
        let (share, center) = ((time - first.time) / (last.time - first.time), &self.centers[body]);
        let (from, to, swell) = (curves(&a, center, &a), curves(&b, center, &a), 4.0 * share * (1.0 - share));
        let rotation = from.1.lerp(&to.1, share) + Vector4::from(last.bulge.1).cast() * swell;
        let rotation = UnitQuaternion::new_normalize(rotation.into());
        BodyState {
            position: from.0.lerp(&to.0, share) + Vector3::from(last.bulge.0).cast() * swell
                - rotation * center,
            rotation,
            velocity: a.velocity.lerp(&b.velocity, share),
            spin: a.spin.lerp(&b.spin, share),
        }
    }
}

impl MotionSource for BakedMotion {
    fn state(&self, body: usize, time: f64) -> BodyState {
        let keys = &self.keys[body];
        let last = keys.partition_point(|key| key.time < time).min(keys.len() - 1);
        self.between(body, [&keys[last.saturating_sub(1)], &keys[last]], time)
    }

    fn touches<'a>(&'a self, _: &'a mut Vec<Touch>) -> &'a [Touch] {
        &self.touches
    }

    fn breaks(&self) -> Cow<'_, [Break]> {
        (&self.breaks).into()
    }

    fn birth(&self, scene: &Scene, body: usize) -> f64 {
        self.late_births[body].unwrap_or(0.0).max(scene.due(body))
    }

    fn rest(&self, body: usize, end: f64) -> f64 {
        let pairs = self.keys[body].windows(2).rev();
        rest_after(pairs.filter(|pair| pair[0].time < pair[1].time.min(end)).map(|pair| {
            let span = [pair[0].time, pair[1].time.min(end)];
            (span, span.map(|time| self.between(body, [&pair[0], &pair[1]], time)))
        }))
    }

    fn scan(&self, body: usize, window: TimeSpan, visitor: &mut impl SpanVisitor) -> ControlFlow<()> {
        let keys = &self.keys[body];
        let first = keys.partition_point(|key| key.time < window[0]).saturating_sub(1);
        for pair in keys[first..].windows(2).filter(|pair| pair[0].time < pair[1].time) {
            let Some(span) = overlap([pair[0].time, pair[1].time], window) else { break };
            visitor.visit(span, None, &|time| self.between(body, [&pair[0], &pair[1]], time))?;
        }
        ControlFlow::Continue(())
    }
}
