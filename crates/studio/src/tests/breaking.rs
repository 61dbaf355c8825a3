//! Fracturing, gluing, and directing a break.

use eframe::egui::{Key, Modifiers, vec2};
use nalgebra::Vector3;

use super::Artist;
use crate::session::Item;

/// Its underside falls 1.226 m, and so lands after 0.5 s, at 4.9 m/s.
const SLAB: &str = "\
duration = 0.9
fps = 24
[[body]]
name = 'floor'
plane = true
[[body]]
name = 'slab'
box = [0.6, 0.1, 0.4]
position = [0, 1.276, 0]
vary = { velocity = 1.5 }
";

fn fractured() -> String {
    format!("{SLAB}fracture = {{ pieces = 4, breaks_at = 2 }}\n")
}

fn slab() -> Item {
    Item::Body("slab".into())
}

#[test]
fn a_fractured_body_is_seen_apart_and_is_moved_scaled_copied_and_deleted_as_one() {
    let mut artist = Artist::open_tall(&SLAB.replace("0.9", "0.1"));
    artist.click_through(&["slab", "Fracture"]);
    artist.fill_in("Pieces", "5");
    assert!(artist.shows("5 pieces") && !artist.shows("slab.2"));
    let apart = |artist: &Artist| {
        let [a, b] = [1, 2].map(|piece| artist.session().drawn_pose(piece).translation.vector);
        (a - b).norm() / (artist.position("slab.1") - artist.position("slab.2")).norm()
    };
    assert!((apart(&artist) - 1.5).abs() < 1e-9);
    let slider = artist.rect("Spread of the pieces");
    artist.drag(slider.center(), slider.right_center() + vec2(20.0, 0.0));
    assert!((apart(&artist) - 3.0).abs() < 1e-9);
    artist.click("End the exploded view");
    assert!((apart(&artist) - 1.0).abs() < 1e-9);

    artist.click_through(&["Unfold slab", "slab.2"]);
    assert!(artist.shows("This piece weighs"));

    artist.click("Shot settings");
    artist.drag(artist.on_screen([0.1, 1.276, 0.0]), artist.on_screen([0.3, 1.276, 0.0]));
    assert_eq!(artist.session().selected, slab());
    let whole = |artist: &Artist| artist.session().stage.uncut_body(1).clone();
    assert!((whole(&artist).pose.translation.x - 0.2).abs() < 0.03, "{}", artist.text());
    let mass = whole(&artist).mass.mass;
    artist.type_keys("s2\n");
    assert!((whole(&artist).mass.mass / mass - 8.0).abs() < 1e-6, "{}", artist.text());
    artist.press(Modifiers::COMMAND, Key::D);
    assert_eq!(artist.session().stage.fractured().len(), 2);
    artist.press(Modifiers::NONE, Key::Delete);
    artist.click_through(&["slab", "Add a goal", "Want: must break"]);
    assert!(artist.shows("slab broken"));
    artist.click_through(&["slab", "Remove fracture"]);
    assert!(artist.body("slab").mass.mass > 0.0 && artist.session().shot().goals.is_empty());
}

#[test]
fn a_break_is_dragged_to_another_frame() {
    let mut artist = Artist::open(&fractured());
    let (mark, timeline) = (artist.rect("slab breaks").center(), artist.rect("Timeline"));
    let frame = (timeline.width() - 32.0) / artist.session().shot().last_frame() as f32;
    assert!((mark.x - timeline.left() - 16.0 - 12.0 * frame).abs() < 1.0);
    artist.drag(mark, mark + vec2(2.0 * frame, 0.0));
    assert!(artist.shows("slab breaks on frame 14") && artist.meets_the_goals(), "{}", artist.text());
    assert!((24.0 * artist.session().breaks()[0].time - 14.0).abs() <= 0.5);
}

#[test]
fn a_shard_is_dragged_after_the_break() {
    let mut artist = Artist::open(&fractured());
    artist.go_to_frame(16);
    artist.press(Modifiers::NONE, Key::Num7);
    let from = artist.position("slab.2");
    let to = from + Vector3::new(0.1, 0.0, 0.05);
    artist.drag(artist.on_screen(from), artist.on_screen(to));
    assert_eq!(artist.session().selected, Item::Body("slab.2".into()));
    assert!((artist.position("slab.2") - to).norm() < 0.005 && artist.meets_the_goals(), "{}", artist.text());
}

