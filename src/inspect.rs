//! Describing a mesh, scene, skeleton, shot or store.

use std::path::Path;

use manyworlds_formats::{Files, MeshFormat, SceneGraph, SceneNode, Warning, read_scene, read_skeleton};
use manyworlds_physics::Role;
use manyworlds_shot::{StandIn, stand_in_of};
use manyworlds_worlds::Plan;
use serde_json::{Value, json};

use crate::{Diagnostic, Error, ErrorKind, Result, Shot, Worlds};

/// What [`inspect`] found in a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inspection {
    /// The object that `manyworlds inspect --json` prints. Its `kind` is `mesh`, `scene`, `skeleton`, `shot` or
    /// `store`, and decides which other fields it has.
    pub facts: Value,
    /// Where something in the file was guessed, ignored or damaged.
    pub warnings: Vec<Diagnostic>,
}

/// Describes a `.glb`, `.gltf`, `.fbx`, `.obj`, `.ply`, `.stl`, USD, `.bvh`, `.toml` or `.worlds` file. Meshes, scenes and
/// skeletons are measured in their own units and axes.
///
/// ```
/// assert_eq!(manyworlds::inspect("examples/die.toml")?.facts["kind"], "shot");
/// # Ok::<(), manyworlds::Error>(())
/// ```
pub fn inspect(path: impl AsRef<Path>) -> Result<Inspection> {
    let path = path.as_ref();
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "toml" => Shot::load(path).map(|it| Inspection { facts: shot(&it.inner), warnings: it.warnings() }),
        "worlds" => store(path),
        "bvh" => skeleton(path),
        _ if MeshFormat::of(path).is_some() => scene(path),
        _ => {
            let cause = "only .glb, .gltf, .fbx, .obj, .ply, .stl, USD, .bvh, .toml and .worlds files can be inspected";
            Err(Error::new(ErrorKind::Format, Diagnostic::in_file(path.display(), cause)))
        }
    }
}

impl Shot {
    /// What [`inspect`] finds in its file.
    pub fn facts(&self) -> Value {
        shot(&self.inner)
    }
}

fn scene(path: &Path) -> Result<Inspection> {
    let mut warnings = Vec::new();
    let scene = read_scene(&mut Files::in_folder(""), &path.to_string_lossy(), &mut warnings)?;
    Warning::check(&warnings)?;
    let mut warnings = Diagnostic::of_files(&warnings);
    let mesh = scene.flattened();
    let measures = mesh.measure();
    let mut facts = json!({
        "kind": if MeshFormat::is_scene(path) { "scene" } else { "mesh" },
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
        "stand_in": stand_in_of(&mesh).as_ref().map(stand_in),
        "unit": scene.stated.metres,
        "up": scene.stated.up.map(|up| up.to_string().to_lowercase()),
        "nodes": Vec::from_iter(scene.shown().into_iter().map(|index| node(&scene, &scene.nodes[index]))),
    });
    // A figure is read again as one, with warnings of its own.
    let is_skinned = scene.nodes.iter().any(|node| node.skinned);
    // An FBX file may have joints and no skin.
    match (is_skinned || MeshFormat::of(path) == Some(MeshFormat::Fbx)).then(|| skeleton(path)) {
        Some(Ok(Inspection { facts: Value::Object(figure), warnings: own })) => {
            figure.into_iter().filter(|(key, _)| key != "kind").for_each(|(key, value)| facts[key] = value);
            warnings = own;
        }
        Some(Err(error)) if is_skinned => {
            warnings.push(Diagnostic::about(path.display(), format!("its skeleton cannot be read: {error}")))
        }
        _ => {}
    }
    Ok(Inspection { facts, warnings })
}

fn skeleton(path: &Path) -> Result<Inspection> {
    let mut warnings = Vec::new();
    let skeleton = read_skeleton(&mut Files::in_folder(""), &path.to_string_lossy(), None, &mut warnings)?;
    Warning::check(&warnings)?;
    let bones = skeleton.joints.iter().map(|bone| {
        json!({
            "name": bone.name,
            "parent": bone.parent.map(|parent| &skeleton.joints[parent].name),
            "rest": <[f64; 3]>::from(bone.rest.translation.vector),
        })
    });
    let facts = json!({
        "kind": "skeleton",
        "joints": skeleton.joints.len(),
        "frames": skeleton.frames,
        "frame_time": skeleton.frame_time,
        "duration": skeleton.duration(),
        "rest_size": skeleton.size(),
        "clips": skeleton.clips,
        "bones": Vec::from_iter(bones),
    });
    Ok(Inspection { facts, warnings: Diagnostic::of_files(&warnings) })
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

fn stand_in(stand_in: &StandIn) -> Value {
    json!({ "kind": stand_in.kind(), "triangles": stand_in.triangles(), "error": stand_in.error() })
}

fn shot(shot: &manyworlds_shot::Shot) -> Value {
    let blueprint = shot.scene.blueprint();
    let bodies = blueprint.bodies.iter().zip(&shot.bodies).map(|(body, shown)| {
        let role = match body.role {
            Role::Fixed => "fixed",
            Role::Loose => "loose",
            Role::Animated { .. } => "animated",
        };
        let mass = body.role.is_simulated().then_some(body.mass.mass);
        let mut facts = json!({ "name": body.name, "id": body.id, "role": role, "mass": mass });
        if let Some(layer) = shown.layer {
            facts["layer"] = shot.layers[layer].file.as_str().into();
        }
        if !shown.stand_ins.is_empty() {
            facts["stand_ins"] = shown.stand_ins.iter().map(stand_in).collect();
        }
        facts
    });
    let mut bodies = Vec::from_iter(bodies);
    for (whole, pieces) in shot.wholes() {
        bodies[pieces].iter_mut().for_each(|facts| facts["whole"] = whole.shown.name.as_str().into());
    }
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
        "bodies": bodies,
        "ragdolls": Vec::from_iter(shot.ragdolls.iter().map(|it| ragdoll(shot, it))),
        "cameras": Vec::from_iter(shot.cameras.iter().map(|camera| &camera.name)),
        "goals": Vec::from_iter(shot.goals.iter().map(|goal| &goal.label)),
        "has_goals": shot.goals.iter().any(|goal| goal.enabled),
        "files": Vec::from_iter(shot.source.files.keys()),
    })
}

/// All that another program needs to put the bodies' motion on its own copy of the skeleton.
fn ragdoll(shot: &manyworlds_shot::Shot, ragdoll: &manyworlds_shot::Ragdoll) -> Value {
    let limbs = ragdoll.anatomy.segments.iter().zip(ragdoll.bodies.clone()).enumerate();
    let limbs = limbs.map(|(index, (segment, body))| {
        json!({
            "body": shot.bodies[body].name,
            "joint": ragdoll.clip.skeleton.joints[segment.joint].name,
            "axes": <[f64; 4]>::from(ragdoll.body_axes(index).coords),
        })
    });
    json!({
        "name": ragdoll.name,
        "human": ragdoll.anatomy.is_human,
        "release": ragdoll.release.map(|time| shot.clock().screen(time)),
        "limbs": Vec::from_iter(limbs),
    })
}

fn store(path: &Path) -> Result<Inspection> {
    let store = Worlds::open(path)?;
    let worlds = &store.0;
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
    Ok(Inspection { facts, warnings: Vec::from_iter(store.damage()) })
}
