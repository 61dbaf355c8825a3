//! `[[body]]`.

use manyworlds_physics::{Material, Vary};
use nalgebra::Vector3;

use super::{Reader, animation, shape};
use crate::document::{Result, Table, Value};
use crate::draft::{Draft, Mover, Weight};
use crate::piece::{Form, Piece};
use crate::{advice, limits};

pub const KEYS: &[&[&str]] = &[
    &["name", "fixed", "position", "rotation", "velocity", "spin", "animation", "release", "vary", "color"],
    shape::KINDS,
    shape::MESH_OPTIONS,
    &["collider", "density", "mass", "center_of_mass"],
    &["friction", "bounce", "rolling_friction", "spinning_friction", "drag"],
];
const VARY: &[&str] = &["position", "rotation", "velocity", "spin", "mass", "friction", "bounce", "drag"];

impl Reader<'_> {
    /// Sets all that the table says, on a new body or an imported one.
    pub fn body(&mut self, table: &Table, draft: &mut Draft) -> Result<()> {
        self.shapes(table, draft)?;
        let body = &mut draft.body;
        animation::place(table, &mut body.pose)?;
        table.set("velocity", &mut body.velocity, Value::vector)?;
        table.set("spin", &mut body.spin, |it| it.vector().map(radians))?;
        material(table, &mut body.material)?;
        table.set("vary", &mut body.vary, |it| vary(&it.table(&[VARY])?, &body.material))?;
        match table.one_of(&["density", "mass"])? {
            Some(("mass", mass)) => draft.weight = Weight::Mass(mass.within(limits::MASS)?),
            Some((_, density)) => draft.weight = Weight::Density(density.within(limits::MASS)?),
            None => {}
        }
        table.set("center_of_mass", &mut draft.center_of_mass, |it| it.vector().map(Some))?;
        mover(table, draft)?;
        self.set_aside_what_cannot_act(table, draft);
        if let (Some(value), [Piece { form: Form::Mesh(model, _), .. }]) =
            (table.get("mesh"), &draft.shown[..])
            && !table.has("units")
            && !table.has("scale")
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
        table.set("collider", &mut draft.collider, |it| self.collider(it, &draft.shown).map(Some))?;
        let color = table.read("color", Value::color)?;
        draft.shown.iter_mut().for_each(|piece| piece.color = piece.color.or(color));
        Ok(())
    }

    /// Warns of keys that the body's role leaves idle. They are no error, since switching a body to fixed and
    /// back should not lose its throw.
    fn set_aside_what_cannot_act(&mut self, table: &Table, draft: &mut Draft) {
        let reason = match draft.mover {
            Mover::Physics => return,
            Mover::Nothing => "the body is fixed",
            Mover::Keyframes { release: None } => "the body follows its keyframes, and has no `release`",
            Mover::Keyframes { .. } => "the body follows its keyframes until its release",
        };
        let body = &mut draft.body;
        let mut idle = vec![("velocity", body.velocity.norm()), ("spin", body.spin.norm())];
        (body.velocity, body.spin) = Default::default();
        if !draft.mover.is_simulated() {
            let Vary { position, rotation, velocity, spin, mass, drag, friction, bounce } = body.vary;
            idle.push(("vary", (position + rotation + velocity + spin).sum() + mass + drag));
            body.vary = Vary { friction, bounce, ..Vary::default() };
        }
        let idle = idle.into_iter().filter(|&(_, size)| size > 0.0).filter_map(|(key, _)| table.get(key));
        self.warnings.extend(idle.map(|value| value.error(format!("cannot move it: {reason}"))));
    }
}

fn mover(table: &Table, draft: &mut Draft) -> Result<()> {
    if let Some(value) = table.get("animation") {
        draft.keyframes = animation::keyframes(&value, &draft.body.pose)?;
        draft.mover = Mover::Keyframes { release: None };
    }
    match table.read("fixed", Value::flag)? {
        Some(true) => {
            table.forbid(&["animation", "release"], "cannot go with `fixed = true`")?;
            draft.mover = Mover::Nothing;
        }
        Some(false) if !table.has("animation") => draft.mover = Mover::Physics,
        _ => {}
    }
    if let Some(release) = table.get("release") {
        if draft.keyframes.is_empty() {
            return Err(release.error("needs `animation`, from which the body is released"));
        }
        draft.mover = Mover::Keyframes { release: Some(release.within(0.0..=*limits::DURATION.end())?) };
    }
    if matches!(draft.mover, Mover::Keyframes { .. }) && !table.has("animation") {
        table.forbid(&["position", "rotation"], "cannot place a body that follows its imported keyframes")?;
    }
    if draft.colliding().iter().any(Piece::is_plane) {
        table.forbid(&["animation", "release"], "cannot move a plane, which is always fixed: use a box")?;
        draft.mover = Mover::Nothing;
    }
    Ok(())
}

fn material(table: &Table, material: &mut Material) -> Result<()> {
    table.set("friction", &mut material.friction, Value::unsigned)?;
    table.set("bounce", &mut material.bounce, |it| it.within(0.0..=1.0))?;
    table.set("rolling_friction", &mut material.rolling_friction, Value::unsigned)?;
    table.set("spinning_friction", &mut material.spinning_friction, Value::unsigned)?;
    table.set("drag", &mut material.drag, Value::unsigned)
}

fn vary(table: &Table, material: &Material) -> Result<Vary> {
    let mut vary = Vary::default();
    let per_axis = |it: &Value| it.per_axis(Value::unsigned);
    table.set("position", &mut vary.position, per_axis)?;
    table.set("rotation", &mut vary.rotation, |it| per_axis(it).map(radians))?;
    table.set("velocity", &mut vary.velocity, per_axis)?;
    table.set("spin", &mut vary.spin, |it| per_axis(it).map(radians))?;
    table.set("mass", &mut vary.mass, Value::strength)?;
    let keeping = |it: &Value, room: f64, what: &str| {
        // The slack forgives the rounding in 1 − 0.9.
        let limit = it.unsigned()?;
        let help = format!("more would take {what}");
        if limit > room + 1e-12 {
            Err(it.expected(format!("at most {}", room as f32)).help(help))
        } else {
            Ok(limit.min(room))
        }
    };
    table.set("friction", &mut vary.friction, |it| keeping(it, material.friction, "the friction below 0"))?;
    table.set("drag", &mut vary.drag, |it| keeping(it, material.drag, "the drag below 0"))?;
    let room = material.bounce.min(1.0 - material.bounce);
    table.set("bounce", &mut vary.bounce, |it| keeping(it, room, "the bounce outside 0 to 1"))?;
    Ok(vary)
}

fn radians(degrees: Vector3<f64>) -> Vector3<f64> {
    degrees.map(f64::to_radians)
}
