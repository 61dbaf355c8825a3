//! Lays out a table's fields, and notes the changes that the artist makes in them.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};

use eframe::egui::{self, Label, RichText, Ui};
use manyworlds_shot::When;
use manyworlds_shot::keys::{self, KeySpec, Presence, ValueType};
use toml_edit::{InlineTable, Item, Value};

use super::editors::Editor;
use super::peers::{Agreement, Peers};
use super::{defaults, examples};
use crate::document::edit::{Edit, join, value_of};
use crate::document::references::FILES;
use crate::session::{FILE_TO_COME, Session};
use crate::ui::{icons, theme, widgets};

const LABEL_WIDTH: f32 = 80.0;

/// The facts about the selection that a key may need, beside other keys.
pub const FACTS: [&str; 10] = [
    "imported",
    "keyed",
    "cameras",
    "carriers",
    "others",
    "several",
    "series",
    "breakable",
    "twists",
    "swings",
];

pub struct FieldChange {
    /// For undo.
    pub label: String,
    pub make: Box<dyn Fn(&mut KeyForm)>,
}

pub struct KeyForm<'a> {
    pub(super) session: &'a Session,
    /// The path of the selected table.
    pub(super) table: &'a str,
    pub(super) actual: InlineTable,
    /// The other tables that are edited with it.
    pub(super) peers: Option<&'a Peers>,
    /// Whether each of [`FACTS`] holds. Some take a look at every body, so each waits until it is asked for.
    pub(super) facts: [OnceCell<bool>; FACTS.len()],
    /// The tables around the row being drawn that are written as one value, each with the key of that value.
    pub(super) shorthands: Vec<(String, &'static str)>,
    /// What drawing it comes to. Each is then made in a form of each selected table, where it comes to edits.
    pub changes: Vec<FieldChange>,
    pub edits: Vec<Edit>,
}

impl<'a> KeyForm<'a> {
    /// `actual` has the values of keys that the table leaves out.
    pub fn new(session: &'a Session, table: &'a str, actual: InlineTable) -> Self {
        let (shorthands, changes, edits) = Default::default();
        Self { session, table, actual, peers: None, facts: Default::default(), shorthands, changes, edits }
    }

    fn is_so(&self, fact: &str) -> bool {
        let Some(index) = FACTS.iter().position(|it| *it == fact) else { return false };
        let (session, body, goal) = (self.session, self.session.active_body(), self.session.selected_goal());
        *self.facts[index].get_or_init(|| match fact {
            "imported" => body.is_some_and(|body| session.shot().bodies[body].uncut().binding.is_some()),
            "keyed" => {
                body.map(|body| session.stage.uncut_prop(body)).is_some_and(|it| it.moves && !it.is_loose)
            }
            "cameras" => !session.shot().cameras.is_empty(),
            "carriers" => body.is_some() && !defaults::carriers(session).is_empty(),
            "others" => goal.is_some_and(|goal| {
                let props = &session.stage.props;
                (0..props.len()).any(|body| props[body].bounds.is_some() && !goal.bodies.contains(&body))
            }),
            "several" => goal.is_some_and(|goal| goal.bodies.len() > 1),
            "series" => goal.is_some_and(|goal| {
                goal.bodies.len() > 1 && matches!(goal.when, When::At(_) | When::During(_))
            }),
            "breakable" => goal.is_some_and(|goal| session.shot().scene.blueprint().can_break(&goal.bodies)),
            "twists" => self.actual.contains_key("twist"),
            _ => self.actual.contains_key("swing"),
        })
    }

