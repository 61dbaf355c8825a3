//! glTF 2.0 and GLB.

mod accessor;
mod geometry;
mod joint;
mod keyframes;
mod khr;
mod material;
mod physics;
mod posed;
mod schema;
mod skeleton;
mod views;

use std::cell::Cell;
use std::sync::Arc;

use nalgebra::{Matrix4, Quaternion, UnitQuaternion};

use self::geometry::MeshLoader;

use self::schema::{Root, item};

use super::{DEEPEST_HIERARCHY, ReadContext, Wanted, check_coordinates, check_size, coordinate, text};
use crate::error::{Fault, Faulty, Locate, within_limit};
use crate::names::UniqueNames;
use crate::scene::MAX_NODES;
use crate::scene::source::{Bytes, GltfSource};
use crate::{FilePlace, Lens, Projection, SceneGraph, SceneNode, Skeleton, Transform, split_rigid};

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

struct Gltf {
    root: Root,
    views: Vec<Bytes>,
    /// One for each material. A skeleton needs none.
    textures: Vec<material::BaseTexture>,
    values: Cell<usize>,
}

impl Gltf {
    /// To be called before work or memory is spent on values that may be shared.
    fn spend(&self, values: usize) -> Faulty<()> {
        self.values.set(self.values.get().saturating_add(values));
        within_limit(self.values.get(), MOST_VALUES, "keyframe and sparse values")
    }
}

pub(super) fn read(file: &Arc<[u8]>, cx: &mut ReadContext) -> Faulty<SceneGraph> {
    read_document(file, cx, |_, _| Ok(())).map(|(scene, _)| scene)
}

pub(super) fn read_skeleton(file: &Arc<[u8]>, clip: Option<&str>, cx: &mut ReadContext) -> Faulty<Skeleton> {
    let mut clips = Vec::new();
    let choose = |root: &mut Root, cx: &mut ReadContext| {
        skeleton::choose_clip(root, clip, cx).map(|names| clips = names)
    };
    let (scene, gltf) = read_document(file, cx, choose)?;
    Ok(Skeleton { clips, ..skeleton::read(&gltf, scene, cx)? })
}

/// `select` may take out of the document what is not to be read.
fn read_document(
    file: &Arc<[u8]>,
    cx: &mut ReadContext,
    select: impl FnOnce(&mut Root, &mut ReadContext) -> Faulty<()>,
) -> Faulty<(SceneGraph, Gltf)> {
    let (json, binary) = views::split(&Bytes::new(file.clone()))?;
    let (json, _) = text::decode(&json);
    let json = json.trim_end_matches('\0');
    let mut root = parse(json)?;
    keyframes::resolve_pointers(&mut root);
    select(&mut root, cx)?;
    check_extensions(&root, cx)?;
    // A library of meshes has no nodes to show them.
    let is_library = root.nodes.is_empty();
    if is_library {
        root.scenes.clear();
        let node = |mesh| schema::GltfNode { mesh: Some(mesh), ..Default::default() };
        root.nodes.extend((0..root.meshes.len()).map(node));
    }
    let (views, bases, is_carried) =
        (views::read(&root, binary.as_ref(), cx)?, material::base_images(&root), cx.wanted != Wanted::Mesh);
    let images = views::read_images(&root, |image| is_carried || bases.contains(&image), cx);
    let textures =
        if cx.wanted == Wanted::Skeleton { Vec::new() } else { material::read(&root, &views, &images, cx) };
    let gltf = Gltf { root, views, textures, values: Cell::new(0) };
    let mut meshes = MeshLoader::new(&gltf);
    let mut scene = hierarchy(&gltf, &mut meshes, cx)?;
    if cx.wanted == Wanted::Scene {
        for index in 0..scene.nodes.len() {
            physics::read(&gltf, index, &mut scene, &mut meshes, cx).in_item("node", index)?;
        }
    }
    if is_carried {
        let other_channels = keyframes::read(&gltf, &mut scene.nodes, cx)?;
        let bounds = geometry::filtered_bounds(&gltf);
        let source =
            GltfSource { json: json.into(), views: gltf.views.clone(), images, other_channels, bounds };
        scene.source = (!is_library).then(|| Arc::new(source));
    }
    scene.meshes = meshes.list;
    check_size(&scene)?;
    Ok((scene, gltf))
}

