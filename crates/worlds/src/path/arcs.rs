//! Fits arcs to the path of a centre of mass.

use nalgebra::Vector3;

use super::format::{ArcGroup, GROUP, PackedArc, TickClock, narrow, round, two_to_the, widen};
use super::samples::CenterSample;
use crate::geometry::{Aabb, Parabola};

/// The most nodes that one arc spans, which bounds the work of a fit.
const MOST_NODES: usize = 256;
/// The shares of the tolerance that an arc may be off at a node, and may sag by on the way to the next.
const AT_NODES: f64 = 0.7;
const BETWEEN_NODES: f64 = 0.25;

/// Each arc starts where a reader will find that the last one ended, so rounding never adds up.
pub(super) struct ArcFit {
    pub clock: TickClock,
    /// The exponent of `step`.
    pub velocity_step: i8,
    /// In m/s.
    step: f64,
    /// The tolerances, in metres and in m/s.
    distance: f64,
    speed: f64,
    /// Where and when the next arc starts.
    center: Vector3<f64>,
    tick: u32,
}

impl ArcFit {
    pub fn new(end: f64, top_speed: f64, distance: f64, speed: f64) -> Self {
        // The headroom is for the corrections that keep arcs on course.
        let least_step = (1.05 * top_speed + speed) / f64::from(i16::MAX);
        let velocity_step = ((least_step.to_bits() >> 52) as i32 - 1022).clamp(-100, 100);
        Self {
            clock: TickClock::new(end, top_speed, distance),
            velocity_step: velocity_step as i8,
            step: two_to_the(velocity_step),
            distance,
            speed,
            center: Vector3::zeros(),
            tick: 0,
        }
    }

    /// Replaces `groups` and `arcs`. There is at least one node.
    pub fn fit(
        &mut self,
        nodes: &mut Vec<CenterSample>,
        groups: &mut Vec<ArcGroup>,
        arcs: &mut Vec<PackedArc>,
    ) {
        groups.clear();
        arcs.clear();
        self.center = nodes[0].center;
        let (mut first, mut bounds) = (0, Aabb::NOWHERE);
        // What happens within one tick is passed over.
        while let Some(skipped) =
            nodes[first + 1..].iter().position(|node| self.clock.ticks(node.time) > self.tick)
        {
            if nodes[first..first + skipped].iter().any(|node| node.jumps) {
                // Only a group can start in a new place, so this one is filled with arcs that take no time.
                if let Some(&PackedArc { ticks, velocities: [_, last] }) = arcs.last() {
                    let filler = PackedArc { ticks: ticks & PackedArc::RESTING, velocities: [last; 2] };
                    arcs.resize(arcs.len().next_multiple_of(GROUP), filler);
                }
                self.center = nodes[first + skipped].center;
            }
            first += skipped;
            if !self.is_in_reach(&nodes[first + 1]) {
                let time = f64::from(self.tick + u32::from(PackedArc::MOST_TICKS)) * self.clock.tick;
                nodes.insert(first + 1, between(&nodes[first], &nodes[first + 1], time));
            }
            if arcs.len().is_multiple_of(GROUP) {
                let center = narrow(&self.center);
                groups.push(ArcGroup { tick: self.tick, center, min: center, max: center });
                (self.center, bounds) = (widen(center), Aabb::NOWHERE);
            }
            let (spanned, arc) = self.longest_arc(&nodes[first..]);
            let (parabola, [first_velocity, last_velocity]) =
                (self.parabola(&arc), arc.velocities(self.step));
            let length = f64::from(arc.length()) * self.clock.tick;
            bounds = bounds.join(parabola.bounds([parabola.time, parabola.time + length]));
            if let Some(group) = groups.last_mut() {
                (group.min, group.max) =
                    (narrow(&bounds.min).map(f32::next_down), narrow(&bounds.max).map(f32::next_up));
            }
            self.center += (first_velocity + last_velocity) * (0.5 * length);
            self.tick += arc.length();
            first += spanned;
            arcs.push(arc);
        }
    }

    fn is_in_reach(&self, node: &CenterSample) -> bool {
        self.clock.ticks(node.time) - self.tick <= u32::from(PackedArc::MOST_TICKS)
    }

