//! Questions that must be answered before anything else happens.

mod export;
mod help;
mod picker;
mod welcome;

use std::path::PathBuf;

use eframe::egui::{self, Align, Button, Key, Layout, Ui, vec2};
use manyworlds_shot::Source;

pub use export::{Batch, ExportChoices};
pub use picker::Picker;

use super::{Desk, icons, widgets};
use crate::command::Command;
use crate::document::project::{has_extension, stem};
use crate::document::recovery::Orphan;
use crate::session::{Role, Session};

pub enum Dialog {
    Welcome,
    Shortcuts,
    Export,
    Pick(Picker),
    /// What is this file to be in the shot?
    Role(PathBuf),
    /// The command would lose unsaved work.
    Unsaved(Command),
    Recover(Orphan),
}

/// What the artist has decided.
pub enum Answer {
    Cancel,
    Run(Command),
    ChooseExportFile,
    Import(PathBuf, Role),
    SaveThen(Command),
    DiscardThen(Command),
    Recover(Orphan),
    Abandon(Orphan),
}

/// What dialogs show and change, beside the session.
pub struct Drawer<'a> {
    pub examples: &'a [Source],
    pub recent: &'a [PathBuf],
    pub export: &'a mut ExportChoices,
}

impl Dialog {
    pub fn show(&mut self, context: &egui::Context, desk: &mut Desk, drawer: Drawer) -> Option<Answer> {
        let width: f32 = match self {
            Self::Welcome => 860.0,
            Self::Shortcuts => 640.0,
            Self::Pick(_) => 560.0,
            _ => 400.0,
        };
        let id = egui::Id::unique(("dialog", std::mem::discriminant(self)));
        let frame = egui::Frame::window(&context.global_style()).inner_margin(20);
        let modal = egui::Modal::new(id).frame(frame).show(context, |ui| {
            ui.set_width(width.min(context.content_rect().width() - 70.0));
            ui.spacing_mut().item_spacing.y = 7.0;
            match self {
                Self::Welcome => welcome::show(ui, desk, drawer.examples, drawer.recent),
                Self::Shortcuts => help::show(ui),
                Self::Export => drawer.export.show(ui, desk),
                Self::Pick(picker) => picker.show(ui, desk),
                Self::Role(path) => role(ui, desk.session, path),
                Self::Unsaved(command) => unsaved(ui, desk, command),
                Self::Recover(orphan) => recover(ui, desk, orphan),
            }
        });
        let is_dismissed = modal.should_close();
        modal.inner.or(is_dismissed.then_some(Answer::Cancel))
    }
}

/// The buttons at the foot of a dialog, the first of which Enter presses. Gives the place of the one pressed.
fn buttons(ui: &mut Ui, desk: &Desk, labels: &[&str]) -> Option<usize> {
    ui.add_space(6.0);
    let mut pressed = ui
        .input(|input| input.key_pressed(Key::Enter))
        .then_some(0)
        .filter(|_| ui.memory(|it| it.focused().is_none()));
    ui.allocate_ui_with_layout(
        vec2(ui.available_width(), 26.0),
        Layout::right_to_left(Align::Center),
        |ui| {
            for (place, label) in labels.iter().enumerate() {
                let button =
                    if place == 0 { widgets::primary(desk.palette, "", label) } else { Button::new(*label) };
                if ui.add_sized(vec2(92.0, 26.0), button).clicked() {
                    pressed = Some(place);
                }
            }
        },
    );
    pressed
}

fn role(ui: &mut Ui, session: &Session, path: &std::path::Path) -> Option<Answer> {
    ui.heading(format!("What is “{}”?", stem(path)));
    let mut roles = vec![
        (Role::Prop, icons::DIE, "A prop".to_owned(), "It is thrown or dropped, and physics moves it"),
        (
            Role::Set,
            icons::PLANE,
            "Part of the set".into(),
            "It stays where it was modelled, and props hit it",
        ),
    ];
    if has_extension(path, &["gltf", "glb"]) {
        roles.extend([
            (
                Role::Scene,
                icons::PARTS,
                "A whole scene".into(),
                "Each object becomes a body, with its animation and physics",
            ),
            (
                Role::Ragdoll,
                icons::FIGURE,
                "A ragdoll".into(),
                "Its skeleton follows its clip, and then falls",
            ),
        ]);
    }
    // An imported body always has the look of its node.
    let selected = session
        .selected_bodies()
        .first()
        .map(|&body| (&session.shot().bodies[body], &session.stage.props[body]));
    let table = selected
        .filter(|(body, prop)| body.binding.is_none() && prop.bounds.is_some())
        .and_then(|it| it.0.table);
    if let Some((table, name)) =
        table.and_then(|it| Some((it, session.document.value(&format!("body.{it}"), "name")?.as_str()?)))
    {
        roles.push((
            Role::Look(table),
            icons::MESH,
            format!("A new look for “{name}”"),
            "It collides as it did, so no motion changes",
        ));
    }
    let mut answer = None;
    for (role, icon, label, about) in roles {
        let mut text = egui::text::LayoutJob::default();
        text.append(
            &label,
            0.0,
            egui::TextFormat::simple(super::theme::bold(13.0), ui.visuals().strong_text_color()),
        );
        text.append(
            &format!("\n{about}"),
            0.0,
            egui::TextFormat::simple(egui::FontId::proportional(12.0), ui.visuals().weak_text_color()),
        );
        let button = Button::new((egui::RichText::new(icon).size(20.0), text))
            .gap(12.0)
            .min_size(vec2(ui.available_width(), 52.0));
        if ui.add(button).accessible_name(label).clicked() {
            answer = Some(Answer::Import(path.into(), role));
        }
    }
    answer
}

fn unsaved(ui: &mut Ui, desk: &Desk, command: &Command) -> Option<Answer> {
    ui.heading(format!("Save the changes to “{}”?", desk.session.home.title));
    ui.label("Goals, takes and the world in view are saved with the shot.");
    buttons(ui, desk, &["Save", "Cancel", "Don't save"]).map(|place| match place {
        0 => Answer::SaveThen(command.clone()),
        1 => Answer::Cancel,
        _ => Answer::DiscardThen(command.clone()),
    })
}

fn recover(ui: &mut Ui, desk: &Desk, orphan: &Orphan) -> Option<Answer> {
    ui.heading(format!("Recover “{}”?", orphan.home.title));
    ui.label("The studio did not close properly, and that shot had changes that were not saved.");
    buttons(ui, desk, &["Recover", "Later", "Discard"]).map(|place| match place {
        0 => Answer::Recover(orphan.clone()),
        1 => Answer::Cancel,
        _ => Answer::Abandon(orphan.clone()),
    })
}
