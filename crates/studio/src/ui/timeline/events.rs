//! What happens in the world in view: impacts, bounces, a release, and the coming to rest.

use std::sync::{Arc, Weak};

use eframe::egui::{CursorIcon, FontId, Id, Rect, Role, Stroke, Ui, Vec2, pos2};

use super::TimeAxis;
use crate::command::{Addition, UiCommand};
use crate::session::{KeyPlace, Moment, Playing};
use crate::ui::{UiContext, icons, widgets};

/// The speed of the fastest impact at each point of the timeline's width, and what those were found for.
struct ImpactTicks {
    playing: Weak<Playing>,
    watched: Vec<usize>,
    span: [f64; 2],
    speeds: Vec<f64>,
}

impl ImpactTicks {
    /// They are kept from frame to frame, since a heap has hundreds of thousands of impacts.
    fn of(ui: &Ui, playing: &Arc<Playing>, watched: Vec<usize>, axis: &TimeAxis) -> Arc<Self> {
        let (id, width) = (Id::unique("ticks of impacts"), axis.rect.width().max(0.0) as usize + 1);
        let is_same = |it: &Arc<Self>| {
            it.playing.as_ptr() == Arc::as_ptr(playing)
                && (&it.watched, it.span, it.speeds.len()) == (&watched, axis.span, width)
        };
        if let Some(known) = ui.data(|data| data.get_temp(id)).filter(is_same) {
            return known;
        }
        let mut is_watched = vec![false; playing.stage.props.len()];
        watched
            .iter()
            .filter(|&&body| body < playing.stage.props.len())
            .for_each(|&body| is_watched[body] = true);
        let (impacts, mut speeds) = (playing.motion.impacts().unwrap_or_default(), vec![0.0_f64; width]);
        for impact in impacts.iter().filter(|impact| impact.bodies.iter().any(|&body| is_watched[body])) {
            let place = axis.x(impact.time) - axis.rect.left();
            if let Some(speed) = speeds.get_mut(place as usize).filter(|_| place >= 0.0) {
                *speed = speed.max(impact.speed);
            }
        }
        let ticks = Arc::new(Self { playing: Arc::downgrade(playing), watched, span: axis.span, speeds });
        ui.data_mut(|data| data.insert_temp(id, ticks.clone()));
        ticks
    }
}

/// Dims the frames that are yet to be simulated.
pub fn unsimulated(ui: &Ui, cx: &UiContext, axis: &TimeAxis) {
    let Some(reached) = cx.session.playback.reached() else { return };
    let rect = Rect::from_x_y_ranges(axis.x(reached)..=axis.rect.right(), axis.y(0.0)..=axis.rect.bottom());
    ui.painter().rect_filled(rect, 0.0, cx.palette.weak.gamma_multiply(0.2));
}

/// A tick for each impact of the watched bodies, taller for a faster one.
pub fn impacts(ui: &Ui, cx: &UiContext, axis: &TimeAxis) {
    let Some(playing) = cx.session.playing() else { return };
    let speeds = &ImpactTicks::of(ui, playing, cx.session.watched_bodies(), axis).speeds;
    let (fastest, bottom) = (speeds.iter().copied().fold(0.0, f64::max), axis.y(23.0));
    for (place, speed) in speeds.iter().enumerate().filter(|it| *it.1 > 0.0) {
        let height = 4.0 + 16.0 * (speed / fastest).sqrt() as f32;
        let x = axis.rect.left() + place as f32;
        ui.painter().vline(x, bottom - height..=bottom, Stroke::new(1.5, cx.palette.weak));
    }
}

/// A mark for each event of the featured body. Dragging one asks for it on another frame. They keep clear of
/// the places that are `taken`.
pub fn marks(ui: &Ui, cx: &mut UiContext, axis: &TimeAxis, mut taken: Vec<f32>) {
    let Some(body) = cx.session.featured() else { return };
    let bounces = cx.session.marked_bounces(body);
    let rest = cx.session.settles(body).filter(|&time| time > 0.0 && cx.session.stands_until(body).is_none());
    let events: Vec<_> = (rest.iter().map(|&time| (Moment::Rest, time)))
        .chain(bounces.map(|(number, bounce)| (Moment::Bounce(number), bounce.time)))
        .collect();

    for (moment, time) in events {
        if taken.iter().all(|x| (x - axis.x(time)).abs() >= 2.0 * widgets::BADGE) {
            taken.push(axis.x(time));
            mark(ui, cx, axis, body, moment, time);
        }
    }
}

fn mark(ui: &Ui, cx: &mut UiContext, axis: &TimeAxis, body: usize, moment: Moment, time: f64) {
    let (glyph, name, addition) = match moment {
        Moment::Bounce(number) => (number.to_string(), format!("Bounce {number}"), Addition::KeyBounce),
        _ => (icons::STOP.into(), "Comes to rest".into(), Addition::KeySettles),
    };
    let at = pos2(axis.x(time), axis.y(8.0));
    let rect = Rect::from_center_size(at, Vec2::splat(2.0 * widgets::BADGE));
    let response = widgets::hotspot(ui, rect, ui.make_persistent_id(&name), Role::Slider, &name);
    widgets::badge(ui.painter(), cx.palette, at, &glyph, cx.palette.text, response.hovered());
    let session = &mut *cx.session;
    if response.drag_started() {
        ui.data_mut(|data| data.remove::<KeyPlace>(response.id));
    }
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
        session.seek(axis.time(pointer.x));
        // The built shot may be yet to have the key that this drag has added.
        let found = session.place_at(body, time, moment);
        let place = ui.data_mut(|data| *data.get_temp_mut_or(response.id, found));
        session.time_event(place, session.playback.time);
    } else if response.clicked() || response.secondary_clicked() {
        session.seek(time);
    }
    let tip = format!("{name}, on frame {}. Drag it to another, or right-click", session.frame_number(time));
    response.on_hover_cursor(CursorIcon::ResizeHorizontal).on_hover_text(tip).context_menu(|ui| {
        cx.menu_items(ui, [addition, Addition::WantBounces].map(UiCommand::Add));
    });
}

/// Shades the frames before physics takes the featured body over, and more lightly those in which it may.
pub fn held(ui: &Ui, cx: &UiContext, axis: &TimeAxis) {
    let Some(body) = cx.session.featured() else { return };
    let physical = &cx.session.shot().scene.blueprint().bodies[body];
    let Some(earliest) = cx.session.release(body).filter(|&time| time > 0.0) else { return };
    let earliest = earliest.min(cx.session.last_time());
    let latest = earliest + 2.0 * physical.vary.release;
    for until in [earliest, latest] {
        let rect = Rect::from_x_y_ranges(axis.x(0.0)..=axis.x(until), axis.y(0.0)..=axis.rect.bottom());
        ui.painter().rect_filled(rect, 0.0, cx.palette.outline.gamma_multiply(0.07));
    }
    let word = if cx.session.stage.props[body].is_loose { "unborn" } else { "held" };
    let color = cx.palette.outline;
    let galley = ui.painter().layout_no_wrap(word.into(), FontId::proportional(10.5), color);
    if galley.size().x + 10.0 < axis.x(earliest) - axis.x(0.0) {
        ui.painter().galley(pos2(axis.x(0.0) + 6.0, axis.y(2.0)), galley, color);
    }
}