    pub fn section(&mut self, ui: &mut Ui, title: &str, fields: &[KeySpec]) {
        if title.is_empty() {
            return self.fields(ui, self.table, fields);
        }
        ui.add_space(4.0);
        let id = egui::Id::unique(("folded section", title));
        let mut is_folded = ui.data(|data| data.get_temp(id)).unwrap_or(false);
        ui.horizontal(|ui| {
            let text = if is_folded { format!("{title}…") } else { title.into() };
            let label = Label::new(RichText::new(text).font(theme::bold(11.5)).weak()).selectable(false);
            is_folded ^=
                ui.add(label.sense(egui::Sense::CLICK)).on_hover_text("Click to fold or unfold").clicked();
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                self.add_menu(ui, self.table, title, fields)
            });
        });
        ui.data_mut(|data| data.insert_temp(id, is_folded));
        if !is_folded {
            self.fields(ui, self.table, fields);
        }
    }

    pub(super) fn item(&self, table: &str, key: &str) -> Option<&'a Item> {
        self.session.document.get(&join(table, key))
    }

    /// No key, if it is the first of a table that is written as its value alone.
    fn written_as<'k>(&self, table: &str, key: &'k str) -> &'k str {
        if self.shorthands.last().is_some_and(|it| it.0 == table && it.1 == key) { "" } else { key }
    }

    /// As it is written.
    pub(super) fn value(&self, table: &str, key: &str) -> Option<Cow<'a, Value>> {
        value_of(self.item(table, self.written_as(table, key))?)
    }

    /// As it is shown. Where there are keyframes, the pose is that at the playhead.
    pub(super) fn current(&self, table: &str, field: &KeySpec) -> Cow<'a, Value> {
        let actual = || self.actual.get(&join(self.inner(table), field.name)).cloned().map(Cow::Owned);
        let written = self.value(table, field.name).filter(|_| !self.is_keyframed(table, field));
        written.or_else(actual).unwrap_or_else(|| Cow::Owned(examples::initial(self.session, table, field)))
    }

    pub(super) fn is_keyframed(&self, table: &str, field: &KeySpec) -> bool {
        table == self.table
            && ["position", "rotation"].contains(&field.name)
            && self.item(table, "animation").is_some()
    }

    /// Whether the table has the field's key in another of its forms. Of several that fit, it is in the first.
    fn is_otherwise(&self, table: &str, field: &KeySpec, fields: &[KeySpec]) -> bool {
        let Some(value) = self.value(table, field.name) else { return false };
        let Some(first) = keys::forms(fields, field.name).find(|form| form.value.fits(&value)) else {
            return false;
        };
        !field.value.fits(&value) || (field.row.presence != Presence::Always && !is_same_form(first, field))
    }

    pub(super) fn applies(&self, table: &str, field: &KeySpec) -> bool {
        let holds = |need: &&str| self.item(table, need).is_some() || self.is_so(need);
        field.applies_to_kind(self.item(table, "kind").and_then(Item::as_str).unwrap_or_default())
            && (field.row.needs.is_empty() || field.row.needs.iter().any(holds))
            && !field.row.unless.iter().any(holds)
    }

    pub(super) fn agreement(&self, table: &str, field: &KeySpec) -> Agreement {
        let Some(peers) = self.peers else { return Agreement::default() };
        let path = join(self.inner(table), self.written_as(table, field.name));
        peers.agreement(self.session, &path, field, &self.current(table, field))
    }

    /// The fields that a table could have and has not: the usual ones, and then the rest.
    pub fn addable(&self, table: &str, fields: &[KeySpec]) -> [Vec<KeySpec>; 2] {
        let is_absent = |field: &KeySpec| {
            field.row.presence != Presence::Always
                && (self.value(table, field.name).is_none() || self.agreement(table, field).is_lacking)
        };
        let is_addable = |field: &&KeySpec| is_absent(field) || self.is_otherwise(table, field, fields);
        let addable =
            fields.iter().filter(|field| has_row(field, fields) && self.suits_all(field)).filter(is_addable);
        let is_usual =
            |it: &KeySpec| matches!(it.row.presence, Presence::Optional | Presence::OneOf | Presence::Always);
        let (mut usual, rest): (Vec<_>, _) =
            addable.filter(|it| self.applies(table, it)).copied().partition(is_usual);
        let ride = fields.iter().find(|it| it.name == "ride" && self.item(table, "ride").is_none());
        usual.extend(ride.map(examples::ride_on_a_bone).filter(|it| self.applies(table, it)));
        [usual, rest]
    }

    /// No two tables may share a name, and their lists have nothing to do with each other.
    fn suits_all(&self, field: &KeySpec) -> bool {
        let is_list = matches!(
            field.value,
            ValueType::List(ValueType::Table(_) | ValueType::BodyCopy | ValueType::Part)
        );
        self.peers.is_none() || !(is_list || ["name", "id"].contains(&field.name))
    }

    pub(super) fn add_menu(&mut self, ui: &mut Ui, table: &str, title: &str, fields: &[KeySpec]) {
        let [usual, rest] = self.addable(table, fields);
        if usual.is_empty() && rest.is_empty() {
            return;
        }
        let mut offer = |ui: &mut Ui, offered: &[KeySpec]| {
            for &field in offered {
                let is_instead =
                    field.row.presence == Presence::OneOf || self.is_otherwise(table, &field, fields);
                let label = label_of(&field);
                let label = if is_instead { format!("Use {}", label.to_lowercase()) } else { label };
                if explained(ui.button(label), &field).clicked() {
                    self.change(table, change_of(&field), move |form, table| form.add(table, &field));
                }
            }
        };
        widgets::bare_menu(ui, icons::PLUS, &format!("Add to “{title}”"), |ui| {
            offer(ui, if usual.is_empty() { &rest } else { &usual });
            if !usual.is_empty() && !rest.is_empty() {
                ui.separator();
                ui.menu_button("More", |ui| offer(ui, &rest));
            }
        });
    }

    pub(super) fn fields(&mut self, ui: &mut Ui, table: &str, fields: &[KeySpec]) {
        for field in fields.iter().filter(|field| has_row(field, fields)) {
            let is_shown_anyway = field.row.presence == Presence::Always && self.applies(table, field);
            let is_written = self.value(table, field.name).is_some();
            let is_shown = is_shown_anyway || (is_written && !self.agreement(table, field).is_lacking);
            if is_shown && self.suits_all(field) && !self.is_otherwise(table, field, fields) {
                // With an id that ignores what is above it, a row keeps the focus when a warning comes or goes.
                let id = ui.make_persistent_id((table, field.name, field.row.label));
                ui.scope_builder(egui::UiBuilder::new().scope_id(id), |ui| {
                    self.field(ui, table, field, &label_of(field), fields)
                });
            }
        }
    }

    /// The row, or the rows, of one field among these.
    pub(super) fn field(
        &mut self,
        ui: &mut Ui,
        table: &str,
        field: &KeySpec,
        label: &str,
        fields: &[KeySpec],
    ) {
        use ValueType::*;
        let value = self.current(table, field);
        match (field.value, &*value) {
            (Moment, _) => self.when(ui, table, field),
            (Preset, _) => self.preset(ui, table, field),
            // A formation's text is the only one that may have several lines, which need more than a row.
            (Text, Value::String(text)) if field.name == "text" && self.peers.is_none() => {
                self.row(ui, table, field, label, |_, ui| ui.weak("Shift + Enter starts a line"));
                if let Some(new) = widgets::lines_field(ui, label, text.value()) {
                    let field = *field;
                    self.change(table, change_of(&field), move |form, table| {
                        form.set(table, &field, new.as_str().into())
                    });
                }
            }
            (Table(_) | ShortTable(_), Value::InlineTable(_)) => self.group(ui, table, field, label),
            (ShortTable(inner), _) if field.value.fits(&value) => {
                self.shorthand(ui, table, field, label, inner)
            }
            (CameraName, Value::InlineTable(_)) => self.own_camera(ui, table, field, label),
            (Two(both), _) if self.item(table, field.name).is_some() => {
                self.fields(ui, &join(table, field.name), both)
            }
            (List(item), Value::Array(entries)) if !matches!(item, Flag) => {
                self.list(ui, table, field, label, *item, entries)
            }
            (Map(item), Value::InlineTable(entries)) => self.map(ui, table, field, label, *item, entries),
            _ => {
                let new = self.row(ui, table, field, label, |form, ui| form.editor(ui, table, field, label));
                if let Some((new, part)) = new {
                    let (field, fields) = (*field, fields.to_vec());
                    self.change(table, change_of(&field), move |form, table| {
                        form.enter(table, &field, &fields, &new, part)
                    });
                }
            }
        }
    }

    /// Gives the new value, and if only one of its numbers is meant, which.
    pub(super) fn editor(
        &self,
        ui: &mut Ui,
        table: &str,
        field: &KeySpec,
        name: &str,
    ) -> Option<(Value, Option<usize>)> {
        let (mixed, value) = (self.agreement(table, field).mixed, self.current(table, field));
        let editor = Editor { session: self.session, name, mixed, touched: Cell::new(None) };
        // Such a flag says which of several things the table is. Another of those takes its place.
        if matches!(field.value, ValueType::Flag) && field.row.excludes.contains(&field.name) {
            ui.weak("Yes");
            return None;
        }
        let is_file = FILES.contains(&field.name) && value.is_str();
        let width = ui.available_width() - if is_file { 22.0 } else { 0.0 };
        let new = widgets::cell(ui, width, |ui| editor.show(ui, field.value, &value));
        let browses =
            is_file && widgets::bare_button(ui, icons::OPEN, &format!("Choose a file for {name}")).clicked();
        browses.then(|| FILE_TO_COME.into()).or(new).map(|new| (new, editor.touched.get()))
    }

    /// The label, the content, and for a field that need not be there, a button that removes it.
    pub(super) fn row<R>(
        &mut self,
        ui: &mut Ui,
        table: &str,
        field: &KeySpec,
        label: &str,
        content: impl FnOnce(&mut Self, &mut Ui) -> R,
    ) -> R {
        let indent = ui.max_rect().left() - ui.clip_rect().left();
        let row = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            widgets::cell(ui, LABEL_WIDTH + 4.0 - indent.clamp(0.0, 30.0), |ui| {
                explained(ui.add(Label::new(label).truncate()), field)
            });
            let is_optional = match field.row.presence {
                Presence::Hidden => field.absent != keys::Absent::Error,
                presence => matches!(presence, Presence::Optional | Presence::Removable),
            };
            let width = ui.available_width() - if is_optional { 22.0 } else { 0.0 };
            let result = widgets::cell(ui, width, |ui| content(self, ui));
            let (remove, field) = (format!("Remove {}", label.to_lowercase()), *field);
            if is_optional
                && widgets::bare_button(ui, RichText::new(icons::CLOSE).weak().small(), &remove).clicked()
            {
                self.change(table, remove.to_lowercase(), move |form, table| form.remove(table, &field));
            }
            result
        };
        ui.horizontal(row).inner
    }
}

fn is_same_form(a: &KeySpec, b: &KeySpec) -> bool {
    (a.row.label, a.help) == (b.row.label, b.help)
}

/// Every key has one, but for those that are set in another place: a name in the title, a whole table in the Add
/// menu, a preset by its buttons, and a goal's span under "When".
pub fn has_row(field: &KeySpec, fields: &[KeySpec]) -> bool {
    let has_moment = || fields.iter().any(|it| matches!(it.value, ValueType::Moment));
    field.row.presence != Presence::Hidden
        || !(field.name == "name"
            || matches!(field.value, ValueType::Tables(_) | ValueType::Preset)
            || (field.name == "during" && has_moment()))
}

/// A key that is declared with none goes by its name.
pub fn label_of(field: &KeySpec) -> String {
    match field.row.label {
        "" => super::capitalised(&field.name.replace(['_', '.'], " ")),
        label => label.into(),
    }
}

/// For undo.
pub(super) fn change_of(field: &KeySpec) -> String {
    format!("change {}", label_of(field).trim_end_matches([' ', '±', '…']).to_lowercase())
}

fn explained(response: egui::Response, field: &KeySpec) -> egui::Response {
    if field.help.is_empty() { response } else { response.on_hover_text(field.help.replace('`', "")) }
}
