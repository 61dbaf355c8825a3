//! Making a playblast in the background, while the artist goes on working.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use eframe::egui::{self, Align2, Rect, vec2};
use manyworlds_physics::Simulation;
use manyworlds_worlds::Motion;

use super::Studio;
use crate::document::ChosenWorld;
use crate::document::project::name_of;
use crate::palette::Palette;
use crate::preview::Previewer;
use crate::stage::Stage;
use crate::ui::dialogs::{PlayblastChoices, PlayblastView};
use crate::ui::widgets;
use crate::worker::{JobSystem, Worker};

/// How long a closing window waits for a playblast to clear away its drafts.
const LAST_WAIT: Duration = Duration::from_secs(5);

enum PlayblastNews {
    /// So many frames, of so many.
    Drawn(usize, usize),
    Saved(String),
}

pub struct Playblaster {
    pub choices: PlayblastChoices,
    worker: Worker<PlayblastNews>,
    /// The name of the file that is being made, and how many of how many frames are drawn.
    progress: (String, usize, usize),
}

impl Playblaster {
    pub fn new(jobs: &JobSystem) -> Self {
        Self { choices: PlayblastChoices::default(), worker: jobs.worker(), progress: Default::default() }
    }

    pub fn is_busy(&self) -> bool {
        self.worker.is_busy()
    }

    pub fn cancel(&self) {
        self.worker.stop();
    }

    /// Shows how far it has come, at the top of the viewport. Gives the news once it is saved.
    pub fn show(&mut self, context: &egui::Context, palette: &Palette, viewport: Rect) -> Option<String> {
        let mut saved = None;
        for news in self.worker.results() {
            match news {
                PlayblastNews::Drawn(done, total) => (self.progress.1, self.progress.2) = (done, total),
                PlayblastNews::Saved(news) => saved = Some(news),
            }
        }
        if self.is_busy() {
            let area =
                egui::Area::new(egui::Id::unique("playblast")).order(egui::Order::Middle).fade_in(false);
            let area = area.pivot(Align2::RIGHT_TOP).fixed_pos(viewport.right_top() + vec2(-56.0, 92.0));
            area.show(context, |ui| {
                widgets::chip(palette).show(ui, |ui| ui.horizontal(|ui| self.progress(ui, palette)))
            });
        }
        saved
    }

    fn progress(&self, ui: &mut egui::Ui, palette: &Palette) {
        let (name, done, total) = &self.progress;
        ui.label(format!("Playblast to {name}"));
        let (_, bar) = ui.allocate_space(vec2(110.0, 4.0));
        widgets::meter(ui, bar, *done as f32 / (*total).max(1) as f32, palette.accent);
        widgets::cell(ui, 76.0, |ui| {
            ui.weak(if *total > 0 { format!("{done} of {total}") } else { "Starting…".into() })
        });
        let cancel = ui.button("Cancel").accessible_name("Cancel the playblast");
        if cancel.on_hover_text("No file is written or changed  (Escape)").clicked() {
            self.cancel();
        }
    }
}

impl Drop for Playblaster {
    fn drop(&mut self) {
        self.cancel();
        self.worker.wait(LAST_WAIT);
    }
}

impl Studio {
    pub(super) fn playblast_to(&mut self, path: PathBuf) {
        let (session, Playblaster { choices, worker, progress }) = (&self.session, &mut self.playblaster);
        let look = choices.look(session, !self.jobs.context.global_style().visuals.dark_mode);
        let (choice, stage, own) = (session.choice(), session.scene().clone(), session.shot().clone());
        let view = (choices.view == PlayblastView::Viewport).then_some(session.view);
        let hidden = (0..stage.props.len()).map(|body| session.is_hidden(body)).collect();
        let playing =
            session.playing().filter(|it| it.choice == choice && Arc::ptr_eq(&it.stage, &stage)).cloned();
        let (name, playblast) = (name_of(&path), choices.job(session, path));
        let title = session.title();
        *progress = (name.clone(), 0, 0);
        worker.start(move |job| {
            let simulate = |choice: &ChosenWorld| {
                Motion::watched(&own, Simulation::new(&own.scene), &choice.recipe, 0, &mut |_| {
                    !job.is_cancelled()
                })
            };
            let (stage, motion) = match playing {
                Some(playing) => (stage, playing.motion.clone()),
                None => choice
                    .motion(&own, simulate)
                    .map(|(shot, motion)| (Arc::new(Stage::new(shot, Some(&stage))), motion))?,
            };
            let mut previewer = Previewer::on_stage(stage, look)?;
            (previewer.view, previewer.hidden) = (view, hidden);
            previewer.playblast(&motion, &playblast, &mut |done, total| {
                job.send(PlayblastNews::Drawn(done, total));
                !job.is_cancelled()
            })?;
            job.send(PlayblastNews::Saved(format!("Saved a playblast of “{title}” as {name}")));
            Ok(())
        });
    }
}
