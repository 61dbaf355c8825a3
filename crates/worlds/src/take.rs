//! A take's motion at full precision, in a form that owes nothing to the engine.
//!
//! Each body has its exact state at every frame, on both sides of every change of course, and often enough
//! besides that cubic curves through those states stay within about a hundred-millionth of a radian.

use std::ops::ControlFlow;

use manyworlds_physics::{BodyState, Impact, Touch};
use manyworlds_shot::Shot;
use nalgebra::{Quaternion, UnitQuaternion, Vector3};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::course::{Course, Visitor};
use crate::geometry::{Span, overlap, signed_like};
use crate::layout::Layout;
use crate::run::Run;
use crate::store::{MOST_BYTES, decode, encode};

/// The most that a body turns from one key to the next, in radians.
const WIDEST_TURN: f64 = 0.05;

/// A time, then a state's position, quaternion, velocity and spin.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Key(f64, [f64; 3], [f64; 4], [f64; 3], [f64; 3]);

impl Key {
    fn new(time: f64, state: &BodyState) -> Self {
        Self(
            time,
            state.position.into(),
            state.rotation.coords.into(),
            state.velocity.into(),
            state.spin.into(),
        )
    }

    fn state(&self) -> BodyState {
        let rotation = UnitQuaternion::new_unchecked(Quaternion::from(self.2));
        BodyState { position: self.1.into(), rotation, velocity: self.3.into(), spin: self.4.into() }
    }

    /// Whether the two states differ by no more than rounding.
    fn is_like(&self, other: &Self) -> bool {
        let (a, b) = (self.state(), other.state());
        let changes = [a.position - b.position, a.velocity - b.velocity, a.spin - b.spin];
        changes.iter().all(|change| change.norm() < 1e-10)
    }
}

/// Time, bodies, key, point, normal, speed and impulse.
type StoredImpact = (f64, [usize; 2], u64, [f64; 3], [f64; 3], f64, f64);
/// Each body's keys, the impacts, and each touch's bodies, start and end.
type Stored = (Vec<Vec<Key>>, Vec<StoredImpact>, Vec<([usize; 2], f64, f64)>);

#[derive(Debug)]
pub(crate) struct Take {
    /// For each body, at least one, in order of time. Two at one time are the states before and after it.
    keys: Vec<Vec<Key>>,
    /// Each body's centre of mass, in its own frame.
    centers: Vec<Vector3<f64>>,
    pub impacts: Vec<Impact>,
    pub touches: Vec<Touch>,
}

/// Appends the motion of a run that has reached `end`.
pub(crate) fn write(run: &Run, shot: &Shot, end: f64, out: &mut Vec<u8>) -> Result<(), Error> {
    let mut room = MOST_BYTES / size_of::<Key>();
    let keys: Option<_> = (0..shot.bodies.len()).map(|body| keys(run, shot, body, end, &mut room)).collect();
    let keys = keys.ok_or(Error::TooLarge { what: "the motion of a take" })?;
    let impact =
        |it: &Impact| (it.time, it.bodies, it.key, it.point.into(), it.normal.into(), it.speed, it.impulse);
    let touches = run.touches.iter().map(|touch| (touch.bodies, touch.start, touch.end));
    let stored: Stored = (keys, run.impacts.iter().map(impact).collect(), touches.collect());
    out.append(&mut encode(&stored, "the motion of a take")?);
    Ok(())
}

/// `None` if there would be more than `room`, which is lessened by as many as there are.
fn keys(run: &Run, shot: &Shot, body: usize, end: f64, room: &mut usize) -> Option<Vec<Key>> {
    let (mut keys, mut times) = (Vec::<Key>::new(), Vec::new());
    for (segment, [from, to]) in run.segments(body, [0.0, end]).filter(|(_, span)| span[0] < span[1]) {
        let first = Key::new(from, &segment.at(from));
        keys.pop_if(|last| last.is_like(&first));
        let parts = (first.state().spin.norm() * (to - from) / WIDEST_TURN) as usize;
        let frames =
            if segment.is_still() { 0..0 } else { shot.fps.frame_at(from)..shot.fps.frame_at(to) + 1 };
        *room = room.checked_sub(parts)?.checked_sub(frames.len() + 2)?;
        times.clear();
        times.extend(frames.map(|frame| shot.fps.time_of(frame)));
        times.extend((1..=parts).map(|part| from + (to - from) * part as f64 / (parts + 1) as f64));
        times.push(shot.duration);
        times.retain(|&time| from < time && time < to);
        times.sort_by(f64::total_cmp);
        keys.push(first);
        keys.extend(times.iter().chain([&to]).map(|&time| Key::new(time, &segment.at(time))));
    }
    Some(keys)
}

