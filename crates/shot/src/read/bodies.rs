//! The list of a shot's bodies: those of the imported scene, those of its tables, their copies and their groups.

use std::collections::HashMap;
use std::sync::Arc;

use manyworlds_formats::composed;
use manyworlds_physics::{fraction_of, key_of, mix};

use super::{ShotReader, body, pattern};
use crate::document::{Result, Table, TomlText, Value, suggest};
use crate::draft::{Draft, Mover};
use crate::keys::SHAPES;
use crate::scatter::Scatter;
use crate::{BodyGroup, Clock, Region, limits};

impl ShotReader<'_> {
    /// The imported bodies, and then those that only a table names.
    pub fn bodies(
        &mut self,
        tables: &[Table],
        named: &[&str],
        mut drafts: Vec<Draft>,
    ) -> Result<(Vec<Draft>, Vec<BodyGroup>)> {
        let (imported, mut groups) = (drafts.len(), Vec::<BodyGroup>::new());
        let mut indices: HashMap<String, usize> =
            drafts.iter().map(|it| it.body.name.clone()).zip(0..).collect();
        // The place of the first group of each composed name.
        let mut grouped = HashMap::new();
        for (number, table) in tables.iter().enumerate() {
            let value = table.need("name")?;
            let name = named[number];
            let index = *indices.entry(name.into()).or_insert(drafts.len());
            if index == drafts.len() {
                if imported > 0 && !table.has_any(SHAPES) {
                    let help = suggest(name, drafts[..imported].iter().map(|it| it.body.name.as_str()));
                    return Err(table.error("has no shape, and is not in the imported scene").help(help));
                }
                drafts.push(Draft::new(name, table.offset));
            }
            let draft = &mut drafts[index];
            if draft.table.replace(number).is_some() {
                return Err(value
                    .error("is that of an earlier body")
                    .help("give each body a name of its own"));
            }
            draft.offset = table.offset;
            table.set("id", &mut draft.body.id, |it| it.text().map(String::from))?;
            self.body(table, draft)?;

            let mut members = vec![index];
            let mut copies = copies(table, draft, &self.clock)?.into_iter();
            if let Some(first) = copies.next() {
                let scatter = first.scatter.as_ref().map(|it| it.region.clone());
                drafts[index] = first;
                members.extend(drafts.len()..drafts.len() + copies.len());
                drafts.extend(copies);
                for &copy in &members {
                    let name = &drafts[copy].body.name;
                    if indices.insert(name.clone(), copy).is_some() {
                        return Err(value.error(format!("gives a copy the name of another body, {name:?}")));
                    }
                }
                if groups
                    .get(*grouped.entry(composed(name)).or_insert(groups.len()))
                    .is_some_and(|it| it.name == name)
                {
                    return Err(value.error("is that of an earlier `group`"));
                }
                groups.push(BodyGroup { name: name.into(), bodies: members.clone(), scatter });
            }
            if let Some(name) = table.read("group", Value::text)? {
                let place = *grouped.entry(composed(name)).or_insert(groups.len());
                match groups.get_mut(place) {
                    Some(group) => group.bodies.extend(members),
                    None => groups.push(BodyGroup { name: name.into(), bodies: members, scatter: None }),
                }
            }
            if drafts.len() > limits::TABLES {
                return Err(
                    table.error(format!("takes the shot past its limit of {} bodies", limits::TABLES))
                );
            }
        }
        for value in tables.iter().filter_map(|table| table.get("group")) {
            if indices.contains_key(value.text()?) {
                return Err(value.error("is the name of a body").help("give the group a name of its own"));
            }
        }
        Ok((drafts, groups))
    }
}

/// Two bodies of one id would vary alike.
pub fn check_ids(drafts: &[Draft], document: TomlText) -> Result<()> {
    let mut owners = HashMap::new();
    for Draft { body, offset, .. } in drafts {
        if let Some(other) = owners.insert(&body.id, &body.name).filter(|&other| *other != body.name) {
            let cause = format!("body {:?} has the same id as {other:?}: {:?}", body.name, body.id);
            return Err(document.at(*offset, cause).help("give the newer of the two an `id` of its own"));
        }
    }
    Ok(())
}

