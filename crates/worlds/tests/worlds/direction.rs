//! Goals about other bodies, turns, hoops and beats, in motions whose answers are known in closed form.

use std::sync::Arc;

use manyworlds_shot::Shot;
use manyworlds_worlds::{Crux, Judge};

use crate::judge::verdict;
use crate::shots::{THROW, goals, sample, shot};

/// Three pucks slide for v / μg = 0.5, 1 and 1.5 s, over 0.25, 1 and 2.25 m, and so end 1 m apart on the line x = 3.
const PUCKS: &str = "
duration = 2
gravity = [0, -10, 0]
body = [
  { name = 'floor', plane = true, friction = 0.2 },
  { name = 'a', box = [0.2, 0.02, 0.2], friction = 0.2, position = [2.75, 0.01, 0], velocity = [1, 0, 0], vary = { velocity = [0.1, 0, 0] } },
  { name = 'b', box = [0.2, 0.02, 0.2], friction = 0.2, position = [2, 0.01, 1], velocity = [2, 0, 0], vary = { velocity = [0.1, 0, 0] } },
  { name = 'c', box = [0.2, 0.02, 0.2], friction = 0.2, position = [0.75, 0.01, 2], velocity = [3, 0, 0], vary = { velocity = [0.1, 0, 0] } },
]
";

/// A die lies near the edge of a table that is turned 45°, one leans on its side, and one is just clear of its top.
const TABLE: &str = "
duration = 0.05
body = [
  { name = 'floor', plane = true },
  { name = 'table', fixed = true, box = [2, 0.1, 2], position = [0, 0.05, 0], rotation = [0, 45, 0] },
  { name = 'on', box = [0.1, 0.1, 0.1], position = [1.3, 0.15, 0] },
  { name = 'beside', box = [0.1, 0.3, 0.1], position = [0.742462, 0.15, 0.742462], rotation = [0, 45, 0], velocity = [-0.5, 0, -0.5] },
  { name = 'above', box = [0.1, 0.1, 0.1], position = [0, 0.2, 0] },
]
";

/// A square frame with an opening of 0.4 m, across the way of `THROW` at its apex.
const FRAME: &str = "
[[body]]
name = 'frame'
fixed = true
position = [0.8, 0.8, 0]
parts = [
  { box = [0.02, 0.1, 0.6], position = [0, 0.25, 0] }, { box = [0.02, 0.1, 0.6], position = [0, -0.25, 0] },
  { box = [0.02, 0.4, 0.1], position = [0, 0, 0.25] }, { box = [0.02, 0.4, 0.1], position = [0, 0, -0.25] },
]
";

fn is_met(shot: &Arc<Shot>, keys: &str) -> bool {
    verdict(shot, keys).met
}

#[test]
fn a_row_may_lie_anywhere_and_each_gap_is_measured_from_the_body_before() {
    let shot = shot(PUCKS);
    assert!(is_met(&shot, "body = ['a', 'b', 'c'], in_row = [0, 0, 1]"));
    assert!(is_met(&shot, "body = ['c', 'a', 'b'], in_row = { x = 0 }"));
    assert!(!is_met(&shot, "body = ['c', 'b', 'a'], in_row = [0, 0, 1]"));
    // After 1 s the last puck has 0.25 m to go.
    let early = verdict(&shot, "body = ['a', 'b', 'c'], at = 1, in_row = [0, 0, 1]");
    assert!(early.body == 3 && (early.margin + 0.24).abs() < 1e-3, "{early:?}");
}

#[test]
fn two_balls_that_pass_between_frames_are_found_at_their_nearest() {
    // They fall alike, so one goes straight past the other, at 0.3 m, after 0.51 s.
    let shot = shot(&format!(
        "{THROW}[[body]]\nname = 'other'\nsphere = 0.1\nposition = [5.1, 0, 0.3]\nvelocity = [-8, 4, 0]"
    ));
    let near = verdict(
        &shot,
        "body = 'ball', relative_to = 'other', inside = { center = [0, 0, 0], radius = 0.301 }",
    );
    assert!((near.margin - 1e-3).abs() < 1e-6 && (near.time - 0.51).abs() < 1e-4, "{near:?}");
    assert!(matches!(near.crux, Crux::Relation { .. }));
}

#[test]
fn on_top_takes_both_a_touch_and_a_place_over_the_other() {
    let shot = shot(TABLE);
    let on_top = |body: &str| is_met(&shot, &format!("body = '{body}', on_top_of = 'table'"));
    assert!(is_met(&shot, "body = 'beside', hits = 'table'"));
    assert_eq!(["on", "beside", "above"].map(on_top), [true, false, false]);
}

#[test]
fn turns_are_counted_in_whole_and_with_their_sense() {
    let shot = shot(&THROW.replace("spin = [0, 0, 90]", "spin = [0, 0, 900]"));
    for (keys, count) in [
        ("turns = 9", 2.5),
        ("turns = 9, at = 0.4", 1.0),
        ("turns = { count = 9, about = '-z' }, during = [0.2, 1]", -2.0),
    ] {
        let found = verdict(&shot, &format!("body = 'ball', {keys}")).crux;
        assert!(matches!(found, Crux::Turns(found) if (found - count).abs() < 1e-6), "{keys}: {found:?}");
    }
    let cases = ["2.5", "2", "{ min = 2.4 }", "{ max = 2.4 }", "{ count = 0, about = '+x' }"];
    assert_eq!(
        cases.map(|it| is_met(&shot, &format!("body = 'ball', turns = {it}"))),
        [true, false, true, false, true]
    );
}

