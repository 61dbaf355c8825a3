//! The Sketch tool: a stroke gives a body a path to follow, and a drag on a path bends it.

mod place;

use eframe::egui::{Painter, Pos2, Stroke};
use nalgebra::Point3;

use self::place::{lift, start_of};
use super::Gesture;
use crate::session::{Session, Sketching};
use crate::ui::UiContext;
use crate::view::{Screen, distance_to_segment};

/// In points: how near a path a drag takes hold of it, and how near the body a stroke starts from it.
const GRASP: f32 = 7.0;
const SNAP: f32 = 30.0;
/// A path has a point about this often along its stroke, in points of the screen, and at most so many.
const SPACING: f32 = 14.0;
const MOST_POINTS: f32 = 60.0;
/// A bend fades out over this part of a path, either way.
const FADE: f64 = 0.2;

struct DrawPath {
    body: usize,
    stroke: Vec<Pos2>,
}

/// A path begins at the body's start. A stroke from anywhere else on its way would ruin the throw, so it only
/// takes the body back there.
struct Rewind {
    body: usize,
}

struct Bend {
    /// The index of its goal's table.
    index: usize,
    points: Vec<Point3<f64>>,
    /// The point that is held, and where the pointer took it.
    held: usize,
    from: Pos2,
}

pub fn begin(session: &Session, screen: &Screen, at: Pos2) -> Option<Box<dyn Gesture>> {
    let body = session.subject().filter(|_| !session.is_foreign())?;
    let start = screen.project(&start_of(session, body)).filter(|start| start.distance(at) < SNAP);
    let shown = session.position(body, session.playback.time);
    let is_on_body = screen.project(&shown).is_some_and(|shown| shown.distance(at) < SNAP);
    Some(match (start, grasp(session, screen, at)) {
        (Some(start), _) => Box::new(DrawPath { body, stroke: vec![start] }),
        (None, Some(bend)) if !is_on_body => Box::new(bend),
        _ if is_under_way(session) => Box::new(Rewind { body }),
        _ => Box::new(DrawPath { body, stroke: vec![at] }),
    })
}

/// Whether the playhead has passed the body's start.
pub fn is_under_way(session: &Session) -> bool {
    let start = |body: usize| session.on_frame(session.stage.props[body].released.unwrap_or(0.0));
    let has_left = |body| session.playback.time > start(body);
    session.subject().filter(|_| !session.is_foreign()).is_some_and(has_left)
}

/// The sketch under the pointer, held by its nearest point.
fn grasp(session: &Session, screen: &Screen, at: Pos2) -> Option<Bend> {
    session.sketches().filter(|goal| goal.enabled).find_map(|goal| {
        let points: Vec<Point3<f64>> = goal.follow()?.marks.iter().map(|mark| mark.position.into()).collect();
        let shown = points.iter().map(|point| screen.project(point)).collect::<Option<Vec<_>>>()?;
        let held =
            (0..shown.len()).min_by(|&a, &b| shown[a].distance(at).total_cmp(&shown[b].distance(at)))?;
        let is_near = shown.array_windows().any(|&ends| distance_to_segment(at, ends) < GRASP);
        is_near.then_some(Bend { index: goal.index, points, held, from: at })
    })
}

/// Places at even distances along a stroke, with both its ends. There are none if it is a mere flick.
fn evenly(stroke: &[Pos2]) -> Vec<Pos2> {
    let length: f32 = stroke.array_windows().map(|[from, to]| from.distance(*to)).sum();
    if length < 3.0 * SPACING {
        return Vec::new();
    }
    let count = (length / SPACING).min(MOST_POINTS - 1.0).round();
    let (mut places, mut gone) = (Vec::new(), 0.0);
    for [from, to] in stroke.array_windows() {
        let next = |places: &[Pos2]| length * places.len() as f32 / count;
        while (places.len() as f32) < count && next(&places) < gone + from.distance(*to) {
            places.push(from.lerp(*to, (next(&places) - gone) / from.distance(*to)));
        }
        gone += from.distance(*to);
    }
    places.extend(stroke.last());
    places
}

impl Gesture for DrawPath {
    fn pass(&mut self, pointer: Pos2) {
        // Shorter moves are mostly the steps between pixels, which would lengthen the stroke.
        if self.stroke.last().is_none_or(|last| last.distance(pointer) >= 3.0) {
            self.stroke.push(pointer);
        }
    }

    fn follow(&mut self, session: &mut Session, screen: &Screen, pointer: Pos2, is_over: bool) {
        self.pass(pointer);
        if !is_over {
            return;
        }
        let start = start_of(session, self.body);
        let landing = place::landing(session, screen, self.body, &self.stroke);
        let normal = place::plane(screen, landing.map(|landing| landing - start));
        let in_plane = |at| screen.ray(at).on_plane(&start, &normal);
        let mut points: Vec<_> = evenly(&self.stroke).into_iter().filter_map(in_plane).collect();
        if points.len() >= 2 {
            lift(session, self.body, &mut points);
            let index = session.draw_path(self.body, &points);
            session.director.sketching = Some(Sketching::Aim(index));
        }
    }

    fn paint(&self, painter: &Painter, cx: &UiContext, _: &Screen) {
        painter.line(self.stroke.clone(), Stroke::new(2.5, cx.palette.key));
    }
}

impl Gesture for Rewind {
    fn follow(&mut self, session: &mut Session, _: &Screen, _: Pos2, _: bool) {
        session.seek_start_of(self.body);
    }
}

impl Gesture for Bend {
    fn follow(&mut self, session: &mut Session, screen: &Screen, pointer: Pos2, is_over: bool) {
        let normal = place::plane(screen, self.points.last().map(|last| last - self.points[0]));
        let in_plane = |at| screen.ray(at).on_plane(&self.points[self.held], &normal);
        let [Some(from), Some(to)] = [self.from, pointer].map(in_plane) else {
            return;
        };
        let fade = (FADE * self.points.len() as f64).max(1.0);
        let bent = |(at, point): (usize, &Point3<f64>)| {
            let away = (at.abs_diff(self.held) as f64 / fade).min(1.0);
            point + (to - from) * (1.0 - away * away).powi(2)
        };
        let mut points: Vec<_> = self.points.iter().enumerate().map(bent).collect();
        if let Some(body) =
            session.sketches().find(|goal| goal.index == self.index).map(|goal| goal.bodies[0])
        {
            lift(session, body, &mut points);
        }
        session.move_path(self.index, &points);
        session.director.sketching = is_over.then_some(Sketching::Aim(self.index));
    }
}
