//! Readers of meshes, scenes and skeletons.
//!
//! None of them sets memory aside for a count before checking that the file holds that much.

mod bvh;
mod fbx;
mod gltf;
mod mtl;
mod obj;
mod ply;
mod polygons;
mod rigging;
mod scalar;
mod stl;
pub(crate) mod text;
pub(crate) mod track;
mod usd;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crate::error::{Fault, Faulty, Locate, within_limit};
use crate::files::without_folders;
use crate::names::UniqueNames;
use crate::scene::choice::Chooser;
use crate::{
    Error, ErrorKind, FilePlace, Files, MAX_TRIANGLES, Mesh, NodeChoice, Result, SceneGraph, SceneNode,
    Skeleton, StatedSpace, Warning,
};

/// Beyond this a coordinate is taken for damage. Its fifth power, which inertia needs, is still finite.
const LARGEST_COORDINATE: f64 = 1e15;

/// Work along a node's ancestors is repeated for each node, so their number is bounded.
const DEEPEST_HIERARCHY: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MeshFormat {
    Fbx,
    Gltf,
    Obj,
    Ply,
    Stl,
    Usd,
}

impl MeshFormat {
    /// In lower case, without the dot.
    pub const EXTENSIONS: [&str; 10] =
        ["fbx", "glb", "gltf", "obj", "ply", "stl", "usd", "usda", "usdc", "usdz"];

    /// Tells the format by the extension, in any letter case.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        match path.as_ref().extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "fbx" => Some(Self::Fbx),
            "glb" | "gltf" => Some(Self::Gltf),
            "obj" => Some(Self::Obj),
            "ply" => Some(Self::Ply),
            "stl" => Some(Self::Stl),
            "usd" | "usda" | "usdc" | "usdz" => Some(Self::Usd),
            _ => None,
        }
    }

    /// Whether a file is of a format that has a hierarchy, cameras and animation.
    pub fn is_scene(path: impl AsRef<Path>) -> bool {
        !matches!(Self::of(path), None | Some(Self::Obj | Self::Ply | Self::Stl))
    }
}

/// Reads any of the [`MeshFormat`]s as one mesh with at least one triangle, in the file's own units and axes.
/// A scene's node transforms are applied.
pub fn read_mesh(files: &mut Files, path: &str, warnings: &mut Vec<Warning>) -> Result<Mesh> {
    read_mesh_and_space(files, path, warnings).map(|(mesh, _)| mesh)
}

/// The same, with what the file says of those units and axes.
pub fn read_mesh_and_space(
    files: &mut Files,
    path: &str,
    warnings: &mut Vec<Warning>,
) -> Result<(Mesh, StatedSpace)> {
    let scene = read(files, path, Wanted::Mesh, warnings)?;
    let mesh = scene.flattened();
    if mesh.triangles.is_empty() {
        return Err(no_faces().in_file(path));
    }
    Ok((mesh, scene.stated))
}

/// Reads any of the [`MeshFormat`]s as a scene. An OBJ file gives a node for each object, and an STL or PLY file
/// one node. All of a glTF file's pictures are read, to be written out again.
pub fn read_scene(files: &mut Files, path: &str, warnings: &mut Vec<Warning>) -> Result<SceneGraph> {
    read_chosen_scene(files, path, &NodeChoice::default(), warnings)
}

/// The same, with some nodes left out.
pub fn read_chosen_scene(
    files: &mut Files,
    path: &str,
    choice: &NodeChoice,
    warnings: &mut Vec<Warning>,
) -> Result<SceneGraph> {
    // A stage is chosen from as it is read, so that what is left out is never opened.
    if MeshFormat::of(path) == Some(MeshFormat::Usd) {
        return read_with(files, path, Wanted::Scene, warnings, |_, cx| usd::read(choice, cx));
    }
    if !choice.variants.is_empty() {
        return Err(Fault::unsupported("only a USD stage has `variants`").in_file(path));
    }
    let mut scene = read(files, path, Wanted::Scene, warnings)?;
    let notes = Chooser::new(choice).leave_out(&mut scene).map_err(|fault| fault.in_file(path))?;
    warnings.extend(notes.into_iter().map(|note| Warning::new(path, note)));
    Ok(scene)
}

