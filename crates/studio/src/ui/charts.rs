//! The scatter plot and the histogram. A drag across either keeps the worlds that it covers.

use eframe::egui::{Rangef, Rect, RichText, Sense, Stroke, StrokeKind, Ui};
use egui_plot::{AxisHints, Bar, BarChart, GridInput, GridMark, Plot, PlotPoint, PlotResponse, Points};

use super::{UiContext, icons, widgets};
use crate::browser::{Brush, MatchSummary, Statistic};

/// How near a dot the pointer must be, in points.
const REACH: f32 = 8.0;

/// A plot that fills the panel, but for one line below it. For a histogram, `up` is `None`.
fn plot<'a>(ui: &Ui, cx: &UiContext, across: Statistic, up: Option<Statistic>) -> Plot<'a> {
    let plot = Plot::new((across.label(), up.map(Statistic::label))).height(ui.available_height() - 24.0);
    let plot = plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false);
    let plot = plot.allow_axis_zoom_drag(false).show_x(false).show_y(false).show_crosshair(false);
    let axis = |hints: AxisHints<'a>, measure: Option<Statistic>| {
        let words = move |mark: GridMark, _: &_| {
            format!("{}{}", mark.value as f32, measure.map_or("", Statistic::unit))
        };
        vec![hints.formatter(words).label_spacing(1.0..=2.0)]
    };
    let plot = plot.custom_x_axes(axis(AxisHints::new_x(), Some(across))).x_grid_spacer(marks);
    let plot = plot.custom_y_axes(axis(AxisHints::new_y(), up)).y_grid_spacer(marks);
    plot.grid_color(cx.palette.line).sense(Sense::click_and_drag())
}

/// Three to six round numbers.
pub fn marks(input: GridInput) -> Vec<GridMark> {
    let (low, high) = input.bounds;
    let power = 10_f64.powf(((high - low) / 5.0).log10().floor());
    let mut steps = [1.0, 2.0, 5.0, 10.0].map(|digit| digit * power).into_iter();
    let Some(step_size) = steps.find(|step| (high - low) / step <= 5.5) else { return Vec::new() };
    let counts = (low / step_size).ceil() as i64..=(high / step_size).floor() as i64;
    counts.map(|count| GridMark { value: count as f64 * step_size, step_size }).collect()
}

fn pick_axis(ui: &mut Ui, cx: &mut UiContext, axis: usize, name: &str) {
    let measure = &mut cx.session.browser.request.axes[axis];
    if let Some(place) = widgets::choose(ui, name, measure.label(), Statistic::ALL.map(Statistic::label)) {
        *measure = Statistic::ALL[place];
    }
}

/// The ranges that brushes keep, each with a button that lets go of it.
pub fn brush_note(ui: &mut Ui, cx: &mut UiContext) {
    cx.session.browser.brushes.retain(|brush| {
        let [low, high] = brush.range.map(|end| brush.measure.format(end));
        let text = RichText::new(format!("{} from {low} to {high}", brush.measure.label())).size(11.5);
        !ui.add(eframe::egui::Button::new(text).right_text(icons::CLOSE).small().truncate()).clicked()
    });
}

pub fn scatter(ui: &mut Ui, cx: &mut UiContext, summary: &MatchSummary) {
    ui.horizontal(|ui| {
        let width = (ui.available_width() - 30.0) / 2.0;
        widgets::cell(ui, width, |ui| pick_axis(ui, cx, 1, "Up the plot"));
        ui.weak("by");
        widgets::cell(ui, width, |ui| pick_axis(ui, cx, 0, "Across the plot"));
    });
    let palette = cx.palette;
    let axes = cx.session.browser.request.axes;
    let response = plot(ui, cx, axes[0], Some(axes[1])).show(ui, |plot| {
        for (shown, color) in
            [(false, palette.weak.gamma_multiply(0.35)), (true, palette.ramp(0.0).gamma_multiply(0.8))]
        {
            let points: Vec<_> =
                summary.points.iter().filter(|dot| dot.shown == shown).map(|dot| dot.at).collect();
            plot.points(Points::new("", points).radius(1.8).color(color).allow_hover(false));
        }
    });
    brush(ui, cx, &response, &axes);
    if let Some(pointer) = response.response.hover_pos().filter(|_| !response.response.dragged()) {
        let place = |at| response.transform.position_from_point(&PlotPoint::from(at));
        let on_screen = summary.points.iter().map(|dot| (dot, place(dot.at)));
        let near = on_screen.filter(|(dot, at)| dot.shown && at.distance(pointer) < REACH);
        match near.min_by(|a, b| a.1.distance(pointer).total_cmp(&b.1.distance(pointer))) {
            Some((dot, _)) if response.response.clicked() => cx.session.choose_world(dot.id),
            Some((dot, at)) => {
                ui.painter().circle_stroke(at, 4.5, Stroke::new(1.5, palette.strong));
                cx.session.hovered = Some(dot.id);
            }
            None if response.response.clicked() => cx.session.browser.brushes.clear(),
            None => {}
        }
    }
    response.response.accessible_name("Scatter plot");
    footer(ui, cx, "Drag to keep an area. Click a dot to play it.");
}

