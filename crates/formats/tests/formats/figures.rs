//! Writing figures. The tests in tests/pipeline hold the same files to other programs.

use std::sync::Arc;

use manyworlds_formats::{
    Animation, AnimationFormat, Conversion, Figure, JointMotion, Skeleton, Space, Timeline, UpAxis,
    write_animation,
};
use nalgebra::{Isometry3, Point3, Similarity3, UnitQuaternion, Vector3};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::samples::{self, assert_near};
use crate::skeletons::{ORDERS, arm, skeleton, skinned_gltf};
use crate::writing::{Z_UP_IN_CM, onto, plain, written};

const TIMELINE: Timeline =
    Timeline { fps: 25.0, start_frame: 0, frames: 100, subframes: 1, places: Vec::new() };

/// Each joint has its rest pose against its parent, and then a turn.
fn figure(skeleton: Skeleton, turn: impl Fn(usize, f64) -> UnitQuaternion<f64>) -> Figure {
    let keys = |(joint, rest): (usize, &Isometry3<f64>)| {
        JointMotion::Local((0..TIMELINE.keys()).map(|key| rest * turn(joint, TIMELINE.time(key))).collect())
    };
    Figure {
        name: "figure".into(),
        joints: skeleton.to_local(&skeleton.rest()).iter().enumerate().map(keys).collect(),
        skeleton: Arc::new(skeleton),
        placement: Similarity3::identity(),
        up: UpAxis::Y,
        shapes: Vec::new(),
        tracks: Vec::new(),
    }
}

fn tumble(joint: usize, time: f64) -> UnitQuaternion<f64> {
    UnitQuaternion::new(Vector3::new(1.0, 2.0, joint as f64) * time)
}

fn alone(figure: &Figure) -> Animation {
    Animation { figures: vec![figure.clone()], ..plain(&[], TIMELINE) }
}

fn bvh(figure: &Figure) -> (String, Vec<String>) {
    let (bytes, warnings) = written(&alone(figure), AnimationFormat::Bvh, Conversion::default());
    (String::from_utf8(bytes).unwrap(), warnings.into_iter().map(|warning| warning.message).collect())
}

fn rows(bvh: &str) -> Vec<Vec<f64>> {
    let rows = bvh.split_once("MOTION\n").unwrap().1.lines().skip(2);
    rows.map(|row| row.split(' ').map(|value| value.parse().unwrap()).collect()).collect()
}

/// The joints of the file, and a point beside each, must be where `to_file` takes those of the figure.
#[track_caller]
fn assert_plays(name: &str, file: &[u8], figure: &Figure, to_file: impl Fn(Vector3<f64>) -> Vector3<f64>) {
    let read = skeleton(name, file).unwrap();
    assert_eq!((read.frames, read.frame_time), (100, 0.04));
    let scale = to_file(Vector3::x()).metric_distance(&to_file(Vector3::zeros()));
    for key in 0..TIMELINE.keys() {
        for (seen, wanted) in read.pose_at(TIMELINE.time(key)).iter().zip(figure.pose(key)) {
            for point in [Point3::origin(), Point3::new(0.3, 0.5, 0.7)] {
                assert_near(
                    (seen * (point * scale)).coords,
                    to_file((wanted * point).coords).into(),
                    1e-5 * scale,
                );
            }
        }
    }
}

#[test]
fn a_bvh_file_keeps_its_hierarchy_and_plays_as_the_figure_in_every_channel_order() {
    for order in ORDERS {
        let bend = |time: f64| UnitQuaternion::new(Vector3::z() * 3.0 * time);
        let turn = |joint, time| if joint == 0 { tumble(0, time) } else { bend(time) };
        let figure = figure(skeleton("a.bvh", arm(order)).unwrap(), turn);
        let (text, warnings) = bvh(&figure);
        assert_eq!(text.split_once("MOTION").unwrap().0, arm(order).split_once("MOTION").unwrap().0);
        assert_eq!(warnings, [""; 0]);
        assert_plays("a.bvh", text.as_bytes(), &figure, |point| point);
    }
}

