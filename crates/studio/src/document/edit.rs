//! Changes to a shot's TOML that leave its comments, order and spelling as they were.
//!
//! A path is keys and indices joined by dots, such as `body.1.vary.spin`.

use std::borrow::Cow;

use nalgebra::{Quaternion, UnitQuaternion, Vector3};
use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Table, Value};

/// Stands for a dot within a step.
const DOT: &str = "\u{1f}";

#[derive(Clone, Debug)]
pub enum Edit {
    /// Makes the tables on the way, if they are missing.
    Set(String, Value),
    Remove(String),
    /// Adds a table to the end of an array of tables.
    Append(String, InlineTable),
    /// Adds it at an index.
    Insert(String, usize, InlineTable),
}

impl Edit {
    pub fn set(table: &str, key: &str, value: impl Into<Value>) -> Self {
        Self::Set(join(table, key), value.into())
    }

    pub fn remove(table: &str, key: &str) -> Self {
        Self::Remove(join(table, key))
    }

    pub fn apply(self, toml: &mut DocumentMut) {
        match self {
            Self::Set(path, value) => place(toml, &path).into_iter().for_each(|item| replace(item, &value)),
            Self::Remove(path) => remove(toml, &path),
            Self::Append(path, table) => Self::Insert(path, usize::MAX, table).apply(toml),
            Self::Insert(path, index, table) => {
                place(toml, &path).into_iter().for_each(|item| insert(item, index, &table))
            }
        }
    }
}

pub fn join(table: &str, key: &str) -> String {
    if table.is_empty() || key.is_empty() { format!("{table}{key}") } else { format!("{table}.{key}") }
}

/// Any name as one step of a path, though it has dots or is a number, as a joint's may.
pub fn quoted(name: &str) -> String {
    format!("\"{}", name.replace('.', DOT))
}

fn unquoted(step: &str) -> String {
    step.strip_prefix('"').map_or_else(|| step.into(), |name| name.replace(DOT, "."))
}

pub fn get<'a>(toml: &'a DocumentMut, path: &str) -> Option<&'a Item> {
    steps(path).try_fold(toml.as_item(), |item, step| match step.parse::<usize>() {
        Ok(index) => item.get(index),
        Err(_) => item.get(unquoted(step)),
    })
}

/// A table under a heading of its own is copied, and any other value is not.
pub fn value_of(item: &Item) -> Option<Cow<'_, Value>> {
    item.as_value().map(Cow::Borrowed).or_else(|| item.clone().into_value().ok().map(Cow::Owned))
}

fn steps(path: &str) -> impl Iterator<Item = &str> {
    path.split('.').filter(|step| !step.is_empty())
}

fn place<'a>(toml: &'a mut DocumentMut, path: &str) -> Option<&'a mut Item> {
    steps(path).try_fold(toml.as_item_mut(), |item, step| match step.parse::<usize>() {
        Ok(index) => item.get_mut(index),
        Err(_) => {
            let step = &unquoted(step);
            // The space before an inline table's brace belongs to its last value, which a new key follows.
            if let Some(table) = item.as_inline_table_mut().filter(|table| !table.contains_key(step)) {
                table.fmt();
            }
            item.get_mut(step)
        }
    })
}

fn replace(item: &mut Item, value: &Value) {
    let mut value = value.clone();
    *value.decor_mut() = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
    *item = Item::Value(value);
}

fn remove(toml: &mut DocumentMut, path: &str) {
    if get(toml, path).is_none() {
        return;
    }
    let (parent, last) = path.rsplit_once('.').unwrap_or(("", path));
    let Some(item) = place(toml, parent) else { return };
    let (index, last) = (last.parse::<usize>(), &unquoted(last));
    match (&mut *item, index) {
        (Item::ArrayOfTables(tables), Ok(index)) => drop(tables.remove(index)),
        (Item::Value(Value::Array(array)), Ok(index)) => drop(array.remove(index)),
        (Item::Value(Value::InlineTable(table)), _) => {
            table.remove(last);
            table.fmt();
        }
        (Item::Table(table), _) => drop(table.remove(last)),
        _ => {}
    }
    let emptied = item.as_inline_table().is_some_and(InlineTable::is_empty)
        || item.as_array().is_some_and(|it| it.is_empty());
    if emptied {
        remove(toml, parent);
    }
}

fn insert(item: &mut Item, index: usize, table: &InlineTable) {
    if item.is_none() {
        *item = ArrayOfTables::new().into();
    }
    match item {
        Item::ArrayOfTables(tables) => {
            let entries = table.iter().map(|(key, value)| (key, bare(value)));
            tables.insert(index.min(tables.len()), Table::from_iter(entries));
        }
        Item::Value(Value::Array(array)) => {
            // A list that has a line for each entry goes on so.
            let prefix = array.iter().last().and_then(|last| last.decor().prefix()?.as_str());
            let indent = prefix.and_then(|prefix| Some(prefix[prefix.rfind('\n')?..].to_owned()));
            let entry = Value::from(table.clone()).decorated(indent.unwrap_or(" ".into()), "");
            array.insert_formatted(index.min(array.len()), entry);
        }
        _ => {}
    }
}

