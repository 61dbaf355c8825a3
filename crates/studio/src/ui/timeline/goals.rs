//! Goals on the timeline: a diamond for each key or formation, and a bar for each criterion's window.

use eframe::egui::{self, CursorIcon, Rect, Role, Shape, Stroke, Ui, pos2, vec2};
use manyworlds_shot::{Goal, GoalKind, When};

use super::TimeAxis;
use crate::document::edit::Edit;
use crate::session::Item;
use crate::ui::titles::goal_title;
use crate::ui::{UiContext, widgets};

/// A handle that selects its goal, and gives the frame's time that it has been dragged to.
fn handle(
    ui: &Ui,
    cx: &mut UiContext,
    axis: &TimeAxis,
    goal: &Goal,
    rect: Rect,
    part: &str,
) -> (egui::Response, Option<f64>) {
    let name = format!("{part} of {}", goal_title(cx.session, goal));
    let id = ui.make_persistent_id((goal.kind.word(), goal.index, part));
    let response = widgets::hotspot(ui, rect, id, Role::Slider, &name);
    if response.clicked() || response.drag_started() {
        cx.session.selected = Item::of(goal);
    }
    let pointer = response.interact_pointer_pos().filter(|_| response.dragged());
    let time =
        pointer.map(|pointer| cx.session.on_frame(axis.time(pointer.x)).min(cx.session.shot().duration));
    let response = response.on_hover_cursor(CursorIcon::ResizeHorizontal);
    (response.on_hover_text(format!("{name}: drag to retime")), time)
}

fn retime(cx: &mut UiContext, goal: &Goal, [from, to]: [f64; 2]) {
    let (session, table) = (&mut *cx.session, format!("{}.{}", goal.kind.word(), goal.index));
    let moment = if matches!(goal.kind, GoalKind::Key | GoalKind::Formation) { "time" } else { "at" };
    let is_end = from >= session.last_time().min(session.shot().duration) && !goal.events.has_moment();
    let (key, value) = match () {
        _ if goal.kind == GoalKind::Follow && (is_end || from == to) => return,
        _ if is_end => (moment, "end".into()),
        _ if from == to => (moment, session.time_value(from)),
        _ => ("during", session.window_value([from, to])),
    };
    let times_rest = session.document.value(&table, "settles").is_some_and(|it| !it.is_bool());
    let key = if times_rest { "settles" } else { key };
    let others = [moment, "during"].into_iter().filter(|&it| it != key).map(|it| Edit::remove(&table, it));
    session.document.edit("retime a goal", others.chain([Edit::set(&table, key, value)]));
}

/// Solid for a want, and dashed for an avoid.
pub fn criterion(ui: &Ui, cx: &mut UiContext, axis: &TimeAxis, goal: &Goal, lane: usize) {
    let [from, to] = goal.when.window(cx.session.shot().duration);
    let is_selected = cx.session.selected == Item::of(goal);
    let color = cx.goal_look(goal.kind).1.gamma_multiply(if is_selected { 1.0 } else { 0.6 });
    let y = axis.y(32.0) + 5.5 * lane as f32;
    let (ends, stroke) = ([from, to].map(|time| pos2(axis.x(time), y)), Stroke::new(3.0, color));
    match goal.kind {
        GoalKind::Avoid => ui.painter().extend(Shape::dashed_line(&ends, stroke, 6.0, 4.0)),
        _ => drop(ui.painter().line_segment(ends, stroke)),
    }
    for (side, part) in ["Start", "End"].into_iter().enumerate() {
        let rect = Rect::from_center_size(ends[side] + vec2([-3.0, 3.0][side], 0.0), vec2(6.0, 6.0));
        ui.painter().rect_filled(rect, 1.5, color);
        if let (_, Some(time)) = handle(ui, cx, axis, goal, rect.expand2(vec2(2.0, 0.0)), part) {
            retime(cx, goal, if side == 0 { [time.min(to), to] } else { [from.min(time), time] });
        }
    }
}

/// Filled while it is pinned. Once it has been moved, the motion is steered to meet it.
pub fn key(ui: &Ui, cx: &mut UiContext, axis: &TimeAxis, goal: &Goal) {
    let (place, color) = (cx.session.place_of(goal), cx.palette.key);
    let [from, to] = match goal.when {
        When::Anytime if goal.events.has_moment() => [place.time; 2],
        When::Anytime => return,
        when => when.window(cx.session.shot().duration),
    };
    let at = pos2(axis.x((from + to) / 2.0), axis.y(22.0));
    if matches!(goal.when, When::During(_)) {
        ui.painter().hline(axis.x(from)..=axis.x(to), at.y, Stroke::new(3.0, color.gamma_multiply(0.6)));
    }
    let edge = if cx.session.selected == Item::of(goal) { cx.palette.strong } else { color };
    let corners =
        [vec2(0.0, -7.0), vec2(7.0, 0.0), vec2(0.0, 7.0), vec2(-7.0, 0.0)].map(|corner| at + corner);
    let fill = if goal.enabled { color } else { cx.palette.sunken };
    ui.painter().add(Shape::convex_polygon(corners.into(), fill, Stroke::new(1.5, edge)));
    let (response, time) = handle(ui, cx, axis, goal, Rect::from_center_size(at, vec2(16.0, 16.0)), "Time");
    if let Some(time) = time {
        let frames = cx.session.frame_number(to) - cx.session.frame_number(from);
        retime(cx, goal, [-frames / 2, frames - frames / 2].map(|by| cx.session.frames_after(time, by)));
        cx.session.seek(time);
    } else if response.clicked() {
        cx.session.seek((from + to) / 2.0);
    } else if response.drag_stopped() && goal.enabled && goal.kind == GoalKind::Key {
        cx.session.steer_to_key(goal.index);
    }
}
