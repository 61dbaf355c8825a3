//! The numbered marks on a path, one for each bounce.

use eframe::egui::{Painter, Pos2, Rect, Vec2, vec2};

use crate::command::{Switch, Tool};
use crate::session::{KeyPlace, Mark, Moment, Session};
use crate::ui::{UiContext, widgets};
use crate::view::Screen;

/// How far above its bounce a mark stands, in points, so that it leaves the body in sight.
const STALK: f32 = 22.0;

/// Each mark's place on screen, and that of the key which a drag of it leaves. One is left out where it would
/// cover another, or the body.
fn marks(session: &Session, screen: &Screen) -> Vec<(Pos2, KeyPlace)> {
    let mut marks: Vec<(Pos2, KeyPlace)> = Vec::new();
    let is_shown = session.tool == Tool::Move && session.is_on(Switch::Paths);
    let Some(body) = session.featured().filter(|&body| is_shown && !session.is_marked(Mark::Hidden, body))
    else {
        return marks;
    };
    let (prop, pose) = (&session.stage.props[body], session.pose(body, session.playback.time));
    let is_off_the_body = |at: &Pos2| prop.near(&pose, &screen.ray(*at), 0.0).is_none();
    for (number, bounce) in session.marked_bounces(body) {
        let at = screen.project(&session.position(body, bounce.time));
        let is_clear = |at: &Pos2| marks.iter().all(|mark| mark.0.distance(*at) > 2.0 * widgets::BADGE);
        if let Some(at) = at.map(|at| at - vec2(0.0, STALK)).filter(is_clear).filter(is_off_the_body) {
            marks.push((at, session.place_at(body, bounce.time, Moment::Bounce(number))));
        }
    }
    marks
}

/// The room that the marks take.
pub fn rects(session: &Session, screen: &Screen) -> Vec<Rect> {
    let size = Vec2::splat(2.0 * widgets::BADGE + 2.0);
    marks(session, screen).into_iter().map(|mark| Rect::from_center_size(mark.0, size)).collect()
}

pub fn under(session: &Session, screen: &Screen, pointer: Pos2) -> Option<KeyPlace> {
    let mut marks = marks(session, screen).into_iter();
    marks.find(|mark| mark.0.distance(pointer) <= widgets::BADGE + 1.0).map(|mark| mark.1)
}

pub fn paint(painter: &Painter, cx: &UiContext, screen: &Screen) {
    let pointer = painter.ctx().pointer_hover_pos();
    for (at, place) in marks(cx.session, screen) {
        let Moment::Bounce(number) = place.moment else { continue };
        let is_lit = pointer.is_some_and(|pointer| pointer.distance(at) <= widgets::BADGE + 1.0);
        let is_keyed = place.index < cx.session.document.count("key");
        let color = if is_keyed { cx.palette.key } else { cx.palette.text };
        painter.vline(at.x, at.y..=at.y + STALK, (1.0, color.gamma_multiply(0.6)));
        widgets::badge(painter, cx.palette, at, &number.to_string(), color, is_lit);
    }
}
