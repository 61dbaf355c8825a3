//! News and errors, shown over the viewport.

use eframe::egui::{self, Align, Color32, Label, Layout, Rect, RichText, Stroke, Ui, vec2};

use super::{UiContext, icons, theme, widgets};
use crate::command::{Switch, UiCommand};

/// How long news stays, in seconds. An error stays until it is dismissed.
const LIFE: f64 = 6.0;
const MOST: usize = 3;

#[derive(Default)]
pub struct Notices {
    /// The latest message, and when it was first shown.
    news: Option<(String, Option<f64>)>,
    errors: Vec<String>,
}

impl Notices {
    pub fn info(&mut self, news: String) {
        self.news = Some((news, None));
    }

    pub fn error(&mut self, error: String) {
        self.errors.retain(|it| *it != error);
        self.errors.push(error);
        self.errors.drain(..self.errors.len().saturating_sub(MOST));
    }

    pub fn dismiss(&mut self) {
        *self = Self::default();
    }

    pub fn show(
        &mut self,
        context: &egui::Context,
        cx: &mut UiContext,
        viewport: Rect,
        file_job: Option<&str>,
    ) {
        let now = context.input(|input| input.time);
        if let Some((_, since)) = &mut self.news {
            match LIFE + *since.get_or_insert(now) - now {
                left if left > 0.0 => context.request_repaint_after_secs(left as f32),
                _ => self.news = None,
            }
        }
        if self.news.is_none() && self.errors.is_empty() && cx.session.problem.is_none() && file_job.is_none()
        {
            return;
        }
        let width = (viewport.width() - 40.0).clamp(200.0, 480.0);
        let area = egui::Area::new(egui::Id::unique("notices")).order(egui::Order::Middle).fade_in(false);
        let area =
            area.pivot(egui::Align2::CENTER_BOTTOM).fixed_pos(viewport.center_bottom() - vec2(0.0, 44.0));
        area.show(context, |ui| {
            ui.set_width(width);
            let (red, blue) = (cx.palette.avoid, cx.palette.accent);
            if let Some(problem) = cx.session.problem.clone() {
                let line = problem.place.map_or_else(String::new, |place| format!(" (line {})", place.line));
                let help = problem.help.map_or_else(String::new, |help| format!("\nhelp: {help}"));
                card(ui, cx, (icons::WARNING, red), &format!("{}{line}{help}", problem.message), remedies);
            }
            if let Some(file_job) = file_job {
                card(ui, cx, (icons::FILE, blue), file_job, |_, _| {});
            }
            self.errors.retain(|error| !dismissible(ui, cx, (icons::WARNING, red), error));
            self.news.take_if(|(news, _)| dismissible(ui, cx, (icons::INFO, blue), news));
        });
    }
}

/// Shows a card with a close button, and returns whether that was clicked.
fn dismissible(ui: &mut Ui, cx: &mut UiContext, look: (&str, Color32), text: &str) -> bool {
    let rect = card(ui, cx, look, text, |_, _| {});
    let corner = Rect::from_min_size(rect.right_top() + vec2(-27.0, 7.0), vec2(20.0, 20.0));
    let mut ui = ui.new_child(egui::UiBuilder::new().id_salt(text).max_rect(corner));
    widgets::bare_button(&mut ui, RichText::new(icons::CLOSE).weak().small(), "Dismiss").clicked()
}

/// The first line is the headline, and a line that starts with `help:` is the way out.
fn card(
    ui: &mut Ui,
    cx: &mut UiContext,
    (icon, color): (&str, Color32),
    text: &str,
    more: impl FnOnce(&mut Ui, &mut UiContext),
) -> Rect {
    let frame =
        widgets::chip(cx.palette).fill(cx.palette.panel).stroke(Stroke::new(1.0, color)).inner_margin(9);
    let content = |ui: &mut Ui| {
        ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
            ui.label(RichText::new(icon).color(color));
            ui.vertical(|ui| {
                ui.set_width(ui.available_width() - 18.0);
                for (place, line) in text.lines().enumerate() {
                    let line = line.trim().trim_start_matches("help: ").trim_start_matches("--> ");
                    let line = RichText::new(line);
                    let line = if place == 0 { line.font(theme::bold(12.5)).strong() } else { line };
                    ui.add(Label::new(line).wrap().selectable(true));
                }
                more(ui, cx);
            });
            ui.add_space(12.0);
        });
    };
    ui.allocate_ui(vec2(ui.available_width(), 0.0), |ui| frame.show(ui, content)).response.rect
}

/// The ways out of a text that is not a valid shot.
fn remedies(ui: &mut Ui, cx: &mut UiContext) {
    ui.horizontal(|ui| {
        cx.add(ui, UiCommand::Undo, egui::Button::new("Undo"));
        cx.add(ui, UiCommand::Toggle(Switch::Text), egui::Button::new("Shot as text"));
        ui.weak("The last valid shot is in view.");
    });
}
