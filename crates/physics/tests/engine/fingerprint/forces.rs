//! Gravity, the air, pushes, torques, springs and fields.

use std::iter::once;

use manyworlds_physics::*;
use nalgebra::Vector3;

use super::Change;
use crate::build::*;

pub fn scenes() -> Vec<Blueprint> {
    let kite = cuboid("kite", [0.2, 0.05, 0.1]).at(v(0.0, 0.4, 0.0));
    let kite = Body { material: Material { drag: 0.05, ..kite.material }, ..kite };
    let (vary, points) = (Vector3::repeat(0.01), [v(0.05, 0.0, 0.0), v(0.0, 0.02, 0.0)]);
    let spring = Spring {
        other: Some(2),
        points,
        length: 0.4,
        stiffness: 30.0,
        damping: 0.5,
        vary_length: 0.05,
        vary_stiffness: 5.0,
    };
    let kinds = [
        ForceKind::Push { force: v(1.0, 2.0, 0.0), vary, point: Some(points[0]), local: true },
        ForceKind::Push { force: v(0.0, 1.0, 1.0), vary, point: None, local: false },
        ForceKind::Torque { torque: v(0.02, 0.0, 0.01), vary, local: true },
        ForceKind::Torque { torque: v(0.0, 0.03, 0.0), vary, local: false },
        ForceKind::Spring(spring),
        ForceKind::Spring(Spring { other: None, ..spring }),
    ];
    let force = |(kind, i)| Force {
        name: String::new(),
        id: format!("force {i}"),
        body: 1,
        during: [0.1, 1.2],
        kind,
    };
    let field =
        |flow| ForceKind::Field(Field { center: v(0.1, 0.0, 0.2), flow, falloff: 2.0, reach: [0.1, 9.0] });
    let vortex = Flow::Vortex { axis: Vector3::y(), around: 1.0, inward: 2.0 };
    let fields = [Flow::Uniform(v(1.0, 0.0, 0.0)), Flow::Radial(1.0), vortex].map(field);
    let gusty = Blueprint {
        gravity_keys: vec![(0.1, STILL), (0.3, v(0.0, -G, 0.0))],
        wind_keys: vec![(0.2, STILL), (0.6, v(3.0, 0.0, 0.0))],
        forces: fields.into_iter().zip(0..).map(force).collect(),
        ..under_gravity([floor(), kite.clone(), ball("bystander", 0.05).at(v(0.5, 0.4, 0.0))])
    };
    vec![
        gusty,
        Blueprint {
            vary_gravity: vary,
            wind: v(2.0, 0.0, 1.0),
            vary_wind: vary,
            impact: ImpactLimits { tilt: 0.1, bounce: 0.1 },
            forces: kinds.into_iter().zip(0..).map(force).collect(),
            ..under_gravity([floor(), kite, ball("weight", 0.05).at(v(0.5, 0.4, 0.0))])
        },
    ]
}

fn impact(blueprint: &mut Blueprint) -> impl Iterator<Item = &mut ImpactLimits> {
    once(&mut blueprint.impact)
}

fn each_force(blueprint: &mut Blueprint) -> impl Iterator<Item = &mut Force> {
    blueprint.forces.iter_mut()
}

fn each_kind(blueprint: &mut Blueprint) -> impl Iterator<Item = &mut ForceKind> {
    each_force(blueprint).map(|force| &mut force.kind)
}

fn each_spring(blueprint: &mut Blueprint) -> impl Iterator<Item = &mut Spring> {
    each_kind(blueprint).filter_map(|kind| match kind {
        ForceKind::Spring(spring) => Some(spring),
        // A new kind needs changes of its own below.
        ForceKind::Push { .. } | ForceKind::Torque { .. } | ForceKind::Field(_) => None,
    })
}

fn each_field(blueprint: &mut Blueprint) -> impl Iterator<Item = &mut Field> {
    each_kind(blueprint)
        .filter_map(|kind| if let ForceKind::Field(field) = kind { Some(field) } else { None })
}

fn each_flow(blueprint: &mut Blueprint) -> impl Iterator<Item = &mut Flow> {
    each_field(blueprint).map(|field| &mut field.flow)
}

pub fn changes() -> Vec<Change> {
    [
        changes!(Blueprint {
            gravity: *gravity *= 0.5,
            vary_gravity: *vary_gravity *= 0.5,
            wind: *wind *= 0.5,
            vary_wind: *vary_wind *= 0.5,
            gravity_keys: gravity_keys.clear(),
            wind_keys: wind_keys.clear(),
            impact: *impact = ImpactLimits::default(),
            bodies: bodies[0].pose.translation.y -= 0.01,
            pairs: pairs.clear(),
            joints: joints.clear(),
            forces: forces.clear(),
            bonds: bonds.clear(),
            wholes: wholes.clear(),
        } in once),
        changes!(ImpactLimits { tilt: *tilt *= 0.5, bounce: *bounce *= 0.5 } in impact),
        changes!(Force {
            name: name.push('!'),
            id: id.push('!'),
            body: *body = 2,
            during: during[1] *= 0.5,
            kind: *kind = ForceKind::Torque { torque: STILL, vary: STILL, local: false },
        } in each_force),
        changes!(ForceKind::Push {
            force: *force *= 0.5,
            vary: *vary *= 0.5,
            point: *point = None,
            local: *local = false,
        } in each_kind),
        changes!(ForceKind::Torque {
            torque: *torque *= 0.5,
            vary: *vary *= 0.5,
            local: *local = false,
        } in each_kind),
        changes!(Spring {
            other: *other = None,
            points: points[0] *= 0.5,
            length: *length *= 0.5,
            stiffness: *stiffness *= 0.5,
            damping: *damping *= 0.5,
            vary_length: *vary_length *= 0.5,
            vary_stiffness: *vary_stiffness *= 0.5,
        } in each_spring),
        changes!(Field {
            center: *center *= 0.5,
            flow: *flow = Flow::Radial(1.0),
            falloff: *falloff *= 0.5,
            reach: reach[0] *= 0.5,
        } in each_field),
        changes!(Flow::Vortex { axis: *axis = Vector3::x(), around: *around *= 0.5, inward: *inward *= 0.5 } in each_flow),
    ]
    .concat()
}
