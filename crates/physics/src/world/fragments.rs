//! Taking a cluster out of a world, and putting in the fragments that it has broken into.

use super::{Dynamics, Inputs, WorldState};
use crate::continuous::BodyMode;
use crate::math::Real;
use crate::motion::{Seat, Trajectory};
use crate::recording::{RigidState, StepKind};
use crate::scene::Fragment;
use crate::{Diverged, Material, Scene};

/// A cluster at the moment that it breaks.
pub(crate) struct Parent<T> {
    dynamics: Dynamics<T>,
    seat: Seat,
    /// As the scene has them. The fragments differ from their own as the world's parent did from these.
    mass: f64,
    material: Material,
    pub is_simulated: bool,
}

impl<T: Real> WorldState<T> {
    /// Takes a cluster out. The simulated bodies that touched it are added to `disturbed`.
    pub fn retire(&mut self, scene: &Scene, body: usize, now: f64, disturbed: &mut Vec<usize>) -> Parent<T> {
        for at in 0..self.detector.proxies[body].pairs.len() {
            let index = self.detector.proxies[body].pairs[at].1;
            let pair = &self.detector.pairs[index];
            disturbed.extend(pair.is_in_contact().then(|| pair.other(body)));
            self.contact_cache.get_mut(index).into_iter().for_each(Vec::clear);
            self.end_touch(index, now);
        }
        let (model, is_simulated) = (&scene.bodies[body], self.detector.proxies[body].is_simulated());
        self.detector.remove(body);
        let material = scene.blueprint().bodies[body].material;
        Parent { dynamics: self.bodies[body], seat: model.seat(), mass: model.mass, material, is_simulated }
    }

    /// Gives a fragment the motion that it had as a part of its parent.
    pub fn add_fragment(
        &mut self,
        scene: &Scene,
        parent: &Parent<T>,
        Fragment { carrier: body, is_loose, .. }: Fragment,
        now: T,
        inputs: &Inputs,
    ) -> Result<(), Diverged> {
        let (model, material, drawn) =
            (&scene.bodies[body], &scene.blueprint().bodies[body].material, &parent.dynamics);
        let state = RigidState::new(&drawn.motion.carrying(&parent.seat, &model.seat()), model.center, now);
        let rotation = state.rotation.renormalized();
        let center = state.position + rotation.matrix().of_constant(model.center);
        let motion = Trajectory::still(now, model.center, center, rotation).moving(&state.twist);
        // A mass is drawn at a release, and is zero until then.
        let is_drawn = drawn.inverse_mass.value() > 0.0;
        let lightness =
            if is_drawn || !is_loose { drawn.inverse_mass * parent.mass } else { T::constant(1.0) };
        self.bodies[body] = Dynamics {
            motion,
            inverse_mass: lightness * (1.0 / model.mass),
            friction: (drawn.friction + (material.friction - parent.material.friction)).at_least(0.0),
            bounce: (drawn.bounce + (material.bounce - parent.material.bounce)).clamped(0.0, 1.0),
            drag: T::constant(material.drag),
            tension: 0.0,
            sleep_timer: 0,
            is_dormant: false,
            struck_at: now.value(),
            ..*drawn
        };
        let proxy = &mut self.detector.proxies[body];
        if is_loose {
            proxy.mode = BodyMode::Awake;
            self.set_motion(scene, body, &motion, StepKind::Kinematic, now + model.scale.step)?;
            self.detector.refit(scene, body);
            Ok(())
        } else {
            (proxy.mode, proxy.expiry) = (BodyMode::Keyed, now.value());
            self.follow_keys(scene, body, inputs)
        }
    }

    /// Has the bodies of a joint that has just broken take their step again, without it.
    pub fn let_go(&mut self, scene: &Scene, joint: usize, now: T) {
        for body in scene.blueprint().joints[joint].ends().into_iter().flatten() {
            if self.detector.proxies[body].is_simulated() {
                (self.bodies[body].tension, self.detector.proxies[body].near_limits) = (0.0, 0);
                self.wake(body, now);
                self.detector.find_neighbours_again(scene, body);
            }
        }
    }
}
