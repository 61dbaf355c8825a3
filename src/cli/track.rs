//! `manyworlds track`: a clean motion from a noisy measured one.

use std::path::PathBuf;

use manyworlds_formats::{
    AnimationFormat, BodySample, Error, Files, Space, TrackOptions, Unit, UpAxis, Warning, check_output,
    read_track, write_track,
};
use manyworlds_shot::{FrameRate, length};
use manyworlds_track::{Quality, Track as Cleaned};
use serde_json::{Value, json};

use super::output::frame_rate;
use super::{Result, Status, console};

const EXAMPLES: &str = "\
Examples:
  manyworlds track throw.csv -o clean.csv
  manyworlds track prop.csv --fps 24 --units cm --up z -o clean.csv

The track has a `time` column, and any of x,y,z (position), qx,qy,qz,qw or rx,ry,rz (rotation),
vx,vy,vz (velocity), wx,wy,wz (spin) and gx,gy,gz (a gyroscope). What is written is in metres, with Y up.";

/// No more times are listed in a line of the report.
const LISTED: usize = 8;

/// Estimate a clean pose, velocity and spin for each row of a noisy track
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Track {
    /// A measured motion, as CSV
    #[arg(value_name = "TRACK.csv")]
    track: PathBuf,
    /// Where to write the clean motion
    #[arg(short = 'o', long = "output", value_name = "OUT.csv")]
    output: PathBuf,
    /// The track's unit of length: m, cm, mm, in or ft
    #[arg(long, value_name = "UNIT", default_value = "m")]
    units: Unit,
    /// The track's up axis: y or z
    #[arg(long, value_name = "AXIS", default_value = "y")]
    up: UpAxis,
    /// Frames a second, for a track that has a `frame` column and no `time`
    #[arg(long, value_name = "RATE", value_parser = frame_rate)]
    fps: Option<FrameRate>,
    /// Which body to read, if the track's `body` column names several
    #[arg(long, value_name = "NAME")]
    body: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Track {
    pub fn run(self) -> Result<Status> {
        if AnimationFormat::of(&self.output) != Some(AnimationFormat::Csv) {
            let help = "for another format, give a body this `track` in a shot, and `simulate` that";
            return Err(format!("{}: a track is written as .csv\nhelp: {help}", self.output.display()).into());
        }
        check_output(&self.output, [&self.track])?;
        let (mut files, name) = Files::beside(&self.track);
        let space = Space { unit: self.units, up: self.up };
        let options = TrackOptions { space, fps: self.fps.map(FrameRate::per_second), body: self.body };
        let mut warnings = Vec::new();
        let measured = read_track(&mut files, &name, &options, &mut warnings)
            .map_err(|error| Error { file: self.track.display().to_string(), ..error })?;
        Warning::check(&warnings)?;
        warnings.iter().for_each(console::warn);
        let track =
            Cleaned::of(&measured.rows).map_err(|cause| format!("{}: {cause}", self.track.display()))?;

        let rows = measured.rows.iter().zip(&track.rows).enumerate().map(|(at, (reading, estimate))| {
            (reading.frame.unwrap_or(at as f64), estimate.time, BodySample::from(estimate))
        });
        let stem = self.track.file_stem().unwrap_or_default().to_string_lossy();
        write_track(&self.output, measured.body.as_deref().unwrap_or(&stem), &rows.collect::<Vec<_>>())?;
        console::print(if self.json { as_json(&track).to_string() } else { as_text(&track) })?;
        Ok(Status::Done)
    }
}

fn as_text(track: &Cleaned) -> String {
    let (first, last) = (track.rows[0].time, track.last().time);
    let mut lines = vec![format!("{} rows, from {first:.3} to {last:.3} s", track.rows.len())];
    let degrees = |radians: f64| format!("{:.2}°", radians.to_degrees());
    let parts: [(_, _, &dyn Fn(f64) -> String); 2] =
        [(&track.travel, "position", &length), (&track.turn, "rotation", &degrees)];
    for (quality, name, amount) in parts {
        let Some(quality) = quality else {
            lines.push(format!("{name}: not measured, and written as 0"));
            continue;
        };
        let amounts = |[value, rate]: [Option<f64>; 2]| {
            let amounts = value.map(amount).into_iter().chain(rate.map(|it| amount(it) + "/s"));
            amounts.collect::<Vec<_>>().join(" and ")
        };
        let origin = if quality.noise[0].is_none() { ", from 0 at the first row" } else { "" };
        lines.push(format!("{name}{origin}"));
        lines.push(format!("  noise       {}", amounts(quality.noise.map(|it| Some(it?.max())))));
        lines.push(format!(
            "  at the end  known to {}",
            amounts(quality.uncertainty.map(|it| Some(it.max())))
        ));
        for (word, times) in
            [("bounces", &quality.bounces), ("cuts", &quality.cuts), ("outliers", &quality.outliers)]
        {
            let listed: Vec<_> = times.iter().take(LISTED).map(|time| format!("{time:.3}")).collect();
            let more = if times.len() > LISTED { ", …" } else { "" };
            let line = format!("  {word:10}  {}, at {}{more} s", times.len(), listed.join(", "));
            lines.extend((!times.is_empty()).then_some(line));
        }
    }
    lines.join("\n")
}

fn as_json(track: &Cleaned) -> Value {
    let part = |quality: &Option<Quality>, factor: f64| {
        let quality = quality.as_ref()?;
        let [noise, rate_noise] = quality.noise.map(|it| Some(<[f64; 3]>::from(it? * factor)));
        let [uncertainty, rate_uncertainty] = quality.uncertainty.map(|it| <[f64; 3]>::from(it * factor));
        Some(json!({
            "noise": noise,
            "rate_noise": rate_noise,
            "uncertainty": uncertainty,
            "rate_uncertainty": rate_uncertainty,
            "bounces": quality.bounces,
            "cuts": quality.cuts,
            "outliers": quality.outliers,
        }))
    };
    json!({
        "rows": track.rows.len(),
        "position": part(&track.travel, 1.0),
        "rotation": part(&track.turn, 1f64.to_degrees()),
    })
}
