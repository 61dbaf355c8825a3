//! What lies under the pointer, and what a click there does.

use eframe::egui::{Modifiers, Pos2};
use nalgebra::Isometry3;

use crate::command::{Switch, Tool};
use crate::session::{Item, Session};
use crate::view::Screen;

/// How far outside a body, in points, the pointer still takes hold of it.
const SLACK: f64 = 3.0;

pub fn shows_paths(session: &Session) -> bool {
    session.is_on(Switch::Paths) && session.tool != Tool::Throw && !session.is_foreign()
}

/// The moving body, or else the key's ghost, under the pointer. A drag on a fixed body orbits.
pub fn draggable(session: &Session, screen: &Screen, at: Pos2) -> Option<Item> {
    if session.is_foreign() {
        return None;
    }
    let (stage, ray) = (&session.stage, screen.ray(at));
    let near = |body: usize, pose: Isometry3<f64>| {
        stage.props[body].near(&pose, &ray, SLACK * screen.metres_a_point(&pose.translation.vector.into()))
    };
    let born = stage.moving().filter(|&body| session.is_drawn(body) && session.is_pickable(body));
    let bodies = born.filter_map(|body| Some((body, near(body, session.drawn_pose(body))?)));
    // In a heap, or among limbs, boxes overlap: a body whose own surface is under the pointer comes first.
    let rank = |(body, near): (usize, f64)| {
        let hit = stage.props[body].hit(&session.drawn_pose(body), &ray);
        (body, (hit.is_none(), hit.unwrap_or(near)))
    };
    let nearest = bodies.map(rank).min_by(|(_, a), (_, b)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    nearest.map(|(body, _)| session.item_under_pointer(body)).or_else(|| {
        session.keys().find(|key| near(session.body_of(key), session.key_pose(key)).is_some()).map(Item::of)
    })
}

/// The nearest body that a ray hits, apart from one, and how far along the ray it is.
pub fn surface(session: &Session, screen: &Screen, at: Pos2, but: Option<usize>) -> Option<(usize, f64)> {
    surface_among(session, screen, at, |body| Some(body) != but)
}

pub fn surface_among(
    session: &Session,
    screen: &Screen,
    at: Pos2,
    counts: impl Fn(usize) -> bool,
) -> Option<(usize, f64)> {
    let (props, ray) = (&session.scene().props, screen.ray(at));
    let hits = (0..props.len()).filter(|&body| counts(body) && session.is_drawn(body));
    let hits = hits.filter_map(|body| Some((body, props[body].hit(&session.drawn_pose(body), &ray)?)));
    hits.min_by(|a, b| a.1.total_cmp(&b.1))
}

/// With Shift or Ctrl, it adds what is there to the selection, or takes it out.
pub fn click(session: &mut Session, screen: &Screen, at: Pos2, keys: Modifiers) {
    let (moving, is_adding) = (draggable(session, screen, at), keys.shift || keys.command);
    let cloud =
        session.browser.cloud.as_ref().filter(|_| moving.is_none() && !is_adding && shows_paths(session));
    if let Some(id) = cloud.and_then(|cloud| cloud.pick(screen, at)) {
        return session.choose_world(id);
    } else if session.is_foreign() {
        return;
    }
    // A floor is everywhere, so a click on it lets go of the selection.
    let item = moving.or_else(|| {
        let (body, _) = surface_among(session, screen, at, |body| session.is_pickable(body))?;
        session.stage.props[body].bounds.map(|_| session.item_of(body))
    });
    if is_adding { session.toggle_selected(item.as_slice()) } else { session.select(item) }
}
