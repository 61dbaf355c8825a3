//! The best moment of a smooth motion, by branch and bound over time.
//!
//! Each condition's margin is concave or convex in the state, and the state bends only so much in a short time.
//! Margins at three even times therefore bound all between them, with a slack that falls with the square of
//! the span. A bound on rates alone would fall only in proportion, and crawl wherever a margin is level.

use std::iter::repeat;
use std::ops::ControlFlow;

use manyworlds_formats::Projection;
use manyworlds_physics::BodyState;
use manyworlds_shot::{
    Camera, Condition, Goal, Observable, RESTING_SPEED, RESTING_SPIN, Relation, RelationKind,
};
use nalgebra::Vector3;

use crate::geometry::{TimeSpan, greater, lesser};
use crate::motion_source::SpanVisitor;
use crate::sieve::Sieve;

/// How many conditions are bounded. Any more still count, but do not speed the search.
const BOUNDED: usize = 12;
/// A margin far from zero is found to this share of itself.
const RELATIVE_PRECISION: f64 = 1e-4;
/// Spans of fewer seconds than this are not halved.
const SHORTEST: f64 = 1e-8;
/// After each so many halvings of one stretch, the search settles for half the precision, and after so many times
/// that, it stops. A level margin takes a few such rounds; only motion that is not smooth takes them all.
const ROUND: u32 = 512;
const MOST_ROUNDS: u32 = 16;

/// A condition or a relation whose margin is either concave or convex.
#[derive(Clone, Debug)]
pub(super) struct Test {
    subject: TestSubject,
    /// Of what it stands for, among the goal's conditions and then its relations.
    index: usize,
    weight: f64,
}

#[derive(Clone, Debug)]
enum TestSubject {
    Own(Condition),
    Related(Relation),
}

/// Gives any body's state at a time.
type States<'a> = &'a dyn Fn(usize, f64) -> BodyState;

impl Test {
    pub fn all_of(goal: &Goal) -> Vec<Self> {
        let parts =
            goal.conditions.iter().zip(0..).flat_map(|(it, index)| it.parts().into_iter().zip(repeat(index)));
        let own = parts.map(|(it, index)| Self {
            weight: it.observable().weight(),
            subject: TestSubject::Own(it),
            index,
        });
        let related = goal.relations.iter().cloned().map(TestSubject::Related).zip(goal.conditions.len()..);
        own.chain(related.map(|(subject, index)| Self { subject, index, weight: 1.0 })).collect()
    }

    /// The keyframed camera that it depends on.
    pub fn moving_camera(&self) -> Option<&Camera> {
        let TestSubject::Own(condition) = &self.subject else { return None };
        condition.camera().filter(|camera| !camera.is_still())
    }

    #[inline(always)]
    fn margin(&self, state: &BodyState, time: f64, other: States) -> f64 {
        match &self.subject {
            TestSubject::Own(condition) => condition.margin(state, time),
            TestSubject::Related(relation) => relation.margin(state, &other(relation.other, time)),
        }
    }

