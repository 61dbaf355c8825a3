//! Handing the joints, forces and ignores of a cluster's bodies to its carrier.

use nalgebra::{Isometry3, Vector3};

use super::Assembly;
use crate::scene::{JointModel, Scene, connect};
use crate::{Force, ForceKind, Joint};

impl Assembly {
    /// Brings them up to date with the clusters, and with the joints that have broken.
    pub fn reconnect(&mut self, base: &Scene) {
        let written = base.blueprint();
        let joints = written.joints.iter().enumerate().map(|(index, joint)| self.joint(base, joint, index));
        let forces = written.forces.iter().map(|force| self.force(base, force));
        (self.scene.blueprint.joints, self.scene.blueprint.forces) = (joints.collect(), forces.collect());

        let Scene { blueprint, bodies, joints, order, .. } = &mut self.scene;
        for (model, joint) in joints.iter_mut().zip(&blueprint.joints) {
            *model = JointModel { rank: model.rank, ..JointModel::new(joint, bodies) };
        }
        for body in &mut blueprint.bodies {
            body.leader = body.leader.map(|leader| self.carriers[leader]);
        }
        connect(bodies, blueprint, order, &|body| self.carriers[body]);
    }

    /// A body's own frame, in that of its carrier.
    fn offset(&self, base: &Scene, body: usize) -> Isometry3<f64> {
        let (carrier, own) = (self.carriers[body], base.blueprint().bodies[body].start());
        let frame = self.scene.blueprint.bodies[carrier].start();
        if frame == own { Isometry3::identity() } else { frame.inv_mul(&own) }
    }

    fn joint(&self, base: &Scene, written: &Joint, index: usize) -> Joint {
        let (body, other) = (self.carriers[written.body], written.base.map(|it| self.carriers[it]));
        let offsets = written.ends().map(|end| end.map_or(Isometry3::identity(), |it| self.offset(base, it)));
        let end = if other == Some(body) { 0.0 } else { self.joint_ends[index] };
        let spans = written.during.iter().filter(|span| span[0] < end);
        Joint {
            body,
            base: other,
            frames: written.frames.map(|[own, theirs]| [offsets[0] * own, offsets[1] * theirs]),
            during: spans.map(|&[from, to]| [from, to.min(end)]).collect(),
            ..written.clone()
        }
    }

    fn force(&self, base: &Scene, written: &Force) -> Force {
        let (mut force, offset) = (written.clone(), self.offset(base, written.body));
        let place = |offset: &Isometry3<f64>, own: Vector3<f64>| offset.transform_point(&own.into()).coords;
        force.body = self.carriers[written.body];
        match &mut force.kind {
            ForceKind::Push { force, point, local, .. } => {
                // A push on a piece that names no point is one on its whole.
                let is_own = self.graph.whole_of[written.body].is_none();
                let center = base.blueprint().bodies[written.body].mass.center;
                let is_off_center = is_own && !self.cluster(self.carriers[written.body]).is_empty();
                *point = point.or(is_off_center.then_some(center)).map(|point| place(&offset, point));
                *force = if *local { offset * *force } else { *force };
            }
            ForceKind::Torque { torque, local: true, .. } => *torque = offset * *torque,
            ForceKind::Torque { .. } | ForceKind::Field(_) => {}
            ForceKind::Spring(spring) => {
                spring.points[0] = place(&offset, spring.points[0]);
                if let Some(other) = &mut spring.other {
                    spring.points[1] = place(&self.offset(base, *other), spring.points[1]);
                    *other = self.carriers[*other];
                }
                if spring.other == Some(force.body) {
                    force.during = [0.0; 2];
                }
            }
        }
        force
    }
}
