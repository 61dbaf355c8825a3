//! A body's `arrange`.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use manyworlds_formats::Bounds;
use manyworlds_physics::{Body, Scene};
use nalgebra::Vector3;

use crate::arrangement::{Footing, Pattern, Site, Unit};
use crate::document::{Result, Table, Value};
use crate::draft::Draft;
use crate::layout::StartLayout;
use crate::names::BodyNames;
use crate::scatter::{Ground, Scatter};
use crate::{Arrangement, ArrangementCurve, ArrangementKind, Region, limits};

/// The default gap in a row or along a curve, as a share of a copy's height. Dominoes topple well at it.
const TOPPLING_GAP: f64 = 0.5;
/// The default in other patterns, as a share of a copy's width. It keeps neighbours from binding.
const BUILDING_GAP: f64 = 0.02;
/// Of a curve.
const MOST_POINTS: usize = 10_000;

/// The copies of a table that has `arrange`, each made by `copy` from its index.
pub fn arranged(value: &Value, draft: &Draft, copy: impl Fn(usize) -> Draft) -> Result<Vec<Draft>> {
    let table = value.table()?;
    let kind = table.need("kind")?.choice(&ArrangementKind::WORDS)?;
    let foreign = table.keys.iter().filter(|key| !key.applies_to_kind(kind.word())).map(|key| key.name);
    table.forbid(&Vec::from_iter(foreign), &format!("does not apply to a {}", kind.word()))?;

    let turn = table.read("turn", Value::rotation)?.unwrap_or_default();
    let mut unit = Unit::of(draft.colliding(), &turn)
        .ok_or_else(|| value.error("needs a shape with a size, which a plane is not"))?;
    unit.brick = unit.brick.filter(|_| draft.collider.is_none());
    let size = unit.bounds.size();
    let mut gap = table.read("gap", Value::amount)?.unwrap_or(match kind {
        ArrangementKind::Row | ArrangementKind::Curve => TOPPLING_GAP * size.y,
        _ => BUILDING_GAP * size.x.min(size.z),
    });
    let pattern = pattern(&table, kind, size.x + gap)?;
    if pattern.most() > limits::TABLES as f64 {
        let (count, most) = (pattern.most(), limits::TABLES);
        return Err(value.error(format!("makes {count} copies, and a shot may have {most} bodies")));
    }
    let layers = pattern.layers(&unit, gap);
    let mut curve = None;
    if let Pattern::Along { curve: own, pitch, .. } = pattern {
        (curve, gap) = (Some(own), pitch - size.x);
    }
    let arrangement = Arc::new(Arrangement {
        table: draft.table.unwrap_or_default(),
        kind,
        frame: draft.body.pose,
        turn,
        bounds: unit.bounds,
        brick: unit.brick.map(|it| it.1),
        gap,
        curve,
        count: layers.iter().map(Vec::len).sum(),
        footprint: layers.first().map_or(0, Vec::len),
    });
    let placed = |(index, site): (usize, Site)| {
        let mut copy = Draft { arrangement: Some(arrangement.clone()), ..copy(index) };
        copy.body.pose = arrangement.pose_at(&site.place);
        if let (Some(length), Some((axis, mut size))) = (site.cut_to, unit.brick) {
            size[axis] = length;
            copy.resize_box(size);
        }
        copy
    };
    Ok(layers.into_iter().flatten().enumerate().map(placed).collect())
}

/// `pitch` is from one copy to the next along X.
fn pattern(table: &Table, kind: ArrangementKind, pitch: f64) -> Result<Pattern> {
    let count = |key: &str| table.amount(key).map(|it| it as usize);
    let at_least = |key: &str, least: usize| match (table.need(key)?, count(key)?) {
        (value, count) if count < least => {
            Err(value.expected(format!("at least {least} in a {}", kind.word())))
        }
        (_, count) => Ok(count),
    };
    Ok(match kind {
        ArrangementKind::Row => Pattern::Grid { counts: [count("count")?, 1, 1], rise: 0.0 },
        ArrangementKind::Grid => Pattern::Grid {
            counts: [count("across")?, count("high")?, count("deep")?],
            rise: table.amount("rise")?,
        },
        ArrangementKind::Wall => Pattern::Wall { across: at_least("across", 2)?, high: count("high")? },
        ArrangementKind::Ring => Pattern::Ring { across: at_least("across", 3)?, high: count("high")? },
        ArrangementKind::Pyramid => {
            Pattern::Pyramid { high: count("high")?, is_square: table.flag("square")? }
        }
        ArrangementKind::Tower => {
            let across = count("across")?;
            let twist =
                table.read("twist", Value::amount)?.unwrap_or(if across > 1 { FRAC_PI_2 } else { 0.0 });
            Pattern::Tower { across, high: count("high")?, twist }
        }
        ArrangementKind::Curve => along(table, pitch)?,
        ArrangementKind::Surface => {
            table.need("on").and(count("count")).map(|count| Pattern::Strewn { count })?
        }
    })
}

