//! A body's proxy: its present motion without derivatives, and what collision detection keeps about it.

use crate::math::{Quat, Vec3};
use crate::motion::{MovingPose, Trajectory};
use crate::recording::StepKind;
use crate::scene::BodyModel;
use crate::shape::Aabb;

/// How many bounces a body may have, one by one, in the time of a step. Beyond that a heap takes them.
const CHATTER_BUDGET: f64 = 32.0;

/// A landing that is too slow to bounce counts as this many bounces.
const LANDING_COST: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BodyMode {
    Fixed,
    Keyed,
    Awake,
    Asleep,
    /// Still, in a heap of which other bodies may move.
    Frozen,
    /// Left out of this run, or carried by another.
    Absent,
}

/// What kind of hit a body takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HitKind {
    Bounce,
    Landing,
    /// A landing of bodies that hardly move. A heap takes it at once, which ends it: followed exactly, a mug
    /// goes on running round its rim, microns from the floor, with nothing to slow it.
    Rattle,
}

#[derive(Debug)]
pub(crate) struct Proxy {
    /// Its body's rank, by which events at one time are ordered.
    pub(super) rank: usize,
    pub mode: BodyMode,
    /// The heap that moves it, if one does.
    pub heap: Option<usize>,
    pub motion: Trajectory,
    pub step_kind: StepKind,
    pub expiry: f64,
    /// Each neighbour's collider, in rising order, and the index of the pair with it.
    pub pairs: Vec<(usize, usize)>,
    pub bounds: MotionBounds,
    /// How many steps it has taken.
    pub steps: u64,
    /// How many of its joints were at a limit in its last step, or nearly so.
    pub near_limits: usize,
    /// The time of its first hit with a fixed body, beyond which no other hit of this motion can happen.
    pub(super) cutoff: f64,
    pub(super) epoch: u64,
    pub(super) seen: u64,
    /// The frame at one time, which most pairs ask for.
    known: (f64, MovingPose),
    /// The cost of its recent hits, and the time of the last.
    chatter: (f64, f64),
}

clone_in_place! { Proxy:
    rank, mode, heap, motion, step_kind, expiry, pairs, bounds, steps, near_limits, cutoff, epoch, seen, known, chatter
}

/// Bounds that hold throughout a motion.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MotionBounds {
    pub is_still: bool,
    /// The radius of a sphere that holds the body, about the point that follows the motion's path.
    pub radius: f64,
    /// The most that its surface turns in a second; zero for a sphere.
    pub spin: f64,
    /// The most speed, and acceleration, that turning gives a point of its surface.
    pub rim_speed: f64,
    pub rim_acceleration: f64,
}

impl Default for Proxy {
    fn default() -> Self {
        let motion = Trajectory::still(0.0, Vec3::ZERO, Vec3::ZERO, Quat::IDENTITY);
        Self {
            rank: 0,
            mode: BodyMode::Fixed,
            heap: None,
            motion,
            step_kind: StepKind::Kinematic,
            expiry: f64::INFINITY,
            pairs: Vec::new(),
            bounds: MotionBounds::default(),
            steps: 0,
            near_limits: 0,
            cutoff: f64::INFINITY,
            epoch: 0,
            seen: 0,
            known: (0.0, motion.frame(0.0)),
            chatter: (0.0, 0.0),
        }
    }
}

impl Proxy {
    pub(super) fn reset(&mut self, model: &BodyModel) {
        (self.rank, self.heap) = (model.rank, None);
        self.mode = match (model.is_fixed, model.is_carried) {
            (true, _) => BodyMode::Fixed,
            (_, true) => BodyMode::Absent,
            _ => BodyMode::Keyed,
        };
        let still = Trajectory::still(0.0, Vec3::ZERO, model.start.origin, model.start_rotation);
        self.follow(model, &still, StepKind::Kinematic, f64::INFINITY);
        self.pairs.clear();
        (self.steps, self.near_limits, self.chatter) = (0, 0, (0.0, 0.0));
    }

