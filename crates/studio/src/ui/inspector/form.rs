//! Lays out a table's fields, and gathers the edits that the artist makes in them.

use eframe::egui::{self, Label, RichText, Ui};
use toml_edit::{InlineTable, Item, Value};

use super::defaults;
use super::editors::Editor;
use super::schema::{Field, JOINT_KINDS, Kind, Presence, Section};
use crate::document::edit::{self, Edit, join};
use crate::session::Session;
use crate::ui::{icons, theme, widgets};

const LABEL_WIDTH: f32 = 80.0;
/// Of a list. Longer ones are edited as text.
const MOST_ENTRIES: usize = 100;

pub struct Form<'a> {
    session: &'a Session,
    /// The path of the selected table.
    table: &'a str,
    actual: InlineTable,
    /// Facts that a field may need, beside the table's keys.
    facts: Vec<&'static str>,
    is_die: bool,
    pub edits: Vec<Edit>,
    /// For undo.
    pub label: String,
}

impl<'a> Form<'a> {
    pub fn new(session: &'a Session, table: &'a str) -> Self {
        let body = session.selected_body();
        let is_imported = body.is_some_and(|body| session.shot().bodies[body].binding.is_some());
        let facts = [("imported", is_imported), ("cameras", !session.shot().cameras.is_empty())];
        Self {
            session,
            table,
            actual: body.map(|body| defaults::actual(session, body)).unwrap_or_default(),
            facts: facts.iter().filter(|fact| fact.1).map(|fact| fact.0).collect(),
            is_die: session.watched_bodies().iter().all(|&body| session.stage.props[body].is_die()),
            edits: Vec::new(),
            label: String::new(),
        }
    }

