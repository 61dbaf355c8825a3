//! The panels and dialogs around the viewport.

pub mod bar;
mod captions;
mod charts;
pub mod dialogs;
pub mod edit_menu;
pub mod gallery;
pub mod icons;
pub mod inspector;
pub mod locks;
pub mod notices;
pub mod outliner;
pub mod speed;
pub mod text;
pub mod timeline;
pub mod titles;
pub mod warnings;
pub mod widgets;
pub mod worlds;

use eframe::egui::{Button, Color32, Response, RichText, Ui, vec2};
use manyworlds_shot::{ArrangementKind, GoalKind};

pub use crate::browser::grouped;
use crate::command::{Addition, FileAction, Switch, Tool, UiCommand};
use crate::palette::Palette;
use crate::session::Session;
pub(crate) use crate::theme;
use gallery::Gallery;

/// What every panel works with.
pub struct UiContext<'a> {
    pub session: &'a mut Session,
    /// They are carried out once all panels have been drawn.
    pub commands: &'a mut Vec<UiCommand>,
    pub gallery: &'a mut Gallery,
    pub palette: &'static Palette,
}

/// Whether a command can be carried out now, or else why not.
pub fn availability(session: &Session, command: &UiCommand) -> Result<(), &'static str> {
    let unless = |is_possible: bool, why| if is_possible { Ok(()) } else { Err(why) };
    let is_valid = || unless(session.problem.is_none(), "Mend the error in the shot first");
    let has_subject = || unless(session.subject().is_some(), "Add a body that moves first");
    let has_camera = || unless(!session.shot().cameras.is_empty(), "Add a camera first");
    use {Addition as A, UiCommand as C};
    match command {
        C::Undo => unless(session.document.undo_label().is_some(), "Nothing to undo"),
        C::Redo => unless(session.document.redo_label().is_some(), "Nothing to redo"),
        C::Delete | C::Duplicate => edit_menu::holds_something(session),
        C::Edit(action) => action.availability(session),
        C::Use(Tool::Select) => Ok(()),
        C::Add(A::Die | A::Box | A::Sphere | A::Capsule | A::Cylinder | A::Plane | A::Camera)
        | C::Import
        | C::ImportRagdoll => is_valid(),
        C::Use(Tool::Place | Tool::Face) | C::Add(A::WantVisible) => {
            is_valid().and(has_subject()).and(has_camera())
        }
        C::Add(A::Formation) => is_valid(),
        C::Add(A::KeyBounce) => {
            let bounces = session.subject().is_some_and(|body| !session.bounces(body).is_empty());
            is_valid().and(unless(bounces, "Select a body that bounces"))
        }
        C::Add(A::Note(note)) => is_valid().and(has_subject()).and(session.may_add_note(*note)),
        C::BuildOn => {
            is_valid().and(unless(session.playing().is_some(), "Wait for the world to be simulated"))
        }
        C::LockMotion(scope) => session.may_lock_motion(*scope),
        C::Carry => {
            is_valid().and(unless(session.carriable().is_some(), "Play a take from before an edit first"))
        }
        C::Arrange(_) => is_valid(),
        C::Unarrange | C::ListCopies => {
            is_valid().and(unless(session.selected_arrangement().is_some(), "Select an arrangement first"))
        }
        C::Topple => {
            let is_line = |kind| matches!(kind, ArrangementKind::Row | ArrangementKind::Curve);
            let is_loose = session.arrangeable().is_some_and(|body| session.stage.props[body].is_loose);
            let can_fall = is_loose && session.selected_arrangement().is_some_and(|it| is_line(it.kind));
            is_valid().and(unless(can_fall, "Select loose copies in a row or along a curve first"))
        }
        C::Use(Tool::Curve) => {
            let has_curve = session.selected_arrangement().is_some_and(|it| it.curve.is_some());
            is_valid().and(unless(has_curve, "Select copies along a curve first"))
        }
        C::SetKeyframe => {
            is_valid().and(unless(session.can_have_keyframes(), "Select a camera, or a body with no copies"))
        }
        C::ClearRange => unless(session.playback.range.is_some(), "Every frame is played already"),
        C::Use(tool) if !tool.has_gizmo() => is_valid().and(has_subject()),
        C::Add(_) | C::Sample | C::Refine => is_valid().and(has_subject()),
        C::Solve | C::SolveAfresh | C::SolveSeveral => is_valid().and(unless(
            session.shot().goals.iter().any(|goal| goal.enabled),
            "Add a want, an avoid or a key first",
        )),
        C::Restart => {
            is_valid().and(unless(session.playback.time > 0.0, "Scrub to the frame to start from first"))
        }
        C::Export | C::Star => is_valid(),
        C::Playblast | C::Plate | C::WithFile(FileAction::Plate, _) => is_valid(),
        C::SaveWorlds | C::ClearWorlds => {
            unless(session.browser.worlds.is_some(), "Sample some worlds first")
        }
        C::Toggle(Switch::Camera) => has_camera(),
        C::Toggle(Switch::Exploded) => unless(!session.stage.fractured().is_empty(), "Fracture a body first"),
        _ => Ok(()),
    }
}

