//! The skeleton of a glTF file: the joints of its largest skin, and of the skins that share joints with that.

use std::collections::BTreeSet;

use nalgebra::Matrix4;

use super::Gltf;
use super::geometry::{JointWeights, MeshLoader};
use super::schema::{self, item};
use crate::error::{Fault, Faulty, Locate, within_limit};
use crate::read::rigging::{self, BoundJoint, JointNodes};
use crate::read::{ReadContext, check_coordinates};
use crate::skeleton::{Skin, SkinWeights};
use crate::{MAX_KEYS, SceneGraph, Skeleton};

/// The frames a second of a clip whose keys lie on no even grid.
const USUAL_RATE: f64 = 24.0;

/// Keys that are evenly spaced at a rate in this range are frames.
const RATES: std::ops::RangeInclusive<f64> = 9.9..=1001.0;

/// Leaves only the animation that is the clip, and returns the names of all. Unless one is named, it is the
/// first that moves a joint.
pub fn choose_clip(
    root: &mut schema::Root,
    wanted: Option<&str>,
    cx: &mut ReadContext,
) -> Faulty<Vec<String>> {
    let name = |(index, animation): (usize, &schema::GltfAnimation)| match animation.name.trim() {
        "" => format!("animation{index}"),
        _ => animation.name.clone(),
    };
    let names = Vec::from_iter(root.animations.iter().enumerate().map(name));
    let joints =
        BTreeSet::from_iter(root.skins.iter().flat_map(|skin| &skin.joints).map(|&node| node as u64));
    let moves = |channel: &schema::GltfChannel| {
        channel.target["node"].as_u64().is_some_and(|it| joints.contains(&it))
    };
    let usual = root.animations.iter().position(|it| it.channels.iter().any(moves));
    let chosen = rigging::choose_clip(&names, wanted, usual, cx)?;
    let others = root.animations.iter_mut().enumerate().filter(|(index, _)| *index != chosen);
    others.for_each(|(_, animation)| animation.channels.clear());
    Ok(names)
}

pub fn read(gltf: &Gltf, scene: SceneGraph, cx: &mut ReadContext) -> Faulty<Skeleton> {
    let skins = choose_skins(gltf, &scene, cx)?;
    let named = skins.iter().flat_map(|&skin| &gltf.root.skins[skin].joints);
    let tree = JointNodes::joining(&scene, named.copied().collect())?;
    let bind = |&skin: &usize| {
        Bind::read(gltf, skin, |_, node| tree.joint_of[node].unwrap_or(0)).in_item("skin", skin)
    };
    let binds: Vec<Bind> = skins.iter().map(bind).collect::<Faulty<_>>()?;
    let rest = tree.rest_matrices(&scene, binds.iter().map(|bind| &bind.joints[..]))?;
    let skin = read_skin(gltf, &scene, &tree, &binds, &rest, cx)?;
    let (frames, frame_time) = frames(&scene, &tree.nodes)?;
    Ok(Skeleton { frames, frame_time, ..tree.into_skeleton(scene, &rest, skin) })
}

fn choose_skins(gltf: &Gltf, scene: &SceneGraph, cx: &mut ReadContext) -> Faulty<Vec<usize>> {
    let skins = &gltf.root.skins;
    for (index, skin) in skins.iter().enumerate() {
        let check = |&node: &usize| item(&scene.nodes, "node", node).map(drop);
        skin.joints.iter().try_for_each(check).in_item("skin", index)?;
    }
    let mut by_size = Vec::from_iter((0..skins.len()).filter(|&skin| !skins[skin].joints.is_empty()));
    by_size.sort_by_key(|&skin| std::cmp::Reverse(skins[skin].joints.len()));
    let (mut chosen, mut joints) = (Vec::new(), BTreeSet::new());
    for skin in by_size {
        if chosen.is_empty() || skins[skin].joints.iter().any(|node| joints.contains(node)) {
            chosen.push(skin);
            joints.extend(skins[skin].joints.iter().copied());
        } else {
            cx.note("of its figures, only the one with the most joints is used");
        }
    }
    if chosen.is_empty() {
        return Err(Fault::unsupported(
            "it has no skin, and so no skeleton: export the armature with its mesh",
        ));
    }
    Ok(chosen)
}

/// One of the file's skins.
pub struct Bind {
    skin: usize,
    joints: Vec<BoundJoint>,
}

