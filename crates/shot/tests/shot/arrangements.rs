//! `arrange`.

use std::f64::consts::TAU;

use manyworlds_physics::Body;
use manyworlds_shot::{Shot, VisualShape};
use nalgebra::Vector3;

use crate::restart::{assert_goes_on, play};
use crate::{assert_close, assert_near, build, try_build, warnings};

const FLOOR: &str = "vary = 'loose'\n[[body]]\nname = 'floor'\nplane = true\n";
const BRICK: &str = "box = [0.24, 0.08, 0.12]";
const DOMINO: &str = "box = [0.008, 0.048, 0.024]";
const RAMP: &str =
    "[[body]]\nname = 'ramp'\nbox = [2, 0.2, 2]\nfixed = true\nposition = [0, 1, 0]\nrotation = [0, 0, 10]\n";

fn text(body: &str, arrange: &str) -> String {
    format!("{FLOOR}[[body]]\nname = 'it'\n{body}\narrange = {{ {arrange} }}\n")
}

fn copies(shot: &Shot) -> Vec<&Body> {
    shot.bodies_named("it").unwrap().into_iter().map(|body| &shot.scene.blueprint().bodies[body]).collect()
}

#[track_caller]
fn assert_lies_still(shot: &Shot) {
    assert_eq!(warnings(shot), "");
    assert!(shot.scene.varied().is_empty(), "a preset moves a body of\n{}", shot.source.text);
    let recording = play(shot);
    for body in shot.bodies_named("it").unwrap() {
        let moved = (recording.state(body, 2.0).position - recording.state(body, 0.0).position).norm();
        assert!(moved < 3e-4, "body {body} moves {moved} m in\n{}", shot.source.text);
    }
}

#[test]
fn each_pattern_has_its_number_of_copies_and_lies_still_under_a_preset() {
    let can = "cylinder = { radius = 0.03, height = 0.1 }";
    let block = "box = [0.075, 0.015, 0.0245]\nposition = [1, 0, 2]\nrotation = [0, 30, 0]";
    let foot = "parts = [{ box = [0.2, 0.1, 0.1], position = [0.3, 0.05, 0.1] }]";
    for (body, arrange, count) in [
        (DOMINO, "kind = 'row', count = 7", 7),
        (BRICK, "kind = 'grid', across = 2, high = 3, deep = 4", 24),
        (BRICK, "kind = 'wall', across = 5, high = 6", 30),
        (BRICK, "kind = 'wall', across = 4, high = 3, turn = [0, 90, 0]", 12),
        (foot, "kind = 'wall', across = 5, high = 5", 23),
        (BRICK, "kind = 'ring', across = 9, high = 4", 36),
        (BRICK, "kind = 'pyramid', high = 6", 21),
        (can, "kind = 'pyramid', high = 3, square = true", 14),
        (block, "kind = 'tower', across = 3, high = 8", 24),
        (foot, "kind = 'tower', high = 6, twist = 25", 6),
        (DOMINO, "kind = 'curve', count = 12, points = [[0, 0, 0], [0.2, 0, 0.1], [0.3, 0, 0]]", 12),
        (BRICK, "kind = 'surface', count = 15, on = 'floor', area = [1.5, 1.5]", 15),
    ] {
        let shot = build(&text(body, arrange), &[]);
        assert_eq!((copies(&shot).len(), shot.arrangements[0].count), (count, count), "{arrange}");
        assert_lies_still(&shot);
    }
}

#[test]
fn a_wall_has_square_ends_and_each_joint_lies_over_the_middle_of_a_brick() {
    let shot =
        build(&text(&format!("{BRICK}\nmass = 4"), "kind = 'wall', across = 3, high = 2, gap = 0.01"), &[]);
    let ends = |body: usize| {
        let VisualShape::Box { size } = shot.bodies[body].visuals[0].geometry else { panic!("not a box") };
        let x = shot.scene.blueprint().bodies[body].pose.translation.x;
        [x - size.x / 2.0, x + size.x / 2.0]
    };
    // Two bricks, a half and two joints are 615 mm long.
    let lower = [-0.3075, -0.0675, -0.0575, 0.1825, 0.1925, 0.3075];
    let expected = lower.into_iter().chain(lower.into_iter().rev().map(|x| -x));
    (1..=6).flat_map(ends).zip(expected).for_each(|(found, expected)| assert_close(found, expected));
    assert_close(copies(&shot)[2].mass.mass, 4.0 * 0.115 / 0.24);
}

#[test]
fn the_bodys_pose_places_the_whole_and_turn_turns_each() {
    let body = "box = [0.1, 0.2, 0.3]\nposition = [1, 5, 2]\nrotation = [0, 90, 0]";
    let shot = build(&text(body, "kind = 'row', count = 3, gap = 0.05, turn = [0, 0, 90]"), &[]);
    assert_near(copies(&shot)[2].pose.translation.vector, [1.0, 5.05, 1.75]);
    assert_near(copies(&shot)[2].pose * Vector3::x(), [0.0, 1.0, 0.0]);
}

#[test]
fn balls_in_a_pyramid_touch_those_below() {
    for (square, below) in [(false, 2), (true, 4)] {
        let arrange = format!("kind = 'pyramid', high = 2, square = {square}");
        let shot = build(&text("sphere = 0.1", &arrange), &[]);
        let places = Vec::from_iter(copies(&shot).iter().map(|it| it.pose.translation.vector));
        places[..below].iter().for_each(|place| assert_close((place - places[below]).norm(), 0.2));
    }
}

