//! Staying close to a chosen world.

use std::sync::Arc;

use manyworlds_director::{Options, Solution, Take};
use manyworlds_shot::Shot;
use manyworlds_worlds::{Motion, Recipe, Sample, Scope};

use crate::{assert_near, die_with, end, example_text, options, shot, solved, solved_with, state};

fn like(shot: &Arc<Shot>, recipe: &Recipe) -> Options {
    let motion = Motion::simulate(shot, recipe).unwrap();
    Options { like: Some(Take { shot: Arc::clone(shot), recipe: recipe.clone(), motion }), ..options(7) }
}

/// The die of the examples, and far from it a ball with a key.
fn die_and_ball(mark: [f64; 3], limit: f64) -> Arc<Shot> {
    shot(&format!(
        "{}[[key]]\nbody = 'ball'\ntime = 1\nposition = {mark:?}
        [[body]]\nname = 'ball'\nsphere = 0.1\nposition = [0, 1, 8]\nvelocity = [2, 0, 0]\nbounce = 1
        vary = {{ velocity = {limit} }}",
        example_text("die"),
    ))
}

fn greatest_stray(shot: &Shot, a: &Solution, b: &Solution, body: &str, frames: u32) -> f64 {
    let at = |solution, frame| state(shot, solution, body, f64::from(frame) / 24.0).position;
    (0..=frames).map(|frame| (at(a, frame) - at(b, frame)).norm()).fold(0.0, f64::max)
}

#[test]
fn moving_one_key_leaves_other_bodies_bit_for_bit_and_its_own_body_near() {
    let (before, after) = (die_and_ball([1.8, 0.45, 8.3], 1.5), die_and_ball([1.9, 0.45, 8.3], 1.5));
    let take = solved(&before);
    let carried = solved_with(&after, &like(&before, &take.recipe));
    assert_eq!(greatest_stray(&after, &take, &carried, "die", 72), 0.0);
    assert_near(state(&after, &carried, "ball", 1.0).position, [1.9, 0.45, 8.3], 1e-3);
    assert!(greatest_stray(&after, &take, &carried, "ball", 24) < 0.13);
    assert_eq!(carried.strays.iter().map(|it| it.body).collect::<Vec<_>>(), [after.body("ball").unwrap()]);
}

#[test]
fn widening_a_limit_keeps_the_motion() {
    let (before, after) = (die_and_ball([1.8, 0.45, 8.3], 1.5), die_and_ball([1.8, 0.45, 8.3], 2.5));
    let take = solved(&before);
    let carried = solved_with(&after, &like(&before, &take.recipe));
    assert!(greatest_stray(&after, &take, &carried, "ball", 72) < 1e-9);
}

#[test]
fn a_refined_take_survives_a_new_body_that_renumbers_its_own() {
    let goal = "[[want]]\nbody = 'die'\nat = 'end'\nresting = true";
    let before = die_with(goal);
    let recipe =
        Recipe::sampled(1, 2).refined(Scope { after: 0.4, bodies: vec![1] }, Sample { seed: 3, number: 4 });
    let lamp = "[[body]]\nname = 'lamp'\nfixed = true\nsphere = 0.1\nposition = [0, 5, 0]\n[[body]]";
    let after = shot(&before.source.text.replacen("[[body]]", lamp, 1));
    let carried = solved_with(&after, &like(&before, &recipe));
    assert_eq!(end(&after, &carried, "die"), Motion::simulate(&before, &recipe).unwrap().state(1, 3.0));
    assert!(carried.strays.is_empty());
}

#[test]
fn a_die_whose_mark_moves_a_little_tumbles_much_as_it_did() {
    let marked = |x: f64| {
        die_with(&format!("[[key]]\nbody = 'die'\ntime = 'end'\nposition = [{x}, 0.05, 0.1]\nup = '+y'"))
    };
    let (before, after) = (marked(1.0), marked(1.02));
    let mut strays: Vec<f64> = (0..7)
        .map(|seed| {
            let take = solved_with(&before, &options(seed));
            greatest_stray(&after, &take, &solved_with(&after, &like(&before, &take.recipe)), "die", 72)
        })
        .collect();
    strays.sort_by(f64::total_cmp);
    assert!(strays[3] < 0.04, "{strays:?}");
}
