//! Reads a compressed path in place.

use std::ops::ControlFlow;

use bytemuck::{Pod, try_cast_slice};
use manyworlds_physics::BodyState;
use manyworlds_shot::{RESTING_SPEED, RESTING_SPIN};
use nalgebra::{Quaternion, UnitQuaternion, Vector3};

use super::format::{Arc, Clock, GROUP, Group, Head, Knot, two_to_the, widen};
use crate::course::Visitor;
use crate::geometry::{
    Bounds, Parabola, Span, greater, lesser, overlap, rotation_vector, signed_like, slerp,
};
use crate::judge::Sieve;
use crate::layout::{BodyLayout, Layout};

/// A view of a path's bytes. Whatever they hold, nothing here panics.
#[derive(Clone, Copy)]
pub(crate) struct Path<'a> {
    head: &'a Head,
    groups: &'a [Group],
    arcs: &'a [Arc],
    /// At least one.
    knots: &'a [Knot],
    layout: &'a Layout,
    shape: &'a BodyLayout,
}

/// An arc, unpacked.
#[derive(Clone, Copy)]
struct Flight {
    span: Span,
    /// At the start.
    center: Vector3<f64>,
    velocities: [Vector3<f64>; 2],
    resting: bool,
}

impl Flight {
    fn still(center: Vector3<f64>, span: Span) -> Self {
        Self { span, center, velocities: [Vector3::zeros(); 2], resting: true }
    }

    /// Whether the sieve lets it through, given where it ends.
    #[inline(always)]
    fn might_do(&self, end: &Vector3<f64>, slack: f64, sieve: &Sieve) -> bool {
        let hull = || {
            // A parabola stays within the triangle of its ends and the point where their tangents cross.
            let corner = self.center + self.velocities[0] * (0.5 * (self.span[1] - self.span[0]));
            Bounds::of(self.center).join(Bounds::of(corner)).join(Bounds::of(*end))
        };
        let velocities = if self.resting { &[Vector3::zeros(); 2] } else { &self.velocities };
        (!sieve.needs_position() || sieve.admits(&hull(), slack)) && sieve.admits_velocities(velocities)
    }

    #[inline]
    fn parabola(&self) -> Parabola {
        let ([from, to], [velocity, last]) = (self.span, self.velocities);
        let acceleration = (last - velocity) * (1.0 / greater(to - from, f64::MIN_POSITIVE));
        Parabola { time: from, position: self.center, velocity, acceleration }
    }
}

/// The even turn from one knot to the next.
#[derive(Clone, Copy)]
struct Turn {
    span: Span,
    rotations: [Quaternion<f64>; 2],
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
    fn spin(&self) -> Vector3<f64> {
        rotation_vector(&(self.rotations[1] * self.rotations[0].conjugate())) * self.rate()
    }

    #[inline]
    fn at(&self, time: f64) -> UnitQuaternion<f64> {
        slerp(&self.rotations[0], &self.rotations[1], (time - self.span[0]) * self.rate())
    }
}

/// Goes forward through the turns.
struct Turns<'a> {
    /// The knot that starts the present turn, and all after it.
    knots: &'a [Knot],
    /// The time of that knot, in ticks.
    ticks: u32,
    tick: f64,
    /// Whether a turn that never ends follows the last knot.
    ends_still: bool,
}

impl Turns<'_> {
    /// Moves on to the turn that holds a time, without unpacking those before.
    #[inline]
    fn seek(&mut self, time: f64) {
        let keep = if self.ends_still { 1 } else { 2 };
        while self.knots.len() > keep {
            let next = self.ticks.saturating_add(u32::from(self.knots[1].ticks));
            if f64::from(next) * self.tick > time {
                break;
            }
            (self.knots, self.ticks) = (&self.knots[1..], next);
        }
    }

    /// The present turn, and all after it.
    #[inline]
    fn onward(&self) -> impl Iterator<Item = Turn> {
        let (mut rotation, mut ticks) = (self.knots[0].rotation.unpack(), f64::from(self.ticks));
        let count = (self.knots.len() - usize::from(!self.ends_still)).max(1);
        (1..count + 1).map(move |index| {
            let (from, start) = (rotation, ticks * self.tick);
            let Some(knot) = self.knots.get(index) else { return Turn::still(from, start) };
            (rotation, ticks) = (knot.rotation.unpack(), ticks + f64::from(knot.ticks));
            Turn { span: [start, ticks * self.tick], rotations: [from, signed_like(rotation, &from)] }
        })
    }
}

#[inline]
fn take<'a, T: Pod>(bytes: &mut &'a [u8], count: usize) -> Option<&'a [T]> {
    try_cast_slice(bytes.split_off(..count.checked_mul(size_of::<T>())?)?).ok()
}

