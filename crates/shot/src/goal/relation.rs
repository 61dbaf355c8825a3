//! Conditions on where one body is, relative to another.

use manyworlds_physics::BodyState;
use nalgebra::{Vector2, Vector3};

use super::Condition;

/// It must hold at the same moment as a goal's conditions.
#[derive(Clone, Debug, PartialEq)]
pub struct Relation {
    pub other: usize,
    pub kind: RelationKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RelationKind {
    /// A condition on the position, measured from the other's origin along the world's axes.
    Offset(Condition),
    /// The same, where the other is the one before it in a row.
    Row(Condition),
    /// The body's origin is over a box of the other's own frame, and higher than the middle of that.
    Over { center: Vector3<f64>, half_size: Vector3<f64> },
}

impl Relation {
    /// By how many metres it holds. It is convex or concave in the body's position, as a condition's margin is.
    pub fn margin(&self, own: &BodyState, other: &BodyState) -> f64 {
        match &self.kind {
            RelationKind::Offset(condition) | RelationKind::Row(condition) => {
                condition.margin(&seen_from(other, own), 0.0)
            }
            RelationKind::Over { center, half_size } => {
                let offset = own.position - other.position - other.rotation * center;
                // Seen from above, a box is a hexagon whose sides run along its own three axes.
                let edges = [0, 1, 2].map(|axis| (other.rotation * Vector3::ith(axis, half_size[axis])).xz());
                let normals =
                    edges.iter().filter_map(|edge| Vector2::new(-edge.y, edge.x).try_normalize(1e-12));
                let depth = |normal: Vector2<f64>| {
                    edges.iter().map(|edge| normal.dot(edge).abs()).sum::<f64>()
                        - normal.dot(&offset.xz()).abs()
                };
                normals.map(depth).fold(offset.y, f64::min)
            }
        }
    }

    /// As [`Condition::error`], if it names one place.
    pub fn error(&self, own: &BodyState, other: &BodyState) -> Option<Vector3<f64>> {
        self.condition()?.error(&seen_from(other, own), 0.0)
    }

    /// The condition on the offset, if that is what it is.
    pub fn condition(&self) -> Option<&Condition> {
        match &self.kind {
            RelationKind::Offset(condition) | RelationKind::Row(condition) => Some(condition),
            RelationKind::Over { .. } => None,
        }
    }

    /// What it asks, given the other body's name.
    pub fn phrase(&self, other: &str) -> String {
        match &self.kind {
            RelationKind::Offset(condition) => format!("{} relative to {other}", condition.word()),
            RelationKind::Row(_) => format!("in a row after {other}"),
            RelationKind::Over { .. } => format!("on top of {other}"),
        }
    }
}

fn seen_from(other: &BodyState, own: &BodyState) -> BodyState {
    BodyState { position: own.position - other.position, ..*own }
}
