//! A world's motion, read off at each key.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use manyworlds_formats::{
    self as formats, Animation, AnimationTrack, BodySample, BodySamples, CameraTrack, Timeline, same_name,
};
use manyworlds_physics::Role;
use manyworlds_shot::{Camera, Clock, Shot, ShotBody, is_born, rests};

use crate::{Motion, Playable};

/// How near a shot's camera sees, in metres: close enough for a shot of a die.
const NEAR: f64 = 0.01;

/// The clip is named for the file, so that several takes can be told apart in one program.
pub fn sample(path: &Path, shot: &Shot, motion: &Motion, timeline: Timeline) -> Animation {
    let clock = &shot.clock();
    // The copies that one table makes share a mesh, so that they are written as instances of it.
    // So do painted bodies, and those of layers, that have one look.
    let (mut meshes, mut looks, paint) = (BTreeMap::new(), BTreeMap::new(), motion.paint(shot));
    let keys = Arc::<[f64]>::from_iter(times(&timeline, clock, false));
    let track = |(index, body): (usize, &ShotBody)| {
        let (birth, motion, times) = (motion.birth(index), motion.clone(), keys.clone());
        let state = move |key: usize| {
            let state = motion.state(index, times[key]);
            BodySample { pose: state.pose(), velocity: state.velocity, spin: state.spin }
        };
        AnimationTrack {
            name: body.name.clone(),
            fixed: is_fixed(shot, index),
            states: BodySamples::new(state),
            first_key: keys.partition_point(|&time| !is_born(birth, time)),
            mesh: match body.table {
                _ if body.binding.is_some() => Arc::default(),
                _ if body.piece.is_some() => body.mesh(),
                _ if body.layer.is_some() || paint[index].is_some() => {
                    Arc::clone(looks.entry(body.look_key()).or_insert_with(|| body.mesh()))
                }
                Some(table) => Arc::clone(meshes.entry(table).or_insert_with(|| body.mesh())),
                None => body.mesh(),
            },
            binding: body.binding,
            paint: paint[index],
        }
    };
    let pose = |body: usize, time: f64| motion.state(body, time).pose();
    let imported =
        shot.import.iter().flat_map(|original| &original.scene.nodes).filter(|node| node.camera.is_some());
    let own_cameras = shot
        .cameras
        .iter()
        .filter(|camera| !imported.clone().any(|node| same_name(&node.name, &camera.name)));
    let tracks = Vec::from_iter(shot.bodies.iter().enumerate().map(track));
    Animation {
        name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
        wholes: super::wholes::sample(shot, &tracks, keys.len()),
        tracks,
        figures: shot.ragdolls.iter().map(|ragdoll| ragdoll.figure(&shot.bodies, &keys, pose)).collect(),
        views: own_cameras.map(|camera| view(camera, &timeline, clock)).collect(),
        original: shot.import.clone(),
        timeline,
    }
}

pub fn is_fixed(shot: &Shot, body: usize) -> bool {
    matches!(shot.scene.blueprint().bodies[body].role, Role::Fixed)
}

pub fn moves_at(shot: &Shot, motion: &Motion, time: f64) -> bool {
    (0..shot.bodies.len()).any(|body| !rests(&motion.state(body, time)))
}

/// The physical time of each key.
fn times(timeline: &Timeline, clock: &Clock, still: bool) -> impl Iterator<Item = f64> {
    (0..if still { 1 } else { timeline.keys() }).map(|key| clock.physical(timeline.time(key)))
}

fn view(camera: &Camera, timeline: &Timeline, clock: &Clock) -> CameraTrack {
    let lens = |time: f64| formats::Lens {
        projection: camera.projection(time),
        aspect: Some(camera.aspect),
        sensor_width: camera.sensor_width,
        near: NEAR,
        far: None,
    };
    CameraTrack {
        name: camera.name.clone(),
        lenses: times(timeline, clock, !camera.zooms()).map(lens).collect(),
        poses: times(timeline, clock, !camera.moves()).map(|time| camera.pose(time)).collect(),
    }
}
