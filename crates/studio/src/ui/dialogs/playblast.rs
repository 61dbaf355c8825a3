//! The choices of a playblast.

use std::path::PathBuf;

use eframe::egui::{self, DragValue, Ui};

use super::export::line;
use super::{Answer, buttons};
use crate::command::{FileAction, Switch};
use crate::preview::{Look, Playblast, PlayblastFormat, find_ffmpeg};
use crate::session::Session;
use crate::ui::{UiContext, widgets};

const FORMATS: [(PlayblastFormat, &str, &str); 4] = [
    (PlayblastFormat::Gif, "gif", "GIF: for a chat or a page"),
    (PlayblastFormat::Film, "mp4", "Film: MP4, by ffmpeg"),
    (PlayblastFormat::Frames, "png", "Frames: a PNG for each"),
    (PlayblastFormat::Cells, "png", "Filmstrip: some frames in one PNG"),
];
/// In pixels, along the longer side.
const SIZES: [u32; 6] = [320, 640, 960, 1280, 1920, 3840];
const MOST_CELLS: usize = 48;

/// Where a playblast is seen from.
#[derive(Clone, Debug, PartialEq)]
pub enum PlayblastView {
    Viewport,
    AllOfTheMotion,
    Camera(String),
}

#[derive(Clone)]
pub struct PlayblastChoices {
    pub view: PlayblastView,
    format: usize,
    /// For each format, its place among the sizes.
    sizes: [usize; FORMATS.len()],
    /// The numbers of the first and last frames.
    frames: [i64; 2],
    cells: usize,
    hold: f64,
    numbers: bool,
    grid: bool,
    paths: bool,
    plate: bool,
    /// The viewport's width over its height.
    viewport_aspect: f64,
    /// Why no film can be made, if none can.
    no_film: Option<String>,
}

impl Default for PlayblastChoices {
    fn default() -> Self {
        Self {
            view: PlayblastView::Viewport,
            format: 0,
            sizes: [1, 3, 3, 0],
            frames: [0; 2],
            cells: 6,
            hold: 0.0,
            numbers: true,
            grid: false,
            paths: false,
            plate: true,
            viewport_aspect: 1.0,
            no_film: None,
        }
    }
}

impl PlayblastChoices {
    /// Takes the view and the frames from the window, as the dialog opens.
    pub fn begin(&mut self, session: &Session, viewport_aspect: f64) {
        let camera = session.looked_through().map(|camera| PlayblastView::Camera(camera.name.clone()));
        self.view = camera.unwrap_or(PlayblastView::Viewport);
        self.frames = session.range().map(|time| session.frame_number(time));
        (self.viewport_aspect, self.no_film) =
            (viewport_aspect, find_ffmpeg().err().map(|it| it.to_string()));
    }

