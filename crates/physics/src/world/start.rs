//! A world before its first event: setting it up, leaving bodies out, and drawing its start.

use super::{Dynamics, Inputs, WorldState};
use crate::continuous::BodyMode;
use crate::math::{Real, Vec3};
use crate::recording::StepKind;
use crate::{Diverged, Quantity, Role, Scene};

impl_default! { WorldState<T>:
    recording, detector, has_started, holds_begun, bodies, contact_cache, joint_cache, bounces, stresses;
    gravity: Vec3::zero(), wind: Vec3::zero()
}

impl WorldState<f64> {
    /// `base` is the scene with every body in it, and `scene` the one that is stepped.
    pub fn reset(&mut self, base: &Scene, scene: &Scene) {
        (self.has_started, self.holds_begun) = (false, 0);
        self.detector.reset(scene);
        let bodies = base.bodies.iter().enumerate();
        let bodies = bodies.map(|(body, it)| (it.seat(), scene.due(body), it.playback.as_deref()));
        self.recording.clear(bodies, base.blueprint().glue());
        self.stresses.0 = Default::default();
        self.bodies.clear();
        for (body, proxy) in self.detector.proxies.iter().enumerate() {
            let (motion, step_kind) = (proxy.motion, StepKind::Kinematic);
            self.bodies.push(Dynamics {
                motion,
                expiry: f64::INFINITY,
                inverse_mass: 0.0,
                friction: 0.0,
                bounce: 0.0,
                drag: 0.0,
                needs_impact: false,
                tension: 0.0,
                sleep_timer: 0,
                is_dormant: false,
                struck_at: f64::NEG_INFINITY,
            });
            let model = &scene.bodies[body];
            if model.playback.is_none() {
                self.recording.begin(body, &motion, step_kind, model.cluster.as_ref().map(|_| model.seat()));
            }
        }
        self.contact_cache.iter_mut().for_each(Vec::clear);
        self.joint_cache.resize_with(scene.joints.len(), Vec::new);
        for (forces, joint) in self.joint_cache.iter_mut().zip(&scene.joints) {
            forces.clear();
            forces.resize(joint.rows() + 1, 0.0);
        }
        self.bounces.clear();
    }

    /// Removes the simulated bodies that are neither kept nor connected to one that is.
    pub fn isolate(&mut self, base: &Scene, scene: &Scene, keep: &dyn Fn(usize) -> bool) {
        let (all, can_go) = (0..scene.bodies.len(), |body| base.release(body).is_some());
        let mut kept = Vec::from_iter(all.clone().filter(|&body| can_go(body) && keep(body)));
        let mut stays = Vec::from_iter(all.clone().map(|body| !can_go(body) || keep(body)));
        while let Some(body) = kept.pop() {
            let connected = scene.bodies[body].connections.iter().filter_map(|it| it.other);
            kept.extend(connected.filter(|&other| !std::mem::replace(&mut stays[other], true)));
        }
        for body in all.filter(|&body| !stays[body]) {
            for &(_, pair) in &self.detector.proxies[body].pairs {
                self.contact_cache.get_mut(pair).into_iter().for_each(Vec::clear);
            }
            self.detector.remove(body);
            if !self.has_started {
                self.recording.segments[body].clear();
            }
        }
    }
}

impl<T: Real> WorldState<T> {
    /// Draws every parameter that acts from time 0. Each body that can move is then due for its first motion.
    pub fn start(&mut self, scene: &Scene, inputs: &Inputs) -> Result<(), Diverged> {
        let (blueprint, air) = (scene.blueprint(), inputs.of(0, 0.0, [None; 2]));
        self.has_started = true;
        self.gravity = air.vector(Quantity::Gravity, blueprint.gravity, blueprint.vary_gravity);
        self.wind = air.vector(Quantity::Wind, blueprint.wind, blueprint.vary_wind);
        for (index, (body, model)) in blueprint.bodies.iter().zip(&scene.bodies).enumerate() {
            if self.detector.proxies[index].mode == BodyMode::Absent {
                continue;
            }
            let (own, dynamics) = (inputs.of(model.key, 0.0, [Some(index), None]), &mut self.bodies[index]);
            let friction: T = own.scalar(Quantity::Friction, body.material.friction, body.vary.friction);
            let bounce: T = own.scalar(Quantity::Bounce, body.material.bounce, body.vary.bounce);
            (dynamics.friction, dynamics.bounce) = (friction.at_least(0.0), bounce.clamped(0.0, 1.0));
            let still = dynamics.motion;
            match body.role {
                Role::Fixed => {}
                Role::Animated { ref keyframes, .. } if model.playback.is_some() => {
                    // It joins at a keyframe, so that it meets other bodies just as if it had been there all along.
                    let passed =
                        &keyframes[..keyframes.partition_point(|key| key.time < scene.first_release)];
                    let joins = passed.last().map_or(0.0, |key| key.time.max(0.0));
                    self.set_motion(scene, index, &still, StepKind::Kinematic, T::constant(joins))?
                }
                Role::Animated { .. } => {
                    self.set_motion(scene, index, &still, StepKind::Kinematic, T::zero())?
                }
                Role::Loose if body.unheld_from(body.born) > 0.0 => {
                    self.set_motion(scene, index, &still, StepKind::Kinematic, T::constant(body.born))?
                }
                Role::Loose => self.release(scene, index, T::zero(), inputs)?,
            }
        }
        Ok(())
    }
}
