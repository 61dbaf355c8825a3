//! Questions about bodies outside any one simulation, answered by the engine's own collision.

use crate::collision::{self, Burial, Manifold, Margins};
use crate::math::{Pose, Quat};

use crate::tracker::{Horizon, Pair, Phase, Track, next_hit};
use crate::{BodyState, Recording, Scene, Segment};

/// Bodies from separate runs count as touching this many slops apart, to be early rather than late.
const CAUTION: f64 = 4.0;

/// The same where either is in a crowd, as a share of their reach: a crowd takes in near misses.
const CROWD_CAUTION: f64 = 0.3;

fn pose(state: &BodyState) -> Pose {
    Pose { origin: state.position.into(), rotation: Quat::from(state.rotation).matrix() }
}

impl Scene {
    /// The distance between two bodies in these states, or `reach` if it is more. It may be a little
    /// too small when they are apart, and is negative when they overlap.
    pub fn clearance(&self, a: (usize, &BodyState), b: (usize, &BodyState), reach: f64) -> f64 {
        let (poses, mut manifold) = ([pose(a.1), pose(b.1)], Manifold::default());
        let distance = |pair: Pair| {
            // Two planes, or two fixed bodies, have no scale of their own.
            let (slop, depth) =
                if pair.scale.slop.is_finite() { (pair.scale.slop, pair.scale.depth) } else { (1e-6, 1e-3) };
            let poses = pair.bodies.map(|body| &poses[usize::from(body != a.0)]);
            let colliders = pair.colliders.map(|collider| &self.colliders[collider]);
            // Meshes are searched outward, since the whole reach may hold all of their triangles.
            let mut margins = Margins { reach: reach.min(pair.scale.reach), slop, depth };
            loop {
                collision::probe(colliders, poses, &margins, &mut manifold);
                if manifold.distance < margins.reach || margins.reach >= reach || manifold.effort > 20_000 {
                    return manifold.distance;
                }
                margins.reach = reach.min(4.0 * margins.reach);
            }
        };
        self.pairs_of(a.0, b.0).map(distance).fold(reach, f64::min)
    }

    /// How far one of two bodies must move to get out of the other, if they are so deep in each other that
    /// `clearance` cannot tell: as when one is wholly inside a mesh.
    pub fn burial(&self, a: (usize, &BodyState), b: (usize, &BodyState)) -> Option<f64> {
        let poses = [pose(a.1), pose(b.1)];
        let depth = |mut pair: Pair| {
            let poses = pair.bodies.map(|body| &poses[usize::from(body != a.0)]);
            let can_part = pair.scale.slop.is_finite()
                && Burial::is_possible(pair.colliders.map(|it| &self.colliders[it]));
            Some(can_part.then(|| pair.find_way_out(self, poses))??.length(poses))
        };
        self.pairs_of(a.0, b.0).filter_map(depth).reduce(f64::max)
    }

    /// The first time in `during` at which two bodies from separate runs would touch. It errs early.
    pub fn first_touch(
        &self,
        a: (usize, &Recording),
        b: (usize, &Recording),
        during: [f64; 2],
    ) -> Option<f64> {
        if self.bodies[a.0].unseen.contains(&b.0) {
            return None;
        }
        let born = |body: usize| self.blueprint().bodies[body].born;
        let during = [during[0].max(born(a.0)).max(born(b.0)), during[1]];
        let touch = |mut pair: Pair| {
            let segments = pair.bodies.map(|body| if body == a.0 { a.1 } else { b.1 }.segments(body));
            self.first_hit(&mut pair, segments, during)
        };
        self.pairs_of(a.0, b.0).filter_map(touch).reduce(f64::min)
    }

    fn pairs_of(&self, a: usize, b: usize) -> impl Iterator<Item = Pair> {
        let with =
            move |first| self.bodies[b].colliders.clone().map(move |second| Pair::new(self, [first, second]));
        self.bodies[a]
            .colliders
            .clone()
            .filter(move |_| self.bodies[a].filter.meets(&self.bodies[b].filter))
            .flat_map(with)
            .filter(|pair| self.colliders[pair.colliders[0]].plane().is_none())
    }

    fn first_hit(&self, pair: &mut Pair, segments: [&[Segment]; 2], [from, to]: [f64; 2]) -> Option<f64> {
        let (mut tracks, mut now) = ([Track::default(), Track::default()], from);
        let mut followed = [usize::MAX; 2];
        while now < to {
            for side in 0..2 {
                let index =
                    segments[side].partition_point(|segment| segment.start() <= now).checked_sub(1)?;
                if std::mem::replace(&mut followed[side], index) != index {
                    let (model, segment) = (&self.bodies[pair.bodies[side]], &segments[side][index]);
                    let expiry = segments[side].get(index + 1).map_or(to, |next| next.start().min(to));
                    tracks[side].phase = if model.is_fixed { Phase::Fixed } else { Phase::Awake };
                    tracks[side].follow(model, &segment.motion, segment.regime, expiry);
                }
            }
            let is_crowded = tracks.iter().any(|track| track.regime.gathers());
            let give =
                if is_crowded { -CROWD_CAUTION * pair.scale.reach } else { -CAUTION * pair.scale.slop };
            if let Some(hit) =
                next_hit(self, pair, [&tracks[0], &tracks[1]], &Horizon { now, cutoff: to, give })
            {
                return Some(if is_crowded { (hit.time - pair.scale.step).max(from) } else { hit.time });
            }
            now = tracks[0].expiry.min(tracks[1].expiry);
        }
        None
    }
}
