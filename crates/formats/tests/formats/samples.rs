//! Small files, built in memory.

use base64::Engine;
use manyworlds_formats::{Files, Mesh, Result, SceneGraph, Warning, read_mesh, read_scene};
use nalgebra::Vector3;
use serde_json::{Value, json};

pub const DRACO: &[u8] = include_bytes!("files/block-draco.glb");
pub const MESHOPT: &[u8] = include_bytes!("files/block-meshopt.glb");

/// An L of area 3, two high: a volume of 6 about (5/6, 5/6, 1). Its ends start at a corner from which a fan folds.
pub const CORNERS: [[f32; 3]; 12] = [
    [2., 1., 0.],
    [1., 1., 0.],
    [1., 2., 0.],
    [0., 2., 0.],
    [0., 0., 0.],
    [2., 0., 0.],
    [2., 1., 2.],
    [1., 1., 2.],
    [1., 2., 2.],
    [0., 2., 2.],
    [0., 0., 2.],
    [2., 0., 2.],
];

pub fn faces() -> Vec<Vec<u32>> {
    let walls = (0..6).map(|a| vec![a, (a + 1) % 6, (a + 1) % 6 + 6, a + 6]);
    [vec![0, 5, 4, 3, 2, 1], vec![6, 7, 8, 9, 10, 11]].into_iter().chain(walls).collect()
}

#[track_caller]
pub fn assert_is_the_l(mesh: &Mesh) {
    let measures = mesh.measure();
    assert_eq!((measures.triangles, measures.vertices, measures.closed), (20, 12, true));
    assert!((measures.area - 22.0).abs() < 1e-9, "{measures:?}");
    assert!((measures.volume.unwrap() - 6.0).abs() < 1e-9, "{measures:?}");
    assert_near(measures.center_of_mass.unwrap(), [5.0 / 6.0, 5.0 / 6.0, 1.0], 1e-9);
}

#[track_caller]
pub fn assert_near(seen: Vector3<f64>, expected: [f64; 3], tolerance: f64) {
    assert!((seen - Vector3::from(expected)).norm() <= tolerance, "{seen:?} is not {expected:?}");
}

fn words<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(" ")
}

pub fn obj() -> String {
    let vertices = CORNERS.iter().map(|corner| format!("v {}\n", words(corner.map(|x| format!("{x:.1}")))));
    vertices.chain(faces().iter().map(|face| format!("f {}\n", words(face.iter().map(|v| v + 1))))).collect()
}

fn ply_header(format: &str) -> String {
    format!(
        "ply\nformat {format} 1.0\ncomment an L\nelement vertex 12\nproperty float x\nproperty float y\n\
         property float z\nelement face 8\nproperty list uchar int vertex_indices\nproperty uchar red\n\
         property uchar green\nproperty uchar blue\nend_header\n"
    )
}

pub fn text_ply() -> String {
    let vertices = CORNERS.iter().map(|corner| words(corner.map(|x| format!("{x:.1}"))) + "\n");
    let faces = faces().into_iter().map(|face| format!("{} {} 10 20 30\n", face.len(), words(face)));
    ply_header("ascii") + &vertices.chain(faces).collect::<String>()
}

pub fn binary_ply(big_endian: bool) -> Vec<u8> {
    let word = |bits: u32| if big_endian { bits.to_be_bytes() } else { bits.to_le_bytes() };
    let mut bytes =
        ply_header(if big_endian { "binary_big_endian" } else { "binary_little_endian" }).into_bytes();
    bytes.extend(CORNERS.as_flattened().iter().flat_map(|x| word(x.to_bits())));
    for face in faces() {
        bytes.push(face.len() as u8);
        bytes.extend(face.into_iter().flat_map(word).chain([10, 20, 30]));
    }
    bytes
}

/// The ends are fanned from the inner corner, which sees all the others.
pub fn triangles() -> Vec<[u32; 3]> {
    let fan = |mut face: Vec<u32>| {
        let inner = face.iter().position(|corner| corner % 6 == 1).unwrap_or(0);
        face.rotate_left(inner);
        (2..face.len()).map(move |last| [face[0], face[last - 1], face[last]])
    };
    faces().into_iter().flat_map(fan).collect()
}

pub fn text_stl() -> String {
    let facet = |triangle: [u32; 3]| {
        let vertices =
            triangle.map(|v| format!("vertex {}\n", words(CORNERS[v as usize].map(|x| format!("{x:.1}")))));
        format!("facet normal 0 0 0\nouter loop\n{}endloop\nendfacet\n", vertices.concat())
    };
    format!(
        "solid the vertex\n{}endsolid the vertex\n",
        triangles().into_iter().map(facet).collect::<String>()
    )
}

pub fn binary_stl(header: &str, attribute: u16) -> Vec<u8> {
    let mut bytes = format!("{header:80}").into_bytes();
    bytes.extend(20u32.to_le_bytes());
    for triangle in triangles() {
        bytes.extend([0; 12]);
        bytes.extend(triangle.iter().flat_map(|&v| CORNERS[v as usize]).flat_map(f32::to_le_bytes));
        bytes.extend(attribute.to_le_bytes());
    }
    bytes
}

/// A glTF document in which each view has a buffer of its own.
pub struct Gltf(pub Value);

impl Gltf {
    pub fn empty() -> Self {
        Self(json!({ "asset": { "version": "2.0" }, "buffers": [], "bufferViews": [], "accessors": [] }))
    }

