//! `[[want]]`, `[[avoid]]` and `[[key]]`.

mod breakage;
mod condition;
mod follow;
mod formation;
mod members;
mod relation;

use std::sync::Arc;

use manyworlds_physics::Blueprint;

use self::breakage::BREAKAGE;
use super::BodyNames;
use crate::assets::Assets;
use crate::document::{Result, Table, Value};
use crate::{Camera, Clock, Condition, Diagnostic, Events, Goal, GoalKind, Group, Hits, Turns, When, keys};

const EVENTS: &[&str] = &["bounce", "bounces", "settles", "turns"];
const SIGHTS: &[&str] = &["visible", "hidden"];
/// What is read by code of its own, since it is about other bodies or about each body's start.
const OTHERS: &[&str] = &["standing", "through", "on_top_of", "in_row"];
const CONTACTS: &[&str] = &["hits", "hits_in_order"];

/// What goals refer to.
pub struct Context<'a> {
    pub names: &'a BodyNames<'a>,
    pub blueprint: &'a Blueprint,
    pub cameras: &'a [Arc<Camera>],
    pub clock: &'a Clock,
    pub duration: f64,
}

impl Context<'_> {
    /// In the file's order.
    pub fn goals(&self, top: &Table, assets: &mut Assets) -> Result<Vec<Goal>> {
        let mut goals = Vec::new();
        for kind in GoalKind::ALL {
            for (index, table) in top.sections(kind.word())?.iter().enumerate() {
                let goal = match kind {
                    GoalKind::Want | GoalKind::Avoid | GoalKind::Key => self.at_one_moment(table, kind)?,
                    GoalKind::Follow => self.follow(table, assets)?,
                    GoalKind::Formation => self.formation(table, assets)?,
                };
                let name = table.read("name", Value::text)?.map(String::from);
                // It is printed as one line, and an escape in a name would reach the terminal.
                let label = name.as_ref().unwrap_or(&goal.label).replace(char::is_control, "?");
                goals.push((
                    table.offset,
                    Goal { kind, index, name, label, enabled: table.flag("enabled")?, ..goal },
                ));
            }
        }
        goals.sort_by_key(|&(offset, _)| offset);
        Ok(goals.into_iter().map(|(_, goal)| goal).collect())
    }

    fn at_one_moment(&self, table: &Table, kind: GoalKind) -> Result<Goal> {
        let is_key = kind == GoalKind::Key;
        let bodies = self.subjects(table)?;
        let events = Events { breakage: self.breakage(table, &bodies)?, ..events(table)? };
        let when = self.when(table, is_key, events)?;
        let hits = self.hits(table, &bodies)?;
        let sight = self.sight(table)?;

        let warnings = idle_tolerances(table)?;
        let mut conditions = self.conditions(table)?;
        conditions.extend(self.standing(table, bodies[0])?);
        conditions.extend(table.read("through", |it| self.through(it))?.into_iter().flatten());
        if is_key && when == When::End {
            table.forbid(&["through"], "cannot go with `time = \"end\"`, at which the body rests")?;
            conditions.push(Condition::Resting(true));
        }
        if conditions.is_empty()
            && hits.is_none()
            && sight.is_none()
            && !table.has_any(&[OTHERS, EVENTS, BREAKAGE].concat())
        {
            let all = condition::words().chain([OTHERS, SIGHTS, EVENTS, CONTACTS, BREAKAGE].concat());
            let all = Vec::from_iter(all.filter(|word| keys::forms(&table.keys, word).next().is_some()));
            return Err(table.error("asks for nothing").help(format!("add one of `{}`", all.join("`, `"))));
        }
        let group = if table.flag("all")? { Group::All } else { Group::Any };
        let mut goal =
            Goal { kind, bodies, group, hits, events, sight, warnings, ..Goal::key(0, when, conditions) };
        self.relate(table, &mut goal)?;
        self.divide(table, &mut goal)?;
        Ok(Goal { label: self.describe(&goal, table), ..goal })
    }

    fn when(&self, table: &Table, is_key: bool, events: Events) -> Result<When> {
        let moment = if is_key { "time" } else { "at" };
        let mut given = table.one_of(&[moment, "during"])?;
        if let Some(value) = table.get("settles").filter(|it| it.flag().is_err()) {
            table.forbid(&[moment, "during"], "cannot go with `settles`, which gives the time itself")?;
            given = Some((if value.is_list() { "during" } else { moment }, value));
        }
        match given {
            Some(("during", window)) => window.interval(|it| self.time(it)).map(When::During),
            Some((_, time)) if time.is_word("end") && events.has_moment() => Err(time
                .error("cannot be the time of an event")
                .help("name a frame, or give no time to leave the moment free")),
            Some((_, time)) if time.is_word("end") => Ok(When::End),
            Some((_, time)) => self.time(&time).map(When::At),
            // Every body stands at the start, and a row needs one moment for all.
            None if !events.has_moment()
                && (table.has("in_row")
                    || table.has("standing") && !table.has_any(&[CONTACTS, &["through"]].concat())) =>
            {
                Ok(When::End)
            }
            None if is_key && !table.has_any(&[EVENTS, BREAKAGE, &["through"]].concat()) => {
                Err(table.error("needs `time` or `during`"))
            }
            None => Ok(When::Anytime),
        }
    }

    pub fn time(&self, value: &Value) -> Result<f64> {
        if value.is_word("end") {
            return Ok(self.duration);
        }
        let time = value.moment().ok().and_then(|time| self.clock.within(time, self.duration));
        time.ok_or_else(|| {
            let error = value.expected(format!("\"end\", or from {}", self.clock.extent(self.duration)));
            error.help("a number is in seconds: write a frame as \"1086f\"")
        })
    }

    fn hits(&self, table: &Table, bodies: &[usize]) -> Result<Option<Hits>> {
        if !table.has("hits") {
            table.forbid(&["times"], "needs `hits`, whose touches it counts")?;
        }
        let Some((word, value)) = table.one_of(CONTACTS)? else { return Ok(None) };
        let hits = match word {
            "hits" => {
                let times = table.read("times", |it| counts(it, 1))?.unwrap_or([1, usize::MAX]);
                Hits::Any { others: self.names.set(&value)?, times }
            }
            _ => Hits::InOrder(self.names.list(&value)?),
        };
        if matches!(bodies, [only] if hits.others().contains(only)) {
            return Err(value.error("names the goal's own body, which cannot hit itself"));
        }
        Ok(Some(hits))
    }

    fn describe(&self, goal: &Goal, table: &Table) -> String {
        let list = |bodies: &[usize], between: &str| {
            let names: Vec<_> = bodies.iter().take(4).map(|&body| self.names.name(body)).collect();
            names.join(between) + if bodies.len() > 4 { ", …" } else { "" }
        };
        let mut words = goal.words();
        words.extend(goal.words_about_others(|body| self.names.name(body)));
        let when = match goal.when {
            When::Anytime => String::new(),
            When::At(time) => format!(" at {}", self.clock.brief(time)),
            When::End => " at the end".into(),
            When::During([from, to]) => {
                let [from, to] = [from, to].map(|time| self.clock.brief(time));
                format!(" from {} to {to}", from.trim_end_matches(" s"))
            }
        };
        let (whole, between) = if goal.group == Group::All { ("every", " and ") } else { ("any", " or ") };
        let bodies = match table.get("body").and_then(|it| it.as_text()) {
            Some(group) if goal.is_only_about_breaking() => group.into(),
            Some(group) if goal.bodies.len() > 1 => format!("{whole} {group}"),
            _ => list(&goal.bodies, between),
        };
        format!("{} {bodies}: {}{when}", goal.kind.word(), words.join(", "))
    }
}

