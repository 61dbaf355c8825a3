//! One body's motion at any times, with the columns of an exported CSV.

use std::path::Path;

use super::csv::{MOTION_HEADINGS, numbers, text};
use super::keep_sign;
use crate::{BodySample, Result, write_whole_with};

/// Each row is a frame's number, a time and a state.
pub fn write_track(path: &Path, body: &str, rows: &[(f64, f64, BodySample)]) -> Result<()> {
    let mut rotations: Vec<_> = rows.iter().map(|row| row.2.pose.rotation).collect();
    keep_sign(&mut rotations);
    let body = text(body);
    write_whole_with(path, |out| {
        writeln!(out, "{MOTION_HEADINGS}")?;
        for ((frame, time, state), rotation) in rows.iter().zip(&rotations) {
            write!(out, "{frame},{time:?},{body}")?;
            numbers(out, state.pose.translation.vector.as_slice())?;
            numbers(out, rotation.coords.as_slice())?;
            numbers(out, state.velocity.as_slice())?;
            numbers(out, state.spin.map(f64::to_degrees).as_slice())?;
            writeln!(out)?;
        }
        Ok(())
    })
}