/// Reads a BVH file, or the largest figure of a glTF or FBX file. `clip` names one of the animations of those;
/// without it, the first is taken.
pub fn read_skeleton(
    files: &mut Files,
    path: &str,
    clip: Option<&str>,
    warnings: &mut Vec<Warning>,
) -> Result<Skeleton> {
    let refuse = |advice: &str| Err(Error::new(path, ErrorKind::Unsupported(advice.into())));
    if MeshFormat::of(path) == Some(MeshFormat::Gltf) {
        read_with(files, path, Wanted::Skeleton, warnings, |bytes, cx| gltf::read_skeleton(bytes, clip, cx))
    } else if MeshFormat::of(path) == Some(MeshFormat::Fbx) {
        read_with(files, path, Wanted::Skeleton, warnings, |bytes, cx| fbx::read_skeleton(bytes, clip, cx))
    } else if !Skeleton::is_bvh(path) {
        refuse("skeletons are read from .bvh, .fbx, .glb and .gltf: export it as one of those")
    } else if clip.is_some() {
        refuse("a BVH file has one clip, with no name: leave out `clip`")
    } else {
        read_with(files, path, Wanted::Skeleton, warnings, |bytes, cx| bvh::read(bytes, cx))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Mesh,
    Scene,
    Skeleton,
    Track,
}

fn read(files: &mut Files, path: &str, wanted: Wanted, warnings: &mut Vec<Warning>) -> Result<SceneGraph> {
    let format = MeshFormat::of(path).ok_or_else(|| {
        let advice =
            "meshes and scenes are read from .fbx, .glb, .gltf, .obj, .ply, .stl and USD: export it as one of those";
        Error::new(path, ErrorKind::Unsupported(advice.into()))
    })?;
    let lone = |mesh: Mesh| scene_of(path, vec![(String::new(), mesh)]);
    read_with(files, path, wanted, warnings, |bytes, cx| match format {
        MeshFormat::Fbx => fbx::read(bytes, cx),
        MeshFormat::Gltf => gltf::read(bytes, cx),
        MeshFormat::Obj => obj::read(bytes, cx).map(|objects| scene_of(path, objects)),
        MeshFormat::Ply => ply::read(bytes, cx).map(lone),
        MeshFormat::Stl => stl::read(bytes, cx).map(lone),
        MeshFormat::Usd => usd::read(&NodeChoice::default(), cx),
    })
}

fn read_with<T>(
    files: &mut Files,
    path: &str,
    wanted: Wanted,
    warnings: &mut Vec<Warning>,
    reader: impl FnOnce(&Arc<[u8]>, &mut ReadContext) -> Faulty<T>,
) -> Result<T> {
    let bytes = files.read(path)?;
    let mut cx = ReadContext { files, path, wanted, notes: BTreeMap::new(), refusal: None };
    let read = if bytes.is_empty() {
        Err(Fault::malformed("it is empty"))
    } else if bytes.starts_with(b"version https://git-lfs") {
        Err(Fault::malformed("it is only a Git LFS pointer: fetch the file with `git lfs pull`"))
    } else {
        reader(&bytes, &mut cx)
    };
    let read = read.map_err(|fault| fault.in_file(path))?;
    warnings.extend(cx.refusal.map(|fault| fault.into_refusal(path)));
    warnings.extend(cx.notes.into_iter().map(|(message, times)| {
        Warning::new(path, if times > 1 { format!("{message} ({times} times)") } else { message })
    }));
    Ok(read)
}

/// The reading of one file.
struct ReadContext<'a> {
    files: &'a mut Files,
    path: &'a str,
    wanted: Wanted,
    /// How often each was made.
    notes: BTreeMap<String, usize>,
    /// The first.
    refusal: Option<Fault>,
}

impl ReadContext<'_> {
    /// Records a fault that the reading can go on past. See [`Warning::is_refusal`].
    fn refuse(&mut self, fault: Fault) {
        self.refusal.get_or_insert(fault);
    }

    /// The value, or else a refusal.
    fn or_refuse<T>(&mut self, result: Faulty<T>) -> Option<T> {
        result.map_err(|fault| self.refuse(fault)).ok()
    }

    /// The parts of a file that is read as one mesh need no names.
    fn check_name(&mut self, name: &str, place: FilePlace) {
        if self.wanted != Wanted::Mesh {
            self.or_refuse(text::check_name(name).at(|| place));
        }
    }

    /// Says what was ignored or guessed.
    fn note(&mut self, message: impl Into<String>) {
        /// Nobody reads more different warnings than this.
        const MOST: usize = 50;
        let mut message = message.into();
        if self.notes.len() >= MOST && !self.notes.contains_key(&message) {
            message = "something else was ignored too".into();
        }
        *self.notes.entry(message).or_default() += 1;
    }
}

/// A root node for each mesh. One with no name is called after the file.
fn scene_of(path: &str, meshes: Vec<(String, Mesh)>) -> SceneGraph {
    let stem = without_folders(path).rsplit_once('.').map_or("mesh", |(stem, _)| stem);
    let mut names = UniqueNames::new('.');
    let mut scene = SceneGraph { roots: (0..meshes.len()).collect(), ..SceneGraph::default() };
    for (index, (name, mesh)) in meshes.into_iter().enumerate() {
        let name = names.unique(if name.is_empty() { stem } else { &name });
        scene.nodes.push(SceneNode { name, mesh: Some(index), ..SceneNode::default() });
        scene.meshes.push(Arc::new(mesh));
    }
    scene
}

/// Instances multiply triangles, and nested scales multiply coordinates.
fn check_size(scene: &SceneGraph) -> Faulty<()> {
    let reach = |mesh: &Arc<Mesh>| mesh.vertices.iter().fold(0.0, |most, v| v.amax().max(most));
    let reaches: Vec<f64> = scene.meshes.iter().map(reach).collect();
    let mut triangles = 0;
    for node in scene.shown() {
        let mesh = scene.nodes[node].mesh;
        triangles += mesh.map_or(0, |mesh| scene.meshes[mesh].triangles.len());
        within_limit(triangles, MAX_TRIANGLES, "triangles")?;
        let reach = mesh.map_or(0.0, |mesh| reaches[mesh]).max(1.0);
        let corner = scene.world_matrix(node, None).abs() * nalgebra::Vector4::new(reach, reach, reach, 1.0);
        coordinate(corner.sum()).in_item("node", node)?;
    }
    Ok(())
}

/// What writers leave after the last of a binary file's data.
fn is_padding(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| byte.is_ascii_whitespace() || matches!(byte, 0 | 0x1a))
}

fn no_faces() -> Fault {
    Fault::malformed("it has no faces: points and lines make no body")
}

fn coordinate(value: f64) -> Faulty<f64> {
    let is_sound = value.abs() <= LARGEST_COORDINATE;
    ensure!(is_sound, "a coordinate is {value:e}: it must be a number within ±{LARGEST_COORDINATE:e}");
    Ok(value)
}

fn check_coordinates<'a>(values: impl IntoIterator<Item = &'a f64>) -> Faulty<()> {
    values.into_iter().try_for_each(|&value| coordinate(value).map(drop))
}
