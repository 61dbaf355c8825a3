//! The list of what varies in a scene.

use nalgebra::Vector3;

use super::BodyModel;
use crate::{Blueprint, Draw, ForceKind, Parameter, Quantity, Role};

/// Every parameter that has a limit, apart from those of impacts, and that limit.
pub(super) fn varied(blueprint: &Blueprint, models: &[BodyModel], force_keys: &[u64]) -> Vec<(Draw, f64)> {
    let mut varied = Vec::new();
    let mut list = |owner, time, bodies, quantities: &[(Quantity, Vector3<f64>)]| {
        for &(quantity, limits) in quantities {
            let rotation_limits = if quantity == Quantity::Rotation { limits.into() } else { [0.0; 3] };
            let parameter = |component| Parameter { owner, quantity, component };
            let draw = |component| Draw { parameter: parameter(component), time, bodies, rotation_limits };
            varied.extend((0..).map(draw).zip(limits.iter().copied()).filter(|&(_, limit)| limit > 0.0));
        }
    };
    let one = |limit| Vector3::new(limit, 0.0, 0.0);
    let air = [(Quantity::Gravity, blueprint.vary_gravity), (Quantity::Wind, blueprint.vary_wind)];
    list(0, 0.0, [None; 2], &air);
    for (index, (body, model)) in blueprint.bodies.iter().zip(models).enumerate() {
        let (vary, bodies) = (&body.vary, [Some(index), None]);
        if model.release.is_finite() {
            let is_animated = matches!(body.role, Role::Animated { .. });
            let start = [
                (Quantity::Position, vary.position),
                (Quantity::Rotation, vary.rotation),
                (Quantity::Velocity, vary.velocity),
                (Quantity::Spin, vary.spin),
                (Quantity::Release, one(if is_animated { vary.release } else { 0.0 })),
            ];
            list(model.key, model.release, bodies, if body.leader.is_none() { &start } else { &[] });
            let own = [(Quantity::Mass, one(vary.mass)), (Quantity::Drag, one(vary.drag))];
            list(model.key, model.release, bodies, &own);
        }
        let surface = [(Quantity::Friction, one(vary.friction)), (Quantity::Bounce, one(vary.bounce))];
        list(model.key, 0.0, bodies, &surface);
    }
    for (force, &key) in blueprint.forces.iter().zip(force_keys) {
        match force.kind {
            ForceKind::Push { vary, .. } | ForceKind::Torque { vary, .. } => {
                list(key, force.during[0], [Some(force.body), None], &[(Quantity::Strength, vary)]);
            }
            ForceKind::Field(_) => {}
            ForceKind::Spring(spring) => {
                let limits = [
                    (Quantity::Stiffness, one(spring.vary_stiffness)),
                    (Quantity::Length, one(spring.vary_length)),
                ];
                list(key, force.during[0], [Some(force.body), spring.other], &limits);
            }
        }
    }
    varied
}
