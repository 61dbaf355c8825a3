//! `vary`, of the shot and of a body, and `[impact]`.

use manyworlds_physics::{Blueprint, Vary};

use super::plain;
use crate::Clock;
use crate::document::{Result, Table, Value};
use crate::draft::Draft;
use crate::preset::{Preset, PresetChoice};

/// Sets the limits of gravity, wind and impacts, and gives the shot's preset to each body that has no `vary`.
pub fn of_shot(top: &Table, blueprint: &mut Blueprint, drafts: &mut [Draft]) -> Result<()> {
    let (shared, table) = top.read("vary", preset_and_table)?.unwrap_or_default();
    if let Some(table) = table {
        table.set("gravity", &mut blueprint.vary_gravity, Value::amounts)?;
        table.set("wind", &mut blueprint.vary_wind, Value::amounts)?;
    }
    // Impacts vary alike for all, so the most careful body has its way.
    let own = drafts.iter().filter_map(|draft| draft.variation.preset).filter(|&it| it != Preset::None);
    blueprint.impact = shared.or(own.min()).unwrap_or(Preset::None).impact();
    if let Some(impact) = top.read("impact", Value::table)? {
        impact.set("normal", &mut blueprint.impact.tilt, Value::amount)?;
        impact.set("bounce", &mut blueprint.impact.bounce, Value::amount)?;
    }
    drafts.iter_mut().for_each(|draft| draft.variation.preset = draft.variation.preset.or(shared));
    Ok(())
}

/// Replaces all of a body's limits, if its table has a `vary`. That of the release is in screen time.
pub fn of_body(table: &Table, draft: &mut Draft, clock: &Clock) -> Result<()> {
    let Some((preset, table)) = table.read("vary", preset_and_table)? else { return Ok(()) };
    let has = |key: &str| table.as_ref().is_some_and(|table| table.has(key));
    draft.variation = PresetChoice {
        preset: preset.or(Some(Preset::None)),
        has_velocity: has("velocity"),
        has_spin: has("spin"),
    };
    draft.body.vary = Vary::default();
    let Some(table) = table else { return Ok(()) };
    plain::read(&table, &mut draft.body)?;
    let (vary, material) = (&mut draft.body.vary, &draft.body.material);
    table.set("release", &mut vary.release, |it| it.lapse(clock))?;
    table.set("friction", &mut vary.friction, |it| up_to(it, material.friction, "the friction below 0"))?;
    table.set("drag", &mut vary.drag, |it| up_to(it, material.drag, "the drag below 0"))?;
    let room = material.bounce.min(1.0 - material.bounce);
    table.set("bounce", &mut vary.bounce, |it| up_to(it, room, "the bounce outside 0 to 1"))
}

fn up_to(value: &Value, room: f64, beyond: &str) -> Result<f64> {
    let limit = value.amount()?;
    // The slack forgives the rounding in 1 − 0.9.
    if limit > room + 1e-12 {
        return Err(value
            .expected(format!("at most {}", room as f32))
            .help(format!("more would take {beyond}")));
    }
    Ok(limit.min(room))
}

fn preset_and_table<'a>(value: &Value<'a>) -> Result<(Option<Preset>, Option<Table<'a>>)> {
    let preset = |it: &Value| it.choice(&Preset::WORDS);
    if value.as_text().is_some() {
        return Ok((Some(preset(value)?), None));
    }
    let table = value.table().map_err(|error| match value.is_table() {
        true => error,
        false => error.help("or name a preset: \"subtle\", \"natural\" or \"loose\""),
    })?;
    Ok((table.read("preset", preset)?, Some(table)))
}
