//! `[[glue]]`, and the bonds between the shells of a mesh that was cut elsewhere.

use std::collections::{BTreeMap, BTreeSet};

use manyworlds_physics::{Blueprint, Body, Bond, CollisionFilter, Role, Scene};

use super::{BodyNames, ShotReader};
use crate::box_tree::{BoxTree, around};
use crate::document::{Result, Table, Value};
use crate::draft::Draft;
use crate::layout::{Placed, StartLayout};
use crate::{length, limits};

/// Unless the shot says otherwise, bodies touch if they are within this share of the smaller one's radius.
const TOUCHING: f64 = 0.02;
/// So they do within this many metres, up to this share of that radius. Blender's Cell Fracture leaves 2 mm.
const MARGIN: (f64, f64) = (2.5e-3, 0.15);

impl ShotReader<'_> {
    pub fn glue(
        &mut self,
        top: &Table,
        tables: &[Table],
        drafts: &[Draft],
        names: &BodyNames,
        blueprint: &mut Blueprint,
    ) -> Result<()> {
        let glues = top.sections("glue")?;
        let shells = Vec::from_iter(blueprint.wholes.iter().filter_map(|whole| {
            let draft = &drafts[whole.pieces[0]];
            let fracture = draft.fracture.as_ref()?;
            Some((&whole.pieces, &tables[draft.table?], fracture.touching?, fracture.breaks_at))
        }));
        if glues.is_empty() && shells.is_empty() {
            return Ok(());
        }
        // Bodies that pass through each other can be glued too.
        let plain = |body: &Body| Body { filter: CollisionFilter::DEFAULT, ..body.clone() };
        let scene = Scene::new(Blueprint {
            bodies: blueprint.bodies.iter().map(plain).collect(),
            ..Blueprint::default()
        });
        let (layout, mut strengths) = (StartLayout::of(&scene), BTreeMap::new());
        for (pieces, table, gap, breaks_at) in shells {
            let value = table.need("fracture")?;
            let pairs = touching(layout, pieces, gap, &value, |_, _| true)?;
            if pairs.is_empty() {
                return Err(value.error("has shells of which no two touch").help("widen its `gap`"));
            }
            self.warn_of_loose(&value, pieces, &pairs, names);
            strengths.extend(pairs.into_iter().map(|pair| (pair, breaks_at)));
        }
        for table in &glues {
            let (pairs, breaks_at) = (self.glued(table, layout, names)?, table.amount("breaks_at")?);
            strengths.extend(pairs.into_iter().map(|pair| (pair, breaks_at)));
            if strengths.len() > limits::BONDS {
                return Err(table.error(format!("takes the shot past its limit of {} bonds", limits::BONDS)));
            }
        }
        blueprint.bonds.extend(strengths.into_iter().map(|(bodies, breaks_at)| Bond { bodies, breaks_at }));
        Ok(())
    }

    /// The pairs that one table joins. Each name that it lists must be in some.
    fn glued(&mut self, table: &Table, layout: StartLayout, names: &BodyNames) -> Result<Vec<[usize; 2]>> {
        table.read("name", Value::text)?;
        let (value, gap) = (table.need("bodies")?, table.read("gap", Value::amount)?);
        let bodies = names.set(&value)?;
        if !bodies.iter().any(|&body| layout.bodies[body].role.is_simulated()) {
            self.warn_if_idle(table, layout.bodies, bodies.into_iter());
            return Ok(Vec::new());
        }
        // The pieces of one whole have a strength of their own.
        let first = |body: usize| body - names.shown(body).piece.as_ref().map_or(0, |piece| piece.number);
        let pairs = touching(layout, &bodies, gap, &value, |a, b| first(a) != first(b))?;
        let joined = BTreeSet::from_iter(pairs.iter().flatten());
        for item in value.one_or_more(limits::TABLES)? {
            let own = names.set(&item)?;
            if !own.iter().any(|body| joined.contains(body)) {
                let cause =
                    format!("names {:?}, which touches none of the others at the start", item.text()?);
                let others = bodies.iter().filter(|&&other| first(other) != first(own[0]));
                return Err(item.error(cause).help(way_out(layout, &own, others.copied(), names)));
            }
        }
        let plain = Vec::from_iter(bodies.into_iter().filter(|&body| names.shown(body).piece.is_none()));
        self.warn_of_loose(&value, &plain, &pairs, names);
        let role = |body: usize| &layout.bodies[body].role;
        let guides =
            Vec::from_iter(joined.into_iter().copied().filter(|&it| !matches!(role(it), Role::Loose)));
        if let Some(&keyed) = guides.iter().find(|&&it| role(it).has_motion())
            && let Some(&other) = guides.iter().find(|&&it| it != keyed)
        {
            let [keyed, other] = [keyed, other].map(|body| names.name(body));
            let warning = value.error(format!("names both {keyed:?}, which has keyframes, and {other:?}"));
            self.warnings
                .push(warning.help("what is glued to both can follow only one: glue it to that alone"));
        }
        Ok(pairs)
    }

    fn warn_of_loose(&mut self, value: &Value, bodies: &[usize], pairs: &[[usize; 2]], names: &BodyNames) {
        let joined = BTreeSet::from_iter(pairs.iter().flatten());
        let loose = Vec::from_iter(bodies.iter().filter(|it| !joined.contains(it)).map(|&it| names.name(it)));
        let which = match loose[..] {
            [] => return,
            [only] => format!("{only:?} loose: it touches"),
            [first, ..] => format!("{first:?} and {} more loose: they touch", loose.len() - 1),
        };
        let warning = value.error(format!("leaves {which} none of the others at the start"));
        self.warnings.push(warning.help("widen the `gap`").about(loose));
    }
}

