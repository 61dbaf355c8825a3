//! Motion that is locked, or that an edit has not reached, and the entries of u that keep it as it is.

use manyworlds_physics::{Draw, Recording, Scene, Segments};

use crate::problem::influence::Influence;
use crate::tuning::carry::*;

/// Bodies whose own entries, and whatever else has a bearing on them, must not change.
pub(crate) struct Frozen {
    pub bodies: Vec<usize>,
    /// Up to this time every body is kept, unless it is 0.
    before: f64,
    influence: Influence,
    /// Their motion, unless other bodies may knock them.
    guarded: Option<Vec<Segments>>,
}

impl Frozen {
    /// These bodies move exactly as in the recording. So does another, until it last touches one of them.
    pub fn exactly(scene: &Scene, recording: &Recording, bodies: Vec<usize>) -> Self {
        let all = (0..scene.blueprint().bodies.len()).map(|body| recording.segments(body).clone());
        Self { guarded: Some(all.collect()), ..Self::unless_knocked(scene, recording, bodies) }
    }

    pub fn unless_knocked(scene: &Scene, recording: &Recording, bodies: Vec<usize>) -> Self {
        let subjects: Vec<_> = bodies.iter().map(|&body| (body, f64::MAX)).collect();
        Self { influence: Influence::on(scene, recording, &subjects), bodies, before: 0.0, guarded: None }
    }

    pub fn and_all_before(self, before: f64) -> Self {
        Self { before, ..self }
    }

    /// For an excerpt that has these bodies.
    pub fn excerpt(&self, bodies: &[usize]) -> Self {
        Self {
            bodies: self.bodies.iter().filter_map(|body| bodies.binary_search(body).ok()).collect(),
            before: self.before,
            influence: self.influence.excerpt(bodies),
            guarded: self.guarded.as_ref().map(|all| bodies.iter().map(|&body| all[body].clone()).collect()),
        }
    }

    /// How far a world must run to show that it keeps all this.
    pub fn horizon(&self, end: f64) -> f64 {
        if self.bodies.is_empty() { self.before } else { end }
    }

    /// Whether a body's state at a time has a bearing on the bodies that are kept.
    pub fn rests_on(&self, body: usize, time: f64) -> bool {
        self.influence.reaches_at(body, time)
    }

    pub fn holds(&self, scene: &Scene, draw: &Draw) -> bool {
        draw.time < self.before || !self.bodies.is_empty() && self.influence.includes(scene, draw)
    }

    /// The first of some bodies that leaves its guarded motion before `end`, and about when.
    pub fn disturbance(&self, recording: &Recording, among: &[usize], end: f64) -> Option<(usize, f64)> {
        let guarded = self.guarded.as_ref()?;
        let differs = |body: usize, time| {
            guarded[body].leading_to(time).is_some_and(|it| it.at(time) != recording.state(body, time))
        };
        let onset = |(body, end): (usize, f64)| {
            let halve = |[from, to]: [f64; 2], _| match 0.5 * (from + to) {
                middle if differs(body, middle) => [from, middle],
                middle => [middle, to],
            };
            (body, (0..HALVINGS).fold([0.0, end], halve)[1])
        };
        let whole = self.bodies.iter().filter(|body| among.contains(body)).map(|&body| (body, end));
        let early = among.iter().filter(|_| self.before > 0.0).map(|&body| (body, self.before));
        let disturbed = whole.chain(early).filter(|&(body, end)| differs(body, end));
        disturbed.map(onset).min_by(|a, b| a.1.total_cmp(&b.1))
    }
}
