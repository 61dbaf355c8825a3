//! glTF 2.0 and GLB.

mod accessor;
mod geometry;
mod joint;
mod keyframes;
mod physics;
mod posed;
mod schema;
mod skeleton;
mod views;

use std::cell::Cell;
use std::sync::Arc;

use nalgebra::{Matrix4, Quaternion, UnitQuaternion};
use serde_json::Value;

use self::geometry::Meshes;
pub(crate) use self::keyframes::{pointer, zoom_pointer};
use self::schema::{Root, item};
use self::views::Bytes;
use super::{DEEPEST_HIERARCHY, Job, Wanted, coordinate, text};
use crate::error::{Fault, Faulty, within_limit};
use crate::names::Names;
use crate::scene::MAX_NODES;
use crate::{
    Bounds, Camera, MAX_TRIANGLES, Node, Place, Projection, Scene, Skeleton, Transform, split_rigid,
};

/// Many channels or nodes may share one array, so a small file can ask for much.
const MOST_VALUES: usize = 20_000_000;

/// A matrix that is typed with two decimals may shear by this much.
const ROUNDING: f64 = 0.01;

/// Extensions that are read.
const KNOWN: [&str; 7] = [
    "EXT_meshopt_compression",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_implicit_shapes",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_physics_rigid_bodies",
];

/// Parts of the names of extensions that change only how a scene looks.
const COSMETIC: [&str; 4] = ["_materials_", "_texture_", "_lights_", "_xmp"];

