//! Edits to a shot's TOML: poses, and times that move with its start.

use nalgebra::Isometry3;
use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, TableLike, Value, value};

use crate::keys::{self, KeySpec, ValueType};
use crate::{Clock, Time};

/// Moves the start of a shot on by some frames. Times in frames keep their meaning, since `start_frame` moves too.
pub struct Shift {
    clock: Clock,
    frames: f64,
    seconds: f64,
}

impl Shift {
    pub fn new(clock: Clock, frames: usize) -> Self {
        Self { seconds: clock.fps.time_of(frames), frames: frames as f64, clock }
    }

    /// A physical time of the old shot, as the new one writes it.
    pub fn after(&self, time: f64) -> f64 {
        self.clock.screen(time) - self.seconds
    }

    /// Moves each time in a table and in those within it, as the types of its keys call for. Returns whether any of
    /// its `during` is left.
    pub fn table(&self, table: &mut dyn TableLike, keys: &[KeySpec]) -> bool {
        let mut past = Vec::new();
        for (name, item) in table.iter_mut() {
            let inner = keys::inside(keys, name.get());
            each(Some(item), &mut |table| _ = self.table(table, &inner));
            if let Some(place) = item.as_value_mut()
                && let Some(key) = keys::forms(keys, name.get()).find(|key| key.value.fits(place))
                && !self.value(place, key.value)
            {
                past.push(key.name);
            }
        }
        // Spans that are past say nothing, but a table without its `during` would act for ever.
        past.iter().filter(|&&key| key != "during").for_each(|key| drop(table.remove(key)));
        !past.contains(&"during")
    }

    /// Returns `false` for spans that are all past.
    fn value(&self, place: &mut Value, of: ValueType) -> bool {
        match (of, time(place)) {
            (ValueType::Time | ValueType::Moment, _) => _ = self.hold(place),
            // Keyframes before the new start stay, since they still shape the curve.
            (ValueType::AnyTime, Some(Time::Seconds(seconds))) => replace(place, seconds - self.seconds),
            (ValueType::Span | ValueType::List(ValueType::Span), _) => {
                return place.as_array_mut().is_none_or(|spans| self.spans(spans));
            }
            _ => {}
        }
        true
    }

    /// One span, or a list of them, from which those that are past are dropped. Returns whether any is left.
    fn spans(&self, list: &mut toml_edit::Array) -> bool {
        if !list.iter().any(Value::is_array) {
            return list.iter_mut().fold(true, |_, end| self.hold(end));
        }
        let left = list.iter_mut().map(|span| span.as_array_mut().is_none_or(|span| self.spans(span)));
        let mut left = Vec::from_iter(left).into_iter();
        list.retain(|_| left.next().unwrap_or(true));
        !list.is_empty()
    }

    /// Makes a frame later by the shift, and with `seconds_too`, a number of seconds as well.
    pub fn postpone(&self, table: &mut dyn TableLike, key: &str, seconds_too: bool) {
        let Some(place) = table.get_mut(key).and_then(Item::as_value_mut) else { return };
        match time(place) {
            Some(Time::Frame(frame)) => replace(place, format!("{}f", frame + self.frames)),
            Some(Time::Seconds(seconds)) if seconds_too => replace(place, seconds + self.seconds),
            _ => {}
        }
    }

    /// Returns whether the time is still to come.
    fn hold(&self, place: &mut Value) -> bool {
        let Some(time) = time(place) else { return true };
        let left = self.clock.seconds(time) - self.seconds;
        if left < 0.0 || matches!(time, Time::Seconds(_)) {
            replace(place, left.max(0.0));
        }
        left > 0.0
    }
}

/// `None` for `"end"`.
pub fn time(value: &Value) -> Option<Time> {
    match value {
        Value::String(text) => text.value().parse().ok(),
        _ => value.as_float().or_else(|| Some(value.as_integer()? as f64)).map(Time::Seconds),
    }
}

/// Keeps the spaces and any comment around it.
fn replace(place: &mut Value, new: impl Into<Value>) {
    let decor = place.decor().clone();
    *place = new.into();
    *place.decor_mut() = decor;
}

/// The `[[key]]` tables, however they were written. If there are none, an empty list is added.
pub fn tables<'a>(document: &'a mut DocumentMut, key: &str) -> Option<&'a mut ArrayOfTables> {
    let item = &mut document[key];
    *item = Item::ArrayOfTables(std::mem::take(item).into_array_of_tables().unwrap_or_default());
    item.as_array_of_tables_mut()
}

/// Visits a table, or each table of a list.
pub fn each(item: Option<&mut Item>, visit: &mut dyn FnMut(&mut dyn TableLike)) {
    match item {
        Some(Item::ArrayOfTables(tables)) => tables.iter_mut().for_each(|table| visit(table)),
        Some(Item::Value(Value::Array(items))) => {
            items.iter_mut().filter_map(Value::as_inline_table_mut).for_each(|table| visit(table));
        }
        Some(item) => item.as_table_like_mut().into_iter().for_each(visit),
        None => {}
    }
}

/// A table that may have been written as its `file` alone.
pub fn with_file(item: &mut Item) -> Option<&mut dyn TableLike> {
    if let Some(file) = item.as_str() {
        *item = value(InlineTable::from_iter([("file", file)]));
    }
    item.as_table_like_mut()
}

pub fn inline(table: &dyn TableLike) -> InlineTable {
    table.iter().filter_map(|(key, item)| Some((key, item.clone().into_value().ok()?))).collect()
}

/// In full precision, so that a pile that has settled stays so.
pub fn numbers(numbers: &[f64]) -> Item {
    value(Value::from_iter(numbers.iter().map(|number| number + 0.0)))
}

pub fn set_pose(table: &mut dyn TableLike, pose: &Isometry3<f64>) {
    table.insert("position", numbers(pose.translation.vector.as_slice()));
    table.insert("rotation", numbers(pose.rotation.coords.as_slice()));
}
