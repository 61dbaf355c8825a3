//! `sample`, `find`, `refine`, `merge` and `repair`.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Folder, example};

/// A ball thrown up at 4 ± 1 m/s, which rises from 0.45 to 1.25 m.
const THROW: &str = "duration = 1\ngravity = [0, -10, 0]\n\
                     [[body]]\nname = 'ball'\nsphere = 0.1\nvelocity = [0, 4, 0]\nvary = { velocity = [0, 1, 0] }\n";

fn above(height: f64) -> String {
    format!(
        "[[want]]\nname = 'above {height}'\nbody = 'ball'\ninside = {{ min = [-1, {height}, -1], max = [1, 9, 1] }}\n"
    )
}

/// With 400 worlds of the throw in `a.worlds`.
fn thrown() -> Folder {
    let folder = Folder::new();
    folder.write("throw.toml", THROW);
    folder.run(&["sample", "throw.toml", "-n", "400", "-o", "a.worlds"], 0);
    folder
}

fn ask(folder: &Folder, words: &str, status: i32) -> Value {
    let words: Vec<&str> = words.split(' ').chain(["--json"]).collect();
    serde_json::from_str(&folder.run(&words, status).stdout).unwrap()
}

fn stderr(folder: &Folder, words: &str, status: i32) -> String {
    folder.run(&words.split(' ').collect::<Vec<_>>(), status).stderr
}

fn csv(folder: &Folder, store: &str, world: u64) -> String {
    stderr(folder, &format!("export {store} --world {world} -o world.csv"), 0);
    folder.read("world.csv")
}

#[test]
fn find_lists_numbers_on_standard_output_and_explains_itself_on_standard_error() {
    let folder = thrown();
    folder.write("high.toml", above(0.8));
    let (ran, found) = (
        folder.run(&["find", "a.worlds", "--criteria", "high.toml"], 0),
        ask(&folder, "find a.worlds --criteria high.toml", 0),
    );
    assert_eq!(
        json!(Vec::from_iter(ran.stdout.lines().map(|line| line.parse::<u64>().unwrap()))),
        found["worlds"]
    );
    // Half are thrown faster than 4 m/s, give or take four standard errors.
    assert!((160..240).contains(&found["matches"].as_u64().unwrap()) && found["total"] == 400);
    assert!(
        ran.stderr.contains("above 0.8")
            && ran.stderr.contains(&format!("{} of 400 worlds", found["matches"]))
    );
}

#[test]
fn an_empty_result_names_the_criterion_that_empties_it_and_offers_the_nearest_misses() {
    let folder = thrown();
    folder.write("two.toml", above(0.1) + &above(1.5));
    let (found, highest) = (
        ask(&folder, "find a.worlds --criteria two.toml", 1),
        ask(&folder, "find a.worlds --rank height --limit 1", 0),
    );
    assert_eq!([&found["criteria"][0]["left"], &found["criteria"][1]["left"]], [400, 0]);
    let (nearest, height) = (&found["nearest"][0], highest["values"][0].as_f64().unwrap());
    assert!(nearest["criterion"] == "above 1.5" && (1.2..1.251).contains(&height));
    assert!((nearest["miss"].as_f64().unwrap() + height - 1.5).abs() < 1e-3);
}

#[test]
fn a_body_that_creeps_misses_rest_by_its_true_speed() {
    let folder = Folder::new();
    let creeping = THROW.replace("-10", "0").replace("[0, 4, 0]", "[0, 0, 0]\nspin = [0, 3, 0]");
    folder.write(
        "creep.toml",
        creeping.replace("[0, 1, 0]", "1e-5") + "[[want]]\nbody = 'ball'\nresting = true\n",
    );
    stderr(&folder, "sample creep.toml -n 3 -o a.worlds", 0);
    // Three degrees a second count as three times the 2 mm/s of rest.
    assert!(stderr(&folder, "find a.worlds", 1).contains("resting misses by 4.00 mm/s"));
}

