//! The keys of a goal that are about breaking.

use super::{Context, counts};
use crate::document::{Result, Table, Value};
use crate::{Breakage, Events};

pub(super) const BREAKAGE: &[&str] = &["broken", "pieces", "breaks", "breaks_on"];

/// A count of pieces is met within this share of it.
const ABOUT: f64 = 0.2;

impl Context<'_> {
    /// The goal's bodies. With `part`, only those that start in that region, which for pieces is in their whole's frame.
    pub(super) fn subjects(&self, table: &Table) -> Result<Vec<usize>> {
        let mut bodies = self.names.set(&table.need("body")?)?;
        if let Some(value) = table.get("part") {
            let region = self.region(&value)?;
            let mut places = Vec::from_iter(self.blueprint.bodies.iter().map(|body| body.start()));
            for whole in &self.blueprint.wholes {
                let frame = whole.body.start();
                whole.pieces.iter().for_each(|&piece| places[piece] = frame.inv_mul(&places[piece]));
            }
            bodies.retain(|&body| region.margin(&places[body].translation.vector, 0.0) >= 0.0);
            if bodies.is_empty() {
                return Err(value
                    .error("holds none of the goal's bodies")
                    .help("the centres of some pieces must be in it, in the frame of the body that they are cut from"));
            }
        }
        Ok(bodies)
    }

    pub(super) fn breakage(&self, table: &Table, bodies: &[usize]) -> Result<Breakage> {
        let breakage = Breakage {
            broken: table.read("broken", Value::flag)?,
            pieces: table.read("pieces", |value| pieces(value, bodies.len()))?,
            during: table.read("breaks", |value| self.span_of_break(value))?,
            on_bounce: table.read("breaks_on", |value| value.whole(1..=i32::MAX))?.map(|it| it as usize),
            largest: table.flag("largest")?,
        };
        if !breakage.is_empty() {
            if !self.blueprint.can_break(bodies) {
                return Err(table
                    .need("body")?
                    .error("cannot break")
                    .help("give it a `fracture`, some `[[glue]]`, or a joint with `breaks_under`"));
            }
            let reason = "cannot go with a key about breaking, which is asked of all the bodies together";
            table.forbid(&["all", "every", "in_row", "standing"], reason)?;
        }
        if breakage.broken == Some(false) {
            table.forbid(&["pieces", "breaks", "breaks_on"], "cannot go with `broken = false`")?;
        }
        Ok(breakage)
    }

    fn span_of_break(&self, value: &Value) -> Result<[f64; 2]> {
        match value.is_list() {
            true => value.interval(|it| self.time(it)),
            false => Ok(Events::default().frame_of(self.time(value)?, self.clock)),
        }
    }
}

fn pieces(value: &Value, bodies: usize) -> Result<[usize; 2]> {
    let [least, most] = match counts(value, 1)? {
        [count, _] if !value.is_table() => {
            [1.0 - ABOUT, 1.0 + ABOUT].map(|it| (it * count as f64).round() as usize)
        }
        bounds => bounds,
    };
    if least > bodies {
        return Err(value
            .error(format!("cannot be met by {bodies} bodies"))
            .help("raise `pieces` in `fracture`"));
    }
    Ok([least, most])
}
