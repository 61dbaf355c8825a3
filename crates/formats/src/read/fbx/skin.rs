//! How joints move a mesh's vertices.

use nalgebra::Matrix4;

use super::convert::matrix;
use crate::skeleton::SkinWeights;

pub fn of(mesh: &ufbx::Mesh) -> Option<&ufbx::SkinDeformer> {
    mesh.skin_deformers.into_iter().find(|skin| !skin.clusters.is_empty())
}

/// The map from a vertex to the world when nothing is animated, by dual quaternions if the skin uses those. One that
/// no joint moves follows its node.
pub fn posed(skin: &ufbx::SkinDeformer, vertex: usize, node: &ufbx::Node) -> Matrix4<f64> {
    let own = &node.geometry_to_world;
    matrix(&if vertex < skin.vertices.count { ufbx::get_skin_vertex_matrix(skin, vertex, own) } else { *own })
}

/// The cluster and the weight of each joint that moves a vertex, the strongest first.
fn weights(skin: &ufbx::SkinDeformer, vertex: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
    let range =
        |it: &ufbx::SkinVertex| it.weight_begin as usize..it.weight_begin as usize + it.num_weights as usize;
    let own = skin.vertices.get(vertex).and_then(|it| skin.weights.get(range(it))).unwrap_or_default();
    let own = own.iter().map(|it| (it.cluster_index as usize, it.weight));
    own.filter(|&(cluster, weight)| cluster < skin.clusters.count && weight > 0.0 && weight.is_finite())
}

/// The mean, by a vertex's weights, of a matrix for each cluster. `None` if no joint moves it.
pub fn blend(skin: &ufbx::SkinDeformer, vertex: usize, matrices: &[Matrix4<f64>]) -> Option<Matrix4<f64>> {
    let total: f64 = weights(skin, vertex).map(|(_, weight)| weight).sum();
    (total > 0.0)
        .then(|| weights(skin, vertex).map(|(cluster, weight)| matrices[cluster] * (weight / total)).sum())
}

/// The four strongest. `joints` has that of each cluster, and a vertex with no weight follows the first.
pub fn influence(skin: &ufbx::SkinDeformer, vertex: usize, joints: &[usize]) -> SkinWeights {
    let mut influence = SkinWeights { joints: [joints[0] as u16, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] };
    let strongest = weights(skin, vertex).take(4);
    let total: f64 = strongest.clone().map(|(_, weight)| weight).sum();
    for (slot, (cluster, weight)) in strongest.enumerate() {
        (influence.joints[slot], influence.weights[slot]) = (joints[cluster] as u16, (weight / total) as f32);
    }
    influence
}
