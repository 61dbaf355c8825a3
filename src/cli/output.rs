//! The flags of every command that writes motion.

use std::path::PathBuf;

use manyworlds::{ExportOptions, FrameRate, Unit, UpAxis};

#[derive(clap::Args)]
pub struct Output {
    /// Where to write. The extension picks the format: .glb, .gltf, .usda, .usdc, .fbx, .bvh, .csv or .worlds
    #[arg(short = 'o', long = "output", value_name = "OUT")]
    pub path: PathBuf,
    /// Frames a second: 25, 23.976 or 30000/1001 [default: the shot's]
    #[arg(long, value_name = "RATE", value_parser = frame_rate, help_heading = "Export")]
    fps: Option<FrameRate>,
    /// The number of the first frame, which holds the start pose [default: the shot's]
    #[arg(long, value_name = "FRAME", allow_negative_numbers = true, help_heading = "Export")]
    start_frame: Option<i32>,
    /// Keys for each frame, for motion blur. Except in CSV, a fast spin gets more as it needs them
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Export")]
    subframes: usize,
    /// The unit that lengths are converted to: m, cm, mm, in or ft [default: m; in FBX cm; in BVH the skeleton's]
    #[arg(long, value_name = "UNIT", help_heading = "Export")]
    units: Option<Unit>,
    /// The up axis that the numbers are converted to: y or z [default: y, or in BVH the skeleton's]
    #[arg(long, value_name = "AXIS", help_heading = "Export")]
    up: Option<UpAxis>,
    /// The ragdoll that a .bvh file holds, where the shot has several
    #[arg(long, value_name = "NAME", help_heading = "Export")]
    figure: Option<String>,
    /// End at the frame where all has come to rest
    #[arg(long, help_heading = "Export")]
    trim: bool,
    /// In USD, write the bodies of each shape as one PointInstancer, with velocities for motion blur
    #[arg(long, help_heading = "Export")]
    instancer: bool,
    /// Also write the time, bodies, place and strength of each impact
    #[arg(long, value_name = "FILE.csv", help_heading = "Export")]
    impacts: Option<PathBuf>,
}

impl Output {
    pub fn options(&self) -> ExportOptions {
        ExportOptions {
            fps: self.fps,
            start_frame: self.start_frame,
            subframes: Some(self.subframes),
            units: self.units,
            up: self.up,
            figure: self.figure.clone(),
            trim: self.trim,
            instancer: self.instancer,
            impacts: self.impacts.clone(),
            ..Default::default()
        }
    }
}

pub fn frame_rate(text: &str) -> Result<FrameRate, String> {
    FrameRate::parse(text)
        .ok_or_else(|| format!("use a number or a ratio, from 0.001 to {}", FrameRate::MOST))
}
