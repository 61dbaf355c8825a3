//! What can affect what: a parameter matters only after its time, and only through a chain of touches and
//! of waits to be born.

use std::collections::BTreeSet;

use manyworlds_physics::{Draw, ForceKind, Impact, Recording, Scene, Touch};
use manyworlds_worlds::Linked;

use crate::tuning::tangle::*;

pub(crate) fn is_simulated(scene: &Scene, body: usize) -> bool {
    scene.release(body).is_some()
}

pub(crate) fn simulated(scene: &Scene) -> impl Iterator<Item = usize> {
    (0..scene.blueprint().bodies.len()).filter(|&body| is_simulated(scene, body))
}

/// Pairs of simulated bodies that a joint or a spring ties together, as touches that never end.
pub(crate) fn ties(scene: &Scene) -> impl Iterator<Item = Touch> {
    let blueprint = scene.blueprint();
    let joints = blueprint.joints.iter().filter_map(|joint| Some([joint.body, joint.base?]));
    let springs = blueprint.forces.iter().filter_map(|force| match force.kind {
        ForceKind::Spring(spring) => Some([force.body, spring.other?]),
        ForceKind::Push { .. } | ForceKind::Torque { .. } | ForceKind::Field(_) => None,
    });
    let ties = joints.chain(springs).map(|bodies| Touch { bodies, start: 0.0, end: f64::INFINITY });
    ties.filter(|tie| is_mutual(scene, tie))
}

/// Whether each of the two can move the other.
pub(crate) fn is_mutual(scene: &Scene, touch: &Touch) -> bool {
    touch.bodies.iter().all(|&body| is_simulated(scene, body))
}

/// The simulated bodies that ever touch, or wait for each other, the lesser index first.
pub(crate) fn pairs(scene: &Scene, recording: &Recording) -> BTreeSet<[usize; 2]> {
    let touches = recording.influences().filter(|touch| is_mutual(scene, touch));
    touches.map(|touch| touch.bodies).map(|[a, b]| [a.min(b), a.max(b)]).collect()
}

/// Whether some touches are a **tangle**: so many of them close loops that any early change alters all that follows.
pub(crate) fn is_tangle<'a>(scene: &Scene, touches: impl Iterator<Item = &'a Touch>) -> bool {
    let (mut linked, mut seen) = (Linked::new(scene), BTreeSet::new());
    let pairs = touches.filter(|touch| is_mutual(scene, touch)).map(|touch| touch.bodies);
    pairs.filter(|&[a, b]| seen.insert([a.min(b), a.max(b)]) && !linked.join([a, b])).nth(LOOPS).is_some()
}

/// For each body, the last time at which it can still affect some chosen bodies at chosen times.
pub(crate) struct Influence {
    until: Vec<f64>,
}

impl Influence {
    /// On these bodies, each at its time, in the world of a recording.
    pub fn on(scene: &Scene, recording: &Recording, subjects: &[(usize, f64)]) -> Self {
        Self::since(scene, recording, subjects, 0.0)
    }

    /// The same, by the touches that are not over before a time.
    pub fn since(scene: &Scene, recording: &Recording, subjects: &[(usize, f64)], since: f64) -> Self {
        Self::spread(scene, recording, (subjects, since), |touch, until| until.min(touch.end))
    }

    /// The whole island of the subjects: it also holds bodies that they affect, without which they could not
    /// be simulated apart from the rest.
    pub fn around(scene: &Scene, recording: &Recording, subjects: &[(usize, f64)], since: f64) -> Self {
        Self::spread(scene, recording, (subjects, since), |_, until| until)
    }

    fn spread(
        scene: &Scene,
        recording: &Recording,
        (subjects, since): (&[(usize, f64)], f64),
        passed_on: fn(&Touch, f64) -> f64,
    ) -> Self {
        let mut until = vec![f64::NEG_INFINITY; scene.blueprint().bodies.len()];
        for &(body, time) in subjects.iter().filter(|subject| is_simulated(scene, subject.0)) {
            until[body] = until[body].max(time);
        }
        let touches =
            recording.influences().rev().filter(|touch| touch.end >= since && is_mutual(scene, touch));
        let links: Vec<Touch> = touches.copied().chain(ties(scene)).collect();
        let mut spreading = true;
        while std::mem::take(&mut spreading) {
            for link in &links {
                let [a, b] = link.bodies;
                for (from, to) in [(a, b), (b, a)] {
                    if link.start <= until[from] && passed_on(link, until[from]) > until[to] {
                        until[to] = passed_on(link, until[from]);
                        spreading = true;
                    }
                }
            }
        }
        Self { until }
    }

    /// For an excerpt that has these bodies.
    pub fn excerpt(&self, bodies: &[usize]) -> Self {
        Self { until: bodies.iter().map(|&body| self.until[body]).collect() }
    }

    /// Whether a touch has a bearing on the subjects.
    pub fn heeds(&self, touch: &Touch) -> bool {
        touch.bodies.iter().any(|&body| touch.start <= self.until[body])
    }

    pub fn reaches(&self, body: usize) -> bool {
        self.until[body].is_finite()
    }

    pub fn reaches_at(&self, body: usize, time: f64) -> bool {
        time <= self.until[body]
    }

    pub fn bodies(&self) -> impl Iterator<Item = usize> {
        (0..self.until.len()).filter(|&body| self.reaches(body))
    }

    /// Gravity, the wind and a fixed body's material belong to no simulated body, and may affect any.
    pub fn includes(&self, scene: &Scene, draw: &Draw) -> bool {
        let mut owners =
            draw.bodies.into_iter().flatten().filter(|&body| is_simulated(scene, body)).peekable();
        owners.peek().is_none() || owners.any(|body| draw.time <= self.until[body])
    }
}

/// The time of the latest impact of a body, before it rests, from which the limits of its own impacts might move it
/// by a distance.
pub(crate) fn late_enough(
    scene: &Scene,
    recording: &Recording,
    (body, rest): (usize, f64),
    distance: f64,
) -> Option<f64> {
    let (limits, mut reach) = (scene.blueprint().impact, 0.0);
    let mut own = recording.impacts().iter().rev().filter(|it| it.bodies.contains(&body) && it.time < rest);
    let is_enough = |it: &&Impact| {
        reach += it.speed * (limits.tilt + limits.bounce) * (rest - it.time);
        reach >= distance
    };
    own.find(is_enough).map(|impact| impact.time)
}
