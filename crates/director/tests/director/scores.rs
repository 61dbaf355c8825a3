//! Scores that the caller gives.

use manyworlds_director::{Ending, Scoring, solve_scored};
use manyworlds_worlds::Motion;

use super::*;

const FACE_UP: &str = "[[want]]\nbody = 'die'\nat = 'end'\nup = '+y'\n";

fn scored(
    shot: &Arc<Shot>,
    options: &SolveOptions,
    enough: f64,
    score: impl Fn(&Motion) -> f64,
) -> (SolveOutcome, Vec<f64>) {
    let scoring = Scoring { score: &mut |_, motion| Some(score(motion)), enough };
    solve_scored(shot, options, scoring, &AtomicBool::new(false), &mut |_| {}).unwrap()
}

/// How far the die ends from a point on the floor.
fn from_point(shot: &Shot, motion: &Motion, [x, z]: [f64; 2]) -> f64 {
    let position = motion.state(shot.body("die").unwrap(), shot.duration).position;
    (position.x - x).hypot(position.z - z)
}

#[test]
fn a_die_stops_on_a_circle_or_a_point_to_a_hundredth_of_a_millimetre_with_its_face_up() {
    let shot = die_with(FACE_UP);
    for (seed, radius) in [(0, 0.2), (1, 0.2), (2, 0.0), (3, 0.0)] {
        let off = |motion: &Motion| (from_point(&shot, motion, [1.0, 0.0]) - radius).abs();
        let (outcome, scores) = scored(&shot, &options(seed), 1e-5, off);
        let solution = &outcome.solutions[0];
        assert_eq!((outcome.ending, scores[0]), (Ending::Solved, off(&solution.motion)), "seed {seed}");
        assert!(scores[0] <= 1e-5 && solution.met && tilt(&end(&shot, solution, "die")) < 10.0);
    }
}

#[test]
fn with_no_goals_a_ball_is_thrown_as_high_as_its_limits_allow() {
    let shot = shot("duration = 1\nbody = [{ name = 'ball', sphere = 0.1, vary = { velocity = 2 } }]");
    let options = SolveOptions { simulation_limit: Some(500), ..options(0) };
    let (_, scores) = scored(&shot, &options, f64::NEG_INFINITY, |motion| -motion.state(0, 1.0).position.y);
    assert!((-scores[0] - (2.0 - G / 2.0)).abs() < 1e-9, "{scores:?}");
}

#[test]
fn a_score_is_brought_down_while_a_key_holds_and_is_asked_only_of_worlds_that_meet_it() {
    let shot = example("die");
    let die = shot.body("die").unwrap();
    let off = |motion: &Motion| {
        assert!(from_point(&shot, motion, [1.0, 0.1]) <= 0.001);
        (motion.state(die, 0.25).position.z - 0.05).abs()
    };
    let (outcome, scores) = scored(&shot, &options(0), 1e-4, off);
    assert!(outcome.solutions[0].met && scores[0] <= 1e-4, "{scores:?}");
}

#[test]
fn a_count_has_no_slope_and_is_brought_down_by_sampling() {
    let shot = die_with(FACE_UP);
    let cells = |motion: &Motion| (from_point(&shot, motion, [1.3, 0.2]) / 0.03).floor();
    assert_eq!(scored(&shot, &options(0), 0.0, cells).1, [0.0]);
}

#[test]
fn several_solutions_come_best_first_and_alike_on_any_number_of_threads() {
    let shot = die_with(FACE_UP);
    let run = |threads| {
        let options = SolveOptions { threads, count: 3, ..options(0) };
        scored(&shot, &options, 0.05, |motion| from_point(&shot, motion, [1.0, 0.0]))
    };
    let (outcome, scores) = run(1);
    let own = outcome.solutions.iter().map(|it| from_point(&shot, &it.motion, [1.0, 0.0]));
    assert!(scores.len() == 3 && scores.is_sorted() && own.eq(scores.iter().copied()), "{scores:?}");
    assert_eq!(run(3).1, scores);
}
