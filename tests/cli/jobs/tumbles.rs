//! A game needs twenty different tumbles of a crate, each ending at rest.

use nalgebra::{Quaternion, UnitQuaternion, Vector3};
use serde_json::Value;

use crate::harness::{Folder, example};

/// The JSON of a GLB file, and its buffer.
struct Glb(Value, Vec<u8>);

impl Glb {
    fn read(folder: &Folder, name: &str) -> Self {
        let bytes = std::fs::read(folder.path(name)).unwrap();
        let end = 20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        Self(serde_json::from_slice(&bytes[20..end]).unwrap(), bytes[end + 8..].into())
    }

    /// The numbers of the channel that keys this path, in a clip of one node.
    fn keys(&self, clip: &Value, path: &str) -> Vec<f64> {
        let item = |list: &Value, index: &Value| list[index.as_u64().unwrap() as usize].clone();
        let channel =
            clip["channels"].as_array().unwrap().iter().find(|it| it["target"]["path"] == path).unwrap();
        let accessor = item(&self.0["accessors"], &item(&clip["samplers"], &channel["sampler"])["output"]);
        let view = item(&self.0["bufferViews"], &accessor["bufferView"]);
        let [start, length] = ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap() as usize);
        self.1[start..][..length].as_chunks().0.iter().map(|&it| f32::from_le_bytes(it).into()).collect()
    }
}

fn sampled(count: &str) -> Folder {
    let folder = Folder::new();
    folder.run(&["sample", &example("crate"), "-n", count, "-o", "crate.worlds"], 0);
    folder
}

fn export(folder: &Folder, flags: &str, status: i32) -> crate::harness::Ran {
    folder.run(&Vec::from_iter(["export", "crate.worlds"].into_iter().chain(flags.split(' '))), status)
}

#[test]
fn twenty_clips_differ_and_each_ends_as_its_crate_comes_to_rest_on_a_face() {
    let folder = sampled("200");
    export(&folder, "--diverse 20 -o tumble.glb", 0);
    let glb = Glb::read(&folder, "tumble.glb");
    let (clips, mut ends) = (glb.0["animations"].as_array().unwrap(), Vec::<Vector3<f64>>::new());
    assert_eq!(clips.len(), 20);
    for (index, clip) in clips.iter().enumerate() {
        assert_eq!(clip["name"], format!("tumble_{:02}", index + 1));
        let (places, turns) = (glb.keys(clip, "translation"), glb.keys(clip, "rotation"));
        let places = Vec::from_iter(places.chunks(3).map(Vector3::from_column_slice));
        let [.., earlier, before, end] = places[..] else { panic!("{places:?}") };
        let turn = UnitQuaternion::new_normalize(Quaternion::from(*turns.last_chunk::<4>().unwrap()));
        let up = (turn.inverse() * Vector3::y()).abs();
        assert!(up.max() > 0.1_f64.to_radians().cos(), "{} ends on an edge", clip["name"]);
        assert!((end.y - up.dot(&Vector3::new(0.3, 0.225, 0.25))).abs() < 1e-3);
        assert!(places.len() <= 91 && (earlier - before).norm() > 1e-6, "{} is not trimmed", clip["name"]);
        assert!(ends.iter().all(|other| (other - end).norm() > 0.02));
        ends.push(end);
    }
}

#[test]
fn worlds_are_chosen_by_number_or_by_rank_and_one_alone_is_no_clip() {
    let folder = sampled("12");
    let listed = export(&folder, "--world 7,3 --clips fall -o a.gltf", 0).stdout;
    assert!(listed.starts_with("fall_01\tworld 7\t") && listed.contains("\nfall_02\tworld 3\t"), "{listed}");

    let best = folder.run(&["find", "crate.worlds", "--rank", "spin", "--limit", "1"], 0).stdout;
    let best = best.split('\t').next().unwrap();
    export(&folder, "--rank spin --limit 1 --trim -o trimmed.csv", 0);
    export(&folder, &format!("--world {best} -o whole.csv"), 0);
    let (trimmed, whole) = (folder.read("trimmed.csv"), folder.read("whole.csv"));
    assert!(whole.starts_with(&trimmed) && trimmed.lines().count() <= 92);
    assert!(export(&folder, "--diverse 20 -o a.glb", 0).stderr.contains("of the 20"));
}

#[test]
fn clips_that_cannot_be_written_leave_no_file() {
    let folder = sampled("3");
    folder.write("high.toml", "[[want]]\nbody = 'crate'\ninside = { center = [0, 50, 0], radius = 1 }");
    let refusals = [
        ("--criteria high.toml -o a.glb", 1, "no world meets"),
        ("--world 0,1 -o a.usda", 2, "only .fbx, .glb and .gltf"),
        ("--world 0,9 -o a.glb", 2, "9"),
        ("--world 0 --diverse 2 -o a.glb", 2, "cannot go with"),
        ("--world 0,1 --impacts a.csv -o a.glb", 2, "one world at a time"),
    ];
    for (flags, status, cause) in refusals {
        assert!(export(&folder, flags, status).stderr.contains(cause), "{flags}");
    }
    assert_eq!(folder.listing(), ["crate.worlds", "high.toml"]);
}
