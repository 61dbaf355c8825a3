//! Goals that ask something different of each body: `standing`, `in_row` and `every`.

use nalgebra::Vector3;

use super::{Context, condition};
use crate::document::{Result, Table};
use crate::{Condition, Goal, Group, Relation, RelationKind, When};

/// A body that has tipped this far from where it stood is knocked down, unless the goal gives an `angle`. It is where
/// a cube falls over.
const KNOCKED_DOWN: f64 = std::f64::consts::FRAC_PI_4;
/// Bodies whose upper sides differ by less than this many radians can share one condition.
const SAME_SIDE: f64 = 1e-9;

impl Context<'_> {
    /// For the first of the goal's bodies. [`Self::divide`] sees to the others.
    pub(super) fn standing(&self, table: &Table, body: usize) -> Result<Option<Condition>> {
        let Some(stands) = table.read("standing", |it| it.flag())? else { return Ok(None) };
        let angle = if stands || table.has("angle") { table.amount("angle")? } else { KNOCKED_DOWN };
        Ok(Some(Condition::Standing { axis: self.upper_side(body), angle, stands }))
    }

    fn upper_side(&self, body: usize) -> Vector3<f64> {
        self.blueprint.bodies[body].pose.rotation.inverse() * Vector3::y()
    }

    /// Gives the goal a member for each body, if they are not all asked the same.
    pub(super) fn divide(&self, table: &Table, goal: &mut Goal) -> Result<()> {
        let differs =
            |&body: &usize| (self.upper_side(body) - self.upper_side(goal.bodies[0])).norm() > SAME_SIDE;
        let series = table.one_of(&["in_row", "every"])?;
        if series.is_none() && !(table.has("standing") && goal.bodies.iter().any(differs)) {
            return Ok(());
        }
        let shared = Goal { bodies: Vec::new(), ..goal.clone() };
        let member = |&body: &usize| {
            let mut member = Goal { bodies: vec![body], ..shared.clone() };
            for condition in &mut member.conditions {
                if let Condition::Standing { axis, .. } = condition {
                    *axis = self.upper_side(body);
                }
            }
            member
        };
        goal.members = goal.bodies.iter().map(member).collect();
        let Some((key, value)) = series else { return Ok(()) };
        if goal.bodies.len() < 2 {
            return Err(value
                .error("needs several bodies")
                .help("list them in order: `body = [\"a\", \"b\"]`"));
        }
        if table.has("all") && goal.group == Group::Any {
            return Err(value.error("cannot go with `all = false`, since it is about every body"));
        }
        goal.group = Group::All;
        if key == "in_row" { line_up(table, goal) } else { self.stagger(table, goal) }
    }

    fn stagger(&self, table: &Table, goal: &mut Goal) -> Result<()> {
        let value = table.need("every")?;
        let every = value.lapse(self.clock)?;
        if every <= 0.0 {
            return Err(value.expected("more than 0"));
        }
        for (place, member) in goal.members.iter_mut().enumerate() {
            let later = |time: f64| {
                let time = self.clock.physical(self.clock.screen(time) + every * place as f64);
                let name = self.names.name(member.bodies[0]);
                let too_late = || {
                    value
                        .error(format!("puts {name:?} at {}, after the shot ends", self.clock.describe(time)))
                };
                (time <= self.duration + 1e-9).then(|| time.min(self.duration)).ok_or_else(too_late)
            };
            member.when = match member.when {
                When::At(time) => When::At(later(time)?),
                When::During([from, to]) => When::During([later(from)?, later(to)?]),
                When::Anytime | When::End => {
                    return Err(value
                        .error("needs a time for the first body")
                        .help("give one, as in `settles = \"48f\"`"));
                }
            };
        }
        goal.every = Some(every);
        Ok(())
    }
}

fn line_up(table: &Table, goal: &mut Goal) -> Result<()> {
    table.forbid(
        &["during", "bounce", "settles"],
        "cannot go with `in_row`, which holds of all the bodies at one time",
    )?;
    let (target, tolerance) = (condition::some_axes(&table.need("in_row")?)?, table.amount("tolerance")?);
    for (member, &other) in goal.members[1..].iter_mut().zip(&goal.bodies) {
        member
            .relations
            .push(Relation { other, kind: RelationKind::Row(Condition::Position { target, tolerance }) });
    }
    // The first may be anywhere.
    goal.members.retain(|member| !member.is_plain() || !member.conditions.is_empty());
    Ok(())
}
