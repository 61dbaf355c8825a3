//! One open shot, and all that follows from it. It has no widgets.

mod aim;
mod arrange;
mod author;
mod batch;
mod breaks;
mod camera;
mod choose;
mod clipboard;
mod columns;
mod director;
mod formation;
mod fracture;
mod frames;
mod glue;
mod groups;
mod import;
mod join;
mod keyframes;
mod keys;
mod layers;
mod locks;
mod many;
mod notes;
mod plate;
mod playback;
mod progress;
mod resting;
mod revise;
mod selection;
mod sketch;
mod solve;
mod steer;
mod time;
mod unfinished;
mod visibility;
mod wanted_file;
mod watchers;
mod workspace;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use manyworlds_shot::{Diagnostic, Goal, GoalKind, Shot, Source};

pub use aim::box_value;
pub use author::round;
pub use director::{Director, Sketching, SolveMode};
pub use import::{ImportRole, Imported, import};
pub use keyframes::WrittenKeyframe;
pub use keys::{KeyPlace, Moment, spot_of};
pub use playback::{Playback, Playing};
pub use progress::SearchProgress;
pub use selection::Item;
pub use visibility::{Mark, Visibility};
pub use wanted_file::{BONE_TO_COME, FILE_TO_COME, WantedFile, bones_of};

use crate::browser::{Browser, BrowserInput};
use crate::command::{Switch, Tool};
use crate::document::project::{Location, Project, build, plain};
use crate::document::{SavedTake, ShotDocument, Snapshot, is_same_text};
use crate::stage::Stage;
use crate::view::Viewpoint;
use crate::worker::{JobSystem, Worker};
use watchers::Watchers;

/// How long a frame waits for an edit to be built. Most are, and so reach the count and the motion a frame sooner.
const QUICK_BUILD: Duration = Duration::from_millis(2);

pub struct Session {
    pub document: ShotDocument,
    pub location: Location,
    /// The stage of the last text that was a valid shot.
    pub stage: Arc<Stage>,
    /// Why the text is not one now.
    pub problem: Option<Diagnostic>,
    pub browser: Browser,
    pub playback: Playback,
    pub director: Director,
    /// The active one of what is selected. To set it to another item selects that one alone.
    pub selected: Item,
    selection: many::Selection,
    pub visibility: Visibility,
    /// An edit that waits for the artist to pick a file.
    pub wanted_file: Option<WantedFile>,
    pub tool: Tool,
    pub switches: BTreeSet<Switch>,
    /// How far an exploded view spreads pieces, as a share of their distance from the middle of their body.
    pub explosion: f64,
    pub view: Viewpoint,
    /// The name of the camera to look through.
    pub camera_name: String,
    /// The view from before that was looked through.
    free_view: Viewpoint,
    /// The world under the pointer.
    pub hovered: Option<u64>,
    /// News for the artist, which the window takes away.
    pub news: Vec<String>,
    /// The text that was last sent to be built. `None` builds again.
    built: Option<Arc<str>>,
    /// Files that have changed on disk since then.
    stale: Vec<String>,
    builder: Worker<Result<Stage, Diagnostic>>,
    take_worker: Worker<SavedTake>,
    watchers: Watchers,
    jobs: JobSystem,
}

impl Session {
    pub fn new(jobs: &JobSystem, project: Project, stage: Stage) -> Self {
        project.errors.into_iter().for_each(|error| jobs.report(error));
        let mut document = ShotDocument::new(project.snapshot);
        if project.unsaved {
            document.saved = Snapshot::default();
        }
        Self {
            document,
            location: project.location,
            stage: Arc::new(stage),
            problem: None,
            browser: Browser::new(jobs, project.worlds),
            playback: Playback::new(jobs),
            director: Director::new(jobs),
            selected: Item::Shot,
            selection: Default::default(),
            visibility: Visibility::default(),
            wanted_file: None,
            tool: Tool::Move,
            switches: [Switch::Paths, Switch::Rejected].into(),
            explosion: 0.5,
            view: Viewpoint::default(),
            camera_name: String::new(),
            free_view: Viewpoint::default(),
            hovered: None,
            news: Vec::new(),
            built: Some(plain(&project.shot.source.text).into()),
            stale: Vec::new(),
            builder: jobs.worker(),
            take_worker: jobs.worker(),
            watchers: Watchers::new(jobs),
            jobs: jobs.clone(),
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
            (Switch::Exploded, true) => self.seek(0.0),
            (Switch::Camera, true) => self.free_view = self.view,
            (Switch::Camera, false) => self.view = self.free_view,
            _ => {}
        }
    }

