//! How different two motions look.

use crate::tuning::score::*;
use manyworlds_physics::{BodyState, Recording, Scene, Shape};
use manyworlds_shot::offset::turn;
use nalgebra::{Vector3, Vector6};

/// The metres that a radian of a body's turn counts as.
pub(crate) fn arm(scene: &Scene, body: usize) -> f64 {
    let is_ball = matches!(&scene.blueprint().bodies[body].parts[..], [only] if matches!(only.shape, Shape::Sphere { .. }));
    scene.radius(body) * if is_ball { BALL_TURN_IN_RADII } else { TURN_IN_RADII }
}

/// Poses of some bodies at some times, which stand for a motion.
#[derive(Clone, Debug, Default)]
pub(crate) struct PoseSamples {
    pub probes: Vec<(usize, f64)>,
    states: Vec<BodyState>,
}

impl PoseSamples {
    /// Leaves out the probes for which there is no state.
    pub fn of(
        probes: impl IntoIterator<Item = (usize, f64)>,
        state: impl Fn(usize, f64) -> Option<BodyState>,
    ) -> Self {
        let known = probes.into_iter().filter_map(|(body, time)| Some(((body, time), state(body, time)?)));
        let (probes, states) = known.unzip();
        Self { probes, states }
    }

    /// With each probe moved.
    pub fn shifted(&self, shift: impl Fn(usize, f64) -> Vector3<f64>) -> Self {
        let mut shifted = self.clone();
        for (state, &(body, time)) in shifted.states.iter_mut().zip(&self.probes) {
            state.position += shift(body, time);
        }
        shifted
    }

    /// The part of it up to a time.
    pub fn until(&self, time: f64) -> Self {
        let (probes, states) = self
            .probes
            .iter()
            .copied()
            .zip(self.states.iter().copied())
            .filter(|(probe, _)| probe.1 <= time)
            .unzip();
        Self { probes, states }
    }

    /// A few even times for each body, the last of them at the end of the span.
    pub fn probes(
        bodies: &[usize],
        [from, to]: [f64; 2],
        in_all: usize,
    ) -> impl Iterator<Item = (usize, f64)> {
        let each = in_all.div_ceil(bodies.len().max(1)).max(3);
        let time = move |left: usize| to - (to - from) * left as f64 / each as f64;
        bodies.iter().flat_map(move |&body| (0..each).rev().map(move |left| (body, time(left))))
    }

    /// For each probe, how a recording differs: the shift and the turn, both in metres. They are scaled so that
    /// the norm of all is their root mean square.
    pub fn offsets(&self, scene: &Scene, recording: &Recording) -> impl Iterator<Item = Vector6<f64>> {
        self.probes.iter().zip(&self.states).map(move |(&(body, time), known)| {
            let state = recording.state(body, time);
            let shift = state.position - known.position;
            let turn = turn(&known.rotation, &state.rotation) * arm(scene, body);
            Vector6::new(shift.x, shift.y, shift.z, turn.x, turn.y, turn.z) * self.weight()
        })
    }

    /// Of each probe.
    pub fn weight(&self) -> f64 {
        (self.probes.len() as f64).recip().sqrt()
    }

    /// How far a recording strays from it, in metres.
    pub fn distance(&self, scene: &Scene, recording: &Recording) -> f64 {
        self.offsets(scene, recording).map(|offset| offset.norm_squared()).sum::<f64>().sqrt()
    }
}
