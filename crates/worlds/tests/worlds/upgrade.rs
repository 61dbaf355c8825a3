//! Stores that another version made.

use std::path::Path;

use manyworlds_physics::Parameters;
use manyworlds_shot::{Shot, Source};
use manyworlds_worlds::{Error, Fidelity, Motion, Plan, Recipe, Sampler, Worlds};
use nalgebra::{UnitQuaternion, Vector3};

use crate::shots::{DIE, grown, sample, sampler, times, want};
use crate::stores::{Scratch, chunks, fill, of_another_engine, seal};

fn fixture(name: &str) -> Worlds {
    Worlds::open(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)).unwrap()
}

/// Holds a world of the fixtures' shot to mechanics, and so to no engine. Under a gravity of 10, a ball with a
/// bounce of a half falls 1.25 m and slides along X at 1 ± 0.5 m/s. A cube, from a mesh file, is thrown up at
/// 8 m/s, turning 200° a second about Y.
fn check_motion(worlds: &Worlds, id: u64, within: [f64; 2]) {
    let (motion, scene) = (worlds.motion(id).unwrap(), &worlds.shot().scene);
    let speed = 1.0 + 0.5 * worlds.recipe(id).unwrap().share(&scene.varied()[0]);
    for time in times(1.2, 241) {
        let height = match time {
            ..0.5 => 1.25 - 5.0 * time * time,
            0.5..1.0 => 5.0 * (time - 0.5) * (1.0 - time),
            _ => 5.0 * (time - 1.0) * (1.25 - time),
        };
        let (ball, cube) = (motion.state(1, time), motion.state(2, time));
        assert!(
            (ball.position - Vector3::new(speed * time, 0.1 + height, 0.0)).norm() < within[0],
            "at {time} s"
        );
        assert!((cube.position - Vector3::new(0.0, 1.0 + (8.0 - 5.0 * time) * time, 3.0)).norm() < within[0]);
        let turned = UnitQuaternion::from_scaled_axis(Vector3::y() * (200.0 * time).to_radians());
        assert!(cube.rotation.angle_to(&turned) < within[1], "at {time} s");
    }
}

#[test]
fn a_store_of_format_1_opens_with_its_mesh_and_its_motion() {
    let worlds = fixture("format-1.worlds");
    assert_eq!((worlds.count(), worlds.replays(), worlds.shot().source.files.len()), (8, false, 1));
    (0..8).for_each(|id| check_motion(&worlds, id, [1e-3, worlds.tolerance(2).angle]));
    assert_eq!(
        worlds.find(&[want(worlds.shot(), "body = 'ball', hits = 'floor', times = 2")]).matches.count(),
        8
    );
    assert_eq!(worlds.damage(), None);
}

#[test]
fn a_take_of_format_1_keeps_its_motion_and_its_impacts() {
    let take = fixture("format-1-take.worlds");
    check_motion(&take, 0, [1e-5, 1e-6]);
    let times =
        Vec::from_iter(take.motion(0).unwrap().impacts().unwrap().iter().map(|it| (it.time * 1e4).round()));
    assert_eq!(times, [5000.0, 10_000.0]);
}

#[test]
fn under_another_engine_the_stored_paths_are_the_truth_and_no_world_is_added() {
    let scratch = Scratch::new();
    let path = scratch.write("old", &of_another_engine(scratch.bytes_of(&sample(DIE, 5))));
    let old = Worlds::open(&path).unwrap();
    old.take(3).unwrap().save(&scratch.path("take")).unwrap();
    for motion in [old.motion(3).unwrap(), Worlds::open(&scratch.path("take")).unwrap().motion(0).unwrap()] {
        assert_eq!(motion.fidelity(), Fidelity::Compressed);
        assert!(times(3.0, 50).all(|time| motion.state(1, time) == old.world(3).unwrap().state(1, time)));
    }
    assert!(matches!(fill(&sampler(DIE), &path, 0..9), Err(Error::Mismatch { .. })));
}

