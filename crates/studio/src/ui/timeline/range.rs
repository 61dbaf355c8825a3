//! Which frames are played, and how fast. Neither changes the shot.

use eframe::egui::{self, Button, CursorIcon, Rect, Role, Stroke, Ui, pos2, vec2};

use super::TimeAxis;
use crate::command::UiCommand;
use crate::ui::{UiContext, widgets};

const SPEEDS: [f64; 6] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0];

/// A bracket at each end of the range, with what is outside it dimmed.
pub fn brackets(ui: &Ui, cx: &mut UiContext, axis: &TimeAxis) {
    let (range, whole) = (cx.session.range(), axis.rect.expand2(vec2(16.0, 0.0)));
    let is_set = cx.session.playback.range.is_some();
    for (end, (name, outward)) in
        [("Start of the range", -1.0), ("End of the range", 1.0)].into_iter().enumerate()
    {
        let x = axis.x(range[end]);
        if is_set {
            let outside = if end == 0 { whole.with_max_x(x) } else { whole.with_min_x(x) };
            ui.painter().rect_filled(outside, 0.0, cx.palette.weak.gamma_multiply(0.22));
        }
        let rect = Rect::from_two_pos(
            pos2(x + 2.0 * outward, axis.y(0.0)),
            pos2(x + 13.0 * outward, whole.bottom()),
        );
        let response = widgets::hotspot(ui, rect, ui.make_persistent_id(name), Role::Slider, name);
        let color =
            if response.hovered() || is_set { cx.palette.text } else { cx.palette.weak.gamma_multiply(0.6) };
        let (tips, back, [top, bottom]) =
            (x + 3.0 * outward, x + 8.0 * outward, [axis.y(4.0), whole.bottom() - 5.0]);
        ui.painter().line(
            vec![pos2(tips, top), pos2(back, top), pos2(back, bottom), pos2(tips, bottom)],
            Stroke::new(2.0, color),
        );
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
            cx.session.set_range_end(end, axis.time(pointer.x - 7.5 * outward));
        } else if response.double_clicked() {
            cx.session.playback.range = None;
        }
        let tip = format!(
            "{name}, on frame {}. Drag it, or double-click to play every frame",
            cx.session.frame_number(range[end])
        );
        response.on_hover_cursor(CursorIcon::ResizeHorizontal).on_hover_text(tip);
    }
}

pub fn menu(ui: &mut Ui, cx: &mut UiContext) {
    let speed = cx.session.playback.speed;
    let button = ui.add(Button::selectable(speed != 1.0, format!("{speed}×")).min_size(vec2(44.0, 26.0)));
    let button = button.accessible_name("Playback speed and range");
    egui::Popup::menu(
        &button.on_hover_text("How fast to play, and which frames. This does not change the shot"),
    )
    .show(|ui| {
        for option in SPEEDS {
            if widgets::checked_item(ui, option == speed, &format!("Play at {option}×")) {
                cx.session.playback.speed = option;
            }
        }
        ui.separator();
        cx.menu_items(ui, [UiCommand::StartRange, UiCommand::EndRange, UiCommand::ClearRange]);
    });
}
