//! The list of takes.

use eframe::egui::{RichText, Ui};

use crate::command::{Switch, UiCommand};
use crate::document::SavedTake;
use crate::ui::{UiContext, icons, widgets};

/// In characters. Its file's name must fit any system, however it is escaped.
const LONGEST_NAME: usize = 60;

pub fn show(ui: &mut Ui, cx: &mut UiContext) {
    let takes = cx.session.document.now().takes.clone();
    if takes.is_empty() {
        widgets::hint(ui, "Star a world to keep it with the shot.");
    }
    let (starred, renaming_id) = (cx.session.starred().cloned(), ui.make_persistent_id("renaming"));
    for (index, take) in takes.iter().enumerate() {
        if ui.data(|data| data.get_temp(renaming_id)) == Some(index) {
            if !rename(ui, cx, &takes, index) {
                ui.data_mut(|data| data.remove::<usize>(renaming_id));
            }
            continue;
        }
        let icon = RichText::new(icons::STARRED).color(cx.palette.key);
        let response =
            widgets::row(ui, icon, take.name.as_str().into(), starred.as_ref() == Some(take), |ui| {
                compare(ui, cx, take)
            });
        let mut begins_renaming = response.double_clicked();
        if response.clicked() && !begins_renaming {
            cx.session.choose_take(take);
        }
        let tip = "Click to play, double-click to rename, right-click for more";
        response.on_hover_text(tip).context_menu(|ui| {
            begins_renaming |= ui.button("Rename").clicked();
            if ui.button("Compare side by side").clicked() {
                cx.session.compare(Some(take));
                cx.session.switches.insert(Switch::SideBySide);
            }
            if ui.button("Export…").clicked() {
                cx.session.choose_take(take);
                cx.commands.push(UiCommand::Export);
            }
            if ui.button("Delete").clicked() {
                cx.session.document.change("delete a take", |now| drop(now.takes.remove(index)));
            }
        });
        if begins_renaming {
            ui.data_mut(|data| data.insert_temp(renaming_id, index));
            widgets::focus_text_field(ui, "Name of the take", &take.name);
        }
    }
}

fn compare(ui: &mut Ui, cx: &mut UiContext, take: &SavedTake) {
    let compared = cx.session.playback.compared.as_ref();
    let is_compared = compared.is_some_and(|it| it.choice.kept.as_ref() == Some(&take.world));
    let color = if is_compared { cx.palette.compared } else { cx.palette.weak };
    let icon = RichText::new(icons::COMPARE).color(color);
    if widgets::bare_button(ui, icon, &format!("Compare with {}", take.name)).clicked() {
        cx.session.compare((!is_compared).then_some(take));
    }
}

/// Shows the field that renames a take, and returns whether it is still being edited.
fn rename(ui: &mut Ui, cx: &mut UiContext, takes: &[SavedTake], index: usize) -> bool {
    if let Some(name) = widgets::text_field(ui, "Name of the take", &takes[index].name, "") {
        let name: String = name.chars().take(LONGEST_NAME).collect();
        let mut others = takes.iter().enumerate().filter(|(other, _)| *other != index);
        if others.any(|(_, it)| it.name.to_lowercase() == name.to_lowercase()) {
            cx.session.news.push(format!("Another take is already named “{name}”"));
        } else if !name.is_empty() {
            cx.session.document.change("rename a take", |now| now.takes[index].name = name);
        }
    }
    ui.ctx().text_edit_focused()
}
