//! What is constant about one body.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use nalgebra::{Isometry3, Matrix3};

use super::{BodyScale, ClusterModel};
use crate::math::{Pose, Quat, Vec3};
use crate::motion::{Inertia, Seat, keyed_motion};
use crate::shape::Collider;
use crate::{Body, CollisionFilter, Damping, Ignore, Playback, Relabelling, Role, key_of};

/// A body is a disc if its thickness is under the second of these shares of its width. It counts as at least the first.
const DISC: [f64; 2] = [0.05, 0.5];

#[derive(Clone, Debug)]
pub(crate) struct BodyModel {
    pub key: u64,
    /// Its place in the blueprint's [`SolveOrder`](crate::SolveOrder).
    pub rank: usize,
    pub is_fixed: bool,
    /// The earliest that physics takes it over: never, for a body that is fixed or only keyed.
    pub release: f64,
    /// What recordings have in place of its keyframes: see [`Scene::playing`](crate::Scene::playing).
    pub playback: Option<Arc<Playback>>,
    /// Which of the scene's cohorts it is in, if it waits for room to be born.
    pub cohort: Option<usize>,
    /// Its pose at time 0, with nothing varied.
    pub start: Pose,
    pub start_rotation: Quat,
    pub mass: f64,
    /// The centre of mass, in its own frame.
    pub center: Vec3,
    pub inertia: Inertia,
    pub damping: Damping,
    pub gravity_factor: f64,
    pub filter: CollisionFilter,
    /// Its range of the scene's colliders. A body that can move has exactly one.
    pub colliders: Range<usize>,
    /// The radius of its bounding sphere, about the centre of mass.
    pub radius: f64,
    /// Whether turning about its centre of mass leaves its surface where it is.
    pub is_sphere: bool,
    /// If it is flat, as a coin is: its axis, in its own frame, and its thickness as a share of its width.
    pub disc: Option<(Vec3, f64)>,
    /// The turns that leave it as it is. Only the director asks for them.
    pub symmetries: OnceLock<Vec<Relabelling>>,
    pub scale: BodyScale,
    pub joints: Vec<usize>,
    pub forces: Vec<usize>,
    /// The bodies that it never collides with: those that it always ignores, or that a joint hides from it.
    pub never_meets: Vec<usize>,
    /// The times in which it ignores others, or they ignore it, in order of their starts.
    pub ignores: Vec<Ignore>,
    pub connections: Vec<Connection>,
    /// The blueprint's `pairs` that hold it, and on which side, in order.
    pub pair_sides: Vec<(usize, usize)>,
    /// The times at which a force or a joint on it starts or stops, or it begins to ignore a body, in order.
    pub changes: Vec<f64>,
    /// About how fast its stiffest spring or vortex swings it, in radians a second.
    pub spring_rate: f64,
    /// In an assembly's scene: the cluster that it stands for, or whether another stands for it.
    pub cluster: Option<Arc<ClusterModel>>,
    pub is_carried: bool,
    /// That of its cluster's weakest bond. It is infinite if there is none.
    pub breaks_at: f64,
}

/// One of a body's joints or springs, as islands see it, for one span of time.
#[derive(Clone, Debug)]
pub(crate) struct Connection {
    /// `None` is the world.
    pub other: Option<usize>,
    pub during: [f64; 2],
}

impl Body {
    /// The pose of its own frame at time 0, with nothing varied.
    pub fn start(&self) -> Isometry3<f64> {
        let Role::Animated { keyframes, .. } = &self.role else { return self.pose };
        let (origin, rotation) = keyed_motion(keyframes, 0.0).0.place(0.0);
        Isometry3::from_parts(nalgebra::Vector3::from(origin).into(), rotation.into())
    }
}

