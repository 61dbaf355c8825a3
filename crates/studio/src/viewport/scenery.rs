//! The viewport's picture of a session.

use eframe::egui::Color32;
use manyworlds_shot::Camera;
use manyworlds_worlds::Playable;
use nalgebra::{Isometry3, Point3};

use crate::browser::Paths;
use crate::command::{Switch, Tool};
use crate::palette::{Palette, tint};
use crate::render::{Lines, Picture, WHITE, segments};
use crate::session::{Item, Playing, Session};
use crate::stage::{CROWD, Paint, add_cords, path_count};
use crate::view::Screen;

/// Triangles of ghosts that cost as much to draw as one segment of a path.
const TRIANGLES_A_SEGMENT: usize = 4;
/// A ghost of few triangles still covers pixels.
const LEAST_TRIANGLES: usize = 1000;
const MOST_GHOSTS: usize = 2000;

pub fn picture(session: &Session, screen: &Screen, palette: &Palette, pixels_per_point: f32) -> Picture {
    let scene = session.scene();
    let selected = match session.selected_goal().filter(|goal| goal.has_choice()) {
        _ if session.is_foreign() => Vec::new(),
        Some(goal) => vec![session.body_of(goal)],
        None => session.selected_bodies(),
    };
    let mut is_outlined = vec![false; scene.props.len()];
    scene.with_limbs(&selected).into_iter().for_each(|body| is_outlined[body] = true);
    // Outlines round all of the pieces would hide the cut faces.
    for whole in scene.fractured().iter().filter(|_| session.is_exploded()) {
        let pieces = &mut is_outlined[whole.pieces.clone()];
        if !pieces.contains(&false) {
            pieces.fill(false);
        }
    }
    let paint = |body: usize| {
        if is_outlined[body] { Paint::Outlined(tint(palette.outline, 1.0)) } else { Paint::Own }
    };
    let mut picture = scene.picture(
        screen.view,
        palette,
        session.playing().map_or(&[][..], |playing| &playing.paint),
        |body| session.is_drawn(body),
        |body| (session.drawn_pose(body), paint(body)),
    );
    // One body that is yet to be born can still be placed.
    if let &[body] = &selected[..]
        && !session.is_drawn(body)
    {
        scene.add(&mut picture, body, &session.drawn_pose(body), Paint::Ghost(tint(palette.outline, 0.4)));
    }
    scatters(&mut picture, session, palette);
    if !session.is_foreign() {
        worlds(&mut picture, session, palette, pixels_per_point);
        goals(&mut picture, session, palette);
        super::relations::add_to(&mut picture, session, palette);
    }
    rigging(&mut picture, session, screen, palette);
    if let Some(compared) = session.playback.compared.as_ref().filter(|_| !session.is_on(Switch::SideBySide))
    {
        beside(&mut picture, session, compared, palette);
    }
    if let Some(playing) = session.playing().filter(|_| session.is_on(Switch::Paths)) {
        let strong = tint(palette.strong, 1.0);
        picture.lines.push(match selected[..] {
            [body] if scene.props[body].moves && !session.is_hidden(body) => {
                scene.path_lines(&playing.motion, &[body], playing.paths.width, strong)
            }
            _ if scene.leading().len() > CROWD => {
                // The few paths that stand for many pieces need not be as faint as a crowd's.
                let is_few =
                    !scene.fractured().is_empty() && path_count(&scene.shot, scene.leading()) <= 4 * CROWD;
                let tint = tint(palette.strong, if is_few { 0.5 } else { 0.2 });
                Lines { width: 0.0, tint, ..session.paths_in_sight(playing) }
            }
            _ => Lines { tint: strong, ..session.paths_in_sight(playing) },
        });
    }
    picture
}

