//! Fractured bodies as they are with no cracks, which are shown until they break.

use std::collections::BTreeMap;
use std::sync::Arc;

use manyworlds_formats::{AnimationTrack, BodySample, BodySamples, WholeTrack};
use manyworlds_shot::Shot;

/// `tracks` has one for each body. The break is read from the poses, so that it is found for a layer's bodies too.
pub fn sample(shot: &Shot, tracks: &[AnimationTrack], keys: usize) -> Vec<WholeTrack> {
    let mut meshes = BTreeMap::new();
    let each = shot.wholes().filter_map(|(whole, pieces)| {
        let own = &tracks[pieces.clone()];
        let is_broken = |&key: &usize| whole.unbroken_pose(|piece| own[piece].states.at(key).pose).is_none();
        // Paint differs from piece to piece, so those that have any are shown from the start.
        let is_painted = own.iter().any(|track| track.paint.is_some());
        let broken_key = if is_painted { 0 } else { (0..keys).find(is_broken).unwrap_or(keys) };
        let (piece, states) = (shot.bodies[pieces.start].piece.clone()?, own[0].states.clone());
        // It stays where it was last seen, and does not fly off with one piece while it fades.
        let state = move |key: usize| {
            let own = states.at(key.min(broken_key.saturating_sub(1)));
            let velocity = piece.whole_velocity(&own.pose, &own.velocity, &own.spin);
            BodySample { pose: piece.whole_pose(&own.pose), velocity, spin: own.spin }
        };
        let binding = whole.shown.binding.filter(|_| shot.is_written_onto_its_scene(pieces.start));
        let mesh = match binding {
            Some(_) => Arc::default(),
            None => Arc::clone(meshes.entry(whole.shown.look_key()).or_insert_with(|| whole.shown.mesh())),
        };
        let (name, states) = (whole.shown.name.clone(), BodySamples::new(state));
        let track = AnimationTrack { name, states, mesh, binding, paint: None, ..own[0].clone() };
        Some(WholeTrack { track, pieces, broken_key })
    });
    each.collect()
}
