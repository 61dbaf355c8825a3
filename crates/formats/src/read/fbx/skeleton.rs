//! The skeleton of an FBX file: its largest tree of joints, the meshes that they carry, and one take as its clip.

use std::collections::BTreeSet;

use nalgebra::Matrix4;

use super::convert::{matrix, node_index, place};
use super::geometry::{MeshReader, Shown};
use super::keyframes::{KeyReader, curves, keyed_nodes, properties};
use super::{nodes, skin};
use crate::error::{Fault, Faulty, Locate, within_limit};
use crate::read::ReadContext;
use crate::read::rigging::{self, BoundJoint, JointNodes};
use crate::skeleton::Skin;
use crate::{MAX_KEYS, SceneGraph, Skeleton};

pub fn read(
    file: &ufbx::Scene,
    mut scene: SceneGraph,
    shown: &[Shown],
    clip: Option<&str>,
    mut keys: KeyReader,
    cx: &mut ReadContext,
) -> Faulty<Skeleton> {
    let tree = JointNodes::joining(&scene, choose_joints(file, &scene, shown, cx)?)?;
    let skins = shown.iter().map(|(_, _, mesh)| skin::of(mesh).and_then(|skin| bound_joints(skin, &tree)));
    let binds = Vec::from_iter(skins);
    let rest = tree.rest_matrices(&scene, binds.iter().flatten().map(Vec::as_slice))?;
    let skin = read_skin(&scene, shown, &tree, &binds, &rest, cx)?;

    let above = Vec::from_iter(scene.ancestry(tree.nodes[0]));
    let moves = |node: usize| tree.joint_of[node].is_some() || above.contains(&node);
    // Mixamo writes an empty take before the one that matters, and Blender one for each object.
    let stacks = Vec::from_iter(
        file.anim_stacks.into_iter().filter(|it| keyed_nodes(file, it).into_iter().any(moves)),
    );
    let name = |(index, stack): (usize, &&ufbx::AnimStack)| match stack.element.name.trim() {
        "" => format!("take{index}"),
        _ => stack.element.name.to_string(),
    };
    let clips = Vec::from_iter(stacks.iter().enumerate().map(name));
    let mut frames = 0;
    if let Some(stack) = stacks.get(rigging::choose_clip(&clips, clip, None, cx)?) {
        let [start, end] = span(stack);
        frames = (((end - start) * keys.rate - 0.01).ceil().max(0.0) + 1.0) as usize;
        within_limit(
            frames.saturating_mul(tree.nodes.len()),
            MAX_KEYS,
            "keys, which is frames times joints",
        )?;
        keys.play(stack, start, &mut scene, moves)?;
    }
    let frame_time = if frames > 0 { keys.rate.recip() } else { 0.0 };
    Ok(Skeleton { frames, frame_time, clips, ..tree.into_skeleton(scene, &rest, skin) })
}

/// The nodes of the largest figure. Joints are of one figure if one is below another, or if they share a skin.
fn choose_joints(
    file: &ufbx::Scene,
    scene: &SceneGraph,
    shown: &[Shown],
    cx: &mut ReadContext,
) -> Faulty<BTreeSet<usize>> {
    let bones = |skin: &ufbx::SkinDeformer| Vec::from_iter(skin.clusters.iter().filter_map(|it| bone(it)));
    let skins = Vec::from_iter(shown.iter().filter_map(|(_, _, mesh)| skin::of(mesh)).map(bones));
    let named = nodes::of(file).filter(|node| node.bone.is_some()).filter_map(node_index);
    let joints = BTreeSet::from_iter(named.chain(skins.iter().flatten().copied()));
    // Each figure goes by one of its topmost joints.
    let top = |node: usize| scene.ancestry(node).filter(|it| joints.contains(it)).last().unwrap_or(node);
    let mut figure_of = Vec::from_iter(0..scene.nodes.len());
    for skin in &skins {
        let figures = BTreeSet::from_iter(skin.iter().map(|&node| figure_of[top(node)]));
        if let Some(&first) = figures.first().filter(|_| figures.len() > 1) {
            figure_of.iter_mut().filter(|it| figures.contains(it)).for_each(|it| *it = first);
        }
    }
    let (figure, mut sizes) = (|node: usize| figure_of[top(node)], vec![0; scene.nodes.len()]);
    joints.iter().for_each(|&node| sizes[figure(node)] += 1);
    let Some(largest) = (0..sizes.len()).rev().max_by_key(|&it| sizes[it]).filter(|&it| sizes[it] > 0) else {
        return Err(Fault::unsupported("it has no joints, and so no skeleton: export the rig with it"));
    };
    if sizes[largest] < joints.len() {
        cx.note("of its figures, only the one with the most joints is used");
    }
    Ok(joints.iter().copied().filter(|&node| figure(node) == largest).collect())
}

fn bone(cluster: &ufbx::SkinCluster) -> Option<usize> {
    node_index(cluster.bone_node.as_deref()?)
}

/// One for each cluster. `None` for the skin of another figure.
fn bound_joints(skin: &ufbx::SkinDeformer, tree: &JointNodes) -> Option<Vec<BoundJoint>> {
    let bound = |cluster: &ufbx::SkinCluster| {
        Some((tree.joint_of[bone(cluster)?]?, Some(matrix(&cluster.geometry_to_bone))))
    };
    skin.clusters.into_iter().map(bound).collect()
}

/// The skinned meshes, and the rigid ones that hang from a joint, such as a hat.
fn read_skin(
    scene: &SceneGraph,
    shown: &[Shown],
    tree: &JointNodes,
    binds: &[Option<Vec<BoundJoint>>],
    rest: &[Matrix4<f64>],
    cx: &mut ReadContext,
) -> Faulty<Skin> {
    let (mut whole, mut reader) = (Skin::default(), MeshReader::default());
    for (&(index, node, mesh), bind) in shown.iter().zip(binds) {
        if let Some((skin, bind)) = skin::of(mesh).zip(bind.as_ref()) {
            let to_rest = |&(joint, inverse): &BoundJoint| rest[joint] * inverse.unwrap_or_default();
            let (joints, matrices): (Vec<_>, Vec<_>) = bind.iter().map(|it| (it.0, to_rest(it))).unzip();
            let mut part = reader.read(node, mesh, cx).at(|| place(node))?;
            part.deform(|vertex| skin::blend(skin, vertex, &matrices).unwrap_or(matrices[0]))
                .at(|| place(node))?;
            whole
                .influences
                .extend(part.sources.iter().map(|&vertex| skin::influence(skin, vertex, &joints)));
            whole.mesh.append(&part.mesh);
            whole.nodes.push(index);
        } else if let Some((joint, local)) = tree.carrier(scene, index).filter(|_| skin::of(mesh).is_none()) {
            let mut part = reader.read(node, mesh, cx).at(|| place(node))?;
            let to_rest = rest[joint] * local * matrix(&node.geometry_to_node);
            part.deform(|_| to_rest).at(|| place(node))?;
            whole.attach(joint, &part.mesh);
        }
    }
    Ok(whole)
}

/// When a take starts and ends, in seconds. One that does not say runs from its first key to its last.
fn span(stack: &ufbx::AnimStack) -> [f64; 2] {
    if stack.time_end > stack.time_begin {
        return [stack.time_begin, stack.time_end];
    }
    let times = properties(stack).flat_map(curves).flat_map(|curve| &curve.keyframes).map(|key| key.time);
    times.fold([f64::INFINITY, f64::NEG_INFINITY], |[first, last], time| [first.min(time), last.max(time)])
}
