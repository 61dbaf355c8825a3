//! Colours that make a picture appear.

use image::{Rgba, RgbaImage};
use manyworlds::Shot;
use serde_json::Value;

use crate::harness::Folder;

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// Two balls swap sides, under a camera that sees 2 m by 2 m. A third is in the picture's lower half, and a fourth
/// is out of the frame.
const BALLS: &str = "
duration = 1
gravity = [0, 0, 0]
camera = [{ name = 'above', position = [0, 5, 0], rotation = [-90, 0, 0], height = 2, aspect = 1 }]
body = [
  { name = 'east', group = 'balls', sphere = 0.05, position = [-0.5, 0, -0.5], velocity = [1, 0, 0] },
  { name = 'west', group = 'balls', sphere = 0.05, position = [0.5, 1, -0.5], velocity = [-1, 0, 0] },
  { name = 'low', group = 'balls', sphere = 0.05, position = [0, 0, 0.5] },
  { name = 'out', group = 'balls', sphere = 0.05, position = [3, 0, -0.5] },
]
";

/// With a picture that is red at the top left, blue at the top right, and clear below.
fn folder(shot: &str) -> Folder {
    let folder = Folder::new();
    let pixel = |x, y| Rgba([u8::from(x < 32), 0, u8::from(x >= 32), u8::from(y < 32)].map(|on| on * 255));
    RgbaImage::from_fn(64, 64, pixel).save(folder.path("flag.png")).unwrap();
    folder.write("shot.toml", shot);
    folder
}

fn painted(more: &str) -> String {
    format!("{BALLS}[[paint]]\nbody = 'balls'\npicture = 'flag.png'\ncamera = 'above'\n{more}")
}

/// The base colour of each node that has a mesh, and the accessor of its vertices.
fn looks(folder: &Folder, file: &str) -> Vec<(String, Value, Value)> {
    let json: Value = serde_json::from_str(&folder.read(file)).unwrap();
    let look = |node: &Value| {
        let primitive = &json["meshes"][node["mesh"].as_u64()? as usize]["primitives"][0];
        let color = &json["materials"][primitive["material"].as_u64()? as usize]["pbrMetallicRoughness"]["baseColorFactor"];
        Some((node["name"].as_str()?.into(), color.clone(), primitive["attributes"]["POSITION"].clone()))
    };
    json["nodes"].as_array().unwrap().iter().filter_map(look).collect()
}

#[test]
fn a_body_has_the_colour_of_where_the_camera_sees_it_at_that_time() {
    for (time, east, west) in [("", BLUE, RED), ("time = 0", RED, BLUE)] {
        let take = Shot::load(folder(&painted(time)).path("shot.toml")).unwrap().simulate().unwrap();
        assert_eq!(Vec::from_iter(take.paint()), [("east", east), ("west", west)]);
    }
    // On the border, half of the light is of each, and that is 188 in sRGB.
    let take = Shot::load(folder(&painted("time = 0.5")).path("shot.toml")).unwrap().simulate().unwrap();
    assert_eq!(take.paint()["east"], [188, 0, 188]);
}

#[test]
fn each_world_is_painted_by_its_own_motion_and_a_store_keeps_the_picture() {
    let folder = folder(
        &painted("")
            .replace("velocity = [1, 0, 0]", "velocity = [0.5, 0, 0], vary = { velocity = [0.4, 0, 0] }"),
    );
    folder.run(&["sample", "shot.toml", "-n", "12", "-o", "all.worlds"], 0);
    std::fs::remove_file(folder.path("flag.png")).unwrap();
    let (worlds, mut seen) = (manyworlds::Worlds::open(folder.path("all.worlds")).unwrap(), Vec::new());
    for take in (0..12).map(|world| worlds.take(world).unwrap()) {
        let x = take.state("east", 1.0).unwrap().position[0];
        if x.abs() > 0.05 {
            seen.push(take.paint()["east"]);
            assert_eq!(take.paint()["east"], if x < 0.0 { RED } else { BLUE });
        }
    }
    assert!(seen.contains(&RED) && seen.contains(&BLUE));
}

#[test]
fn exports_and_later_layers_carry_the_paint() {
    let folder = folder(&painted(""));
    for file in ["a.gltf", "a.usda", "a.csv", "a.worlds"] {
        folder.run(&["simulate", "shot.toml", "-o", file], 0);
    }
    folder.write("next.toml", "duration = 0.1\nlayer = [{ take = 'a.worlds' }]");
    folder.run(&["simulate", "next.toml", "-o", "b.gltf"], 0);
    for file in ["a.gltf", "b.gltf"] {
        let looks = looks(&folder, file);
        let [east, west] = ["east", "west"].map(|name| looks.iter().find(|it| it.0 == name).unwrap());
        assert_eq!(
            (east.1.to_string(), west.1.to_string()),
            ("[0.0,0.0,1.0,1.0]".into(), "[1.0,0.0,0.0,1.0]".into())
        );
        assert_eq!(east.2, west.2, "they share their vertices");
    }
    assert_eq!(folder.read("a.usda").matches("displayColor = [(0.0, 0.0, 1.0)]").count(), 1);
    let rows = Vec::from_iter(
        folder.read("a.csv").lines().take(4).map(|row| row.rsplit(',').next().unwrap().to_owned()),
    );
    assert_eq!(rows, ["color", "#0000ff", "#ff0000", ""]);
}

#[test]
fn an_imported_node_is_painted_too() {
    let folder = folder(BALLS);
    folder.run(&["simulate", "shot.toml", "-o", "balls.glb"], 0);
    folder.write("shot.toml", "duration = 1\nimport = 'balls.glb'\npaint = [{ body = 'east', picture = 'flag.png', camera = 'above' }]");
    folder.run(&["simulate", "shot.toml", "-o", "a.gltf"], 0);
    let blue =
        looks(&folder, "a.gltf").into_iter().filter(|it| it.1 == serde_json::json!([0.0, 0.0, 1.0, 1.0]));
    assert_eq!(Vec::from_iter(blue.map(|it| it.0)), ["east"]);
}

#[test]
fn a_picture_that_cannot_be_painted_or_would_be_stretched_is_reported() {
    let said =
        |text: String, status| folder(&text).run(&["simulate", "shot.toml", "-o", "a.csv"], status).stderr;
    assert!(said(painted("").replace("flag.png", "shot.toml"), 2).contains("not a PNG or JPEG"));
    assert!(said(painted("time = 9"), 2).contains("`time` in paint 1"));
    assert!(
        said(painted("").replace("sphere = 0.05, position = [3", "plane = true, position = [3"), 2)
            .contains("a plane")
    );
    assert!(said(painted("").replace("aspect = 1", "aspect = 2"), 0).contains("`aspect = 1.000`"));
}
