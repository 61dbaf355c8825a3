//! Paths to draw.

use std::borrow::Cow;
use std::ops::ControlFlow;

use manyworlds_formats::Color;
use manyworlds_physics::{BodyState, Break, Scene};
use manyworlds_shot::{Observable, Shot, StateBounds, is_born};
use nalgebra::{Isometry3, Vector3};

use crate::geometry::TimeSpan;
use crate::motion_source::{MotionSource, SpanVisitor};
use crate::sieve::Sieve;

/// A stretch is cut into at most 2 to this power lines.
const MOST_HALVINGS: u32 = 8;

/// Points of a path, each as x, y, z and time.
pub type Polyline = Vec<[f32; 4]>;

/// A world that can be drawn, whether it is simulated or stored.
pub trait Playable {
    fn pose(&self, body: usize, time: f64) -> Isometry3<f64>;

    /// When a body appears in this world. It is infinite for one that never finds room.
    fn birth(&self, scene: &Scene, body: usize) -> f64;

    fn is_born(&self, scene: &Scene, body: usize, time: f64) -> bool {
        is_born(self.birth(scene, body), time)
    }

    /// The paint on each of the shot's bodies in this world.
    fn paint(&self, shot: &Shot) -> Vec<Option<Color>> {
        shot.paint(|body, time| self.pose(body, time), |body| self.birth(&shot.scene, body))
    }

    /// The path of a body's origin.
    fn path(&self, body: usize) -> Polyline;

    /// Each body that comes away from what held it, in order of time.
    fn breaks(&self) -> Cow<'_, [Break]>;
}

/// The path of a body's origin up to `end`. Its lines stray from the motion by about `tolerance` metres at most.
pub(crate) fn trace(motion: &impl MotionSource, body: usize, end: f64, tolerance: f64) -> Polyline {
    let anywhere = StateBounds::reading([Observable::Position]);
    let sieve = Sieve::new(&anywhere, f64::NEG_INFINITY);
    let mut tracer = Tracer { points: Vec::new(), tolerance, sieve };
    let _ = motion.scan(body, [0.0, end], &mut tracer);
    tracer.points
}

struct Tracer<'a> {
    points: Polyline,
    tolerance: f64,
    sieve: Sieve<'a>,
}

type TimedPoint = (f64, Vector3<f64>);

impl Tracer<'_> {
    fn push(&mut self, (time, position): TimedPoint) {
        self.points.push([position.x, position.y, position.z, time].map(|number| number as f32));
    }

    fn line(&mut self, from: TimedPoint, to: TimedPoint, at: &impl Fn(f64) -> BodyState, halvings: u32) {
        let time = 0.5 * (from.0 + to.0);
        let middle = (time, at(time).position);
        if halvings < MOST_HALVINGS && (middle.1 - (from.1 + to.1) * 0.5).norm() > self.tolerance {
            self.line(from, middle, at, halvings + 1);
            self.line(middle, to, at, halvings + 1);
        } else {
            self.push(to);
        }
    }
}

impl SpanVisitor for Tracer<'_> {
    fn sieve(&self) -> &Sieve<'_> {
        &self.sieve
    }

    fn visit(&mut self, span: TimeSpan, _: Option<f64>, at: &impl Fn(f64) -> BodyState) -> ControlFlow<()> {
        let [from, to] = span.map(|time| (time, at(time).position));
        if self.points.is_empty() {
            self.push(from);
        }
        if to.0 > from.0 {
            self.line(from, to, at, 0);
        }
        ControlFlow::Continue(())
    }
}
