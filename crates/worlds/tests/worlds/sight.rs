//! Goals through a camera, in scenes whose pictures can be worked out by hand.

use manyworlds_worlds::{Crux, Judge};

use crate::judge::verdict;
use crate::shots::{sample, shot, want};

/// At the balls' depth the picture is 20 m wide and 10 m high. The wall hides all that is left of its middle. The
/// dolly keeps pace with the first ball.
const STAGE: &str = r#"
duration = 2
gravity = [0, 0, 0]
[[camera]]
name = "still"
position = [0, 0, 5]
fov = 90
aspect = 2
[[camera]]
name = "dolly"
fov = 90
aspect = 2
animation = [{ time = 0, position = [-2, 0, 5] }, { time = 2, position = [2, 0, 5] }]
[[body]]
name = "wall"
fixed = true
box = [6, 6, 0.001]
position = [-3, 0, 2]
[[body]]
name = "first"
sphere = 0.2
position = [-2, 1, 0]
velocity = [2, 0, 0]
vary = { position = [1, 0, 0] }
[[body]]
name = "second"
sphere = 0.2
position = [-2, -1, 0]
velocity = [2, 0, 0]
vary = { position = [1, 0, 0] }
"#;

fn is_met(keys: &str) -> bool {
    verdict(&shot(STAGE), &format!("body = 'first', {keys}")).met
}

#[test]
fn a_place_on_screen_is_where_perspective_puts_it() {
    let passing = verdict(&shot(STAGE), "body = 'first', screen = { camera = 'still', at = [0.55, 0.4] }");
    assert!(passing.met && (passing.time - 1.5).abs() < 1e-3, "{passing:?}");
    assert!(!is_met("screen = { camera = 'still', at = [0.55, 0.42] }"));
    assert!(is_met("screen = { camera = 'still', at = [0.55, 0.42], within = 0.021 }"));
    assert!(is_met("at = 2, screen = { camera = 'still', at = { x = 0.6 } }"));
}

#[test]
fn a_body_that_a_camera_follows_stays_in_one_place_on_screen() {
    assert!(is_met("at = 0.3, screen = { camera = 'dolly', at = [0.5, 0.4], within = 1e-6 }"));
    assert!(!is_met("screen = { camera = 'dolly', at = [0.55, 0.4] }"));
}

#[test]
fn a_ball_is_half_seen_as_it_comes_out_from_behind_a_wall() {
    let Crux::Seen(share) = verdict(&shot(STAGE), "body = 'first', at = 1, visible = 'still'").crux else {
        panic!()
    };
    assert!((share - 0.5).abs() < 0.08, "{share}");
    assert!(is_met("at = 0.8, hidden = 'still'") && is_met("at = 1.2, visible = 'still'"));
    assert!(
        !is_met("during = [0, 0.9], visible = 'still'") && is_met("during = [0, 1.3], visible = 'still'")
    );
}

#[test]
fn glass_hides_nothing_and_the_edge_of_the_picture_hides_all() {
    assert!(is_met("at = 0.5, visible = { camera = 'still', through = 'wall' }"));
    assert!(is_met("at = 2, hidden = { camera = { position = [0, 0, 5], fov = 10 } }"));
}

#[test]
fn a_store_says_which_body_of_a_group_is_seen() {
    let worlds = sample(STAGE, 40);
    let goal = want(worlds.shot(), "body = ['first', 'second'], at = 1, visible = 'still'");
    let ids = worlds.find(std::slice::from_ref(&goal)).matches.ids();
    let x = |id, body| worlds.motion(id).unwrap().state(body, 1.0).position.x;
    let bodies: Vec<usize> = worlds.met_by(&goal, &ids).into_iter().flatten().collect();
    assert!(bodies.contains(&1) && bodies.contains(&2));
    assert!(ids.iter().zip(bodies).all(|(&id, body)| x(id, body) > 0.08));
    assert!((0..40).filter(|id| !ids.contains(id)).all(|id| x(id, 1).max(x(id, 2)) < 0.2));
}

#[test]
fn a_zoom_carries_a_still_body_across_the_picture_and_out_of_it() {
    // At a depth of 5 m, a point 1 m up is a quarter of the picture's height above its middle when that is 4 m.
    let half_way = 2.0 * f64::atan(0.4).to_degrees();
    for (key, [from, to], passes) in
        [("fov", [90.0, 10.0], (90.0 - half_way) / 40.0), ("height", [10.0, 1.0], 4.0 / 3.0)]
    {
        let shot = shot(&format!(
            "duration = 2\ngravity = [0, 0, 0]\nbody = [{{ name = 'b', sphere = 0.01, position = [0, 1, -5] }}]\n\
             [[camera]]\nname = 'zoom'\n{key} = [{{ time = 0, {key} = {from} }}, {{ time = 2, {key} = {to} }}]"
        ));
        let ask = |keys: &str| verdict(&shot, &format!("body = 'b', {keys}"));
        for place in [
            "screen = { camera = 'zoom', at = [0.5, 0.25], within = 1e-4 }",
            "inside = { camera = 'zoom', rect = [0, 0.2499, 1, 0.2501] }",
        ] {
            let passing = ask(place);
            assert!(passing.met && (passing.time - passes).abs() < 1e-3, "{key} {place}: {passing:?}");
        }
        assert!(ask("at = 0, visible = 'zoom'").met && ask("at = 2, hidden = 'zoom'").met);
    }
}

#[test]
fn no_moment_of_a_zoom_beats_the_one_that_the_judge_finds() {
    let lens = "fov = [{ time = 0, fov = 150 }, { time = 0.7, fov = 20 }, { time = 2, fov = 120 }]";
    let worlds = sample(&STAGE.replacen("fov = 90", lens, 1), 30);
    for place in [
        "screen = { camera = 'still', at = [0.4, 0.3] }",
        "inside = { camera = 'still', rect = [0.52, 0.3, 0.53, 0.35] }",
    ] {
        let goal = want(worlds.shot(), &format!("body = 'first', {place}"));
        for motion in (0..30).map(|id| worlds.motion(id).unwrap()) {
            let margin = |time: f64| goal.conditions[0].margin(&motion.state(1, time), time);
            let best = (0..=4000).map(|step| margin(f64::from(step) / 2000.0)).fold(f64::MIN, f64::max);
            let found = Judge::new(worlds.shot(), &goal).verdict_of(&motion).margin;
            assert!(found >= best - 1e-4 - 0.01 * best.abs(), "{place}: {found} against {best}");
        }
    }
}