#[test]
fn steady_euler_angles_come_back_steady_through_gimbal_lock_and_whole_turns() {
    let mut rng = StdRng::seed_from_u64(1);
    for order in ORDERS {
        // The middle angle is a right angle at key 10, and so again every 20 keys.
        let rates = [rng.random_range(-300.0..300.0), 225.0, rng.random_range(-300.0..300.0)];
        let about = |(axis, rate): (u8, f64), time: f64| {
            UnitQuaternion::new(Vector3::ith(usize::from(axis - b'X'), rate.to_radians() * time))
        };
        let turn = |joint, time| {
            order
                .bytes()
                .zip(rates)
                .map(|it| about(it, time))
                .take(3 - 3 * joint)
                .fold(UnitQuaternion::identity(), |all, turn| all * turn)
        };
        let rows = rows(&bvh(&figure(skeleton("a.bvh", arm(order)).unwrap(), turn)).0);
        for (key, row) in rows.iter().enumerate() {
            let slack = if key % 20 == 10 { 20.0 } else { 1e-4 };
            assert_near(
                Vector3::from_row_slice(&row[3..6]),
                rates.map(|rate| rate * TIMELINE.time(key)),
                slack,
            );
        }
    }
}

#[test]
fn a_joint_gets_the_channels_that_its_motion_needs_and_a_warning_says_so() {
    let text = arm("ZXY")
        .replace("6 Xposition Yposition Zposition", "3")
        .replace("\n0 0 0 ", "\n")
        .replace("0 5 0 ", "");
    let mut figure = figure(skeleton("a.bvh", text).unwrap(), tumble);
    figure.placement = Similarity3::new(Vector3::new(1.0, 2.0, 3.0), Vector3::zeros(), 0.5);
    let (text, warnings) = bvh(&figure);
    assert!(warnings[0].contains("added to \"shoulder\" and 1 more"), "{warnings:?}");
    assert_plays("a.bvh", text.as_bytes(), &figure, |point| point + Vector3::new(2.0, 4.0, 6.0));
}

#[test]
fn a_driven_joint_is_written_where_it_is_in_the_world_in_the_files_unit_and_up_axis() {
    let mut figure = figure(skeleton("a.bvh", arm("ZXY")).unwrap(), |_, _| UnitQuaternion::identity());
    figure.placement = Similarity3::new(Vector3::x(), Vector3::x() * -std::f64::consts::FRAC_PI_2, 0.01);
    (figure.up, figure.joints[0]) =
        (UpAxis::Z, JointMotion::Driven(vec![Isometry3::translation(1.0, 2.0, 3.0)]));
    assert_near(Vector3::from_row_slice(&rows(&bvh(&figure).0)[7][..3]), [100.0, -300.0, 200.0], 1e-6);
}

#[test]
fn a_skin_plays_as_the_figure_whether_it_is_new_or_the_original() {
    let placement = Similarity3::new(Vector3::new(1.0, 2.0, 3.0), Vector3::y(), 0.5);
    for (name, bytes) in [("a.bvh", arm("ZXY").into_bytes()), ("a.gltf", skinned_gltf().bytes())] {
        let figure = Figure { placement, ..figure(skeleton(name, bytes).unwrap(), tumble) };
        // An imported scene comes first in the file, so every index of the figure's has to move.
        let mut set = onto(samples::busy_gltf().scene(), &[]);
        (set.timeline, set.figures) = (TIMELINE, vec![figure.clone(); 2]);
        let file = written(&set, AnimationFormat::Glb, Z_UP_IN_CM).0;
        let to_file = |point: Vector3<f64>| Z_UP_IN_CM.to_file() * (placement * Point3::from(point)).coords;
        assert_plays("a.glb", &file, &figure, to_file);
        let end = skeleton("a.glb", &file).unwrap().joints[1].end.unwrap();
        assert_near(end, (figure.skeleton.joints[1].end.unwrap() * 50.0).into(), 1e-3);
    }
}

#[test]
fn a_skin_becomes_a_bvh_file_with_its_joints_in_the_same_places() {
    let figure = figure(skeleton("a.gltf", skinned_gltf().bytes()).unwrap(), tumble);
    assert_plays("a.bvh", bvh(&figure).0.as_bytes(), &figure, |point| point);
}