    /// Takes up a new motion. Its hits are void until they are predicted again.
    #[inline]
    pub fn follow(&mut self, model: &BodyModel, motion: &Trajectory, step_kind: StepKind, expiry: f64) {
        self.motion = *motion;
        (self.step_kind, self.expiry, self.cutoff) = (step_kind, expiry, f64::INFINITY);
        self.known = (motion.start, motion.frame(motion.start));
        let off_center =
            if motion.center == model.center { 0.0 } else { (motion.center - model.center).norm() };
        let radius = model.radius + off_center;
        let is_still = step_kind == StepKind::Kinematic && motion.is_still();
        let turns = !is_still && (!model.is_sphere || off_center > 0.0);
        self.bounds = MotionBounds { is_still, radius, ..MotionBounds::default() };
        if turns {
            let rate = 2.0 * motion.turn[1].norm();
            let spin = motion.turn[0].norm() + rate * (expiry - motion.start);
            let (rim_speed, rim_acceleration) = (spin * radius, (spin * spin + rate) * radius);
            self.bounds = MotionBounds { is_still, radius, spin, rim_speed, rim_acceleration };
        }
    }

    #[inline]
    pub fn is_simulated(&self) -> bool {
        self.is_loose() || self.mode == BodyMode::Frozen
    }

    /// Whether it gives way to any push. A frozen body does so only once it is woken.
    #[inline]
    pub fn is_loose(&self) -> bool {
        matches!(self.mode, BodyMode::Awake | BodyMode::Asleep)
    }

    #[inline(always)]
    pub fn frame(&self, time: f64) -> MovingPose {
        *self.frame_in(time, &mut None)
    }

    /// The same without a copy. A frame that has to be worked out is put in `memory`.
    #[inline(always)]
    pub fn frame_in<'a>(&'a self, time: f64, memory: &'a mut Option<MovingPose>) -> &'a MovingPose {
        #[inline(never)]
        fn work_out<'a>(
            motion: &Trajectory,
            time: f64,
            memory: &'a mut Option<MovingPose>,
        ) -> &'a MovingPose {
            memory.insert(motion.later_frame(time))
        }

        let is_known = self.bounds.is_still || self.known.0 == time;
        if is_known { &self.known.1 } else { work_out(&self.motion, time, memory) }
    }

    /// A box that holds the body, whose own box is given, until its motion expires.
    pub(super) fn swept(&self, own: &Aabb) -> Aabb {
        let (motion, frame) = (&self.motion, &self.known.1);
        let span = if self.bounds.is_still { 0.0 } else { self.expiry - motion.start };
        // A parabola stays inside the triangle of its ends and the crossing of their tangents.
        let [_, slope, bend] = motion.path;
        let path = Aabb::of_points([Vec3::ZERO, slope * (0.5 * span), (slope + bend * span) * span]);
        let turned = own.placed(&frame.pose).grown(self.bounds.rim_speed * span);
        let sphere = Aabb::around(frame.center, Vec3::splat(self.bounds.radius));
        Aabb { min: turned.min.max(sphere.min) + path.min, max: turned.max.min(sphere.max) + path.max }
    }

    /// Counts a hit against the body's budget, which comes back over one `step`.
    pub fn note_hit(&mut self, time: f64, step: f64, kind: HitKind) {
        let level = self.chatter_at(time, step);
        let level = match kind {
            HitKind::Bounce => level + 1.0,
            HitKind::Landing => level + LANDING_COST,
            HitKind::Rattle => level.max(CHATTER_BUDGET) + LANDING_COST,
        };
        self.chatter = (level, time);
    }

    fn chatter_at(&self, time: f64, step: f64) -> f64 {
        (self.chatter.0 - CHATTER_BUDGET * (time - self.chatter.1) / step).max(0.0)
    }

    pub(super) fn chatters(&self, time: f64, step: f64) -> bool {
        self.chatter.0 > CHATTER_BUDGET && self.chatter_at(time, step) > CHATTER_BUDGET
    }

    /// The share of a step by which its next hit is put off. Time must pass even for a body that keeps hitting at one
    /// moment in a heap.
    pub(super) fn hit_delay(&self) -> f64 {
        let excess =
            if self.chatter.1 == self.motion.start { self.chatter.0 / CHATTER_BUDGET - 2.0 } else { 0.0 };
        (excess / 64.0).clamp(0.0, 0.125)
    }
}
