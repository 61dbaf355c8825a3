//! Lays out a table's fields, and gathers the edits that the artist makes in them.

use eframe::egui::{self, Label, RichText, Ui};
use manyworlds_shot::keys::{self, KeySpec, Presence, ValueType};
use toml_edit::{InlineTable, Item, Value};

use super::defaults;
use super::editors::Editor;
use crate::document::edit::{self, Edit, join};
use crate::session::Session;
use crate::ui::{icons, theme, widgets};

const LABEL_WIDTH: f32 = 80.0;
/// Of a list. Longer ones are edited as text.
const MOST_ENTRIES: usize = 100;

pub struct KeyForm<'a> {
    pub(super) session: &'a Session,
    /// The path of the selected table.
    pub(super) table: &'a str,
    actual: InlineTable,
    /// Facts that a field may need, beside the table's keys.
    facts: Vec<&'static str>,
    is_die: bool,
    pub edits: Vec<Edit>,
    /// For undo.
    pub label: String,
}

impl<'a> KeyForm<'a> {
    /// `actual` has the values of keys that the table leaves out.
    pub fn new(session: &'a Session, table: &'a str, actual: InlineTable) -> Self {
        let body = session.selected_body();
        let is_imported = body.is_some_and(|body| session.shot().bodies[body].binding.is_some());
        let facts = [
            ("imported", is_imported),
            ("keyed", body.is_some_and(|body| !session.stage.props[body].is_loose)),
            ("cameras", !session.shot().cameras.is_empty()),
            ("carriers", body.is_some() && !defaults::carriers(session).is_empty()),
            ("twists", actual.contains_key("twist")),
            ("swings", actual.contains_key("swing")),
        ];
        Self {
            session,
            table,
            actual,
            facts: facts.iter().filter(|fact| fact.1).map(|fact| fact.0).collect(),
            is_die: session.watched_bodies().iter().all(|&body| session.stage.props[body].is_die()),
            edits: Vec::new(),
            label: String::new(),
        }
    }

