//! How a shot is being looked at and worked on, as text that outlasts the window.

use std::f64::consts::PI;
use std::path::PathBuf;

use manyworlds_shot::keys;
use nalgebra::{Isometry3, Quaternion, UnitQuaternion, Vector3};
use toml_edit::{Array, DocumentMut, Value, value};

use super::{Item, Session};
use crate::command::Switch;
use crate::document::edit::{as_number, as_numbers};
use crate::document::project::has_extension;
use crate::view::Viewpoint;

const SWITCHES: [(&str, Switch); 10] = [
    ("paths", Switch::Paths),
    ("rejected", Switch::Rejected),
    ("ghosts", Switch::Ghosts),
    ("heat", Switch::Heat),
    ("speed_graph", Switch::SpeedGraph),
    ("side_by_side", Switch::SideBySide),
    ("exploded", Switch::Exploded),
    ("snap", Switch::Snap),
    ("loop", Switch::Loop),
    ("through_camera", Switch::Camera),
];

impl Session {
    pub fn is_store(&self) -> bool {
        self.location.file.is_none() && self.location.origin.iter().any(|it| has_extension(it, &["worlds"]))
    }

    pub fn workspace(&self) -> DocumentMut {
        let mut toml = DocumentMut::new();
        let view = if self.is_on(Switch::Camera) { self.free_view } else { self.view };
        toml["eye"] = list(view.pose.translation.vector.iter().copied());
        toml["rotation"] = list(view.pose.rotation.coords.iter().copied());
        toml["distance"] = value(view.distance);
        toml["field_of_view"] = value(view.field_of_view);
        toml["orthographic"] = value(view.orthographic);
        toml["camera"] = value(&self.camera_name);
        SWITCHES.iter().for_each(|&(word, switch)| toml[word] = value(self.is_on(switch)));
        toml["frame"] = value(self.clock().frame_at(self.playback.time) as i64);
        if let Some(range) = self.playback.range {
            toml["range"] = list(range.map(|time| self.clock().frame_at(time) as i64));
        }
        toml["playback_speed"] = value(self.playback.speed);
        toml["explosion"] = value(self.explosion);
        toml["selected"] = list(self.selected_items().filter_map(item_value));
        toml["hidden"] = list(&self.visibility.hidden);
        toml["locked"] = list(&self.visibility.locked);
        toml["locked_motion"] = list(&self.director.locks.bodies);
        toml["locked_frames"] = value(self.director.locks.frames as i64);
        if let Some(take) = self.playback.compared.as_ref().and_then(|it| self.take_of(&it.choice)) {
            toml["compared"] = value(&take.name);
        }
        toml["batch"] = value(self.browser.batch as i64);
        toml["worlds"] = value(self.browser.sampled().map_or(0, |worlds| worlds.count()) as i64);
        toml
    }

    /// Takes up all of a workspace that still suits the shot, and says whether it had a view. `store` may hold its worlds.
    pub fn resume(&mut self, toml: &DocumentMut, store: PathBuf) -> bool {
        let get = |key: &str| toml.get(key)?.as_value();
        let whole = |key| get(key)?.as_integer().and_then(|it| usize::try_from(it).ok());
        let entries = |key| get(key).and_then(Value::as_array).into_iter().flatten();
        let names = |key| entries(key).filter_map(Value::as_str).map(String::from);

        let view = view_of(toml);
        self.view = view.unwrap_or(self.view);
        self.free_view = self.view;
        self.camera_name = get("camera").and_then(Value::as_str).unwrap_or_default().into();
        for (word, switch) in SWITCHES {
            match get(word).and_then(Value::as_bool) {
                Some(true) => _ = self.switches.insert(switch),
                Some(false) => _ = self.switches.remove(&switch),
                None => {}
            }
        }
        let frame = |key| whole(key).unwrap_or(0).min(self.shot().last_frame());
        let (now, locked) = (frame("frame"), frame("locked_frames"));
        self.seek(self.clock().time_of(now));
        for (end, frame) in entries("range").take(2).filter_map(Value::as_integer).enumerate() {
            let frame = usize::try_from(frame).unwrap_or(0).min(self.shot().last_frame());
            self.set_range_end(end, self.clock().time_of(frame));
        }
        let within =
            |key, range: [f64; 2]| as_number(get(key)?).filter(|it| (range[0]..=range[1]).contains(it));
        self.playback.speed = within("playback_speed", [0.01, 100.0]).unwrap_or(self.playback.speed);
        self.explosion = within("explosion", Self::EXPLOSIONS).unwrap_or(self.explosion);
        (self.director.locks.bodies, self.director.locks.frames) = (names("locked_motion").collect(), locked);
        (self.visibility.hidden, self.visibility.locked) =
            (names("hidden").collect(), names("locked").collect());
        let exists = |item: &Item| !self.bodies_of(item).is_empty() || self.table_of(item).is_some();
        self.select(Vec::from_iter(entries("selected").filter_map(item_of).filter(exists)));
        let compared = get("compared").and_then(Value::as_str);
        let compared = self.document.now().takes.iter().find(|take| Some(&*take.name) == compared).cloned();
        self.compare(compared.as_ref());
        self.browser.batch = whole("batch").filter(|&it| it > 0).map_or(self.browser.batch, |it| it as u64);
        if let Some(count @ 1..) = whole("worlds").filter(|_| !self.is_store()) {
            self.browser.reopen(&self.stage.shot, store, count as u64);
        }
        view.is_some()
    }
}

fn list(values: impl IntoIterator<Item = impl Into<Value>>) -> toml_edit::Item {
    value(Array::from_iter(values))
}

fn view_of(toml: &DocumentMut) -> Option<Viewpoint> {
    let get = |key: &str| toml.get(key)?.as_value();
    let finite = |key, count| as_numbers(get(key)?, count).filter(|all| all.iter().all(|it| it.is_finite()));
    let below = |key, most: f64| as_number(get(key)?).filter(|&it| 0.0 < it && it < most);
    let rotation = Quaternion::from_vector(nalgebra::Vector4::from_vec(finite("rotation", 4)?));
    let eye = Vector3::from_vec(finite("eye", 3)?);
    Some(Viewpoint {
        pose: Isometry3::from_parts(eye.into(), UnitQuaternion::try_new(rotation, 0.5)?),
        distance: below("distance", f64::INFINITY)?,
        field_of_view: below("field_of_view", PI)?,
        orthographic: get("orthographic")?.as_bool()?,
    })
}

/// A body's name, or a table's kind and place.
fn item_value(item: &Item) -> Option<Value> {
    match item {
        Item::Shot => None,
        Item::Body(name) => Some(name.into()),
        Item::Table(kind, index) => Some(Value::from_iter([Value::from(*kind), (*index as i64).into()])),
    }
}

fn item_of(value: &Value) -> Option<Item> {
    let Some(pair) = value.as_array() else { return Some(Item::Body(value.as_str()?.into())) };
    let (kind, index) = (pair.get(0)?.as_str()?, pair.get(1)?.as_integer()?);
    let known = keys::SHOT.iter().flat_map(|section| section.keys).find(|key| key.name == kind)?;
    Some(Item::Table(known.name, index.try_into().ok()?))
}
