//! Bounces and rest, in motions whose answers are known in closed form.

use manyworlds_worlds::{Crux, Judge, Motion, Recipe};

use crate::judge::verdict;
use crate::shots::{sample, shot, want};

/// The ball lands at 0.5, 1.0 and 1.25 s, and then hops 31, 8 and 2 cm; its next hop is 5 mm, a twentieth of its
/// radius. The puck slides for v / μg = 1.02 s, over 1.0404 m.
const BALL_AND_PUCK: &str = r#"
duration = 2
start_frame = 1001
gravity = [0, -10, 0]
[[body]]
name = "floor"
plane = true
bounce = 0.5
friction = 0
[[body]]
name = "ball"
sphere = 0.1
position = [0, 1.35, 0]
velocity = [1, 0, 0]
bounce = 0.5
friction = 0
vary = { position = [0, 0.9, 0] }
[[body]]
name = "puck"
box = [0.2, 0.02, 0.2]
position = [0, 0.01, 5]
velocity = [2.04, 0, 0]
friction = 0.4
vary = { velocity = [0.2, 0, 0] }
"#;

fn as_written(text: &str) -> Motion {
    Motion::simulate(&shot(text), &Recipe::as_written()).unwrap()
}

#[test]
fn a_ball_bounces_for_as_long_as_its_hops_can_be_seen() {
    let times: Vec<f64> = as_written(BALL_AND_PUCK).bounces(1).iter().map(|bounce| bounce.time).collect();
    assert_eq!(times.len(), 3, "{times:?}");
    assert!(times.iter().zip([0.5, 1.0, 1.25]).all(|(time, known)| (time - known).abs() < 1e-4), "{times:?}");
}

#[test]
fn a_slab_that_lands_on_one_corner_after_another_bounces_once() {
    let slab = "duration = 0.7\n[[body]]\nname = 'floor'\nplane = true\nbounce = 0.6
        [[body]]\nname = 'slab'\nbox = [0.15, 0.01, 0.07]\nposition = [0, 1, 0]\nrotation = [2, 0, 1]\nbounce = 0.6";
    let motion = as_written(slab);
    let landing = motion.impacts().unwrap().iter().filter(|impact| impact.time < 0.48).count();
    assert!(landing > 1, "{landing} corners");
    assert_eq!(motion.bounces(1).iter().filter(|bounce| bounce.time < 0.48).count(), 1);
}

#[test]
fn a_body_that_starts_on_the_floor_never_bounces() {
    assert!(verdict(&shot(BALL_AND_PUCK), "body = 'puck', bounces = 0").met);
}

#[test]
fn a_bounce_is_judged_at_its_own_place_and_frame() {
    let shot = shot(BALL_AND_PUCK);
    let is_met = |keys: &str| verdict(&shot, &format!("body = 'ball', {keys}")).met;
    let here = "inside = { center = [1, 0.1, 0], radius = 0.001 }";
    assert!(is_met(&format!("bounce = 2, {here}")) && !is_met(&format!("bounce = 1, {here}")));
    assert!(is_met("bounce = 2, at = '1025f'") && !is_met("bounce = 2, at = '1026f'"));
    assert!(
        is_met("bounce = 3, hits = 'floor'") && !is_met("bounce = 3, hits = 'puck'") && !is_met("bounce = 4")
    );
    assert!(is_met("bounce = 1, speed = { min = 5 }"), "it arrives at 5.1 m/s, and leaves at 2.7");
}

#[test]
fn bounces_are_counted_within_the_window() {
    let shot = shot(BALL_AND_PUCK);
    for keys in
        ["bounces = 3", "bounces = { min = 2 }", "bounces = 2, at = 1.1", "bounces = 1, during = [0.6, 1.1]"]
    {
        assert!(verdict(&shot, &format!("body = 'ball', {keys}")).met, "{keys}");
    }
    assert_eq!(verdict(&shot, "body = 'ball', bounces = 2").crux, Crux::Bounces(3));
}

#[test]
fn a_body_settles_on_the_first_frame_that_shows_it_at_rest() {
    let shot = shot(BALL_AND_PUCK);
    assert!((as_written(BALL_AND_PUCK).settles(2).unwrap() - 1.02).abs() < 0.005);
    let frames =
        (1020..1030).filter(|frame| verdict(&shot, &format!("body = 'puck', settles = '{frame}f'")).met);
    assert_eq!(frames.collect::<Vec<_>>(), [1026]);
    assert!(
        verdict(
            &shot,
            "body = 'puck', settles = [1, 1.1], inside = { center = [1.04, 0.01, 5], radius = 0.01 }"
        )
        .met
    );
}

#[test]
fn a_body_that_still_moves_at_the_end_never_settles() {
    let shot = shot(BALL_AND_PUCK);
    for keys in ["settles = true", "settles = 2", "settles = [1, 'end']"] {
        let verdict = verdict(&shot, &format!("body = 'ball', {keys}"));
        assert!(!verdict.met && verdict.crux == Crux::Timing(f64::INFINITY), "{keys}: {verdict:?}");
    }
}

#[test]
fn stored_worlds_have_the_events_of_their_simulations() {
    let worlds = sample(BALL_AND_PUCK, 60);
    for keys in [
        "body = 'ball', bounces = 3",
        "body = 'ball', bounce = 2, during = [0.9, 1.1], inside = { min = [0.95, 0, -1], max = [2, 1, 1] }",
        "body = ['ball', 'puck'], settles = '1026f'",
    ] {
        let goal = want(worlds.shot(), keys);
        let judge = Judge::new(worlds.shot(), &goal);
        let meets = |&id: &u64| judge.verdict_of(&worlds.motion(id).unwrap()).met;
        let found = worlds.find(&[goal]).matches.ids();
        assert_eq!(found, (0..60).filter(meets).collect::<Vec<_>>(), "{keys}");
        assert!((1..60).contains(&found.len()), "{keys}");
    }
}

#[test]
fn a_bounce_on_the_wrong_body_says_which_it_was_on() {
    let shot = shot(BALL_AND_PUCK);
    let goal = "want = [{ body = 'ball', bounce = 1, hits = 'puck' }]";
    let judge = Judge::new(&shot, &shot.parse_goals("goal", goal).unwrap()[0]);
    let words = judge.describe(&judge.verdict_of(&as_written(BALL_AND_PUCK)));
    assert!(words.starts_with("bounce 1 is on floor at 0.500 s") && words.ends_with("from puck"), "{words}");
}
