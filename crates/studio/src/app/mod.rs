//! The window: its panels, and the order of the work in one frame.

mod commands;
mod editing;
mod export;
mod files;
mod playblast;
mod workspace;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};

use eframe::egui::{self, Frame, Margin, Panel, Pos2, Ui, ViewportCommand};
use eframe::egui_wgpu::RenderState;
use manyworlds_shot::Source;

use crate::Error;
use crate::command::{Switch, UiCommand};
use crate::document::Snapshot;
use crate::document::project::Project;
use crate::document::recovery::{Autosave, Backup};
use crate::palette::Palette;
use crate::session::Session;
use crate::settings::Settings;
use crate::stage::Stage;
use crate::ui::dialogs::{Dialog, DialogData, ExportChoices};
use crate::ui::{self, UiContext, gallery::Gallery, notices::Notices};
use crate::view::Screen;
use crate::viewport::Viewport;
use crate::worker::{JobSystem, Worker};

const RECOVERY: &str = "recovery";

/// What the studio is started with.
#[derive(Clone, Debug)]
pub struct StudioConfig {
    /// A shot, a store or a scene. Without one, the start screen is shown over an example.
    pub file: Option<PathBuf>,
    /// Shots for the start screen.
    pub examples: Vec<Source>,
    /// Where settings and autosaves are kept.
    pub data_folder: PathBuf,
    /// Whether to try the system's file dialogs before the studio's own.
    pub system_dialogs: bool,
}

/// The first document, read before there is a window so that a bad file is reported where it was named.
pub struct Startup(StudioConfig, Project, Stage);

impl StudioConfig {
    pub fn load(self) -> Result<Startup, Error> {
        let project = match (&self.file, self.examples.iter().find(|example| example.name == "die.toml")) {
            (Some(file), _) => Project::open(file)?,
            (None, Some(example)) => Project::built_in(example)?,
            (None, None) => Project::blank()?,
        };
        let stage = Stage::new(project.shot.clone(), None);
        Ok(Startup(self, project, stage))
    }
}

pub struct Studio {
    pub(crate) session: Session,
    pub(crate) viewport: Viewport,
    setup: StudioConfig,
    settings: Settings,
    /// The settings as they are on disk.
    stored_settings: Settings,
    gallery: Gallery,
    notices: Notices,
    dialog: Option<Dialog>,
    export: ExportChoices,
    playblaster: playblast::Playblaster,
    commands: Vec<UiCommand>,
    /// Keys that came while a move by keys was still being finished, and are read on a later frame.
    typed_ahead: Vec<egui::Event>,
    pub(crate) autosave: Autosave,
    file_worker: Worker<files::Done>,
    /// What the file worker is doing, while it is busy.
    file_job: String,
    jobs: JobSystem,
    failures: Receiver<Error>,
    title: String,
    /// Fonts arrive a frame after they are asked for.
    has_fonts: bool,
    /// Where a mesh was last added from.
    last_folder: Option<PathBuf>,
    /// The command that waits for the document to be saved.
    after_saving: Option<UiCommand>,
    /// The document as the artist, who is now choosing a file to open, agreed to give it up.
    given_up: Option<Snapshot>,
    /// Files that have been dropped, and are yet to be asked about.
    to_import: VecDeque<PathBuf>,
    pub(crate) may_close: bool,
}

