//! Arrangements, joints, ropes and springs in the viewport: what shows them, and the handles that change them.

mod curve;
mod grip;
mod joints;
mod target;

use eframe::egui::Ui;

pub use self::target::RigTarget;
use crate::ui::UiContext;
use crate::view::Screen;

/// `are_handled` is false while the pointer is for something else.
pub fn show(ui: &Ui, cx: &mut UiContext, screen: &Screen, are_handled: bool) {
    joints::show(ui, cx, screen, are_handled);
    curve::show(ui, cx, screen, are_handled);
}
