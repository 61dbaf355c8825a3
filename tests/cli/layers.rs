//! Approved takes as layers of new shots.

use std::fs;

use manyworlds::{Shot, Take, Worlds};
use nalgebra::Vector3;

use crate::harness::Folder;

/// Four crates tumble onto each other. Their mass is off their origins, so their turns count in their positions.
const CRATES: &str = "
duration = 2.5
camera = [{ name = 'main', position = [0, 1, 3] }]
[[body]]
name = 'floor'
plane = true
[[body]]
name = 'crate'
box = [0.3, 0.2, 0.25]
center_of_mass = [0.03, -0.02, 0]
count = 4
scatter = { min = [-0.15, 0.3, -0.15], max = [0.15, 2.5, 0.15] }
born = [0, 0.3]
spin = [200, 50, -100]
bounce = 0.1
";

/// A tray slides 1 m along X, at a steady speed.
const TRAY: &str = "
duration = 3
[[body]]
name = 'tray'
box = [1, 0.1, 1]
friction = 1
animation = [{ time = 0, position = [0, 0, 0] }, { time = 2, position = [1, 0, 0] }]
";

const BALL: &str =
    "[[body]]\nname = 'ball'\nsphere = 0.1\nposition = [0, 2, 0]\nborn = 0.5\nvary = { velocity = 0.3 }\n";

fn load(folder: &Folder, text: &str) -> manyworlds::Result<Shot> {
    folder.write("shot.toml", text);
    Shot::load(folder.path("shot.toml"))
}

/// Simulates a shot, and returns its take as it is read back from a file.
fn approve(folder: &Folder, text: &str, file: &str) -> Take {
    load(folder, text).unwrap().simulate().unwrap().export(folder.path(file)).unwrap();
    Worlds::open(folder.path(file)).unwrap().take(0).unwrap()
}

/// The farthest that a body is from where it is `lead` seconds later in the approved take, on frames and between them.
fn stray(played: &Take, approved: &Take, body: &str, lead: f64) -> f64 {
    let gap = |time: f64| {
        let [a, b] = [played.state(body, time), approved.state(body, time + lead)].map(Result::unwrap);
        assert_eq!(a.visible, b.visible, "{body} at {time} s");
        (Vector3::from(a.position) - Vector3::from(b.position)).norm()
    };
    (0..=168).map(|step| gap(f64::from(step) / 168.0)).fold(0.0, f64::max)
}

#[test]
fn a_layer_plays_exactly_as_approved_even_from_a_later_layer_and_with_its_file_gone() {
    let folder = Folder::new();
    let crates = approve(&folder, CRATES, "crates.worlds");
    let second = format!("duration = 2.5\nfps = 30\nlayer = [{{ take = 'crates.worlds' }}]\n{BALL}");
    let ball = approve(&folder, &second, "ball.worlds");
    load(&folder, &second).unwrap().sample(3, 0).unwrap().save(folder.path("many.worlds")).unwrap();
    // Both layers have the crates, which are played once.
    let both = load(&folder, "duration = 2\nlayer = [{ take = 'ball.worlds' }, { take = 'crates.worlds' }]")
        .unwrap();
    assert_eq!(both.bodies().len(), 6);
    fs::remove_file(folder.path("crates.worlds")).unwrap();

    let third = approve(&folder, "duration = 2\nlayer = [{ take = 'ball.worlds' }]", "third.worlds");
    let sampled = Worlds::open(folder.path("many.worlds")).unwrap().take(2).unwrap();
    for body in ["floor", "crate.1", "crate.2", "crate.3", "crate.4"] {
        for played in [&ball, &third, &sampled, &both.simulate().unwrap()] {
            assert!(
                stray(played, &crates, body, 0.0) < 1e-9,
                "{body}: {}",
                stray(played, &crates, body, 0.0)
            );
        }
    }
    assert!(stray(&third, &ball, "ball", 0.0) < 1e-9);
}

#[test]
fn a_layer_carries_what_lies_on_it_and_is_not_pushed() {
    let folder = Folder::new();
    approve(&folder, TRAY, "tray.worlds");
    let text = "duration = 3\nlayer = [{ take = 'tray.worlds' }]
        body = [{ name = 'anvil', box = [0.2, 0.1, 0.2], mass = 1e5, friction = 1, position = [0.25, 0.1, 0], born = 0.5 }]";
    let take = load(&folder, text).unwrap().simulate().unwrap();
    // Friction brings it up to the tray's 0.5 m/s, in which it slips back by v² / 2g.
    let [x, y, _] = take.state("anvil", 1.5).unwrap().position;
    assert!((x - (0.75 - 0.25 / (2.0 * 9.81))).abs() < 2e-3 && (y - 0.1).abs() < 1e-3, "{x}, {y}");
    assert!((Vector3::from(take.state("tray", 1.5).unwrap().position) - Vector3::x() * 0.75).norm() < 1e-12);
}

