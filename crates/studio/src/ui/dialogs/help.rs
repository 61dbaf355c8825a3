//! The list of mouse actions and shortcuts.

use eframe::egui::{self, KeyboardShortcut, Ui};

use super::Answer;
use crate::command::SHORTCUTS;
use crate::ui::{icons, widgets};

const MOUSE: &[(&str, &str)] = &[
    ("Orbit", "Drag the background, or with the middle button, or Alt + left"),
    ("Pan", "Drag with the right button, or Shift + middle, or Alt + middle"),
    ("Zoom", "The wheel, or Ctrl + middle, or Alt + right"),
    ("Trackpad", "Two fingers orbit, and with Shift they pan. Pinch to zoom"),
    ("Select", "Click a body, a key's ghost or a region's label"),
    ("Select many", "Shift or Ctrl + click. Shift + drag adds a box, and Ctrl + drag takes one away"),
    ("Move by keys", "G, R or S, then X, Y or Z, then a number and Enter"),
    ("Play a world", "Click its path, its thumbnail or its dot"),
    ("Place a body", "Drag it on the first frame"),
    ("Steer the motion", "Drag the body on any later frame"),
    ("Timeline", "The wheel zooms it, and the middle button slides it"),
    ("Snap", "Hold Ctrl while you drag"),
];

pub fn show(ui: &mut Ui) -> Option<Answer> {
    let mut is_closed = false;
    widgets::header(ui, "Mouse and keys", |ui| {
        is_closed = widgets::bare_button(ui, icons::CLOSE, "Close").clicked()
    });
    let most = ui.ctx().content_rect().height() - 140.0;
    widgets::scrolled(most).auto_shrink([false, true]).show(ui, |ui| {
        let grid = |name| egui::Grid::new(name).min_row_height(16.0).spacing([14.0, 4.0]);
        grid("mouse").min_col_width(120.0).show(ui, mouse);
        ui.separator();
        grid("keys").show(ui, keys);
    });
    is_closed.then_some(Answer::Cancel)
}

fn mouse(ui: &mut Ui) {
    for &(action, how) in MOUSE {
        ui.label(action);
        ui.weak(how);
        ui.end_row();
    }
}

fn keys(ui: &mut Ui) {
    let commands: Vec<_> = SHORTCUTS.chunk_by(|a, b| a.0 == b.0).map(|keys| &keys[0]).collect();
    let rows = commands.len().div_ceil(3);
    for row in 0..rows {
        for (command, modifiers, key) in commands.iter().skip(row).step_by(rows) {
            ui.label(command.about().label.trim_end_matches('…'));
            ui.weak(widgets::shortcut_text(ui, &KeyboardShortcut::new(*modifiers, *key)) + "    ");
        }
        ui.end_row();
    }
}
