//! What the gizmo does to an arrangement, a joint, a rope or a spring.

use std::sync::Arc;

use manyworlds_shot::{Arrangement, ArrangementKind as Kind, limits};
use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};
use toml_edit::{InlineTable, Value};

use crate::document::edit::{Edit, as_number, as_numbers, numbers};
use crate::session::{Item, Session};
use crate::viewport::gizmo::{Gizmo, GizmoDelta, Mode};

/// As it was when the drag began. Each has its table's path.
#[derive(Clone)]
pub enum RigTarget {
    /// How far a pattern reaches, with its `arrange`.
    Extent(String, Arc<Arrangement>, InlineTable),
    /// A joint's frame at the start.
    Pivot(String, Isometry3<f64>),
    /// The ends of a rope or a spring, of which the last is moved.
    Anchors(String, [Point3<f64>; 2]),
}

impl RigTarget {
    pub fn of(session: &Session, mode: Mode) -> Option<(Self, Gizmo)> {
        let table = session.table_of(&session.selected)?;
        if let Some(arrangement) = session.selected_arrangement() {
            let (path, frame) = (format!("{table}.arrange"), arrangement.frame);
            let gizmo = Gizmo { axes: frame.rotation, ..Gizmo::new(mode, frame.translation.vector) };
            let written = session.document.table(&path)?;
            return Some((Self::Extent(path, arrangement.clone(), written), gizmo));
        }
        if let Some(anchors) = session.anchors_of(&session.selected) {
            return (mode == Mode::Move)
                .then(|| (Self::Anchors(table, anchors), Gizmo::new(mode, anchors[1])));
        }
        let Item::Table("joint", index) = session.selected else { return None };
        let joint = session.own_joint(index).filter(|_| mode != Mode::Scale)?;
        let axes = [joint.axis, joint.side, joint.axis.cross(&joint.side)];
        let frame = Isometry3::from_parts(joint.anchor.into(), UnitQuaternion::from_basis_unchecked(&axes));
        Some((Self::Pivot(table, frame), Gizmo::new(mode, joint.anchor)))
    }

    pub fn apply(&self, session: &mut Session, change: GizmoDelta) {
        let (label, edits) = match (self, change) {
            (Self::Extent(path, arrangement, written), GizmoDelta::Stretch(factors)) => {
                ("resize an arrangement", resized(path, arrangement, written, &factors))
            }
            (Self::Pivot(table, frame), GizmoDelta::Shift(shift)) => {
                ("move", vec![Edit::set(table, "anchor", numbers(&(frame.translation.vector + shift)))])
            }
            (Self::Pivot(table, frame), GizmoDelta::Turn(turn)) => {
                let turned =
                    |key, axis: Vector3<f64>| Edit::set(table, key, numbers(&(turn * (frame * axis))));
                let side = session.document.value(table, "side").map(|_| turned("side", Vector3::y()));
                ("rotate", side.into_iter().chain([turned("axis", Vector3::x())]).collect())
            }
            (&Self::Anchors(ref table, [first, last]), GizmoDelta::Shift(shift)) => {
                ("move", vec![set_anchors(table, [first, last + shift])])
            }
            _ => return,
        };
        session.document.edit(label, edits);
    }
}

pub fn set_anchors(table: &str, anchors: [Point3<f64>; 2]) -> Edit {
    Edit::set(table, "anchors", Value::from_iter(anchors.map(|it| numbers(&it.coords))))
}

/// A pattern that is stretched gets more copies, and they keep their size.
fn resized(
    path: &str,
    arrangement: &Arrangement,
    written: &InlineTable,
    factors: &Vector3<f64>,
) -> Vec<Edit> {
    let count = |key: &str, factor: f64, least: f64| {
        let old = written.get(key).and_then(as_number).unwrap_or(1.0);
        Edit::set(path, key, (old * factor).round().clamp(least, limits::TABLES as f64) as i64)
    };
    let pulled = |factors: &[f64]| factors.iter().copied().find(|&it| it != 1.0).unwrap_or(1.0);
    let (level, high) = (pulled(&[factors.x, factors.z]), count("high", factors.y, 1.0));
    match arrangement.kind {
        Kind::Row => vec![count("count", factors.x, 1.0)],
        Kind::Grid => vec![count("across", factors.x, 1.0), high, count("deep", factors.z, 1.0)],
        Kind::Wall => vec![count("across", factors.x, 2.0), high],
        Kind::Ring => vec![count("across", level, 3.0), high],
        Kind::Pyramid => vec![count("high", pulled(factors.as_slice()), 1.0)],
        Kind::Tower => vec![high],
        Kind::Curve => {
            let points = arrangement.curve.iter().flat_map(|curve| &curve.points);
            vec![Edit::set(
                path,
                "points",
                Value::from_iter(points.map(|it| numbers(&it.component_mul(factors)))),
            )]
        }
        Kind::Surface => {
            let area = written.get("area").and_then(|it| as_numbers(it, 2));
            let area =
                area.map(|it| Edit::set(path, "area", numbers(&[it[0] * factors.x, it[1] * factors.z])));
            area.into_iter().chain([count("count", factors.x * factors.z, 1.0)]).collect()
        }
    }
}
