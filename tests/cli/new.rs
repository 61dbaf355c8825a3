use manyworlds_worlds::load_shot;

use crate::harness::{Folder, example, example_names};

#[test]
fn every_example_is_listed_and_is_written_out_whole() {
    let folder = Folder::new();
    let list = folder.run(&["new"], 0).stdout;
    for name in example_names() {
        assert!(list.lines().any(|line| line.starts_with(&name) && line.ends_with('.')), "{name} in {list}");
        folder.run(&["new", &name, "-o", &format!("shots/{name}.toml")], 0);
        let written = load_shot(&folder.path(&format!("shots/{name}.toml"))).unwrap();
        assert_eq!(written.motion_key, load_shot(example(&name).as_ref()).unwrap().motion_key, "{name}");
    }
}

#[test]
fn new_never_overwrites() {
    let folder = Folder::new();
    folder.write("props.toml", "mine");
    assert!(folder.run(&["new", "props"], 2).stderr.contains("props.toml is already there"));
    assert_eq!((folder.read("props.toml"), folder.listing()), ("mine".into(), vec!["props.toml".into()]));
}

#[test]
fn a_reader_that_has_left_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Folder::new().command(&["new"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &[][..]));
}
