//! Marks and labels that are pinned to places in the scene.

use eframe::egui::{Painter, Pos2, Rect, Shape, Stroke, Ui, pos2, vec2};
use manyworlds_physics::ForceKind;
use manyworlds_shot::{Follow, Goal, GoalKind, Region, When, length};
use nalgebra::{Point3, Vector3};

use super::gizmo::arrow;
use super::scene_label::{LabelLink, SceneLabel};
use super::subject::GizmoTarget;
use crate::command::Tool;
use crate::session::{Item, Moment};
use crate::stage::box_edges;
use crate::ui::titles::goal_title;
use crate::ui::{UiContext, grouped, icons, warnings};
use crate::view::{Bounds, Screen};

/// Of the bodies that have a warning or a lock, no more are labelled.
const MOST_BODIES: usize = 8;

/// Paints the marks, and gives their labels.
pub fn show(ui: &Ui, cx: &UiContext, screen: &Screen) -> Vec<SceneLabel> {
    let stage = cx.session.stage.clone();
    pushes(ui.painter(), cx, screen);
    let mut labels = Vec::new();
    let mut label = |cx: &UiContext, goal: &Goal, at: Pos2, text: String| {
        let name = format!("Select {}", goal_title(cx.session, goal));
        let link = Some(LabelLink { item: Item::of(goal), name, tip: goal.label.clone() });
        labels.push(SceneLabel { at, text, color: cx.goal_look(goal.kind).1, link });
    };
    for marker in &stage.markers {
        let (goal, points) =
            (&stage.shot.goals[marker.goal], marker.points.iter().filter_map(|point| screen.project(point)));
        let Some(top) = points.min_by(|a, b| (a.y + 0.01 * a.x).total_cmp(&(b.y + 0.01 * b.x))) else {
            continue;
        };
        let count = cx.session.browser.count_of(goal);
        let count = count.map_or_else(String::new, |count| format!("  {}", grouped(count.left)));
        let (icon, name) = (cx.goal_look(goal.kind).0, goal.name.as_deref().unwrap_or(goal.kind.word()));
        let seen = if let Region::Frustum { .. } = marker.region { " in the picture" } else { "" };
        label(cx, goal, top, format!("{icon} {name}{seen}{count}"));
    }
    for goal in stage.shot.goals.iter().filter(|goal| goal.enabled) {
        if let Some(top) = goal.follow().and_then(|follow| path(ui.painter(), cx, screen, goal, follow)) {
            label(cx, goal, top, format!("{} {}", icons::SKETCH, goal.name.as_deref().unwrap_or("path")));
        }
    }
    for key in stage.shot.goals.iter().filter(|goal| goal.kind == GoalKind::Key) {
        let (session, place) = (&*cx.session, cx.session.place_of(key));
        let corners = stage.props[place.body].corners(&session.key_pose(key));
        let corners: Vec<_> = corners.filter_map(|it| screen.project(&it)).collect();
        let when = match (place.moment, key.when) {
            (Moment::Bounce(number), _) => format!("bounce {number}"),
            (Moment::Rest, When::At(time)) => format!("rest, {}", session.frame_number(time)),
            (Moment::Rest, _) => "end".into(),
            (Moment::Frame, When::Anytime) => continue,
            (Moment::Frame, _) => session.frame_number(place.time).to_string(),
        };
        let text = format!("{} {when}{}", icons::KEY, gap(ui.painter(), cx, screen, key).unwrap_or_default());
        if !corners.is_empty() {
            let outline = Rect::from_points(&corners);
            label(cx, key, pos2(outline.center().x, outline.bottom() + 27.0), text);
        }
    }
    labels.extend(super::formations::paint(ui.painter(), cx, screen));
    labels.extend(of_bodies(cx, screen));
    labels.extend(of_throw(cx, screen));
    labels
}

/// Over each body that has a warning, and each whose motion is locked.
fn of_bodies(cx: &UiContext, screen: &Screen) -> Vec<SceneLabel> {
    let session = &*cx.session;
    let label = |body: usize, text: &str, color, (name, tip): (&str, String)| {
        let corners = session.stage.props[body].corners(&session.drawn_pose(body));
        let corners = Vec::from_iter(corners.filter_map(|corner| screen.project(&corner)));
        let name = format!("{name} {}", session.shot().bodies[body].name);
        let link = Some(LabelLink { item: session.item_of(body), name, tip });
        let is_seen = !corners.is_empty() && session.is_drawn(body) && !session.is_hidden(body);
        is_seen.then(|| SceneLabel {
            at: Rect::from_points(&corners).center_top(),
            text: text.into(),
            color,
            link,
        })
    };
    let warned = warnings::by_body(session, MOST_BODIES).into_iter();
    let warned = warned.map(|(body, tip)| label(body, icons::WARNING, cx.palette.key, ("Warning on", tip)));
    // Labels on many would hide them, and the chip that counts them says enough.
    let locked = Some(session.motion_locks().bodies).filter(|it| it.len() <= MOST_BODIES).unwrap_or_default();
    let about = || ("Locked motion of", "Its motion is locked".into());
    let locked = locked.into_iter().map(|body| label(body, icons::PINNED, cx.palette.text, about()));
    warned.chain(locked).flatten().collect()
}

