//! Selecting many things, and hiding and locking them.

use eframe::egui::{Event, Key, Modifiers, PointerButton, Pos2};

use super::Artist;
use crate::session::Item;

/// Three bricks in a row along X, each 0.2 by 0.1 by 0.1, lying on a floor.
pub const BRICKS: &str = "duration = 0.1

[[body]]
name = 'floor'
plane = true

[[body]]
name = 'left'
box = [0.2, 0.1, 0.1]
position = [-0.5, 0.05, 0]

[[body]]
name = 'middle'
box = [0.2, 0.1, 0.1]
position = [0, 0.05, 0]

[[body]]
name = 'right'
box = [0.2, 0.1, 0.1]
position = [0.5, 0.05, 0]
";

impl Artist {
    pub fn holding(&mut self, modifiers: Modifiers, act: impl FnOnce(&mut Self)) {
        self.harness.event(Event::ModifiersChanged(modifiers));
        self.harness.step();
        act(self);
        self.harness.event(Event::ModifiersChanged(Modifiers::NONE));
        self.settle();
    }

    pub fn click_with(&mut self, modifiers: Modifiers, pos: Pos2) {
        self.holding(modifiers, |artist| {
            let button = PointerButton::Primary;
            artist.hold(button, pos, &[]);
            artist.harness.event(Event::PointerButton { pos, button, pressed: false, modifiers });
        });
    }

    /// The names of the selected bodies, with the active one last.
    pub fn selection(&self) -> Vec<&str> {
        let session = self.session();
        session.selected_bodies().into_iter().map(|body| session.shot().bodies[body].name.as_str()).collect()
    }
}

#[test]
fn ctrl_adds_a_row_to_the_selection_or_takes_it_out() {
    let mut artist = Artist::open(BRICKS);
    artist.click("right");
    for name in ["left", "middle"] {
        artist.click_with(Modifiers::COMMAND, artist.rect(name).center());
    }
    assert_eq!(artist.selection(), ["right", "left", "middle"]);
    artist.click_with(Modifiers::COMMAND, artist.rect("middle").center());
    assert_eq!(artist.selection(), ["right", "left"]);
    assert_eq!(artist.session().selected, Item::Body("left".into()));
    artist.click("left");
    assert_eq!(artist.selection(), ["left"]);
}

#[test]
fn shift_takes_a_range_of_rows_and_adds_a_body_in_the_viewport() {
    let mut artist = Artist::open(BRICKS);
    artist.click("right");
    artist.click_with(Modifiers::SHIFT, artist.rect("left").center());
    assert_eq!(artist.selection(), ["right", "middle", "left"]);
    artist.press(Modifiers::ALT, Key::A);
    for x in [0.5, -0.5] {
        artist.click_with(Modifiers::SHIFT, artist.on_screen([x, 0.05, 0.0]));
    }
    assert_eq!(artist.selection(), ["right", "left"]);
    artist.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::A);
    assert_eq!(artist.selection(), ["middle"]);
}

#[test]
fn a_box_selects_adds_with_shift_and_takes_away_with_ctrl() {
    let mut artist = Artist::open(BRICKS);
    artist.press(Modifiers::NONE, Key::Num1);
    let (view, corner) = (artist.session().view, |artist: &Artist, x, y| artist.on_screen([x, y, 0.0]));
    // It only cuts a corner off the middle brick.
    artist.holding(Modifiers::SHIFT, |it| it.drag(corner(it, -0.65, 0.25), corner(it, -0.08, 0.08)));
    assert_eq!(artist.selection(), ["left", "middle"]);
    artist.holding(Modifiers::COMMAND, |it| it.drag(corner(it, -0.65, 0.25), corner(it, -0.45, 0.0)));
    assert_eq!(artist.selection(), ["middle"]);
    artist.press(Modifiers::NONE, Key::Q);
    artist.drag(corner(&artist, 0.5, 0.05), corner(&artist, 0.3, 0.25));
    assert_eq!(artist.selection(), ["right"]);
    assert!(artist.session().view == view && artist.text() == BRICKS);
}

