//! Warnings, on the things that they concern.

use eframe::egui::{Event, Key, Modifiers};

use super::{Artist, DIE};
use crate::session::Item;

#[test]
fn a_warning_shows_on_its_body_in_the_windows_words_until_it_is_mended() {
    let mut artist =
        Artist::open(&DIE.replace("0.6, 0.0]", "0.0, 0.0]").replace("[17, 29, 40]", "[0, 0, 0]"));
    assert!(artist.shows("die: It starts 50.00 mm inside “floor”"));
    artist.click("Warning on die");
    assert!(artist.session().selected == Item::Body("die".into()) && artist.shows("move one to choose how"));
    artist.fill_in("Position y", "0.5");
    assert!(!artist.shows("inside “floor”") && !artist.shows("Warning on die"));
}

#[test]
fn the_list_in_the_viewport_leads_to_what_each_warning_is_about() {
    let idle = "[[body]]\nname = 'post'\nsphere = 0.1\nposition = [1, 1, 1]\nfixed = true\nspin = [0, 9, 0]
        [[joint]]\nkind = 'ball'\nanchor = [1, 1, 1]\nbodies = ['post']\n";
    let mut artist = Artist::open(&(DIE.to_owned() + idle));
    assert!(artist.shows("2 warnings"));
    artist.click("Unfold the warnings");
    assert!(artist.shows("Spin cannot move it") && !artist.shows("`"));
    artist.click("Go to joint 1");
    assert_eq!(artist.session().selected, Item::Table("joint", 0));
}

#[test]
fn a_field_keeps_the_focus_when_a_warning_appears_above_it() {
    let mut artist = Artist::open(DIE);
    artist.click_through(&["die", "Position y"]);
    artist.harness.event(Event::Text("0".into()));
    artist.press(Modifiers::NONE, Key::Tab);
    assert!(artist.shows("move one to choose how"));
    artist.enter("0.25");
    assert_eq!(artist.session().stage.props[1].start.translation.z, 0.25, "{}", artist.text());
}
