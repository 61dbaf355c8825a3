//! Bodies that one table makes: copies, pieces, or the limbs of a ragdoll.

use std::collections::HashSet;
use std::sync::Arc;

use manyworlds_shot::{BodyGroup, Region, Shot};

use super::marker::outline;
use crate::render::LineSegment;

pub struct Family {
    /// The name in its table. A ragdoll's first body has this name too.
    pub name: String,
    pub bodies: Vec<usize>,
    /// Its place among the shot's ragdolls, if it is one.
    pub ragdoll: Option<usize>,
    /// Where copies were scattered, and the edges of that.
    pub scatter: Option<(Region, Arc<[LineSegment]>)>,
}

pub fn families(shot: &Shot) -> Vec<Family> {
    let mut firsts = HashSet::new();
    let is_numbered = |group: &&BodyGroup| {
        let (first, name) = (&shot.bodies[group.bodies[0]], format!("{}.1", group.name));
        first.name == name || first.uncut().name == name
    };
    // The pieces of a fractured copy belong to the family of all the copies, whose group comes before theirs.
    let copies = shot.groups.iter().filter(is_numbered).filter(|group| {
        let is_new = firsts.insert(group.bodies[0]);
        firsts.extend(group.bodies.iter().filter(|&&body| shot.bodies[body].piece.is_some()));
        is_new
    });
    let copies = copies.map(|group| Family {
        name: group.name.clone(),
        bodies: group.bodies.clone(),
        ragdoll: None,
        scatter: group.scatter.clone().map(|region| (region.clone(), outline(&region))),
    });
    let ragdolls = shot.ragdolls.iter().enumerate().map(|(index, ragdoll)| Family {
        name: ragdoll.name.clone(),
        bodies: ragdoll.bodies.clone().collect(),
        ragdoll: Some(index),
        scatter: None,
    });
    copies.chain(ragdolls).collect()
}
