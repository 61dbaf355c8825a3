//! `manyworlds inspect`.

use std::path::{Path, PathBuf};

use manyworlds_formats::{Files, MeshFormat, SceneGraph, SceneNode, Warning, read_scene, read_skeleton};
use manyworlds_physics::Role;
use manyworlds_shot::Shot;
use manyworlds_worlds::{Plan, Worlds};
use serde_json::{Value, json};

use super::outline::outline;
use super::{Result, Status, console, load_shot};

/// Describe a mesh, scene, skeleton, shot or store.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  manyworlds inspect mug.obj\n  manyworlds inspect die.worlds --json")]
pub struct Inspect {
    /// A .glb, .gltf, .obj, .ply, .stl, .bvh, .toml or .worlds file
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
            "bvh" => skeleton(&self.file)?,
            _ if MeshFormat::of(&self.file).is_some() => scene(&self.file)?,
            _ => {
                let known = ".glb, .gltf, .obj, .ply, .stl, .bvh, .toml and .worlds";
                return Err(format!("{}: only {known} files can be inspected", self.file.display()).into());
            }
        };
        console::print(if self.json { format!("{facts:#}") } else { outline(&facts) })?;
        Ok(Status::Done)
    }
}

/// In the file's own units and axes.
fn scene(path: &Path) -> Result<Value> {
    let mut warnings = Vec::new();
    let scene = read_scene(&mut Files::in_folder(""), &path.to_string_lossy(), &mut warnings)?;
    Warning::check(&warnings)?;
    let is_skinned = scene.nodes.iter().any(|node| node.skinned);
    // A figure is read again as one, with warnings of its own.
    warnings.iter().filter(|_| !is_skinned).for_each(console::warn);
    let measures = scene.flattened().measure();
    let mut facts = json!({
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
    });
    match is_skinned.then(|| skeleton(path)) {
        Some(Ok(Value::Object(figure))) => {
            let added = figure.into_iter().filter(|(key, _)| key != "kind");
            added.for_each(|(key, value)| facts[key] = value);
        }
        Some(Err(error)) => {
            warnings.iter().for_each(console::warn);
            console::warn(format!("its skeleton cannot be read: {error}"));
        }
        _ => {}
    }
    Ok(facts)
}

/// In the file's own units and axes.
fn skeleton(path: &Path) -> Result<Value> {
    let mut warnings = Vec::new();
    let skeleton = read_skeleton(&mut Files::in_folder(""), &path.to_string_lossy(), None, &mut warnings)?;
    Warning::check(&warnings)?;
    warnings.iter().for_each(console::warn);
    let bones = skeleton.joints.iter().map(|bone| {
        json!({
            "name": bone.name,
            "parent": bone.parent.map(|parent| &skeleton.joints[parent].name),
            "rest": <[f64; 3]>::from(bone.rest.translation.vector),
        })
    });
    Ok(json!({
        "kind": "skeleton",
        "joints": skeleton.joints.len(),
        "frames": skeleton.frames,
        "frame_time": skeleton.frame_time,
        "duration": skeleton.duration(),
        "rest_size": skeleton.size(),
        "clips": skeleton.clips,
        "bones": Vec::from_iter(bones),
    }))
}

fn node(scene: &SceneGraph, node: &SceneNode) -> Value {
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
        json!({ "name": body.name, "id": body.id, "role": role, "mass": body.role.is_simulated().then_some(body.mass.mass) })
    });
    json!({
        "kind": "shot",
        "duration": shot.screen_duration,
        "physical_duration": shot.duration,
        "top_speed": shot.speed.top(),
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
