//! A pair of a heap, and the points by which it touches or soon may.

use super::block::POINTS;
use super::probe_cache::{MOST_POINTS, ProbeCache};
use crate::Scene;
use crate::collision::{ContactPoint, LocalFeature};
use crate::math::{Real, Twist, Vec3};
use crate::scene::PairScale;
use crate::world::{WorldState, rolling_resistance};

/// Bodies at rest are left this many slops deep in each other, so that they stay in touch.
const REST_OVERLAP: f64 = 1.0;

/// A landing bounces if it would leave at the pair's `bounce_speed`. It is taken to keep at least this share of its
/// speed, so that the hard landings of dead bodies are recorded too.
const LEAST_RESTITUTION: f64 = 1.0 / 3.0;

/// Most pairs are too far apart to matter in any one step. All that a step needs of those comes first, in two lines
/// of the cache.
#[derive(Clone, Debug)]
#[repr(C, align(128))]
pub(super) struct Contact<T> {
    /// Its index in the broad phase. `None` once it has ended.
    pub pair: Option<usize>,
    pub bodies: [usize; 2],
    /// Its bodies' slots in this step.
    pub slots: [usize; 2],
    pub points: Vec<Point<T>>,
    /// Nothing that is missing from its points is nearer than this.
    pub clear: f64,
    /// The speed of the hardest approach that will end within this step.
    pub closing: f64,
    /// While overlaps are separated: the travel of its bodies at which it needs another look.
    pub safe_until: f64,
    pub flags: Flags,
    pub rows: ContactRows<T>,
    /// The least gap of its points when they were last measured, and at the start of the step.
    pub gap: f64,
    pub start_gap: f64,
    /// The sum of the forces on its first body in the last step, and how that step changed it.
    pub force: Vec3,
    pub force_change: Vec3,
    /// The slowest approach that bounces.
    pub hard_speed: f64,
    /// Kinetic friction, and static friction if that differs.
    pub friction: (T, Option<T>),
    /// Rolling and spinning friction, as lengths.
    pub resistance: [f64; 2],
    pub scale: PairScale,
    pub probe: ProbeCache,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Flags {
    /// Whether its forces are still those in the world's cache.
    pub is_new: bool,
    /// Whether its bodies ever ignore each other, or may be deep in each other, which each step must ask.
    pub is_watched: bool,
    pub is_ignored: bool,
    /// Whether the recording has its bodies touching.
    pub is_touching: bool,
    /// What this step has found: that they touch, that they landed hard, and that the narrow phase had to run.
    pub touches: bool,
    pub has_landed: bool,
    pub has_probed: bool,
    /// Whether it waits its turn to be separated.
    pub is_queued: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Point<T> {
    pub id: u64,
    pub at: ContactPoint<T>,
    /// Along the normal at the start of the step. It is negative as the point closes.
    pub speed: f64,
    /// The force on the first body, and the torque of rolling resistance as the solver scales it.
    pub wrench: Twist<T>,
    /// The impulse along the normal in the whole of the last step.
    pub impulse: T,
    pub feature: LocalFeature,
}

/// What the solver gets of a contact in one step.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(super) struct ContactRows<T> {
    /// The first `count` indices of `order` are those of its points. The first `pressed` of them carried a force.
    pub count: usize,
    pub pressed: usize,
    pub order: [u8; MOST_POINTS],
    /// With a body that the heap moves first.
    pub slots: [usize; 2],
    pub is_flipped: bool,
    pub friction: T,
    pub resistance: Option<[f64; 2]>,
    /// How far an overlap may be pushed out in this step.
    pub correction: f64,
}

impl<T> ContactRows<T> {
    /// What turns a vector of the contact into one of the rows.
    #[inline(always)]
    pub fn sign(&self) -> f64 {
        if self.is_flipped { -1.0 } else { 1.0 }
    }

