//! The keyframes of the selected body or camera, which can be dragged, eased and deleted.

use std::f32::consts::FRAC_PI_2;

use eframe::egui::{CursorIcon, Pos2, Rect, Role, Shape, Stroke, Ui, Vec2, pos2, vec2};
use manyworlds_shot::keys::EASES;

use super::TimeAxis;
use crate::session::WrittenKeyframe;
use crate::ui::{UiContext, icons, widgets};

/// Half the width of a mark, in points. Of keyframes that are nearer together, as baked ones are, only some get one.
const RADIUS: f32 = 5.5;
/// For each of [`EASES`].
const EASE_LABELS: [&str; 4] = ["No ease", "Ease in", "Ease out", "Ease in and out"];

pub fn show(ui: &Ui, cx: &mut UiContext, axis: &TimeAxis) {
    let (keyframes, y) = (cx.session.keyframes(), axis.y(22.0));
    let x = |keyframe: &WrittenKeyframe| axis.x(axis.clock.physical(keyframe.seconds));
    if let [first, .., last] = &keyframes[..] {
        ui.painter().hline(x(first)..=x(last), y, Stroke::new(1.5, cx.palette.outline.gamma_multiply(0.5)));
    }
    let mut taken = f32::NEG_INFINITY;
    for (index, keyframe) in keyframes.iter().enumerate() {
        let (at, id) = (pos2(x(keyframe), y), ui.make_persistent_id(("keyframe", index)));
        let is_clear = at.x - taken >= RADIUS && axis.rect.expand(RADIUS).x_range().contains(at.x);
        if !is_clear && !ui.ctx().is_being_dragged(id) {
            continue;
        }
        taken = at.x;
        let (name, time) = (format!("Keyframe {}", index + 1), axis.clock.physical(keyframe.seconds));
        let response =
            widgets::hotspot(ui, Rect::from_center_size(at, vec2(13.0, 16.0)), id, Role::Slider, &name);
        let is_lit = response.hovered() || cx.session.is_same_time(time, cx.session.playback.time);
        let edge = if is_lit { cx.palette.strong } else { cx.palette.sunken };
        ui.painter().add(Shape::convex_polygon(
            outline(at, EASES[keyframe.ease].1),
            cx.palette.outline,
            Stroke::new(1.2, edge),
        ));
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
            cx.session.retime_keyframe(index, axis.time(pointer.x));
        } else if response.clicked() || response.secondary_clicked() {
            cx.session.seek(time);
        }
        let tip = format!(
            "{name}, on frame {}. Drag it to another, or right-click to ease it",
            cx.session.frame_number(time)
        );
        response.on_hover_cursor(CursorIcon::ResizeHorizontal).on_hover_text(tip).context_menu(|ui| {
            for (ease, label) in EASE_LABELS.into_iter().enumerate() {
                if widgets::checked_item(ui, ease == keyframe.ease, label) {
                    cx.session.ease_keyframe(index, ease);
                }
            }
            ui.separator();
            let delete = ui.button((widgets::icon_slot(icons::TRASH), "Delete keyframe"));
            if delete.accessible_name("Delete keyframe").clicked() {
                cx.session.delete_keyframe(index);
            }
        });
    }
}

/// Each side is round if it is eased, and else pointed.
fn outline(at: Pos2, [arrives, leaves]: [bool; 2]) -> Vec<Pos2> {
    let half = |start: f32, is_round: bool| {
        let steps: u8 = if is_round { 8 } else { 2 };
        (0..steps).map(move |step| {
            at + RADIUS * Vec2::angled(start + 2.0 * FRAC_PI_2 * f32::from(step) / f32::from(steps))
        })
    };
    half(-FRAC_PI_2, leaves).chain(half(FRAC_PI_2, arrives)).collect()
}
