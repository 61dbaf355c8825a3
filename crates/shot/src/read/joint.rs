//! `[[joint]]`.

use manyworlds_physics::{Body, Joint, JointKind, JointSpring, Motor};
use nalgebra::Vector3;

use super::Names;
use crate::document::{Result, Table, Value};
use crate::draft::start_center;

pub const KEYS: &[&str] = &[
    "name", "kind", "bodies", "anchor", "axis", "side", "twist", "swing", "travel", "friction", "spring",
    "motor",
];

/// Each kind, and the keys that mean nothing on it.
const KINDS: [(&str, (JointKind, &[&str])); 5] = [
    ("ball", (JointKind::Ball, &["travel"])),
    ("hinge", (JointKind::Hinge, &["travel", "swing", "side"])),
    ("universal", (JointKind::Universal, &["travel", "twist", "motor"])),
    ("slider", (JointKind::Slider, &["twist", "swing", "side"])),
    ("fixed", (JointKind::Fixed, &["twist", "swing", "side", "travel", "friction", "spring", "motor"])),
];

pub fn joint(table: &Table, names: &Names, bodies: &[Body]) -> Result<Joint> {
    table.read("name", Value::text)?;
    let word = table.need("kind")?;
    let (kind, foreign) = word.choice(&KINDS)?;
    table.forbid(foreign, &format!("does not apply to a {} joint", word.text()?.to_lowercase()))?;

    let (base, body) = match names.pair(&table.need("bodies")?)? {
        (only, None) => (None, only),
        (base, Some(body)) => (Some(base), body),
    };
    let center = start_center(&bodies[body]);
    let anchor = match kind {
        JointKind::Slider | JointKind::Fixed => table.read("anchor", Value::vector)?.unwrap_or(center),
        _ => table.need("anchor")?.vector()?,
    };
    let axis = match kind {
        JointKind::Hinge | JointKind::Slider => table.need("axis")?.direction()?,
        _ => {
            let along_the_limb = (center - anchor).try_normalize(1e-9).unwrap_or_else(Vector3::y);
            table.read("axis", Value::direction)?.unwrap_or(along_the_limb)
        }
    };

    let mut joint = Joint::new(kind, body, base, anchor, axis);
    table.set("side", &mut joint.side, |value| {
        let side = value.direction()?;
        (side - axis * axis.dot(&side))
            .try_normalize(1e-3)
            .ok_or_else(|| value.error("must not lie along `axis`"))
    })?;
    joint.twist = table.read("twist", |it| around_start(it, 180.0))?.map(|it| it.map(f64::to_radians));
    joint.travel = table.read("travel", |it| around_start(it, crate::limits::COORDINATE))?;
    joint.swing = table.read("swing", swing)?;
    table.set("friction", &mut joint.friction, Value::strength)?;
    // What one of the file's units of twist or travel comes to.
    let unit = if kind == JointKind::Slider { 1.0 } else { 1f64.to_radians() };
    joint.spring = table.read("spring", |it| spring(it, kind, unit))?;
    joint.motor = table.read("motor", |it| motor(it, unit))?;
    Ok(joint)
}

fn around_start(value: &Value, most: f64) -> Result<[f64; 2]> {
    let limits = value.interval(|it| it.within(-most..=most))?;
    if limits[0] > 0.0 || limits[1] < 0.0 {
        return Err(value.error("must include 0").help("limits are measured from the start pose"));
    }
    Ok(limits)
}

pub fn swing(value: &Value) -> Result<[f64; 2]> {
    let half_angle = |it: &Value| it.within(0.0..=179.0).map(f64::to_radians);
    if value.is_list() { value.array(half_angle) } else { half_angle(value).map(|it| [it; 2]) }
}

fn spring(value: &Value, kind: JointKind, unit: f64) -> Result<JointSpring> {
    let table = value.table(&[&["stiffness", "damping", "rest"]])?;
    if kind == JointKind::Universal {
        table.forbid(&["rest"], "does not apply to a universal joint, which cannot twist")?;
    }
    if !table.has("stiffness") && !table.has("damping") {
        return Err(table.error("needs `stiffness` or `damping`"));
    }
    Ok(JointSpring {
        stiffness: table.read("stiffness", Value::strength)?.unwrap_or(0.0) / unit,
        damping: table.read("damping", Value::strength)?.unwrap_or(0.0) / unit,
        rest: table.read("rest", Value::signed)?.unwrap_or(0.0) * unit,
    })
}

fn motor(value: &Value, unit: f64) -> Result<Motor> {
    let table = value.table(&[&["speed", "strength"]])?;
    let strength = table.read("strength", Value::strength)?.unwrap_or(f64::INFINITY);
    Ok(Motor { speed: table.need("speed")?.signed()? * unit, strength })
}
