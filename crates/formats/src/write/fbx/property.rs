//! The typed properties of an object. Each states its type twice, and `A` if it may be animated.

use super::record::FbxRecord;

pub fn properties(list: impl IntoIterator<Item = FbxRecord>) -> FbxRecord {
    record!("Properties70").with(list)
}

pub fn integer(name: &str, value: i32) -> FbxRecord {
    record!("P", name, "int", "Integer", "", value)
}

pub fn choice(name: &str, value: i32) -> FbxRecord {
    record!("P", name, "enum", "", "", value)
}

pub fn flag(name: &str, value: bool) -> FbxRecord {
    record!("P", name, "bool", "", "", i32::from(value))
}

pub fn number(name: &str, value: f64) -> FbxRecord {
    record!("P", name, "double", "Number", "", value)
}

pub fn text(name: &str, value: &str) -> FbxRecord {
    record!("P", name, "KString", "", "", value)
}

pub fn time(name: &str, ticks: i64) -> FbxRecord {
    record!("P", name, "KTime", "Time", "", ticks)
}

pub fn vector(name: &str, [x, y, z]: [f64; 3]) -> FbxRecord {
    record!("P", name, "Vector3D", "Vector", "", x, y, z)
}

/// One that may be animated.
pub fn keyable(name: &str, kind: &str, values: &[f64]) -> FbxRecord {
    let head = [name, kind, "", "A"].map(Into::into);
    FbxRecord::new("P", head.into_iter().chain(values.iter().map(|&value| value.into())).collect())
}
