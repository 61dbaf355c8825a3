//! Questions that must be answered before anything else happens.

mod export;
mod help;
mod picker;
mod playblast;
mod welcome;

use std::path::PathBuf;

use eframe::egui::{self, Align, Button, Key, Layout, TextFormat, Ui, vec2};
use manyworlds_shot::Source;

pub use export::{ExportChoices, ExportScope};
pub use picker::Picker;
pub use playblast::{PlayblastChoices, PlayblastView};

use super::{UiContext, icons, theme, widgets};
use crate::command::{FileAction, UiCommand};
use crate::document::project::{has_extension, stem};
use crate::document::recovery::Backup;
use crate::session::{ImportRole, Session};

pub enum Dialog {
    Welcome,
    Shortcuts,
    Export,
    Playblast,
    Pick(Picker),
    /// What is this file to be in the shot?
    Role(PathBuf),
    /// The command would lose unsaved work.
    Unsaved(UiCommand),
    Recover(Backup),
}

/// What the artist has decided.
pub enum Answer {
    Cancel,
    Run(UiCommand),
    ChooseFile(FileAction),
    Import(PathBuf, ImportRole),
    SaveThen(UiCommand),
    DiscardThen(UiCommand),
    Recover(Backup),
    Abandon(Backup),
}

/// What dialogs show and change, beside the session.
pub struct DialogData<'a> {
    pub examples: &'a [Source],
    pub recent: &'a [PathBuf],
    pub export: &'a mut ExportChoices,
    pub playblast: &'a mut PlayblastChoices,
}

impl Dialog {
    pub fn show(&mut self, context: &egui::Context, cx: &mut UiContext, data: DialogData) -> Option<Answer> {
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
                Self::Welcome => welcome::show(ui, cx, data.examples, data.recent),
                Self::Shortcuts => help::show(ui),
                Self::Export => data.export.show(ui, cx),
                Self::Playblast => data.playblast.show(ui, cx),
                Self::Pick(picker) => picker.show(ui, cx),
                Self::Role(path) => role(ui, cx.session, path),
                Self::Unsaved(command) => unsaved(ui, cx, command),
                Self::Recover(backup) => recover(ui, cx, backup),
            }
        });
        raise_lists(context, modal.response.layer_id);
        let is_dismissed = modal.should_close();
        modal.inner.or(is_dismissed.then_some(Answer::Cancel))
    }
}

/// A press brings a dialog to the front. If the release that opens one of its lists comes in the same frame, as a quick
/// click's does, the list would stay behind it.
fn raise_lists(context: &egui::Context, dialog: egui::LayerId) {
    if egui::Popup::is_any_open(context) {
        let layers = context.memory(|memory| memory.areas().visible_layer_ids());
        let lists = layers.into_iter().filter(|layer| layer.order == dialog.order && *layer != dialog);
        lists.for_each(|list| context.set_sublayer(dialog, list));
    }
}

/// The buttons at the foot of a dialog, the first of which Enter presses. Gives the place of the one pressed.
fn buttons(ui: &mut Ui, cx: &UiContext, labels: &[&str]) -> Option<usize> {
    ui.add_space(6.0);
    let is_enter = ui.input(|input| input.key_pressed(Key::Enter));
    let mut pressed = (is_enter && ui.memory(|it| it.focused().is_none())).then_some(0);
    let layout = Layout::right_to_left(Align::Center);
    ui.allocate_ui_with_layout(vec2(ui.available_width(), 26.0), layout, |ui| {
        for (place, label) in labels.iter().enumerate() {
            let button =
                if place == 0 { widgets::primary(cx.palette, "", label) } else { Button::new(*label) };
            if ui.add_sized(vec2(92.0, 26.0), button).clicked() {
                pressed = Some(place);
            }
        }
    });
    pressed
}

fn role(ui: &mut Ui, session: &Session, path: &std::path::Path) -> Option<Answer> {
    ui.heading(format!("What is “{}”?", stem(path)));
    let mut answer = None;
    let mut offer = |role, icon: &str, label: &str, about: &str| {
        let (mut text, visuals) = (egui::text::LayoutJob::default(), ui.visuals());
        text.append(label, 0.0, TextFormat::simple(theme::bold(13.0), visuals.strong_text_color()));
        let small = TextFormat::simple(egui::FontId::proportional(12.0), visuals.weak_text_color());
        text.append(&format!("\n{about}"), 0.0, small);
        let button = Button::new((egui::RichText::new(icon).size(20.0), text)).gap(12.0);
        if ui.add(button.min_size(vec2(ui.available_width(), 52.0))).accessible_name(label).clicked() {
            answer = Some(Answer::Import(path.into(), role));
        }
    };
    offer(ImportRole::Prop, icons::DIE, "A prop", "It is thrown or dropped, and physics moves it");
    offer(
        ImportRole::Breakable,
        icons::FRACTURE,
        "A prop that breaks",
        "It is cut into pieces, which a blow parts",
    );
    let about = "It stays where it was modelled, and props hit it";
    offer(ImportRole::Set, icons::PLANE, "Part of the set", about);
    if manyworlds_formats::MeshFormat::is_scene(path) {
        let about = "Each object becomes a body, with its animation and physics";
        offer(ImportRole::Scene, icons::PARTS, "A whole scene", about);
        let about = "The same, but its objects are fixed until you free them";
        offer(ImportRole::FixedScene, icons::PLANE, "A whole set", about);
    }
    if has_extension(path, &["gltf", "glb", "fbx"]) {
        let about = "Its skeleton follows its clip, and then falls";
        offer(ImportRole::Ragdoll, icons::FIGURE, "A ragdoll", about);
    }
    if let Some((table, name)) = restylable(session) {
        let about = "It collides as it did, so no motion changes";
        offer(ImportRole::Look(table), icons::MESH, &format!("A new look for “{name}”"), about);
    }
    answer
}

/// The table and name of the selected body, if a mesh can be its look. An imported body has the look of its node.
fn restylable(session: &Session) -> Option<(usize, &str)> {
    let index = *session.selected_bodies().first()?;
    let body = &session.shot().bodies[index];
    let table = body
        .table
        .filter(|_| body.uncut().binding.is_none() && session.stage.props[index].bounds.is_some())?;
    Some((table, session.document.value(&format!("body.{table}"), "name")?.as_str()?))
}

fn unsaved(ui: &mut Ui, cx: &UiContext, command: &UiCommand) -> Option<Answer> {
    ui.heading(format!("Save the changes to “{}”?", cx.session.location.title));
    ui.label("Goals, takes and the world in view are saved with the shot.");
    buttons(ui, cx, &["Save", "Cancel", "Don't save"]).map(|place| match place {
        0 => Answer::SaveThen(command.clone()),
        1 => Answer::Cancel,
        _ => Answer::DiscardThen(command.clone()),
    })
}

fn recover(ui: &mut Ui, cx: &UiContext, backup: &Backup) -> Option<Answer> {
    ui.heading(format!("Recover “{}”?", backup.location.title));
    ui.label("The studio did not close properly, and that shot had changes that were not saved.");
    buttons(ui, cx, &["Recover", "Later", "Discard"]).map(|place| match place {
        0 => Answer::Recover(backup.clone()),
        1 => Answer::Cancel,
        _ => Answer::Abandon(backup.clone()),
    })
}
