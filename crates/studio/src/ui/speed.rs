//! The speed graph: how fast one body moves on screen, frame by frame.

use eframe::egui::{self, Align, Button, Color32, Frame, Layout, Margin, Panel, RichText, Sense, Ui};
use egui_plot::{AxisHints, GridMark, Line, Plot, VLine};
use manyworlds_physics::BodyState;
use manyworlds_shot::{Clock, Shot, Time, is_born};

use super::{UiContext, charts, icons, theme, widgets};
use crate::command::{Switch, UiCommand};
use crate::session::{Playing, Session};

/// Points along a curve. They fall between frames too, so that a bounce is a cliff and not a slope.
const POINTS: u32 = 600;

#[derive(Clone, Copy, Default, PartialEq)]
enum Graphed {
    #[default]
    Speed,
    Spin,
}

impl Graphed {
    /// In metres or degrees for each second on screen.
    fn of(self, state: &BodyState, clock: &Clock, time: f64) -> f64 {
        let physical = match self {
            Self::Speed => state.velocity.norm(),
            Self::Spin => state.spin.norm().to_degrees(),
        };
        physical * clock.speed_at(time)
    }

    fn word(self) -> &'static str {
        match self {
            Self::Speed => "Speed",
            Self::Spin => "Spin",
        }
    }

    fn format(self, value: f64) -> String {
        match self {
            Self::Speed => format!("{value:.2} m/s"),
            Self::Spin => format!("{value:.0}°/s"),
        }
    }
}

/// Frame numbers and values, from a body's birth on.
fn curve(shot: &Shot, graphed: Graphed, birth: f64, state: impl Fn(f64) -> BodyState) -> Vec<[f64; 2]> {
    let (clock, frames) = (shot.clock(), shot.last_frame() as f64);
    let point = |step: u32| {
        let frame = f64::from(shot.start_frame) + frames * f64::from(step) / f64::from(POINTS);
        let time = clock.resolve(Time::Frame(frame)).min(shot.end_time());
        is_born(birth, time).then(|| [frame, graphed.of(&state(time), &clock, time)])
    };
    (0..=POINTS).filter_map(point).collect()
}

/// The body of this name in one world.
struct SpeedCurve {
    curve: Vec<[f64; 2]>,
    /// At the playhead.
    now: f64,
    color: Color32,
}

impl SpeedCurve {
    fn of(playing: &Playing, name: &str, graphed: Graphed, time: f64, color: Color32) -> Option<Self> {
        let (shot, body) = (&playing.stage.shot, playing.stage.body_named(name)?);
        let (state, time) = (|time| playing.motion.state(body, time), time.min(shot.end_time()));
        let now = graphed.of(&state(time), &shot.clock(), time);
        Some(Self { curve: curve(shot, graphed, playing.motion.birth(body), state), now, color })
    }
}

/// The selected body if it moves, or else the one that the selection is about.
fn graphed_body(session: &Session) -> Option<usize> {
    session.selected_body().filter(|&body| session.stage.props[body].moves).or_else(|| session.featured())
}

/// Takes a strip from the foot of the viewport, if it is switched on.
pub fn show(ui: &mut Ui, cx: &mut UiContext) {
    if !cx.session.is_on(Switch::SpeedGraph) {
        return;
    }
    let frame = Frame::new().fill(cx.palette.panel).inner_margin(Margin::symmetric(10, 6));
    let sizes = 100.0..=(0.6 * ui.available_height()).max(100.0);
    Panel::bottom("speed graph").resizable(true).default_size(140.0).size_range(sizes).frame(frame).show(
        ui,
        |ui| {
            ui.take_available_space();
            let id = ui.make_persistent_id("graphed");
            let mut graphed: Graphed = ui.data(|data| data.get_temp(id)).unwrap_or_default();
            let (session, body) = (&*cx.session, graphed_body(cx.session));
            let name = body.map(|body| session.shot().bodies[body].name.clone());
            let worlds = [
                (session.playing(), cx.palette.strong),
                (session.playback.compared.as_ref(), cx.palette.compared),
            ];
            let series = |(playing, color): (Option<&std::sync::Arc<Playing>>, _)| {
                SpeedCurve::of(playing?, name.as_ref()?, graphed, session.playback.time, color)
            };
            let series = Vec::from_iter(worlds.into_iter().filter_map(series));
            let shown = graphed;
            header(ui, cx, name.as_deref(), &series, &mut graphed);
            match body {
                Some(body) => plot(ui, cx, body, series, shown),
                None => widgets::hint(ui, "Select a body that moves."),
            }
            ui.data_mut(|data| data.insert_temp(id, graphed));
        },
    );
}