#[test]
fn each_body_stands_by_the_side_that_it_started_with() {
    // One stays as it is, on its own X. The other is tipped by 60°.
    let shot = shot(
        "duration = 1\ngravity = [0, 0, 0]\nbody = [{ name = 'still', box = [1, 1, 1], rotation = [0, 0, 90] },
        { name = 'tipped', box = [1, 1, 1], position = [5, 0, 0], spin = [60, 0, 0] }]",
    );
    let both = |keys: &str| verdict(&shot, &format!("body = ['still', 'tipped'], {keys}"));
    let (standing, fallen) = (both("standing = true"), both("standing = false"));
    assert_eq!([(standing.met, standing.body), (fallen.met, fallen.body)], [(true, 0), (true, 1)]);
    assert!(!both("standing = true, all = true").met && !both("standing = false, angle = 61").met);
    assert!(both("standing = true, all = true, at = 0.1").met);
}

#[test]
fn a_throw_goes_through_a_hoop_only_inside_its_opening_and_in_its_direction() {
    let through = |place: &str, hoop: &str| {
        let shot = shot(
            &(THROW.replace("sphere = 0.1", "sphere = 0.1\ncollider = false")
                + &FRAME.replace("[0.8, 0.8, 0]", place)),
        );
        is_met(&shot, &format!("body = 'ball', through = {hoop}"))
    };
    assert!(through("[0.8, 0.8, 0.19]", "'frame'") && !through("[0.8, 0.8, 0.21]", "'frame'"));
    assert!(through("[0.8, 0.8, 0]", "{ body = 'frame', direction = '+x' }"));
    assert!(!through("[0.8, 0.8, 0]", "{ body = 'frame', direction = '-x' }"));
    // It is 0.6 m up on its way up at x = 0.4, and on its way down at x = 1.2.
    let circle = |x: f64| {
        through("[9, 9, 9]", &format!("{{ center = [{x}, 0.6, 0], radius = 0.01, direction = '-y' }}"))
    };
    assert!(circle(1.2) && !circle(0.4));
}

#[test]
fn bodies_stop_on_the_beat_in_the_order_of_their_list() {
    let shot = shot(PUCKS);
    assert!(is_met(&shot, "body = ['a', 'b', 'c'], settles = [0.45, 0.55], every = '12f'"));
    assert!(!is_met(&shot, "body = ['a', 'c', 'b'], settles = [0.45, 0.55], every = '12f'"));
    let rushed = verdict(&shot, "body = ['a', 'b', 'c'], settles = [0.45, 0.55], every = 0.46");
    assert!(!rushed.met && rushed.body == 3, "{rushed:?}");
}

#[test]
fn stored_paths_give_the_answers_of_the_full_motion() {
    let hoop = "body = 'ball', through = { center = [0.8, 0.8, 0], radius = 0.15, direction = '+x' }";
    let beat = "body = ['a', 'b', 'c'], settles = [0.46, 0.54], every = 0.5";
    let cases = [
        (
            THROW,
            vec![
                hoop,
                "body = 'ball', turns = { min = 0.25 }",
                "body = 'ball', standing = false, angle = 80",
            ],
        ),
        (PUCKS, vec![beat, "body = ['a', 'b', 'c'], in_row = [0, 0, 1], tolerance = 0.08"]),
    ];
    for (text, keys) in cases {
        let worlds = sample(text, 40);
        for (kind, keys) in
            ["want", "avoid"].into_iter().flat_map(|kind| keys.iter().map(move |keys| (kind, keys)))
        {
            let goals = goals(worlds.shot(), &format!("{kind} = [{{ {keys} }}]"));
            let judge = Judge::new(worlds.shot(), &goals[0]);
            let met = Vec::from_iter((0..40).filter(|&id| judge.verdict_of(&worlds.motion(id).unwrap()).met));
            assert!((3..38).contains(&met.len()), "{kind} {keys}: {met:?}");
            assert_eq!(Vec::from_iter(worlds.find(&goals).matches.ids()), met, "{kind} {keys}");
        }
    }
}

#[test]
fn what_cannot_be_asked_is_refused_with_its_cause() {
    let shot = shot(TABLE);
    for (keys, cause) in [
        ("body = 'on', relative_to = 'above', up = '+y'", "nothing to measure"),
        ("body = 'on', on_top_of = 'on'", "own body"),
        ("body = 'on', on_top_of = 'floor'", "use `hits`"),
        ("body = 'on', in_row = [1, 0, 0]", "several bodies"),
        ("body = ['on', 'above'], in_row = [1, 0, 0], during = [0, 0.01]", "at one time"),
        ("body = ['on', 'above'], settles = true, every = 1", "needs a time"),
        ("body = ['on', 'above'], settles = 0.01, every = 1", "after the shot ends"),
        ("body = 'on', through = 'table'", "no opening"),
        ("body = 'on', through = 'above'", "not fixed"),
        ("body = 'on', through = { center = [0, 0, 0], radius = 1 }", "needs `direction`"),
        ("body = 'on', turns = -1", "give `about`"),
    ] {
        let error =
            shot.parse_goals("goals.toml", &format!("want = [{{ {keys} }}]")).unwrap_err().to_string();
        assert!(error.contains(cause), "{keys}: {error}");
    }
}
