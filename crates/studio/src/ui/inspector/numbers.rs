//! The editors of numbers, which can be dragged, or typed as sums with units.

use std::cell::Cell;

use eframe::egui::{self, Button, DragValue, Rect, Ui, vec2};
use manyworlds_shot::keys::{NumberSpec, ValueType};
use toml_edit::Value;

use super::editors::{AXIS_NAMES, Editor, GAP, MIXED, share_of};
use crate::amount::amount;
use crate::document::edit::{self, as_number, as_numbers};
use crate::palette::AXES;
use crate::ui::{icons, widgets};

/// A positive number is dragged no lower than this, since edits are rounded to six places.
const LEAST: f64 = 1e-5;

fn complaint() -> egui::Id {
    egui::Id::unique("why a number was refused")
}

/// Why the last text that was typed for a number was refused.
pub fn take_complaint(ui: &Ui) -> Option<String> {
    ui.data_mut(|data| data.remove_temp(complaint()))
}

/// The numbers that a value is shown as, if it is several side by side.
pub fn parts_of(kind: ValueType, value: &Value) -> Option<Vec<f64>> {
    match kind {
        ValueType::Numbers(count, _) => as_numbers(value, count),
        ValueType::PerAxis(_) | ValueType::Direction => as_numbers(value, 3),
        ValueType::Rotation => edit::as_angles(value),
        _ => None,
    }
}

impl Editor<'_> {
    pub(super) fn numbers(&self, ui: &mut Ui, mut values: Vec<f64>, spec: NumberSpec) -> Option<Vec<f64>> {
        let (count, mut is_changed) = (values.len(), false);
        let width = share_of(ui, count);
        for (index, value) in values.iter_mut().enumerate() {
            if self.number(ui, value, spec, width, (index, count)) {
                is_changed = true;
                self.touched.set(Some(index).filter(|_| count > 1));
            }
        }
        is_changed.then_some(values)
    }

    fn number(
        &self,
        ui: &mut Ui,
        value: &mut f64,
        spec: NumberSpec,
        width: f32,
        (index, count): (usize, usize),
    ) -> bool {
        let [least, most] = spec.range;
        // One more for the 0 before the point.
        let digits = (if count > 2 { 4 } else { 6 }) + usize::from(value.abs() < 1.0);
        let space = if spec.unit.starts_with(['°', '×']) || spec.unit.is_empty() { "" } else { " " };
        let is_mixed =
            if count == 1 { self.mixed.contains(&true) } else { self.mixed.get(index) == Some(&true) };
        let (context, whole, is_typed) = (ui.ctx().clone(), short(*value, 12), Cell::new(false));
        let parse = |text: &str| {
            if text.trim().is_empty() || (!is_mixed && text == whole) {
                return None;
            }
            let parsed = amount(text, spec.unit).inspect(|_| is_typed.set(true));
            parsed.map_err(|why| context.data_mut(|data| data.insert_temp(complaint(), why))).ok()
        };
        let field = |ui: &mut Ui| {
            let is_open = ui.memory(|memory| memory.has_focus(ui.next_auto_id()));
            let is_dragged = ui.ctx().is_being_dragged(ui.next_auto_id());
            let format = move |value, _| match (is_open, is_mixed && !is_dragged) {
                (true, true) => String::new(),
                (false, true) => MIXED.into(),
                (_, false) => short(value, if is_open { 12 } else { digits }),
            };
            let drag = DragValue::new(value)
                .speed(spec.step)
                .range(if least > 0.0 { least.max(LEAST) } else { least }..=most)
                .clamp_existing_to_range(false)
                .update_while_editing(false)
                .custom_formatter(format)
                .custom_parser(parse)
                .suffix(if count > 2 || is_mixed { String::new() } else { format!("{space}{}", spec.unit) });
            ui.add(drag.clip_text(true))
        };
        let response = widgets::cell(ui, width, |ui| {
            ui.spacing_mut().button_padding.x = 2.0;
            ui.add_sized(ui.available_size(), field)
        });
        let name = match count {
            1 => self.name.into(),
            3 => format!("{} {}", self.name, AXIS_NAMES[index]),
            _ => format!("{} {}", self.name, index + 1),
        };
        if count == 3 {
            let mark = Rect::from_center_size(response.rect.left_center() + vec2(1.0, 0.0), vec2(2.0, 12.0));
            ui.painter().rect_filled(mark, 1.0, AXES[index]);
        }
        let tip = match spec.unit {
            _ if is_mixed => "They differ in this. Type a number to give it to all".into(),
            "" => "Drag, or click to type a number or a sum".into(),
            unit => format!("In {unit}. Drag, or click to type a number or a sum, in any unit"),
        };
        // The active table may have had the typed number already.
        response.accessible_name(name).on_hover_text(tip).changed() || (is_mixed && is_typed.get())
    }

    pub(super) fn per_axis(
        &self,
        ui: &mut Ui,
        values: Vec<f64>,
        is_split: bool,
        spec: NumberSpec,
    ) -> Option<Value> {
        let shown = if is_split { values.clone() } else { vec![values[0]] };
        let changed =
            widgets::cell(ui, ui.available_width() - 20.0 - GAP, |ui| self.numbers(ui, shown, spec));
        let (icon, tip) = if is_split {
            (icons::PARTS, "One number for all axes")
        } else {
            (icons::JOINT, "A number for each axis")
        };
        let is_toggled = widgets::bare_button(ui, egui::RichText::new(icon).weak(), tip).clicked();
        let values = changed.or(is_toggled.then_some(values))?;
        Some(if is_split != is_toggled { edit::numbers(&values) } else { edit::number(values[0]) })
    }

    /// A right click frees an axis.
    pub(super) fn some_axes<const N: usize>(
        &self,
        ui: &mut Ui,
        value: &Value,
        spec: NumberSpec,
    ) -> Option<Option<Value>> {
        let before: [Option<f64>; N] = match value.as_inline_table() {
            Some(table) => std::array::from_fn(|axis| table.get(AXIS_NAMES[axis]).and_then(as_number)),
            None => <[f64; N]>::try_from(as_numbers(value, N)?).ok()?.map(Some),
        };
        let (mut axes, width) = (before, share_of(ui, N));
        for (index, axis) in axes.iter_mut().enumerate() {
            let rect = Rect::from_min_size(ui.cursor().min, vec2(width, ui.spacing().interact_size.y));
            match axis {
                Some(value) => drop(self.number(ui, value, spec, width, (index, N))),
                None => {
                    let free = ui.add_sized(rect.size(), Button::new(egui::RichText::new("free").weak()));
                    *axis = free
                        .on_hover_text("Click to set this axis. Right-click a number to free it")
                        .clicked()
                        .then_some(0.0);
                }
            }
            if ui.rect_contains_pointer(rect) && ui.input(|input| input.pointer.secondary_clicked()) {
                *axis = None;
            }
        }
        Some((axes != before && axes != [None; N]).then(|| edit::axes(axes)))
    }
}

/// With about so many digits, and no zeros at the end.
pub fn short(value: f64, digits: usize) -> String {
    let whole = (value.abs().max(1.0).log10() as usize) + 1;
    let text = format!("{value:.*}", digits.saturating_sub(whole));
    let text = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if text == "-0" { "0".into() } else { text.into() }
}
