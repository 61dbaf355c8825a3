//! Placing, deleting and renaming what is selected.

use std::collections::BTreeSet;

use manyworlds_shot::GoalKind;
use nalgebra::{Isometry3, UnitQuaternion, Vector3};
use toml_edit::{Array, Value};

use super::{Item, Session};
use crate::Error;
use crate::document::edit::{self, Edit, as_numbers, numbers};
use crate::document::references;

/// The kinds of table that name bodies, beside goals.
pub(super) const DEPENDENTS: [&str; 7] = ["glue", "pair", "joint", "push", "torque", "spring", "field"];

/// The kinds of force, in the order in which a blueprint lists them.
const FORCES: [&str; 3] = ["push", "torque", "spring"];

impl Session {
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

    /// If a path is that of the `position` or `rotation` of the active table, and that has keyframes, sets it in the
    /// keyframe at the playhead and returns true. Angles are kept as they were typed, whole turns and all.
    pub fn type_pose(&mut self, table: &str, path: &str, value: &Value) -> bool {
        let (item, time, keyframes) =
            (self.selected.clone(), self.playback.time, edit::join(table, "animation"));
        let key = ["position", "rotation"].into_iter().find(|key| edit::join(table, key) == path);
        let camera = || self.selected_camera().map(|camera| camera.pose(time));
        let pose = self.active_body().map(|body| self.uncut_set_up_pose(body)).or_else(camera);
        let Some((key, pose)) = key.zip(pose).filter(|_| self.document.get(&keyframes).is_some()) else {
            return false;
        };
        self.place("", &item, &pose, &[key]);
        let is_now = |path: &String| {
            self.document
                .value(path, "time")
                .and_then(|it| self.time_of(it))
                .is_some_and(|it| self.is_same_time(it, time))
        };
        let keyframe =
            (0..self.document.count(&keyframes)).map(|index| format!("{keyframes}.{index}")).find(is_now);
        self.document.edit("", keyframe.map(|keyframe| Edit::set(&keyframe, key, value.clone())));
        true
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

    /// A goal that names other bodies too loses only this one, and a body that rode on it is let go.
    pub fn delete(&mut self) {
        if self.is_whole_partly_selected() {
            return self.news.push(
                "A piece cannot be deleted by itself. To delete the whole body, select all of it".into(),
            );
        }
        let held =
            Vec::from_iter(self.selected_items().filter_map(|item| Some((item, self.table_of(item)?))));
        let (names, document) = (self.names_and_groups(held.iter().map(|it| it.0)), &self.document);
        let is_named = |path: &str, keys| {
            document
                .get(path)
                .is_some_and(|item| references::named(item, keys).iter().any(|it| names.contains(it)))
        };
        // What is left of a list of names, if it has lost any.
        let without = |table: &str, key: &str| {
            let all = listed(document.value(table, key)?);
            let is_gone = |it: &Value| {
                let named = listed(it.as_inline_table().and_then(|it| it.get("bodies")).unwrap_or(it));
                named.iter().any(|it| it.as_str().is_some_and(|it| names.contains(it)))
            };
            let left = all.iter().copied().filter(|it| !is_gone(it));
            let left: Array = left.map(|it| it.clone().decorated("", "")).collect();
            (left.len() < all.len())
                .then(|| if left.is_empty() { Edit::remove(table, key) } else { Edit::set(table, key, left) })
        };
        let tables =
            |kind: &'static str| (0..document.count(kind)).map(move |index| format!("{kind}.{index}"));
        let (mut edits, mut gone) = (self.leaving_out(), Vec::from_iter(held.into_iter().map(|it| it.1)));
        for table in tables("body").chain(tables("ragdoll")) {
            edits.extend(without(&table, "ignore"));
            edits.extend(
                without(&table, "arrange.on").into_iter().flat_map(|it| self.with_less_ground(&table, it)),
            );
            if is_named(&table, &["ride", "on"]) {
                edits.extend(["ride", "release", "vary.release"].map(|key| Edit::remove(&table, key)));
            }
        }
        for table in
            DEPENDENTS.into_iter().chain(["paint"]).chain(GoalKind::ALL.map(GoalKind::word)).flat_map(tables)
        {
            // A field goes on acting on its other bodies, and glue on holding them.
            let is_glue = table.starts_with("glue.");
            let goes_on = is_glue || table.starts_with("field.");
            let fewer = without(&table, if goes_on { "bodies" } else { "body" });
            if matches!(fewer, Some(Edit::Remove(_)))
                || matches!(&fewer, Some(Edit::Set(_, left)) if is_glue && self.is_too_little_to_glue(left))
                || (!goes_on
                    && is_named(&table, &["bodies", "hits", "hits_in_order", "on_top_of", "relative_to"]))
            {
                gone.push(table);
            } else {
                edits.extend(fewer);
                edits.extend(without(&table, "visible.through"));
                edits.extend(without(&table, "hidden.through"));
            }
        }
        // From the last to the first, since each moves up those after it.
        let places = gone.iter().filter_map(|path| {
            let (kind, index) = path.split_once('.')?;
            Some((kind, index.parse::<usize>().ok()?))
        });
        let places = BTreeSet::from_iter(places).into_iter().rev();
        edits.extend(places.map(|(kind, index)| Edit::Remove(format!("{kind}.{index}"))));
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
        let names = if is_body { self.names_given([&self.selected]) } else { [old.into()].into() };
        references::respell(&mut toml, keys, |name| {
            name.strip_prefix(old).filter(|_| names.contains(name)).map(|rest| format!("{new}{rest}"))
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