fn header(ui: &mut Ui, cx: &mut UiContext, name: Option<&str>, series: &[SpeedCurve], graphed: &mut Graphed) {
    ui.horizontal(|ui| {
        ui.label(
            RichText::new(name.map_or("Speed graph".into(), |name| format!("{} of {name}", graphed.word())))
                .font(theme::bold(12.5))
                .strong(),
        );
        series.iter().for_each(|it| _ = ui.colored_label(it.color, graphed.format(it.now)));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            if widgets::bare_button(ui, RichText::new(icons::CLOSE).small(), "Close the graph").clicked() {
                cx.commands.push(UiCommand::Toggle(Switch::SpeedGraph));
            }
            for it in [Graphed::Spin, Graphed::Speed] {
                let button = ui.add(Button::selectable(*graphed == it, it.word()));
                if button.accessible_name(format!("Graph the {}", it.word().to_lowercase())).clicked() {
                    *graphed = it;
                }
            }
        });
    });
}

/// A press anywhere in it scrubs.
fn plot(ui: &mut Ui, cx: &mut UiContext, body: usize, series: Vec<SpeedCurve>, graphed: Graphed) {
    let (session, shot, palette) = (&*cx.session, cx.session.shot().clone(), cx.palette);
    let frame_of = |time| f64::from(shot.start_frame) + shot.clock().screen(time) * shot.fps.per_second();
    let pointed = session.hovered.and_then(|id| session.browser.worlds.as_ref()?.world(id).ok());
    let pointed =
        pointed.map(|world| curve(&shot, graphed, shot.scene.due(body), |time| world.state(body, time)));
    let most = series.iter().flat_map(|it| &it.curve).map(|point| point[1]).fold(1e-3, f64::max);
    let numbers = |hints: AxisHints<'static>| {
        vec![
            hints.formatter(|mark: GridMark, _: &_| (mark.value as f32).to_string()).label_spacing(1.0..=2.0),
        ]
    };
    let plot =
        Plot::new("speed").height(ui.available_height()).show_x(false).show_y(false).show_crosshair(false);
    let plot = plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false);
    let plot = plot.allow_axis_zoom_drag(false).custom_x_axes(numbers(AxisHints::new_x()));
    let plot = plot.custom_y_axes(numbers(AxisHints::new_y().min_thickness(30.0)));
    let plot = plot.x_grid_spacer(charts::marks).y_grid_spacer(charts::marks).grid_color(palette.line);
    let response = plot.sense(Sense::click_and_drag()).show(ui, |plot| {
        plot.set_plot_bounds_x(frame_of(0.0)..=frame_of(session.last_time()).max(frame_of(0.0) + 1.0));
        plot.set_plot_bounds_y(-0.04 * most..=1.1 * most);
        let curves = pointed.map(|it| (it, palette.outline)).into_iter();
        for (curve, color) in curves.chain(series.into_iter().rev().map(|it| (it.curve, it.color))) {
            plot.line(Line::new("", curve).color(color).width(1.5).allow_hover(false));
        }
        plot.vline(VLine::new("", frame_of(session.playback.time)).color(palette.accent).allow_hover(false));
    });
    if let Some(pointer) = response.response.interact_pointer_pos() {
        let frame = response.transform.value_from_position(pointer).x;
        cx.session.seek(shot.clock().resolve(Time::Frame(frame.max(shot.start_frame.into()))));
    }
    response
        .response
        .on_hover_cursor(egui::CursorIcon::ResizeHorizontal)
        .accessible_name("Curves of the speed");
}
