//! Which bodies of a store's shot its worlds are of. A later reader may find more in the same text, or other roles.

use std::collections::HashMap;
use std::mem::discriminant;

use manyworlds_physics::{Keyframe, Role};
use manyworlds_shot::Shot;

use crate::Error;
use crate::layout::{BodyLayout, Layout, Slot};

/// Each body's id and name.
type Stored<'a> = Vec<(&'a str, &'a str)>;

pub(super) fn encode(shot: &Shot) -> Result<Vec<u8>, Error> {
    let stored: Stored = shot.scene.blueprint().bodies.iter().map(|it| (&*it.id, &*it.name)).collect();
    super::encode(&stored, "the list of bodies")
}

/// The ids.
pub(super) fn decode(bytes: &[u8]) -> Option<Vec<String>> {
    Some(super::decode::<Stored>(bytes)?.into_iter().map(|(id, _)| id.into()).collect())
}

/// The shot with just the layout's bodies, in the roles that they have there. `None` if it lacks any.
pub(super) fn conform(shot: Shot, layout: &Layout, ids: &[String]) -> Option<Shot> {
    let bodies = &shot.scene.blueprint().bodies;
    let mut indices: HashMap<_, _> = bodies.iter().map(|body| &body.id).zip(0..).collect();
    let by_id: Option<Vec<usize>> = ids.iter().map(|id| indices.remove(id)).collect();
    let cast = by_id.filter(|it| it.len() == layout.bodies.len()).or_else(|| by_likeness(&shot, layout))?;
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

/// For a store that lists no ids. Bodies keep their order, and only an imported node that no table names can have
/// become one since. Where that leaves a choice, the first that is most like the stored body is taken.
fn by_likeness(shot: &Shot, layout: &Layout) -> Option<Vec<usize>> {
    let may_be_new = |body: usize| shot.bodies[body].binding.is_some() && shot.bodies[body].table.is_none();
    let doubtful = Vec::from_iter((0..shot.bodies.len()).filter(|&body| may_be_new(body)));
    let (mut next, mut surplus) = (0, shot.bodies.len().checked_sub(layout.bodies.len())?);
    let choose = |stored: &BodyLayout| {
        let differences = |&body: &usize| {
            let own = BodyLayout::of(&shot.scene, body, 0);
            let has_moved = matches!(stored.slot, Slot::Fixed(..)) && own.slot != stored.slot;
            let has_grown = (own.center, own.tolerance) != (stored.center, stored.tolerance);
            (discriminant(&own.slot) != discriminant(&stored.slot), has_moved, has_grown)
        };
        let reach = (next..next + surplus).take_while(|&body| may_be_new(body)).count();
        let leaves_enough = |&body: &usize| {
            doubtful.len() - doubtful.partition_point(|&it| it <= body) + body >= next + surplus
        };
        let body = (next..=next + reach).filter(leaves_enough).min_by_key(differences)?;
        (surplus, next) = (surplus - (body - next), body + 1);
        Some(body)
    };
    layout.bodies.iter().map(choose).collect()
}
