//! The joints of `KHR_physics_rigid_bodies`.

use super::khr::{KhrDrive, KhrJoint, KhrJointKind, KhrLimit};
use super::schema::item;
use super::{Gltf, not_negative};
use crate::error::{Fault, Faulty, Locate};
use crate::scene::{self, AxisKind};

impl KhrJoint {
    pub fn read(&self, gltf: &Gltf, kinds: &[KhrJointKind]) -> Faulty<scene::NodeJoint> {
        item(&gltf.root.nodes, "node", self.connected_node)?;
        let kind = item(kinds, "physics joint", self.joint)?;
        gltf.spend(kind.limits.len() + kind.drives.len())?;
        let in_joint = |fault: Fault| fault.in_item("physics joint", self.joint);
        Ok(scene::NodeJoint {
            connected_node: self.connected_node,
            offsets: None,
            breaks_under: None,
            enable_collision: self.enable_collision,
            limits: kind.limits.iter().map(KhrLimit::read).collect::<Faulty<_>>().map_err(in_joint)?,
            drives: kind.drives.iter().map(KhrDrive::read).collect::<Faulty<_>>().map_err(in_joint)?,
        })
    }
}

impl KhrLimit {
    fn read(&self) -> Faulty<scene::AxisLimit> {
        let (freedom, axes) = match (&self.linear_axes[..], &self.angular_axes[..]) {
            (axes @ [_, ..], []) => (AxisKind::Linear, axes),
            ([], axes @ [_, ..]) => (AxisKind::Angular, axes),
            _ => bail!("a limit needs either `linearAxes` or `angularAxes`"),
        };
        if axes.len() > 3 || axes.iter().any(|&axis| axis > 2) {
            bail!("the axes of a limit are some of 0, 1 and 2");
        }
        let Self { min, max, stiffness, damping, .. } = *self;
        if min.zip(max).is_some_and(|(min, max)| min > max) {
            bail!("a limit's `min` is above its `max`");
        }
        let axes = [0, 1, 2].map(|axis| axes.contains(&axis));
        Ok(scene::AxisLimit { freedom, axes, min, max, stiffness, damping })
    }
}

impl KhrDrive {
    fn read(&self) -> Faulty<scene::AxisDrive> {
        let freedom = match (self.kind.as_str(), self.axis) {
            ("linear", 0..3) => AxisKind::Linear,
            ("angular", 0..3) => AxisKind::Angular,
            _ => bail!("a drive needs a `type` of linear or angular, and an `axis` of 0, 1 or 2"),
        };
        // Exporters write the greatest float for no limit.
        let amount = |name, value: f64| not_negative(name, value.min(1e15));
        Ok(scene::AxisDrive {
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
