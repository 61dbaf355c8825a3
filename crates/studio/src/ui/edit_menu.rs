//! What can be done with the selection: in the Edit menu, and on a right click in the viewport or the list.

use eframe::egui::{Button, Ui, vec2};

use super::{UiContext, icons, widgets};
use crate::command::{EditAction, Extreme, UiCommand};
use crate::session::{Item, Session};

/// The kinds of table that are added as their keys declare, with no code of their own.
pub const PLAIN_TABLES: [&str; 2] = ["layer", "paint"];

const EXTREMES: [Extreme; 3] = [Extreme::Least, Extreme::Middle, Extreme::Most];
const ALIGN: [[&str; 3]; 3] = [
    ["Align left sides", "Align middles in X", "Align right sides"],
    ["Align bottoms", "Align middles in Y", "Align tops"],
    ["Align backs", "Align middles in Z", "Align fronts"],
];
const DISTRIBUTE: [&str; 3] = ["Distribute along X", "Distribute along Y", "Distribute along Z"];

pub fn show(ui: &mut Ui, cx: &mut UiContext) {
    use EditAction::*;
    cx.menu_items(ui, [Cut, Copy, Paste].map(UiCommand::Edit));
    cx.menu_items(ui, [UiCommand::Duplicate, UiCommand::Delete]);
    ui.separator();
    let select = [SelectAll, SelectNone, InvertSelection, SelectGroup, Search].map(UiCommand::Edit);
    ui.menu_button((widgets::icon_slot(icons::SELECT), "Selection"), |ui| cx.menu_items(ui, select));
    cx.menu_items(ui, [Group, Ungroup, Hide, Isolate, ShowAll, Lock, UnlockAll].map(UiCommand::Edit));
    ui.separator();
    cx.menu_items(ui, [Fracture, Unfracture, Glue, Drop].map(UiCommand::Edit));
    ui.menu_button((widgets::icon_slot(""), "Align and distribute"), |ui| {
        ui.set_width(270.0);
        line_up(ui, cx);
    });
}

/// A row of buttons for each axis.
pub fn line_up(ui: &mut Ui, cx: &mut UiContext) {
    const WORDS: [[&str; 3]; 3] =
        [["Left", "Middle", "Right"], ["Bottom", "Middle", "Top"], ["Back", "Middle", "Front"]];
    for (axis, words) in WORDS.into_iter().enumerate() {
        ui.horizontal(|ui| {
            (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (3.0, 0.0);
            widgets::cell(ui, 14.0, |ui| ui.colored_label(crate::palette::AXES[axis], ["X", "Y", "Z"][axis]));
            let size = vec2(((ui.available_width() - 9.0) / 4.0).floor(), ui.spacing().interact_size.y);
            let aligned = EXTREMES.map(|extreme| EditAction::Align(axis, extreme)).into_iter().zip(words);
            for (action, word) in aligned.chain([(EditAction::Distribute(axis), "Spread")]) {
                let centred = (eframe::egui::Atom::grow(), word, eframe::egui::Atom::grow());
                cx.add(ui, UiCommand::Edit(action), Button::new(centred).gap(0.0).min_size(size));
            }
        });
    }
}

pub fn holds_something(session: &Session) -> Result<(), &'static str> {
    let is_held = session
        .selected_items()
        .any(|item| session.table_of(item).is_some() || session.layer_of(item).is_some());
    is_held.then_some(()).ok_or("Select something that the shot itself holds")
}

