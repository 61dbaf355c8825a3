//! The residual of one body's place relative to another. Either of the two may move to mend it.

use manyworlds_physics::{BodyState, Recording, Scene};
use manyworlds_shot::Relation;
use nalgebra::Vector3;

use super::Objective;
use crate::problem::residual::{Measure, Residual, excess, size};

/// What must fall for the relation to hold, or in an avoid, to fail. In metres.
pub(super) fn measure(
    relation: &Relation,
    own: &BodyState,
    other: &BodyState,
    is_avoid: bool,
) -> Vector3<f64> {
    let margin = || Vector3::x() * relation.margin(own, other);
    if is_avoid { margin() } else { relation.error(own, other).unwrap_or_else(|| -margin()) }
}

impl Objective {
    pub(super) fn relation_residual(
        &self,
        index: usize,
        scene: &Scene,
        recording: &Recording,
        body: usize,
        time: f64,
    ) -> Residual {
        let relation = &self.goal().of_body(body).relations[index];
        let [own, other] = [body, relation.other].map(|body| recording.state(body, time));
        let (margin, error) = match self.is_avoid() {
            true => (-relation.margin(&own, &other), None),
            false => (relation.margin(&own, &other), relation.error(&own, &other)),
        };
        let (measure, excess) =
            (Measure::Related { index, other: relation.other }, excess(margin, error, size(scene, body)));
        Residual { body, time, measure, weight: 1.0, excess, slack: margin.max(0.0) }
    }
}
