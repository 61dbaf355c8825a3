//! Where a joint sits in each of its bodies.

use super::BodyModel;
use crate::Joint;
use crate::math::{Mat3, Pose, Vec3};

#[derive(Debug)]
pub(crate) struct JointModel {
    /// The joint's frame in the own frame of its body, and of its base: at the anchor, with X along the
    /// axis and Y along the side. The two coincide where its angles are zero.
    pub frames: [Pose; 2],
    /// For each end: a pull of 1 N on 1 kg sways that body at about the root of this, in radians a second.
    pub leverage: [f64; 2],
    /// The smaller body's.
    pub slop: f64,
}

impl JointModel {
    pub fn new(joint: &Joint, bodies: &[BodyModel]) -> Self {
        let (x, y): (Vec3, Vec3) = (joint.axis.into(), joint.side.into());
        let frame = Pose { origin: joint.anchor.into(), rotation: Mat3 { x, y, z: x.cross(y) } };
        let ends = [Some(joint.body), joint.base].map(|end| end.map(|body| &bodies[body]));
        let at_start = || ends.map(|end| end.map_or(frame, |body| body.start.own_pose(&frame)));
        let frames = joint.frames.map_or_else(at_start, |frames| frames.map(Pose::from));
        let leverage = |body: &BodyModel, anchor: Vec3| {
            let (arm, inverse) = (anchor - body.center, body.inertia.inverse);
            arm.norm() * (inverse.trace() - arm.unit().dot(inverse * arm.unit()))
        };
        Self {
            leverage: [0, 1].map(|end| ends[end].map_or(0.0, |body| leverage(body, frames[end].origin))),
            frames,
            slop: ends.iter().flatten().map(|body| body.scale.slop).fold(f64::INFINITY, f64::min),
        }
    }
}
