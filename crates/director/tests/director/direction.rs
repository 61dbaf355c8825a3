//! Steering toward goals about other bodies, turns, hoops and beats.

use crate::events::steering;
use crate::{G, assert_near, end, shot, solved, solved_with, state, tilt};

/// Each slides for v / μg, with μ = 0.2.
const PUCKS: &str = "
duration = 2
body = [
  { name = 'floor', plane = true, friction = 0.2 },
  { name = 'a', box = [0.2, 0.02, 0.2], friction = 0.2, position = [0, 0.01, 0], velocity = [2, 0, 0], vary = { velocity = [1, 0, 0.3] } },
  { name = 'b', box = [0.2, 0.02, 0.2], friction = 0.2, position = [0.3, 0.01, 1], velocity = [2, 0, 0], vary = { velocity = [1, 0, 0.3] } },
  { name = 'c', box = [0.2, 0.02, 0.2], friction = 0.2, position = [-0.2, 0.01, 2], velocity = [2, 0, 0], vary = { velocity = [1, 0, 0.3] } },
]
";

const THROW: &str =
    "duration = 1\n[[body]]\nname = 'ball'\nsphere = 0.1\nvelocity = [2, 4, 0]\nspin = [0, 0, 400]
    vary = { velocity = 1, spin = [0, 0, 700] }\n";

#[test]
fn three_pucks_are_steered_into_a_row() {
    let shot = shot(&format!("{PUCKS}[[key]]\nbody = ['a', 'b', 'c']\nin_row = [0, 0, 0.9]"));
    let solution = solved_with(&shot, &steering());
    let [a, b, c] = ["a", "b", "c"].map(|body| end(&shot, &solution, body).position);
    [b - a, c - b].into_iter().for_each(|step| assert_near(step, [0.0, 0.0, 0.9], 1e-3));
}

#[test]
fn a_key_relative_to_another_body_may_move_that_body_instead() {
    let pucks = PUCKS.replacen(", vary = { velocity = [1, 0, 0.3] }", "", 1);
    let shot = shot(&format!(
        "{pucks}[[key]]\nbody = 'a'\ntime = 'end'\nrelative_to = 'b'\nposition = {{ x = 0.1 }}"
    ));
    let x = end(&shot, &solved_with(&shot, &steering()), "b").position.x;
    assert!((x - (4.0 / (0.4 * G) - 0.1)).abs() < 2e-3, "{x}");
}

#[test]
fn three_pucks_are_steered_to_stop_on_the_beat() {
    let shot = shot(&format!("{PUCKS}[[key]]\nbody = ['c', 'a', 'b']\nsettles = '16f'\nevery = '8f'"));
    let solution = solved_with(&shot, &steering());
    for (body, frame) in [("c", 16.0), ("a", 24.0), ("b", 32.0)] {
        let stops = 24.0 * state(&shot, &solution, body, 0.0).velocity.norm() / (0.2 * G);
        assert!((frame - 1.05..frame + 0.05).contains(&stops), "{body} stops at frame {stops}");
    }
}

#[test]
fn a_throw_is_steered_through_a_small_hoop_with_three_turns() {
    let shot = shot(&format!(
        "{THROW}[[want]]\nbody = 'ball'\nthrough = {{ center = [1.5, 0.7, 0.3], radius = 0.005, direction = '+x' }}
        [[want]]\nbody = 'ball'\nturns = {{ min = 2.99, max = 3.01 }}"
    ));
    let start = state(&shot, &solved_with(&shot, &steering()), "ball", 0.0);
    let time = 1.5 / start.velocity.x;
    assert_near(start.velocity * time, [1.5, 0.7 + 0.5 * G * time * time, 0.3], 0.0052);
    assert!((start.spin.z.to_degrees() - 1080.0).abs() <= 3.6);
}

#[test]
fn a_die_ends_on_top_of_one_block_and_a_ball_knocks_down_only_the_other() {
    let shot = shot(
        "duration = 2\nimpact = { normal = 5 }\nbody = [{ name = 'floor', plane = true },
        { name = 'block', box = [0.2, 0.1, 0.2], position = [0.7, 0.05, 0.1] },
        { name = 'die', box = [0.05, 0.05, 0.05], position = [0, 0.4, 0], velocity = [1, 1, 0], vary = { velocity = 1, spin = 200 } },
        { name = 'post', box = [0.04, 0.3, 0.04], position = [1, 0.15, 2.15] },
        { name = 'ball', sphere = 0.05, position = [0, 0.3, 2], velocity = [3, 1, 0], vary = { velocity = 0.6 } }]
        want = [{ body = 'die', at = 'end', resting = true, on_top_of = 'block' }, { body = 'post', standing = false },
        { body = 'block', standing = true }]",
    );
    let solution = solved(&shot);
    assert!((end(&shot, &solution, "die").position.y - 0.125).abs() < 1e-3);
    assert!(tilt(&end(&shot, &solution, "post")) > 45.0);
}
