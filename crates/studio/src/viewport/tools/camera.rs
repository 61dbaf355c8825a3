//! The tools that work in a camera's picture: a click places a body on screen, or picks a side to face the camera.

use eframe::egui::Pos2;

use crate::command::Tool;
use crate::session::Session;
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
