//! Fast spins in every format, and names and text as other systems save them.

use manyworlds_formats::{Files, read_scene, read_skeleton};
use manyworlds_shot::{Shot, Source};
use nalgebra::{UnitQuaternion, Vector3};

use crate::harness::Folder;

const TETRAHEDRON: &str = "v 0 0 0\nv 0.3 0 0\nv 0 0.2 0\nv 0 0 0.1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
const WEIGHTLESS: &str = "duration = 0.5\ngravity = [0, 0, 0]\n";

fn run(folder: &Folder, line: &str, status: i32) -> String {
    folder.run(&Vec::from_iter(line.split(' ')), status).stderr
}

#[test]
fn a_spin_of_300_degrees_a_frame_plays_forward_between_the_frames() {
    let folder = Folder::new();
    let bodies = "[[body]]\nname = 'top'\nsphere = 0.1\nspin = [7200, 0, 0]\nvary = { velocity = 0.1 }\n\
                  [[body]]\nname = 'slow'\nsphere = 0.1\nposition = [1, 0, 0]\nspin = [90, 0, 0]\n";
    folder.write("a.toml", format!("{WEIGHTLESS}{bodies}"));
    for line in ["simulate a.toml -o a.glb", "simulate a.toml -o a.usda", "simulate a.toml -o a.csv"] {
        assert_eq!(run(&folder, line, 0), "");
    }
    run(&folder, "sample a.toml -n 2 -o a.worlds", 0);
    run(&folder, "export a.worlds --world 0,1 -o clips.glb", 0);
    // An imported scene's keys may be closer than the frames.
    folder.write("b.toml", format!("{WEIGHTLESS}fps = 12\nimport = 'a.glb'"));
    run(&folder, "simulate b.toml -o onto.glb", 0);
    for file in ["a.glb", "clips.glb", "onto.glb"] {
        let scene = read_scene(&mut Files::in_folder(folder.path("")), file, &mut Vec::new()).unwrap();
        for time in (0..100).map(|step| f64::from(step) * 0.005) {
            let right = UnitQuaternion::new(Vector3::x() * 7200f64.to_radians() * time);
            assert!(
                scene.nodes[0].transform_at(Some(time)).rotation.angle_to(&right) < 1e-3,
                "{file} at {time}"
            );
        }
        assert!(scene.key_times(1).len() <= 13, "{file}");
    }
    assert_eq!(folder.read("a.usda").matches(" 11.25: ").count(), 2);
    assert_eq!(folder.read("a.csv").lines().count(), 1 + 2 * 13);
}

#[test]
fn a_figure_that_whirls_plays_forward_as_a_skin_and_in_bvh() {
    let folder = Folder::new();
    let head = "HIERARCHY ROOT hub { OFFSET 0 0 0 CHANNELS 3 Zrotation Xrotation Yrotation\n\
                JOINT tip { OFFSET 0 0.5 0 CHANNELS 0 End Site { OFFSET 0 0.5 0 } } }\nMOTION\n";
    let rows = String::from_iter((0..=240).map(|row| format!("0 0 {}\n", 15 * row)));
    folder.write("top.bvh", format!("{head}Frames: 241\nFrame Time: {}\n{rows}", 1.0 / 480.0));
    folder.write(
        "a.toml",
        format!("{WEIGHTLESS}[[ragdoll]]\nname = 'top'\nskeleton = 'top.bvh'\nrelease = 0.45"),
    );
    run(&folder, "simulate a.toml -o a.glb", 0);
    assert!(run(&folder, "simulate a.toml -o a.bvh", 0).contains("rows for each frame"));
    for file in ["a.glb", "a.bvh"] {
        let read =
            read_skeleton(&mut Files::in_folder(folder.path("")), file, None, &mut Vec::new()).unwrap();
        for time in (0..80).map(|step| f64::from(step) * 0.005) {
            let right = UnitQuaternion::new(Vector3::y() * 7200f64.to_radians() * time);
            assert!(read.pose_at(time)[0].rotation.angle_to(&right) < 0.01, "{file} at {time}");
        }
    }
}

#[test]
fn a_name_is_the_same_however_its_accents_are_composed() {
    let folder = Folder::new();
    let (one, two) = ("d\u{e9}", "de\u{301}");
    std::fs::create_dir(folder.path(two)).unwrap();
    folder.write(&format!("{two}/{two}.obj"), format!("o {two}\n{TETRAHEDRON}"));
    let shot = format!(
        "{WEIGHTLESS}import = '{one}/{one}.obj'\n[[body]]\nname = '{one}'\ngroup = '{two}s'\nvary = {{ velocity = 1 }}\n\
         [[camera]]\nname = '{two}'\nposition = [0, 0, 5]\n[[want]]\nbody = '{one}s'\nvisible = '{one}'\n"
    );
    folder.write("a.toml", &shot);
    run(&folder, "simulate a.toml -o a.csv", 0);
    assert!(folder.read("a.csv").contains(two));
    run(&folder, &format!("track a.csv --body {one} -o b.csv"), 0);
    assert_eq!(Shot::load(&folder.path("a.toml")).unwrap().body(one), Ok(0));

    let twins = [one, two].map(|name| format!("[[body]]\nname = '{name}'\nsphere = 1\nfixed = true\n"));
    let twins = Source::new("a.toml", format!("{WEIGHTLESS}{}", twins.concat()));
    assert!(Shot::build(&twins, None).unwrap_err().message.contains("the name of an earlier body"));
    assert_eq!(build_stored(&twins).unwrap().body(two), Ok(1));
}

#[test]
fn a_name_in_latin_1_is_refused_in_a_shot_and_still_read_in_a_store() {
    let mut source =
        Source::new("a.toml", format!("{WEIGHTLESS}import = 'a.obj'\n[[body]]\nname = 'Würfel'"));
    source.files.insert("a.obj".into(), [b"o W\xfcrfel\n", TETRAHEDRON.as_bytes()].concat().into());
    let message = Shot::build(&source, None).unwrap_err().message;
    assert!(message.contains("a.obj:1") && message.contains("save the file as UTF-8"), "{message}");
    source.is_first_edition = true;
    let stored = build_stored(&source).unwrap();
    assert_eq!((stored.bodies[0].name.as_str(), &stored.source), ("Würfel", &source));
}

#[test]
fn a_first_edition_store_shows_its_mesh_without_the_morph_weights() {
    let corners = [0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat();
    let gltf = r#"{ "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
        "meshes": [{ "weights": [2], "primitives": [{ "attributes": { "POSITION": 0 }, "targets": [{ "POSITION": 0 }] }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }], "buffers": [{ "uri": "a.bin", "byteLength": 36 }] }"#;
    let mut source = Source::new("a.toml", format!("{WEIGHTLESS}[[body]]\nname = 'sail'\nmesh = 'a.gltf'"));
    source.files.extend([("a.gltf".into(), gltf.as_bytes().into()), ("a.bin".into(), corners.into())]);
    for (is_first_edition, height) in [(false, 3.0), (true, 1.0)] {
        let shot = build_stored(&Source { is_first_edition, ..source.clone() }).unwrap();
        assert_eq!(shot.bodies[0].mesh().bounds().unwrap().max.y, height);
    }
}

fn build_stored(source: &Source) -> Result<Shot, manyworlds_shot::Diagnostic> {
    Shot::build_stored(source, |name, _, _| panic!("the shot has a layer, {name}"))
}
