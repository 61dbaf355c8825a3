//! `[[joint]]`.

use manyworlds_physics::{Body, Coordinate, Freedom, Joint, JointKind, JointSpring, Motor, Softness};
use nalgebra::{Isometry3, Vector3};

use super::BodyNames;
use super::ends::{End, ends};
use crate::Clock;
use crate::document::{Result, Table, Value};
use crate::draft::own_frames;
use crate::keys::{FREEDOM_WORDS, JOINT_KINDS};

pub fn joint(table: &Table, names: &BodyNames, bodies: &[Body], clock: &Clock) -> Result<Joint> {
    table.read("name", Value::text)?;
    let word = table.need("kind")?;
    let (kind, text) = (word.choice(&JOINT_KINDS)?, word.text()?.to_lowercase());
    let foreign =
        Vec::from_iter(table.keys.iter().filter(|key| !key.applies_to_kind(&text)).map(|key| key.name));
    table.forbid(&foreign, &format!("does not apply to a {text} joint"))?;

    let anchors = match table.read("anchors", |it| it.array(Value::vector))? {
        Some(each) => each.map(Some),
        None => [table.read("anchor", Value::vector)?; 2],
    };
    let (base, body) = match ends(&table.need("bodies")?, names, bodies, anchors)? {
        (only, None) => (None, only),
        (base, Some(body)) => (Some(base), body),
    };
    let mut joint = match word.is_word("rope") {
        true => rope(table, kind, bodies, body, base)?,
        false => anchored(table, kind, body, base.map(|it| it.body))?,
    };
    joint.breaks_under = table.read("breaks_under", Value::amount)?;
    table.set("during", &mut joint.during, |it| it.windows(clock))?;
    table.set("bounce", &mut joint.bounce, Value::amount)?;
    table.set("collide", &mut joint.collide, Value::flag)?;
    Ok(joint)
}

/// Its anchors are as a spring's: in the order of its bodies, with the world last.
fn rope(table: &Table, kind: JointKind, bodies: &[Body], body: End, base: Option<End>) -> Result<Joint> {
    let [first, last] = match base {
        Some(base) if !table.has("anchors") => [base.center, body.center],
        _ => table.need("anchors")?.array(Value::vector)?,
    };
    let (body, base) = (body.body, base.map(|it| it.body));
    let anchors = if base.is_some() { [last, first] } else { [first, last] };
    let length = |it: &Value| if it.is_list() { it.interval(Value::amount) } else { Ok([0.0, it.amount()?]) };
    let distance = Freedom {
        limits: Some(table.read("length", length)?.unwrap_or([0.0, (first - last).norm()])),
        softness: table.read("soft", |it| softness(it, 1.0))?,
        ..Freedom::new(Coordinate::Distance([true; 3]))
    };
    Ok(Joint {
        frames: Some(own_frames(bodies, body, base, anchors.map(Isometry3::from))),
        freedoms: vec![distance],
        collide: true,
        ..Joint::new(kind, body, base, anchors[0], Vector3::x())
    })
}

fn anchored(table: &Table, kind: JointKind, End { body, center }: End, base: Option<usize>) -> Result<Joint> {
    let anchor = match kind {
        JointKind::Slider | JointKind::Fixed | JointKind::Generic => {
            table.read("anchor", Value::vector)?.unwrap_or(center)
        }
        _ => table.need("anchor")?.vector()?,
    };
    let axis = match kind {
        JointKind::Hinge | JointKind::Slider => table.need("axis")?.direction()?,
        JointKind::Generic => table.read("axis", Value::direction)?.unwrap_or_else(Vector3::x),
        _ => {
            let along_the_limb = (center - anchor).try_normalize(1e-9).unwrap_or_else(Vector3::y);
            table.read("axis", Value::direction)?.unwrap_or(along_the_limb)
        }
    };

    let mut joint = Joint::new(kind, body, base, anchor, axis);
    if kind == JointKind::Generic {
        joint.side = (Vector3::y() - axis * axis.y).try_normalize(1e-3).unwrap_or(joint.side);
    }
    table.set("side", &mut joint.side, |value| {
        let side = value.direction()?;
        (side - axis * axis.dot(&side))
            .try_normalize(1e-3)
            .ok_or_else(|| value.error("must not lie along `axis`"))
    })?;
    joint.twist = table.read("twist", around_start)?;
    joint.travel = table.read("travel", around_start)?;
    joint.swing = table.read("swing", swing)?;
    table.set("friction", &mut joint.friction, Value::amount)?;
    // What one of the file's units of twist or travel comes to.
    let unit = if kind == JointKind::Slider { 1.0 } else { 1f64.to_radians() };
    joint.spring = table.read("spring", |it| spring(it, kind, unit))?;
    joint.motor = table.read("motor", |it| motor(it, unit))?;
    joint.freedoms.extend(table.read("linear", |it| freedoms(it, Coordinate::Travel))?.into_iter().flatten());
    joint.freedoms.extend(table.read("angular", |it| freedoms(it, Coordinate::Turn))?.into_iter().flatten());
    Ok(joint)
}

