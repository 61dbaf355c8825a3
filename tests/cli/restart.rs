//! `restart`.

use crate::harness::Folder;

const SHOT: &str = "duration = 2\n[[body]]\nname = 'floor'\nplane = true\n\
    [[body]]\nname = 'chip'\nmesh = 'MESH'\nposition = [0, 0.5, 0]\nvary = { velocity = 1, spin = 200 }\n";
const CHIP: &str = "v 0 0 0\nv 0.3 0 0\nv 0 0.2 0\nv 0 0 0.1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

/// A store in `shots`, whose shot names its mesh so.
fn with_a_store(mesh: &str) -> Folder {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("shots")).unwrap();
    folder.write(&format!("shots/{mesh}"), CHIP);
    folder.write("shots/a.toml", SHOT.replace("MESH", mesh));
    folder.run(&words("sample shots/a.toml -n 3 -o a.worlds"), 0);
    folder
}

#[test]
fn a_new_shot_opens_on_the_last_frame_of_a_world_and_brings_its_mesh() {
    let folder = with_a_store("chip.obj");
    folder.run(&words("restart a.worlds --world 2 -o next/b.toml"), 0);
    folder.run(&words("export a.worlds --world 2 -o a.csv"), 0);
    folder.run(&words("simulate next/b.toml -o b.csv"), 0);
    let numbers = |row: &str| Vec::from_iter(row.split(',').filter_map(|cell| cell.parse::<f64>().ok()));
    let (old, new) = (folder.read("a.csv"), folder.read("b.csv"));
    let settled = numbers(old.lines().last().unwrap());
    assert_eq!(numbers(new.lines().nth(1).unwrap())[0], 48.0);
    for row in new.lines().skip(1).map(numbers) {
        assert!((2..5).all(|axis| (row[axis] - settled[axis]).abs() < 1e-4), "{row:?} and {settled:?}");
    }
    assert!(
        folder.run(&words("restart a.worlds --world 1 -o next/b.toml"), 2).stderr.contains("already there")
    );
    assert!(
        folder.run(&words("restart shots/a.toml --at 3f -o shots/c.toml"), 0).stderr.contains("start moving")
    );
}

#[test]
fn no_file_is_written_outside_the_new_shots_folder() {
    let folder = with_a_store("../chip.obj");
    let refusal = folder.run(&words("restart a.worlds --world 0 -o far/off/b.toml"), 2).stderr;
    assert!(refusal.contains("outside the folder") && !folder.path("far").exists(), "{refusal}");
    folder.run(&words("restart a.worlds --world 0 -o shots/b.toml"), 0);
}
