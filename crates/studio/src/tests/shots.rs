//! Whole shots, each built from an empty one with the pointer and the keys alone, in under 40 actions.

use eframe::egui::{Event, Key, Modifiers, PointerButton};
use manyworlds_worlds::{Motion, Playable};
use nalgebra::Vector3;

use super::{Artist, DIE};

const MOST_ACTIONS: usize = 40;

pub fn empty_shot() -> Artist {
    let mut artist = Artist::open(DIE);
    artist.press(Modifiers::COMMAND, Key::N);
    assert_eq!(artist.session().shot().bodies.len(), 1);
    artist
}

/// Scrolls the inspector to a field if need be, which counts as an action.
fn fill_in(artist: &mut Artist, fields: &[(&str, &str)]) {
    for (label, text) in fields {
        artist.reveal(label);
        artist.fill_in(label, text);
    }
}

#[test]
fn a_wall_of_200_bricks_is_struck_by_a_ball_and_sampled_with_every_brick_still_until_it_is_hit() {
    let mut artist = empty_shot();
    artist.fill_in("Duration", "0.75");
    artist.click_through(&["Add", "Sphere"]);
    let throw = [("Position x", "0"), ("Position y", "0.5"), ("Position z", "2"), ("Velocity z", "-8")];
    fill_in(&mut artist, &throw);
    fill_in(&mut artist, &[("Sphere", "0.2")]);
    artist.click_through(&["Shot settings", "Arrange", "Wall"]);
    fill_in(&mut artist, &[("Across", "20"), ("High", "10")]);

    // A few worlds are enough here, so the sampling is stopped when they have come.
    let sample = artist.rect("Sample").center();
    artist.hold(PointerButton::Primary, sample, &[]);
    let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
    artist.harness.event(Event::PointerButton { pos: sample, button, pressed: false, modifiers });
    artist.actions += 1;
    artist.wait_for(|artist| artist.session().browser.progress.is_some_and(|it| it.kept >= 3));
    let planned = artist.session().browser.progress.unwrap().planned;
    artist.press(Modifiers::NONE, Key::Escape);
    assert!(artist.actions < MOST_ACTIONS, "{} actions", artist.actions);
    assert!(planned <= 500, "{planned} worlds");

    let (shot, worlds) = (artist.session().shot(), artist.session().browser.worlds.as_ref().unwrap());
    let (ball, bricks) = (shot.body("ball").unwrap(), shot.bodies_named("brick").unwrap());
    assert_eq!(bricks.len(), 200);
    let mut strikes = Vec::new();
    for id in 0..3 {
        let world = Motion::simulate(shot, &worlds.recipe(id).unwrap()).unwrap();
        let is_strike =
            |bodies: [usize; 2]| bodies.contains(&ball) && bodies.iter().any(|it| bricks.contains(it));
        let strike = world.impacts().unwrap().iter().find(|it| is_strike(it.bodies)).unwrap().time;
        let moved = |brick: usize, time: f64| {
            (world.pose(brick, time).translation.vector - world.pose(brick, 0.0).translation.vector).norm()
        };
        assert!(bricks.iter().all(|&brick| moved(brick, 0.9 * strike) < 1e-4), "world {id}");
        assert!(bricks.iter().filter(|&&brick| moved(brick, 0.75) > 0.1).count() >= 10, "world {id}");
        strikes.push(strike);
    }
    assert!(strikes[0] != strikes[1] && strikes[1] != strikes[2], "{strikes:?}");
}

#[test]
fn a_hundred_dominoes_fall_along_a_curve() {
    let mut artist = empty_shot();
    artist.fill_in("Duration", "8");
    artist.click_through(&["Arrange", "Along a curve"]);
    artist.press(Modifiers::NONE, Key::Num7);
    artist.harness.hover_at(artist.studio().viewport.rect.center());
    artist.harness.step();
    artist.harness.event(Event::Zoom((artist.session().view.distance / 6.0) as f32));
    artist.settle();
    artist.actions += 1;
    // A wave and a half, about 6.5 m long.
    let wave = |step: i32| [f64::from(step) * 0.06 - 1.8, 0.0, 0.85 * (f64::from(step) * 0.157).sin()];
    let stroke = Vec::from_iter((0..=60).map(|step| artist.on_screen(wave(step))));
    artist.hold(PointerButton::Primary, stroke[0], &stroke[1..]);
    artist.release(PointerButton::Primary, stroke[60]);
    fill_in(&mut artist, &[("Copies", "100")]);
    artist.reveal("Tip the first");
    artist.click("Tip the first");
    assert!(artist.actions < MOST_ACTIONS, "{} actions", artist.actions);

    let (session, dominoes) = (artist.session(), artist.session().shot().bodies_named("domino").unwrap());
    let leans = |domino: usize, time: f64| (session.pose(domino, time) * Vector3::y()).y < 0.9;
    let falls = dominoes.iter().map(|&domino| (0..=800).find(|&tick| leans(domino, f64::from(tick) / 100.0)));
    let falls = Vec::from_iter(falls);
    assert!(falls.len() == 100 && falls[0].is_some() && falls.is_sorted(), "{falls:?}");
    for &domino in &dominoes {
        let place = session.position(domino, 0.0);
        let off = (0..=600).map(|step| {
            let x = f64::from(step) * 0.006 - 1.8;
            (place.x - x).hypot(place.z - 0.85 * ((x + 1.8) / 0.06 * 0.157).sin())
        });
        assert!(off.fold(f64::INFINITY, f64::min) < 0.05, "{place} is off the stroke");
    }
}

#[test]
fn a_hinged_door_is_knocked_open_by_a_ball_on_a_rope() {
    let mut artist = empty_shot();
    artist.click_through(&["Add", "Box"]);
    fill_in(&mut artist, &[("Position y", "1.02"), ("Box x", "0.9"), ("Box y", "2"), ("Box z", "0.04")]);
    artist.click_through(&["Add", "Joint", "Hinge"]);
    let door = artist.position("box");

    artist.click_through(&["Add", "Sphere"]);
    // It is held out level with its hook, 1.5 m behind that.
    let place = [door.x + 0.2, 2.4, door.z + 1.6].map(|it| it.to_string());
    fill_in(&mut artist, &[("Position x", &place[0]), ("Position y", &place[1]), ("Position z", &place[2])]);
    fill_in(&mut artist, &[("Sphere", "0.15")]);
    artist.click_through(&["Add", "Joint", "Rope"]);
    fill_in(&mut artist, &[("To y", "2.4"), ("To z", &(door.z + 0.1).to_string())]);
    assert!(artist.actions < MOST_ACTIONS, "{} actions", artist.actions);

    let (session, shot) = (artist.session(), artist.session().shot());
    let bodies = ["box", "ball"].map(|name| shot.body(name).unwrap());
    let impacts = session.motion().unwrap().impacts().unwrap();
    let knock = impacts.iter().find(|it| bodies.iter().all(|body| it.bodies.contains(body))).unwrap().time;
    let angle = |time: f64| session.pose(bodies[0], time).rotation.angle().to_degrees();
    let widest = (0..=300).map(|tick| angle(f64::from(tick) / 100.0)).fold(0.0, f64::max);
    assert!(angle(0.99 * knock) < 0.01 && (widest - 110.0).abs() < 0.5, "it opens by {widest}°");
    let hinge = |time: f64| session.pose(bodies[0], time) * nalgebra::Point3::new(-0.45, 0.0, 0.0);
    assert!((hinge(3.0) - hinge(0.0)).norm() < 1e-3);
}
