//! Clips, skeletons, and a new shot from a frame.

use eframe::egui::{Key, Modifiers};
use manyworlds_shot::Shot;

use super::{Artist, BALL, DIE};

/// Of a `.gltf` file that the studio writes under this name.
fn export_clips(artist: &mut Artist, what: &str, count: Option<&str>) -> usize {
    artist.press(Modifiers::COMMAND, Key::E);
    artist.click("What to export");
    artist.click(what);
    count.into_iter().for_each(|count| artist.fill_in("Number of clips", count));
    artist.click("Choose file…");
    artist.enter_file_name("roll.gltf");
    (1..).take_while(|number| artist.read("roll.gltf").contains(&format!("\"roll_{number:02}\""))).count()
}

#[test]
fn matches_are_exported_as_named_clips() {
    let mut artist = Artist::open(DIE);
    artist.harness.state_mut().session.browser.batch = 12;
    artist.click("Sample");
    assert_eq!(export_clips(&mut artist, "Matches, as clips", Some("5")), 5);
}

#[test]
fn takes_are_exported_as_clips_until_the_shot_is_edited() {
    let mut artist =
        Artist::open(&(DIE.to_owned() + "[[key]]\nbody = 'die'\ntime = 0.25\nposition = { x = 0.4 }\n"));
    for button in ["Keep as a take", "Solve", "Keep as a take"] {
        artist.click(button);
    }
    assert_eq!(export_clips(&mut artist, "The 2 takes, as clips", None), 0);
    assert!(["\"Take 1\"", "\"Take 2\""].iter().all(|name| artist.read("roll.gltf").contains(name)));

    artist.fill_in("Gravity y", "-5");
    artist.press(Modifiers::COMMAND, Key::E);
    artist.click("Choose file…");
    artist.enter_file_name("other.gltf");
    assert!(artist.shows("“Take 1” is stored motion") && !artist.path("other.gltf").exists());
}

#[test]
fn a_ragdoll_is_exported_on_its_own_skeleton() {
    let mut artist = Artist::open("duration = 0.5\n[[body]]\nname = 'floor'\nplane = true\n");
    std::fs::write(artist.path("snake.bvh"), super::cast::SNAKE).unwrap();
    artist.drop_file("snake.bvh");
    artist.press(Modifiers::COMMAND, Key::E);
    artist.click("Format");
    artist.click("BVH: a ragdoll's skeleton");
    artist.click("Choose file…");
    artist.enter_file_name("fall");
    let text = artist.read("fall.bvh");
    assert!(text.contains("JOINT mid.L") && text.contains("Frames: 13"), "{text}");
}

#[test]
fn a_new_shot_starts_from_the_frame_in_view_and_leaves_the_old_file_alone() {
    let mut artist = Artist::open(BALL);
    artist.go_to_frame(1007);
    artist.click("File");
    artist.click("New shot from this frame");
    artist.press(Modifiers::COMMAND, Key::S);
    artist.enter_file_name("later");
    let shot = Shot::load(&artist.path("later.toml")).unwrap();
    let ball = &shot.scene.blueprint().bodies[1];
    assert!(shot.start_frame == 1007 && artist.read("shot.toml") == BALL);
    assert!((ball.pose.translation.x - 0.25).abs() < 1e-9 && (ball.velocity.y + 9.81 * 0.25).abs() < 1e-9);
}

#[test]
fn a_dropped_stage_becomes_the_set_and_the_export_is_a_layer_over_it_with_points() {
    let beads = "[[body]]\nname = 'bead'\nsphere = 0.02\ncopies = [{ position = [1, 1, 0] }, { position = [2, 1, 0] }]";
    let mut artist = Artist::open(&format!("duration = 0.25\n{beads}"));
    let stage = "#usda 1.0\n(upAxis = \"Z\")\ndef Cube \"Plinth\" { double size = 50 }";
    std::fs::write(artist.path("set.usda"), stage).unwrap();
    artist.drop_file("set.usda");
    artist.click("A whole set");
    assert!(!artist.body("Plinth").role.is_simulated());
    artist.press(Modifiers::COMMAND, Key::E);
    for label in ["Format", "USD: a layer over the set", "Bodies of one shape as points", "Choose file…"] {
        artist.click(label);
    }
    artist.press(Modifiers::NONE, Key::Enter);
    let layer = std::fs::read_to_string(artist.path("shot.usda")).unwrap();
    assert!(layer.contains("subLayers = [@./set.usda@]") && layer.contains("def PointInstancer"), "{layer}");
}
