//! Malformed, truncated and oversized files.

use manyworlds_formats::{AnimationFormat, Space, write_animation};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::samples::{self, Gltf, mesh};
use crate::writing::onto;

#[track_caller]
pub fn assert_says(message: &str, part: &str) {
    assert!(message.contains(part), "`{message}` does not say `{part}`");
}

#[test]
fn a_refusal_names_the_file_the_place_and_the_cause() {
    let (obj, ply, stl) = (samples::obj(), samples::text_ply(), samples::text_stl());
    let cases = [
        ("a.obj", obj.replacen("2.0", "2.O", 1), "a.obj:1: `2.O` is not a number"),
        ("a.obj", obj.replacen("1.0", "nan", 1), "a.obj:1: a coordinate is NaN"),
        ("a.obj", obj.replacen(" 0.0", "", 1), "a.obj:1: a vertex needs three coordinates"),
        ("a.obj", obj.replacen("f 1 ", "f 13 ", 1), "a.obj:13: a face uses vertex 13, but there are only 12"),
        ("a.obj", obj.replacen("f 1 ", "f 0 ", 1), "a.obj:13: the corner `0` names no vertex"),
        ("a.obj", obj.replacen("f 1 ", "f -13 ", 1), "a.obj:13: the corner `-13` names no vertex"),
        ("a.obj", obj.clone() + "f 1 2", "a.obj:21: the file ends in the middle of a face"),
        ("a.obj", "v 0 0 0\n".into(), "a.obj: it has no faces"),
        ("a.obj", String::new(), "a.obj: it is empty"),
        ("a.obj", "version https://git-lfs.example/spec/v1\n".into(), "Git LFS"),
        ("a.ply", ply.replacen("face 8", "face 4000000000", 1), "its header promises more"),
        ("a.ply", ply.replacen("vertex 12", "vertex 13", 1), "a.ply:26: the values up to here do not match"),
        ("a.ply", ply.replacen("6 0 5", "6 12 5", 1), "a.ply:26: a face uses vertex 12"),
        ("a.ply", ply.replacen("float x", "real x", 1), "a.ply:5: `property real x` names an unknown kind"),
        ("a.stl", stl.replacen("vertex 1.0 1.0 0.0\n", "", 1), "a.stl:6: a facet has only 2 vertices"),
        ("a.stl", stl[..stl.rfind("endloop").unwrap()].into(), "cut short"),
        ("a.abc", obj.clone(), "export it as one of those"),
        ("a.gltf", r#"{"asset": {"version": "1.0"}, "nodes": {}}"#.into(), "only version 2"),
    ];
    cases
        .iter()
        .for_each(|(name, text, cause)| assert_says(&mesh(name, text).unwrap_err().to_string(), cause));
}

#[test]
fn a_binary_file_cut_at_any_length_is_refused() {
    let files = [
        ("a.stl", samples::binary_stl("solid", 0)),
        ("a.ply", samples::binary_ply(false)),
        ("a.glb", samples::DRACO.into()),
        ("a.gltf", Gltf::of_the_l().bytes()),
    ];
    for (name, bytes) in files {
        (0..bytes.len())
            .for_each(|length| assert!(mesh(name, &bytes[..length]).is_err(), "{name} at {length}"));
    }
}

#[test]
fn a_count_that_promises_more_than_the_file_holds_is_refused() {
    let mut stl = samples::binary_stl("", 0);
    stl[80..84].fill(0xff);
    assert_says(&mesh("a.stl", stl).unwrap_err().to_string(), "promises 4294967295 triangles and holds 20");

    let mut gltf = Gltf::of_the_l();
    gltf.0["accessors"][0]["count"] = u64::MAX.into();
    assert_says(
        &gltf.refusal(),
        "accessor 0: it promises 18446744073709551615 elements, and its buffer view holds 12",
    );
    gltf.0["accessors"][0]["bufferView"].take();
    assert_says(&gltf.refusal(), "and has no data");

    let packed = json!({ "buffer": 0, "byteLength": 144, "byteStride": 12, "count": 50_000_000, "mode": "ATTRIBUTES" });
    gltf.0["bufferViews"][0]["extensions"] = json!({ "EXT_meshopt_compression": packed });
    assert_says(&gltf.refusal(), "buffer view 0: it promises 600000000 bytes");
}

#[test]
fn cycles_shared_children_and_endless_instances_are_refused() {
    let refusal = |nodes: Value| Gltf::of_the_l().with("nodes", nodes).refusal();
    assert_says(&refusal(json!([{ "children": [0] }])), "node 0: it is its own ancestor");
    assert_says(&refusal(json!([{}, { "children": [2, 0] }, { "children": [1] }])), "cycle");
    assert_says(&refusal(json!([{ "children": [1, 1] }, {}])), "node 1: it is a child twice over");
    assert_says(&refusal(json!([{ "children": [5] }])), "node 0: it refers to node 5");
    let chain = (1..1000).map(|child| json!({ "children": [child] })).chain([json!({})]);
    assert_says(&refusal(chain.collect()), "the limit is 256 levels");

    let mut gltf = Gltf::of_the_l().with("nodes", vec![json!({ "mesh": 0 }); 2000].into());
    gltf.0["meshes"][0]["primitives"] = vec![gltf.0["meshes"][0]["primitives"][0].clone(); 1000].into();
    assert_says(&gltf.refusal(), "the limit is 20000000 triangles");
}

#[test]
fn a_file_refers_to_local_files_only_and_to_known_extensions() {
    for uri in [
        "https://example.invalid/a.bin",
        "//example.invalid/a.bin",
        "\\\\example.invalid\\a.bin",
        "%2F%2Fexample.invalid/a.bin",
    ] {
        let mut gltf = Gltf::of_the_l();
        gltf.0["buffers"][0]["uri"] = uri.into();
        assert_says(&gltf.refusal(), "only local files");
    }
    assert_says(
        &Gltf::of_the_l().with("extensionsRequired", json!(["EXT_new_shapes"])).refusal(),
        "`EXT_new_shapes`",
    );
}

/// Whatever is read must be safe to measure and to write out again.
fn survives(name: &str, bytes: &[u8], out: &std::path::Path, writes: bool) -> bool {
    let Ok((scene, _)) = samples::scene(name, bytes) else { return false };
    assert!(scene.flattened().measure().area.is_finite());
    if writes && let Some(&node) = scene.shown().last() {
        let _ = write_animation(
            out,
            AnimationFormat::Glb,
            &onto(scene, &[node]),
            Space::default(),
            &mut Vec::new(),
        );
    }
    true
}

#[test]
fn random_damage_to_bytes_never_panics() {
    let files = [
        ("a.obj", samples::obj().into_bytes()),
        ("a.ply", samples::text_ply().into_bytes()),
        ("a.ply", samples::binary_ply(true)),
        ("a.stl", samples::text_stl().into_bytes()),
        ("a.stl", samples::binary_stl("", 0)),
        ("a.glb", samples::DRACO.into()),
        ("a.glb", samples::MESHOPT.into()),
    ];
    let mut random = StdRng::seed_from_u64(4);
    for (name, clean) in files.into_iter().chain(crate::usd::BUSY.map(|(name, bytes)| (name, bytes.into()))) {
        let mut damaged = || {
            let mut bytes = clean.clone();
            for _ in 0..random.random_range(1..4) {
                let (at, length) = (random.random_range(0..bytes.len() - 4), random.random_range(0..4));
                let pieces: [&[u8]; 8] =
                    [b"", b"-", b"9999999999", b"\n", b"1e308", &[0xff; 3], &[0], &[random.random()]];
                bytes.splice(at..at + length, pieces.choose(&mut random).unwrap().iter().copied());
            }
            bytes
        };
        let read = (0..1000).filter(|_| survives(name, &damaged(), "".as_ref(), false)).count();
        assert!((1..1000).contains(&read), "{read} of {name} were read");
    }
}

#[test]
fn no_value_anywhere_in_a_gltf_document_causes_a_panic() {
    fn pointers(value: &Value, here: String) -> Vec<String> {
        let below: Vec<String> = match value {
            Value::Object(fields) => {
                fields.iter().flat_map(|(key, it)| pointers(it, format!("{here}/{key}"))).collect()
            }
            Value::Array(items) => {
                (0..).zip(items).flat_map(|(index, it)| pointers(it, format!("{here}/{index}"))).collect()
            }
            _ => Vec::new(),
        };
        [vec![here], below].concat()
    }
    let (clean, folder) = (samples::busy_gltf().0, tempfile::tempdir().unwrap());
    let mut read = 0;
    for pointer in pointers(&clean, String::new()) {
        for value in [json!(null), json!(0), json!(3), json!(u64::MAX), json!(-1e300), json!([]), json!({})] {
            let mut damaged = clean.clone();
            let writes = !value.is_number() || value == 0;
            *damaged.pointer_mut(&pointer).unwrap() = value;
            read += usize::from(survives(
                "a.gltf",
                damaged.to_string().as_bytes(),
                &folder.path().join("a.glb"),
                writes,
            ));
        }
    }
    assert!(read > 100, "{read}");
}
