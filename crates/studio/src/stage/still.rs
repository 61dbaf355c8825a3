//! A whole world in one still picture, for thumbnails and contact sheets.

use manyworlds_worlds::Playable;
use nalgebra::Point3;

use super::cords::add_cords;
use super::traces::{path_count, path_segments, paths};
use super::{CROWD, Paint, Stage};
use crate::palette::{Palette, tint};
use crate::render::{Lines, Picture, Rgba, WHITE};
use crate::view::Viewpoint;

impl Stage {
    /// Points that a view must hold to show all that happens in a world: its paths, and its bodies at each end.
    pub fn extent(&self, world: &dyn Playable) -> Vec<Point3<f64>> {
        let mut points = Vec::new();
        for path in paths(&self.shot, world, &Vec::from_iter(self.moving())) {
            points.extend(path.iter().map(|&[x, y, z, _]| Point3::new(x, y, z).cast::<f64>()));
        }
        for body in self.moving() {
            for time in [0.0, self.shot.duration] {
                points.extend(self.props[body].corners(&world.pose(body, time)));
            }
        }
        if points.is_empty() { self.bounds.corners().into() } else { points }
    }

    pub fn path_lines(&self, world: &dyn Playable, bodies: &[usize], width: f32, tint: Rgba) -> Lines {
        let paths = paths(&self.shot, world, bodies);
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
    add_cords(&mut picture, &stage.shot, palette, end, &world.breaks(), |body| world.pose(body, end));
    let bodies = stage.leading();
    let opacity = if path_count(&stage.shot, bodies) > CROWD { 0.25 } else { 1.0 };
    picture.lines.push(stage.path_lines(world, bodies, 1.4, tint(palette.ramp(0.0), opacity)));
    picture
}