#[test]
fn glue_joins_a_body_to_what_it_stands_on_and_goes_when_that_is_deleted() {
    let mut artist = Artist::open(&fractured().replace("1.276", "0.05").replace("vary", "# vary"));
    artist.click_through(&["slab", "Edit", "Glue"]);
    // So thin a slab is cut into pieces that all reach the floor.
    assert!(artist.shows("glue: slab, floor") && artist.shows("It makes 4 bonds"), "{}", artist.text());
    artist.click("floor");
    artist.press(Modifiers::NONE, Key::Delete);
    assert!(artist.session().problem.is_none() && !artist.text().contains("glue"));
}

#[test]
fn a_joint_that_gives_way_has_a_mark_on_the_timeline_and_loses_its_own() {
    // The slab weighs 235 N, and from frame 6 it is pulled down with 500 N more.
    let joint = "[[joint]]\nkind = 'ball'\nbodies = 'slab'\nanchor = [0, 1.5, 0]\nbreaks_under = 400
        [[push]]\nbody = 'slab'\nforce = [0, -500, 0]\nduring = [0.25, 0.3]\n";
    let mut artist = Artist::open(&format!("{SLAB}{joint}"));
    assert!(artist.shows("Select this joint"));
    artist.click("A joint of slab breaks");
    assert_eq!(artist.studio().playhead(), 0.25);
    artist.go_to_frame(7);
    assert!(!artist.shows("Select this joint"));
}

#[test]
fn pieces_are_given_a_word_of_two_lines() {
    let mut artist = Artist::open_tall(&fractured().replace("0.9", "0.1"));
    artist.click_through(&["slab", "Add", "Formation", "Text"]);
    artist.press(Modifiers::COMMAND, Key::End);
    artist.press(Modifiers::SHIFT, Key::Enter);
    artist.type_keys("I\n");
    assert!(artist.text().contains("body = \"slab\"") && artist.shows("“I I”"), "{}", artist.text());
    assert_eq!(artist.session().shot().goals[0].bodies.len(), 4);
}

#[test]
fn a_fractured_copy_is_moved_alone() {
    let copies = "copies = [{ position = [0, 1, 0] }, { position = [0, 1, 1] }]";
    let mut artist =
        Artist::open(&fractured().replace("0.9", "0.1").replace("position = [0, 1.276, 0]", copies));
    assert!(artist.shows("× 2"));
    artist.click_at(artist.on_screen([0.1, 1.0, 1.0]));
    assert_eq!(artist.session().selected, Item::Body("slab.2".into()));
    artist.type_keys("gx2\n");
    let places = [1, 5].map(|piece| artist.session().stage.uncut_body(piece).pose.translation.x);
    assert!(places[0] == 0.0 && (places[1] - 2.0).abs() < 1e-6, "{}", artist.text());
}

#[test]
fn a_key_on_a_piece_outlasts_a_new_strength_and_delete_but_not_a_new_cut() {
    let key = "[[key]]\nbody = 'slab.4'\ntime = 'end'\nposition = { x = 0 }\n[[want]]\nbody = 'slab'\nbroken = true\n";
    let mut artist = Artist::open_tall(&format!("{}{key}", fractured().replace("0.9", "0.1")));
    artist.click("slab");
    artist.fill_in("Breaks at", "3");
    artist.press(Modifiers::SHIFT, Key::E);
    let piece = artist.session().drawn_pose(4).translation.vector;
    artist.click_at(artist.on_screen(piece));
    assert_eq!(artist.session().selected, Item::Body("slab.4".into()));
    artist.press(Modifiers::NONE, Key::Delete);
    assert_eq!((artist.session().shot().bodies.len(), artist.session().shot().goals.len()), (5, 2));
    artist.fill_in("Pieces", "3");
    assert_eq!((artist.session().shot().bodies.len(), artist.session().shot().goals.len()), (4, 1));
    assert!(artist.session().problem.is_none(), "{}", artist.text());
    artist.press(Modifiers::COMMAND, Key::Z);
    assert_eq!((artist.session().shot().bodies.len(), artist.session().shot().goals.len()), (5, 2));
}
