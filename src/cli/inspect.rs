//! `manyworlds inspect`.

use std::path::{Path, PathBuf};

use manyworlds_formats::{Files, MeshFormat, Node, Scene, read_scene};
use manyworlds_physics::Role;
use manyworlds_shot::Shot;
use manyworlds_worlds::{Plan, Worlds};
use serde_json::{Value, json};

use super::{Result, Status, console, load_shot};

/// Lists longer than this are cut short on screen. JSON has them whole.
const MOST_LISTED: usize = 40;

/// Describe a mesh, scene, shot or store.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  manyworlds inspect mug.obj\n  manyworlds inspect die.worlds --json")]
pub struct Inspect {
    /// A .glb, .gltf, .obj, .ply, .stl, .toml or .worlds file
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub fn run(self) -> Result<Status> {
        let extension = self.file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let facts = match extension.as_str() {
            "toml" => shot(&*load_shot(&self.file)?),
            "worlds" => store(&self.file)?,
            _ if MeshFormat::of(&self.file).is_some() => scene(&self.file)?,
            _ => {
                let known = ".glb, .gltf, .obj, .ply, .stl, .toml and .worlds";
                return Err(format!("{}: only {known} files can be inspected", self.file.display()).into());
            }
        };
        console::print(if self.json { format!("{facts:#}") } else { lines(&facts, 0).join("\n") })?;
        Ok(Status::Done)
    }
}

/// In the file's own units and axes.
fn scene(path: &Path) -> Result<Value> {
    let mut warnings = Vec::new();
    let scene = read_scene(&mut Files::in_folder(""), &path.to_string_lossy(), &mut warnings)?;
    warnings.iter().for_each(console::warn);
    let measures = scene.flattened().measure();
    Ok(json!({
        "kind": if MeshFormat::of(path) == Some(MeshFormat::Gltf) { "scene" } else { "mesh" },
        "triangles": measures.triangles,
        "vertices": measures.vertices,
        "shells": measures.shells,
        "closed": measures.closed,
        "area": measures.area,
        "volume": measures.volume,
        "cavity_volume": measures.closed.then_some(measures.cavity_volume),
        "center_of_mass": measures.center_of_mass.map(<[f64; 3]>::from),
        "min": measures.bounds.map(|bounds| <[f64; 3]>::from(bounds.min)),
        "max": measures.bounds.map(|bounds| <[f64; 3]>::from(bounds.max)),
        "size": measures.bounds.map(|bounds| <[f64; 3]>::from(bounds.size())),
        "nodes": Vec::from_iter(scene.shown().into_iter().map(|index| node(&scene, &scene.nodes[index]))),
    }))
}

fn node(scene: &Scene, node: &Node) -> Value {
    json!({
        "name": node.name,
        "parent": node.parent.map(|parent| &scene.nodes[parent].name),
        "triangles": node.mesh.map(|mesh| scene.meshes[mesh].triangles.len()),
        "animated": node.keyframes.change(),
        "camera": node.camera.is_some(),
        "motion": node.motion.is_some(),
        "collider": node.collider.is_some(),
        "joint": node.joint.is_some(),
    })
}

fn shot(shot: &Shot) -> Value {
    let blueprint = shot.scene.blueprint();
    let bodies = blueprint.bodies.iter().map(|body| {
        let role = match body.role {
            Role::Fixed => "fixed",
            Role::Loose => "loose",
            Role::Animated { .. } => "animated",
        };
        json!({ "name": body.name, "role": role, "mass": body.role.is_simulated().then_some(body.mass.mass) })
    });
    json!({
        "kind": "shot",
        "duration": shot.duration,
        "fps": shot.fps.per_second(),
        "start_frame": shot.start_frame,
        "frames": shot.last_frame() + 1,
        "varies": shot.nothing_varies().is_none(),
        "joints": blueprint.joints.len(),
        "forces": blueprint.forces.len(),
        "bodies": Vec::from_iter(bodies),
        "cameras": Vec::from_iter(shot.cameras.iter().map(|camera| &camera.name)),
        "goals": Vec::from_iter(shot.goals.iter().map(|goal| &goal.label)),
        "files": Vec::from_iter(shot.source.files.keys()),
    })
}

fn store(path: &Path) -> Result<Value> {
    let worlds = Worlds::open(path)?;
    let (holds, seed) = match worlds.plan() {
        Plan::Sampled { seed } => ("samples", Some(seed)),
        Plan::Refined { seed, .. } => ("refinements", Some(seed)),
        Plan::Takes(_) => ("takes", None),
    };
    let facts = json!({
        "kind": "store",
        "worlds": worlds.count(),
        "failed": worlds.failed(),
        "holds": holds,
        "seed": seed,
        "ranges": Vec::from_iter(worlds.ranges().iter().map(|range| format!("{range:?}"))),
        "replays": worlds.replays(),
        "damaged": worlds.damage().is_some(),
        "shot": shot(worlds.shot()),
    });
    worlds.damage().into_iter().for_each(console::warn);
    Ok(facts)
}

/// An object for people to read: a line for each field, with objects and lists of them indented below.
fn lines(object: &Value, indent: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for (key, value) in object.as_object().into_iter().flatten() {
        let label = format!("{:indent$}{:<16}", "", key.replace('_', " "));
        match value {
            Value::Null => {}
            Value::Object(_) => {
                lines.extend([vec![label.trim_end().into()], self::lines(value, indent + 2)].concat())
            }
            Value::Array(items) if !items.iter().any(Value::is_number) => {
                let rest =
                    (items.len() > MOST_LISTED).then(|| format!("and {} more", items.len() - MOST_LISTED));
                let listed = items.iter().take(MOST_LISTED).map(words).chain(rest);
                let labels = std::iter::once(label).chain(std::iter::repeat(" ".repeat(indent + 16)));
                lines.extend(labels.zip(listed).map(|(label, item)| label + &item));
            }
            _ => lines.push(label + &words(value)),
        }
    }
    lines
}

fn words(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(yes) => (if *yes { "yes" } else { "no" }).into(),
        // Seven digits are all that most mesh files hold.
        Value::Number(number) if number.is_f64() => {
            format!("{:?}", number.as_f64().unwrap_or_default() as f32)
        }
        Value::Number(number) => number.to_string(),
        Value::String(text) => text.replace(char::is_control, "?"),
        Value::Array(items) => Vec::from_iter(items.iter().map(words)).join(", "),
        Value::Object(fields) => {
            let field = |(key, value): (&String, &Value)| match value {
                Value::Null | Value::Bool(false) => None,
                Value::Bool(true) => Some(key.clone()),
                _ if key == "name" || key == "role" => Some(words(value)),
                _ => Some(format!("{key} {}", words(value))),
            };
            Vec::from_iter(fields.iter().filter_map(field)).join(", ")
        }
    }
}
