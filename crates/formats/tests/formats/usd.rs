//! USD stages that are damaged, circular or hostile. `tests/pipeline` holds sound ones to usd-core.

use manyworlds_formats::{AnimationFormat, Files, Space, UpAxis, read_scene};

use crate::damage::assert_says;
use crate::samples::{self, assert_near};
use crate::writing::{onto, written};

pub const BUSY: [(&str, &[u8]); 3] = [
    ("a.usda", include_bytes!("files/busy.usda")),
    ("a.usdc", include_bytes!("files/busy.usdc")),
    ("a.usdz", include_bytes!("files/busy.usdz")),
];

/// Why the first of some text layers cannot be read. Each is given without its first line.
#[track_caller]
fn refusal(layers: &[(&str, &str)]) -> String {
    let files =
        layers.iter().map(|(name, text)| (name.to_string(), format!("#usda 1.0\n{text}").into_bytes()));
    read_scene(&mut Files::embedded(files), layers[0].0, &mut Vec::new()).unwrap_err().to_string()
}

#[test]
fn text_crate_and_zip_give_three_red_wedges_that_share_one_mesh() {
    for (name, bytes) in BUSY {
        let (scene, warnings) = samples::scene(name, bytes).unwrap();
        let (whole, body) = (scene.flattened(), scene.nodes.iter().find(|node| node.name == "A").unwrap());
        assert_eq!(
            (warnings, scene.meshes.len(), whole.only_color()),
            (vec![], 1, Some([255, 0, 0])),
            "{name}"
        );
        assert_eq!(
            (whole.measure().volume, body.motion.as_ref().unwrap().mass),
            (Some(9.0), Some(3.0)),
            "{name}"
        );
        assert_eq!((scene.stated.metres, scene.stated.up), (Some(0.5), Some(UpAxis::Z)));
        assert_near(whole.bounds().unwrap().max, [7.0, 10.0, 3.0], 0.0);
    }
}

#[test]
fn what_is_written_as_a_stage_of_its_own_reads_back_as_the_same_shapes() {
    let scene = samples::busy_gltf().scene();
    let area = scene.flattened().measure().area;
    for (format, name) in [(AnimationFormat::Usda, "a.usda"), (AnimationFormat::Usdc, "a.usdc")] {
        let bytes = written(&onto(scene.clone(), &[]), format, Space::default()).0;
        assert!((samples::scene(name, &bytes).unwrap().0.flattened().measure().area - area).abs() < 1e-4);
    }
}

#[test]
fn references_to_one_mesh_keep_their_own_interpolations() {
    let text = r#"#usda 1.0
        def Mesh "A" {
            point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
            int[] faceVertexCounts = [3]
            int[] faceVertexIndices = [0, 1, 2]
            color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0), (0, 0, 1)] (interpolation = "varying")
        }
        def "B" (references = </A>) {
            color3f[] primvars:displayColor (interpolation = "uniform")
        }"#;
    let scene = samples::scene("a.usda", text.as_bytes()).unwrap().0;
    let [red, green, blue] = [[255, 0, 0], [0, 255, 0], [0, 0, 255]];
    assert_eq!(scene.flattened().colors, [[red, green, blue], [red; 3]]);
}

#[test]
fn a_flipped_bit_in_an_archive_is_caught_by_its_checksum() {
    let (name, mut bytes) = (BUSY[2].0, BUSY[2].1.to_vec());
    bytes[200] ^= 1;
    let files = [(name.to_owned(), bytes)];
    let error = read_scene(&mut Files::embedded(files), name, &mut Vec::new()).unwrap_err().to_string();
    assert!(error.contains("the checksum is wrong"), "{error}");
}

