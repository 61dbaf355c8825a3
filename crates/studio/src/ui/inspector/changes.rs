//! What a change in the inspector comes to in one table. The same change is made in each that is selected.

use manyworlds_shot::keys::{KeySpec, Presence};
use toml_edit::Value;

use super::examples;
use super::form::{FieldChange, KeyForm};
use super::numbers::parts_of;
use crate::document::edit::{self, Edit, join};

impl KeyForm<'_> {
    /// The path of a table from the selected one.
    pub(super) fn inner<'p>(&self, table: &'p str) -> &'p str {
        table.strip_prefix(self.table).unwrap_or(table).trim_start_matches('.')
    }

    /// Notes a change to a table. `make` is given the same table of each that is selected.
    pub(super) fn change(&mut self, table: &str, label: String, make: impl Fn(&mut KeyForm, &str) + 'static) {
        let inner = self.inner(table).to_owned();
        let shorthands =
            Vec::from_iter(self.shorthands.iter().map(|(path, key)| (self.inner(path).to_owned(), *key)));
        let make = move |form: &mut KeyForm| {
            for (path, key) in shorthands.iter().map(|(inner, key)| (join(form.table, inner), key)) {
                let short =
                    form.item(&path, "").and_then(|it| it.as_value()).filter(|it| !it.is_inline_table());
                let whole = short.map(|value| edit::table([(key, value.clone().decorated("", ""))]));
                form.edits.extend(whole.map(|whole| Edit::Set(path, whole.into())));
            }
            make(form, &join(form.table, &inner));
        };
        self.changes.push(FieldChange { label, make: Box::new(make) });
    }

    /// Whether this table would have shown the row, as the active one did.
    fn takes(&self, table: &str, field: &KeySpec) -> bool {
        let is_own = table == self.table && !field.row.is_for_fixed && super::is_fixed(self.session);
        self.item(table, field.name).is_some() || (!is_own && self.applies(table, field))
    }

    /// A value from an editor, among these fields. With `part`, only that one of its numbers is meant.
    pub(super) fn enter(
        &mut self,
        table: &str,
        field: &KeySpec,
        fields: &[KeySpec],
        new: &Value,
        part: Option<usize>,
    ) {
        if !self.takes(table, field) {
            return;
        }
        let merged = part.zip(new.as_array()).and_then(|(part, new)| {
            let mut numbers = parts_of(field.value, &self.current(table, field))?;
            *numbers.get_mut(part)? = edit::as_number(new.get(part)?)?;
            Some(edit::numbers(&numbers))
        });
        let new = merged.unwrap_or_else(|| new.clone());
        self.drop_what_a_joint_lacks(table, fields, field, &new);
        self.set(table, field, new);
    }

    pub(super) fn set(&mut self, table: &str, field: &KeySpec, value: Value) {
        let is_new = self.value(table, field.name).is_none_or(|old| !field.value.fits(&old));
        if value.as_bool().unwrap_or(is_new) {
            let excluded = field.row.excludes.iter().filter(|key| **key != field.name);
            self.edits.extend(excluded.map(|key| Edit::remove(table, key)));
        }
        self.keep_preset(table, field);
        self.edits.extend(self.session.keep_id_of_force(table).filter(|_| field.name == "name"));
        self.edits.push(Edit::set(table, field.name, value));
    }

    /// A table that has it already keeps its own.
    pub fn add(&mut self, table: &str, field: &KeySpec) {
        let has_it = field.row.presence != Presence::Always
            && self.value(table, field.name).is_some_and(|old| field.value.fits(&old) && !old.is_array());
        if has_it || !self.takes(table, field) {
            return;
        }
        self.set(table, field, examples::initial(self.session, table, field));
        for &(key, example) in field.row.brings {
            if self.item(table, key).is_none() || field.row.excludes.contains(&key) {
                let value = examples::initial(self.session, table, &field.example(example));
                self.edits.push(Edit::set(table, key, value));
            }
        }
    }

    pub(super) fn remove(&mut self, table: &str, field: &KeySpec) {
        self.edits.extend(self.session.keep_id_of_force(table).filter(|_| field.name == "name"));
        self.edits.push(Edit::remove(table, field.name));
        self.edits.extend(field.row.takes.iter().map(|key| Edit::remove(table, key)));
        self.keep_timed(table, field);
    }
}
