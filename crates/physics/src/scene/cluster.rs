//! What is constant about a cluster: some bodies that one of them, the carrier, moves as a single rigid body.

use crate::math::Vec3;
use crate::shape::Aabb;

#[derive(Debug)]
pub(crate) struct ClusterModel {
    /// In ascending order of their bodies.
    pub members: Vec<ClusterMember>,
    /// Whether a bond holds it to a body that physics never moves.
    pub is_anchored: bool,
    /// The mass of its lightest member.
    pub lightest: f64,
}

/// One body of a cluster, in the cluster's frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClusterMember {
    pub body: usize,
    /// The body that its touches are recorded for: itself, or the first piece of its unbroken whole.
    pub representative: usize,
    pub bounds: Aabb,
    pub center: Vec3,
}

impl ClusterMember {
    /// It rises with the distance from a point. The box tells bricks apart, and the centre Voronoi cells.
    pub fn remoteness(&self, point: Vec3) -> f64 {
        (point - point.max(self.bounds.min).min(self.bounds.max)).norm() + 0.5 * (point - self.center).norm()
    }
}

impl ClusterModel {
    pub fn member(&self, body: usize) -> Option<&ClusterMember> {
        self.members.binary_search_by_key(&body, |member| member.body).ok().map(|at| &self.members[at])
    }

    pub fn nearest(&self, point: Vec3) -> Option<&ClusterMember> {
        let each = self.members.iter().map(|member| (member.remoteness(point), member));
        each.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, member)| member)
    }
}
