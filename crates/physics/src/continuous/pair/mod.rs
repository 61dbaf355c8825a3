//! Two colliders whose boxes overlap.

mod obstacles;
mod penetration;

use penetration::{PinnedFeature, may_be_deep};

use super::{BodyMode, Proxy};
use crate::Scene;
use crate::collision::{self, ExitPath, LocalFeature, Manifold, Margins};
use crate::math::{Pose, Vec3};
use crate::scene::PairScale;
use crate::shape::Collider;

/// A probe never looks less far than this many slops, since a contact that carries a force is kept that far open.
pub(crate) const LEAST_REACH: f64 = 12.0;

/// A probe that takes more triangles than the first of these looks half as far the next time; one that takes
/// fewer than the second looks twice as far again. Fine meshes have thousands within a centimetre.
const MESH_TESTS: [usize; 2] = [192, 32];

/// The furthest that a pair's next probe may look, after one that looked as far as `looked` and might have looked as
/// far as `most`.
#[inline]
pub(crate) fn next_reach(looked: f64, most: f64, scale: &PairScale, manifold: &Manifold) -> f64 {
    if manifold.mesh_tests > MESH_TESTS[0] {
        0.5 * looked
    } else if manifold.mesh_tests < MESH_TESTS[1] {
        scale.reach.min(2.0 * most)
    } else {
        most
    }
}

#[derive(Debug)]
pub(crate) struct Pair {
    /// A fixed collider is second. Otherwise they go by their bodies' ranks.
    pub colliders: [usize; 2],
    pub bodies: [usize; 2],
    pub scale: PairScale,
    pub manifold: Manifold,
    /// The ids of the features that the solver holds until the bodies' motion changes, in rising order.
    pub active: Vec<u64>,
    /// The features that are kept in case they sink.
    pub pins: Vec<PinnedFeature>,
    /// While one is deep in the other, this stands for all their features.
    pub exit_path: Option<ExitPath>,
    /// Whether one may be deep in the other. It is true until they are first seen not to be.
    pub may_be_deep: bool,
    /// Whether the bodies press on each other, and so are in one island.
    pub linked: bool,
    pub hit: Option<Hit>,
    /// The index of their latest span in the recording.
    pub touch: Option<usize>,
    /// When the manifold was found; NaN if it is void.
    pub(super) probed: f64,
    /// The furthest that a probe now looks.
    pub(super) reach: f64,
    pub(super) epoch: u64,
    pub(super) seen: u64,
}

clone_in_place! { Pair:
    colliders, bodies, scale, manifold, active, pins, exit_path, may_be_deep, linked, hit, touch, probed,
    reach, epoch, seen
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub time: f64,
    /// The feature whose gap is zero at that time, if one sets the time.
    pub feature: Option<LocalFeature>,
    /// The speed of approach.
    pub speed: f64,
}

impl Pair {
    /// The first moment, from `time` on, at which its bodies do not ignore each other.
    #[inline]
    pub fn collides_from(&self, scene: &Scene, time: f64) -> f64 {
        scene.bodies[self.bodies[0]].collides_from(self.bodies[1], time)
    }

    pub fn new(scene: &Scene, mut colliders: [usize; 2]) -> Self {
        colliders.sort_by_key(|&collider| {
            let body = &scene.bodies[scene.colliders[collider].body];
            (scene.colliders[collider].plane().is_some(), body.is_fixed, body.rank)
        });
        let shapes = colliders.map(|collider| &scene.colliders[collider]);
        let scale = PairScale::new(scene, shapes);
        Self {
            colliders,
            bodies: shapes.map(|collider| collider.body),
            scale,
            manifold: Manifold::default(),
            active: Vec::new(),
            pins: Vec::new(),
            exit_path: None,
            may_be_deep: may_be_deep(scene, shapes, scale.slop),
            linked: false,
            hit: None,
            touch: None,
            probed: f64::NAN,
            reach: scale.reach,
            epoch: 0,
            seen: 0,
        }
    }

    /// Becomes a new pair, keeping its memory.
    pub(super) fn reuse(&mut self, scene: &Scene, colliders: [usize; 2]) {
        let new = Self { epoch: self.epoch + 1, ..Self::new(scene, colliders) };
        self.clone_from(&new);
    }

    #[inline]
    pub fn colliders<'a>(&self, scene: &'a Scene) -> [&'a Collider; 2] {
        [&scene.colliders[self.colliders[0]], &scene.colliders[self.colliders[1]]]
    }

    #[inline]
    pub fn other(&self, body: usize) -> usize {
        self.bodies[usize::from(self.bodies[0] == body)]
    }

    /// Where its bodies were nearest when they were last probed.
    pub fn nearest_point(&self) -> Vec3 {
        let nearest =
            self.manifold.features.iter().map(|it| it.proximity).min_by(|a, b| a.gap.total_cmp(&b.gap));
        nearest.map_or(Vec3::ZERO, |it| it.point)
    }

    #[inline]
    pub fn is_in_contact(&self) -> bool {
        self.linked || !self.active.is_empty()
    }

    #[inline]
    pub fn is_active(&self, id: u64) -> bool {
        self.active.binary_search(&id).is_ok()
    }

    #[inline]
    fn limit_reach(&self, wanted: f64) -> f64 {
        wanted.min(self.reach).max(LEAST_REACH * self.scale.slop)
    }

    /// Whether the manifold is of this time, and looked this far or as far as it may.
    #[inline]
    pub fn has_probed(&self, time: f64, reach: f64) -> bool {
        self.probed == time && self.manifold.reach >= self.limit_reach(reach)
    }

    /// Runs the narrow phase.
    #[inline]
    pub fn probe(&mut self, scene: &Scene, poses: [&Pose; 2], time: f64, reach: f64) {
        let margins =
            Margins { reach: self.limit_reach(reach), slop: self.scale.slop, depth: self.scale.depth };
        match &self.exit_path {
            Some(way) => way.probe(poses, &margins, &mut self.manifold),
            None => collision::probe(self.colliders(scene), poses, &margins, &mut self.manifold),
        }
        self.restore_pins();
        self.probed = time;
        self.reach = next_reach(margins.reach, self.reach, &self.scale, &self.manifold);
    }

    /// Voids the hit that the queue has for it.
    #[inline]
    pub fn cancel_hit(&mut self) {
        self.epoch += 1;
    }

    /// A gap that the colliders are at least apart, without turning them, and its direction (to the first).
    /// It is from the first's bounding sphere to the second's, or to its plane, or to a fixed one's box.
    #[inline]
    pub fn coarse_gap(&self, scene: &Scene, [a, b]: [&Proxy; 2], time: f64) -> (f64, Vec3) {
        let center = a.motion.position(time);
        let (offset, radius) = if b.mode == BodyMode::Fixed {
            let (collider, pose) = (&scene.colliders[self.colliders[1]], &scene.bodies[self.bodies[1]].start);
            if let Some(plane) = collider.plane() {
                let plane = plane.placed(pose);
                return ((center - plane.origin).dot(plane.rotation.y) - a.bounds.radius, plane.rotation.y);
            }
            let (own, bounds) = (pose.own_point(center), collider.tree.bounds());
            (pose.rotation * (own - own.max(bounds.min).min(bounds.max)), 0.0)
        } else {
            (center - b.motion.position(time), b.bounds.radius)
        };
        (offset.norm() - radius - a.bounds.radius, offset.unit())
    }
}
