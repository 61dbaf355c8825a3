use manyworlds_physics::{BodyState, Touch};
use manyworlds_shot::{Goal, GoalKind, Shot, When};
use nalgebra::{UnitQuaternion, Vector3};

use crate::{assert_close, build};

fn shot() -> Shot {
    let body = |name| format!("[[body]]\nname = '{name}'\nsphere = 1\nfixed = true\n");
    let camera =
        "[[camera]]\nname = 'main'\nposition = [10, 0, 0]\nlook_at = [0, 0, 0]\nfov = 90\naspect = 2\n";
    build(&(["die", "floor", "wall"].map(body).concat() + camera), &[])
}

fn goal(kind: &str, text: &str) -> Goal {
    shot().parse_goals("goals.toml", &format!("[[{kind}]]\nbody = 'die'\n{text}")).unwrap().remove(0)
}

/// At (1, 2, 3), turned 30° about Z, moving at 5 m/s and spinning at 90° a second.
fn state() -> BodyState {
    BodyState {
        position: Vector3::new(1.0, 2.0, 3.0),
        rotation: UnitQuaternion::new(Vector3::z() * 30f64.to_radians()),
        velocity: Vector3::new(3.0, 4.0, 0.0),
        spin: Vector3::y() * 90f64.to_radians(),
    }
}

#[test]
fn margins_are_signed_distances_and_angles() {
    let degrees = f64::to_radians;
    let cases = [
        ("want", "inside = { min = [0, 0, 0], max = [9, 2.5, 9] }", 0.5),
        ("want", "inside = { min = [4, 6, 0], max = [9, 9, 9] }", -5.0),
        ("avoid", "outside = { center = [1, 2, 0], radius = 1 }", 2.0),
        ("want", "up = 'Y'", degrees(-20.0)),
        ("want", "up = [1, 0, 0]\nangle = 61", degrees(1.0)),
        ("want", "up = '-y'", degrees(-140.0)),
        ("want", "rotation = [0, 0, 395]", degrees(5.0)),
        ("want", "facing = { axis = '+x', toward = [1, 7, 3] }", degrees(-50.0)),
        ("want", "speed = { min = 1, max = 5.5 }", 0.5),
        ("want", "resting = true", -4.998),
        ("want", "resting = false", 4.998),
        ("key", "time = 1\nposition = { x = 4, z = 7 }", -4.999),
        ("key", "time = 1\nvelocity = [3, 4, 1]\ntolerance = 2", 1.0),
        ("key", "during = [1, 'end']\nspin = { y = 100 }", degrees(-9.0)),
        // The camera is 9 m away, so its picture reaches 9 m above the middle, on a plane at 45°.
        ("want", "in_view = 'main'", 7.0 / 2f64.sqrt()),
        // From +X, the right half of the picture is toward −Z.
        ("want", "inside = { camera = 'main', rect = [1, 1, 0.5, 0] }", -3.0),
        ("want", "out_of_view = { position = [0, 0, 9], height = 2, aspect = 1 }", 1.0),
    ];
    for (kind, text, margin) in cases {
        println!("{text}");
        assert_close(goal(kind, text).conditions[0].margin(&state(), 0.0), margin);
    }
}

#[test]
fn an_error_points_from_the_target_to_the_body() {
    let turned = |degrees: f64| Some(Vector3::z() * degrees.to_radians());
    let cases = [
        ("key", "time = 1\nposition = { x = 4, z = 7 }", Some(Vector3::new(-3.0, 0.0, -4.0))),
        ("key", "time = 1\nvelocity = [3, 4, 1]", Some(-Vector3::z())),
        ("want", "up = '+y'", turned(30.0)),
        ("want", "rotation = [0, 0, 35]", turned(-5.0)),
        ("want", "facing = { axis = '+x', toward = [1, 7, 3] }", turned(-60.0)),
        ("want", "speed = { max = 1 }", None),
    ];
    for (kind, text, expected) in cases {
        let condition = &goal(kind, text).conditions[0];
        assert_eq!(condition.has_target(), expected.is_some(), "{text}");
        let error = condition.error(&state(), 0.0).unwrap_or_default();
        assert_close((error - expected.unwrap_or_default()).norm(), 0.0);
    }
}

#[test]
fn nothing_behind_a_camera_is_in_its_view_and_a_keyed_camera_takes_its_view_along() {
    let keys = "[{ time = 0, position = [1, 2, 9] }, { time = 2, position = [1, 2, -3] }]";
    let seen = goal("want", &format!("in_view = {{ animation = {keys} }}"));
    assert!(seen.margin(&state(), 0.9) > 0.0 && seen.margin(&state(), 1.1) < 0.0);
}

#[test]
fn a_key_at_the_end_asks_for_rest_too() {
    let key = goal("key", "time = 'End'\nposition = [1, 2, 3]");
    assert_eq!((key.when, key.label.as_str()), (When::End, "key die: position, resting at the end"));
    let still = BodyState { velocity: Vector3::zeros(), spin: Vector3::zeros(), ..state() };
    assert!(key.margin(&state(), 2.0) < 0.0 && key.margin(&still, 2.0) > 0.0);
}

