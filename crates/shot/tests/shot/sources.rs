use std::fs;
use std::sync::Arc;

use manyworlds_formats::Mesh;
use manyworlds_physics::Shape;
use manyworlds_shot::{Shot, Source};
use nalgebra::Vector3;

use crate::meshes::obj;
use crate::{assert_close, build};

const PROP: &str = "[[body]]\nname = 'prop'\nmesh = 'prop.obj'\n";

fn cube(side: f64) -> String {
    obj(&Mesh::cuboid(Vector3::repeat(side)))
}

#[test]
fn a_shot_rebuilds_from_its_source_with_no_disk_and_follows_a_changed_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shot.toml");
    fs::write(&path, format!("duration = 1\n{PROP}")).unwrap();
    fs::write(folder.path().join("paint.mtl"), "newmtl red\nKd 1 0 0\n").unwrap();
    let load_with = |side| {
        fs::write(folder.path().join("prop.obj"), format!("mtllib paint.mtl\nusemtl red\n{}", cube(side)))
            .unwrap();
        Shot::load(&path).unwrap()
    };
    let (first, second) = (load_with(0.4), load_with(0.8));
    assert_close(second.scene.blueprint().bodies[0].mass.mass, 512.0);
    assert_ne!(first.motion_key, second.motion_key);
    assert_eq!(first.inputs.len(), 3);
    folder.close().unwrap();

    let again = Shot::build(&first.source, None).unwrap();
    assert_eq!(
        (again.motion_key, again.bodies[0].mesh().only_color()),
        (first.motion_key, Some([255, 0, 0]))
    );
    let edited = Source { text: "duration = 1".into(), ..first.source };
    assert!(Shot::build(&edited, None).unwrap().source.files.is_empty());
}

#[test]
fn a_mesh_is_prepared_once_for_all_bodies_and_all_edits() {
    let collider = |shot: &Shot, body: usize| match &shot.scene.blueprint().bodies[body].parts[0].shape {
        Shape::Mesh(mesh) => Arc::as_ptr(mesh),
        _ => panic!(),
    };
    let first = build(PROP, &[("prop.obj", &cube(0.3))]);
    let copy = "[[body]]\nname = 'copy'\nmesh = 'copy.obj'\nposition = [1, 0, 0]";
    let second =
        build(&format!("{PROP}mass = 2\n{copy}"), &[("prop.obj", &cube(0.3)), ("copy.obj", &cube(0.3))]);
    assert_eq!([collider(&second, 0), collider(&second, 1)], [collider(&first, 0); 2]);
}

#[test]
fn the_motion_key_follows_the_motion_alone() {
    let key = |top: &str, body: &str| {
        build(&format!("{top}\n[[body]]\nname = 'a'\nsphere = 1\n{body}"), &[]).motion_key
    };
    let same =
        [("fps = 60 # fast", "color = '#123'"), ("", "friction = 5e-1\n[[want]]\nbody = 'a'\nup = 'y'")];
    assert!(same.into_iter().all(|(top, body)| key(top, body) == key("", "")));
    let joint = "[[joint]]\nkind = 'fixed'\nbodies = ['a']";
    let labelled = format!("group = 'g'\n{joint}\nname = 'j'\n[[camera]]\nname = 'c'\nposition = [0, 0, 5]");
    assert_eq!(key("start_frame = 1001", &labelled), key("", joint));
    let other = [
        ("wind = [1, 0, 0]", ""),
        ("", "rotation = [0, 1e-9, 0]"),
        ("", "vary.drag = 0\nvary.spin = 1"),
        ("", joint),
    ];
    assert!(other.into_iter().all(|(top, body)| key(top, body) != key("", "")));
}

#[test]
fn a_body_that_keeps_its_id_under_a_new_name_keeps_its_copies_and_forces_as_they_were() {
    let text = |name: &str, id: &str| {
        format!(
            "[[body]]\nname = '{name}'\n{id}\nsphere = 0.1\ncount = 3\nscatter = {{ center = [0, 0, 0], radius = 2 }}\n\
             [[push]]\nbody = '{name}.2'\nforce = [1, 0, 0]\nvary = 1\n"
        )
    };
    let [old, kept, new] =
        [text("a", ""), text("b", "id = 'a'"), text("b", "")].map(|it| build(&it, &[]).motion_key);
    assert!(old == kept && old != new);
    let twins = "body = [{ name = 'b', id = 'a', sphere = 1 }, { name = 'a', sphere = 1 }]";
    assert!(crate::try_build(twins, &[]).unwrap_err().message.contains("has the same id as \"b\""));
}

#[test]
fn shots_agree_whatever_their_length_and_order_until_their_keyframes_part() {
    let setup = |duration: u8, tables: [&str; 3]| {
        let text = format!("duration = {duration}\n{}", tables.join("\n"));
        Shot::build(&Source::new("", text), None).unwrap().setup
    };
    let keyed = |more: &str| {
        let keys = "{ time = 0, position = [5, 0, 0] }, { time = 2, position = [6, 0, 0] }";
        format!("[[body]]\nname = 'a'\nsphere = 1\nanimation = [{keys}, {more}]")
    };
    let (short, long) = (keyed(""), keyed("{ time = 3, position = [9, 0, 0] }"));
    let ball = "[[body]]\nname = 'b'\nsphere = 1\nignore = 'a'";
    let joint = "[[joint]]\nkind = 'ball'\nbodies = ['a', 'b']\nanchor = [0, 2, 0]";
    let (first, second) = (setup(2, [&short, ball, joint]), setup(3, [ball, &long, joint]));
    assert!(first.agrees_with(&second) && first.index_in(&second, 0) == Some(1));
    assert!(!setup(3, [&short, ball, joint]).agrees_with(&second));
    assert!(!setup(2, [&short, ball, ""]).agrees_with(&first));
}

#[test]
fn a_shot_saved_on_windows_reads_as_the_clean_one() {
    let text = "duration = 1\n[[body]]\nname = 'Würfel'\nsphere = 1\n";
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let encodings = [
        windows.clone().into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let folder = tempfile::tempdir().unwrap();
    for bytes in encodings {
        fs::write(folder.path().join("SHOT.TOML"), bytes).unwrap();
        let shot = Shot::load(&folder.path().join("SHOT.TOML")).unwrap();
        assert_eq!(shot.motion_key, Shot::build(&Source::new("", text), None).unwrap().motion_key);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_shot_is_found_under_any_name_that_the_system_allows() {
    use std::os::unix::ffi::OsStrExt;
    let folder = tempfile::tempdir().unwrap();
    for name in [&b"a\\b.toml"[..], b"caf\xe9.toml"] {
        let path = folder.path().join(std::ffi::OsStr::from_bytes(name));
        fs::write(&path, "duration = 3").unwrap();
        assert_eq!(Shot::load(&path).unwrap().duration, 3.0);
    }
}
