//! `ignore`: bodies that pass through each other.

use manyworlds_physics::{Body, Ignore};

use super::BodyNames;
use crate::document::{Result, Table};
use crate::{Clock, limits};

/// From each body and its table. An `ignore` holds names, tables of `bodies` and `during`, or a list of either.
pub fn ignores<'a>(
    tables: impl Iterator<Item = (usize, &'a Table<'a>)>,
    names: &BodyNames,
    clock: &Clock,
    bodies: &mut [Body],
) -> Result<()> {
    let mut pairs = 0;
    for (body, table) in tables {
        let Some(value) = table.get("ignore") else { continue };
        for item in if value.is_list() { value.list(0..=limits::TABLES)? } else { vec![value.clone()] } {
            let item = item.table()?;
            let (others, during) = (item.need("bodies")?, item.during(clock)?);
            // A copy may name its own group.
            let others = Vec::from_iter(names.set(&others)?.into_iter().filter(|&other| other != body));
            pairs += others.len();
            if pairs > limits::IGNORES {
                return Err(
                    value.error(format!("takes the shot past its limit of {} pairs", limits::IGNORES))
                );
            }
            bodies[body].ignores.extend(others.into_iter().map(|other| Ignore { other, during }));
        }
    }
    Ok(())
}
