//! The keys whose declarations say where their values go.

use manyworlds_physics::Body;

use crate::document::{Result, Table, Value};
use crate::keys::BodySlot;

/// Reads each such key that a table has, and leaves the rest of the body as it is.
pub fn read(table: &Table, body: &mut Body) -> Result<()> {
    for key in table.keys.iter() {
        match key.slot {
            Some(BodySlot::Flag(slot)) => table.set(key.name, slot(body), Value::flag)?,
            Some(BodySlot::Number(slot)) => table.set(key.name, slot(body), Value::amount)?,
            Some(BodySlot::OptionalNumber(slot)) => {
                table.set(key.name, slot(body), |it| it.amount().map(Some))?
            }
            Some(BodySlot::Vector(slot)) => table.set(key.name, slot(body), Value::amounts)?,
            None => {}
        }
    }
    Ok(())
}
