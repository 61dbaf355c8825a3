//! `manyworlds pose`.

use std::path::PathBuf;
use std::sync::Arc;

use manyworlds_formats::{
    self as formats, Animation, AnimationFormat, ErrorKind, Files, Skeleton, Space, read_skeleton,
};
use manyworlds_ik::Reach;
use manyworlds_ik::{self as ik, Bent, Method, Shortfall};
use serde_json::json;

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
pub struct Pose {
    /// A .bvh file, or a .glb or .gltf file with a skin
    skeleton: PathBuf,
    /// A TOML file of [[reach]] tables, and any [[limit]] tables
    #[arg(long, value_name = "FILE")]
    targets: PathBuf,
    /// ccd, fabrik or gradient
    #[arg(long, default_value_t)]
    method: Method,
    /// One of a glTF file's animations [default: the first]
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// Where to write. The extension picks the format: .bvh, .glb, .gltf, .usda or .csv
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Pose {
    pub fn run(self) -> Result<Status> {
        let (format, mut warnings) = (self.format()?, Vec::new());
        let path = self.skeleton.to_string_lossy();
        let mut files = Files::in_folder("");
        let skeleton = read_skeleton(&mut files, &path, self.clip.as_deref(), &mut warnings)?;
        formats::check_output(&self.output, files.paths_on_disk().iter().chain([&self.targets]))?;
        formats::Warning::check(&warnings)?;
        warnings.drain(..).for_each(console::warn);
        let (targets, skeleton) =
            (manyworlds_shot::load_targets(&self.targets, &skeleton)?, Arc::new(skeleton));
        let Bent { poses, shortfalls, iterations } = ik::bend(&skeleton, &targets, self.method);
        let name = self.output.file_stem().unwrap_or_default().to_string_lossy();
        let animation = Animation::of_skeleton(&name, skeleton.clone(), &poses);
        formats::write_animation(&self.output, format, &animation, Space::default(), &mut warnings)?;
        warnings.iter().for_each(console::warn);

        let met = shortfalls.iter().all(|shortfall| shortfall.frames.is_empty());
        let fared = targets.reaches.iter().zip(&shortfalls);
        if self.json {
            let reach = |(reach, Shortfall { frames, worst }): (&Reach, &Shortfall)| {
                let (joint, met) = (&skeleton.joints[reach.joint].name, frames.is_empty());
                json!({ "joint": joint, "met": met, "missed_frames": frames, "miss": worst.0, "frame": worst.1 })
            };
            let reaches = Vec::from_iter(fared.map(reach));
            console::print(
                json!({ "met": met, "frames": poses.len(), "iterations": iterations, "reaches": reaches }),
            )?;
        } else {
            console::print(
                Vec::from_iter(fared.map(|(reach, it)| describe(&skeleton, reach, it))).join("\n"),
            )?;
        }
        Ok(if met { Status::Done } else { Status::Unmet })
    }

    /// Refuses before the work what would be refused after it.
    fn format(&self) -> Result<AnimationFormat> {
        let refusal = |cause| formats::Error::new(self.output.display(), cause);
        let unknown = "the extension picks the format: use .bvh, .glb, .gltf, .usda or .csv";
        Ok(AnimationFormat::of(&self.output)
            .ok_or_else(|| refusal(ErrorKind::Unsupported(unknown.into())))?)
    }
}

fn describe(skeleton: &Skeleton, reach: &Reach, shortfall: &Shortfall) -> String {
    const MOST_SPANS: usize = 6;
    let span = |first: &usize, last: &usize| {
        if first == last { first.to_string() } else { format!("{first} to {last}") }
    };
    let frames = |count: usize| if count == 1 { "frame" } else { "frames" };
    let name = &skeleton.joints[reach.joint].name;
    if shortfall.frames.is_empty() {
        let all = span(reach.frames.start(), reach.frames.end());
        return format!("{name} reaches its target on {} {all}", frames(reach.frames.clone().count()));
    }
    let runs = shortfall.frames.chunk_by(|a, b| a + 1 == *b);
    let mut spans = Vec::from_iter(runs.map(|run| span(&run[0], &run[run.len() - 1])));
    if spans.len() > MOST_SPANS {
        spans.splice(MOST_SPANS.., ["and others".into()]);
    }
    let (miss, frame) = shortfall.worst;
    format!(
        "{name} cannot reach its target on {} {}, and takes the nearest pose: it misses by up to {miss:.4}, on frame \
         {frame}",
        frames(shortfall.frames.len()),
        spans.join(", ")
    )
}
