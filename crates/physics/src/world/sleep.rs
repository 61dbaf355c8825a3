//! Putting still islands to sleep. Any event that reaches one wakes it.
//!
//! A body that starts asleep is dormant. Nothing bears it, so it has no links by which its neighbours could wake it.

use super::World;
use crate::math::{Real, Vec3};
use crate::motion::Motion;
use crate::recording::Regime;
use crate::tracker::{Event, Phase};
use crate::{Diverged, Force, ForceKind, Scene};

/// A body is calm while no point of it is faster than this share of its natural speed: 1.4 mm/s for a 10 cm die.
const CALM: f64 = 1.5e-3;

/// It may sleep after this many calm steps. One that is about to tip over speeds up within them.
const CALM_STEPS: u32 = 16;

/// A step counts as this many if the body is slower by the same factor.
const VERY_CALM: u32 = 8;

/// A dormant body is woken by a body that stirs within this many slops of it.
const TOUCHING: f64 = 10.0;

impl<T: Real> World<T> {
    /// Leaves a body that has just been released still, until something touches it or a force on it starts.
    pub(super) fn lie_dormant(&mut self, scene: &Scene, body: usize) -> Result<(), Diverged> {
        let Motion { start, center, path: [position, ..], rotation, .. } = self.bodies[body].motion;
        let stirs = |force: &&Force| match force.kind {
            ForceKind::Push { .. } | ForceKind::Torque { .. } => true,
            ForceKind::Field(field) => field.force_at(position.value()) != Vec3::ZERO,
            ForceKind::Spring(_) => false,
        };
        let forces = scene.bodies[body].forces.iter().map(|&force| &scene.blueprint().forces[force]);
        let starts = forces.filter(stirs).filter(|it| it.during[1] > start.value()).map(|it| it.during[0]);
        let expiry = start.clamped(starts.fold(f64::INFINITY, f64::min), f64::INFINITY);
        self.bodies[body].motion = Motion::still(start, center, position, rotation);
        (self.bodies[body].is_dormant, self.tracker.tracks[body].phase) = (true, Phase::Asleep);
        self.publish(scene, body, Regime::Given, expiry)?;
        self.tracker.predict(scene, &[body], start.value());
        Ok(())
    }

    /// The island's bodies are no longer dormant, and nor are those that touch them.
    #[inline]
    pub(super) fn wake_dormant(&mut self, scene: &Scene) {
        if scene.has_sleepers {
            self.island.roster.bodies.iter().for_each(|&body| self.bodies[body].is_dormant = false);
            for at in 0..self.island.roster.bodies.len() {
                self.wake_touching(scene, self.island.roster.bodies[at], self.island.now);
            }
        }
    }

    /// Without this, a stack would hang in the air once its lowest body was knocked away.
    pub(super) fn wake_touching(&mut self, scene: &Scene, body: usize, now: T) {
        for at in 0..self.tracker.tracks[body].pairs.len() {
            let index = self.tracker.tracks[body].pairs[at].1;
            let other = self.tracker.pairs[index].other(body);
            if !self.bodies[other].is_dormant || !self.tracker.look(scene, index, now.value()) {
                continue;
            }
            let pair = &mut self.tracker.pairs[index];
            if pair.manifold.distance < TOUCHING * pair.scale.slop {
                if !T::IS_DUAL {
                    // It is from the touches that others learn which body can affect which.
                    for touching in [true, false] {
                        self.recording.note_touch(&mut pair.touch, pair.bodies, now.value(), touching);
                    }
                }
                self.jolt(other, now);
            }
        }
    }

    /// Counts the island's calm, and if it has lasted, leaves every body still and says so.
    #[inline]
    pub(super) fn fall_asleep(&mut self, scene: &Scene, event: Event) -> Result<bool, Diverged> {
        let mut is_calm = matches!(event, Event::Renew(_));
        for (body, member) in self.island.simulated() {
            let (model, dynamics) = (&scene.bodies[body], &mut self.bodies[body]);
            let speed = member.twist.value().top_speed(model.radius) / (CALM * model.scale.speed);
            if speed >= 1.0 || dynamics.is_jolted || self.tracker.tracks[body].regime == Regime::Given {
                dynamics.calm = 0;
            } else if matches!(event, Event::Renew(_)) {
                dynamics.calm = CALM_STEPS
                    .min(dynamics.calm + if speed * f64::from(VERY_CALM) < 1.0 { VERY_CALM } else { 1 });
            }
            is_calm &= dynamics.calm >= CALM_STEPS;
        }
        if !is_calm || !self.is_held_still(scene) || !self.surroundings_are_steady(scene) {
            return Ok(false);
        }
        let expiry = self.earliest_change(scene, T::constant(f64::INFINITY));
        for slot in 0..self.island.roster.bodies.len() {
            let (body, member) = (self.island.roster.bodies[slot], &self.island.members[slot]);
            self.bodies[body].motion =
                Motion::still(self.island.now, scene.bodies[body].center, member.now.center, member.rotation);
            self.tracker.tracks[body].phase = Phase::Asleep;
            self.publish(scene, body, Regime::Given, expiry)?;
        }
        Ok(true)
    }

    /// Whether something outside bears the island, all such things are still, and no motor runs.
    fn is_held_still(&self, scene: &Scene) -> bool {
        let (island, tracks) = (&*self.island, &self.tracker.tracks);
        let linked =
            island.roster.pairs.iter().map(|&pair| &self.tracker.pairs[pair]).filter(|pair| pair.linked);
        let touched =
            linked.flat_map(|pair| pair.bodies).filter(|&body| !tracks[body].is_simulated()).map(Some);
        let tied = island.members[island.roster.bodies.len()..].iter().map(|guest| guest.body);
        let mut supports = touched.chain(tied).peekable();
        let runs = |&joint: &usize| scene.joints[joint].runs();
        // A body that is being pushed out of an overlap has no velocity, but is not at rest.
        let is_settled = |body: usize| {
            tracks[body].motion.slope(island.now.value()).norm() < 2.0 * CALM * scene.bodies[body].scale.speed
        };
        supports.peek().is_some()
            && supports.all(|support| support.is_none_or(|body| tracks[body].bounds.is_still))
            && !island.joints.iter().any(runs)
            && island.roster.bodies.iter().all(|&body| is_settled(body))
    }
}