/// What is needed to write a file out again.
#[derive(Debug)]
pub(crate) struct Source {
    pub json: String,
    /// The contents of each buffer view, unpacked if it was packed by meshopt.
    pub views: Vec<Bytes>,
    /// For each image that has a URI and could be read, its media type and bytes.
    pub images: Vec<Option<(&'static str, Bytes)>>,
    pub other_channels: Vec<OtherChannel>,
    /// Accessors whose stated bounds must be replaced.
    pub bounds: Vec<(usize, Bounds)>,
}

/// A channel that animates something other than a transform or a zoom, such as the weights of morph targets.
#[derive(Debug)]
pub(crate) struct OtherChannel {
    pub target: Value,
    pub times: Vec<f64>,
    /// An accessor.
    pub output: usize,
    pub interpolation: Option<String>,
}

struct Document {
    root: Root,
    views: Vec<Bytes>,
    values: Cell<usize>,
}

impl Document {
    /// To be called before work or memory is spent on values that may be shared.
    fn spend(&self, values: usize) -> Faulty<()> {
        self.values.set(self.values.get().saturating_add(values));
        within_limit(self.values.get(), MOST_VALUES, "keyframe and sparse values")
    }
}

pub(super) fn read(file: &Arc<[u8]>, job: &mut Job) -> Faulty<Scene> {
    read_document(file, job, |_, _| Ok(())).map(|(scene, _)| scene)
}

pub(super) fn read_skeleton(file: &Arc<[u8]>, clip: Option<&str>, job: &mut Job) -> Faulty<Skeleton> {
    let mut clips = Vec::new();
    let choose =
        |root: &mut Root, job: &mut Job| skeleton::choose_clip(root, clip, job).map(|names| clips = names);
    let (scene, document) = read_document(file, job, choose)?;
    Ok(Skeleton { clips, ..skeleton::read(&document, scene, job)? })
}

/// `select` may take out of the document what is not to be read.
fn read_document(
    file: &Arc<[u8]>,
    job: &mut Job,
    select: impl FnOnce(&mut Root, &mut Job) -> Faulty<()>,
) -> Faulty<(Scene, Document)> {
    let (json, binary) = views::split(&Bytes::new(file.clone()))?;
    let (json, _) = text::decode(&json);
    let json = json.trim_end_matches('\0');
    let mut root = parse(json)?;
    keyframes::resolve_pointers(&mut root);
    select(&mut root, job)?;
    check_extensions(&root, job)?;
    // A library of meshes has no nodes to show them.
    let is_library = root.nodes.is_empty();
    if is_library {
        root.scenes.clear();
        root.nodes.extend(
            (0..root.meshes.len()).map(|mesh| schema::Node { mesh: Some(mesh), ..Default::default() }),
        );
    }
    let document = Document { views: views::read(&root, binary.as_ref(), job)?, root, values: Cell::new(0) };
    let mut meshes = Meshes::new(&document);
    let mut scene = hierarchy(&document, &mut meshes, job)?;
    if job.wanted == Wanted::Scene {
        for index in 0..scene.nodes.len() {
            physics::read(&document, index, &mut scene, &mut meshes, job)
                .map_err(|f| f.in_item("node", index))?;
        }
    }
    if job.wanted != Wanted::Mesh {
        let other_channels = keyframes::read(&document, &mut scene.nodes, job)?;
        let images = views::read_images(&document.root, job);
        let bounds = geometry::filtered_bounds(&document);
        let source =
            Source { json: json.into(), views: document.views.clone(), images, other_channels, bounds };
        scene.source = (!is_library).then(|| Arc::new(source));
    }
    scene.meshes = meshes.list;
    check_size(&scene)?;
    Ok((scene, document))
}

fn parse(json: &str) -> Faulty<Root> {
    let not_gltf = |error: serde_json::Error| match error.is_eof() {
        true => Fault::malformed("its JSON is cut short"),
        false => Fault::malformed(format!("its JSON is not glTF: {error}")),
    };
    let version = serde_json::from_str::<schema::Versioned>(json).map_err(not_gltf)?.asset.version;
    if version.split('.').next() != Some("2") {
        return Err(views::other_version(&version));
    }
    serde_json::from_str(json).map_err(not_gltf)
}

fn check_extensions(root: &Root, job: &mut Job) -> Faulty<()> {
    let is_unknown =
        |name: &&String| !KNOWN.contains(&name.as_str()) && !COSMETIC.iter().any(|part| name.contains(part));
    if let Some(name) = root.extensions_required.iter().find(is_unknown) {
        return Err(Fault::unsupported(format!(
            "it needs the extension {}: export it without",
            text::quoted(name)
        )));
    }
    for name in root.extensions_used.iter().filter(is_unknown) {
        match name.as_str() {
            "EXT_mesh_gpu_instancing" => job.refuse(Fault::unsupported(
                "its instances, by `EXT_mesh_gpu_instancing`, cannot be read: export them as nodes",
            )),
            _ => job.note(format!("the extension {} was ignored", text::quoted(name))),
        }
    }
    Ok(())
}

fn hierarchy(document: &Document, meshes: &mut Meshes, job: &mut Job) -> Faulty<Scene> {
    let root = &document.root;
    within_limit(root.nodes.len(), MAX_NODES, "nodes")?;
    geometry::check_promises(document)?;
    let parents = parents(root)?;
    let mut scene = Scene { roots: roots(root, &parents, job)?, ..Scene::default() };
    for (index, (name, parent)) in names(root).into_iter().zip(parents).enumerate() {
        let node = read_node(document, index, job).map_err(|fault| fault.in_item("node", index))?;
        job.check_name(&name, Place::Item(format!("node {index}")));
        scene.nodes.push(Node { name, parent, ..node });
    }
    // A skin needs the places of its joints, so the meshes come after all the nodes.
    for index in 0..scene.nodes.len() {
        posed::show(document, &mut scene, index, meshes, job)
            .map_err(|fault| fault.in_item("node", index))?;
    }
    Ok(scene)
}

/// Checks that the nodes form trees.
fn parents(root: &Root) -> Faulty<Vec<Option<usize>>> {
    let mut parents = vec![None; root.nodes.len()];
    for (index, node) in root.nodes.iter().enumerate() {
        for &child in &node.children {
            if item(&parents, "node", child).map_err(|fault| fault.in_item("node", index))?.is_some() {
                return Err(Fault::malformed(
                    "it is a child twice over: nodes must form trees, with no cycle",
                )
                .in_item("node", child));
            }
            parents[child] = Some(index);
        }
    }
    for index in 0..parents.len() {
        let above = || std::iter::successors(parents[index], |&node| parents[node]);
        if above().nth(DEEPEST_HIERARCHY).is_some() {
            // Only a cycle has more ancestors than there are nodes.
            return Err(match above().nth(parents.len()) {
                Some(node) => {
                    Fault::malformed("it is its own ancestor: the nodes form a cycle").in_item("node", node)
                }
                None => crate::Cause::TooLarge { limit: DEEPEST_HIERARCHY, what: "levels of nodes" }.into(),
            });
        }
    }
    Ok(parents)
}

fn roots(root: &Root, parents: &[Option<usize>], job: &mut Job) -> Faulty<Vec<usize>> {
    if root.scenes.is_empty() {
        return Ok((0..parents.len()).filter(|&node| parents[node].is_none()).collect());
    }
    let index = root.scene.unwrap_or(0);
    if root.scenes.len() > 1 {
        job.note(format!("of its {} scenes, only scene {index} is used", root.scenes.len()));
    }
    let mut listed = vec![false; parents.len()];
    let mut roots = Vec::new();
    for &node in &item(&root.scenes, "scene", index)?.nodes {
        item(parents, "node", node).map_err(|fault| fault.in_item("scene", index))?;
        // Some exporters list children too.
        let top = std::iter::successors(Some(node), |&node| parents[node]).last().unwrap_or(node);
        roots.extend((!std::mem::replace(&mut listed[top], true)).then_some(top));
    }
    Ok(roots)
}

/// The first node to have a name keeps it, whatever is made up for the others.
fn names(root: &Root) -> Vec<String> {
    let mut names = Names::new('.');
    let keeps: Vec<bool> =
        root.nodes.iter().map(|node| !node.name.trim().is_empty() && names.claim(&node.name)).collect();
    let name = |(index, node): (usize, &schema::Node)| {
        let mesh = node.mesh.and_then(|mesh| root.meshes.get(mesh)).map(|mesh| &mesh.name);
        match [&node.name].into_iter().chain(mesh).find(|name| !name.trim().is_empty()) {
            _ if keeps[index] => node.name.clone(),
            Some(name) => names.unique(name),
            None => names.unique(&format!("node{index}")),
        }
    };
    root.nodes.iter().enumerate().map(name).collect()
}

/// All but its name, parent and mesh.
fn read_node(document: &Document, index: usize, job: &mut Job) -> Faulty<Node> {
    let node = &document.root.nodes[index];
    let transform = match &node.matrix {
        Some(columns) => {
            let matrix = Matrix4::from_column_slice(&columns[..]);
            let stretch = split_rigid(&matrix).1;
            let shears =
                |(row, column)| f64::abs(stretch[(row, column)]) > ROUNDING * stretch.column(column).norm();
            if [(0, 1), (0, 2), (1, 2)].into_iter().any(shears) {
                let cause = "its matrix shears, which glTF forbids: apply the transform, and export it again";
                job.refuse(Fault::malformed(cause).in_item("node", index));
            }
            Transform::from_matrix(&matrix)
        }
        None => Transform {
            translation: node.translation.into(),
            rotation: unit_quaternion(node.rotation)?,
            scale: node.scale.unwrap_or([1.0; 3]).into(),
        },
    };
    transform.matrix().iter().try_for_each(|&value| coordinate(value).map(drop))?;
    let camera = node.camera.map(|index| read_camera(item(&document.root.cameras, "camera", index)?));
    Ok(Node {
        children: node.children.clone(),
        skinned: node.skin.is_some(),
        transform,
        camera: camera.transpose()?,
        ..Node::default()
    })
}

/// `None` is no turn.
fn unit_quaternion(xyzw: Option<[f64; 4]>) -> Faulty<UnitQuaternion<f64>> {
    let quaternion = Quaternion::from(xyzw.unwrap_or([0.0, 0.0, 0.0, 1.0]));
    let unit = UnitQuaternion::try_new(quaternion, 1e-6).filter(|_| quaternion.norm().is_finite());
    unit.ok_or_else(|| Fault::malformed("a rotation must be a quaternion of length 1"))
}

fn read_camera(camera: &schema::Camera) -> Faulty<Camera> {
    match (&camera.perspective, &camera.orthographic) {
        (Some(lens), _) if lens.yfov > 0.0 && lens.yfov < std::f64::consts::PI => Ok(Camera {
            projection: Projection::Perspective { fov: lens.yfov },
            aspect: lens.aspect_ratio.filter(|&aspect| aspect > 0.0),
            near: lens.znear,
            far: lens.zfar,
        }),
        (None, Some(lens)) if (lens.xmag / lens.ymag).is_normal() => Ok(Camera {
            projection: Projection::Orthographic { height: 2.0 * lens.ymag.abs() },
            aspect: Some((lens.xmag / lens.ymag).abs()),
            near: lens.znear,
            far: Some(lens.zfar),
        }),
        _ => Err(Fault::malformed(
            "its camera needs a `yfov` between 0 and π, or an `xmag` and `ymag` other than 0",
        )),
    }
}

/// Instances multiply triangles, and nested scales multiply coordinates.
fn check_size(scene: &Scene) -> Faulty<()> {
    let reaches: Vec<f64> = scene
        .meshes
        .iter()
        .map(|mesh| mesh.vertices.iter().fold(0.0, |most, v| v.amax().max(most)))
        .collect();
    let mut triangles = 0;
    for node in scene.shown() {
        let mesh = scene.nodes[node].mesh;
        triangles += mesh.map_or(0, |mesh| scene.meshes[mesh].triangles.len());
        within_limit(triangles, MAX_TRIANGLES, "triangles")?;
        let reach = mesh.map_or(0.0, |mesh| reaches[mesh]).max(1.0);
        let corner = scene.world_matrix(node, None).abs() * nalgebra::Vector4::new(reach, reach, reach, 1.0);
        coordinate(corner.sum()).map_err(|fault| fault.in_item("node", node))?;
    }
    Ok(())
}
