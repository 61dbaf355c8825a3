//! Dragging, keys and solving.

use eframe::egui::{Key, Modifiers, PointerButton, vec2};
use manyworlds_shot::When;
use manyworlds_worlds::{Motion, Playable, Recipe};
use nalgebra::{UnitQuaternion, Vector3};

use super::{Artist, DIE};

/// Frame 6, before the die first lands.
const IN_FLIGHT: f64 = 0.25;

fn drag_die(artist: &mut Artist, shift: Vector3<f64>) -> Vector3<f64> {
    let from = artist.position("die");
    artist.drag(artist.on_screen(from), artist.on_screen(from + shift));
    from + shift
}

#[test]
fn the_motion_follows_a_drag_live_and_the_whole_drag_is_one_step() {
    let mut artist = Artist::open(DIE);
    artist.go_to_frame(6);
    let from = artist.position("die");
    let targets = [0.04, 0.07, 0.1].map(|x| from + Vector3::x() * x);
    artist.hold(PointerButton::Primary, artist.on_screen(from), &[]);
    for target in targets {
        artist.harness.hover_at(artist.on_screen(target));
        artist.wait_for(|artist| (artist.position("die") - target).norm() < 0.002);
    }
    artist.release(PointerButton::Primary, artist.on_screen(targets[2]));
    assert_eq!(Vec::from_iter(artist.session().keys().map(|key| key.when)), [When::At(IN_FLIGHT)]);
    // In free flight, only the start velocity can have moved it.
    let velocity = artist.session().playing().unwrap().motion.state(1, 0.0).velocity;
    assert!((velocity.x - (1.5 + 0.1 / IN_FLIGHT)).abs() < 0.01, "{velocity}");

    let steered = artist.position("die");
    artist.press(Modifiers::COMMAND, Key::Z);
    assert_eq!((artist.text().as_str(), artist.session().choice().recipe), (DIE, Recipe::as_written()));
    artist.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(artist.position("die"), steered);
}

#[test]
fn turning_a_body_in_mid_flight_keys_its_rotation() {
    let mut artist = Artist::open(DIE);
    artist.go_to_frame(6);
    artist.click("Rotate");
    let (before, at) =
        (artist.session().pose(1, IN_FLIGHT).rotation, artist.on_screen(artist.position("die")));
    artist.drag(at, at + vec2(29.0, 0.0));
    let expected = UnitQuaternion::from_scaled_axis(Vector3::y() * 0.5) * before;
    assert!(artist.session().pose(1, IN_FLIGHT).rotation.angle_to(&expected) < 1.1_f64.to_radians());
}

#[test]
fn a_pinned_key_holds_while_a_later_frame_is_dragged() {
    let mut artist = Artist::open(DIE);
    artist.go_to_frame(6);
    let pinned = drag_die(&mut artist, Vector3::z() * 0.04);
    artist.press(Modifiers::SHIFT, Key::ArrowRight);
    let end = drag_die(&mut artist, Vector3::x() * 0.04);
    assert!(
        (artist.position("die") - end).norm() < 0.002
            && (artist.position_at("die", IN_FLIGHT) - pinned).norm() < 0.002
    );
    assert_eq!(Vec::from_iter(artist.session().keys().map(|key| key.when)), [When::At(IN_FLIGHT), When::End]);

    artist.click("Unpin die at frame 6");
    assert_eq!(Vec::from_iter(artist.session().keys().map(|key| key.enabled)), [false, true]);
}

#[test]
fn a_keys_ghost_is_moved_in_the_viewport_and_retimed_on_the_timeline() {
    let key = "\n[[key]]\nbody = 'die'\ntime = 0.25\nposition = { x = 0.375, z = 0.0 }\n";
    let mut artist = Artist::open(&(DIE.to_owned() + key));
    let ghost = artist.position_at("die", IN_FLIGHT);
    let target = ghost + Vector3::new(0.04, 0.0, 0.03);
    artist.drag(artist.on_screen(ghost), artist.on_screen(target));
    assert!((artist.position_at("die", IN_FLIGHT) - target).norm() < 0.002);

    let (handle, frame) =
        (artist.rect("Time of die at frame 6").center(), (artist.rect("Timeline").width() - 32.0) / 72.0);
    artist.drag(handle, handle + vec2(frame, 0.0));
    assert!(
        artist.shows("die at frame 7") && (artist.position_at("die", 7.0 / 24.0) - target).norm() < 0.002
    );
}

#[test]
fn a_drag_beyond_the_limits_shows_its_gap_and_searches_until_stopped() {
    let mut artist = Artist::open(DIE);
    artist.go_to_frame(6);
    let from = artist.position("die");
    let [start, end] = [from, from + Vector3::x() * 0.4].map(|point| artist.on_screen(point));
    artist.hold(PointerButton::Primary, start, &[start.lerp(end, 0.5), end]);
    artist.harness.drop_at(end);
    artist.wait_for(|artist| artist.shows("searching further: ") && artist.shows("Progress of the search"));
    artist.press(Modifiers::NONE, Key::Escape);
    // At most 0.5 m/s more, for a quarter of a second.
    let gap = artist.session().director.gap.unwrap();
    assert!(!gap.met && (gap.distance - (0.4 - 0.125)).abs() < 0.005, "{gap:?}");
    assert!(artist.shows("% of limits") && !artist.shows("searching further"));
}

#[test]
fn the_key_tool_and_solve_rest_the_die_on_a_mark_with_a_face_up() {
    let mut artist = Artist::open(DIE);
    artist.click("Add a goal");
    artist.click("Want: rests with a face up");
    artist.click("Face up 3");
    artist.click("Key");
    artist.click_at(artist.on_screen([0.8, 0.0, 0.1]));
    artist.click("Solve");
    let end = artist.session().pose(1, 3.0);
    assert!((end.translation.vector - Vector3::new(0.8, 0.05, 0.1)).norm() < 0.002, "{end}");
    assert!((end.rotation * Vector3::z()).y > 0.99 && artist.shows("Every goal is met"));
}

#[test]
fn a_solve_that_cannot_succeed_shows_its_progress_and_stops() {
    let far = "\n[[key]]\nbody = 'die'\ntime = 'end'\nposition = { x = 30.0 }\n";
    let mut artist = Artist::open(&(DIE.to_owned() + far));
    artist.harness.key_press(Key::F6);
    artist.wait_for(|artist| artist.shows("Solving: "));
    artist.click("Stop solving");
    assert!(artist.shows("Stopped") && artist.shows("misses by"));
    artist.press(Modifiers::COMMAND, Key::Z);
    assert!(!artist.session().document.is_changed());
}

#[test]
fn a_world_that_is_played_on_from_a_drag_ends_as_a_fresh_run_of_it_does() {
    let mut artist = Artist::open(DIE);
    artist.click("die");
    artist.go_to_frame(6);
    let from = artist.position("die");
    artist.drag(artist.on_screen(from), artist.on_screen(from + Vector3::z() * 0.05));
    assert!(artist.position("die").z > 0.04);
    let session = artist.session();
    let fresh = Motion::simulate(session.shot(), &session.choice().recipe).unwrap();
    assert_eq!(session.pose(1, 3.0), fresh.pose(1, 3.0));
}
