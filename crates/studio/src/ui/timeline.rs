//! The strip along the bottom: the playhead, impacts, keys, and the windows of criteria.

use eframe::egui::{
    self, Align, Align2, Button, Color32, CursorIcon, FontId, Layout, Rect, Role, Sense, Shape, Stroke, Ui,
    WidgetInfo, pos2, vec2,
};
use manyworlds_shot::{Goal, GoalKind, When};

use super::outliner::goal_title;
use super::{Desk, icons, theme, widgets};
use crate::command::{Command, Switch};
use crate::document::edit::{self, Edit};
use crate::session::Item;

pub const HEIGHT: f32 = 80.0;
const RULER: f32 = 20.0;
/// Rows for the windows of criteria. More criteria than this share them.
const LANES: usize = 3;

/// Where times lie on the screen.
#[derive(Clone, Copy)]
struct Track {
    rect: Rect,
    length: f64,
}

impl Track {
    fn x(&self, time: f64) -> f32 {
        self.rect.left() + self.rect.width() * (time / self.length).min(1.0) as f32
    }

    fn time(&self, x: f32) -> f64 {
        f64::from(((x - self.rect.left()) / self.rect.width()).clamp(0.0, 1.0)) * self.length
    }
}

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    ui.horizontal_centered(|ui| {
        transport(ui, desk);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            keep(ui, desk);
            ui.add_space(4.0);
            let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
            let track =
                Track { rect: rect.shrink2(vec2(16.0, 0.0)), length: desk.session.last_time().max(1e-9) };
            response.widget_info(|| WidgetInfo::slider(true, desk.session.playback.time, "Timeline"));
            if let Some(pointer) = response.interact_pointer_pos() {
                desk.session.seek(track.time(pointer.x));
            }
            ui.painter().rect_filled(rect, 6.0, desk.palette.sunken);
            ruler(ui, desk, track);
            impacts(ui, desk, track);
            let shot = desk.session.shot().clone();
            let criteria = shot.goals.iter().filter(|goal| goal.enabled && goal.kind != GoalKind::Key);
            criteria.enumerate().for_each(|(lane, goal)| criterion(ui, desk, track, goal, lane % LANES));
            playhead(ui, desk, track);
            shot.goals
                .iter()
                .filter(|goal| goal.kind == GoalKind::Key)
                .for_each(|goal| key(ui, desk, track, goal));
        });
    });
}

fn transport(ui: &mut Ui, desk: &mut Desk) {
    ui.allocate_ui_with_layout(vec2(132.0, 54.0), Layout::top_down(Align::Min), |ui| {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            desk.icon_button(ui, Command::ToStart);
            let icon = if desk.session.playback.running { icons::PAUSE } else { icons::PLAY };
            desk.add(ui, Command::Play, Button::new(format!(" {icon} ")).min_size(vec2(36.0, 26.0)));
            desk.icon_button(ui, Command::ToEnd);
            desk.icon_button(ui, Command::Toggle(Switch::Loop));
        });
        ui.horizontal(|ui| {
            let (time, shot) = (desk.session.playback.time, desk.session.shot().clone());
            let mut frame = desk.session.frame_number(time);
            let field =
                egui::DragValue::new(&mut frame).speed(0.2).prefix("frame ").update_while_editing(false);
            let field = ui.add_sized(vec2(80.0, 22.0), field).accessible_name("Current frame");
            if field.changed() || field.has_focus() {
                desk.session.seek((frame - i64::from(shot.start_frame)) as f64 / shot.fps.per_second());
            }
            widgets::cell(ui, 44.0, |ui| ui.weak(format!("{time:.2} s")));
        });
    });
}

fn keep(ui: &mut Ui, desk: &mut Desk) {
    ui.allocate_ui_with_layout(vec2(124.0, 56.0), Layout::top_down_justified(Align::Center), |ui| {
        let (icon, label) = if desk.session.starred().is_some() {
            (icons::STARRED, "Kept")
        } else {
            (icons::STAR, "Keep as a take")
        };
        let star = Button::new((egui::RichText::new(icon).color(desk.palette.key), label));
        desk.add(ui, Command::Star, star.min_size(vec2(0.0, 26.0)));
        desk.add(ui, Command::Export, widgets::primary(desk.palette, icons::EXPORT, "Export…"));
    });
}

