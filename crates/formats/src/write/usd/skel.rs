//! A figure as UsdSkel: a skeleton, its animation, and one skinned mesh.

use std::io;

use nalgebra::{Isometry3, Matrix4, Vector3};

use super::encoder::{AttributeSpec, Datum, Metadatum, PrimHeader};
use super::mesh::extent;
use super::writer::{UsdWriter, identifier, label, matrices, quaternion};
use crate::names::UniqueNames;
use crate::skeleton::Skin;
use crate::write::armature::Armature;
use crate::{Bounds, Figure, Skeleton, Transform};

const BINDS: &str = "SkelBindingAPI";

impl UsdWriter<'_> {
    /// The root must be the prim that is open.
    pub fn figure(&mut self, figure: &Figure) -> io::Result<()> {
        let armature = Armature::new(figure, self.timeline, self.space);
        let prim = self.names.unique(&identifier(&figure.name));
        let [skeleton, animation, skin] =
            ["skeleton", "animation", "skin"].map(|part| self.names.unique(&format!("{prim}_{part}")));
        let (path, joints) = (format!("{}/{prim}/{skeleton}", self.root), joint_paths(&figure.skeleton));
        self.layer.open(&PrimHeader::def("SkelRoot", &prim).with(label(&prim, &figure.name)))?;
        self.transform(&[armature.placement.into()], &[])?;
        if let Some(bounds) = reach(&figure.skeleton, &armature) {
            self.set("float3[] extent", extent(bounds))?;
        }
        self.layer.open(&PrimHeader::def("Skeleton", &skeleton).with([Metadatum::Schemas(vec![BINDS])]))?;
        self.set("uniform token[] joints", Datum::Words(joints.clone()))?;
        let names = figure.skeleton.joints.iter().map(|bone| bone.name.clone());
        self.set("uniform token[] jointNames", Datum::Words(names.collect()))?;
        let poses = |all: &[Isometry3<f64>]| matrices(all.iter().map(|pose| pose.to_homogeneous()));
        self.set("uniform matrix4d[] bindTransforms", poses(&armature.rest))?;
        self.set("uniform matrix4d[] restTransforms", poses(&figure.skeleton.to_local(&armature.rest)))?;
        self.layer.relationship("skel:animationSource", &[format!("{path}/{animation}")], &[])?;
        self.joint_motion(&animation, joints, &armature)?;
        self.layer.close()?;
        self.skin(&skin, path, &armature.skin)?;
        self.layer.close()
    }

    fn joint_motion(&mut self, name: &str, joints: Vec<String>, armature: &Armature) -> io::Result<()> {
        let keys = Vec::from_iter(0..self.timeline.keys());
        let at = |key: usize| armature.keys.iter().map(move |keys| &keys[key]);
        self.layer.open(&PrimHeader::def("SkelAnimation", name))?;
        self.set("half3[] scales", Datum::Numbers(vec![1.0; 3 * joints.len()]))?;
        self.set("uniform token[] joints", Datum::Words(joints))?;
        self.animate("float3[] translations", &keys, |key| {
            Datum::of(at(key).flat_map(|it| it.translation.data.0[0]))
        })?;
        self.animate("quatf[] rotations", &keys, |key| {
            Datum::of(at(key).flat_map(|it| quaternion(&it.rotation)))
        })?;
        self.layer.close()
    }

    fn skin(&mut self, name: &str, skeleton: String, skin: &Skin) -> io::Result<()> {
        self.mesh(name, &skin.mesh, false, &[BINDS], |writer| {
            let joints = Datum::of(skin.influences.iter().flat_map(|influence| influence.joints));
            let weights = Datum::of(skin.influences.iter().flat_map(|influence| influence.weights));
            for (declaration, values) in [
                ("int[] primvars:skel:jointIndices", joints),
                ("float[] primvars:skel:jointWeights", weights),
            ] {
                let mut attribute = AttributeSpec::new(declaration, values).over("vertex");
                attribute.metadata.push(Metadatum::Int("elementSize", 4));
                writer.layer.attribute(attribute)?;
            }
            writer.set("matrix4d primvars:skel:geomBindTransform", matrices([Matrix4::identity()]))?;
            writer.layer.relationship("skel:skeleton", &[skeleton], &[])
        })
    }
}

/// UsdSkel reads the hierarchy from them.
fn joint_paths(skeleton: &Skeleton) -> Vec<String> {
    let (mut names, mut paths) = (UniqueNames::new('_'), Vec::<String>::new());
    for bone in &skeleton.joints {
        let name = names.unique(&identifier(&bone.name));
        paths.push(bone.parent.map_or(name.clone(), |parent| format!("{}/{name}", paths[parent])));
    }
    paths
}

/// A box that holds the skin at every key, since a viewer hides a figure whose box is out of sight.
fn reach(skeleton: &Skeleton, armature: &Armature) -> Option<Bounds> {
    let vertices = armature.skin.mesh.vertices.iter().zip(&armature.skin.influences);
    let reaches = vertices.flat_map(|(vertex, influence)| {
        let joints = influence.joints.into_iter().zip(influence.weights).filter(|(_, weight)| *weight > 0.0);
        joints.map(move |(joint, _)| (vertex - armature.rest[usize::from(joint)].translation.vector).norm())
    });
    let margin = Vector3::repeat(reaches.fold(0.0, f64::max));
    let places = (0..armature.keys[0].len()).flat_map(|key| {
        let rigid = |it: Transform| Isometry3::from_parts(it.translation.into(), it.rotation);
        let local = armature.keys.iter().map(|keys| rigid(keys[key]));
        skeleton.to_world(&Vec::from_iter(local)).into_iter().map(|pose| pose.translation.vector)
    });
    Bounds::of(places).map(|Bounds { min, max }| Bounds { min: min - margin, max: max + margin })
}
