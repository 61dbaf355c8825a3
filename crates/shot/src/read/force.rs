//! `[[push]]`, `[[torque]]` and `[[spring]]`.

use std::collections::BTreeSet;

use manyworlds_physics::{Body, Force, ForceKind, Spring};
use nalgebra::{Point3, Vector3};

use super::{Names, slips};
use crate::document::{Result, Table, Value};
use crate::draft::start_center;
use crate::{Clock, Diagnostic, limits};

const KINDS: [(&str, &[&str]); 3] = [
    ("push", &["body", "force", "point", "local"]),
    ("torque", &["body", "torque", "local"]),
    ("spring", &["bodies", "anchors", "length", "stiffness", "damping"]),
];

/// The pushes, then the torques, then the springs.
pub fn forces(
    top: &Table,
    names: &Names,
    bodies: &[Body],
    clock: &Clock,
    duration: f64,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Force>> {
    let (mut forces, mut taken, mut ids) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for (word, keys) in KINDS {
        for table in top.sections(word, &[&["name", "id", "during", "vary"], keys], limits::TABLES)? {
            let (body, kind) = match word {
                "spring" => spring(&table, names, bodies)?,
                _ => (names.body(&table.need("body")?)?, push_or_torque(&table, word)?),
            };
            let (name, id) = (table.get("name"), table.get("id"));
            let id = claim(id.as_ref().or(name.as_ref()), format!("{}.{word}", bodies[body].id), &mut ids)?;
            let name = claim(name.as_ref(), format!("{}.{word}", bodies[body].name), &mut taken)?;
            let during = table.read("during", |it| it.window(clock))?.unwrap_or([0.0, f64::INFINITY]);
            let other = if let ForceKind::Spring(spring) = kind { spring.other } else { None };
            warnings.extend(slips::idle(&table, bodies, [Some(body), other]));
            warnings.extend(table.get("during").and_then(|it| slips::late(&it, clock, duration)));
            forces.push(Force { name, id, body, during, kind });
        }
    }
    Ok(forces)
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
    let amount = table.need(key)?.array(|it| it.within(-limits::STRENGTH..=limits::STRENGTH))?.into();
    let vary = table.read("vary", |it| it.per_axis(Value::strength))?.unwrap_or_default();
    let local = table.read("local", Value::flag)?.unwrap_or(false);
    Ok(match word {
        "push" => ForceKind::Push { force: amount, vary, point: table.read("point", Value::vector)?, local },
        _ => ForceKind::Torque { torque: amount, vary, local },
    })
}

fn spring(table: &Table, names: &Names, bodies: &[Body]) -> Result<(usize, ForceKind)> {
    let (body, other) = names.pair(&table.need("bodies")?)?;
    let anchors: [Vector3<f64>; 2] = match other {
        Some(other) if !table.has("anchors") => [body, other].map(|it| start_center(&bodies[it])),
        _ => table.need("anchors")?.array(Value::vector)?,
    };
    let own = |body: usize, anchor| bodies[body].pose.inverse_transform_point(&Point3::from(anchor)).coords;
    let mut spring = Spring {
        other,
        points: [own(body, anchors[0]), other.map_or(anchors[1], |other| own(other, anchors[1]))],
        length: table.read("length", Value::unsigned)?.unwrap_or((anchors[0] - anchors[1]).norm()),
        stiffness: table.need("stiffness")?.strength()?,
        damping: table.read("damping", Value::strength)?.unwrap_or(0.0),
        vary_length: 0.0,
        vary_stiffness: 0.0,
    };
    if let Some(vary) = table.read("vary", |it| it.table(&[&["length", "stiffness"]]))? {
        vary.set("length", &mut spring.vary_length, |it| it.within(0.0..=spring.length))?;
        vary.set("stiffness", &mut spring.vary_stiffness, |it| match it.strength()? {
            limit if limit > 0.0 && limit >= spring.stiffness => Err(it.expected("below the stiffness")),
            limit => Ok(limit),
        })?;
    }
    Ok((body, ForceKind::Spring(spring)))
}
