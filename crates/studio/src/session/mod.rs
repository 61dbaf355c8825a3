//! One open shot, and all that follows from it. It has no widgets.

mod author;
mod choose;
mod direct;
mod playback;
mod revise;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use manyworlds_physics::Joint;
use manyworlds_shot::{Camera, Diagnostic, Goal, GoalKind, Shot, Source};

pub use author::{Imported, Role, box_value, import, sphere_value};
pub use direct::{Director, KeyPlace, Search};
pub use playback::{Playback, Playing};

use crate::browser::{Browser, Question};
use crate::command::{Switch, Tool};
use crate::document::project::{Home, Project, plain};
use crate::document::watch::Watch;
use crate::document::{Document, Snapshot, Take};
use crate::stage::Stage;
use crate::view::View;
use crate::worker::{Crew, Worker};

/// How long a frame waits for an edit to be built. Most are, and so reach the count and the motion a frame sooner.
const QUICK_BUILD: Duration = Duration::from_millis(2);

/// What can be selected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    /// The shot's own settings.
    Shot,
    /// By name, since an imported body has no table until it is edited.
    Body(String),
    /// Any other table, by its kind and its place among those.
    Table(&'static str, usize),
}

impl Item {
    pub fn of(goal: &Goal) -> Self {
        Self::Table(goal.kind.word(), goal.index)
    }
}

pub struct Session {
    pub document: Document,
    pub home: Home,
    /// Of the last text that was a valid shot.
    pub stage: Arc<Stage>,
    /// Why the text is not one now.
    pub problem: Option<Diagnostic>,
    pub browser: Browser,
    pub playback: Playback,
    pub director: Director,
    pub selected: Item,
    pub tool: Tool,
    pub switches: BTreeSet<Switch>,
    pub view: View,
    /// The world under the pointer.
    pub hovered: Option<u64>,
    /// News for the artist, which the window takes away.
    pub news: Vec<String>,
    /// The text that was last sent to be built. `None` builds again.
    built: Option<Arc<str>>,
    /// Files that have changed on disk since then.
    stale: Vec<String>,
    builder: Worker<Result<Stage, Diagnostic>>,
    keeper: Worker<Take>,
    watch: Watch,
    crew: Crew,
}

/// Builds a shot whose text may name files by their whole paths, as one that has no folder yet does.
pub fn build(source: &Source, folder: Option<&Path>) -> Result<Shot, Diagnostic> {
    Shot::build(source, Some(folder.unwrap_or(Path::new(""))))
}

impl Session {
    pub fn new(crew: &Crew, project: Project, stage: Stage) -> Self {
        project.troubles.into_iter().for_each(|trouble| crew.report(trouble));
        let mut document = Document::new(project.snapshot);
        if project.unsaved {
            document.saved = Snapshot::default();
        }
        Self {
            document,
            home: project.home,
            stage: Arc::new(stage),
            problem: None,
            browser: Browser::new(crew, project.worlds),
            playback: Playback::new(crew),
            director: Director::new(crew),
            selected: Item::Shot,
            tool: Tool::Move,
            switches: [Switch::Paths, Switch::Rejected].into(),
            view: View::default(),
            hovered: None,
            news: Vec::new(),
            built: Some(plain(&project.shot.source.text).into()),
            stale: Vec::new(),
            builder: crew.worker(),
            keeper: crew.worker(),
            watch: Watch::new(crew),
            crew: crew.clone(),
        }
    }

    pub fn shot(&self) -> &Arc<Shot> {
        &self.stage.shot
    }

    pub fn is_on(&self, switch: Switch) -> bool {
        if switch == Switch::Orthographic { self.view.orthographic } else { self.switches.contains(&switch) }
    }

    pub fn toggle(&mut self, switch: Switch) {
        if switch == Switch::Orthographic {
            self.view.orthographic ^= true;
        } else if !self.switches.remove(&switch) {
            self.switches.insert(switch);
        }
        if switch == Switch::Ghosts && self.is_on(switch) {
            self.playback.restart();
        }
    }

    /// Throw shows the start of a body at once, and picks one if none is selected.
    pub fn take_up(&mut self, tool: Tool) {
        self.tool = tool;
        if let (Tool::Throw, Some(body)) = (tool, self.subject()) {
            self.selected = Item::Body(self.shot().bodies[body].name.clone());
            self.seek(0.0);
        }
    }

    /// Takes in the workers' results, and starts what is out of date. `settled` is false during a drag.
    pub fn update(&mut self, settled: bool) {
        self.reload();
        self.take_in_builds();
        self.take_in_direction();
        for take in self.keeper.results() {
            self.document.change("keep a take", |now| now.takes.push(take));
            self.document.seal();
        }
        self.request(settled);
    }

    /// Starts what is out of date.
    pub fn request(&mut self, settled: bool) {
        self.rebuild();
        let choice = self.choice();
        if self.playback.update(&self.stage, choice) && self.browser.measures_likeness() {
            self.browser.ask_again();
        }
        // A drag of the motion changes only a key, and needs the processor.
        self.director.is_held &= !settled;
        if !self.director.is_held {
            let question = Question {
                shot: self.shot().clone(),
                bodies: self.watched_bodies(),
                motion: self.motion().cloned(),
            };
            self.browser.request.heat = self.is_on(Switch::Heat);
            self.browser.update(question, settled && !self.builder.is_busy());
        }
    }

