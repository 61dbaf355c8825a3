//! The tool that draws the curve on which the selected copies stand.

use std::collections::BTreeSet;

use eframe::egui::{Painter, Pos2, Stroke};
use nalgebra::{Point3, Vector3};

use super::Gesture;
use crate::command::Tool;
use crate::session::Session;
use crate::ui::UiContext;
use crate::view::{Screen, distance_to_segment};

/// A stroke is kept to within this many points, which smooths out a hand's tremble.
const STRAY: f32 = 3.0;

struct CurveStroke(Vec<Pos2>);

pub fn begin(session: &Session, at: Pos2) -> Option<Box<dyn Gesture>> {
    session.selected_arrangement()?.curve.as_ref()?;
    Some(Box::new(CurveStroke(vec![at])))
}

impl Gesture for CurveStroke {
    fn pass(&mut self, at: Pos2) {
        self.0.push(at);
    }

    fn follow(&mut self, session: &mut Session, screen: &Screen, pointer: Pos2, is_over: bool) {
        self.0.push(pointer);
        self.0.dedup();
        let Some(arrangement) = session.selected_arrangement().filter(|_| is_over) else { return };
        let base = arrangement.frame.translation.y;
        let mut points =
            Vec::from_iter(corners(&self.0).into_iter().filter_map(|at| ground(session, screen, at, base)));
        let least = arrangement.bounds.size().xz().max();
        points.dedup_by(|next, last| (next.0 - last.0).xz().norm() < least);
        if points.len() < 2 {
            return session.news.push("Draw a longer line, on the floor or on the set".into());
        }
        // The copies are set down on whatever the stroke has crossed, unless that is all one level.
        let crossed = Vec::from_iter(self.0.iter().filter_map(|&at| ground(session, screen, at, base)));
        let is_level = crossed.iter().all(|it| (it.0.y - points[0].0.y).abs() < 1e-6);
        let planes =
            (0..session.stage.props.len()).filter(|&body| session.stage.props[body].bounds.is_none());
        let on =
            BTreeSet::from_iter(crossed.iter().filter_map(|it| it.1).chain(planes).filter(|_| !is_level));
        let points = Vec::from_iter(points.iter().map(|it| it.0));
        session.draw_curve(&points, &Vec::from_iter(on));
        session.tool = Tool::Move;
    }

    fn paint(&self, painter: &Painter, cx: &UiContext, _: &Screen) {
        painter.line(self.0.clone(), Stroke::new(2.5, cx.palette.outline));
    }
}

/// The fewest of a line's points that keep it within [`STRAY`], by Douglas and Peucker's method.
fn corners(line: &[Pos2]) -> Vec<Pos2> {
    let [first, .., last] = *line else { return line.to_vec() };
    let strays = line.iter().map(|&point| distance_to_segment(point, [first, last])).enumerate();
    match strays.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|it| it.1 > STRAY) {
        Some((index, _)) => [&corners(&line[..=index])[..], &corners(&line[index..])[1..]].concat(),
        None => vec![first, last],
    }
}

/// The point of the set under the pointer, and its body. Where there is none, it is at the height `base`.
fn ground(session: &Session, screen: &Screen, at: Pos2, base: f64) -> Option<(Point3<f64>, Option<usize>)> {
    let (ray, own) = (screen.ray(at), session.selected_arrangement()?.table);
    let set = session.stage.props.iter().enumerate().filter(|it| !it.1.moves);
    let others = set.filter(|it| session.shot().bodies[it.0].table != Some(own));
    let hits = others.filter_map(|(body, prop)| Some((body, prop.hit(&prop.start, &ray)?)));
    match hits.min_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((body, way)) => Some((ray.at(way), Some(body))),
        None => Some((ray.on_plane(&Point3::new(0.0, base, 0.0), &Vector3::y())?, None)),
    }
}
