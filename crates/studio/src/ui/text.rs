//! The shot as its TOML, for reading and for editing by hand.

use eframe::egui::{self, TextEdit};

use crate::command::Switch;
use crate::session::Session;

pub fn show(context: &egui::Context, session: &mut Session) {
    let mut is_open = session.is_on(Switch::Text);
    let window = egui::Window::new("Shot as text").open(&mut is_open).collapsible(false);
    window.default_pos([260.0, 70.0]).default_size([440.0, 420.0]).show(context, |ui| {
        egui::ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            let mut text = session.document.now().text.to_string();
            let edit = TextEdit::multiline(&mut text).code_editor().desired_width(f32::INFINITY);
            if ui.add(edit).accessible_name("The shot's TOML").changed() {
                session.document.change("edit the text", |now| now.text = text.into());
            }
        });
    });
    if !is_open {
        session.switches.remove(&Switch::Text);
    }
}
