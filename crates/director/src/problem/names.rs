//! What parameters are called, and the units that they are shown in.

use manyworlds_physics::{Draw, ForceKind, Parameter, Quantity, Recording, Scene, key_of};

/// Such as `ball.velocity.x`, `wind.z`, or `impact3.normal.1`. Impacts count from 1, in order of time.
pub(crate) fn of(scene: &Scene, recording: &Recording, draw: &Draw) -> String {
    let Parameter { owner, quantity, component } = draw.parameter;
    let blueprint = scene.blueprint();
    let axis = ["x", "y", "z"][usize::from(component)];
    let body = || draw.bodies[0].map_or("", |body| blueprint.bodies[body].name.as_str());
    let force = blueprint.forces.iter().find(|force| key_of(&force.id) == owner);
    let force_name = force.map_or("", |force| force.name.as_str());
    let impact = || recording.impacts().iter().position(|impact| impact.key == owner).map_or(0, |at| at + 1);
    match quantity {
        Quantity::Position => format!("{}.position.{axis}", body()),
        Quantity::Rotation => format!("{}.rotation.{axis}", body()),
        Quantity::Velocity => format!("{}.velocity.{axis}", body()),
        Quantity::Spin => format!("{}.spin.{axis}", body()),
        Quantity::Release => format!("{}.release", body()),
        Quantity::Mass => format!("{}.mass", body()),
        Quantity::Friction => format!("{}.friction", body()),
        Quantity::Bounce => format!("{}.bounce", body()),
        Quantity::Drag => format!("{}.drag", body()),
        Quantity::Gravity => format!("gravity.{axis}"),
        Quantity::Wind => format!("wind.{axis}"),
        Quantity::Strength if is_torque(scene, owner) => format!("{force_name}.torque.{axis}"),
        Quantity::Strength => format!("{force_name}.force.{axis}"),
        Quantity::Stiffness => format!("{force_name}.stiffness"),
        Quantity::Length => format!("{force_name}.length"),
        Quantity::ImpactTilt => format!("impact{}.normal.{}", impact(), component + 1),
        Quantity::ImpactBounce => format!("impact{}.bounce", impact()),
    }
}

fn is_torque(scene: &Scene, owner: u64) -> bool {
    let mut forces = scene.blueprint().forces.iter();
    forces.any(|force| key_of(&force.id) == owner && matches!(force.kind, ForceKind::Torque { .. }))
}

/// How many of the units of files make one of the engine's, and what follows a number in them.
pub(crate) fn unit(quantity: Quantity) -> (f64, &'static str) {
    const DEGREES: f64 = 180.0 / std::f64::consts::PI;
    match quantity {
        Quantity::Position | Quantity::Length => (1.0, " m"),
        Quantity::Rotation | Quantity::ImpactTilt => (DEGREES, "°"),
        Quantity::Velocity | Quantity::Wind => (1.0, " m/s"),
        Quantity::Spin => (DEGREES, "°/s"),
        Quantity::Release => (1.0, " s"),
        Quantity::Mass => (1.0, " kg"),
        Quantity::Friction | Quantity::Bounce | Quantity::ImpactBounce => (1.0, ""),
        Quantity::Drag => (1.0, " kg/m"),
        Quantity::Gravity => (1.0, " m/s²"),
        Quantity::Strength => (1.0, " N"),
        Quantity::Stiffness => (1.0, " N/m"),
    }
}

/// A parameter's limit as a file has it, with its unit: `0.5 m/s`.
pub(crate) fn limit(scene: &Scene, parameter: Parameter) -> String {
    let (factor, unit) = unit(parameter.quantity);
    let lever = if parameter.quantity == Quantity::Strength && is_torque(scene, parameter.owner) {
        "·m"
    } else {
        ""
    };
    // Single precision hides the rounding of the way to radians and back.
    format!("{}{unit}{lever}", (scene.limit(parameter) * factor) as f32)
}