    /// The indices of the points of one manifold.
    #[inline(always)]
    pub fn part(&self, part: usize) -> &[u8] {
        &self.order[POINTS * part..self.count.min(POINTS * (part + 1))]
    }

    #[inline]
    pub fn parts(&self) -> usize {
        self.count.div_ceil(POINTS)
    }
}

impl<T: Real> Point<T> {
    #[inline]
    pub fn new(id: u64, feature: LocalFeature, at: ContactPoint<T>) -> Self {
        Self { id, at, speed: 0.0, wrench: Twist::zero(), impulse: T::zero(), feature }
    }

    #[inline]
    pub fn is_pressed(&self) -> bool {
        self.wrench.linear.value() != Vec3::ZERO
    }
}

impl<T: Real> Contact<T> {
    pub fn new(scene: &Scene, world: &WorldState<T>, index: usize, points: Vec<Point<T>>) -> Self {
        let pair = &world.detector.pairs[index];
        let (bodies, friction) = (pair.bodies, world.friction(scene, pair.bodies));
        let rows = ContactRows {
            slots: [0; 2],
            is_flipped: false,
            order: [0; MOST_POINTS],
            count: 0,
            pressed: 0,
            friction: friction.0,
            resistance: None,
            correction: 0.0,
        };
        let cached = world.contact_cache.get(index).into_iter().flatten();
        Self {
            pair: Some(index),
            bodies,
            slots: [0; 2],
            points,
            rows,
            gap: f64::INFINITY,
            start_gap: f64::INFINITY,
            clear: 0.0,
            closing: 0.0,
            force: cached.fold(Vec3::ZERO, |sum, it| sum + it.wrench.linear.value()),
            force_change: Vec3::ZERO,
            flags: Flags { is_new: true, is_watched: true, is_touching: pair.linked, ..Flags::default() },
            safe_until: 0.0,
            probe: ProbeCache::new(scene, pair),
            scale: pair.scale,
            friction,
            // Nothing stops a ball on a surface with no friction.
            resistance: rolling_resistance(scene, bodies, friction.0.value() > 0.0),
            hard_speed: pair.scale.bounce_speed
                / world.restitution(scene, bodies).value().max(LEAST_RESTITUTION),
        }
    }

    pub fn nearest_point(&self) -> Vec3 {
        let nearest = self.points.iter().min_by(|a, b| a.at.gap.value().total_cmp(&b.at.gap.value()));
        nearest.map_or(Vec3::ZERO, |it| it.at.point.value())
    }

    /// The least gap that a point should end the step with. An old overlap is pushed out gently.
    #[inline(always)]
    pub fn floor(&self, gap: T) -> T {
        (gap + self.rows.correction).at_most(-REST_OVERLAP * self.scale.slop)
    }
}

impl Contact<f64> {
    pub fn lifted<T: Real>(&self) -> Contact<T> {
        let point = |it: &Point<f64>| Point {
            id: it.id,
            at: it.at.lift(),
            speed: it.speed,
            wrench: it.wrench.lift(),
            impulse: T::constant(it.impulse),
            feature: it.feature,
        };
        let ContactRows { slots, is_flipped, order, count, pressed, friction, resistance, correction } =
            self.rows;
        let friction = T::constant(friction);
        Contact {
            pair: self.pair,
            bodies: self.bodies,
            slots: self.slots,
            points: self.points.iter().map(point).collect(),
            rows: ContactRows { slots, is_flipped, order, count, pressed, friction, resistance, correction },
            gap: self.gap,
            start_gap: self.start_gap,
            clear: self.clear,
            closing: self.closing,
            force: self.force,
            force_change: self.force_change,
            flags: self.flags,
            safe_until: self.safe_until,
            probe: self.probe.clone(),
            scale: self.scale,
            friction: (T::constant(self.friction.0), self.friction.1.map(T::constant)),
            resistance: self.resistance,
            hard_speed: self.hard_speed,
        }
    }
}
