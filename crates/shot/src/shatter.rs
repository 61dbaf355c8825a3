//! Putting pieces in the place of the body that they were cut from.
//!
//! Copies are scattered, presets are scaled and overlaps are found for whole bodies. So until [`install`], the whole
//! has the index of its first piece, and the indices of the others are reserved by bodies that never appear.

use std::sync::Arc;

use manyworlds_physics::{Blueprint, Body, Bond, CollisionFilter, MassProperties, Material, Whole};
use nalgebra::{Isometry3, Translation3, Vector3};

use crate::draft::{Draft, DraftFracture, Weight};
use crate::preset::Preset;
use crate::shape::{DraftShape, ShapeSource};
use crate::{ShotBody, ShotPiece, ShotWhole, StandIn, Visual, VisualShape, cache, limits};

/// A time after the end of any shot.
const NEVER: f64 = 2.0 * *limits::DURATION.end();

/// What keeps the index of a whole's piece, which is counted from 0.
pub fn reserved(whole: &Draft, number: usize) -> Draft {
    let mut draft = Draft::new(&format!("{}.{}", whole.body.name, number + 1), whole.offset);
    draft.body.id = format!("{}.{}", whole.body.id, number + 1);
    (draft.body.born, draft.body.filter) = (NEVER, CollisionFilter::NONE);
    draft.shown = vec![DraftShape::new(ShapeSource::Primitive(VisualShape::Sphere { radius: 1.0 }))];
    draft.variation.preset = Some(Preset::None);
    draft
}

fn fractures(drafts: &[Draft]) -> impl Iterator<Item = (usize, &DraftFracture)> {
    drafts.iter().enumerate().filter_map(|(first, draft)| Some((first, draft.fracture.as_ref()?)))
}

/// Gives the pieces their names and looks, and the hashes of their shapes.
pub fn show(drafts: &[Draft], bodies: &[Body], shown: &mut [ShotBody], shape_keys: &mut [u64]) {
    for (first, DraftFracture { body: cut, .. }) in fractures(drafts) {
        let (center, shape) = (bodies[first].mass.center, cut.shape.clone());
        let whole = Arc::new(ShotWhole { shown: shown[first].clone(), center, shape });
        let key = cache::hash((shape_keys[first], cut.shape.key));
        for (number, (mesh, shard)) in cut.meshes.iter().zip(&cut.shape.fractured.pieces).enumerate() {
            let geometry = VisualShape::Mesh(mesh.clone());
            let triangles = shard.hulls.iter().map(|hull| hull.triangles.len()).sum();
            shown[first + number] = ShotBody {
                name: format!("{}.{}", whole.shown.name, number + 1),
                visuals: vec![Visual { geometry, pose: Isometry3::identity(), color: None }],
                stand_ins: vec![StandIn::Hulls { count: shard.hulls.len(), triangles, error: shard.error }],
                binding: None,
                piece: Some(ShotPiece { whole: whole.clone(), number }),
                ..whole.shown.clone()
            };
            shape_keys[first + number] = cache::hash((key, number));
        }
    }
}

/// Sets each whole aside, and puts its pieces where they lie in it. Returns the bodies as they were, if there is any.
pub fn install(drafts: &mut [Draft], blueprint: &mut Blueprint) -> Option<Vec<Body>> {
    let firsts = Vec::from_iter(fractures(drafts).map(|(first, fracture)| (first, fracture.clone())));
    let plain = (!firsts.is_empty()).then(|| blueprint.bodies.clone());
    for (first, DraftFracture { body: cut, breaks_at, .. }) in firsts {
        let (mut whole, shards) = (blueprint.bodies[first].clone(), &cut.shape.fractured.pieces);
        let solid = cut.shape.solid;
        if !whole.role.is_simulated() {
            // A set is not weighed, and its holes are not closed.
            whole.mass = match drafts[first].weight {
                Weight::Density(density) => solid.denser(density),
                Weight::Mass(mass) => solid.weighing(mass),
            };
        }
        let (rest, pieces) = (drafts[first].rest, first..first + shards.len());
        whole.ignores.retain(|it| !pieces.contains(&it.other));
        for (number, shard) in shards.iter().enumerate() {
            let share = shard.mass.mass / solid.mass;
            let mass = shard.mass.weighing(share * whole.mass.mass);
            let parts = cut.shape.parts[number].clone();
            blueprint.bodies[first + number] = Body { parts, ..piece(&whole, number, mass) };
            drafts[first + number].rest = rest.map(|rest| rest * Translation3::from(mass.center));
        }
        let bond = |pair: &[usize; 2]| Bond { bodies: pair.map(|piece| first + piece), breaks_at };
        blueprint.bonds.extend(cut.shape.fractured.bonds.iter().map(bond));
        blueprint.wholes.push(Whole { pieces: pieces.collect(), body: whole });
    }
    plain
}

/// With no parts. `mass` is in the whole's frame.
fn piece(whole: &Body, number: usize, mass: MassProperties) -> Body {
    let arm = whole.pose.rotation * (mass.center - whole.mass.center);
    // Drag goes with the area.
    let length = libm::cbrt(mass.mass / whole.mass.mass);
    let own = MassProperties { center: Vector3::zeros(), ..mass };
    Body {
        id: format!("{}.{}", whole.id, number + 1),
        pose: whole.pose * Translation3::from(mass.center),
        velocity: whole.velocity + whole.spin.cross(&arm),
        spin: whole.spin,
        material: Material {
            drag: whole.material.drag * length * length,
            rolling_radius: None,
            ..whole.material
        },
        born: whole.born,
        ignores: whole.ignores.clone(),
        damping: whole.damping,
        gravity_factor: whole.gravity_factor,
        starts_asleep: whole.starts_asleep,
        filter: whole.filter,
        ..Body::new(format!("{}.{}", whole.name, number + 1), Vec::new(), own)
    }
}

/// The scene as it starts, with the `plain` bodies that [`install`] returned. Its joints say only what they join.
pub fn unbroken(blueprint: &Blueprint, plain: Vec<Body>) -> Blueprint {
    let mut owners = Vec::from_iter(0..plain.len());
    for Whole { pieces, .. } in &blueprint.wholes {
        pieces.iter().for_each(|&piece| owners[piece] = pieces[0]);
    }
    let mut joints = blueprint.joints.clone();
    for end in joints.iter_mut().flat_map(|joint| joint.base.iter_mut().chain([&mut joint.body])) {
        *end = owners[*end];
    }
    joints.retain(|joint| joint.base != Some(joint.body));
    Blueprint { gravity: blueprint.gravity, bodies: plain, joints, ..Blueprint::default() }
}

/// Gives the bodies and the wholes the limits that they have in the [`unbroken`] scene.
pub fn copy_limits(unbroken: &Blueprint, blueprint: &mut Blueprint) {
    blueprint.bodies.iter_mut().zip(&unbroken.bodies).for_each(|(body, plain)| body.vary = plain.vary);
    for Whole { pieces, body } in &mut blueprint.wholes {
        body.vary = std::mem::take(&mut blueprint.bodies[pieces[0]].vary);
    }
}
