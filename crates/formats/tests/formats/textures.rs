//! Textures and normals, as they are read. The tests in tests/pipeline hold exports to Blender.

use manyworlds_formats::{Files, Mesh, Warning, Wrap, read_mesh};
use nalgebra::{Matrix4, Vector3};
use serde_json::json;

use crate::samples::{Gltf, assert_near};

const PNG: &[u8] = include_bytes!("files/red-blue.png");
const JPEG: &[u8] = include_bytes!("files/red-blue.jpg");

const CARD: &str = "mtllib looks/a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 0.25\nvn 3 0 4\n\
                    usemtl label\nf 1/1/1 2/-2/1 3/3/-1\nusemtl plain\nf 1 3 2\n";

fn read(files: &[(&str, &[u8])]) -> (Mesh, Vec<Warning>) {
    let (mut warnings, contents) = (Vec::new(), files.iter().map(|&(path, bytes)| (path.to_owned(), bytes)));
    (read_mesh(&mut Files::embedded(contents), files[0].0, &mut warnings).unwrap(), warnings)
}

fn card(map: &str, picture: (&str, &[u8])) -> (Mesh, Vec<Warning>) {
    let library = format!("newmtl label\nKd 0 0 1\nmap_Kd {map}\nnewmtl plain\nKd 1 0 0\n");
    read(&[("a.obj", CARD.as_bytes()), ("looks/a.mtl", library.as_bytes()), picture])
}

/// Where the first triangle's corners are in its picture.
fn places(mesh: &Mesh) -> [[f32; 2]; 3] {
    let mapping = mesh.mapping(0).unwrap();
    mapping.uvs.map(|uv| mapping.material.texture.as_ref().unwrap().place(uv))
}

#[test]
fn obj_texture_is_found_beside_its_library_and_replaces_the_colour() {
    for (map, bytes) in [("my label.png", PNG), ("-bm 1 C:\\old\\my label.png", JPEG)] {
        let (mesh, warnings) = card(map, ("looks/my label.png", bytes));
        assert_eq!((warnings, &mesh.colors[..]), (vec![], &[[[255; 3]; 3], [[255, 0, 0]; 3]][..]));
        // OBJ counts up from the bottom of a picture, and a mesh down from its top.
        assert_eq!((places(&mesh), mesh.mapping(1)), ([[0.0, 1.0], [1.0, 1.0], [0.0, 0.75]], None));
        let image = &mesh.mapping(0).unwrap().material.texture.as_ref().unwrap().image;
        assert_eq!((image.size, image.decode().unwrap().pixels.len()), ([32, 16], 512));
    }
}

#[test]
fn obj_texture_is_scaled_shifted_and_clamped_by_its_options() {
    let (mesh, _) = card("-s 2 4 1 -o 0.5 0.25 -clamp on 7.png", ("looks/7.png", PNG));
    assert_eq!(places(&mesh), [[0.5, 0.75], [2.5, 0.75], [0.5, -0.25]]);
    assert_eq!(mesh.mapping(0).unwrap().material.texture.as_ref().unwrap().wrap, [Wrap::Clamp; 2]);
}

#[test]
fn texture_that_cannot_be_used_is_a_warning_and_leaves_the_colour() {
    for (picture, cause) in [
        (("looks/other.png", PNG), "no such file"),
        (("looks/a.png", &PNG[..PNG.len() - 30]), "damaged"),
        (("looks/a.png", b"GIF89a"), "not a PNG or JPEG"),
    ] {
        let (mesh, warnings) = card("a.png", picture);
        assert!(matches!(&warnings[..], [it] if it.message.contains("a.png") && it.message.contains(cause)));
        assert!(!warnings[0].is_refusal && mesh.mappings.is_empty() && mesh.colors[0] == [[0, 0, 255]; 3]);
    }
}

#[test]
fn own_normals_stay_square_to_the_surface_and_with_their_corners_under_a_mirror_that_stretches() {
    let (mesh, _) = card("a.png", ("looks/a.png", PNG));
    let normal = |mesh: &Mesh, triangle: usize| mesh.corner_normals()[triangle][0].cast::<f64>();
    assert_near(normal(&mesh, 0), [0.6, 0.0, 0.8], 1e-6);
    assert_near(normal(&mesh, 1), [0.0, 0.0, -1.0], 1e-6);
    // The tangent (4, 0, −3) becomes (−3, 0, −3).
    let mirrored =
        mesh.transformed(&Matrix4::new_nonuniform_scaling(&Vector3::new(-0.75, 1.0, 1.0))).welded();
    assert_near(normal(&mirrored, 0), [-(0.5_f64.sqrt()), 0.0, 0.5_f64.sqrt()], 1e-6);
    assert_eq!((mirrored.corners(0)[1], places(&mirrored)[1]), (Vector3::y(), [0.0, 0.75]));
}

#[test]
fn gltf_texture_has_its_own_coordinates_transform_and_sampler() {
    let mut gltf = Gltf::empty();
    let attributes = json!({
        "POSITION": gltf.floats("VEC3", &[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]),
        "NORMAL": gltf.floats("VEC3", &[[0.0, 0.6, 0.8]; 3]),
        "TEXCOORD_0": gltf.floats("VEC2", &[[9.0; 2]; 3]),
        "TEXCOORD_1": gltf.floats("VEC2", &[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]),
    });
    // The example in the extension's own text: it shows the lower left quarter, turned by 90°.
    let moved = json!({ "offset": [0, 1], "rotation": std::f64::consts::FRAC_PI_2, "scale": [0.5, 0.5] });
    let info = json!({ "index": 0, "texCoord": 1, "extensions": { "KHR_texture_transform": moved } });
    let images = json!([{ "uri": "unused.png" }, { "bufferView": gltf.view(JPEG) }]);
    let gltf = gltf
        .with("meshes", json!([{ "primitives": [{ "attributes": attributes, "material": 0 }] }]))
        .with(
            "materials",
            json!([{ "pbrMetallicRoughness": { "baseColorTexture": info }, "alphaMode": "MASK" }]),
        )
        .with("textures", json!([{ "source": 1, "sampler": 0 }]))
        .with("samplers", json!([{ "wrapT": 33648, "magFilter": 9728 }]))
        .with("images", images);
    let (mesh, warnings) = read(&[("a.gltf", &gltf.bytes())]);
    assert_eq!((warnings, mesh.only_color()), (vec![], Some([255; 3])));
    assert_near(mesh.corner_normals()[0][2].cast(), [0.0, 0.6, 0.8], 1e-6);
    for ([u, v], [right, down]) in places(&mesh).into_iter().zip([[0.0, 1.0], [0.0, 0.5], [0.5, 1.0]]) {
        assert!((u - right).hypot(v - down) < 1e-6, "{:?}", places(&mesh));
    }
    let texture = mesh.mapping(0).unwrap().material.texture.as_ref().unwrap();
    assert!(texture.wrap == [Wrap::Repeat, Wrap::Mirror] && texture.is_pixelated && texture.is_cut_out);
}
