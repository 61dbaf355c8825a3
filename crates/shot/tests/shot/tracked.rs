//! Bodies that start from the end of a track, and paths to follow.

use manyworlds_physics::{AsWritten, BodyState, Simulation};
use manyworlds_shot::{Shot, When};

use crate::throw::{Noise, thrown};
use crate::{assert_near, build, try_build};

const BALL: &str = "[[body]]\nname = 'ball'\nsphere = 0.1\n";

/// Half a second of the throw, by a clock that was started 7 s before.
fn filmed(seed: u64) -> String {
    let mut noise = Noise(seed);
    let mut row = |time: f64| {
        let reading = noise.film(time, &thrown(time));
        let (place, turn) = (reading.position.unwrap(), reading.rotation.unwrap());
        Vec::from_iter([time + 7.0].iter().chain(&place).chain(&turn.coords).map(f64::to_string)).join(",")
    };
    format!(
        "time,x,y,z,qx,qy,qz,qw\n{}",
        Vec::from_iter((0..=24).map(|at| row(f64::from(at) / 48.0))).join("\n")
    )
}

fn state(shot: &Shot, time: f64) -> BodyState {
    let mut simulation = Simulation::new(&shot.scene);
    simulation.run_until(shot.duration, &AsWritten).unwrap();
    simulation.recording().state(0, time)
}

#[test]
fn filmed_throw_goes_on_with_the_true_motion_within_its_limits() {
    for seed in 0..3 {
        let shot = build(&format!("{BALL}track = 'a.csv'"), &[("a.csv", &filmed(seed))]);
        let body = &shot.scene.blueprint().bodies[0];
        assert_eq!((shot.scene.release(0), shot.source.files.len()), (Some(0.5), 1));
        let (found, real, vary) = (state(&shot, 0.5 + 1e-9), thrown(0.5), body.vary);
        let errors = [
            (found.position - real.position, vary.position),
            ((found.rotation * real.rotation.inverse()).scaled_axis(), vary.rotation),
            (found.velocity - real.velocity, vary.velocity),
            (found.spin - real.spin, vary.spin),
        ];
        assert!(errors.iter().all(|(error, limit)| error.abs() < *limit), "{errors:?}");
        // At the end of a least-squares parabola through n points over T, the slope is known to √(192 / n) σ / T.
        let expected = 3.0 * (192.0f64 / 25.0).sqrt() * 0.005 / 0.5;
        assert!((0.6..1.4).contains(&(vary.velocity.mean() / expected)), "{vary:?}");
        assert!((state(&shot, 0.25).position - thrown(0.25).position).norm() < 0.006);
        assert!((state(&shot, 1.5).position - thrown(1.5).position).norm() < 0.12);
    }
}

#[test]
fn track_can_be_cut_placed_in_time_and_given_other_limits() {
    let rows = "frame,x,y,z\n10,0,0,0\n11,10,0,0\n12,20,0,0\n13,30,0,0\n14,40,0,0\n15,0,99,0";
    let keys = "track = { file = 'a.csv', units = 'cm', fps = 10, range = [1, 1.4], end = 0 }\n\
                rotation = [0, 90, 0]\nvary = { velocity = 0.25 }";
    let shot = build(&format!("gravity = [0, 0, 0]\n{BALL}{keys}"), &[("a.csv", rows)]);
    assert_near(state(&shot, 1.0).position, [1.4, 0.0, 0.0]);
    assert_near(state(&shot, 1.0).rotation * nalgebra::Vector3::z(), [1.0, 0.0, 0.0]);
    assert_near(shot.scene.blueprint().bodies[0].vary.velocity, [0.25; 3]);
}

#[test]
fn shot_that_is_restarted_within_a_track_goes_on_along_it() {
    let shot = build(&format!("{BALL}track = 'a.csv'"), &[("a.csv", &filmed(0))]);
    let later =
        Shot::build(&shot.restarted(6, |_, time| state(&shot, time), |_| 0.0, &[]).unwrap(), None).unwrap();
    assert_near(state(&later, 1.0).position, state(&shot, 1.25).position.into());
}

#[test]
fn timed_path_that_outlasts_the_shot_is_followed_only_for_a_stated_span() {
    let path = "[{ time = '12f', position = [0, 0, 0] }, { time = 1.5, position = [3, 4, 0] }, \
                { time = 3, position = [9, 9, 9] }]";
    let text = format!("{BALL}[[follow]]\nbody = 'ball'\npath = {path}");
    let refusal = try_build(&text, &[]).unwrap_err().to_string();
    assert!(refusal.contains("goes on until 3.000 s, but the shot ends at 2.000 s"), "{refusal}");
    let shot = build(&format!("{text}\nduring = [0, 'end']"), &[]);
    assert_eq!(shot.goals[0].when, When::During([0.5, 1.5]));
    assert_eq!(shot.goals[0].follow().unwrap().tolerance, 0.1);
}

#[test]
fn mistakes_with_tracks_and_paths_are_named() {
    let follow = "[[follow]]\nbody = 'ball'\n";
    let mistakes = [
        ("track = 'b.csv'", "b.csv: no such file"),
        ("track = 'a.csv'\nrelease = 1", "whose end releases the body"),
        ("track = 'a.csv'\nposition = [0, 1, 0]", "is given by the body's `track`"),
        ("track = 'a.csv'\nfixed = true", "cannot go with `fixed = true`"),
        ("track = { file = 'a.csv', range = [5, 6] }", "they run from 0 to 1 s"),
        ("track = { file = 'a.csv', end = -1 }", "ends before the shot starts"),
        (follow, "needs `track` or `path`"),
        (&format!("{follow}track = 'spin.csv'"), "has no positions to follow"),
        (&format!("{follow}track = {{ file = 'a.csv', start = 5 }}"), "fewer than two points"),
        (&format!("{follow}path = [[0, 0, 0], [1, 0, 0]]\ntiming = 'exact'"), "the path has no times"),
    ];
    let files = [("a.csv", "time,x,y,z\n0,0,0,0\n1,1,0,0"), ("spin.csv", "time,wx,wy,wz\n0,0,0,0\n1,1,0,0")];
    for (keys, expected) in mistakes {
        let error = try_build(&format!("{BALL}{keys}"), &files).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
