//! Motion and impacts as CSV. Numbers keep full precision.

use std::io::{self, Write};
use std::path::Path;

use nalgebra::UnitQuaternion;

use super::keep_sign;
use crate::{Animation, BodySample, ImpactRow, Result, Space, Timeline, color_to_hex, write_whole_with};

const MOTION_HEADINGS: &str = "frame,time,body,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz";

pub fn write_motion(out: &mut dyn Write, animation: &Animation, space: Space) -> io::Result<()> {
    let moving = animation.tracks.iter().filter(|track| !track.fixed);
    let mut moving: Vec<_> = moving.map(|track| (text(&track.name), track, None)).collect();
    // Every body has a row at every frame, so one that is not yet born is marked instead.
    let hides = animation.tracks.iter().any(|track| track.first_key > 0);
    let is_painted = moving.iter().any(|(_, track, _)| track.paint.is_some());
    let (visible, color) = (if hides { ",visible" } else { "" }, if is_painted { ",color" } else { "" });
    writeln!(out, "{MOTION_HEADINGS}{visible}{color}")?;
    let timeline = &animation.timeline;
    for key in 0..timeline.keys() {
        for (name, track, last) in &mut moving {
            let state = track.states.at(key);
            let mut rotation = space.rotation(&state.pose.rotation);
            keep_sign(last.iter_mut().chain([&mut rotation]));
            *last = Some(rotation);
            write!(out, "{},{:?},{name}", timeline.frame(key), timeline.time(key))?;
            sample(out, &state, &rotation, space)?;
            if hides {
                write!(out, ",{}", u8::from(key >= track.first_key))?;
            }
            if is_painted {
                write!(out, ",{}", track.paint.map(color_to_hex).unwrap_or_default())?;
            }
            writeln!(out)?;
        }
    }
    Ok(())
}

/// Writes one body's motion at any times. Each row is a frame's number, a time and a state.
pub fn write_track(path: &Path, body: &str, rows: &[(f64, f64, BodySample)]) -> Result<()> {
    let mut rotations: Vec<_> = rows.iter().map(|row| row.2.pose.rotation).collect();
    keep_sign(&mut rotations);
    write_whole_with(path, |out| {
        writeln!(out, "{MOTION_HEADINGS}")?;
        for ((frame, time, state), rotation) in rows.iter().zip(&rotations) {
            write!(out, "{frame},{time:?},{}", text(body))?;
            sample(out, state, rotation, Space::default())?;
            writeln!(out)?;
        }
        Ok(())
    })
}

/// Writes a CSV file with a row for each impact.
pub fn write_impacts(path: &Path, impacts: &[ImpactRow], timeline: &Timeline, space: Space) -> Result<()> {
    write_whole_with(path, |out| {
        let has_breaks = impacts.iter().any(|impact| impact.breaks > 0);
        writeln!(
            out,
            "frame,time,body,other,x,y,z,nx,ny,nz,speed,impulse{}",
            if has_breaks { ",breaks" } else { "" }
        )?;
        for impact in impacts {
            let frame = f64::from(timeline.start_frame) + impact.time * timeline.fps;
            let [body, other] = impact.bodies.each_ref().map(|name| text(name));
            write!(out, "{frame:?},{:?},{body},{other}", impact.time)?;
            numbers(out, space.point(&impact.point).as_slice())?;
            numbers(out, space.direction(&impact.normal).as_slice())?;
            numbers(out, &[impact.speed * space.units_a_metre(), impact.impulse])?;
            if has_breaks {
                write!(out, ",{}", impact.breaks)?;
            }
            writeln!(out)?;
        }
        Ok(())
    })
}

/// `rotation` is in the file's axes already, with the sign that goes on from the row before.
fn sample(
    out: &mut dyn Write,
    state: &BodySample,
    rotation: &UnitQuaternion<f64>,
    space: Space,
) -> io::Result<()> {
    numbers(out, space.point(&state.pose.translation.vector).as_slice())?;
    numbers(out, rotation.coords.as_slice())?;
    numbers(out, space.point(&state.velocity).as_slice())?;
    numbers(out, space.direction(&state.spin).map(f64::to_degrees).as_slice())
}

fn numbers(out: &mut dyn Write, values: &[f64]) -> io::Result<()> {
    // Adding zero turns −0 into 0.
    values.iter().try_for_each(|value| write!(out, ",{:?}", value + 0.0))
}

/// A name that a spreadsheet would run as a formula gets an apostrophe in front. So does one that only looks
/// as if it had been given one, so that taking it off again is never wrong.
fn text(name: &str) -> String {
    let is_formula = name.trim_start_matches('\'').trim_start().starts_with(['=', '+', '-', '@']);
    let name = if is_formula { format!("'{name}") } else { name.to_owned() };
    let needs_quotes = name.contains([',', ';', '"', '\t', '\r', '\n']) || name.trim() != name;
    if needs_quotes { format!("\"{}\"", name.replace('"', "\"\"")) } else { name }
}
