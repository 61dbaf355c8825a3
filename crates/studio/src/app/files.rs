//! Opening, saving and importing. A worker, the clerk, does them one at a time.

use std::path::{Path, PathBuf};

use eframe::egui::ViewportCommand;
use manyworlds_worlds::export;

use super::{RECOVERY, Studio};
use crate::Error;
use crate::command::{Command, Purpose};
use crate::document::project::{self, Home, Project, Save};
use crate::document::recovery::Orphan;
use crate::document::{Snapshot, references};
use crate::session::{self, Imported, Role, Session};
use crate::stage::Stage;
use crate::ui::dialogs::{Answer, Dialog, Picker};
use crate::viewport::Framing;

const MESHES: [&str; 6] = ["glb", "gltf", "obj", "stl", "ply", "bvh"];

pub enum Done {
    /// With the autosave that it was recovered from.
    Opened(Box<(Project, Stage)>, Option<Orphan>),
    Imported(Box<Imported>),
    /// With what there is to say of takes that were replaced.
    Saved(PathBuf, Snapshot, String),
    /// What the system's dialog came to: a command, the need for the studio's own, or nothing.
    Picked(Option<Result<Command, Picker>>),
    News(String),
    Close,
}

impl Studio {
    pub(super) fn errand(
        &mut self,
        what: String,
        job: impl FnOnce() -> Result<Done, Error> + Send + 'static,
    ) {
        self.errand = what;
        self.clerk.enqueue(|link| job().map(|done| link.send(done)));
    }

