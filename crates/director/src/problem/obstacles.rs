//! Bodies whose motion is settled, and how nearly those that are being solved come to touching them.

use std::sync::Arc;

use manyworlds_physics::{BodyState, Recording, Scene, Segments};
use nalgebra::Vector3;

use crate::problem::objective::Assessment;
use crate::problem::residual::{Measure, Residual, Term};
use crate::tuning::obstacles::*;

/// One body's recorded motion, with bounds by which most of it can be passed over.
pub(crate) struct Trail {
    /// In the whole shot.
    pub body: usize,
    segments: Segments,
    /// Or the start of its span, if that is later.
    birth: f64,
    end: f64,
    /// Of a sphere round the centres of the segments that holds the body.
    radius: f64,
    /// The least and the greatest corner of a box that holds it throughout.
    bounds: [Vector3<f64>; 2],
    /// For each segment, the fastest that any of its surface moves from then on.
    speeds: Vec<f64>,
}

impl Trail {
    /// Of the body that is `own` in a recording, and `body` in the scene, during a span.
    pub fn of(
        scene: &Scene,
        body: usize,
        (recording, own): (&Recording, usize),
        [since, end]: [f64; 2],
    ) -> Self {
        let (segments, radius) = (recording.segments(own), scene.radius(body));
        let (mut min, mut max) = (Vector3::repeat(f64::INFINITY), Vector3::repeat(f64::NEG_INFINITY));
        let (mut speeds, mut fastest, mut until, mut lever) = (Vec::new(), 0.0_f64, end, 0.0);
        for segment in segments.iter().rev() {
            let ([from, slope, bend], span) = (segment.centre(), (until - segment.start()).max(0.0));
            // A parabola lies within the triangle of its ends and the meeting of its tangents.
            for corner in [from, from + slope * (span / 2.0), from + (slope + bend * (span / 2.0)) * span] {
                (min, max) = (min.inf(&corner), max.sup(&corner));
            }
            let reach = radius + segment.lever();
            let speed = slope.norm().max((slope + bend * span).norm()) + segment.turn().1.norm() * reach;
            fastest = fastest.max(speed);
            speeds.push(fastest);
            until = segment.start();
            lever = segment.lever().max(lever);
        }
        speeds.reverse();
        let radius = radius + lever;
        let bounds = [min.add_scalar(-radius), max.add_scalar(radius)];
        Self {
            body,
            segments: segments.clone(),
            birth: recording.birth(own).max(since),
            end,
            radius,
            bounds,
            speeds,
        }
    }

    /// Its centre, and the fastest that it moves from then on.
    fn glance(&self, time: f64) -> Option<(Vector3<f64>, f64)> {
        let number = self.segments.count_before(time.next_up()).checked_sub(1)?;
        let segment = self.segments.get(number)?;
        let ([from, slope, bend], span) = (segment.centre(), time - segment.start());
        Some((from + (slope + bend * (span / 2.0)) * span, self.speeds[number]))
    }

    fn state(&self, time: f64) -> Option<BodyState> {
        Some(self.segments.leading_to(time)?.at(time))
    }

    /// The least gap between two bodies while both spans last, and when it is, if that is less than `within` of the smaller
    /// radius. It advances conservatively, but may pass over a graze.
    pub fn nearest(&self, other: &Self, scene: &Scene, within: f64) -> Option<(f64, f64)> {
        let (size, end) = (self.radius.min(other.radius), self.end.min(other.end));
        let ([a, b], reach) = ([self, other].map(|it| &it.bounds), within * size);
        if (a[0] - b[1]).max().max((b[0] - a[1]).max()) > reach || !scene.can_meet(self.body, other.body) {
            return None;
        }
        let (mut time, mut least) = (self.birth.max(other.birth), None::<(f64, f64)>);
        while time <= end {
            let ((here, own), (there, theirs)) = (self.glance(time)?, other.glance(time)?);
            let mut gap = (here - there).norm() - self.radius - other.radius;
            if gap < reach && !scene.ignores(self.body, other.body, time) {
                let states = [self.state(time)?, other.state(time)?];
                gap = scene.clearance((self.body, &states[0]), (other.body, &states[1]), size);
                if gap < least.map_or(reach, |it| it.0) {
                    least = Some((gap, time));
                }
            }
            let step = gap.max(-0.5 * gap).max(FINEST * size) / (own + theirs);
            time = if time < end { (time + step).max(time.next_up()).min(end) } else { f64::INFINITY };
        }
        least
    }
}

/// What the bodies of an excerpt must keep clear of.
#[derive(Clone)]
pub(crate) struct Obstacles {
    /// The whole shot's.
    pub scene: Arc<Scene>,
    /// The index there of each body of the excerpt.
    pub indices: Arc<[usize]>,
    pub trails: Vec<Arc<Trail>>,
}

impl Obstacles {
    /// It has a residual for each obstacle that one of these bodies runs into, or nearly so.
    pub fn assess(&self, recording: &Recording, bodies: &[usize], [since, end]: [f64; 2]) -> Assessment {
        let mut residuals = Vec::new();
        for &body in bodies.iter().filter(|_| !self.trails.is_empty()) {
            let own = Trail::of(&self.scene, self.indices[body], (recording, body), [since, end]);
            for (index, other) in self.trails.iter().enumerate() {
                let Some((gap, time)) = own.nearest(other, &self.scene, NEAR) else { continue };
                let depth = if gap < 0.0 { ROOM * own.radius.min(other.radius) - gap } else { 0.0 };
                let (excess, slack) = (Vector3::x() * (WEIGHT * depth), WEIGHT * gap.max(0.0));
                residuals.push(Residual {
                    body,
                    time,
                    measure: Measure::Intrusion(index),
                    weight: WEIGHT,
                    excess,
                    slack,
                });
            }
        }
        Assessment { met: residuals.iter().all(|it| it.excess.x == 0.0), residuals, ..Assessment::default() }
    }
}

impl Term for Obstacles {
    fn measure(
        &self,
        scene: &Scene,
        residual: &Residual,
        time: f64,
        state: &dyn Fn(usize) -> BodyState,
    ) -> Vector3<f64> {
        let Measure::Intrusion(index) = residual.measure else { return Vector3::zeros() };
        let (other, own) = (&self.trails[index], (self.indices[residual.body], &state(residual.body)));
        let gap = |theirs| self.scene.clearance(own, (other.body, &theirs), scene.radius(residual.body));
        Vector3::x() * -residual.weight * other.state(time).map_or(0.0, gap)
    }

    fn ends_at(&self, _: f64) -> bool {
        true
    }
}