impl Bind {
    /// `joint_of` numbers a joint, from its place in the skin and its node.
    pub fn read(gltf: &Gltf, skin: usize, joint_of: impl Fn(usize, usize) -> usize) -> Faulty<Self> {
        let schema::GltfSkin { joints: nodes, inverse_bind_matrices } = &gltf.root.skins[skin];
        gltf.spend(16 * nodes.len())?;
        let matrices = inverse_bind_matrices.map(|index| gltf.accessor(index, &["MAT4"])).transpose()?;
        if matrices.as_ref().is_some_and(|matrices| matrices.count < nodes.len()) {
            bail!("it has fewer inverse bind matrices than joints");
        }
        let joint = |(index, &node): (usize, &usize)| {
            let matrix = matrices.as_ref().map(|all| Matrix4::from_column_slice(&all.get::<16>(index)));
            matrix.iter().try_for_each(check_coordinates)?;
            Ok((joint_of(index, node), matrix))
        };
        Ok(Self { skin, joints: nodes.iter().enumerate().map(joint).collect::<Faulty<_>>()? })
    }
}

/// The skinned meshes, and the rigid ones that hang from a joint, such as a hat.
fn read_skin(
    gltf: &Gltf,
    scene: &SceneGraph,
    tree: &JointNodes,
    binds: &[Bind],
    rest: &[Matrix4<f64>],
    cx: &mut ReadContext,
) -> Faulty<Skin> {
    let (mut skin, mut meshes) = (Skin::default(), MeshLoader::new(gltf));
    for node in scene.shown() {
        let (Some(shown), Some(mesh)) = (scene.nodes[node].mesh, gltf.root.nodes[node].mesh) else {
            continue;
        };
        let Some(index) = gltf.root.nodes[node].skin else {
            let Some((joint, local)) = tree.carrier(scene, node) else { continue };
            skin.attach(joint, &scene.meshes[shown].transformed(&(rest[joint] * local)));
            continue;
        };
        let Some(bind) = binds.iter().find(|bind| bind.skin == index) else { continue };
        let (mut part, weights) = meshes.load_weighted(gltf, mesh, &gltf.root.nodes[node].weights, cx)?;
        for (vertex, weights) in part.vertices.iter_mut().zip(&weights) {
            let (influence, matrix) = weigh(weights, bind, rest).in_item("mesh", mesh)?;
            *vertex = (matrix * vertex.push(1.0)).xyz();
            skin.influences.push(influence);
        }
        skin.mesh.append(&part);
        skin.nodes.push(node);
    }
    Ok(skin)
}

/// A vertex's joints, and the matrix that takes it to the rest pose. One with no weight follows the first joint.
pub fn weigh(
    [indices, weights]: &JointWeights,
    bind: &Bind,
    rest: &[Matrix4<f64>],
) -> Faulty<(SkinWeights, Matrix4<f64>)> {
    let total: f64 = weights.iter().sum();
    if !total.is_finite() || weights.iter().any(|&weight| weight < 0.0) {
        bail!("a vertex has a weight that is not a number from 0 to 1");
    }
    let weights = if total > 0.0 { weights.map(|weight| weight / total) } else { [1.0, 0.0, 0.0, 0.0] };
    let mut influence = SkinWeights { joints: [0; 4], weights: weights.map(|weight| weight as f32) };
    let mut matrix = Matrix4::zeros();
    for slot in (0..4).filter(|&slot| weights[slot] > 0.0) {
        let (joint, inverse) = item(&bind.joints, "joint", indices[slot] as usize)?;
        influence.joints[slot] = *joint as u16;
        matrix += rest[*joint] * inverse.unwrap_or_else(Matrix4::identity) * weights[slot];
    }
    Ok((influence, matrix))
}

/// How many frames the clip has, and the time of each. glTF has only keys, at any times.
fn frames(scene: &SceneGraph, nodes: &[usize]) -> Faulty<(usize, f64)> {
    let moving = nodes.iter().copied().chain(scene.ancestry(nodes[0]));
    let mut times = Vec::from_iter(moving.flat_map(|node| scene.nodes[node].keyframes.times()));
    times.sort_by(f64::total_cmp);
    times.dedup();
    let Some(&last) = times.last() else { return Ok((0, 0.0)) };
    let gap = times.windows(2).map(|pair| pair[1] - pair[0]).fold(f64::INFINITY, f64::min);
    // Times are single precision, so the whole clip gives the rate better than one gap does.
    let rate = (last / gap).round() / last;
    let rate = if (rate - rate.round()).abs() < 1e-5 * rate { rate.round() } else { rate };
    let is_frame = |time: &f64| (time * rate - (time * rate).round()).abs() < 0.01;
    let rate = if RATES.contains(&rate) && times.iter().all(is_frame) { rate } else { USUAL_RATE };
    let frames = ((last * rate - 0.01).ceil().max(0.0) + 1.0) as usize;
    within_limit(frames.saturating_mul(nodes.len()), MAX_KEYS, "keys, which is frames times joints")?;
    Ok((frames, 1.0 / rate))
}