/// The take that is compared with the world in view.
fn beside(picture: &mut Picture, session: &Session, take: &Playing, palette: &Palette) {
    let (scene, time) = (session.scene(), session.playback.time);
    let opacity = if take.stage.leading().len() > CROWD { 0.2 } else { 0.9 };
    let paths = || Lines { tint: tint(palette.compared, opacity), ..session.paths_in_sight(take) };
    picture.lines.extend(session.is_on(Switch::Paths).then(paths));
    for body in take.stage.moving().filter(|&body| take.motion.is_born(&take.stage.shot.scene, body, time)) {
        let (pose, name) = (take.motion.pose(body, time), &take.stage.shot.bodies[body].name);
        let namesake = scene.shot.bodies.get(body).filter(|it| it.name == *name).map(|_| body);
        let namesake = namesake.or_else(|| scene.body_named(name));
        if !namesake.is_some_and(|it| coincide(&pose, &session.drawn_pose(it))) {
            take.stage.add(picture, body, &pose, Paint::Ghost(tint(palette.compared, 0.7)));
        }
    }
}

/// A ghost that does so with its body would flicker on its surface.
fn coincide(a: &Isometry3<f64>, b: &Isometry3<f64>) -> bool {
    (a.translation.vector - b.translation.vector).norm() < 2e-3 && a.rotation.angle_to(&b.rotation) < 0.03
}

/// Each region that copies are scattered through, until the last is born, or while they are selected.
fn scatters(picture: &mut Picture, session: &Session, palette: &Palette) {
    let (scene, time) = (session.scene(), session.playback.time);
    for (family, (_, edges)) in scene.families.iter().filter_map(|it| Some((it, it.scatter.as_ref()?))) {
        let is_selected = session.selected == Item::Body(family.name.clone());
        if is_selected || time == 0.0 || !family.bodies.iter().all(|&body| session.is_drawn(body)) {
            let (width, opacity) = if is_selected { (2.0, 0.95) } else { (1.2, 0.45) };
            picture.add_lines(edges, width, tint(palette.outline, opacity));
        }
    }
}

fn worlds(picture: &mut Picture, session: &Session, palette: &Palette, pixels_per_point: f32) {
    let (browser, time) = (&session.browser, session.playback.time);
    if session.tool == Tool::Throw && session.active_body().is_some() {
        return picture.add_lines(&session.playback.spread, 1.2, tint(palette.ramp(0.0), 0.55));
    }
    let heat = browser.summary.as_ref().and_then(|summary| summary.heat.clone());
    picture.solids.extend(heat.filter(|_| session.is_on(Switch::Heat)));
    let Some(cloud) = &browser.cloud else { return };
    let bodies = session.watched_bodies();
    if bodies.iter().all(|&body| session.is_hidden(body)) {
        return;
    }
    if session.is_on(Switch::Paths) {
        // Paths give way to whatever else has been asked for, and to a chosen world.
        let is_backdrop =
            session.is_on(Switch::Ghosts) || session.is_on(Switch::Heat) || session.director.is_held;
        let is_chosen = session.document.now().choice(session.shot()).is_some();
        let strength = match (is_backdrop, is_chosen) {
            (true, _) => 0.2,
            (false, true) => 0.45,
            (false, false) => 1.0,
        };
        let lines = |paths, color, strength| {
            cloud_lines(paths, path_count(session.shot(), &bodies), color, strength, pixels_per_point)
        };
        picture.lines.extend(
            session.is_on(Switch::Rejected).then(|| lines(&cloud.rejected, palette.weak, 0.25 * strength)),
        );
        picture.lines.push(lines(&cloud.shown, Color32::WHITE, strength));
    }
    let (shown, physics) = (session.stage.with_limbs(&bodies), &session.shot().scene);
    if session.is_on(Switch::Ghosts) {
        let triangles: usize =
            shown.iter().map(|&body| session.stage.props[body].triangles().max(LEAST_TRIANGLES)).sum();
        let count = (cloud.style.budget * TRIANGLES_A_SEGMENT / triangles.max(1)).clamp(2, MOST_GHOSTS);
        for path in cloud.shown.worlds.iter().take(count) {
            let [r, g, b, _] = path.color;
            shown.iter().filter(|&&body| path.world.is_born(physics, body, time)).for_each(|&body| {
                session.stage.add(picture, body, &path.world.pose(body, time), Paint::Ghost([r, g, b, 120]))
            });
        }
    }
    // The pointer is still on a world that it has just chosen, and a preview would hide that.
    let hovered = session.hovered.filter(|&id| session.title_of(id) != session.choice().title);
    if let Some(world) = hovered.and_then(|id| browser.worlds.as_ref()?.world(id).ok()) {
        picture.lines.push(session.stage.path_lines(&world, &bodies, 2.5, tint(palette.outline, 1.0)));
        let ghost = Paint::Ghost(tint(palette.outline, 0.85));
        let at_the_end = shown.iter().map(|&body| (body, session.shot().duration));
        let ghosts = shown.iter().map(|&body| (body, time)).filter(|_| time > 0.0).chain(at_the_end);
        for (body, time) in ghosts.filter(|&(body, time)| world.is_born(physics, body, time)) {
            session.stage.add(picture, body, &world.pose(body, time), ghost);
        }
    }
}

