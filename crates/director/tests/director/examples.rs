//! Each example does what its first line says.

use manyworlds_director::Solution;
use manyworlds_shot::Shot;
use nalgebra::Vector3;

use crate::{end, example, example_text, is_at_rest, shot, solved, state, tilt};

fn first_touch(shot: &Shot, solution: &Solution, names: [&str; 2]) -> Option<f64> {
    let bodies = names.map(|name| shot.body(name).unwrap());
    let mut touches = solution.motion.touches().iter();
    touches.find(|touch| bodies.iter().all(|body| touch.bodies.contains(body))).map(|touch| touch.start)
}

#[test]
fn trick_shot_goes_off_the_wall_and_into_the_crate() {
    let shot = example("trick-shot");
    let solution = solved(&shot);
    assert!(first_touch(&shot, &solution, ["ball", "wall"]).is_some());
    let ball = end(&shot, &solution, "ball").position;
    assert!((ball.x - 2.6).abs() <= 0.25 && (ball.z - 0.9).abs() <= 0.25 && ball.y < 0.5);
}

#[test]
fn chair_lands_on_its_feet_on_a_spot() {
    let key = "[[key]]\nbody = 'chair'\ntime = 'end'\nposition = { x = 2.9, z = 0.2 }\ntolerance = 0.01";
    let shot = shot(&(example_text("chair") + key));
    let chair = end(&shot, &solved(&shot), "chair");
    assert!(tilt(&chair) < 1.0 && is_at_rest(&chair));
    assert!((chair.position.x - 2.9).hypot(chair.position.z - 0.2) <= 0.01);
}

#[test]
fn pool_shot_sinks_the_black_by_way_of_the_red() {
    let shot = example("pool-shot");
    let solution = solved(&shot);
    let touch = |names| first_touch(&shot, &solution, names);
    assert!(touch(["cue", "red"]).unwrap() < touch(["red", "black"]).unwrap());
    assert_eq!(touch(["cue", "black"]), None);
    let black = state(&shot, &solution, "black", touch(["black", "pockets"]).unwrap()).position;
    assert!(black.x > 0.9 && black.z > 0.4);
    assert!(["cue", "red"].iter().all(|ball| end(&shot, &solution, ball).position.y > 0.0));
}

#[test]
fn bottle_turns_over_and_stands_on_the_stool() {
    let shot = example("bottle-flip");
    let solution = solved(&shot);
    assert!((0..60).any(|step| tilt(&state(&shot, &solution, "bottle", f64::from(step) / 100.0)) > 155.0));
    let bottle = end(&shot, &solution, "bottle");
    assert!(tilt(&bottle) < 1.0 && is_at_rest(&bottle) && (bottle.position.y - 0.45).abs() < 1e-3);
}

#[test]
fn coin_ends_heads_in_its_square() {
    let shot = example("coin");
    let coin = end(&shot, &solved(&shot), "coin");
    assert!(tilt(&coin) < 1.0 && is_at_rest(&coin));
    assert!((coin.position - Vector3::new(0.25, 0.001, 0.03)).amax() <= 0.003);
}

#[test]
fn pendulum_knocks_the_ball_into_the_cup() {
    let shot = example("pendulum");
    let solution = solved(&shot);
    assert!(first_touch(&shot, &solution, ["mallet", "ball"]).is_some());
    let ball = end(&shot, &solution, "ball").position;
    let cup = shot.scene.blueprint().bodies[shot.body("cup").unwrap()].pose.translation.vector;
    assert!((ball - cup).xz().amax() < 0.04 && ball.y < 0.1);
}
