//! A world's motion, read off at each key.

use std::path::Path;
use std::sync::Arc;

use manyworlds_formats::{self as formats, Animation, Projection, State, Timeline, Track, View};
use manyworlds_physics::{Impact, Role};
use manyworlds_shot::{Camera, Lens, RESTING_SPEED, RESTING_SPIN, Shot};
use nalgebra::Isometry3;

use crate::Motion;

/// How near a shot's camera sees, in metres: close enough for a shot of a die.
const NEAR: f64 = 0.01;

/// The clip is named for the file, so that several takes can be told apart in one program.
pub fn sample(path: &Path, shot: &Shot, motion: &Motion, timeline: Timeline) -> Animation {
    let track = |(index, body): (usize, &manyworlds_shot::Body)| {
        let fixed = is_fixed(shot, index);
        let state = |time: f64| {
            let state = motion.state(index, time);
            let pose = Isometry3::from_parts(state.position.into(), state.rotation);
            State { pose, velocity: state.velocity, spin: state.spin }
        };
        Track {
            name: body.name.clone(),
            fixed,
            states: times(&timeline, fixed).map(state).collect(),
            mesh: if body.binding.is_some() { Arc::default() } else { body.mesh() },
            binding: body.binding,
        }
    };
    let imported =
        shot.import.iter().flat_map(|original| &original.scene.nodes).filter(|node| node.camera.is_some());
    let own_cameras =
        shot.cameras.iter().filter(|camera| !imported.clone().any(|node| node.name == camera.name));
    Animation {
        name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
        timeline,
        tracks: shot.bodies.iter().enumerate().map(track).collect(),
        views: own_cameras.map(|camera| view(camera, &timeline)).collect(),
        original: shot.import.clone(),
    }
}

/// Those up to the last frame.
pub fn impacts(shot: &Shot, impacts: &[Impact], timeline: &Timeline) -> Vec<formats::Impact> {
    let end = timeline.time(timeline.keys() - 1).max(shot.duration);
    let named = |impact: &Impact| {
        // The first of the two is one that moves, since it is what a sound or an effect belongs to.
        let [a, b] = impact.bodies;
        let (bodies, normal) =
            if is_fixed(shot, a) { ([b, a], -impact.normal) } else { ([a, b], impact.normal) };
        let Impact { time, point, speed, impulse, .. } = *impact;
        formats::Impact {
            time,
            bodies: bodies.map(|body| shot.bodies[body].name.clone()),
            point,
            normal,
            speed,
            impulse,
        }
    };
    impacts.iter().filter(|impact| impact.time <= end).map(named).collect()
}

pub fn is_fixed(shot: &Shot, body: usize) -> bool {
    matches!(shot.scene.blueprint().bodies[body].role, Role::Fixed)
}

pub fn moves_at(shot: &Shot, motion: &Motion, time: f64) -> bool {
    let mut states = (0..shot.bodies.len()).map(|body| motion.state(body, time));
    states.any(|state| state.velocity.norm() > RESTING_SPEED || state.spin.norm() > RESTING_SPIN)
}

fn times(timeline: &Timeline, still: bool) -> impl Iterator<Item = f64> {
    (0..if still { 1 } else { timeline.keys() }).map(|key| timeline.time(key))
}

fn view(camera: &Camera, timeline: &Timeline) -> View {
    let projection = match camera.lens {
        Lens::Perspective { fov } => Projection::Perspective { fov },
        Lens::Orthographic { height } => Projection::Orthographic { height },
    };
    View {
        name: camera.name.clone(),
        camera: formats::Camera { projection, aspect: Some(camera.aspect), near: NEAR, far: None },
        poses: times(timeline, camera.is_still()).map(|time| camera.pose(time)).collect(),
    }
}