fn ruler(ui: &Ui, desk: &Desk, track: Track) {
    let (shot, palette) = (desk.session.shot(), desk.palette);
    let frames_a_point = shot.last_frame() as f32 / track.rect.width();
    let mut steps = (0..9).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i64.pow(power)));
    let step = steps.find(|&step| step as f32 >= 48.0 * frames_a_point).unwrap_or(i64::MAX);
    let first = (-i64::from(shot.start_frame)).rem_euclid(step) as usize;
    for frame in (first..=shot.last_frame()).step_by(step as usize) {
        let time = shot.fps.time_of(frame);
        let (x, top) = (track.x(time), track.rect.top());
        ui.painter().vline(
            x,
            top + RULER..=track.rect.bottom(),
            Stroke::new(1.0, palette.line.gamma_multiply(0.6)),
        );
        if (x - track.x(desk.session.playback.time)).abs() < 22.0 {
            continue;
        }
        let number = desk.session.frame_number(time);
        ui.painter().text(
            pos2(x, top + RULER / 2.0 + 1.0),
            Align2::CENTER_CENTER,
            number,
            FontId::proportional(10.5),
            palette.weak,
        );
    }
}

/// A tick for each impact of the watched bodies, taller for a faster one.
fn impacts(ui: &Ui, desk: &Desk, track: Track) {
    let Some(impacts) = desk.session.playing().and_then(|playing| playing.motion.impacts()) else { return };
    let watched = desk.session.watched_bodies();
    // One tick for each point of the width, however many impacts fall there.
    let mut speeds = vec![0.0_f64; track.rect.width().max(0.0) as usize + 1];
    for impact in impacts.iter().filter(|impact| impact.bodies.iter().any(|body| watched.contains(body))) {
        if let Some(speed) = speeds.get_mut((track.x(impact.time) - track.rect.left()) as usize) {
            *speed = speed.max(impact.speed);
        }
    }
    let (fastest, bottom) = (speeds.iter().copied().fold(0.0, f64::max), track.rect.top() + RULER + 23.0);
    for (place, speed) in speeds.iter().enumerate().filter(|it| *it.1 > 0.0) {
        let height = 4.0 + 16.0 * (speed / fastest).sqrt() as f32;
        ui.painter().vline(
            track.rect.left() + place as f32,
            bottom - height..=bottom,
            Stroke::new(1.5, desk.palette.text),
        );
    }
}

fn playhead(ui: &Ui, desk: &Desk, track: Track) {
    let (x, color) = (track.x(desk.session.playback.time), desk.palette.accent);
    ui.painter().vline(x, track.rect.top() + RULER - 2.0..=track.rect.bottom(), Stroke::new(2.0, color));
    let number = desk.session.frame_number(desk.session.playback.time).to_string();
    let galley = ui.painter().layout_no_wrap(number, theme::bold(11.0), Color32::WHITE);
    let rect = Rect::from_center_size(
        pos2(x, track.rect.top() + RULER / 2.0 + 1.0),
        vec2(galley.size().x.max(12.0) + 10.0, 16.0),
    );
    ui.painter().rect_filled(rect, 4.0, color);
    ui.painter().galley(rect.center() - galley.size() / 2.0, galley, Color32::WHITE);
}

/// A handle that selects its goal, and gives the frame's time that it has been dragged to.
fn handle(
    ui: &Ui,
    desk: &mut Desk,
    track: Track,
    goal: &Goal,
    rect: Rect,
    part: &str,
) -> (egui::Response, Option<f64>) {
    let name = format!("{part} of {}", goal_title(desk.session, goal));
    let response = ui.interact(
        rect,
        ui.make_persistent_id((goal.kind.word(), goal.index, part)),
        Sense::click_and_drag(),
    );
    response.widget_info(|| WidgetInfo::labeled(Role::Slider, true, &name));
    if response.clicked() || response.drag_started() {
        desk.session.selected = Item::of(goal);
    }
    let pointer = response.interact_pointer_pos().filter(|_| response.dragged());
    let time =
        pointer.map(|pointer| desk.session.on_frame(track.time(pointer.x)).min(desk.session.shot().duration));
    (
        response
            .on_hover_cursor(CursorIcon::ResizeHorizontal)
            .on_hover_text(format!("{name}: drag to retime")),
        time,
    )
}

