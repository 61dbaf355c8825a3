//! A mesh as its node shows it: moved by its morph targets' default weights, and then by the joints of its skin.

use nalgebra::{Matrix4, Vector3};
use serde_json::Value;

use super::Document;
use super::accessor::Accessor;
use super::geometry::Meshes;
use super::schema::{self, item};
use super::skeleton::{Bind, weigh};
use crate::error::{Fault, Faulty};
use crate::read::{Job, Wanted, coordinate};
use crate::{Scene, Transform};

/// Joints whose matrices differ by less than this share are in the pose that the skin was bound in.
const BOUND: f64 = 1e-4;

/// The morph targets of one primitive that have any weight.
#[derive(Default)]
pub struct Morphs<'a>(Vec<(f64, Accessor<'a>)>);

impl<'a> Morphs<'a> {
    pub fn new(
        document: &'a Document,
        primitive: &schema::Primitive,
        weights: &Value,
        vertices: usize,
    ) -> Faulty<Self> {
        let mut morphs = Vec::new();
        for (index, target) in primitive.targets.iter().enumerate() {
            let weight = weights[index].as_f64().filter(|&weight| weight != 0.0);
            let Some((weight, shifts)) = weight.zip(target["POSITION"].as_u64()) else { continue };
            let shifts = document.accessor(shifts as usize, &["VEC3"])?;
            if shifts.count < vertices {
                return Err(Fault::malformed("a morph target has fewer vertices than its mesh"));
            }
            document.spend(vertices)?;
            morphs.push((weight, shifts));
        }
        Ok(Self(morphs))
    }

    pub fn moved(&self, vertex: usize, position: [f64; 3]) -> [f64; 3] {
        let shifts = self.0.iter().map(|(weight, shifts)| Vector3::from(shifts.get::<3>(vertex)) * *weight);
        shifts.fold(Vector3::from(position), |position, shift| position + shift).into()
    }
}

/// Gives a node its mesh, in its own coordinates. A skeleton poses its skin itself.
pub fn show(
    document: &Document,
    scene: &mut Scene,
    node: usize,
    meshes: &mut Meshes,
    job: &mut Job,
) -> Faulty<()> {
    let schema::Node { mesh: Some(mesh), skin, ref weights, .. } = document.root.nodes[node] else {
        return Ok(());
    };
    let skin = skin.filter(|_| job.wanted != Wanted::Skeleton);
    if skin.is_some_and(|skin| skin >= document.root.skins.len()) {
        job.note("a node names a skin that the file does not have, so no joints move its mesh");
    } else if let Some(skin) = skin {
        let skinned = show_skinned(document, scene, [node, mesh, skin], meshes, job);
        if job.or_refuse(skinned.map_err(|fault| fault.in_item("skin", skin))).is_some() {
            return Ok(());
        }
    }
    scene.nodes[node].mesh = match weights.is_array() {
        true => meshes.decode(document, mesh, weights, job).map(|mesh| meshes.add(mesh))?,
        false => meshes.load(document, mesh, job)?,
    };
    Ok(())
}

/// glTF places a skinned mesh by its joints alone, whatever the transform of its node.
fn show_skinned(
    document: &Document,
    scene: &mut Scene,
    [node, mesh, skin]: [usize; 3],
    meshes: &mut Meshes,
    job: &mut Job,
) -> Faulty<()> {
    let flat = || Fault::unsupported("the node of its mesh is scaled to nothing: give that a scale of 1");
    let to_node = scene.world_matrix(node, None).try_inverse().ok_or_else(flat)?;
    let nodes = &document.root.skins[skin].joints;
    let place =
        |&joint: &usize| item(&scene.nodes, "node", joint).map(|_| to_node * scene.world_matrix(joint, None));
    let places: Vec<Matrix4<f64>> = nodes.iter().map(place).collect::<Faulty<_>>()?;
    let bind = Bind::read(document, skin, |index, _| index)?;
    let (mut posed, weights) =
        meshes.load_weighted(document, mesh, &document.root.nodes[node].weights, job)?;
    let (mut first, mut is_bound) = (None, true);
    for (vertex, weights) in posed.vertices.iter_mut().zip(&weights) {
        let (_, matrix) = weigh(weights, &bind, &places)?;
        let (before, first) = (vertex.push(1.0), *first.get_or_insert(matrix));
        *vertex = (matrix * before).xyz();
        vertex.iter().try_for_each(|&value| coordinate(value).map(drop))?;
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
