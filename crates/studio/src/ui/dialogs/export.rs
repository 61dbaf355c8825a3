//! The choices of an export.

use std::path::Path;

use eframe::egui::{self, DragValue, Ui};
use manyworlds_formats::{AnimationFormat, Conversion, Unit, UpAxis};
use manyworlds_shot::{FrameRate, Shot};
use manyworlds_worlds::export::{ExportOptions, MAX_CLIPS, MAX_SUBFRAMES};

use super::{Answer, buttons};
use crate::command::FileAction;
use crate::document::project::has_extension;
use crate::session::Session;
use crate::ui::{UiContext, grouped, widgets};

const FORMATS: [(&str, &str); 8] = [
    ("glb", "glTF binary: Blender, game engines"),
    ("gltf", "glTF text"),
    ("usda", "USD: Houdini, Maya, Blender"),
    ("usdc", "USD binary, for heaps and crowds"),
    ("fbx", "FBX: Maya, Unreal, Blender"),
    ("bvh", "BVH: a ragdoll's skeleton"),
    ("csv", "CSV: a row for each body and frame"),
    ("worlds", "A take, for manyworlds itself"),
];
const RATES: [&str; 9] = ["23.976", "24", "25", "29.97", "30", "48", "50", "60", "120"];

fn has_stage(shot: &Shot) -> bool {
    shot.import.as_ref().is_some_and(|it| it.scene.is_stage())
}

/// Which worlds are written.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum ExportScope {
    #[default]
    InView,
    /// The first of the matches, in the order of the contact sheet.
    Matches,
    Takes,
}

#[derive(Clone)]
pub struct ExportChoices {
    pub batch: ExportScope,
    /// The most matches.
    pub clips: usize,
    format: usize,
    options: ExportOptions,
    lists_impacts: bool,
}

impl Default for ExportChoices {
    fn default() -> Self {
        let (batch, options) = (ExportScope::InView, ExportOptions::default());
        Self { batch, clips: 20, format: 0, options, lists_impacts: false }
    }
}

impl ExportChoices {
    /// A take goes back in the format that its set came in.
    pub fn for_shot(shot: &Shot) -> Self {
        let usd = FORMATS.iter().position(|it| it.0 == "usda").filter(|_| has_stage(shot));
        Self { format: usd.unwrap_or(0), ..Self::default() }
    }

