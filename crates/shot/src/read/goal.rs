//! `[[want]]`, `[[avoid]]` and `[[key]]`.

use std::sync::Arc;

use super::{Names, camera};
use crate::document::{Result, Table, Value, suggest};
use crate::{Camera, Condition, Goal, GoalKind, Group, Hits, Region, Target, When, limits};

const COMMON: &[&str] = &["name", "enabled", "body", "during", "angle"];
const CRITERION: &[&str] = &["all", "at", "times"];
const CONTACTS: &[&str] = &["hits", "hits_in_order"];
const CRITERION_CONDITIONS: &[&str] =
    &["inside", "outside", "in_view", "out_of_view", "rotation", "up", "facing", "speed", "resting"];
const KEY: &[&str] = &["time", "tolerance"];
const KEY_CONDITIONS: &[&str] = &["position", "rotation", "up", "facing", "velocity", "spin"];
const WHOLE_PICTURE: [f64; 4] = [0.0, 0.0, 1.0, 1.0];

/// What goals refer to.
pub struct Context<'a> {
    pub names: &'a Names<'a>,
    pub cameras: &'a [Arc<Camera>],
    pub duration: f64,
}

impl Context<'_> {
    /// In the file's order.
    pub fn goals(&self, top: &Table) -> Result<Vec<Goal>> {
        let mut goals = Vec::new();
        for kind in GoalKind::ALL {
            let keys: &[&[&str]] = match kind {
                GoalKind::Key => &[COMMON, KEY, KEY_CONDITIONS],
                _ => &[COMMON, CRITERION, CRITERION_CONDITIONS, CONTACTS],
            };
            for (index, table) in top.sections(kind.word(), keys, limits::TABLES)?.iter().enumerate() {
                goals.push((table.offset, self.goal(table, kind, index)?));
            }
        }
        goals.sort_by_key(|&(offset, _)| offset);
        Ok(goals.into_iter().map(|(_, goal)| goal).collect())
    }

    fn goal(&self, table: &Table, kind: GoalKind, index: usize) -> Result<Goal> {
        let is_key = kind == GoalKind::Key;
        let body = table.need("body")?;
        let bodies = if is_key { vec![self.names.body(&body)?] } else { self.names.set(&body)? };
        let when = self.when(table, is_key)?;
        let hits = self.hits(table, &bodies)?;

        let words = if is_key { KEY_CONDITIONS } else { CRITERION_CONDITIONS };
        let tolerance = table.read("tolerance", |it| it.within(1e-12..=limits::COORDINATE))?.unwrap_or(0.001);
        let angle = table.read("angle", |it| it.within(1e-9..=limits::COORDINATE))?;
        let angle = angle.unwrap_or(if is_key { 1.0 } else { 10.0 }).to_radians();
        let mut conditions = Vec::new();
        for word in words {
            conditions.extend(table.read(word, |value| self.condition(word, value, tolerance, angle))?);
        }
        if is_key && when == When::End {
            conditions.push(Condition::Resting(true));
        }
        if conditions.is_empty() && hits.is_none() {
            let all = [words, if is_key { &[] } else { CONTACTS }].concat().join("`, `");
            return Err(table.error("asks for nothing").help(format!("add one of `{all}`")));
        }

        let mut goal = Goal {
            kind,
            index,
            name: table.read("name", Value::text)?.map(String::from),
            label: String::new(),
            enabled: table.read("enabled", Value::flag)?.unwrap_or(true),
            bodies,
            group: if table.read("all", Value::flag)? == Some(true) { Group::All } else { Group::Any },
            when,
            conditions,
            hits,
        };
        goal.label = goal.name.clone().unwrap_or_else(|| self.describe(&goal));
        // It is printed as one line, and an escape in a name would reach the terminal.
        goal.label = goal.label.replace(char::is_control, "?");
        Ok(goal)
    }

    fn when(&self, table: &Table, is_key: bool) -> Result<When> {
        match table.one_of(&[if is_key { "time" } else { "at" }, "during"])? {
            Some(("during", window)) => window.interval(|it| self.time(it)).map(When::During),
            Some((_, time)) if time.is_word("end") => Ok(When::End),
            Some((_, time)) => self.time(&time).map(When::At),
            None if is_key => Err(table.error("needs `time` or `during`")),
            None => Ok(When::Anytime),
        }
    }

    fn time(&self, value: &Value) -> Result<f64> {
        if value.is_word("end") {
            return Ok(self.duration);
        }
        // The slack lets in a time that was worked out from a frame number.
        let time = value.number().ok().filter(|time| (0.0..=self.duration + 1e-9).contains(time));
        let expected = || value.expected(format!("\"end\", or from 0 to the shot's {} s", self.duration));
        time.map(|time| time.min(self.duration)).ok_or_else(expected)
    }

    fn condition(&self, word: &str, value: &Value, tolerance: f64, angle: f64) -> Result<Condition> {
        let view = || self.camera(value).map(|camera| Region::Frustum { camera, rect: WHOLE_PICTURE });
        Ok(match word {
            "inside" => Condition::Inside(self.region(value)?),
            "outside" => Condition::Outside(self.region(value)?),
            "in_view" => Condition::Inside(view()?),
            "out_of_view" => Condition::Outside(view()?),
            "position" => Condition::Position { target: some_axes(value)?, tolerance },
            "velocity" => Condition::Velocity { target: some_axes(value)?, tolerance },
            "spin" => Condition::Spin {
                target: some_axes(value)?.map(|it| it.map(f64::to_radians)),
                tolerance: angle,
            },
            "rotation" => Condition::Rotation { target: value.rotation()?, angle },
            "up" => Condition::Up { axis: value.direction()?, angle },
            "facing" => {
                let table = value.table(&[&["axis", "toward"]])?;
                let toward = match table.need("toward")? {
                    point if point.is_list() => Target::Point(point.vector()?),
                    camera => Target::Camera(self.camera(&camera)?),
                };
                Condition::Facing { axis: table.need("axis")?.direction()?, toward, angle }
            }
            "speed" => {
                let [min, max] = bounds(value, Value::unsigned)?;
                Condition::Speed { min: min.unwrap_or(f64::NEG_INFINITY), max: max.unwrap_or(f64::INFINITY) }
            }
            _ => Condition::Resting(value.flag()?),
        })
    }

    fn region(&self, value: &Value) -> Result<Region> {
        const KINDS: [&[&str]; 3] = [&["min", "max"], &["center", "radius"], &["camera", "rect"]];
        let table = value.table(&KINDS)?;
        let mut kinds = KINDS.into_iter().filter(|keys| keys.iter().any(|key| table.has(key)));
        match (kinds.next(), kinds.next()) {
            (Some(["min", _]), None) => {
                let (min, max) = (table.need("min")?.vector()?, table.need("max")?.vector()?);
                match (0..3).find(|&axis| min[axis] > max[axis]) {
                    Some(axis) => {
                        Err(table.error(format!("has `min` above `max` in {}", ["x", "y", "z"][axis])))
                    }
                    None => Ok(Region::Box { min, max }),
                }
            }
            (Some(["center", _]), None) => Ok(Region::Sphere {
                center: table.need("center")?.vector()?,
                radius: table.need("radius")?.size()?,
            }),
            (Some(_), None) => {
                let rect = table.read("rect", rectangle)?.unwrap_or(WHOLE_PICTURE);
                Ok(Region::Frustum { camera: self.camera(&table.need("camera")?)?, rect })
            }
            _ => Err(table.error("must be one of { min, max }, { center, radius } and { camera, rect }")),
        }
    }

    fn camera(&self, value: &Value) -> Result<Arc<Camera>> {
        if value.is_table() {
            return camera::camera(&value.table(&[camera::KEYS])?, "").map(Arc::new);
        }
        let name = value.text()?;
        self.cameras.iter().find(|camera| camera.name == name).cloned().ok_or_else(|| {
            let help = suggest(name, self.cameras.iter().map(|camera| camera.name.as_str()));
            value.error(format!("names no camera: {name:?}")).help(help)
        })
    }

    fn hits(&self, table: &Table, bodies: &[usize]) -> Result<Option<Hits>> {
        if !table.has("hits") {
            table.forbid(&["times"], "needs `hits`, whose touches it counts")?;
        }
        let Some((word, value)) = table.one_of(CONTACTS)? else { return Ok(None) };
        let hits = match word {
            "hits" => {
                let times = table.read("times", times)?.unwrap_or([1, usize::MAX]);
                Hits::Any { others: self.names.set(&value)?, times }
            }
            _ => Hits::InOrder(self.names.list(&value)?),
        };
        if matches!(bodies, [only] if hits.others().contains(only)) {
            return Err(value.error("names the goal's own body, which cannot hit itself"));
        }
        Ok(Some(hits))
    }

    fn describe(&self, goal: &Goal) -> String {
        let list = |bodies: &[usize], between: &str| {
            let names: Vec<_> = bodies.iter().take(4).map(|&body| self.names.name(body)).collect();
            names.join(between) + if bodies.len() > 4 { ", …" } else { "" }
        };
        let mut words: Vec<String> = goal.conditions.iter().map(|it| it.word().into()).collect();
        words.extend(goal.hits.as_ref().map(|hits| match hits {
            Hits::Any { others, .. } => format!("hits {}", list(others, " or ")),
            Hits::InOrder(others) => format!("hits {}", list(others, " then ")),
        }));
        let when = match goal.when {
            When::Anytime => String::new(),
            When::At(time) => format!(" at {} s", time as f32),
            When::End => " at the end".into(),
            When::During([from, to]) => format!(" from {} to {} s", from as f32, to as f32),
        };
        let bodies = list(&goal.bodies, if goal.group == Group::All { " and " } else { " or " });
        format!("{} {bodies}: {}{when}", goal.kind.word(), words.join(", "))
    }
}