#[test]
fn a_take_plays_bit_for_bit_the_same_under_another_engine() {
    let (scratch, take) = (Scratch::new(), sample(DIE, 5).take(3).unwrap());
    let old = Worlds::open(&scratch.write("old", &of_another_engine(scratch.bytes_of(&take)))).unwrap();
    let (before, after) = (take.motion(0).unwrap(), old.take(0).unwrap().motion(0).unwrap());
    assert!(!old.replays() && times(3.0, 997).all(|time| before.state(1, time) == after.state(1, time)));
}

#[test]
fn a_world_that_replays_otherwise_under_the_same_fingerprint_keeps_its_stored_motion() {
    let (scratch, worlds) = (Scratch::new(), sample(DIE, 5));
    let mut bytes = scratch.bytes_of(&worlds);
    let (shot, at) = (chunks(&bytes)[1].0.clone(), bytes.windows(3).position(|text| text == b"0.6").unwrap());
    bytes[at + 2] = b'7';
    seal(&mut bytes[shot]);
    let drifted = Worlds::open(&scratch.write("drifted", &bytes)).unwrap();
    assert!(drifted.replays() && drifted.replay(3).unwrap().is_none());
    assert_eq!(
        drifted.take(3).unwrap().motion(0).unwrap().state(1, 1.0),
        worlds.world(3).unwrap().state(1, 1.0)
    );
    assert_eq!(worlds.motion(3).unwrap().fidelity(), Fidelity::Simulated);
}

/// Another text in the store stands for another reading of it: the wall is fixed, and the glTF scene has a new body.
#[test]
fn a_store_whose_shot_now_has_more_bodies_and_other_roles_plays_as_stored_and_is_not_simulated() {
    let worlds = |post: &str, wall: &str| {
        let body =
            r#""extensions": { "KHR_physics_rigid_bodies": { "collider": { "geometry": { "shape": 0 } }"#;
        let post =
            if post.is_empty() { String::new() } else { format!(r#"{{ "name": "{post}", {body} }} }} }},"#) };
        let scene = format!(
            r#"{{ "asset": {{ "version": "2.0" }}, "nodes": [{post}
                {{ "name": "pea", "translation": [0, 9, 0], {body}, "motion": {{}} }} }} }}],
            "extensions": {{ "KHR_implicit_shapes": {{ "shapes": [{{ "type": "sphere", "sphere": {{}} }}] }} }} }}"#
        );
        let text = format!(
            "duration = 1\nimport = 'a.gltf'\nwant = [{{ body = 'wall', at = 'end', resting = false }}]\n\
             body = [{{ name = 'wall', sphere = 1, position = [5, 0, 0], {wall} }}]"
        );
        let files = [("a.gltf".into(), scene.as_bytes().into())].into();
        let shot = Shot::build(&Source { files, ..Source::new("a.toml", text) }, None).unwrap();
        grown(&Sampler::new(shot.into(), Plan::Sampled { seed: 0 }, 1).unwrap(), 2)
    };
    let scratch = Scratch::new();
    let [mut then, now] =
        [worlds("", "mass = 1"), worlds("post", "fixed = true")].map(|it| scratch.bytes_of(&it));
    then.splice(chunks(&then)[1].0.clone(), now[chunks(&now)[1].0.clone()].iter().copied());
    let old = Worlds::open(&scratch.write("old", &then)).unwrap();
    let shot = old.shot();
    assert_eq!(Vec::from_iter(shot.bodies.iter().map(|it| &it.name)), ["pea", "wall"]);
    assert!(shot.scene.release(1).is_some() && old.find(&shot.goals).matches.count() == 2);
    assert!((old.motion(1).unwrap().state(1, 1.0).position.y + 9.81 / 2.0).abs() < 1e-3);
    assert!(Motion::simulate(shot, &Recipe::as_written()).is_err());
    assert!(Sampler::new(shot.clone(), Plan::Sampled { seed: 1 }, 1).is_err());
}

#[test]
fn only_a_store_that_states_no_edition_is_read_as_the_first() {
    assert!(fixture("format-1.worlds").shot().source.is_first_edition);
    let (scratch, worlds) = (Scratch::new(), sample(DIE, 1));
    let new = Worlds::open(&scratch.write("new", &scratch.bytes_of(&worlds))).unwrap();
    assert!(!new.shot().source.is_first_edition && new.shot().source.files.is_empty());
}
