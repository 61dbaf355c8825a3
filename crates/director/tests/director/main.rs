//! The director, seen from outside. Every solution is checked on its motion, never on the solver's word.

mod breaks;
mod crowds;
mod direction;
mod drag;
mod events;
mod examples;
mod follow;
mod jacobian;
mod keys;
mod locks;
mod scores;
mod search;
mod takes;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use manyworlds_director::{Solution, SolveOptions, SolveOutcome, solve};
use manyworlds_physics::BodyState;
use manyworlds_shot::{Shot, Source};
use nalgebra::Vector3;

const G: f64 = 9.81;

fn shot(text: &str) -> Arc<Shot> {
    Arc::new(Shot::build(&Source::new("test.toml", text), None).unwrap_or_else(|error| panic!("{error}")))
}

fn example_text(name: &str) -> String {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    std::fs::read_to_string(examples.join(format!("{name}.toml"))).unwrap()
}

fn example(name: &str) -> Arc<Shot> {
    shot(&example_text(name))
}

/// The die of the examples, with other goals.
fn die_with(goals: &str) -> Arc<Shot> {
    let text = example_text("die");
    shot(&format!("{}{goals}", &text[..text.find("[[key]]").unwrap()]))
}

/// SolveOptions that end a failing test in seconds, and at the same world on every machine.
fn options(seed: u64) -> SolveOptions {
    SolveOptions { seed, simulation_limit: Some(30_000), ..SolveOptions::default() }
}

fn run(shot: &Arc<Shot>, options: &SolveOptions) -> SolveOutcome {
    solve(shot, options, &AtomicBool::new(false), &mut |_| {}).unwrap()
}

fn solved_with(shot: &Arc<Shot>, options: &SolveOptions) -> Solution {
    let solution = run(shot, options).solutions.remove(0);
    assert!(solution.met, "{:#?}", solution.goals);
    assert!(solution.motion.usage().most <= 1.0);
    solution
}

fn solved(shot: &Arc<Shot>) -> Solution {
    solved_with(shot, &options(0))
}

fn state(shot: &Shot, solution: &Solution, body: &str, time: f64) -> BodyState {
    solution.motion.state(shot.body(body).unwrap(), time)
}

fn end(shot: &Shot, solution: &Solution, body: &str) -> BodyState {
    state(shot, solution, body, shot.duration)
}

/// Degrees between a body's own +Y and up.
fn tilt(state: &BodyState) -> f64 {
    (state.rotation * Vector3::y()).angle(&Vector3::y()).to_degrees()
}

fn is_at_rest(state: &BodyState) -> bool {
    state.velocity.norm() < 0.002 && state.spin.norm() < 1_f64.to_radians()
}

#[track_caller]
fn assert_near(found: Vector3<f64>, expected: [f64; 3], within: f64) {
    let miss = (found - Vector3::from(expected)).norm();
    assert!(miss <= within, "{:?} is {miss:e} from {expected:?}", found.as_slice());
}
