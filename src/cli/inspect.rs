//! `manyworlds inspect`.

use std::path::PathBuf;

use manyworlds::{Inspection, inspect};

use super::outline::outline;
use super::{Result, Status, console};

/// Describe a mesh, scene, skeleton, shot or store.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  manyworlds inspect mug.obj\n  manyworlds inspect die.worlds --json")]
pub struct InspectArgs {
    /// A .glb, .gltf, .fbx, .obj, .ply, .stl, USD, .bvh, .toml or .worlds file
    file: PathBuf,
}

impl InspectArgs {
    pub fn run(self) -> Result<Status> {
        let Inspection { facts, warnings, .. } = inspect(&self.file)?;
        console::warn(warnings);
        console::print(if console::is_json() { format!("{facts:#}") } else { outline(&facts) })?;
        Ok(Status::Done)
    }
}
