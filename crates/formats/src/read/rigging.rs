//! From a scene's nodes and skins to a skeleton, alike for glTF and FBX.

use std::collections::BTreeSet;

use nalgebra::{Matrix4, Vector3};

use super::{ReadContext, check_coordinates, text};
use crate::error::{Fault, Faulty, Locate, within_limit};
use crate::skeleton::Skin;
use crate::{Bone, MAX_JOINTS, SceneGraph, Skeleton, find_name, split_rigid};

/// A joint of a skin, and the matrix from the mesh's coordinates to that joint's, if the file gives one.
pub type BoundJoint = (usize, Option<Matrix4<f64>>);

/// The nodes of a scene that are a skeleton's joints.
pub struct JointNodes {
    /// That of each joint, depth first.
    pub nodes: Vec<usize>,
    /// That of each node.
    pub joint_of: Vec<Option<usize>>,
}

impl JointNodes {
    /// These nodes, and all that join them into one tree.
    pub fn joining(scene: &SceneGraph, named: BTreeSet<usize>) -> Faulty<Self> {
        within_limit(named.len(), MAX_JOINTS, "joints")?;
        let mut below = vec![0; scene.nodes.len()];
        named.iter().flat_map(|&node| scene.ancestry(node)).for_each(|node| below[node] += 1);
        let top =
            named.first().and_then(|&node| scene.ancestry(node).find(|&node| below[node] == named.len()));
        let top = top.ok_or_else(|| Fault::malformed("the joints of its skin have no common root"))?;
        let nodes = Vec::from_iter(scene.subtree(top).into_iter().filter(|&node| below[node] > 0));
        within_limit(nodes.len(), MAX_JOINTS, "joints")?;
        let mut joint_of = vec![None; scene.nodes.len()];
        nodes.iter().enumerate().for_each(|(joint, &node)| joint_of[node] = Some(joint));
        Ok(Self { nodes, joint_of })
    }

    /// A skin says how its joints lay against each other, but in its mesh's coordinates, which may be turned or
    /// scaled. So its first joint stays where the nodes have it, and the others are placed against that one.
    pub fn rest_matrices<'a>(
        &self,
        scene: &SceneGraph,
        binds: impl Iterator<Item = &'a [BoundJoint]>,
    ) -> Faulty<Vec<Matrix4<f64>>> {
        let (Self { nodes, joint_of }, binds) = (self, Vec::from_iter(binds));
        let mut bound = vec![None; nodes.len()];
        for (index, bind) in binds.iter().enumerate().rev() {
            for (joint, inverse) in *bind {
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

    /// The joint that a node hangs from, and the map from the node's coordinates to that joint's.
    pub fn carrier(&self, scene: &SceneGraph, node: usize) -> Option<(usize, Matrix4<f64>)> {
        let joint = scene.ancestry(node).find_map(|node| self.joint_of[node])?;
        let between = scene.ancestry(node).take_while(|&node| self.joint_of[node].is_none());
        Some((
            joint,
            between.fold(Matrix4::identity(), |below, node| scene.nodes[node].transform.matrix() * below),
        ))
    }

    /// With no clip.
    pub fn into_skeleton(self, scene: SceneGraph, rest: &[Matrix4<f64>], skin: Skin) -> Skeleton {
        let bone = |(&node, rest): (&usize, &Matrix4<f64>)| Bone {
            name: scene.nodes[node].name.clone(),
            parent: scene.nodes[node].parent.and_then(|parent| self.joint_of[parent]),
            rest: split_rigid(rest).0,
            end: None,
            node,
            channels: None,
        };
        let joints = self.nodes.iter().zip(rest).map(bone).collect();
        let mut skeleton =
            Skeleton { joints, frames: 0, frame_time: 0.0, clips: Vec::new(), scene, skin: None };
        find_ends(&mut skeleton, &skin);
        skeleton.skin = (!skin.mesh.triangles.is_empty()).then_some(skin);
        skeleton
    }
}

/// The place among `names` of the clip that is `wanted`, or else of the `usual` one, or else 0.
pub fn choose_clip(
    names: &[String],
    wanted: Option<&str>,
    usual: Option<usize>,
    cx: &mut ReadContext,
) -> Faulty<usize> {
    let Some(wanted) = wanted else {
        let chosen = usual.unwrap_or(0);
        if names.len() > 1 {
            cx.note(format!("of its {} clips, {} is used", names.len(), text::quoted(&names[chosen])));
        }
        return Ok(chosen);
    };
    find_name(names.iter(), wanted).ok_or_else(|| {
        let known = Vec::from_iter(names.iter().take(20).map(|name| text::quoted(name))).join(", ");
        let known = if known.is_empty() { "none" } else { &known };
        Fault::unsupported(format!("it has no clip {}: it has {known}", text::quoted(wanted)))
    })
}

/// These files have no ends. A last bone is taken to point at the middle of the vertices that it mostly moves, and to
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
