//! What a USD export needs to know of a shot.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use manyworlds_formats::{Animation, BodySample, BodySamples, UsdOptions, folder_of};
use manyworlds_shot::Shot;

/// `stores` are the files that the world was read from. For an instancer, this changes the animation's velocities.
pub fn options(shot: &Shot, stores: &[PathBuf], instancer: bool, animation: &mut Animation) -> UsdOptions {
    if instancer {
        blur_velocities(shot, animation);
    }
    // A store has its shot's path as it was typed, most likely in this folder or in the store's.
    let typed = Path::new(&shot.source.name);
    let guesses = stores.iter().map(|store| folder_of(store).join(typed)).chain([typed.into()]);
    UsdOptions {
        instancer,
        inputs: shot.inputs.iter().cloned().chain(guesses).chain(stores.to_vec()).collect(),
    }
}

/// A renderer blurs a point along its origin's velocity, in seconds on screen.
fn blur_velocities(shot: &Shot, animation: &mut Animation) {
    let (clock, timeline) = (shot.clock(), &animation.timeline);
    let speeds = (0..timeline.keys()).map(|key| clock.speed_at(clock.physical(timeline.time(key))));
    let speeds = Arc::<[f64]>::from_iter(speeds);
    let bodies =
        animation.tracks.iter_mut().zip(shot.scene.blueprint().bodies.iter().map(|it| it.mass.center));
    let wholes = animation
        .wholes
        .iter_mut()
        .zip(shot.wholes())
        .map(|(own, (whole, _))| (&mut own.track, whole.center));
    for (track, center) in bodies.chain(wholes) {
        let (states, speeds) = (track.states.clone(), speeds.clone());
        track.states = BodySamples::new(move |key| {
            let BodySample { pose, velocity, spin } = states.at(key);
            let velocity = velocity - spin.cross(&(pose.rotation * center));
            BodySample { pose, velocity: velocity * speeds[key], spin: spin * speeds[key] }
        });
    }
}
