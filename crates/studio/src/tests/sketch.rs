//! Sketching a path, and the motion that follows it.

use eframe::egui::{Key, Modifiers, PointerButton, Pos2, vec2};
use nalgebra::Vector3;

use super::Artist;

const BALL: &str = "duration = 2.0

[[body]]
name = 'floor'
plane = true
friction = 0.0
bounce = 0.6

[[body]]
name = 'wall'
box = [3.0, 1.2, 0.05]
position = [1.2, 0.6, -1.0]
fixed = true

[[body]]
name = 'ball'
sphere = 0.05
position = [0.0, 0.55, 0.0]
friction = 0.0
bounce = 0.5
vary = { bounce = 0.5 }
";

/// In seconds: (2 + √(2² + 2 · 9.81 · 0.5)) / 9.81.
const LANDING: f64 = 0.58269;

/// How far across, and how high, a ball is that leaves at (1.5, 2) m/s and keeps 0.7 of its speed in a bounce.
fn bouncing(time: f64) -> (f64, f64) {
    let speed = (4.0 + 9.81_f64).sqrt();
    let arc = |up: f64, time: f64| (up - 4.905 * time) * time;
    (1.5 * time, if time < LANDING { 0.55 + arc(2.0, time) } else { 0.05 + arc(0.7 * speed, time - LANDING) })
}

/// Those two arcs along X, which is seen at a slant, by a hand that trembles, and that starts slowly and ends fast.
fn sketch(artist: &mut Artist) -> Vec<Pos2> {
    let place = |step: i32| {
        let ((far, height), step) = (bouncing(LANDING * (f64::from(step) / 36.0).powi(2)), step as f32);
        artist.on_screen(Vector3::new(far, height, 0.0)) + vec2((step * 0.7).sin(), (step * 0.45).cos()) * 2.0
    };
    let stroke: Vec<Pos2> = (0..=50).map(place).collect();
    artist.click("Sketch");
    artist.hold(PointerButton::Primary, stroke[0], &stroke[1..]);
    artist.release(PointerButton::Primary, stroke[50]);
    stroke
}

#[test]
fn a_sketch_gives_a_motion_that_follows_it_and_is_one_step() {
    let mut artist = Artist::open(BALL);
    sketch(&mut artist);
    assert!(artist.shows("Every goal is met"), "{}", artist.text());
    // The stroke had no timing, and gravity has given it back to within half a frame.
    for time in [0.2, 0.5, 0.8, 1.05] {
        let (far, height) = bouncing(time);
        let miss = |shift: i32| {
            (artist.position_at("ball", time + f64::from(shift) / 192.0) - Vector3::new(far, height, 0.0))
                .norm()
        };
        let least = (-4..=4).map(miss).fold(f64::INFINITY, f64::min);
        assert!(least < 0.05, "{least} m at {time} s");
    }
    assert!((artist.body("ball").velocity.norm() - 2.5).abs() < 0.1, "{}", artist.text());
    artist.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(artist.text(), BALL);
}

#[test]
fn a_sketch_can_be_bent_redrawn_and_deleted() {
    let mut artist = Artist::open(BALL);
    let stroke = sketch(&mut artist);
    let height = |artist: &Artist| artist.position_at("ball", 0.85).y;
    let before = height(&artist);
    artist.drag(stroke[44], stroke[44] + vec2(0.0, 22.0));
    assert!(height(&artist) < before - 0.03, "{} is not below {before}", height(&artist));

    sketch(&mut artist);
    assert_eq!(artist.session().sketches().count(), 1);
    assert!((height(&artist) - before).abs() < 0.02);
    artist.press(Modifiers::NONE, Key::Delete);
    assert!(artist.session().shot().goals.is_empty() && !artist.text().contains("follow"));
}

#[test]
fn a_stroke_from_the_body_on_a_later_frame_goes_back_to_its_start_and_changes_nothing() {
    let mut artist = Artist::open(BALL);
    sketch(&mut artist);
    artist.press(Modifiers::SHIFT, Key::ArrowLeft);
    (0..20).for_each(|_| artist.press(Modifiers::NONE, Key::ArrowRight));
    let (before, time) = (artist.text(), artist.session().playback.time);
    assert!(time > 0.8, "{time}");
    let ball = artist.on_screen(artist.position_at("ball", time));
    artist.drag(ball, ball + vec2(-120.0, 40.0));
    assert_eq!((artist.text(), artist.session().playback.time), (before, 0.0));
}