#[test]
fn a_body_that_is_born_earlier_and_touches_nothing_changes_no_bit_on_a_layer() {
    let folder = Folder::new();
    approve(&folder, CRATES, "crates.worlds");
    let text = format!(
        "duration = 2.5\nlayer = [{{ take = 'crates.worlds' }}]\n{}",
        BALL.replace("0, 2, 0", "0, 0.9, 0")
    );
    let far = "[[body]]\nname = 'far'\nsphere = 0.1\nposition = [50, 1, 0]";
    let [alone, with] =
        [text.clone(), text + far].map(|text| load(&folder, &text).unwrap().simulate().unwrap());
    assert_eq!(alone.state("ball", 2.5).unwrap(), with.state("ball", 2.5).unwrap());
    assert!(alone.state("ball", 2.5).unwrap().position[0].abs() > 1e-3, "a crate knocks it aside");
}

#[test]
fn a_layer_may_start_late_and_leave_bodies_out_and_goals_name_its_bodies_and_cameras() {
    let folder = Folder::new();
    let crates = approve(&folder, CRATES, "crates.worlds");
    let text = "duration = 1.5\nlayer = [{ take = 'crates.worlds', start = '6f', without = ['crate.2'] }]
        want = [{ body = 'crate', all = true, at = 'end', in_view = 'main' }]";
    let shot = load(&folder, text).unwrap();
    assert_eq!(shot.bodies(), ["floor", "crate.1", "crate.3", "crate.4"]);
    assert!(stray(&shot.simulate().unwrap(), &crates, "crate.4", 0.25) < 1e-9);

    folder.run(&["simulate", "shot.toml", "-o", "late.worlds"], 0);
    folder.run(&["restart", "late.worlds", "--at", "12f", "-o", "later.toml"], 0);
    let later = Shot::load(folder.path("later.toml")).unwrap().simulate().unwrap();
    assert!(stray(&later, &crates, "crate.1", 0.75) < 1e-9);
}

#[test]
fn the_list_of_impacts_has_those_of_the_layer() {
    let folder = Folder::new();
    approve(&folder, CRATES, "crates.worlds");
    folder.write("shot.toml", "duration = 2.5\nlayer = [{ take = 'crates.worlds' }]");
    folder.run(&["export", "crates.worlds", "-o", "a.csv", "--impacts", "approved.csv"], 0);
    folder.run(&["simulate", "shot.toml", "-o", "b.csv", "--impacts", "played.csv"], 0);
    assert!(folder.read("approved.csv").lines().count() > 4);
    assert_eq!(folder.read("played.csv"), folder.read("approved.csv"));
    assert!(
        folder.run(&["simulate", "shot.toml", "-o", "crates.worlds"], 2).stderr.contains("crates.worlds")
    );
}

#[test]
fn what_cannot_be_a_layer_is_refused_with_a_way_out() {
    let folder = Folder::new();
    approve(&folder, TRAY, "tray.worlds");
    approve(&folder, &TRAY.replace("[1, 0, 0]", "[2, 0, 0]"), "other.worlds");
    load(&folder, &format!("duration = 1\n{BALL}"))
        .unwrap()
        .sample(2, 0)
        .unwrap()
        .save(folder.path("two.worlds"))
        .unwrap();
    let whole = fs::read(folder.path("tray.worlds")).unwrap();
    folder.write("cut.worlds", &whole[..whole.len() - 9]);
    for (layers, rest, cause) in [
        ("{ take = 'two.worlds' }", "", "--world N"),
        ("{ take = 'shot.toml' }", "", "is not a take"),
        ("{ take = 'none.worlds' }", "", "no such file"),
        ("{ take = 'cut.worlds' }", "", "cut.worlds is damaged"),
        ("{ take = 'tray.worlds', start = -1 }", "", "before its first frame"),
        ("{ take = 'tray.worlds', without = ['trey'] }", "", "did you mean `tray`"),
        ("{ take = 'tray.worlds' }, { take = 'other.worlds' }", "", "an earlier layer has another"),
        ("{ take = 'tray.worlds' }", "body = [{ name = 'tray', sphere = 1 }]", "without = [\"tray\"]"),
    ] {
        let error =
            load(&folder, &format!("duration = 1\nlayer = [{layers}]\n{rest}")).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("shot.toml:2"), "{error}");
    }
}

#[test]
fn a_take_that_ends_in_motion_or_has_another_speed_gets_a_warning() {
    let folder = Folder::new();
    approve(&folder, &TRAY.replace("duration = 3", "duration = 1"), "tray.worlds");
    let warnings = |top: &str| {
        let shot = load(&folder, &format!("{top}\nlayer = [{{ take = 'tray.worlds' }}]")).unwrap();
        String::from_iter(shot.warnings().iter().map(ToString::to_string))
    };
    assert_eq!(warnings("duration = 1"), "");
    assert!(warnings("duration = 2").contains("\"tray\" is still moving"));
    assert!(warnings("duration = 2\nspeed = 0.5").contains("another `speed`"));
}

#[test]
fn the_examples_parcel_is_solved_to_lie_on_its_crate() {
    let folder = Folder::new();
    folder.run(&["new", "layered"], 0);
    folder.run(&["solve", "layered.toml", "-o", "both.worlds"], 0);
    let take = Worlds::open(folder.path("both.worlds")).unwrap().take(0).unwrap();
    let [parcel, under] = ["parcel", "crate.5"].map(|body| take.state(body, 3.5).unwrap().position);
    // Half the height of each. That crate stands on its end.
    assert!((parcel[1] - under[1] - (0.06 + 0.25)).abs() < 1e-3, "{parcel:?} and {under:?}");
}