    /// The most that the margin can rise above the lines through its three probes, in its own unit.
    /// `lever` is the distance from the body's centre of mass to its origin.
    fn slack(&self, probes: [&Probe; 3], lever: f64, other: States) -> f64 {
        let [a, m, b] = probes.map(|probe| &probe.state);
        let half = probes[1].time - probes[0].time;
        let bend = |of: fn(&BodyState) -> Vector3<f64>| (of(a) - of(m) * 2.0 + of(b)).norm();
        let fastest = |of: [Vector3<f64>; 3]| of.iter().map(Vector3::norm_squared).fold(0.0, greater).sqrt();
        // In a crowd a body may turn without the spin to show for it, so the turn that it made counts too.
        let chord = |to: &BodyState| (m.rotation.inverse() * to.rotation).imag() * 2.0;
        let turn = || {
            greater(fastest([a.spin, m.spin, b.spin]) * half, fastest([chord(a), chord(b), Vector3::zeros()]))
        };
        let spin_change = || fastest([m.spin - a.spin, b.spin - m.spin, Vector3::zeros()]);
        let swing = |turn: f64| 2.0 * (turn * turn + spin_change() * half);
        let position =
            || bend(|state| state.position) + if lever > 0.0 { lever * swing(turn()) } else { 0.0 };
        let velocity = || 2.0 * bend(|state| state.velocity);
        let spin = || 2.0 * bend(|state| state.spin) + spin_change() * turn();
        // How far the body is from a point at most, and how far that changes in half the span.
        let seen_from = |point: &dyn Fn(f64) -> Vector3<f64>| {
            let [a, m, b] = probes.map(|probe| probe.state.position - point(probe.time));
            (m.norm(), fastest([m - a, b - m, Vector3::zeros()]) + position())
        };
        let as_seen = || {
            let Some(camera) = self.moving_camera() else { return position() };
            let pan = camera.pose(probes[0].time).rotation.inverse() * camera.pose(probes[1].time).rotation;
            let mut pan = std::f64::consts::PI * pan.imag().norm();
            let (distance, travel) = seen_from(&|time| camera.pose(time).translation.vector);
            let mut zoom = 0.0;
            if camera.zooms() {
                // It swings the lines of sight as a pan does, and bends their way across the body where it is uneven.
                let lenses = probes.map(|probe| camera.projection(probe.time));
                let spans = |depth: f64| lenses.map(|lens| lens.height_at(depth) * (camera.aspect + 1.0));
                if matches!(lenses[0], Projection::Perspective { .. }) {
                    let [a, m, b] = spans(1.0);
                    pan += greater((m - a).abs(), (b - m).abs());
                }
                let [a, m, b] = spans(distance + travel);
                zoom = (a - 2.0 * m + b).abs();
            }
            position() + pan * (pan * (distance + travel) + 2.0 * travel) + zoom
        };
        let condition = match &self.subject {
            TestSubject::Own(condition) => condition,
            TestSubject::Related(relation) => return position() + slack_of_other(relation, probes, other),
        };
        match condition.observable() {
            Observable::Position => as_seen(),
            Observable::Picture(spot) => {
                probes.iter().map(|probe| spot.steepness(probe.time)).fold(1.0, greater) * as_seen()
            }
            Observable::Rotation => swing(turn()),
            Observable::Bearing(toward) => {
                let (distance, travel) = seen_from(&|time| toward.position(time));
                let nearest = greater(distance - travel, 1e-9);
                lesser(
                    swing(turn() + 2.0 * travel / nearest) + 2.0 * position() / nearest,
                    std::f64::consts::PI,
                )
            }
            Observable::Velocity => velocity(),
            Observable::Spin => spin(),
            Observable::Activity => velocity() + spin() * (RESTING_SPEED / RESTING_SPIN),
            Observable::State => as_seen() + swing(turn()) + velocity() + spin(),
        }
    }
}

/// What the other body's own bending adds to a relation's slack, in metres.
fn slack_of_other(relation: &Relation, probes: [&Probe; 3], other: States) -> f64 {
    let [a, m, b] = probes.map(|probe| other(relation.other, probe.time));
    let bend = 2.0 * (a.position - m.position * 2.0 + b.position).norm();
    let RelationKind::Over { center, half_size } = &relation.kind else { return bend };
    // Its outline has corners as it turns, so only its rate bounds the margin.
    let turn = greater(a.spin.norm(), b.spin.norm()) * (probes[1].time - probes[0].time);
    bend + turn * (center.norm() + half_size.norm() + (probes[1].state.position - m.position).norm())
}

/// The body at one time.
struct Probe {
    time: f64,
    state: BodyState,
    /// Of each test, in its own unit.
    margins: [f64; BOUNDED],
    /// The least of them, in metres.
    margin: f64,
}

/// The best moment found.
#[derive(Clone, Copy, Debug)]
pub(super) struct Peak {
    /// In metres.
    pub margin: f64,
    pub time: f64,
    /// The index of the weakest condition, and its margin in its own unit.
    pub weakest: (usize, f64),
}

