//! Choosing a file: with the system's dialog, or inside the window where the system has none.

use std::path::{Path, PathBuf};

use eframe::egui::{self, Key, RichText, TextEdit, Ui};
use manyworlds_formats::{numbered, numbers_on_disk};

use super::{Answer, buttons};
use crate::command::{FileAction, UiCommand};
use crate::document::project::{has_extension, name_of};
use crate::ui::{UiContext, icons, widgets};

#[derive(Clone)]
pub struct Picker {
    purpose: FileAction,
    /// The first is added to a name that has none of them.
    extensions: Vec<&'static str>,
    folder: PathBuf,
    name: String,
    /// Folders first. Each has whether it is one.
    entries: Option<Vec<(bool, String)>>,
    error: Option<String>,
    /// The file that the artist has been warned would be replaced.
    replaces: Option<PathBuf>,
    needs_focus: bool,
}

impl Picker {
    pub fn new(purpose: FileAction, extensions: Vec<&'static str>, folder: PathBuf, name: String) -> Self {
        Self {
            purpose,
            extensions,
            folder,
            name,
            entries: None,
            error: None,
            replaces: None,
            needs_focus: true,
        }
    }

    /// Its title, and the word on its button.
    fn words(&self) -> (&'static str, &'static str) {
        match self.purpose {
            FileAction::Open => ("Open a shot, a store or a scene", "Open"),
            FileAction::Import => ("Add a mesh or a scene", "Add"),
            FileAction::Ragdoll => ("Add a ragdoll, from a skeleton", "Add"),
            FileAction::Field => ("Choose a file", "Choose"),
            FileAction::Save => ("Save the shot", "Save"),
            FileAction::SaveWorlds => ("Save the sampled worlds", "Save"),
            FileAction::Export => ("Export", "Export"),
            FileAction::Playblast | FileAction::Frames => ("Save the playblast", "Save"),
            FileAction::Plate => ("Choose a plate, or any one of its frames", "Choose"),
        }
    }

    fn writes(&self) -> bool {
        !matches!(
            self.purpose,
            FileAction::Open
                | FileAction::Import
                | FileAction::Ragdoll
                | FileAction::Plate
                | FileAction::Field
        )
    }

    fn completed(&self, mut path: PathBuf) -> PathBuf {
        if self.writes() && !has_extension(&path, &self.extensions) {
            path.add_extension(self.extensions[0]);
        }
        if self.purpose == FileAction::Frames
            && has_extension(&path, &["png"])
            && numbered(&path, 0).is_none()
        {
            path.set_extension("####.png");
        }
        path
    }

    fn replaces_frames(&self, path: &Path) -> bool {
        matches!(self.purpose, FileAction::Playblast | FileAction::Frames)
            && !numbers_on_disk(path).is_empty()
    }

    /// Waits for the system's own dialog. A name that it did not check for replacing is handed back to this one.
    pub fn ask_system(mut self) -> Option<Result<UiCommand, Self>> {
        let dialog = rfd::AsyncFileDialog::new().set_title(self.words().0).set_directory(&self.folder);
        let dialog = dialog.add_filter(self.extensions.join(", "), &self.extensions);
        let asked = std::time::Instant::now();
        let file = match self.writes() {
            true => pollster::block_on(dialog.set_file_name(&self.name).save_file()),
            false => pollster::block_on(dialog.pick_file()),
        };
        let Some(file) = file else {
            // Nobody cancels this quickly: the system has no dialog to show.
            return (asked.elapsed().as_millis() < 400).then_some(Err(self));
        };
        let path = self.completed(file.path().into());
        if path != file.path() && path.exists() || self.replaces_frames(&path) {
            self.name = path.display().to_string();
            return Some(Err(self));
        }
        Some(Ok(UiCommand::WithFile(self.purpose, path)))
    }

    fn enter(&mut self, folder: PathBuf) {
        (self.folder, self.entries, self.error, self.needs_focus) = (folder, None, None, true);
    }

    fn list(&mut self) -> Vec<(bool, String)> {
        let entries =
            std::fs::read_dir(&self.folder).inspect_err(|error| self.error = Some(error.to_string()));
        let mut entries: Vec<_> = (entries.into_iter().flatten().flatten())
            .map(|entry| (entry.path().is_dir(), entry.file_name().to_string_lossy().into_owned()))
            .filter(|(is_folder, name)| {
                !name.starts_with('.') && (*is_folder || has_extension(Path::new(name), &self.extensions))
            })
            .collect();
        entries.sort_by_cached_key(|(is_folder, name)| (!is_folder, name.to_lowercase()));
        entries
    }

