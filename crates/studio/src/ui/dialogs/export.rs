//! The choices of an export.

use std::path::Path;

use eframe::egui::{self, DragValue, Ui};
use manyworlds_formats::{Unit, UpAxis};
use manyworlds_shot::FrameRate;
use manyworlds_worlds::export::{ExportOptions, MAX_SUBFRAMES};

use super::{Answer, buttons};
use crate::ui::{Desk, widgets};

const FORMATS: [(&str, &str); 5] = [
    ("glb", "glTF binary: Blender, game engines"),
    ("gltf", "glTF text"),
    ("usda", "USD: Houdini, Maya, Blender"),
    ("csv", "CSV: a row for each body and frame"),
    ("worlds", "A take, for manyworlds itself"),
];
const RATES: [&str; 9] = ["23.976", "24", "25", "29.97", "30", "48", "50", "60", "120"];

#[derive(Clone, Default)]
pub struct ExportChoices {
    format: usize,
    options: ExportOptions,
    lists_impacts: bool,
}

impl ExportChoices {
    pub fn extension(&self) -> &'static str {
        FORMATS[self.format].0
    }

    /// A take has no rate or units of its own.
    pub fn options(&self, path: &Path) -> ExportOptions {
        if crate::document::project::has_extension(path, &["worlds"]) {
            return ExportOptions::default();
        }
        ExportOptions {
            impacts: self.lists_impacts.then(|| path.with_extension("impacts.csv")),
            ..self.options.clone()
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, desk: &Desk) -> Option<Answer> {
        ui.heading(format!("Export “{}”", desk.session.choice().title));
        ui.add_space(4.0);
        let (shot, options) = (desk.session.shot(), &mut self.options);
        line(ui, "Format", |ui| {
            self.format = widgets::choose(ui, "Format", FORMATS[self.format].1, FORMATS.map(|it| it.1))
                .unwrap_or(self.format);
        });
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
                if ui
                    .add_sized(ui.available_size(), field)
                    .accessible_name("First frame of the export")
                    .changed()
                {
                    options.start_frame = Some(first);
                }
            });
            line(ui, "Keys a frame", |ui| {
                let field = DragValue::new(&mut options.subframes).range(1..=MAX_SUBFRAMES).speed(0.05);
                ui.add_sized(ui.available_size(), field)
                    .accessible_name("Keys a frame")
                    .on_hover_text("More keep fast spins, and motion blur, true");
            });
            line(ui, "Units", |ui| {
                ui.selectable_value(&mut options.space.unit, Unit::Metres, "Metres");
                ui.selectable_value(&mut options.space.unit, Unit::Centimetres, "Centimetres");
            });
            line(ui, "Up axis", |ui| {
                ui.selectable_value(&mut options.space.up, UpAxis::Y, "Y up");
                ui.selectable_value(&mut options.space.up, UpAxis::Z, "Z up");
            });
            line(ui, "", |ui| {
                drop(ui.add(egui::Checkbox::new(&mut self.lists_impacts, "Also list the impacts, for sound")))
            });
        });
        buttons(ui, desk, &["Choose file…", "Cancel"])
            .map(|place| if place == 0 { Answer::ChooseExportFile } else { Answer::Cancel })
    }
}

fn line(ui: &mut Ui, label: &str, content: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        widgets::cell(ui, 96.0, |ui| ui.label(label));
        widgets::cell(ui, ui.available_width(), content);
    });
}
