//! The edits that a gizmo's changes come to.

use manyworlds_shot::Region;
use nalgebra::{Isometry3, UnitQuaternion, Vector3};
use toml_edit::{InlineTable, Value};

use super::gizmo::GizmoDelta;
use crate::document::edit::{self, Edit, as_number, as_numbers, number, numbers};
use crate::session::{Item, Session};

/// The pose that a table's own `position` and `rotation` give.
pub fn written_pose(session: &Session, table: &str) -> Isometry3<f64> {
    let position = session.document.value(table, "position").and_then(|it| as_numbers(it, 3));
    let rotation = session.document.value(table, "rotation").and_then(edit::as_rotation);
    let position = position.map(Vector3::from_vec).unwrap_or_default();
    Isometry3::from_parts(position.into(), rotation.unwrap_or_default())
}

/// The `position` and `rotation` of a table, which are those of a changed pose between two that stay.
pub fn offset(table: &str, [before, pose, after]: &[Isometry3<f64>; 3], change: GizmoDelta) -> Vec<Edit> {
    let mut pose = *pose;
    match change {
        GizmoDelta::Shift(shift) => pose.translation.vector += shift,
        GizmoDelta::Turn(turn) => pose.rotation = turn * pose.rotation,
        GizmoDelta::Stretch(_) => return Vec::new(),
    }
    let new = before * pose * after;
    let turned = Edit::set(table, "rotation", numbers(&edit::degrees(&new.rotation)));
    let is_turned = new.rotation.angle() > 1e-9 || matches!(change, GizmoDelta::Turn(_));
    let moved = Edit::set(table, "position", numbers(&new.translation.vector));
    if is_turned { vec![moved, turned] } else { vec![moved] }
}

pub fn place(session: &mut Session, item: &Item, pose: &Isometry3<f64>, change: GizmoDelta) {
    let (label, key, shift, turn) = match change {
        GizmoDelta::Shift(shift) => ("move", "position", shift, UnitQuaternion::identity()),
        GizmoDelta::Turn(turn) => ("rotate", "rotation", Vector3::zeros(), turn),
        GizmoDelta::Stretch(_) => return,
    };
    let pose = Isometry3::from_parts((pose.translation.vector + shift).into(), turn * pose.rotation);
    session.place(label, item, &pose, &[key]);
}

/// The one factor that a handle has changed, for a shape that can only grow evenly.
fn pulled(factors: &[f64]) -> f64 {
    factors.iter().copied().find(|&factor| factor != 1.0).unwrap_or(1.0)
}

/// A round shape keeps its roundness, and a body of parts is scaled evenly.
pub fn stretched(path: &str, table: &InlineTable, factors: &Vector3<f64>) -> Vec<Edit> {
    let (even, across) = (pulled(factors.as_slice()), pulled(&[factors.x, factors.z]));
    let times = |value: Option<&Value>, factor: f64| Some(number(as_number(value?)? * factor));
    let each = |value: &Value, factors: &Vector3<f64>| {
        Some(numbers(&Vector3::from_vec(as_numbers(value, 3)?).component_mul(factors)))
    };
    let mut changes = vec![("sphere".to_owned(), times(table.get("sphere"), even))];
    changes.push(("box".into(), table.get("box").and_then(|size| each(size, factors))));
    for key in ["capsule", "cylinder"] {
        let Some(round) = table.get(key).and_then(Value::as_inline_table) else { continue };
        changes.push((format!("{key}.radius"), times(round.get("radius"), across)));
        changes.push((format!("{key}.height"), times(round.get("height"), factors.y)));
    }
    let point = table.get("fracture").and_then(Value::as_inline_table).and_then(|it| it.get("point"));
    changes.push(("fracture.point".into(), point.and_then(|point| each(point, factors))));
    if table.contains_key("mesh") {
        let scale = table.get("scale").cloned().unwrap_or(Value::from(1.0));
        let is_even = factors.min() == factors.max() && !scale.is_array();
        changes
            .push(("scale".into(), if is_even { times(Some(&scale), even) } else { each(&scale, factors) }));
    }
    let mut edits = Vec::new();
    let parts = table.get("parts").and_then(Value::as_array).into_iter().flatten().enumerate();
    let inner = parts
        .map(|(index, part)| (format!("parts.{index}"), part))
        .chain(table.get("collider").map(|it| ("collider".into(), it)));
    let inner_factors = if table.contains_key("parts") { Vector3::repeat(even) } else { *factors };
    for (key, part) in inner.filter_map(|(key, part)| Some((key, part.as_inline_table()?))) {
        changes
            .push((format!("{key}.position"), part.get("position").and_then(|it| each(it, &inner_factors))));
        edits.extend(stretched(&edit::join(path, &key), part, &inner_factors));
    }
    edits.extend(changes.into_iter().filter_map(|(key, value)| Some(Edit::set(path, &key, value?))));
    edits
}

pub fn changed_region(session: &Session, path: &str, region: &Region, change: GizmoDelta) -> Vec<Edit> {
    let (shift, factors) = match change {
        GizmoDelta::Shift(shift) => (shift, Vector3::repeat(1.0)),
        GizmoDelta::Stretch(factors) => (Vector3::zeros(), factors),
        GizmoDelta::Turn(_) => return Vec::new(),
    };
    let even = pulled(factors.as_slice());
    let set = |key, value: &Vector3<f64>| Edit::set(path, key, numbers(value));
    match region {
        Region::Box { min, max } => {
            let (centre, half) = ((min + max) / 2.0 + shift, (max - min).component_mul(&factors) / 2.0);
            vec![set("min", &(centre - half)), set("max", &(centre + half))]
        }
        Region::Sphere { center, radius } => {
            vec![set("center", &(center + shift)), Edit::set(path, "radius", number(radius * even))]
        }
        // A drawn rectangle is moved with the camera that it was drawn from. One of the shot's cameras stays.
        Region::Frustum { camera, rect: [left, top, right, bottom] } => {
            let side = |from: &f64, to: &f64, sign: f64| (from + to + sign * (to - from) * even) / 2.0;
            let rect = [-1.0, 1.0].map(|sign| [side(left, right, sign), side(top, bottom, sign)]);
            let has_own = session.document.value(path, "camera.position").is_some();
            let moved =
                has_own.then(|| set("camera.position", &(camera.pose(0.0).translation.vector + shift)));
            moved.into_iter().chain([Edit::set(path, "rect", numbers(rect.as_flattened()))]).collect()
        }
    }
}