/// The pairs among some bodies that touch at the start and `may_join`, the lower first. Physics moves at least one of
/// each pair, and if it moves both, they are born together.
fn touching(
    layout: StartLayout,
    bodies: &[usize],
    gap: Option<f64>,
    value: &Value,
    may_join: impl Fn(usize, usize) -> bool,
) -> Result<Vec<[usize; 2]>> {
    let reach = |radius: f64| gap.unwrap_or((TOUCHING * radius).max(MARGIN.0.min(MARGIN.1 * radius)));
    let placed = Vec::from_iter(bodies.iter().map(|&body| layout.at(body, 0.0)));
    let corners = |it: &Placed| around(&it.center, it.radius + reach(it.radius));
    let tree = BoxTree::from_iter(placed.iter().map(corners).enumerate());
    let (mut pairs, mut tried) = (Vec::new(), 0);
    let moves = |it: &Placed| layout.bodies[it.body].role.is_simulated();
    for one in placed.iter().filter(|it| moves(it)) {
        for other in tree.overlapping(corners(one)).into_iter().map(|it| &placed[it]) {
            let [born, other_born] = [one, other].map(|it| layout.bodies[it.body].born);
            let is_due = if moves(other) { one.body < other.body && born == other_born } else { true };
            // Bodies that touch exactly may be a rounding apart.
            let most = reach(one.radius.min(other.radius)).max(1e-6 * one.radius);
            if is_due && may_join(one.body, other.body) && layout.gap(one, other, 2.0 * most) <= most {
                pairs.push([one.body.min(other.body), one.body.max(other.body)]);
            }
            tried += 1;
        }
        if pairs.len() > limits::BONDS || tried > 50 * limits::BONDS {
            return Err(value.error(format!("takes the shot past its limit of {} bonds", limits::BONDS)));
        }
    }
    Ok(pairs)
}

/// What to do about bodies that touch none of some others.
fn way_out(
    layout: StartLayout,
    own: &[usize],
    others: impl Iterator<Item = usize>,
    names: &BodyNames,
) -> String {
    /// Of each side. It bounds the search.
    const TRIED: usize = 1000;
    let others = Vec::from_iter(others.take(TRIED).map(|body| layout.at(body, 0.0)));
    let own = own.iter().take(TRIED).map(|&body| layout.at(body, 0.0));
    let mut nearest = (limits::COORDINATE, None);
    for (one, other) in own.flat_map(|one| others.iter().map(move |other| (one, other))) {
        let gap = if one.body == other.body { nearest.0 } else { layout.gap(&one, other, nearest.0) };
        if gap < nearest.0 {
            nearest = (gap, Some([one.body, other.body]));
        }
    }
    match nearest {
        (_, None) => "name what it is glued to as well".into(),
        (_, Some([a, b])) if layout.bodies[a].born != layout.bodies[b].born => {
            "give them the same `born`".into()
        }
        (gap, Some([_, other])) => {
            format!(
                "it is about {} from {:?}: move it, or widen the glue's `gap`",
                length(gap),
                names.name(other)
            )
        }
    }
}
