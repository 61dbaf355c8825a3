//! Reads a compressed path in place.

use std::ops::ControlFlow;

use bytemuck::{Pod, try_cast_slice};
use manyworlds_physics::BodyState;
use manyworlds_shot::{RESTING_SPEED, RESTING_SPIN};
use nalgebra::{UnitQuaternion, Vector3};

use super::format::{ArcGroup, GROUP, PackedArc, PathHead, TickClock, TurnKnot, two_to_the, widen};
use super::pieces::{PathArc, Turn, Turns};
use crate::geometry::{Aabb, TimeSpan, greater, lesser, overlap};
use crate::layout::{BodyLayout, RecordLayout};
use crate::motion_source::SpanVisitor;
use crate::sieve::Sieve;

/// A view of a path's bytes. Whatever they hold, nothing here panics.
#[derive(Clone, Copy)]
pub(crate) struct PackedPath<'a> {
    head: &'a PathHead,
    groups: &'a [ArcGroup],
    arcs: &'a [PackedArc],
    /// At least one.
    knots: &'a [TurnKnot],
    layout: &'a RecordLayout,
    shape: &'a BodyLayout,
}

#[inline]
fn take<'a, T: Pod>(bytes: &mut &'a [u8], count: usize) -> Option<&'a [T]> {
    try_cast_slice(bytes.split_off(..count.checked_mul(size_of::<T>())?)?).ok()
}

impl<'a> PackedPath<'a> {
    /// `None` if the bytes are not a path.
    #[inline]
    pub fn new(mut bytes: &'a [u8], layout: &'a RecordLayout, shape: &'a BodyLayout) -> Option<Self> {
        let head: &PathHead = take(&mut bytes, 1)?.first()?;
        let groups = take(&mut bytes, (head.arcs as usize).div_ceil(GROUP))?;
        let arcs = take(&mut bytes, head.arcs as usize)?;
        let knots = try_cast_slice(bytes).ok().filter(|knots: &&[TurnKnot]| !knots.is_empty())?;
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
        TickClock::tick(self.layout.end, self.head.arc_clock)
    }

    #[inline]
    fn ends_still(&self) -> bool {
        { self.head.still }.is_finite()
    }

    /// A group's arcs, each with the position at its end.
    #[inline]
    fn flights(&self, group: usize) -> impl Iterator<Item = (PathArc, Vector3<f64>)> {
        let (tick, step) = (self.tick(), two_to_the(i32::from(self.head.velocity_step)));
        let (mut center, mut ticks) = (widen(self.groups[group].center), f64::from(self.groups[group].tick));
        self.arcs[group * GROUP..].iter().take(GROUP).map(move |arc| {
            let (velocities, length) = (arc.velocities(step), f64::from(arc.length()));
            let span = [ticks * tick, (ticks + length) * tick];
            let flight = PathArc { span, center, velocities, resting: arc.ticks & PackedArc::RESTING != 0 };
            (center, ticks) =
                (center + (velocities[0] + velocities[1]) * (0.5 * length * tick), ticks + length);
            (flight, center)
        })
    }

    /// The stillness after the last arc, which lasts for ever.
    fn tail(&self) -> PathArc {
        let start = lesser(f64::from(self.head.still), self.layout.duration);
        PathArc::still(widen(self.head.last_center), [start, f64::INFINITY])
    }

    #[inline]
    fn turns(&self) -> Turns<'a> {
        let tick = TickClock::tick(self.layout.end, self.head.knot_clock);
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

    /// With a sieve, only the parts of the state that it needs.
    #[inline]
    pub fn state(&self, time: f64, sieve: Option<&Sieve>) -> BodyState {
        if time >= self.tail().span[0] && self.ends_still() || self.arcs.is_empty() {
            return self.last_pose();
        }
        let needs_turn = sieve.is_none_or(|sieve| sieve.limits.needs_rotation || self.lever(sieve).is_some());
        self.state_in_motion(time.max(0.0).min(self.layout.end), needs_turn)
            .unwrap_or_else(|| self.last_pose())
    }

    /// `None` in the part of a tick that may lie between the last arc and the stillness after it.
    fn state_in_motion(&self, time: f64, needs_turn: bool) -> Option<BodyState> {
        let (flight, _) = self.flights(self.group_at(time)).find(|(flight, _)| flight.span[1] >= time)?;
        let mut turns = self.turns();
        let turn = needs_turn.then(|| {
            turns.seek(time);
            turns.present()
        });
        let state = self.states(&flight, turn.as_ref())(time);
        let is_last = time == self.layout.duration;
        Some(if is_last {
            BodyState { velocity: state.velocity, spin: state.spin, ..self.last_pose() }
        } else {
            state
        })
    }

    /// How far the origin is from the centre of mass, if that matters to the sieve. Under a nanometre, it is rounding.
    #[inline]
    fn lever(&self, sieve: &Sieve) -> Option<f64> {
        let squared = self.shape.center().norm_squared();
        (squared > 1e-18 && sieve.limits.needs_position).then(|| squared.sqrt())
    }