/// Three numbers, or a table of some of `x`, `y` and `z`.
fn some_axes(value: &Value) -> Result<[Option<f64>; 3]> {
    if !value.is_table() {
        return value.array(|it| it.signed().map(Some));
    }
    let table = value.table(&[&["x", "y", "z"]])?;
    match [table.read("x", Value::signed)?, table.read("y", Value::signed)?, table.read("z", Value::signed)?]
    {
        [None, None, None] => Err(table.error("needs `x`, `y` or `z`")),
        axes => Ok(axes),
    }
}

/// `{ min, max }`, with at least one of them.
fn bounds<'a, T: PartialOrd>(
    value: &Value<'a>,
    read: impl Fn(&Value<'a>) -> Result<T>,
) -> Result<[Option<T>; 2]> {
    let table = value.table(&[&["min", "max"]])?;
    match [table.read("min", &read)?, table.read("max", &read)?] {
        [None, None] => Err(table.error("needs `min` or `max`")),
        [Some(min), Some(max)] if min > max => Err(table.error("has `min` above `max`")),
        bounds => Ok(bounds),
    }
}

fn times(value: &Value) -> Result<[usize; 2]> {
    let count = |it: &Value| match it.whole(0..=i32::MAX)? {
        0 => Err(it.expected("at least 1").help("to rule a touch out, use [[avoid]]")),
        count => Ok(count as usize),
    };
    if value.is_table() {
        bounds(value, count).map(|[min, max]| [min.unwrap_or(1), max.unwrap_or(usize::MAX)])
    } else {
        count(value).map(|count| [count; 2])
    }
}

/// From any two opposite corners, which may lie beyond the picture.
fn rectangle(value: &Value) -> Result<[f64; 4]> {
    let help = "0 is the picture's left or top, and 1 its right or bottom";
    let [x0, y0, x1, y1] = value.array(|it| it.within(-10.0..=10.0).map_err(|error| error.help(help)))?;
    if x0 == x1 || y0 == y1 {
        return Err(value.error("has no area"));
    }
    Ok([x0.min(x1), y0.min(y1), x0.max(x1), y0.max(y1)])
}
