//! A shot that starts from a frame of another.

use manyworlds_physics::{AsWritten, Recording, Simulation};
use manyworlds_shot::{Diagnostic, Shot, is_born};

use crate::rides::{ARM, BVH};
use crate::{build, warnings};

const FLOOR: &str = "[[body]]\nname = 'floor'\nplane = true\n";

fn walker() -> String {
    std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/skeletons/walker.bvh"))
        .unwrap()
}

pub fn play(shot: &Shot) -> Recording {
    let mut simulation = Simulation::new(&shot.scene);
    simulation.run_until(shot.end_time(), &AsWritten).unwrap();
    simulation.recording().clone()
}

pub fn restart(shot: &Shot, frame: usize) -> Result<Shot, Diagnostic> {
    let recording = play(shot);
    Shot::build(
        &shot.restarted(
            frame,
            |body, time| recording.state(body, time),
            |body| recording.birth(body),
            recording.breaks(),
        )?,
        None,
    )
}

/// Each body and camera is where it was, on each frame that both shots have.
#[track_caller]
pub fn assert_goes_on(text: &str, frame: usize, tolerance: f64) -> Shot {
    let old = build(text, &[("arm.bvh", BVH)]);
    let new = restart(&old, frame).unwrap_or_else(|error| panic!("{error}"));
    let (before, after) = (play(&old), play(&new));
    assert_eq!((new.start_frame, new.last_frame()), (old.start_frame + frame as i32, old.last_frame()));
    for now in frame..=old.last_frame() {
        let (then, time) = (old.clock().time_of(now), new.clock().time_of(now - frame));
        for body in 0..old.bodies.len() {
            let apart = (before.state(body, then).position - after.state(body, time).position).norm();
            assert!(apart <= tolerance, "body {body} is {apart} m off at {now}:\n{}", new.source.text);
            assert_eq!(is_born(before.birth(body), then), is_born(after.birth(body), time));
        }
        for (old, new) in old.cameras.iter().zip(&new.cameras) {
            assert!((old.pose(then).translation.vector - new.pose(time).translation.vector).norm() < 1e-5);
            assert!((old.projection(then).height_at(1.0) - new.projection(time).height_at(1.0)).abs() < 1e-5);
        }
    }
    new
}

#[test]
fn a_pile_that_has_settled_stays_where_it_is_in_every_world_of_the_new_shot() {
    let boxes = "[[body]]\nname = 'brick' # kept\nbox = [0.2, 0.05, 0.1]\nbounce = 0\ncount = 6\n\
                 scatter = { min = [-0.1, 0.1, -0.1], max = [0.1, 0.5, 0.1] }\nvary = { velocity = 1, friction = 0.1 }\n";
    let old = build(&format!("{FLOOR}{boxes}[[want]]\nbody = 'brick'\nup = 'y'"), &[]);
    let new = restart(&old, 48).unwrap();
    assert!(new.goals.is_empty() && new.source.text.contains("# kept"), "{}", new.source.text);
    assert_eq!((new.bodies_named("brick").unwrap().len(), warnings(&new)), (6, String::new()));
    let (before, after) = (play(&old), play(&new));
    for (index, body) in new.scene.blueprint().bodies.iter().enumerate().skip(1) {
        assert!((before.state(index, 2.0).position - after.state(index, 2.0).position).norm() < 2e-4);
        assert_eq!((body.velocity.norm(), body.vary.velocity.norm(), body.vary.friction), (0.0, 0.0, 0.1));
    }
}

#[test]
fn flights_births_forces_rides_and_slow_motion_go_on_as_they_would_have() {
    let text = format!(
        "start_frame = 1001\ngravity = [0, -1, 0]\nspeed = [{{ time = 0, speed = 1 }}, {{ time = '1037f', speed = 0.3 }}]\n{ARM}\
         [[body]]\nname = 'drop'\nsphere = 0.01\ncount = 4\nscatter = {{ center = [0, 0, 9], radius = 2 }}\nborn = [0, 1.2]\nvelocity = [1, 0, 0]\n\
         [[body]]\nname = 'early'\nsphere = 0.01\nride = {{ on = 'arm', position = [1, 0, 1] }}\nrelease = 0.25\n\
         [[body]]\nname = 'late'\nsphere = 0.01\nride = 'arm'\nposition = [1, 1, 2]\nrelease = 1.25\nignore = {{ bodies = 'arm', during = [0, '1005f'] }}\n\
         [[body]]\nname = 'boned'\nsphere = 0.01\nride = {{ on = 'Hand', skeleton = {{ file = 'arm.bvh', units = 'cm', start = '0.5f' }} }}\n\
         [[push]]\nbody = 'early'\nforce = [0.01, 0, 0]\nduring = [0.3, 0.4]\n\
         [[push]]\nbody = 'early'\nforce = [0, 0, -0.001]\nduring = ['1010f', 1.5]\n\
         [[camera]]\nname = 'main'\nfov = [{{ time = 0.2, fov = 30 }}, {{ time = 2, fov = 60 }}]\n\
         animation = [{{ time = 0, position = [0, 0, 0] }}, {{ time = 2, position = [4, 0, 0] }}]"
    );
    assert_eq!(assert_goes_on(&text, 14, 1e-4).scene.blueprint().forces.len(), 1);
}

