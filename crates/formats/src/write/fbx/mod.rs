//! Binary FBX: a model for each node, joints and a skin for each figure, and an animation stack for each clip.

#[macro_use]
mod record;

mod camera;
mod document;
mod figure;
mod geometry;
mod material;
mod model;
mod property;
mod stack;

use self::document::{FbxDocument, ObjectId, ROOT};
use self::geometry::GeometryShelf;
use self::model::ModelKind;
use self::stack::StackWriter;
use super::armature::Armature;
use super::rig::{ExportRig, RigNode};
use crate::error::Faulty;
use crate::{Animation, Space, Transform};

/// What stands for one of the rig's nodes.
#[derive(Clone, Copy)]
struct NodeObjects {
    model: ObjectId,
    camera: Option<ObjectId>,
}

/// Each clip is a stack that moves the same models, which stand as the first starts. There must be at least one.
pub fn build(clips: &[Animation], space: Space) -> Faulty<Vec<u8>> {
    let rig_of = |clip: &Animation| -> Faulty<ExportRig> {
        let mut rig = ExportRig::new(clip, space)?;
        rig.bake_units();
        Ok(rig)
    };
    let (mut file, mut shelf, first) = (FbxDocument::default(), GeometryShelf::default(), rig_of(&clips[0])?);
    let (nodes, mut joints) = (add_nodes(&mut file, &mut shelf, &first), Vec::new());
    for (index, clip) in clips.iter().enumerate() {
        let armatures =
            Vec::from_iter(clip.figures.iter().map(|it| Armature::new(it, &clip.timeline, space)));
        let own = (index > 0).then(|| rig_of(clip)).transpose()?;
        match &own {
            Some(own) => first.check_same_nodes(own, &clip.name)?,
            None => {
                let figures = clip.figures.iter().zip(&armatures);
                joints.extend(
                    figures.flat_map(|(it, armature)| figure::add(&mut file, &mut shelf, it, armature)),
                );
            }
        }
        let mut stack = StackWriter::new(&mut file, &clip.name, &clip.timeline);
        key_nodes(&mut stack, clip, own.as_ref().unwrap_or(&first), &nodes);
        let every_key = Vec::from_iter(0..clip.timeline.keys());
        for (&joint, keys) in joints.iter().zip(armatures.iter().flat_map(|armature| &armature.keys)) {
            stack.motion(joint, keys, &every_key, false);
        }
    }
    file.into_bytes(clips, space)
}

/// `None` for those that are not shown.
fn add_nodes(file: &mut FbxDocument, shelf: &mut GeometryShelf, rig: &ExportRig) -> Vec<Option<NodeObjects>> {
    let mut added = vec![None; rig.nodes.len()];
    let mut waiting = Vec::from_iter(rig.roots.iter().rev().map(|&root| (root, ROOT)));
    while let Some((index, parent)) = waiting.pop() {
        let objects = add_node(file, shelf, &rig.nodes[index]);
        file.connect(objects.model, parent);
        waiting.extend(rig.nodes[index].children.iter().rev().map(|&child| (child, objects.model)));
        added[index] = Some(objects);
    }
    added
}

fn add_node(file: &mut FbxDocument, shelf: &mut GeometryShelf, node: &RigNode) -> NodeObjects {
    // A camera's model is turned, which must not reach a mesh or a child.
    let kind = match (&node.mesh, node.lenses.first()) {
        (Some(_), _) => ModelKind::Mesh,
        (None, Some(_)) if node.children.is_empty() => ModelKind::Camera,
        (None, _) => ModelKind::Group,
    };
    let model = model::add(file, &node.name, kind, &node.keys[0]);
    node.mesh.iter().for_each(|mesh| shelf.show(file, model, &node.name, mesh, node.paint));
    let camera = node.lenses.first().map(|lens| {
        if kind == ModelKind::Camera {
            return camera::add(file, model, &node.name, lens);
        }
        let name = format!("{}_camera", node.name);
        let below = model::add(file, &name, ModelKind::Camera, &Transform::default());
        file.connect(below, model);
        camera::add(file, below, &name, lens)
    });
    NodeObjects { model, camera }
}

fn key_nodes(stack: &mut StackWriter, clip: &Animation, rig: &ExportRig, added: &[Option<NodeObjects>]) {
    for (node, objects) in rig.nodes.iter().zip(added) {
        let (Some(NodeObjects { model, camera }), node) = (*objects, node.sampled(&clip.timeline)) else {
            continue;
        };
        if node.animated {
            stack.motion(model, &node.keys, &rig.keys_of(&node, &clip.timeline), !node.is_ever_hidden());
        }
        if node.is_ever_hidden() {
            stack.appearance(model, &node);
        }
        camera.filter(|_| node.lenses.len() > 1).into_iter().for_each(|it| stack.zoom(it, &node.lenses));
    }
}
