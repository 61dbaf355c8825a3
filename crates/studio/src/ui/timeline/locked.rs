//! The frames whose motion is locked.

use eframe::egui::{Align2, FontId, Rect, Ui, vec2};

use super::TimeAxis;
use crate::ui::{UiContext, icons};

pub fn paint(ui: &Ui, cx: &UiContext, axis: &TimeAxis) {
    let until = cx.session.locked_until();
    if until > 0.0 {
        let rect = Rect::from_x_y_ranges(axis.x(0.0)..=axis.x(until), axis.y(0.0)..=axis.rect.bottom());
        let (painter, font) = (ui.painter_at(rect), FontId::proportional(10.0));
        painter.rect_filled(rect, 0.0, cx.palette.accent.gamma_multiply(0.16));
        painter.text(
            rect.right_center() - vec2(3.0, 0.0),
            Align2::RIGHT_CENTER,
            icons::PINNED,
            font,
            cx.palette.weak,
        );
    }
}
