//! `vary`, of the shot and of a body, and `[impact]`.

use manyworlds_physics::{Blueprint, Material, Vary};
use nalgebra::Vector3;

use crate::Clock;
use crate::document::{Result, Table, Value};
use crate::draft::Draft;
use crate::preset::{Preset, Wish};

const START: &[&str] = &["position", "rotation", "velocity", "spin", "release"];
const MATTER: &[&str] = &["mass", "friction", "bounce", "drag"];

/// Sets the limits of gravity, wind and impacts, and gives the shot's preset to each body that has no `vary`.
pub fn of_shot(top: &Table, blueprint: &mut Blueprint, drafts: &mut [Draft]) -> Result<()> {
    let mut shared = None;
    if let Some(value) = top.get("vary") {
        let table;
        (shared, table) = preset_and_table(&value, &[&["gravity", "wind", "preset"]])?;
        if let Some(table) = table {
            table.set("gravity", &mut blueprint.vary_gravity, per_axis)?;
            table.set("wind", &mut blueprint.vary_wind, per_axis)?;
        }
    }
    // Impacts vary alike for all, so the most careful body has its way.
    let own = drafts.iter().filter_map(|draft| draft.wish.preset).filter(|&it| it != Preset::None);
    blueprint.impact = shared.or(own.min()).unwrap_or(Preset::None).impact();
    if let Some(impact) = top.read("impact", |it| it.table(&[&["normal", "bounce"]]))? {
        impact.set("normal", &mut blueprint.impact.tilt, |it| it.within(0.0..=60.0).map(f64::to_radians))?;
        impact.set("bounce", &mut blueprint.impact.bounce, |it| it.within(0.0..=1.0))?;
    }
    drafts.iter_mut().for_each(|draft| draft.wish.preset = draft.wish.preset.or(shared));
    Ok(())
}

/// The limit of the release is in screen time.
pub fn of_body(value: &Value, material: &Material, clock: &Clock) -> Result<(Vary, Wish)> {
    let (preset, table) = preset_and_table(value, &[START, MATTER, &["preset"]])?;
    let has = |key: &str| table.as_ref().is_some_and(|table| table.has(key));
    let wish =
        Wish { preset: preset.or(Some(Preset::None)), has_velocity: has("velocity"), has_spin: has("spin") };
    Ok((table.map(|table| limits(&table, material, clock)).transpose()?.unwrap_or_default(), wish))
}

fn preset_and_table<'a>(value: &Value<'a>, keys: &[&[&str]]) -> Result<(Option<Preset>, Option<Table<'a>>)> {
    let preset = |it: &Value| it.choice(&Preset::WORDS);
    if value.as_text().is_some() {
        return Ok((Some(preset(value)?), None));
    }
    let table = value.table(keys).map_err(|error| match value.is_table() {
        true => error,
        false => error.help("or name a preset: \"subtle\", \"natural\" or \"loose\""),
    })?;
    Ok((table.read("preset", preset)?, Some(table)))
}

fn limits(table: &Table, material: &Material, clock: &Clock) -> Result<Vary> {
    let mut vary = Vary::default();
    let angles = |it: &Value| per_axis(it).map(|degrees| degrees.map(f64::to_radians));
    table.set("position", &mut vary.position, per_axis)?;
    table.set("rotation", &mut vary.rotation, angles)?;
    table.set("velocity", &mut vary.velocity, per_axis)?;
    table.set("spin", &mut vary.spin, angles)?;
    table.set("release", &mut vary.release, |it| it.lapse(clock))?;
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

fn per_axis(value: &Value) -> Result<Vector3<f64>> {
    value.per_axis(Value::unsigned)
}
