//! Fitting a motion to a track or a path. The tracks come from closed-form mechanics.

use std::sync::Arc;

use manyworlds_director::Solution;
use manyworlds_physics::{fraction_of, mix};
use manyworlds_shot::{Shot, Source};
use nalgebra::Vector3;

use crate::{G, assert_near, options, run, solved, solved_with, state};

const RADIUS: f64 = 0.05;

/// A ball that knows nothing of its throw or its bounce. The pair's bounce is the mean of its own and 0.8.
const BALL: &str = "duration = 2.0
[[body]]
name = 'floor'
plane = true
bounce = 0.8
[[body]]
name = 'ball'
sphere = 0.05
position = [0.0, 1.0, 0.0]
bounce = 0.5
vary = { position = 0.3, velocity = 5, spin = 2000, bounce = 0.5, friction = 0.45 }
";

/// A solid ball that is thrown with no spin.
struct Throw {
    velocity: Vector3<f64>,
    bounce: f64,
}

const THROW: Throw = Throw { velocity: Vector3::new(1.5, 1.0, -0.5), bounce: 0.7 };

impl Throw {
    /// Friction makes it roll in its first bounce, which leaves it 5/7 of its level speed.
    fn at(&self, mut time: f64) -> Vector3<f64> {
        let (mut place, mut velocity, mut grip) = (Vector3::new(0.1, 0.9, -0.1), self.velocity, 5.0 / 7.0);
        loop {
            let speed = (velocity.y.powi(2) + 2.0 * G * (place.y - RADIUS)).sqrt();
            let flight = ((velocity.y + speed) / G).min(time);
            (place, time) =
                (place + velocity * flight - Vector3::y() * G * flight * flight / 2.0, time - flight);
            if time <= 0.0 {
                return place;
            }
            (velocity, grip) = (Vector3::new(velocity.x * grip, self.bounce * speed, velocity.z * grip), 1.0);
        }
    }

    /// 1.6 s at 30 rows a second, with 5 mm of noise on each axis. The camera's clock runs `pace` times too fast.
    fn filmed(&self, seed: u64, pace: f64) -> String {
        let row = |row: u64| {
            let even = |draw: u64| fraction_of(mix(mix(seed, row), draw));
            let noise =
                Vector3::from_fn(|axis, _| (0..12).map(|at| even(12 * axis as u64 + at)).sum::<f64>() - 6.0);
            let place = self.at(row as f64 / 30.0) + noise * 0.005;
            format!("{},{},{},{}\n", pace * row as f64 / 30.0, place.x, place.y, place.z)
        };
        (0..=48).map(row).fold("time,x,y,z\n".into(), |text, row| text + &row)
    }
}

fn shot(text: &str, track: &str) -> Arc<Shot> {
    let files = [("a.csv".to_owned(), track.as_bytes().into())].into();
    let source = Source { files, ..Source::new("test.toml", text) };
    Arc::new(Shot::build(&source, None).unwrap_or_else(|error| panic!("{error}")))
}

fn following(keys: &str, track: &str) -> Arc<Shot> {
    shot(&format!("{BALL}[[follow]]\nbody = 'ball'\n{keys}"), track)
}

fn fitted<'a>(solution: &'a Solution, name: &str) -> &'a [f64] {
    &solution.fitted.iter().find(|it| it.name == name).unwrap().values
}

#[track_caller]
fn assert_recovers(solution: &Solution, throw: &Throw) {
    let velocity = Vector3::from_column_slice(fitted(solution, "ball.velocity"));
    assert_eq!(velocity.x, solution.motion.state(1, 0.0).velocity.x);
    assert_near(velocity, throw.velocity.into(), 0.02 * throw.velocity.norm());
    let (found, real) = (fitted(solution, "ball.bounce")[0], 2.0 * throw.bounce - 0.8);
    let slip = (velocity - throw.velocity).norm() / throw.velocity.norm();
    println!("the velocity is {:.2}% off, and the ball's bounce {:.4}", slip * 100.0, (found - real).abs());
    assert!((found - real).abs() < 0.02, "a bounce of {found} is not {real}");
}

