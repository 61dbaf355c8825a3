//! Goals through a camera, in scenes whose pictures can be worked out by hand.

use manyworlds_worlds::Crux;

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