/// The speed of a throw that is being aimed.
fn of_throw(cx: &UiContext, screen: &Screen) -> Option<SceneLabel> {
    let is_aimed = cx.session.tool == Tool::Throw && !cx.session.playback.running;
    let body = cx.session.active_body().filter(|_| is_aimed)?;
    let (GizmoTarget::Throw { .. }, gizmo) = GizmoTarget::of(cx.session)? else { return None };
    let physical = cx.session.stage.uncut_body(body);
    let limit = (physical.vary.velocity.max() * 1e3).round() / 1e3;
    let text = format!("{:.2} m/s  ± {limit}", physical.velocity.norm());
    let at = screen.project(&gizmo.centre)? + vec2(64.0, -34.0);
    Some(SceneLabel { at, text, color: cx.palette.outline, link: None })
}

/// Draws a path to follow, with its marks while it is selected, and gives its highest place on the screen.
fn path(painter: &Painter, cx: &UiContext, screen: &Screen, goal: &Goal, follow: &Follow) -> Option<Pos2> {
    let places = Vec::from_iter(follow.marks.iter().map(|mark| screen.project(&mark.position.into())));
    let is_active = cx.session.selected == Item::of(goal) || cx.session.tool == Tool::Sketch;
    let color = cx.palette.key.gamma_multiply(if is_active { 1.0 } else { 0.7 });
    for seen in places.split(Option::is_none) {
        painter.line(seen.iter().flatten().copied().collect(), Stroke::new(1.5, color));
    }
    for &place in places.iter().flatten().filter(|_| is_active) {
        painter.circle_filled(place, 2.5, color);
    }
    places.into_iter().flatten().min_by(|a, b| a.y.total_cmp(&b.y))
}

/// If the selected or dragged key is missed, draws a line to where the body is, and returns words for its label.
fn gap(painter: &Painter, cx: &UiContext, screen: &Screen, key: &Goal) -> Option<String> {
    let session = &*cx.session;
    let is_dragged = session.director.dragged_key() == Some(key.index);
    let is_met = session.status(key)?.met || (is_dragged && session.director.gap.is_some_and(|gap| gap.met));
    if !key.enabled || is_met || !(is_dragged || session.selected == Item::of(key)) {
        return None;
    }
    let place = session.place_of(key);
    let (target, actual) = (session.key_pose(key), session.pose(place.body, place.time));
    // Dashes are made one by one, however far off the screen an end is.
    let ends = [target, actual]
        .map(|pose| Some(screen.rect.expand(2000.0).clamp(screen.project(&pose.translation.vector.into())?)));
    let stroke = Stroke::new(1.5, cx.palette.avoid);
    painter.extend(Shape::dashed_line(&[ends[0]?, ends[1]?], stroke, 5.0, 3.0));
    painter.circle_stroke(ends[1]?, 3.0, stroke);
    let distance = (target.translation.vector - actual.translation.vector).norm();
    let angle = target.rotation.angle_to(&actual.rotation);
    // It is in its place, and misses something that has no ghost.
    if distance < 1e-3 && angle < 0.017 {
        return Some("  missed".into());
    }
    let is_moved = distance > 1e-3 || angle < 0.017;
    let amount = if is_moved { length(distance) } else { format!("{:.0}°", angle.to_degrees()) };
    let searching = if is_dragged && session.director.searching.is_some() { ", searching…" } else { "" };
    Some(format!("  {amount} off{searching}"))
}

/// The pushes and torques that are acting.
fn pushes(painter: &Painter, cx: &UiContext, screen: &Screen) {
    let (session, time) = (&*cx.session, cx.session.playback.time);
    let blueprint = session.shot().scene.blueprint();
    let reach = |at: Point3<f64>, direction: Vector3<f64>, points: f64| {
        let tip = at + direction.try_normalize(0.0)? * points * screen.metres_a_point(&at);
        Some([screen.project(&at)?, screen.project(&tip)?])
    };
    for force in blueprint.forces.iter().filter(|force| (force.during[0]..=force.during[1]).contains(&time)) {
        let pose = session.pose(force.body, time);
        let (direction, point, local) = match force.kind {
            ForceKind::Push { force, point, local, .. } => (force, point, local),
            ForceKind::Torque { torque, local, .. } => (torque, None, local),
            ForceKind::Spring(_) | ForceKind::Field(_) => continue,
        };
        let direction = if local { pose * direction } else { direction };
        if let Some(ends) = reach(pose * Point3::from(point.unwrap_or_default()), direction, 52.0) {
            arrow(painter, ends, Stroke::new(2.0, cx.palette.compared));
        }
    }
}

/// The start velocity as an arrow, in a box of the velocities that may be drawn.
pub fn throw(
    painter: &Painter,
    cx: &UiContext,
    screen: &Screen,
    body: usize,
    tip: Point3<f64>,
    seconds: f64,
) {
    let (start, color) =
        (cx.session.stage.uncut_prop(body).start.translation.vector.into(), cx.palette.outline);
    let physical = cx.session.stage.uncut_body(body);
    let corners = Bounds::around(tip, physical.vary.velocity * seconds).corners();
    let line = |[from, to]: [Point3<f64>; 2]| Some([screen.project(&from)?, screen.project(&to)?]);
    for ends in box_edges(&corners).into_iter().filter_map(line) {
        painter.line_segment(ends, Stroke::new(1.0, color.gamma_multiply(0.7)));
    }
    for ends in corners.into_iter().filter_map(|corner| line([start, corner])) {
        painter.line_segment(ends, Stroke::new(1.0, color.gamma_multiply(0.2)));
    }
    if let Some(ends) = line([start, tip]) {
        arrow(painter, ends, Stroke::new(3.5, color));
    }
}
