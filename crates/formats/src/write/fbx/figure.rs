//! A figure as joints under a group that places them, and one skinned mesh.

use nalgebra::Isometry3;

use super::document::{FbxDocument, ObjectId, ROOT};
use super::geometry::GeometryShelf;
use super::model::{self, ModelKind};
use super::record::FbxRecord;
use crate::skeleton::Skin;
use crate::write::armature::Armature;
use crate::{Bounds, Figure, Transform};

/// The size at which joints are drawn, as a share of the figure's.
const JOINT_SIZE: f64 = 0.05;

/// Returns the model of each joint. They stand in the pose that the skin is bound in.
pub fn add(
    file: &mut FbxDocument,
    shelf: &mut GeometryShelf,
    figure: &Figure,
    armature: &Armature,
) -> Vec<ObjectId> {
    let group = model::add(file, &figure.name, ModelKind::Group, &armature.placement.into());
    file.connect(group, ROOT);
    let size =
        Bounds::of(armature.rest.iter().map(|it| it.translation.vector)).map_or(0.0, |it| it.size().max());
    let mut joints: Vec<ObjectId> = Vec::new();
    for (bone, rest) in figure.skeleton.joints.iter().zip(figure.skeleton.to_local(&armature.rest)) {
        let joint = model::add(file, &bone.name, ModelKind::Joint(JOINT_SIZE * size), &rest.into());
        file.connect(joint, bone.parent.map_or(group, |parent| joints[parent]));
        joints.push(joint);
    }
    let mut bound = vec![(group, armature.placement)];
    bound.extend(joints.iter().zip(&armature.rest).map(|(&joint, rest)| (joint, armature.placement * rest)));
    if !armature.skin.mesh.triangles.is_empty() {
        let name = format!("{}_skin", figure.name);
        let (model, geometry) = (
            model::add(file, &name, ModelKind::Mesh, &Transform::default()),
            shelf.add(file, &name, &armature.skin.mesh),
        );
        file.connect(model, group);
        geometry.connect(file, model);
        let skin = add_skin(file, figure, armature, &joints);
        file.connect(skin, geometry.id);
        bound.push((model, armature.placement));
    }
    let head =
        [record!("Type", "BindPose"), record!("Version", 100), record!("NbPoseNodes", bound.len() as i32)];
    let poses = bound
        .iter()
        .map(|(model, pose)| record!("PoseNode").with([record!("Node", *model), matrix("Matrix", pose)]));
    file.add(
        ["Pose", "Pose", "BindPose"],
        &format!("{}_bind_pose", figure.name),
        head.into_iter().chain(poses),
    );
    joints
}

/// Every joint has a cluster, even one that moves nothing, since programs take their rest poses from those.
fn add_skin(file: &mut FbxDocument, figure: &Figure, armature: &Armature, joints: &[ObjectId]) -> ObjectId {
    let own = [record!("Version", 101), record!("Link_DeformAcuracy", 50.0)];
    let skin = file.add(["Deformer", "Deformer", "Skin"], &format!("{}_deformer", figure.name), own);
    for (joint, (vertices, weights)) in clusters(&armature.skin, joints.len()).into_iter().enumerate() {
        let (rest, mut own) =
            (armature.rest[joint], vec![record!("Version", 100), record!("UserData", "", "")]);
        if !vertices.is_empty() {
            own.extend([record!("Indexes", vertices), record!("Weights", weights)]);
        }
        // The first takes the mesh's coordinates to the joint's, and the second those to the world's.
        own.extend([
            matrix("Transform", &rest.inverse()),
            matrix("TransformLink", &(armature.placement * rest)),
        ]);
        let cluster =
            file.add(["Deformer", "SubDeformer", "Cluster"], &figure.skeleton.joints[joint].name, own);
        file.connect(cluster, skin);
        file.connect(joints[joint], cluster);
    }
    skin
}

/// The vertices that each joint moves, and by what weights.
fn clusters(skin: &Skin, joints: usize) -> Vec<(Vec<i32>, Vec<f64>)> {
    let mut clusters = vec![(Vec::new(), Vec::new()); joints];
    for (influence, vertex) in skin.influences.iter().zip(0..) {
        for (joint, weight) in influence.joints.into_iter().zip(influence.weights).filter(|it| it.1 > 0.0) {
            let (vertices, weights) = &mut clusters[usize::from(joint)];
            vertices.push(vertex);
            weights.push(f64::from(weight));
        }
    }
    clusters
}

fn matrix(name: &'static str, pose: &Isometry3<f64>) -> FbxRecord {
    record!(name, pose.to_homogeneous().as_slice())
}
