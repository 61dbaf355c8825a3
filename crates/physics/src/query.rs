//! Questions about bodies outside any one simulation, answered by the engine's own collision.

use nalgebra::{Isometry3, Vector3};

use crate::collision::{self, DeepOverlap, Manifold, Margins};
use crate::continuous::{BodyMode, Pair, Proxy, SearchWindow, next_hit};
use crate::math::Pose;
use crate::recording::StepKind;
use crate::shape::Ray;
use crate::{BodyState, Recording, Scene, Segments};

/// Bodies from separate runs count as touching this many slops apart, to be early rather than late.
const CAUTION: f64 = 4.0;

impl Scene {
    /// How many lengths of `direction` a ray goes before it meets a body that has this pose. From inside a convex
    /// part it is 0. From inside another mesh, it is the way to the wall.
    pub fn ray(
        &self,
        body: usize,
        pose: &Isometry3<f64>,
        origin: Vector3<f64>,
        direction: Vector3<f64>,
    ) -> Option<f64> {
        let ray = Ray { origin: origin.into(), direction: direction.into() }.seen_from(&Pose::from(*pose));
        let colliders = self.colliders[self.bodies[body].colliders.clone()].iter();
        colliders.map(|collider| collider.cast(ray)).filter(|way| way.is_finite()).reduce(f64::min)
    }

    /// Whether a point is in the solid of a body that has this pose. A sheet encloses nothing.
    pub fn encloses(&self, body: usize, pose: &Isometry3<f64>, point: Vector3<f64>) -> bool {
        let own = Pose::from(*pose).own_point(point.into());
        self.colliders[self.bodies[body].colliders.clone()].iter().any(|collider| collider.encloses(own))
    }

    /// The distance between two bodies in these states, or `reach` if it is more. It may be a little
    /// too small when they are apart, and is negative when they overlap.
    pub fn clearance(&self, a: (usize, &BodyState), b: (usize, &BodyState), reach: f64) -> f64 {
        let (poses, mut manifold) = ([Pose::from(a.1.pose()), Pose::from(b.1.pose())], Manifold::default());
        let distance = |pair: Pair| {
            // Two planes, or two fixed bodies, have no scale of their own.
            let (slop, depth) =
                if pair.scale.slop.is_finite() { (pair.scale.slop, pair.scale.depth) } else { (1e-6, 1e-3) };
            let poses = pair.bodies.map(|body| &poses[usize::from(body != a.0)]);
            // Meshes are searched outward, since the whole reach may hold all of their triangles.
            let mut margins = Margins { reach: reach.min(pair.scale.reach), slop, depth };
            loop {
                collision::probe(pair.colliders(self), poses, &margins, &mut manifold);
                if manifold.distance < margins.reach || margins.reach >= reach || manifold.mesh_tests > 20_000
                {
                    return manifold.distance;
                }
                margins.reach = reach.min(4.0 * margins.reach);
            }
        };
        self.pairs_of(a.0, b.0).map(distance).fold(reach, f64::min)
    }

    /// How far one of two bodies must move to get out of the other, if they are so deep in each other that
    /// `clearance` cannot tell: as when one is wholly inside a mesh.
    pub fn penetration_depth(&self, a: (usize, &BodyState), b: (usize, &BodyState)) -> Option<f64> {
        let poses = [Pose::from(a.1.pose()), Pose::from(b.1.pose())];
        let depth = |mut pair: Pair| {
            let poses = pair.bodies.map(|body| &poses[usize::from(body != a.0)]);
            Some(pair.scale.slop.is_finite().then(|| pair.find_exit_path(self, poses, None))??.length(poses))
        };
        self.pairs_of(a.0, b.0).filter_map(depth).reduce(f64::max)
    }

    /// Whether two bodies can collide at all.
    pub fn can_meet(&self, a: usize, b: usize) -> bool {
        self.bodies[a].filter.meets(&self.bodies[b].filter) && !self.bodies[a].never_meets.contains(&b)
    }

    /// Whether two bodies pass through each other at a time, although they can meet.
    pub fn ignores(&self, a: usize, b: usize, time: f64) -> bool {
        self.bodies[a].ignores.iter().any(|it| it.other == b && (it.during[0]..it.during[1]).contains(&time))
    }

