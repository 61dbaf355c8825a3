//! The hierarchy, with each node's origin at its pivot.

use nalgebra::{Matrix3, Vector3};

use super::convert::{node_index, place, transform};
use crate::error::{Faulty, Locate, within_limit};
use crate::names::UniqueNames;
use crate::read::{ReadContext, check_coordinates};
use crate::scene::MAX_NODES;
use crate::{SceneGraph, SceneNode, StatedSpace, Transform, UpAxis};

/// The file's nodes, in the scene's order.
pub fn of(file: &ufbx::Scene) -> impl Iterator<Item = &ufbx::Node> {
    file.nodes.into_iter().skip(1)
}

/// The rotation pivot of each of `ufbx`'s nodes, in its own coordinates. That is what an artist takes for a node's
/// origin: once Maya has frozen a prop's transforms, its true origin is the world's.
#[derive(Default)]
pub struct Pivots(Vec<Vector3<f64>>);

impl Pivots {
    pub fn of(file: &ufbx::Scene) -> Self {
        let pivot = |node: &ufbx::Node| {
            // A camera sees from its true origin.
            let own = node.element.props.find_prop("RotationPivot").filter(|_| node.camera.is_none());
            own.map(|it| Vector3::new(it.value_vec4.x, it.value_vec4.y, it.value_vec4.z)).unwrap_or_default()
        };
        Self(file.nodes.into_iter().map(pivot).collect())
    }

    pub fn at(&self, node: &ufbx::Node) -> Vector3<f64> {
        self.0.get(node.element.typed_id as usize).copied().unwrap_or_default()
    }

    /// A node's transform, from its own pivot to its parent's.
    pub fn between(&self, node: &ufbx::Node, local: &ufbx::Transform) -> Faulty<Transform> {
        let mut local = transform(local);
        let above = node.parent.as_deref().map(|parent| self.at(parent)).unwrap_or_default();
        local.translation += local.rotation * local.scale.component_mul(&self.at(node)) - above;
        check_coordinates(local.matrix().iter()).at(|| place(node)).map(|()| local)
    }
}

/// With names and transforms, and nothing else.
pub fn hierarchy(file: &ufbx::Scene, pivots: &Pivots, cx: &mut ReadContext) -> Faulty<SceneGraph> {
    within_limit(file.nodes.count - 1, MAX_NODES, "nodes")?;
    let children = |node: &ufbx::Node| node.children.into_iter().filter_map(node_index).collect();
    let stated = space(&file.settings, cx)?;
    let mut scene = SceneGraph { roots: children(&file.root_node), stated, ..SceneGraph::default() };
    for (node, name) in of(file).zip(UniqueNames::new('.').assign(of(file).map(wanted_name))) {
        cx.check_name(&name, place(node));
        scene.nodes.push(SceneNode {
            name,
            parent: node.parent.as_deref().and_then(node_index),
            children: children(node),
            transform: pivots.between(node, &node.local_transform)?,
            ..SceneNode::default()
        });
    }
    Ok(scene)
}

/// With whether it is the node's own.
fn wanted_name(node: &ufbx::Node) -> (bool, String) {
    match node.parent.as_deref() {
        Some(parent) if node.is_scale_helper => (false, format!("{}_scale", parent.element.name)),
        _ if node.element.name.trim().is_empty() => (false, format!("node{}", node.element.typed_id)),
        _ => (true, node.element.name.to_string()),
    }
}

fn space(settings: &ufbx::SceneSettings, cx: &mut ReadContext) -> Faulty<StatedSpace> {
    let metres = settings.unit_meters;
    ensure!(
        (1e-12..=1e12).contains(&metres),
        "its `UnitScaleFactor` is {}, which is no unit",
        metres * 100.0
    );
    let ufbx::CoordinateAxes { right, up, front } = settings.axes;
    let [x, y, z] = [right, up, front].map(direction);
    let up = if y == Vector3::z() { UpAxis::Z } else { UpAxis::Y };
    // The third axis follows from two, since nothing is ever mirrored.
    let axes =
        Some(Matrix3::from_columns(&[y.cross(&z), y, z]).transpose()).filter(|it| it.determinant() > 0.5);
    if axes.is_some() && x == z.cross(&y) {
        cx.note("its axes are left-handed, and were read as right-handed, which mirrors it");
    }
    Ok(StatedSpace { metres: Some(metres), up: Some(up), axes })
}

/// Zero for one that is not stated.
fn direction(axis: ufbx::CoordinateAxis) -> Vector3<f64> {
    use ufbx::CoordinateAxis::{NegativeX, NegativeY, NegativeZ, PositiveX, PositiveY, PositiveZ};
    let pairs = [[PositiveX, NegativeX], [PositiveY, NegativeY], [PositiveZ, NegativeZ]];
    pairs.map(|[positive, negative]| f64::from(axis == positive) - f64::from(axis == negative)).into()
}
