//! Frames, slow motion and the timeline.

use eframe::egui::{Event, Key, Modifiers, vec2};

use super::{Artist, BALL};

#[test]
fn slow_motion_keeps_the_playhead_on_its_frame_and_keys_are_written_as_frames() {
    let mut artist = Artist::open(BALL);
    artist.go_to_frame(1025);
    artist.fill_in("Speed", "0.25");
    // One second on screen is a quarter of a second of falling.
    let from = artist.position("ball");
    assert!((from.y - (0.84 - 9.81 * 0.25 * 0.25 / 2.0)).abs() < 1e-9, "{from}");

    artist.press(Modifiers::NONE, Key::A);
    artist.drag(artist.on_screen(from), artist.on_screen([0.2, from.y, 0.0]));
    assert!(artist.text().contains("time = \"1025f\""), "{}", artist.text());
    assert!((artist.position_at("ball", 0.25).x - 0.2).abs() < 2e-3);
    artist.press(Modifiers::NONE, Key::ArrowRight);
    assert!((artist.session().playback.time - 0.25 * 25.0 / 24.0).abs() < 1e-12);
}

#[test]
fn the_last_frame_sets_the_duration_and_speed_keys_are_added_at_the_playhead() {
    let mut artist = Artist::open(BALL);
    artist.fill_in("Last frame", "1049");
    assert_eq!(artist.session().shot().duration, 2.0);
    artist.go_to_frame(1013);
    artist.add_field("Timing", "Use speed keys");
    // Half a second at full speed, a quarter of one that slows evenly to 0.25, and the rest at that.
    let expected = 0.5 + 0.25 * 0.625 + 1.25 * 0.25;
    assert!((artist.session().shot().duration - expected).abs() < 1e-12, "{}", artist.text());
}

#[test]
fn a_zoomed_timeline_scrubs_within_what_it_shows() {
    let mut artist = Artist::open(BALL);
    let timeline = artist.rect("Timeline");
    artist.harness.hover_at(timeline.center());
    artist.harness.step();
    artist.harness.event(Event::Zoom(3.0));
    artist.settle();
    // The middle third of 36 frames.
    artist.click_at(timeline.left_top() + vec2(4.0, 8.0));
    assert_eq!(artist.session().frame_number(artist.session().playback.time), 1013);
}

#[test]
fn an_open_menu_has_the_keys_and_escape_closes_it() {
    let mut artist = Artist::open(BALL);
    artist.click("ball");
    artist.click("Add");
    artist.press(Modifiers::NONE, Key::X);
    assert!(artist.text() == BALL && artist.shows("Camera from this view"));
    artist.press(Modifiers::NONE, Key::Escape);
    assert!(!artist.shows("Camera from this view"));
}
