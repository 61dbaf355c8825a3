//! `[[push]]`, `[[torque]]` and `[[spring]]`.

use std::collections::BTreeSet;

use manyworlds_physics::{Body, Force, ForceKind, Spring};
use nalgebra::{Point3, Vector3};

use super::ends::{end, ends, share};
use super::{BodyNames, ShotReader};
use crate::document::{Result, Table, Value};
use crate::limits;

impl ShotReader<'_> {
    /// The pushes, then the torques, then the springs. The shares of the pieces of fractured bodies come last.
    pub fn forces(&mut self, top: &Table, names: &BodyNames, bodies: &[Body]) -> Result<Vec<Force>> {
        let (mut forces, mut taken, mut ids) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
        let mut shares = Vec::new();
        for word in ["push", "torque", "spring"] {
            for table in top.sections(word)? {
                let mut acted_on = match word {
                    "spring" => vec![spring(&table, names, bodies)?],
                    _ => borne(&table.need("body")?, push_or_torque(&table, word)?, names, bodies)?,
                };
                let (body, kind) = acted_on.swap_remove(0);
                let (name, id) = (table.get("name"), table.get("id"));
                let id =
                    claim(id.as_ref().or(name.as_ref()), format!("{}.{word}", bodies[body].id), &mut ids)?;
                let name = claim(name.as_ref(), format!("{}.{word}", bodies[body].name), &mut taken)?;
                let other = if let ForceKind::Spring(spring) = kind { spring.other } else { None };
                self.warn_if_idle(&table, bodies, [body].into_iter().chain(other));
                self.warn_of_late_times(&table);
                let force = Force { name, id, body, during: table.during(&self.clock)?, kind };
                // A share never varies, so it needs no id.
                let other = |(body, kind)| Force { id: String::new(), body, kind, ..force.clone() };
                shares.extend(acted_on.into_iter().map(other));
                if shares.len() > limits::FIELDS {
                    let limit = limits::FIELDS;
                    return Err(
                        table.error(format!("takes the shot past its limit of {limit} pushed pieces"))
                    );
                }
                forces.push(force);
            }
        }
        forces.extend(shares);
        Ok(forces)
    }
}

/// The bodies that bear a push or a torque, each with its share. The pieces of a fractured body share it by their
/// masses, unless it has a point or may vary. Then the nearest piece bears it all.
fn borne(
    value: &Value,
    kind: ForceKind,
    names: &BodyNames,
    bodies: &[Body],
) -> Result<Vec<(usize, ForceKind)>> {
    let Some((first, piece)) = names.first_piece(value.text()?) else {
        return Ok(vec![(names.body(value)?, kind)]);
    };
    let still = Vector3::zeros();
    let each = |scaled: &dyn Fn(f64) -> ForceKind| {
        (first..first + piece.whole.pieces()).map(|body| (body, scaled(share(names, body)))).collect()
    };
    Ok(match kind {
        ForceKind::Push { force, vary, point: None, local } if vary == still => {
            each(&|share| ForceKind::Push { force: force * share, vary, point: None, local })
        }
        ForceKind::Torque { torque, vary, local } if vary == still => {
            each(&|share| ForceKind::Torque { torque: torque * share, vary, local })
        }
        ForceKind::Push { force, vary, point, local } => {
            let place =
                piece.whole_pose(&bodies[first].pose) * Point3::from(point.unwrap_or(piece.whole.center));
            let body = piece.nearest(first, bodies, &place.coords);
            let point = Some(bodies[body].pose.inverse_transform_point(&place).coords);
            vec![(body, ForceKind::Push { force, vary, point, local })]
        }
        _ => vec![(end(value, names, bodies, None)?.body, kind)],
    })
}

/// A name or an id that no other force has: the one that is given, or else the first of `stem`, `stem2` and so on.
fn claim(given: Option<&Value>, stem: String, taken: &mut BTreeSet<String>) -> Result<String> {
    let word = match given {
        Some(given) if taken.contains(given.text()?) => return Err(given.error("is that of another force")),
        Some(given) => given.text()?.to_owned(),
        None => {
            let mut all = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}{number}")));
            all.find(|it| !taken.contains(it)).unwrap_or_default()
        }
    };
    taken.insert(word.clone());
    Ok(word)
}

fn push_or_torque(table: &Table, word: &str) -> Result<ForceKind> {
    let key = if word == "push" { "force" } else { "torque" };
    let amount = table.need(key)?.amounts()?;
    let vary = table.read("vary", Value::amounts)?.unwrap_or_default();
    let local = table.flag("local")?;
    Ok(match word {
        "push" => ForceKind::Push { force: amount, vary, point: table.read("point", Value::vector)?, local },
        _ => ForceKind::Torque { torque: amount, vary, local },
    })
}

fn spring(table: &Table, names: &BodyNames, bodies: &[Body]) -> Result<(usize, ForceKind)> {
    let given = table.read("anchors", |it| it.array(Value::vector))?;
    let (body, other) =
        ends(&table.need("bodies")?, names, bodies, given.map_or([None; 2], |it| it.map(Some)))?;
    let anchors: [Vector3<f64>; 2] = match other {
        Some(other) if !table.has("anchors") => [body.center, other.center],
        _ => table.need("anchors")?.array(Value::vector)?,
    };
    let (body, other) = (body.body, other.map(|it| it.body));
    let own = |body: usize, anchor| bodies[body].pose.inverse_transform_point(&Point3::from(anchor)).coords;
    let mut spring = Spring {
        other,
        points: [own(body, anchors[0]), other.map_or(anchors[1], |other| own(other, anchors[1]))],
        length: table.read("length", Value::amount)?.unwrap_or((anchors[0] - anchors[1]).norm()),
        stiffness: table.amount("stiffness")?,
        damping: table.amount("damping")?,
        vary_length: 0.0,
        vary_stiffness: 0.0,
    };
    if let Some(vary) = table.read("vary", Value::table)? {
        vary.set("length", &mut spring.vary_length, |it| it.within(0.0..=spring.length))?;
        vary.set("stiffness", &mut spring.vary_stiffness, |it| match it.amount()? {
            limit if limit > 0.0 && limit >= spring.stiffness => Err(it.expected("below the stiffness")),
            limit => Ok(limit),
        })?;
    }
    Ok((body, ForceKind::Spring(spring)))
}
