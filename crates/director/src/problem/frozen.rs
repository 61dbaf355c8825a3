//! The bodies of a take that an edit has not reached, and the entries of u that keep them as they are.

use manyworlds_physics::{Draw, Recording, Scene};

use crate::problem::influence::Influence;
use crate::tuning::carry::*;

/// Bodies whose own entries, and whatever else has a bearing on them, must not change.
pub(crate) struct Frozen {
    pub bodies: Vec<usize>,
    influence: Influence,
    /// Their motion, unless other bodies may knock them.
    guarded: Option<Recording>,
}

impl Frozen {
    /// These bodies move exactly as in the recording. So does another, until it last touches one of them.
    pub fn exactly(scene: &Scene, recording: &Recording, bodies: Vec<usize>) -> Self {
        Self { guarded: Some(recording.clone()), ..Self::unless_knocked(scene, recording, bodies) }
    }

    pub fn unless_knocked(scene: &Scene, recording: &Recording, bodies: Vec<usize>) -> Self {
        let subjects: Vec<_> = bodies.iter().map(|&body| (body, f64::MAX)).collect();
        Self { influence: Influence::on(scene, recording, &subjects), bodies, guarded: None }
    }

    pub fn holds(&self, scene: &Scene, draw: &Draw) -> bool {
        !self.bodies.is_empty() && self.influence.includes(scene, draw)
    }

    /// The first of some bodies that leaves its guarded motion before `end`, and about when.
    pub fn disturbance(&self, recording: &Recording, among: &[usize], end: f64) -> Option<(usize, f64)> {
        let guarded = self.guarded.as_ref()?;
        let differs = |body, time| recording.state(body, time) != guarded.state(body, time);
        let onset = |&body: &usize| {
            let halve = |[from, to]: [f64; 2], _| match 0.5 * (from + to) {
                middle if differs(body, middle) => [from, middle],
                middle => [middle, to],
            };
            (body, (0..HALVINGS).fold([0.0, end], halve)[1])
        };
        let disturbed = self.bodies.iter().filter(|body| among.contains(body) && differs(**body, end));
        disturbed.map(onset).min_by(|a, b| a.1.total_cmp(&b.1))
    }
}