/// A table of `x`, `y` and `z`, or one word for all three.
fn freedoms(value: &Value, coordinate: fn(usize) -> Coordinate) -> Result<Vec<Freedom>> {
    const AXES: [&str; 3] = ["x", "y", "z"];
    let table = value.as_text().is_none().then(|| value.table()).transpose()?;
    let of_axis = |axis: usize| {
        let value = table.as_ref().map_or(Some(value.clone()), |table| table.get(AXES[axis]))?;
        Some(freedom(&value, coordinate(axis)))
    };
    (0..3).filter_map(of_axis).collect()
}

fn freedom(value: &Value, coordinate: Coordinate) -> Result<Freedom> {
    if value.as_text().is_some() {
        let limits = value.choice(&FREEDOM_WORDS)?;
        return Ok(Freedom { limits, ..Freedom::new(coordinate) });
    }
    let table = value.table()?;
    if !table.has("limits") {
        table.forbid(&["soft"], "needs `limits`")?;
    }
    let unit = if coordinate.is_length() { 1.0 } else { 1f64.to_radians() };
    let limits = |it: &Value| match it.interval(Value::amount)? {
        [low, high] if high - low > 360.0 && !coordinate.is_length() => {
            Err(it.error("must be at most 360° apart").help("leave them out, and it turns freely"))
        }
        ends => Ok(ends.map(|end| end * unit)),
    };
    Ok(Freedom {
        coordinate,
        limits: table.read("limits", limits)?,
        softness: table.read("soft", |it| softness(it, unit))?,
        spring: table.read("spring", |it| spring(it, JointKind::Generic, unit))?,
        motor: table.read("motor", |it| motor(it, unit))?,
    })
}

fn around_start(value: &Value) -> Result<[f64; 2]> {
    let limits = value.interval(Value::amount)?;
    if limits[0] > 0.0 || limits[1] < 0.0 {
        return Err(value.error("must include 0").help("limits are measured from the start pose"));
    }
    Ok(limits)
}

pub fn swing(value: &Value) -> Result<[f64; 2]> {
    if value.is_list() { value.array(Value::amount) } else { value.amount().map(|it| [it; 2]) }
}

fn spring(value: &Value, kind: JointKind, unit: f64) -> Result<JointSpring> {
    let table = value.table()?;
    if kind == JointKind::Universal {
        table.forbid(&["rest"], "does not apply to a universal joint, which cannot twist")?;
    }
    let Softness { stiffness, damping } = gains(&table, unit)?;
    let rest = table.amount("rest")? * unit;
    let strength = table.read("strength", Value::amount)?.unwrap_or(f64::INFINITY);
    Ok(JointSpring { strength, ..JointSpring::new(stiffness, damping, rest) })
}

fn softness(value: &Value, unit: f64) -> Result<Softness> {
    gains(&value.table()?, unit)
}

fn gains(table: &Table, unit: f64) -> Result<Softness> {
    if !table.has_any(&["stiffness", "damping"]) {
        return Err(table.error("needs `stiffness` or `damping`"));
    }
    Ok(Softness { stiffness: table.amount("stiffness")? / unit, damping: table.amount("damping")? / unit })
}

fn motor(value: &Value, unit: f64) -> Result<Motor> {
    let table = value.table()?;
    let strength = table.read("strength", Value::amount)?.unwrap_or(f64::INFINITY);
    Ok(Motor { speed: table.amount("speed")? * unit, strength })
}
