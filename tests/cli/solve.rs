//! `solve` and `jacobian`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value;

use crate::harness::{Folder, example};

/// A weightless ball that may start at up to 2 m/s, and must be at `x` after a second.
fn ball(x: f64) -> String {
    format!(
        "duration = 1\ngravity = [0, 0, 0]
        body = [{{ name = 'ball', sphere = 0.1, vary = {{ velocity = 2 }} }}]
        key = [{{ body = 'ball', time = 1, position = [{x}, 0, 0] }}]"
    )
}

fn last_x(csv: &str) -> f64 {
    csv.lines().last().unwrap().split(',').nth(3).unwrap().parse().unwrap()
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn a_solved_shot_is_written_and_says_how_much_of_its_limits_it_uses() {
    let folder = Folder::new();
    folder.write("ball.toml", ball(1.5));
    let report = json(&folder.run(&["solve", "ball.toml", "-o", "out.csv", "--json"], 0).stdout);
    assert_eq!((&report["met"], &report["ending"]), (&true.into(), &"solved".into()));
    assert!((report["worlds"][0]["usage"]["most"].as_f64().unwrap() - 0.75).abs() < 1e-3);
    assert!((last_x(&folder.read("out.csv")) - 1.5).abs() <= 1e-3);
}

#[test]
fn a_missed_goal_gives_status_one_with_the_miss_the_limit_and_the_closest_world() {
    let folder = Folder::new();
    folder.write("ball.toml", ball(5.0));
    let ran = folder.run(&["solve", "ball.toml", "--seconds", "1", "-o", "out.csv"], 1);
    for part in ["missed  key ball", "2.999 m", "ball.velocity.x  +2 m/s"] {
        assert!(ran.stdout.contains(part), "{}", ran.stdout);
    }
    assert!((last_x(&folder.read("out.csv")) - 2.0).abs() < 1e-6);
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_the_best_world_so_far() {
    let folder = Folder::new();
    folder.write("ball.toml", ball(5.0));
    let mut solve = folder.command(&[
        "solve",
        "ball.toml",
        "--seconds",
        "100",
        "--threads",
        "1",
        "-o",
        "out.csv",
        "--json",
    ]);
    let mut solve = solve.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut progress = BufReader::new(solve.stderr.take().unwrap()).lines();
    assert!(progress.next().unwrap().unwrap().contains("the closest misses by"));
    let mut kill = std::process::Command::new("sh");
    assert!(kill.args(["-c", &format!("kill -INT {}", solve.id())]).status().unwrap().success());
    let output = solve.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(json(str::from_utf8(&output.stdout).unwrap())["ending"], "interrupted");
    assert!((last_x(&folder.read("out.csv")) - 2.0).abs() < 1e-6);
}

#[test]
fn several_solutions_make_a_store_and_one_of_them_carries_over_unchanged() {
    let (folder, shot) = (Folder::new(), example("trick-shot"));
    folder.run(&["solve", &shot, "-n", "3", "-o", "three.worlds"], 0);
    let found = json(&folder.run(&["find", "three.worlds", "--json"], 0).stdout);
    assert_eq!((&found["total"], &found["matches"]), (&3.into(), &3.into()));

    let ran = folder.run(&["solve", &shot, "--like", "three.worlds", "-o", "again.csv"], 2);
    assert!(ran.stderr.contains("--world"), "{}", ran.stderr);
    folder.run(&["solve", &shot, "--like", "three.worlds", "--world", "2", "-o", "again.csv"], 0);
    folder.run(&["export", "three.worlds", "--world", "2", "-o", "chosen.csv"], 0);
    assert_eq!(folder.read("again.csv"), folder.read("chosen.csv"));
}

#[test]
fn requests_that_cannot_be_worked_on_are_refused_and_write_nothing() {
    let folder = Folder::new();
    folder.write("ball.toml", ball(1.0));
    folder.write("aimless.toml", "duration = 1\nbody = [{ name = 'ball', sphere = 0.1 }]");
    folder.run(&["solve", "ball.toml", "-o", "take.worlds"], 0);
    let refusals: [(&[&str], &str); 8] = [
        (&["solve", "aimless.toml", "-o", "out.csv"], "aimless.toml: the shot has no goals"),
        (&["solve", "ball.toml", "-n", "2", "-o", "out.csv"], ".worlds"),
        (&["solve", "ball.toml", "--seconds", "-1", "-o", "out.csv"], "above 0"),
        (&["solve", "ball.toml", "--seconds", "nan", "-o", "out.csv"], "above 0"),
        (&["solve", "ball.toml", "--like", "ball.toml", "-o", "out.csv"], "ball.toml"),
        (&["solve", "ball.toml", "--like", "take.worlds", "-o", "take.worlds"], "take.worlds"),
        (&["jacobian", "ball.toml", "--body", "bal", "--time", "1"], "`ball`"),
        (&["jacobian", "ball.toml", "--body", "ball", "--time", "7"], "outside the shot"),
    ];
    for (arguments, cause) in refusals {
        let ran = folder.run(arguments, 2);
        assert!(ran.stderr.contains(cause), "{arguments:?}: {}", ran.stderr);
    }
    assert_eq!(folder.listing(), ["aimless.toml", "ball.toml", "take.worlds"]);
}

#[test]
fn jacobian_of_free_flight_is_the_time_flown() {
    let folder = Folder::new();
    folder.write("ball.toml", ball(1.0));
    let found =
        json(&folder.run(&["jacobian", "ball.toml", "--body", "ball", "--time", "0.25", "--json"], 0).stdout);
    let column =
        found["parameters"].as_array().unwrap().iter().position(|it| it == "ball.velocity.y").unwrap();
    assert_eq!([0, 1, 2].map(|row| found["jacobian"][row][column].as_f64().unwrap()), [0.0, 0.25, 0.0]);
}
