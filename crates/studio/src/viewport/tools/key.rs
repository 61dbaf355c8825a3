//! The Key tool: a click says where a body must be.

use eframe::egui::Pos2;

use crate::command::Tool;
use crate::session::{Moment, Session};
use crate::view::Screen;
use crate::viewport::picking::surface;

/// At rest, the key is on the surface under the pointer. In flight, it is as far from the eye as the body is.
pub fn place(session: &mut Session, screen: &Screen, at: Pos2) {
    let Some(body) = session.subject().filter(|_| !session.is_foreign()) else { return };
    let (ray, time) = (screen.ray(at), session.playback.time);
    let point = if time == 0.0 || session.key_place(body, time).moment == Moment::Rest {
        surface(session, screen, at, Some(body)).map(|(_, distance)| ray.at(distance))
    } else {
        ray.on_plane(&session.pose(body, time).translation.vector.into(), &screen.view.forward())
    };
    if let Some(point) = point {
        session.add_key(body, time, point.coords.map(|it| Some((it * 1e4).round() / 1e4)).into());
        session.tool = Tool::Move;
    }
}