/// Looks for the greatest margin that reaches its sieve's floor, and stops at one that is `enough`.
pub(super) struct PeakSearch<'a> {
    pub tests: &'a [Test],
    /// For the bodies that relations are to.
    pub other: States<'a>,
    pub sieve: Sieve<'a>,
    pub enough: f64,
    pub precision: f64,
    /// The body's centre of mass, in its own frame.
    pub center: &'a Vector3<f64>,
    pub peak: Option<Peak>,
    /// Of the present stretch.
    pub halvings: u32,
}

impl PeakSearch<'_> {
    /// Takes one moment into account.
    #[inline]
    pub fn consider(&mut self, time: f64, state: BodyState) -> ControlFlow<()> {
        self.probe(time, state).map_continue(|_| ())
    }

    #[inline(always)]
    fn probe(&mut self, time: f64, state: BodyState) -> ControlFlow<(), Probe> {
        let (mut margins, mut margin, mut weakest) = ([0.0; BOUNDED], f64::INFINITY, (0, 0.0));
        for (at, test) in self.tests.iter().enumerate() {
            let own = test.margin(&state, time, self.other);
            if let Some(slot) = margins.get_mut(at) {
                *slot = own;
            }
            if own * test.weight < margin {
                (margin, weakest) = (own * test.weight, (test.index, own));
            }
        }
        if margin > self.sieve.floor() || (margin == self.sieve.floor() && self.peak.is_none()) {
            self.peak = Some(Peak { margin, time, weakest });
            if margin >= self.enough {
                return ControlFlow::Break(());
            }
            self.sieve.raise(margin);
        }
        ControlFlow::Continue(Probe { time, state, margins, margin })
    }

    /// Whether some moment between three evenly spaced probes might beat the floor.
    fn is_promising(&self, probes: [&Probe; 3]) -> bool {
        let floor = self.sieve.floor();
        let rounds = self.halvings / ROUND;
        let relative = if self.peak.is_some() { RELATIVE_PRECISION * floor.abs() } else { 0.0 };
        let bar = floor + self.precision * f64::from(1 << rounds) + relative;
        let may_reach = |(index, test): (usize, &Test)| {
            let [a, m, b] = probes.map(|probe| probe.margins[index]);
            let lines = greater(greater(a, b), greater(m, 2.0 * m - lesser(a, b)));
            lines * test.weight > bar
                || (lines + test.slack(probes, self.center.norm(), self.other)) * test.weight > bar
        };
        rounds < MOST_ROUNDS
            && probes[2].time - probes[0].time > SHORTEST
            && self.tests.iter().take(BOUNDED).enumerate().all(may_reach)
    }

    fn between(&mut self, first: &Probe, last: &Probe, at: &impl Fn(f64) -> BodyState) -> ControlFlow<()> {
        let time = 0.5 * (first.time + last.time);
        let middle = self.probe(time, at(time))?;
        self.halve([first, &middle, last], at)
    }

    fn halve(&mut self, probes: [&Probe; 3], at: &impl Fn(f64) -> BodyState) -> ControlFlow<()> {
        if self.is_promising(probes) {
            self.halvings += 1;
            // The better half goes first, since what it finds may rule the other out.
            let better = usize::from(probes[2].margin > probes[0].margin);
            self.between(probes[better], probes[better + 1], at)?;
            self.between(probes[1 - better], probes[2 - better], at)?;
        }
        ControlFlow::Continue(())
    }
}

impl SpanVisitor for PeakSearch<'_> {
    #[inline]
    fn sieve(&self) -> &Sieve<'_> {
        &self.sieve
    }

    fn visit(
        &mut self,
        [from, to]: TimeSpan,
        hint: Option<f64>,
        at: &impl Fn(f64) -> BodyState,
    ) -> ControlFlow<()> {
        if let Some(time) = hint {
            self.consider(time, at(time))?;
        }
        let time = 0.5 * (from + to);
        let middle = self.probe(time, at(time))?;
        if from == to {
            return ControlFlow::Continue(());
        }
        let (first, last) = (self.probe(from, at(from))?, self.probe(to, at(to))?);
        self.halvings = 0;
        self.halve([&first, &middle, &last], at)
    }
}
