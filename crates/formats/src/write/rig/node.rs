//! One node of the hierarchy that is written.

use std::borrow::Cow;
use std::sync::Arc;

use nalgebra::Isometry3;

use super::SAME;
use crate::write::keep_sign;
use crate::{BodySamples, Color, Lens, Mesh, Space, Timeline, Transform};

#[derive(Clone, Default)]
pub struct RigNode {
    pub name: String,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// Against the parent. One for each key if it is animated, else one.
    pub keys: Vec<Transform>,
    /// The motion of a moving body that has no node in the original. Until it is [`Self::sampled`], it has only its first key.
    pub motion: Option<(BodySamples, Space)>,
    pub animated: bool,
    /// Whether a body takes it away from where the original has it.
    pub driven: bool,
    /// It is hidden before this key, with all below it.
    pub first_key: usize,
    /// It is hidden again from this key on, if the timeline has it.
    pub end_key: Option<usize>,
    /// The name of the fractured body that it is, or is a piece of. Nodes that have the same share their materials.
    pub whole: Option<String>,
    pub mesh: Option<Arc<Mesh>>,
    /// In place of its mesh's own colours.
    pub paint: Option<Color>,
    /// Its camera's lens: one for each key if it zooms, else one. Empty if it has no camera.
    pub lenses: Vec<Lens>,
}

impl RigNode {
    /// With all of its keys.
    pub fn sampled(&self, timeline: &Timeline) -> Cow<'_, Self> {
        let Some((states, space)) = &self.motion else { return Cow::Borrowed(self) };
        let mut keys = Vec::from_iter((0..timeline.keys()).map(|key| converted(states, key, *space)));
        keep_sign(keys.iter_mut().map(|key| &mut key.rotation));
        Cow::Owned(Self { keys, ..self.clone() })
    }

    pub fn is_shown(&self, key: usize) -> bool {
        key >= self.first_key && self.end_key.is_none_or(|end| key < end)
    }

    pub fn is_ever_hidden(&self) -> bool {
        self.first_key > 0 || self.end_key.is_some()
    }

    /// The keys at which it appears or vanishes.
    pub fn switches(&self, timeline: &Timeline) -> Vec<usize> {
        let ends = [self.first_key].into_iter().chain(self.end_key);
        let is_switch = |&key: &usize| {
            (1..timeline.keys()).contains(&key) && self.is_shown(key) != self.is_shown(key - 1)
        };
        ends.filter(is_switch).collect()
    }

    pub fn scale_changes(&self) -> bool {
        scale_changes(&self.keys)
    }
}

pub fn converted(states: &BodySamples, key: usize, space: Space) -> Transform {
    let pose = states.at(key).pose;
    Isometry3::from_parts(space.point(&pose.translation.vector).into(), space.rotation(&pose.rotation)).into()
}

pub fn scale_changes(keys: &[Transform]) -> bool {
    let first = keys[0].scale;
    keys.iter().any(|key| (key.scale - first).amax() > SAME * first.amax())
}
