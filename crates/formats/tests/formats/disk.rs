//! Finding files, and writing them whole.

use std::{fs, io};

use manyworlds_formats::{Files, read_scene, same_file, write_whole, write_whole_with};
use serde_json::json;

use crate::samples::{CORNERS, Gltf, assert_is_the_l};

#[test]
fn what_was_read_from_disk_reads_again_with_no_disk() {
    let folder = tempfile::tempdir().unwrap();
    let mut gltf =
        Gltf::of_the_l().with("images", json!([{ "uri": "..\\Wood.PNG" }, { "uri": "notes.txt" }]));
    gltf.0["buffers"][0]["uri"] = "./the%20corners.bin".into();
    fs::create_dir(folder.path().join("set")).unwrap();
    let corners = Vec::from_iter(CORNERS.as_flattened().iter().flat_map(|x| x.to_le_bytes()));
    let contents = [
        ("set/a.gltf", &gltf.bytes()[..]),
        ("set/the corners.bin", &corners),
        ("wood.png", b"\x89PNG"),
        ("set/notes.txt", b"private"),
    ];
    contents.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());

    let (mut files, mut warnings) = (Files::in_folder(folder.path()), Vec::new());
    read_scene(&mut files, "set\\a.gltf", &mut warnings).unwrap();
    assert_eq!(
        Vec::from_iter(files.contents().keys()),
        ["set/../Wood.PNG", "set/a.gltf", "set/the corners.bin"]
    );
    assert!(files.paths_on_disk().iter().all(|path| path.exists()));
    assert!(warnings.len() == 1 && warnings[0].message.contains("notes.txt"), "{warnings:?}");

    folder.close().unwrap();
    let scene =
        read_scene(&mut Files::embedded(files.contents().clone()), "set\\a.gltf", &mut warnings).unwrap();
    assert_is_the_l(&scene.flattened());
}

#[test]
fn a_folder_is_not_read_as_a_file() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("a.obj")).unwrap();
    assert_eq!(
        Files::in_folder(folder.path()).read("a.obj").unwrap_err().to_string(),
        "a.obj: it is not an ordinary file"
    );
}

#[test]
fn a_write_that_fails_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("take.csv");
    write_whole(&path, b"approved").unwrap();
    let error =
        write_whole_with(&path, |out| out.write_all(&[0; 1 << 20]).and(Err(io::Error::other("disk full"))));
    assert!(error.unwrap_err().to_string().ends_with("take.csv: disk full"));
    assert_eq!(
        (fs::read(&path).unwrap(), fs::read_dir(folder.path()).unwrap().count()),
        (b"approved".into(), 1)
    );
    assert!(
        write_whole(&folder.path().join("absent/a.csv"), b"")
            .unwrap_err()
            .to_string()
            .contains("folder does not exist")
    );
}

#[test]
fn two_spellings_of_a_path_are_the_same_file_before_it_exists() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("in")).unwrap();
    assert!(same_file(&folder.path().join("a.csv"), &folder.path().join("in/../a.csv")));
    assert!(!same_file(&folder.path().join("a.csv"), &folder.path().join("in/a.csv")));
}

#[cfg(unix)]
#[test]
fn a_written_file_has_the_usual_permissions_and_a_link_stays_a_link() {
    let folder = tempfile::tempdir().unwrap();
    let [plain, whole, link] = ["plain", "whole", "link"].map(|name| folder.path().join(name));
    fs::write(&plain, "").unwrap();
    write_whole(&whole, b"").unwrap();
    assert_eq!(fs::metadata(&plain).unwrap().permissions(), fs::metadata(&whole).unwrap().permissions());
    std::os::unix::fs::symlink(&whole, &link).unwrap();
    write_whole(&link, b"through").unwrap();
    assert!(link.is_symlink() && same_file(&link, &whole) && fs::read(&whole).unwrap() == b"through");
}
