//! Steering bounces, rest, the time of a release, and places on screen.

use manyworlds_director::{Methods, SolveOptions};

use crate::{G, assert_near, die_with, end, options, run, shot, solved, solved_with, state};

/// Steering alone, with too few simulations for luck.
pub fn steering() -> SolveOptions {
    SolveOptions {
        methods: Methods { derivatives: true, ..Methods::NONE },
        simulation_limit: Some(150),
        ..options(0)
    }
}

#[test]
fn a_second_bounce_is_steered_to_a_place_and_a_frame() {
    let shot = shot(
        "duration = 2\nfps = 1000\n[[body]]\nname = 'floor'\nplane = true\nbounce = 0.5\nfriction = 0
        [[body]]\nname = 'ball'\nsphere = 0.1\nposition = [0, 1.1, 0]\nbounce = 0.5\nfriction = 0\nvary = { velocity = 2 }
        [[key]]\nbody = 'ball'\nbounce = 2\ntime = 1\nposition = { x = 1.5, z = -0.5 }",
    );
    let start = state(&shot, &solved_with(&shot, &steering()), "ball", 0.0).velocity;
    let arrival = (start.y * start.y + 2.0 * G).sqrt();
    let second = (start.y + arrival) / G + arrival / G;
    assert!((second - 1.0).abs() <= 0.0005, "{second}");
    assert_near(start.xz().push(0.0) * second, [1.5, -0.5, 0.0], 1e-3);
}

#[test]
fn a_slide_is_steered_to_stop_on_a_frame_at_a_place_on_screen() {
    let shot = shot(
        "duration = 2\nfps = 100\n[[camera]]\nname = 'main'\nposition = [0, 0, 1]\nfov = 90\naspect = 2
        [[body]]\nname = 'floor'\nplane = true\nfriction = 0.2
        [[body]]\nname = 'puck'\nbox = [0.2, 0.02, 0.2]\nposition = [0, 0.01, 0]\nvelocity = [2, 0, 0]\nfriction = 0.2
        vary = { velocity = [1, 0, 0], position = [1, 0, 0] }
        [[key]]\nbody = 'puck'\nsettles = '130f'\nscreen = { camera = 'main', at = { x = 0.75 }, within = 0.001 }",
    );
    let solution = solved_with(&shot, &steering());
    let stop = state(&shot, &solution, "puck", 0.0).velocity.x / (0.2 * G);
    assert!((1.285..=1.305).contains(&stop), "{stop}");
    assert!((end(&shot, &solution, "puck").position.x - 1.0).abs() <= 0.002);
}

#[test]
fn the_time_of_a_release_is_steered() {
    let shot = shot(
        "duration = 2\n[[body]]\nname = 'ball'\nsphere = 0.1\nrelease = 1\nvary = { release = 0.2 }
        animation = [{ time = 0, position = [0, 5, 0] }, { time = 2, position = [2, 5, 0] }]
        [[key]]\nbody = 'ball'\ntime = 2\nposition = { y = 1 }\ntolerance = 1e-6",
    );
    let solution = solved_with(&shot, &steering());
    let release = 2.0 - (8.0 / G).sqrt();
    assert_eq!(state(&shot, &solution, "ball", release - 1e-4).position.y, 5.0);
    assert!(state(&shot, &solution, "ball", release + 1e-4).position.y < 5.0);
}

#[test]
fn a_release_that_cannot_come_late_enough_is_named() {
    let shot = shot(
        "duration = 2\n[[body]]\nname = 'ball'\nsphere = 0.1\nrelease = 1\nvary = { release = 0.05 }
        animation = [{ time = 0, position = [0, 5, 0] }]\n[[key]]\nbody = 'ball'\ntime = 2\nposition = { y = 4 }",
    );
    let pressed = run(&shot, &steering()).solutions.remove(0).pressed;
    assert_eq!((pressed[0].name.as_str(), pressed[0].limit.as_str()), ("ball.release", "+0.05 s"));
}

#[test]
fn a_die_comes_to_rest_on_its_mark_on_a_frame() {
    let shot =
        die_with("[[key]]\nbody = 'die'\nsettles = '30f'\nposition = [1, 0.05, 0.1]\ntolerance = 0.005");
    let solution = solved(&shot);
    let moving = |frame: f64| state(&shot, &solution, "die", frame / 24.0);
    assert!(crate::is_at_rest(&moving(30.0)) && !crate::is_at_rest(&moving(29.0)));
    assert_near(end(&shot, &solution, "die").position, [1.0, 0.05, 0.1], 0.005);
}
