//! Staying close to a chosen world.

use std::sync::Arc;

use manyworlds_director::{Solution, SolveOptions, Take};
use manyworlds_shot::Shot;
use manyworlds_worlds::{Motion, Recipe, Sample, Scope};

use crate::{assert_near, die_with, end, example_text, options, shot, solved, solved_with, state};

fn like(shot: &Arc<Shot>, recipe: &Recipe) -> SolveOptions {
    let motion = Motion::simulate(shot, recipe).unwrap();
    SolveOptions { like: Some(Take { shot: Arc::clone(shot), recipe: recipe.clone(), motion }), ..options(7) }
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

/// Of a body's origin from a take's, over all frames.
fn stray(shot: &Shot, solution: &Solution, body: &str) -> f64 {
    let body = shot.body(body).unwrap();
    solution.strays.iter().find(|it| it.body == body).map_or(0.0, |it| it.distance)
}

#[test]
fn a_ball_that_was_struck_before_the_edit_is_met_stays_bit_for_bit() {
    let rink = |wall: f64| {
        shot(&format!(
            "duration = 2\ngravity = [0, 0, 0]\n[impact]\nnormal = 10\nbounce = 0.2
            [[body]]\nname = 'cue'\nsphere = 0.1\nvelocity = [2, 0, 0]\nbounce = 0.8\nvary = {{ velocity = 0.05 }}
            [[body]]\nname = 'struck'\nsphere = 0.1\nposition = [0.4, 0, -0.15]\nbounce = 0.8
            [[body]]\nname = 'wall'\nfixed = true\nbox = [20, 20, 0.2]\nposition = [0, 0, {wall}]\nbounce = 0.8"
        ))
    };
    let (before, after, recipe) = (rink(0.8), rink(0.9), Recipe::sampled(0, 1));
    let options = like(&before, &recipe);
    let carried = solved_with(&after, &options);
    let approved = options.like.unwrap().motion;
    assert_ne!(approved.state(1, 2.0).velocity, approved.state(1, 0.0).velocity);
    assert_eq!((carried.motion.state(1, 2.0), &carried.kept[..]), (approved.state(1, 2.0), &[1][..]));

    let off_the_wall = approved.impacts().unwrap()[1].time;
    assert_eq!(carried.strays[0].from_frame, (off_the_wall * 24.0).ceil() as usize);
    let gap = |motion: &Motion| (motion.state(0, 1.8).position - approved.state(0, 1.8).position).norm();
    assert!(gap(&carried.motion) < 0.8 * gap(&Motion::simulate(&after, &recipe).unwrap()));
}

#[test]
fn a_key_on_a_body_that_only_another_can_move_sets_that_one_free() {
    let rink = |key: &str| {
        shot(&format!(
            "duration = 1\ngravity = [0, 0, 0]
            [[body]]\nname = 'cue'\nsphere = 0.1\nvelocity = [2, 0, 0]\nvary = {{ velocity = 0.5 }}
            [[body]]\nname = 'struck'\nsphere = 0.1\nposition = [0.4, 0, 0]
            [[body]]\nname = 'far'\nsphere = 0.1\nposition = [0, 9, 0]\nvary = {{ velocity = 0.5 }}\n{key}"
        ))
    };
    let after = rink("[[key]]\nbody = 'struck'\ntime = 1\nposition = [1.6, 0.1, 0]");
    let carried = solved_with(&after, &like(&rink(""), &Recipe::as_written()));
    assert_near(end(&after, &carried, "struck").position, [1.6, 0.1, 0.0], 1e-3);
    assert_eq!(carried.kept, [2]);
}

/// Under another engine a recipe may mean something else altogether, so this take has none.
#[test]
fn a_tumble_is_found_again_from_its_motion_alone() {
    let shot = die_with("");
    let mut strays: Vec<f64> = (0..5)
        .map(|number| {
            let mut options = like(&shot, &Recipe::sampled(1, number));
            options.like.as_mut().unwrap().recipe = Recipe::as_written();
            stray(&shot, &solved_with(&shot, &options), "die")
        })
        .collect();
    strays.sort_by(f64::total_cmp);
    assert!(strays[2] < 0.01, "{strays:?}");
}

#[test]
fn a_new_mesh_over_the_same_collider_changes_no_motion() {
    let before = die_with("");
    let solid = "box = [0.1, 0.1, 0.1]";
    let after = shot(&before.source.text.replace(solid, &format!("sphere = 0.3\ncollider = {{ {solid} }}")));
    let carried = solved_with(&after, &like(&before, &Recipe::sampled(1, 2)));
    assert!(carried.strays.is_empty() && carried.kept == [1]);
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
