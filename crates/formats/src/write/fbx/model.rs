//! Models, which are FBX's nodes.

use nalgebra::Vector3;

use super::document::{FbxDocument, ObjectId};
use super::property::{choice, flag, integer, keyable, number, properties, vector};
use crate::{Transform, angles_near};

pub const TRANSLATION: &str = "Lcl Translation";
pub const ROTATION: &str = "Lcl Rotation";
pub const SCALING: &str = "Lcl Scaling";
pub const VISIBILITY: &str = "Visibility";

/// The `InheritType` by which a parent's scale applies as it does in any product of matrices.
const INHERITS_SCALE: i32 = 1;

#[derive(Clone, Copy, PartialEq)]
pub enum ModelKind {
    Group,
    Mesh,
    Camera,
    /// With the size at which it is drawn.
    Joint(f64),
}

/// A mesh or a camera is yet to be connected to it. Its angles are in FBX's usual order, X first.
pub fn add(file: &mut FbxDocument, name: &str, kind: ModelKind, transform: &Transform) -> ObjectId {
    let degrees = angles_near(&transform.rotation, Vector3::zeros()).map(f64::to_degrees);
    let mut own = vec![
        choice("InheritType", INHERITS_SCALE),
        integer("DefaultAttributeIndex", 0),
        keyable(TRANSLATION, TRANSLATION, transform.translation.as_slice()),
        keyable(ROTATION, ROTATION, degrees.as_slice()),
        keyable(SCALING, SCALING, transform.scale.as_slice()),
        keyable(VISIBILITY, VISIBILITY, &[1.0]),
    ];
    if kind == ModelKind::Camera {
        // An FBX camera looks along its +X. Turned so, as Maya does it, its angles are those of one that looks along −Z.
        own.extend([flag("RotationActive", true), vector("PostRotation", [0.0, -90.0, 0.0])]);
    }
    let (subclass, attribute) = match kind {
        ModelKind::Group => ("Null", vec![record!("TypeFlags", "Null")]),
        ModelKind::Mesh => ("Mesh", Vec::new()),
        ModelKind::Camera => ("Camera", Vec::new()),
        ModelKind::Joint(size) => {
            ("LimbNode", vec![properties([number("Size", size)]), record!("TypeFlags", "Skeleton")])
        }
    };
    let children = [
        record!("Version", 232),
        properties(own),
        record!("Shading", true),
        record!("Culling", "CullingOff"),
    ];
    let model = file.add(["Model", "Model", subclass], name, children);
    if !attribute.is_empty() {
        let attribute = file.add(["NodeAttribute", "NodeAttribute", subclass], name, attribute);
        file.connect(attribute, model);
    }
    model
}
