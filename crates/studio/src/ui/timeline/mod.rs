//! The strip along the bottom: the playhead, impacts, breaks, keyframes, keys, and the windows of criteria.

mod breaks;
mod events;
mod goals;
mod keyframes;
mod locked;
mod range;

use eframe::egui::{
    self, Align, Align2, Button, Color32, FontId, Layout, PointerButton, Pos2, Rect, Response, Sense, Stroke,
    Ui, WidgetInfo, pos2, vec2,
};
use manyworlds_shot::{Clock, GoalKind, Speed, Time};

use super::{UiContext, icons, theme, widgets};
use crate::command::{Switch, UiCommand};
use crate::session::Session;

pub const HEIGHT: f32 = 80.0;
const RULER: f32 = 20.0;
/// Rows for the windows of criteria. More criteria than this share them.
const LANES: usize = 3;

/// Where physical times lie. Frames are evenly spaced, however the shot's speed changes.
struct TimeAxis {
    rect: Rect,
    clock: Clock,
    /// The seconds on screen at its ends.
    span: [f64; 2],
}

impl TimeAxis {
    fn x(&self, time: f64) -> f32 {
        let share = (self.clock.screen(time) - self.span[0]) / (self.span[1] - self.span[0]);
        // Dashes are made one by one, however far out of sight an end is.
        self.rect.left() + self.rect.width() * share.clamp(-1.0, 2.0) as f32
    }

    /// The height of a place so far below the ruler.
    fn y(&self, below: f32) -> f32 {
        self.rect.top() + RULER + below
    }

    /// Where the ruler's label for a time is centred.
    fn label(&self, time: f64) -> Pos2 {
        pos2(self.x(time), self.rect.top() + RULER / 2.0 + 1.0)
    }

    fn time(&self, x: f32) -> f64 {
        let share = ((x - self.rect.left()) / self.rect.width()).clamp(0.0, 1.0);
        self.clock.physical(self.span[0] + f64::from(share) * (self.span[1] - self.span[0]))
    }
}

pub fn show(ui: &mut Ui, cx: &mut UiContext) {
    ui.horizontal_centered(|ui| {
        transport(ui, cx);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            keep(ui, cx);
            ui.add_space(4.0);
            let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
            let clock = cx.session.clock();
            let inner = rect.shrink2(vec2(16.0, 0.0));
            let axis = &TimeAxis { rect: inner, span: span(cx.session, &response, inner), clock };
            ui.set_clip_rect(rect);
            response.widget_info(|| WidgetInfo::slider(true, cx.session.playback.time, "Timeline"));
            let slides =
                response.dragged_by(PointerButton::Middle) || response.drag_stopped_by(PointerButton::Middle);
            if let Some(pointer) = response.interact_pointer_pos().filter(|_| !slides) {
                cx.session.seek(axis.time(pointer.x));
            }
            ui.painter().rect_filled(rect, 6.0, cx.palette.sunken);
            slow_motion(ui, cx, axis);
            ruler(ui, cx, axis);
            locked::paint(ui, cx, axis);
            events::held(ui, cx, axis);
            events::unsimulated(ui, cx, axis);
            events::impacts(ui, cx, axis);
            range::brackets(ui, cx, axis);
            let shot = cx.session.shot().clone();
            let criteria = shot.goals.iter().filter(|goal| goal.is_criterion());
            for (lane, goal) in criteria.enumerate() {
                goals::criterion(ui, cx, axis, goal, lane % LANES);
            }
            playhead(ui, cx, axis);
            let taken = breaks::show(ui, cx, axis);
            events::marks(ui, cx, axis, taken);
            keyframes::show(ui, cx, axis);
            for key in
                shot.goals.iter().filter(|goal| matches!(goal.kind, GoalKind::Key | GoalKind::Formation))
            {
                goals::key(ui, cx, axis, key);
            }
        });
    });
}

/// The part of the shot that is shown, in seconds on screen. The wheel zooms it, and the middle button slides it.
fn span(session: &mut Session, response: &Response, rect: Rect) -> [f64; 2] {
    const FEWEST_FRAMES: usize = 8;
    let clock = session.clock();
    let (length, now) = (clock.screen(session.last_time()).max(1e-9), clock.screen(session.playback.time));
    let [mut from, to] = session.playback.zoom.unwrap_or([0.0, length]);
    let mut width = to - from;
    if let Some(pointer) = response.ctx.pointer_hover_pos().filter(|_| response.contains_pointer()) {
        let (wheel, pinch) = response.ctx.input(|input| (input.smooth_scroll_delta, input.zoom_delta()));
        let share = f64::from((pointer.x - rect.left()) / rect.width());
        let zoomed =
            (width / f64::from(pinch * (wheel.y * 0.004).exp())).max(clock.fps.time_of(FEWEST_FRAMES));
        let slide =
            wheel.x + if response.dragged_by(PointerButton::Middle) { response.drag_delta().x } else { 0.0 };
        from += share * (width - zoomed) - f64::from(slide / rect.width()) * zoomed;
        width = zoomed;
    } else if !(from..=to).contains(&now) {
        from = now - width / 2.0;
    }
    let from = from.min(length - width).max(0.0);
    session.playback.zoom = (width < length).then_some([from, from + width]);
    session.playback.zoom.unwrap_or([0.0, length])
}

