//! The rows that stand for several keys at once: a goal's moment, a preset, and a joint's kind.

use eframe::egui::{Button, Ui, vec2};
use manyworlds_shot::keys::{KeySpec, Presence, ValueType, key};
use toml_edit::{Item, Value};

use super::form::KeyForm;
use crate::document::edit::{self, Edit};
use crate::ui::widgets;

/// A key that has one of these needs no time.
const EVENTS: [&str; 3] = ["bounce", "bounces", "settles"];

/// The limits that a preset stands for.
const OWN: [&str; 2] = ["vary.velocity", "vary.spin"];

impl KeyForm<'_> {
    /// That of the table's own `vary`, or with none, the shot's.
    fn preset_of(&self, table: &str) -> Option<String> {
        let vary = self.item(table, "vary").or(self.item("", "vary"))?;
        vary.as_str().or(vary.get("preset").and_then(Item::as_str)).map(str::to_lowercase)
    }

    /// Picking one gives up the limits that it stands for, and keeps any others.
    pub(super) fn preset(&mut self, ui: &mut Ui, table: &str, field: &KeySpec) {
        let shared = self.agreement(table, field);
        let differs = shared.mixed[0] || (shared.is_lacking && self.item(table, "vary").is_some());
        let is_custom = differs || OWN.iter().any(|key| self.item(table, key).is_some());
        let current = self.preset_of(table).filter(|_| !is_custom).unwrap_or_default();
        let picked = self.row(ui, table, field, field.row.label, |_, ui| {
            ui.spacing_mut().button_padding.x = 0.0;
            ui.spacing_mut().item_spacing.x = 3.0;
            let size = vec2(((ui.available_width() - 6.0) / 3.0).floor(), ui.spacing().interact_size.y);
            let press = |label: &&str| {
                ui.add_sized(size, Button::new(*label).selected(label.eq_ignore_ascii_case(&current)))
                    .clicked()
            };
            ["Subtle", "Natural", "Loose"].into_iter().filter(press).last()
        });
        let Some(word) = picked.map(str::to_lowercase) else { return };
        let word = if word == current { "none".into() } else { word };
        self.change(table, "pick a preset".into(), move |form, table| form.set_preset(table, &word));
    }

    fn set_preset(&mut self, table: &str, word: &str) {
        if super::is_fixed(self.session) {
            return;
        }
        let is_other = |(key, _): (&str, &Item)| !["velocity", "spin", "preset"].contains(&key);
        if self
            .item(table, "vary")
            .and_then(Item::as_table_like)
            .is_some_and(|vary| vary.iter().any(is_other))
        {
            self.edits.extend(OWN.map(|key| Edit::remove(table, key)));
            self.edits.push(Edit::set(table, "vary.preset", word));
        } else {
            self.edits.push(Edit::set(table, "vary", word));
        }
        if table.is_empty() {
            self.edits.push(Edit::remove("", "impact"));
        }
    }

    /// A limit of its own goes beside the preset that a body has had so far.
    pub(super) fn keep_preset(&mut self, table: &str, field: &KeySpec) {
        let is_short = self.item(table, "vary").is_none_or(Item::is_str);
        let has_presets = table.is_empty() || matches!(self.session.selected, crate::session::Item::Body(_));
        if let Some(preset) =
            self.preset_of(table).filter(|_| has_presets && is_short && field.name.starts_with("vary."))
        {
            self.edits.push(Edit::set(table, "vary", edit::table([("preset", preset.into())])));
        }
    }

    /// A key whose last event is removed needs a time.
    pub(super) fn keep_timed(&mut self, table: &str, removed: &KeySpec) {
        let is_left = |key: &str| key != removed.name && self.item(table, key).is_some();
        if table.starts_with("key.")
            && table == self.table
            && !EVENTS.into_iter().chain(["time", "during"]).any(is_left)
        {
            self.edits.push(Edit::set(table, "time", "end"));
        }
    }

    pub(super) fn when(&mut self, ui: &mut Ui, table: &str, field: &KeySpec) {
        const WORDS: [&str; 4] = ["At the end", "On a frame", "Between two frames", "At any moment"];
        // A formation is filled at one moment, which is the end unless it says otherwise.
        let is_formation = table.starts_with("formation.");
        let value = |key| self.value(table, key);
        let (mode, detail) = match (value(field.name), value("during")) {
            (Some(time), _) if time.as_str().is_some_and(|it| it.eq_ignore_ascii_case("end")) => (0, None),
            (Some(_), _) => (1, Some(key(field.name, "Frame", ValueType::Time).shown(Presence::Always))),
            (None, Some(_)) => (2, Some(key("during", "Frames", ValueType::Span).shown(Presence::Always))),
            (None, None) if is_formation => (0, None),
            (None, None) => (3, None),
        };
        if value("settles").is_some_and(|it| !it.is_bool()) {
            return;
        }
        let [bounce, bounces, settles] = EVENTS.map(|key| value(key).is_some());
        // An event is never at "the end".
        let first = usize::from(bounce || settles);
        let last = if field.name == "time" && !(bounce || bounces || settles) { 3 } else { 4 };
        let words = &WORDS[first..if is_formation { 2 } else { last }];
        if let Some(place) = self.row(ui, table, field, field.row.label, |_, ui| {
            widgets::choose(ui, field.row.label, WORDS[mode], words)
        }) {
            let (session, now) = (self.session, self.session.playback.time);
            let new = match first + place {
                0 => Some((field.name, Value::from("end"))),
                1 => Some((field.name, session.time_value(now))),
                2 => Some((
                    "during",
                    session.window_value([-6, 6].map(|frames| session.frames_after(now, frames))),
                )),
                _ => None,
            };
            let name = field.name;
            self.change(table, "retime a goal".into(), move |form, table| {
                form.edits.extend([Edit::remove(table, name), Edit::remove(table, "during")]);
                form.edits.extend(new.clone().map(|(key, value)| Edit::set(table, key, value)));
            });
        }
        if let Some(detail) = detail {
            self.field(ui, table, &detail, detail.row.label, &[]);
        }
    }

    /// A joint of another kind needs an axis, or as a rope two anchors, and refuses the limits of the old kind.
    pub(super) fn drop_what_a_joint_lacks(
        &mut self,
        table: &str,
        fields: &[KeySpec],
        field: &KeySpec,
        new: &Value,
    ) {
        let Some(kind) = new.as_str().filter(|_| field.name == "kind" && table.starts_with("joint.")) else {
            return;
        };
        let foreign = fields.iter().filter(|other| !other.applies_to_kind(kind));
        self.edits.extend(foreign.map(|other| Edit::remove(table, other.name)));
        let joint =
            table.strip_prefix("joint.").and_then(|index| self.session.own_joint(index.parse().ok()?));
        let placed = joint.map(|it| self.session.joint_place(kind, it.body, it.base)).unwrap_or_default();
        let absent = placed.into_iter().filter(|(key, _)| self.item(table, key).is_none());
        let added = Vec::from_iter(absent.map(|(key, value)| Edit::set(table, &key, value)));
        self.edits.extend(added);
    }
}