    /// About the longest arc from the first node that holds the tolerances, and the index of its last node.
    fn longest_arc(&self, nodes: &[CenterSample]) -> (usize, PackedArc) {
        let passes = |pair: &[CenterSample]| {
            pair[0].resting == nodes[0].resting
                && !pair[0].jumps
                && (pair[0].leaving - pair[0].arriving).norm_squared() <= self.speed * self.speed
                && self.is_in_reach(&pair[1])
        };
        let farthest = 1 + nodes[1..].windows(2).take(MOST_NODES).take_while(|pair| passes(pair)).count();
        let tried = |last: usize| {
            Some((last, self.arc(&nodes[..=last]))).filter(|(_, arc)| self.holds(arc, &nodes[..=last]))
        };
        // Halve until one holds, then try once between that and the last that did not.
        let (mut last, mut failed) = (farthest, None);
        let found = loop {
            if last == 1 {
                break (1, self.arc(&nodes[..=1]));
            }
            match tried(last) {
                Some(found) => break found,
                None => (last, failed) = (last / 2, Some(last)),
            }
        };
        let between = failed.map(|failed| (last + failed) / 2).filter(|&between| between > last);
        between.and_then(tried).unwrap_or(found)
    }

    /// The arc with the velocities of the first and last of the nodes, both shifted to make it end at the last.
    fn arc(&self, nodes: &[CenterSample]) -> PackedArc {
        let (first, last) = (&nodes[0], &nodes[nodes.len() - 1]);
        let ticks = self.clock.ticks(last.time) - self.tick;
        let length = f64::from(ticks) * self.clock.tick;
        let mut shift = (last.center - self.center) * (1.0 / length) - (first.leaving + last.arriving) * 0.5;
        let most = 0.5 * self.speed;
        if shift.norm_squared() > most * most {
            // A short arc leaves the rest of its miss to later ones, unless that would be too much to carry.
            let size = shift.norm();
            shift *= most.max(size - 0.5 * self.distance / length) / size;
        }
        PackedArc {
            ticks: ticks as u16 | if first.resting { PackedArc::RESTING } else { 0 },
            velocities: [first.leaving, last.arriving]
                .map(|velocity| round((velocity + shift) * (1.0 / self.step))),
        }
    }

    fn parabola(&self, arc: &PackedArc) -> Parabola {
        let [velocity, last] = arc.velocities(self.step);
        let acceleration = (last - velocity) * (1.0 / (f64::from(arc.length()) * self.clock.tick));
        Parabola {
            time: f64::from(self.tick) * self.clock.tick,
            position: self.center,
            velocity,
            acceleration,
        }
    }

    fn holds(&self, arc: &PackedArc, nodes: &[CenterSample]) -> bool {
        let parabola = self.parabola(arc);
        let [off, sag, slip] =
            [AT_NODES * self.distance, BETWEEN_NODES * self.distance, self.speed].map(|most| most * most);
        let mut velocity = parabola.velocity_at(nodes[0].time);
        nodes.windows(2).all(|pair| {
            let before = velocity - pair[0].leaving;
            velocity = parabola.velocity_at(pair[1].time);
            let after = velocity - pair[1].arriving;
            // Between two nodes the error is a quadratic, whose sag follows from its slopes.
            let eighth = (pair[1].time - pair[0].time) * 0.125;
            ((parabola.position_at(pair[1].time) - pair[1].center).norm_squared() <= off)
                & ((after - before).norm_squared() * eighth * eighth <= sag)
                & (before.norm_squared() <= slip)
                & (after.norm_squared() <= slip)
        })
    }
}

fn between(first: &CenterSample, last: &CenterSample, time: f64) -> CenterSample {
    let acceleration = (last.arriving - first.leaving) / (last.time - first.time);
    let parabola =
        Parabola { time: first.time, position: first.center, velocity: first.leaving, acceleration };
    let velocity = parabola.velocity_at(time);
    CenterSample { time, center: parabola.position_at(time), arriving: velocity, leaving: velocity, ..*first }
}