#[test]
fn copies_on_a_circle_are_evenly_spaced_and_face_along_it() {
    let point = |at: i32| {
        format!("[{}, 0, {}]", (TAU * f64::from(at) / 12.0).cos(), (TAU * f64::from(at) / 12.0).sin())
    };
    let points = Vec::from_iter((0..12).map(point)).join(", ");
    let shot = build(&text(DOMINO, &format!("kind = 'curve', closed = true, points = [{points}]")), &[]);
    // At 32 mm each, on a curve that lies just inside the circle.
    let dominoes = copies(&shot);
    assert!((195..=196).contains(&dominoes.len()), "{}", dominoes.len());
    for (domino, next) in dominoes.iter().zip(dominoes.iter().cycle().skip(1)) {
        let place = domino.pose.translation.vector;
        assert!((place.xz().norm() - 1.0).abs() < 3e-3);
        assert!(((next.pose.translation.vector - place).norm() - 0.032).abs() < 2e-4);
        assert!((domino.pose * Vector3::x()).dot(&Vector3::new(-place.z, 0.0, place.x)) > 0.995);
    }
}

#[test]
fn copies_that_are_set_on_a_ramp_lean_with_it_and_touch_it() {
    let normal = Vector3::new(-10_f64.to_radians().sin(), 10_f64.to_radians().cos(), 0.0);
    for (arrange, layers) in
        [("kind = 'grid', across = 3, high = 2, gap = 0.1", 2), ("kind = 'surface', count = 20", 1)]
    {
        let shot = build(&(text(BRICK, &format!("{arrange}, on = 'ramp'")) + RAMP), &[]);
        let bricks = copies(&shot);
        for (index, brick) in bricks.iter().enumerate() {
            assert_near(brick.pose * Vector3::y(), normal.into());
            let height = normal.dot(&(brick.pose.translation.vector - Vector3::y()));
            assert!((height - 0.14 - 0.08 * (index * layers / bricks.len()) as f64).abs() < 1e-5, "{height}");
        }
        assert_lies_still(&shot);
    }
}

#[test]
fn a_row_climbs_stairs() {
    let steps = "[[body]]\nname = 'step'\nbox = [0.1, 0.02, 0.2]\nfixed = true\nposition = [0.15, 0, 0]\n\
                 arrange = { kind = 'pyramid', high = 3, gap = 0 }";
    let row = "kind = 'row', count = 8, gap = 0.042, on = ['floor', 'step']";
    let shot = build(&(text(DOMINO, row) + steps), &[]);
    for (domino, step) in copies(&shot).iter().zip([0, 0, 0, 0, 1, 2, 3, 3]) {
        assert!((domino.pose.translation.y - 0.024 - 0.02 * f64::from(step)).abs() < 1e-5, "{}", domino.name);
    }
}

#[test]
fn a_restart_keeps_half_bricks_and_leaves_fixed_patterns_as_written() {
    let wall = text(&format!("{BRICK}\nmass = 2"), "kind = 'wall', across = 3, high = 2");
    let posts = "[[body]]\nname = 'post'\nsphere = 0.1\nfixed = true\nposition = [0, 1, 0]\n\
                 arrange = { kind = 'row', count = 3 }";
    let (old, new) =
        (build(&format!("{wall}{posts}"), &[]), assert_goes_on(&format!("{wall}{posts}"), 12, 3e-4));
    copies(&old).iter().zip(copies(&new)).for_each(|(old, new)| assert_close(new.mass.mass, old.mass.mass));
    assert_eq!(Vec::from_iter(new.arrangements.iter().map(|it| it.table)), [2]);
}

#[test]
fn a_pattern_that_cannot_be_made_says_why() {
    for (arrange, cause) in [
        ("kind = 'wall', across = 1", "`arrange.across` in body \"it\" must be at least 2 in a wall"),
        ("kind = 'row'", "needs `count`"),
        ("kind = 'row', count = 2, deep = 2", "does not apply to a row"),
        ("kind = 'grid', across = 100000, high = 100000, deep = 100000", "and a shot may have 100000 bodies"),
        ("kind = 'curve', points = [[0, 0, 0], [1e6, 0, 0]]", "and a shot may have 100000 bodies"),
        ("kind = 'curve', points = [[0, 0, 0], [0, 0, 0]]", "the same point twice"),
        (
            "kind = 'curve', count = 9, gap = 0.01, points = [[0, 0, 0], [1, 0, 0]]",
            "more than the 5 that fit",
        ),
        ("kind = 'surface', count = 2, on = 'floor'", "needs an `area`"),
        ("kind = 'surface', count = 2, on = 'it'", "has no place yet"),
        ("kind = 'surface', count = 2, on = 'ramp', slope = 5", "has room for only 0 of the 2"),
        ("kind = 'row', count = 30, on = 'ramp'", "is neither under nor over \"it.1\""),
    ] {
        let error = try_build(&(text(BRICK, arrange) + RAMP), &[]).expect_err(arrange);
        assert!(error.message.contains(cause) && error.place.is_some(), "{arrange}: {error}");
    }
}

#[test]
fn mottle_spreads_the_shades_of_copies_over_its_share_and_moves_nothing() {
    let row = |more: &str| {
        build(&text(&format!("{BRICK}\ncolor = '#646464'\n{more}"), "kind = 'row', count = 200"), &[])
    };
    let (plain, mottled) = (row(""), row("mottle = 0.2"));
    let shades = Vec::from_iter(mottled.bodies[1..].iter().map(|body| body.visuals[0].color.unwrap()[0]));
    let [least, most] = [shades.iter().min(), shades.iter().max()].map(|it| *it.unwrap());
    assert!((80..83).contains(&least) && (118..=120).contains(&most), "{least} to {most}");
    assert_eq!(plain.motion_key, mottled.motion_key);
}
