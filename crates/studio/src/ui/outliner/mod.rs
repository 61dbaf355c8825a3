//! The left panel: what is in the scene, the goals, and the takes.

mod goals;
mod scene;
mod takes;

use eframe::egui::{self, RichText, Ui};

use super::{UiContext, bar, icons, widgets};
use crate::command::UiCommand;
use crate::session::Item;

type List = fn(&mut Ui, &mut UiContext);

pub fn show(ui: &mut Ui, cx: &mut UiContext) {
    let height = ui.available_height();
    let lists: [(&str, f32, List, List); 3] = [
        ("Scene", 0.36 * height, scene::show, |ui, cx| {
            widgets::bare_menu(ui, icons::PLUS, "Add to the scene", |ui| bar::scene_menu(ui, cx))
        }),
        ("Goals", 0.3 * height, goals::show, |ui, cx| {
            widgets::bare_menu(ui, icons::PLUS, "Add a goal", |ui| bar::goal_menu(ui, cx))
        }),
        ("Takes", f32::INFINITY, takes::show, |_, _| {}),
    ];
    for (title, most, list, extras) in lists {
        widgets::header(ui, title, |ui| extras(ui, cx));
        let area = egui::ScrollArea::vertical().id_salt(title).max_height(most).auto_shrink([false, true]);
        area.show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            list(ui, cx);
        });
        if most.is_finite() {
            ui.add(egui::Separator::default().spacing(12.0));
        }
    }
}

fn entry(
    ui: &mut Ui,
    cx: &mut UiContext,
    item: Item,
    icon: RichText,
    label: RichText,
    extras: impl FnOnce(&mut Ui, &mut UiContext),
) -> egui::Response {
    let response = widgets::row(ui, icon, label, cx.session.is_selected(&item), |ui| {
        extras(ui, cx);
        super::warnings::sign(ui, cx, &item);
    });
    if response.clicked() && ui.input(|input| input.modifiers.command || input.modifiers.shift) {
        cx.session.toggle_selected(item.clone());
    } else if response.clicked() || (response.secondary_clicked() && !cx.session.is_selected(&item)) {
        cx.session.select([item.clone()]);
    }
    // What has been selected elsewhere, or has just been added, is brought into sight once.
    let id = egui::Id::unique("last shown in the outliner");
    if cx.session.selected == item && ui.data(|data| data.get_temp::<Item>(id)).as_ref() != Some(&item) {
        ui.data_mut(|data| data.insert_temp(id, item));
        response.scroll_to_me(None);
    }
    if response.double_clicked() {
        cx.commands.push(UiCommand::FrameSelection);
    }
    response.context_menu(|ui| {
        cx.menu_items(ui, [UiCommand::FrameSelection, UiCommand::Duplicate, UiCommand::Delete])
    });
    response
}