impl Take {
    /// `None` if the bytes are not a take of this layout.
    pub fn read(bytes: &[u8], layout: &Layout) -> Option<Self> {
        let (keys, impacts, touches): Stored = decode(bytes)?;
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
            centers: layout.bodies.iter().map(|body| body.center()).collect(),
            impacts: impacts.into_iter().map(impact).collect(),
            touches: touches.into_iter().map(|(bodies, start, end)| Touch { bodies, start, end }).collect(),
        };
        let pairs = take.impacts.iter().map(|it| it.bodies).chain(take.touches.iter().map(|it| it.bodies));
        let is_sound = take.keys.len() == take.centers.len()
            && pairs.flatten().all(|body| body < take.keys.len())
            && take.keys.iter().all(|keys| !keys.is_empty() && keys.is_sorted_by(|a, b| a.0 <= b.0));
        is_sound.then_some(take)
    }

    /// Cubic Hermite curves for the centre of mass and the quaternion, which are exact for a parabola.
    fn between(&self, body: usize, [first, last]: [&Key; 2], time: f64) -> BodyState {
        let (a, b, length) = (first.state(), last.state(), last.0 - first.0);
        if time <= first.0 || a == b && a.velocity == Vector3::zeros() {
            return a;
        }
        if time >= last.0 {
            return b;
        }
        let (share, center) = ((time - first.0) / length, self.centers[body]);
        let blend = share * share * (3.0 - 2.0 * share);
        let slopes =
            [length * share * (1.0 - share) * (1.0 - share), -length * share * share * (1.0 - share)];
        let (from, to) = (*a.rotation, signed_like(*b.rotation, &a.rotation));
        let rate = |spin: Vector3<f64>, rotation| Quaternion::from_imag(spin * 0.5) * rotation;
        let rotation =
            from + (to - from) * blend + rate(a.spin, from) * slopes[0] + rate(b.spin, to) * slopes[1];
        let rotation = UnitQuaternion::new_normalize(rotation);
        let (from, to) = (a.position + a.rotation * center, b.position + b.rotation * center);
        let position =
            from + (to - from) * blend + a.velocity * slopes[0] + b.velocity * slopes[1] - rotation * center;
        BodyState {
            position,
            rotation,
            velocity: a.velocity.lerp(&b.velocity, share),
            spin: a.spin.lerp(&b.spin, share),
        }
    }
}

impl Course for Take {
    fn state(&self, body: usize, time: f64) -> BodyState {
        let keys = &self.keys[body];
        let first = keys.partition_point(|key| key.0 <= time).saturating_sub(1);
        self.between(body, [&keys[first], keys.get(first + 1).unwrap_or(&keys[first])], time)
    }

    fn touches<'a>(&'a self, _: &'a mut Vec<Touch>) -> &'a [Touch] {
        &self.touches
    }

    fn scan(&self, body: usize, window: Span, visitor: &mut impl Visitor) -> ControlFlow<()> {
        let keys = &self.keys[body];
        let first = keys.partition_point(|key| key.0 < window[0]).saturating_sub(1);
        for pair in keys[first..].windows(2).filter(|pair| pair[0].0 < pair[1].0) {
            let Some(span) = overlap([pair[0].0, pair[1].0], window) else { break };
            visitor.visit(span, None, &|time| self.between(body, [&pair[0], &pair[1]], time))?;
        }
        ControlFlow::Continue(())
    }
}