impl<'a> Path<'a> {
    /// `None` if the bytes are not a path.
    #[inline]
    pub fn new(mut bytes: &'a [u8], layout: &'a Layout, shape: &'a BodyLayout) -> Option<Self> {
        let head: &Head = take(&mut bytes, 1)?.first()?;
        let groups = take(&mut bytes, (head.arcs as usize).div_ceil(GROUP))?;
        let arcs = take(&mut bytes, head.arcs as usize)?;
        let knots = try_cast_slice(bytes).ok().filter(|knots: &&[Knot]| !knots.is_empty())?;
        Some(Self { head, groups, arcs, knots, layout, shape })
    }

    /// All that the body turns through, in radians.
    pub fn turning(&self) -> f64 {
        f64::from(self.head.turning)
    }

    pub fn impacts(&self) -> u16 {
        self.head.impacts
    }

    /// From when the body rests for good; infinite if it does not within the shot.
    pub fn rest(&self) -> f64 {
        f64::from(self.head.rest)
    }

    /// The greatest height of the centre of mass within the shot.
    pub fn height(&self) -> f64 {
        let flights = (0..self.groups.len()).flat_map(|group| self.flights(group));
        let tops = flights.filter_map(|(flight, _)| {
            Some(flight.parabola().bounds(overlap(flight.span, [0.0, self.layout.duration])?).max.y)
        });
        tops.fold(widen(self.head.last_center).y, f64::max)
    }

    /// The seconds within which an arc's start and end are known.
    #[inline]
    pub fn tick(&self) -> f64 {
        Clock::tick(self.layout.end, self.head.arc_clock)
    }

    #[inline]
    fn ends_still(&self) -> bool {
        { self.head.still }.is_finite()
    }

    /// A group's arcs, each with the position at its end.
    #[inline]
    fn flights(&self, group: usize) -> impl Iterator<Item = (Flight, Vector3<f64>)> {
        let (tick, step) = (self.tick(), two_to_the(i32::from(self.head.velocity_step)));
        let (mut center, mut ticks) = (widen(self.groups[group].center), f64::from(self.groups[group].tick));
        self.arcs[group * GROUP..].iter().take(GROUP).map(move |arc| {
            let (velocities, length) = (arc.velocities(step), f64::from(arc.length()));
            let span = [ticks * tick, (ticks + length) * tick];
            let flight = Flight { span, center, velocities, resting: arc.ticks & Arc::RESTING != 0 };
            (center, ticks) =
                (center + (velocities[0] + velocities[1]) * (0.5 * length * tick), ticks + length);
            (flight, center)
        })
    }

    /// The stillness after the last arc, which lasts for ever.
    fn tail(&self) -> Flight {
        let start = lesser(f64::from(self.head.still), self.layout.duration);
        Flight::still(widen(self.head.last_center), [start, f64::INFINITY])
    }

