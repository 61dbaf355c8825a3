//! The box that a rectangle on the screen stands for. Its depth is that of the paths under the rectangle.

use eframe::egui::{Pos2, Rect};
use nalgebra::{Point3, Vector3};

use crate::browser::span;
use crate::render::LineSegment;
use crate::session::Session;
use crate::view::{Bounds, Ray, Screen};

/// The most segments of each set of paths that are looked at.
const MOST_SEGMENTS: usize = 8000;
/// How far apart, in points, the places are that stand for a path.
const SPACING: f32 = 5.0;
/// An axis gives the depth only if the view is within about 75° of it.
const LEAST_FACING: f64 = 0.25;
/// The share of the places at each end of the depth that are left out of an oblique view's box. With them all, it
/// would spread far beyond its rectangle.
const TRIM: f64 = 0.1;
/// A box is at least this deep for its shorter side.
const LEAST_DEPTH: f64 = 0.5;

/// The paths as one view shows them. They are noted when a drag begins, since its goal then filters them.
pub struct PathsInView {
    places: Vec<(Pos2, Point3<f64>)>,
    /// Of the body that the goal is for, in metres.
    radius: f64,
}

impl PathsInView {
    pub fn new(session: &Session, screen: &Screen, body: usize) -> Self {
        let mut places = Vec::new();
        let mut add = |segments: &[LineSegment]| {
            for ends in segments.iter().step_by(segments.len().div_ceil(MOST_SEGMENTS).max(1)) {
                let [from, to] = ends.map(|end| Point3::from(end.position).cast::<f64>());
                let Some((a, b)) = screen.project(&from).zip(screen.project(&to)) else { continue };
                let steps = (a.distance(b).min(screen.rect.width()) / SPACING).ceil().max(1.0) as u32;
                let points = (1..=steps).map(|step| from.lerp(&to, f64::from(step) / f64::from(steps)));
                places.extend(points.filter_map(|point| Some((screen.project(&point)?, point))));
            }
        };
        if let Some(cloud) = &session.browser.cloud {
            add(&cloud.shown.segments);
            add(&cloud.rejected.segments);
        }
        if let Some(motion) = session.motion() {
            add(&session.stage.path_lines(motion, &session.watched_bodies(), 0.0, [0; 4]).segments);
        }
        Self { places, radius: session.shot().scene.radius(body) }
    }

    /// A box lies along the world's axes. Of the three that could give its depth, the one is taken whose box
    /// looks most like the rectangle.
    pub fn box_under(&self, session: &Session, screen: &Screen, drawn: Rect) -> Option<Bounds> {
        let mut under = Vec::from_iter(self.places.iter().filter(|it| drawn.contains(it.0)).map(|it| it.1));
        let ray = screen.ray(drawn.center());
        if under.is_empty() {
            // Where a body would be seen that lay there.
            let raised = |at: Point3<f64>| ray.on_plane(&(at + Vector3::y() * self.radius), &Vector3::y());
            let surface = nearest(session, &ray, false).and_then(raised);
            under.extend(surface.or_else(|| ray.on_plane(&screen.view.focus(), &screen.view.forward())));
        }
        let unlikeness = |bounds: &Bounds| {
            let corners = bounds.corners().map(|corner| screen.project(&corner).unwrap_or(Pos2::ZERO));
            let seen = Rect::from_points(&corners);
            seen.min.distance(drawn.min) + seen.max.distance(drawn.max)
        };
        let boxes = (0..3).filter_map(|axis| self.deep_along(axis, &under, screen, drawn));
        boxes.map(|it| on_the_floor(session, it)).min_by(|a, b| unlikeness(a).total_cmp(&unlikeness(b)))
    }

    fn deep_along(&self, axis: usize, under: &[Point3<f64>], screen: &Screen, drawn: Rect) -> Option<Bounds> {
        let facing = Some(screen.view.forward()[axis].abs()).filter(|&it| it > LEAST_FACING)?;
        let depths = Vec::from_iter(under.iter().map(|point| point[axis]));
        let [near, far] = span(&depths, if facing > 0.99 { 0.0 } else { TRIM })?;
        let (middle, normal) = ((near + far) / 2.0, Vector3::ith(axis, 1.0));
        let edges = [drawn.left_center(), drawn.right_center(), drawn.center_top(), drawn.center_bottom()];
        let edges = edges.map(|edge| screen.ray(edge).on_plane(&(normal * middle).into(), &normal));
        let face = Bounds::of(edges.into_iter().collect::<Option<Vec<_>>>()?)?;
        let mut half_size = face.half_size();
        let shorter = half_size[(axis + 1) % 3].min(half_size[(axis + 2) % 3]);
        half_size[axis] = ((far - near) / 2.0 + self.radius).max(LEAST_DEPTH * shorter);
        Some(Bounds::around(face.centre(), half_size))
    }
}

/// Where a ray first strikes a fixed body, or with `only_planes`, a plane.
fn nearest(session: &Session, ray: &Ray, only_planes: bool) -> Option<Point3<f64>> {
    let set = session.stage.props.iter().filter(|it| !it.moves && (!only_planes || it.bounds.is_none()));
    set.filter_map(|prop| prop.hit(&prop.start, ray)).reduce(f64::min).map(|distance| ray.at(distance))
}

/// Without the part that is under an endless floor, where nothing goes and nothing is seen.
fn on_the_floor(session: &Session, mut bounds: Bounds) -> Bounds {
    let centre = bounds.centre();
    let down = Ray { origin: Point3::new(centre.x, bounds.max.y, centre.z), direction: -Vector3::y() };
    bounds.min.y = nearest(session, &down, true).map_or(bounds.min.y, |floor| floor.y.max(bounds.min.y));
    bounds
}
