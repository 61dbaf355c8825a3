//! Bending a skeleton's motion so that joints reach targets.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use manyworlds_formats::{self as formats, Animation, AnimationFormat, Files, Space, read_skeleton};
use manyworlds_ik::{Bent, bend};
use serde::Serialize;

use crate::{Diagnostic, Error, ErrorKind, Method, Monitor, Result};

/// How [`pose`] bends a skeleton.
#[derive(Clone, Debug, Default)]
pub struct PoseOptions {
    /// The method of inverse kinematics.
    pub method: Method,
    /// One of a glTF or FBX file's animations, in place of the first.
    pub clip: Option<String>,
    /// Cancels the bending. Nothing is then written.
    pub monitor: Monitor,
}

/// What [`pose`] wrote.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PoseReport {
    /// Whether every target is reached on all of its frames.
    pub met: bool,
    /// How many frames were written.
    pub frames: usize,
    /// How many iterations it took in all.
    pub iterations: usize,
    /// One for each `[[reach]]`.
    pub reaches: Vec<ReachReport>,
    /// Where something was guessed or ignored.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

/// How a joint fared in reaching for its target. Frames are counted from 0.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ReachReport {
    /// Its name.
    pub joint: String,
    /// The frames on which it is to be at the target.
    #[serde(skip)]
    pub during: RangeInclusive<usize>,
    /// Whether it is there on all of them.
    pub met: bool,
    /// Those on which it is not, ascending.
    pub missed_frames: Vec<usize>,
    /// Its greatest distance from the target, in the skeleton's units.
    pub miss: f64,
    /// The frame of that distance.
    pub frame: usize,
}

/// Reads a `.bvh` file, an `.fbx` file or a glTF skin, and a TOML file of `[[reach]]` and `[[limit]]` tables, and writes the bent
/// motion as `.bvh`, `.glb`, `.gltf`, `.usda`, `.fbx` or `.csv`. A target that is out of reach gets the nearest pose.
pub fn pose(
    skeleton: impl AsRef<Path>,
    targets: impl AsRef<Path>,
    output: impl AsRef<Path>,
    options: &PoseOptions,
) -> Result<PoseReport> {
    let (path, targets, output) =
        (skeleton.as_ref().to_string_lossy(), targets.as_ref().to_owned(), output.as_ref());
    let Some(format) = AnimationFormat::of(output) else {
        let cause = "the extension picks the format: use .bvh, .glb, .gltf, .usda, .fbx or .csv";
        return Err(Error::new(ErrorKind::Format, Diagnostic::in_file(output.display(), cause)));
    };
    let (mut files, mut warnings) = (Files::in_folder(""), Vec::new());
    let skeleton = Arc::new(read_skeleton(&mut files, &path, options.clip.as_deref(), &mut warnings)?);
    formats::check_output(output, files.paths_on_disk().iter().chain([&targets]))?;
    formats::Warning::check(&warnings)?;
    let targets = manyworlds_shot::load_targets(&targets, &skeleton)?;

    let Bent { poses, shortfalls, iterations } =
        bend(&skeleton, &targets, options.method, &|| options.monitor.is_cancelled())
            .ok_or_else(Monitor::interrupted)?;
    let name = output.file_stem().unwrap_or_default().to_string_lossy();
    let mut animation = Animation::of_skeleton(&name, skeleton.clone(), &poses);
    // BVH and CSV state no unit, and keep the skeleton's own numbers.
    let keeps_numbers = matches!(format, AnimationFormat::Bvh | AnimationFormat::Csv);
    let conversion = if keeps_numbers { Space::default().into() } else { animation.follow_stated_space() };
    formats::write_animation(output, format, &animation, conversion, &mut warnings)?;

    let reaches =
        Vec::from_iter(targets.reaches.iter().zip(shortfalls).map(|(reach, shortfall)| ReachReport {
            joint: skeleton.joints[reach.joint].name.clone(),
            during: reach.frames.clone(),
            met: shortfall.frames.is_empty(),
            missed_frames: shortfall.frames,
            miss: shortfall.worst.0,
            frame: shortfall.worst.1,
        }));
    let (met, warnings) = (reaches.iter().all(|reach| reach.met), Diagnostic::of_files(&warnings));
    Ok(PoseReport { met, frames: poses.len(), iterations, reaches, warnings })
}
