//! A widget for each kind of value. Each gives the new value if the artist has changed it.

use std::cell::Cell;
use std::sync::Arc;

use eframe::egui::{self, Button, Ui, vec2};
use manyworlds_formats::Files;
use manyworlds_shot::keys::{ValueType, ranged};
use toml_edit::Value;

use super::defaults;
use crate::document::edit::{self, as_number, as_numbers};
use crate::session::{Session, bones_of};
use crate::ui::titles::{FACES, face_name};
use crate::ui::widgets;

/// A field has at most so many numbers side by side.
pub(super) const MOST_PARTS: usize = 4;
pub(super) const GAP: f32 = 3.0;
/// Stands for a value in which the selected tables differ.
pub(super) const MIXED: &str = "–";
pub(super) const AXIS_NAMES: [&str; 3] = ["x", "y", "z"];

pub struct Editor<'a> {
    pub session: &'a Session,
    /// What a screen reader calls it.
    pub name: &'a str,
    /// Whether the selected tables differ in each of its numbers, or in all of any other value.
    pub mixed: [bool; MOST_PARTS],
    /// The one of several numbers that has been changed.
    pub touched: Cell<Option<usize>>,
}

impl Editor<'_> {
    pub fn show(&self, ui: &mut Ui, kind: ValueType, value: &Value) -> Option<Value> {
        ui.spacing_mut().item_spacing.x = GAP;
        self.shaped(ui, kind, value).unwrap_or_else(|| {
            let (name, text) =
                (format!("{} as text", self.name), value.clone().decorated("", "").to_string());
            let text = widgets::text_field(ui, &name, text.trim(), "")?;
            Some(text.parse().unwrap_or_else(|_| text.into()))
        })
    }

    /// The outer `None` says that the value is not of this kind's shape, and that nothing was drawn.
    fn shaped(&self, ui: &mut Ui, kind: ValueType, value: &Value) -> Option<Option<Value>> {
        use ValueType::*;
        let shot = self.session.shot();
        let bodies = || shot.bodies.iter().map(|body| body.name.as_str());
        Some(match kind {
            Number(spec) => self.numbers(ui, vec![as_number(value)?], spec).map(|it| edit::number(it[0])),
            Whole(spec) => {
                self.numbers(ui, vec![as_number(value)?], spec).map(|it| (it[0].round() as i64).into())
            }
            ClipTime => self.shaped(ui, Number(ranged("s", 0.01, -1e6..=1e6)), value)?,
            Direction if value.is_str() => self.face(ui, &value.as_str()?.to_lowercase()),
            Direction => self.shaped(ui, Numbers(3, ranged("", 0.01, -1e6..=1e6)), value)?,
            Numbers(count, spec) => {
                self.numbers(ui, as_numbers(value, count)?, spec).map(|it| edit::numbers(&it))
            }
            PerAxis(spec) => self.per_axis(ui, as_numbers(value, 3)?, value.is_array(), spec),
            SomeAxes(2, spec) => self.some_axes::<2>(ui, value, spec)?,
            SomeAxes(_, spec) => self.some_axes::<3>(ui, value, spec)?,
            Rotation => self
                .numbers(ui, edit::as_angles(value)?, ranged("°", 0.5, -1e6..=1e6))
                .map(|it| edit::numbers(&it)),
            Time | AnyTime | LastFrame => self.frames(ui, &[value], kind)?.and_then(|mut it| it.pop()),
            Span => self.frames(ui, &Vec::from_iter(value.as_array()?), kind)?.map(Value::from_iter),
            Lapse => self.lapse(ui, value)?,
            Seconds(spec) => self
                .numbers(ui, vec![self.session.screen_time_of(value)?], spec)
                .map(|it| self.session.screen_value(it[0], value.is_str())),
            Flag => {
                let mut flag = value.as_bool()?;
                ui.add(egui::Checkbox::without_text(&mut flag).indeterminate(self.mixed[0]))
                    .accessible_name(self.name)
                    .changed()
                    .then(|| flag.into())
            }
            List(Flag) => {
                let mut flags: Vec<bool> =
                    value.as_array()?.iter().map(Value::as_bool).collect::<Option<_>>()?;
                let boxes = flags.iter_mut().zip(AXIS_NAMES).map(|(flag, axis)| {
                    ui.checkbox(flag, axis.to_uppercase())
                        .accessible_name(format!("{} {axis}", self.name))
                        .changed()
                });
                (boxes.filter(|&is_changed| is_changed).count() > 0).then(|| flags.into_iter().collect())
            }
            Text if self.mixed[0] => widgets::text_field(ui, self.name, "", MIXED).map(Value::from),
            Text => widgets::text_field(ui, self.name, value.as_str()?, "").map(Value::from),
            Words(words) => self.word(ui, value.as_str()?, words.iter().copied()),
            BodyName => self.word(ui, value.as_str()?, bodies()),
            CameraName => {
                self.word(ui, value.as_str()?, shot.cameras.iter().map(|camera| camera.name.as_str()))
            }
            Carrier => match self.bones(ui) {
                Some(bones) => self.word(ui, value.as_str()?, bones.iter().map(String::as_str)),
                None => self.word(ui, value.as_str()?, defaults::carriers(self.session).into_iter()),
            },
            Bodies(most) => self.bodies(ui, value, most)?,
            Color => {
                let is_own = value.as_str()? == defaults::AS_STATED;
                let hex = if is_own { "#ffffff" } else { value.as_str()? };
                let [r, g, b, _] = egui::Color32::from_hex(hex).ok()?.to_array();
                let mut color = [r, g, b];
                ui.spacing_mut().interact_size.x = ui.available_width();
                let swatch = ui.color_edit_button_srgb(&mut color).accessible_name(self.name);
                if self.mixed[0] || is_own {
                    let (middle, font) = (swatch.rect.center(), egui::FontId::proportional(12.5));
                    ui.painter().rect_filled(
                        swatch.rect.shrink(4.0),
                        2.0,
                        ui.visuals().widgets.inactive.weak_bg_fill,
                    );
                    ui.painter().text(
                        middle,
                        egui::Align2::CENTER_CENTER,
                        if self.mixed[0] { MIXED } else { defaults::AS_STATED },
                        font,
                        ui.visuals().text_color(),
                    );
                }
                let is_changed = swatch.changed();
                is_changed.then(|| format!("#{:02x}{:02x}{:02x}", color[0], color[1], color[2]).into())
            }
            Face => self.face(ui, &value.as_str()?.to_lowercase()),
            _ => return None,
        })
    }

    /// Those of the skeleton that the selected body rides on, if it does.
    fn bones(&self, ui: &Ui) -> Option<Arc<[String]>> {
        let (document, table) = (&self.session.document, self.session.table_of(&self.session.selected)?);
        let file = ["ride.skeleton.file", "ride.skeleton"]
            .iter()
            .find_map(|key| document.value(&table, key)?.as_str())?;
        let files = &self.session.shot().source.files;
        let id = egui::Id::unique(("bones", file, Vec::from_iter(files.values().map(|bytes| bytes.len()))));
        let read = || bones_of(&mut Files::embedded(files.clone()), file).unwrap_or_default().into();
        Some(ui.data_mut(|data| data.get_temp_mut_or_insert_with::<Arc<[String]>>(id, read).clone()))
    }

    fn word<'a>(
        &self,
        ui: &mut Ui,
        shown: &str,
        words: impl Iterator<Item = &'a str> + Clone,
    ) -> Option<Value> {
        widgets::choose(ui, self.name, if self.mixed[0] { MIXED } else { shown }, words.clone())
            .and_then(|place| words.clone().nth(place))
            .map(Value::from)
    }

    /// In the order in which they are picked.
    fn bodies(&self, ui: &mut Ui, value: &Value, most: usize) -> Option<Option<Value>> {
        let before: Vec<&str> = match value.as_array() {
            Some(array) => array.iter().map(Value::as_str).collect::<Option<_>>()?,
            None => vec![value.as_str()?],
        };
        let mut names = before.clone();
        let combo = egui::ComboBox::from_id_salt(self.name)
            .selected_text(before.join(", "))
            .width(ui.available_width());
        let list = |ui: &mut Ui| {
            let shot = self.session.shot();
            let groups = shot.groups.iter().filter(|_| most == usize::MAX).map(|group| group.name.as_str());
            for name in groups.chain(shot.bodies.iter().map(|body| body.name.as_str())) {
                let mut is_in = before.contains(&name);
                if ui.checkbox(&mut is_in, name).changed() {
                    names.retain(|it| *it != name);
                    names.extend(is_in.then_some(name));
                }
            }
        };
        let stays_open = egui::PopupCloseBehavior::CloseOnClickOutside;
        combo.truncate().close_behavior(stays_open).show_ui(ui, list).response.accessible_name(self.name);
        Some(match &names[names.len().saturating_sub(most)..] {
            names if names.is_empty() || names == before => None,
            [only] if value.is_str() => Some((*only).into()),
            names => Some(names.iter().copied().collect()),
        })
    }

    fn face(&self, ui: &mut Ui, word: &str) -> Option<Value> {
        let (width, mut picked) = (share_of(ui, 6), None);
        let is_die =
            self.session.watched_bodies().iter().all(|&body| self.session.stage.props[body].is_die());
        ui.spacing_mut().button_padding.x = 0.0;
        for face in if is_die { [0, 1, 2, 3, 4, 5] } else { [1, 4, 5, 0, 2, 3] } {
            let (own, axis) = FACES[face];
            let label = face_name(&axis.into(), is_die);
            let button =
                Button::new(&label).selected(own.trim_start_matches('+') == word.trim_start_matches('+'));
            let response = ui.add_sized(vec2(width, ui.spacing().interact_size.y), button);
            if response
                .accessible_name(format!("{} {label}", self.name))
                .on_hover_text(format!("The body's {own} side"))
                .clicked()
            {
                picked = Some(own.into());
            }
        }
        picked
    }
}

/// The width of one of so many widgets that fill the row.
pub(super) fn share_of(ui: &Ui, count: usize) -> f32 {
    ((ui.available_width() - GAP * (count - 1) as f32) / count as f32).floor()
}
