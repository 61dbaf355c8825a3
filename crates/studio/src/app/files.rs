//! Opening, saving and importing. One worker does them, one at a time.

use std::path::{Path, PathBuf};

use eframe::egui::ViewportCommand;
use manyworlds_formats::Warning;
use manyworlds_worlds::export;

use super::{RECOVERY, Studio};
use crate::Error;
use crate::command::{FileAction, UiCommand};
use crate::document::project::{self, Location, Project, Save, name_of};
use crate::document::recovery::Backup;
use crate::document::{SavedTake, Snapshot, references};
use crate::session::{self, ImportRole, Imported, Session};
use crate::stage::Stage;
use crate::ui::dialogs::{Answer, Dialog, ExportChoices, ExportScope, Picker};
use crate::viewport::Framing;

/// The most warnings that a notice lists. Each clip of an export may have the same one.
const MOST_WARNINGS: usize = 4;
pub(super) const PICTURES: [&str; 3] = ["png", "jpg", "jpeg"];

pub enum Done {
    /// A project has been read, perhaps from this backup.
    Opened(Box<(Project, Stage)>, Option<Backup>),
    Imported(Box<Imported>),
    /// The file, what it now holds, and remarks about any takes that were replaced.
    Saved(PathBuf, Snapshot, String),
    /// What the system's dialog came to: a command, the need for the studio's own, or nothing.
    Picked(Option<Result<UiCommand, Picker>>),
    News(String),
    Close,
}

impl Studio {
    pub(super) fn file_job(
        &mut self,
        what: String,
        work: impl FnOnce() -> Result<Done, Error> + Send + 'static,
    ) {
        self.file_job = what;
        self.file_worker.enqueue(|job| work().map(|done| job.send(done)));
    }

    pub(super) fn poll_files(&mut self) {
        for done in self.file_worker.results() {
            match done {
                Done::Opened(opened, backup) => self.replace_session(opened.0, opened.1, backup),
                Done::Imported(imported) => {
                    self.session.accept(&imported);
                    self.viewport.framing = Some(Framing::IfNeeded);
                }
                Done::Saved(file, snapshot, remarks) => self.note_saved(&file, snapshot, &remarks),
                Done::Picked(Some(Ok(command))) => self.answer(Answer::Run(command)),
                Done::Picked(Some(Err(picker))) => self.dialog = Some(Dialog::Pick(picker)),
                Done::Picked(None) => self.answer(Answer::Cancel),
                Done::News(news) => self.notices.info(news),
                Done::Close => {
                    self.may_close = true;
                    self.autosave.clear();
                    self.jobs.context.send_viewport_cmd(ViewportCommand::Close);
                }
            }
        }
        // A save that failed must not let its command go ahead after some later one.
        if !self.file_worker.is_busy() && self.dialog.is_none() && self.commands.is_empty() {
            self.after_saving = None;
            if self.session.is_built() {
                match self.to_import.pop_front() {
                    Some(path) if project::has_extension(&path, &["bvh"]) => {
                        self.answer(Answer::Import(path, ImportRole::Ragdoll))
                    }
                    path => self.dialog = path.map(Dialog::Role),
                }
            }
        }
    }

    pub(super) fn answer(&mut self, answer: Answer) {
        match answer {
            Answer::Cancel => (self.after_saving, self.given_up) = (None, None),
            Answer::Run(command) => self.commands.push(command),
            Answer::ChooseFile(purpose) => self.pick(purpose),
            Answer::Import(path, role) => {
                let (stage, folder) = (self.session.stage.clone(), self.session.location.folder.clone());
                self.last_folder = path.parent().map(Path::to_owned);
                self.file_job(format!("Reading {}…", name_of(&path)), move || {
                    session::import(&stage, folder.as_deref(), &path, role)
                        .map(|it| Done::Imported(it.into()))
                });
            }
            Answer::SaveThen(command) => self.save(Some(command)),
            Answer::DiscardThen(command) => self.leave(command),
            Answer::Recover(backup) => {
                let from = backup.clone();
                self.open(Some(backup), move || from.recover());
            }
            Answer::Abandon(backup) => {
                backup.discard();
                self.dialog = Backup::find(&self.setup.data_folder.join(RECOVERY)).map(Dialog::Recover);
            }
        }
    }

    /// Carries out a command that gives up the document, once the artist has agreed to that.
    pub(super) fn leave(&mut self, command: UiCommand) {
        self.remember_workspace();
        self.given_up = (command == UiCommand::Open).then(|| self.session.document.now().clone());
        match command {
            UiCommand::New => self.open(None, Project::blank),
            UiCommand::Restart => {
                let (location, frame) = (
                    self.session.location.clone(),
                    self.session.clock().frame_at(self.session.playback.time),
                );
                if let Some(playing) = self.session.playing().cloned() {
                    self.open(None, move || {
                        Project::restarted(&location, &playing.stage.shot, &playing.motion, frame)
                    });
                }
            }
            UiCommand::BuildOn => {
                if let Some(playing) = self.session.playing().cloned() {
                    let location = self.session.location.clone();
                    self.open(None, move || {
                        Project::layered(&location, &playing.choice.keep(&playing.stage.shot)?.0)
                    });
                }
            }
            UiCommand::Open => self.pick(FileAction::Open),
            UiCommand::OpenExample(index) => {
                if let Some(example) = self.setup.examples.get(index).cloned() {
                    self.open(None, move || Project::built_in(&example));
                }
            }
            UiCommand::WithFile(FileAction::Open, path) => self.open(None, move || Project::open(&path)),
            // It waits behind the other file jobs, so that an export under way is finished.
            UiCommand::Quit => self.file_job(String::new(), || Ok(Done::Close)),
            _ => {}
        }
    }