#[test]
fn noisy_track_of_a_ball_gives_its_throw_and_its_bounce() {
    for seed in 0..6 {
        let share = seed as f64 / 5.0;
        let throw = Throw {
            velocity: Vector3::new(1.0 + share, 2.5 - 3.5 * share, share - 0.5),
            bounce: 0.62 + 0.25 * share,
        };
        assert_recovers(
            &solved_with(&following("track = 'a.csv'", &throw.filmed(seed, 1.0)), &options(seed)),
            &throw,
        );
    }
}

#[test]
fn track_with_the_wrong_timing_is_missed_until_its_timing_is_free() {
    let track = THROW.filmed(0, 0.6);
    let limit = manyworlds_director::SolveOptions { simulation_limit: Some(1), ..options(0) };
    let missed = run(&following("track = 'a.csv'", &track), &limit).solutions.remove(0);
    assert!(!missed.met && missed.goals[0].description.contains("would do"), "{:?}", missed.goals);
    // With no timing, a start that could move might lie anywhere back along the first arc.
    let placed = BALL.replace("[0.0, 1.0, 0.0]", "[0.1, 0.9, -0.1]").replace("position = 0.3, ", "");
    let text = format!("{placed}[[follow]]\nbody = 'ball'\ntrack = 'a.csv'\ntiming = 'free'");
    assert_recovers(&solved(&shot(&text, &track)), &THROW);
}

#[test]
fn path_with_no_times_gets_them_from_gravity() {
    let points =
        (0..30).map(|at| format!("{:?}", THROW.at(1.6 * (f64::from(at) / 29.0).powf(1.4)).as_slice()));
    let shot = following(&format!("path = [{}]", Vec::from_iter(points).join(",")), "");
    let solution = solved(&shot);
    for time in [0.3, 0.9, 1.5] {
        assert_near(state(&shot, &solution, "ball", time).position, THROW.at(time).into(), 0.005);
    }
}

#[test]
fn path_gives_way_to_a_key_as_far_as_its_tolerance_allows() {
    let aside = THROW.at(1.6) + Vector3::z() * 0.06;
    let key = format!("[[key]]\nbody = 'ball'\ntime = 1.6\nposition = {{ z = {} }}", aside.z);
    let shot = following(&format!("track = 'a.csv'\ntolerance = 0.05\n{key}"), &THROW.filmed(0, 1.0));
    let solution = solved(&shot);
    assert!((state(&shot, &solution, "ball", 1.6).position.z - aside.z).abs() <= 0.001);
    // Aiming the whole throw aside would do it within 35 mm.
    assert!(solution.goals[0].verdict.fit().is_some_and(|fit| fit.distance < 0.035), "{:?}", solution.goals);
}

/// A box in flight about one of its own axes keeps its spin.
#[test]
fn rotations_of_a_track_are_followed() {
    let row = |row: i32| {
        let time = f64::from(row) / 30.0;
        format!("{time},{time},{},0,{},0,0\n", 5.0 - G * time * time / 2.0, 20.0 + 400.0 * time)
    };
    let text = "duration = 1\n[[body]]\nname = 'box'\nbox = [0.1, 0.2, 0.3]\nposition = [0, 5, 0]\n\
                vary = { velocity = 2, rotation = 45, spin = 720 }\n[[follow]]\nbody = 'box'\ntrack = 'a.csv'";
    let solution = solved(&shot(
        text,
        &(0..=30).map(row).fold("time,x,y,z,rx,ry,rz\n".into(), |text: String, row| text + &row),
    ));
    assert_near(Vector3::from_column_slice(fitted(&solution, "box.spin")), [400.0, 0.0, 0.0], 0.1);
    assert_near(Vector3::from_column_slice(fitted(&solution, "box.rotation")), [20.0, 0.0, 0.0], 0.1);
}