fn transport(ui: &mut Ui, cx: &mut UiContext) {
    ui.allocate_ui_with_layout(vec2(174.0, 54.0), Layout::top_down(Align::Min), |ui| {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            cx.icon_button(ui, UiCommand::ToStart);
            let icon = if cx.session.playback.running { icons::PAUSE } else { icons::PLAY };
            cx.add(ui, UiCommand::Play, Button::new(format!(" {icon} ")).min_size(vec2(36.0, 26.0)));
            cx.icon_button(ui, UiCommand::ToEnd);
            cx.icon_button(ui, UiCommand::Toggle(Switch::Loop));
            range::menu(ui, cx);
        });
        ui.horizontal(|ui| {
            let (time, clock) = (cx.session.playback.time, cx.session.clock());
            let mut frame = cx.session.frame_number(time);
            let field =
                egui::DragValue::new(&mut frame).speed(0.2).prefix("frame ").update_while_editing(false);
            let field = ui.add_sized(vec2(80.0, 22.0), field).accessible_name("Current frame");
            if field.changed() || field.has_focus() {
                cx.session.seek(clock.resolve(Time::Frame(frame as f64)));
            }
            let (seconds, speed) = (clock.screen(time), clock.speed_at(time));
            widgets::cell(ui, 44.0, |ui| match clock.speed == Speed::default() {
                true => ui.weak(format!("{seconds:.2} s")),
                false => ui.colored_label(cx.palette.compared, format!("{speed:.2}×")).on_hover_text(format!(
                    "The shot's speed on this frame. {seconds:.2} s on screen have shown {time:.3} s of motion"
                )),
            });
        });
    });
}

fn keep(ui: &mut Ui, cx: &mut UiContext) {
    ui.allocate_ui_with_layout(vec2(124.0, 56.0), Layout::top_down_justified(Align::Center), |ui| {
        let is_kept = cx.session.starred().is_some();
        let (icon, label) = if is_kept { (icons::STARRED, "Kept") } else { (icons::STAR, "Keep as a take") };
        let star = Button::new((egui::RichText::new(icon).color(cx.palette.key), label));
        cx.add(ui, UiCommand::Star, star.min_size(vec2(0.0, 26.0)));
        cx.add(ui, UiCommand::Export, widgets::primary(cx.palette, icons::EXPORT, "Export…"));
    });
}

fn ruler(ui: &Ui, cx: &UiContext, axis: &TimeAxis) {
    let (shot, palette) = (cx.session.shot(), cx.palette);
    let [from, to] = axis.span.map(|seconds| shot.fps.frame_at(seconds));
    let frames_a_point = (to - from) as f32 / axis.rect.width();
    let mut steps = (0..9).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i64.pow(power)));
    let step = steps.find(|&step| step as f32 >= 48.0 * frames_a_point).unwrap_or(i64::MAX);
    let first = from + (-i64::from(shot.start_frame) - from as i64).rem_euclid(step) as usize;
    let (line, font) = (Stroke::new(1.0, palette.line.gamma_multiply(0.6)), FontId::proportional(10.5));
    for time in (first..=to).step_by(step as usize).map(|frame| axis.clock.time_of(frame)) {
        let (at, number) = (axis.label(time), cx.session.frame_number(time));
        ui.painter().vline(at.x, axis.y(0.0)..=axis.rect.bottom(), line);
        if (at.x - axis.x(cx.session.playback.time)).abs() >= 22.0 {
            ui.painter().text(at, Align2::CENTER_CENTER, number, font.clone(), palette.weak);
        }
    }
}

/// A speed that changes is drawn as a curve, over a shade that is deeper where the shot is slower.
fn slow_motion(ui: &Ui, cx: &UiContext, axis: &TimeAxis) {
    const STEP: f32 = 3.0;
    if axis.clock.speed.is_steady() {
        return;
    }
    let places =
        (0..=(axis.rect.width() / STEP) as u16).map(|step| axis.rect.left() + STEP * f32::from(step));
    let speeds: Vec<_> = places.map(|x| (x, axis.clock.speed_at(axis.time(x)) as f32)).collect();
    let fastest = speeds.iter().map(|it| it.1).fold(1.0, f32::max);
    let (top, bottom) = (axis.y(0.0), axis.rect.bottom() - 3.0);
    let curve: Vec<_> =
        speeds.iter().map(|&(x, speed)| pos2(x, bottom + (top - bottom) * speed / fastest)).collect();
    let mut shade = egui::Mesh::default();
    for point in &curve {
        let rect = Rect::from_min_max(pos2(point.x, top), *point + vec2(STEP, 0.0));
        shade.add_colored_rect(rect, cx.palette.compared.gamma_multiply(0.07));
    }
    ui.painter().add(shade);
    ui.painter().line(curve, Stroke::new(1.0, cx.palette.compared.gamma_multiply(0.5)));
}

fn playhead(ui: &Ui, cx: &UiContext, axis: &TimeAxis) {
    let (at, color) = (axis.label(cx.session.playback.time), cx.palette.accent);
    ui.painter().vline(at.x, axis.y(-2.0)..=axis.rect.bottom(), Stroke::new(2.0, color));
    let number = cx.session.frame_number(cx.session.playback.time).to_string();
    let galley = ui.painter().layout_no_wrap(number, theme::bold(11.0), Color32::WHITE);
    let rect = Rect::from_center_size(at, vec2(galley.size().x.max(12.0) + 10.0, 16.0));
    ui.painter().rect_filled(rect, 4.0, color);
    ui.painter().galley(rect.center() - galley.size() / 2.0, galley, Color32::WHITE);
}
