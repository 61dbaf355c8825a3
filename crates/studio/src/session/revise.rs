//! Placing, duplicating, deleting and renaming what is selected.

use manyworlds_shot::GoalKind;
use nalgebra::{Isometry3, UnitQuaternion, Vector3};
use toml_edit::{Array, Value};

use super::author::{fresh_name, round};
use super::{Item, Session};
use crate::Error;
use crate::document::edit::{self, Edit, as_numbers, numbers};
use crate::document::references;
use crate::view::Bounds;

/// The kinds of table that name bodies, beside goals.
const DEPENDENTS: [&str; 6] = ["pair", "joint", "push", "torque", "spring", "field"];

/// The kinds of force, in the order in which a blueprint lists them.
const FORCES: [&str; 3] = ["push", "torque", "spring"];

impl Session {
    pub fn duplicate(&mut self) {
        let table = self.table_of(&self.selected).and_then(|path| self.document.get(&path).cloned());
        let Some(Ok(Value::InlineTable(mut copy))) = table.map(toml_edit::Item::into_value) else { return };
        let kind = match self.selected {
            Item::Table(kind, _) => kind,
            _ if self.selected_family().is_some_and(|family| family.ragdoll.is_some()) => "ragdoll",
            _ => "body",
        };
        copy.remove("id");
        if let Some(name) = copy.get("name").and_then(Value::as_str) {
            let names = |name: &str| {
                self.document.get(kind).is_some_and(|all| references::names(all, &["name"], name))
            };
            copy.insert("name", fresh_name(name, |name| names(name) || self.shot().is_taken(name)).into());
        }
        // A copy in the same place would be inside the original.
        let bodies =
            self.selected_family().map_or_else(|| self.selected_bodies(), |family| family.bodies.clone());
        let props = bodies.iter().map(|&body| &self.stage.props[body]);
        let bounds = Bounds::of(props.flat_map(|prop| prop.corners(&prop.start)));
        let is_placed = !["animation", "ride", "scatter", "copies"].iter().any(|key| copy.contains_key(key));
        if let Some(&body) = bodies.first().filter(|_| is_placed) {
            let written = copy.get("position").and_then(|it| as_numbers(it, 3)).map(Vector3::from_vec);
            let start = self.stage.props[body].start.translation.vector;
            let own = if kind == "body" { start } else { Vector3::zeros() };
            let aside = Vector3::z() * bounds.map_or(0.0, |it| round(2.6 * it.radius()));
            copy.insert("position", numbers(&(written.unwrap_or(own) + aside)));
        }
        self.append(kind, copy);
    }

    /// Sets these of the `position` and `rotation` of a body or a camera. If it is animated, they are those of its
    /// keyframe at the playhead.
    pub fn place(&mut self, label: &str, item: &Item, pose: &Isometry3<f64>, keys: &[&str]) {
        let (table, time) = (self.table_of(item), self.playback.time);
        let whole = [
            ("position", numbers(&pose.translation.vector)),
            ("rotation", numbers(&self.keyed_degrees(table.as_deref(), time, &pose.rotation))),
        ];
        let set = |path: &str| {
            let changed = whole.iter().filter(|it| keys.contains(&it.0));
            Vec::from_iter(changed.map(|(key, value)| Edit::set(path, key, value.clone())))
        };
        let Some(table) = table else {
            let Item::Body(name) = item else { return };
            return self.edit_body(label, name, set);
        };
        let path = edit::join(&table, "animation");
        let time_of = |index: usize| self.time_of(self.document.value(&format!("{path}.{index}"), "time")?);
        let is_earlier = |it: f64| it < time && !self.is_same_time(it, time);
        let index = (0..).take_while(|&index| time_of(index).is_some_and(is_earlier)).count();
        let mut edits = match time_of(index) {
            _ if self.document.get(&path).is_none() => set(&table),
            Some(it) if self.is_same_time(it, time) => set(&format!("{path}.{index}")),
            _ => {
                let keyframe = [("time", self.time_value(time))].into_iter().chain(whole.clone());
                vec![Edit::Insert(path.clone(), index, keyframe.collect())]
            }
        };
        if keys.contains(&"rotation") && self.document.value(&table, "look_at").is_some() {
            edits.splice(..0, self.without_look_at(&table));
        }
        self.document.edit(label, edits);
    }

    /// The angles of a rotation that are nearest to what a table's keyframes have at a time.
    pub fn keyed_degrees(
        &self,
        table: Option<&str>,
        time: f64,
        rotation: &UnitQuaternion<f64>,
    ) -> Vector3<f64> {
        let (mut near, mut before) = (Vector3::zeros(), None);
        let keyframe = |index: usize| {
            let path = format!("{}.animation.{index}", table?);
            let then = self.screen_time_of(self.document.value(&path, "time")?)?;
            Some((then, self.document.value(&path, "rotation")))
        };
        let now = self.clock().screen(time);
        for (then, angles) in (0..).map_while(keyframe) {
            let Some(angles) = angles.and_then(|it| as_numbers(it, 3)).map(Vector3::from_vec) else {
                continue;
            };
            near = near
                .lerp(&angles, before.map_or(1.0, |before: f64| ((now - before) / (then - before)).min(1.0)));
            before = Some(then);
            if then >= now {
                break;
            }
        }
        edit::degrees_near(rotation, near)
    }

