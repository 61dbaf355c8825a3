//! The curve that copies stand on, with a handle on each of its points.

use eframe::egui::{Id, Pos2, Stroke, Ui};
use manyworlds_shot::Arrangement;
use nalgebra::{Point3, Vector3};
use toml_edit::Value;

use super::grip::{grip, hand_over};
use crate::command::Tool;
use crate::document::edit::{Edit, numbers};
use crate::session::Session;
use crate::ui::UiContext;
use crate::view::Screen;

/// Neighbouring points that are nearer than this on screen leave no room for a handle that adds one between them.
const ROOMY: f32 = 44.0;
/// A curve with more points than this has come from another program, and would be hidden by their handles.
const MOST_HANDLES: usize = 200;

/// The selected curve, on the first frame.
pub fn show(ui: &Ui, cx: &mut UiContext, screen: &Screen, are_handled: bool) {
    let has_curve = cx.session.selected_arrangement().is_some_and(|it| it.curve.is_some());
    if cx.session.tool == Tool::Curve && !has_curve && cx.session.is_built() {
        cx.session.tool = Tool::Move;
    }
    let is_start = cx.session.playback.time == 0.0 && cx.session.tool != Tool::Curve;
    let Some(arrangement) = cx.session.selected_arrangement().filter(|_| is_start).cloned() else { return };
    let Some(curve) = &arrangement.curve else { return };
    let project = |point: &Vector3<f64>| screen.project(&(arrangement.frame * Point3::from(*point)));
    let line = Vec::from_iter(curve.line().map(|point| project(&point)));
    for seen in line.split(Option::is_none) {
        ui.painter().line(seen.iter().flatten().copied().collect(), Stroke::new(1.5, cx.palette.outline));
    }
    let count = curve.points.len();
    if !are_handled || cx.session.tool != Tool::Move || count > MOST_HANDLES {
        return;
    }
    for (index, point) in curve.points.iter().enumerate() {
        let Some(at) = project(point) else { continue };
        let name = format!("Point {}", index + 1);
        let held = grip(ui, cx, point_id(index), &name, at, 4.5);
        let tip = format!("{name}: drag to move it, or right-click to remove it");
        let mut points = None;
        if let Some(to) = held.dragged_to.and_then(|to| level_with(&arrangement, point, screen, to)) {
            points.insert(curve.points.clone())[index] = to;
        } else if held.response.on_hover_text(tip).secondary_clicked()
            && count > 2 + usize::from(curve.is_closed)
        {
            points.insert(curve.points.clone()).remove(index);
        }
        // Until the shot is built again, its points are not those of the text.
        if let Some(points) = points.filter(|_| written_count(cx.session, &arrangement) == count) {
            set_points(cx.session, &arrangement, &points);
        }
    }
    for span in 0..count - usize::from(!curve.is_closed) {
        let ends = [span, (span + 1) % count].map(|index| project(&curve.points[index]));
        let middle = curve.middle_of(span);
        let ([Some(from), Some(to)], Some(at)) = (ends, project(&middle)) else { continue };
        if from.distance(to) < ROOMY {
            continue;
        }
        let name = format!("New point after {}", span + 1);
        let held = grip(ui, cx, Id::unique(("new point of a curve", span)), &name, at, 2.5);
        if held.response.drag_started() || held.response.clicked() {
            let mut points = curve.points.clone();
            points.insert(span + 1, middle);
            if held.response.dragged() {
                hand_over(ui, held.response.id, point_id(span + 1));
            }
            set_points(cx.session, &arrangement, &points);
        }
        held.response.on_hover_text("Drag to add a point");
    }
}

fn point_id(index: usize) -> Id {
    Id::unique(("point of a curve", index))
}

fn written_count(session: &Session, arrangement: &Arrangement) -> usize {
    session.document.count(&format!("body.{}.arrange.points", arrangement.table))
}

/// The point under the pointer that is as high as another, both in the arrangement's frame.
fn level_with(
    arrangement: &Arrangement,
    point: &Vector3<f64>,
    screen: &Screen,
    at: Pos2,
) -> Option<Vector3<f64>> {
    let frame = &arrangement.frame;
    let hit = screen.ray(at).on_plane(&(frame * Point3::from(*point)), &(frame * Vector3::y()))?;
    let own = frame.inverse_transform_point(&hit).coords.map(|it| (it * 1e4).round() / 1e4);
    Some(Vector3::new(own.x, point.y, own.z))
}

fn set_points(session: &mut Session, arrangement: &Arrangement, points: &[Vector3<f64>]) {
    let points = Value::from_iter(points.iter().map(numbers));
    session.document.edit(
        "change a curve",
        [Edit::set(&format!("body.{}", arrangement.table), "arrange.points", points)],
    );
}
