//! `track`, and shots that have tracks.

use serde_json::Value;

use crate::harness::Folder;

/// A drop of 1 s, as a German spreadsheet saves it in centimetres, with one wild row and one blank.
fn drop_in_centimetres() -> String {
    let row = |frame: i32| {
        let wobble = f64::from(frame * frame * 37 % 23 - 11) / 40.0;
        let height = 500.0 - 490.5 * (f64::from(frame) / 50.0).powi(2) + wobble;
        match frame {
            20 => "20;;;".into(),
            _ => format!("{frame};{:.2};0;0", if frame == 30 { 0.0 } else { height }).replace('.', ","),
        }
    };
    format!("Drop 1\r\nFrame;Z;X;Y\r\n{}", Vec::from_iter((0..=50).map(row)).join("\r\n"))
}

#[test]
fn track_gives_the_velocity_of_a_drop_and_reads_its_own_output() {
    let folder = Folder::new();
    folder.write("drop.csv", drop_in_centimetres());
    let flags = ["--fps", "50", "--units", "cm", "--up", "z", "--json"];
    let ran = folder.run(&[&["track", "drop.csv", "-o", "clean.csv"], &flags[..]].concat(), 0);
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(report["position"]["outliers"], serde_json::json!([0.6]));
    assert!(report["rotation"].is_null());
    assert!(folder.run(&["track", "clean.csv", "-o", "again.csv"], 0).stdout.starts_with("51 rows"));
    for text in ["clean.csv", "again.csv"].map(|name| folder.read(name)) {
        assert_eq!(text.lines().count(), 52);
        for cells in text.lines().skip(1).map(|line| Vec::from_iter(line.split(','))) {
            let [time, y, vy] = [1, 4, 11].map(|at| cells[at].parse::<f64>().unwrap());
            assert_eq!(cells[2], "drop");
            assert!(
                (y - 5.0 + 4.905 * time * time).abs() < 0.002 && (vy + 9.81 * time).abs() < 0.02,
                "{cells:?}"
            );
        }
    }
}

#[test]
fn track_refuses_to_lose_its_input_and_writes_nothing_for_a_bad_one() {
    let folder = Folder::new();
    folder.write("drop.csv", drop_in_centimetres());
    assert!(
        folder.run(&["track", "drop.csv", "-o", "./drop.csv"], 2).stderr.contains("would be overwritten")
    );
    assert!(folder.run(&["track", "drop.csv", "-o", "a.glb"], 2).stderr.contains("written as .csv"));
    assert!(
        folder
            .run(&["track", "drop.csv", "-o", "a.csv"], 2)
            .stderr
            .contains("drop.csv:2: there is no `time`")
    );
    assert_eq!(folder.listing(), ["drop.csv"]);
}

/// The example's track is of a ball that leaves at (1.2, 1.5, -0.3) m/s, with a bounce of 0.72.
#[test]
fn example_fit_reports_the_throw_that_was_filmed() {
    let folder = Folder::new();
    folder.run(&["new", "filmed-bounce"], 0);
    let ran = folder.run(&["solve", "filmed-bounce.toml", "-o", "take.worlds", "--json"], 0);
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    let (fitted, fit) = (&report["worlds"][0]["fitted"], &report["worlds"][0]["goals"][0]["fit"]);
    let real = [1.2, 1.5, -0.3];
    assert!(
        (0..3).all(|axis| (fitted["ball.velocity"][axis].as_f64().unwrap() - real[axis]).abs() < 0.02),
        "{fitted}"
    );
    assert!((fitted["ball.bounce"].as_f64().unwrap().midpoint(0.8) - 0.72).abs() < 0.01, "{fitted}");
    assert!(fit["distance"].as_f64().unwrap() < 0.005, "{fit}");

    std::fs::remove_dir_all(folder.path("tracks")).unwrap();
    let found: Value =
        serde_json::from_str(&folder.run(&["find", "take.worlds", "--json"], 0).stdout).unwrap();
    assert_eq!(found["matches"], 1);
}

#[test]
fn find_keeps_the_worlds_that_follow_a_path_or_a_track() {
    let folder = Folder::new();
    let ball = "[[body]]\nname = 'ball'\nsphere = 0.1\nposition = [0, 5, 0]\nvary = { velocity = [1, 0, 0] }";
    folder.write("drop.toml", format!("duration = 1\n{ball}"));
    folder.write("drop.csv", drop_in_centimetres());
    folder.run(&["sample", "drop.toml", "-n", "200", "-o", "a.worlds"], 0);
    // A drift of v is v times the root mean square of the times away: 1/√3 s for the track, and 1/√2 s for the path.
    let fall = "path = [[0, 5, 0], [0, 0.095, 0]]\ntolerance = 0.1768";
    let track = "track = { file = 'drop.csv', fps = 50, units = 'cm', up = 'z' }\ntolerance = 0.1443";
    for keys in [fall, track] {
        folder.write("criteria.toml", format!("[[follow]]\nbody = 'ball'\n{keys}"));
        let ran = folder.run(&["find", "a.worlds", "--criteria", "criteria.toml", "--json"], 0);
        let found: Value = serde_json::from_str(&ran.stdout).unwrap();
        let worlds = manyworlds_worlds::Worlds::open(&folder.path("a.worlds")).unwrap();
        for id in 0..200 {
            let drift = worlds.motion(id).unwrap().state(0, 0.0).velocity.x.abs();
            let is_found = found["worlds"].as_array().unwrap().contains(&id.into());
            assert!(is_found == (drift < 0.25) || (drift - 0.25).abs() < 0.006, "{drift} m/s with {keys}");
        }
    }
}

#[test]
fn criteria_with_a_track_that_the_store_could_not_keep_are_refused_as_such() {
    let folder = Folder::new();
    folder.write("drop.csv", drop_in_centimetres());
    folder.write("a.toml", "duration = 1\nbody = [{ name = 'ball', sphere = 0.1, vary = { velocity = 1 } }]");
    folder.write("near.toml", "[[follow]]\nbody = 'ball'\ntrack = { file = 'drop.csv', fps = 50 }");
    let flags =
        ["sample", "a.toml", "-n", "2", "--only-matches", "--criteria", "near.toml", "-o", "a.worlds"];
    assert!(folder.run(&flags, 2).stderr.contains("near.toml names a track that the shot lacks"));

    // The shot's own track will do, but not another of its name.
    folder.write("a.toml", folder.read("a.toml") + "\n" + &folder.read("near.toml"));
    folder.run(&flags, 1);
    std::fs::create_dir(folder.path("retake")).unwrap();
    folder.write("retake/near.toml", folder.read("near.toml"));
    folder.write("retake/drop.csv", "time,x,y,z\n0,0,0,0\n0.1,0,1,0\n0.2,0,2,0\n");
    let flags = flags.map(|it| if it == "near.toml" { "retake/near.toml" } else { it });
    assert!(folder.run(&flags, 2).stderr.contains("names a track that the shot lacks"));
}
