//! Warnings, on the things that they concern.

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