/// None, if the table is of one body.
fn copies(table: &Table, draft: &Draft, clock: &Clock) -> Result<Vec<Draft>> {
    let mottle = table.amount("mottle")?;
    let Some((key, value)) = table.one_of(&["count", "copies", "arrange"])? else {
        table.forbid(&["scatter"], "needs `count`, the number of copies")?;
        return Ok(Vec::new());
    };
    if matches!(draft.mover, Mover::Keyframes { .. }) {
        return Err(value.error("cannot go with keyframes or a `ride`, which every copy would follow"));
    }
    let copy = |index: usize| {
        // An imported node stands for the first alone.
        let mut copy = Draft { binding: draft.binding.filter(|_| index == 0), ..draft.clone() };
        copy.body.name = format!("{}.{}", draft.body.name, index + 1);
        copy.body.id = format!("{}.{}", draft.body.id, index + 1);
        let shade = 1.0 + mottle * (2.0 * fraction_of(mix(key_of(&copy.body.id), 0)) - 1.0);
        for color in copy.shown.iter_mut().filter_map(|piece| piece.color.as_mut()) {
            *color = color.map(|channel| (f64::from(channel) * shade).round() as u8);
        }
        copy
    };
    if key == "copies" {
        table.forbid(&["scatter"], "cannot go with `copies`, which places each")?;
        let placed = |(index, item): (usize, &Value)| {
            let mut copy = copy(index);
            let own = item.table()?;
            if draft.mover == Mover::Nothing {
                own.forbid(&["velocity", "spin", "born", "vary"], "cannot go with a fixed body")?;
            }
            body::start(&own, &mut copy, clock)?;
            match own.get("box") {
                Some(size) if !copy.resize_box(size.amounts()?) => {
                    Err(size.error("needs a body that is a `box`, with no `collider`"))
                }
                _ => Ok(copy),
            }
        };
        return value.list(1..=limits::TABLES)?.iter().enumerate().map(placed).collect();
    }

    let mut copies = if key == "arrange" {
        table.forbid(&["scatter"], "cannot go with `arrange`, which places each copy")?;
        pattern::arranged(&value, draft, copy)?
    } else {
        let count = value.amount()? as usize;
        let help = "add `scatter = { min = [x, y, z], max = [x, y, z] }`";
        let region = table.get("scatter").ok_or_else(|| value.error("needs a region to fill").help(help))?;
        if draft.colliding().iter().any(|piece| piece.is_plane()) {
            return Err(region.error("cannot place a plane, which has no end"));
        }
        let scatter = Arc::new(scatter(&region, !table.has("rotation"))?);
        (0..count).map(|index| Draft { scatter: Some(scatter.clone()), ..copy(index) }).collect()
    };
    let births = table.get("born").filter(Value::is_list).map(|it| it.interval(|it| it.time(clock)));
    let [first, last] = births.transpose()?.unwrap_or([draft.body.born; 2]);
    let steps = (copies.len() - 1).max(1) as f64;
    for (index, copy) in copies.iter_mut().enumerate() {
        copy.body.born = first + (last - first) * (index as f64 / steps);
    }
    Ok(copies)
}

fn scatter(value: &Value, turns: bool) -> Result<Scatter> {
    let table = value.table()?;
    Ok(Scatter { region: solid_region(&table)?, turns, seed: table.amount("seed")? as u64, ground: None })
}

/// `{ min, max }` or `{ center, radius }`.
pub fn solid_region(table: &Table) -> Result<Region> {
    if table.has_any(&["center", "radius"]) {
        table.forbid(&["min", "max"], "cannot go with `center` or `radius`")?;
        let (center, radius) = (table.need("center")?.vector()?, table.amount("radius")?);
        return Ok(Region::Sphere { center, radius });
    }
    let (min, max) = (table.need("min")?.vector()?, table.need("max")?.vector()?);
    match (0..3).find(|&axis| min[axis] > max[axis]) {
        Some(axis) => Err(table.error(format!("has `min` above `max` in {}", ["x", "y", "z"][axis]))),
        None => Ok(Region::Box { min, max }),
    }
}
