//! Selecting many things, and hiding and locking them.

use eframe::egui::{Event, Modifiers, PointerButton, Pos2};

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
