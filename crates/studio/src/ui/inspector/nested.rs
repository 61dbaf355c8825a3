//! The rows of fields that hold others: tables, lists, and tables whose keys are names.

use eframe::egui::{self, Ui};
use manyworlds_shot::keys::{KeySpec, Presence, ValueType, key};
use toml_edit::{Array, InlineTable, Value};

use super::examples;
use super::form::{KeyForm, change_of};
use crate::document::edit::{self, Edit, join};
use crate::ui::{icons, widgets};

/// How many entries of a list are shown at once.
const PAGE: usize = 50;
/// A list of more plain values than this starts folded.
const SHORT: usize = 4;

fn from_the_right<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), content).inner
}

impl KeyForm<'_> {
    pub(super) fn group(&mut self, ui: &mut Ui, table: &str, field: &KeySpec, label: &str) {
        let (path, inner) = (join(table, field.name), field.value.keys());
        self.row(ui, table, field, label, |form, ui| {
            from_the_right(ui, |ui| form.add_menu(ui, &path, label, &inner))
        });
        ui.indent(field.name, |ui| self.fields(ui, &path, &inner));
    }

    /// A group that is written as its first field alone, as `import = "file"` is. It stays so until it has another.
    pub(super) fn shorthand(
        &mut self,
        ui: &mut Ui,
        table: &str,
        field: &KeySpec,
        label: &str,
        inner: &[KeySpec],
    ) {
        let Some((first, rest)) = inner.split_first() else { return };
        let (path, field) = (join(table, field.name), *field);
        let new = self.row(ui, table, &field, label, |form, ui| {
            form.shorthands.push((path.clone(), first.name));
            let new =
                widgets::cell(ui, ui.available_width() - 22.0, |ui| form.editor(ui, &path, first, label));
            form.add_menu(ui, &path, label, rest);
            form.shorthands.pop();
            new
        });
        if let Some((new, _)) = new {
            self.change(table, change_of(&field), move |form, table| form.set(table, &field, new.clone()));
        }
        if rest.iter().any(|other| other.row.presence == Presence::Always) {
            self.shorthands.push((path.clone(), first.name));
            ui.indent(field.name, |ui| self.fields(ui, &path, rest));
            self.shorthands.pop();
        }
    }

    /// A camera that is written out where one could be named, as that of a drawn rectangle is.
    pub(super) fn own_camera(&mut self, ui: &mut Ui, table: &str, field: &KeySpec, label: &str) {
        let heading = egui::CollapsingHeader::new(format!("{label} where it was drawn"));
        heading.show(ui, |ui| self.group(ui, table, &field.shown(Presence::Given), "Camera"));
    }

    pub(super) fn list(
        &mut self,
        ui: &mut Ui,
        table: &str,
        field: &KeySpec,
        label: &str,
        item: ValueType,
        entries: &Array,
    ) {
        let path = join(table, field.name);
        if self.row(ui, table, field, label, |_, ui| ui.button((icons::PLUS, "Add")).clicked()) {
            let field = *field;
            self.change(&path, format!("add to {}", label.to_lowercase()), move |form, path| {
                form.add_entry(path, &field)
            });
        }
        let show = |form: &mut Self, ui: &mut Ui| {
            for index in page(ui, &path, entries.len()) {
                let title = format!("{} {}", label.trim_end_matches('s'), index + 1);
                form.entry(ui, &format!("{path}.{index}"), &title, item, entries.len() > 1);
            }
        };
        if entries.len() > SHORT && (item.keys().is_empty() || entries.len() > PAGE) {
            egui::CollapsingHeader::new(format!("All {}", entries.len()))
                .id_salt("all")
                .show(ui, |ui| show(self, ui));
        } else {
            show(self, ui);
        }
    }

    /// Its keys are the joints of a ragdoll, or else any names.
    pub(super) fn map(
        &mut self,
        ui: &mut Ui,
        table: &str,
        field: &KeySpec,
        label: &str,
        item: ValueType,
        entries: &InlineTable,
    ) {
        let (path, session) = (join(table, field.name), self.session);
        let name = format!("Add to “{label}”");
        let new = self.row(ui, table, field, label, |_, ui| {
            let Some(ragdoll) = session.selected_family().and_then(|family| family.ragdoll) else {
                return widgets::text_field(ui, &name, "", "A name to add");
            };
            let joints =
                session.shot().ragdolls[ragdoll].clip.skeleton.joints.iter().map(|joint| &joint.name);
            let mut left = joints.filter(|joint| !entries.contains_key(joint));
            widgets::choose(ui, &name, "Add a joint", left.clone()).and_then(|place| left.nth(place)).cloned()
        });
        if let Some(new) = new.filter(|new| !new.is_empty() && !entries.contains_key(new)) {
            self.change(&path, format!("add to {}", label.to_lowercase()), move |form, path| {
                let value = examples::initial(form.session, path, &key("", "", item));
                form.edits.push(Edit::set(path, &edit::quoted(&new), value));
            });
        }
        for (name, _) in entries {
            self.entry(ui, &join(&path, &edit::quoted(name)), &format!("{label} of {name}"), item, true);
        }
    }

    /// A table is folded under its title, and any other value is one row.
    fn entry(&mut self, ui: &mut Ui, path: &str, title: &str, item: ValueType, can_go: bool) {
        let inner = item.keys();
        if !matches!(item, ValueType::Table(_) | ValueType::Part | ValueType::BodyCopy) {
            let own =
                key("", "Entry", item).shown(if can_go { Presence::Removable } else { Presence::Given });
            ui.indent(path, |ui| self.field(ui, path, &own, title, &[]));
            return;
        }
        let time = self.item(path, "time").and_then(|it| self.session.screen_time_of(it.as_value()?));
        let shot = self.session.shot();
        let frame = time.map(|it| (it * shot.fps.per_second()).round() + f64::from(shot.start_frame));
        let heading = frame.map_or_else(|| title.into(), |frame| format!("Frame {frame}"));
        egui::CollapsingHeader::new(heading).id_salt(title).default_open(inner.len() <= 2).show(ui, |ui| {
            self.fields(ui, path, &inner);
            ui.horizontal(|ui| {
                self.add_menu(ui, path, title, &inner);
                if can_go && widgets::bare_button(ui, icons::TRASH, &format!("Remove {title}")).clicked() {
                    let label = format!("remove {}", title.to_lowercase());
                    self.change(path, label, |form, path| form.edits.push(Edit::Remove(path.into())));
                }
            });
        });
    }

    /// An entry with a time goes at the playhead, or else on the first frame after it that has none.
    fn add_entry(&mut self, path: &str, field: &KeySpec) {
        let Some(Value::Array(mut entries)) = self.value(path, "").map(|it| it.into_owned()) else { return };
        let example = examples::initial(self.session, path, field);
        let Some(new) = example.as_array().and_then(|list| list.get(0)).cloned() else { return };
        let Value::InlineTable(mut new) = new else {
            // A point goes on as the last two do.
            let last = |back: usize| edit::as_numbers(entries.get(entries.len().checked_sub(back)?)?, 3);
            let onward =
                last(1).zip(last(2)).map(|(b, a)| edit::numbers(&[0, 1, 2].map(|it| 2.0 * b[it] - a[it])));
            entries.push(onward.unwrap_or(new));
            return self.edits.push(Edit::Set(path.into(), entries.into()));
        };
        if !new.contains_key("time") {
            return self.edits.push(Edit::Append(path.into(), new));
        }
        let (clock, mut index) = (self.session.clock(), 0);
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
        self.edits.push(Edit::Insert(path.into(), index, new));
    }
}

/// The entries to show of so many. A long list gets a menu of its pages.
fn page(ui: &mut Ui, path: &str, count: usize) -> std::ops::Range<usize> {
    let (id, pages) = (egui::Id::unique(("page", path)), count.div_ceil(PAGE));
    let range = |page: usize| page * PAGE..count.min((page + 1) * PAGE);
    let mut shown = ui.data(|data| data.get_temp(id)).unwrap_or(0).min(pages.saturating_sub(1));
    if pages > 1 {
        let title = |page| format!("{} to {}", range(page).start + 1, range(page).end);
        shown = widgets::choose(ui, "Entries to show", &title(shown), (0..pages).map(title)).unwrap_or(shown);
        ui.data_mut(|data| data.insert_temp(id, shown));
    }
    range(shown)
}
