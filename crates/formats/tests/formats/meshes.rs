//! OBJ, STL and PLY.

use manyworlds_formats::{Files, Mesh, Surface, read_mesh};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::samples::{self, assert_is_the_l, mesh, scene};

#[test]
fn every_encoding_of_one_solid_measures_alike() {
    let files = [
        ("a.obj", samples::obj().into_bytes()),
        ("a.ply", samples::text_ply().into_bytes()),
        ("a.ply", samples::binary_ply(false)),
        ("a.PLY", samples::binary_ply(true)),
        ("a.stl", samples::text_stl().into_bytes()),
        ("a.stl", samples::binary_stl("", 0)),
        ("a.STL", samples::binary_stl("solid facet, as many binary files begin", 0)),
        ("a.gltf", samples::Gltf::of_the_l().bytes()),
    ];
    files.iter().for_each(|(name, bytes)| assert_is_the_l(&mesh(name, bytes).unwrap()));
}

#[test]
fn text_reads_alike_however_it_was_saved() {
    for (name, text) in
        [("a.obj", samples::obj()), ("a.ply", samples::text_ply()), ("a.stl", samples::text_stl())]
    {
        let clean = mesh(name, &text).unwrap();
        let forms = [
            format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            text.replace('\n', " \n\n\t").replace(' ', " \t").into_bytes(),
            text.to_uppercase().into_bytes(),
            text.replace(".0", ",0").into_bytes(),
            text.replace(".0", ".e+00").into_bytes(),
            text.trim_end().into(),
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ];
        for (index, form) in forms.iter().enumerate() {
            assert_eq!(mesh(name, form).unwrap(), clean, "form {index} of {name}");
        }
    }
}

#[test]
fn obj_corners_may_count_back_carry_normals_and_run_over_lines() {
    let text = "f 1 2 3 # before its vertices\nv 0 0 0\nv 2 0 0 1\nv 0 2 0\nv 9 9 9\nv 2 2 0\nvn 0 0 1\nf -4/1/1 \\\n  -1//1 3/1\n";
    let measures = mesh("a.obj", text).unwrap().measure();
    assert_eq!((measures.triangles, measures.area), (2, 4.0));
    assert_eq!(measures.bounds.unwrap().max.x, 2.0, "a vertex that no face uses counts for nothing");
}

#[test]
fn obj_objects_become_nodes_with_the_names_that_the_file_gives() {
    let text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\no Würfel 1\nf 1 2 3\no empty\no lid\nf 1 2 3\no Würfel 1\nf 3 2 1\n";
    let (scene, _) = scene("props/set.obj", text.as_bytes()).unwrap();
    let nodes =
        scene.nodes.iter().map(|node| (node.name.as_str(), scene.meshes[node.mesh.unwrap()].triangles.len()));
    assert_eq!(Vec::from_iter(nodes), [("set", 1), ("Würfel 1", 2), ("lid", 1)]);
}

#[test]
fn colours_come_from_materials_vertices_and_faces() {
    let obj = format!("mtllib my paints.mtl\nusemtl half red\n{}", samples::obj());
    let files = [("in/a.obj", obj.as_str()), ("in/my paints.mtl", "newmtl half red\nKd 0.5 0 0\n")];
    let mut files = Files::embedded(files.map(|(name, text)| (name.to_owned(), text.as_bytes())));
    // A linear half is 188 in sRGB.
    assert_eq!(read_mesh(&mut files, "in/a.obj", &mut Vec::new()).unwrap().only_color(), Some([188, 0, 0]));
    let painted = mesh("a.obj", "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 255\nf 1 2 3\n").unwrap();
    assert_eq!(painted.colors, [[[255, 0, 0], [0, 255, 0], [0, 0, 255]]]);
    assert_eq!(mesh("a.ply", samples::binary_ply(true)).unwrap().only_color(), Some([10, 20, 30]));
    assert_eq!(mesh("a.stl", samples::binary_stl("", 0x801f)).unwrap().only_color(), Some([0, 0, 255]));
    assert_eq!(mesh("a.stl", samples::binary_stl("COLOR=", 0x001f)).unwrap().only_color(), Some([255, 0, 0]));
    assert!(mesh("a.stl", samples::binary_stl("", 0)).unwrap().colors.is_empty());
}

#[test]
fn what_is_ignored_is_said_and_is_no_error() {
    let text = format!("mtllib absent.mtl\nl 1 2\nl 2 3\nbevel on\n{}", samples::obj());
    let (scene, warnings) = scene("a.obj", text.as_bytes()).unwrap();
    assert_is_the_l(&scene.flattened());
    let said = Vec::from_iter(warnings.iter().map(ToString::to_string)).join("\n");
    for part in ["absent.mtl", "lines or points were ignored (2 times)", "`bevel`"] {
        assert!(said.contains(part), "{said}");
    }
}