#[test]
fn ranking_picking_and_limits_combine() {
    let folder = thrown();
    let spread = ask(&folder, "find a.worlds --diverse 2 --rank height --reverse", 0);
    let heights = [0, 1].map(|at| spread["values"][at].as_f64().unwrap());
    assert!(heights[0] < 0.47 && heights[1] > 1.22 && spread["matches"] == 400, "{spread}");
    assert_eq!(ask(&folder, "find a.worlds --rank like:17 --limit 1", 0)["worlds"], json!([17]));
    stderr(&folder, "export a.worlds --world 23 -o take.worlds", 0);
    assert_eq!(ask(&folder, "find a.worlds --rank like:take.worlds --limit 1", 0)["worlds"], json!([23]));
}

#[test]
fn only_matches_keeps_what_find_would_list() {
    let folder = thrown();
    folder.write("high.toml", above(1.0));
    stderr(&folder, "sample throw.toml -n 400 --only-matches --criteria high.toml -o kept.worlds", 0);
    assert_eq!(
        ask(&folder, "find kept.worlds", 0)["worlds"],
        ask(&folder, "find a.worlds --criteria high.toml", 0)["worlds"]
    );
    folder.write("never.toml", above(2.0));
    stderr(&folder, "sample throw.toml -n 50 --only-matches --criteria never.toml -o none.worlds", 1);
}

#[test]
fn a_shot_in_which_nothing_varies_is_sampled_with_a_warning_of_what_to_add() {
    let folder = Folder::new();
    folder.write("still.toml", THROW.replace("vary =", "# vary ="));
    assert!(stderr(&folder, "sample still.toml -n 3 -o a.worlds", 0).contains("vary"));
    assert!(stderr(&folder, "refine a.worlds --world 0 -n 3 -o b.worlds", 0).contains("nothing varies"));
}

#[test]
fn a_killed_run_keeps_its_work_and_goes_on_to_the_same_worlds() {
    let (folder, die) = (Folder::new(), example("die"));
    let mut run = folder.command(&["sample", &die, "-n", "100000000", "--threads", "1", "-o", "a.worlds"]);
    let mut run = run.stderr(Stdio::null()).spawn().unwrap();
    let count = || manyworlds::Worlds::open(folder.path("a.worlds")).map_or(0, |worlds| worlds.count());
    while count() == 0 && run.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(20));
    }
    run.kill().unwrap();
    run.wait().unwrap();
    let kept = count();
    folder.run(&["sample", &die, "-n", &(kept + 5).to_string(), "-o", "a.worlds"], 0);
    folder.run(&["sample", &die, "--range", &format!("{}..{}", kept - 1, kept + 1), "-o", "b.worlds"], 0);
    assert_eq!(count(), kept + 5);
    assert!(
        [kept - 1, kept]
            .into_iter()
            .all(|world| csv(&folder, "a.worlds", world) == csv(&folder, "b.worlds", world))
    );
}

/// A limit on the size of files stands in for a full disk: both make a write fail part of the way through.
#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_whole_chunks_to_go_on_from() {
    let folder = thrown();
    let script = "trap '' XFSZ; ulimit -f 400; exec \"$0\" sample throw.toml -n 20000 -o a.worlds";
    let mut shell = std::process::Command::new("sh");
    let full = shell
        .args(["-c", script, env!("CARGO_BIN_EXE_manyworlds")])
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    assert!(
        full.status.code() == Some(2) && String::from_utf8_lossy(&full.stderr).contains("goes on"),
        "{full:?}"
    );
    let kept = ask(&folder, "find a.worlds --limit 0", 0);
    assert!(kept["damaged"] == false && (400..20_000).contains(&kept["total"].as_u64().unwrap()), "{kept}");
    assert!(stderr(&folder, "sample throw.toml -n 20,000 -o a.worlds", 0).contains("holds 20,000 worlds"));
}

