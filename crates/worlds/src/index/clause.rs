//! A goal, as questions that traces can answer.

use manyworlds_shot::{Condition, Group, Hits, Region};
use nalgebra::Vector3;

use super::quantity::{IndexSubject, IndexedQuantity};
use super::zone::{IndexRegion, RegionShape};
use crate::Judge;
use crate::geometry::TimeSpan;

/// A quantity must be in a zone at some moment of a window.
pub(super) struct Clause {
    quantity: IndexedQuantity,
    is_final: bool,
    pub zone: IndexRegion,
    pub window: TimeSpan,
}

impl Clause {
    pub fn subject(&self, body: usize) -> IndexSubject {
        IndexSubject { body, quantity: self.quantity.clone(), is_final: self.is_final }
    }
}

/// What must hold of a body for a goal to happen to it.
pub(crate) struct Clauses {
    pub(super) bodies: Vec<usize>,
    pub(super) group: Group,
    pub(super) clauses: Vec<Clause>,
    /// Whether the goal must happen if all of them hold. Otherwise they can only rule a world out.
    pub(super) are_sufficient: bool,
}

impl Clauses {
    /// For a shot of this duration.
    pub fn of(judge: &Judge, duration: f64) -> Self {
        let (goal, window @ [from, to]) = (judge.goal(), judge.window());
        let parts = Vec::from_iter(goal.conditions.iter().flat_map(Condition::parts));
        let mut clauses = Vec::new();
        // A goal whose moment is an event may be judged outside its window, and members each have their own.
        if !goal.events.has_moment() && goal.members.is_empty() {
            let is_final = from == duration;
            let zones = parts.iter().filter_map(zone_of);
            clauses.extend(zones.map(|(quantity, zone)| Clause { quantity, is_final, zone, window }));
            // Hits are counted from the start of the shot, so only the count at the window's end matters.
            let counts = goal.hits.iter().filter(|_| from == 0.0).map(count_of);
            clauses.extend(counts.map(|(quantity, zone)| Clause {
                quantity,
                is_final: false,
                zone,
                window: [to; 2],
            }));
        }
        let asked = parts.len() + usize::from(goal.hits.is_some());
        // Conditions must hold at the same moment, and each clause might find a moment of its own.
        let are_simultaneous = asked == 1 || from == to && goal.hits.is_none();
        let are_sufficient =
            clauses.len() == asked && are_simultaneous && goal.has_only_conditions_and_hits();
        Self { bodies: goal.bodies.clone(), group: goal.group, clauses, are_sufficient }
    }

    pub(super) fn subjects(&self) -> impl Iterator<Item = IndexSubject> {
        self.bodies.iter().flat_map(|&body| self.clauses.iter().map(move |clause| clause.subject(body)))
    }
}

/// `None` leaves a condition to the judge.
fn zone_of(condition: &Condition) -> Option<(IndexedQuantity, IndexRegion)> {
    let origin = Vector3::zeros();
    let (quantity, shape, is_inside) = match *condition {
        _ if condition.camera().is_some_and(|camera| !camera.is_still()) => return None,
        Condition::Inside(ref region) => (IndexedQuantity::Position, shape_of(region), true),
        Condition::Outside(ref region) => (IndexedQuantity::Position, shape_of(region), false),
        Condition::Position { target, tolerance } => {
            (IndexedQuantity::Position, RegionShape::near(target, tolerance), true)
        }
        Condition::Velocity { target, tolerance } => {
            (IndexedQuantity::Velocity, RegionShape::near(target, tolerance), true)
        }
        Condition::Speed { min, max: f64::INFINITY } => {
            (IndexedQuantity::Velocity, RegionShape::ball(origin, min), false)
        }
        Condition::Speed { min: f64::NEG_INFINITY, max } => {
            (IndexedQuantity::Velocity, RegionShape::ball(origin, max), true)
        }
        Condition::Up { axis, angle } => (IndexedQuantity::Up, cone(axis, angle), true),
        Condition::Standing { axis, angle, stands } => (IndexedQuantity::Up, cone(axis, angle), stands),
        Condition::Resting(rests) => (IndexedQuantity::Unrest, RegionShape::ball(origin, 0.5), rests),
        _ => return None,
    };
    Some((quantity, IndexRegion { shape, is_inside }))
}

/// The unit vectors within an angle of an axis.
fn cone(axis: Vector3<f64>, angle: f64) -> RegionShape {
    RegionShape::ball(axis, 2.0 * libm::sin(0.5 * angle.min(std::f64::consts::PI)))
}

fn shape_of(region: &Region) -> RegionShape {
    match region {
        Region::Box { min, max } => RegionShape::between(min, max),
        Region::Sphere { center, radius } => RegionShape::ball(*center, *radius),
        Region::Frustum { camera, rect } => RegionShape::within(&camera.sides(*rect, 0.0)),
    }
}

/// The count does not depend on how many hits are wanted, so one trace serves every such number.
fn count_of(hits: &Hits) -> (IndexedQuantity, IndexRegion) {
    let (counted, [least, most]) = match hits {
        Hits::Any { others, times } => (Hits::Any { others: others.clone(), times: [1, usize::MAX] }, *times),
        Hits::InOrder(order) => (hits.clone(), [order.len(); 2]),
    };
    let sides = [(Vector3::x(), 0.5 - least as f64), (-Vector3::x(), 0.5 + most as f64)];
    (IndexedQuantity::Hits(counted), IndexRegion { shape: RegionShape::within(&sides), is_inside: true })
}
