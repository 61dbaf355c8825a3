//! One body, as collision sees it.

use crate::math::{Quat, Vec3};
use crate::motion::{Frame, Motion};
use crate::recording::Regime;
use crate::scene::BodyModel;
use crate::shape::Aabb;

/// How many bounces a body may have, one by one, in the time of a step. Beyond that they are batched.
const CHATTER_BUDGET: f64 = 32.0;

/// A landing that is too slow to bounce counts as this many bounces.
const LANDING_COST: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Fixed,
    Keyed,
    Awake,
    Asleep,
    /// Left out of this run.
    Absent,
}

/// What kind of hit a body takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blow {
    Bounce,
    Landing,
    /// A landing of bodies that hardly move. It is batched at once, which ends it: followed exactly, a mug
    /// goes on running round its rim, microns from the floor, with nothing to slow it.
    Rattle,
}

#[derive(Debug)]
pub(crate) struct Track {
    /// Its body's, by which events at one time are ordered.
    pub(super) rank: usize,
    pub phase: Phase,
    pub motion: Motion,
    pub regime: Regime,
    pub expiry: f64,
    /// Each neighbour's collider, in rising order, and the index of the pair with it.
    pub pairs: Vec<(usize, usize)>,
    pub bounds: Bounds,
    /// How many it has taken.
    pub steps: u64,
    /// The time of its first hit with a fixed body, beyond which no other hit of this motion can happen.
    pub(super) cutoff: f64,
    pub(super) epoch: u64,
    pub(super) seen: u64,
    /// The frame at one time, which most pairs ask for.
    known: (f64, Frame),
    /// The cost of its recent hits, and the time of the last.
    chatter: (f64, f64),
}

clone_in_place!(Track {
    rank,
    phase,
    motion,
    regime,
    expiry,
    pairs,
    bounds,
    steps,
    cutoff,
    epoch,
    seen,
    known,
    chatter
});

/// What holds throughout a motion.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bounds {
    pub is_still: bool,
    /// Of the body, about the point that follows the motion's path.
    pub radius: f64,
    /// The most that its surface turns in a second; zero for a sphere.
    pub spin: f64,
    /// The most speed, and acceleration, that turning gives a point of its surface.
    pub rim_speed: f64,
    pub rim_acceleration: f64,
}

impl Default for Track {
    fn default() -> Self {
        let motion = Motion::still(0.0, Vec3::ZERO, Vec3::ZERO, Quat::IDENTITY);
        Self {
            rank: 0,
            phase: Phase::Fixed,
            motion,
            regime: Regime::Given,
            expiry: f64::INFINITY,
            pairs: Vec::new(),
            bounds: Bounds::default(),
            steps: 0,
            cutoff: f64::INFINITY,
            epoch: 0,
            seen: 0,
            known: (0.0, motion.frame(0.0)),
            chatter: (0.0, 0.0),
        }
    }
}

impl Track {
    pub(super) fn reset(&mut self, model: &BodyModel) {
        self.rank = model.rank;
        self.phase = if model.is_fixed { Phase::Fixed } else { Phase::Keyed };
        self.follow(
            model,
            &Motion::still(0.0, Vec3::ZERO, model.start.origin, model.start_rotation),
            Regime::Given,
            f64::INFINITY,
        );
        self.pairs.clear();
        (self.steps, self.chatter) = (0, (0.0, 0.0));
    }

    #[inline]
    pub fn follow(&mut self, model: &BodyModel, motion: &Motion, regime: Regime, expiry: f64) {
        self.motion = *motion;
        (self.regime, self.expiry, self.cutoff) = (regime, expiry, f64::INFINITY);
        self.known = (motion.start, motion.frame(motion.start));
        let off_center =
            if motion.center == model.center { 0.0 } else { (motion.center - model.center).norm() };
        let radius = model.radius + off_center;
        self.bounds =
            Bounds { is_still: regime == Regime::Given && motion.is_still(), radius, ..Bounds::default() };
        if !self.bounds.is_still && (!model.is_sphere || off_center > 0.0) {
            let rate = 2.0 * motion.turn[1].norm();
            let spin = motion.turn[0].norm() + rate * (expiry - motion.start);
            self.bounds = Bounds {
                spin,
                rim_speed: spin * radius,
                rim_acceleration: (spin * spin + rate) * radius,
                ..self.bounds
            };
        }
    }

    #[inline]
    pub fn is_simulated(&self) -> bool {
        matches!(self.phase, Phase::Awake | Phase::Asleep)
    }

    #[inline(always)]
    pub fn frame(&self, time: f64) -> Frame {
        if self.bounds.is_still || self.known.0 == time { self.known.1 } else { self.motion.frame(time) }
    }

    /// Keeps the frame at a time that several pairs are about to ask for.
    #[inline]
    pub fn remember(&mut self, time: f64) {
        if !self.bounds.is_still && self.known.0 != time {
            self.known = (time, self.motion.frame(time));
        }
    }

    /// A box that holds the body, whose own box is given, until its motion expires.
    pub(super) fn swept(&self, own: &Aabb) -> Aabb {
        let (motion, frame) = (&self.motion, self.frame(self.motion.start));
        let span = if self.bounds.is_still { 0.0 } else { self.expiry - motion.start };
        // A parabola stays inside the triangle of its ends and the crossing of their tangents.
        let path = Aabb::of_points([
            Vec3::ZERO,
            motion.path[1] * (0.5 * span),
            (motion.path[1] + motion.path[2] * span) * span,
        ]);
        let (turned, sphere) = (
            own.placed(&frame.pose).grown(self.bounds.rim_speed * span),
            Aabb::around(frame.center, Vec3::splat(self.bounds.radius)),
        );
        Aabb { min: turned.min.max(sphere.min) + path.min, max: turned.max.min(sphere.max) + path.max }
    }

    /// Counts a hit against the body's budget, which comes back over one `step`.
    pub fn note_hit(&mut self, time: f64, step: f64, blow: Blow) {
        let level = self.chatter_at(time, step);
        let level = match blow {
            Blow::Bounce => level + 1.0,
            Blow::Landing => level + LANDING_COST,
            Blow::Rattle => level.max(CHATTER_BUDGET) + LANDING_COST,
        };
        self.chatter = (level, time);
    }

    fn chatter_at(&self, time: f64, step: f64) -> f64 {
        (self.chatter.0 - CHATTER_BUDGET * (time - self.chatter.1) / step).max(0.0)
    }

    pub(super) fn chatters(&self, time: f64, step: f64) -> bool {
        self.chatter.0 > CHATTER_BUDGET && self.chatter_at(time, step) > CHATTER_BUDGET
    }

    /// The share of a step for which its next hit is put off. A body that keeps hitting at one moment, even
    /// with its impacts batched, must still get on.
    pub(super) fn respite(&self) -> f64 {
        let excess =
            if self.chatter.1 == self.motion.start { self.chatter.0 / CHATTER_BUDGET - 2.0 } else { 0.0 };
        (excess / 64.0).clamp(0.0, 0.125)
    }
}
