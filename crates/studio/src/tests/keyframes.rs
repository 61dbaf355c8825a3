//! Keyframes on the timeline, and the range and speed of playback.

use eframe::egui::{Key, Modifiers, Pos2, pos2};

use super::{Artist, BALL};

const SLED: &str = "\
duration = 2.0
gravity = [0, 0, 0]

[[body]]
name = 'sled'
box = [0.2, 0.1, 0.1]
animation = [{ time = 0, position = [0, 0, 0] }, { time = '24f', position = [1, 0, 0] }]
release = 1.0
";

/// The place on the timeline of a share of the shot, as high as a handle.
fn along(artist: &Artist, handle: &str, share: f32) -> Pos2 {
    let timeline = artist.rect("Timeline").shrink(16.0);
    pos2(timeline.left() + share * timeline.width(), artist.rect(handle).center().y)
}

#[test]
fn a_keyframe_is_dragged_with_its_release_eased_and_deleted() {
    let mut artist = Artist::open(SLED);
    artist.click("sled");
    artist.drag(artist.rect("Keyframe 2").center(), along(&artist, "Keyframe 2", 0.25));
    assert!(artist.text().contains("time = \"12f\""), "{}", artist.text());
    assert!((artist.position_at("sled", 2.0).x - 4.0).abs() < 1e-6);

    // It stops short of its neighbour.
    artist.drag(artist.rect("Keyframe 1").center(), along(&artist, "Keyframe 1", 0.9));
    assert_eq!(artist.session().frame_number(artist.session().keyframes()[0].seconds), 11);
    artist.press(Modifiers::COMMAND, Key::Z);

    artist.right_click("Keyframe 2");
    artist.click("Ease in");
    assert!((artist.position_at("sled", 2.0).x - 1.0).abs() < 1e-3, "it is let go at rest");
    for name in ["Keyframe 1", "Keyframe 1"] {
        artist.right_click(name);
        artist.click("Delete keyframe");
    }
    assert_eq!(artist.body("sled").pose.translation.x, 1.0);
    assert!(!artist.text().contains("animation") && !artist.text().contains("release"));
}

#[test]
fn a_key_press_sets_the_first_keyframe_and_a_drag_sets_the_next() {
    let mut artist = Artist::open(BALL);
    artist.click("ball");
    artist.press(Modifiers::NONE, Key::I);
    artist.go_to_frame(1013);
    let from = artist.position("ball");
    artist.drag(artist.on_screen(from), artist.on_screen([0.3, from.y, 0.0]));
    assert_eq!(Vec::from_iter(artist.session().keyframes().iter().map(|it| it.seconds)), [0.0, 0.5]);
    assert!((artist.position_at("ball", 0.25).x - 0.15).abs() < 2e-3);
}

#[test]
fn playback_keeps_to_its_range_at_its_speed() {
    let mut artist = Artist::open(SLED);
    artist.go_to_frame(12);
    artist.press(Modifiers::NONE, Key::OpenBracket);
    let end = artist.rect("End of the range").center();
    artist
        .drag(end, along(&artist, "End of the range", 0.5) + (end - along(&artist, "End of the range", 1.0)));
    assert_eq!(artist.session().playback.range, Some([0.5, 1.0]));
    artist.click_through(&["Playback speed and range", "Play at 0.25×"]);
    artist.go_to_frame(40);

    let session = &mut artist.harness.state_mut().session;
    session.play_or_pause();
    session.advance(1.0);
    assert_eq!(session.playback.time, 0.75);
    session.advance(2.0);
    assert_eq!((session.playback.time, session.playback.running), (1.0, false));
    assert_eq!(artist.text(), SLED);
}
