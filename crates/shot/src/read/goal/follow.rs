//! `[[follow]]`.

use std::sync::Arc;

use nalgebra::Vector3;

use super::Context;
use crate::assets::Assets;
use crate::document::{Result, Table, Value};
use crate::read::track::track;
use crate::{Diagnostic, Follow, Goal, PathMark, When, limits};

/// A longer track or path is thinned to this many marks. The filter has already spread what the others say.
const MOST_MARKS: usize = 64;
/// Unless it is given, the tolerance is this part of the path's size, or this many times a track's noise.
const TOLERANCE: [f64; 2] = [0.02, 3.0];
const LEAST_TOLERANCE: f64 = 1e-3;

impl Context<'_> {
    pub(super) fn follow(&self, table: &Table, assets: &mut Assets) -> Result<Goal> {
        let (body, mut warnings) = (self.names.body(&table.need("body")?)?, Vec::new());
        let (source, (mut marks, has_times, noise)) = match table.one_of(&["track", "path"])? {
            Some(("track", value)) => (value.clone(), self.measured(&value, assets, &mut warnings)?),
            Some((_, value)) => (value.clone(), self.drawn(&value)?),
            None => return Err(table.error("needs `track` or `path`")),
        };
        let timing = table.read("timing", |it| match it.choice(&[("exact", true), ("free", false)])? {
            true if !has_times => Err(it.error("cannot be exact, since the path has no times")),
            is_timed => Ok(is_timed),
        })?;
        let enabled = table.flag("enabled")?;
        let is_timed = timing.unwrap_or(has_times);
        let mut when =
            table.read("during", |it| it.interval(|it| self.time(it)))?.map_or(When::Anytime, When::During);
        if is_timed {
            let [from, to] = when.window(self.duration);
            if !table.has("during") && enabled {
                warnings.extend(self.overhang(&source, &marks));
            }
            marks.retain(|mark| (from - 1e-9..=to + 1e-9).contains(&mark.time));
            marks.iter_mut().for_each(|mark| mark.time = mark.time.clamp(from, to));
            let [first, .., last] = &marks[..] else {
                return Err(source.error("has fewer than two points at the times when it is followed"));
            };
            when = When::During([first.time, last.time]);
        }
        if !table.flag("turns")? {
            marks.iter_mut().for_each(|mark| mark.rotation = None);
        }
        if marks[0].rotation.is_none() {
            warnings
                .extend(table.get("angle").map(|it| it.error("has no effect: no rotations are followed")));
        }
        let usual = (TOLERANCE[0] * size(&marks)).max(TOLERANCE[1] * noise).max(LEAST_TOLERANCE);
        let follow = Follow {
            tolerance: table.read("tolerance", Value::amount)?.unwrap_or(usual),
            angle: table.amount("angle")?,
            marks: thinned(marks, is_timed),
            is_timed,
        };
        let what = if table.has("track") { "a track" } else { "a path" };
        let label = format!("follow {}: {what}", self.names.name(body));
        Ok(Goal { label, motion: Some(Arc::new(follow)), warnings, ..Goal::key(body, when, Vec::new()) })
    }

    /// Refuses a path that reaches more than a frame beyond the shot, since a part of it would pass for the whole.
    fn overhang(&self, source: &Value, marks: &[PathMark]) -> Option<Diagnostic> {
        let screen = |time| self.clock.screen(time);
        let ([first, last], end) =
            ([marks.first()?, marks.last()?].map(|it| screen(it.time)), screen(self.duration));
        let frame = self.clock.fps.seconds_in(1.0);
        let (cause, remedy) = if last > end + frame {
            (format!("goes on until {last:.3} s, but the shot ends at {end:.3} s"), "lengthen `duration`")
        } else if first < -frame {
            (format!("starts {:.3} s before the shot does", -first), "start it later")
        } else {
            return None;
        };
        let help = format!("{remedy}, or follow only a part of it with `during = [0, \"end\"]`");
        Some(source.error(cause).help(help).refusal())
    }

    /// The rows of a track that were seen, that they have times, and their noise.
    fn measured(&self, value: &Value, assets: &mut Assets, warnings: &mut Vec<Diagnostic>) -> Result<Marks> {
        let track = track(value, self.clock, assets, warnings)?;
        let seen = track.rows.iter().filter(|row| row.is_seen);
        let Some(noise) =
            track.travel.as_ref().and_then(|it| it.noise[0]).filter(|_| seen.clone().count() > 1)
        else {
            return Err(value
                .error("has no positions to follow")
                .help("it needs the columns `x`, `y` and `z`"));
        };
        let has_turns = track.turn.as_ref().is_some_and(|it| it.noise[0].is_some());
        let marks = seen.map(|row| PathMark {
            time: row.time,
            position: row.state.position,
            rotation: has_turns.then_some(row.state.rotation),
            rates: Some([row.state.velocity, row.state.spin]),
        });
        Ok((marks.collect(), true, noise.max()))
    }

    /// The same of a list of points, or of `{ time, position }`.
    fn drawn(&self, value: &Value) -> Result<Marks> {
        let points = value.list(2..=limits::KEYFRAMES)?;
        let (has_times, mut marks, mut before) = (points[0].is_table(), Vec::new(), None);
        for point in &points {
            let mut position = point.clone();
            if has_times {
                let table = point.table()?;
                before = Some(table.need("time")?.later_than(before, self.clock)?);
                position = table.need("position")?;
            }
            let time = before.map_or(0.0, |time| self.clock.physical(time));
            marks.push(PathMark { time, position: position.vector()?, rotation: None, rates: None });
        }
        Ok((marks, has_times, 0.0))
    }
}

type Marks = (Vec<PathMark>, bool, f64);

/// The diagonal of the box around them.
fn size(marks: &[PathMark]) -> f64 {
    let corner = |pick: fn(&Vector3<f64>, &Vector3<f64>) -> Vector3<f64>| {
        marks.iter().fold(marks[0].position, |corner, mark| pick(&corner, &mark.position))
    };
    (corner(Vector3::sup) - corner(Vector3::inf)).norm()
}

/// Evenly by rows, or with no times by the way gone, so that a pause does not outweigh the rest.
fn thinned(marks: Vec<PathMark>, is_timed: bool) -> Vec<PathMark> {
    if marks.len() <= MOST_MARKS {
        return marks;
    }
    let mut ways = vec![0.0];
    for [from, to] in marks.array_windows() {
        ways.push(ways[ways.len() - 1] + if is_timed { 1.0 } else { (to.position - from.position).norm() });
    }
    let at = |mark: usize| ways[marks.len() - 1] * (mark as f64 / (MOST_MARKS - 1) as f64);
    let mut kept: Vec<usize> =
        (0..MOST_MARKS).map(|mark| ways.partition_point(|&way| way < at(mark))).collect();
    kept.dedup();
    kept.into_iter().map(|at| marks[at]).collect()
}
