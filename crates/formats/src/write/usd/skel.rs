//! A figure as UsdSkel: a skeleton, its animation, and one skinned mesh.

use std::io;

use nalgebra::{Isometry3, Vector3};

use super::{UsdWriter, identifier, label, quaternion, string, triple};
use crate::names::UniqueNames;
use crate::skeleton::Skin;
use crate::write::armature::Armature;
use crate::write::rig::RigNode;
use crate::{Bounds, Figure, Skeleton, Transform};

const BINDS: &str = "\"SkelBindingAPI\"";

impl UsdWriter<'_> {
    /// `root` is the path of the prim that is open.
    pub(super) fn figure(&mut self, root: &str, figure: &Figure) -> io::Result<()> {
        let armature = Armature::new(figure, self.timeline, self.space);
        let prim = self.names.unique(&identifier(&figure.name));
        let [skeleton, animation, skin] =
            ["skeleton", "animation", "skin"].map(|part| self.names.unique(&format!("{prim}_{part}")));
        let (path, joints) = (format!("{root}/{prim}/{skeleton}"), joint_paths(&figure.skeleton));
        self.open(format_args!("def SkelRoot \"{prim}\"{} {{", label(&prim, &figure.name)))?;
        self.transform(&RigNode { keys: vec![armature.placement.into()], ..RigNode::default() }, &[])?;
        if let Some(Bounds { min, max }) = extent(&figure.skeleton, &armature) {
            self.array("float3[] extent", [min, max].map(|corner| triple(corner.cast::<f32>())), "")?;
        }
        self.open(format_args!("def Skeleton \"{skeleton}\" (prepend apiSchemas = [{BINDS}]) {{"))?;
        self.array("uniform token[] joints", &joints, "")?;
        let names = figure.skeleton.joints.iter().map(|bone| string(&bone.name));
        self.array("uniform token[] jointNames", names, "")?;
        self.array("uniform matrix4d[] bindTransforms", armature.rest.iter().map(matrix), "")?;
        let rest = figure.skeleton.to_local(&armature.rest);
        self.array("uniform matrix4d[] restTransforms", rest.iter().map(matrix), "")?;
        self.line(format_args!("rel skel:animationSource = <{path}/{animation}>"))?;
        self.open(format_args!("def SkelAnimation \"{animation}\" {{"))?;
        self.array("uniform token[] joints", &joints, "")?;
        self.joint_samples("float3[] translations", &armature, |key| triple(key.translation.cast::<f32>()))?;
        self.joint_samples("quatf[] rotations", &armature, quaternion)?;
        self.array("half3[] scales", joints.iter().map(|_| "(1, 1, 1)"), "")?;
        self.close("}")?;
        self.close("}")?;
        self.skin(&skin, &path, &armature.skin)?;
        self.close("}")
    }

    fn joint_samples(
        &mut self,
        declaration: &str,
        armature: &Armature,
        value: fn(&Transform) -> String,
    ) -> io::Result<()> {
        let at = |key: usize| Vec::from_iter(armature.keys.iter().map(|keys| value(&keys[key]))).join(", ");
        self.samples(declaration, &Vec::from_iter(0..self.timeline.keys()), |key| format!("[{}]", at(key)))
    }

    fn skin(&mut self, name: &str, skeleton: &str, skin: &Skin) -> io::Result<()> {
        const FOUR_A_VERTEX: &str = " (elementSize = 4; interpolation = \"vertex\")";
        self.mesh(name, &skin.mesh, &[BINDS], |stage| {
            let joints = skin.influences.iter().flat_map(|influence| influence.joints);
            stage.array("int[] primvars:skel:jointIndices", joints, FOUR_A_VERTEX)?;
            let weights = skin.influences.iter().flat_map(|influence| influence.weights);
            stage.array("float[] primvars:skel:jointWeights", weights, FOUR_A_VERTEX)?;
            let unmoved = matrix(&Isometry3::identity());
            stage.line(format_args!("matrix4d primvars:skel:geomBindTransform = {unmoved}"))?;
            stage.line(format_args!("rel skel:skeleton = <{skeleton}>"))
        })
    }
}

/// Each joint's path, in quotes. UsdSkel reads the hierarchy from them.
fn joint_paths(skeleton: &Skeleton) -> Vec<String> {
    let (mut names, mut paths) = (UniqueNames::new('_'), Vec::<String>::new());
    for bone in &skeleton.joints {
        let name = names.unique(&identifier(&bone.name));
        paths.push(bone.parent.map_or(name.clone(), |parent| format!("{}/{name}", paths[parent])));
    }
    paths.iter().map(|path| string(path)).collect()
}

/// USD multiplies rows by matrices, so it lists what are columns here.
fn matrix(pose: &Isometry3<f64>) -> String {
    let columns: [[f64; 4]; 4] = pose.to_homogeneous().into();
    format!("({})", columns.map(|[x, y, z, w]| format!("({x:?}, {y:?}, {z:?}, {w:?})")).join(", "))
}

/// A box that holds the skin at every key, since a viewer hides a figure whose box is out of sight.
fn extent(skeleton: &Skeleton, armature: &Armature) -> Option<Bounds> {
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
