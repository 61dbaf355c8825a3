//! What a body is made of, and `[[pair]]`.

use manyworlds_physics::{Material, PairMaterial};

use super::BodyNames;
use crate::document::{Result, Table, Value};
use crate::draft::{Draft, Weight};
use crate::keys::COMBINE_RULES;
use crate::limits;
use crate::material::NAMED;

/// Reads the keys of a material that are not plain, since they depend on each other.
pub fn of_body(table: &Table, draft: &mut Draft) -> Result<()> {
    let material = &mut draft.body.material;
    if let Some(named) = table.read("material", |it| it.choice(&NAMED))? {
        *material = Material { drag: material.drag, ..named.material };
        // A mass that an imported scene states still holds.
        if let Weight::Density(density) = &mut draft.weight {
            *density = named.density;
        }
    }
    if let Some(friction) = table.read("friction", Value::amount)? {
        // An imported static friction went with the friction that this replaces.
        (material.friction, material.static_friction) = (friction, None);
    }
    if let Some(value) = table.get("static_friction") {
        let friction = value.amount()?;
        if friction < material.friction {
            let error = value.expected(format!("at least the friction, {}", material.friction));
            return Err(error.help("`friction` is that of sliding: lower it too"));
        }
        material.static_friction = Some(friction);
    }
    table.get("combine").map_or(Ok(()), |it| combine(&it, material))
}

fn combine(value: &Value, material: &mut Material) -> Result<()> {
    let rule = |it: &Value| it.choice(&COMBINE_RULES).map(Some);
    if value.as_text().is_some() {
        [material.friction_combine, material.bounce_combine] = [rule(value)?; 2];
        return Ok(());
    }
    let table = value.table()?;
    table.set("friction", &mut material.friction_combine, rule)?;
    table.set("bounce", &mut material.bounce_combine, rule)
}

pub fn pairs(top: &Table, names: &BodyNames) -> Result<Vec<PairMaterial>> {
    let mut named = 0;
    let pair = |table: &Table| {
        let value = table.need("bodies")?;
        let sides = value.list(2..=2)?;
        let bodies = [names.set(&sides[0])?, names.set(&sides[1])?];
        if bodies[0].len() == 1 && bodies[0] == bodies[1] {
            return Err(value.error("names one body twice").help("name the two that touch"));
        }
        named += bodies[0].len() + bodies[1].len();
        if named > limits::PAIRED {
            return Err(
                value.error(format!("takes the shot past its limit of {} bodies in pairs", limits::PAIRED))
            );
        }
        match (table.read("friction", Value::amount)?, table.read("bounce", Value::amount)?) {
            (None, None) => Err(table.error("needs `friction` or `bounce`")),
            (friction, bounce) => Ok(PairMaterial { bodies, friction, bounce }),
        }
    };
    top.sections("pair")?.iter().map(pair).collect()
}
