//! Telling worlds apart: thumbnails, the speed graph, and takes side by side.

use eframe::egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, vec2};
use egui_kittest::kittest::Queryable;
use manyworlds_worlds::Playable;

use super::{Artist, BALL, DIE};
use crate::view::{Screen, Viewpoint};

/// A ball is thrown from 6 m away at a pyramid of bricks 0.1 m long, and rolls on.
pub fn pyramid(rows: u32) -> String {
    let brick = |(row, place): (u32, u32)| {
        let (y, z) =
            (0.03 + 0.06 * f64::from(row), 0.105 * (f64::from(place) - f64::from(rows - row - 1) / 2.0));
        format!("{{ name = 'brick{row}{place}', box = [0.06, 0.06, 0.1], position = [0, {y}, {z}] }},\n")
    };
    let bricks: String =
        (0..rows).flat_map(|row| (0..rows - row).map(move |it| (row, it))).map(brick).collect();
    format!(
        "duration = 3\nbody = [{{ name = 'floor', plane = true }},\n{bricks}
        {{ name = 'ball', sphere = 0.04, position = [-6, 0.1, 0], velocity = [6, 4.9, 0], vary = {{ velocity = 0.03 }} }}]"
    )
}

#[test]
fn thumbnails_frame_the_bricks_and_not_the_flight_of_the_ball() {
    let mut artist = Artist::open(&pyramid(3));
    artist.harness.state_mut().session.browser.batch = 12;
    artist.click("Sample");
    let session = artist.session();
    let (focus, worlds) = (&session.browser.summary.as_ref().unwrap().focus, session.browser.worlds.as_ref());
    let picture = Rect::from_min_size(Pos2::ZERO, vec2(160.0, 100.0));
    let mut in_frame = 0;
    for world in (0..12).map(|id| worlds.unwrap().world(id).unwrap()) {
        let view = focus.view(session.shot(), &world, 1.6).unwrap();
        assert!(view.distance < Viewpoint::around(&session.stage.extent(&world), 1.6).distance / 3.0);
        let seen =
            |brick| Screen::new(view, picture).project(&world.pose(brick, 3.0).translation.vector.into());
        in_frame += (1..=6).filter_map(seen).filter(|&at| picture.contains(at)).count();
    }
    assert!(in_frame >= 12 * 6 * 9 / 10, "{in_frame}");
}

#[test]
fn the_speed_graph_reads_the_speed_on_screen_and_scrubs() {
    let mut artist = Artist::open(&format!("speed = 0.5\n{BALL}"));
    artist.press(Modifiers::NONE, Key::V);
    // Half a second on screen is a quarter of a second of falling: half of √(1 + (9.81 / 4)²).
    artist.go_to_frame(1013);
    assert!(artist.shows("1.32 m/s"));
    artist.click("Graph the spin");
    assert!(artist.shows("0°/s"));

    let graph = artist.rect("Curves of the speed");
    artist.drag(graph.center(), graph.lerp_inside(vec2(0.75, 0.5)));
    assert_eq!(artist.session().frame_number(artist.session().playback.time), 1001 + 27);
    artist.click("Close the graph");
    assert!(!artist.shows("Curves of the speed"));
}

#[test]
fn a_take_beside_the_world_in_view_has_half_the_viewport_and_shares_its_view() {
    let mut artist = Artist::open(DIE);
    artist.click("Keep as a take");
    let whole = artist.studio().viewport.rect;
    artist.click("Compare with Take 1");
    artist.click("Side by side");
    let (left, right) = (artist.studio().viewport.rect, artist.rect("The compared take"));
    assert!(
        (left.width() - right.width()).abs() <= 1.0 && whole.expand(1.0).contains_rect(left.union(right))
    );
    assert!([0.0, 3.0].iter().all(|&time| left.contains(artist.on_screen(artist.position_at("die", time)))));

    let before = artist.session().view;
    artist.drag(right.center(), right.center() + vec2(50.0, 0.0));
    assert!(artist.session().view.pose.rotation.angle_to(&before.pose.rotation) > 0.3);
    artist.click("Stop comparing");
    assert_eq!(artist.studio().viewport.rect, whole);
}

#[test]
fn a_take_has_one_name_in_the_viewport_in_an_export_and_after_reopening() {
    let mut artist = Artist::open(DIE);
    artist.harness.state_mut().session.browser.batch = 5;
    artist.click("Sample");
    artist.click("Play World 3");
    artist.click("Keep as a take");
    artist.press(Modifiers::COMMAND, Key::S);
    for _ in 0..2 {
        assert_eq!(artist.harness.query_all_by_label("Take 1").count(), 2);
        artist.press(Modifiers::COMMAND, Key::E);
        artist.click("Choose file…");
        artist.press(Modifiers::NONE, Key::Enter);
        assert!(artist.shows("Exported “Take 1” to shot Take 1.glb"));
        std::fs::remove_file(artist.path("shot Take 1.glb")).unwrap();
        artist = artist.restart(Some("shot.toml"));
    }
}

#[test]
fn a_dialogs_list_opens_in_front_of_it_on_a_click_within_one_frame() {
    let mut artist = Artist::open(DIE);
    artist.press(Modifiers::COMMAND, Key::E);
    for format in ["glTF text", "USD: Houdini, Maya, Blender"] {
        let (pos, button, modifiers) =
            (artist.rect("Format").center(), PointerButton::Primary, Modifiers::NONE);
        artist.harness.hover_at(pos);
        artist.harness.run_steps(2);
        let click = [true, false].map(|pressed| Event::PointerButton { pos, button, pressed, modifiers });
        artist.harness.input_mut().events.extend(click);
        artist.settle();
        artist.click(format);
        // This puts the dialog in front of the list, which is now closed.
        artist.click("Z up");
    }
    artist.click("Choose file…");
    artist.press(Modifiers::NONE, Key::Enter);
    assert!(artist.path("shot.usda").exists());
}
