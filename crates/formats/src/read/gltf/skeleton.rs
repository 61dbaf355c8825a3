//! The skeleton of a glTF file: the joints of its largest skin, and of the skins that share joints with that.

use std::collections::BTreeSet;

use nalgebra::{Matrix4, Vector3};

use super::Gltf;
use super::geometry::{MeshLoader, Weights};
use super::schema::{self, item};
use crate::error::{Fault, Faulty, Locate, within_limit};
use crate::read::{ReadContext, check_coordinates, text};
use crate::skeleton::{Skin, SkinWeights};
use crate::{Bone, MAX_JOINTS, MAX_KEYS, SceneGraph, Skeleton, find_name, split_rigid};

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
    let chosen = match wanted {
        Some(wanted) => find_name(names.iter(), wanted).ok_or_else(|| {
            let known = Vec::from_iter(names.iter().take(20).map(|name| text::quoted(name))).join(", ");
            let known = if known.is_empty() { "none" } else { &known };
            Fault::unsupported(format!("it has no clip {}: it has {known}", text::quoted(wanted)))
        })?,
        None => root.animations.iter().position(|it| it.channels.iter().any(moves)).unwrap_or(0),
    };
    if wanted.is_none() && names.len() > 1 {
        cx.note(format!("of its {} clips, {} is used", names.len(), text::quoted(&names[chosen])));
    }
    let others = root.animations.iter_mut().enumerate().filter(|(index, _)| *index != chosen);
    others.for_each(|(_, animation)| animation.channels.clear());
    Ok(names)
}

pub fn read(gltf: &Gltf, scene: SceneGraph, cx: &mut ReadContext) -> Faulty<Skeleton> {
    let skins = choose_skins(gltf, &scene, cx)?;
    let nodes = joint_nodes(&scene, skins.iter().flat_map(|&skin| &gltf.root.skins[skin].joints))?;
    let mut joint_of = vec![None; scene.nodes.len()];
    nodes.iter().enumerate().for_each(|(joint, &node)| joint_of[node] = Some(joint));
    let bind =
        |&skin: &usize| Bind::read(gltf, skin, |_, node| joint_of[node].unwrap_or(0)).in_item("skin", skin);
    let binds: Vec<Bind> = skins.iter().map(bind).collect::<Faulty<_>>()?;
    let rest = rest_matrices(&scene, &nodes, &joint_of, &binds)?;
    let bone = |(&node, rest): (&usize, &Matrix4<f64>)| Bone {
        name: scene.nodes[node].name.clone(),
        parent: scene.nodes[node].parent.and_then(|parent| joint_of[parent]),
        rest: split_rigid(rest).0,
        end: None,
        node,
        channels: None,
    };
    let joints = nodes.iter().zip(&rest).map(bone).collect();
    let skin = read_skin(gltf, &scene, &joint_of, &binds, &rest, cx)?;
    let (frames, frame_time) = frames(&scene, &nodes)?;
    let mut skeleton = Skeleton { joints, frames, frame_time, clips: Vec::new(), scene, skin: None };
    find_ends(&mut skeleton, &skin);
    skeleton.skin = (!skin.mesh.triangles.is_empty()).then_some(skin);
    Ok(skeleton)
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

/// These nodes and all that join them into one tree, depth first.
fn joint_nodes<'a>(scene: &SceneGraph, named: impl Iterator<Item = &'a usize>) -> Faulty<Vec<usize>> {
    let named = BTreeSet::from_iter(named.copied());
    within_limit(named.len(), MAX_JOINTS, "joints")?;
    let mut below = vec![0; scene.nodes.len()];
    named.iter().flat_map(|&node| scene.ancestry(node)).for_each(|node| below[node] += 1);
    let top = named.first().and_then(|&node| scene.ancestry(node).find(|&node| below[node] == named.len()));
    let top = top.ok_or_else(|| Fault::malformed("the joints of its skin have no common root"))?;
    let nodes = Vec::from_iter(scene.subtree(top).into_iter().filter(|&node| below[node] > 0));
    within_limit(nodes.len(), MAX_JOINTS, "joints").map(|()| nodes)
}

/// One of the file's skins.
pub struct Bind {
    skin: usize,
    /// Each joint, and the matrix from the mesh's coordinates to that joint's, if the file gives one.
    joints: Vec<(usize, Option<Matrix4<f64>>)>,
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

/// A skin says how its joints lay against each other, but in its mesh's coordinates, which may be turned or
/// scaled. So its first joint stays where the nodes have it, and the others are placed against that one.
fn rest_matrices(
    scene: &SceneGraph,
    nodes: &[usize],
    joint_of: &[Option<usize>],
    binds: &[Bind],
) -> Faulty<Vec<Matrix4<f64>>> {
    let mut bound = vec![None; nodes.len()];
    for (index, bind) in binds.iter().enumerate().rev() {
        for (joint, inverse) in &bind.joints {
            bound[*joint] = inverse.and_then(|it| Some((index, it, it.try_inverse()?))).or(bound[*joint]);
        }
    }
    let mut mesh_to_world = vec![None; binds.len()];
    let mut rest: Vec<Matrix4<f64>> = Vec::new();
    for (&node, bound) in nodes.iter().zip(bound) {
        let unbound = match scene.nodes[node].parent.and_then(|parent| joint_of[parent]) {
            Some(parent) => rest[parent] * scene.nodes[node].transform.matrix(),
            None => scene.world_matrix(node, None),
        };
        let matrix = bound.map_or(unbound, |(index, inverse, matrix)| {
            *mesh_to_world[index].get_or_insert(unbound * inverse) * matrix
        });
        check_coordinates(&matrix).in_item("node", node)?;
        rest.push(matrix);
    }
    Ok(rest)
}

/// The skinned meshes, and the rigid ones that hang from a joint, such as a hat.
fn read_skin(
    gltf: &Gltf,
    scene: &SceneGraph,
    joint_of: &[Option<usize>],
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
            let Some(joint) = scene.ancestry(node).find_map(|node| joint_of[node]) else { continue };
            let between = scene.ancestry(node).take_while(|&node| joint_of[node].is_none());
            let local =
                between.fold(Matrix4::identity(), |below, node| scene.nodes[node].transform.matrix() * below);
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
    [indices, weights]: &Weights,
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

/// glTF has no ends. A last bone is taken to point at the middle of the vertices that it mostly moves, and to
/// reach the farthest of them.
fn find_ends(skeleton: &mut Skeleton, skin: &Skin) {
    let mut owned: Vec<Vec<Vector3<f64>>> = vec![Vec::new(); skeleton.joints.len()];
    for (vertex, influence) in skin.mesh.vertices.iter().zip(&skin.influences) {
        if let Some(slot) = influence.weights.iter().position(|&weight| weight > 0.5) {
            let joint = usize::from(influence.joints[slot]);
            owned[joint].push(skeleton.joints[joint].rest.inverse_transform_point(&(*vertex).into()).coords);
        }
    }
    skeleton.joints.iter().filter_map(|bone| bone.parent).for_each(|parent| owned[parent].clear());
    for (bone, points) in skeleton.joints.iter_mut().zip(owned) {
        let direction = points.iter().sum::<Vector3<f64>>().try_normalize(1e-12);
        bone.end = direction.map(|along| along * points.iter().fold(0.0, |most, p| along.dot(p).max(most)));
    }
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