    pub fn section(&mut self, ui: &mut Ui, title: &str, fields: &[KeySpec]) {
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

    pub(super) fn item(&self, table: &str, key: &str) -> Option<&Item> {
        self.session.document.get(&join(table, key))
    }

    /// Whether the table has the field's key in another of its forms.
    fn is_otherwise(&self, table: &str, field: &KeySpec, fields: &[KeySpec]) -> bool {
        self.value(table, field.name).is_some_and(|value| {
            !field.value.fits(&value) && keys::forms(fields, field.name).any(|form| form.value.fits(&value))
        })
    }

    pub(super) fn value(&self, table: &str, key: &str) -> Option<Value> {
        self.item(table, key)?.clone().into_value().ok()
    }

    fn applies(&self, table: &str, field: &KeySpec) -> bool {
        let holds = |need: &&str| self.item(table, need).is_some() || self.facts.contains(need);
        field.applies_to_kind(self.item(table, "kind").and_then(Item::as_str).unwrap_or_default())
            && (field.row.needs.is_empty() || field.row.needs.iter().any(holds))
            && !field.row.unless.iter().any(holds)
    }

    /// What it shows while it is absent, and gets when it is added.
    pub(super) fn initial(&self, field: &KeySpec) -> Value {
        let mut text = field.row.example.or(field.default_text()).unwrap_or("0").replace('\'', "\"");
        if text.contains('$') {
            for (word, value) in defaults::words(self.session) {
                text = text.replace(word, &value);
            }
        }
        text.parse().unwrap_or_else(|_| Value::from(0))
    }

    pub(super) fn set(&mut self, table: &str, field: &KeySpec, value: Value) {
        let is_new = self.value(table, field.name).is_none_or(|old| !field.value.fits(&old));
        if value.as_bool().unwrap_or(is_new) {
            self.edits.extend(
                field
                    .row
                    .excludes
                    .iter()
                    .filter(|key| **key != field.name)
                    .map(|key| Edit::remove(table, key)),
            );
        }
        self.keep_preset(table, field);
        self.edits.extend(self.session.keep_id_of_force(table).filter(|_| field.name == "name"));
        self.edits.push(Edit::set(table, field.name, value));
        self.label = format!("change {}", field.row.label.trim_end_matches(" ±").to_lowercase());
    }

    pub fn addable(&self, table: &str, fields: &[KeySpec]) -> Vec<KeySpec> {
        let is_absent = |field: &KeySpec| {
            matches!(field.row.presence, Presence::Optional | Presence::OneOf)
                && self.item(table, field.name).is_none()
        };
        let is_given = |field: &KeySpec| matches!(field.row.presence, Presence::Given | Presence::Removable);
        let is_addable = |field: &&KeySpec| {
            is_absent(field) || (self.is_otherwise(table, field, fields) && !is_given(field))
        };
        fields.iter().filter(is_addable).filter(|field| self.applies(table, field)).copied().collect()
    }

    pub fn add(&mut self, table: &str, field: &KeySpec) {
        self.set(table, field, self.initial(field));
        for &(key, initial) in field.row.brings {
            if self.item(table, key).is_none() {
                self.edits.push(Edit::set(table, key, self.initial(&field.example(initial))));
            }
        }
    }

    fn add_menu(&mut self, ui: &mut Ui, table: &str, title: &str, fields: &[KeySpec]) {
        let addable = self.addable(table, fields);
        if addable.is_empty() {
            return;
        }
        widgets::bare_menu(ui, icons::PLUS, &format!("Add to “{title}”"), |ui| {
            for field in &addable {
                let label =
                    if field.row.presence == Presence::OneOf || self.is_otherwise(table, field, fields) {
                        format!("Use {}", field.row.label.to_lowercase())
                    } else {
                        field.row.label.into()
                    };
                if explained(ui.button(label), field).clicked() {
                    self.add(table, field);
                }
            }
        });
    }

    fn fields(&mut self, ui: &mut Ui, table: &str, fields: &[KeySpec]) {
        for field in fields {
            let written = self.value(table, field.name);
            let is_shown_anyway = field.row.presence == Presence::Always && self.applies(table, field);
            if (written.is_none() && !is_shown_anyway) || self.is_otherwise(table, field, fields) {
                continue;
            }
            let actual = self.actual.get(field.name).filter(|_| table == self.table).cloned();
            let value = written.or(actual).unwrap_or_else(|| self.initial(field));
            ui.push_id((table, field.name, field.row.label), |ui| match (field.value, &value) {
                (ValueType::Moment, _) => self.when(ui, table, field),
                (ValueType::Preset, _) => self.preset(ui, table, field),
                (ValueType::Table(inner) | ValueType::ShortTable(inner), Value::InlineTable(_)) => {
                    self.group(ui, table, field, &shown(inner))
                }
                (ValueType::ShortTable(inner), _) if field.value.fits(&value) => {
                    self.shorthand(ui, table, field, inner, &value)
                }
                (ValueType::Two(both), _) => self.fields(ui, &join(table, field.name), both),
                (ValueType::List(ValueType::Table(_) | ValueType::Part), Value::Array(entries)) => {
                    self.list(ui, table, field, &shown(&field.value.keys()), entries)
                }
                _ => {
                    let new = self.row(ui, table, field, |form, ui| form.editor(ui, field, &value));
                    if let Some(new) = new {
                        self.drop_what_a_joint_lacks(table, fields, field, &new);
                        self.set(table, field, new);
                    }
                }
            });
        }
    }

    pub(super) fn editor(&self, ui: &mut Ui, field: &KeySpec, value: &Value) -> Option<Value> {
        Editor { session: self.session, name: field.row.label, is_die: self.is_die }.show(
            ui,
            field.value,
            value,
        )
    }

    /// The label, the content, and for an optional field, a button that removes it.
    pub(super) fn row<R>(
        &mut self,
        ui: &mut Ui,
        table: &str,
        field: &KeySpec,
        content: impl FnOnce(&mut Self, &mut Ui) -> R,
    ) -> R {
        let indent = ui.max_rect().left() - ui.clip_rect().left();
        let row = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            widgets::cell(ui, LABEL_WIDTH + 4.0 - indent.clamp(0.0, 30.0), |ui| {
                explained(ui.add(Label::new(field.row.label).truncate()), field)
            });
            let is_optional = matches!(field.row.presence, Presence::Optional | Presence::Removable);
            let result =
                widgets::cell(ui, ui.available_width() - if is_optional { 22.0 } else { 0.0 }, |ui| {
                    content(self, ui)
                });
            let remove = format!("Remove {}", field.row.label.to_lowercase());
            if is_optional
                && widgets::bare_button(ui, RichText::new(icons::CLOSE).weak().small(), &remove).clicked()
            {
                self.edits.extend(self.session.keep_id_of_force(table).filter(|_| field.name == "name"));
                self.edits.push(Edit::remove(table, field.name));
                self.edits.extend(field.row.takes.iter().map(|key| Edit::remove(table, key)));
                self.keep_timed(table, field);
                self.label = remove.to_lowercase();
            }
            result
        };
        ui.horizontal(row).inner
    }