impl EditAction {
    /// An icon, a label and a tip.
    pub(super) fn about(&self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::SelectAll => {
                ("", "Select all", "Every body that is neither hidden nor locked, but no plane")
            }
            Self::SelectNone => ("", "Select none", ""),
            Self::InvertSelection => ("", "Select the others", ""),
            Self::SelectGroup => {
                ("", "Select the whole group", "The rest of each selected body's group, or of its copies")
            }
            Self::Search => (icons::SEARCH, "Search by name", "Enter selects all that it finds"),
            Self::Cut => ("", "Cut", ""),
            Self::Copy => ("", "Copy", "With their joints and forces, for this shot or another"),
            Self::Paste | Self::Insert(_) => ("", "Paste", ""),
            Self::Group => (icons::FOLDER, "Group", "A group is one row of the list, and a goal can name it"),
            Self::Ungroup => ("", "Ungroup", ""),
            Self::Hide => (icons::HIDDEN, "Hide", "Only from view. It is still simulated and exported"),
            Self::Isolate => ("", "Isolate", "Hide all but the selection, or end that"),
            Self::ShowAll => (icons::EYE, "Show all", ""),
            Self::Lock => {
                (icons::LOCKED, "Lock against editing", "It cannot be selected, and clicks pass through it")
            }
            Self::UnlockAll => (icons::UNLOCKED, "Unlock all", ""),
            Self::Drop => {
                (icons::DROP, "Drop to the floor", "Straight down, until it rests on whatever is under it")
            }
            Self::Fracture => (
                icons::FRACTURE,
                "Fracture",
                "Cut it into pieces, which are one body until a blow parts them",
            ),
            Self::Unfracture => {
                ("", "Make whole", "Undo its fracture, and delete the goals about its pieces")
            }
            Self::Glue => (
                icons::GLUE,
                "Glue",
                "Join the selected bodies where they touch, or one to the set, until a blow parts them",
            ),
            Self::Align(axis, extreme) => {
                ("", ALIGN[*axis % 3][*extreme as usize], "With the body that was selected last")
            }
            Self::Distribute(axis) => {
                ("", DISTRIBUTE[*axis % 3], "With equal gaps, between the two at the ends")
            }
            Self::AddTable("layer") => {
                (icons::CLIPS, "Layer…", "A take that plays as it is stored, and pushes the bodies")
            }
            Self::AddTable("paint") => {
                (icons::HEAT, "Paint…", "Colour the selected bodies so that a picture appears")
            }
            Self::AddTable(kind) => (icons::PARTS, kind, ""),
            Self::PickFile => (icons::OPEN, "Choose a file…", ""),
        }
    }

    pub(crate) fn availability(&self, session: &Session) -> Result<(), &'static str> {
        let unless = |is_possible: bool, why| if is_possible { Ok(()) } else { Err(why) };
        let bodies = session.selected_items().filter(|item| matches!(item, Item::Body(_))).take(3).count();
        let has_bodies = unless(bodies > 0, "Select a body first");
        let is_valid = unless(session.problem.is_none(), "Mend the error in the shot first")
            .and(unless(!session.is_foreign(), "Show the shot as written first"));
        match self {
            Self::SelectAll | Self::SelectNone | Self::InvertSelection | Self::Search => Ok(()),
            Self::Cut | Self::Copy => holds_something(session),
            Self::Paste | Self::Insert(_) => is_valid,
            Self::Isolate if session.visibility.is_isolating() => Ok(()),
            Self::SelectGroup | Self::Hide | Self::Isolate | Self::Lock => has_bodies,
            Self::ShowAll => unless(session.visibility.hides_any(), "Nothing is hidden"),
            Self::UnlockAll => unless(!session.visibility.locked.is_empty(), "Nothing is locked"),
            Self::Group | Self::Ungroup | Self::Drop | Self::Glue => is_valid.and(has_bodies),
            Self::Fracture => is_valid.and(unless(
                session.selected_for_fracture(false).next().is_some(),
                "Select a body that is not fractured, and is no plane",
            )),
            Self::Unfracture => {
                unless(session.selected_for_fracture(true).next().is_some(), "Select a fractured body first")
            }
            Self::Align(axis, _) => {
                is_valid.and(unless(bodies > 1 && *axis < 3, "Select two bodies or more"))
            }
            Self::Distribute(axis) => {
                is_valid.and(unless(bodies > 2 && *axis < 3, "Select three bodies or more"))
            }
            Self::AddTable("paint") => {
                is_valid.and(has_bodies).and(unless(!session.shot().cameras.is_empty(), "Add a camera first"))
            }
            Self::AddTable(_) => is_valid,
            Self::PickFile => unless(session.wanted_file.is_some(), "Nothing needs a file"),
        }
    }
}