/// The more paths there are, the fainter each is, so that the cloud shows where they are dense.
fn cloud_lines(paths: &Paths, bodies: usize, color: Color32, strength: f32, pixels_per_point: f32) -> Lines {
    let count = (paths.worlds.len() * bodies).max(1) as f32;
    let (width, weight) = if count <= 150.0 { (1.3, 1.0) } else { (0.0, pixels_per_point.sqrt()) };
    let opacity = (6.0 / count.sqrt()).clamp(0.06, 0.85) * weight * strength;
    Lines { segments: paths.segments.clone(), width, tint: tint(color, opacity.min(1.0)) }
}

fn goals(picture: &mut Picture, session: &Session, palette: &Palette) {
    for marker in &session.stage.markers {
        marker.add_to(picture, palette, Item::of(&session.shot().goals[marker.goal]) == session.selected);
    }
    for key in session.keys() {
        let (body, pose) = (session.body_of(key), session.key_pose(key));
        if !coincide(&pose, &session.pose(body, session.playback.time)) {
            let color = if key.enabled { tint(palette.key, 0.55) } else { tint(palette.weak, 0.35) };
            let stage = &session.stage;
            match session.intact_whole(body, session.place_of(key).time) {
                Some(whole) => whole.prop.add_to(picture, &stage.uncut_pose(body, pose), Paint::Ghost(color)),
                None => stage.add(picture, body, &pose, Paint::Ghost(color)),
            }
        }
    }
}

/// Ropes, springs and cameras, which have no shape of their own.
fn rigging(picture: &mut Picture, session: &Session, screen: &Screen, palette: &Palette) {
    let (shot, time) = (&session.scene().shot, session.playback.time);
    add_cords(picture, shot, palette, time, session.breaks(), |body| session.drawn_pose(body));
    let lines = Vec::from_iter(shot.cameras.iter().map(|camera| pyramid(camera, time, screen)));
    let segments = lines.iter().flat_map(|line| segments(line, WHITE)).collect();
    picture.lines.push(Lines { segments, width: 1.4, tint: tint(palette.text, 0.9) });
}

/// Nothing, while the eye is at the camera.
fn pyramid(camera: &Camera, time: f64, screen: &Screen) -> Vec<Point3<f64>> {
    let pose = camera.pose(time);
    let apex = pose * Point3::origin();
    if (apex - screen.view.eye()).norm() < 0.05 * screen.view.distance {
        return Vec::new();
    }
    let size = 14.0 * screen.metres_a_point(&apex);
    let [a, b, c, d] = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
        .map(|(x, y)| pose * (Point3::new(x * camera.aspect, y, -3.0) * size));
    vec![apex, a, b, apex, c, d, apex, b, c, d, a]
}
