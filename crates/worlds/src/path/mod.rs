//! One body's path, compressed to a tolerance.

mod arcs;
mod format;
mod knots;
mod pieces;
mod read;
mod survey;

use bytemuck::{bytes_of, cast_slice};

use crate::course::Course;
use crate::layout::Layout;
use crate::run::Run;
use arcs::ArcFit;
use format::{Arc, Clock, Group, Head, Knot, Rotation, narrow};
pub(crate) use read::Path;
use survey::{Survey, center_of};

/// Compresses paths. It keeps its working memory from one to the next.
#[derive(Default)]
pub(crate) struct Compressor {
    survey: Survey,
    groups: Vec<Group>,
    arcs: Vec<Arc>,
    knots: Vec<Knot>,
}

impl Compressor {
    /// Appends the path of a body that has this many impacts.
    pub fn write(&mut self, run: &Run, layout: &Layout, body: usize, impacts: u16, out: &mut Vec<u8>) {
        let (survey, shape) = (&mut self.survey, &layout.bodies[body]);
        survey.take(run, layout, body);

        // The origin's error is the centre's, and that of the turn on the lever between them.
        let tolerance = shape.tolerance;
        let distance = tolerance.distance - shape.center().norm() * tolerance.angle;
        let mut fit = ArcFit::new(layout.end, survey.top_speed, distance, tolerance.speed);
        fit.fit(&mut survey.nodes, &mut self.groups, &mut self.arcs);
        let knot_clock = Clock::new(layout.end, survey.top_spin, tolerance.angle);
        knots::fit(&mut survey.poses, knot_clock, tolerance.angle, &mut self.knots);

        let last = run.state(body, layout.duration);
        out.extend_from_slice(bytes_of(&Head {
            arcs: self.arcs.len() as u32,
            arc_clock: fit.clock.exponent,
            knot_clock: knot_clock.exponent,
            velocity_step: fit.velocity_step,
            last_center: narrow(&center_of(&last, shape)),
            last_rotation: Rotation::pack(&last.rotation),
            still: survey.still as f32,
            rest: run.rest(body, layout.duration) as f32,
            turning: survey.turning as f32,
            impacts,
        }));
        out.extend_from_slice(cast_slice(&self.groups));
        out.extend_from_slice(cast_slice(&self.arcs));
        out.extend_from_slice(cast_slice(&self.knots));
    }
}
