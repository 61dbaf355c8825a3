//! `ufbx`'s values as ours.

use nalgebra::{Matrix4, Quaternion, UnitQuaternion, Vector3};

use crate::read::text;
use crate::{FilePlace, Transform};

pub fn vector(v: ufbx::Vec3) -> Vector3<f64> {
    Vector3::new(v.x, v.y, v.z)
}

#[rustfmt::skip]
pub fn matrix(m: &ufbx::Matrix) -> Matrix4<f64> {
    Matrix4::new(
        m.m00, m.m01, m.m02, m.m03,
        m.m10, m.m11, m.m12, m.m13,
        m.m20, m.m21, m.m22, m.m23,
        0.0, 0.0, 0.0, 1.0,
    )
}

pub fn transform(own: &ufbx::Transform) -> Transform {
    let ufbx::Quat { x, y, z, w } = own.rotation;
    let rotation = UnitQuaternion::from_quaternion(Quaternion::new(w, x, y, z));
    Transform { translation: vector(own.translation), rotation, scale: vector(own.scale) }
}

/// In the scene. `None` for the implied root.
pub fn node_index(node: &ufbx::Node) -> Option<usize> {
    (node.element.typed_id as usize).checked_sub(1)
}

pub fn place(node: &ufbx::Node) -> FilePlace {
    FilePlace::Item(format!("node {}", text::quoted(&node.element.name)))
}
