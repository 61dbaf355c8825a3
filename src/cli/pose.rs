//! `manyworlds pose`.

use std::path::PathBuf;

use manyworlds::{Method, PoseOptions, ReachReport, pose};

use super::{Result, Status, console};

/// Bend a skeleton's motion so that joints reach targets.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  manyworlds pose walk.bvh --targets wave.toml -o wave.bvh

In wave.toml, with lengths in the skeleton's units:
  [[reach]]
  joint = \"LeftHand\"
  from = \"LeftArm\"
  position = [30, 160, 20]
  during = [0.5, 1]

A target that is out of reach gets the nearest pose, and the exit status is 1.")]
pub struct PoseArgs {
    /// A .bvh or .fbx file, or a .glb or .gltf file with a skin
    skeleton: PathBuf,
    /// A TOML file of [[reach]] tables, and any [[limit]] tables
    #[arg(long, value_name = "FILE")]
    targets: PathBuf,
    /// ccd, fabrik or gradient
    #[arg(long, default_value_t)]
    method: Method,
    /// One of a glTF or FBX file's animations [default: the first]
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// Where to write. The extension picks the format: .bvh, .glb, .gltf, .usda, .fbx or .csv
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

impl PoseArgs {
    pub fn run(self) -> Result<Status> {
        let options = PoseOptions { method: self.method, clip: self.clip, ..Default::default() };
        let posed = pose(self.skeleton, self.targets, self.output, &options)?;
        console::warn(&posed.warnings);
        console::report(&posed, posed.reaches.iter().map(describe))?;
        Ok(Status::of(posed.met))
    }
}

fn describe(ReachReport { joint, during, missed_frames, miss, frame, .. }: &ReachReport) -> String {
    const MOST_SPANS: usize = 6;
    let span = |first: &usize, last: &usize| {
        if first == last { first.to_string() } else { format!("{first} to {last}") }
    };
    let frames = |count: usize| if count == 1 { "frame" } else { "frames" };
    if missed_frames.is_empty() {
        let all = span(during.start(), during.end());
        return format!("{joint} reaches its target on {} {all}", frames(during.clone().count()));
    }
    let runs = missed_frames.chunk_by(|a, b| a + 1 == *b);
    let mut spans = Vec::from_iter(runs.map(|run| span(&run[0], &run[run.len() - 1])));
    if spans.len() > MOST_SPANS {
        spans.splice(MOST_SPANS.., ["and others".into()]);
    }
    format!(
        "{joint} cannot reach its target on {} {}, and takes the nearest pose: it misses by up to {miss:.4}, on frame \
         {frame}",
        frames(missed_frames.len()),
        spans.join(", ")
    )
}
