//! Bodies that one table makes: copies, or the limbs of a ragdoll.

use std::sync::Arc;

use manyworlds_shot::{Region, Shot};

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
    let copies = shot.groups.iter().filter(|it| shot.bodies[it.bodies[0]].name == format!("{}.1", it.name));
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
