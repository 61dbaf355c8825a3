//! A scene's joint is two frames, with limits and drives on the coordinates between them. So is a generic joint.

use std::f64::consts::{PI, TAU};

use manyworlds_formats::{self as formats, AxisDrive, AxisLimit};
use manyworlds_physics::{Body, Coordinate, Freedom, Joint, JointKind, JointSpring, Softness};
use nalgebra::{Isometry3, Vector3};

use super::Importer;
use crate::draft::own_frames;
use crate::limits::{COORDINATE, STRENGTH};

impl Importer<'_> {
    /// `None`, with a warning, if it has nothing to move.
    pub(super) fn joint(
        &mut self,
        node: usize,
        given: &formats::NodeJoint,
        bodies: &[Body],
    ) -> Option<Joint> {
        // The connected node is measured against the joint's.
        let (body, base, reversed) = match [given.connected_node, node].map(|it| self.owners[it]) {
            [Some(body), base] if base != Some(body) => (body, base, false),
            [None, Some(body)] => (body, None, true),
            _ => {
                self.warn(
                    node,
                    "has a joint with no effect: both of its ends are on one body, or on the world",
                );
                return None;
            }
        };
        let frames = (if reversed { [0, 1] } else { [1, 0] }).map(|end: usize| {
            let node = [node, given.connected_node][end];
            let pose = self.pose(node, 0.0);
            let Some(offsets) = given.offsets else { return pose };
            let place = self.matrix(node, 0.0).transform_point(&offsets[end].translation.vector.into());
            Isometry3::from_parts(place.into(), pose.rotation * offsets[end].rotation)
        });
        let limits = given.limits.iter().filter_map(|it| limit(it, self.unit()));
        let drives = given.drives.iter().map(|it| drive(it, self.unit()));
        Some(Joint {
            side: frames[1] * Vector3::y(),
            frames: Some(own_frames(bodies, body, base, frames)),
            freedoms: limits.chain(drives).collect(),
            reversed,
            collide: given.enable_collision,
            breaks_under: given.breaks_under.map(|force| (force * self.unit()).min(STRENGTH)),
            ..Joint::new(
                JointKind::Generic,
                body,
                base,
                frames[1].translation.vector,
                frames[1] * Vector3::x(),
            )
        })
    }
}

/// What the file's units of a coordinate, and of a stiffness on it, come to, if its unit of length is `metres`.
fn units(coordinate: Coordinate, metres: f64) -> (f64, f64) {
    if coordinate.is_length() { (metres, 1.0) } else { (1.0, metres * metres) }
}

/// `None` if it takes in every angle.
fn limit(limit: &AxisLimit, metres: f64) -> Option<Freedom> {
    let axes = Vec::from_iter((0..3).filter(|&axis| limit.axes[axis]));
    let coordinate = match (limit.freedom, &axes[..]) {
        (formats::AxisKind::Linear, &[axis]) => Coordinate::Travel(axis),
        (formats::AxisKind::Linear, _) => Coordinate::Distance(limit.axes),
        (formats::AxisKind::Angular, &[axis]) => Coordinate::Turn(axis),
        (formats::AxisKind::Angular, &[a, b]) => Coordinate::Tilt(3 - a - b),
        (formats::AxisKind::Angular, _) => Coordinate::Angle,
    };
    let (unit, lever) = units(coordinate, metres);
    let open = if matches!(coordinate, Coordinate::Turn(_)) { PI } else { f64::INFINITY };
    let [low, high] =
        [limit.min, limit.max].map(|end| end.map(|it| (it * unit).clamp(-COORDINATE, COORDINATE)));
    let low = low.unwrap_or(high.unwrap_or(0.0).min(-open));
    let high = high.unwrap_or(low.max(open));
    // Exporters write π in single precision.
    if matches!(coordinate, Coordinate::Turn(_)) && high - low > TAU - 1e-6 {
        return None;
    }
    // Some write a negative stiffness for a hard limit.
    let softness = limit.stiffness.filter(|stiffness| (0.0..STRENGTH).contains(stiffness)).map(|stiffness| {
        Softness { stiffness: stiffness * lever, damping: limit.damping.clamp(0.0, STRENGTH) * lever }
    });
    Some(Freedom { limits: Some([low, high]), softness, ..Freedom::new(coordinate) })
}

fn drive(drive: &AxisDrive, metres: f64) -> Freedom {
    let coordinate = match drive.freedom {
        formats::AxisKind::Linear => Coordinate::Travel(drive.axis),
        formats::AxisKind::Angular => Coordinate::Turn(drive.axis),
    };
    let (unit, lever) = units(coordinate, metres);
    let gain = |given: f64| given.min(STRENGTH) * if drive.acceleration { 1.0 } else { lever };
    let target = |given: Option<f64>| (given.unwrap_or(0.0) * unit).clamp(-COORDINATE, COORDINATE);
    let is_motor = drive.position_target.is_none() && drive.velocity_target.is_some();
    let spring = JointSpring {
        stiffness: if is_motor { 0.0 } else { gain(drive.stiffness) },
        damping: gain(drive.damping),
        rest: target(drive.position_target),
        speed: target(drive.velocity_target),
        strength: drive.max_force.map_or(f64::INFINITY, |force| force * lever * unit),
        per_mass: drive.acceleration,
    };
    Freedom { spring: Some(spring), ..Freedom::new(coordinate) }
}
