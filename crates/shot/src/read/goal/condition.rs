//! What a goal asks of a body at one moment.

use std::sync::Arc;

use manyworlds_formats::find_name;

use super::{Context, SIGHTS, bounds};
use crate::document::{Result, Table, Value, suggest};
use crate::read::{bodies, camera};
use crate::{Camera, Condition, FacingTarget, Region, Sight, Spot};

const WHOLE_PICTURE: [f64; 4] = [0.0, 0.0, 1.0, 1.0];
/// How far from a place on screen will do, unless it is given, in heights of the picture: 11 pixels in HD.
const SPOT: f64 = 0.01;
/// The share of a body that must show for it to be `visible`, and that must not for it to be `hidden`.
const IN_FULL_VIEW: f64 = 0.9;
const GLIMPSE: f64 = 0.01;

impl Context<'_> {
    pub(super) fn condition(
        &self,
        word: &str,
        value: &Value,
        tolerance: f64,
        angle: f64,
    ) -> Result<Condition> {
        let view = || self.camera(value).map(|camera| Region::Frustum { camera, rect: WHOLE_PICTURE });
        Ok(match word {
            "inside" => Condition::Inside(self.region(value)?),
            "outside" => Condition::Outside(self.region(value)?),
            "in_view" => Condition::Inside(view()?),
            "out_of_view" => Condition::Outside(view()?),
            "screen" => Condition::Screen(self.spot(value)?),
            "position" => Condition::Position { target: some_axes(value)?, tolerance },
            "velocity" => Condition::Velocity { target: some_axes(value)?, tolerance },
            "spin" => Condition::Spin {
                target: some_axes(value)?.map(|it| it.map(f64::to_radians)),
                tolerance: angle,
            },
            "rotation" => Condition::Rotation { target: value.rotation()?, angle },
            "up" => Condition::Up { axis: value.direction()?, angle },
            "facing" => {
                let table = value.table()?;
                let toward = match table.need("toward")? {
                    point if point.is_list() => FacingTarget::Point(point.vector()?),
                    camera => FacingTarget::Camera(self.camera(&camera)?),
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
        let within = table.read("within", |it| it.within(1e-9..=10.0))?.unwrap_or(SPOT);
        Ok(Spot { camera: self.camera(&table.need("camera")?)?, at, within })
    }

    /// `visible` or `hidden`: a camera's name, or a table with one.
    pub(super) fn sight(&self, goal: &Table) -> Result<Option<Sight>> {
        let Some((word, value)) = goal.one_of(SIGHTS)? else { return Ok(None) };
        let is_hidden = word == "hidden";
        let (mut camera, mut through) = (value.clone(), Vec::new());
        let mut share = if is_hidden { GLIMPSE } else { IN_FULL_VIEW };
        if value.is_table() {
            let table = value.table()?;
            camera = table.need("camera")?;
            table.set("share", &mut share, |it| it.within(GLIMPSE..=1.0))?;
            table.set("through", &mut through, |it| self.names.set(it))?;
        }
        Ok(Some(Sight { camera: self.camera(&camera)?, share, is_hidden, through }))
    }

    fn camera(&self, value: &Value) -> Result<Arc<Camera>> {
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
fn some_axes(value: &Value) -> Result<[Option<f64>; 3]> {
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
