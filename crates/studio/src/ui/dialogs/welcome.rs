//! The start screen.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::{self, Align2, RichText, Role, Sense, Stroke, StrokeKind, Ui, WidgetInfo, vec2};
use manyworlds_shot::Source;
use manyworlds_worlds::{Motion, Recipe, build_shot};

use super::Answer;
use crate::command::{FileAction, UiCommand};
use crate::document::project::name_of;
use crate::stage::{Stage, still};
use crate::ui::{UiContext, gallery, icons, theme, widgets};

const SIDE: f32 = 190.0;
const CARD: f32 = 140.0;
const GAP: f32 = 10.0;

pub fn show(ui: &mut Ui, cx: &mut UiContext, examples: &[Source], recent: &[PathBuf]) -> Option<Answer> {
    ui.horizontal(|ui| {
        ui.label(RichText::new(icons::DIE).size(24.0).color(cx.palette.accent));
        ui.label(RichText::new("manyworlds").font(theme::bold(24.0)).strong());
    });
    ui.weak("Set up a throw, sample thousands of ways that it could go, and steer the one you like.");
    ui.add_space(8.0);
    let height = (ui.ctx().content_rect().height() - 220.0).clamp(120.0, 400.0);
    let mut command = None;
    ui.horizontal_top(|ui| {
        ui.allocate_ui_with_layout(vec2(SIDE, height), egui::Layout::top_down(egui::Align::Min), |ui| {
            ui.set_width(SIDE);
            ui.spacing_mut().item_spacing.y = 2.0;
            widgets::header(ui, "Start", |_| {});
            for it in [UiCommand::New, UiCommand::Open] {
                let about = it.about();
                if widgets::row(ui, about.icon.into(), about.label.into(), false, |_| {}).clicked() {
                    command = Some(it);
                }
            }
            ui.add_space(12.0);
            widgets::header(ui, "Recent", |_| {});
            if recent.is_empty() {
                widgets::hint(ui, "Shots that you open or save appear here.");
            }
            for path in recent {
                let name = name_of(path);
                let row = widgets::row(ui, RichText::new(icons::FILE).weak(), name.into(), false, |_| {});
                if row.on_hover_text(path.display().to_string()).clicked() {
                    command = Some(UiCommand::WithFile(FileAction::Open, path.clone()));
                }
            }
        });
        ui.add_space(12.0);
        ui.vertical(|ui| {
            widgets::header(ui, "Examples", |_| {});
            let columns = ((ui.available_width() + GAP) / (CARD + GAP)).max(1.0) as usize;
            let width = ((ui.available_width() - 8.0 + GAP) / columns as f32 - GAP).floor();
            widgets::scrolled(height - 28.0).show(ui, |ui| {
                ui.spacing_mut().item_spacing = vec2(GAP, 6.0);
                for first in (0..examples.len()).step_by(columns) {
                    ui.horizontal(|ui| {
                        for (index, example) in examples.iter().enumerate().skip(first).take(columns) {
                            if card(ui, cx, example, width) {
                                command = Some(UiCommand::OpenExample(index));
                            }
                        }
                    });
                }
            });
        });
    });
    command.map(Answer::Run)
}

fn card(ui: &mut Ui, cx: &mut UiContext, example: &Source, width: f32) -> bool {
    let height = (width / gallery::ASPECT).round();
    let (rect, response) = ui.allocate_exact_size(vec2(width, height + 22.0), Sense::click());
    let title = example.name.trim_end_matches(".toml").replace('-', " ");
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Example: {title}")));
    let (image, palette, source) = (rect.with_max_y(rect.top() + height), cx.palette, example.clone());
    cx.gallery.paint(ui, image, &example.name, move || {
        let shot = Arc::new(build_shot(&source, None)?);
        let motion = Motion::simulate(&shot, &Recipe::as_written())?;
        Ok(still(&Stage::new(shot, None), &motion, None, gallery::ASPECT.into(), palette))
    });
    if response.hovered() || response.has_focus() {
        ui.painter().rect_stroke(image, 6.0, Stroke::new(2.0, palette.accent), StrokeKind::Inside);
    }
    let font = egui::TextStyle::Body.resolve(ui.style());
    ui.painter().text(image.left_bottom() + vec2(2.0, 4.0), Align2::LEFT_TOP, title, font, palette.text);
    response.on_hover_text(example.summary()).clicked()
}