#[test]
fn damage_is_reported_until_it_is_repaired() {
    let folder = thrown();
    let (before, mut bytes) = (csv(&folder, "a.worlds", 399), fs::read(folder.path("a.worlds")).unwrap());
    *bytes.last_mut().unwrap() ^= 1;
    folder.write("a.worlds", bytes);
    assert!(stderr(&folder, "export a.worlds --world 399 -o lost.csv", 2).contains("damaged"));
    assert!(stderr(&folder, "repair a.worlds", 0).contains("399 were sampled again"));
    assert!(csv(&folder, "a.worlds", 399) == before && ask(&folder, "find a.worlds", 0)["damaged"] == false);
}

#[test]
fn a_refinement_splits_into_parts_that_merge_to_the_whole() {
    let folder = thrown();
    for (numbers, store) in [("-n 30", "whole"), ("--range 0..10", "first"), ("--range 20..30", "last")] {
        stderr(&folder, &format!("refine a.worlds --world 5 --body ball {numbers} -o {store}.worlds"), 0);
    }
    assert!(
        stderr(&folder, "merge last.worlds first.worlds -o joined.worlds", 0)
            .contains("10 to 19 are missing")
    );
    assert_eq!(csv(&folder, "joined.worlds", 25), csv(&folder, "whole.worlds", 25));
    assert!(
        stderr(&folder, "merge first.worlds a.worlds -o mixed.worlds", 2).contains("a.worlds holds worlds")
    );
}

#[test]
fn refining_a_world_of_another_engine_asks_first() {
    let folder = Folder::new();
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/crates/worlds/tests/fixtures/format-1.worlds");
    folder.write("old.worlds", fs::read(fixture).unwrap());
    assert!(stderr(&folder, "find old.worlds", 0).contains("another version of the engine"));
    assert!(stderr(&folder, "refine old.worlds --world 1 -n 2 -o new.worlds", 2).contains("--resimulate"));
    stderr(&folder, "refine old.worlds --world 1 -n 2 --resimulate -o new.worlds", 0);
}

#[test]
fn bad_arguments_name_their_fault_and_leave_no_file() {
    let folder = thrown();
    for (words, fault) in [
        ("sample throw.toml -n 0 -o b.worlds", "least is 1"),
        ("sample throw.toml -n 1,5 -o b.worlds", "not a whole number"),
        ("sample throw.toml --range 9..3 -o b.worlds", "empty"),
        ("sample throw.toml -n 5 -o b.csv", "ends in .worlds"),
        ("sample throw.toml -n 5 -o nowhere/b.worlds", "nowhere"),
        ("sample throw.toml -n 5 --only-matches -o b.worlds", "has none"),
        ("sample throw.toml -n 500 --seed 1 -o a.worlds", "seed 0, not 1"),
        ("refine a.worlds -n 5 -o b.worlds", "--world"),
        ("refine a.worlds --world 400 -n 5 -o b.worlds", "0 to 399"),
        ("refine a.worlds --world 1 --body bal -n 5 -o b.worlds", "ball"),
        ("refine a.worlds --world 1 --after NaN -n 5 -o b.worlds", "give seconds"),
        ("refine a.worlds --world 1 --after 900f -n 5 -o b.worlds", "outside the shot"),
        ("refine a.worlds --world 1 -n 5 -o a.worlds", "sampled from the whole shot"),
        ("find throw.toml", "not a store"),
        ("find a.worlds --rank best", "the metrics are"),
        ("find a.worlds --rank distance:1,2", "give a point"),
        ("find a.worlds --rank key", "needs a [[key]]"),
        ("merge a.worlds b.worlds -o c.worlds", "b.worlds"),
    ] {
        let said = stderr(&folder, words, 2);
        assert!(said.contains(fault), "{words}: {said}");
        assert_eq!(folder.listing(), ["a.worlds", "throw.toml"], "{words}");
    }
}