fn parse(json: &str) -> Faulty<Root> {
    let not_gltf = |error: serde_json::Error| match error.is_eof() {
        true => Fault::malformed("its JSON is cut short"),
        false => malformed!("its JSON is not glTF: {error}"),
    };
    let version = serde_json::from_str::<schema::Versioned>(json).map_err(not_gltf)?.asset.version;
    if version.split('.').next() != Some("2") {
        return Err(views::other_version(&version));
    }
    serde_json::from_str(json).map_err(not_gltf)
}

fn check_extensions(root: &Root, cx: &mut ReadContext) -> Faulty<()> {
    let is_unknown =
        |name: &&String| !KNOWN.contains(&name.as_str()) && !COSMETIC.iter().any(|part| name.contains(part));
    if let Some(name) = root.extensions_required.iter().find(is_unknown) {
        let name = text::quoted(name);
        return Err(Fault::unsupported(format!("it needs the extension {name}: export it without")));
    }
    for name in root.extensions_used.iter().filter(is_unknown) {
        match name.as_str() {
            "EXT_mesh_gpu_instancing" => cx.refuse(Fault::unsupported(
                "its instances, by `EXT_mesh_gpu_instancing`, cannot be read: export them as nodes",
            )),
            _ => cx.note(format!("the extension {} was ignored", text::quoted(name))),
        }
    }
    Ok(())
}

fn hierarchy(gltf: &Gltf, meshes: &mut MeshLoader, cx: &mut ReadContext) -> Faulty<SceneGraph> {
    let root = &gltf.root;
    within_limit(root.nodes.len(), MAX_NODES, "nodes")?;
    geometry::check_promises(gltf)?;
    let parents = parents(root)?;
    let mut scene = SceneGraph { roots: roots(root, &parents, cx)?, ..SceneGraph::default() };
    for (index, (name, parent)) in names(root).into_iter().zip(parents).enumerate() {
        let node = read_node(gltf, index, cx).in_item("node", index)?;
        cx.check_name(&name, FilePlace::Item(format!("node {index}")));
        scene.nodes.push(SceneNode { name, parent, ..node });
    }
    // A skin needs the places of its joints, so the meshes come after all the nodes.
    for index in 0..scene.nodes.len() {
        posed::show(gltf, &mut scene, index, meshes, cx).in_item("node", index)?;
    }
    Ok(scene)
}

/// Checks that the nodes form trees.
fn parents(root: &Root) -> Faulty<Vec<Option<usize>>> {
    let mut parents = vec![None; root.nodes.len()];
    for (index, node) in root.nodes.iter().enumerate() {
        for &child in &node.children {
            if item(&parents, "node", child).in_item("node", index)?.is_some() {
                let cause = "it is a child twice over: nodes must form trees, with no cycle";
                return Err(Fault::malformed(cause).in_item("node", child));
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
                None => {
                    crate::ErrorKind::TooLarge { limit: DEEPEST_HIERARCHY, what: "levels of nodes" }.into()
                }
            });
        }
    }
    Ok(parents)
}

fn roots(root: &Root, parents: &[Option<usize>], cx: &mut ReadContext) -> Faulty<Vec<usize>> {
    if root.scenes.is_empty() {
        return Ok((0..parents.len()).filter(|&node| parents[node].is_none()).collect());
    }
    let index = root.scene.unwrap_or(0);
    if root.scenes.len() > 1 {
        cx.note(format!("of its {} scenes, only scene {index} is used", root.scenes.len()));
    }
    let mut listed = vec![false; parents.len()];
    let mut roots = Vec::new();
    for &node in &item(&root.scenes, "scene", index)?.nodes {
        item(parents, "node", node).in_item("scene", index)?;
        // Some exporters list children too.
        let top = std::iter::successors(Some(node), |&node| parents[node]).last().unwrap_or(node);
        roots.extend((!std::mem::replace(&mut listed[top], true)).then_some(top));
    }
    Ok(roots)
}

