//! Figures as skins. One that came with a skin keeps its nodes, meshes and materials. Any other gets new ones.

use nalgebra::{Matrix4, Vector3};
use serde_json::{Value, json};

use super::buffer::File;
use super::original::{carry_over, node, set_transform};
use super::{merge, mesh::add_mesh};
use crate::error::Faulty;
use crate::scene::source::GltfSource;
use crate::write::armature::{self, Armature};
use crate::write::rig::{cannot_move, decompose};
use crate::{Figure, Skeleton, Space, Timeline, Transform, split_rigid};

/// The nodes of a figure in the file.
pub struct Added {
    /// A skinned mesh is a root of its own, since nothing above it may move it.
    pub roots: Vec<usize>,
    /// Each joint's node, and its keys.
    pub joints: Vec<(usize, Vec<Transform>)>,
}

pub fn add(file: &mut File, figure: &Figure, timeline: &Timeline, space: Space) -> Faulty<Added> {
    match (&figure.skeleton.skin, &figure.skeleton.scene.source) {
        (Some(_), Some(source)) => graft(file, figure, source, timeline, space),
        _ => Ok(add_new(file, figure, Armature::new(figure, timeline, space))),
    }
}

fn add_new(file: &mut File, figure: &Figure, armature: Armature) -> Added {
    let (skeleton, first) = (&*figure.skeleton, file.count("nodes"));
    for (joint, rest) in skeleton.to_local(&armature.rest).into_iter().enumerate() {
        let children = skeleton.children(joint).map(|child| first + child);
        file.push("nodes", node(&skeleton.joints[joint].name, &rest.into(), children));
    }
    let joints = first..first + skeleton.joints.len();
    let mut roots = vec![file.push("nodes", node(&figure.name, &armature.placement.into(), [first]))];
    let inverses = Vec::from_iter(armature.rest.iter().map(|rest| rest.inverse().to_homogeneous().cast()));
    let matrices = file.matrices(&inverses);
    let skin = json!({ "name": figure.name, "joints": Vec::from_iter(joints.clone()), "inverseBindMatrices": matrices });
    let (skin, name) = (file.push("skins", skin), format!("{}_skin", figure.name));
    if let Some(mesh) = add_mesh(file, &name, &armature.skin.mesh, &armature.skin.influences) {
        roots.push(file.push("nodes", json!({ "name": name, "mesh": mesh, "skin": skin })));
    }
    Added { roots, joints: joints.zip(armature.keys).collect() }
}

/// Copies the joints, what is above and below them, and the meshes that they bend, under a node that places them.
fn graft(
    file: &mut File,
    figure: &Figure,
    source: &GltfSource,
    timeline: &Timeline,
    space: Space,
) -> Faulty<Added> {
    let (skeleton, scene) = (&*figure.skeleton, &figure.skeleton.scene);
    let (first_mesh, first_accessor) = (file.count("meshes"), file.count("accessors"));
    let original = merge::absorb(file, carry_over(source)?);
    let above = Vec::from_iter(scene.ancestry(skeleton.joints[0].node).skip(1));
    let kept = Vec::from_iter(above.iter().rev().copied().chain(scene.subtree(skeleton.joints[0].node)));
    let (first, mut places) = (file.count("nodes"), vec![None; scene.nodes.len()]);
    kept.iter().enumerate().for_each(|(order, &index)| places[index] = Some(first + order));
    let show = |json: &mut Value, index: usize, shows_mesh: bool| {
        let from = &original["nodes"][index];
        let mesh = scene.nodes[index].mesh.and(from["mesh"].as_u64()).filter(|_| shows_mesh);
        mesh.into_iter().for_each(|mesh| json["mesh"] = (first_mesh + mesh as usize).into());
        for key in ["extras"].into_iter().chain(mesh.map(|_| "weights")) {
            from.get(key).into_iter().for_each(|value| json[key] = value.clone());
        }
    };
    for (order, &index) in kept.iter().enumerate() {
        let from = &scene.nodes[index];
        let mut json =
            node(&from.name, &from.transform, from.children.iter().filter_map(|&child| places[child]));
        show(&mut json, index, order >= above.len() && !from.skinned);
        file.push("nodes", json);
    }
    let (rigid, scale) = armature::placement(figure, space);
    let placement = Transform { scale: Vector3::repeat(scale), ..rigid.into() };
    let mut roots = vec![file.push("nodes", node(&figure.name, &placement, [first]))];
    let mut skins = std::collections::BTreeMap::new();
    for &index in skeleton.skin.iter().flat_map(|skin| &skin.nodes) {
        let skin = original["nodes"][index]["skin"].as_u64().unwrap_or(0) as usize;
        let copy = || file.push("skins", moved_skin(&original["skins"][skin], &places, first_accessor));
        let mut json =
            json!({ "name": scene.nodes[index].name, "skin": *skins.entry(skin).or_insert_with(copy) });
        show(&mut json, index, true);
        roots.push(file.push("nodes", json));
    }
    let nodes = skeleton.joints.iter().filter_map(|bone| places[bone.node]);
    let joints = Vec::from_iter(nodes.zip(scaled_keys(figure, timeline)?));
    // A scale that never changes gets no keys, so the node must have it.
    for (bone, (index, keys)) in skeleton.joints.iter().zip(&joints) {
        let rest = Transform { scale: keys[0].scale, ..scene.nodes[bone.node].transform };
        set_transform(&mut file.json["nodes"][index], &rest);
    }
    Ok(Added { roots, joints })
}

fn moved_skin(skin: &Value, places: &[Option<usize>], first_accessor: usize) -> Value {
    let place = |node: &Value| *places.get(node.as_u64()? as usize)?;
    let mut moved =
        json!({ "joints": Vec::from_iter(skin["joints"].as_array().into_iter().flatten().map(place)) });
    skin.get("name").into_iter().for_each(|name| moved["name"] = name.clone());
    if let Some(matrices) = skin["inverseBindMatrices"].as_u64() {
        moved["inverseBindMatrices"] = (first_accessor + matrices as usize).into();
    }
    moved
}

/// Each joint keeps the scale that it has at the start of its clip, which the skin was made for.
fn scaled_keys(figure: &Figure, timeline: &Timeline) -> Faulty<Vec<Vec<Transform>>> {
    let Skeleton { joints, scene, .. } = &*figure.skeleton;
    let stretch = |matrix: &Matrix4<f64>| split_rigid(matrix).1.to_homogeneous();
    let stretches = Vec::from_iter(figure.skeleton.matrices_at(0.0).iter().map(stretch));
    let undo = |bone: &crate::Bone| {
        let above = match (bone.parent, scene.nodes[bone.node].parent) {
            (Some(parent), _) => stretches[parent],
            (None, node) => node.map_or(Matrix4::identity(), |node| scene.world_matrix(node, None)),
        };
        above.try_inverse().ok_or_else(|| cannot_move(&bone.name))
    };
    let undone: Vec<Matrix4<f64>> = joints.iter().map(undo).collect::<Faulty<_>>()?;
    let local = |key: usize| {
        let transform = |(joint, pose): (usize, &nalgebra::Isometry3<f64>)| {
            let signs = scene.nodes[joints[joint].node].transform.scale.map(f64::signum);
            decompose(&(undone[joint] * pose.to_homogeneous() * stretches[joint]), &signs)
        };
        figure.skeleton.to_local(&figure.pose(key)).iter().enumerate().map(transform).collect()
    };
    Ok(armature::by_joint((0..timeline.keys()).map(local)))
}
