//! Gravity, the air, pushes, torques and springs.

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
    vec![Blueprint {
        vary_gravity: vary,
        wind: v(2.0, 0.0, 1.0),
        vary_wind: vary,
        impact: ImpactLimits { tilt: 0.1, bounce: 0.1 },
        forces: kinds.into_iter().zip(0..).map(force).collect(),
        ..under_gravity([floor(), kite, ball("weight", 0.05).at(v(0.5, 0.4, 0.0))])
    }]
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
        ForceKind::Push { .. } | ForceKind::Torque { .. } => None,
    })
}

pub fn changes() -> Vec<Change> {
    [
        changes!(Blueprint {
            gravity: *gravity *= 0.5,
            vary_gravity: *vary_gravity *= 0.5,
            wind: *wind *= 0.5,
            vary_wind: *vary_wind *= 0.5,
            impact: *impact = ImpactLimits::default(),
            bodies: bodies[0].pose.translation.y -= 0.01,
            pairs: pairs.clear(),
            joints: joints.clear(),
            forces: forces.clear(),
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
    ]
    .concat()
}
