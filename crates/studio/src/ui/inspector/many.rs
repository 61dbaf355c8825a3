//! The top of the inspector while many things are selected.

use eframe::egui::{Label, RichText, Ui};

use super::peers::Peers;
use crate::command::{EditAction, UiCommand};
use crate::ui::{UiContext, edit_menu, grouped, icons, theme, widgets};

/// A whole group has its name there, which can be changed.
pub fn title(ui: &mut Ui, cx: &mut UiContext) {
    let group = cx.session.selected_group().map(|group| group.name.clone());
    let count = cx.session.selected_items().count() as u64;
    ui.horizontal(|ui| {
        ui.label(RichText::new(if group.is_some() { icons::FOLDER } else { icons::SELECT }).size(14.0));
        widgets::cell(ui, ui.available_width() - 140.0, |ui| match group {
            Some(old) => {
                let new = ui.push_id(&old, |ui| widgets::text_field(ui, "Name of the group", &old, "")).inner;
                new.filter(|new| !new.is_empty())
                    .into_iter()
                    .for_each(|new| cx.session.rename_group(&old, &new));
            }
            None => {
                let text = RichText::new(format!("{} selected", grouped(count))).font(theme::bold(12.5));
                ui.add(Label::new(text.strong()).truncate());
            }
        });
        for action in [EditAction::Glue, EditAction::Fracture, EditAction::Drop] {
            cx.icon_button(ui, UiCommand::Edit(action));
        }
        cx.icon_button(ui, UiCommand::Delete);
    });
}

pub fn summary(ui: &mut Ui, cx: &mut UiContext, peers: Option<&Peers>) {
    if EditAction::Align(0, crate::command::Extreme::Least).availability(cx.session).is_ok() {
        edit_menu::line_up(ui, cx);
        ui.add_space(4.0);
    }
    let kind = cx.session.kind_of(&cx.session.selected);
    let text = match peers {
        Some(peers) if kind == "body" => {
            format!("These fields set all {} bodies.", grouped(peers.count() as u64))
        }
        Some(peers) => format!("These fields set all {} {kind}s.", grouped(peers.count() as u64)),
        None => format!("These fields are those of the {kind} that was selected last."),
    };
    widgets::hint(ui, &text);
}