/// The first node to have a name keeps it, whatever is made up for the others.
fn names(root: &Root) -> Vec<String> {
    let wanted = |(index, node): (usize, &schema::GltfNode)| {
        let mesh = node.mesh.and_then(|mesh| root.meshes.get(mesh)).map(|mesh| &mesh.name);
        let name = [&node.name].into_iter().chain(mesh).find(|name| !name.trim().is_empty());
        (name == Some(&node.name), name.cloned().unwrap_or_else(|| format!("node{index}")))
    };
    UniqueNames::new('.').assign(root.nodes.iter().enumerate().map(wanted))
}

/// All but its name, parent and mesh.
fn read_node(gltf: &Gltf, index: usize, cx: &mut ReadContext) -> Faulty<SceneNode> {
    let node = &gltf.root.nodes[index];
    let transform = match &node.matrix {
        Some(columns) => {
            let matrix = Matrix4::from_column_slice(&columns[..]);
            let stretch = split_rigid(&matrix).1;
            let shears =
                |(row, column)| f64::abs(stretch[(row, column)]) > ROUNDING * stretch.column(column).norm();
            if [(0, 1), (0, 2), (1, 2)].into_iter().any(shears) {
                let cause = "its matrix shears, which glTF forbids: apply the transform, and export it again";
                cx.refuse(Fault::malformed(cause).in_item("node", index));
            }
            Transform::from_matrix(&matrix)
        }
        None => Transform {
            translation: node.translation.into(),
            rotation: unit_quaternion(node.rotation)?,
            scale: node.scale.unwrap_or([1.0; 3]).into(),
        },
    };
    check_coordinates(transform.matrix().iter())?;
    let camera = node.camera.map(|index| read_camera(item(&gltf.root.cameras, "camera", index)?));
    Ok(SceneNode {
        children: node.children.clone(),
        skinned: node.skin.is_some(),
        transform,
        camera: camera.transpose()?,
        ..SceneNode::default()
    })
}

/// `None` is no turn.
fn unit_quaternion(xyzw: Option<[f64; 4]>) -> Faulty<UnitQuaternion<f64>> {
    let quaternion = Quaternion::from(xyzw.unwrap_or([0.0, 0.0, 0.0, 1.0]));
    let unit = UnitQuaternion::try_new(quaternion, 1e-6).filter(|_| quaternion.norm().is_finite());
    unit.ok_or_else(|| Fault::malformed("a rotation must be a quaternion of length 1"))
}

fn read_camera(camera: &schema::GltfCamera) -> Faulty<Lens> {
    match (&camera.perspective, &camera.orthographic) {
        (Some(lens), _) if lens.yfov > 0.0 && lens.yfov < std::f64::consts::PI => Ok(Lens {
            projection: Projection::Perspective { fov: lens.yfov },
            aspect: lens.aspect_ratio.filter(|&aspect| aspect > 0.0),
            sensor_width: None,
            near: lens.znear,
            far: lens.zfar,
        }),
        (None, Some(lens)) if (lens.xmag / lens.ymag).is_normal() => Ok(Lens {
            projection: Projection::Orthographic { height: 2.0 * lens.ymag.abs() },
            aspect: Some((lens.xmag / lens.ymag).abs()),
            sensor_width: None,
            near: lens.znear,
            far: Some(lens.zfar),
        }),
        _ => Err(Fault::malformed(
            "its camera needs a `yfov` between 0 and π, or an `xmag` and `ymag` other than 0",
        )),
    }
}

fn not_negative(name: &str, value: f64) -> Faulty<f64> {
    if value < 0.0 { bail!("`{name}` is {value}, and cannot be negative") } else { coordinate(value) }
}
