//! `gravity`, `wind` and `[[field]]`.

use manyworlds_physics::{Blueprint, Body, Field, Flow, Force, ForceKind, VectorKeys};
use nalgebra::Vector3;

use super::ends::share;
use super::{BodyNames, ShotReader, animation};
use crate::document::{Result, Table, Value};
use crate::{Clock, limits};

/// A blueprint with only its gravity and wind.
pub fn surroundings(top: &Table, clock: &Clock) -> Result<Blueprint> {
    let mut blueprint = Blueprint::default();
    if let Some(value) = top.get("gravity") {
        (blueprint.gravity, blueprint.gravity_keys) = keyed_vector(&value, clock)?;
    }
    if let Some(value) = top.get("wind") {
        (blueprint.wind, blueprint.wind_keys) = keyed_vector(&value, clock)?;
    }
    Ok(blueprint)
}

/// Three numbers, or keyframes `{ time, value }` and the strongest of their values.
fn keyed_vector(value: &Value, clock: &Clock) -> Result<(Vector3<f64>, VectorKeys)> {
    if !value.list(1..=usize::MAX).is_ok_and(|items| items[0].is_table()) {
        return Ok((value.amounts()?, Vec::new()));
    }
    let mut keys = animation::numbers(value, "value", limits::KEYFRAMES, clock, Value::amounts)?;
    keys.iter_mut().for_each(|key| key.0 = clock.physical(key.0));
    let strongest = keys.iter().map(|key| key.1).max_by(|a, b| a.norm().total_cmp(&b.norm()));
    Ok((strongest.unwrap_or_default(), keys))
}

impl ShotReader<'_> {
    /// One force for each body that each field moves.
    pub fn fields(&mut self, top: &Table, names: &BodyNames, bodies: &[Body]) -> Result<Vec<Force>> {
        let mut forces = Vec::new();
        for (table, number) in top.sections("field")?.iter().zip(1..) {
            let field = field(table)?;
            let during = table.during(&self.clock)?;
            self.warn_of_late_times(table);
            let mut moved =
                table.read("bodies", |it| names.set(it))?.unwrap_or_else(|| (0..bodies.len()).collect());
            self.warn_if_idle(table, bodies, moved.iter().copied());
            moved.retain(|&body| bodies[body].role.is_simulated());
            if forces.len() + moved.len() > limits::FIELDS {
                let cause = format!("takes the shot past its limit of {} bodies in fields", limits::FIELDS);
                return Err(table.error(cause));
            }
            // Nothing of a field varies, so it needs no id.
            let force = |body| {
                let kind = ForceKind::Field(Field { flow: scaled(field.flow, share(names, body)), ..field });
                Force { name: format!("field {number}"), id: String::new(), body, during, kind }
            };
            forces.extend(moved.into_iter().map(force));
        }
        Ok(forces)
    }
}

fn scaled(flow: Flow, share: f64) -> Flow {
    match flow {
        Flow::Uniform(force) => Flow::Uniform(force * share),
        Flow::Radial(strength) => Flow::Radial(strength * share),
        Flow::Vortex { axis, around, inward } => {
            Flow::Vortex { axis, around: around * share, inward: inward * share }
        }
    }
}

fn field(table: &Table) -> Result<Field> {
    if !table.has("axis") {
        table.forbid(&["inward"], "needs `axis`, toward which a vortex draws")?;
    }
    let flow = match (table.one_of(&["force", "strength"])?, table.get("axis")) {
        (None, _) => return Err(table.error("needs `force`, or `strength` and `center`")),
        (Some(("force", _)), Some(axis)) => {
            return Err(axis.error("goes with `strength`, and not with `force`"));
        }
        (Some(("force", force)), None) => Flow::Uniform(force.amounts()?),
        (Some((_, strength)), None) => Flow::Radial(strength.amount()?),
        (Some((_, strength)), Some(axis)) => Flow::Vortex {
            axis: axis.direction()?,
            around: strength.amount()?,
            inward: table.amount("inward")?,
        },
    };
    let has_center = table.has_any(&["center", "strength", "falloff", "reach"]);
    let reach = table.read("reach", |it| it.interval(Value::amount))?;
    Ok(Field {
        center: if has_center { table.need("center")?.vector()? } else { Vector3::zeros() },
        flow,
        falloff: table.amount("falloff")?,
        reach: reach.unwrap_or([0.0, f64::INFINITY]),
    })
}
