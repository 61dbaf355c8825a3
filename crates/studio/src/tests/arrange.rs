//! The Arrange menu, its rows in the inspector, and its handles.

use eframe::egui::{Key, Modifiers, PointerButton, vec2};
use manyworlds_shot::{Arrangement, ArrangementKind};
use nalgebra::Vector3;

use super::shots::empty_shot;
use super::{Artist, DIE};
use crate::command::UiCommand;

#[track_caller]
fn arrangement(artist: &Artist) -> Arrangement {
    assert_eq!(artist.session().problem, None, "{}", artist.text());
    Arrangement::clone(artist.session().selected_arrangement().unwrap())
}

#[track_caller]
fn assert_lies_still(artist: &Artist) {
    let session = artist.session();
    assert!(
        session.shot().warnings.is_empty() && session.shot().scene.varied().is_empty(),
        "{}",
        artist.text()
    );
    for body in session.selected_bodies() {
        let moved = session.position(body, session.last_time()) - session.position(body, 0.0);
        assert!(moved.norm() < 1e-3, "{}", artist.text());
    }
}

#[test]
fn a_thrown_die_and_a_new_body_make_every_pattern_and_it_lies_still() {
    let joint = "[[push]]\nbody = 'die'\nforce = [0, 0, 0]\n";
    let mut artist = Artist::open(&(DIE.replace("3.0", "0.4") + joint));
    for (_, kind) in ArrangementKind::WORDS {
        artist.click("die");
        artist.harness.state_mut().send(UiCommand::Arrange(kind));
        artist.settle();
        assert_eq!(arrangement(&artist).kind, kind);
        assert_lies_still(&artist);
    }
    artist.click_through(&["Arrange", "Keep one copy"]);
    assert!((artist.position("die").y - 0.05).abs() < 1e-6 && artist.text().contains("body = \"die\""));

    let mut artist = Artist::open("duration = 0.4\n[[body]]\nname = 'floor'\nplane = true\n");
    for (_, kind) in ArrangementKind::WORDS {
        artist.harness.state_mut().send(UiCommand::Arrange(kind));
        artist.settle();
        assert_eq!(arrangement(&artist).kind, kind);
        assert_lies_still(&artist);
        artist.press(Modifiers::COMMAND, Key::Z);
    }
}

#[test]
fn one_brick_drags_its_whole_wall_and_scale_adds_bricks() {
    let mut artist = empty_shot();
    artist.click_through(&["Arrange", "Pyramid", "Kind", "wall"]);
    let brick = artist.position("brick.62");
    artist.drag(artist.on_screen(brick), artist.on_screen(brick) + vec2(30.0, 0.0));
    let frame = arrangement(&artist).frame.translation.vector;
    assert!(frame.x > 0.05 && frame.y == 0.0 && (artist.position("brick.62") - brick - frame).norm() < 1e-6);

    artist.click_through(&["Select all", "Scale"]);
    let centre = artist.on_screen(frame);
    let along = (artist.on_screen(frame + Vector3::x() * 0.01) - centre).normalized();
    artist.drag(centre + along * 44.0, centre + along * 66.0);
    assert_eq!(arrangement(&artist).count, 15 * 8, "{}", artist.text());

    let starts =
        |artist: &Artist| Vec::from_iter(artist.session().stage.props.iter().map(|it| (it.start, it.bounds)));
    let before = starts(&artist);
    artist.click_through(&["Arrange", "Place copies one by one"]);
    assert!(artist.session().shot().arrangements.is_empty());
    for (old, new) in before.into_iter().zip(starts(&artist)).skip(1) {
        assert!((old.0.translation.vector - new.0.translation.vector).norm() < 2e-6);
        assert!((old.1.unwrap().max - new.1.unwrap().max).norm() < 2e-6);
    }
}

#[test]
fn a_curves_points_are_dragged_added_and_removed() {
    let mut artist = empty_shot();
    artist.click_through(&["Arrange", "Along a curve"]);
    artist.press(Modifiers::NONE, Key::Escape);
    let points = |artist: &Artist| arrangement(artist).curve.unwrap().points;
    let (to, depth) = (points(&artist)[3] + Vector3::new(-0.1, 0.0, -0.2), artist.session().document.depth());
    artist.drag(artist.rect("Point 4").center(), artist.on_screen(to));
    assert!((points(&artist)[3] - to).norm() < 1e-3);

    let (from, to) = (artist.rect("New point after 1").center(), Vector3::new(-0.6, 0.0, -0.4));
    artist.hold(PointerButton::Primary, from, &[from + vec2(0.0, -12.0)]);
    artist.settle();
    artist.harness.hover_at(artist.on_screen(to));
    artist.release(PointerButton::Primary, artist.on_screen(to));
    assert!(points(&artist).len() == 5 && (points(&artist)[1] - to).norm() < 1e-3, "{}", artist.text());
    assert_eq!(artist.session().document.depth(), depth + 2);

    artist.right_click("Point 2");
    assert_eq!(points(&artist).len(), 4);
}

#[test]
fn a_curve_that_is_drawn_over_a_step_climbs_it() {
    let step = "[[body]]\nname = 'step'\nbox = [1, 0.03, 1]\nposition = [0.5, 0.015, 0]\nfixed = true\n";
    let mut artist = Artist::open(&format!("duration = 0.1\n[[body]]\nname = 'floor'\nplane = true\n{step}"));
    artist.click_through(&["Arrange", "Along a curve"]);
    artist.drag(artist.on_screen([-0.12, 0.0, 0.0]), artist.on_screen([0.6, 0.03, 0.0]));
    let last = format!("domino.{}", arrangement(&artist).count);
    let heights = ["domino.1", &last].map(|name| artist.position(name).y);
    assert!((heights[0] - 0.05).abs() + (heights[1] - 0.08).abs() < 1e-5, "{heights:?}\n{}", artist.text());

    artist.click("step");
    artist.press(Modifiers::NONE, Key::Delete);
    assert!(artist.session().problem.is_none() && (artist.position(&last).y - 0.05).abs() < 1e-5);
}

#[test]
fn dominoes_say_when_they_are_too_close_to_topple_or_too_many_for_the_shot() {
    let mut artist = Artist::open("duration = 0.25\n[[body]]\nname = 'floor'\nplane = true\n");
    artist.click_through(&["Arrange", "Along a curve", "Tip the first"]);
    assert!(artist.shows("s to fall") && !artist.shows("too close to topple"));
    artist.fill_in("Copies", "80");
    assert!(artist.shows("too close to topple"));
}
