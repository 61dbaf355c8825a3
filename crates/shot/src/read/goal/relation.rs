//! What a goal asks about other bodies: `relative_to`, `on_top_of`, and a hoop to go `through`.

use manyworlds_physics::Role;

use super::Context;
use crate::document::{Result, Table, Value};
use crate::{Condition, Goal, Hits, Hoop, Region, Relation, RelationKind, VisualShape};

impl Context<'_> {
    /// Adds the goal's relations, which take the place of its conditions on the position.
    pub(super) fn relate(&self, table: &Table, goal: &mut Goal) -> Result<()> {
        if let Some(value) = table.get("relative_to") {
            let other = self.other(&value, goal)?;
            let is_place = |condition: &mut Condition| match condition.region() {
                Some((region, _)) => !matches!(region, Region::Frustum { .. }),
                None => matches!(condition, Condition::Position { .. }),
            };
            let places = goal.conditions.extract_if(.., is_place);
            goal.relations.extend(places.map(|it| Relation { other, kind: RelationKind::Offset(it) }));
            if goal.relations.is_empty() {
                let help = "a key's `position` is measured from it, and so is a box or a sphere in `inside` or `outside`";
                return Err(value.error("has nothing to measure").help(help));
            }
        }
        if let Some(value) = table.get("on_top_of") {
            table
                .forbid(&["hits", "hits_in_order"], "cannot go with `on_top_of`, which is a touch itself")?;
            let other = self.other(&value, goal)?;
            let shown = self.names.shown(other);
            let is_plane = shown.visuals.iter().any(|it| matches!(it.geometry, VisualShape::Plane));
            let Some(bounds) = shown.mesh().bounds().filter(|_| !is_plane) else {
                return Err(value
                    .error("names a body that has no outline to be over")
                    .help("to ask for a touch, use `hits`"));
            };
            let (center, half_size) = ((bounds.min + bounds.max) / 2.0, (bounds.max - bounds.min) / 2.0);
            goal.relations.push(Relation { other, kind: RelationKind::Over { center, half_size } });
            goal.hits = Some(Hits::Any { others: vec![other], times: [1, usize::MAX] });
        }
        Ok(())
    }

    /// A body of the goal's own group stays out of the goal, so that "any crate on top of crate.1" can be asked.
    fn other(&self, value: &Value, goal: &mut Goal) -> Result<usize> {
        let other = self.names.body(value)?;
        goal.bodies.retain(|&body| body != other);
        if goal.bodies.is_empty() { Err(value.error("names the goal's own body")) } else { Ok(other) }
    }

    /// Being in the opening, and moving across it.
    pub(super) fn through(&self, value: &Value) -> Result<[Condition; 2]> {
        let table = value.table()?;
        let direction = table.read("direction", Value::direction)?;
        let hoop = match table.get("body") {
            Some(body) => {
                table.forbid(&["center", "radius"], "cannot go with `body`, whose opening is the hoop")?;
                self.opening(&body)?
            }
            None => {
                let (center, radius) = (table.need("center")?.vector()?, table.amount("radius")?);
                Hoop { center, axis: table.need("direction")?.direction()?, radius }
            }
        };
        let way = direction.map_or(1.0, |direction| direction.dot(&hoop.axis));
        if way.abs() < 0.1 {
            return Err(table
                .need("direction")?
                .error("lies in the plane of the hoop, and so does not go through it"));
        }
        let crossing =
            Condition::Crossing { axis: hoop.axis * way.signum(), is_one_way: direction.is_some() };
        Ok([Condition::InHoop(hoop), crossing])
    }

    fn opening(&self, value: &Value) -> Result<Hoop> {
        let body = self.names.body(value)?;
        let help = "give the hoop as a circle: `{ center, radius, direction }`";
        if !matches!(self.blueprint.bodies[body].role, Role::Fixed) {
            return Err(value.error("names a body that is not fixed").help(help));
        }
        let hoop = Hoop::of(&self.names.shown(body).mesh(), &self.blueprint.bodies[body].pose);
        hoop.ok_or_else(|| value.error("names a body that has no opening in its middle").help(help))
    }
}