    pub fn is_busy(&self) -> bool {
        !self.is_built()
            || self.keeper.is_busy()
            || self.playback.is_busy()
            || self.browser.is_busy()
            || self.director.is_busy()
    }

    /// Whether the stage, or else the problem, is that of the text as it is now.
    pub fn is_built(&self) -> bool {
        self.built.as_ref() == Some(&self.document.now().text) && !self.builder.is_busy()
    }

    fn take_in_builds(&mut self) {
        for built in self.builder.results() {
            self.problem = built.as_ref().err().cloned();
            if let Ok(stage) = built {
                if self.director.solving.is_some() {
                    self.news.push("Solving has stopped, since the shot was changed".into());
                }
                if self.director.solving.is_some() || stage.shot.motion_key != self.shot().motion_key {
                    self.director.abandon();
                }
                self.browser.follow(&self.stage.shot, &stage.shot);
                self.stage = Arc::new(stage);
                self.playback.time = self.playback.time.min(self.last_time());
            }
        }
    }

    fn rebuild(&mut self) {
        let text = self.document.now().text.clone();
        if self.built.as_ref() != Some(&text) {
            let mut source = Source { text: text.to_string(), ..self.shot().source.clone() };
            source.files.retain(|name, _| !self.stale.contains(name));
            let (folder, earlier) = (self.home.folder.clone(), self.stage.clone());
            self.builder.follow(move |link| {
                link.send(
                    build(&source, folder.as_deref()).map(|shot| Stage::new(Arc::new(shot), Some(&earlier))),
                );
                Ok(())
            });
            self.built = Some(text);
            self.builder.wait(QUICK_BUILD);
            self.take_in_builds();
        } else if self.problem.is_none() && !self.builder.is_busy() {
            self.stale.clear();
        }
    }

    fn path_of(&self, name: &str) -> PathBuf {
        self.home.folder.as_deref().map_or_else(|| name.into(), |folder| folder.join(name))
    }

    /// The files on disk that the document is made from, or was opened from.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.shot().inputs.iter().chain(&self.home.file).chain(&self.home.origin).cloned().collect()
    }

    /// A change from outside is a step like any other, so undo brings back edits that it replaced.
    fn reload(&mut self) {
        let files =
            self.shot().source.files.keys().map(|name| self.path_of(name)).filter(|path| path.is_absolute());
        self.watch.only(files.chain(self.home.file.clone()).collect());
        for path in self.watch.changed() {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            if Some(&path) != self.home.file.as_ref() {
                let names = self.stage.shot.source.files.keys().filter(|name| self.path_of(name) == path);
                self.stale = names.chain(&self.stale).cloned().collect();
                self.built = None;
                self.news.push(format!("{name} changed on disk, and was read again"));
                continue;
            }
            let text: Arc<str> = match Source::open(&path) {
                Ok(source) => plain(&source.text).into(),
                Err(error) => return self.crew.report(error.into()),
            };
            if text != self.document.saved.text && text != self.document.now().text {
                let had_edits = self.document.now().text != self.document.saved.text;
                self.document.seal();
                self.document.change("reload", |now| now.text = text.clone());
                self.document.saved.text = text;
                let advice = if had_edits { ". Undo brings back your own edits" } else { "" };
                self.news.push(format!("{name} changed on disk, and was read again{advice}"));
            }
        }
    }

    pub fn selected_body(&self) -> Option<usize> {
        let Item::Body(name) = &self.selected else { return None };
        self.stage.body_named(name)
    }

    pub fn selected_goal(&self) -> Option<&Goal> {
        self.shot().goals.iter().find(|goal| Item::of(goal) == self.selected)
    }

    pub fn selected_camera(&self) -> Option<&Arc<Camera>> {
        let Item::Table("camera", index) = self.selected else { return None };
        let name = self.document.value(&format!("camera.{index}"), "name")?.as_str()?;
        self.shot().cameras.iter().find(|camera| camera.name == name)
    }

    /// That of a `[[joint]]` table. Imported joints come before these.
    pub fn own_joint(&self, index: usize) -> Option<&Joint> {
        let joints = &self.shot().scene.blueprint().joints;
        joints.get((joints.len() + index).checked_sub(self.document.count("joint"))?)
    }

    /// The bodies whose paths are drawn and measured: the selected one or those of the selected goal, or else all.
    pub fn watched_bodies(&self) -> Vec<usize> {
        let mut bodies = self
            .selected_goal()
            .map_or_else(|| Vec::from_iter(self.selected_body()), |goal| goal.bodies.clone());
        bodies.retain(|&body| self.stage.props[body].moves);
        if bodies.is_empty() { self.stage.moving().collect() } else { bodies }
    }

    pub fn keys(&self) -> impl Iterator<Item = &Goal> {
        self.shot().goals.iter().filter(|goal| goal.kind == GoalKind::Key)
    }
}
