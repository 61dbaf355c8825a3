//! `[[formation]]`.

use std::collections::BTreeSet;
use std::sync::Arc;

use nalgebra::{UnitQuaternion, Vector3};

use super::Context;
use super::condition::some_axes;
use crate::assets::Assets;
use crate::document::{Result, Table, Value};
use crate::read::shape::stated_to_metres;
use crate::stipple::{Dot, Ink, extent, stipple};
use crate::{Condition, Formation, Goal, GoalKind, When, cache, length, limits};

/// The usual `spacing`, in widths of the sphere round the largest body. Neighbours then never touch as they lie.
const SPACING: f64 = 1.05;
/// How often the count of places is lowered to fit a `width`. Each try comes much closer.
const FITS: usize = 8;

type Place = [Option<f64>; 3];

impl Context<'_> {
    pub(super) fn formation(&self, table: &Table, assets: &mut Assets) -> Result<Goal> {
        let named = table.need("body")?;
        let bodies = self.names.set(&named)?;
        if bodies.len() > limits::FORMATION {
            return Err(named.error(format!(
                "names {} bodies, and the limit is {}",
                bodies.len(),
                limits::FORMATION
            )));
        }
        let when = match table.get("time") {
            Some(time) if !time.is_word("end") => When::At(self.time(&time)?),
            _ => When::End,
        };
        let Some((kind, source)) = table.one_of(&["places", "text", "picture", "mesh"])? else {
            return Err(table.error("has no places").help("add one of `places`, `text`, `picture`, `mesh`"));
        };
        for (keys, kinds) in [
            (&["font"][..], &["text"][..]),
            (&["outline"], &["picture"]),
            (&["width", "spacing"], &["text", "picture"]),
            (&["center", "turn"], &["text", "picture", "mesh"]),
        ] {
            if !kinds.contains(&kind) {
                table.forbid(keys, &format!("applies only to a `{}`", kinds.join("` or a `")))?;
            }
        }
        let places: Vec<Place> = match kind {
            "places" => source.list(1..=limits::FORMATION)?.iter().map(some_axes).collect::<Result<_>>()?,
            "mesh" => laid_out(table, vertices(&source, assets)?)?,
            _ => {
                let dots = self.dots(table, &ink(table, kind, &source, assets)?, &bodies)?;
                laid_out(table, dots.iter().map(|&[across, down]| Vector3::new(across, 0.0, down)).collect())?
            }
        };
        if places.len() > bodies.len() {
            let error =
                source.error(format!("has {} places, and `body` names {}", places.len(), bodies.len()));
            return Err(error.help("each place needs a body of its own"));
        }
        let mut conditions = self.conditions(table)?;
        conditions.extend((when == When::End).then_some(Condition::Resting(true)));
        let what = source.as_text().filter(|_| kind == "text");
        let what = what.map_or_else(|| format!("{} places", places.len()), |text| format!("{text:?}"));
        let label = format!("formation {}: {what}", named.as_text().unwrap_or("of several"));
        let formation = Some(Arc::new(Formation { places, tolerance: table.amount("tolerance")? }));
        Ok(Goal { kind: GoalKind::Formation, label, bodies, formation, ..Goal::key(0, when, conditions) })
    }

    /// One for each body, or as many as fit the `width`, in metres.
    fn dots(&self, table: &Table, ink: &Ink, bodies: &[usize]) -> Result<Vec<Dot>> {
        let usual = || SPACING * bodies.iter().map(|&body| self.names.diameter(body)).fold(0.0, f64::max);
        let spacing = table.read("spacing", Value::amount)?.unwrap_or_else(usual);
        let (width, ink_key) = (table.read("width", Value::amount)?, cache::hash(ink));
        let mut count = bodies.len();
        for _ in 0..FITS {
            let key = cache::hash((ink_key, count));
            let dots = cache::get(key).unwrap_or_else(|| cache::put(key, count, stipple(ink, count)));
            let [from, to] = extent(&dots, 0);
            let scale = width.filter(|_| from < to).map_or(spacing, |width| width / (to - from));
            if scale >= spacing {
                return Ok(dots.iter().map(|dot| dot.map(|it| it * scale)).collect());
            }
            count = ((count as f64 * scale / spacing) as usize).max(1);
        }
        Err(table.need("width")?.error(format!("is too small for places that are {} apart", length(spacing))))
    }
}

fn ink(table: &Table, kind: &str, source: &Value, assets: &mut Assets) -> Result<Ink> {
    let unread = |file: &Value, error| file.error(format!("cannot be read: {error}"));
    if kind == "picture" {
        let picture = assets.picture(source.text()?).map_err(|error| unread(source, error))?;
        return Ink::of_picture(&picture.content, table.flag("outline")?).ok_or_else(|| {
            source
                .error("shows nothing")
                .help("its subject must be opaque on clear, or differ from its top left corner")
        });
    }
    let text = manyworlds_formats::composed(source.text()?);
    if text.chars().count() > limits::LETTERS {
        return Err(source.error(format!("has more than the limit of {} letters", limits::LETTERS)));
    }
    let font = table.read("font", |file| assets.bytes(file.text()?).map_err(|error| unread(file, error)))?;
    Ink::of_text(&text, font.as_ref().map(|font| &font.content[..])).map_err(|cause| source.error(cause))
}

/// Without repeats, such as a file has along the seams of a texture.
fn vertices(source: &Value, assets: &mut Assets) -> Result<Vec<Vector3<f64>>> {
    let table = source.table()?;
    let file = table.need("file")?;
    let loaded = assets.mesh(file.text()?).map_err(|error| file.error(format!("cannot be read: {error}")))?;
    let (matrix, mut seen) = (stated_to_metres(&table, loaded.content.stated)?, BTreeSet::new());
    let all = loaded.content.model.mesh.vertices.iter().map(|vertex| matrix * vertex);
    Ok(all.filter(|it| seen.insert([it.x, it.y, it.z].map(|it| (it + 0.0).to_bits()))).collect())
}

/// Turned, and moved to the `center`. Points that all lie level keep their height free, unless that gives one.
fn laid_out(table: &Table, points: Vec<Vector3<f64>>) -> Result<Vec<Place>> {
    let turn = table.read("turn", Value::rotation)?.unwrap_or_else(UnitQuaternion::identity);
    let [x, y, z] = table.read("center", some_axes)?.unwrap_or_default();
    let points = Vec::from_iter(points.into_iter().map(|point| turn * point));
    let is_level = points.iter().all(|point| point.y.abs() < 1e-9);
    let place = |point: Vector3<f64>| {
        let height = y.or((!is_level).then_some(0.0)).map(|y| y + point.y);
        [Some(x.unwrap_or(0.0) + point.x), height, Some(z.unwrap_or(0.0) + point.z)]
    };
    Ok(points.into_iter().map(place).collect())
}