    #[inline]
    fn turns(&self) -> Turns<'a> {
        let tick = Clock::tick(self.layout.end, self.head.knot_clock);
        Turns { knots: self.knots, ticks: 0, tick, ends_still: self.ends_still() }
    }

    /// The index of the group that holds a time.
    #[inline]
    fn group_at(&self, time: f64) -> usize {
        let tick = self.tick();
        self.groups.iter().skip(1).take_while(|group| f64::from(group.tick) * tick <= time).count()
    }

    /// The pose at the shot's end, which is kept more closely than the rest.
    #[inline]
    fn last_pose(&self) -> BodyState {
        let rotation = UnitQuaternion::new_unchecked(self.head.last_rotation.unpack());
        let position = widen(self.head.last_center) - rotation * self.shape.center();
        BodyState { position, rotation, velocity: Vector3::zeros(), spin: Vector3::zeros() }
    }

    #[inline]
    pub fn state(&self, time: f64) -> BodyState {
        if time >= self.tail().span[0] && self.ends_still() || self.arcs.is_empty() {
            return self.last_pose();
        }
        self.state_in_motion(time.max(0.0).min(self.layout.end))
    }

    fn state_in_motion(&self, time: f64) -> BodyState {
        let flights = self.flights(self.group_at(time)).map(|(flight, _)| flight);
        let flight = flights.enumerate().take_while(|(index, it)| *index == 0 || it.span[0] <= time).last();
        let mut turns = self.turns();
        turns.seek(time);
        let (Some((_, flight)), Some(turn)) = (flight, turns.onward().next()) else {
            return self.last_pose();
        };
        let state = self.states(&flight, Some(&turn))(time);
        if time == self.layout.duration {
            return BodyState { velocity: state.velocity, spin: state.spin, ..self.last_pose() };
        }
        state
    }

    /// The states during an arc and a turn. With no turn, only the centre of mass is true.
    #[inline]
    fn states(&self, flight: &Flight, turn: Option<&Turn>) -> impl Fn(f64) -> BodyState {
        let (parabola, center) = (flight.parabola(), self.shape.center());
        let moving = if flight.resting { 0.0 } else { 1.0 };
        let mut spin = turn.map_or(Vector3::zeros(), |turn| turn.spin() * moving);
        // The fit may smooth a last tremor away, but the arc's flag knows that the body is not yet at rest.
        let quiet = greater(self.shape.tolerance.speed, RESTING_SPEED).powi(2);
        let is_quiet = flight.velocities.iter().all(|velocity| velocity.norm_squared() <= quiet);
        if !flight.resting && is_quiet && spin.norm_squared() <= RESTING_SPIN * RESTING_SPIN {
            spin = spin.try_normalize(0.0).unwrap_or(Vector3::y()) * (1.1 * RESTING_SPIN);
        }
        move |time| {
            let (mut position, velocity) = (parabola.position_at(time), parabola.velocity_at(time) * moving);
            let rotation = turn.map_or(UnitQuaternion::identity(), |turn| {
                let rotation = turn.at(time);
                position -= rotation * center;
                rotation
            });
            BodyState { position, rotation, velocity, spin }
        }
    }

    /// As [`Course::scan`](crate::course::Course::scan): down from groups to arcs to turns, as far as is needed.
    #[inline]
    pub fn scan(&self, window: Span, visitor: &mut impl Visitor) -> ControlFlow<()> {
        let (sieve, mut turns) = (*visitor.sieve(), self.turns());
        if !sieve.needs_position() && !sieve.needs_velocity() {
            let anywhere = Flight { resting: false, ..Flight::still(Vector3::zeros(), window) };
            return self.scan_turns(&anywhere, window, &mut turns, visitor);
        }
        // Under a nanometre, the origin is the centre of mass but for rounding.
        let lever = Some(self.shape.center().norm()).filter(|&lever| lever > 1e-9 && sieve.needs_position());
        let (slack, tail) = (lever.unwrap_or(0.0), self.tail());
        let mut turns = (sieve.needs_rotation() || lever.is_some()).then_some(&mut turns);
        let moving = [window[0], if self.ends_still() { lesser(window[1], tail.span[0]) } else { window[1] }];
        let first =
            if moving[0] <= moving[1] { self.group_at(moving[0].next_down()) } else { self.groups.len() };
        'groups: for group in first..self.groups.len() {
            if !visitor.sieve().admits(&self.groups[group].bounds(), slack) {
                continue;
            }
            for (flight, end) in self.flights(group) {
                if flight.span[0] > moving[1] {
                    break 'groups;
                }
                if flight.span[1] >= moving[0] && flight.might_do(&end, slack, visitor.sieve()) {
                    self.scan_flight(&flight, moving, slack, turns.as_deref_mut(), visitor)?;
                }
            }
        }
        match overlap(tail.span, window) {
            Some(span) if self.ends_still() && visitor.sieve().admits(&Bounds::of(tail.center), slack) => {
                let state = self.last_pose();
                visitor.visit(span, Some(span[0]), &|_| state)
            }
            _ => ControlFlow::Continue(()),
        }
    }

    /// Few arcs get this far, so it is kept out of the loop over them.
    #[inline(never)]
    fn scan_flight(
        &self,
        flight: &Flight,
        window: Span,
        slack: f64,
        turns: Option<&mut Turns>,
        visitor: &mut impl Visitor,
    ) -> ControlFlow<()> {
        let span = overlap(flight.span, window);
        match (span.and_then(|span| visitor.sieve().trim(&flight.parabola(), span, slack)), turns) {
            (None, _) => ControlFlow::Continue(()),
            (Some(span), None) => visitor.visit(span, None, &self.states(flight, None)),
            (Some(span), Some(turns)) => self.scan_turns(flight, span, turns, visitor),
        }
    }

    fn scan_turns(
        &self,
        flight: &Flight,
        window: Span,
        turns: &mut Turns,
        visitor: &mut impl Visitor,
    ) -> ControlFlow<()> {
        turns.seek(window[0]);
        for turn in turns.onward() {
            if turn.span[0] > window[1] {
                break;
            }
            let Some(share) = visitor.sieve().admits_turn(&turn.rotations[0], &turn.rotations[1]) else {
                continue;
            };
            let Some(span) = overlap(turn.span, window) else { continue };
            if !visitor.sieve().needs_position() || self.is_origin_admitted(flight, &turn, span, visitor) {
                let hint = share
                    .map(|share| turn.span[0] + share * lesser(turn.span[1] - turn.span[0], self.layout.end));
                let hint = hint.map(|time| lesser(greater(time, span[0]), span[1]));
                visitor.visit(span, hint, &self.states(flight, Some(&turn)))?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Once the turn is known, the origin is known far better than to within its lever.
    fn is_origin_admitted(&self, flight: &Flight, turn: &Turn, span: Span, visitor: &impl Visitor) -> bool {
        let [first, last] =
            turn.rotations.map(|rotation| UnitQuaternion::new_unchecked(rotation) * self.shape.center());
        let (Bounds { min, max }, middle) = (flight.parabola().bounds(span), (first + last) * 0.5);
        // An arc of under half a circle stays within the sphere on its chord.
        visitor
            .sieve()
            .admits(&Bounds { min: min - middle, max: max - middle }, 0.5 * (last - first).norm() + 1e-9)
    }
}
