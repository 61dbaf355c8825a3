//! The whole window, driven by pointer and key events as an artist would drive it.

pub mod arrange;
pub mod artist;
mod breaking;
mod browse;
mod camera;
mod cast;
mod crowd;
mod deliver;
mod direct;
mod events;
mod fields;
mod formations;
mod joints;
mod judge;
mod keep;
mod keyframes;
mod layers;
mod locks;
mod look;
mod many;
mod materials;
mod outside;
mod pose;
mod regions;
mod reopen;
mod select;
mod set_up;
mod shots;
mod show;
mod sketch;
mod time;
mod warnings;

use eframe::egui::{Key, Modifiers, vec2};
use nalgebra::Vector3;

use artist::{Artist, BALL, DIE};

#[test]
fn a_world_is_sampled_filtered_picked_dragged_and_exported() {
    let mut artist = Artist::open(DIE);
    artist.sample();
    assert_eq!(artist.studio().counts(), Some((500, 500)));

    artist.click("Want");
    let middle = artist.on_screen([0.9, 0.05, 0.25]);
    artist.drag(middle - vec2(45.0, 20.0), middle + vec2(45.0, 20.0));
    let matches = artist.studio().counts().unwrap().1;
    assert!((1..500).contains(&matches), "{matches}");

    artist.click_at(artist.end_of_a_path());
    let chosen = artist.session().choice().recipe.sample.unwrap().number;
    assert!(artist.session().browser.tally.as_ref().unwrap().matches.contains(chosen));

    artist.go_to_frame(6);
    let from = artist.position("die");
    let to = from + Vector3::new(0.0, 0.0, -0.02 * from.z.signum());
    artist.drag(artist.on_screen(from), artist.on_screen(to));

    artist.press(Modifiers::COMMAND, Key::E);
    artist.click("Choose file…");
    artist.enter_file_name("take.csv");
    let exported = artist.exported_position("take.csv", 6);
    assert!((exported - to).norm() < 0.002, "{exported} is not at {to}");
}
