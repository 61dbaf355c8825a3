//! `[[body]]`.

use manyworlds_physics::{Body, CollisionFilter, Damping, Vary};
use nalgebra::{Isometry3, Vector3};

use super::{ShotReader, animation, material, plain, shape, vary};
use crate::camera::keyframe;
use crate::document::{Result, Table, Value};
use crate::draft::{Draft, Mover, Weight};
use crate::keys::COLLIDER_KEYS;
use crate::shape::{DraftShape, ShapeSource};
use crate::{Clock, advice};

const MOVERS: &[&str] = &["animation", "ride", "track", "release"];

impl ShotReader<'_> {
    /// Sets all that the table says, on a new body or an imported one.
    pub fn body(&mut self, table: &Table, draft: &mut Draft) -> Result<()> {
        self.shapes(table, draft)?;
        draft.objections.retain(|it| !table.has_any(it.keys));
        material::of_body(table, draft)?;
        start(table, draft, &self.clock)?;
        match table.one_of(&["density", "mass"])? {
            Some(("mass", mass)) => draft.weight = Weight::Mass(mass.amount()?),
            Some((_, density)) => draft.weight = Weight::Density(density.amount()?),
            None => {}
        }
        table.set("center_of_mass", &mut draft.center_of_mass, |it| it.amounts().map(Some))?;
        mover(table, draft, &self.clock)?;
        self.tracked(table, draft)?;
        restraints(table, &mut draft.body, &self.clock)?;
        self.check_release(table, draft)?;
        self.set_aside_what_cannot_act(table, draft);
        if let (Some(value), [DraftShape { form: ShapeSource::Mesh(model, _), .. }]) =
            (table.get("mesh"), &draft.shown[..])
            && !shape::is_sized(table)
            && let Some((doubt, help)) = advice::doubtful_size(model.extent(), draft.mover.is_simulated())
        {
            self.warnings.push(value.error(doubt).help(help));
        }
        Ok(())
    }

    fn shapes(&mut self, table: &Table, draft: &mut Draft) -> Result<()> {
        match self.shape(table)? {
            // An imported body keeps the look of its node.
            Some(pieces) if draft.binding.is_some() => {
                table.forbid(
                    &["collider"],
                    "cannot go with a shape, which on an imported body is its collider",
                )?;
                draft.collider = Some(pieces);
            }
            Some(pieces) => draft.shown = pieces,
            None if draft.binding.is_none() => return Err(shape::needs_shape(table)),
            None => {}
        }
        let collides = table.get("collider").and_then(|it| it.flag().ok());
        if collides.is_none() {
            table.set("collider", &mut draft.collider, |it| self.collider(it, &draft.shown).map(Some))?;
        }
        if collides == Some(false) {
            draft.body.filter = CollisionFilter::NONE;
        } else if draft.body.filter == CollisionFilter::NONE && table.has_any(COLLIDER_KEYS) {
            draft.body.filter = CollisionFilter::DEFAULT;
        }
        let color = table.read("color", Value::color)?;
        draft.shown.iter_mut().for_each(|piece| piece.color = piece.color.or(color));
        Ok(())
    }

    pub fn check_release(&mut self, table: &Table, draft: &Draft) -> Result<()> {
        let (leeway, Some(vary)) = (draft.body.vary.release, table.get("vary")) else { return Ok(()) };
        let last_key = draft.keyframes.last().filter(|_| !table.has("ride")).map(|key| key.time);
        match (draft.mover, draft.mover.release()) {
            _ if leeway == 0.0 => {}
            (Mover::Physics, _) => return Err(vary.error("has a `release`, and the body has none")),
            (_, Some(time)) if time - leeway < self.clock.screen(draft.body.born) - 1e-9 => {
                return Err(vary.error("could put the release before the shot starts, or the body is born"));
            }
            (_, Some(time)) if last_key.is_some_and(|last| (time..time + leeway - 1e-9).contains(&last)) => {
                let warning =
                    vary.error("could put the release after the last keyframe, when the body is still");
                self.warnings.push(warning.help("key the follow-through"));
            }
            _ => {}
        }
        Ok(())
    }

    /// Warns of keys that the body's role leaves idle. They are no error, since switching a body to fixed and
    /// back should not lose its throw.
    fn set_aside_what_cannot_act(&mut self, table: &Table, draft: &mut Draft) {
        let reason = match draft.mover {
            Mover::Physics if draft.body.starts_asleep => "the body starts asleep",
            Mover::Physics => return,
            Mover::Nothing => "the body is fixed",
            Mover::Keyframes { release: None } => "the body follows its keyframes, and has no `release`",
            Mover::Keyframes { .. } => "the body follows its keyframes until its release",
        };
        let body = &mut draft.body;
        let mut idle = vec![("velocity", body.velocity.norm()), ("spin", body.spin.norm())];
        (body.velocity, body.spin) = Default::default();
        if !draft.mover.is_simulated() {
            let Vary { position, rotation, velocity, spin, mass, drag, friction, bounce, release } =
                body.vary;
            idle.push(("vary", (position + rotation + velocity + spin).sum() + mass + drag + release));
            idle.push(("held", body.held.len() as f64));
            body.vary = Vary { friction, bounce, ..Vary::default() };
        }
        let idle = idle.into_iter().filter(|&(_, size)| size > 0.0).filter_map(|(key, _)| table.get(key));
        self.warnings.extend(idle.map(|value| value.error(format!("cannot move it: {reason}"))));
    }
}