impl UiContext<'_> {
    fn is_on(&self, command: &UiCommand) -> bool {
        match command {
            UiCommand::Use(tool) => self.session.tool == *tool,
            UiCommand::Toggle(switch) => self.session.is_on(*switch),
            _ => false,
        }
    }

    /// Any button for a command, with its tooltip.
    pub fn add(&mut self, ui: &mut Ui, command: UiCommand, button: Button) -> Response {
        let (about, available) = (command.about(), availability(self.session, &command));
        let shortcut = command.shortcut().map(|it| widgets::shortcut_text(ui, &it)).unwrap_or_default();
        let explain = |ui: &mut Ui, text: &str| {
            ui.horizontal(|ui| {
                ui.label(RichText::new(about.label.trim_end_matches('…')).font(theme::bold(12.5)));
                ui.weak(&shortcut);
            });
            if !text.is_empty() {
                ui.label(text);
            }
        };
        let mut response = ui.add_enabled(available.is_ok(), button).accessible_name(about.label);
        if !about.tip.is_empty() || !eframe::egui::containers::menu::is_in_menu(ui) {
            response = response.on_hover_ui(|ui| explain(ui, about.tip));
        }
        if response.clicked() {
            self.commands.push(command);
        }
        response.on_disabled_hover_ui(|ui| explain(ui, available.err().unwrap_or_default()))
    }

    pub fn menu_item(&mut self, ui: &mut Ui, command: UiCommand) {
        let about = command.about();
        let step = match command {
            UiCommand::Undo => self.session.document.undo_label(),
            UiCommand::Redo => self.session.document.redo_label(),
            _ => None,
        };
        let icon = match command {
            UiCommand::Toggle(_) if self.is_on(&command) => icons::CHECK,
            UiCommand::Toggle(_) => "",
            _ => about.icon,
        };
        let label = step.map_or(about.label.into(), |step| format!("{} {step}", about.label));
        let shortcut = command.shortcut().map(|it| widgets::shortcut_text(ui, &it)).unwrap_or_default();
        self.add(ui, command, Button::new((widgets::icon_slot(icon), label)).shortcut_text(shortcut));
    }

    pub fn menu_items(&mut self, ui: &mut Ui, commands: impl IntoIterator<Item = UiCommand>) {
        commands.into_iter().for_each(|command| self.menu_item(ui, command));
    }

    pub fn button(&mut self, ui: &mut Ui, command: UiCommand) -> Response {
        let about = command.about();
        let button = Button::new((about.icon, about.label)).selected(self.is_on(&command));
        self.add(ui, command, button)
    }

    /// A button with only an icon. It has no frame unless it is on, or under the pointer.
    pub fn icon_button(&mut self, ui: &mut Ui, command: UiCommand) -> Response {
        let button =
            Button::selectable(self.is_on(&command), command.about().icon).min_size(vec2(28.0, 26.0));
        self.add(ui, command, button)
    }

    pub fn goal_look(&self, kind: GoalKind) -> (&'static str, Color32) {
        match kind {
            GoalKind::Want => (icons::WANT, self.palette.want),
            GoalKind::Avoid => (icons::AVOID, self.palette.avoid),
            GoalKind::Follow => (icons::SKETCH, self.palette.key),
            GoalKind::Formation => (icons::GROUP, self.palette.key),
            _ => (icons::KEY, self.palette.key),
        }
    }
}
