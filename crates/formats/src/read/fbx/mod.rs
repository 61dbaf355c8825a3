//! FBX, binary and text. `ufbx` parses it, and evaluates its transforms and curves.
//!
//! The scene's node `n` is `ufbx`'s node `n + 1`: its node 0 is a root that the file only implies.

mod camera;
mod convert;
mod geometry;
mod keyframes;
mod load;
mod material;
mod nodes;
mod skeleton;
mod skin;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::convert::{matrix, node_index, place};
use self::geometry::MeshReader;
use self::keyframes::KeyReader;
use self::nodes::Pivots;
use super::{ReadContext, Wanted, check_size, text};
use crate::error::{Fault, Faulty, Locate};
use crate::{SceneGraph, Skeleton};

/// What Unreal starts the names of collision meshes with.
const COLLISION_PREFIXES: [&str; 4] = ["UBX_", "UCP_", "UCX_", "USP_"];

pub(super) fn read(bytes: &[u8], cx: &mut ReadContext) -> Faulty<SceneGraph> {
    let file = load::load(bytes, cx)?;
    let pivots = Pivots::of(&file);
    let mut scene = nodes::hierarchy(&file, &pivots, cx)?;
    show_meshes(&file, &pivots, &mut scene, cx)?;
    if cx.wanted == Wanted::Scene {
        for (node, own) in scene.nodes.iter_mut().zip(nodes::of(&file)) {
            node.camera = own.camera.as_deref().and_then(|it| camera::lens(&file, it, &node.name, cx));
        }
        KeyReader::new(&file, &pivots, bytes.len()).play_together(&mut scene, cx)?;
    }
    check_size(&scene).map(|()| scene)
}

pub(super) fn read_skeleton(bytes: &[u8], clip: Option<&str>, cx: &mut ReadContext) -> Faulty<Skeleton> {
    let (file, pivots) = (load::load(bytes, cx)?, Pivots::default());
    let scene = nodes::hierarchy(&file, &pivots, cx)?;
    let shown = with_meshes(&file, &scene, cx);
    skeleton::read(&file, scene, &shown, clip, KeyReader::new(&file, &pivots, bytes.len()), cx)
}

/// Instances share a mesh, unless their materials, geometric transforms or pivots differ.
fn show_meshes(
    file: &ufbx::Scene,
    pivots: &Pivots,
    scene: &mut SceneGraph,
    cx: &mut ReadContext,
) -> Faulty<()> {
    let (mut reader, mut known) = (MeshReader::default(), FxHashMap::default());
    for (index, node, mesh) in with_meshes(file, scene, cx) {
        let to_node = matrix(&node.geometry_to_node).append_translation(&-pivots.at(node));
        let skin = skin::of(mesh);
        let materials = Vec::from_iter(node.materials.iter().map(|it| it.element.typed_id));
        let key = (mesh.element.typed_id, materials, to_node.map(f64::to_bits), skin.map(|_| index));
        if !known.contains_key(&key) {
            let mut part = reader.read(node, mesh, cx).at(|| place(node))?;
            // Joints alone place a skinned mesh, whatever the transform of its node.
            match skin.zip(scene.world_matrix(index, None).try_inverse()) {
                Some((skin, from_world)) => {
                    part.deform(|vertex| from_world * skin::posed(skin, vertex, node))
                }
                None => part.deform(|_| to_node),
            }
            .at(|| place(node))?;
            let has_faces = !part.mesh.triangles.is_empty();
            known.insert(key.clone(), has_faces.then_some(scene.meshes.len()));
            scene.meshes.extend(has_faces.then(|| Arc::new(part.mesh)));
        }
        (scene.nodes[index].mesh, scene.nodes[index].skinned) = (known[&key], skin.is_some());
    }
    Ok(())
}

/// Each node whose mesh is part of the model, after its index.
fn with_meshes<'a>(
    file: &'a ufbx::Scene,
    scene: &SceneGraph,
    cx: &mut ReadContext,
) -> Vec<geometry::Shown<'a>> {
    let is_collision =
        |node: &ufbx::Node| COLLISION_PREFIXES.iter().any(|prefix| node.element.name.starts_with(prefix));
    let has_others = nodes::of(file).any(|node| node.mesh.is_some() && !is_collision(node));
    let is_lower_detail = |node: usize| {
        let group = scene.nodes[node].parent.map(|parent| &file.nodes[parent + 1]);
        let group = group.filter(|group| group.attrib_type == ufbx::ElementType::LodGroup);
        group.and_then(|group| node_index(group.children.first()?)).is_some_and(|first| first != node)
    };
    let mut shown = Vec::new();
    for (index, node) in nodes::of(file).enumerate() {
        use ufbx::ElementType::{NurbsSurface, NurbsTrimSurface};
        if matches!(node.attrib_type, NurbsSurface | NurbsTrimSurface) && cx.wanted != Wanted::Skeleton {
            let cause = "it is a NURBS surface, which cannot be read: convert it to polygons";
            cx.refuse(Fault::unsupported(cause).at(|| place(node)));
        }
        let Some(mesh) = node.mesh.as_deref() else { continue };
        if has_others && is_collision(node) {
            cx.note(format!("the collision mesh {} was left out", text::quoted(&node.element.name)));
        } else if scene.ancestry(index).any(is_lower_detail) {
            cx.note("a lower level of detail was left out");
        } else {
            shown.push((index, node, mesh));
        }
    }
    shown
}