fn events(table: &Table) -> Result<Events> {
    let (bounces, turns) = (table.read("bounces", |it| counts(it, 0))?, table.read("turns", turns)?);
    let mut events = Events { bounces, turns, ..Events::default() };
    match table.one_of(&["bounce", "settles"])? {
        None => return Ok(events),
        Some(("bounce", number)) => events.bounce = Some(number.whole(1..=i32::MAX)? as usize),
        Some((_, value)) if matches!(value.flag(), Ok(false)) => {
            return Err(value.expected("a time, [from, to] or true").help("to rule it out, use [[avoid]]"));
        }
        Some(_) => events.settles = true,
    }
    table.forbid(
        &["times", "hits_in_order", "resting"],
        "cannot go with `bounce` or `settles`, which are one moment",
    )?;
    match (events.bounce, events.bounces, table.get("bounce")) {
        (Some(number), Some([_, most]), Some(value)) if number > most => {
            Err(value.expected(format!("at most {most}, as `bounces` is")))
        }
        _ => Ok(events),
    }
}

fn turns(value: &Value) -> Result<Turns> {
    let table = value.table()?;
    let about = table.read("about", Value::direction)?;
    let number = |it: &Value| match it.signed()? {
        turns if turns < 0.0 && about.is_none() => {
            Err(it.expected("at least 0").help("to say which way it turns, give `about`"))
        }
        turns => Ok(turns),
    };
    let range = match table.read("count", number)? {
        Some(count) => {
            table.forbid(&["min", "max"], "cannot go with `count`")?;
            [count - Turns::LEEWAY, count + Turns::LEEWAY]
        }
        None if !table.has_any(&["min", "max"]) => return Err(table.error("needs `count`, `min` or `max`")),
        None => bounds(value, number)
            .map(|[min, max]| [min.unwrap_or(f64::NEG_INFINITY), max.unwrap_or(f64::INFINITY)])?,
    };
    Ok(Turns { range, about })
}