    pub(super) fn take_in_files(&mut self) {
        for done in self.clerk.results() {
            match done {
                Done::Opened(opened, orphan) => self.replace_session(opened.0, opened.1, orphan),
                Done::Imported(imported) => {
                    self.session.accept(&imported);
                    self.viewport.framing = Some(Framing::IfNeeded);
                }
                Done::Saved(file, snapshot, remarks) => self.note_saved(&file, snapshot, &remarks),
                Done::Picked(Some(Ok(command))) => self.answer(Answer::Run(command)),
                Done::Picked(Some(Err(picker))) => self.dialog = Some(Dialog::Pick(picker)),
                Done::Picked(None) => self.answer(Answer::Cancel),
                Done::News(news) => self.notices.tell(news),
                Done::Close => {
                    self.may_close = true;
                    self.autosave.clear();
                    self.crew.context.send_viewport_cmd(ViewportCommand::Close);
                }
            }
        }
        // A save that failed must not let its command go ahead after some later one.
        if !self.clerk.is_busy() && self.dialog.is_none() && self.commands.is_empty() {
            self.after_saving = None;
            if self.session.is_built() {
                match self.to_import.pop_front() {
                    Some(path) if project::has_extension(&path, &["bvh"]) => {
                        self.answer(Answer::Import(path, Role::Ragdoll))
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
            Answer::ChooseExportFile => self.pick(Purpose::Export),
            Answer::Import(path, role) => {
                let (stage, folder) = (self.session.stage.clone(), self.session.home.folder.clone());
                self.last_folder = path.parent().map(Path::to_owned);
                self.errand(format!("Reading {}…", name_of(&path)), move || {
                    session::import(&stage, folder.as_deref(), &path, role)
                        .map(|it| Done::Imported(it.into()))
                });
            }
            Answer::SaveThen(command) => self.save(Some(command)),
            Answer::DiscardThen(command) => self.leave(command),
            Answer::Recover(orphan) => {
                let from = orphan.clone();
                self.open(Some(orphan), move || from.recover());
            }
            Answer::Abandon(orphan) => {
                orphan.discard();
                self.dialog = Orphan::find(&self.setup.data_folder.join(RECOVERY)).map(Dialog::Recover);
            }
        }
    }

    /// Carries out a command that gives up the document, once the artist has agreed to that.
    pub(super) fn leave(&mut self, command: Command) {
        self.given_up = (command == Command::Open).then(|| self.session.document.now().clone());
        match command {
            Command::New => self.open(None, Project::blank),
            Command::Restart => {
                let (home, frame) =
                    (self.session.home.clone(), self.session.clock().frame_at(self.session.playback.time));
                if let Some(playing) = self.session.playing().cloned() {
                    self.open(None, move || {
                        Project::restarted(&home, &playing.stage.shot, &playing.motion, frame)
                    });
                }
            }
            Command::Open => self.pick(Purpose::Open),
            Command::OpenExample(index) => {
                if let Some(example) = self.setup.examples.get(index).cloned() {
                    self.open(None, move || Project::built_in(&example));
                }
            }
            Command::WithFile(Purpose::Open, path) => self.open(None, move || Project::open(&path)),
            // Behind the clerk's other errands, so that an export under way is finished.
            Command::Quit => self.errand(String::new(), || Ok(Done::Close)),
            _ => {}
        }
    }

    fn open(
        &mut self,
        orphan: Option<Orphan>,
        read: impl FnOnce() -> Result<Project, Error> + Send + 'static,
    ) {
        self.errand("Opening…".into(), move || {
            let project = read()?;
            let stage = Stage::new(project.shot.clone(), None);
            Ok(Done::Opened(Box::new((project, stage)), orphan))
        });
    }

    fn replace_session(&mut self, project: Project, stage: Stage, orphan: Option<Orphan>) {
        project.home.file.iter().chain(&project.home.origin).for_each(|file| self.settings.remember(file));
        self.notices.dismiss();
        self.autosave.clear();
        self.session = Session::new(&self.crew, project, stage);
        self.gallery.clear();
        self.viewport.framing = Some(Framing::Everything);
        self.export = Default::default();
        self.last_folder = None;
        self.autosave.supersede(orphan);
    }

    pub(super) fn pick(&mut self, purpose: Purpose) {
        let home = &self.session.home;
        let (extensions, name) = match purpose {
            Purpose::Open => (vec!["toml", "worlds", "glb", "gltf"], None),
            Purpose::Import => (MESHES.into(), None),
            Purpose::Ragdoll => (vec!["bvh", "glb", "gltf"], None),
            Purpose::Save => (vec!["toml"], Some(&home.title)),
            Purpose::SaveWorlds => (vec!["worlds"], Some(&home.title)),
            Purpose::Export => {
                ([self.export.extension()].into_iter().chain(export::EXTENSIONS).collect(), Some(&home.title))
            }
        };
        let name = name.map_or_else(String::new, |name| format!("{name}.{}", extensions[0]));
        let own =
            home.file.as_ref().or(home.origin.as_ref()).and_then(|file| file.parent()).map(Path::to_owned);
        let last = self.last_folder.clone().filter(|_| matches!(purpose, Purpose::Import | Purpose::Ragdoll));
        let folder =
            last.or(own).or(home.folder.clone()).or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        let picker = Picker::new(purpose, extensions, folder, name);
        if self.setup.system_dialogs {
            self.errand(String::new(), move || Ok(Done::Picked(picker.ask_system())));
        } else {
            self.dialog = Some(Dialog::Pick(picker));
        }
    }

    pub(super) fn save(&mut self, then: Option<Command>) {
        self.after_saving = then;
        match self.session.home.file.clone() {
            Some(file) => self.save_to(file),
            None => self.pick(Purpose::Save),
        }
    }

    pub(super) fn save_to(&mut self, file: PathBuf) {
        let (session, file) = (&self.session, std::path::absolute(&file).unwrap_or(file));
        let (from, to) = (session.home.folder.clone(), file.parent().unwrap_or(&file).to_owned());
        let is_home = session.home.file.as_ref() == Some(&file);
        let mut snapshot = session.document.now().clone();
        snapshot.text = references::moved(&snapshot.text, from.as_deref(), &to).into();
        let before = if is_home { session.document.saved.clone() } else { Snapshot::default() };
        let save = Save { file, snapshot, before, shot: session.shot().clone() };
        self.errand("Saving…".into(), move || {
            if !is_home {
                project::unpack(&save.shot.source, from.as_deref(), &to)?;
            }
            let remarks = super::export::lines(&save.write()?);
            Ok(Done::Saved(save.file, save.snapshot, remarks))
        });
    }

    fn note_saved(&mut self, file: &Path, snapshot: Snapshot, remarks: &str) {
        let session = &mut self.session;
        let (old, new) =
            (session.home.folder.clone(), Home { origin: session.home.origin.clone(), ..Home::of(file) });
        if let Some(to) = new.folder.as_deref().filter(|&to| Some(to) != old.as_deref()) {
            session.document.rewrite(|text| references::moved(text, old.as_deref(), to));
        }
        (session.home, session.document.saved) = (new, snapshot);
        self.settings.remember(file);
        self.notices.tell(format!("Saved {}{remarks}", name_of(file)));
        if let Some(command) = self.after_saving.take() {
            self.leave(command);
        }
    }
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
