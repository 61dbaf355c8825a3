//! A file reopens as it was left.

use eframe::egui::{Key, Modifiers, vec2};

use super::{Artist, DIE};
use crate::session::Item;

fn quit_and_reopen(mut artist: Artist) -> Artist {
    artist.press(Modifiers::COMMAND, Key::Q);
    assert!(artist.studio().may_close);
    artist.restart(Some("shot.toml"))
}

fn sampled(text: &str) -> Artist {
    let mut artist = Artist::open(text);
    artist.harness.state_mut().session.browser.batch = 40;
    artist.click("Sample");
    artist
}

fn end_of_world_7(artist: &Artist) -> nalgebra::Vector3<f64> {
    artist.session().browser.worlds.as_ref().unwrap().world(7).unwrap().state(1, 3.0).position
}

fn workspace_files(artist: &Artist) -> impl Iterator<Item = std::path::PathBuf> {
    std::fs::read_dir(artist.path("data/workspaces")).unwrap().map(|entry| entry.unwrap().path())
}

#[test]
fn the_view_the_playhead_the_selection_the_locks_and_the_worlds_come_back() {
    let mut artist = sampled(DIE);
    let corner = artist.studio().viewport.rect.center_top() + vec2(0.0, 60.0);
    artist.drag(corner, corner + vec2(70.0, 20.0));
    artist.click("die");
    artist.go_to_frame(9);
    artist.press(Modifiers::NONE, Key::OpenBracket);
    artist.click_through(&["Playback speed and range", "Play at 0.5×"]);
    artist.click("Lock motion");
    artist.click("Lock up to this frame");
    let (at, end) = (artist.on_screen([0.3, 0.2, 0.1]), end_of_world_7(&artist));

    let mut artist = quit_and_reopen(artist);
    let session = artist.session();
    assert!(artist.on_screen([0.3, 0.2, 0.1]).distance(at) < 0.01 && artist.shows("up to frame 9"));
    assert_eq!((session.playback.time, &session.selected), (9.0 / 24.0, &Item::Body("die".into())));
    assert_eq!((artist.studio().counts(), end_of_world_7(&artist)), (Some((40, 40)), end));
    assert!(session.browser.worlds.as_ref().unwrap().path().is_some(), "they were simulated again");
    assert_eq!((session.playback.range, session.playback.speed), (Some([9.0 / 24.0, 3.0]), 0.5));
    assert!(!session.document.is_changed() && !artist.path("shot.takes").exists());

    artist.click("Sample");
    let artist = quit_and_reopen(artist);
    assert_eq!((artist.studio().counts(), end_of_world_7(&artist)), (Some((80, 80)), end));
}

#[test]
fn a_shot_that_was_edited_meanwhile_gets_new_worlds_and_loses_only_what_is_gone() {
    let mut artist = sampled(DIE);
    artist.click("die");
    artist.go_to_frame(70);
    artist.press(Modifiers::COMMAND, Key::Q);
    let edited = DIE.replace("\"die\"", "'cube'").replace("[1.5,", "[-1.5,").replace("3.0", "2.0");
    std::fs::write(artist.path("shot.toml"), edited).unwrap();
    let artist = artist.restart(Some("shot.toml"));
    assert_eq!((artist.session().playback.time, &artist.session().selected), (2.0, &Item::Shot));
    assert!(artist.studio().counts() == Some((40, 40)) && end_of_world_7(&artist).x < 0.0);
}

#[test]
fn a_damaged_record_of_how_it_was_left_does_no_harm() {
    let mut artist = sampled(DIE);
    let end = end_of_world_7(&artist);
    artist.press(Modifiers::COMMAND, Key::Q);
    let damaged = "worlds = 40\nframe = -3\ndistance = nan\neye = [1]\nselected = [['want', 9], ['x', 0], 7]";
    workspace_files(&artist).for_each(|file| std::fs::write(file, damaged).unwrap());
    let artist = artist.restart(Some("shot.toml"));
    assert!(artist.studio().viewport.rect.contains(artist.on_screen(artist.position("die"))));
    assert_eq!((end_of_world_7(&artist), &artist.session().selected), (end, &Item::Shot));
    assert!(quit_and_reopen(artist).session().browser.worlds.as_ref().unwrap().path().is_some());
}