#[test]
fn a_skin_that_falls_flat_gets_channels_that_keep_clear_of_gimbal_lock() {
    let fall = |_, time: f64| UnitQuaternion::new(Vector3::new(1.0, 0.0, 0.03) * time);
    let figure = figure(skeleton("a.gltf", skinned_gltf().bytes()).unwrap(), fall);
    let rows = rows(&bvh(&figure).0);
    let steps = rows.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]).map(|(a, b)| (a - b).abs()));
    // It turns by 2.3° a frame.
    assert!(steps.fold(0.0, f64::max) < 2.4);
}

#[test]
fn a_bvh_file_is_refused_for_no_figure() {
    let path = tempfile::tempdir().unwrap().path().join("a.bvh");
    let (animation, space) = (plain(&["brick"], TIMELINE), Space::default());
    let refusal =
        write_animation(&path, AnimationFormat::Bvh, &animation, space, &mut Vec::new()).unwrap_err();
    assert!(refusal.to_string().contains("holds one ragdoll"), "{refusal}");
}

#[test]
fn a_damaged_skeleton_is_refused_or_can_be_written_again() {
    let (mut rng, folder, mut read) = (StdRng::seed_from_u64(2), tempfile::tempdir().unwrap(), 0);
    for (name, clean) in [("a.bvh", arm("ZXY").into_bytes()), ("a.gltf", skinned_gltf().bytes())] {
        let digits = Vec::from_iter((0..clean.len()).filter(|&at| clean[at].is_ascii_digit()));
        for _ in 0..100 {
            let mut bytes = clean.clone();
            bytes[digits[rng.random_range(0..digits.len())]] = b"0123459 -{"[rng.random_range(0..10)];
            let Ok(skeleton) = skeleton(name, bytes) else { continue };
            let mut animation = alone(&figure(skeleton, tumble));
            animation.timeline.frames = 2;
            for format in [AnimationFormat::Bvh, AnimationFormat::Glb, AnimationFormat::Usda] {
                let out = folder.path().join("out");
                let written = write_animation(&out, format, &animation, Space::default(), &mut Vec::new());
                assert!(written.is_ok() || written.unwrap_err().to_string().contains("scaled to nothing"));
            }
            read += 1;
        }
    }
    assert!((20..180).contains(&read), "{read} of 200 were read");
}

#[test]
fn a_bvh_file_is_converted_to_the_unit_and_up_axis_that_are_asked_for() {
    let bend = |joint, time: f64| {
        if joint == 0 { tumble(0, time) } else { UnitQuaternion::new(Vector3::z() * time) }
    };
    for (name, bytes) in [("a.bvh", arm("ZXY").into_bytes()), ("a.gltf", skinned_gltf().bytes())] {
        let placement = Similarity3::new(Vector3::x(), Vector3::y(), 0.5);
        let figure = Figure { placement, ..figure(skeleton(name, bytes).unwrap(), bend) };
        let (file, warnings) = written(&alone(&figure), AnimationFormat::Bvh, Z_UP_IN_CM);
        let read = skeleton("a.bvh", file).unwrap();
        assert_eq!(warnings, []);
        assert_near(
            read.joints[1].rest.translation.vector,
            if name == "a.bvh" { [100., 0., 0.] } else { [0., 0., 50.] },
            1e-4,
        );
        let tip =
            |skeleton: &Skeleton, pose: Isometry3<f64>| pose * Point3::from(skeleton.joints[1].end.unwrap());
        for key in [0, 37, 99] {
            let wanted =
                Z_UP_IN_CM.to_file() * (placement * tip(&figure.skeleton, figure.pose(key)[1])).coords;
            assert_near(tip(&read, read.pose_at(TIMELINE.time(key))[1]).coords, wanted.into(), 1e-3);
        }
    }
}

#[test]
fn joints_keep_names_of_their_own_in_a_bvh_file() {
    let mut gltf = skinned_gltf();
    (gltf.0["nodes"][1]["name"], gltf.0["nodes"][2]["name"]) = ("a b".into(), "a_b".into());
    let (text, _) = bvh(&figure(skeleton("a.gltf", gltf.bytes()).unwrap(), tumble));
    assert!(text.contains("ROOT a_b_001\n") && text.contains("JOINT a_b\n"), "{text}");
}