impl BodyModel {
    /// `leader` is the body itself, if it has none.
    pub fn new(body: &Body, leader: &Body, all: &[Collider], colliders: Range<usize>, gravity: Vec3) -> Self {
        let start = body.start();
        let (origin, start_rotation): (Vec3, Quat) = (start.translation.vector.into(), start.rotation.into());
        let release = match body.role {
            Role::Loose => body.born,
            Role::Animated { release: Some(release), .. } => body.born.max(release - leader.vary.release),
            Role::Animated { .. } | Role::Fixed => f64::INFINITY,
        };
        let (own, center) = (&all[colliders.clone()], body.mass.center.into());
        let radius = own.iter().map(|collider| collider.radius_about(center)).fold(0.0, f64::max);
        let thickness = own.iter().map(Collider::least_thickness).fold(f64::INFINITY, f64::min);
        let inertia =
            if release.is_finite() { body.mass.inertia / body.mass.mass } else { Matrix3::identity() };
        let is_sphere = matches!(own, [only] if only.is_sphere_about(center));
        Self {
            key: key_of(&body.id),
            rank: 0,
            is_fixed: matches!(body.role, Role::Fixed),
            release,
            playback: None,
            cohort: None,
            start: Pose { origin, rotation: start_rotation.matrix() },
            start_rotation,
            mass: body.mass.mass,
            center,
            inertia: Inertia::new(inertia, &body.locked_axes),
            damping: body.damping,
            gravity_factor: body.gravity_factor,
            filter: body.filter,
            colliders,
            radius,
            is_sphere,
            disc: disc_of(inertia).filter(|_| !is_sphere),
            scale: BodyScale::new(radius, thickness, gravity.norm()),
            symmetries: OnceLock::new(),
            joints: Vec::new(),
            forces: Vec::new(),
            never_meets: Vec::new(),
            ignores: Vec::new(),
            connections: Vec::new(),
            pair_sides: Vec::new(),
            changes: Vec::new(),
            spring_rate: 0.0,
            cluster: None,
            is_carried: false,
            breaks_at: f64::INFINITY,
        }
    }

    #[inline]
    pub fn seat(&self) -> Seat {
        Seat { origin: self.start.origin, rotation: self.start_rotation, center: self.center }
    }

    /// Forgets its joints, forces, ignores and pair materials.
    pub(super) fn disconnect(&mut self) {
        [&mut self.joints, &mut self.forces, &mut self.never_meets].into_iter().for_each(Vec::clear);
        self.ignores.clear();
        self.connections.clear();
        self.pair_sides.clear();
        self.changes.clear();
        self.spring_rate = 0.0;
    }

    #[inline]
    pub fn connections_at(&self, time: f64) -> impl Iterator<Item = &Connection> {
        self.connections
            .iter()
            .filter(move |connection| (connection.during[0]..connection.during[1]).contains(&time))
    }

    #[inline]
    pub fn next_change(&self, now: f64) -> Option<f64> {
        self.changes.iter().copied().find(|&time| time > now)
    }

    /// The first moment, from `time` on, at which it does not ignore another body.
    #[inline]
    pub fn collides_from(&self, other: usize, time: f64) -> f64 {
        let spans = self.ignores.iter().filter(|ignore| ignore.other == other).map(|ignore| ignore.during);
        spans.fold(time, |time, [from, to]| if from <= time { time.max(to) } else { time })
    }

    /// Whether its rotation has no bearing on its motion, however fast.
    #[inline]
    pub fn is_plain_sphere(&self) -> bool {
        self.is_sphere && self.inertia.is_isotropic && self.joints.is_empty() && self.forces.is_empty()
    }
}

/// Judged by how the mass is spread, so that it is the same for a cylinder and for a mesh of one in any frame.
fn disc_of(inertia: Matrix3<f64>) -> Option<(Vec3, f64)> {
    let spread =
        (Matrix3::identity() * (0.5 * inertia.trace()) - inertia).try_symmetric_eigen(f64::EPSILON, 64)?;
    let mut axes = [0, 1, 2];
    axes.sort_by(|&a, &b| spread.eigenvalues[a].total_cmp(&spread.eigenvalues[b]));
    let share = (spread.eigenvalues[axes[0]].max(0.0) / spread.eigenvalues[axes[1]]).sqrt();
    (share < DISC[1]).then(|| (spread.eigenvectors.column(axes[0]).into_owned().into(), share.max(DISC[0])))
}
