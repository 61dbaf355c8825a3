//! What a goal asks of a body at one moment.

use std::sync::Arc;

use manyworlds_formats::find_name;

use super::{Context, SIGHTS, bounds};
use crate::document::{Result, Table, Value, suggest};
use crate::read::{bodies, camera};
use crate::{Camera, Condition, FacingTarget, Region, Sight, Spot};

const WHOLE_PICTURE: [f64; 4] = [0.0, 0.0, 1.0, 1.0];

/// Reads the value of a condition's key. The table is the whole goal's.
type ConditionReader = fn(&Context, &Value, &Table) -> Result<Condition>;

/// Every condition, in the order in which a goal holds them. `keys::goal` says which kinds of goal have each.
const CONDITIONS: &[(&str, ConditionReader)] = &[
    ("inside", |shot, value, _| shot.region(value).map(Condition::Inside)),
    ("outside", |shot, value, _| shot.region(value).map(Condition::Outside)),
    ("in_view", |shot, value, _| shot.view(value).map(Condition::Inside)),
    ("out_of_view", |shot, value, _| shot.view(value).map(Condition::Outside)),
    ("position", |_, value, goal| {
        Ok(Condition::Position { target: some_axes(value)?, tolerance: goal.amount("tolerance")? })
    }),
    ("screen", |shot, value, _| shot.spot(value).map(Condition::Screen)),
    ("rotation", |_, value, goal| {
        Ok(Condition::Rotation { target: value.rotation()?, angle: goal.amount("angle")? })
    }),
    ("up", |_, value, goal| Ok(Condition::Up { axis: value.direction()?, angle: goal.amount("angle")? })),
    ("facing", |shot, value, goal| shot.facing(value, goal.amount("angle")?)),
    ("velocity", |_, value, goal| {
        Ok(Condition::Velocity { target: some_axes(value)?, tolerance: goal.amount("tolerance")? })
    }),
    ("spin", |_, value, goal| {
        let target = some_axes(value)?.map(|it| it.map(f64::to_radians));
        Ok(Condition::Spin { target, tolerance: goal.amount("angle")? })
    }),
    ("speed", |_, value, _| {
        let [min, max] = bounds(value, Value::unsigned)?;
        Ok(Condition::Speed { min: min.unwrap_or(f64::NEG_INFINITY), max: max.unwrap_or(f64::INFINITY) })
    }),
    ("resting", |_, value, _| value.flag().map(Condition::Resting)),
];

/// The keys of all conditions.
pub(super) fn words() -> impl Iterator<Item = &'static str> {
    CONDITIONS.iter().map(|&(word, _)| word)
}

impl Context<'_> {
    pub(super) fn conditions(&self, goal: &Table) -> Result<Vec<Condition>> {
        CONDITIONS.iter().filter_map(|(word, read)| Some(read(self, &goal.get(word)?, goal))).collect()
    }

    fn view(&self, camera: &Value) -> Result<Region> {
        Ok(Region::Frustum { camera: self.camera(camera)?, rect: WHOLE_PICTURE })
    }

    fn facing(&self, value: &Value, angle: f64) -> Result<Condition> {
        let table = value.table()?;
        let toward = match table.need("toward")? {
            point if point.is_list() => FacingTarget::Point(point.vector()?),
            camera => FacingTarget::Camera(self.camera(&camera)?),
        };
        Ok(Condition::Facing { axis: table.need("axis")?.direction()?, toward, angle })
    }

    pub(super) fn region(&self, value: &Value) -> Result<Region> {
        const KINDS: [&[&str]; 3] = [&["min", "max"], &["center", "radius"], &["camera", "rect"]];
        let table = value.table()?;
        let mut kinds = KINDS.into_iter().filter(|keys| keys.iter().any(|key| table.has(key)));
        match (kinds.next(), kinds.next()) {
            (Some(["min" | "center", _]), None) => bodies::solid_region(&table),
            (Some(_), None) => {
                let rect = table.read("rect", rectangle)?.unwrap_or(WHOLE_PICTURE);
                Ok(Region::Frustum { camera: self.camera(&table.need("camera")?)?, rect })
            }
            _ => Err(table.error("must be one of { min, max }, { center, radius } and { camera, rect }")),
        }
    }

    fn spot(&self, value: &Value) -> Result<Spot> {
        let table = value.table()?;
        let at = match table.need("at")? {
            axes if axes.is_table() => {
                let axes = axes.table()?;
                match [axes.read("x", on_screen)?, axes.read("y", on_screen)?] {
                    [None, None] => return Err(axes.error("needs `x` or `y`")),
                    at => at,
                }
            }
            both => both.array(|it| on_screen(it).map(Some))?,
        };
        let within = table.amount("within")?;
        Ok(Spot { camera: self.camera(&table.need("camera")?)?, at, within })
    }

    /// `visible` or `hidden`: a camera's name, or a table with one.
    pub(super) fn sight(&self, goal: &Table) -> Result<Option<Sight>> {
        let Some((word, value)) = goal.one_of(SIGHTS)? else { return Ok(None) };
        let (table, is_hidden) = (value.table()?, word == "hidden");
        let (camera, share) = (table.need("camera")?, table.amount("share")?);
        let through = table.read("through", |it| self.names.set(it))?.unwrap_or_default();
        Ok(Some(Sight { camera: self.camera(&camera)?, share, is_hidden, through }))
    }

    pub fn camera(&self, value: &Value) -> Result<Arc<Camera>> {
        if value.is_table() {
            return camera::camera(&value.table()?, "", self.clock).map(Arc::new);
        }
        let name = value.text()?;
        find_name(self.cameras.iter().map(|it| &it.name), name).map(|at| self.cameras[at].clone()).ok_or_else(
            || {
                let help = suggest(name, self.cameras.iter().map(|camera| camera.name.as_str()));
                value.error(format!("names no camera: {name:?}")).help(help)
            },
        )
    }
}

/// Three numbers, or a table of some of `x`, `y` and `z`.
pub(super) fn some_axes(value: &Value) -> Result<[Option<f64>; 3]> {
    if !value.is_table() {
        return value.array(|it| it.signed().map(Some));
    }
    let table = value.table()?;
    match [table.read("x", Value::signed)?, table.read("y", Value::signed)?, table.read("z", Value::signed)?]
    {
        [None, None, None] => Err(table.error("needs `x`, `y` or `z`")),
        axes => Ok(axes),
    }
}

/// It may lie beyond the picture.
fn on_screen(value: &Value) -> Result<f64> {
    let help = "0 is the picture's left or top, and 1 its right or bottom";
    value.within(-10.0..=10.0).map_err(|error| error.help(help))
}

/// From any two opposite corners.
fn rectangle(value: &Value) -> Result<[f64; 4]> {
    let [x0, y0, x1, y1] = value.array(on_screen)?;
    if x0 == x1 || y0 == y1 {
        return Err(value.error("has no area"));
    }
    Ok([x0.min(x1), y0.min(y1), x0.max(x1), y0.max(y1)])
}
