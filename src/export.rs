//! Writing motion to files.

use std::path::{Path, PathBuf};

use manyworlds_formats::Conversion;
use manyworlds_worlds::Fidelity;
use manyworlds_worlds::export::{self, ExportSource};
use serde::Serialize;

use crate::text::is_store;
use crate::{Diagnostic, Error, FrameRate, Monitor, Result, Shot, Take, Unit, UpAxis, Worlds};

/// How motion is written. By default, it has the shot's own frames, in metres with Y up.
#[derive(Clone, Debug, Default)]
pub struct ExportOptions {
    /// In place of the shot's.
    pub fps: Option<FrameRate>,
    /// The number of the first frame, in place of the shot's.
    pub start_frame: Option<i32>,
    /// Keys for each frame, in place of one. Except in CSV, a fast spin gets more as it needs them.
    pub subframes: Option<usize>,
    /// In place of metres, or in a BVH file the skeleton's unit.
    pub units: Option<Unit>,
    /// In place of Y, or in a BVH file the skeleton's axis.
    pub up: Option<UpAxis>,
    /// The ragdoll that a BVH file holds, where the shot has several.
    pub figure: Option<String>,
    /// Ends at the frame where all has come to rest.
    pub trim: bool,
    /// In USD, writes the moving bodies of each shape as one PointInstancer, with velocities for motion blur.
    pub instancer: bool,
    /// A CSV file for the time, bodies, place and strength of each impact.
    pub impacts: Option<PathBuf>,
    /// Files that must not be overwritten. The shot's own files, and the store that the motion is from, never are.
    pub inputs: Vec<PathBuf>,
    /// Cancels the export between its stages and between clips. Nothing is then written.
    pub monitor: Monitor,
}

/// What an export wrote.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Exported {
    /// In the file's order.
    pub clips: Vec<ExportedClip>,
    /// Where the file differs from what was asked for.
    pub warnings: Vec<Diagnostic>,
}

/// One world as a named animation in a glTF or FBX file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ExportedClip {
    /// Such as `fall_01`.
    pub name: String,
    /// The world's number.
    pub world: u64,
    /// How many, with the first and the last.
    pub frames: usize,
}

impl ExportOptions {
    /// Refuses now what writing so many takes of a shot would refuse after a long simulation or search.
    pub fn check(&self, path: impl AsRef<Path>, shot: &Shot, takes: usize) -> Result<()> {
        self.sparing(None).check(path.as_ref(), &shot.inner)?;
        if takes > 1 && (self.impacts.is_some() || !is_store(path.as_ref())) {
            let help = "write `-o NAME.worlds`, with no --impacts, then `export` the one that you choose";
            return Err(Error::request(format_args!("several solutions need a store\nhelp: {help}")));
        }
        Ok(())
    }

    fn sparing(&self, store: Option<&Path>) -> export::ExportOptions {
        export::ExportOptions {
            fps: self.fps,
            start_frame: self.start_frame,
            subframes: self.subframes.unwrap_or(1),
            conversion: Conversion { unit: self.units, up: self.up },
            figure: self.figure.clone(),
            trim: self.trim,
            instancer: self.instancer,
            impacts: self.impacts.clone(),
            inputs: self.inputs.iter().cloned().chain(store.map(PathBuf::from)).collect(),
            cancel: self.monitor.cancelled.clone(),
        }
    }
}

impl Take {
    /// Writes the motion, whole or not at all, and returns any warnings. The extension picks the format:
    /// `.glb`, `.gltf`, `.usda`, `.usdc`, `.fbx`, `.bvh`, `.csv` or `.worlds`. A take that it replaces is kept beside it.
    pub fn export(&self, path: impl AsRef<Path>) -> Result<Vec<Diagnostic>> {
        self.export_with(path, &ExportOptions::default())
    }

    /// The same at another frame rate, in other units, and so on.
    pub fn export_with(&self, path: impl AsRef<Path>, options: &ExportOptions) -> Result<Vec<Diagnostic>> {
        let subject = match &self.stored {
            Some((worlds, world)) if self.motion.fidelity() != Fidelity::Simulated => {
                ExportSource::Stored(worlds, *world)
            }
            _ => ExportSource::Simulated(&self.shot.inner, &self.recipe, &self.motion),
        };
        Ok(Diagnostic::of_files(&export::export(path.as_ref(), subject, &options.sparing(self.store()))?))
    }
}

impl Worlds {
    /// Writes some worlds as the clips `NAME_01`, `NAME_02` and so on of one glTF or FBX file, each ending where it comes
    /// to rest. Without a name, the file's is taken.
    pub fn export_clips(
        &self,
        path: impl AsRef<Path>,
        worlds: &[u64],
        name: Option<&str>,
        options: &ExportOptions,
    ) -> Result<Exported> {
        let (clips, warnings) = export::export_clips(
            path.as_ref(),
            &self.0,
            worlds,
            export::ClipNames::Numbered(name),
            &options.sparing(self.0.path()),
        )?;
        let clips =
            clips.into_iter().map(|it| ExportedClip { name: it.name, world: it.world, frames: it.frames });
        Ok(Exported { clips: clips.collect(), warnings: Diagnostic::of_files(&warnings) })
    }
}
