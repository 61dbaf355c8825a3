//! The view through one of the shot's cameras, and what is drawn in its picture.

use eframe::egui::{Color32, FontId, Painter, Pos2, Rect, Stroke, StrokeKind, vec2};
use manyworlds_shot::{Goal, Spot};

use super::plate::PlateFrame;
use crate::render::Backdrop;
use crate::session::{Item, Session, spot_of};
use crate::ui::UiContext;

/// The share of the viewport's width or height that the picture fills, whichever it reaches first.
const FILL: f32 = 0.9;

/// Where the picture is in the viewport, if a camera is looked through.
pub fn picture(session: &Session, viewport: Rect) -> Option<Rect> {
    let aspect = session.looked_through()?.aspect as f32;
    let height = FILL * viewport.height().min(viewport.width() / aspect);
    Some(Rect::from_center_size(viewport.center(), vec2(aspect, 1.0) * height))
}

/// A place as shares of a picture, from 0 at its left and top to 1 at its right and bottom.
pub fn share(picture: Rect, at: Pos2) -> [f64; 2] {
    let share = (at - picture.min) / picture.size();
    [share.x, share.y].map(|it| (f64::from(it) * 1e4).round() / 1e4)
}

/// Puts the eye at the camera, with a view that is wider than its picture by the margin around that.
pub fn follow(session: &mut Session, viewport: Rect) {
    let Some((camera, picture)) = session.looked_through().zip(picture(session, viewport)) else { return };
    let mut view = session.scene().view_through(camera, session.playback.time);
    let widening = f64::from(viewport.height() / picture.height());
    view.field_of_view = 2.0 * ((view.field_of_view / 2.0).tan() * widening).atan();
    session.view = view;
}

/// The plate, behind the picture.
pub fn backdrop(session: &Session, viewport: Rect, plate: &PlateFrame) -> Option<Backdrop> {
    let share = picture(session, viewport)?.height() / viewport.height();
    Some(crate::stage::backdrop(plate.clone().ok()?, session.looked_through()?, share.into()))
}

/// Darkens all around the picture, marks its thirds and the places that goals name in it, and says why a plate is
/// missing.
pub fn paint(painter: &Painter, cx: &UiContext, viewport: Rect, plate: Option<&PlateFrame>) {
    let session = &*cx.session;
    let Some((camera, picture)) = session.looked_through().zip(picture(session, viewport)) else { return };
    let mask = Stroke::new(viewport.size().max_elem(), Color32::from_black_alpha(130));
    painter.rect_stroke(picture, 0.0, mask, StrokeKind::Outside);
    let faint = Stroke::new(1.0, cx.palette.strong.gamma_multiply(0.08));
    for third in [1.0, 2.0].map(|it| picture.lerp_inside(vec2(it, it) / 3.0)) {
        painter.vline(third.x, picture.y_range(), faint);
        painter.hline(picture.x_range(), third.y, faint);
    }
    if let Some(Err(why)) = plate {
        let (text, font) = (format!("No plate: {why}"), FontId::proportional(12.0));
        let galley = painter.layout(text, font, cx.palette.key, picture.width() - 20.0);
        painter.galley(picture.left_bottom() + vec2(10.0, -8.0 - galley.size().y), galley, cx.palette.key);
    }
    for goal in session.scene().shot.goals.iter().filter(|goal| goal.enabled) {
        if let Some(spot) = spot_of(goal).filter(|spot| spot.camera.name == camera.name) {
            mark(painter, cx, picture, goal, spot);
        }
    }
}

/// A ring as wide as the leeway. Where one axis is free, it is a band across the picture.
fn mark(painter: &Painter, cx: &UiContext, picture: Rect, goal: &Goal, spot: &Spot) {
    let color = cx.goal_look(goal.kind).1;
    let stroke = Stroke::new(if cx.session.selected == Item::of(goal) { 2.0 } else { 1.2 }, color);
    let at = picture.lerp_inside(spot.at.map(|share| share.unwrap_or(0.5) as f32));
    let radius = spot.within as f32 * picture.height();
    let size = match spot.at {
        [Some(_), None] => vec2(2.0 * radius, picture.height()),
        [None, Some(_)] => vec2(picture.width(), 2.0 * radius),
        _ => {
            painter.circle(at, radius, color.gamma_multiply(0.12), stroke);
            for way in [vec2(1.0, 0.0), vec2(-1.0, 0.0), vec2(0.0, 1.0), vec2(0.0, -1.0)] {
                painter.line_segment([at + way * radius, at + way * (radius + 9.0)], stroke);
            }
            return;
        }
    };
    let edge = Stroke::new(1.0, color.gamma_multiply(0.6));
    painter.rect(Rect::from_center_size(at, size), 0.0, color.gamma_multiply(0.12), edge, StrokeKind::Inside);
}