#[test]
fn a_missing_or_circular_reference_is_named() {
    let refers =
        |to: &str| format!("(defaultPrim = \"A\")\ndef \"A\" {{ def \"B\" (references = {to}) {{}} }}");
    let cases: [(&[(&str, &str)], &str); 9] = [
        (&[("a.usda", &refers("@b.usd@"))], "a.usda, prim /A/B: b.usd: no such file"),
        (
            &[("a.usda", &refers("@in/b.usd@")), ("in/b.usd", &refers("@./c.usd@"))],
            "in/b.usd: in/c.usd: no such",
        ),
        (
            &[("a.usda", &refers("@b.usd@")), ("b.usd", &refers("@a.usda@"))],
            "`/A` in a.usda, which is circular",
        ),
        (&[("a.usda", &refers("@b.usd@</C>")), ("b.usd", "")], "`/C` in b.usd, which has no such prim"),
        (&[("a.usda", &refers("@b.usd@")), ("b.usd", "")], "b.usd, which has no `defaultPrim`"),
        (&[("a.usda", &refers("</A>"))], "which is circular"),
        (&[("a.usda", "def \"A\" (inherits = </B/C>) {}\ndef \"B\" (inherits = </A/C>) {}")], "circular"),
        (
            &[("a.usda", "(subLayers = [@b.usd@])"), ("b.usd", "(subLayers = [@in/../a.usda@])")],
            "is circular",
        ),
        (&[("a.usda", "(subLayers = [@b.usd@])"), ("b.usd", "\n\ndef \"A\" {")], "b.usd:4: expected a name"),
    ];
    cases.into_iter().for_each(|(layers, words)| assert_says(&refusal(layers), words));
    for elsewhere in
        ["https://example.invalid/b.usd", "omniverse:b.usd", "//example.invalid/b.usd", r"\\a\b.usd"]
    {
        assert_says(&refusal(&[("a.usda", &refers(&format!("@{elsewhere}@")))]), "only local files");
    }
}

#[test]
fn a_file_that_is_no_layer_is_not_carried_for_being_referred_to() {
    let layer = "#usda 1.0\n(subLayers = [@diary.txt@])";
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.usda"), layer).unwrap();
    std::fs::write(folder.path().join("diary.txt"), "private").unwrap();
    let mut files = Files::in_folder(folder.path());
    assert_says(&read_scene(&mut files, "a.usda", &mut Vec::new()).unwrap_err().to_string(), "diary.txt");
    assert_eq!(files.contents().len(), 1);
}

#[test]
fn damage_is_named_with_its_line_or_its_prim() {
    let mesh = |points: &str, indices: &str| {
        let faces = format!("int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [{indices}]");
        refusal(&[("a.usda", &format!("def Mesh \"M\" {{\n{faces}\npoint3f[] points = [{points}]\n}}"))])
    };
    assert_says(&mesh("(0, 0, 0), (1, 0), (0, 1, 0)", "0, 1, 2"), "a.usda:5: expected 3 numbers");
    assert_says(&mesh("(0, 0, 0), (1, 0, 0), (0, 1, 0)", "0, 1, 3"), "prim /M: a face has point 3");
    assert_says(&mesh("(0, 0, 0), (1, 0, 0), (0, 1, 0)", "0, 1"), "do not add up");
    assert_says(&mesh("(0, 0, 0), (nan, 0, 0), (0, 1, 0)", "0, 1, 2"), "a coordinate is NaN");
    for (name, bytes) in BUSY {
        let cut = samples::scene(name, &bytes[..bytes.len() * 2 / 3]).unwrap_err().to_string();
        assert!(cut.starts_with(name), "{cut}");
    }
}

#[test]
fn depth_and_multiplication_are_refused_before_they_exhaust_the_stack_or_the_clock() {
    let link = |level: usize, to: &str| format!("def \"P{level}\" (references = [{to}]) {{}}\n");
    let chain = String::from_iter((0..500).map(|level| link(level, &format!("</P{}>", level + 1))));
    let twice = |level: usize| link(level, &format!("</P{0}>, </P{0}> (offset = 1)", level + 1));
    let doubling = String::from_iter((0..40).map(twice)) + "def \"P40\" {}";
    let own_prototype = "def PointInstancer \"A\" {\nrel prototypes = </A>\nint[] protoIndices = [0]\n}";
    for (text, words) in [
        (&*"def \"A\" {".repeat(10_000), "levels of prims"),
        (&format!("def \"A\" (a = {}", "[".repeat(10_000)), "cut short"),
        (&chain, "more than 64 deep"),
        (&doubling, "4096 references"),
        (own_prototype, "its own PointInstancer"),
    ] {
        assert_says(&refusal(&[("a.usda", text)]), words);
    }
}

#[test]
fn a_material_that_is_bound_to_a_collection_is_not_dropped_in_silence() {
    let text = r#"#usda 1.0
        def Xform "Set" {
            rel material:binding:collection:physics:ice = [</Set.collection:slippery>, </Ice>]
            def Cube "Block" {}
        }"#;
    let warnings = samples::scene("a.usda", text.as_bytes()).unwrap().1;
    assert!(warnings.iter().any(|it| it.to_string().contains("bound to a collection")), "{warnings:?}");
}