#[test]
fn ply_strips_and_unknown_elements_are_read() {
    let text = "ply\nformat ascii 1.0\nelement camera 1\nproperty list uchar float k\nelement vertex 4\n\
                property double z\nproperty short x\nproperty float y\nelement tristrips 1\n\
                property list int int vertex_indices\nend_header\n2 .5 .5\n7 0 0\n7 1 0\n7 0 1\n7 1 1\n5 0 1 2 3 -1\n";
    let mesh = mesh("a.ply", text).unwrap();
    assert_eq!((mesh.measure().area, mesh.bounds().unwrap().min.z), (1.0, 7.0));
    assert!(mesh.corner_normals().as_flattened().iter().all(|normal| normal.z == 1.0));
}

/// Skylines have inner corners and corners in a line. The area of one is the sum of its heights.
#[test]
fn prisms_of_random_concave_polygons_are_closed_and_have_their_true_volume() {
    let mut random = StdRng::seed_from_u64(1);
    for _ in 0..300 {
        let heights: Vec<i32> = (0..random.random_range(1..9)).map(|_| random.random_range(1..4)).collect();
        let floor = (0..=heights.len()).map(|x| (x, 0));
        let roof = heights.iter().enumerate().rev().flat_map(|(x, &y)| [(x + 1, y), (x, y)]);
        let mut outline: Vec<_> = floor.chain(roof).collect();
        outline.dedup();
        let n = outline.len();
        outline.rotate_left(random.random_range(0..n));
        let mut text: String = [0, 1]
            .iter()
            .flat_map(|z| outline.iter().map(move |(x, y)| format!("v {x} {y} {z}\n")))
            .collect();
        let face = |corners: Vec<usize>| {
            format!("f{}\n", corners.iter().map(|c| format!(" {}", c + 1)).collect::<String>())
        };
        text.extend([face((0..n).rev().collect()), face((n..2 * n).collect())]);
        text.extend((0..n).map(|a| face(vec![a, (a + 1) % n, (a + 1) % n + n, a + n])));

        let mesh: Mesh = mesh("a.obj", &text).unwrap();
        let (measures, area) = (mesh.measure(), f64::from(heights.iter().sum::<i32>()));
        let rim: f64 = (0..n).map(|a| city_distance(outline[a], outline[(a + 1) % n])).sum();
        assert!(measures.closed && measures.triangles == 4 * n - 4, "{text}");
        assert!(
            (measures.volume.unwrap() - area).abs() < 1e-9 && (measures.area - 2.0 * area - rim).abs() < 1e-9,
            "{text}"
        );
        assert_eq!(Surface::new(&mesh).turned_over, 0, "{text}");
    }
}

fn city_distance(a: (usize, i32), b: (usize, i32)) -> f64 {
    a.0.abs_diff(b.0) as f64 + f64::from(a.1.abs_diff(b.1))
}

#[test]
fn what_would_change_the_shape_or_a_name_is_refused_with_its_line() {
    let cases: [(&[u8], &str); 4] = [
        (b"surf 0 1", "a.obj:1: a free-form surface"),
        (b"v1 2 3", "a.obj:1: `v1` is no statement"),
        (b"v\xa01 2 3", "save the file as UTF-8"),
        (b"o W\xfcrfel", "a.obj:1: the name `W\u{fffd}rfel` (not UTF-8"),
    ];
    for (line, cause) in cases {
        let message = samples::refusal("a.obj", [line, b"\n", samples::obj().as_bytes()].concat());
        assert!(message.contains(cause), "{message}");
    }
    let (_, warnings) = scene("a.obj", &[b"# W\xfcrfel\n", samples::obj().as_bytes()].concat()).unwrap();
    assert_eq!(warnings, []);
    let stl = samples::text_stl();
    assert!(samples::refusal("a.stl", &stl[..stl.rfind("facet normal").unwrap()]).contains("cut short"));
}

#[test]
fn a_stale_count_loses_no_faces_and_padding_adds_none() {
    let mut stl = samples::binary_stl("", 0);
    stl[80] = 7;
    let mut ply = samples::binary_ply(false);
    let count = ply.windows(6).position(|it| it == b"face 8").unwrap() + 5;
    ply[count] = b'0';
    let text = samples::text_ply().replace("face 8", "face 3").into_bytes();
    for (name, bytes) in [("a.stl", stl), ("a.ply", ply), ("a.ply", text)] {
        let (read, warnings) = scene(name, &[&bytes[..], &[0; 120]].concat()).unwrap();
        assert_is_the_l(&read.flattened());
        assert!(warnings.len() == 1 && warnings[0].message.ends_with("all are read"), "{warnings:?}");
        assert!(samples::refusal(name, [&bytes[..], &[b'x'; 70]].concat()).starts_with(name));
    }
}
