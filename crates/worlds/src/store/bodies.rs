//! Which bodies of a store's shot its worlds are of. A later reader may find more in the same text, or other roles.

use std::collections::HashMap;
use std::mem::discriminant;

use manyworlds_physics::{Keyframe, Role};
use manyworlds_shot::Shot;

use crate::Error;
use crate::layout::{BodyLayout, RecordLayout, Slot};

/// Each body's id and name.
type BodyList<'a> = Vec<(&'a str, &'a str)>;

pub(super) fn encode(shot: &Shot) -> Result<Vec<u8>, Error> {
    let stored: BodyList = shot.scene.blueprint().bodies.iter().map(|it| (&*it.id, &*it.name)).collect();
    crate::encoding::encode(&stored, "the list of bodies")
}

/// The ids.
pub(super) fn decode(bytes: &[u8]) -> Option<Vec<String>> {
    Some(crate::encoding::decode::<BodyList>(bytes)?.into_iter().map(|(id, _)| id.into()).collect())
}

/// The shot with just the layout's bodies, in the roles that they have there. `None` if it lacks any.
/// With no `ids`, the layout's bodies are taken to be all of the shot's.
pub(super) fn conform(shot: Shot, layout: &RecordLayout, ids: &[String]) -> Option<Shot> {
    let bodies = &shot.scene.blueprint().bodies;
    let mut indices: HashMap<_, _> = bodies.iter().map(|body| &body.id).zip(0..).collect();
    let cast: Vec<usize> = match ids {
        [] => (0..bodies.len()).collect(),
        _ => ids.iter().map(|id| indices.remove(id)).collect::<Option<_>>()?,
    };
    if cast.len() != layout.bodies.len() {
        return None;
    }
    let keeps_role = |(&body, stored): (&usize, &BodyLayout)| {
        discriminant(&BodyLayout::of(&shot.scene, body, 0).slot) == discriminant(&stored.slot)
    };
    if cast.iter().copied().eq(0..bodies.len()) && cast.iter().zip(&layout.bodies).all(keeps_role) {
        return Some(shot);
    }
    let role = |(&body, stored): (&usize, &BodyLayout)| {
        let (position, rotation) = (bodies[body].pose.translation.vector, bodies[body].pose.rotation);
        let role = match stored.slot {
            _ if keeps_role((&body, stored)) => bodies[body].role.clone(),
            Slot::Fixed(..) => Role::Fixed,
            Slot::Shared(_) => {
                Role::Animated { keyframes: vec![Keyframe { time: 0.0, position, rotation }], release: None }
            }
            Slot::Own(_) => Role::Loose,
        };
        (body, role)
    };
    Some(shot.as_stored(cast.iter().zip(&layout.bodies).map(role).collect()))
}
