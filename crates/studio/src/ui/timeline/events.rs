//! What happens in the world in view: impacts, bounces, a release, and the coming to rest.

use eframe::egui::{CursorIcon, Rect, Role, Sense, Stroke, Ui, Vec2, WidgetInfo, pos2};

use super::{RULER, Track};
use crate::command::{Addition, Command};
use crate::session::{KeyPlace, Moment};
use crate::ui::{Desk, icons, widgets};

/// A tick for each impact of the watched bodies, taller for a faster one.
pub fn impacts(ui: &Ui, desk: &Desk, track: &Track) {
    let Some(impacts) = desk.session.playing().and_then(|playing| playing.motion.impacts()) else { return };
    let watched = desk.session.watched_bodies();
    // One tick for each point of the width, however many impacts fall there.
    let mut speeds = vec![0.0_f64; track.rect.width().max(0.0) as usize + 1];
    for impact in impacts.iter().filter(|impact| impact.bodies.iter().any(|body| watched.contains(body))) {
        let place = track.x(impact.time) - track.rect.left();
        if let Some(speed) = speeds.get_mut(place as usize).filter(|_| place >= 0.0) {
            *speed = speed.max(impact.speed);
        }
    }
    let (fastest, bottom) = (speeds.iter().copied().fold(0.0, f64::max), track.rect.top() + RULER + 23.0);
    for (place, speed) in speeds.iter().enumerate().filter(|it| *it.1 > 0.0) {
        let height = 4.0 + 16.0 * (speed / fastest).sqrt() as f32;
        ui.painter().vline(
            track.rect.left() + place as f32,
            bottom - height..=bottom,
            Stroke::new(1.5, desk.palette.weak),
        );
    }
}

/// A mark for each event of the featured body. Dragging one asks for it on another frame.
pub fn marks(ui: &Ui, desk: &mut Desk, track: &Track) {
    let Some(body) = desk.session.featured() else { return };
    let bounces = desk.session.marked_bounces(body);
    let rest = desk.session.settles(body).filter(|&time| time > 0.0);
    let events: Vec<_> = (rest.iter().map(|&time| (Moment::Rest, time)))
        .chain(bounces.map(|(number, bounce)| (Moment::Bounce(number), bounce.time)))
        .collect();
    let mut taken: Vec<f32> = Vec::new();
    for (moment, time) in events {
        if taken.iter().all(|x| (x - track.x(time)).abs() >= 2.0 * widgets::BADGE) {
            taken.push(track.x(time));
            mark(ui, desk, track, body, moment, time);
        }
    }
}

fn mark(ui: &Ui, desk: &mut Desk, track: &Track, body: usize, moment: Moment, time: f64) {
    let (glyph, name, addition) = match moment {
        Moment::Bounce(number) => (number.to_string(), format!("Bounce {number}"), Addition::KeyBounce),
        _ => (icons::STOP.into(), "Comes to rest".into(), Addition::KeySettles),
    };
    let at = pos2(track.x(time), track.rect.top() + RULER + 8.0);
    let rect = Rect::from_center_size(at, Vec2::splat(2.0 * widgets::BADGE));
    let response = ui.interact(rect, ui.make_persistent_id(&name), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(Role::Slider, true, &name));
    widgets::badge(ui.painter(), desk.palette, at, &glyph, desk.palette.text, response.hovered());
    let session = &mut *desk.session;
    if response.drag_started() {
        ui.data_mut(|data| data.remove::<KeyPlace>(response.id));
    }
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
        session.seek(track.time(pointer.x));
        // The built shot may be yet to have the key that this drag has added.
        let found = session.place_at(body, time, moment);
        let place = ui.data_mut(|data| *data.get_temp_mut_or(response.id, found));
        session.time_event(place, session.playback.time);
    } else if response.clicked() || response.secondary_clicked() {
        session.seek(time);
    }
    let tip = format!("{name}, on frame {}. Drag it to another, or right-click", session.frame_number(time));
    response.on_hover_cursor(CursorIcon::ResizeHorizontal).on_hover_text(tip).context_menu(|ui| {
        desk.menu_items(ui, [addition, Addition::WantBounces].map(Command::Add));
    });
}

/// Shades the frames before physics takes the featured body over, and more lightly those in which it may.
pub fn held(ui: &Ui, desk: &Desk, track: &Track) {
    let Some(body) = desk.session.featured() else { return };
    let physical = &desk.session.shot().scene.blueprint().bodies[body];
    let Some(earliest) = desk.session.stage.props[body].released.filter(|&time| time > 0.0) else { return };
    let latest = earliest + 2.0 * physical.vary.release;
    for until in [earliest, latest] {
        let rect = Rect::from_x_y_ranges(
            track.x(0.0)..=track.x(until),
            track.rect.top() + RULER..=track.rect.bottom(),
        );
        ui.painter().rect_filled(rect, 0.0, desk.palette.outline.gamma_multiply(0.07));
    }
    let word = if desk.session.stage.props[body].is_loose { "unborn" } else { "held" };
    let galley = ui.painter().layout_no_wrap(
        word.into(),
        eframe::egui::FontId::proportional(10.5),
        desk.palette.outline,
    );
    if galley.size().x + 10.0 < track.x(earliest) - track.x(0.0) {
        ui.painter().galley(
            pos2(track.x(0.0) + 6.0, track.rect.top() + RULER + 2.0),
            galley,
            desk.palette.outline,
        );
    }
}
