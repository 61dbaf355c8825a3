//! The joints of `KHR_physics_rigid_bodies`.

use serde::Deserialize;

use super::Document;
use super::physics::not_negative;
use super::schema::item;
use crate::error::{Fault, Faulty};
use crate::scene::{self, Freedom};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Joint {
    connected_node: usize,
    joint: usize,
    #[serde(default)]
    enable_collision: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct JointKind {
    limits: Vec<Limit>,
    drives: Vec<Drive>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Limit {
    linear_axes: Vec<usize>,
    angular_axes: Vec<usize>,
    min: Option<f64>,
    max: Option<f64>,
    stiffness: Option<f64>,
    damping: f64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Drive {
    #[serde(rename = "type")]
    kind: String,
    mode: String,
    axis: usize,
    max_force: Option<f64>,
    position_target: Option<f64>,
    velocity_target: Option<f64>,
    stiffness: f64,
    damping: f64,
}

impl Joint {
    pub fn read(&self, document: &Document, kinds: &[JointKind]) -> Faulty<scene::Joint> {
        item(&document.root.nodes, "node", self.connected_node)?;
        let kind = item(kinds, "physics joint", self.joint)?;
        document.spend(kind.limits.len() + kind.drives.len())?;
        let in_joint = |fault: Fault| fault.in_item("physics joint", self.joint);
        Ok(scene::Joint {
            connected_node: self.connected_node,
            enable_collision: self.enable_collision,
            limits: kind.limits.iter().map(Limit::read).collect::<Faulty<_>>().map_err(in_joint)?,
            drives: kind.drives.iter().map(Drive::read).collect::<Faulty<_>>().map_err(in_joint)?,
        })
    }
}

impl Limit {
    fn read(&self) -> Faulty<scene::Limit> {
        let (freedom, axes) = match (&self.linear_axes[..], &self.angular_axes[..]) {
            (axes @ [_, ..], []) => (Freedom::Linear, axes),
            ([], axes @ [_, ..]) => (Freedom::Angular, axes),
            _ => return Err(Fault::malformed("a limit needs either `linearAxes` or `angularAxes`")),
        };
        if axes.len() > 3 || axes.iter().any(|&axis| axis > 2) {
            return Err(Fault::malformed("the axes of a limit are some of 0, 1 and 2"));
        }
        let Self { min, max, stiffness, damping, .. } = *self;
        if min.zip(max).is_some_and(|(min, max)| min > max) {
            return Err(Fault::malformed("a limit's `min` is above its `max`"));
        }
        Ok(scene::Limit {
            freedom,
            axes: [0, 1, 2].map(|axis| axes.contains(&axis)),
            min,
            max,
            stiffness,
            damping,
        })
    }
}

impl Drive {
    fn read(&self) -> Faulty<scene::Drive> {
        let freedom = match (self.kind.as_str(), self.axis) {
            ("linear", 0..3) => Freedom::Linear,
            ("angular", 0..3) => Freedom::Angular,
            _ => {
                return Err(Fault::malformed(
                    "a drive needs a `type` of linear or angular, and an `axis` of 0, 1 or 2",
                ));
            }
        };
        // Exporters write the greatest float for no limit.
        let amount = |name, value: f64| not_negative(name, value.min(1e15));
        Ok(scene::Drive {
            freedom,
            axis: self.axis,
            acceleration: self.mode == "acceleration",
            max_force: self.max_force.map(|force| amount("maxForce", force)).transpose()?,
            position_target: self.position_target,
            velocity_target: self.velocity_target,
            stiffness: amount("stiffness", self.stiffness)?,
            damping: amount("damping", self.damping)?,
        })
    }
}
