//! Handing a body to physics, with the offsets that its world gives its start.

use super::inputs::OwnerInputs;
use super::{Inputs, WorldState};
use crate::continuous::BodyMode;
use crate::math::{Quat, Real, Twist, Vec3};
use crate::motion::{Trajectory, keyed_motion_before};
use crate::recording::{RigidState, StepKind};
use crate::{Diverged, Force, ForceKind, Quantity, Role, Scene};

impl<T: Real> WorldState<T> {
    /// Hands a body to physics for the first time.
    pub(super) fn release(
        &mut self,
        scene: &Scene,
        body: usize,
        now: T,
        inputs: &Inputs,
    ) -> Result<(), Diverged> {
        let (written, model) = (&scene.blueprint().bodies[body], &scene.bodies[body]);
        let (still, twist) = drawn_start(scene, body, now, inputs);
        let own = inputs.of(model.key, model.release, [Some(body), None]);
        let mass: T = own.scalar(Quantity::Mass, model.mass, written.vary.mass);
        let drag: T = own.scalar(Quantity::Drag, written.material.drag, written.vary.drag);
        (self.bodies[body].inverse_mass, self.bodies[body].drag) = (mass.recip(), drag.at_least(0.0));
        if !T::IS_DUAL {
            self.recording.segments[body].relabelling = scene.relabelling(body, inputs.u);
        }
        if written.starts_asleep {
            self.start_asleep(scene, body, &still)
        } else {
            self.start_awake(scene, body, &still.moving(&twist))
        }
    }

    /// Gives a held body back to physics, with the velocity and spin that it has.
    pub(super) fn resume(&mut self, scene: &Scene, body: usize, now: f64) -> Result<(), Diverged> {
        let (own_center, state) = (scene.bodies[body].center, self.state(scene, body, now));
        let center = state.position + state.rotation.matrix().of_constant(own_center);
        let still = Trajectory::still(T::constant(now), own_center, center, state.rotation);
        self.start_awake(scene, body, &still.moving(&state.twist))
    }

    /// The motion expires at once, which brings on the body's first step.
    fn start_awake(&mut self, scene: &Scene, body: usize, motion: &Trajectory<T>) -> Result<(), Diverged> {
        self.bodies[body].needs_impact = !scene.bodies[body].joints.is_empty();
        self.detector.proxies[body].mode = BodyMode::Awake;
        self.set_motion(scene, body, motion, StepKind::Kinematic, motion.start)
    }

    /// Leaves a body still until something touches it, or a force on it starts.
    fn start_asleep(&mut self, scene: &Scene, body: usize, still: &Trajectory<T>) -> Result<(), Diverged> {
        let now = still.start.value();
        let moves_it = |force: &&Force| match force.kind {
            ForceKind::Push { .. } | ForceKind::Torque { .. } => true,
            ForceKind::Field(field) => field.force_at(still.path[0].value()) != Vec3::ZERO,
            ForceKind::Spring(_) => false,
        };
        let forces = scene.bodies[body].forces.iter().map(|&force| &scene.blueprint().forces[force]);
        let starts = forces.filter(moves_it).filter(|it| it.during[1] > now).map(|it| it.during[0]);
        let expiry = still.start.at_least(starts.fold(f64::INFINITY, f64::min));
        (self.bodies[body].is_dormant, self.detector.proxies[body].mode) = (true, BodyMode::Asleep);
        self.set_motion(scene, body, still, StepKind::Kinematic, expiry)?;
        self.detector.predict(scene, &[body], now);
        Ok(())
    }
}

/// Where this world has a body start, and its twist there.
pub(super) fn drawn_start<T: Real>(
    scene: &Scene,
    body: usize,
    now: T,
    inputs: &Inputs,
) -> (Trajectory<T>, Twist<T>) {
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
    for &axis in &written.locked_axes {
        kick.angular = kick.angular.across(rotation.rotate(Vec3::constant(axis)));
    }
    if leader != body {
        // It turns about the leader's origin, and spins about the leader's centre of mass.
        let lead = as_written(scene, leader, now);
        let arm = state.position - lead.position;
        center += turn.rotate(arm) - arm;
        let hub = (turn * lead.rotation).matrix().of_constant(scene.bodies[leader].center);
        kick.linear = kick.at(center - (lead.position + shift + hub));
    }
    (Trajectory::still(now, model.center, center, rotation), state.twist + kick)
}

/// When this world releases a body. That is not drawn before the earliest time that it could be, which stands for
/// it until then.
pub(super) fn release_time<T: Real>(scene: &Scene, body: usize, now: f64, inputs: &Inputs) -> T {
    let (earliest, (leader, drawn)) = (scene.bodies[body].release, leader(scene, body, inputs));
    match scene.blueprint().bodies[body].role {
        Role::Animated { release: Some(written), .. } if now >= earliest => {
            let limit = scene.blueprint().bodies[leader].vary.release;
            drawn.scalar::<T>(Quantity::Release, written, limit).at_least(earliest)
        }
        _ => T::constant(earliest),
    }
}

/// The body whose parameters move this one's start, and those parameters.
fn leader<'a>(scene: &Scene, body: usize, inputs: &'a Inputs) -> (usize, OwnerInputs<'a>) {
    let leader = scene.blueprint().bodies[body].leader.unwrap_or(body);
    let model = &scene.bodies[leader];
    (leader, inputs.of(model.key, model.release, [Some(leader), None]))
}

/// A body's state at the moment of its release, with nothing varied.
fn as_written<T: Real>(scene: &Scene, body: usize, now: T) -> RigidState<T> {
    let (written, model) = (&scene.blueprint().bodies[body], &scene.bodies[body]);
    let twist = Twist { linear: Vec3::constant(written.velocity), angular: Vec3::constant(written.spin) };
    let Role::Animated { keyframes, .. } = &written.role else {
        return RigidState {
            position: model.start.origin.lift(),
            rotation: model.start_rotation.lift(),
            twist,
        };
    };
    let keyed =
        RigidState::new(&keyed_motion_before(keyframes, now.value()).map(T::constant), model.center, now);
    RigidState { twist: keyed.twist + twist, ..keyed }
}