#[test]
fn joints_and_springs_keep_their_anchors_limits_and_lengths() {
    let text = "body = [{ name = 'door', box = [1, 0.1, 0.1], position = [0.5, 0, 0], mass = 1 }]\n\
        [[joint]]\nkind = 'hinge'\nbodies = ['door']\nanchor = [0, 0, 0]\naxis = 'z'\ntwist = [-60, 0]\nfriction = 1\n\
        [[spring]]\nbodies = ['door']\nanchors = [[1, 0, 0], [1, 1, 0]]\nstiffness = 0.5";
    assert_goes_on(text, 6, 5e-3);
}

#[test]
fn a_rope_keeps_its_length_and_a_joint_its_times() {
    let text = "body = [{ name = 'bob', sphere = 0.1, position = [0.5, 0, 0] }]\n\
        [[joint]]\nkind = 'fixed'\nbodies = ['bob']\nduring = [0, 0.25]\n\
        [[joint]]\nkind = 'rope'\nbodies = ['bob']\nanchors = [[0.5, 0, 0], [0, 1, 0]]\nduring = [[0, 0.1], [0.2, 1.5]]";
    assert_eq!(assert_goes_on(text, 18, 5e-3).scene.blueprint().joints.len(), 1);
}

#[test]
fn a_frame_within_the_span_of_a_release_is_refused() {
    let shot = build(&format!("{ARM}release = 1\nvary.release = '2f'"), &[]);
    assert!(restart(&shot, 23).unwrap_err().message.contains("some worlds have released \"arm\""));
    assert!(restart(&shot, 22).is_ok() && restart(&shot, 26).is_ok());
}

#[test]
fn an_imported_node_starts_where_physics_has_left_it() {
    let tetrahedron =
        "o chip\nv 0 1 0\nv 0.3 1 0\nv 0 1.2 0\nv 0 1 0.1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
    let old = build("import = 'set.obj'", &[("set.obj", tetrahedron)]);
    let new = restart(&old, 24).unwrap();
    let chip = &new.scene.blueprint().bodies[0];
    assert!(new.bodies[0].binding.is_some());
    assert!((chip.pose.translation.y + 4.905).abs() < 1e-9 && (chip.velocity.y + 9.81).abs() < 1e-9);
}

#[test]
fn a_ragdoll_walks_on_or_lies_as_it_fell_and_is_refused_in_between() {
    let text =
        format!("speed = 2\n{FLOOR}[[ragdoll]]\nname = 'walker'\nskeleton = 'walker.bvh'\nrelease = 0.25");
    let old = build(&text, &[("walker.bvh", &walker())]);
    let before = play(&old);
    let restart = |frame: usize| {
        old.restarted(frame, |body, time| before.state(body, time), |body| before.birth(body), &[])
    };
    assert_eq!(Shot::build(&restart(3).unwrap(), None).unwrap().ragdolls[0].release, [0.25; 2]);
    assert!(restart(9).unwrap_err().message.contains("is falling"));
    let after = play(&Shot::build(&restart(48).unwrap(), None).unwrap());
    for limb in old.ragdolls[0].bodies.clone() {
        assert!(
            (before.state(limb, 4.0).position - after.state(limb, 4.0).position).norm() < 0.01,
            "limb {limb}"
        );
    }
}

#[test]
fn a_ragdoll_that_has_carried_a_joint_off_its_anchor_is_refused() {
    let text = "body = [{ name = 'bag', sphere = 0.05, position = [0.3, 0.7, 0] }]\n\
        [[ragdoll]]\nname = 'walker'\nskeleton = 'walker.bvh'\nrelease = 1.99\n\
        [[joint]]\nkind = 'ball'\nbodies = ['bag', 'walker.LeftHand']\nanchor = [0.3, 0.9, 0]";
    let shot = build(text, &[("walker.bvh", &walker())]);
    assert!(restart(&shot, 18).unwrap_err().message.contains("a joint or a spring is tied to it"));
    assert!(restart(&shot, 0).is_ok());
}

#[test]
fn holds_sleepers_fields_and_keyed_gravity_go_on_from_any_frame() {
    let text = "gravity = [{ time = 0.25, value = [0, -1, 0] }, { time = 1.5, value = [1, -3, 0] }]\n\
        [[body]]\nname = 'paused'\nsphere = 0.1\nvelocity = [1, 0, 0]\nheld = [[0, 0.4], [0.8, 1.2]]\ndamping = 0.5\n\
        [[body]]\nname = 'sleeper'\nsphere = 0.1\nposition = [0, 0, 2]\nasleep = true\n\
        [[field]]\nforce = [0, 0, 2]\nduring = [0.7, 1.1]\n";
    for frame in [6, 12, 24, 36] {
        assert_goes_on(text, frame, 2e-4);
    }
}

#[test]
fn body_that_is_to_return_to_its_keyframes_restarts_only_once_it_has() {
    let text = "[[body]]\nname = 'b'\nsphere = 0.1\nrelease = 0.2\nheld = [[0.8, 1.2]]\n\
        animation = [{ time = 0, position = [0, 0, 0] }, { time = 2, position = [2, 0, 0] }]\n";
    assert!(restart(&build(text, &[]), 12).err().unwrap().message.contains("`held`"));
    for frame in [2, 24, 36] {
        assert_goes_on(text, frame, 1e-6);
    }
}

#[test]
fn a_body_that_waits_for_room_goes_on_waiting() {
    for speed in [0.0, 0.4] {
        let first = format!("[[body]]\nname = 'first'\nsphere = 0.1\nvelocity = [{speed}, 0, 0]\n");
        let late = "[[body]]\nname = 'late'\nsphere = 0.1\nborn = 0.1\nvelocity = [0, 1, 0]\n";
        assert_goes_on(&format!("gravity = [0, 0, 0]\n{first}{late}"), 6, 1e-5);
    }
}
