//! A figure as it is written: rigid joints in the output's unit, and one mesh that follows them.

use nalgebra::{Isometry3, Matrix4, Vector3};

use super::keep_sign;
use crate::skeleton::Skin;
use crate::{Figure, Mesh, Skeleton, Space, Timeline, Transform};

/// Half the width of a bone that is drawn, as a share of its length.
const BONE_WIDTH: f64 = 0.1;

/// Where along a drawn bone it is widest.
const BONE_WAIST: f64 = 0.15;

/// All but `placement` is in the skeleton's axes.
pub struct Armature {
    pub placement: Isometry3<f64>,
    /// The pose that the skin is in.
    pub rest: Vec<Isometry3<f64>>,
    /// For each joint, its keys against its parent.
    pub keys: Vec<Vec<Transform>>,
    pub skin: Skin,
}

impl Armature {
    pub fn new(figure: &Figure, timeline: &Timeline, space: Space) -> Self {
        let (skeleton, (placement, scale)) = (&*figure.skeleton, placement(figure, space));
        let scaled = |pose: Vec<Isometry3<f64>>| {
            let scaled = |it: Isometry3<f64>| {
                Isometry3::from_parts((it.translation.vector * scale).into(), it.rotation)
            };
            Vec::from_iter(pose.into_iter().map(scaled))
        };
        let local = |key: usize| {
            skeleton.to_local(&scaled(figure.pose(key))).into_iter().map(Transform::from).collect()
        };
        let mut skin = skeleton.skin.clone().unwrap_or_else(|| skin_of_shapes(figure));
        skin.mesh.vertices.iter_mut().for_each(|vertex| *vertex *= scale);
        let keys = by_joint((0..timeline.keys()).map(local));
        Self { placement, rest: scaled(skeleton.rest()), keys, skin }
    }
}

/// The map from the skeleton's coordinates to the output's: a scale, and then a rigid move.
pub fn placement(figure: &Figure, space: Space) -> (Isometry3<f64>, f64) {
    let Isometry3 { rotation, translation } = figure.placement.isometry;
    let rigid = Isometry3::from_parts(space.point(&translation.vector).into(), space.turn() * rotation);
    (rigid, figure.placement.scaling() * space.units_a_metre())
}

/// Turns the joints of each key into the keys of each joint.
pub fn by_joint(keys: impl Iterator<Item = Vec<Transform>>) -> Vec<Vec<Transform>> {
    let mut joints: Vec<Vec<Transform>> = Vec::new();
    for key in keys {
        joints.resize(key.len(), Vec::new());
        joints.iter_mut().zip(key).for_each(|(keys, transform)| keys.push(transform));
    }
    joints.iter_mut().for_each(|keys| keep_sign(keys.iter_mut().map(|key| &mut key.rotation)));
    joints
}

fn skin_of_shapes(figure: &Figure) -> Skin {
    if figure.shapes.is_empty() {
        return skin_of_bones(&figure.skeleton);
    }
    let (mut skin, from_metres) = (Skin::default(), Matrix4::new_scaling(1.0 / figure.placement.scaling()));
    for (joint, mesh) in &figure.shapes {
        let to_rest = figure.skeleton.joints[*joint].rest.to_homogeneous() * from_metres;
        skin.attach(*joint, &mesh.welded().transformed(&to_rest));
    }
    skin
}

fn skin_of_bones(skeleton: &Skeleton) -> Skin {
    let mut skin = Skin::default();
    for (joint, bone) in skeleton.joints.iter().enumerate() {
        let head = bone.rest.translation.vector;
        let children =
            skeleton.children(joint).map(|child| skeleton.joints[child].rest.translation.vector - head);
        for along in children.chain(bone.end.map(|end| bone.rest.rotation * end)) {
            skin.attach(joint, &octahedron(head, along));
        }
    }
    skin
}

/// Empty for a bone of no length.
fn octahedron(head: Vector3<f64>, along: Vector3<f64>) -> Mesh {
    let Some(across) = along.cross(&Vector3::ith(along.iamin(), 1.0)).try_normalize(1e-12) else {
        return Mesh::default();
    };
    let (u, v) = (across * along.norm() * BONE_WIDTH, along.cross(&across) * BONE_WIDTH);
    let waist = [u, v, -u, -v].map(|side| head + along * BONE_WAIST + side);
    let triangles = (0..4).flat_map(|n| [[4, (n + 1) % 4, n], [5, n, (n + 1) % 4]]).collect();
    Mesh::bare(waist.into_iter().chain([head, head + along]).collect(), triangles)
}
