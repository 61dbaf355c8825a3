//! Motion and impacts as CSV. Numbers keep full precision.

use std::io::{self, Write};

use nalgebra::UnitQuaternion;

use super::keep_sign;
use crate::{Animation, AnimationTrack, ImpactRow, Space, Timeline};

pub const MOTION_HEADINGS: &str = "frame,time,body,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz";

pub fn write_motion(out: &mut dyn Write, animation: &Animation, space: Space) -> io::Result<()> {
    let rotations = |track: &AnimationTrack| {
        let mut rotations: Vec<UnitQuaternion<f64>> =
            track.states.iter().map(|s| space.rotation(&s.pose.rotation)).collect();
        keep_sign(&mut rotations);
        rotations
    };
    let moving = animation.tracks.iter().filter(|track| !track.fixed);
    let moving: Vec<_> = moving.map(|track| (text(&track.name), track, rotations(track))).collect();
    // Every body has a row at every frame, so one that is not yet born is marked instead.
    let hides = animation.tracks.iter().any(|track| track.first_key > 0);
    writeln!(out, "{MOTION_HEADINGS}{}", if hides { ",visible" } else { "" })?;
    let timeline = &animation.timeline;
    for key in 0..timeline.keys() {
        for (name, track, rotations) in &moving {
            let state = &track.states[key];
            write!(out, "{},{:?},{name}", timeline.frame(key), timeline.time(key))?;
            numbers(out, space.point(&state.pose.translation.vector).as_slice())?;
            numbers(out, rotations[key].coords.as_slice())?;
            numbers(out, space.point(&state.velocity).as_slice())?;
            numbers(out, space.direction(&state.spin).map(f64::to_degrees).as_slice())?;
            if hides {
                write!(out, ",{}", u8::from(key >= track.first_key))?;
            }
            writeln!(out)?;
        }
    }
    Ok(())
}

pub fn write_impacts(
    out: &mut dyn Write,
    impacts: &[ImpactRow],
    timeline: &Timeline,
    space: Space,
) -> io::Result<()> {
    writeln!(out, "frame,time,body,other,x,y,z,nx,ny,nz,speed,impulse")?;
    for impact in impacts {
        let frame = f64::from(timeline.start_frame) + impact.time * timeline.fps;
        write!(out, "{frame:?},{:?},{},{}", impact.time, text(&impact.bodies[0]), text(&impact.bodies[1]))?;
        numbers(out, space.point(&impact.point).as_slice())?;
        numbers(out, space.direction(&impact.normal).as_slice())?;
        numbers(out, &[impact.speed * space.units_a_metre(), impact.impulse])?;
        writeln!(out)?;
    }
    Ok(())
}

pub fn numbers(out: &mut dyn Write, values: &[f64]) -> io::Result<()> {
    // Adding zero turns −0 into 0.
    values.iter().try_for_each(|value| write!(out, ",{:?}", value + 0.0))
}

/// A name that a spreadsheet would run as a formula gets an apostrophe in front. So does one that only looks
/// as if it had been given one, so that taking it off again is never wrong.
pub fn text(name: &str) -> String {
    let is_formula = name.trim_start_matches('\'').trim_start().starts_with(['=', '+', '-', '@']);
    let name = if is_formula { format!("'{name}") } else { name.to_owned() };
    let needs_quotes = name.contains([',', ';', '"', '\t', '\r', '\n']) || name.trim() != name;
    if needs_quotes { format!("\"{}\"", name.replace('"', "\"\"")) } else { name }
}
