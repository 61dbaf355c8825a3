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

#[test]
fn a_take_of_an_older_engine_is_revived_so_that_it_can_be_refined() {
    let (folder, root) = (Folder::new(), env!("CARGO_MANIFEST_DIR"));
    let old = format!("{root}/crates/worlds/tests/fixtures/format-1-take.worlds");
    let ran = folder.run(&["solve", &old, "--like", &old, "-o", "new.worlds"], 0);
    assert!(ran.stderr.contains("another version of the engine"), "{ran:?}");
    let [before, after] = [old.as_str(), "new.worlds"].map(|take| {
        folder.run(&["export", take, "-o", "out.csv"], 0);
        let x = |line: &str| line.split(',').nth(3).unwrap().parse::<f64>().unwrap();
        Vec::from_iter(folder.read("out.csv").lines().skip(1).map(x))
    });
    assert!(before.len() == after.len() && before.iter().zip(after).all(|(a, b)| (a - b).abs() < 1e-5));
    folder.run(&["refine", "new.worlds", "--world", "0", "-n", "2", "-o", "more.worlds"], 0);
}

#[test]
fn solve_and_find_say_which_body_of_a_group_meets_a_goal() {
    let folder = Folder::new();
    folder.write(
        "balls.toml",
        "duration = 1\ngravity = [0, 0, 0]
        body = [{ name = 'far', sphere = 0.1, position = [-9, 0, 0], group = 'ball', vary = { velocity = 1 } },
                { name = 'near', sphere = 0.1, group = 'ball', vary = { velocity = 1 } }]
        want = [{ body = 'ball', at = 1, inside = { min = [0.2, -1, -1], max = [1, 1, 1] } }]",
    );
    let solved = folder.run(&["solve", "balls.toml", "-o", "out.csv"], 0).stdout;
    assert!(solved.contains("want any ball: inside at 1 s\n          by near"), "{solved}");
    folder.run(&["sample", "balls.toml", "-n", "20", "-o", "balls.worlds"], 0);
    let found = json(&folder.run(&["find", "balls.worlds", "--limit", "2", "--json"], 0).stdout);
    assert_eq!(found["criteria"][0]["bodies"], serde_json::json!(["near", "near"]));
    let text = folder.run(&["find", "balls.worlds"], 0).stderr;
    assert!(text.contains(&format!("{}  near\n", found["worlds"][0])), "{text}");
}

#[test]
fn near_misses_of_rest_are_the_worlds_that_turn_slowest() {
    let folder = Folder::new();
    let top = "{ name = 'top', sphere = 0.1, spin = [0, 3, 0], vary = { spin = [0, 1.9, 0] } }";
    let want = "{ body = 'top', at = 'end', resting = true }";
    folder.write("top.toml", format!("duration = 1\ngravity = [0, 0, 0]\nbody = [{top}]\nwant = [{want}]"));
    folder.run(&["sample", "top.toml", "-n", "200", "-o", "top.worlds"], 0);
    let nearest =
        json(&folder.run(&["find", "top.worlds", "--json"], 1).stdout)["nearest"][0]["world"].clone();
    folder.write("any.toml", "want = [{ body = 'top', resting = false }]");
    let slowest = ["find", "top.worlds", "--criteria", "any.toml", "--rank", "spin", "--reverse", "--json"];
    assert_eq!(nearest, json(&folder.run(&slowest, 0).stdout)["worlds"][0]);
}

#[test]
fn solve_misses_a_goal_rather_than_move_a_locked_body() {
    let folder = Folder::new();
    let rink = "duration = 1\ngravity = [0, 0, 0]
        body = [{ name = 'cue', sphere = 0.1, velocity = [2, 0, 0], vary = { velocity = 1 } },
                { name = 'other', sphere = 0.1, position = [1, 0.3, 0], vary = { position = 0.3 } }]\n";
    folder.write("rink.toml", rink);
    folder
        .write("aimed.toml", format!("{rink}key = [{{ body = 'cue', time = 0.5, position = [1, 0.3, 0] }}]"));
    folder.run(&["simulate", "rink.toml", "-o", "take.worlds"], 0);
    let solve = |flags: &[&str], status| {
        folder.run(
            &[&["solve", "aimed.toml", "--like", "take.worlds", "-o", "out.csv"], flags].concat(),
            status,
        )
    };
    assert!(solve(&[], 0).stdout.contains("other strays"));
    let closest = solve(&["--lock", "other", "--seconds", "0.2"], 1).stdout;
    assert!(
        closest.lines().any(|line| line.contains("bit for bit: ") && line.ends_with("other")),
        "{closest}"
    );
    assert!(solve(&["--lock-before", "12f"], 2).stderr.contains("missed by motion that is locked"));
    assert!(solve(&["--lock", "otter"], 2).stderr.contains("`other`"));
    assert!(solve(&["--lock-before", "7"], 2).stderr.contains("outside the shot"));
}
