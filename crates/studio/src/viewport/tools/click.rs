//! The tools that take one click: Key, Place on screen, and Face the camera.

use eframe::egui::Pos2;

use crate::command::Tool;
use crate::session::{Moment, Session};
use crate::view::Screen;
use crate::viewport::picking::surface;
use crate::viewport::through;

pub fn place(session: &mut Session, screen: &Screen, at: Pos2) {
    let Some((picture, body)) = through::picture(session, screen.rect).zip(session.subject()) else { return };
    session.place_on_screen(body, through::share(picture, at));
    session.tool = Tool::Move;
}

pub fn face(session: &mut Session, screen: &Screen, at: Pos2) {
    let hit = surface(session, screen, at, None).map(|hit| hit.0).filter(|_| !session.is_foreign());
    let Some(body) = hit.filter(|&body| session.stage.props[body].released.is_some()) else {
        return session.news.push("Click a side of a body that physics moves".into());
    };
    if let Some(side) = session.stage.props[body].side(&session.drawn_pose(body), &screen.ray(at)) {
        session.face_the_camera(body, &side);
        session.tool = Tool::Move;
    }
}

/// At rest, the key is on the surface under the pointer. In flight, it is as far from the eye as the body is.
pub fn key(session: &mut Session, screen: &Screen, at: Pos2) {
    let Some(body) = session.subject().filter(|_| !session.is_foreign()) else { return };
    let (ray, time) = (screen.ray(at), session.playback.time);
    let point = if time == 0.0 || session.key_place(body, time).moment == Moment::Rest {
        surface(session, screen, at, Some(body)).map(|(_, distance)| ray.at(distance))
    } else {
        ray.on_plane(&session.position(body, time), &screen.view.forward())
    };
    if let Some(point) = point {
        session.add_key(body, time, point.coords.map(|it| Some((it * 1e4).round() / 1e4)).into());
        session.tool = Tool::Move;
    }
}
