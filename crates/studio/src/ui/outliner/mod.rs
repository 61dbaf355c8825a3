//! The left panel: what is in the scene, the goals, and the takes.

mod goals;
mod scene;
mod takes;

use eframe::egui::{self, RichText, Ui};

pub use goals::goal_title;
pub use scene::{TABLES, body_icon};

use super::{Desk, bar, icons, widgets};
use crate::command::Command;
use crate::session::Item;

type List = fn(&mut Ui, &mut Desk);

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let height = ui.available_height();
    let lists: [(&str, f32, List, List); 3] = [
        ("Scene", 0.36 * height, scene::show, |ui, desk| {
            widgets::bare_menu(ui, icons::PLUS, "Add to the scene", |ui| bar::scene_menu(ui, desk))
        }),
        ("Goals", 0.3 * height, goals::show, |ui, desk| {
            widgets::bare_menu(ui, icons::PLUS, "Add a goal", |ui| bar::goal_menu(ui, desk))
        }),
        ("Takes", f32::INFINITY, takes::show, |_, _| {}),
    ];
    for (title, most, list, extras) in lists {
        widgets::header(ui, title, |ui| extras(ui, desk));
        egui::ScrollArea::vertical().id_salt(title).max_height(most).auto_shrink([false, true]).show(
            ui,
            |ui| {
                ui.spacing_mut().item_spacing.y = 1.0;
                list(ui, desk);
            },
        );
        if most.is_finite() {
            ui.add(egui::Separator::default().spacing(12.0));
        }
    }
}

fn entry(
    ui: &mut Ui,
    desk: &mut Desk,
    item: Item,
    icon: RichText,
    label: RichText,
    extras: impl FnOnce(&mut Ui, &mut Desk),
) -> egui::Response {
    let response = widgets::row(ui, icon, label, desk.session.selected == item, |ui| extras(ui, desk));
    if response.clicked() || response.secondary_clicked() {
        desk.session.selected = item.clone();
    }
    // What has been selected elsewhere, or has just been added, is brought into sight once.
    let id = egui::Id::unique("last shown in the outliner");
    if desk.session.selected == item && ui.data(|data| data.get_temp::<Item>(id)).as_ref() != Some(&item) {
        ui.data_mut(|data| data.insert_temp(id, item));
        response.scroll_to_me(None);
    }
    if response.double_clicked() {
        desk.commands.push(Command::FrameSelection);
    }
    response.context_menu(|ui| {
        desk.menu_items(ui, [Command::FrameSelection, Command::Duplicate, Command::Delete])
    });
    response
}
