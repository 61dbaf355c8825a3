//! Keeping the rest as it is, while one body is dragged or solved.

use eframe::egui::{Key, Modifiers};
use manyworlds_worlds::Motion;
use nalgebra::Vector3;

use super::{Artist, DIE};

/// Both may vary, and never meet.
fn die_and_ball(goals: &str) -> String {
    let ball = "name = 'ball'\nsphere = 0.05\nposition = [0, 0.5, -2]\nvary = { velocity = 0.1 }";
    format!("{DIE}[[body]]\n{ball}\n{goals}")
}

fn motion(artist: &Artist) -> Motion {
    artist.session().motion().unwrap().clone()
}

fn is_same(a: &Motion, b: &Motion, body: usize, frames: u32) -> bool {
    (0..=frames).map(|frame| f64::from(frame) / 24.0).all(|time| a.state(body, time) == b.state(body, time))
}

#[test]
fn solving_afresh_changes_only_the_body_that_is_left_free() {
    let mut artist = Artist::open(&die_and_ball("[[want]]\nbody = 'die'\nat = 'end'\nup = '+y'"));
    artist.harness.state_mut().session.browser.batch = 30;
    artist.click("Sample");
    let first = artist.session().browser.summary.as_ref().unwrap().sheet[0].0;
    artist.click(&format!("Play World {first}"));
    artist.click("die");
    artist.press(Modifiers::SHIFT, Key::K);
    assert!(artist.shows("Motion locked: ball"));

    let before = motion(&artist);
    artist.click("More ways to solve");
    artist.click("Solve afresh");
    let after = motion(&artist);
    assert!(artist.meets_the_goals() && is_same(&before, &after, 2, 72) && !is_same(&before, &after, 1, 72));

    artist.click("Unlock all motion");
    artist.click("More ways to solve");
    artist.click("Solve afresh");
    assert!(!is_same(&before, &motion(&artist), 2, 72));
}

#[test]
fn a_drag_changes_nothing_up_to_the_locked_frame_and_is_refused_there() {
    let mut artist = Artist::open(DIE);
    artist.go_to_frame(6);
    artist.click("Lock motion");
    artist.click("Lock up to this frame");
    let (before, from) = (motion(&artist), artist.position("die"));
    artist.drag(artist.on_screen(from), artist.on_screen(from + Vector3::x() * 0.05));
    assert!(artist.shows("is locked on this frame") && artist.text() == DIE);

    artist.press(Modifiers::NONE, Key::Escape);
    artist.press(Modifiers::SHIFT, Key::ArrowRight);
    let to = artist.position("die") + Vector3::x() * 0.015;
    artist.drag(artist.on_screen(artist.position("die")), artist.on_screen(to));
    assert!((artist.position("die") - to).norm() < 0.002 && is_same(&before, &motion(&artist), 1, 6));
}

#[test]
fn a_lock_outlasts_a_new_name_and_solve_says_when_it_is_in_the_way() {
    let mut artist =
        Artist::open(&die_and_ball("[[key]]\nbody = 'ball'\ntime = 0.2\nposition = { x = 0.01 }"));
    artist.click("ball");
    artist.click("Lock motion");
    artist.click("Lock the selection's motion");
    artist.fill_in("Name", "marble");
    artist.click("Solve");
    assert!(artist.shows("Motion locked: marble") && artist.shows("missed by motion that is locked"));
}