    fn open(
        &mut self,
        backup: Option<Backup>,
        read: impl FnOnce() -> Result<Project, Error> + Send + 'static,
    ) {
        self.file_job("Opening…".into(), move || {
            let project = read()?;
            let stage = Stage::new(project.shot.clone(), None);
            Ok(Done::Opened(Box::new((project, stage)), backup))
        });
    }

    fn replace_session(&mut self, project: Project, stage: Stage, backup: Option<Backup>) {
        project
            .location
            .file
            .iter()
            .chain(&project.location.origin)
            .for_each(|file| self.settings.remember(file));
        self.notices.dismiss();
        self.autosave.clear();
        self.session = Session::new(&self.jobs, project, stage);
        self.gallery.clear();
        self.viewport.framing = Some(Framing::Action);
        self.export = ExportChoices::for_shot(self.session.shot());
        self.last_folder = None;
        self.autosave.supersede(backup);
        self.resume_workspace();
    }

    pub(super) fn pick(&mut self, purpose: FileAction) {
        let location = &self.session.location;
        // An exported take has its own name, so that the next does not replace it.
        let take = self.session.starred().filter(|_| self.export.batch == ExportScope::InView);
        let own_name = |take: &SavedTake| project::stem(Path::new(&project::file_name(&take.name)));
        let exported =
            take.map_or(location.title.clone(), |it| format!("{} {}", location.title, own_name(it)));
        // Nor does it have the name of a set or a mesh.
        let is_input = |it: &PathBuf| {
            project::stem(it) == exported && project::has_extension(it, &[self.export.extension()])
        };
        let is_taken = purpose == FileAction::Export && self.session.shot().inputs.iter().any(is_input);
        let exported = if is_taken { format!("{exported} take") } else { exported };
        let (extensions, name) = match purpose {
            FileAction::Open => (vec!["toml", "worlds", "glb", "gltf", "usd", "usda", "usdc", "usdz"], None),
            FileAction::Import => {
                ([&manyworlds_formats::MeshFormat::EXTENSIONS[..], &["bvh"]].concat(), None)
            }
            FileAction::Ragdoll => (manyworlds_formats::Skeleton::EXTENSIONS.into(), None),
            FileAction::Field => {
                (self.session.wanted_file.iter().flat_map(|it| it.extensions.clone()).collect(), None)
            }
            FileAction::Save => (vec!["toml"], Some(&location.title)),
            FileAction::SaveWorlds => (vec!["worlds"], Some(&location.title)),
            FileAction::Playblast | FileAction::Frames => {
                (self.playblaster.choices.extensions(), Some(&exported))
            }
            FileAction::Plate => (PICTURES.into(), None),
            FileAction::Export => {
                ([self.export.extension()].into_iter().chain(export::EXTENSIONS).collect(), Some(&exported))
            }
        };
        let name = name.map_or_else(String::new, |name| format!("{name}.{}", extensions[0]));
        let own = location
            .file
            .as_ref()
            .or(location.origin.as_ref())
            .and_then(|file| file.parent())
            .map(Path::to_owned);
        let last =
            self.last_folder.clone().filter(|_| matches!(purpose, FileAction::Import | FileAction::Ragdoll));
        let folder = last
            .or(own)
            .or(location.folder.clone())
            .or_else(|| std::env::current_dir().ok())
            .unwrap_or_default();
        let picker = Picker::new(purpose, extensions, folder, name);
        if self.setup.system_dialogs {
            self.file_job(String::new(), move || Ok(Done::Picked(picker.ask_system())));
        } else {
            self.dialog = Some(Dialog::Pick(picker));
        }
    }

    pub(super) fn save(&mut self, then: Option<UiCommand>) {
        self.after_saving = then;
        match self.session.location.file.clone() {
            Some(file) => self.save_to(file),
            None => self.pick(FileAction::Save),
        }
    }

    pub(super) fn save_to(&mut self, file: PathBuf) {
        let (session, file) = (&self.session, std::path::absolute(&file).unwrap_or(file));
        let (from, to) = (session.location.folder.clone(), file.parent().unwrap_or(&file).to_owned());
        let is_home = session.location.file.as_ref() == Some(&file);
        let mut snapshot = session.document.now().clone();
        snapshot.text = references::moved(&snapshot.text, from.as_deref(), &to).into();
        let before = if is_home { session.document.saved.clone() } else { Snapshot::default() };
        let save = Save { file, snapshot, before, shot: session.shot().clone() };
        self.file_job("Saving…".into(), move || {
            if !is_home {
                project::unpack(&save.shot.source, from.as_deref(), &to)?;
            }
            let remarks = lines(&save.write()?);
            Ok(Done::Saved(save.file, save.snapshot, remarks))
        });
    }

    fn note_saved(&mut self, file: &Path, snapshot: Snapshot, remarks: &str) {
        let session = &mut self.session;
        let (old, new) = (
            session.location.folder.clone(),
            Location { origin: session.location.origin.clone(), ..Location::of(file) },
        );
        if let Some(to) = new.folder.as_deref().filter(|&to| Some(to) != old.as_deref()) {
            session.document.rewrite(|text| references::moved(text, old.as_deref(), to));
        }
        (session.location, session.document.saved) = (new, snapshot);
        self.settings.remember(file);
        self.notices.info(format!("Saved {}{remarks}", name_of(file)));
        match self.after_saving.take() {
            Some(command) => self.leave(command),
            None => self.remember_workspace(),
        }
    }
}

pub(super) fn lines(warnings: &[Warning]) -> String {
    let more =
        (warnings.len() > MOST_WARNINGS).then(|| format!("\nand {} more", warnings.len() - MOST_WARNINGS));
    warnings.iter().take(MOST_WARNINGS).map(|it| format!("\n{}", it.message)).chain(more).collect()
}
