//! What is constant about one body.

use std::ops::Range;

use super::{Inertia, Scale};
use crate::math::{Pose, Quat, Vec3};
use crate::shape::Collider;
use crate::{Body, Role, key_of};

#[derive(Debug)]
pub(crate) struct BodyModel {
    pub key: u64,
    pub is_fixed: bool,
    /// When physics takes it over: 0 for a loose body, and never for one that is fixed or only keyed.
    pub release: f64,
    /// As written.
    pub start: Pose,
    pub start_rotation: Quat,
    pub mass: f64,
    /// The centre of mass, in its own frame.
    pub center: Vec3,
    pub inertia: Inertia,
    /// A body that can move has exactly one.
    pub colliders: Range<usize>,
    /// About the centre of mass.
    pub radius: f64,
    /// Whether turning about its centre of mass leaves its surface where it is.
    pub is_sphere: bool,
    pub scale: Scale,
    pub joints: Vec<usize>,
    pub forces: Vec<usize>,
    /// The bodies that share a joint with it, and so never collide with it.
    pub joined: Vec<usize>,
    /// The other end of each of its joints and springs. `None` is the world.
    pub ties: Vec<Option<usize>>,
    /// About how fast its stiffest spring swings it, in radians a second.
    pub spring_rate: f64,
}

impl BodyModel {
    pub fn new(body: &Body, all: &[Collider], colliders: Range<usize>, gravity: Vec3) -> Self {
        let (origin, start_rotation) = match &body.role {
            Role::Animated { keyframes, .. } => super::keyed_motion(keyframes, 0.0).0.place(0.0),
            Role::Fixed | Role::Loose => (body.pose.translation.vector.into(), body.pose.rotation.into()),
        };
        let release = body.role.simulated_from().unwrap_or(f64::INFINITY);
        let (own, center) = (&all[colliders.clone()], body.mass.center.into());
        let radius = own.iter().map(|collider| collider.radius_about(center)).fold(0.0, f64::max);
        let thickness =
            own.iter().map(|collider| collider.thickness.min(collider.wall.unwrap_or(f64::INFINITY)));
        Self {
            key: key_of(&body.name),
            is_fixed: matches!(body.role, Role::Fixed),
            release,
            start: Pose { origin, rotation: start_rotation.matrix() },
            start_rotation,
            mass: body.mass.mass,
            center,
            inertia: Inertia::new(if release.is_finite() {
                body.mass.inertia / body.mass.mass
            } else {
                nalgebra::Matrix3::identity()
            }),
            colliders,
            radius,
            is_sphere: matches!(own, [only] if only.is_sphere_about(center)),
            scale: Scale::new(radius, thickness.fold(f64::INFINITY, f64::min), gravity.norm()),
            joints: Vec::new(),
            forces: Vec::new(),
            joined: Vec::new(),
            ties: Vec::new(),
            spring_rate: 0.0,
        }
    }

    /// Whether its rotation has no bearing on its motion, however fast.
    #[inline]
    pub fn is_plain_sphere(&self) -> bool {
        self.is_sphere && self.inertia.is_even && self.joints.is_empty() && self.forces.is_empty()
    }
}