#[test]
fn what_is_hidden_or_locked_cannot_be_picked_and_stays_in_the_shot() {
    let mut artist = Artist::open(BRICKS);
    artist.click("left");
    artist.press(Modifiers::COMMAND, Key::H);
    artist.click("middle");
    artist.click("Lock middle");
    for x in [-0.5, 0.0] {
        artist.click_at(artist.on_screen([x, 0.05, 0.0]));
        assert!(artist.selection().is_empty());
    }
    artist.click("middle");
    assert!(artist.selection().is_empty() && artist.shows("It is locked"));
    artist.press(Modifiers::COMMAND, Key::A);
    assert_eq!(artist.selection(), ["right"]);

    let drawn = |artist: &Artist| [0, 1, 2, 3].map(|body| artist.session().is_drawn(body));
    for expected in [[true, false, false, true], [true, false, true, true]] {
        artist.press(Modifiers::NONE, Key::Slash);
        assert_eq!(drawn(&artist), expected);
    }
    artist.click("Show left");
    artist.press(Modifiers::ALT, Key::L);
    artist.press(Modifiers::COMMAND, Key::A);
    assert!(artist.selection().len() == 3 && artist.text() == BRICKS);
}

#[test]
fn a_group_is_one_row_that_is_renamed_duplicated_and_deleted_as_a_whole() {
    let mut artist = Artist::open(BRICKS);
    artist.click("left");
    artist.click_with(Modifiers::COMMAND, artist.rect("right").center());
    artist.press(Modifiers::COMMAND, Key::G);
    artist.harness.state_mut().session.document.change("add a want", |now| {
        now.text = format!("{}\n[[want]]\nbody = 'group'\nhits = 'floor'\n", now.text).into()
    });
    artist.settle();
    artist.fill_in("Name of the group", "ends");
    assert!(artist.shows("Unfold ends") && artist.session().shot().goals[0].bodies == [1, 3]);

    artist.click_at(artist.on_screen([-0.5, 0.05, 0.0]));
    artist.press(Modifiers::NONE, Key::L);
    assert_eq!(artist.selection(), ["left", "right"]);
    artist.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::G);
    assert!(artist.shows("“ends” would be left empty"));
    artist.press(Modifiers::COMMAND, Key::D);
    assert_eq!(artist.session().shot().bodies_named("ends2").unwrap(), [4, 5]);

    artist.click("ends");
    artist.press(Modifiers::NONE, Key::Delete);
    let shot = artist.session().shot();
    assert!(artist.session().problem.is_none() && shot.goals.is_empty() && shot.bodies.len() == 4);
}

#[test]
fn a_search_finds_copies_that_are_folded_away_and_enter_selects_them() {
    let peas = "name = 'Pea'\nsphere = 0.01\nfixed = true\ncount = 2000\nscatter = { min = [0, 1, 0], max = [9, 1, 9] }";
    let mut artist = Artist::open(&format!("{BRICKS}[[body]]\n{peas}\n"));
    artist.press(Modifiers::COMMAND, Key::F);
    artist.type_keys("pea");
    // Only the rows near sight are made.
    assert!(artist.shows("Pea.1") && !artist.shows("Pea.100") && !artist.shows("middle"));
    artist.type_keys(" 999\n");
    assert_eq!(artist.selection(), ["Pea.999", "Pea.1999"]);
    artist.click("Clear the search");
    assert!(artist.shows("middle"));
}

#[test]
fn a_hidden_body_has_no_path() {
    let mut artist = Artist::open(super::DIE);
    let has_path = |artist: &Artist| {
        let session = artist.session();
        !session.paths_in_sight(session.playing().unwrap()).segments.is_empty()
    };
    artist.click("die");
    assert!(has_path(&artist));
    artist.press(Modifiers::COMMAND, Key::H);
    assert!(!has_path(&artist));
}