fn along(table: &Table, pitch: f64) -> Result<Pattern> {
    let (value, is_closed) = (table.need("points")?, table.flag("closed")?);
    let points = value.list(2 + usize::from(is_closed)..=MOST_POINTS)?;
    let points = points.iter().map(Value::vector).collect::<Result<_>>()?;
    let curve = ArrangementCurve::through(points, is_closed)
        .ok_or_else(|| value.error("has the same point twice in a row").help("remove one of the two"))?;
    let (length, ends) = (curve.length(), usize::from(!is_closed));
    let (count, pitch) = match table.read("count", Value::amount)?.map(|it| it as usize) {
        Some(count) if !table.has("gap") => (count, length / (count - ends).max(1) as f64),
        asked => {
            // The slack forgives the rounding in a length that is a whole number of pitches.
            let fitting = ((length / pitch + 1e-6) as usize).saturating_add(ends).max(1);
            match asked {
                Some(count) if count > fitting => {
                    let error = table.need("count")?.error(format!("is more than the {fitting} that fit"));
                    return Err(error.help("lengthen the curve, or leave out `gap` to spread them along it"));
                }
                Some(count) => (count, pitch),
                // A loop has no end at which to leave what is over.
                None if is_closed => (fitting, length / fitting as f64),
                None => (fitting, pitch),
            }
        }
    };
    Ok(Pattern::Along { curve, count, pitch })
}

/// Sets down the copies of each arrangement that has `on`. Those that are strewn get a scatter instead.
pub fn set_down(
    scene: &Scene,
    bodies: &mut [Body],
    drafts: &mut [Draft],
    tables: &[Table],
    names: &BodyNames,
) -> Result<()> {
    let mut members = vec![Vec::new(); tables.len()];
    for (body, draft) in drafts.iter().enumerate() {
        draft.arrangement.iter().for_each(|it| members[it.table].push(body));
    }
    for (table, members) in tables.iter().zip(&members).filter(|it| has_footing(it.0)) {
        let Some(arrangement) = members.first().and_then(|&it| drafts[it].arrangement.clone()) else {
            continue;
        };
        let table = table.need("arrange")?.table()?;
        let value = table.need("on")?;
        let on = names.set(&value)?;
        let is_unplaced = |&&body: &&usize| {
            let is_later = |own: usize| own >= arrangement.table && has_footing(&tables[own]);
            drafts[body].scatter.is_some() || drafts[body].table.is_some_and(is_later)
        };
        if let Some(&body) = on.iter().find(is_unplaced) {
            let error = value.error(format!("names {:?}, which has no place yet", names.name(body)));
            return Err(error
                .help("name a body that is not scattered, and not set down by this table or a later one"));
        }
        let layout = StartLayout { scene, bodies };
        let footing = Footing::new(layout, &on, arrangement.bounds, arrangement.turn);
        if arrangement.kind == ArrangementKind::Surface {
            let region = area(&table, &arrangement, layout, &on, drafts)?;
            let ground = Some(Ground { footing, slope: table.amount("slope")?, gap: arrangement.gap });
            let scatter =
                Arc::new(Scatter { region, turns: false, seed: table.amount("seed")? as u64, ground });
            members.iter().for_each(|&body| drafts[body].scatter = Some(scatter.clone()));
            continue;
        }
        let mut moves = Vec::new();
        for &body in &members[..arrangement.footprint] {
            let stance = footing.stand(layout, body, &bodies[body].pose).ok_or_else(|| {
                let error = value.error(format!("is neither under nor over {:?}", names.name(body)));
                error.help("move the copies, or name the floor too")
            })?;
            moves.push(stance.pose * bodies[body].pose.inverse());
        }
        // Each column of a grid goes with its lowest copy.
        for (&body, moved) in members.iter().zip(moves.iter().cycle()) {
            bodies[body].pose = moved * bodies[body].pose;
        }
    }
    Ok(())
}

pub fn has_footing(table: &Table) -> bool {
    table.get("arrange").is_some_and(|it| it.has("on"))
}

/// The box that copies are strewn in. Their places are drawn on its top.
fn area(
    table: &Table,
    arrangement: &Arrangement,
    layout: StartLayout,
    on: &[usize],
    drafts: &[Draft],
) -> Result<Region> {
    let of_body = |&body: &usize| {
        let pose = layout.at(body, 0.0).pose;
        drafts[body].colliding().iter().map(move |piece| piece.bounds(&pose))
    };
    let each = Vec::from_iter(on.iter().flat_map(of_body));
    let (center, is_endless) = (arrangement.frame.translation.vector, each.iter().any(Option::is_none));
    let corners = each.into_iter().flatten().flat_map(|it| [it.min, it.max]);
    let Bounds { mut min, mut max } = Bounds::of(corners.chain(is_endless.then_some(center)))
        .unwrap_or(Bounds { min: center, max: center });
    match table.read("area", |it| it.array(Value::amount))? {
        Some([x, z]) => {
            let half = Vector3::new(x, 0.0, z) / 2.0;
            min = Vector3::new(center.x, min.y, center.z) - half;
            max = Vector3::new(center.x, max.y, center.z) + half;
        }
        None if is_endless => {
            return Err(table.error("needs an `area`, since a plane has no end").help("add `area = [1, 1]`"));
        }
        None => {}
    }
    Ok(Region::Box { min, max })
}