/// Rounded to six places, which is a micrometre, so that a drag leaves a number that can be read.
pub fn number(value: f64) -> Value {
    // Adding zero turns −0 into 0.
    Value::from((value * 1e6).round() / 1e6 + 0.0)
}

pub fn numbers<'a>(values: impl IntoIterator<Item = &'a f64>) -> Value {
    values.into_iter().map(|&value| number(value)).collect()
}

/// A rotation in degrees about X, Y and Z.
pub fn degrees(rotation: &UnitQuaternion<f64>) -> Vector3<f64> {
    degrees_near(rotation, Vector3::zeros())
}

/// Keyed angles turn as they are written, so those of a new keyframe must go on from its neighbours'.
pub fn degrees_near(rotation: &UnitQuaternion<f64>, near: Vector3<f64>) -> Vector3<f64> {
    let angles = manyworlds_formats::angles_near(rotation, near.map(f64::to_radians));
    angles.map(|angle| (angle.to_degrees() * 1e3).round() / 1e3 + 0.0)
}

/// Reads a rotation that is written as three angles or as a quaternion.
pub fn as_rotation(value: &Value) -> Option<UnitQuaternion<f64>> {
    let angles = |it: Vec<f64>| {
        UnitQuaternion::from_euler_angles(it[0].to_radians(), it[1].to_radians(), it[2].to_radians())
    };
    let whole = |it: Vec<f64>| UnitQuaternion::from_quaternion(Quaternion::new(it[3], it[0], it[1], it[2]));
    as_numbers(value, 3).map(angles).or_else(|| as_numbers(value, 4).map(whole))
}

/// The same in degrees, with three angles left as they are written.
pub fn as_angles(value: &Value) -> Option<Vec<f64>> {
    as_numbers(value, 3).or_else(|| Some(degrees(&as_rotation(value)?).as_slice().to_vec()))
}

/// Some of the axes, as a key's `position` gives them, or a place on screen.
pub fn axes<const N: usize>(values: [Option<f64>; N]) -> Value {
    if values.iter().all(Option::is_some) {
        return numbers(values.iter().flatten());
    }
    ["x", "y", "z"].into_iter().zip(values).filter_map(|(axis, value)| Some((axis, number(value?)))).collect()
}

pub fn table<const N: usize>(entries: [(&str, Value); N]) -> InlineTable {
    entries.into_iter().collect()
}

pub fn as_number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

/// One number stands for `count` of the same.
pub fn as_numbers(value: &Value, count: usize) -> Option<Vec<f64>> {
    match value.as_array() {
        Some(array) if array.len() == count => array.iter().map(as_number).collect(),
        _ => Some(vec![as_number(value)?; count]),
    }
}

fn bare(value: &Value) -> Value {
    let mut value = value.clone();
    value.decor_mut().clear();
    value
}
#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "# A throw.\nduration = 3 # seconds\n\n[[body]]\nname = \"die\"\nvary = { spin = 340 }\n\n\
                        # The mark.\n[[key]]\nbody = \"die\"\n";

    fn edited(edits: impl IntoIterator<Item = Edit>) -> String {
        let mut toml: DocumentMut = TEXT.parse().unwrap();
        edits.into_iter().for_each(|edit| edit.apply(&mut toml));
        toml.to_string()
    }

    #[test]
    fn a_new_value_keeps_the_comment_of_the_old() {
        assert_eq!(edited([Edit::set("", "duration", 2.5)]), TEXT.replace("= 3 #", "= 2.5 #"));
    }

    #[test]
    fn a_key_is_added_to_an_inline_table_with_its_spacing() {
        let expected = TEXT.replace("340 }", "340, velocity = [0.1, 0.0, 0.3] }");
        assert_eq!(
            edited([Edit::set("body.0", "vary.velocity", numbers(&[0.1, -0.0, 0.1 + 0.2]))]),
            expected
        );
    }

    #[test]
    fn a_new_table_goes_after_those_of_its_kind() {
        let expected = TEXT.replace("\n# The mark", "\n[[body]]\nname = \"cup\"\n\n# The mark");
        assert_eq!(edited([Edit::Append("body".into(), table([("name", "cup".into())]))]), expected);
    }

    #[test]
    fn removing_the_last_key_of_an_inline_table_removes_the_table() {
        let edits = [Edit::remove("body.0", "vary.spin"), Edit::remove("body.0", "absent.key")];
        assert_eq!(edited(edits), TEXT.replace("vary = { spin = 340 }\n", ""));
    }
}
