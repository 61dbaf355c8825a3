//! `[[push]]`, `[[torque]]` and `[[spring]]`.

use std::collections::BTreeSet;

use manyworlds_physics::{Body, Force, ForceKind, Spring};
use nalgebra::{Point3, Vector3};

use super::{BodyNames, ShotReader};
use crate::document::{Result, Table, Value};
use crate::draft::start_center;

impl ShotReader<'_> {
    /// The pushes, then the torques, then the springs.
    pub fn forces(&mut self, top: &Table, names: &BodyNames, bodies: &[Body]) -> Result<Vec<Force>> {
        let (mut forces, mut taken, mut ids) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
        for word in ["push", "torque", "spring"] {
            for table in top.sections(word)? {
                let (body, kind) = match word {
                    "spring" => spring(&table, names, bodies)?,
                    _ => (names.body(&table.need("body")?)?, push_or_torque(&table, word)?),
                };
                let (name, id) = (table.get("name"), table.get("id"));
                let id =
                    claim(id.as_ref().or(name.as_ref()), format!("{}.{word}", bodies[body].id), &mut ids)?;
                let name = claim(name.as_ref(), format!("{}.{word}", bodies[body].name), &mut taken)?;
                let other = if let ForceKind::Spring(spring) = kind { spring.other } else { None };
                self.warn_if_idle(&table, bodies, [body].into_iter().chain(other));
                self.warn_of_late_times(&table);
                forces.push(Force { name, id, body, during: table.during(&self.clock)?, kind });
            }
        }
        Ok(forces)
    }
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
    let (body, other) = names.pair(&table.need("bodies")?)?;
    let anchors: [Vector3<f64>; 2] = match other {
        Some(other) if !table.has("anchors") => [body, other].map(|it| start_center(&bodies[it])),
        _ => table.need("anchors")?.array(Value::vector)?,
    };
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
