//! All that decides a shot's motion, in a form that can be compared with another shot's.

use manyworlds_physics::{Blueprint, Role, key_of};
use serde::Serialize;

use crate::cache;

/// Tells whether an edit has left a shot's worlds as they were. Never store it.
#[derive(Debug, PartialEq, Serialize)]
pub struct MotionSignature {
    /// A hash of the blueprint in the engine's own order, without its names and keyframes.
    key: u64,
    /// The time and a hash of each keyframe, for each body that has any in that order, and for gravity and the wind.
    keyframes: Vec<Vec<(f64, u64)>>,
    duration: f64,
    /// The key of each body's id, as the shot lists them.
    ids: Vec<u64>,
    /// The bodies in order of those keys.
    #[serde(skip)]
    by_id: Vec<usize>,
}

impl MotionSignature {
    /// Shapes go by their keys, since a blueprint is encoded without them.
    pub(crate) fn new(duration: f64, blueprint: &Blueprint, shape_keys: &[u64]) -> Self {
        let order = blueprint.order();
        let (mut bare, mut keyframes) = (blueprint.listed_in(&order), Vec::new());
        for body in bare.bodies.iter_mut().chain(bare.wholes.iter_mut().map(|whole| &mut whole.body)) {
            body.name.clear();
            if let Role::Animated { keyframes: own, .. } = &mut body.role {
                keyframes.push(own.drain(..).map(|key| (key.time, cache::hash_encoded(key))).collect());
            }
        }
        for keys in [&mut bare.gravity_keys, &mut bare.wind_keys] {
            keyframes.push(keys.drain(..).map(|key| (key.0, cache::hash_encoded(key))).collect());
        }
        bare.forces.iter_mut().for_each(|force| force.name.clear());
        let key = cache::hash_encoded((bare, Vec::from_iter(order.bodies.iter().map(|&it| shape_keys[it]))));
        Self::of(key, keyframes, duration, blueprint.bodies.iter().map(|body| key_of(&body.id)).collect())
    }

    /// Of some of its bodies alone. It agrees only with itself.
    pub(crate) fn excerpt(&self, bodies: &[usize]) -> Self {
        let key = cache::hash_encoded((self.motion_key(), bodies));
        Self::of(key, Vec::new(), self.duration, bodies.iter().map(|&body| self.ids[body]).collect())
    }

    fn of(key: u64, keyframes: Vec<Vec<(f64, u64)>>, duration: f64, ids: Vec<u64>) -> Self {
        let mut by_id = Vec::from_iter(0..ids.len());
        by_id.sort_by_key(|&body| ids[body]);
        Self { key, keyframes, duration, ids, by_id }
    }

    /// See [`Shot::motion_key`](crate::Shot::motion_key).
    pub(crate) fn motion_key(&self) -> u64 {
        cache::hash_encoded(self)
    }

    /// Whether a recipe makes the same motion in both, for as long as both last. Their bodies may be listed
    /// in different orders, and one may be keyed further than the other.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let end = self.duration.min(other.duration);
        let heeded = |keys: &[(f64, u64)]| keys.len().min(keys.partition_point(|key| key.0 < end) + 1);
        self.key == other.key
            && self.keyframes.iter().zip(&other.keyframes).all(|(a, b)| a[..heeded(a)] == b[..heeded(b)])
    }

    /// The index that one of its bodies has in another shot.
    pub fn index_in(&self, other: &Self, body: usize) -> Option<usize> {
        let place = other.by_id.binary_search_by_key(self.ids.get(body)?, |&it| other.ids[it]).ok()?;
        Some(other.by_id[place])
    }
}
