//! UsdPhysics joints, as limits and drives between two frames. USD's angles are in degrees.

use nalgebra::Isometry3;
use rustc_hash::FxHashMap;

use super::gprim::axis;
use super::prim::Prim;
use super::stage::UsdStage;
use crate::error::Faulty;
use crate::{AxisDrive, AxisKind, AxisLimit, NodeJoint};

/// The names of a generic joint's freedoms.
const FREEDOMS: [(&str, AxisKind, usize); 6] = [
    ("transX", AxisKind::Linear, 0),
    ("transY", AxisKind::Linear, 1),
    ("transZ", AxisKind::Linear, 2),
    ("rotX", AxisKind::Angular, 0),
    ("rotY", AxisKind::Angular, 1),
    ("rotZ", AxisKind::Angular, 2),
];

/// The node that a joint's first frame is on, or `None` for the world, and the joint. `world` is a node that stands
/// for the world. `None` if the joint is off, or if one of its bodies was not read.
pub fn read(
    stage: &mut UsdStage,
    prim: &Prim,
    places: &FxHashMap<&str, usize>,
    world: usize,
) -> Faulty<Option<(Option<usize>, NodeJoint)>> {
    if !prim.flag("physics:jointEnabled", true)? {
        return Ok(None);
    }
    let (mut ends, mut offsets) = ([None; 2], [Isometry3::identity(); 2]);
    for end in 0..2 {
        if let Some(path) = prim.targets(&format!("physics:body{end}"))?.first() {
            ends[end] = places.get(&**path).copied();
            if ends[end].is_none() {
                stage.note(format!(
                    "the joint {} was left out, since {path} is not among what is read",
                    prim.path()
                ));
                return Ok(None);
            }
        }
        let place = prim.vector(&format!("physics:localPos{end}"))?.unwrap_or_default();
        offsets[end] = Isometry3::from_parts(place.into(), prim.rotation(&format!("physics:localRot{end}"))?);
    }
    if prim.number("physics:breakTorque")?.is_some() {
        stage.note("a joint's `breakTorque` was ignored: only a force breaks a joint");
    }
    let breaks_under = prim.number("physics:breakForce")?.map(|it| it.max(0.0) * stage.settings.kilograms);
    let (limits, drives) = freedoms(prim, stage.settings.kilograms)?;
    let (connected_node, enable_collision) =
        (ends[1].unwrap_or(world), prim.flag("physics:collisionEnabled", false)?);
    Ok(Some((
        ends[0],
        NodeJoint { connected_node, offsets: Some(offsets), enable_collision, breaks_under, limits, drives },
    )))
}

fn limit(freedom: AxisKind, axes: [bool; 3], ends: [Option<f64>; 2]) -> AxisLimit {
    // A lower end above the upper one locks it.
    let ends = if matches!(ends, [Some(low), Some(high)] if low > high) { [Some(0.0); 2] } else { ends };
    let [min, max] =
        ends.map(|end| end.map(|it| if freedom == AxisKind::Angular { it.to_radians() } else { it }));
    AxisLimit { freedom, axes, min, max, stiffness: None, damping: 0.0 }
}

fn freedoms(prim: &Prim, kilograms: f64) -> Faulty<(Vec<AxisLimit>, Vec<AxisDrive>)> {
    use AxisKind::{Angular, Linear};
    let just = |axis: usize| [0, 1, 2].map(|it| it == axis);
    let along = axis(prim, "physics:axis", 0)?;
    let across = [(along + 1) % 3, (along + 2) % 3];
    let locks = |freedom: AxisKind, axes: &[usize]| {
        Vec::from_iter(axes.iter().map(|&axis| limit(freedom, just(axis), [Some(0.0); 2])))
    };
    let range = |low: &str, high: &str| Faulty::Ok([prim.number(low)?, prim.number(high)?]);
    let own_range = range("physics:lowerLimit", "physics:upperLimit")?;
    // A negative size is no limit.
    let size = |name: &str| prim.number(name).map(|it| it.filter(|&it| it >= 0.0));
    let mut limits = match &*prim.type_name {
        "PhysicsFixedJoint" => [locks(Linear, &[0, 1, 2]), locks(Angular, &[0, 1, 2])].concat(),
        "PhysicsRevoluteJoint" => {
            let own = [
                limit(Angular, just(along).map(|it| !it), [Some(0.0); 2]),
                limit(Angular, just(along), own_range),
            ];
            [locks(Linear, &[0, 1, 2]), own.into()].concat()
        }
        "PhysicsPrismaticJoint" => {
            [locks(Linear, &across), locks(Angular, &[0, 1, 2]), vec![limit(Linear, just(along), own_range)]]
                .concat()
        }
        "PhysicsSphericalJoint" => {
            // The first angle is measured toward the next axis, which is a turn about the one after that.
            let cone = match [size("physics:coneAngle0Limit")?, size("physics:coneAngle1Limit")?] {
                [first, second] if first == second => {
                    vec![limit(Angular, just(along).map(|it| !it), [None, first])]
                }
                angles => (0..2)
                    .map(|it| limit(Angular, just(across[1 - it]), [angles[it].map(|a| -a), angles[it]]))
                    .collect(),
            };
            [locks(Linear, &[0, 1, 2]), cone].concat()
        }
        "PhysicsDistanceJoint" => {
            vec![limit(Linear, [true; 3], [size("physics:minDistance")?, size("physics:maxDistance")?])]
        }
        _ => Vec::new(),
    };
    let mut drives = Vec::new();
    for (name, freedom, axis) in
        FREEDOMS.into_iter().chain([("linear", Linear, along), ("angular", Angular, along)])
    {
        if prim.has_schema(&format!("PhysicsLimitAPI:{name}")) {
            let [low, high] = ["low", "high"].map(|end| format!("limit:{name}:physics:{end}"));
            limits.push(limit(freedom, just(axis), range(&low, &high)?));
        }
        if prim.has_schema(&format!("PhysicsDriveAPI:{name}")) {
            drives.extend(drive(prim, name, (freedom, axis), kilograms)?);
        }
    }
    if prim.has_schema("PhysicsLimitAPI:distance") {
        limits.push(limit(
            Linear,
            [true; 3],
            [size("limit:distance:physics:low")?, size("limit:distance:physics:high")?],
        ));
    }
    limits.retain(|it| it.min.is_some() || it.max.is_some());
    Ok((limits, drives))
}

/// `None` if it has no strength.
fn drive(
    prim: &Prim,
    name: &str,
    (freedom, axis): (AxisKind, usize),
    kilograms: f64,
) -> Faulty<Option<AxisDrive>> {
    let number = |part: &str| prim.number(&format!("drive:{name}:physics:{part}"));
    let acceleration = prim.word(&format!("drive:{name}:physics:type"))?.as_deref() == Some("acceleration");
    let unit = if freedom == AxisKind::Angular { 1_f64.to_radians() } else { 1.0 };
    let gain = |part: &str| {
        number(part).map(|it| it.unwrap_or(0.0).max(0.0) / unit * if acceleration { 1.0 } else { kilograms })
    };
    let (stiffness, damping) = (gain("stiffness")?, gain("damping")?);
    let drive = AxisDrive {
        freedom,
        axis,
        acceleration,
        max_force: number("maxForce")?.map(|it| it.max(0.0) * kilograms),
        position_target: Some(number("targetPosition")?.unwrap_or(0.0) * unit),
        velocity_target: Some(number("targetVelocity")?.unwrap_or(0.0) * unit),
        stiffness,
        damping,
    };
    Ok((stiffness + damping > 0.0).then_some(drive))
}
