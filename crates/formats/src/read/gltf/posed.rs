//! A mesh as its node shows it: moved by its morph targets' default weights, and then by the joints of its skin.

use nalgebra::Matrix4;

use super::Gltf;

use super::geometry::MeshLoader;
use super::schema::{self, item};
use super::skeleton::{Bind, weigh};
use crate::error::{Fault, Faulty, Locate};
use crate::read::{ReadContext, Wanted, check_coordinates};
use crate::{SceneGraph, Transform};

/// Joints whose matrices differ by less than this share are in the pose that the skin was bound in.
const BOUND: f64 = 1e-4;

/// Gives a node its mesh, in its own coordinates. A skeleton poses its skin itself.
pub fn show(
    gltf: &Gltf,
    scene: &mut SceneGraph,
    node: usize,
    meshes: &mut MeshLoader,
    cx: &mut ReadContext,
) -> Faulty<()> {
    let schema::GltfNode { mesh: Some(mesh), skin, ref weights, .. } = gltf.root.nodes[node] else {
        return Ok(());
    };
    let skin = skin.filter(|_| cx.wanted != Wanted::Skeleton && !cx.files.unposed);
    if skin.is_some_and(|skin| skin >= gltf.root.skins.len()) {
        cx.note("a node names a skin that the file does not have, so no joints move its mesh");
    } else if let Some(skin) = skin {
        let skinned = show_skinned(gltf, scene, [node, mesh, skin], meshes, cx);
        if cx.or_refuse(skinned.in_item("skin", skin)).is_some() {
            return Ok(());
        }
    }
    scene.nodes[node].mesh = match weights.is_array() {
        true => meshes.decode(gltf, mesh, weights, cx).map(|mesh| meshes.add(mesh))?,
        false => meshes.load(gltf, mesh, cx)?,
    };
    Ok(())
}

/// glTF places a skinned mesh by its joints alone, whatever the transform of its node.
fn show_skinned(
    gltf: &Gltf,
    scene: &mut SceneGraph,
    [node, mesh, skin]: [usize; 3],
    meshes: &mut MeshLoader,
    cx: &mut ReadContext,
) -> Faulty<()> {
    let flat = || Fault::unsupported("the node of its mesh is scaled to nothing: give that a scale of 1");
    let to_node = scene.world_matrix(node, None).try_inverse().ok_or_else(flat)?;
    let nodes = &gltf.root.skins[skin].joints;
    let place =
        |&joint: &usize| item(&scene.nodes, "node", joint).map(|_| to_node * scene.world_matrix(joint, None));
    let places: Vec<Matrix4<f64>> = nodes.iter().map(place).collect::<Faulty<_>>()?;
    let bind = Bind::read(gltf, skin, |index, _| index)?;
    let (mut posed, weights) = meshes.load_weighted(gltf, mesh, &gltf.root.nodes[node].weights, cx)?;
    let (mut first, mut is_bound) = (None, true);
    for (vertex, weights) in posed.vertices.iter_mut().zip(&weights) {
        let (_, matrix) = weigh(weights, &bind, &places)?;
        let (before, first) = (vertex.push(1.0), *first.get_or_insert(matrix));
        *vertex = (matrix * before).xyz();
        check_coordinates(vertex.iter())?;
        is_bound &= (matrix - first).amax() <= BOUND * first.amax();
    }
    let whole = first.filter(|it| is_bound && Transform::can_hold(&it.fixed_view::<3, 3>(0, 0).into_owned()));
    // A mirror would leave the triangles inside out.
    if first.is_some_and(|matrix| matrix.determinant() < 0.0) {
        (0..posed.triangles.len()).for_each(|triangle| posed.turn_over(triangle));
    }
    let node = &mut scene.nodes[node];
    (node.mesh, node.skin_transform) = (meshes.add(posed), whole.as_ref().map(Transform::from_matrix));
    Ok(())
}