impl Studio {
    /// Without a GPU, the studio does everything but draw the scene.
    pub fn new(
        context: &egui::Context,
        gpu: Option<&RenderState>,
        Startup(setup, project, stage): Startup,
    ) -> Self {
        let (sender, failures) = channel();
        let jobs = JobSystem { context: context.clone(), failures: sender };
        let stored_settings = Settings::read(&setup.data_folder);
        let mut settings = stored_settings.clone();
        project.location.file.iter().chain(&project.location.origin).for_each(|file| settings.remember(file));
        ui::theme::install(context);
        context.set_theme(settings.theme);
        context.set_zoom_factor(settings.zoom);
        let backup = Backup::find(&setup.data_folder.join(RECOVERY)).map(Dialog::Recover);
        let mut studio = Self {
            session: Session::new(&jobs, project, stage),
            viewport: Viewport::new(&jobs, gpu),
            gallery: Gallery::new(&jobs, gpu.is_some()),
            notices: Notices::default(),
            dialog: backup.or(setup.file.is_none().then_some(Dialog::Welcome)),
            export: ExportChoices::default(),
            playblaster: playblast::Playblaster::new(&jobs),
            commands: Vec::new(),
            typed_ahead: Vec::new(),
            autosave: Autosave::new(&setup.data_folder.join(RECOVERY), &jobs),
            file_worker: jobs.worker(),
            file_job: String::new(),
            title: String::new(),
            has_fonts: false,
            last_folder: None,
            after_saving: None,
            given_up: None,
            to_import: VecDeque::new(),
            may_close: false,
            setup,
            settings,
            stored_settings,
            jobs,
            failures,
        };
        studio.resume_workspace();
        studio
    }

    /// Queues a command for the next frame.
    pub fn send(&mut self, command: UiCommand) {
        self.commands.push(command);
        self.jobs.context.request_repaint();
    }

    /// Whether a result is still to come, or the window is yet to show one.
    pub fn is_busy(&self) -> bool {
        let is_waiting = !self.has_fonts
            || !self.commands.is_empty()
            || !self.typed_ahead.is_empty()
            || self.file_worker.is_busy()
            || self.playblaster.is_busy()
            || (!self.to_import.is_empty() && self.dialog.is_none());
        is_waiting || self.session.is_busy() || self.viewport.is_busy() || self.gallery.is_busy()
    }

    pub fn is_sampling(&self) -> bool {
        self.session.browser.progress.is_some()
    }

    /// How many worlds there are, and how many match. It is `None` while the count is of an earlier text.
    pub fn counts(&self) -> Option<(u64, u64)> {
        let tally = self.session.browser.tally.as_ref()?;
        (*tally.measurer.worlds.shot().source.text == *self.session.document.now().text)
            .then(|| (tally.total, tally.shown.count()))
    }

    /// In physical seconds.
    pub fn playhead(&self) -> f64 {
        self.session.playback.time
    }

    /// How many bodies are selected.
    pub fn selected_count(&self) -> usize {
        self.session.selected_bodies().len()
    }

    /// Where a point of the scene is in the window.
    pub fn on_screen(&self, point: [f64; 3]) -> Option<Pos2> {
        Screen::new(self.session.view, self.viewport.rect).project(&point.into())
    }

    /// One frame.
    pub fn show(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        if !std::mem::replace(&mut self.has_fonts, true) {
            return context.request_repaint();
        }
        let is_dragging = context.input(|input| input.pointer.any_down()) || self.viewport.is_transforming();
        self.session.advance(context.input(|input| input.stable_dt).min(0.25).into());
        self.poll_files();
        self.session.update(!is_dragging);
        self.read_input(&context);

        self.panels(ui);
        self.gallery.update(&context);

        // A search that began before an edit was built would be stopped by it, so it waits.
        use UiCommand::{Carry, Solve, SolveAfresh, SolveSeveral};
        let solves = |it: &UiCommand| matches!(it, Solve | SolveAfresh | SolveSeveral | Carry);
        // So does what acts on the selection, which may be bodies that are not built yet.
        let edits =
            |it: &UiCommand| matches!(it, UiCommand::Edit(_) | UiCommand::Duplicate | UiCommand::Delete);
        while self.commands.first().is_some_and(|it| self.session.is_built() || !(solves(it) || edits(it))) {
            let command = self.commands.remove(0);
            self.run(command);
            context.request_repaint();
        }
        if !is_dragging && !self.viewport.is_transforming() && !context.text_edit_focused() {
            self.session.document.seal();
        }
        // What this frame changed is sent to the workers now, and not a frame later.
        self.session.request(!is_dragging);
        self.persist(&context);
    }

