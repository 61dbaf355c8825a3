//! Making one rigid body of a cluster.

use std::sync::Arc;

use nalgebra::{Isometry3, Vector3};

use super::{Assembly, ClusterUnit, GluedCluster, Guide};
use crate::scene::{BodyModel, ClusterMember, ClusterModel, Scene};
use crate::shape::Collider;
use crate::{Body, CollisionFilter, Ignore, Keyframe, MassProperties, Part, Role, Vary};

impl Assembly {
    /// Makes a body one that takes no part, until it carries a cluster itself.
    pub(super) fn withdraw(&mut self, body: usize) {
        let (written, model) = (&mut self.scene.blueprint.bodies[body], &mut self.scene.bodies[body]);
        (written.role, written.vary, written.leader) = (staying_at(&written.start()), Vary::default(), None);
        (written.held, written.starts_asleep) = Default::default();
        (model.release, model.filter, model.is_carried) = (f64::INFINITY, CollisionFilter::NONE, true);
    }

    /// Puts a cluster into the scene, in the place of its carrier.
    pub(super) fn install(&mut self, base: &Scene, carrier: usize, cluster: GluedCluster) {
        let (written, units) = self.compound(base, &cluster);
        let (scene, own) = (&mut self.scene, base.bodies[carrier].colliders.clone());
        let parts = Vec::from_iter(written.parts.iter().zip(0..));
        scene.colliders[own.start] =
            Collider::new(carrier, &parts, written.role.is_simulated(), &mut scene.primitives);
        let leader = written.leader.map_or(&written, |leader| &base.blueprint().bodies[leader]);
        let mut model =
            BodyModel::new(&written, leader, &scene.colliders, own, base.blueprint().gravity.into());
        model.rank = base.bodies[carrier].rank;
        if units > 1 {
            // A chunk of many small pieces is not thin, as a card is.
            let own = cluster.bodies.iter().map(|&body| base.bodies[body].scale.thinness);
            model.scale.thinness = own.fold(model.scale.thinness, f64::min);
        }
        let strengths = cluster.bodies.iter().flat_map(|&body| self.bonds_of(body));
        model.breaks_at =
            strengths.map(|(_, bond)| base.blueprint().bonds[bond].breaks_at).fold(f64::INFINITY, f64::min);
        // A piece that is on its own is the plain body that the blueprint has.
        let is_plain =
            cluster.guide == Guide::Physics && cluster.lead == ClusterUnit::Body(carrier) && units == 1;
        model.cluster = (!is_plain).then(|| Arc::new(self.describe(base, &cluster, &model)));
        (self.scene.blueprint.bodies[carrier], self.scene.bodies[carrier]) = (written, model);
        cluster.bodies.iter().for_each(|&body| self.carriers[body] = carrier);
        self.clusters[carrier] = (!is_plain).then(|| Arc::new(cluster));
    }

    /// The body that a cluster is, and how many units it is made of.
    fn compound(&self, base: &Scene, cluster: &GluedCluster) -> (Body, usize) {
        let mut body = self.guided(base, cluster);
        let units = cluster.bodies.iter().map(|&it| (it, self.unit_of(it)));
        let units = Vec::from_iter(units.filter(|&(it, unit)| unit.first(base) == it).map(|(_, unit)| unit));
        let frame = body.start();
        let (mut parts, mut masses, mut momentum, mut drag) = (Vec::new(), Vec::new(), Vector3::zeros(), 0.0);
        for written in units.iter().map(|unit| unit.written(base)) {
            let start = written.start();
            // Exactly, so that an unbroken whole has the bits of the plain body.
            let offset = if start == frame { Isometry3::identity() } else { frame.inv_mul(&start) };
            parts.extend(written.parts.iter().map(|part| Part { pose: offset * part.pose, ..part.clone() }));
            masses.push(written.mass.placed(&offset));
            momentum += written.velocity * written.mass.mass;
            drag += written.material.drag;
            body.born = body.born.max(written.born);
            body.ignores.extend(&written.ignores);
        }
        body.ignores.sort_by(|a, b| a.other.cmp(&b.other).then(a.during[0].total_cmp(&b.during[0])));
        body.ignores.dedup();
        if units != [cluster.lead] || frame != cluster.lead.written(base).start() {
            (body.parts, body.mass) = (parts, MassProperties::sum(&masses));
            (body.velocity, body.material.drag) = (momentum / body.mass.mass, drag);
            body.material.rolling_radius = None;
        }
        (body, units.len())
    }

    /// The cluster's lead, with the role that its guide gives it.
    fn guided(&self, base: &Scene, cluster: &GluedCluster) -> Body {
        let lead = cluster.lead.written(base);
        let (start, mut body) = (lead.start(), lead.clone());
        body.role = match (cluster.guide, &lead.role) {
            (Guide::Physics, _) => Role::Loose,
            (Guide::Anchor(anchor), _) if !base.bodies[anchor].is_fixed => {
                base.blueprint().bodies[anchor].role.clone()
            }
            // It cannot be part of the scenery, which never changes.
            (Guide::Anchor(_), _) | (Guide::Lead, Role::Fixed) => staying_at(&start),
            (Guide::Lead, role) => role.clone(),
        };
        if cluster.guide != Guide::Lead {
            (body.pose, body.leader) = (start, None);
        }
        let moving = self.anchors(base, &cluster.bodies).filter(|&anchor| !base.bodies[anchor].is_fixed);
        body.ignores.extend(moving.map(|other| Ignore { other, during: [0.0, f64::INFINITY] }));
        body
    }

    fn describe(&self, base: &Scene, cluster: &GluedCluster, model: &BodyModel) -> ClusterModel {
        let member = |&body: &usize| {
            let own = &base.bodies[body];
            let offset = model.start.own_pose(&own.start);
            let bounds = base.colliders[own.colliders.start].tree.bounds().placed(&offset);
            ClusterMember {
                body,
                representative: self.unit_of(body).first(base),
                bounds,
                center: offset.point(own.center),
            }
        };
        let mut members = Vec::from_iter(cluster.bodies.iter().map(member));
        members.sort_unstable_by_key(|member| member.body);
        let lightest =
            cluster.bodies.iter().map(|&body| base.bodies[body].mass).fold(f64::INFINITY, f64::min);
        ClusterModel { members, is_anchored: matches!(cluster.guide, Guide::Anchor(_)), lightest }
    }
}

fn staying_at(pose: &Isometry3<f64>) -> Role {
    let key = Keyframe { time: 0.0, position: pose.translation.vector, rotation: pose.rotation };
    Role::Animated { keyframes: vec![key], release: None }
}
