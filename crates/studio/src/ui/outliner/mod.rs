//! The left panel: what is in the scene, the goals, and the takes.

mod goals;
mod listing;
mod scene;
mod takes;

use eframe::egui::{self, RichText, Ui};

pub use scene::focus_search;

use super::{UiContext, bar, edit_menu, icons, widgets};
use crate::command::{Addition, UiCommand};
use crate::session::{Item, Session};

type List = fn(&mut Ui, &mut UiContext);

pub fn show(ui: &mut Ui, cx: &mut UiContext) {
    let height = ui.available_height();
    // The scene has the room that the other lists, with their titles and hints, do not need.
    let rows = cx.session.shot().goals.len().max(2) + cx.session.document.now().takes.len().max(2);
    let below = 130.0 + 25.0 * rows as f32;
    let lists: [(&str, f32, List, List); 3] = [
        ("Scene", (height - below).max(0.36 * height), scene::show, |ui, cx| {
            widgets::bare_menu(ui, icons::PLUS, "Add to the scene", |ui| bar::scene_menu(ui, cx));
            scene::search(ui, cx);
        }),
        ("Goals", 0.3 * height, goals::show, |ui, cx| {
            widgets::bare_menu(ui, icons::PLUS, "Add a goal", |ui| {
                bar::goal_menu(ui, cx);
                ui.separator();
                cx.menu_item(ui, UiCommand::Add(Addition::Formation));
            })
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
    let (is_selected, is_active) = (cx.session.is_selected(&item), cx.session.selected == item);
    let response = widgets::row(ui, icon, label, is_selected, |ui| {
        extras(ui, cx);
        super::warnings::sign(ui, cx, &item);
    });
    respond(ui, cx, &response, [is_selected, is_active], |_| vec![item.clone()]);
    response
}

/// What clicks on a row do. A plain one selects its items, Ctrl adds or drops them, and Shift adds them.
fn respond(
    ui: &Ui,
    cx: &mut UiContext,
    response: &egui::Response,
    [is_selected, is_active]: [bool; 2],
    items: impl Fn(&Session) -> Vec<Item>,
) {
    let keys = ui.input(|input| input.modifiers);
    // What has been selected elsewhere, or has just been added, is brought into sight once.
    let id = egui::Id::unique("last shown in the outliner");
    if response.clicked() || (response.secondary_clicked() && !is_selected) {
        let items = items(cx.session);
        match items.iter().all(|item| cx.session.is_locked(item)) {
            true => cx.session.news.push("It is locked. Click its lock to select it".into()),
            false if keys.command => cx.session.toggle_selected(&items),
            false if keys.shift => cx.session.select_more(items),
            false => cx.session.select(items),
        }
        ui.data_mut(|data| data.insert_temp(id, cx.session.selected.clone()));
    } else if is_active && ui.data(|data| data.get_temp::<Item>(id)).as_ref() != Some(&cx.session.selected) {
        ui.data_mut(|data| data.insert_temp(id, cx.session.selected.clone()));
        response.scroll_to_me(None);
    }
    if response.double_clicked() && keys.is_none() {
        cx.commands.push(UiCommand::FrameSelection);
    }
    response.context_menu(|ui| {
        cx.menu_item(ui, UiCommand::FrameSelection);
        ui.separator();
        edit_menu::show(ui, cx);
    });
}