    /// One node that shows the L, which is mesh 0.
    pub fn of_the_l() -> Self {
        let mut gltf = Self::empty();
        let positions = gltf.floats("VEC3", &CORNERS);
        let view = gltf.view(&Vec::from_iter(triangles().as_flattened().iter().map(|&v| v as u8)));
        let indices = gltf.push(
            "accessors",
            json!({ "bufferView": view, "componentType": 5121, "count": 60, "type": "SCALAR" }),
        );
        gltf.0["meshes"] =
            json!([{ "primitives": [{ "attributes": { "POSITION": positions }, "indices": indices }] }]);
        gltf.with("nodes", json!([{ "name": "L", "mesh": 0 }]))
    }

    pub fn with(mut self, key: &str, value: Value) -> Self {
        self.0[key] = value;
        self
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let items = self.0[list].as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let uri = format!(
            "data:application/octet-stream;base64,{}",
            base64::prelude::BASE64_STANDARD.encode(bytes)
        );
        let buffer = self.push("buffers", json!({ "uri": uri, "byteLength": bytes.len() }));
        self.push("bufferViews", json!({ "buffer": buffer, "byteLength": bytes.len() }))
    }

    pub fn floats<const N: usize>(&mut self, kind: &str, values: &[[f32; N]]) -> usize {
        let view = self.view(&Vec::from_iter(values.as_flattened().iter().flat_map(|x| x.to_le_bytes())));
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": 5126, "count": values.len(), "type": kind }),
        )
    }

    /// Adds an animation of one channel.
    pub fn animate<const N: usize>(
        &mut self,
        node: usize,
        path: &str,
        how: &str,
        times: &[f32],
        values: &[[f32; N]],
    ) {
        let input = self.floats("SCALAR", times.as_chunks::<1>().0);
        let output = self.floats(&if N == 1 { "SCALAR".into() } else { format!("VEC{N}") }, values);
        if self.0["animations"].is_null() {
            self.0["animations"] = json!([]);
        }
        let channels = json!([{ "sampler": 0, "target": { "node": node, "path": path } }]);
        self.push("animations", json!({ "channels": channels, "samplers": [{ "input": input, "output": output, "interpolation": how }] }));
    }

    /// Aims an animation at a property, by `KHR_animation_pointer`.
    pub fn point(&mut self, animation: usize, pointer: &str) {
        self.0["animations"][animation]["channels"][0]["target"] =
            json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": pointer } } });
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.0.to_string().into()
    }

    pub fn scene(&self) -> SceneGraph {
        scene("a.gltf", &self.bytes()).unwrap().0
    }

    pub fn refusal(&self) -> String {
        scene("a.gltf", &self.bytes()).unwrap_err().to_string()
    }
}

pub fn mesh(name: &str, bytes: impl AsRef<[u8]>) -> Result<Mesh> {
    read_mesh(&mut Files::embedded([(name.to_owned(), bytes.as_ref())]), name, &mut Vec::new())
}

pub fn scene(name: &str, bytes: &[u8]) -> Result<(SceneGraph, Vec<Warning>)> {
    let mut warnings = Vec::new();
    read_scene(&mut Files::embedded([(name.to_owned(), bytes)]), name, &mut warnings)
        .map(|scene| (scene, warnings))
}

/// Why a file that can be read must not be used.
#[track_caller]
pub fn refusal(name: &str, bytes: impl AsRef<[u8]>) -> String {
    Warning::check(&scene(name, bytes.as_ref()).unwrap().1).unwrap_err().to_string()
}

/// A scene with some of everything.
pub fn busy_gltf() -> Gltf {
    let physics = |parts: Value| json!({ "KHR_physics_rigid_bodies": parts });
    let mut gltf = Gltf::of_the_l()
        .with("nodes", json!([
            { "name": "L", "mesh": 0, "children": [1], "scale": [1, 2, 3], "extensions": physics(json!({
                "motion": { "mass": 2, "linearVelocity": [1, 2, 3], "centerOfMass": [0, 1, 0] },
                "collider": { "geometry": { "shape": 0 }, "physicsMaterial": 0 },
            })) },
            { "mesh": 0, "translation": [5, 0, 0], "extensions": physics(json!({ "joint": { "connectedNode": 2, "joint": 0 } })) },
            { "camera": 0, "extensions": physics(json!({ "collider": { "geometry": { "node": 0, "convexHull": true } } })) },
            { "matrix": [0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 2, 0, 7, 8, 9, 1],
              "extensions": physics(json!({ "collider": { "geometry": { "mesh": 0 }, "collisionFilter": 0 } })) },
        ]))
        .with("cameras", json!([{ "type": "perspective", "perspective": { "yfov": 0.5, "znear": 0.1 } }]))
        .with("extensions", json!({
            "KHR_implicit_shapes": { "shapes": [{ "type": "capsule", "capsule": { "height": 2, "radiusTop": 0.5 } }] },
            "KHR_physics_rigid_bodies": {
                "physicsMaterials": [{ "dynamicFriction": 0.2, "restitution": 0.7 }],
                "physicsJoints": [{
                    "limits": [{ "linearAxes": [0, 1, 2], "max": 0 }, { "angularAxes": [1], "min": -1, "max": 0.5 }],
                    "drives": [{ "type": "angular", "mode": "force", "axis": 1, "velocityTarget": 3 }],
                }],
            },
        }));
    gltf.animate(2, "translation", "CUBICSPLINE", &[0.0, 1.0], &[[1.0, 2.0, 3.0]; 6]);
    gltf.animate(3, "rotation", "LINEAR", &[0.0, 1.0], &[[0.0, 0.0, 0.0, 1.0], [0.0, 0.6, 0.0, 0.8]]);
    gltf.animate(1, "weights", "STEP", &[0.0, 1.0], &[[0.0], [1.0]]);
    gltf
}