    pub fn section(&mut self, ui: &mut Ui, (title, fields): &Section) {
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            ui.label(RichText::new(*title).font(theme::bold(11.5)).weak());
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                self.add_menu(ui, self.table, title, fields)
            });
        });
        self.fields(ui, self.table, fields);
    }

    fn item(&self, table: &str, key: &str) -> Option<&Item> {
        self.session.document.get(&join(table, key))
    }

    fn applies(&self, table: &str, field: &Field) -> bool {
        let kind = self.item(table, "kind").and_then(Item::as_str).map(str::to_lowercase);
        let holds = |need: &&str| {
            kind.as_deref() == Some(need) || self.item(table, need).is_some() || self.facts.contains(need)
        };
        field.needs.is_empty() || field.needs.iter().any(holds)
    }

    fn initial(&self, field: &Field) -> Value {
        let mut text = field.initial.replace('\'', "\"");
        if text.contains('$') {
            for (word, value) in defaults::words(self.session) {
                text = text.replace(word, &value);
            }
        }
        text.parse().unwrap_or_else(|_| Value::from(0))
    }

    fn set(&mut self, table: &str, field: &Field, value: Value) {
        if value.as_bool() != Some(false) {
            self.edits.extend(
                field.excludes.iter().filter(|key| **key != field.key).map(|key| Edit::remove(table, key)),
            );
        }
        self.edits.push(Edit::set(table, field.key, value));
        self.label = format!("change {}", field.label.trim_end_matches(" ±").to_lowercase());
    }

    pub fn addable<'f>(&self, table: &str, fields: &'f [Field]) -> Vec<&'f Field> {
        let is_absent = |field: &&Field| self.item(table, field.key).is_none() && self.applies(table, field);
        fields
            .iter()
            .filter(|field| matches!(field.presence, Presence::Optional | Presence::OneOf))
            .filter(is_absent)
            .collect()
    }

    pub fn add(&mut self, table: &str, field: &Field) {
        self.set(table, field, self.initial(field));
    }

    fn add_menu(&mut self, ui: &mut Ui, table: &str, title: &str, fields: &[Field]) {
        let addable = self.addable(table, fields);
        if addable.is_empty() {
            return;
        }
        widgets::bare_menu(ui, icons::PLUS, &format!("Add to “{title}”"), |ui| {
            for field in addable {
                let label = if field.presence == Presence::OneOf {
                    format!("Use {}", field.label.to_lowercase())
                } else {
                    field.label.into()
                };
                if explained(ui.button(label), field).clicked() {
                    self.add(table, field);
                }
            }
        });
    }

    fn fields(&mut self, ui: &mut Ui, table: &str, fields: &[Field]) {
        for field in fields {
            let written = self.item(table, field.key).and_then(|item| item.clone().into_value().ok());
            if written.is_none() && (field.presence != Presence::Always || !self.applies(table, field)) {
                continue;
            }
            let actual = self.actual.get(field.key).filter(|_| table == self.table).cloned();
            let value = written.or(actual).unwrap_or_else(|| self.initial(field));
            ui.push_id((table, field.key), |ui| match (field.kind, &value) {
                (Kind::When, _) => self.when(ui, table, field),
                (Kind::Group(inner), Value::InlineTable(_)) => self.group(ui, table, field, inner),
                (Kind::Group(inner), Value::String(_)) => self.shorthand(ui, table, field, inner, &value),
                (Kind::List(inner), Value::Array(entries)) => self.list(ui, table, field, inner, entries),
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

    fn editor(&self, ui: &mut Ui, field: &Field, value: &Value) -> Option<Value> {
        Editor { session: self.session, name: field.label, is_die: self.is_die }.show(ui, field.kind, value)
    }

    /// The label, the content, and for an optional field, a button that removes it.
    fn row<R>(
        &mut self,
        ui: &mut Ui,
        table: &str,
        field: &Field,
        content: impl FnOnce(&mut Self, &mut Ui) -> R,
    ) -> R {
        let indent = ui.max_rect().left() - ui.clip_rect().left();
        let row = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            widgets::cell(ui, LABEL_WIDTH + 4.0 - indent.clamp(0.0, 30.0), |ui| {
                explained(ui.add(Label::new(field.label).truncate()), field)
            });
            let is_optional = field.presence == Presence::Optional || field.key == "import";
            let result =
                widgets::cell(ui, ui.available_width() - if is_optional { 22.0 } else { 0.0 }, |ui| {
                    content(self, ui)
                });
            let remove = format!("Remove {}", field.label.to_lowercase());
            if is_optional
                && widgets::bare_button(ui, RichText::new(icons::CLOSE).weak().small(), &remove).clicked()
            {
                self.edits.push(Edit::remove(table, field.key));
                // These mean nothing alone, and the shot would refuse them.
                let dependents = [("animation", "release"), ("hits", "times"), ("drag", "vary.drag")];
                self.edits.extend(
                    dependents.iter().filter(|it| it.0 == field.key).map(|it| Edit::remove(table, it.1)),
                );
                self.label = remove.to_lowercase();
            }
            result
        };
        ui.horizontal(row).inner
    }

    fn group(&mut self, ui: &mut Ui, table: &str, field: &Field, inner: &[Field]) {
        let path = join(table, field.key);
        self.row(ui, table, field, |form, ui| {
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                form.add_menu(ui, &path, field.label, inner)
            })
        });
        ui.indent(field.key, |ui| self.fields(ui, &path, inner));
    }

    /// A group that is written as its first field alone, as `import = "file"` is.
    fn shorthand(&mut self, ui: &mut Ui, table: &str, field: &Field, inner: &[Field], value: &Value) {
        let Some((first, rest)) = inner.split_first() else { return };
        let mut whole = edit::table([(first.key, value.clone().decorated("", ""))]);
        if let Some(new) = self.row(ui, table, field, |form, ui| form.editor(ui, first, value)) {
            self.set(table, field, new);
        }
        for other in rest.iter().filter(|other| other.presence == Presence::Always) {
            let value = self.initial(other);
            if let Some(new) = ui
                .indent(other.key, |ui| self.row(ui, table, other, |form, ui| form.editor(ui, other, &value)))
                .inner
            {
                whole.insert(other.key, new);
                whole.fmt();
                self.set(table, field, whole.clone().into());
            }
        }
    }

    fn list(&mut self, ui: &mut Ui, table: &str, field: &Field, inner: &[Field], entries: &toml_edit::Array) {
        let path = join(table, field.key);
        if self.row(ui, table, field, |_, ui| ui.button((icons::PLUS, "Add")).clicked()) {
            let first = self
                .initial(field)
                .as_array()
                .and_then(|array| array.get(0)?.as_inline_table().cloned())
                .unwrap_or_default();
            self.edits.push(Edit::Append(path.clone(), first));
            self.label = format!("add to {}", field.label.to_lowercase());
            if let Some(last) =
                entries.iter().last().and_then(|it| edit::as_number(it.as_inline_table()?.get("time")?))
            {
                let time = self.session.playback.time.max(last + self.session.shot().fps.time_of(1));
                self.edits.push(Edit::set(&format!("{path}.{}", entries.len()), "time", edit::number(time)));
            }
        }
        for index in 0..entries.len().min(MOST_ENTRIES) {
            let (entry, title) =
                (format!("{path}.{index}"), format!("{} {}", field.label.trim_end_matches('s'), index + 1));
            egui::CollapsingHeader::new(&title).show(ui, |ui| {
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
            });
        }
        if entries.len() > MOST_ENTRIES {
            widgets::hint(ui, "For the rest, choose Edit → Shot as text.");
        }
    }

    fn when(&mut self, ui: &mut Ui, table: &str, field: &Field) {
        const WORDS: [&str; 4] = ["At the end", "On a frame", "Between two frames", "At any moment"];
        let value = |key| self.item(table, key).and_then(Item::as_value).cloned();
        let (mode, detail) = match (value(field.key), value("during")) {
            (Some(time), _) if time.is_str() => (0, None),
            (Some(time), _) => (1, Some((Field { label: "Frame", kind: Kind::Frame, ..*field }, time))),
            (None, Some(window)) => {
                (2, Some((Field { key: "during", label: "Frames", kind: Kind::Frames, ..*field }, window)))
            }
            (None, None) => (3, None),
        };
        let words = &WORDS[..if field.key == "time" { 3 } else { 4 }];
        if let Some(mode) =
            self.row(ui, table, field, |_, ui| widgets::choose(ui, field.label, WORDS[mode], words))
        {
            let duration = self.session.shot().duration;
            let now = self.session.playback.time.min(duration);
            self.edits.extend([Edit::remove(table, field.key), Edit::remove(table, "during")]);
            self.edits.extend(match mode {
                0 => Some(Edit::set(table, field.key, "end")),
                1 => Some(Edit::set(table, field.key, edit::number(now))),
                2 => Some(Edit::set(
                    table,
                    "during",
                    edit::numbers(&[(now - 0.25).max(0.0), (now + 0.25).min(duration)]),
                )),
                _ => None,
            });
            self.label = "retime a goal".into();
        }
        if let Some((field, value)) = detail
            && let Some(new) = self.row(ui, table, &field, |form, ui| form.editor(ui, &field, &value))
        {
            self.set(table, &field, new);
        }
    }

    /// A joint of another kind needs an axis, and refuses the limits of the old kind.
    fn drop_what_a_joint_lacks(&mut self, table: &str, fields: &[Field], field: &Field, new: &Value) {
        let Some(kind) = new.as_str().filter(|kind| field.key == "kind" && JOINT_KINDS.contains(kind)) else {
            return;
        };
        let foreign = fields.iter().filter(|other| !other.needs.is_empty() && !other.needs.contains(&kind));
        self.edits.extend(foreign.map(|other| Edit::remove(table, other.key)));
        let absent = fields
            .iter()
            .filter(|other| ["axis", "anchor"].contains(&other.key) && self.item(table, other.key).is_none());
        let added: Vec<_> = absent.map(|other| Edit::set(table, other.key, self.initial(other))).collect();
        self.edits.extend(added);
    }
}

fn explained(response: egui::Response, field: &Field) -> egui::Response {
    if field.tip.is_empty() { response } else { response.on_hover_text(field.tip) }
}