    /// Whether the body is not at rest, but moves so little that the fit may have smoothed that away.
    #[inline]
    fn trembles(&self, flight: &PathArc) -> bool {
        let quiet = greater(self.shape.tolerance.speed, RESTING_SPEED);
        !flight.resting && flight.velocities.iter().all(|velocity| velocity.norm_squared() <= quiet * quiet)
    }

    /// The states during an arc and a turn. With no turn, only the centre of mass is true.
    #[inline]
    fn states(&self, flight: &PathArc, turn: Option<&Turn>) -> impl Fn(f64) -> BodyState {
        let (parabola, center) = (flight.parabola(), self.shape.center());
        let moving = if flight.resting { 0.0 } else { 1.0 };
        let mut spin = turn.map_or(Vector3::zeros(), |turn| turn.spin() * moving);
        // The arc's flag is the truth, so the state must not pass for one of rest.
        if self.trembles(flight) && spin.norm_squared() <= RESTING_SPIN * RESTING_SPIN {
            // What is left of its speed tells a body that barely stirs from one that rocks.
            let stir = flight.velocities[1].norm() / greater(self.shape.tolerance.speed, RESTING_SPEED);
            spin = spin.try_normalize(0.0).unwrap_or(Vector3::y()) * ((1.1 + stir) * RESTING_SPIN);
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

    /// As [`MotionSource::scan`](crate::motion_source::MotionSource::scan): down from groups to arcs to turns, as far as is needed.
    #[inline]
    pub fn scan(&self, window: TimeSpan, visitor: &mut impl SpanVisitor) -> ControlFlow<()> {
        let (sieve, mut turns) = (*visitor.sieve(), self.turns());
        if !sieve.limits.needs_position && !sieve.limits.needs_velocity {
            let anywhere = PathArc { resting: false, ..PathArc::still(Vector3::zeros(), window) };
            return self.scan_turns(&anywhere, window, &mut turns, visitor);
        }
        let lever = self.lever(&sieve);
        let (slack, tail) = (lever.unwrap_or(0.0), self.tail());
        let mut turns = (sieve.limits.needs_rotation || lever.is_some()).then_some(&mut turns);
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
            Some(span) if self.ends_still() && visitor.sieve().admits(&Aabb::of(tail.center), slack) => {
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
        flight: &PathArc,
        window: TimeSpan,
        slack: f64,
        turns: Option<&mut Turns>,
        visitor: &mut impl SpanVisitor,
    ) -> ControlFlow<()> {
        let span =
            overlap(flight.span, window).filter(|_| !(visitor.sieve().needs_rest() && self.trembles(flight)));
        match (span.and_then(|span| visitor.sieve().trim(&flight.parabola(), span, slack)), turns) {
            (None, _) => ControlFlow::Continue(()),
            (Some(span), None) => visitor.visit(span, None, &self.states(flight, None)),
            (Some(span), Some(turns)) => self.scan_turns(flight, span, turns, visitor),
        }
    }

    fn scan_turns(
        &self,
        flight: &PathArc,
        window: TimeSpan,
        turns: &mut Turns,
        visitor: &mut impl SpanVisitor,
    ) -> ControlFlow<()> {
        turns.seek(window[0]);
        let mut turns = *turns;
        loop {
            turns.skim(window[1], visitor.sieve());
            let turn = turns.present();
            if let Some(span) = overlap(turn.span, window) {
                self.scan_turn(flight, &turn, span, visitor)?;
            }
            if turn.span[1] > window[1] || !turns.advance() {
                return ControlFlow::Continue(());
            }
        }
    }

    fn scan_turn(
        &self,
        flight: &PathArc,
        turn: &Turn,
        span: TimeSpan,
        visitor: &mut impl SpanVisitor,
    ) -> ControlFlow<()> {
        let (sieve, mut hint) = (visitor.sieve(), None);
        if let [Some(from), Some(to)] = turn.rotations.map(|rotation| sieve.bearing(rotation.coords.into())) {
            let Some(share) = sieve.admits_turn(&from, &to) else { return ControlFlow::Continue(()) };
            let time = turn.span[0] + share * lesser(turn.span[1] - turn.span[0], self.layout.end);
            hint = Some(lesser(greater(time, span[0]), span[1]));
        }
        if sieve.limits.needs_position && !self.is_origin_admitted(flight, turn, span, visitor) {
            return ControlFlow::Continue(());
        }
        visitor.visit(span, hint, &self.states(flight, Some(turn)))
    }

    /// Once the turn is known, the origin is known far better than to within its lever.
    fn is_origin_admitted(
        &self,
        flight: &PathArc,
        turn: &Turn,
        span: TimeSpan,
        visitor: &impl SpanVisitor,
    ) -> bool {
        let [first, last] =
            turn.rotations.map(|rotation| UnitQuaternion::new_unchecked(rotation) * self.shape.center());
        let (Aabb { min, max }, middle) = (flight.parabola().bounds(span), (first + last) * 0.5);
        // An arc of under half a circle stays within the sphere on its chord.
        visitor
            .sieve()
            .admits(&Aabb { min: min - middle, max: max - middle }, 0.5 * (last - first).norm() + 1e-9)
    }
}
