//! The typed properties of an object. Each states its type twice, and `A` if it may be animated.

use super::record::Record;

pub fn properties(list: impl IntoIterator<Item = Record>) -> Record {
    record!("Properties70").with(list)
}

pub fn integer(name: &str, value: i32) -> Record {
    record!("P", name, "int", "Integer", "", value)
}

pub fn choice(name: &str, value: i32) -> Record {
    record!("P", name, "enum", "", "", value)
}

pub fn flag(name: &str, value: bool) -> Record {
    record!("P", name, "bool", "", "", i32::from(value))
}

pub fn number(name: &str, value: f64) -> Record {
    record!("P", name, "double", "Number", "", value)
}

pub fn text(name: &str, value: &str) -> Record {
    record!("P", name, "KString", "", "", value)
}

pub fn time(name: &str, ticks: i64) -> Record {
    record!("P", name, "KTime", "Time", "", ticks)
}

pub fn vector(name: &str, [x, y, z]: [f64; 3]) -> Record {
    record!("P", name, "Vector3D", "Vector", "", x, y, z)
}

/// One that may be animated.
pub fn keyable(name: &str, kind: &str, values: &[f64]) -> Record {
    let head = [name, kind, "", "A"].map(Into::into);
    Record::new("P", head.into_iter().chain(values.iter().map(|&value| value.into())).collect())
}