    /// Throw and Sketch show the start of a body at once, and pick one if none is selected.
    pub fn select_tool(&mut self, tool: Tool) {
        self.tool = tool;
        if matches!(tool, Tool::Place | Tool::Face) {
            self.look_through();
        }
        if let (Tool::Throw | Tool::Sketch, Some(body)) = (tool, self.subject()) {
            if !self.selected_bodies().contains(&body) {
                self.selected = self.uncut_item(body);
            }
            self.seek_start_of(body);
        }
    }

    /// Goes to where physics takes a body over.
    pub fn seek_start_of(&mut self, body: usize) {
        self.seek(self.release(body).filter(|time| time.is_finite()).unwrap_or(0.0));
    }

    /// Takes in the workers' results, and starts what is out of date. `settled` is false during a drag.
    pub fn update(&mut self, settled: bool) {
        self.poll_watchers();
        self.poll_builds();
        self.poll_director();
        for take in self.take_worker.results() {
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
        self.tidy_selection();
        let choice = self.choice();
        if self.playback.update(&self.stage, choice) && self.browser.measures_likeness() {
            self.browser.ask_again();
        }
        // A drag of the motion changes only a key, and needs the processor.
        self.director.is_held &= !settled;
        if !self.director.is_held {
            let (shot, motion) = (self.shot().clone(), self.motion().cloned());
            let input = BrowserInput { shot, bodies: self.watched_bodies(), motion };
            self.browser.suited_batch = self.suited_batch();
            self.browser.request.heat = self.is_on(Switch::Heat);
            self.browser.update(input, settled && !self.builder.is_busy());
        }
    }

    pub fn is_busy(&self) -> bool {
        !self.is_built()
            || self.take_worker.is_busy()
            || self.watchers.is_busy()
            || self.playback.is_busy()
            || self.browser.is_busy()
            || self.director.is_busy()
    }

    /// Whether the stage, or else the problem, is that of the text as it is now.
    pub fn is_built(&self) -> bool {
        self.was_text_sent() && !self.builder.is_busy()
    }

    fn was_text_sent(&self) -> bool {
        self.built.as_ref().is_some_and(|built| is_same_text(built, &self.document.now().text))
    }

    fn poll_builds(&mut self) {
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
        if !self.was_text_sent() {
            let mut source = Source { text: text.to_string(), ..self.shot().source.clone() };
            source.files.retain(|name, _| !self.stale.contains(name));
            let (folder, earlier) = (self.location.folder.clone(), self.stage.clone());
            let staged = move |shot| Stage::new(Arc::new(shot), Some(&earlier));
            self.builder.compute(move || Ok(build(&source, folder.as_deref()).map(staged)));
            self.built = Some(text);
            self.builder.wait(QUICK_BUILD);
            self.poll_builds();
        } else if self.problem.is_none() && !self.builder.is_busy() {
            self.stale.clear();
            self.built = Some(text);
        }
    }

    /// The files on disk that the document is made from, or was opened from.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.shot().inputs.iter().chain(&self.location.file).chain(&self.location.origin).cloned().collect()
    }

    pub fn keys(&self) -> impl Iterator<Item = &Goal> {
        self.shot().goals.iter().filter(|goal| goal.kind == GoalKind::Key)
    }
}
