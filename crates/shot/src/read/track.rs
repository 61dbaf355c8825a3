//! `track`, of a body or of a `[[follow]]`.

use manyworlds_formats::TrackOptions;
use manyworlds_physics::{Keyframe, Vary};
use manyworlds_track::{Estimate, Quality, Track};
use nalgebra::UnitQuaternion;

use super::{ShotReader, shape};
use crate::assets::Assets;
use crate::document::{Result, Table, Value};
use crate::draft::{Draft, Mover};
use crate::preset::Preset;
use crate::{Clock, Diagnostic, trace};

/// A body's limits are this many of the filter's standard deviations, so that the true motion is nearly always
/// within them.
const DEVIATIONS: f64 = 3.0;
/// In seconds: the spans on either side of the release, whose slope is the velocity that the body is let go with.
const LAST_SPAN: f64 = 1e-5;

/// Reads and cleans a track, with its times made the shot's own.
pub fn track(
    value: &Value,
    clock: &Clock,
    assets: &mut Assets,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Track> {
    let table = value.table()?;
    let options = TrackOptions {
        space: shape::space(&table)?,
        fps: table.read("fps", Value::amount)?.or(Some(clock.fps.per_second())),
        body: table.read("body", Value::text)?.map(String::from),
    };
    let (file, anchor) = (table.need("file")?, table.one_of(&["start", "end"])?);
    let range = table.read("range", |it| it.interval(Value::amount))?;
    let loaded = assets.track(file.text()?, &options, range);
    let loaded = loaded.map_err(|error| file.error(format!("cannot be read: {error}")))?;
    warnings.extend(loaded.warnings.iter().map(|warning| file.passed_on(warning)));

    let mut track = loaded.content.clone();
    let (row, time) = match anchor {
        Some((key, time)) => {
            (if key == "end" { track.last() } else { &track.rows[0] }, time.screen_time(clock)?)
        }
        None => (&track.rows[0], 0.0),
    };
    let (own, time) = (row.time, clock.physical(time));
    track.rows.iter_mut().for_each(|row| row.time = row.time - own + time);
    if track.last().time < 0.0 {
        return Err(value.error("ends before the shot starts"));
    }
    Ok(track)
}

impl ShotReader<'_> {
    /// Makes a body follow its track, and go on from the end of it within the filter's uncertainty.
    pub(super) fn tracked(&mut self, table: &Table, draft: &mut Draft) -> Result<()> {
        let Some(value) = table.get("track") else { return Ok(()) };
        table.forbid(
            &["release"],
            "cannot go with `track`, whose end releases the body: choose its `range` instead",
        )?;
        let mut track = track(&value, &self.clock, &mut self.assets, &mut self.warnings)?;
        // What was not measured at all, or only by its rate, starts as the body's table has it.
        let is_known = |quality: &Option<Quality>| quality.as_ref().is_some_and(|it| it.noise[0].is_some());
        for (key, quality) in [("position", &track.travel), ("rotation", &track.turn)] {
            if is_known(quality) {
                let given_twice = table.forbid(&[key], "is given by the body's `track`").err();
                self.warnings.extend(given_twice.map(Diagnostic::refusal));
            }
        }
        let (start, is_local) = (draft.body.pose, track.has_gyro);
        let (is_placed, is_turned) = (is_known(&track.travel), is_known(&track.turn));
        for Estimate { state, .. } in &mut track.rows {
            if !is_placed {
                state.position += start.translation.vector;
            }
            if !is_turned && is_local {
                (state.rotation, state.spin) = (start.rotation * state.rotation, start.rotation * state.spin);
            } else if !is_turned {
                state.rotation *= start.rotation;
            }
        }
        draft.keyframes = trace::to_screen(&keyframes(&track), &self.clock);
        draft.mover = Mover::Keyframes { release: Some(self.clock.screen(track.last().time)) };

        let is_written = |key: &str| table.get("vary").is_some_and(|vary| vary.has(key));
        let Vary { position, rotation, velocity, spin, .. } = &mut draft.body.vary;
        let limits = [
            (&track.travel, [("position", position), ("velocity", velocity)]),
            (&track.turn, [("rotation", rotation), ("spin", spin)]),
        ];
        for (quality, limits) in limits {
            let found = limits.into_iter().zip(quality.iter().flat_map(|it| it.uncertainty));
            found
                .filter(|((key, _), _)| !is_written(key))
                .for_each(|((_, limit), it)| *limit = it * DEVIATIONS);
        }
        // The shot's preset would otherwise replace what was measured.
        draft.variation.preset.get_or_insert(Preset::None);
        Ok(())
    }
}

/// One for each row, and one just before and after the last.
fn keyframes(track: &Track) -> Vec<Keyframe> {
    let near = |&Estimate { time, state, .. }: &Estimate, lapse: f64| Keyframe {
        time: time + lapse,
        position: state.position + state.velocity * lapse,
        rotation: UnitQuaternion::from_scaled_axis(state.spin * lapse) * state.rotation,
    };
    let earlier = track.rows.iter().filter(|row| row.time < track.last().time - 2.0 * LAST_SPAN);
    let around = [-LAST_SPAN, LAST_SPAN].map(|lapse| near(track.last(), lapse));
    earlier.map(|row| near(row, 0.0)).chain(around).collect()
}
