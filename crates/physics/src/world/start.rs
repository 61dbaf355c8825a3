//! A world before its first event: setting it up, leaving bodies out, and drawing its start.

use super::{Dynamics, Inputs, World};
use crate::math::{Real, Vec3};
use crate::recording::Regime;
use crate::tracker::Phase;
use crate::{Diverged, Quantity, Role, Scene, Segment};

impl World<f64> {
    pub fn new(scene: &Scene) -> Self {
        let (recording, tracker, bodies, loads, joint_loads, bounces, island) = Default::default();
        let (gravity, wind) = (Vec3::ZERO, Vec3::ZERO);
        let mut world = Self {
            recording,
            tracker,
            has_started: false,
            holds_begun: 0,
            gravity,
            wind,
            bodies,
            loads,
            joint_loads,
            bounces,
            island,
        };
        world.reset(scene);
        world
    }

    pub fn reset(&mut self, scene: &Scene) {
        (self.has_started, self.holds_begun) = (false, 0);
        self.tracker.reset(scene);
        self.recording.clear(scene.bodies.len());
        self.bodies.clear();
        for (body, (track, model)) in self.tracker.tracks.iter().zip(&scene.bodies).enumerate() {
            let motion = track.motion;
            let (inverse_mass, friction, bounce, drag, is_jolted, tension, calm) = Default::default();
            self.bodies.push(Dynamics {
                motion,
                expiry: f64::INFINITY,
                inverse_mass,
                friction,
                bounce,
                drag,
                is_jolted,
                tension,
                calm,
                is_dormant: false,
            });
            self.recording
                .begin(body, Segment { motion, center_of_mass: model.center, regime: Regime::Given });
        }
        self.loads.iter_mut().for_each(Vec::clear);
        self.joint_loads.resize_with(scene.joints.len(), Vec::new);
        for (loads, joint) in self.joint_loads.iter_mut().zip(&scene.joints) {
            loads.clear();
            loads.resize(joint.rows(), 0.0);
        }
        self.bounces.clear();
    }

    /// Removes the simulated bodies that are neither kept nor tied to one that is.
    pub fn isolate(&mut self, scene: &Scene, keep: &dyn Fn(usize) -> bool) {
        let can_go = |body: usize| scene.bodies[body].release.is_finite();
        let mut kept: Vec<usize> =
            (0..scene.bodies.len()).filter(|&body| can_go(body) && keep(body)).collect();
        let mut stays: Vec<bool> = (0..scene.bodies.len()).map(|body| !can_go(body) || keep(body)).collect();
        while let Some(body) = kept.pop() {
            let tied = scene.bodies[body].ties.iter().filter_map(|tie| tie.other);
            kept.extend(tied.filter(|&other| !std::mem::replace(&mut stays[other], true)));
        }
        for body in (0..stays.len()).filter(|&body| !stays[body]) {
            for &(_, pair) in &self.tracker.tracks[body].pairs {
                self.loads.get_mut(pair).into_iter().for_each(Vec::clear);
            }
            self.tracker.remove(body);
            if !self.has_started {
                self.recording.segments[body].clear();
            }
        }
    }
}

impl<T: Real> World<T> {
    /// Draws all that has its effect from time 0. Every body that can move is then due for its first motion.
    pub(super) fn start(&mut self, scene: &Scene, inputs: &Inputs) -> Result<(), Diverged> {
        let blueprint = scene.blueprint();
        let air = inputs.of(0, 0.0, [None; 2]);
        self.has_started = true;
        self.gravity = air.vector(Quantity::Gravity, blueprint.gravity, blueprint.vary_gravity);
        self.wind = air.vector(Quantity::Wind, blueprint.wind, blueprint.vary_wind);
        for (index, (body, model)) in blueprint.bodies.iter().zip(&scene.bodies).enumerate() {
            if self.tracker.tracks[index].phase == Phase::Absent {
                continue;
            }
            let (own, dynamics) = (inputs.of(model.key, 0.0, [Some(index), None]), &mut self.bodies[index]);
            dynamics.friction = own
                .scalar::<T>(Quantity::Friction, body.material.friction, body.vary.friction)
                .clamped(0.0, f64::INFINITY);
            dynamics.bounce =
                own.scalar::<T>(Quantity::Bounce, body.material.bounce, body.vary.bounce).clamped(0.0, 1.0);
            match body.role {
                Role::Fixed => {}
                Role::Animated { .. } => self.publish(scene, index, Regime::Given, T::zero())?,
                Role::Loose if body.unheld_from(body.born) > 0.0 => {
                    self.publish(scene, index, Regime::Given, T::constant(body.born))?
                }
                Role::Loose => self.release(scene, index, T::zero(), inputs)?,
            }
        }
        Ok(())
    }
}
