//! The panel of sampled worlds: a contact sheet, and charts.

use eframe::egui::{self, Align2, Button, Role, Sense, Stroke, StrokeKind, Ui, WidgetInfo, vec2};

use super::{UiContext, charts, gallery, icons, widgets};
use crate::browser::{MatchSummary, SheetOrder, Statistic, Tab};
use crate::command::UiCommand;
use crate::document::ChosenWorld;
use crate::palette::Palette;
use crate::stage::still;

/// The least width of a thumbnail, in points.
const THUMBNAIL: f32 = 92.0;
const GAP: f32 = 5.0;

pub fn show(ui: &mut Ui, cx: &mut UiContext) {
    let browser = &mut cx.session.browser;
    widgets::header(ui, "Worlds", |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (tab, label) in [(Tab::Histogram, "Histogram"), (Tab::Scatter, "Scatter"), (Tab::Sheet, "Sheet")]
        {
            if ui.add(Button::selectable(browser.request.tab == tab, label)).clicked() {
                browser.request.tab = tab;
            }
        }
    });
    if browser.parent.is_some() && ui.button("← Back to all sampled worlds").clicked() {
        browser.back();
    }
    if let Some(caveat) = browser.tally.as_ref().and_then(|tally| tally.caveat.as_ref()) {
        warn(ui, cx.palette, caveat);
    }
    let Some(summary) = browser.summary.clone() else { return };
    match browser.request.tab {
        Tab::Sheet => sheet(ui, cx, &summary),
        Tab::Scatter => charts::scatter(ui, cx, &summary),
        Tab::Histogram => charts::histogram(ui, cx, &summary),
    }
}

fn warn(ui: &mut Ui, palette: &Palette, text: &str) {
    ui.label(egui::RichText::new(format!("{} {text}", icons::WARNING)).size(11.5).color(palette.key));
}

/// What the panel shows before anything has been sampled.
pub fn invite(ui: &mut Ui, cx: &mut UiContext) {
    widgets::header(ui, "Worlds", |_| {});
    let text = match cx.session.subject() {
        Some(_) => "Press Sample to see thousands of ways that this shot could go.",
        None => "Add a body that moves, or drop a mesh on the window.",
    };
    widgets::hint(ui, text);
}

fn sheet(ui: &mut Ui, cx: &mut UiContext, summary: &MatchSummary) {
    ui.horizontal(|ui| {
        let best = Statistic::ALL
            .into_iter()
            .filter_map(|measure| Some((SheetOrder::Best(measure), measure.best()?)));
        let orders: Vec<_> = [(SheetOrder::Different, "Most different")].into_iter().chain(best).collect();
        let shown = orders.iter().find(|order| order.0 == summary.order).map_or("", |order| order.1);
        widgets::cell(ui, ui.available_width() - 128.0, |ui| {
            if let Some(place) =
                widgets::choose(ui, "Order of the worlds", shown, orders.iter().map(|order| order.1))
            {
                cx.session.browser.request.order = Some(orders[place].0);
            }
        });
        cx.button(ui, UiCommand::Refine);
    });
    charts::brush_note(ui, cx);
    if summary.misses {
        warn(ui, cx.palette, "None matches. These come nearest; or press Solve.");
    }
    let columns = ((ui.available_width() + GAP) / (THUMBNAIL + GAP)).max(1.0).floor();
    let width = ((ui.available_width() + GAP) / columns - GAP).floor();
    cx.session.browser.is_pointed_at = ui.rect_contains_pointer(ui.available_rect_before_wrap());
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing = vec2(GAP, GAP);
        for row in summary.sheet.chunks(columns as usize) {
            ui.horizontal(|ui| {
                row.iter().for_each(|(id, figure)| thumbnail(ui, cx, summary, *id, figure, width))
            });
        }
    });
}

fn thumbnail(ui: &mut Ui, cx: &mut UiContext, summary: &MatchSummary, id: u64, figure: &str, width: f32) {
    let (rect, response) =
        ui.allocate_exact_size(vec2(width, (width / gallery::ASPECT).round()), Sense::click());
    let (title, palette) = (cx.session.title_of(id), cx.palette);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Play {title}")));
    let Some(worlds) = cx.session.browser.worlds.clone().filter(|_| ui.is_rect_visible(rect)) else {
        return;
    };
    let (stage, focus) = (cx.session.stage.clone(), summary.focus.clone());
    let choice = worlds.recipe(id).ok().map(|recipe| ChosenWorld::new(title, recipe, &stage.shot));
    let is_chosen = choice.as_ref().is_some_and(|it| it.recipe == cx.session.choice().recipe);
    let take = choice.and_then(|it| cx.session.take_of(&it));
    let name = take.map_or(id.to_string(), |take| format!("{} {}", icons::STARRED, take.name));
    cx.gallery.paint(ui, rect, (cx.session.browser.epoch, stage.looks, focus.key(), id), move || {
        let (world, aspect) = (worlds.world(id)?, gallery::ASPECT.into());
        Ok(still(&stage, &world, focus.view(&stage.shot, &world, aspect), aspect, palette))
    });
    caption(ui, palette, rect, Align2::RIGHT_TOP, &name);
    caption(ui, palette, rect, Align2::LEFT_BOTTOM, figure);
    if is_chosen || response.hovered() {
        let color = if is_chosen { palette.accent } else { palette.weak };
        ui.painter().rect_stroke(rect, 6.0, Stroke::new(2.0, color), StrokeKind::Inside);
    }
    if response.clicked() {
        cx.session.choose_world(id);
    } else if response.hovered() {
        cx.session.hovered = Some(id);
    }
}

/// Writes text on a plate, so that it can be read over any picture.
fn caption(ui: &Ui, palette: &Palette, picture: egui::Rect, corner: Align2, text: &str) {
    if !text.is_empty() {
        let text = egui::WidgetText::from(egui::RichText::new(text).size(10.0).color(palette.text));
        let (cut, room) = (Some(egui::TextWrapMode::Truncate), picture.width() - 12.0);
        let galley = text.into_galley(ui, cut, room, egui::TextStyle::Small);
        let plate = corner.align_size_within_rect(galley.size() + vec2(6.0, 1.0), picture.shrink(3.0));
        ui.painter().rect_filled(plate, 3.0, palette.panel.gamma_multiply(0.7));
        ui.painter().galley(plate.center() - galley.size() / 2.0, galley, palette.text);
    }
}