    /// Gives each keyframe of the selected camera the rotation that its `look_at` comes to.
    fn without_look_at(&self, table: &str) -> Vec<Edit> {
        let mut angles = Vector3::zeros();
        let turned = |index: usize| {
            let keyframe = format!("{table}.animation.{index}");
            let pose = self.selected_camera()?.pose(self.time_of(self.document.value(&keyframe, "time")?)?);
            angles = edit::degrees_near(&pose.rotation, angles);
            Some(Edit::set(&keyframe, "rotation", numbers(&angles)))
        };
        (0..).map_while(turned).chain([Edit::remove(table, "look_at")]).collect()
    }

    /// All that the selected table gives a name: a body, or a family and each of its bodies.
    fn selected_names(&self) -> Vec<String> {
        let Item::Body(name) = &self.selected else { return Vec::new() };
        let Some(family) = self.selected_family() else { return vec![name.clone()] };
        let bodies = family.bodies.iter().map(|&body| self.shot().bodies[body].name.clone());
        bodies.chain([family.name.clone(), format!("{}.*", family.name)]).collect()
    }

    /// A goal that names other bodies too loses only this one, and a body that rode on it is let go.
    pub fn delete(&mut self) {
        let Some(path) = self.table_of(&self.selected) else { return };
        let (names, document) = (self.selected_names(), &self.document);
        let is_named = |path: &str, keys| {
            let names_one = |item| names.iter().any(|name| references::names(item, keys, name));
            document.get(path).is_some_and(names_one)
        };
        // What is left of a list of names, if it has lost any.
        let without = |table: &str, key: &str| {
            let all = listed(document.value(table, key)?);
            let is_gone = |it: &Value| {
                let named = listed(it.as_inline_table().and_then(|it| it.get("bodies")).unwrap_or(it));
                named.iter().any(|it| names.iter().any(|name| it.as_str() == Some(name)))
            };
            let left = all.iter().copied().filter(|it| !is_gone(it));
            let left: Array = left.map(|it| it.clone().decorated("", "")).collect();
            (left.len() < all.len())
                .then(|| if left.is_empty() { Edit::remove(table, key) } else { Edit::set(table, key, left) })
        };
        let tables =
            |kind: &'static str| (0..document.count(kind)).rev().map(move |index| format!("{kind}.{index}"));
        let mut edits = Vec::new();
        for table in tables("body").chain(tables("ragdoll")) {
            edits.extend(without(&table, "ignore"));
            if is_named(&table, &["ride", "on"]) {
                edits.extend(["ride", "release", "vary.release"].map(|key| Edit::remove(&table, key)));
            }
        }
        for table in DEPENDENTS.into_iter().chain(GoalKind::ALL.map(GoalKind::word)).flat_map(tables) {
            // A field goes on acting on its other bodies.
            let is_field = table.starts_with("field.");
            let fewer = without(&table, if is_field { "bodies" } else { "body" });
            if matches!(fewer, Some(Edit::Remove(_)))
                || (!is_field && is_named(&table, &["bodies", "hits", "hits_in_order"]))
            {
                edits.push(Edit::Remove(table));
            } else {
                edits.extend(fewer);
                edits.extend(without(&table, "visible.through"));
                edits.extend(without(&table, "hidden.through"));
            }
        }
        edits.push(Edit::Remove(path));
        self.director.abandon();
        self.document.commit("delete", edits);
        self.selected = Item::Shot;
    }

    /// What keeps a force's variation as it is when its `name` changes. `table` is any table's path.
    pub fn keep_id_of_force(&self, table: &str) -> Option<Edit> {
        let (kind, index) = table.split_once('.')?;
        let earlier = &FORCES[..FORCES.iter().position(|it| *it == kind)?];
        let index =
            earlier.iter().map(|it| self.document.count(it)).sum::<usize>() + index.parse::<usize>().ok()?;
        Some(Edit::set(table, "id", self.shot().scene.blueprint().forces.get(index)?.id.as_str()))
    }

    /// Renames the selected body or camera, wherever it is named. A body keeps its id, and so its worlds.
    pub fn rename(&mut self, old: &str, new: &str) {
        let (Some(path), Some(mut toml)) = (self.table_of(&self.selected), self.document.toml().cloned())
        else {
            return;
        };
        let is_body = matches!(self.selected, Item::Body(_));
        if is_body && self.shot().bodies_named(new).is_ok() {
            return self.jobs.report(Error::Refused(format!("another body is already named “{new}”")));
        }
        Edit::set(&path, "name", new).apply(&mut toml);
        match self.document.value(&path, "id").and_then(Value::as_str) {
            None if is_body => Edit::set(&path, "id", old).apply(&mut toml),
            Some(id) if id == new => Edit::remove(&path, "id").apply(&mut toml),
            _ => {}
        }
        let keys = if is_body { references::BODIES } else { references::CAMERAS };
        let names = if is_body { self.selected_names() } else { vec![old.into()] };
        references::respell(&mut toml, keys, |name| {
            name.strip_prefix(old)
                .filter(|_| names.iter().any(|it| it == name))
                .map(|rest| format!("{new}{rest}"))
        });
        self.document.change("rename", |now| now.text = toml.to_string().into());
        if is_body {
            self.selected = Item::Body(new.into());
        }
    }
}

/// The entries of a list. Any other value is a list of one.
fn listed(value: &Value) -> Vec<&Value> {
    value.as_array().map_or_else(|| vec![value], |list| list.iter().collect())
}