/// A count, or bounds on one. `least` is the lower bound if none is given.
fn counts(value: &Value, least: usize) -> Result<[usize; 2]> {
    let count = |it: &Value| match it.whole(0..=i32::MAX)? as usize {
        0 if least > 0 => Err(it.expected("at least 1").help("to rule a touch out, use [[avoid]]")),
        count => Ok(count),
    };
    if value.is_table() {
        bounds(value, count).map(|[min, max]| [min.unwrap_or(least), max.unwrap_or(usize::MAX)])
    } else {
        count(value).map(|count| [count; 2])
    }
}

/// Warnings of an `angle` or a `tolerance` that none of a goal's conditions uses.
fn idle_tolerances(table: &Table) -> Result<Vec<Diagnostic>> {
    let mut warnings = Vec::new();
    for key in ["tolerance", "angle"].into_iter().flat_map(|name| keys::forms(&table.keys, name)) {
        let Some(value) = table.get(key.name) else { continue };
        value.amount()?;
        if !table.has_any(key.row.needs) {
            let users = Vec::from_iter(
                condition::words().chain(OTHERS.iter().copied()).filter(|word| key.row.needs.contains(word)),
            )
            .join("`, `");
            let screen = if table.has("screen") { "; `screen` has its own `within`" } else { "" };
            warnings.push(value.error("has no effect").help(format!("it applies to `{users}`{screen}")));
        }
    }
    Ok(warnings)
}

/// `{ min, max }`, with at least one of them.
fn bounds<'a, T: PartialOrd>(
    value: &Value<'a>,
    read: impl Fn(&Value<'a>) -> Result<T>,
) -> Result<[Option<T>; 2]> {
    let table = value.table()?;
    match [table.read("min", &read)?, table.read("max", &read)?] {
        [None, None] => Err(table.error("needs `min` or `max`")),
        [Some(min), Some(max)] if min > max => Err(table.error("has `min` above `max`")),
        bounds => Ok(bounds),
    }
}