fn retime(desk: &mut Desk, goal: &Goal, [from, to]: [f64; 2]) {
    let table = format!("{}.{}", goal.kind.word(), goal.index);
    let moment = if goal.kind == GoalKind::Key { "time" } else { "at" };
    let end = desk.session.last_time().min(desk.session.shot().duration);
    let (key, other, value) = match () {
        _ if from >= end => (moment, "during", "end".into()),
        _ if from == to => (moment, "during", edit::number(from)),
        _ => ("during", moment, edit::numbers(&[from, to])),
    };
    desk.session.document.edit("retime a goal", [Edit::remove(&table, other), Edit::set(&table, key, value)]);
}

/// Solid for a want, and dashed for an avoid.
fn criterion(ui: &Ui, desk: &mut Desk, track: Track, goal: &Goal, lane: usize) {
    let [from, to] = goal.when.window(desk.session.shot().duration);
    let is_selected = desk.session.selected == Item::of(goal);
    let color = desk.goal_look(goal.kind).1.gamma_multiply(if is_selected { 1.0 } else { 0.6 });
    let y = track.rect.top() + RULER + 29.0 + 6.5 * lane as f32;
    let (ends, stroke) = ([from, to].map(|time| pos2(track.x(time), y)), Stroke::new(3.0, color));
    match goal.kind {
        GoalKind::Avoid => ui.painter().extend(Shape::dashed_line(&ends, stroke, 6.0, 4.0)),
        _ => drop(ui.painter().line_segment(ends, stroke)),
    }
    for (side, part) in ["Start", "End"].into_iter().enumerate() {
        let rect = Rect::from_center_size(ends[side] + vec2([-3.0, 3.0][side], 0.0), vec2(6.0, 6.0));
        ui.painter().rect_filled(rect, 1.5, color);
        if let (_, Some(time)) = handle(ui, desk, track, goal, rect.expand2(vec2(2.0, 0.0)), part) {
            retime(desk, goal, if side == 0 { [time.min(to), to] } else { [from.min(time), time] });
        }
    }
}

/// Filled while it is pinned. Once it has been moved, the motion is steered to meet it.
fn key(ui: &Ui, desk: &mut Desk, track: Track, goal: &Goal) {
    let (place, color) = (desk.session.place_of(goal), desk.palette.key);
    let [from, to] = goal.when.window(desk.session.shot().duration);
    let at = pos2(track.x(place.time), track.rect.top() + RULER + 13.0);
    if matches!(goal.when, When::During(_)) {
        ui.painter().hline(track.x(from)..=track.x(to), at.y, Stroke::new(3.0, color.gamma_multiply(0.6)));
    }
    let edge = if desk.session.selected == Item::of(goal) { desk.palette.strong } else { color };
    let corners =
        [vec2(0.0, -7.0), vec2(7.0, 0.0), vec2(0.0, 7.0), vec2(-7.0, 0.0)].map(|corner| at + corner);
    ui.painter().add(Shape::convex_polygon(
        corners.into(),
        if goal.enabled { color } else { desk.palette.sunken },
        Stroke::new(1.5, edge),
    ));
    let (response, time) =
        handle(ui, desk, track, goal, Rect::from_center_size(at, vec2(16.0, 16.0)), "Time");
    if let Some(time) = time {
        let half = ((to - from) / 2.0).min(time).min(desk.session.shot().duration - time);
        retime(desk, goal, [time - half, time + half]);
        desk.session.seek(time);
    } else if response.clicked() {
        desk.session.seek(place.time);
    } else if response.drag_stopped() && goal.enabled {
        desk.session.steer_to_key(goal.index);
    }
}
