//! `export`, `inspect`, and the flags of every command that writes motion.

use serde_json::{Value, json};

use crate::harness::Folder;

const TETRAHEDRON: &str = "v 0 0 0\nv 3 0 0\nv 0 2 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

/// A ball of 2 kg that falls 1.22625 m in half a second, and bounces.
fn with_a_drop() -> Folder {
    let folder = Folder::new();
    let ball =
        "name = \"ball\"\nsphere = 0.1\nmass = 2\nposition = [1, 1.32625, 2]\nvary = { velocity = 1 }\n";
    folder.write(
        "drop.toml",
        format!("duration = 0.6\n[[body]]\nname = \"floor\"\nplane = true\n[[body]]\n{ball}"),
    );
    folder
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

/// The numbers of each row.
fn rows(folder: &Folder, file: &str) -> Vec<Vec<f64>> {
    let numbers = |line: &str| line.split(',').filter_map(|cell| cell.parse().ok()).collect();
    folder.read(file).lines().skip(1).map(numbers).collect()
}

fn inspect(folder: &Folder, file: &str) -> Value {
    serde_json::from_str(&folder.run(&["inspect", file, "--json"], 0).stdout).unwrap()
}

#[test]
fn an_impact_is_listed_with_its_frame_bodies_place_and_strength() {
    let folder = with_a_drop();
    folder
        .run(&words("simulate drop.toml -o a.glb --impacts hits.csv --start-frame 100 --units cm --up z"), 0);
    assert!(folder.read("hits.csv").contains(",ball,floor,"));
    let expected = [112.0, 0.5, 100.0, -200.0, 0.0, 0.0, 0.0, 1.0, 490.5, 2.0 * 1.3 * 4.905];
    let hits = rows(&folder, "hits.csv");
    assert!(
        hits.len() == 1 && hits[0].iter().zip(expected).all(|(seen, right)| (seen - right).abs() < 0.01),
        "{hits:?}"
    );
}

#[test]
fn a_body_that_is_born_late_keeps_its_rows_and_is_marked_until_then() {
    let folder = with_a_drop();
    folder.write("drop.toml", folder.read("drop.toml") + "born = '3f'\n");
    folder.run(&words("simulate drop.toml -o a.csv"), 0);
    assert!(folder.read("a.csv").lines().next().unwrap().ends_with(",wz,visible"));
    let rows = rows(&folder, "a.csv");
    assert_eq!(Vec::from_iter(rows.iter().take(5).map(|row| row[15])), [0.0, 0.0, 0.0, 1.0, 1.0]);
    assert!((rows[9][3] - (1.32625 - 4.905 * 0.25 * 0.25)).abs() < 1e-9);
}

#[test]
fn a_body_is_shown_from_when_it_has_room_and_one_that_never_has_is_warned_of() {
    let folder = Folder::new();
    let simulate = |first: &str| {
        let first = format!("{{ name = 'first', sphere = 0.1, {first} }}");
        let late = "{ name = 'late', sphere = 0.1, position = [0, 0.05, 0], born = 0.1 }";
        folder.write(
            "a.toml",
            format!("duration = 2\nfps = 10\ngravity = [0, 0, 0]\nbody = [{first}, {late}]"),
        );
        let messages = folder.run(&words("simulate a.toml -o a.csv"), 0).stderr;
        (messages, folder.read("a.csv").lines().filter(|row| row.ends_with(",0")).count())
    };
    // The first is clear of the other's place after 0.83 s.
    let (messages, hidden) = simulate("velocity = [0, -0.18, 0]");
    assert!(hidden == 9 && !messages.contains("warning"), "{hidden}: {messages}");
    let (messages, hidden) = simulate("velocity = [0, 0, 0]");
    assert!(hidden == 21 && messages.contains("\"late\" never appears"), "{hidden}: {messages}");
    let (messages, hidden) = simulate("fixed = true");
    assert!(hidden == 1 && messages.contains("is born 0.150 m inside \"first\" at 0.100 s"), "{messages}");
}

#[test]
fn a_last_frame_past_the_shots_own_is_simulated_and_not_held() {
    let folder = with_a_drop();
    folder.run(&words("simulate drop.toml -o take.worlds"), 0);
    folder.run(&words("export take.worlds -o a.csv --fps 3"), 0);
    let last = rows(&folder, "a.csv").pop().unwrap();
    let since: f64 = 2.0 / 3.0 - 0.5;
    assert!((last[3] - (0.1 + 0.3 * 4.905 * since - 4.905 * since * since)).abs() < 1e-4, "{last:?}");
}

#[test]
fn a_chosen_take_exports_as_its_world_does_and_needs_no_number() {
    let folder = with_a_drop();
    folder.run(&words("sample drop.toml -n 9 -o all.worlds"), 0);
    assert!(
        folder
            .run(&words("export all.worlds -o a.csv"), 2)
            .stderr
            .contains("holds 9 worlds: choose one with --world")
    );
    assert!(folder.run(&words("export all.worlds --world 77 -o a.csv"), 2).stderr.contains("77"));
    folder.run(&words("export all.worlds --world 7 -o take.worlds"), 0);
    folder.run(&words("export all.worlds --world 7 -o a.csv"), 0);
    folder.run(&words("export take.worlds -o b.CSV"), 0);
    assert_eq!(folder.read("a.csv"), folder.read("b.CSV"));
    assert_eq!(
        [inspect(&folder, "all.worlds")["worlds"].take(), inspect(&folder, "take.worlds")["worlds"].take()],
        [9, 1]
    );
}

#[test]
fn no_input_is_ever_overwritten() {
    let folder = with_a_drop();
    folder.run(&words("simulate drop.toml -o set.gltf"), 0);
    folder.write("again.toml", "duration = 0.5\nimport = \"set.gltf\"\n");
    folder.run(&words("simulate again.toml -o take.worlds"), 0);
    let contents = || ["set.gltf", "take.worlds"].map(|name| std::fs::read(folder.path(name)).unwrap());
    let before = contents();
    for command in [
        "simulate again.toml -o ./set.gltf",
        "export take.worlds -o set.gltf",
        "export take.worlds -o take.worlds",
    ] {
        assert!(folder.run(&words(command), 2).stderr.contains("would be overwritten"), "{command}");
    }
    assert_eq!(contents(), before);
}

#[test]
fn a_take_replaces_a_take_but_never_sampled_worlds() {
    let folder = with_a_drop();
    folder.write("drop.toml", folder.read("drop.toml") + "[[want]]\nbody = 'ball'\nhits = 'floor'\n");
    folder.run(&words("sample drop.toml -n 5 -o many.worlds"), 0);
    folder.run(&words("simulate drop.toml -o take.worlds"), 0);
    for command in ["simulate drop.toml", "solve drop.toml", "solve drop.toml -n 2", "export take.worlds"] {
        let ran = folder.run(&words(&format!("{command} -o many.worlds")), 2);
        assert!(ran.stderr.contains("many.worlds: it holds sampled worlds"), "{ran:?}");
    }
    assert_eq!(inspect(&folder, "many.worlds")["worlds"], 5);
    folder.run(&words("export many.worlds --world 3 -o take.worlds"), 0);
}

#[test]
fn simulating_a_shot_in_which_nothing_moves_says_so() {
    let folder = with_a_drop();
    folder.write("still.toml", "duration = 1\n[[body]]\nname = 'floor'\nplane = true");
    assert!(folder.run(&words("simulate still.toml -o a.csv"), 0).stderr.contains("no body moves"));
    assert_eq!(folder.run(&words("simulate drop.toml -o a.csv"), 0).stderr, "");
}

#[test]
fn an_export_that_cannot_be_done_says_why_and_writes_nothing() {
    let folder = with_a_drop();
    let cases = [
        ("-o a.abc", ".usda"),
        ("-o absent/a.glb", "folder does not exist"),
        ("-o a.glb --impacts absent/b.csv", "folder does not exist"),
        ("-o a.csv --impacts ./a.csv", "a file each"),
        ("-o a.glb --impacts b.txt", ".csv"),
        ("-o a.glb --start-frame -1", "no frames before 0"),
        ("-o a.glb --start-frame 2000000", "too coarse"),
        ("-o a.csv --fps 0", "--fps"),
        ("-o a.csv --subframes 0", "subframes"),
        ("-o a.csv --fps 100000 --subframes 1000", "the limit is"),
        ("-o a.csv --units furlongs", "m, cm, mm"),
        ("-o a.csv --up x", "y or z"),
        ("-o a.worlds --units cm", "when you export from it"),
    ];
    for (flags, cause) in cases {
        let ran = folder.run(&words(&format!("simulate drop.toml {flags}")), 2);
        assert!(ran.stderr.contains(cause), "{flags}: {}", ran.stderr);
    }
    assert_eq!(folder.listing(), ["drop.toml"]);
}

#[test]
fn inspect_reports_that_a_finely_divided_square_collides_as_two_triangles_unless_it_is_fixed() {
    let folder = with_a_drop();
    let vertices = (0..400).map(|at| format!("v {} 0 {}\n", at / 20, at % 20));
    let faces =
        (1..380).filter(|at| at % 20 != 0).map(|at| format!("f {at} {} {} {}\n", at + 1, at + 21, at + 20));
    folder.write("square.obj", String::from_iter(vertices.chain(faces)));
    let body = |name| format!("[[body]]\nname = '{name}'\nmesh = 'square.obj'\nunits = 'cm'\n");
    folder.write(
        "two.toml",
        format!("duration = 1\n{}position = [0, 1, 0]\n{}fixed = true", body("a"), body("b")),
    );
    let (mesh, shot) = (inspect(&folder, "square.obj"), inspect(&folder, "two.toml"));
    for stand_in in [&mesh["stand_in"], &shot["bodies"][0]["stand_ins"][0]] {
        assert_eq!([&stand_in["kind"], &stand_in["triangles"]], [&json!("simplified mesh"), &json!(2)]);
        assert!(stand_in["error"].as_f64().unwrap() < 1e-12);
    }
    let text = folder.run(&["inspect", "two.toml"], 0).stdout;
    assert!(text.contains("fixed, real mesh, triangles 722, error 0.0\n"), "{text}");
}

#[test]
fn inspect_measures_a_mesh_and_lists_a_shots_bodies() {
    let folder = with_a_drop();
    folder.write("corner.OBJ", TETRAHEDRON);
    let mesh = inspect(&folder, "corner.OBJ");
    assert_eq!(
        [&mesh["triangles"], &mesh["closed"], &mesh["max"]],
        [&json!(4), &json!(true), &json!([3.0, 2.0, 1.0])]
    );
    assert_eq!(mesh["stand_in"], json!({ "kind": "real mesh", "triangles": 4, "error": 0.0 }));
    let text = folder.run(&["inspect", "corner.OBJ"], 0).stdout;
    assert!(
        text.contains("volume          1.0\n") && text.contains("center of mass  0.75, 0.5, 0.25\n"),
        "{text}"
    );

    folder.write("open.obj", TETRAHEDRON.replace("f 2 3 4\n", ""));
    let open = inspect(&folder, "open.obj");
    assert_eq!([&open["closed"], open.get("volume").unwrap()], [&json!(false), &Value::Null]);
    assert_eq!(open.get("cavity_volume"), Some(&Value::Null));

    assert_eq!(
        inspect(&folder, "drop.toml")["bodies"][1],
        json!({ "name": "ball", "id": "ball", "role": "loose", "mass": 2.0 })
    );
    assert!(folder.run(&["inspect", "absent.stl"], 2).stderr.contains("absent.stl: no such file"));
}

/// It lies still on the floor from frame 48 on, and a want looks for it before that.
fn with_a_late_birth() -> Folder {
    let folder = Folder::new();
    let bodies = "{ name = 'floor', plane = true }, { name = 'late', sphere = 0.05, position = [0, 0.05, 0], born = 2 }";
    let want = "[[want]]\nbody = 'late'\nat = 1\nresting = true";
    folder.write("late.toml", format!("duration = 3\nbody = [{bodies}]\n{want}"));
    folder
}

#[test]
fn a_trimmed_take_lasts_until_its_last_birth() {
    let folder = with_a_late_birth();
    folder.run(&["simulate", "late.toml", "--trim", "-o", "late.csv"], 0);
    let text = folder.read("late.csv");
    let last = text.lines().last().unwrap();
    assert!(last.starts_with("48,") && last.ends_with(",1"), "{last}");
}

#[test]
fn a_goal_that_comes_before_a_birth_is_missed_for_that_reason() {
    let report = with_a_late_birth().run(&["solve", "late.toml", "-o", "late.csv"], 1).stdout;
    assert!(report.contains("is not born until 2.000 s"), "{report}");
}

#[test]
fn a_body_that_waits_on_a_timed_path_to_be_born_does_not_follow_it() {
    let (folder, place) = (with_a_late_birth(), "position = [0, 0.05, 0]");
    let path = format!(
        "[[follow]]\nbody = 'late'\npath = [{{ time = 0.5, {place} }}, {{ time = 2.5, position = [0.01, 0.05, 0] }}]"
    );
    let shot = folder.read("late.toml");
    folder.write("late.toml", format!("{}{path}\ntolerance = 0.1", shot.split("[[want]]").next().unwrap()));
    let report = folder.run(&["solve", "late.toml", "--seconds", "1", "-o", "late.csv"], 1).stdout;
    assert!(report.contains("is not born until 2.000 s"), "{report}");
}

#[test]
fn nothing_that_chooses_a_world_is_overwritten_nor_is_a_store_with_a_damaged_start() {
    let folder = Folder::new();
    folder
        .write("fall.toml", "duration = 1\nbody = [{ name = 'a', sphere = 1, vary = { velocity = 0.01 } }]");
    let rows = (0..=10)
        .map(|row| f64::from(row) / 10.0)
        .map(|time| format!("{time},0,{},0\n", -4.905 * time * time));
    folder.write("track.csv", format!("time,x,y,z\n{}", String::from_iter(rows)));
    folder.write("near.toml", "[[follow]]\nbody = 'a'\ntrack = 'track.csv'");
    folder.run(&words("sample fall.toml -n 3 -o all.worlds"), 0);
    folder.run(&words("export all.worlds --world 1 -o take.worlds"), 0);
    for command in [
        "export all.worlds --criteria near.toml --limit 1 -o ./track.csv",
        "export all.worlds --criteria near.toml --limit 1 -o out.glb --impacts track.csv",
        "export all.worlds --rank like:take.worlds --limit 1 -o take.worlds",
    ] {
        assert!(folder.run(&words(command), 2).stderr.contains("would be overwritten"), "{command}");
    }
    assert!(
        folder.run(&words("simulate fall.toml -o take.worlds"), 0).stderr.contains("kept as take.worlds1")
    );

    let mut bytes = std::fs::read(folder.path("all.worlds")).unwrap();
    bytes[0] = 0;
    folder.write("all.worlds", bytes);
    assert!(folder.run(&words("simulate fall.toml -o all.worlds"), 2).stderr.contains("would be lost"));
}