    pub fn extension(&self) -> &'static str {
        FORMATS[self.format].0
    }

    /// A take has no rate or units of its own.
    pub fn options(&self, path: &Path) -> ExportOptions {
        if has_extension(path, &["worlds"]) {
            return ExportOptions::default();
        }
        let lists_impacts = self.lists_impacts && self.batch == ExportScope::InView;
        ExportOptions {
            impacts: lists_impacts.then(|| path.with_extension("impacts.csv")),
            figure: self.options.figure.clone().filter(|_| has_extension(path, &["bvh"])),
            instancer: self.options.instancer
                && AnimationFormat::of(path).is_some_and(AnimationFormat::is_usd),
            ..self.options.clone()
        }
    }

    fn worlds(&mut self, ui: &mut Ui, session: &Session) {
        let matches = session.browser.tally.as_ref().map_or(0, |tally| tally.shown.count());
        let takes = session.document.now().takes.len();
        let offers = [
            (ExportScope::InView, true, format!("“{}”", session.title())),
            (ExportScope::Matches, matches > 1, "Matches, as clips".into()),
            (ExportScope::Takes, takes > 1, format!("The {takes} takes, as clips")),
        ];
        let offers = Vec::from_iter(offers.into_iter().filter(|offer| offer.1));
        let shown = offers.iter().position(|offer| offer.0 == self.batch).unwrap_or(0);
        line(ui, "What", |ui| {
            let picked =
                widgets::choose(ui, "What to export", &offers[shown].2, offers.iter().map(|it| &it.2));
            self.batch = offers[picked.unwrap_or(shown)].0;
        });
        if self.batch == ExportScope::Matches {
            line(ui, "Clips", |ui| {
                let field =
                    DragValue::new(&mut self.clips).range(1..=MAX_CLIPS.min(matches as usize)).speed(0.1);
                ui.add_sized([60.0, ui.available_height()], field).accessible_name("Number of clips");
                ui.weak(format!("of {}, in the sheet's order", grouped(matches)));
            });
        }
    }

    fn format(&mut self, ui: &mut Ui, shot: &Shot) {
        let suits = |&place: &usize| match self.batch {
            ExportScope::InView => FORMATS[place].0 != "bvh" || !shot.ragdolls.is_empty(),
            ExportScope::Matches | ExportScope::Takes => ["glb", "gltf", "fbx"].contains(&FORMATS[place].0),
        };
        let offers = Vec::from_iter((0..FORMATS.len()).filter(suits));
        self.format = Some(self.format).filter(suits).unwrap_or(0);
        line(ui, "Format", |ui| {
            let title = |place: usize| match FORMATS[place] {
                ("usda", _) if has_stage(shot) => "USD: a layer over the set",
                ("usdc", _) if has_stage(shot) => "USD binary: a layer over the set",
                (_, title) => title,
            };
            let picked =
                widgets::choose(ui, "Format", title(self.format), offers.iter().map(|&it| title(it)));
            self.format = picked.map_or(self.format, |place| offers[place]);
        });
        let names = Vec::from_iter(shot.ragdolls.iter().map(|ragdoll| &ragdoll.name));
        let mut figure =
            names.iter().position(|&name| Some(name) == self.options.figure.as_ref()).unwrap_or(0);
        if self.extension() == "bvh" && names.len() > 1 {
            line(ui, "Ragdoll", |ui| {
                figure = widgets::choose(ui, "Ragdoll", names[figure], &names).unwrap_or(figure)
            });
        }
        self.options.figure = names.get(figure).map(|&name| name.clone());
    }

    pub(super) fn show(&mut self, ui: &mut Ui, cx: &UiContext) -> Option<Answer> {
        // The Enter that ends a typed number must not press the dialog's button too.
        let was_typing = ui.memory(|memory| memory.focused().is_some());
        ui.heading("Export");
        ui.add_space(4.0);
        let shot = &cx.session.scene().shot;
        self.worlds(ui, cx.session);
        self.format(ui, shot);
        let options = &mut self.options;
        ui.add_enabled_ui(FORMATS[self.format].0 != "worlds", |ui| {
            line(ui, "Frame rate", |ui| {
                let own = format!("The shot's ({})", shot.fps);
                let shown =
                    RATES.into_iter().find(|rate| FrameRate::parse(rate) == options.fps).unwrap_or(&own);
                if let Some(place) =
                    widgets::choose(ui, "Frame rate", shown, [own.as_str()].into_iter().chain(RATES))
                {
                    options.fps = place.checked_sub(1).and_then(|place| FrameRate::parse(RATES[place]));
                }
            });
            line(ui, "First frame", |ui| {
                let mut first = options.start_frame.unwrap_or(shot.start_frame);
                let field = DragValue::new(&mut first).range(-1_000_000..=1_000_000);
                let field = ui.add_sized(ui.available_size(), field);
                if field.accessible_name("First frame of the export").changed() {
                    options.start_frame = Some(first);
                }
            });
            line(ui, "Keys a frame", |ui| {
                let field = DragValue::new(&mut options.subframes).range(1..=MAX_SUBFRAMES).speed(0.05);
                ui.add_sized(ui.available_size(), field).accessible_name("Keys a frame").on_hover_text(
                    "More keep motion blur true. Except in CSV, a fast spin gets more as it needs them",
                );
            });
            // What is not chosen is the standard, but in a BVH file the skeleton's own, and in a layer the set's.
            let is_layer = FORMATS[self.format].0.starts_with("usd")
                && shot.import.as_ref().is_some_and(|it| it.scene.is_stage());
            let (has_own, Conversion { unit, up }) =
                (FORMATS[self.format].0 == "bvh" || is_layer, &mut options.conversion);
            let usual = if FORMATS[self.format].0 == "fbx" { Unit::Centimetres } else { Unit::Metres };
            line(ui, "Units", |ui| {
                has_own.then(|| ui.selectable_value(unit, None, "Its own"));
                for (own, label) in [(Unit::Metres, "Metres"), (Unit::Centimetres, "Centimetres")] {
                    let is_default = !has_own && unit.is_none() && own == usual;
                    ui.selectable_value(unit, (!is_default).then_some(own), label);
                }
            });
            line(ui, "Up axis", |ui| {
                has_own.then(|| ui.selectable_value(up, None, "Its own"));
                let y = (has_own || up.is_some()).then_some(UpAxis::Y);
                ui.selectable_value(up, y, "Y up");
                ui.selectable_value(up, Some(UpAxis::Z), "Z up");
            });
            if self.batch != ExportScope::InView {
                return line(ui, "", |ui| _ = ui.weak("Each clip ends where it comes to rest."));
            }
            if FORMATS[self.format].0.starts_with("usd") {
                let checkbox = egui::Checkbox::new(&mut options.instancer, "Bodies of one shape as points");
                line(ui, "", |ui| {
                    _ = ui.add(checkbox).on_hover_text("One PointInstancer, with velocities for motion blur")
                });
            }
            for (flag, label) in [
                (&mut options.trim, "End where it comes to rest"),
                (&mut self.lists_impacts, "Also list the impacts, for sound"),
            ] {
                line(ui, "", |ui| _ = ui.add(egui::Checkbox::new(flag, label)));
            }
        });
        let pressed = buttons(ui, cx, &["Choose file…", "Cancel"])?;
        let is_enter = ui.input(|input| input.key_pressed(egui::Key::Enter));
        let ends_typing = was_typing && is_enter && ui.memory(|it| it.focused().is_none());
        (!ends_typing).then_some(if pressed == 0 {
            Answer::ChooseFile(FileAction::Export)
        } else {
            Answer::Cancel
        })
    }
}

pub(super) fn line(ui: &mut Ui, label: &str, content: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        widgets::cell(ui, 96.0, |ui| ui.label(label));
        widgets::cell(ui, ui.available_width(), content);
    });
}