    /// The chosen format's comes first.
    pub fn extensions(&self) -> Vec<&'static str> {
        let own = FORMATS[self.format].1;
        [own]
            .into_iter()
            .chain(["gif", "png", "mp4", "mov", "webm"].into_iter().filter(|&it| it != own))
            .collect()
    }

    pub fn look(&self, session: &Session, light: bool) -> Look {
        let cameras = &session.scene().shot.cameras;
        let camera = cameras.iter().find(|it| self.view == PlayblastView::Camera(it.name.clone())).cloned();
        let (&Self { plate, paths, grid, numbers, .. }, size) =
            (self, self.size(session, self.sizes[self.format]));
        Look { size, light, camera, plate, folder: session.plate_folder(), paths, grid, numbers }
    }

    /// The file's name has the last word on its format.
    pub fn job(&self, session: &Session, path: PathBuf) -> Playblast {
        let shot = &session.scene().shot;
        let frame =
            |number: i64| (number - i64::from(shot.start_frame)).clamp(0, shot.last_frame() as i64) as usize;
        let format = PlayblastFormat::of(&path).unwrap_or(FORMATS[self.format].0);
        let frames = frame(self.frames[0])..=frame(self.frames[1]);
        Playblast { path, format, frames, cells: self.cells, hold: self.hold, inputs: session.inputs() }
    }

    /// Both sides are even, as a film's must be.
    fn size(&self, session: &Session, place: usize) -> [u32; 2] {
        let aspect = match &self.view {
            PlayblastView::Viewport => Some(self.viewport_aspect),
            PlayblastView::AllOfTheMotion => None,
            PlayblastView::Camera(name) => {
                session.scene().shot.cameras.iter().find(|it| it.name == *name).map(|it| it.aspect)
            }
        };
        let aspect = aspect.unwrap_or(manyworlds_shot::Camera::USUAL_ASPECT);
        [aspect.min(1.0), aspect.recip().min(1.0)]
            .map(|share| (2 * (share * f64::from(SIZES[place]) / 2.0).round() as u32).max(16))
    }

    fn framing(&mut self, ui: &mut Ui, session: &Session) {
        let shot = &session.scene().shot;
        let own = (!session.is_on(Switch::Camera)).then(|| (PlayblastView::Viewport, "This view".to_owned()));
        let cameras = shot
            .cameras
            .iter()
            .map(|it| (PlayblastView::Camera(it.name.clone()), format!("Camera “{}”", it.name)));
        let views = Vec::from_iter(
            own.into_iter()
                .chain(cameras)
                .chain([(PlayblastView::AllOfTheMotion, "All of the motion".into())]),
        );
        let shown = views.iter().position(|view| view.0 == self.view).unwrap_or(0);
        line(ui, "View", |ui| {
            let picked =
                widgets::choose(ui, "View of the playblast", &views[shown].1, views.iter().map(|it| &it.1));
            self.view = views[picked.unwrap_or(shown)].0.clone();
        });
        line(ui, "Size", |ui| {
            let names = Vec::from_iter(
                (0..SIZES.len()).map(|it| self.size(session, it)).map(|[w, h]| format!("{w} × {h}")),
            );
            let size = &mut self.sizes[self.format];
            *size = widgets::choose(ui, "Size of the playblast", &names[*size], &names).unwrap_or(*size);
        });
        let (first, last) =
            (i64::from(shot.start_frame), i64::from(shot.start_frame) + shot.last_frame() as i64);
        line(ui, "Frames", |ui| {
            let [from, to] = &mut self.frames;
            field(ui, "First frame of the playblast", DragValue::new(from).range(first..=last));
            ui.weak("to");
            field(ui, "Last frame of the playblast", DragValue::new(to).range(*from..=last));
        });
    }

    pub(super) fn show(&mut self, ui: &mut Ui, cx: &UiContext) -> Option<Answer> {
        // The Enter that ends a typed number must not press the dialog's button too.
        let was_typing = ui.memory(|memory| memory.focused().is_some());
        ui.heading(format!("Playblast “{}”", cx.session.title()));
        ui.add_space(4.0);
        line(ui, "Format", |ui| {
            let picked = widgets::choose(ui, "Format", FORMATS[self.format].2, FORMATS.map(|it| it.2));
            self.format = picked.unwrap_or(self.format);
        });
        self.framing(ui, cx.session);
        let format = FORMATS[self.format].0;
        match format {
            PlayblastFormat::Cells => line(ui, "Pictures", |ui| {
                field(
                    ui,
                    "Pictures in the strip",
                    DragValue::new(&mut self.cells).range(2..=MOST_CELLS).speed(0.1),
                );
            }),
            PlayblastFormat::Gif | PlayblastFormat::Film => line(ui, "Hold the end", |ui| {
                let seconds = DragValue::new(&mut self.hold)
                    .range(0.0..=Playblast::LONGEST_HOLD)
                    .speed(0.02)
                    .suffix(" s");
                field(ui, "Seconds on the last frame", seconds);
            }),
            PlayblastFormat::Frames => {}
        }
        let has_plate = self.look(cx.session, false).camera.is_some_and(|camera| camera.plate.is_some());
        line(ui, "Show", |ui| {
            ui.checkbox(&mut self.numbers, "Frame numbers");
            ui.checkbox(&mut self.grid, "Grid");
            ui.checkbox(&mut self.paths, "Paths");
        });
        if has_plate {
            line(ui, "", |ui| _ = ui.checkbox(&mut self.plate, "The camera's plate"));
        }
        let obstacle = self.no_film.as_ref().filter(|_| format == PlayblastFormat::Film);
        if let Some(why) = obstacle {
            ui.colored_label(cx.palette.key, sentences(why));
        }
        let pressed =
            buttons(ui, cx, if obstacle.is_some() { &["Cancel"] } else { &["Choose file…", "Cancel"] })?;
        let is_enter = ui.input(|input| input.key_pressed(egui::Key::Enter));
        let ends_typing = was_typing && is_enter && ui.memory(|it| it.focused().is_none());
        let action =
            if format == PlayblastFormat::Frames { FileAction::Frames } else { FileAction::Playblast };
        (!ends_typing).then_some(if pressed == 0 && obstacle.is_none() {
            Answer::ChooseFile(action)
        } else {
            Answer::Cancel
        })
    }
}

/// An error and its help, as prose.
fn sentences(error: &str) -> String {
    let sentence = |line: &str| {
        let mut letters = line.trim_start_matches("help: ").chars();
        String::from_iter(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters)) + "."
    };
    Vec::from_iter(error.lines().map(sentence)).join(" ")
}

fn field(ui: &mut Ui, name: &str, value: DragValue) {
    ui.add_sized([72.0, ui.available_height()], value).accessible_name(name);
}