    /// The first time in `during` at which two bodies from separate runs would touch, or one would have kept the
    /// other from being born. It errs early.
    pub fn first_touch(
        &self,
        a: (usize, &Recording),
        b: (usize, &Recording),
        during: [f64; 2],
    ) -> Option<f64> {
        if self.bodies[a.0].never_meets.contains(&b.0) {
            return None;
        }
        let birth = a.1.birth(a.0).max(b.1.birth(b.0));
        let is_born_within = birth > 0.0 && (during[0]..=during[1]).contains(&birth);
        let during = [during[0].max(birth), during[1]];
        let touch = |mut pair: Pair| {
            let segments = pair.bodies.map(|body| if body == a.0 { a.1 } else { b.1 }.segments(body));
            if is_born_within && self.denies_room(&mut pair, segments, birth)? {
                return Some(birth);
            }
            self.first_hit(&mut pair, segments, during)
        };
        self.pairs_of(a.0, b.0).filter_map(touch).reduce(f64::min)
    }

    fn pairs_of(&self, a: usize, b: usize) -> impl Iterator<Item = Pair> {
        let with =
            move |first| self.bodies[b].colliders.clone().map(move |second| Pair::new(self, [first, second]));
        let can_meet = self.bodies[a].filter.meets(&self.bodies[b].filter);
        let pairs = self.bodies[a].colliders.clone().filter(move |_| can_meet).flat_map(with);
        pairs.filter(|pair| self.colliders[pair.colliders[0]].plane().is_none())
    }

    /// Of the two as they are once all that happens at a time has happened.
    fn denies_room(&self, pair: &mut Pair, segments: [&Segments; 2], time: f64) -> Option<bool> {
        let [a, b] = segments.map(|it| Some(it.leading_to(time.next_up())?.motion().frame(time).pose));
        let (colliders, scale, poses) = (pair.colliders(self), pair.scale, [&a?, &b?]);
        let collides = pair.collides_from(self, time) == time;
        Some(collides && DeepOverlap { colliders, poses, scale, manifold: &mut pair.manifold }.denies_room())
    }

    fn first_hit(&self, pair: &mut Pair, segments: [&Segments; 2], [from, to]: [f64; 2]) -> Option<f64> {
        let (mut proxies, mut now) = ([Proxy::default(), Proxy::default()], from);
        let mut followed = [usize::MAX; 2];
        while now < to {
            for side in 0..2 {
                let index = segments[side].count_before(now.next_up()).checked_sub(1)?;
                if std::mem::replace(&mut followed[side], index) != index {
                    let (model, segment) = (&self.bodies[pair.bodies[side]], segments[side].get(index)?);
                    let expiry = segments[side].get(index + 1).map_or(to, |next| next.start().min(to));
                    proxies[side].mode = if model.is_fixed { BodyMode::Fixed } else { BodyMode::Awake };
                    proxies[side].follow(model, &segment.motion(), segment.step_kind(), expiry);
                }
            }
            let expiry = proxies[0].expiry.min(proxies[1].expiry);
            if proxies.iter().any(|proxy| proxy.step_kind == StepKind::Heap) {
                // A heap heeds all that is within reach as a step of it begins or ends.
                if [now, expiry].into_iter().any(|time| is_within_reach(self, pair, &proxies, time)) {
                    return Some(now);
                }
            }
            let window = SearchWindow { now, cutoff: to, overlap: -CAUTION * pair.scale.slop };
            if let Some(hit) = next_hit(self, pair, proxies.each_ref(), &window) {
                return Some(hit.time);
            }
            now = expiry;
        }
        None
    }
}

fn is_within_reach(scene: &Scene, pair: &mut Pair, proxies: &[Proxy; 2], time: f64) -> bool {
    let reach = pair.scale.reach;
    pair.coarse_gap(scene, proxies.each_ref(), time).0 < reach && {
        let [a, b] = proxies.each_ref().map(|proxy| proxy.frame(time).pose);
        let margins = Margins { reach, slop: pair.scale.slop, depth: pair.scale.depth };
        let mut manifold = Manifold::default();
        collision::probe(pair.colliders(scene), [&a, &b], &margins, &mut manifold);
        manifold.distance < reach
    }
}
