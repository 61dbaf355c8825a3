//! One open shot, and all that follows from it. It has no widgets.

mod aim;
mod author;
mod camera;
mod choose;
mod direct;
mod import;
mod keys;
mod outside;
mod playback;
mod revise;
mod selection;
mod sketch;
mod solve;
mod time;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use manyworlds_shot::{Diagnostic, Goal, GoalKind, Shot, Source};

pub use aim::box_value;
pub use author::round;
pub use direct::Director;
pub use import::{Imported, Role, SHAPE_KEYS, import};
pub use keys::{KeyPlace, Moment, spot_of};
pub use playback::{Playback, Playing};
pub use selection::Item;
pub use sketch::Sketching;
pub use solve::Search;

use crate::browser::{Browser, Question};
use crate::command::{Switch, Tool};
use crate::document::project::{Home, Project, plain};
use crate::document::{Document, Snapshot, Take};
use crate::stage::Stage;
use crate::view::View;
use crate::worker::{Crew, Worker};
use outside::Outside;

/// How long a frame waits for an edit to be built. Most are, and so reach the count and the motion a frame sooner.
const QUICK_BUILD: Duration = Duration::from_millis(2);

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
    /// Of the camera to look through.
    pub camera_name: String,
    /// The view from before that was looked through.
    free_view: View,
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
    outside: Outside,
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
            camera_name: String::new(),
            free_view: View::default(),
            hovered: None,
            news: Vec::new(),
            built: Some(plain(&project.shot.source.text).into()),
            stale: Vec::new(),
            builder: crew.worker(),
            keeper: crew.worker(),
            outside: Outside::new(crew),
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
        match (switch, self.is_on(switch)) {
            (Switch::Ghosts, true) => self.playback.restart(),
            (Switch::Camera, true) => self.free_view = self.view,
            (Switch::Camera, false) => self.view = self.free_view,
            _ => {}
        }
    }

    /// Throw and Sketch show the start of a body at once, and pick one if none is selected.
    pub fn take_up(&mut self, tool: Tool) {
        self.tool = tool;
        if matches!(tool, Tool::Place | Tool::Face) {
            self.look_through();
        }
        if let (Tool::Throw | Tool::Sketch, Some(body)) = (tool, self.subject()) {
            if !self.selected_bodies().contains(&body) {
                self.selected = Item::Body(self.shot().bodies[body].name.clone());
            }
            self.seek_start_of(body);
        }
    }

    /// Goes to where physics takes a body over.
    pub fn seek_start_of(&mut self, body: usize) {
        self.seek(self.stage.props[body].released.unwrap_or(0.0));
    }

    /// Takes in the workers' results, and starts what is out of date. `settled` is false during a drag.
    pub fn update(&mut self, settled: bool) {
        self.follow_files();
        self.take_in_builds();
        self.take_in_direction();
        for take in self.keeper.results() {
            self.document.change("keep a take", |now| now.takes.push(take));
            self.document.seal();
        }
        if let Some(name) = self.selected_camera().map(|camera| camera.name.clone()) {
            self.camera_name = name;
        }
        self.request(settled);
        if settled {
            self.finish_pursuit();
        }
        self.go_on_sketching();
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
            || self.outside.is_busy()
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
                let old = std::mem::replace(&mut self.stage, Arc::new(stage));
                self.follow_clock(&old.shot.clock());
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

    /// The files on disk that the document is made from, or was opened from.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.shot().inputs.iter().chain(&self.home.file).chain(&self.home.origin).cloned().collect()
    }

    pub fn keys(&self) -> impl Iterator<Item = &Goal> {
        self.shot().goals.iter().filter(|goal| goal.kind == GoalKind::Key)
    }
}