/// Reads the plain keys, and the others in which copies may differ. The births of scattered copies are spread later.
pub fn start(table: &Table, draft: &mut Draft, clock: &Clock) -> Result<()> {
    let body = &mut draft.body;
    animation::place(table, &mut body.pose)?;
    plain::read(table, body)?;
    match table.get("born") {
        Some(span) if span.is_list() && table.has_any(&["count", "arrange"]) => {}
        Some(span) if span.is_list() => {
            return Err(span.error("can be a span only with `count` or `arrange`"));
        }
        Some(time) => body.born = time.time(clock)?,
        None => {}
    }
    vary::of_body(table, draft, clock)?;
    if let Some(rest) = table.read("rest", Value::table)? {
        animation::place(&rest, draft.rest.insert(Isometry3::identity()))?;
    }
    Ok(())
}

/// `damping`, `lock_rotation` and `held`.
fn restraints(table: &Table, body: &mut Body, clock: &Clock) -> Result<()> {
    match table.get("damping") {
        Some(each) if each.is_table() => plain::read(&each.table()?, body)?,
        Some(both) => body.damping = both.amount().map(|rate| Damping { linear: rate, angular: rate })?,
        None => {}
    }
    table.set("lock_rotation", &mut body.locked_axes, |it| {
        let locks: [bool; 3] = if it.is_list() { it.array(Value::flag)? } else { [it.flag()?; 3] };
        Ok((0..3).filter(|&axis| locks[axis]).map(|axis| Vector3::ith(axis, 1.0)).collect())
    })?;
    let Some(held) = table.get("held") else { return Ok(()) };
    if table.has_any(&["ride", "track"]) {
        return Err(held.error("cannot go with `ride` or `track`, which end at the release"));
    }
    body.held = held.windows(clock)?;
    body.held.retain(|[from, to]| from < to);
    body.held.sort_by(|a, b| a[0].total_cmp(&b[0]));
    Ok(())
}

fn mover(table: &Table, draft: &mut Draft, clock: &Clock) -> Result<()> {
    let keyed = table.one_of(&["animation", "ride", "track"])?;
    let release = table.read("release", |it| it.screen_time_from_start(clock))?;
    if let Some((key, value)) = &keyed {
        draft.keyframes = match *key {
            "animation" => animation::keyframes(value, &draft.body.pose, clock, release)?,
            // They are traced once its track, or every body that could carry it, has been read.
            _ => vec![keyframe(0.0, &draft.body.pose)],
        };
        draft.mover = Mover::Keyframes { release: None };
    }
    match table.read("fixed", Value::flag)? {
        Some(true) => {
            table.forbid(MOVERS, "cannot go with `fixed = true`")?;
            draft.mover = Mover::Nothing;
        }
        Some(false) if keyed.is_none() => draft.mover = Mover::Physics,
        _ => {}
    }
    if let Some(value) = table.get("release") {
        if draft.keyframes.is_empty() {
            return Err(value.error("needs `animation` or `ride`, from which the body is released"));
        }
        draft.mover = Mover::Keyframes { release };
    }
    // The first edition dropped keyframes that were given by pointer, and so let such a body be placed.
    if matches!(draft.mover, Mover::Keyframes { .. })
        && keyed.is_none()
        && !table.need("name")?.is_first_edition()
    {
        table.forbid(&["position", "rotation"], "cannot place a body that follows its imported keyframes")?;
    }
    if draft.colliding().iter().any(DraftShape::is_plane) {
        table.forbid(MOVERS, "cannot move a plane, which is always fixed: use a box")?;
        draft.mover = Mover::Nothing;
    }
    if draft.mover == Mover::Nothing {
        table.forbid(&["born"], "cannot go with a fixed body, which is always there")?;
    }
    Ok(())
}
