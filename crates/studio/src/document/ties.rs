//! Keeps joints and springs on their bodies when those are moved, turned or resized.
//!
//! A shot writes them in the world's axes. This works on the text alone, so that it holds for every way of placing
//! a body, and belongs to the same undo step.

use std::collections::HashMap;

use nalgebra::{Isometry3, Point3, Vector3};
use toml_edit::{DocumentMut, Item, Value};

use super::edit::{self, Edit, as_numbers, numbers};

/// A point counts as on a body, and so stretches with it, up to this share of its size beyond its surface.
const ON_THE_BODY: f64 = 0.1;

/// Where a table puts its body.
#[derive(Clone, Copy, PartialEq)]
struct WrittenPlace {
    pose: Isometry3<f64>,
    /// Of a lone box or sphere.
    half_size: Option<Vector3<f64>>,
    is_arranged: bool,
}

/// The keys that say where a joint or a spring is.
const PLACING: [&str; 4] = ["anchor", "anchors", "axis", "side"];

/// The joints and springs of a text, as they are before it is edited.
#[derive(Default)]
pub struct Ties(Vec<Tie>);

struct Tie {
    table: String,
    /// The text of its own keys that place it.
    placing: [Option<String>; 4],
    /// The name and the place of each of its bodies.
    bodies: Vec<(String, Option<WrittenPlace>)>,
}

impl Ties {
    pub fn of(toml: &DocumentMut) -> Self {
        let mut tables = None;
        let mut ties = Vec::new();
        for kind in ["joint", "spring"] {
            for (index, tie) in entries(toml.get(kind)).enumerate() {
                let tables = tables.get_or_insert_with(|| {
                    let named =
                        entries(toml.get("body")).filter_map(|it| Some((it.get("name")?.as_str()?, it)));
                    HashMap::from_iter(named)
                });
                let names = match tie.get("bodies").and_then(Item::as_value) {
                    Some(Value::Array(names)) => Vec::from_iter(names.iter().filter_map(Value::as_str)),
                    name => Vec::from_iter(name.and_then(Value::as_str)),
                };
                ties.push(Tie {
                    table: format!("{kind}.{index}"),
                    placing: PLACING.map(|key| tie.get(key).map(ToString::to_string)),
                    bodies: names.into_iter().map(|name| (name.into(), place(tables, name))).collect(),
                });
            }
        }
        Self(ties)
    }

    /// Moves each with its bodies, unless the edit has placed it too.
    ///
    /// A joint goes with the last of its bodies. Each end of a rope or a spring goes with its own, and one on the
    /// world stays.
    pub fn follow(self, edited: &mut DocumentMut) {
        for (old, new) in self.0.into_iter().zip(Self::of(edited).0) {
            let is_same = old.placing == new.placing
                && old.bodies.iter().map(|it| &it.0).eq(new.bodies.iter().map(|it| &it.0));
            let Some(tie) = edit::get(edited, &new.table).filter(|_| is_same) else { continue };
            let changes = old.bodies.iter().zip(&new.bodies).map(|(old, new)| {
                Some([old.1?, new.1?]).filter(|[old, new]| old != new && old.is_arranged == new.is_arranged)
            });
            carried(&new.table, tie, &Vec::from_iter(changes))
                .into_iter()
                .for_each(|edit| edit.apply(edited));
        }
    }
}

/// `changes` has the old and the new place of each of its bodies that has moved.
fn carried(table: &str, tie: &Item, changes: &[Option<[WrittenPlace; 2]>]) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (end, &change) in changes.iter().enumerate() {
        let point = tie.get("anchors").and_then(|anchors| vector(anchors.get(end)));
        if let Some((point, change)) = point.zip(change) {
            edits.push(Edit::set(table, &format!("anchors.{end}"), numbers(&moved(&point, change))));
        }
    }
    let Some(&Some(change @ [old, new])) = changes.last() else { return edits };
    edits
        .extend(vector(tie.get("anchor")).map(|it| Edit::set(table, "anchor", numbers(&moved(&it, change)))));
    let turn = new.pose.rotation * old.pose.rotation.inverse();
    // A generic joint that names no axes has the world's.
    let is_generic =
        tie.get("kind").and_then(Item::as_str).is_some_and(|it| it.eq_ignore_ascii_case("generic"));
    for (key, usual) in [("axis", Vector3::x()), ("side", Vector3::y())] {
        let usual = Some(usual).filter(|_| is_generic && tie.get("axis").is_none());
        let direction = direction(tie.get(key)).or(usual).filter(|_| old.pose.rotation != new.pose.rotation);
        edits.extend(direction.map(|it| Edit::set(table, key, numbers(&(turn * it)))));
    }
    edits
}

fn moved(point: &Vector3<f64>, [old, new]: [WrittenPlace; 2]) -> Vector3<f64> {
    let mut own = old.pose.inverse_transform_point(&Point3::from(*point)).coords;
    if let (Some(old), Some(new)) = (old.half_size, new.half_size)
        && own.component_div(&old).amax() <= 1.0 + 2.0 * ON_THE_BODY
    {
        own = own.component_div(&old).component_mul(&new);
    }
    (new.pose * Point3::from(own)).coords
}

/// `None` if the text does not say, or the body's joints are written for another pose.
fn place(bodies: &HashMap<&str, &Item>, name: &str) -> Option<WrittenPlace> {
    let (table, copy) = match bodies.get(name) {
        Some(&table) => (table, None),
        None => {
            let (group, number) = name.rsplit_once('.')?;
            (*bodies.get(group)?, Some(number.parse::<usize>().ok()?.checked_sub(1)?))
        }
    };
    let own = copy.and_then(|copy| table.get("copies")?.get(copy)).or_else(|| table.get("animation")?.get(0));
    let get = |key: &str| own.and_then(|own| own.get(key)).or(table.get(key));
    let is_imported = manyworlds_shot::keys::SHAPE_KEYS.iter().all(|key| table.get(key).is_none());
    if get("rest").is_some() || (is_imported && get("position").and(get("rotation")).is_none()) {
        return None;
    }
    let rotation = get("rotation").and_then(|it| edit::as_rotation(it.as_value()?)).unwrap_or_default();
    let is_arranged = table.get("arrange").is_some();
    Some(WrittenPlace {
        pose: Isometry3::from_parts(vector(get("position")).unwrap_or_default().into(), rotation),
        half_size: vector(get("box"))
            .map(|size| size / 2.0)
            .or(vector(get("sphere")))
            .filter(|it| !is_arranged && it.min() > 0.0),
        is_arranged,
    })
}

fn entries(list: Option<&Item>) -> impl Iterator<Item = &Item> {
    (0..).map_while(move |index| list?.get(index))
}

fn vector(item: Option<&Item>) -> Option<Vector3<f64>> {
    as_numbers(item?.as_value()?, 3).map(Vector3::from_vec)
}

/// Three numbers, or a word such as `"-y"`.
fn direction(item: Option<&Item>) -> Option<Vector3<f64>> {
    let Some(word) = item?.as_str().map(|word| word.trim().to_lowercase()) else { return vector(item) };
    let axis = ['x', 'y', 'z'].into_iter().position(|letter| word.ends_with(letter))?;
    Some(Vector3::ith(axis, if word.starts_with(['-', '−']) { -1.0 } else { 1.0 }))
}
