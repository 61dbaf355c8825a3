use std::fs;

use crate::harness::{Folder, example};

#[test]
fn a_bad_shot_exits_2_with_its_cause_and_leaves_no_file() {
    let faults = [
        ("friction = 0.5", "fricton = 0.5", "did you mean `friction`?"),
        ("box = [0.1, 0.1, 0.1]", "box = [0.1, -0.1, 0.1]", "`box` in body \"die\" must be positive"),
        ("box = [0.1, 0.1, 0.1]", "mesh = \"absent.obj\"", "absent.obj: no such file"),
        ("box = [0.1, 0.1, 0.1]", "mesh = \"cut.obj\"", "cut.obj:4"),
        ("velocity = [1.5, 0.0, 0.0]", "velocity = [nan, 0.0, 0.0]", "must be a finite number"),
        ("duration = 3.0", "duration = 1e12", "`duration` must be at most 3600"),
    ];
    let (folder, text) = (Folder::new(), fs::read_to_string(example("die")).unwrap());
    folder.write("cut.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n");
    for (good, bad, cause) in faults {
        folder.write("shot.toml", text.replacen(good, bad, 1));
        let commands: [&[&str]; 3] = [
            &["simulate", "shot.toml", "-o", "out.csv"],
            &["sample", "shot.toml", "-n", "5", "-o", "out.worlds"],
            &["solve", "shot.toml", "-o", "out.glb"],
        ];
        for command in commands {
            let ran = folder.run(command, 2);
            assert!(ran.stderr.starts_with("error: ") && ran.stderr.contains(cause), "{ran:?}");
            assert!(ran.stderr.contains("--> shot.toml:") && ran.stdout.is_empty(), "{ran:?}");
            assert_eq!(folder.listing(), ["cut.obj", "shot.toml"]);
        }
    }
}

#[test]
fn a_file_that_is_not_a_shot_is_named_for_what_it_is() {
    let folder = Folder::new();
    folder.write("picture.toml", b"\x89PNG\r\n");
    fs::create_dir(folder.path("folder.toml")).unwrap();
    let cases = [
        ("absent.toml", "no such file"),
        ("picture.toml", "not UTF-8"),
        ("folder.toml", "not an ordinary file"),
        ("cup.obj", "a mesh, not a shot"),
        ("die.worlds", "a store, not a shot"),
        ("set.ABC", "export it as USD or glTF"),
    ];
    for (file, cause) in cases {
        let message = folder.run(&["simulate", file, "-o", "out.csv"], 2).stderr;
        assert!(message.contains(file) && message.contains(cause), "{message}");
    }
}

#[test]
fn a_failed_command_leaves_an_earlier_output_as_it_was() {
    let folder = Folder::new();
    folder.write("shot.toml", "duration = -1");
    folder.write("out.csv", "approved");
    folder.run(&["simulate", "shot.toml", "-o", "out.csv"], 2);
    assert_eq!(folder.read("out.csv"), "approved");
}