    pub(super) fn show(&mut self, ui: &mut Ui, cx: &UiContext) -> Option<Answer> {
        ui.heading(self.words().0);
        ui.horizontal(|ui| {
            if widgets::bare_button(ui, icons::UP, "Up one folder").clicked()
                && let Some(parent) = self.folder.parent()
            {
                self.enter(parent.into());
            }
            ui.add(egui::Label::new(self.folder.display().to_string()).truncate());
        });
        let mut is_submitted = self.files(ui, cx);

        let id = ui.make_persistent_id("file name");
        // Nothing in a dialog can take the keyboard while it is measured, or while the last one still counts as on top.
        self.needs_focus &= !ui.memory(|memory| memory.has_focus(id));
        if self.needs_focus && !ui.is_sizing_pass() {
            widgets::select_text(ui, id, self.name.chars().count());
        }
        let edit = TextEdit::singleline(&mut self.name).id(id).hint_text("A name, or a whole path");
        let edit = edit.desired_width(f32::INFINITY).margin(egui::Margin::symmetric(7, 5));
        let field = ui.add(edit).accessible_name("File name");
        if field.changed() {
            (self.error, self.replaces) = (None, None);
        }
        is_submitted |= field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        ui.label(RichText::new(self.error.as_deref().unwrap_or(" ")).color(cx.palette.key));
        match buttons(ui, cx, &[if self.replaces.is_some() { "Replace" } else { self.words().1 }, "Cancel"]) {
            Some(1) => Some(Answer::Cancel),
            pressed if pressed.is_some() || is_submitted => self.submit(),
            _ => None,
        }
    }

    /// Lists the folder, and returns whether a file was double-clicked.
    fn files(&mut self, ui: &mut Ui, cx: &UiContext) -> bool {
        let entries = self.entries.take().unwrap_or_else(|| self.list());
        let (mut entered, mut is_submitted) = (None, false);
        let height = (ui.ctx().content_rect().height() - 320.0).clamp(80.0, 280.0);
        egui::Frame::new().fill(cx.palette.sunken).corner_radius(6).inner_margin(4).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            if entries.is_empty() {
                let text = format!("No .{} files here", self.extensions.join(", ."));
                let at = ui.cursor().min + egui::vec2(ui.available_width(), height) / 2.0;
                let font = egui::FontId::proportional(12.0);
                ui.painter().text(at, egui::Align2::CENTER_CENTER, text, font, cx.palette.weak);
            }
            let area = widgets::scrolled(height).id_salt(&self.folder);
            area.auto_shrink(false).show_rows(ui, 24.0, entries.len(), |ui, rows| {
                for (is_folder, name) in &entries[rows] {
                    let icon = if *is_folder {
                        RichText::new(icons::FOLDER).color(cx.palette.accent)
                    } else {
                        icons::FILE.into()
                    };
                    let row = widgets::row(ui, icon, name.into(), *name == self.name, |_| {});
                    if row.clicked() && *is_folder {
                        entered = Some(self.folder.join(name));
                    } else if row.clicked() {
                        is_submitted = row.double_clicked() && self.name == *name;
                        (self.name, self.error, self.replaces) = (name.clone(), None, None);
                    }
                }
            });
        });
        self.entries = Some(entries);
        entered.into_iter().for_each(|folder| self.enter(folder));
        is_submitted
    }

    fn submit(&mut self) -> Option<Answer> {
        let typed = self.name.trim();
        let path = match (typed.strip_prefix("~/"), std::env::home_dir()) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => self.folder.join(typed),
        };
        self.needs_focus = true;
        if path.is_dir() {
            self.name.clear();
            self.enter(path);
            return None;
        }
        let path = self.completed(path);
        let name = name_of(&path);
        self.error = Some(if !self.writes() && !path.exists() {
            format!("There is no file named {name}")
        } else if !path.parent().is_some_and(Path::is_dir) {
            "That folder does not exist".into()
        } else if self.writes()
            && (path.exists() || self.replaces_frames(&path))
            && self.replaces.as_ref() != Some(&path)
        {
            self.replaces = Some(path);
            format!("{name} is already there")
        } else {
            return Some(Answer::Run(UiCommand::WithFile(self.purpose, path)));
        });
        None
    }
}