#[test]
fn hits_are_counted_as_a_viewer_would_and_in_order() {
    // The floor at 0.5 s with two corners, the wall at 1 s, and the floor for good from 1.5 s.
    let touches = [
        ([0, 1], 0.5, 0.5),
        ([1, 0], 0.51, 0.51),
        ([1, 2], 0.7, 0.7),
        ([2, 0], 1.0, 1.0),
        ([0, 1], 1.5, f64::INFINITY),
    ]
    .map(|(bodies, start, end)| Touch { bodies, start, end });
    let moments = |text: &str| {
        let goal = goal("want", text);
        goal.hits.unwrap().moments(0, &touches, goal.when.window(2.0))
    };
    assert_eq!(moments("hits = 'wall'"), [[1.0, 1.0]]);
    assert_eq!(moments("hits = 'floor'\nat = 'end'"), [[2.0, 2.0]]);
    assert_eq!(moments("hits = 'floor'\ntimes = 2").len(), 3);
    assert_eq!(moments("hits = ['floor', 'wall']\ntimes = { min = 3 }").len(), 4);
    assert_eq!(moments("hits_in_order = ['wall', 'floor']"), [[1.5, 2.0]]);
    assert_eq!(moments("hits_in_order = ['floor', 'floor']"), [[1.5, 2.0]]);
    for missed in [
        "hits = 'floor'\ntimes = { max = 1 }",
        "hits = 'wall'\nduring = [0, 0.9]",
        "hits_in_order = ['floor', 'floor', 'wall']",
    ] {
        assert!(moments(missed).is_empty(), "{missed}");
    }
}

#[test]
fn goals_keep_the_order_of_their_file() {
    let table = |kind, more| format!("[[{kind}]]\nbody = 'die'\nresting = true\n{more}\n");
    let text = table("want", "") + &table("avoid", "name = 'still'") + &table("want", "enabled = false");
    let goals = shot().parse_goals("goals.toml", &text).unwrap();
    let found = Vec::from_iter(goals.iter().map(|goal| (goal.kind, goal.index, goal.enabled)));
    assert_eq!(found, [(GoalKind::Want, 0, true), (GoalKind::Avoid, 0, true), (GoalKind::Want, 1, false)]);
    assert_eq!(goals[1].label, "still");
}

#[test]
fn a_criteria_file_is_goals_alone_or_a_whole_shot() {
    let shot = shot();
    assert_eq!(shot.parse_goals("goals.toml", "gravity = [0, 0, 0]").unwrap_err().file, "goals.toml");
    let whole = shot.source.text.clone() + "[[want]]\nbody = 'die'\nin_view = 'main'";
    assert_eq!(shot.parse_goals("shot.toml", &whole).unwrap().len(), 1);
}

#[test]
fn a_criteria_file_with_no_goals_is_refused() {
    for text in ["", "# nothing yet\n", &shot().source.text] {
        assert!(shot().parse_goals("goals.toml", text).unwrap_err().message.contains("no goals"));
    }
}

#[test]
fn an_angle_or_a_tolerance_that_nothing_uses_gets_a_warning() {
    let warnings = |text| Vec::from_iter(goal("key", text).warnings.iter().map(|it| it.message.clone()));
    assert_eq!(warnings("time = 1\nposition = [0, 0, 0]\nangle = 3"), ["`angle` in key 1 has no effect"]);
    assert_eq!(warnings("time = 1\nup = 'y'\ntolerance = 3"), ["`tolerance` in key 1 has no effect"]);
    assert!(
        warnings("time = 1\nspin = { x = 0 }\nvelocity = { x = 0 }\nangle = 3\ntolerance = 3").is_empty()
    );
}

#[test]
fn settles_gives_the_time_of_its_goal() {
    assert_eq!(goal("key", "settles = '12f'").when, When::At(0.5));
    assert_eq!(goal("key", "settles = true\ntime = 0.5").when, When::At(0.5));
    assert_eq!(goal("want", "settles = [0, 0.5]").when, When::During([0.0, 0.5]));
    assert_eq!(goal("key", "settles = 0.5\nbounces = 2").label, "key die: bounces 2 times, settles at 0.5 s");
}

#[test]
fn events_and_views_that_make_no_sense_are_refused() {
    for (keys, cause) in [
        ("bounce = 0", "`bounce`"),
        ("bounces = -1", "`bounces`"),
        ("bounce = 3\nbounces = 2", "at most 2"),
        ("bounce = 1\nsettles = true", "cannot go with"),
        ("bounce = 1\nat = 'end'", "cannot be the time of an event"),
        ("settles = 0.5\nat = 0.5", "gives the time itself"),
        ("settles = false", "a time"),
        ("settles = 'soon'", "`settles`"),
        ("visible = 'mian'", "names no camera"),
        ("visible = 'main'\nhidden = 'main'", "cannot go with"),
        ("visible = { camera = 'main', share = 90 }", "share"),
        ("screen = { camera = 'main', at = [960, 540] }", "screen.at"),
        ("screen = { camera = 'main', at = {} }", "needs `x` or `y`"),
    ] {
        let error = shot().parse_goals("goals.toml", &format!("[[want]]\nbody = 'die'\n{keys}")).unwrap_err();
        assert!(error.message.contains(cause), "{keys}: {error}");
    }
}
