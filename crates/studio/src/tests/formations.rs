//! Words that bodies fall into.

use eframe::egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use nalgebra::Vector3;

use super::Artist;
use crate::session::Item;

const FLOOR: &str = "duration = 2.5\nvary = 'natural'\n[[body]]\nname = 'floor'\nplane = true\n";
const CRATES: &str = "[[body]]
name = 'crate'
box = [0.16, 0.16, 0.16]
count = 4
scatter = { min = [2, 1, -1], max = [4, 2, 1] }
";

fn add_a_formation(artist: &mut Artist) {
    artist.click("Add");
    artist.click("Formation");
}

fn places(artist: &Artist) -> Vec<Vector3<f64>> {
    let session = artist.session();
    assert_eq!(session.problem, None);
    session.places_of(&session.shot().goals[0]).iter().map(|it| it.coords).collect()
}

#[test]
fn a_word_is_made_from_nothing_by_typing_it() {
    let mut artist = Artist::open_tall(FLOOR);
    add_a_formation(&mut artist);
    artist.fill_in("Text", "L");
    assert!(artist.harness.query_by_value("At the end").is_some());
    let places = places(&artist);
    assert_eq!(places.len(), 14);
    assert!(artist.shows("0 of 14") && !artist.meets_the_goals());

    artist.click("Solve");
    assert!(artist.meets_the_goals());
    let ends = Vec::from_iter((1..=14).map(|number| artist.position_at(&format!("block.{number}"), 2.5)));
    for place in &places {
        assert!(ends.iter().any(|end| (end - place).norm() < 0.0101), "no block lies at {place}");
    }
    // Its stem is at the left, and its foot is toward the front.
    let left = ends.iter().map(|end| end.x).fold(f64::INFINITY, f64::min);
    let front = ends.iter().map(|end| end.z).fold(f64::NEG_INFINITY, f64::max);
    assert!(ends.iter().all(|end| end.x < left + 0.1 || end.z > front - 0.1));
}

#[test]
fn a_formation_for_selected_copies_lets_them_be_aimed_and_is_moved_renamed_and_deleted_with_them() {
    let text = format!("{FLOOR}{CRATES}");
    let mut artist = Artist::open_tall(&text);
    artist.click("crate");
    add_a_formation(&mut artist);
    assert!(artist.body("crate.1").vary.velocity.x > 1.5);
    assert_eq!(artist.session().shot().goals[0].formation.as_ref().unwrap().tolerance, 0.02);
    artist.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(artist.text(), text);

    artist.click("crate");
    add_a_formation(&mut artist);
    artist.press(Modifiers::NONE, Key::F);
    let before = places(&artist);
    let middle = (before.iter().fold(before[0], |a, b| a.inf(b))
        + before.iter().fold(before[0], |a, b| a.sup(b)))
        / 2.0;
    assert!((2.0..4.0).contains(&middle.x) && (middle.y - 0.08).abs() < 1e-6, "{middle}");
    let shift = Vector3::new(0.2, 0.0, 0.1);
    artist.drag(artist.on_screen(middle), artist.on_screen(middle + shift));
    for (old, new) in before.iter().zip(places(&artist)) {
        assert!((new - old - shift).norm() < 0.01, "{old} went to {new}");
    }

    artist.add_field("Formation", "Use places");
    assert_eq!(places(&artist).len(), 1);
    artist.harness.state_mut().session.selected = Item::Body("crate".into());
    artist.settle();
    artist.fill_in("Name", "tile");
    assert!(artist.text().contains("body = \"tile\""));
    artist.press(Modifiers::NONE, Key::Delete);
    assert!(artist.session().shot().goals.is_empty());
}
