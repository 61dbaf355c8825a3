//! Many states of one body, as columns.

use manyworlds_physics::BodyState;

/// States of one body, with a row for each in every column, as in an exported CSV file.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StateColumns {
    /// Of the body's origin as modelled, in metres.
    pub position: Vec<[f64; 3]>,
    /// Unit quaternions: x, y, z, w.
    pub rotation: Vec<[f64; 4]>,
    /// Of its centre of mass, in metres a second.
    pub velocity: Vec<[f64; 3]>,
    /// About the world's axes, in degrees a second.
    pub spin: Vec<[f64; 3]>,
    /// Whether it has been born.
    pub visible: Vec<bool>,
}

impl StateColumns {
    /// A body's states in one motion. Each quaternion has the sign that goes on from the one before.
    #[doc(hidden)]
    pub fn along(motion: &crate::Motion, body: usize, times: &[f64]) -> Self {
        let (mut states, birth) = (Self::with_capacity(times.len()), motion.birth(body));
        states.push_path(times, birth, |time| motion.state(body, time));
        states
    }

    pub(crate) fn with_capacity(rows: usize) -> Self {
        Self {
            position: Vec::with_capacity(rows),
            rotation: Vec::with_capacity(rows),
            velocity: Vec::with_capacity(rows),
            spin: Vec::with_capacity(rows),
            visible: Vec::with_capacity(rows),
        }
    }

    pub(crate) fn push_path(&mut self, times: &[f64], birth: f64, state: impl Fn(f64) -> BodyState) {
        let mut last = None;
        for &time in times {
            let BodyState { position, rotation, velocity, spin } = state(time);
            let is_flipped = last.is_some_and(|last| rotation.coords.dot(&last) < 0.0);
            let rotation = if is_flipped { -rotation.coords } else { rotation.coords };
            last = Some(rotation);
            self.position.push(position.into());
            self.rotation.push(rotation.into());
            self.velocity.push(velocity.into());
            self.spin.push(spin.map(f64::to_degrees).into());
            self.visible.push(manyworlds_shot::is_born(birth, time));
        }
    }

    /// The rows of a world that has no motion.
    pub(crate) fn push_unknown(&mut self, rows: usize) {
        let rows = self.visible.len() + rows;
        self.position.resize(rows, [f64::NAN; 3]);
        self.rotation.resize(rows, [f64::NAN; 4]);
        self.velocity.resize(rows, [f64::NAN; 3]);
        self.spin.resize(rows, [f64::NAN; 3]);
        self.visible.resize(rows, false);
    }

    pub(crate) fn joined(parts: &[Self]) -> Self {
        let mut all = Self::with_capacity(parts.iter().map(|part| part.visible.len()).sum());
        for part in parts {
            all.position.extend_from_slice(&part.position);
            all.rotation.extend_from_slice(&part.rotation);
            all.velocity.extend_from_slice(&part.velocity);
            all.spin.extend_from_slice(&part.spin);
            all.visible.extend_from_slice(&part.visible);
        }
        all
    }
}
