//! A whole world in one still picture, for thumbnails and contact sheets.

use manyworlds_worlds::Playable;
use nalgebra::Point3;

use super::cords::add_cords;
use super::{CROWD, Paint, Stage};
use crate::palette::{Palette, tint};
use crate::render::{LinePoint, LineSegment, Lines, Picture, Rgba, WHITE};
use crate::view::Viewpoint;

/// No more paths of one world are drawn. They would hide the bodies, and each may have hundreds of segments.
const MOST_PATHS: usize = 250;

/// Those of some bodies whose paths are drawn: all of a few, and an even share of many.
pub fn traced(bodies: &[usize]) -> impl Iterator<Item = usize> {
    bodies.iter().copied().step_by(bodies.len().div_ceil(MOST_PATHS).max(1))
}

pub fn path_segments(path: &[[f32; 4]], color: Rgba) -> impl Iterator<Item = LineSegment> {
    let point = move |&[x, y, z, _]: &[f32; 4]| LinePoint { position: [x, y, z], color };
    path.windows(2).map(move |pair| [point(&pair[0]), point(&pair[1])])
}

impl Stage {
    /// Points that a view must hold to show all that happens in a world: its paths, and its bodies at each end.
    pub fn extent(&self, world: &dyn Playable) -> Vec<Point3<f64>> {
        let mut points = Vec::new();
        for body in traced(&Vec::from_iter(self.moving())) {
            points.extend(world.path(body).iter().map(|&[x, y, z, _]| Point3::new(x, y, z).cast::<f64>()));
        }
        for body in self.moving() {
            for time in [0.0, self.shot.duration] {
                points.extend(self.props[body].corners(&world.pose(body, time)));
            }
        }
        if points.is_empty() { self.bounds.corners().into() } else { points }
    }

    pub fn path_lines(&self, world: &dyn Playable, bodies: &[usize], width: f32, tint: Rgba) -> Lines {
        let paths: Vec<_> = traced(bodies).map(|body| world.path(body)).collect();
        let segments = paths.iter().flat_map(|path| path_segments(path, WHITE)).collect();
        Lines { segments, width, tint }
    }
}

/// The bodies where they end, with their paths. With no view given, it frames the motion.
pub fn still(
    stage: &Stage,
    world: &dyn Playable,
    view: Option<Viewpoint>,
    aspect: f64,
    palette: &Palette,
) -> Picture {
    let view = view.unwrap_or_else(|| Viewpoint::around(&stage.extent(world), aspect));
    let end = stage.shot.duration;
    let is_born = |body| world.is_born(&stage.shot.scene, body, end);
    let mut picture = stage.picture(view, palette, &world.paint(&stage.shot), is_born, |body| {
        (world.pose(body, end), Paint::Own)
    });
    add_cords(&mut picture, &stage.shot, palette, end, |body| world.pose(body, end));
    let bodies = stage.leading();
    let opacity = if bodies.len() > CROWD { 0.25 } else { 1.0 };
    picture.lines.push(stage.path_lines(world, bodies, 1.4, tint(palette.ramp(0.0), opacity)));
    picture
}