    fn group(&mut self, ui: &mut Ui, table: &str, field: &KeySpec, inner: &[KeySpec]) {
        let path = join(table, field.name);
        self.row(ui, table, field, |form, ui| {
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                form.add_menu(ui, &path, field.row.label, inner)
            })
        });
        ui.indent(field.name, |ui| self.fields(ui, &path, inner));
    }

    /// A group that is written as its first field alone, as `import = "file"` is.
    fn shorthand(&mut self, ui: &mut Ui, table: &str, field: &KeySpec, inner: &[KeySpec], value: &Value) {
        let Some((first, rest)) = inner.split_first() else { return };
        let mut whole = edit::table([(first.name, value.clone().decorated("", ""))]);
        if let Some(new) = self.row(ui, table, field, |form, ui| form.editor(ui, first, value)) {
            self.set(table, field, new);
        }
        for other in rest.iter().filter(|other| other.row.presence == Presence::Always) {
            let value = self.initial(other);
            if let Some(new) = ui
                .indent(other.name, |ui| {
                    self.row(ui, table, other, |form, ui| form.editor(ui, other, &value))
                })
                .inner
            {
                whole.insert(other.name, new);
                whole.fmt();
                self.set(table, field, whole.clone().into());
            }
        }
    }

    fn list(
        &mut self,
        ui: &mut Ui,
        table: &str,
        field: &KeySpec,
        inner: &[KeySpec],
        entries: &toml_edit::Array,
    ) {
        let path = join(table, field.name);
        if self.row(ui, table, field, |_, ui| ui.button((icons::PLUS, "Add")).clicked()) {
            let first = self
                .initial(field)
                .as_array()
                .and_then(|array| array.get(0)?.as_inline_table().cloned())
                .unwrap_or_default();
            self.edits.push(self.entry(&path, entries, first));
            self.label = format!("add to {}", field.row.label.to_lowercase());
        }
        for index in 0..entries.len().min(MOST_ENTRIES) {
            let (entry, title) = (
                format!("{path}.{index}"),
                format!("{} {}", field.row.label.trim_end_matches('s'), index + 1),
            );
            let time = self.item(&entry, "time").and_then(|it| self.session.screen_time_of(it.as_value()?));
            let shot = self.session.shot();
            let frame = time.map(|it| (it * shot.fps.per_second()).round() + f64::from(shot.start_frame));
            let heading = frame.map_or_else(|| title.clone(), |frame| format!("Frame {frame}"));
            egui::CollapsingHeader::new(heading).id_salt(&title).default_open(inner.len() <= 2).show(
                ui,
                |ui| {
                    self.fields(ui, &entry, inner);
                    ui.horizontal(|ui| {
                        self.add_menu(ui, &entry, &title, inner);
                        if entries.len() > 1
                            && widgets::bare_button(ui, icons::TRASH, &format!("Remove {title}")).clicked()
                        {
                            self.edits.push(Edit::Remove(entry.clone()));
                            self.label = format!("remove {}", title.to_lowercase());
                        }
                    });
                },
            );
        }
        if entries.len() > MOST_ENTRIES {
            widgets::hint(ui, "For the rest, choose Edit → Shot as text.");
        }
    }

    /// An entry with a time goes at the playhead, or else on the first frame after it that has none.
    fn entry(&self, path: &str, entries: &toml_edit::Array, mut new: InlineTable) -> Edit {
        let (clock, mut index) = (self.session.clock(), 0);
        if !new.contains_key("time") {
            return Edit::Append(path.into(), new);
        }
        let (mut seconds, frame) = (clock.screen(self.session.playback.time), clock.fps.time_of(1));
        let times =
            entries.iter().filter_map(|it| self.session.screen_time_of(it.as_inline_table()?.get("time")?));
        for taken in times {
            if (taken - seconds).abs() < frame / 2.0 {
                seconds += frame;
            }
            index += usize::from(taken < seconds);
        }
        new.insert("time", self.session.screen_value(seconds, false));
        Edit::Insert(path.into(), index, new)
    }
}

/// Those that have rows.
pub fn shown(keys: &[KeySpec]) -> Vec<KeySpec> {
    keys.iter().filter(|key| key.row.presence != Presence::Hidden).copied().collect()
}

fn explained(response: egui::Response, field: &KeySpec) -> egui::Response {
    if field.help.is_empty() { response } else { response.on_hover_text(field.help.replace('`', "")) }
}
