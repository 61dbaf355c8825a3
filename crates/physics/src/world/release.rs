//! Handing a body to physics, with the offsets that its world gives its start.

use super::inputs::Owner;
use super::{Inputs, World};
use crate::math::{Quat, Real, Twist, Vec3};
use crate::motion::Motion;
use crate::recording::{Regime, State};
use crate::scene::keyed_motion_before;
use crate::tracker::Phase;
use crate::{Diverged, Quantity, Role, Scene};

impl<T: Real> World<T> {
    /// When this world releases a body. It is drawn only once `now` is the earliest that it could be, and until
    /// then that earliest time stands for it.
    pub(super) fn release_time(scene: &Scene, body: usize, now: f64, inputs: &Inputs) -> T {
        let (earliest, (leader, drawn)) = (scene.bodies[body].release, leader(scene, body, inputs));
        match scene.blueprint().bodies[body].role {
            Role::Animated { release: Some(written), .. } if now >= earliest => {
                let limit = scene.blueprint().bodies[leader].vary.release;
                drawn.scalar::<T>(Quantity::Release, written, limit).clamped(earliest, f64::INFINITY)
            }
            _ => T::constant(earliest),
        }
    }

    pub(super) fn release(
        &mut self,
        scene: &Scene,
        body: usize,
        now: T,
        inputs: &Inputs,
    ) -> Result<(), Diverged> {
        let (written, model) = (&scene.blueprint().bodies[body], &scene.bodies[body]);
        let (leader, drawn) = leader(scene, body, inputs);
        let (vary, state) = (&scene.blueprint().bodies[leader].vary, as_written(scene, body, now));
        let turn = Quat::exp(drawn.rotation(vary.rotation));
        let rotation = turn * state.rotation;
        let shift = drawn.offsets(Quantity::Position, vary.position);
        let mut center = state.position + shift + rotation.matrix().of_constant(model.center);
        let mut kick = Twist {
            linear: drawn.offsets(Quantity::Velocity, vary.velocity),
            angular: drawn.offsets(Quantity::Spin, vary.spin),
        };
        for axis in &written.locked_axes {
            kick.angular = kick.angular.across(rotation.rotate(Vec3::from(*axis).lift()));
        }
        if leader != body {
            // It turns about the leader's origin, and spins about the leader's centre of mass.
            let lead = as_written(scene, leader, now);
            let arm = state.position - lead.position;
            center += turn.rotate(arm) - arm;
            let hub = (turn * lead.rotation).matrix().of_constant(scene.bodies[leader].center);
            kick.linear = kick.at(center - (lead.position + shift + hub));
        }
        let (own, dynamics) =
            (inputs.of(model.key, model.release, [Some(body), None]), &mut self.bodies[body]);
        dynamics.motion = Motion::still(now, model.center, center, rotation)
            .accelerating(&(state.twist + kick), &Twist::zero());
        dynamics.inverse_mass = own.scalar::<T>(Quantity::Mass, model.mass, written.vary.mass).recip();
        dynamics.drag = own
            .scalar::<T>(Quantity::Drag, written.material.drag, written.vary.drag)
            .clamped(0.0, f64::INFINITY);
        if written.starts_asleep {
            return self.lie_dormant(scene, body);
        }
        dynamics.is_jolted = !model.joints.is_empty();
        self.tracker.tracks[body].phase = Phase::Awake;
        self.publish(scene, body, Regime::Given, now)
    }
}

/// The body whose parameters move this one's start, and those parameters.
fn leader<'a>(scene: &Scene, body: usize, inputs: &'a Inputs) -> (usize, Owner<'a>) {
    let leader = scene.blueprint().bodies[body].leader.unwrap_or(body);
    let model = &scene.bodies[leader];
    (leader, inputs.of(model.key, model.release, [Some(leader), None]))
}

/// A body's state at the moment of its release, with nothing varied.
fn as_written<T: Real>(scene: &Scene, body: usize, now: T) -> State<T> {
    let (written, model) = (&scene.blueprint().bodies[body], &scene.bodies[body]);
    let [linear, angular] = [written.velocity, written.spin].map(|rate| Vec3::from(rate).lift());
    match &written.role {
        Role::Animated { keyframes, .. } => {
            let motion = keyed_motion_before(keyframes, now.value()).map(T::constant);
            let keyed = State::new(&motion, model.center, now);
            State { twist: keyed.twist + Twist { linear, angular }, ..keyed }
        }
        Role::Loose | Role::Fixed => {
            let (position, rotation) = (model.start.origin.lift(), model.start_rotation.lift());
            State { position, rotation, twist: Twist { linear, angular } }
        }
    }
}