pub fn histogram(ui: &mut Ui, cx: &mut UiContext, summary: &MatchSummary) {
    pick_axis(ui, cx, 0, "Figure of the histogram");
    let palette = cx.palette;
    let axes = [cx.session.browser.request.axes[0]];
    let response = plot(ui, cx, axes[0], None).include_y(0.0).show(ui, |plot| {
        for (shown, color) in [(false, palette.hovered), (true, palette.ramp(0.0))] {
            let bars = summary.bins.iter().map(|bin| {
                let [low, high] = bin.range;
                let count = if shown { bin.shown } else { bin.matches };
                let bar = Bar::new((low + high) / 2.0, count as f64).width(0.86 * (high - low));
                bar.fill(color).stroke(Stroke::NONE)
            });
            plot.bar_chart(BarChart::new("", bars.collect()).allow_hover(false));
        }
    });
    brush(ui, cx, &response, &axes);
    if response.response.accessible_name("Histogram of the matches").clicked() {
        cx.session.browser.brushes.clear();
    }
    footer(ui, cx, "Drag to keep a range.");
}

fn footer(ui: &mut Ui, cx: &mut UiContext, advice: &str) {
    const CLEAR: &str = "Clear the selection";
    if cx.session.browser.brushes.is_empty() {
        widgets::hint(ui, advice);
    } else if ui.small_button((icons::CLOSE, CLEAR)).accessible_name(CLEAR).clicked() {
        cx.session.browser.brushes.clear();
    }
}

/// Sets a brush for each axis while the pointer drags, and draws them.
fn brush(ui: &Ui, cx: &mut UiContext, plot: &PlotResponse<()>, axes: &[Statistic]) {
    let brushes = &mut cx.session.browser.brushes;
    let ends = ui.input(|input| input.pointer.press_origin().zip(input.pointer.interact_pos()));
    if let Some(ends) = ends.filter(|_| plot.response.dragged()) {
        let [from, to] =
            [ends.0, ends.1].map(|end| plot.transform.value_from_position(end)).map(|it| [it.x, it.y]);
        brushes.retain(|brush| !axes.contains(&brush.measure));
        let brush = |(axis, &measure): (usize, &Statistic)| Brush {
            measure,
            range: [from[axis].min(to[axis]), from[axis].max(to[axis])],
        };
        brushes.extend(axes.iter().enumerate().map(brush));
    }
    let range = |axis: usize| {
        brushes.iter().find(|brush| Some(&brush.measure) == axes.get(axis)).map(|brush| brush.range)
    };
    let (frame, transform) = (*plot.transform.frame(), &plot.transform);
    let (x_of, y_of) = (|x| transform.position_from_point_x(x), |y| transform.position_from_point_y(y));
    let x = range(0).map(|[low, high]| Rangef::new(x_of(low), x_of(high)));
    let y = range(1).map(|[low, high]| Rangef::new(y_of(high), y_of(low)));
    if x.is_some() || y.is_some() {
        let rect = Rect::from_x_y_ranges(x.unwrap_or(frame.x_range()), y.unwrap_or(frame.y_range()));
        let (fill, edge) = (cx.palette.accent.gamma_multiply(0.12), Stroke::new(1.0, cx.palette.accent));
        ui.painter_at(frame).rect(rect, 2.0, fill, edge, StrokeKind::Inside);
    }
}