    fn panels(&mut self, ui: &mut Ui) {
        let (context, palette) = (ui.ctx().clone(), Palette::of(ui.visuals().dark_mode));
        self.session.hovered = None;
        let cx = &mut UiContext {
            session: &mut self.session,
            commands: &mut self.commands,
            gallery: &mut self.gallery,
            palette,
        };
        let frame = |x, y| Frame::new().fill(palette.panel).inner_margin(Margin::symmetric(x, y));
        let (width, height) = (ui.available_width(), ui.available_height());
        let bar = Panel::top("bar").exact_size(42.0).frame(frame(8, 4));
        bar.show(ui, |ui| ui::bar::show(ui, cx, &mut self.settings));
        let timeline = Panel::bottom("timeline").exact_size(ui::timeline::HEIGHT).frame(frame(10, 7));
        timeline.show(ui, |ui| ui::timeline::show(ui, cx));
        let left = Panel::left("outliner")
            .default_size((0.17 * width).clamp(180.0, 270.0))
            .size_range(160.0..=480.0);
        left.frame(frame(8, 8)).show(ui, |ui| ui::outliner::show(ui, cx));
        let right =
            Panel::right("details").default_size((0.2 * width).clamp(310.0, 410.0)).size_range(280.0..=720.0);
        right.frame(frame(0, 0)).show(ui, |ui| {
            if cx.session.browser.worlds.is_some() {
                let sizes = 150.0..=0.75 * height.max(200.0);
                let worlds =
                    Panel::bottom("worlds").resizable(true).default_size(0.4 * height).size_range(sizes);
                worlds.frame(frame(10, 8)).show(ui, |ui| {
                    ui.take_available_space();
                    ui::worlds::show(ui, cx);
                });
            } else {
                let invitation = Panel::bottom("no worlds").exact_size(76.0).frame(frame(10, 8));
                invitation.show(ui, |ui| ui::worlds::invite(ui, cx));
            }
            egui::CentralPanel::no_frame().frame(frame(10, 8)).show(ui, |ui| ui::inspector::show(ui, cx));
        });
        egui::CentralPanel::no_frame().show(ui, |ui| self.viewport.show(ui, cx));

        if cx.session.is_on(Switch::Text) {
            ui::text::show(&context, cx.session);
        }
        cx.session.news.extend(self.playblaster.show(&context, palette, self.viewport.rect));
        cx.session.news.drain(..).for_each(|news| self.notices.info(news));
        self.failures.try_iter().for_each(|failure| self.notices.error(failure.to_string()));
        let file_job = Some(self.file_job.as_str())
            .filter(|file_job| !file_job.is_empty() && self.file_worker.is_busy());
        self.notices.show(&context, cx, self.viewport.rect, file_job);
        let data = DialogData {
            examples: &self.setup.examples,
            recent: &self.settings.recent,
            export: &mut self.export,
            playblast: &mut self.playblaster.choices,
        };
        if let Some(answer) = self.dialog.as_mut().and_then(|dialog| dialog.show(&context, cx, data)) {
            self.dialog = None;
            self.answer(answer);
            context.request_repaint();
        }
    }

    /// Brings the title, the settings file and the autosave up to date.
    fn persist(&mut self, context: &egui::Context) {
        let (document, location) = (&self.session.document, &self.session.location);
        let title =
            format!("{}{} – manyworlds", location.title, if document.is_changed() { " •" } else { "" });
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
        let unsaved = Some(document.now()).filter(|_| document.is_changed() && !self.may_close);
        if self.session.is_built() && !self.viewport.is_dragging() {
            self.autosave.update(unsaved, location, self.session.shot());
        }
        self.settings.zoom = context.zoom_factor();
        if self.settings != self.stored_settings {
            context.set_theme(self.settings.theme);
            context.request_repaint();
            self.stored_settings = self.settings.clone();
            if let Err(error) = self.settings.write(&self.setup.data_folder) {
                self.jobs.report(error);
            }
        }
    }
}

impl eframe::App for Studio {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.panel_fill.to_normalized_gamma_f32()
    }
}
