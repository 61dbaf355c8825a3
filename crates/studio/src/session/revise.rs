//! Duplicating, deleting and renaming what is selected.

use nalgebra::Vector3;
use toml_edit::Value;

use super::author::{fresh_name, round};
use super::{Item, Session};
use crate::Error;
use crate::document::edit::{Edit, numbers};
use crate::document::references;

/// The kinds of table that name bodies.
const DEPENDENTS: [&str; 7] = ["joint", "push", "torque", "spring", "want", "avoid", "key"];

impl Session {
    pub fn duplicate(&mut self) {
        let table = self
            .table_of(&self.selected)
            .and_then(|path| self.document.get(&path)?.clone().into_value().ok());
        let Some(Value::InlineTable(mut copy)) = table else { return };
        let kind = if let Item::Table(kind, _) = self.selected { kind } else { "body" };
        if let Some(name) = copy.get("name").and_then(Value::as_str) {
            let names = |name: &str| {
                self.document.get(kind).is_some_and(|all| references::names(all, &["name"], name))
            };
            copy.insert(
                "name",
                fresh_name(name, |name| names(name) || self.stage.body_named(name).is_some()).into(),
            );
        }
        // A copy in the same place would be inside the original.
        if let Some(prop) = self
            .selected_body()
            .map(|body| &self.stage.props[body])
            .filter(|_| !copy.contains_key("animation"))
        {
            let aside = Vector3::z() * prop.bounds.map_or(0.0, |it| round(2.6 * it.radius()));
            copy.insert("position", numbers(&(prop.start.translation.vector + aside)));
        }
        self.append(kind, copy);
    }

    /// A goal that names other bodies too loses only this one.
    pub fn delete(&mut self) {
        let Some(path) = self.table_of(&self.selected) else { return };
        let mut edits = vec![Edit::Remove(path)];
        if let Item::Body(name) = &self.selected {
            for path in DEPENDENTS.iter().flat_map(|kind| {
                (0..self.document.count(kind)).rev().map(move |index| format!("{kind}.{index}"))
            }) {
                let group = self
                    .document
                    .value(&path, "body")
                    .and_then(Value::as_array)
                    .filter(|group| group.len() > 1);
                match group.and_then(|group| group.iter().position(|it| it.as_str() == Some(name))) {
                    Some(place) => edits.push(Edit::remove(&path, &format!("body.{place}"))),
                    None if self
                        .document
                        .get(&path)
                        .is_some_and(|it| references::names(it, references::BODIES, name)) =>
                    {
                        edits.push(Edit::Remove(path));
                    }
                    None => {}
                }
            }
        }
        self.director.abandon();
        self.document.seal();
        self.document.edit("delete", edits);
        self.selected = Item::Shot;
    }

    /// Renames the selected body or camera, wherever it is named.
    pub fn rename(&mut self, old: &str, new: &str) {
        let (Some(path), Some(mut toml)) = (self.table_of(&self.selected), self.document.toml().cloned())
        else {
            return;
        };
        let is_body = matches!(self.selected, Item::Body(_));
        if is_body && self.stage.body_named(new).is_some() {
            return self.crew.report(Error::Refused(format!("another body is already named “{new}”")));
        }
        Edit::set(&path, "name", new).apply(&mut toml);
        let keys = if is_body { references::BODIES } else { references::CAMERAS };
        references::respell(&mut toml, keys, |name| (name == old).then(|| new.into()));
        self.document.change("rename", |now| now.text = toml.to_string().into());
        if is_body {
            self.selected = Item::Body(new.into());
        }
    }
}
