//! glTF describes a joint by the limits on each of its six freedoms. This finds the kind that they amount to.

use std::f64::consts::PI;

use manyworlds_formats::{self as formats, Freedom, Limit};
use manyworlds_physics::{Body, Joint, JointKind, JointSpring, Motor};
use nalgebra::Vector3;

use super::Importer;
use crate::draft::start_center;

/// A freedom with less play than this, in the file's units or in radians, is locked.
const LOCKED: f64 = 1e-6;
/// Just short of straight back, where a cone has no rim.
const WIDEST_SWING: f64 = PI * 179.0 / 180.0;

impl Importer<'_> {
    /// `None`, with a warning, if no kind fits.
    pub(super) fn joint(&mut self, node: usize, given: &formats::Joint, bodies: &[Body]) -> Option<Joint> {
        // The file measures the connected node against the joint's. If the first is the world, turn that round.
        let (base, body, sign) = match (self.owners[node], self.owners[given.connected_node]) {
            (base, Some(body)) if base != Some(body) => (base, body, 1.0),
            (Some(body), None) => (None, body, -1.0),
            _ => {
                self.warn(
                    node,
                    "has a joint that is ignored: it does not join two bodies, or a body and the world",
                );
                return None;
            }
        };
        let limits = Limits(&given.limits);
        let Some((kind, main)) = limits.kind() else {
            self.warn(
                node,
                "has a joint that is ignored: it is not a ball, hinge, universal, slider or fixed joint",
            );
            return None;
        };
        let frame = self.pose(node, 0.0);
        let direction = |axis: usize| frame.rotation * Vector3::ith(axis % 3, 1.0);
        let mut joint = Joint::new(kind, body, base, frame.translation.vector, direction(main));
        joint.side = direction(main + 1);

        // The file's limits are from where the two frames agree, and a shot's are from the start.
        let offset = frame.inv_mul(&self.pose(given.connected_node, 0.0));
        let (freedom, unit, start, most) = match kind {
            JointKind::Slider => {
                (Freedom::Linear, self.unit(), offset.translation.vector[main], f64::INFINITY)
            }
            _ => (
                Freedom::Angular,
                1.0,
                2.0 * libm::atan(offset.rotation.coords[main] / offset.rotation.w),
                PI,
            ),
        };
        let start = if start.is_nan() { 0.0 } else { start };
        let from_start = |value: f64| sign * (value * unit - start);
        let range = limits
            .range(freedom, main)
            .map(|ends| ends.map(from_start))
            .filter(|[a, b]| (a - b).abs() < 2.0 * most);
        let range = range.map(|[a, b]| [a.min(b).clamp(-most, 0.0), a.max(b).clamp(0.0, most)]);
        match kind {
            JointKind::Slider => joint.travel = range,
            JointKind::Hinge | JointKind::Ball => joint.twist = range,
            JointKind::Universal | JointKind::Fixed => {}
        }
        let mut ignored = Vec::new();
        if matches!(kind, JointKind::Ball | JointKind::Universal) {
            let ranges = [1, 2].map(|next| limits.range(Freedom::Angular, (main + next) % 3));
            let half_angle =
                |range: Option<[f64; 2]>| range.map_or(PI, |[a, b]| a.abs().max(b.abs())).min(WIDEST_SWING);
            joint.swing = ranges.iter().any(Option::is_some).then(|| ranges.map(half_angle));
            let is_lopsided = ranges.iter().flatten().any(|[a, b]| (a + b).abs() > LOCKED);
            ignored.extend(is_lopsided.then_some("the narrower side of its swing"));
        }

        for drive in &given.drives {
            if (drive.freedom, drive.axis) != (freedom, main)
                || matches!(kind, JointKind::Universal | JointKind::Fixed)
            {
                ignored.push("a drive off its main axis");
                continue;
            }
            // A torque goes as the square of the unit of length, and a force as the unit.
            let lever = if kind == JointKind::Slider { 1.0 } else { self.unit() * self.unit() };
            let scale = if drive.acceleration { inertia(&joint, &bodies[body]) } else { lever };
            let strength = drive.max_force.map_or(f64::INFINITY, |force| force * lever * unit);
            match (drive.position_target, drive.velocity_target) {
                (target, Some(speed)) if target.is_none() || speed != 0.0 || drive.stiffness == 0.0 => {
                    joint.motor = Some(Motor { speed: sign * speed * unit, strength });
                }
                (target, _) => {
                    let (stiffness, damping) =
                        (drive.stiffness.max(0.0) * scale, drive.damping.max(0.0) * scale);
                    joint.spring =
                        Some(JointSpring { stiffness, damping, rest: from_start(target.unwrap_or(0.0)) });
                }
            }
        }
        ignored.extend(
            given
                .limits
                .iter()
                .any(|limit| limit.stiffness.is_some())
                .then_some("the softness of its limits"),
        );
        ignored.extend((given.enable_collision && base.is_some()).then_some("collision between its bodies"));
        ignored.dedup();
        if !ignored.is_empty() {
            self.warn(node, &format!("has a joint of which this is ignored: {}", ignored.join("; ")));
        }
        Some(joint)
    }
}

struct Limits<'a>(&'a [Limit]);

impl Limits<'_> {
    /// The kind, and the axis of its twist or travel.
    fn kind(&self) -> Option<(JointKind, usize)> {
        let free = |freedom| {
            let is_free = |&axis: &usize| self.range(freedom, axis).is_none_or(|[a, b]| b - a > LOCKED);
            Vec::from_iter((0..3).filter(is_free))
        };
        Some(match (&free(Freedom::Linear)[..], &free(Freedom::Angular)[..]) {
            ([], []) => (JointKind::Fixed, 0),
            ([], &[axis]) => (JointKind::Hinge, axis),
            ([], &[a, b]) => (JointKind::Universal, 3 - a - b),
            ([], _) => {
                // A cone is given about the two axes that it swings on.
                let cones =
                    self.0.iter().filter(|limit| limit.freedom == Freedom::Angular && count(limit) == 2);
                (
                    JointKind::Ball,
                    cones.filter_map(|cone| cone.axes.iter().position(|on| !on)).next().unwrap_or(0),
                )
            }
            (&[axis], []) => (JointKind::Slider, axis),
            _ => return None,
        })
    }

    /// What all the limits on one axis leave of it, if there are any.
    fn range(&self, freedom: Freedom, axis: usize) -> Option<[f64; 2]> {
        let ends = |limit: &Limit| {
            let max = limit.max.unwrap_or(f64::INFINITY);
            [if count(limit) == 1 { limit.min.unwrap_or(f64::NEG_INFINITY) } else { -max }, max]
        };
        let on_axis = self.0.iter().filter(|limit| limit.freedom == freedom && limit.axes[axis]);
        let range = on_axis.map(ends).reduce(|[a, b], [c, d]| [a.max(c), b.min(d)]);
        range
            .filter(|ends| ends.iter().any(|end| end.is_finite()))
            .map(|ends| ends.map(|end| end.clamp(-1e6, 1e6)))
    }
}

fn count(limit: &Limit) -> usize {
    limit.axes.iter().filter(|&&on| on).count()
}

/// What a body puts up against a joint's travel or twist: its mass, or its moment about the axis.
fn inertia(joint: &Joint, body: &Body) -> f64 {
    if joint.kind == JointKind::Slider {
        return body.mass.mass;
    }
    let (own_axis, arm) = (body.pose.rotation.inverse() * joint.axis, start_center(body) - joint.anchor);
    own_axis.dot(&(body.mass.inertia * own_axis)) + body.mass.mass * arm.cross(&joint.axis).norm_squared()
}
